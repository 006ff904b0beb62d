/* The state of a run, and what the parts of the interpreter offer each other.
 * A function that returns false has ended the run, and the outcome says why. */
#ifndef ASSAY_INTERP_MACHINE_H
#define ASSAY_INTERP_MACHINE_H

#include "optimizer/ir/inst.h"
#include "optimizer/support/random.h"
#include "reference-interp/library/library.h"
#include "reference-interp/machine/aliasing.h"
#include "reference-interp/machine/code.h"
#include "reference-interp/machine/exceptions.h"
#include "reference-interp/machine/memory.h"
#include "reference-interp/machine/plan.h"
#include "reference-interp/machine/pointees.h"
#include "reference-interp/machine/poison_origins.h"

typedef struct Frame {
    Code *code;
    const Step *step;      /* the call that it waits in */
    const Signature *site; /* of the call that made it, or NULL */
    size_t first_cell;
    uint32_t first_local; /* in the stack region */
    uint32_t first_tag;
    uint64_t first_birth; /* objects born since are its own */
    uint64_t serial;      /* among all the frames of the run */
    uint64_t first_jump;  /* the number of its first setjmp, which tells it from later frames */
    ObjectId variadic_area;
    AttrBits bits;         /* of its function and call */
    uint8_t denied;        /* by its memory(...) */
    uint8_t all_denied;    /* by its own or any caller's */
    uint32_t outer_denier; /* the nearest caller with a memory(...), as a depth from 1; or 0 */
    bool watches;          /* it counts in Interp.watchers */
    bool hides_locals;     /* it waits in a tail call */
} Frame;

/* The attributes that hold for the pointers based on one argument. */
typedef struct Tag {
    TagId parent;
    uint32_t depth; /* of the frame; 0 once that has returned */
    AttrBits bits;
    ObjectId object;
    uint32_t pointee; /* its index in Interp.pointees plus one, or 0 */
    IdMap accesses;   /* for noalias */
} Tag;

/* Looks for a repeated state once the fuel is gone. */
typedef struct Probe {
    uint32_t blocks;
    const Step *step;
    uint32_t depth;
    uint64_t serial; /* of the frame */
    uint64_t changes;
    VEC(Cell) cells;
} Probe;

/* A call of setjmp. */
typedef struct JumpPoint {
    uint64_t frame; /* see Frame.first_jump */
    uint32_t depth;
    const Step *step;
    JumpBuffer buffer;
    uint32_t local_count;
    Text locals; /* the bytes of those that may live in registers */
} JumpPoint;

/* What is known about a declared function. */
typedef struct Callee {
    bool reserved;
    bool needs_program; /* `function` is modelled only there */
    const LibraryFunction *function;
    RuntimeFunction *runtime; /* in a whole program */
    Signature signature;
} Callee;

/* Under RunPlan.reuses_addresses: an address that ptrtoint gave, and the object that has it now. */
typedef struct SharedAddress {
    uint64_t address;
    uint64_t size;
    ObjectId holder;
    uint64_t holder_base;
} SharedAddress;

enum { MAX_KEPT_POINTERS = 4, MAX_SHARED_ADDRESSES = 16 };

struct Interp {
    const Module *module;
    InterpOptions options;
    Arena arena;        /* lives as long as the Interp */
    Arena scratch;      /* for one step */
    const Form **forms; /* by type */
    Code **codes;       /* by symbol */
    Callee **callees;   /* by symbol */
    SymbolId main;
    SymbolId constructors;
    SymbolId destructors;
    Memory memory;
    Library library;

    const RunInput *input;
    const RunPlan *plan;
    Outcome *outcome;
    bool stopped;
    int64_t fuel;
    uint64_t total_steps;
    uint64_t changes; /* counts whatever alters state outside the frame, off the quick paths */
    Probe probe;
    ChoiceLog choices;
    Random random;
    PoisonOrigins poison_origins;

