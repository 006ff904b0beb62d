/* The operation table (ops.def), and the flags and predicates that an instruction can carry. */
#ifndef ASSAY_IR_OP_H
#define ASSAY_IR_OP_H

#include <stdbool.h>
#include <stdint.h>

typedef enum Op {
#define OP(name, text, shape, flags, traits) OP_##name,
#include "optimizer/ir/ops.def"
#undef OP
    OP_COUNT
} Op;

/* Operands and result. I is an integer type, F a float type and P a pointer, or a vector of
 * them wherever LLVM allows one. `aux` is the field of Inst. */
typedef enum Shape {
    SHAPE_LEAF,            /* constants and arguments, which are in no block */
    SHAPE_INT_UNARY,       /* I -> I */
    SHAPE_INT_BINARY,      /* I, I -> I */
    SHAPE_INT_TERNARY,     /* I, I, I -> I */
    SHAPE_THREE_WAY,       /* I, I -> another I */
    SHAPE_OVERFLOW,        /* I, I -> {I, i1} */
    SHAPE_FLOAT_UNARY,     /* F -> F */
    SHAPE_FLOAT_BINARY,    /* F, F -> F */
    SHAPE_FLOAT_TERNARY,   /* F, F, F -> F */
    SHAPE_FLOAT_SCALE,     /* F, I -> F */
    SHAPE_FLOAT_SPLIT,     /* F -> {F, I} for frexp, {F, F} for modf */
    SHAPE_FLOAT_CLASS,     /* F -> i1; aux is the mask of FloatClass */
    SHAPE_ICMP,            /* I, I or P, P -> i1; has a predicate */
    SHAPE_FCMP,            /* F, F -> i1; has a predicate */
    SHAPE_SELECT,          /* i1, T, T -> T */
    SHAPE_IDENTITY,        /* T -> T */
    SHAPE_PHI,             /* operand i arrives over the block's predecessor edge i */
    SHAPE_CAST,            /* T -> U */
    SHAPE_EXTRACT_LANE,    /* vector, index */
    SHAPE_INSERT_LANE,     /* vector, element, index */
    SHAPE_SHUFFLE,         /* vector, vector, constant mask (see shuffle_lane) */
    SHAPE_PERMUTE,         /* vector, perhaps a part, perhaps a constant first lane: see masked.h */
    SHAPE_INT_REDUCE,      /* vector of I -> I */
    SHAPE_FLOAT_REDUCE,    /* vector of F -> F */
    SHAPE_FLOAT_FOLD,      /* start F, vector of F -> F, in lane order unless reassoc */
    SHAPE_SIMD,            /* aux is a row of simd.def, which has its name and types */
    SHAPE_EXTRACT_FIELD,   /* aggregate, i32 constant indices... */
    SHAPE_INSERT_FIELD,    /* aggregate, field, i32 constant indices... */
    SHAPE_ALLOCA,          /* count -> P; aux is the element type; has an alignment */
    SHAPE_GEP,             /* P, indices... -> P; aux is the source element type (see gep_step) */
    SHAPE_PTRMASK,         /* P, index -> P */
    SHAPE_LOAD,            /* P -> T; has an alignment */
    SHAPE_STORE,           /* P, T: the address comes first; has an alignment */
    SHAPE_ATOMIC,          /* P, then any values; aux is an Atomic (atomic.h); has an alignment */
    SHAPE_MASKED,          /* P, mask, vector (see masked.h); has an alignment */
    SHAPE_LOAD_RELATIVE,   /* P, I -> P */
    SHAPE_MEMORY_COPY,     /* destination, source, length; alignments are parameter attributes */
    SHAPE_MEMORY_SET,      /* destination, i8, length */
    SHAPE_ON_POINTER,      /* P; lifetime markers cover the whole object */
    SHAPE_ON_TWO_POINTERS, /* destination, source */
    SHAPE_MARKER,          /* does nothing, but stays; LLVM's operands and result */
    SHAPE_STACKSAVE,       /* -> P */
    SHAPE_FRAME,           /* i32 constant: how many callers up -> P */
    SHAPE_CALL,            /* callee, arguments...; aux is the function type at this call */
    SHAPE_ASSUME,          /* i1 */
    SHAPE_ASSUME_BUNDLE,   /* one operand bundle of an llvm.assume; aux is its Bundle */
    SHAPE_SCOPE_DECL,      /* its scope is attached as !alias.scope */
    SHAPE_LANDINGPAD,      /* clauses... -> T; aux is 1 for `cleanup`: see exceptions.h */
    SHAPE_TYPEID,          /* P -> i32 */
    SHAPE_EXPECT,          /* I, the likely I -> the first */
    /* These two exist only in a module that was read to be compiled. */
    SHAPE_PREFETCH, /* P, and i32 constants: for writing, locality from 0 to 3, of data */
    SHAPE_QUERY,    /* T -> i1 for is.constant; P and three i1 constants -> I for objectsize */
    SHAPE_TRAP,
    SHAPE_GUARD, /* i1, snapshot...; when false, acts as DEOPTIMIZE */
    SHAPE_JUMP,
    SHAPE_BRANCH,     /* i1; successor 0 when true, 1 when false; for aux see branch_is_rare */
    SHAPE_SWITCH,     /* I, cases...; successor 0 is the default, successor i is operand i's */
    SHAPE_RET,        /* the result, if any */
    SHAPE_INVOKE,     /* the edges of the call before it: see exceptions.h */
    SHAPE_RESUME,     /* what a landingpad gave */
    SHAPE_DEOPTIMIZE, /* snapshot...; aux is the exit's number. Hands both to the host and
                       * returns the host's answer from the function. */
    SHAPE_UNREACHABLE,
    SHAPE_LOWERED, /* only inside a back end, never in text: see backend/legalize/legalize.h */
} Shape;

