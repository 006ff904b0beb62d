/* Instruction selection, as a target's selector sees it.
 *
 * Instructions are visited last to first, and one without effects is selected only if a later one
 * asked for its register. So a pattern folds an operand just by not asking for it. Within one
 * visit, machine instructions are emitted in the order in which they run.
 *
 * The function is legal (legalize.h) and prepared, which adds these promises:
 *   - a getelementptr has one i64 index, shifted left by gep_shift; a constant one is not shifted;
 *   - an alloca is aligned to at most STACK_ALIGN. One that reaches the target is dynamic, and its
 *     operand is an i64 count of bytes, a multiple of STACK_ALIGN. The new space lies above the
 *     outgoing arguments, whose size only the encoder knows;
 *   - switches have become compares, bit tests and jump tables.
 *
 * In a register, an i1 is 0 or 1 in all 64 bits. The bits above any other narrow integer are
 * arbitrary, unless select_is_zero_extended says otherwise. */
#ifndef ASSAY_BACKEND_SELECT_H
#define ASSAY_BACKEND_SELECT_H

#include "optimizer/analysis/loops.h"
#include "optimizer/backend/backend.h"
#include "optimizer/backend/target.h"
#include "optimizer/ir/inst.h"

/* How much of the convention's registers and stack some arguments have taken. */
typedef struct ArgumentCursor {
    uint32_t integers;
    uint32_t vectors;
    uint64_t stack;
} ArgumentCursor;

typedef struct ValueState {
    Vreg vreg;             /* once asked for */
    uint32_t epoch : 31;   /* the same for instructions with no write or block end between them */
    uint32_t extended : 1; /* see select_is_zero_extended */
} ValueState;

struct Selector {
    const Func *f;
    const Target *target;
    const BackendOptions *options;
    const Loops *loops;
    Object *object;
    MirFunc *mir;
    Arena *arena;              /* lasts until selection ends */
    Value current;             /* the instruction being visited */
    ArgumentCursor parameters; /* after the named ones, for va_start */
    bool frame_may_escape;     /* to a callee: by an alloca, va_start or setjmp */
    ValueState *values;
    IdList aliases; /* by Vreg */
    IdMap constants;
    IdMap twins; /* see select_leave_to_twin */
};

/* Registers */

/* The register of `v`: as an operand, which makes `v` needed, or as the current result. */
Vreg select_reg(Selector *s, Value v);
/* The register of part `index` of a bundle, or a fresh one if nothing uses that part. */
Vreg select_part(Selector *s, Value bundle, uint32_t index);
/* The OP_PART itself, or NO_VALUE. */
Value select_find_part(const Selector *s, Value bundle, uint32_t index);
Vreg select_temp(Selector *s, VregKind kind);
Vreg select_constant(Selector *s, VregKind kind, MirConstant constant);
Vreg select_integer(Selector *s, uint64_t bits);
/* The result of the current instruction is `same`. That needs no code unless their kinds differ. */
void select_alias(Selector *s, Vreg same);
/* For a machine instruction with two results, such as quotient and remainder. If an `op` on the
 * same operands comes shortly before the current instruction, it is to define both: returns true.
 */
bool select_leave_to_twin(Selector *s, Op op);
/* The register of the instruction that was left to the current one, or NO_VREG. */
Vreg select_twin(Selector *s);
/* Returns the id of a new object in the frame. */
uint32_t select_frame_object(Selector *s, uint64_t size, uint32_t align);

static inline bool select_is_needed(const Selector *s, Value v)
{
    return s->values[v].vreg != NO_VREG;
}

static inline VregKind type_vreg_kind(Type t)
{
    return type_is_float(t) ? VREG_FLOAT : type_is_scalar(t) ? VREG_INTEGER : VREG_VECTOR;
}

/* Of a legal type; 1 for i1. */
static inline uint8_t type_bytes(Type t)
{
    return (uint8_t)(type_is_scalar(t) ? (scalar_bits(t) + 7) / 8 : 16);
}

/* Facts */

/* The register of the integer `v` is zero from the type's width up to bit 63. This holds for every
 * i1, constant, load and zext, so a target must select those accordingly; for an i32 by
 * Target.zeroes_upper_half; and for a phi of such values. */
bool select_is_zero_extended(const Selector *s, Value v);
/* `v` is an `op` with one use, in the current block: folding it saves its instruction. */
bool select_can_fold(const Selector *s, Value v, Op op);
/* The same for a load, which must also be plain, with no write between it and here. */
bool select_can_fold_load(const Selector *s, Value v);
/* `v` is in the same loop as the current instruction, so repeating it here undoes no hoisting. */
bool select_is_nearby(const Selector *s, Value v);
/* If the current block's branch tests the flag of the overflow operation `v`, is the flag's only
 * user, and no code comes between them. Then `v` leaves its answer in the condition flags. */
bool select_branches_on_overflow(const Selector *s, Value v);
/* An integer or null constant, sign-extended; an i1 is 0 or 1. */
bool select_immediate(const Selector *s, Value v, int64_t *immediate);
/* The bytes of a constant vector, with zeros for undef lanes. */
void select_vector_bits(const Selector *s, Value v, uint64_t bits[2]);

static inline uint32_t gep_shift(const Func *f, Value v)
{
    return floor_log2(inst_at(f, v)->aux / 8);
}

/* The thread-local symbol `v` lies at a distance from the thread pointer that the static linker
 * knows. Otherwise an OP_THREAD_LOCAL that reaches the target finds the distance in a slot. */
bool select_is_local_exec(const Selector *s, Value v);

/* Addresses */

/* base + (index << shift) + offset, with nothing asked for yet. */
typedef struct Address {
    AddressBase base;
    Value pointer; /* the base as a value, whatever its kind; NO_VALUE for the argument areas */
    uint32_t id;
    Value index; /* an i64, or NO_VALUE */
    uint32_t shift;
    int32_t offset; /* below 2^30 in magnitude; with BASE_SYMBOL, inside the symbol */
} Address;

/* Takes `pointer` apart as far as pays, finding an index only if `with_index`. To put a symbol or
 * frame object in a register after all, set `base` to BASE_REGISTER. */
Address select_address(Selector *s, Value pointer, bool with_index);

/* Emitting */

void select_emit(Selector *s, MirInst inst, const MirOperand *operands, uint32_t count);
/* Also fills in the address, whose registers follow the given operands. */
void select_emit_at(Selector *s, MirInst inst, Address address, const MirOperand *operands,
                    uint32_t count);

#define OPERANDS(...) \
    (const MirOperand[]){__VA_ARGS__}, \
        sizeof((const MirOperand[]){__VA_ARGS__}) / sizeof(MirOperand)

/* For the driver */

/* Makes the promises above true of a legal function. */
void prepare_function(Func *f, const Target *target, const BackendOptions *options,
                      const Requests *requests);
/* `mir` is zeroed but for its arena, name, requests and guard. Fails on arguments that take more
 * stack than a frame may, and on a stack that cannot be aligned as asked. */
bool select_function(MirFunc *mir, const Func *f, const Target *target,
                     const BackendOptions *options, Object *object, Arena *scratch,
                     Diagnostic *error);

#endif
