/* What the target-independent parts of the lifter share. */
#ifndef ASSAY_MACHINE_CODE_LIFT_STATE_H
#define ASSAY_MACHINE_CODE_LIFT_STATE_H

#include "machine-code/lift/lift.h"
#include "machine-code/lift/lifter.h"
#include "machine-code/lift/source.h"

/* Until finish.c, OP_PART takes the bits from `aux` up, and OP_JOIN has a high and a low operand.
 */

typedef struct Span {
    int64_t start;
    int64_t end;
} Span;

typedef enum PlaceKind {
    PLACE_NONE,
    PLACE_FRAME,   /* from the first stack argument; see REALIGNED_FRAME */
    PLACE_GLOBAL,  /* `base` is a SymbolId */
    PLACE_IMPORT,  /* an undefined ObjectSymbolId that the module lacks */
    PLACE_SECTION, /* a SectionId */
} PlaceKind;

/* An address that is known up to the linker's choices. Each has one Value. */
typedef struct Place {
    PlaceKind kind;
    uint32_t base;
    int64_t offset;
    bool is_slot; /* the address of a slot that holds that address */
    bool is_page; /* without its low 12 bits */
    Span piece;   /* of the section: see ObjectSymbol. All of it, if this is empty at 0. */
} Place;

/* Whether those bytes of its section are sure to stay at their distance from the place. */
static inline bool place_reaches(Place place, Span span)
{
    return !place.piece.end || (span.start >= place.piece.start && span.end <= place.piece.end);
}

/* A stack pointer that was rounded down lies an unknown way below the rest of the frame. It is
 * given this offset, and frame_check_realignment shows that the two parts cannot meet. */
#define REALIGNED_FRAME (-(INT64_C(1) << 40))

typedef VEC(Span) Spans;

static inline bool spans_overlap(Span a, Span b)
{
    return a.start < b.end && b.start < a.end;
}

/* Up to 8 bytes of the frame, outside any alloca. Bytes that no slot has are junk. */
typedef struct StackSlot {
    Span span;
    Value value;
} StackSlot;

typedef VEC(StackSlot) StackSlots;

enum { LOCATION_COUNT = 3 * MAX_REGISTERS + CONDITION_COUNT + 1 };

typedef struct MachineState {
    union {
        struct {
            Value integers[MAX_REGISTERS];
            VectorValue vectors[MAX_REGISTERS];
            Conditions conditions;
            Value has_released; /* the stack pointer has risen above a local */
        };
        Value locations[LOCATION_COUNT];
    };
    StackSlots slots;
} MachineState;

/* An alloca or a byval parameter of the source, at a place in the frame. */
typedef struct Placed {
    Value original;
    Span span;
    Value address; /* in the current round */
} Placed;

typedef struct FrameAccess {
    Span span;
    bool writes;
    bool saves; /* the return address or a register of the caller's */
} FrameAccess;

typedef struct FrameUse {
    VEC(FrameAccess) accesses; /* of slots */
    int64_t lowest;            /* stack pointer, outside the realigned part */
    int64_t lowest_realigned;
    int64_t realigned_from;
    uint32_t realignment; /* or 0 */
} FrameUse;

struct Lifter {
    Lifted *lifted;
    const Object *object;
    const ObjectSymbol *symbol;
    const Abi *abi;
    const Source *source;
    Module *m;
    csh capstone;
    cs_insn *instruction;
    VEC(Placed) placed;
    IdMap located; /* by SymbolId: the section, plus its offset above that, of a private constant */
    IdMap checked; /* by SymbolId: see data_check */
    struct Flow *flow;

    /* Of the current round: see flow.c. */
    Arena arena;
    Builder at;
    MachineState state;
    MachineState entry;
    const MachineState *block_start;
    Value return_address;
    VEC(Place) places;
    IdMap place_of; /* by Value: the index plus one */
    IdMap place_values;
    FrameUse frame;
    IdMap site_uses;
    IdMap scalar_phis; /* of the general registers, which hold no lanes */
    const char *trouble;
    bool is_scouting;

