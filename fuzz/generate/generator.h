/* What the generator's files share.
 *
 * A function is a list of statements that assign typed variables. The variables exist only here:
 * each is the SSA value that it has at the current position, and phis appear where paths meet.
 * Expressions are grown from the root down, so nothing is computed that is not used, and a value
 * about to be overwritten unread is first mixed into variable 0, the checksum.
 *
 * Each module draws its own features, types and operations ("swarm testing", Groce et al. 2012):
 * a fault that needs three rare things together is likelier in a program that has only those. */
#ifndef ASSAY_GENERATE_GENERATOR_H
#define ASSAY_GENERATE_GENERATOR_H

#include "fuzz/generate/generate.h"
#include "optimizer/ir/builder.h"
#include "optimizer/support/bits.h"

typedef uint32_t Features;
enum {
    FEATURE_ODD_WIDTHS = 1 << 0,
    FEATURE_WIDE = 1 << 1,
    FEATURE_FLOATS = 1 << 2,
    FEATURE_VECTORS = 1 << 3,
    FEATURE_AGGREGATES = 1 << 4,
    FEATURE_MEMORY = 1 << 5,
    FEATURE_POINTERS = 1 << 6,
    FEATURE_BRANCHES = 1 << 7,
    FEATURE_SWITCHES = 1 << 8,
    FEATURE_LOOPS = 1 << 9,
    FEATURE_WEBS = 1 << 10,
    FEATURE_ARRAY_LOOPS = 1 << 11,
    FEATURE_CALLS = 1 << 12,
    FEATURE_UNKNOWN_CALLS = 1 << 13,
    FEATURE_PRESSURE = 1 << 14,
    FEATURE_FLAGS = 1 << 15,
    FEATURE_POISON = 1 << 16,
    FEATURE_GUARDS = 1 << 17,
    FEATURE_RULES = 1 << 18,
    FEATURE_FAST_MATH = 1 << 19,
    FEATURE_UNDEF = 1 << 20,
    FEATURE_LIBRARY = 1 << 21,
    FEATURE_ATOMICS = 1 << 22,
    FEATURE_PROCESSOR = 1 << 23,
    FEATURE_OTHER_FLOATS = 1 << 24,
    FEATURE_MASKS = 1 << 25,
};

enum {
    MOST_VARIABLES = 32,
    MOST_PARAMETERS = 48,
    CHECKSUM = 0,
    RECENT_CONSTANTS = 4,
    MOST_ITERATIONS = 128, /* of any one instruction in one run */
    UNKNOWN_MAX = 0,
};

/* How far an expression may stray from being defined. */
typedef enum Risk { RISK_NONE, RISK_POISON, RISK_UNDEFINED } Risk;

/* A value that dominates the current position. */
typedef struct Known {
    Value value;
    Risk risk;
    uint64_t limit; /* it is below this as an unsigned number, or UNKNOWN_MAX */
} Known;

/* `size` initialized bytes that `base` points to. */
typedef struct Region {
    Value base;
    uint32_t size;
    uint32_t align;
    bool writable;
} Region;

typedef struct Variables {
    Value values[MOST_VARIABLES];
} Variables;

typedef uint32_t VariableSet;

/* A block that paths meet in. Arrival i came over its predecessor edge i. */
typedef struct Label {
    Block block;
    bool bound;
    VEC(Variables) arrivals;
    Variables phis;
} Label;

typedef struct Scope {
    uint32_t known_count;
    uint32_t region_count;
} Scope;

typedef struct Helper {
    SymbolId symbol;
    uint32_t iterations;
} Helper;

/* The function being written. */
typedef struct Writing {
    VEC(Known) known;
    VEC(Region) regions;
    Variables variables;
    uint32_t variable_count;
    VariableSet assignable; /* inside a cycle, those that have a phi at its head */
    Label *on_break;
    Label *on_continue;
    uint32_t size_limit;
    uint32_t nesting;
    uint32_t iterations; /* how often the current position may run */
    uint32_t most_iterations;
    bool is_entry;
    bool may_return;
} Writing;

