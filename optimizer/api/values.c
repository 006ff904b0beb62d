/* The builder's constants and pure operations. */
#include "optimizer/api/builder.h"

AssayValue assay_int(AssayBuilder *b, AssayType type, int64_t value)
{
    if (!builder_enter(b, __func__))
        return NO_VALUE;
    Type t = builder_type(b, type);
    if (!type_is_int(t))
        return builder_fail(b, "type mismatch: %s is no integer type", builder_type_name(t));
    return const_int(b->at.f, t, value);
}

AssayValue assay_float(AssayBuilder *b, AssayType type, double value)
{
    if (!builder_enter(b, __func__))
        return NO_VALUE;
    Type t = builder_type(b, type);
    if (!type_is_float(t))
        return builder_fail(b, "type mismatch: %s is no float type", builder_type_name(t));
    return const_float(b->at.f, t, value);
}

AssayValue assay_null(AssayBuilder *b)
{
    return builder_enter(b, __func__) ? const_zero(b->at.f, TYPE_PTR) : NO_VALUE;
}

AssayValue assay_symbol(AssayBuilder *b, const char *name)
{
    if (!builder_enter(b, __func__))
        return NO_VALUE;
    Module *m = b->module->ir;
    SymbolId id = module_find(m, name);
    /* An empty array is how IR says that a variable's size is not known. */
    if (id == NO_SYMBOL)
        id = module_add(m, name, SYMBOL_VARIABLE, type_array(m, TYPE_I8, 0));
    return const_symbol(b->at.f, id);
}

bool assay_constant(AssayBuilder *b, AssayValue value, uint64_t *bits)
{
    if (!builder_enter(b, __func__) || value >= b->at.f->insts.count ||
        value_op(b->at.f, value) != OP_CONST)
        return false;
    *bits = const_unsigned(b->at.f, value);
    return true;
}

/* The type that both have, or TYPE_VOID after an error. */
static Type pair_type(AssayBuilder *b, const char *caller, Value x, Value y)
{
    bool valid = builder_enter_path(b, caller) &&
                 builder_check(b, x, TYPE_VOID, "the first operand") &&
                 builder_check(b, y, value_type(b->at.f, x), "the second operand");
    return valid ? value_type(b->at.f, x) : TYPE_VOID;
}

static Value no_such_operation(AssayBuilder *b, Type type)
{
    return builder_fail(b, "type mismatch: there is no such operation on %s",
                        builder_type_name(type));
}

/* The operation on each kind of operand, or OP_DELETED. */
typedef struct Overloads {
    Op on_integers;
    Op on_floats;
} Overloads;

static Op overload_for(const Overloads *table, size_t count, size_t index, Type type)
{
    if (index >= count || !(type_is_int(type) || type_is_float(type)))
        return OP_DELETED;
    return type_is_int(type) ? table[index].on_integers : table[index].on_floats;
}

AssayValue assay_unary(AssayBuilder *b, AssayUnary op, AssayValue x)
{
    static const Overloads table[] = {
        [ASSAY_NEG] = {OP_SUB, OP_FNEG},
        [ASSAY_ABS] = {OP_ABS, OP_FABS},
        [ASSAY_COMPLEMENT] = {OP_XOR},
        [ASSAY_CLZ] = {OP_CTLZ},
        [ASSAY_CTZ] = {OP_CTTZ},
        [ASSAY_POPCOUNT] = {OP_CTPOP},
        [ASSAY_BSWAP] = {OP_BSWAP},
        [ASSAY_SQRT] = {.on_floats = OP_SQRT},
        [ASSAY_FLOOR] = {.on_floats = OP_FLOOR},
        [ASSAY_CEIL] = {.on_floats = OP_CEIL},
        [ASSAY_TRUNC] = {.on_floats = OP_FTRUNC},
        [ASSAY_ROUND] = {.on_floats = OP_ROUND},
        [ASSAY_ROUND_EVEN] = {.on_floats = OP_ROUNDEVEN},
        [ASSAY_SIN] = {.on_floats = OP_SIN},
        [ASSAY_COS] = {.on_floats = OP_COS},
        [ASSAY_TAN] = {.on_floats = OP_TAN},
        [ASSAY_EXP] = {.on_floats = OP_EXP},
        [ASSAY_EXP2] = {.on_floats = OP_EXP2},
        [ASSAY_LOG] = {.on_floats = OP_LOG},
        [ASSAY_LOG2] = {.on_floats = OP_LOG2},
        [ASSAY_LOG10] = {.on_floats = OP_LOG10},
    };
    if (!builder_enter_path(b, __func__) || !builder_check(b, x, TYPE_VOID, "the operand"))
        return NO_VALUE;
    Func *f = b->at.f;
    Type type = value_type(f, x);
    Op chosen = overload_for(table, COUNT_OF(table), op, type);
    if (chosen == OP_DELETED || (chosen == OP_BSWAP && scalar_bits(type) < 16))
        return no_such_operation(b, type);
    if (chosen == OP_SUB)
        return builder_share(b, build_binary(&b->at, chosen, 0, const_zero(f, type), x));
    if (chosen == OP_XOR)
        return builder_share(b, build_binary(&b->at, chosen, 0, x, const_int(f, type, -1)));
    return builder_share(b, build_unary(&b->at, chosen, 0, x));
}

