/* Facts must hold of every value that an operation can give. At small widths this goes through
 * every set of operands that one view of facts can describe. The folder's arithmetic says what
 * an operation gives, and folder.c holds that against the interpreter. */
#include "optimizer/analysis/facts.h"

#include "optimizer/analysis/arithmetic.h"
#include "optimizer/support/random.h"
#include "tests/unit/test.h"

enum { LARGEST_EXHAUSTIVE_WIDTH = 3, MAX_DESCRIPTIONS = 256, SAMPLES = 3000 };

static bool describes(Facts facts, uint64_t bits, uint32_t width)
{
    int64_t number = sign_extend(bits, width);
    return !(bits & facts.zeros) && !(~bits & facts.ones) && bits >= facts.unsigned_min &&
           bits <= facts.unsigned_max && number >= facts.signed_min && number <= facts.signed_max;
}

typedef struct Descriptions {
    Facts items[MAX_DESCRIPTIONS];
    uint32_t count;
} Descriptions;

static void add_description(Descriptions *all, Facts facts, uint32_t width)
{
    Facts sharp = facts_sharpen(facts, width);
    for (uint64_t bits = 0; bits <= low_mask(width); bits++)
        assert_true(describes(facts, bits, width) == describes(sharp, bits, width));
    for (uint32_t i = 0; i < all->count; i++)
        if (memcmp(&all->items[i], &sharp, sizeof sharp) == 0)
            return;
    all->items[all->count++] = sharp;
}

static Descriptions all_descriptions(uint32_t width)
{
    Descriptions all = {.count = 0};
    Facts any = facts_unknown(width);
    for (uint64_t a = 0; a <= low_mask(width); a++) {
        for (uint64_t b = 0; b <= low_mask(width); b++) {
            int64_t low = sign_extend(a, width), high = sign_extend(b, width);
            if (!(a & b))
                add_description(&all,
                                (Facts){a, b, 0, any.unsigned_max, any.signed_min, any.signed_max},
                                width);
            if (a <= b)
                add_description(&all, (Facts){0, 0, a, b, any.signed_min, any.signed_max}, width);
            if (low <= high)
                add_description(&all, (Facts){0, 0, 0, any.unsigned_max, low, high}, width);
        }
    }
    return all;
}

static bool is_resize(Op op)
{
    return op == OP_TRUNC || op == OP_ZEXT || op == OP_SEXT;
}

static Computed compute(const FactsOperation *o, uint64_t x, uint64_t y, Uint128 *result)
{
    if (is_resize(o->op))
        return arith_resize(o->op, o->flags, o->operand_width, o->width, x, result);
    if (o->op != OP_ICMP)
        return arith_compute(o->op, o->flags, o->width, (Uint128[3]){x, y}, result);
    *result = arith_compare(o->predicate, o->operand_width, x, y);
    return COMPUTED_VALUE;
}

typedef struct Claims {
    Facts result;
    bool is_never_poison;
    Facts first_if_true; /* of a compare */
} Claims;

static Claims claims_of(const FactsOperation *o)
{
    Claims claims = {facts_of_operation(o), facts_rule_out_poison(o)};
    if (o->op == OP_ICMP)
        claims.first_if_true =
            facts_given(o->operands[0], o->predicate, o->operands[1], o->operand_width);
    return claims;
}

static void check_values(const FactsOperation *o, const Claims *claims, uint64_t x, uint64_t y)
{
    Uint128 result;
    bool holds = compute(o, x, y, &result) == COMPUTED_VALUE
                     ? describes(claims->result, (uint64_t)result, o->width) &&
                           (o->op != OP_ICMP || !result ||
                            describes(claims->first_if_true, x, o->operand_width))
                     : !claims->is_never_poison;
    if (!holds)
        fail_msg("%s with flags %x at i%u on %llx and %llx", op_table[o->op].text, o->flags,
                 o->operand_width, (unsigned long long)x, (unsigned long long)y);
}

static void check_members(const FactsOperation *o)
{
    uint32_t width = o->operand_width;
    Claims claims = claims_of(o);
    for (uint64_t x = o->operands[0].unsigned_min; x <= o->operands[0].unsigned_max; x++)
        for (uint64_t y = o->operands[1].unsigned_min; y <= o->operands[1].unsigned_max; y++)
            if (describes(o->operands[0], x, width) && describes(o->operands[1], y, width))
                check_values(o, &claims, x, y);
}