typedef struct Generator {
    Random random;
    const GenerateOptions *options;
    Arena arena;
    Module *m;
    Features features;
    IdList types;
    IdList ops; /* likelier ones are listed several times */
    IdList globals;
    VEC(Helper) helpers;
    int64_t recent[RECENT_CONSTANTS];
    Risk risk;
    void (*focus)(struct Generator *); /* writes most statements, if not NULL */
    bool lanewise;                     /* only what a loop vectorizer could widen */

    Func *f;
    Builder at;
    Writing w;
} Generator;

static inline bool has(const Generator *g, Features features)
{
    return (g->features & features) != 0;
}

static inline uint32_t below(Generator *g, uint32_t limit)
{
    return random_below(&g->random, limit);
}

static inline uint32_t between(Generator *g, uint32_t least, uint32_t most)
{
    return least + below(g, most - least + 1);
}

static inline bool percent(Generator *g, uint32_t chance)
{
    return random_percent(&g->random, chance);
}

/* Usually up to `usual`. One in ten goes on to `most`, evenly in its logarithm and often next to a
 * power of two, since that is where a compiler's thresholds lie. */
static inline uint32_t long_tail(Generator *g, uint32_t least, uint32_t usual, uint32_t most)
{
    if (most <= usual || percent(g, 90))
        return between(g, least, usual);
    uint32_t power = 1U << between(g, floor_log2(usual + 1), floor_log2(most));
    uint32_t size = percent(g, 50) ? power - 1 + below(g, 3) : power + below(g, power);
    return size > most ? most : size < least ? least : size;
}

/* Here an argument may draw a random number, so these evaluate each only once. */
static inline __int128_t extreme_of(bool larger, __int128_t a, __int128_t b)
{
    return (a > b) == larger ? a : b;
}

#undef MIN
#undef MAX
#define MIN(a, b) ((__typeof__((a) + (b)))extreme_of(false, a, b))
#define MAX(a, b) ((__typeof__((a) + (b)))extreme_of(true, a, b))

#define ONE_OF(g, T, ...) \
    (((T const[]){__VA_ARGS__})[below(g, sizeof((T const[]){__VA_ARGS__}) / sizeof(T))])

static inline Type type_of(const Generator *g, Value v)
{
    return value_type(g->f, v);
}

static inline Type lane_type(const Generator *g, Type t)
{
    return type_scalar(g->m, t);
}

/* In a shuffle's mask. Before LLVM 17 such a lane is undef, and the text cannot say poison. */
static inline bool may_leave_lane_out(const Generator *g)
{
    return g->risk != RISK_NONE && (!g->options->dialect || g->options->dialect >= 17);
}

/* Before LLVM 19, a range is for loads alone, and the versions differ on what breaks it. */
static inline bool dialect_has_ranges(const Generator *g)
{
    return !g->options->dialect || g->options->dialect >= 19;
}

/* palette.c */
void draw_palette(Generator *g);
Type some_type(Generator *g);
Type some_int_type(Generator *g);
Type some_word_type(Generator *g);
Type some_float_type(Generator *g);
Type some_vector_of(Generator *g, Type element);
Type some_memory_type(Generator *g);
bool suits_memory(const Generator *g, Type t);
bool op_suits_dialect(const Generator *g, Op op);

/* constants.c */
int64_t some_number(Generator *g, uint32_t bits);
Value some_constant(Generator *g, Type t);
/* Each lane from `least` up to but not including `limit`. */
Value constant_between(Generator *g, Type t, uint64_t least, uint64_t limit);
/* What may be asserted of a `t`, truly or not, as far as the risk allows. */
Attrs some_value_attributes(Generator *g, Type t);
/* Bits `from` up to but not including `to` are set, in each lane. */
Value constant_mask(Generator *g, Type t, uint32_t from, uint32_t to);

