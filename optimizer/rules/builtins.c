/* The rewrites in C that concern neither addresses nor phis, and the choice among all of them. */
#include "optimizer/rules/builtins.h"

#include "optimizer/ir/cfg.h"
#include "optimizer/ir/inst.h"
#include "optimizer/rules/fold.h"

#include <math.h>

enum { MAX_INSERTS_SKIPPED = 16, MAX_EXPECTED_STEPS = 3 };

const char *builtin_name(Builtin builtin)
{
#define BUILTIN_NAME(id, name) name,
    static const char *const names[] = {BUILTINS(BUILTIN_NAME)};
#undef BUILTIN_NAME
    return names[builtin];
}

static Value if_allowed(const Match *m, Builtin builtin, Value result)
{
    return result && builtin_allowed(m, builtin) ? result : NO_VALUE;
}

/* Marks the rare side of each branch that `v` decides, given that it is most often `expected`. */
static void note_expectation(Func *f, Value v, Value expected, uint32_t steps)
{
    if (value_op(f, expected) != OP_CONST)
        return;
    EACH_USE (use, f, v) {
        Value user = use_user(f, use);
        if (value_op(f, user) == OP_BRANCH)
            branch_set_rare(f, value_block(f, user), !const_is_zero(f, expected));
        else if (steps < MAX_EXPECTED_STEPS && use_index(f, use) == 0 &&
                 operand_count(f, user) <= 2 && op_is_foldable(value_op(f, user)) &&
                 value_op(f, user) != OP_PHI)
            note_expectation(f, user,
                             fold_inst(f, user, (Value[]){expected, operand_if_any(f, user, 1)}),
                             steps + 1);
    }
}

static bool passes_poison_on(Op op)
{
    Shape shape = op_shape(op);
    return op_is_arithmetic(op) || shape == SHAPE_CAST || shape == SHAPE_GEP;
}

static Value rewrite_constant_operands(Match *m, Value v)
{
    Func *f = m->f;
    Value first = operand(f, v, 0), second = operand(f, v, operand_count(f, v) > 1);
    bool all_constant = value_is_constant(f, first), any_poison = value_op(f, first) == OP_POISON;
    all_constant &= value_is_constant(f, second);
    any_poison |= value_op(f, second) == OP_POISON;
    for (uint32_t i = 2; i < operand_count(f, v); i++) {
        all_constant &= value_is_constant(f, operand(f, v, i));
        any_poison |= value_op(f, operand(f, v, i)) == OP_POISON;
    }
    if (any_poison && passes_poison_on(value_op(f, v)))
        return if_allowed(m, BUILTIN_POISON_OPERAND, const_poison(f, value_type(f, v)));
    return all_constant ? if_allowed(m, BUILTIN_FOLD_CONSTANTS, fold_inst(f, v, NULL)) : NO_VALUE;
}

static Value rewrite_known_value(Match *m, Value v)
{
    Type type = value_type(m->f, v);
    if (!type_is_word(type))
        return NO_VALUE;
    Facts facts = facts_get(m->facts, v);
    if (!facts_are_constant(facts))
        return NO_VALUE;
    return if_allowed(m, BUILTIN_KNOWN_VALUE, const_bits(m->f, type, facts.ones));
}

/* Outside the ranges pass, facts are sought only where they tend to settle a compare. */
static bool is_narrowed(const Func *f, Value v)
{
    Op op = value_op(f, value_op(f, v) == OP_ADD ? operand(f, v, 0) : v);
    return op == OP_AND || op == OP_OR || op == OP_ZEXT || op == OP_SEXT || op == OP_LSHR ||
           op == OP_UREM;
}

/* A power of two and its reciprocal scale alike, as long as both are normal numbers. */
static Value rewrite_float_division(Match *m, Value v)
{
    Func *f = m->f;
    Value divisor = const_splat_element(f, operand(f, v, 1));
    if (!divisor || !type_is_native_float(value_type(f, divisor)))
        return NO_VALUE;
    int exponent;
    double number = const_double(f, divisor), fraction = frexp(number, &exponent);
    int limit = format_bias(float_format(value_type(f, divisor))) - 1;
    if (fabs(fraction) != 0.5 || exponent == 1 || abs(exponent - 1) > limit ||
        !builtin_allowed(m, BUILTIN_EXACT_RECIPROCAL))
        return NO_VALUE;
    Builder b = builder_before(f, v);
    return build_binary(&b, OP_FMUL, inst_at(f, v)->flags, operand(f, v, 0),
                        const_float(f, value_type(f, v), 1 / number));
}

