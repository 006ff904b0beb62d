/* What each vector intrinsic computes. Integers are widened until nothing can overflow, and the
 * exact result is then cut or saturated to its lane. */
#include "optimizer/ir/constant.h"
#include "optimizer/ir/simd.h"

#include <math.h>

typedef uint32_t StepId;

typedef struct Recipe {
    const Func *f;
    Value v;
    const SimdIntrinsic *simd;
    Arena *arena;
    SimdSteps out;
    uint32_t lanes; /* of the first operand */
    uint32_t bits;  /* of its lanes */
    Type wide;      /* holds any exact result as a signed number */
    Type result;    /* of one lane */
} Recipe;

static bool has(const Recipe *r, SimdTraits traits)
{
    return r->simd->traits & traits;
}

static StepId add_step(Recipe *r, SimdStep step)
{
    ARENA_PUSH(r->arena, &r->out.steps, step);
    return r->out.steps.count - 1;
}

static Type type_of(const Recipe *r, StepId x)
{
    return r->out.steps.items[x].type;
}

static StepId input(Recipe *r, uint32_t index, uint32_t lane)
{
    Type t = type_scalar(r->f->module, value_type(r->f, operand(r->f, r->v, index)));
    return add_step(r, (SimdStep){OP_ARG, .type = t, .operands = {index, lane}});
}

static StepId joined_input(Recipe *r, uint32_t lane)
{
    return input(r, lane / r->lanes, lane % r->lanes);
}

static uint32_t last_constant(const Recipe *r)
{
    return (uint32_t)const_unsigned(r->f, operand(r->f, r->v, operand_count(r->f, r->v) - 1));
}

static StepId constant(Recipe *r, Type t, uint64_t bits)
{
    return add_step(r,
                    (SimdStep){OP_CONST, .type = t, .bits = {{bits & low_mask(scalar_bits(t))}}});
}

static StepId convert(Recipe *r, Op op, Type t, StepId x)
{
    return add_step(r, (SimdStep){op, .type = t, .count = 1, .operands = {x}});
}

static StepId resize(Recipe *r, Type t, StepId x, bool is_signed)
{
    Type from = type_of(r, x);
    return from == t ? x : convert(r, t < from ? OP_TRUNC : is_signed ? OP_SEXT : OP_ZEXT, t, x);
}

static StepId binary(Recipe *r, Op op, StepId x, StepId y)
{
    return add_step(r, (SimdStep){op, .type = type_of(r, x), .count = 2, .operands = {x, y}});
}

static StepId binary_with(Recipe *r, Op op, StepId x, uint64_t y)
{
    return binary(r, op, x, constant(r, type_of(r, x), y));
}

static StepId compare(Recipe *r, Predicate predicate, StepId x, StepId y)
{
    Op op = predicate_is_integer(predicate) ? OP_ICMP : OP_FCMP;
    return add_step(r, (SimdStep){op, predicate, TYPE_I1, 2, {x, y}});
}

static StepId compare_with(Recipe *r, Predicate predicate, StepId x, uint64_t y)
{
    return compare(r, predicate, x, constant(r, type_of(r, x), y));
}

static StepId choose(Recipe *r, StepId condition, StepId x, StepId y)
{
    return add_step(r, (SimdStep){OP_SELECT, .type = type_of(r, x), 3, {condition, x, y}});
}

static StepId widened(Recipe *r, StepId x)
{
    return resize(r, r->wide, x, has(r, SIMD_SIGNED));
}

static StepId wide_binary(Recipe *r, Op op, uint32_t lane)
{
    StepId x = widened(r, input(r, 0, lane));
    return binary(r, op, x, widened(r, input(r, 1, lane)));
}

static StepId shifted_right(Recipe *r, StepId x, uint32_t count)
{
    if (has(r, SIMD_ROUNDS))
        x = binary_with(r, OP_ADD, x, UINT64_C(1) << (count - 1));
    return binary_with(r, OP_ASHR, x, count);
}

static StepId fitted(Recipe *r, StepId x, bool is_signed)
{
    if (has(r, SIMD_SATURATES)) {
        uint64_t most = low_mask(r->result - is_signed);
        StepId least = resize(r, r->wide, constant(r, r->result, is_signed ? ~most : 0), true);
        x = binary(r, OP_SMAX, binary_with(r, OP_SMIN, x, most), least);
    }
    return resize(r, r->result, x, false);
}

static StepId lanewise(Recipe *r, uint32_t lane)
{
    if (lane >= r->lanes)
        return constant(r, r->result, 0);
    StepId x = input(r, 0, lane);
    if (has(r, SIMD_ROUNDS))
        x = convert(r, OP_ROUNDEVEN, type_of(r, x), x);
    return operand_count(r->f, r->v) == 1 ? convert(r, r->simd->op, r->result, x)
                                          : binary(r, r->simd->op, x, input(r, 1, lane));
}