typedef uint32_t Flags;
enum {
    FLAG_NSW = 1 << 0,
    FLAG_NUW = 1 << 1,
    FLAG_EXACT = 1 << 2,
    FLAG_DISJOINT = 1 << 3,
    FLAG_NNEG = 1 << 4,
    FLAG_SAMESIGN = 1 << 5,
    FLAG_INBOUNDS = 1 << 6, /* implies nusw, whether or not that bit is set */
    FLAG_NUSW = 1 << 7,
    FLAG_EDGE_POISON = 1 << 8, /* the `i1 true` of abs, ctlz and cttz */
    FLAG_NNAN = 1 << 9,
    FLAG_NINF = 1 << 10,
    FLAG_NSZ = 1 << 11,
    FLAG_ARCP = 1 << 12,
    FLAG_CONTRACT = 1 << 13,
    FLAG_AFN = 1 << 14,
    FLAG_REASSOC = 1 << 15,
    FLAG_VOLATILE = 1 << 16,
    FLAG_TAIL = 1 << 17,          /* the callee touches none of the caller's allocas */
    FLAG_MUST_PROGRESS = 1 << 18, /* llvm.loop.mustprogress, on a loop's back edge */
    FLAG_MUST_TAIL = 1 << 19,     /* with FLAG_TAIL; the next instruction returns its result */
    FLAG_NO_TAIL = 1 << 28,       /* the caller's frame must outlast the call */
    FLAG_INLINE = 1 << 29,        /* memcpy.inline and memset.inline, which call nothing */

    FLAG_FAST =
        FLAG_NNAN | FLAG_NINF | FLAG_NSZ | FLAG_ARCP | FLAG_CONTRACT | FLAG_AFN | FLAG_REASSOC,
    /* The flags whose violation gives poison. */
    FLAG_POISONING = FLAG_NSW | FLAG_NUW | FLAG_EXACT | FLAG_DISJOINT | FLAG_NNEG | FLAG_SAMESIGN |
                     FLAG_INBOUNDS | FLAG_NUSW | FLAG_EDGE_POISON | FLAG_NNAN | FLAG_NINF,
};

typedef uint32_t Traits;
enum {
    TRAIT_CONSTANT = 1 << 0,
    TRAIT_COMMUTES = 1 << 1,
    TRAIT_ASSOCIATES = 1 << 2,  /* once its flags are dropped */
    TRAIT_MAY_POISON = 1 << 3,  /* even with no flags and no poison operand */
    TRAIT_MAY_TRAP = 1 << 4,    /* undefined behaviour for some operands */
    TRAIT_APPROXIMATE = 1 << 5, /* the C library decides the last bits */
    TRAIT_READS = 1 << 6,
    TRAIT_WRITES = 1 << 7,
    TRAIT_MAY_LEAVE = 1 << 8, /* control might not reach the next instruction */
    TRAIT_PINNED = 1 << 9,    /* never moved or merged with a twin */
    TRAIT_TERMINATES = 1 << 10,
};

/* A float predicate's low four bits say which of equal (1), greater (2), less (4) and
 * unordered (8) make it true. */
typedef enum Predicate {
    PRED_FALSE,
    PRED_OEQ,
    PRED_OGT,
    PRED_OGE,
    PRED_OLT,
    PRED_OLE,
    PRED_ONE,
    PRED_ORD,
    PRED_UNO,
    PRED_FUEQ,
    PRED_FUGT,
    PRED_FUGE,
    PRED_FULT,
    PRED_FULE,
    PRED_FUNE,
    PRED_TRUE,
    PRED_EQ,
    PRED_NE,
    PRED_UGT,
    PRED_UGE,
    PRED_ULT,
    PRED_ULE,
    PRED_SGT,
    PRED_SGE,
    PRED_SLT,
    PRED_SLE,
    PRED_COUNT
} Predicate;

