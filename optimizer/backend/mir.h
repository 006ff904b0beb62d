/* Machine IR: a target's instructions on virtual registers, in SSA form.
 *
 * The shared stages see an instruction only through its operands and flags; the other fields pass
 * from a target's selector to its encoder. An instruction may encode as several, with branches
 * inside. It reads all its uses before it writes any def, unless the def is early.
 *
 * A constant is a virtual register that nothing defines. The allocator builds it wherever it is
 * needed, and keeps it in a register across a loop when one is free.
 *
 * Blocks are numbered from 0 so that each comes after its dominators and each loop is contiguous.
 * The instructions of all blocks are in one array, in that order. */
#ifndef ASSAY_BACKEND_MIR_H
#define ASSAY_BACKEND_MIR_H

#include "optimizer/backend/requests.h"

/* Registers 0 to 31 hold integers and 32 to 63 floats and vectors, each in hardware order. */
typedef uint8_t Register;
typedef uint64_t RegisterSet;
enum { FIRST_VECTOR_REGISTER = 32, REGISTER_COUNT = 64, IN_MEMORY = 0xfe, NO_REGISTER = 0xff };

#define REGISTER_BIT(r) (UINT64_C(1) << (r))
#define INTEGER_REGISTERS UINT64_C(0xffffffff)
#define EACH_REGISTER(r, set) \
    for (uint64_t r##_rest = (set), r; r##_rest && (r = (uint64_t)__builtin_ctzll(r##_rest), 1); \
         r##_rest &= r##_rest - 1)

typedef uint32_t Vreg;
enum { NO_VREG = 0 };

/* The first two are moved and spilled as 8 bytes, whatever they hold; for the last see
 * mir_vector_size. */
typedef enum VregKind { VREG_INTEGER, VREG_FLOAT, VREG_VECTOR } VregKind;

typedef enum ConstantKind {
    CONSTANT_BITS,   /* `bits`; an integer is zero above its type's width */
    CONSTANT_SYMBOL, /* the address of object symbol `id`, which is emitted, plus `bits[0]` */
    CONSTANT_IMPORT, /* the address of object symbol `id`, loaded from its slot */
    CONSTANT_FRAME,  /* the address of frame object `id`, plus `bits[0]` */
} ConstantKind;

typedef struct MirConstant {
    uint8_t kind;
    uint8_t size; /* of CONSTANT_BITS: 4, 8 or 16 bytes matter */
    uint32_t id;
    uint64_t bits[2];
} MirConstant;

typedef struct VregInfo {
    uint32_t kind : 2;
    uint32_t constant : 30; /* an index into `constants`, or 0 */
} VregInfo;

typedef enum Role {
    ROLE_USE,
    /* A use that may be left IN_MEMORY: in its spill slot or, if it is a float or vector constant,
     * in the constant pool. At most one in an instruction. */
    ROLE_USE_ANY,
    ROLE_DEF,
    /* A def that does best in the register of the next operand, but need not have it. */
    ROLE_DEF_NEAR,
    /* A def in the register of the next operand, which is a ROLE_USE. Operand 0 only. */
    ROLE_DEF_TIED,
    /* A def that shares no register with any use. With a fresh vreg it is a temporary. */
    ROLE_DEF_EARLY,
} Role;

typedef struct MirOperand {
    Vreg vreg;
    uint8_t role;
    Register fixed; /* the register that it must have, or NO_REGISTER */
    Register reg;   /* the allocator's answer */
} MirOperand;

/* Opcodes that the shared selector emits and every target encodes. */
enum {
    MIR_ENTRY,         /* defines the parameters that arrive in registers; encodes as nothing */
    MIR_COPY,          /* def, use; either may be of any kind. `size` bytes matter. */
    MIR_LOAD,          /* def, address: `size` bytes, zero-extended */
    MIR_STORE,         /* use, address: `size` bytes */
    MIR_ADDRESS,       /* def, address: the address itself */
    MIR_LOW_BIT,       /* def, use: bit 0 of the use, zero-extended */
    MIR_FRAME_ADDRESS, /* def: the frame pointer */
    MIR_BYTES, /* the low `size` bytes of `immediate`; any operands have their registers fixed */
    MIR_CALL,  /* to object symbol `id` or, if that is 0, to the last operand; see CallKind */
    /* Both follow the epilogue. A tail call names its callee as MIR_CALL does. */
    MIR_RETURN,
    MIR_TAIL_CALL,
    MIR_TRAP,
    MIR_UNREACHABLE, /* ends a block; encodes as MIR_TRAP */
    MIR_JUMP,
    /* Operands: two temporaries and a 64-bit index, which is in range. `size` is that of an entry:
       see emit_jump_table. */
    MIR_TABLE_JUMP,
    MIR_FIRST_TARGET_OPCODE
};

enum {
    /* The allocator may exchange operands 1 and 2, roles staying in place. It then sets
     * MIR_EXCHANGED, so that an encoder can make up for it, say by inverting a condition. */
    MIR_COMMUTES = 1 << 0,
    /* The condition flags are live on entry, so moves before it must leave them alone. */
    MIR_KEEPS_FLAGS = 1 << 1,
    /* The address has an index register. */
    MIR_INDEXED = 1 << 2,
    MIR_EXCHANGED = 1 << 3,
    /* Set for the encoder: it runs straight after the instruction before it, with no move between.
     */
    MIR_ADJACENT = 1 << 4,
    /* Its access is not simple, so it must not be merged with another. */
    MIR_VOLATILE = 1 << 5,
};

/* The `variant` of a MIR_CALL or MIR_TAIL_CALL. */
typedef enum CallKind {
    CALL_RETURNS_TWICE = 1 << 0,
    CALL_UNCHECKED = 1 << 1, /* its target need not be a landing pad */
    /* Asks the dynamic linker for the address of the thread-local object symbol `id`. If the target
     * has a `thread_resolver`, that is object symbol `immediate`. */
    CALL_THREAD_LOCAL = 1 << 2,
} CallKind;

/* An address is base + (index << shift) + offset. Its registers are the last operands: the base
 * if it is BASE_REGISTER, then the index if there is one. */
typedef enum AddressBase {
    BASE_NONE, /* the instruction has no address */
    BASE_REGISTER,
    BASE_FRAME,    /* frame object `id` */
    BASE_SYMBOL,   /* object symbol `id`, which is emitted */
    BASE_INCOMING, /* the stack arguments of this function */
    BASE_OUTGOING, /* those of the call that follows: the stack pointer */
} AddressBase;

typedef struct MirInst {
    uint16_t opcode;
    uint8_t flags;
    uint8_t size;      /* of the operation, in bytes */
    uint8_t condition; /* the target's own */
    uint8_t base;
    uint8_t shift;
    uint8_t operand_count;
    uint32_t operands;
    uint32_t id;
    int32_t offset;
    uint32_t variant;  /* the target's own */
    int64_t immediate; /* the target's own */
} MirInst;

typedef struct Span {
    uint32_t start;
    uint32_t end;
} Span;

#define EACH_INDEX(i, span) for (uint32_t i = (span).start; i < (span).end; i++)

/* At most one edge joins two blocks. */
typedef struct MirEdge {
    uint32_t from;
    uint32_t to;
    uint32_t arguments; /* in `phi_arguments`: one for each phi of `to` */
    float frequency;
} MirEdge;

/* A block that ends in a target's own opcode has two edges, and takes the first if the branch's
 * condition holds. */
typedef struct MirBlock {
    Span insts;
    Span phis;  /* in `phis` */
    Span succs; /* in `edges` */
    Span preds; /* in `pred_edges` */
    uint32_t loop;
    float frequency; /* estimated runs for each call */
} MirBlock;

/* The blocks from the target of a backward edge to its source, widened until loops nest.
 * Loop 0 is the whole function. */
typedef struct MirLoop {
    Span blocks;
    uint32_t parent;
    uint32_t depth;
    bool innermost;
} MirLoop;

/* Objects lie in this order from the stack pointer up. Small ones are where offsets are short. With
 * a stack protector, an array that overruns meets only other arrays before it meets the guard. */
typedef enum FrameRank {
    RANK_SMALL,
    RANK_LARGE,
    RANK_SMALL_ARRAY,
    RANK_LARGE_ARRAY,
    RANK_GUARD,
    RANK_COUNT
} FrameRank;

typedef struct FrameObject {
    uint64_t size;
    uint32_t align;  /* at most STACK_ALIGN */
    uint32_t offset; /* set by frame_lay_out */
    FrameRank rank;
} FrameObject;

enum { STACK_ALIGN = 16 };

/* The code from `address` on comes from this line of the IR's text. */
typedef struct LineRow {
    uint32_t address;
    uint32_t line;
} LineRow;

typedef struct MirFunc {
    Arena *arena;
    const char *name;
    Requests requests;
    Value guard_slot; /* see protect_stack */
    IdMap doubled;    /* the set of Values that fill two vectors' worth of one register */
    VEC(MirInst) insts;
    VEC(MirOperand) operands;
    VEC(VregInfo) vregs;
    VEC(MirConstant) constants;
    VEC(MirBlock) blocks;
    VEC(MirEdge) edges;
    VEC(MirLoop) loops;
    uint32_t *pred_edges;
    IdList phis;
    IdList phi_arguments;
    /* A MIR_TABLE_JUMP's `variant` entries start at index `id`; each is an edge. */
    IdList table_edges;
    VEC(FrameObject) frame_objects; /* from 1 */
    uint32_t outgoing_size;         /* of the largest call's stack arguments */
    /* For a function with va_start: the frame object in which the prologue saves the argument
     * registers, as the target sees fit. Otherwise 0. */
    uint32_t register_save_area;
    bool has_calls;
    bool moves_stack_pointer; /* by a dynamic alloca or stackrestore */
    bool has_frame_pointer;
    /* If not 0, the prologue rounds the stack pointer down to a multiple of this. */
    uint32_t stack_align;
    RegisterSet reserved; /* allocatable on the target, but not here */
    /* With a source map: the line of each instruction, and the rows that emitting them gives. */
    IdList lines;
    VEC(LineRow) line_rows;
    bool calls_returns_twice;
    bool irreducible;
} MirFunc;

static inline MirOperand *mir_operands(const MirFunc *mir, const MirInst *inst)
{
    return &mir->operands.items[inst->operands];
}

static inline const MirInst *mir_terminator(const MirFunc *mir, uint32_t block)
{
    return &mir->insts.items[mir->blocks.items[block].insts.end - 1];
}

static inline bool mir_leaves_function(const MirInst *inst)
{
    return inst->opcode == MIR_RETURN || inst->opcode == MIR_TAIL_CALL;
}

static inline VregKind vreg_kind(const MirFunc *mir, Vreg v)
{
    return (VregKind)mir->vregs.items[v].kind;
}

static inline bool vreg_is_constant(const MirFunc *mir, Vreg v)
{
    return mir->vregs.items[v].constant != 0;
}

static inline const MirConstant *vreg_constant(const MirFunc *mir, Vreg v)
{
    return &mir->constants.items[mir->vregs.items[v].constant];
}

/* If any vector is doubled, all are moved as if they were, and a constant fills both halves. */
static inline uint32_t mir_vector_size(const MirFunc *mir)
{
    return mir->doubled.count ? 32 : 16;
}

static inline uint32_t vreg_size(const MirFunc *mir, Vreg v)
{
    return vreg_kind(mir, v) == VREG_VECTOR ? mir_vector_size(mir) : 8;
}

static inline bool operand_is_use(const MirOperand *operand)
{
    return operand->role <= ROLE_USE_ANY;
}

static inline bool register_is_vector(uint64_t r)
{
    return r >= FIRST_VECTOR_REGISTER;
}

static inline MirOperand mir_operand(Role role, Vreg v)
{
    return (MirOperand){v, (uint8_t)role, NO_REGISTER, NO_REGISTER};
}

static inline MirOperand mir_use(Vreg v)
{
    return mir_operand(ROLE_USE, v);
}

static inline MirOperand mir_def(Vreg v)
{
    return mir_operand(ROLE_DEF, v);
}

/* Not for ROLE_USE_ANY, ROLE_DEF_NEAR or ROLE_DEF_TIED, nor for the use that a def is tied to. */
static inline MirOperand mir_fixed(Role role, Vreg v, Register r)
{
    return (MirOperand){v, (uint8_t)role, r, NO_REGISTER};
}

/* Given blocks and edges whose `frequency` is the probability of taking them: finds the
 * predecessors and loops, and estimates how often each block and edge runs. */
void mir_analyze_flow(MirFunc *mir);

#endif