AssayValue assay_binary(AssayBuilder *b, AssayBinary op, AssayValue x, AssayValue y)
{
    static const Overloads table[] = {
        [ASSAY_ADD] = {OP_ADD, OP_FADD},
        [ASSAY_SUB] = {OP_SUB, OP_FSUB},
        [ASSAY_MUL] = {OP_MUL, OP_FMUL},
        [ASSAY_DIV] = {OP_SDIV, OP_FDIV},
        [ASSAY_REM] = {OP_SREM, OP_FREM},
        [ASSAY_UDIV] = {OP_UDIV},
        [ASSAY_UREM] = {OP_UREM},
        [ASSAY_AND] = {OP_AND},
        [ASSAY_OR] = {OP_OR},
        [ASSAY_XOR] = {OP_XOR},
        [ASSAY_SHL] = {OP_SHL},
        [ASSAY_LSHR] = {OP_LSHR},
        [ASSAY_ASHR] = {OP_ASHR},
        [ASSAY_MIN] = {OP_SMIN, OP_MINNUM},
        [ASSAY_MAX] = {OP_SMAX, OP_MAXNUM},
        [ASSAY_UMIN] = {OP_UMIN},
        [ASSAY_UMAX] = {OP_UMAX},
        [ASSAY_ROTL] = {OP_FSHL},
        [ASSAY_ROTR] = {OP_FSHR},
        [ASSAY_COPYSIGN] = {.on_floats = OP_COPYSIGN},
        [ASSAY_POW] = {.on_floats = OP_POW},
        [ASSAY_ATAN2] = {.on_floats = OP_ATAN2},
    };
    Type type = pair_type(b, __func__, x, y);
    Op chosen = overload_for(table, COUNT_OF(table), op, type);
    if (chosen == OP_DELETED)
        return no_such_operation(b, type);
    bool rotates = chosen == OP_FSHL || chosen == OP_FSHR;
    return builder_share(b, rotates ? build_ternary(&b->at, chosen, x, x, y)
                                    : build_binary(&b->at, chosen, 0, x, y));
}

AssayValue assay_fma(AssayBuilder *b, AssayValue x, AssayValue y, AssayValue z)
{
    Type type = pair_type(b, __func__, x, y);
    if (!type_is_float(type) || !builder_check(b, z, type, "the third operand"))
        return no_such_operation(b, type);
    return builder_share(b, build_ternary(&b->at, OP_FMA, x, y, z));
}

static bool is_integer(const Func *f, Value v, int64_t expected)
{
    return value_is_word_const(f, v) && const_signed(f, v) == expected;
}

/* The operand that a checked operation returns with no chance of overflow, or NO_VALUE. */
static Value checked_identity(const Func *f, AssayBinary op, Value x, Value y)
{
    int64_t neutral = op == ASSAY_MUL;
    if (is_integer(f, y, neutral) || (op == ASSAY_MUL && is_integer(f, x, 0)))
        return x;
    if ((op != ASSAY_SUB && is_integer(f, x, neutral)) || (op == ASSAY_MUL && is_integer(f, y, 0)))
        return y;
    return NO_VALUE;
}

AssayValue assay_checked(AssayBuilder *b, AssayBinary op, AssayValue x, AssayValue y,
                         AssayValue *overflowed)
{
    static const Op checked[] = {OP_SADD_OVERFLOW, OP_SSUB_OVERFLOW, OP_SMUL_OVERFLOW};
    *overflowed = NO_VALUE;
    Type type = pair_type(b, __func__, x, y);
    if (!type_is_int(type) || op >= COUNT_OF(checked))
        return no_such_operation(b, type);
    Value result = checked_identity(b->at.f, op, x, y);
    if (result) {
        *overflowed = const_int(b->at.f, TYPE_I1, false);
        return result;
    }
    Value pair = builder_share(b, build_overflow(&b->at, checked[op], x, y));
    result = builder_share(b, build_extract_field(&b->at, pair, 0));
    *overflowed = builder_share(b, build_extract_field(&b->at, pair, 1));
    return result;
}