typedef enum FloatClass {
    CLASS_SNAN = 1 << 0,
    CLASS_QNAN = 1 << 1,
    CLASS_NEGATIVE_INFINITY = 1 << 2,
    CLASS_NEGATIVE_NORMAL = 1 << 3,
    CLASS_NEGATIVE_SUBNORMAL = 1 << 4,
    CLASS_NEGATIVE_ZERO = 1 << 5,
    CLASS_POSITIVE_ZERO = 1 << 6,
    CLASS_POSITIVE_SUBNORMAL = 1 << 7,
    CLASS_POSITIVE_NORMAL = 1 << 8,
    CLASS_POSITIVE_INFINITY = 1 << 9,
    CLASS_ALL = (1 << 10) - 1,
} FloatClass;

typedef struct OpInfo {
    const char *text;
    Shape shape;
    Flags flags;
    Traits traits;
} OpInfo;

extern const OpInfo op_table[OP_COUNT];

/* True if `op` has any of `traits`. */
static inline bool op_has(Op op, Traits traits)
{
    return (op_table[op].traits & traits) != 0;
}

static inline Shape op_shape(Op op)
{
    return op_table[op].shape;
}

/* Arithmetic and comparisons, which treat each lane by itself. */
static inline bool op_is_arithmetic(Op op)
{
    switch (op_shape(op)) {
    case SHAPE_INT_UNARY:
    case SHAPE_INT_BINARY:
    case SHAPE_INT_TERNARY:
    case SHAPE_THREE_WAY:
    case SHAPE_OVERFLOW:
    case SHAPE_FLOAT_UNARY:
    case SHAPE_FLOAT_BINARY:
    case SHAPE_FLOAT_TERNARY:
    case SHAPE_FLOAT_SCALE:
    case SHAPE_FLOAT_SPLIT:
    case SHAPE_FLOAT_CLASS:
    case SHAPE_ICMP:
    case SHAPE_FCMP: return true;
    default: return false;
    }
}

/* Its result follows from its operands, so rules and the folder may look at it. */
static inline bool op_is_foldable(Op op)
{
    switch (op_shape(op)) {
    case SHAPE_SELECT:
    case SHAPE_PHI:
    case SHAPE_CAST:
    case SHAPE_EXTRACT_LANE:
    case SHAPE_INSERT_LANE:
    case SHAPE_SHUFFLE:
    case SHAPE_INT_REDUCE:
    case SHAPE_FLOAT_REDUCE:
    case SHAPE_FLOAT_FOLD:
    case SHAPE_EXTRACT_FIELD:
    case SHAPE_INSERT_FIELD:
    case SHAPE_GEP: return true;
    default: return op == OP_FREEZE || op_is_arithmetic(op);
    }
}

static inline bool op_is_atomic(Op op)
{
    return op_shape(op) == SHAPE_ATOMIC;
}

static inline bool op_is_load(Op op)
{
    return op == OP_LOAD || op == OP_ATOMIC_LOAD;
}

static inline bool op_is_division(Op op)
{
    return op == OP_UDIV || op == OP_SDIV || op == OP_UREM || op == OP_SREM;
}

static inline bool op_is_shift(Op op)
{
    return op == OP_SHL || op == OP_LSHR || op == OP_ASHR;
}

static inline bool op_is_int_extremum(Op op)
{
    return op == OP_SMIN || op == OP_SMAX || op == OP_UMIN || op == OP_UMAX;
}

static inline bool op_rounds_to_integer(Op op)
{
    return op == OP_LROUND || op == OP_LLROUND || op == OP_LRINT || op == OP_LLRINT;
}

static inline bool op_converts_float_to_integer(Op op)
{
    return op == OP_FPTOUI || op == OP_FPTOSI || op == OP_FPTOUI_SAT || op == OP_FPTOSI_SAT ||
           op_rounds_to_integer(op);
}

bool op_is_intrinsic(Op op);

/* The word for one flag. */
const char *flag_text(Flags flag);

const char *predicate_text(Predicate predicate);
/* a P b is b swapped(P) a, and is the opposite of a inverted(P) b. */
Predicate predicate_swapped(Predicate predicate);
Predicate predicate_inverted(Predicate predicate);

/* The same order on integers, read the other way. */
Predicate predicate_as_signed(Predicate predicate);
Predicate predicate_as_unsigned(Predicate predicate);

static inline bool predicate_is_signed(Predicate p)
{
    return p == PRED_SGT || p == PRED_SGE || p == PRED_SLT || p == PRED_SLE;
}

static inline bool predicate_is_unsigned(Predicate p)
{
    return p == PRED_UGT || p == PRED_UGE || p == PRED_ULT || p == PRED_ULE;
}

static inline bool predicate_is_equality(Predicate p)
{
    return p == PRED_EQ || p == PRED_NE;
}

static inline bool predicate_is_integer(Predicate p)
{
    return predicate_is_equality(p) || predicate_is_unsigned(p) || predicate_is_signed(p);
}

/* The operation with which a vector reduction combines two lanes. */
Op reduction_step(Op reduction);

#endif