    VEC(Frame) frames;
    VEC(Cell) cell_stack;
    Cell *cells;                 /* of the top frame */
    VEC(Cell) passing;           /* arguments or a result on their way */
    struct OutsideCall *outside; /* the library call that is under way */
    uint32_t callbacks;          /* calls from the library that are under way */
    VEC(JumpPoint) jump_points;
    uint32_t jump_value; /* not zero while a longjmp lands */

    uint32_t watchers; /* while not zero, every access takes the checked path */
    VEC(Tag) tags;
    uint32_t pinned_tags; /* those below may be in memory, and are never reused */
    IdList noalias_tags;
    VEC(Pointee) pointees;
    uint32_t first_spoiled; /* one more than the index of the first that has spoiled bytes, or 0 */
    Aliasing aliasing;
    Exceptions exceptions;
    uint64_t frames_made;

    uint32_t volatile_events;
    uint32_t next_leading_event;
    Cell kept[MAX_KEPT_POINTERS]; /* the latest that unknown functions captured, as a ring */
    uint32_t kept_count;
    SharedAddress shared_addresses[MAX_SHARED_ADDRESSES];
    uint32_t shared_address_count;
};

static inline Frame *top_frame(const Interp *interp)
{
    return &VEC_LAST(&interp->frames);
}

static inline Cell *value_cells(const Interp *interp, Value v)
{
    return interp->cells + top_frame(interp)->code->cell_of[v];
}

static inline Object *object_at(const Interp *interp, ObjectId id)
{
    return &interp->memory.objects.items[id];
}

static inline bool object_is_errno(const Interp *interp, const Object *object)
{
    return object->base == interp->library.errno_address && object->kind == OBJECT_HEAP;
}

static inline void passing_append(Interp *interp, const Cell *cells, uint32_t count)
{
    VEC_RESERVE(&interp->passing, count + 1);
    for (uint32_t i = 0; i < count; i++)
        interp->passing.items[interp->passing.count++] = cells[i];
}

static inline bool follows_old_llvm(const Interp *interp)
{
    return interp->options.llvm_version && interp->options.llvm_version <= 16;
}

enum { BYTES_PER_FUEL = 32 };

/* Work on bytes costs fuel too, or one instruction could take any time. */
static inline void charge_bytes(Interp *interp, uint64_t bytes)
{
    interp->fuel -= (int64_t)(bytes / BYTES_PER_FUEL);
}

/* interp.c */
bool machine_stop(Interp *interp, RunEnd end, const char *format, ...) PRINTF_LIKE(3, 4);
#define machine_undefined(interp, ...) machine_stop(interp, END_UNDEFINED, __VA_ARGS__)
/* These two note that the run may be undefined: see Outcome. NULL does nothing. */
static inline void machine_unmodelled(Interp *interp, const char *what)
{
    if (what && !interp->outcome->unmodelled)
        interp->outcome->unmodelled = what;
}

static inline void machine_doubt(Interp *interp, const char *what)
{
    if (!interp->outcome->doubt)
        interp->outcome->doubt = what;
}

/* LLVM takes a pointer that equals null for null itself. */
#define NULL_IN_OBJECT "an input pointer that equals null but belongs to an object"

const Form *machine_form(Interp *interp, Type t);
/* Fills `form->leaf_count` scalars, and returns the next. */
Scalar *scalars_from_cells(const Interp *interp, const Form *form, const Cell *cells,
                           Scalar *scalars);
Datum datum_from_cells(const Interp *interp, Arena *arena, const Form *form, const Cell *cells);
/* The index plus one of the input's object that the pointer is based on, or 0. */
uint32_t pointer_input_number(const Interp *interp, Cell pointer);
/* `datum` is in the form that a RunInput uses. */
void passing_append_datum(Interp *interp, Datum datum);