/* operands.c */
Value remember(Generator *g, Value v);
Value remember_below(Generator *g, Value v, uint64_t limit);
Scope scope_open(const Generator *g);
void scope_close(Generator *g, Scope scope);
/* A value that exists already, converted if need be. */
Value leaf(Generator *g, Type t);
Value convert(Generator *g, Value v, Type t);
Value without_nan(Generator *g, Value v);
/* Never poison, unless anything goes. */
Value defined_expression(Generator *g, Type t, uint32_t depth);
Value expression_below(Generator *g, Type t, uint64_t limit, uint32_t depth);
Value expression_fitting(Generator *g, Type t, uint32_t bits, bool is_signed, uint32_t depth);

/* expression.c, which tries these in turn. Each gives NO_VALUE if `op` cannot make a `t`. */
Value expression(Generator *g, Type t, uint32_t depth);
Value expression_or_constant(Generator *g, Type t, uint32_t depth);
Value condition(Generator *g, uint32_t depth);
Flags some_flags(Generator *g, Op op);
Op some_op_like(Generator *g, Op op);
Predicate some_int_predicate(Generator *g);
Value make_integer_operation(Generator *g, Op op, Type t, uint32_t depth); /* arithmetic.c */
Value make_float_operation(Generator *g, Op op, Type t, uint32_t depth);   /* arithmetic.c */
Value make_cast(Generator *g, Op op, Type t, uint32_t depth);              /* casts.c */
Value make_composite(Generator *g, Op op, Type t, uint32_t depth);         /* composites.c */
Value make_idiom(Generator *g, Type t, uint32_t depth);                    /* idioms.c */
Value make_phi(Generator *g, Type t, uint32_t depth);                      /* branches.c */
Value make_dispatch(Generator *g, Type t);                                 /* branches.c */
Value make_load(Generator *g, Type t, uint32_t depth);                     /* memory.c */
Value make_call(Generator *g, Type t, uint32_t depth);                     /* calls.c */

/* variables.c */
uint32_t add_variable(Generator *g, Value initial);
/* CHECKSUM if there is no other. */
uint32_t some_assignable(Generator *g);
void assign(Generator *g, uint32_t variable, Value v);
void mix(Generator *g, Value v);
Label *label_new(Generator *g);
/* Records the variables for each edge that has been added to the label since the last call. */
void label_arrive(Generator *g, Label *label);
/* Continues there. `cyclic` variables get a phi, for arrivals that are yet to come. */
void label_bind(Generator *g, Label *label, VariableSet cyclic);
void jump_to(Generator *g, Label *label);
void branch_to(Generator *g, Value test, Label *if_true, Label *if_false);
/* Continues where `test` holds, and returns the label at which the other path waits. */
Label *open_guarded(Generator *g, Value test);
/* Joins the two paths there. The result is `v` if the test held. */
Value close_guarded(Generator *g, Label *end, Value v, Value otherwise);

/* statement.c */
void draw_focus(Generator *g);
bool has_room(const Generator *g);
void statement(Generator *g);
void statements(Generator *g, uint32_t most);

/* branches.c */
void write_if(Generator *g);
void write_if_on(Generator *g, Value test);
void write_switch(Generator *g);
void write_early_exit(Generator *g);
void write_web(Generator *g);
/* A long run of straight code under several branches, each of which must reach past it. */
void write_long_arm(Generator *g, uint32_t size);

/* loops.c */
VariableSet some_assignables(Generator *g);
uint32_t trips_allowed(const Generator *g, uint32_t wanted);
void multiply_iterations(Generator *g, uint32_t trips);
void write_loop(Generator *g);
void write_array_loop(Generator *g); /* array_loops.c */

