/* What an atomic access or a fence says besides its operands. It is packed into the instruction's
 * `aux`, so whatever copies or compares instructions keeps all of it.
 *
 * These are operations of their own, not loads and stores with a flag. Each has the traits of
 * reading and writing any memory, so a pass that has not been taught them moves nothing across. */
#ifndef ASSAY_IR_ATOMIC_H
#define ASSAY_IR_ATOMIC_H

#include "optimizer/ir/func.h"

typedef enum Ordering {
    ORDER_NONE,
    ORDER_UNORDERED,
    ORDER_MONOTONIC,
    ORDER_ACQUIRE,
    ORDER_RELEASE,
    ORDER_ACQ_REL,
    ORDER_SEQ_CST,
    ORDER_COUNT
} Ordering;

/* What an atomicrmw makes of the old value and its operand. */
typedef enum Update {
#define UPDATE(name, ...) UPDATE_##name,
#include "optimizer/ir/atomic_updates.def"
#undef UPDATE
    UPDATE_COUNT
} Update;

typedef struct UpdateInfo {
    const char *text;
    Op op; /* that computes it alone; else OP_DELETED */
} UpdateInfo;

extern const UpdateInfo update_table[UPDATE_COUNT];
extern const char *const ordering_texts[ORDER_COUNT];

typedef struct Atomic {
    Ordering ordering;
    Ordering failure;   /* of a cmpxchg */
    Update update;      /* of an atomicrmw */
    bool weak;          /* a cmpxchg that may fail for no reason */
    bool single_thread; /* it orders only against the thread's own signal handlers */
} Atomic;

static inline uint32_t atomic_pack(Atomic atomic)
{
    return atomic.ordering | atomic.failure << 4 | atomic.update << 8 |
           (uint32_t)atomic.weak << 16 | (uint32_t)atomic.single_thread << 17;
}

static inline Atomic inst_atomic(const Func *f, Value v)
{
    uint32_t aux = inst_at(f, v)->aux;
    return (Atomic){aux & 15, aux >> 4 & 15, aux >> 8 & 255, aux >> 16 & 1, aux >> 17 & 1};
}

static inline bool ordering_acquires(Ordering ordering)
{
    return ordering == ORDER_ACQUIRE || ordering == ORDER_ACQ_REL || ordering == ORDER_SEQ_CST;
}

static inline bool ordering_releases(Ordering ordering)
{
    return ordering == ORDER_RELEASE || ordering == ORDER_ACQ_REL || ordering == ORDER_SEQ_CST;
}

static inline bool atomic_acquires(Atomic atomic)
{
    return ordering_acquires(atomic.ordering) || ordering_acquires(atomic.failure);
}

/* A cmpxchg that is sequentially consistent on failure takes its place in that order either way. */
static inline bool atomic_releases(Atomic atomic)
{
    return ordering_releases(atomic.ordering) || atomic.failure == ORDER_SEQ_CST;
}

/* It orders accesses to other memory than its own. */
static inline bool atomic_synchronizes(Atomic atomic)
{
    return atomic_acquires(atomic) || ordering_releases(atomic.ordering);
}

/* The type of what it reads or writes; TYPE_VOID for a fence. */
static inline Type atomic_access_type(const Func *f, Value v)
{
    return value_type(f, operand_count(f, v) > 1 ? operand(f, v, 1) : v);
}

/* The typing rule, with the orderings that each operation allows. */
bool atomic_is_valid(const Func *f, Value v);

#endif