/* choices.c */
/* Any subset of `mask`; `plain` unless the plan says otherwise. */
uint64_t choose_bits(Interp *interp, uint64_t mask, uint64_t plain);
/* `scalar` with any values in the bits of `mask`, fixed from now on. */
Scalar choose_in(Interp *interp, Scalar scalar, WideInt mask);
/* The same for a liberty that a source may count on, but a target is not suspected of taking. */
Scalar choose_leniently(Interp *interp, Scalar scalar, WideInt mask);
/* A result that stands for any value near it. */
Scalar choose_approximation(Interp *interp, Scalar scalar);
/* Call before an operation that blurs undef bits. A target's are chosen, which gives true. */
bool settle_undef(Interp *interp, Scalar *operands, uint32_t count);

/* decode.c and frame_layout.c */
Code *code_decode(Interp *interp, const Func *f);
/* Gives each value its cells, and fills in the constants. False if they are too many. */
bool code_assign_cells(Interp *interp, Code *code);
/* A value can break them even though it is defined. */
bool attrs_constrain_value(const Attrs *attrs);
/* The signature of `call`, or with NO_VALUE of the function itself, or with no `code` either, of a
 * declaration. */
Signature signature_decode(Interp *interp, const Code *code, Value call, Type type, AttrsId attrs);

/* quick_steps.c: appends the steps of an instruction that is no call and no terminator. */
void code_add_instruction(Interp *interp, Code *code, Value v);
void code_add_move(Interp *interp, Code *code, uint32_t to, uint32_t from, uint32_t count);

/* execute.c: runs the top frame until it returns, which leaves its result in `passing`. */
bool execute_frame(Interp *interp);

/* fuel.c: call before going on at `step` with no fuel left. */
bool fuel_probe(Interp *interp, const Step *step);

/* evaluate.c */
bool evaluate_instruction(Interp *interp, Value v);
bool evaluate_lane(Interp *interp, Value v, uint32_t lane);
/* A scalar serves every lane. */
Cell *lane_cells(const Interp *interp, Value v, uint32_t lane);
/* An operand that must be defined, saturated. The reason is `what`, then "poison" or "undef". */
bool operand_word(Interp *interp, Value v, uint32_t index, const char *what, uint64_t *word);
/* For a phi or a call, once its value is in place. */
void values_apply_float_flags(Interp *interp, Value v);

/* One scalar operation. Its operands may be poison or undef. */
typedef struct Operation {
    Op op;
    Flags flags;
    Predicate predicate;
    uint32_t aux; /* the classes of is.fpclass; the type of a second result */
    Type result;
    uint32_t count;
    Scalar operands[3];
} Operation;

/* integer.c; an operation with overflow has a second result. */
bool integer_evaluate(Interp *interp, Operation *operation, Scalar results[2]);
/* floating.c; so have frexp and modf. */
void float_evaluate(Interp *interp, Operation *operation, Scalar results[2]);
/* Back ends call the library for this operation, and that may report an error for this result. */
bool float_may_set_errno(const Operation *operation, const Scalar *result);
/* What nnan, ninf and nsz make of a value that a select, phi or call passes on. */
Scalar float_apply_flags(Interp *interp, Flags flags, Scalar value);
/* `computed` is a NaN, and the result any that the operation may give. */
Scalar float_choose_nan(Interp *interp, Type t, Uint128 computed, bool may_signal);
/* The FloatClass bits that it may have. */
uint32_t float_classes(const Interp *interp, const Scalar *value);

/* evaluate.c: whichever of integer_evaluate and float_evaluate applies. */
bool evaluate_scalars(Interp *interp, Operation *operation, Scalar results[2]);

/* atomics.c, masked.c, simd.c and assembly.c */
bool evaluate_masked(Interp *interp, Value v);
void evaluate_permutation(Interp *interp, Value v);
bool evaluate_atomic(Interp *interp, Value v);
void evaluate_simd(Interp *interp, Value v);
bool assembly_run(Interp *interp, Value call);

/* assume_bundles.c and queries.c */
bool evaluate_bundle(Interp *interp, Value v);
bool evaluate_query(Interp *interp, Value v);

