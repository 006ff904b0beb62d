/* Everything that a run of one function starts from: arguments, the memory that they point to,
 * the contents of globals, and how unknown functions behave. An input names globals by text, so
 * one input serves a source, its target and a machine engine alike. */
#ifndef ASSAY_INTERP_VALUES_INPUT_H
#define ASSAY_INTERP_VALUES_INPUT_H

#include "optimizer/ir/builder.h"
#include "reference-interp/values/datum.h"

/* The 8 bytes at `offset` point `displacement` bytes into `object` (an index plus one). */
typedef struct InputPointer {
    uint64_t offset;
    uint32_t object;
    uint64_t displacement;
} InputPointer;

/* As an InputObject's address: 0, which only some pointers may reach. */
#define AT_NULL UINT64_MAX

typedef struct InputObject {
    const char *global; /* the global that this is; NULL for memory that arguments reach */
    uint64_t size;
    uint64_t align;   /* a power of two; not for globals */
    uint64_t address; /* 0 leaves it to the layout; not for globals */
    bool read_only;
    uint8_t *bytes; /* NULL for zeros, or for a global's own initializer */
    uint8_t *undef; /* NULL when all is defined; see datum.h */
    uint32_t pointer_count;
    InputPointer *pointers;
    /* An object too large to hold is sparse: `extent` is its size and `size` is 0. Only its windows
     * can be accessed. A window is a later object with `within` as the sparse one's index plus
     * one, and `address` as its offset there. No machine engine takes either. */
    uint64_t extent;
    uint32_t within;
} InputObject;

/* A global that another module defines may be this much larger than its type. */
enum { MAX_GLOBAL_GROWTH = 16 };

/* An unknown function overwrites part of `object` (an index plus one). */
typedef struct CallWrite {
    uint32_t object;
    uint64_t offset;
    uint64_t size;
    uint8_t *bytes;
    uint8_t *undef; /* or NULL */
} CallWrite;

/* What one call of an unknown function does, in place of what the seed would give. */
typedef struct CallAnswer {
    /* NULL: it answers event number `event` (from 0). Otherwise it answers each call of this
     * function that is no event (it writes no memory) and has these arguments. */
    const char *function;
    uint32_t event;
    Datum arguments; /* all of them, joined */
    Datum result;
    bool never_returns;
    uint32_t write_count;
    CallWrite *writes;
} CallAnswer;

enum { LAYOUT_COUNT = 8 };

/* A zeroed RunInput suits a function with no parameters. All it points to lives in `arena`. */
typedef struct RunInput {
    Arena arena;
    VEC(Datum) arguments;
    VEC(InputObject) objects;
    VEC(CallAnswer) answers;
    VEC(uint64_t) hints; /* values to try for the target's undef and freeze, likeliest first */
    uint64_t seed;       /* of the results of unknown functions */
    uint32_t layout;     /* below LAYOUT_COUNT; 0 aligns objects as real machines tend to */
    /* Unknown functions act on memory as far as their attributes allow: each event records the
     * memory that it can see and, if it has no answer, writes on some. Machine engines do
     * neither, so leave this off for them. */
    bool calls_use_memory;
    uint32_t leaving_event; /* this event (from 1) never returns, if it may; 0 for none */
    /* Bit n: event n (from 0) throws, unless its function is nounwind. The last bit stands for all
     * calls that are no events. */
    uint64_t unwinding_calls;
    uint64_t caught_types; /* the types that such an exception is of: see caught_type_bit */
} RunInput;

enum { UNWINDING_QUERIES = 63 };

static inline uint64_t caught_type_bit(const char *type_info)
{
    return UINT64_C(1) << (hash_bytes(type_info, strlen(type_info)) >> 32) % 64;
}

/* Empties it and keeps its memory. */
void input_reset(RunInput *input);
void run_input_copy(RunInput *to, const RunInput *from);
void run_input_free(RunInput *input);
/* Returns the index plus one. Its `bytes` are allocated and zero. */
uint32_t input_add_object(RunInput *input, const char *global, uint64_t size, uint64_t align);
/* The arguments of `main`: as many of argc and argv as `f` takes. */
void input_for_main(RunInput *input, const Func *f, int argc, const char *const *argv);
/* The arguments have the types that `f` takes. */
bool input_arguments_fit(const RunInput *input, const Func *f);
bool input_is_sparse(const RunInput *input);
/* A module could hold its objects as globals. */
bool input_can_be_defined(const RunInput *input);
/* Every pointer and write names one of its objects. */
bool input_is_consistent(const RunInput *input);
/* Both hold, and each global exists and may have that size. */
bool input_fits(const RunInput *input, const Func *f);

/* A parameter with these cannot be poison or undef in a defined call. */
static inline bool attrs_rule_out_undef(const Attrs *attrs)
{
    return attrs->bits & (ATTR_NOUNDEF | ATTR_BYVAL) || attrs->dereferenceable ||
           attrs->dereferenceable_or_null;
}

/* Text */

/* For people: a line for each argument and object. */
void input_describe(Text *out, const RunInput *input, const Func *f);
/* The same, with only those bytes of each object that `shown` has: see input_byte_key. */
void input_describe_part(Text *out, const RunInput *input, const Func *f, const IdMap *shown);
static inline uint64_t input_byte_key(uint32_t object, uint64_t offset)
{
    return offset << 24 | object;
}
/* One versioned line of printable ASCII, with no newline, that input_parse reads back. */
void input_print(Text *out, const RunInput *input);
bool input_parse(RunInput *input, const char *text, size_t length, Diagnostic *error);

#endif
