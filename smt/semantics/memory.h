/* Memory as the history of what was done to it. Reading a byte walks back through that history
 * and builds a choice among the writes that may have reached it, so Z3 never sees an array. */
#ifndef ASSAY_SMT_SEMANTICS_MEMORY_H
#define ASSAY_SMT_SEMANTICS_MEMORY_H

#include "optimizer/ir/alias_metadata.h"
#include "smt/semantics/objects.h"

typedef enum MemoryKind {
    MEMORY_ENTRY,
    MEMORY_STORE,    /* `bytes` at `pointer` */
    MEMORY_FILL,     /* `bytes[0]` over `length` at `pointer`; over its whole object if NO_TERM */
    MEMORY_COPY,     /* `length` from `from` to `pointer` */
    MEMORY_LIFETIME, /* the object of `pointer` starts or stops being alive, as `condition` says */
    MEMORY_MERGE,    /* `previous` if `condition`, else `other` */
    MEMORY_CALL,     /* event number `epoch` wrote anything over `region`, or `pointer`'s object */
    MEMORY_LOOP,     /* any number of iterations wrote over `region` */
} MemoryKind;

typedef struct Memory {
    MemoryKind kind;
    uint32_t number; /* of all that were made */
    uint32_t depth;
    const struct Memory *previous;
    const struct Memory *other;
    Term condition; /* of a write: when it happens */
    Lane pointer;
    Lane from;
    Term length;
    Lanes bytes;
    uint64_t align; /* that `pointer` is known to have */
    const Region *region;
    Term epoch;         /* the count of events before it */
    bool frees;         /* a call or loop may have freed anything that can be */
    bool only_errno;    /* a call that spares what this module defines */
    bool is_owned;      /* a loop that the other side does not have */
    Scope scope;        /* of a loop */
    const TypeTag *tag; /* of a store, or NULL */
} Memory;

/* Every state of memory in one simulation, and what has been read from them. */
typedef struct Memories {
    World *world;
    Arena *arena;
    uint32_t count;
    IdMap read_index;
    VEC(struct Reading) readings;
    IdMap alive;
    bool is_exhausted; /* so much has been read that further bytes are made up */
} Memories;

/* Copies `step`, whose `previous` is set unless it is the entry. */
const Memory *memory_add(Memories *all, Memory step);

/* A byte that nothing here wrote, as MEMORY_ENTRY, MEMORY_CALL and MEMORY_LOOP give it: its bits,
 * then whether it is poison, then its object. */
enum { BYTE_POISON_BIT = 8, BYTE_OBJECT_BIT = 9 };

/* The loop that forgot it, if `x` is such a byte; else 0. */
static inline Scope loop_byte_scope(const Terms *t, Term x)
{
    return unknown_kind(t, x) == UNKNOWN_LOOP_BYTE ? (Scope)term_node(t, x).aux : 0;
}

/* One byte, whose address is known to be `residue` modulo `align`. */
typedef struct Spot {
    Term object;
    Term address;
    uint32_t align;
    uint32_t residue;
    const TypeTag *tag; /* of the load that reads it, or NULL */
} Spot;

Lane memory_byte(Memories *all, const Memory *memory, Spot spot);
/* Whether a step other than a store writes the byte. */
Term memory_step_reaches(Terms *t, const Memory *step, Spot spot);
Term memory_is_alive(Memories *all, const Memory *memory, Term object);
/* `size` bytes from a pointer that is known to have that alignment. */
Lanes memory_read(Memories *all, const Memory *memory, Lane pointer, uint32_t size, uint64_t align);
/* The same, past the stores whose tags conflict with `tag`. If one of them did write those bytes,
 * the source is undefined: a target's tags must follow from the source's. */
Lanes memory_read_as(Memories *all, const Memory *memory, const TypeTag *tag, Lane pointer,
                     uint32_t size, uint64_t align);

Lanes bytes_from_lanes(Memories *all, Type type, Lanes lanes);
Lanes lanes_from_bytes(Memories *all, Lanes bytes, Piece piece);

/* A stretch of memory at a fixed place. */
typedef struct MemoryLocation {
    Lane pointer;
    uint32_t size;
    uint64_t align;
} MemoryLocation;

#endif