/* pointers.c */
Cell pointer_from_address(const Interp *interp, uint64_t address);
/* What ptrtoint gives for a defined pointer, and its inverse: see RunPlan.reuses_addresses. */
uint64_t address_to_integer(Interp *interp, Cell pointer);
uint64_t address_from_integer(const Interp *interp, uint64_t integer);
/* Both leave other types alone. A narrow pointer's cell has zeros above it, which are undef if its
 * highest bit is. */
Scalar pointer_as_integer(const Interp *interp, Scalar value);
Scalar pointer_narrowed(const Interp *interp, Scalar value);
void pointer_offset(Interp *interp, Value gep, uint32_t lane);
/* Two defined pointers whose equality depends on how objects are placed. */
bool pointers_may_coincide(const Interp *interp, Cell a, Cell b);

/* attributes.c */
enum {
    POINTER_ATTRIBUTES = ATTR_NOALIAS | ATTR_NOCAPTURE | ATTR_READNONE | ATTR_READONLY |
                         ATTR_WRITEONLY | ATTR_NOFREE,
};
/* Makes the value poison, or ends the run, if it breaks `attrs`. `what` is for the reason. */
bool attributes_check_value(Interp *interp, const Form *form, const Attrs *attrs, Cell *cells,
                            const char *what);
/* Starts and stops checking the top frame's attributes about pointers and memory. */
void attributes_enter(Interp *interp);
void attributes_leave(Interp *interp, const Form *result, Cell *cells);
bool attributes_check_access(Interp *interp, Cell pointer, ObjectId id, uint64_t size, bool writes);
/* The pointer is stored at `holder`; or, if that is null, its address is taken. */
void attributes_note_capture(Interp *interp, Cell pointer, Cell holder);
/* The attributes of all the arguments that the pointer is based on. */
AttrBits pointer_attributes(const Interp *interp, Cell pointer);
/* The copy for a `byval` argument answers only to `initializes`. */
bool attributes_check_copy(Interp *interp, Cell pointer, uint64_t size);
bool object_is_noalias(const Interp *interp, ObjectId id);
void attributes_reset(Interp *interp);

/* calls.c */
bool port_check(Interp *interp, const Port *port, Cell *cells, const char *what);
bool signatures_match(const Interp *interp, const Signature *site, const Signature *own);
/* Pushes a frame for `symbol`, whose arguments are in `passing` as `site` describes them. */
bool call_enter(Interp *interp, SymbolId symbol, const Signature *site);
/* Either pushes a frame or completes a call to a declaration. */
bool call_start(Interp *interp, const Step *step);
/* Pops the top frame, whose result is in `passing`, and completes its call if it has one. */
bool call_return(Interp *interp);
/* Pops the top frame, which will never return. */
void call_abandon(Interp *interp);
bool call_function_at(Interp *interp, Cell pointer, SymbolId *symbol);
bool variadic_start(Interp *interp, Cell list);

/* jumps.c */
void jump_save(Interp *interp, JumpBuffer buffer);
/* Leaves the top frame waiting in that call of setjmp. False, and the run goes on, if it is gone.
 */
bool jump_resume(Interp *interp, uint64_t number);
void jumps_reset(Interp *interp);

/* outside.c and events.c. Arguments come in `passing`, and the result is left there. */
void outside_start(Interp *interp, bool is_program);
/* The library's part in the start and the end of a program. */
bool outside_start_variables(Interp *interp);
bool outside_run_exit_handlers(Interp *interp);
/* Notes what the run leaves in errno and in files. */
void outside_finish(Interp *interp);
bool outside_call(Interp *interp, SymbolId symbol, const Signature *site);
bool event_call(Interp *interp, SymbolId symbol, const Signature *site, const Signature *declared);
/* Checks that the run may end inside a call, as by exit. */
bool event_may_leave(const Interp *interp, AttrBits call_bits);
bool event_side_exit(Interp *interp, Value guard);
void event_volatile(Interp *interp, const char *what, Cell pointer, const Form *form,
                    const Cell *stored);

#endif