static Value rewrite_branch(Match *m, Value v)
{
    Func *f = m->f;
    Value condition = operand(f, v, 0);
    if (!m->dom || value_op(f, condition) != OP_XOR ||
        operand(f, condition, 1) != const_bits(f, TYPE_I1, 1) ||
        !builtin_allowed(m, BUILTIN_BRANCH_NEGATED))
        return NO_VALUE;
    operand_set(f, v, 0, operand(f, condition, 0));
    block_swap_succs(f, value_block(f, v), 0, 1);
    return v;
}

/* An assume or a guard has no value, so any replacement deletes it. */
static Value rewrite_check(Match *m, Value v)
{
    Value condition = operand(m->f, v, 0);
    bool passes = value_op(m->f, condition) == OP_CONST && const_unsigned(m->f, condition);
    return passes ? if_allowed(m, BUILTIN_CHECK_PASSES, condition) : NO_VALUE;
}

static Value rewrite_checked_arithmetic(Match *m, Value v, Value checked)
{
    Func *f = m->f;
    Value x = operand(f, checked, 0), y = operand(f, checked, 1);
    if (!type_is_word(value_type(f, x)))
        return NO_VALUE;
    uint32_t width = scalar_bits(value_type(f, x));
    Op op = value_op(f, checked);
    FactsOperation plain = {.op = overflow_arithmetic(op),
                            .flags = overflow_flag(op),
                            .width = width,
                            .operand_width = width};
    plain.operands[0] = facts_get(m->facts, x);
    plain.operands[1] = facts_get(m->facts, y);
    bool fits = facts_rule_out_poison(&plain);
    bool wants_flag = const_unsigned(f, operand(f, v, 1)) == 1;
    bool flag_is_unused = m->dom && !wants_flag && value_has_one_use(f, checked);
    if ((!fits && !flag_is_unused) || !builtin_allowed(m, BUILTIN_CHECKED_ARITHMETIC))
        return NO_VALUE;
    Builder b = builder_before(f, v);
    return wants_flag ? const_bits(f, TYPE_I1, 0)
                      : build_binary(&b, plain.op, fits ? plain.flags : 0, x, y);
}

static Value rewrite_extract_field(Match *m, Value v)
{
    Func *f = m->f;
    Value whole = operand(f, v, 0), index = operand(f, v, 1);
    if (op_shape(value_op(f, whole)) == SHAPE_OVERFLOW)
        return rewrite_checked_arithmetic(m, v, whole);
    if (operand_count(f, v) != 2)
        return NO_VALUE;
    for (uint32_t i = 0; i < MAX_INSERTS_SKIPPED && value_op(f, whole) == OP_INSERTVALUE; i++) {
        if (operand(f, whole, 2) == index)
            return operand_count(f, whole) == 3
                       ? if_allowed(m, BUILTIN_FIELD_INSERTED, operand(f, whole, 1))
                       : NO_VALUE;
        whole = operand(f, whole, 0);
    }
    if (whole == operand(f, v, 0) || !builtin_allowed(m, BUILTIN_FIELD_INSERTED))
        return NO_VALUE;
    Builder b = builder_before(f, v);
    return build_extract_field(&b, whole, (uint32_t)const_unsigned(f, index));
}

/* The scalar that was put in `lane` of `vector`, or NO_VALUE. */
static Value find_lane(Func *f, Value vector, uint64_t lane)
{
    for (uint32_t i = 0; i < MAX_INSERTS_SKIPPED; i++) {
        if (value_is_constant(f, vector))
            return const_member(f, vector, (uint32_t)lane);
        if (value_op(f, vector) == OP_SHUFFLE) {
            uint32_t lanes = type_lanes(f->module, value_type(f, operand(f, vector, 0)));
            int32_t source = shuffle_lane(f, vector, (uint32_t)lane);
            if (source < 0)
                return NO_VALUE;
            vector = operand(f, vector, (uint32_t)source >= lanes);
            lane = (uint32_t)source % lanes;
            continue;
        }
        if (value_op(f, vector) != OP_INSERTELEMENT ||
            !value_is_word_const(f, operand(f, vector, 2)))
            return NO_VALUE;
        if (const_unsigned(f, operand(f, vector, 2)) == lane)
            return operand(f, vector, 1);
        vector = operand(f, vector, 0);
    }
    return NO_VALUE;
}