/* memory.c */
SymbolId add_global(Generator *g, const char *stem, Type t, uint64_t align);
Type some_object_type(Generator *g);
Value entry_alloca(Generator *g, Type t, uint32_t align);
void add_globals(Generator *g);
void add_region(Generator *g, Region region);
void add_local_object(Generator *g);
/* False if none is that large. */
bool some_region(Generator *g, uint32_t size, bool writable, Region *region);
Region advanced(Generator *g, Region region, uint32_t offset);
Region part_of(Generator *g, Region region, uint32_t size, uint32_t depth);
void write_store(Generator *g);
/* Chooses an integer in memory, for a loop to keep a total in. Its base is NO_VALUE if none. */
Region some_accumulator(Generator *g);
void accumulate(Generator *g, Region total, Value term);
void write_block_operation(Generator *g);
void write_risky_result(Generator *g);
void write_atomic(Generator *g);        /* atomics.c */
void write_masked_access(Generator *g); /* masked.c */

/* accesses.c */
void write_assembled_load(Generator *g);
void write_neighbours(Generator *g);
void write_twins(Generator *g);
void write_punned(Generator *g);

/* relays.c */
/* Calls functions that are mostly not inlined, the last of which reads or writes the first byte. */
void access_in_callee(Generator *g, Region region);
void write_relay(Generator *g);

/* pointers.c */
/* By a select or a phi. */
Value pointer_chosen_by(Generator *g, Value test, Value if_true, Value if_false);
void write_pointer_operation(Generator *g);

/* calls.c */
void write_call(Generator *g);
void write_unknown_call(Generator *g);
/* Perhaps marks it `tail`, if it cannot reach the frame. */
void mark_some_tail_call(Generator *g, Value call);
/* A call whose result has type `t`, to be returned at once; or NO_VALUE. */
Value make_last_call(Generator *g, Type t);

/* library_calls.c */
void write_library_call(Generator *g);
void call_printf(Generator *g, const char *format, Value v);

/* processor.c */
void write_vector_intrinsic(Generator *g);
void write_empty_assembly(Generator *g);

/* templates.c */
void add_template_helper(Generator *g);

/* checks.c */
typedef enum CheckKind {
    CHECK_NONE,
    CHECK_BOUND,     /* leaves unless `counter predicate x` */
    CHECK_INVARIANT, /* leaves unless x */
    CHECK_OPERAND,   /* leaves unless y suits an operation on x, then does that */
    CHECK_BRANCH,    /* on x, staying in the loop */
    CHECK_POISON,    /* the same where y holds, for x is poison elsewhere */
} CheckKind;

typedef struct LoopCheck {
    CheckKind kind;
    bool is_occasional; /* made on some trips only */
    Predicate predicate;
    Value x;
    Value y;
} LoopCheck;

void write_guard(Generator *g);
void write_assumption(Generator *g);
Value make_guarded(Generator *g, Type t, uint32_t depth);
/* Before the loop, for a counter that goes from `start`. */
LoopCheck plan_loop_check(Generator *g, Value start, int64_t step, uint32_t trips);
/* Returns the invariant that only the check makes defined, if there is one. */
Value write_loop_check(Generator *g, const LoopCheck *check, Value counter);

/* functions.c */
void start_writing(Generator *g, Func *f);
void write_return(Generator *g);
void write_helper(Generator *g, uint32_t size);
SymbolId write_entry(Generator *g, uint32_t size);
void start_idiom_function(Generator *g, uint32_t number, Type result, const Type *parameters,
                          uint32_t count);
void write_idiom_function(Generator *g, uint32_t number);
void write_selection_function(Generator *g, uint32_t number);
AttrBits some_extension(Generator *g, Type t);
void write_main(Generator *g, SymbolId entry);

/* rule_instances.c */
/* False, with nothing written, if the dialect has no words for it. */
bool write_instance_of(Generator *g, uint32_t number, uint32_t form);
void write_rule_instance(Generator *g, uint32_t number);

/* selection.c */
Value make_selection_idiom(Generator *g, Type t, uint32_t depth);
void write_split_store(Generator *g);
/* One that both ABIs say how to pass. */
Type some_passed_type(Generator *g);
/* A narrow integer as a whole word, which shows the bits that were left above it. */
Value as_register(Generator *g, Value v, Type t);

/* splice.c */
Value splice_expression(Generator *g, const Module *donor, Type t);

#endif