static StepId pairwise(Recipe *r, uint32_t lane)
{
    StepId pair[2];
    for (uint32_t i = 0; i < 2; i++)
        pair[i] = resize(r, r->result, joined_input(r, 2 * lane + i), has(r, SIMD_SIGNED));
    return binary(r, r->simd->op, pair[0], pair[1]);
}

static StepId across(Recipe *r, uint32_t first, uint32_t count)
{
    if (count == 1) {
        StepId x = input(r, 0, first);
        return has(r, SIMD_DOUBLES) ? resize(r, r->result, x, has(r, SIMD_SIGNED)) : x;
    }
    StepId low = across(r, first, count / 2);
    return binary(r, reduction_step(r->simd->op), low, across(r, first + count / 2, count / 2));
}

static StepId distance(Recipe *r, uint32_t lane)
{
    if (type_is_int(r->result))
        return resize(r, r->result, convert(r, OP_ABS, r->wide, wide_binary(r, OP_SUB, lane)),
                      false);
    StepId x = input(r, 0, lane);
    return convert(r, OP_FABS, r->result, binary(r, OP_FSUB, x, input(r, 1, lane)));
}

static StepId summed_distances(Recipe *r, uint32_t lane)
{
    StepId sum = distance(r, 8 * lane);
    for (uint32_t i = 1; i < 8; i++)
        sum = binary(r, OP_ADD, sum, distance(r, 8 * lane + i));
    return sum;
}

static StepId paired_products(Recipe *r, uint32_t lane)
{
    StepId products[2];
    for (uint32_t i = 0; i < 2; i++) {
        StepId x = widened(r, input(r, 0, 2 * lane + i));
        products[i] = binary(r, OP_MUL, x, resize(r, r->wide, input(r, 1, 2 * lane + i), true));
    }
    return fitted(r, binary(r, OP_ADD, products[0], products[1]), true);
}

static StepId narrowed(Recipe *r, uint32_t lane)
{
    StepId x = widened(r, joined_input(r, lane));
    return fitted(r, r->simd->op ? shifted_right(r, x, last_constant(r)) : x,
                  has(r, SIMD_SIGNED) && !has(r, SIMD_TO_UNSIGNED));
}

/* A vector's count is its low 64 bits. */
static StepId shift_count(Recipe *r)
{
    StepId count = resize(r, TYPE_I64, input(r, 1, 0), false);
    bool is_vector = type_is_derived(value_type(r->f, operand(r->f, r->v, 1)));
    for (uint32_t lane = 1; is_vector && lane * r->bits < 64; lane++) {
        StepId part = resize(r, TYPE_I64, input(r, 1, lane), false);
        count = binary(r, OP_OR, count, binary_with(r, OP_SHL, part, lane * r->bits));
    }
    return count;
}

static StepId shifted(Recipe *r, uint32_t lane)
{
    StepId count = shift_count(r);
    StepId limited = resize(r, r->result, binary_with(r, OP_UMIN, count, r->bits - 1), false);
    StepId x = binary(r, r->simd->op, input(r, 0, lane), limited);
    if (r->simd->op == OP_ASHR)
        return x;
    StepId zero = constant(r, r->result, 0);
    return choose(r, compare_with(r, PRED_ULT, count, r->bits), x, zero);
}

static StepId signed_shift(Recipe *r, uint32_t lane)
{
    StepId x = widened(r, input(r, 0, lane));
    StepId count = resize(r, r->wide, resize(r, TYPE_I8, input(r, 1, lane), false), true);
    StepId size = binary_with(r, OP_UMIN, convert(r, OP_ABS, r->wide, count), r->bits + 1);
    StepId left = binary(r, OP_SHL, x, size);
    if (has(r, SIMD_ROUNDS)) {
        StepId unit = binary(r, OP_SHL, constant(r, r->wide, 1), size);
        x = binary(r, OP_ADD, x, binary_with(r, OP_LSHR, unit, 1));
    }
    StepId right = binary(r, OP_ASHR, x, size);
    return resize(r, r->result, choose(r, compare_with(r, PRED_SLT, count, 0), right, left), false);
}

static StepId shift_inserted(Recipe *r, uint32_t lane)
{
    uint32_t count = last_constant(r);
    StepId kept = input(r, 0, lane);
    if (count == r->bits)
        return kept;
    uint64_t ones = low_mask(r->bits);
    kept = binary_with(r, OP_AND, kept, ~(r->simd->op == OP_SHL ? ones << count : ones >> count));
    return binary(r, OP_OR, kept, binary_with(r, r->simd->op, input(r, 1, lane), count));
}

static StepId looked_up(Recipe *r, uint32_t lane)
{
    uint32_t tables = operand_count(r->f, r->v) - 1;
    StepId index = input(r, tables, lane), found = constant(r, TYPE_I8, 0);
    if (has(r, SIMD_SIGNED))
        index = binary_with(r, OP_AND, index, 0x80 | (r->lanes - 1));
    for (uint32_t i = 0; i < tables * r->lanes; i++) {
        StepId entry = joined_input(r, i);
        found = choose(r, compare_with(r, PRED_EQ, index, i), entry, found);
    }
    return found;
}

