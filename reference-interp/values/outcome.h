/* What a run did, as far as anyone outside can tell. The interpreter makes one; a machine engine
 * fills one in by hand, sets `concrete`, and has refine.h judge it. */
#ifndef ASSAY_INTERP_VALUES_OUTCOME_H
#define ASSAY_INTERP_VALUES_OUTCOME_H

#include "optimizer/ir/alias_metadata.h"
#include "reference-interp/values/datum.h"

typedef enum RunEnd {
    END_RETURNED,    /* also after a side exit: see outcome_side_exit */
    END_EXITED,      /* exit(exit_code), or an unknown function that never returned */
    END_ABORTED,     /* abort, a failed assert, or llvm.trap */
    END_UNWOUND,     /* an exception left the function */
    END_UNDEFINED,   /* undefined behaviour; on a machine, a crash or a broken convention */
    END_DIVERGED,    /* it came back to the same state, so it runs for ever */
    END_LIMIT,       /* out of fuel, call depth or memory */
    END_UNSUPPORTED, /* it reached something outside the subset */
} RunEnd;

typedef struct OutcomeObject {
    const char *global; /* or NULL */
    uint64_t address;
    uint64_t size;
    const uint8_t *bytes; /* NULL to give the address alone, as for a function */
    const uint8_t *undef; /* NULL when all is defined; see datum.h */
} OutcomeObject;

/* The input's objects first and in its order, then globals in any order. A machine engine lists
 * every function and global that it placed. */
typedef VEC(OutcomeObject) ObjectList;

typedef enum EventKind {
    EVENT_CALL,
    EVENT_SIDE_EXIT,
    EVENT_VOLATILE,
    EVENT_STREAM_WRITE
} EventKind;

/* A byte that an unknown function wrote: through an argument, through a pointer that an earlier
 * call kept, or else in one of the input's objects. */
typedef struct StubWrite {
    uint32_t argument; /* its index plus one, or 0 */
    uint32_t object;
    uint64_t offset;
    uint8_t byte;
    uint32_t kept; /* its slot plus one, or 0 */
} StubWrite;

typedef struct Event {
    EventKind kind;
    const char *function;   /* of a call; "load" or "store" for a volatile access */
    uint32_t exit;          /* of a side exit */
    Datum arguments;        /* joined; a side exit's snapshot; an access's address and value */
    uint64_t output_length; /* how much had been printed before it */
    Datum result;           /* of a call that a machine made */
    ObjectList memory;      /* what a call could see, under RunInput.calls_use_memory */

    /* The rest is the interpreter's alone. */
    bool removable;        /* its attributes let an optimizer drop or merge the call */
    ObjectList pointed_to; /* the bytes, if any, at each scalar of `arguments` and kept pointer */
    VEC(StubWrite) writes;
    const bool *made_writes; /* which of its answer's writes the attributes allowed */
    uint32_t kept_argument;  /* the index plus one of a pointer that it captured, or 0 */
    bool left;               /* it never returned */
} Event;

/* Where the poison arose that made a run undefined. */
typedef struct PoisonSource {
    const char *what; /* an operation's name; NULL if this is not known */
    const char *function;
    uint32_t line;
} PoisonSource;

/* What a run's atomics let other threads count on. Atomics may be merged, or exchanged for fences,
 * so they are not compared one by one. But a target that lacks one of these altogether is wrong. */
typedef uint32_t Guarantees;
enum {
    GUARANTEE_ATOMIC_READ = 1 << 0,
    GUARANTEE_ATOMIC_WRITE = 1 << 1,
    GUARANTEE_ACQUIRE = 1 << 2,
    GUARANTEE_RELEASE = 1 << 3,
    GUARANTEE_TOTAL_ORDER = 1 << 4,
};

typedef uint32_t ByteUses;
enum {
    BYTE_READ = 1 << 0,
    BYTE_WRITTEN = 1 << 1,
    BYTE_COPIED = 1 << 2, /* from or to other memory */
    BYTE_INVARIANT = 1 << 3,
    BYTE_TAGGED_BY_COPY = 1 << 4,
    BYTE_HAS_TWO_ROOTS = 1 << 5, /* tags of unrelated type systems */
};

/* A byte of one of the input's objects that the run accessed, with its most specific type tag. */
typedef struct UsedByte {
    uint32_t object; /* its index plus one */
    uint64_t offset;
    const TypeTag *tag; /* or NULL */
    ByteUses uses;
} UsedByte;

typedef struct StandIn {
    const char *name;
    uint64_t contract; /* see unknown_contract */
} StandIn;

/* A zeroed Outcome is ready. What it points to lives in `arena`, or else in the Interp, the module
 * or the RunInput of its run. */
typedef struct Outcome {
    Arena arena;
    RunEnd end;
    bool concrete; /* from a machine: no poison, provenance or volatile events; own addresses */
    Datum result;
    int exit_code;
    Text output; /* standard output */
    Text errors; /* standard error */
    Text files;  /* a line for each that was written: its name, size and hash */
    VEC(Event) events;
    ObjectList
        objects; /* final memory after END_RETURNED or END_UNWOUND; otherwise addresses alone */

    /* Why and where, unless it returned or exited. */
    char reason[160];
    const char *function;
    uint32_t line;

    /* The rest is the interpreter's alone. */
    uint64_t steps;
    VEC(StandIn) stand_ins; /* the first few unknown functions that it called */
    PoisonSource poison_source;
    uint32_t symbol_count;
    const OutcomeObject *symbols; /* every global and function as it began, by SymbolId */
    uint64_t choice_count;        /* 0 if nothing but addresses was left to the implementation */
    /* Something met on the way that can make the run undefined and is not checked
     * ("!invariant.group"). */
    const char *unmodelled;
    /* An attribute that the run may have broken, though that is not certain ("captures(none)"). */
    const char *doubt;
    int32_t error_number;    /* errno at the end */
    bool errno_is_open;      /* another implementation may leave something else there */
    bool sees_lowered_errno; /* it may read errno after an operation whose library call sets it */
    bool flushed;            /* it took a subnormal for zero, which no machine is set up to do */
    bool partial_volatiles;  /* its volatile events cannot be compared */
    Guarantees guarantees_owed;  /* those that another thread could certainly miss */
    Guarantees guarantees_given; /* those that it may possibly give */
    VEC(UsedByte) used_bytes;    /* in order, under InterpOptions.checks_aliasing */
} Outcome;

/* Empties it and keeps its memory. */
void outcome_reset(Outcome *outcome);
void outcome_free(Outcome *outcome);

/* The side exit that the run last left through, or NULL. */
const Event *outcome_side_exit(const Outcome *outcome);
/* It ran to an end that can be compared: returned, exited, aborted or unwound. */
static inline bool outcome_finished(const Outcome *outcome)
{
    return outcome->end <= END_UNWOUND;
}

/* One line with no newline: "returns i8 3", "undefined behaviour at line 4 in @f: ...". */
void outcome_describe(Text *out, const Outcome *outcome);
/* Names a pointer by the object of `outcome` that it is in. */
void outcome_describe_datum(Text *out, const Outcome *outcome, Datum datum);
/* "stand-ins for @f, @g", or nothing. */
void outcome_describe_stand_ins(Text *out, const Outcome *outcome);
/* The first bytes, quoted. */
void output_describe(Text *out, const char *bytes, size_t length);

#endif