static Value rewrite_extract_lane(Match *m, Value v)
{
    Func *f = m->f;
    Value vector = operand(f, v, 0), index = operand(f, v, 1);
    if (!value_is_word_const(f, index) ||
        const_unsigned(f, index) >= type_lanes(f->module, value_type(f, vector)))
        return NO_VALUE;
    return if_allowed(m, BUILTIN_LANE_INSERTED, find_lane(f, vector, const_unsigned(f, index)));
}

/* One scalar that is put in every lane, from the first to the last, as _mm_set1_epi8 does. */
static Value rewrite_insert_lane(Match *m, Value v)
{
    Func *f = m->f;
    Value element = operand(f, v, 1), vector = v;
    uint32_t lanes = type_lanes(f->module, value_type(f, v));
    for (uint32_t lane = lanes; lane-- > 0; vector = operand(f, vector, 0))
        if (value_op(f, vector) != OP_INSERTELEMENT || operand(f, vector, 1) != element ||
            !value_is_word_const(f, operand(f, vector, 2)) ||
            const_unsigned(f, operand(f, vector, 2)) != lane)
            return NO_VALUE;
    if (lanes == 1 || !builtin_allowed(m, BUILTIN_LANES_ALIKE))
        return NO_VALUE;
    Builder b = builder_before(f, v);
    return build_splat(&b, value_type(f, v), element);
}

Value rewrite_builtin(Match *m, Value v)
{
    Func *f = m->f;
    Op op = value_op(f, v);
    if (op == OP_PHI)
        return m->dom ? rewrite_phi_graph(m, v) : NO_VALUE;
    Value folded = op_is_foldable(op) ? rewrite_constant_operands(m, v) : NO_VALUE;
    if (folded)
        return folded;
    switch (op) {
    case OP_ICMP:
        if (value_type(f, operand(f, v, 0)) == TYPE_PTR)
            return rewrite_address_compare(m, v);
        return m->stage == STAGE_RANGES || is_narrowed(f, operand(f, v, 0))
                   ? rewrite_known_value(m, v)
                   : NO_VALUE;
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_ADD:
    case OP_ASHR:
    case OP_SEXT:
        if (m->stage != STAGE_RANGES)
            return NO_VALUE;
        folded = rewrite_known_value(m, v);
        return folded ? folded : rewrite_undemanded(m, v);
    case OP_FDIV: return rewrite_float_division(m, v);
    case OP_EXPECT:
        note_expectation(f, v, operand(f, v, 1), 0);
        return if_allowed(m, BUILTIN_TRANSPARENT, operand(f, v, 0));
    case OP_BITCAST:
        return value_type(f, operand(f, v, 0)) == value_type(f, v)
                   ? if_allowed(m, BUILTIN_TRANSPARENT, operand(f, v, 0))
                   : NO_VALUE;
    case OP_FREEZE:
        return !m->facts->skips_phis && value_is_well_defined(f, operand(f, v, 0))
                   ? if_allowed(m, BUILTIN_FREEZE_DEFINED, operand(f, v, 0))
                   : NO_VALUE;
    case OP_BRANCH: return rewrite_branch(m, v);
    case OP_ASSUME:
    case OP_GUARD: return m->facts->skips_phis ? NO_VALUE : rewrite_check(m, v);
    case OP_EXTRACTVALUE: return rewrite_extract_field(m, v);
    case OP_EXTRACTELEMENT: return rewrite_extract_lane(m, v);
    case OP_INSERTELEMENT: return rewrite_insert_lane(m, v);
    case OP_GEP: return rewrite_address(m, v);
    case OP_LOAD: return rewrite_constant_load(m, v);
    default:
        return m->stage == STAGE_RANGES && op != OP_CALL ? rewrite_known_value(m, v) : NO_VALUE;
    }
}
