/* The table of float formats, and conversion between them, against the host's arithmetic. */
#include "optimizer/ir/type.h"
#include "optimizer/support/hash.h"
#include "tests/unit/test.h"

#include <math.h>
#include <string.h>

static uint64_t from_double(Type t, double value)
{
    return (uint64_t)format_from_double(float_format(t), value);
}

TEST(known_values)
{
    assert_int_equal(from_double(TYPE_HALF, 65504), 0x7bff);
    assert_int_equal(from_double(TYPE_HALF, 65520), 0x7c00);
    assert_int_equal(from_double(TYPE_HALF, 0x1p-25), 0);
    assert_int_equal(from_double(TYPE_HALF, -0x1.8p-25), 0x8001);
    assert_int_equal(from_double(TYPE_BFLOAT, 1 + 0x1p-8), 0x3f80);
    assert_int_equal(from_double(TYPE_BFLOAT, 1 + 0x3p-8), 0x3f82);
    assert_true(format_from_double(float_format(TYPE_X86_FP80), -1.5) ==
                ((Uint128)0xbfff << 64 | UINT64_C(0xc) << 60));
    assert_true(format_from_double(float_format(TYPE_FP128), 0x1p-1074) == (Uint128)(16383 - 1074)
                                                                               << 112);
    assert_true(format_infinity(float_format(TYPE_X86_FP80)) == (Uint128)0xffff << 63);
}

TEST(narrowing_rounds_as_the_host_does)
{
    uint64_t bits = 1;
    for (int i = 0; i < 100000; i++) {
        bits = hash_mix(bits, (uint64_t)i);
        /* Few significant bits, so that ties are common. */
        double value = ldexp((double)(int64_t)(bits << bits % 48), (int)(bits >> 55) - 300);
        uint32_t expected;
        memcpy(&expected, &(float){(float)value}, sizeof expected);
        assert_int_equal(from_double(TYPE_FLOAT, value), expected);
    }
}

/* Signalling NaNs and subnormal numbers among them. */
TEST(widening_loses_nothing)
{
    for (Type narrow = TYPE_FIRST_FLOAT; type_is_float(narrow); narrow++) {
        for (Type wide = TYPE_FIRST_FLOAT; type_is_float(wide); wide++) {
            const FloatFormat *from = float_format(narrow), *to = float_format(wide);
            if (!format_holds(to, from) || from->stores_integer_bit)
                continue;
            for (uint32_t top = 0; top <= UINT16_MAX; top++) {
                Uint128 bits = (Uint128)top << (from->bits - 16) | top % 2;
                assert_true(format_convert(from, to, format_convert(to, from, bits)) == bits);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_values),
        cmocka_unit_test(narrowing_rounds_as_the_host_does),
        cmocka_unit_test(widening_loses_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