static void check_exhaustively(FactsOperation o)
{
    Descriptions all = all_descriptions(o.operand_width);
    bool is_unary = is_resize(o.op) || op_shape(o.op) == SHAPE_INT_UNARY;
    for (uint32_t i = 0; i < all.count; i++) {
        for (uint32_t j = 0; j < (is_unary ? 1 : all.count); j++) {
            o.operands[0] = all.items[i];
            o.operands[1] = all.items[j];
            check_members(&o);
        }
    }
}

static uint64_t near_a_boundary(Random *random, uint32_t width)
{
    uint64_t power = UINT64_C(1) << random_below(random, width);
    uint64_t bits = random_percent(random, 25) ? random_next(random) & (power - 1) : power;
    bits += (uint64_t)random_below(random, 5) - 2;
    return (random_percent(random, 30) ? ~bits : bits) & low_mask(width);
}

/* Wide arithmetic can overflow where narrow cannot. */
static void check_samples(FactsOperation o)
{
    Random random = {o.op};
    uint32_t width = o.operand_width;
    for (uint32_t sample = 0; sample < SAMPLES; sample++) {
        uint64_t values[4];
        for (uint32_t i = 0; i < COUNT_OF(values); i++)
            values[i] = near_a_boundary(&random, width);
        for (uint32_t i = 0; i < 2; i++)
            o.operands[i] =
                facts_union(facts_constant(values[i], width), facts_constant(values[i + 2], width));
        Claims claims = claims_of(&o);
        for (uint32_t i = 0; i < 4; i++)
            check_values(&o, &claims, values[i & 2], values[1 + 2 * (i & 1)]);
    }
}

static void check_variants(Op op, uint32_t from, uint32_t to, void (*check)(FactsOperation))
{
    Flags all = op_table[op].flags;
    for (Predicate predicate = PRED_EQ; op == OP_ICMP && predicate < PRED_COUNT; predicate++)
        check((FactsOperation){op, 0, predicate, 1, from});
    for (Flags flags = all; op != OP_ICMP; flags = (flags - 1) & all) {
        check((FactsOperation){op, flags, PRED_EQ, to, from});
        if (!flags)
            break;
    }
}

static void check_operations(uint32_t width, void (*check)(FactsOperation))
{
    for (Op op = 0; op < OP_COUNT; op++) {
        Shape shape = op_shape(op);
        if (shape == SHAPE_INT_BINARY || shape == SHAPE_ICMP ||
            (shape == SHAPE_INT_UNARY && (op != OP_BSWAP || width % 16 == 0)))
            check_variants(op, width, width, check);
    }
    for (uint32_t narrow = 1; narrow < width; narrow = 2 * narrow + (narrow > 1)) {
        check_variants(OP_TRUNC, width, narrow, check);
        check_variants(OP_ZEXT, narrow, width, check);
        check_variants(OP_SEXT, narrow, width, check);
    }
}

TEST(hold_for_every_small_operand)
{
    for (uint32_t width = 1; width <= LARGEST_EXHAUSTIVE_WIDTH; width++)
        check_operations(width, check_exhaustively);
}

TEST(hold_near_the_boundaries_of_wide_operands)
{
    check_operations(32, check_samples);
    check_operations(63, check_samples);
    check_operations(64, check_samples);
}

TEST(are_sharp_enough_to_use)
{
    Facts byte = facts_given(facts_unknown(32), PRED_ULT, facts_constant(256, 32), 32);
    FactsOperation sum = {OP_ADD, FLAG_NSW | FLAG_NUW, PRED_EQ, 32, 32, {byte, byte}};
    assert_true(facts_rule_out_poison(&sum));
    assert_int_equal(facts_of_operation(&sum).unsigned_max, 510);
    assert_int_equal(facts_of_operation(&sum).zeros, 0xfffffe00);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hold_for_every_small_operand),
        cmocka_unit_test(hold_near_the_boundaries_of_wide_operands),
        cmocka_unit_test(are_sharp_enough_to_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
