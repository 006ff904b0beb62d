#include "optimizer/ir/op.h"

#include "optimizer/support/bits.h"
#include "optimizer/support/check.h"

#include <string.h>

/* The table's columns, without their prefixes. */
enum {
    NSW = FLAG_NSW,
    NUW = FLAG_NUW,
    EXACT = FLAG_EXACT,
    DISJOINT = FLAG_DISJOINT,
    NNEG = FLAG_NNEG,
    SAMESIGN = FLAG_SAMESIGN,
    INBOUNDS = FLAG_INBOUNDS,
    NUSW = FLAG_NUSW,
    EDGE_POISON = FLAG_EDGE_POISON,
    FAST = FLAG_FAST,
    VOLATILE = FLAG_VOLATILE,
    INLINE = FLAG_INLINE,
    TAIL = FLAG_TAIL | FLAG_NO_TAIL,
    MUST_TAIL = FLAG_MUST_TAIL,
    MUST_PROGRESS = FLAG_MUST_PROGRESS,

    CONSTANT = TRAIT_CONSTANT,
    COMMUTES = TRAIT_COMMUTES,
    ASSOCIATES = TRAIT_ASSOCIATES,
    MAY_POISON = TRAIT_MAY_POISON,
    MAY_TRAP = TRAIT_MAY_TRAP,
    APPROXIMATE = TRAIT_APPROXIMATE,
    READS = TRAIT_READS,
    WRITES = TRAIT_WRITES,
    MAY_LEAVE = TRAIT_MAY_LEAVE,
    PINNED = TRAIT_PINNED,
    TERMINATES = TRAIT_TERMINATES,
    ORDERED = READS | WRITES | MAY_TRAP | PINNED, /* nothing that uses memory moves across it */
};

const OpInfo op_table[OP_COUNT] = {
#define OP(name, text, shape, flags, traits) {text, SHAPE_##shape, flags, traits},
#include "optimizer/ir/ops.def"
#undef OP
};

bool op_is_intrinsic(Op op)
{
    return strncmp(op_table[op].text, "llvm.", strlen("llvm.")) == 0;
}

const char *flag_text(Flags flag)
{
    static const char *const texts[] = {
        "nsw",  "nuw",         "exact",    "disjoint", "nneg",         "samesign", "inbounds",
        "nusw", "edge_poison", "nnan",     "ninf",     "nsz",          "arcp",     "contract",
        "afn",  "reassoc",     "volatile", "tail",     "mustprogress", "musttail",
    };
    return texts[floor_log2(flag)];
}

const char *predicate_text(Predicate predicate)
{
    static const char *const texts[PRED_COUNT] = {
        "false", "oeq", "ogt", "oge", "olt", "ole", "one",  "ord", "uno",
        "ueq",   "ugt", "uge", "ult", "ule", "une", "true", "eq",  "ne",
        "ugt",   "uge", "ult", "ule", "sgt", "sge", "slt",  "sle",
    };
    return texts[predicate];
}

Predicate predicate_swapped(Predicate predicate)
{
    switch (predicate) {
    case PRED_EQ:
    case PRED_NE: return predicate;
    case PRED_UGT: return PRED_ULT;
    case PRED_UGE: return PRED_ULE;
    case PRED_ULT: return PRED_UGT;
    case PRED_ULE: return PRED_UGE;
    case PRED_SGT: return PRED_SLT;
    case PRED_SGE: return PRED_SLE;
    case PRED_SLT: return PRED_SGT;
    case PRED_SLE: return PRED_SGE;
    default:
        return (predicate & PRED_FUEQ) | (predicate & PRED_OGT) << 1 | (predicate & PRED_OLT) >> 1;
    }
}

Predicate predicate_inverted(Predicate predicate)
{
    switch (predicate) {
    case PRED_EQ: return PRED_NE;
    case PRED_NE: return PRED_EQ;
    case PRED_UGT: return PRED_ULE;
    case PRED_UGE: return PRED_ULT;
    case PRED_ULT: return PRED_UGE;
    case PRED_ULE: return PRED_UGT;
    case PRED_SGT: return PRED_SLE;
    case PRED_SGE: return PRED_SLT;
    case PRED_SLT: return PRED_SGE;
    case PRED_SLE: return PRED_SGT;
    default: return predicate ^ PRED_TRUE;
    }
}

Predicate predicate_as_signed(Predicate predicate)
{
    switch (predicate) {
    case PRED_UGT: return PRED_SGT;
    case PRED_UGE: return PRED_SGE;
    case PRED_ULT: return PRED_SLT;
    case PRED_ULE: return PRED_SLE;
    default: return predicate;
    }
}

Predicate predicate_as_unsigned(Predicate predicate)
{
    switch (predicate) {
    case PRED_SGT: return PRED_UGT;
    case PRED_SGE: return PRED_UGE;
    case PRED_SLT: return PRED_ULT;
    case PRED_SLE: return PRED_ULE;
    default: return predicate;
    }
}

Op reduction_step(Op reduction)
{
    switch (reduction) {
    case OP_REDUCE_ADD: return OP_ADD;
    case OP_REDUCE_MUL: return OP_MUL;
    case OP_REDUCE_AND: return OP_AND;
    case OP_REDUCE_OR: return OP_OR;
    case OP_REDUCE_XOR: return OP_XOR;
    case OP_REDUCE_SMIN: return OP_SMIN;
    case OP_REDUCE_SMAX: return OP_SMAX;
    case OP_REDUCE_UMIN: return OP_UMIN;
    case OP_REDUCE_UMAX: return OP_UMAX;
    case OP_REDUCE_FMIN: return OP_MINNUM;
    case OP_REDUCE_FMAX: return OP_MAXNUM;
    case OP_REDUCE_FMINIMUM: return OP_MINIMUM;
    case OP_REDUCE_FMAXIMUM: return OP_MAXIMUM;
    case OP_REDUCE_FADD: return OP_FADD;
    case OP_REDUCE_FMUL: return OP_FMUL;
    default: internal_error("%s is no reduction", op_table[reduction].text);
    }
}