    /* Of the current instruction. */
    uint64_t offset; /* in its section */
    uint32_t relocations_taken;
    bool has_left; /* control does not reach the next */
};

static inline Func *lifted_func(const Lifter *l)
{
    return l->at.f;
}

/* values.c */
bool value_is_junk(const Lifter *l, Value x);
bool fold_binary(Op op, uint32_t width, uint64_t x, uint64_t y, uint64_t *result);
/* Gives what is built from now on a line of its own. */
void start_line(Lifter *l, const char *failure);

/* places.c */
Value place_value(Lifter *l, Place place);
/* Of kind PLACE_NONE for any other value, and for a slot or a page. */
Place place_of(const Lifter *l, Value x);
/* The same, with slots and pages. */
Place any_place_of(const Lifter *l, Value x);
Place place_of_symbol(const ObjectSymbol *symbol);
Place place_of_relocation(const Lifter *l, const Relocation *relocation);
/* As a PLACE_GLOBAL, if one of the source's globals is there or near. */
Place place_as_global(Lifter *l, Place place);
const Relocation *section_relocation(const Section *section, Span span);
/* NO_VALUE unless the object says what is there for good. */
Value load_constant(Lifter *l, Type t, Place place);
/* The address as IR. */
Value place_build(Lifter *l, Place place);

/* data.c */
/* Whether the bytes at `place` in a section are the definition of the module's variable. */
bool data_matches(Lifter *l, SymbolId id, Place place);
/* Gives up unless what the object defines for `id` is what the module does, and the same for
 * all that it points to. */
void data_check(Lifter *l, SymbolId id);

/* frame.c */
int64_t stack_offset(const Lifter *l);
Value frame_address(Lifter *l, int64_t offset);
/* NO_VALUE unless `op` on a frame address and a constant is another. */
Value frame_fold_bitwise(Lifter *l, Op op, Place place, uint64_t mask);
Value slots_read(Lifter *l, const StackSlots *slots, Span span);
void slots_forget(Lifter *l, Span span);
/* After each instruction. */
void frame_follow_stack_pointer(Lifter *l);
/* The same; `before` is the stack pointer's offset before the instruction. */
void frame_follow_locals(Lifter *l, int64_t before);
void frame_check_realignment(Lifter *l);
Value frame_build_address(Lifter *l, int64_t offset);

/* passing.c */
/* `base` is the offset in the frame of the first stack argument. */
void give_value(Lifter *l, const AbiParts *parts, uint32_t argument, Value x, int64_t base);
Value take_value(Lifter *l, const AbiParts *parts, uint32_t argument, Type t, int64_t base);
void clobber_registers(Lifter *l, bool all);

/* calls.c */
void lift_entry(Lifter *l);
void lift_tail_call(Lifter *l, Value target);
/* The function that `target` is, as a PLACE_GLOBAL or PLACE_IMPORT; or PLACE_NONE. */
Place callee_of(Lifter *l, Value target);

/* library.c: false unless the IR has an operation for that function of libc or libgcc. */
bool lift_library_call(Lifter *l, const char *name, int64_t base);

/* flow.c: lifts the whole function into l->m, with `l->placed` as it stands. */
void lift_body(Lifter *l);

/* tables.c */
typedef struct TableCase {
    uint64_t index;
    uint64_t target;
} TableCase;

typedef struct JumpTable {
    Value selector; /* NO_VALUE if there is no table */
    VEC(TableCase) cases;
} JumpTable;

JumpTable find_jump_table(Lifter *l, Value target);

/* placement.c: after a lifting without them, guesses where the allocas are. */
void place_allocas(Lifter *l);

/* finish.c */
/* Cuts phis to the bits that are used, and deletes what is dead. */
void simplify_lifted(Lifter *l);
/* Leaves plain IR. */
void lower_lifted(Lifter *l);

#endif
