/* Typed loop traces for dynamic languages.
 *
 * The host runs one iteration of a hot loop and records what it does, with the types that it
 * sees. The trace becomes a function that repeats that iteration on unboxed values until a check
 * fails. It then writes its values back to the slots and returns where to resume. */
#ifndef ASSAY_TRACE_H
#define ASSAY_TRACE_H

#include "assay/builder.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A set of types, and of facts about those types. A bit that is clear is impossible. */
typedef uint32_t AssayTypes;
/* That an array may hold elements of these types. */
#define ASSAY_HOLDING(types) ((types) << 8)
enum {
    ASSAY_NULL = 1 << 0,
    ASSAY_BOOL = 1 << 1,
    ASSAY_INT = 1 << 2,
    ASSAY_FLOAT = 1 << 3,
    ASSAY_ARRAY = 1 << 4,
    ASSAY_OBJECT = 1 << 5, /* a pointer to anything else of the host's */
    ASSAY_ANY_TYPE = (1 << 6) - 1,

    ASSAY_PACKED = 1 << 6, /* an array whose keys are 0 to length - 1 */
    ASSAY_SPARSE = 1 << 7, /* one with other keys, which only the host can read */
    ASSAY_ANY_SHAPE = ASSAY_PACKED | ASSAY_SPARSE | ASSAY_HOLDING(ASSAY_ANY_TYPE),

    ASSAY_SOLE = 1 << 14, /* an array or object with one reference, or with several */
    ASSAY_SHARED = 1 << 15,
    ASSAY_ANYTHING = (1 << 16) - 1,
};

typedef struct AssayArray AssayArray;

typedef struct AssayDynamic {
    uint64_t type; /* one bit of ASSAY_ANY_TYPE */
    union {
        int64_t integer; /* 0 or 1 for a bool, 0 for null */
        double number;
        AssayArray *array;
        void *object;
    } as;
} AssayDynamic;

/* The start of the host's own array structure. */
struct AssayArray {
    /* ASSAY_PACKED or ASSAY_SPARSE, and ASSAY_HOLDING at least the types that it holds. */
    uint64_t shape;
    int64_t length;
    AssayDynamic *elements; /* if it is packed */
};

/* What a trace does inline; the slow call gets every case not named here. Numbers from
 * ASSAY_TRACE_HOST on are the host's own. */
typedef enum AssayOperation {
    /* On ints, unless that overflows. Then, or if either is a float, on both as floats. */
    ASSAY_TRACE_ADD,
    ASSAY_TRACE_SUB,
    ASSAY_TRACE_MUL,
    ASSAY_TRACE_DIV, /* on two numbers as floats */
    ASSAY_TRACE_REM, /* C's %, of an int by a positive int */
    ASSAY_TRACE_AND, /* on ints */
    ASSAY_TRACE_OR,
    ASSAY_TRACE_XOR,
    /* On ints, or on two numbers as floats. For other types the slow call must give a bool. */
    ASSAY_TRACE_EQ,
    ASSAY_TRACE_NE,
    ASSAY_TRACE_LT,
    ASSAY_TRACE_LE,
    ASSAY_TRACE_GT,
    ASSAY_TRACE_GE,
    ASSAY_TRACE_HOST,
} AssayOperation;

typedef enum AssayEffect {
    ASSAY_PURE,    /* repeating it after a side exit would do no harm */
    ASSAY_OUTPUT,  /* it must happen once, but changes no array and no slot */
    ASSAY_MUTATES, /* it may change any array, and any aliased slot */
} AssayEffect;

enum { ASSAY_MAX_OPERANDS = 3, ASSAY_MAX_TRACE_STEPS = 2000 };

/* Does `operation`, and leaves the result in operands[0]. */
typedef void (*AssaySlowCall)(void *host, uint32_t operation, AssayDynamic *operands);
/* The type of the function named "trace". Returns a position given to assay_trace_position. */
typedef uint32_t (*AssayTraceFunction)(AssayDynamic *slots, void *host);

typedef struct AssayTrace AssayTrace;
/* A dynamic value of the trace; 0 is none. */
typedef uint32_t AssayTraced;

/* `start` is the position of the loop's first statement. Errors wait for assay_trace_build. */
AssayTrace *assay_trace_new(uint32_t slot_count, uint32_t start, AssaySlowCall slow_call);
void assay_trace_free(AssayTrace *trace);

/* What the host can promise of a slot whenever the trace is called. */
void assay_trace_promise(AssayTrace *trace, uint32_t slot, AssayTypes types);
/* Slow calls may read this slot, or change it. Say so before it is first used. */
void assay_trace_alias(AssayTrace *trace, uint32_t slot);

/* A check that fails from here on resumes at `position`, with the slots as they are now. After a
 * store, a call with an effect or a write to an aliased slot, only writes may precede the next. */
void assay_trace_position(AssayTrace *trace, uint32_t position);

/* Wherever `seen` is one type, the trace assumes it and checks it. Pass several types for a value
 * that varies, and operations on it get a path for each. */
AssayTraced assay_trace_read(AssayTrace *trace, uint32_t slot, AssayTypes seen);
void assay_trace_write(AssayTrace *trace, uint32_t slot, AssayTraced value);
AssayTraced assay_trace_constant(AssayTrace *trace, AssayDynamic value);
/* Arithmetic or a compare. */
AssayTraced assay_trace_binary(AssayTrace *trace, AssayOperation operation, AssayTraced x,
                               AssayTraced y, AssayTypes seen);
AssayTraced assay_trace_call(AssayTrace *trace, uint32_t operation, AssayEffect effect,
                             const AssayTraced *operands, uint32_t count, AssayTypes seen);
/* The trace goes on only if `condition` is a bool with this truth. */
void assay_trace_expect(AssayTrace *trace, AssayTraced condition, bool truth);

/* For a packed array that had this `shape`. They check the shape, that the index is an int within
 * the length, and that a stored value's type is among those that the shape holds. */
AssayTraced assay_trace_length(AssayTrace *trace, AssayTraced array, AssayTypes shape);
AssayTraced assay_trace_load(AssayTrace *trace, AssayTraced array, AssayTypes shape,
                             AssayTraced index, AssayTypes seen);
void assay_trace_store(AssayTrace *trace, AssayTraced array, AssayTypes shape, AssayTraced index,
                       AssayTraced value);

/* Closes the loop, infers types and returns a module that is ready to optimize and compile, or
 * holds the first error. The caller frees it. */
AssayModule *assay_trace_build(AssayTrace *trace);
/* After that, what `value` may be before any check in the loop narrows it. */
AssayTypes assay_trace_types(const AssayTrace *trace, AssayTraced value);

#ifdef __cplusplus
}
#endif

#endif