AssayValue assay_compare(AssayBuilder *b, AssayCompare op, AssayValue x, AssayValue y)
{
    static const Predicate on_integers[] = {PRED_EQ,  PRED_NE,  PRED_SLT, PRED_SLE, PRED_SGT,
                                            PRED_SGE, PRED_ULT, PRED_ULE, PRED_UGT, PRED_UGE};
    static const Predicate on_floats[] = {PRED_OEQ, PRED_FUNE, PRED_OLT,
                                          PRED_OLE, PRED_OGT,  PRED_OGE};
    Type type = pair_type(b, __func__, x, y);
    if ((type_is_int(type) || type == TYPE_PTR) && op < COUNT_OF(on_integers))
        return builder_share(b, build_compare(&b->at, on_integers[op], x, y));
    if (type_is_float(type) && op < COUNT_OF(on_floats))
        return builder_share(b, build_compare(&b->at, on_floats[op], x, y));
    return no_such_operation(b, type);
}

AssayValue assay_not(AssayBuilder *b, AssayValue condition)
{
    if (!builder_enter_path(b, __func__) || !builder_check(b, condition, TYPE_I1, "the condition"))
        return NO_VALUE;
    Value truth = const_int(b->at.f, TYPE_I1, true);
    return builder_share(b, build_binary(&b->at, OP_XOR, 0, builder_settled(b, condition), truth));
}

AssayValue assay_select(AssayBuilder *b, AssayValue condition, AssayValue if_true,
                        AssayValue if_false)
{
    if (!pair_type(b, __func__, if_true, if_false) ||
        !builder_check(b, condition, TYPE_I1, "the condition"))
        return NO_VALUE;
    condition = builder_settled(b, condition);
    if (value_is_word_const(b->at.f, condition))
        return const_unsigned(b->at.f, condition) ? if_true : if_false;
    if (if_true == if_false)
        return if_true;
    return builder_share(b, build_select(&b->at, condition, if_true, if_false));
}

/* OP_DELETED if there is none. The types differ. */
static Op conversion(AssayConversion how, Type from, Type to)
{
    bool is_signed = how == ASSAY_SIGNED, widens = scalar_bits(to) > scalar_bits(from);
    if (how == ASSAY_BITS && scalar_bits(from) == scalar_bits(to))
        return from == TYPE_PTR ? OP_PTRTOINT : to == TYPE_PTR ? OP_INTTOPTR : OP_BITCAST;
    if (how > ASSAY_UNSIGNED || from == TYPE_PTR || to == TYPE_PTR)
        return OP_DELETED;
    if (type_is_int(from) && type_is_int(to))
        return !widens ? OP_TRUNC : is_signed ? OP_SEXT : OP_ZEXT;
    if (type_is_int(from))
        return is_signed ? OP_SITOFP : OP_UITOFP;
    if (type_is_int(to))
        return is_signed ? OP_FPTOSI_SAT : OP_FPTOUI_SAT;
    return widens ? OP_FPEXT : OP_FPTRUNC;
}

AssayValue assay_convert(AssayBuilder *b, AssayConversion how, AssayType to, AssayValue x)
{
    if (!builder_enter_path(b, __func__) || !builder_check(b, x, TYPE_VOID, "the operand"))
        return NO_VALUE;
    Type from = value_type(b->at.f, x), target = builder_type(b, to);
    if (from == target)
        return x;
    Op op = target == TYPE_VOID ? OP_DELETED : conversion(how, from, target);
    if (op == OP_DELETED)
        return builder_fail(b, "type mismatch: there is no such conversion from %s to %s",
                            builder_type_name(from), builder_type_name(target));
    /* IR casts a pointer only to and from an integer. */
    if (op == OP_INTTOPTR && from == TYPE_DOUBLE)
        x = builder_share(b, build_cast(&b->at, OP_BITCAST, TYPE_I64, x));
    if (op == OP_PTRTOINT && target == TYPE_DOUBLE) {
        x = builder_share(b, build_cast(&b->at, OP_PTRTOINT, TYPE_I64, x));
        op = OP_BITCAST;
    }
    return builder_share(b, build_cast(&b->at, op, target, x));
}