static StepId sign_bits(Recipe *r)
{
    StepId mask = constant(r, r->result, 0);
    for (uint32_t lane = 0; lane < r->lanes; lane++) {
        StepId x = input(r, 0, lane);
        if (type_is_float(type_of(r, x)))
            x = convert(r, OP_BITCAST, type_int(r->bits), x);
        StepId bit = resize(r, r->result, binary_with(r, OP_LSHR, x, r->bits - 1), false);
        mask = binary(r, OP_OR, mask, binary_with(r, OP_SHL, bit, lane));
    }
    return mask;
}

static StepId picked(Recipe *r, uint32_t lane)
{
    StepId x = input(r, 0, lane), y = input(r, 1, lane);
    return choose(r, compare(r, r->simd->op == OP_MINNUM ? PRED_OLT : PRED_OGT, x, y), x, y);
}

static StepId compared(Recipe *r, uint32_t lane)
{
    static const Predicate by_code[] = {PRED_OEQ,  PRED_OLT,  PRED_OLE,  PRED_UNO,
                                        PRED_FUNE, PRED_FUGE, PRED_FUGT, PRED_ORD};
    StepId x = input(r, 0, lane), y = input(r, 1, lane);
    StepId holds = compare(r, by_code[last_constant(r)], x, y);
    return convert(r, OP_BITCAST, r->result, resize(r, type_int(r->bits), holds, true));
}

static StepId to_integer(Recipe *r, uint32_t lane)
{
    if (lane >= r->lanes)
        return constant(r, r->result, 0);
    StepId x = input(r, 0, lane);
    Type t = type_of(r, x);
    if (has(r, SIMD_ROUNDS))
        x = convert(r, OP_ROUNDEVEN, t, x);
    uint64_t limit = (uint64_t)format_from_double(float_format(t), ldexp(1, (int)r->result - 1));
    StepId whole = convert(r, OP_FPTOSI_SAT, r->result, x);
    StepId least = constant(r, r->result, UINT64_C(1) << (r->result - 1));
    return choose(r, compare_with(r, PRED_OLT, x, limit), whole, least);
}

static StepId result_lane(Recipe *r, uint32_t lane)
{
    if (lane && has(r, SIMD_LOW_LANE))
        return input(r, 0, lane);
    bool is_signed = has(r, SIMD_SIGNED);
    switch (r->simd->recipe) {
    case RECIPE_LANEWISE: return lanewise(r, lane);
    case RECIPE_PAIRWISE: return pairwise(r, lane);
    case RECIPE_ACROSS: return resize(r, r->result, across(r, 0, r->lanes), is_signed);
    case RECIPE_DISTANCE: return distance(r, lane);
    case RECIPE_SUMMED_DISTANCES: return summed_distances(r, lane);
    case RECIPE_AVERAGE: return fitted(r, shifted_right(r, wide_binary(r, OP_ADD, lane), 1), false);
    case RECIPE_LONG_PRODUCT: return fitted(r, wide_binary(r, OP_MUL, lane), false);
    case RECIPE_HIGH_PRODUCT:
        return fitted(
            r, shifted_right(r, wide_binary(r, OP_MUL, lane), r->bits - has(r, SIMD_DOUBLES)),
            is_signed);
    case RECIPE_PAIRED_PRODUCTS: return paired_products(r, lane);
    case RECIPE_NARROW: return narrowed(r, lane);
    case RECIPE_SHIFT: return shifted(r, lane);
    case RECIPE_SIGNED_SHIFT: return signed_shift(r, lane);
    case RECIPE_SHIFT_INSERT: return shift_inserted(r, lane);
    case RECIPE_LOOKUP: return looked_up(r, lane);
    case RECIPE_SIGN_BITS: return sign_bits(r);
    case RECIPE_PICK: return picked(r, lane);
    case RECIPE_COMPARE: return compared(r, lane);
    case RECIPE_TO_INTEGER: return to_integer(r, lane);
    }
    internal_error("%s has no recipe", r->simd->name);
}

SimdSteps simd_steps(const Func *f, Value v, Arena *arena)
{
    const Module *m = f->module;
    Type first = value_type(f, operand(f, v, 0));
    uint32_t bits = scalar_bits(type_scalar(m, first));
    Recipe r = {f,
                v,
                inst_simd(f, v),
                arena,
                .lanes = type_lanes(m, first),
                .bits = bits,
                .wide = type_int(MAX(2 * bits, 32)),
                .result = type_scalar(m, value_type(f, v))};
    for (uint32_t lane = 0; lane < type_lanes(m, value_type(f, v)); lane++)
        r.out.lanes[lane] = result_lane(&r, lane);
    return r.out;
}
