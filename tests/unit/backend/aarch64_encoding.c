/* The AArch64 instruction table and the encodings of constants, against Capstone. */
#include "optimizer/backend/aarch64/encoding.h"
#include "optimizer/support/random.h"
#include "tests/unit/test.h"

#include <capstone.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

typedef struct Line {
    char text[200];
} Line;

static Line disassembled(Encoding word)
{
    csh capstone;
    cs_insn *instruction;
    Line line = {"(invalid)"};
    assert_int_equal(cs_open(CS_ARCH_ARM64, CS_MODE_ARM, &capstone), CS_ERR_OK);
    if (cs_disasm(capstone, (const uint8_t *)&word, sizeof word, 0, 1, &instruction)) {
        snprintf(line.text, sizeof line.text, "%s%s%s", instruction->mnemonic,
                 instruction->op_str[0] ? " " : "", instruction->op_str);
        cs_free(instruction, 1);
    }
    cs_close(&capstone);
    return line;
}

static uint64_t immediate_in(Encoding word)
{
    Line line = disassembled(word);
    const char *number = strchr(line.text, '#');
    assert_non_null(number);
    return strtoull(number + 1, NULL, 0);
}

TEST(every_word_reads_as_the_table_says)
{
    static const struct {
        Encoding word;
        const char *text;
    } table[] = {
#define INSTRUCTION(name, word, text) {word, text},
#define SIZED_INSTRUCTION(name, word, size, text) {word | size << 16, text},
#include "optimizer/backend/aarch64/instructions.def"
    };
    uint32_t wrong = 0;
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        /* A pair cannot be loaded into one register. */
        Encoding second = strncmp(table[i].text, "ldxp", strlen("ldxp")) == 0 ? 1 << 10 : 0;
        Line line = disassembled(table[i].word | second);
        if (strcmp(line.text, table[i].text) != 0) {
            print_error("%08x is `%s`, not `%s`\n", table[i].word, line.text, table[i].text);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

TEST(every_logical_immediate_is_found_and_no_other)
{
    uint32_t found = 0;
    Encoding fields;
    for (uint32_t period = 2; period <= 64; period *= 2)
        for (uint32_t ones = 1; ones < period; ones++)
            for (uint32_t start = 0; start < period; start++, found++) {
                uint64_t value = 0;
                for (uint32_t bit = 0; bit < 64; bit++)
                    value |= (uint64_t)((bit + period - start) % period < ones) << bit;
                assert_true(a64_logical_immediate(value, 64, &fields));
                assert_int_equal(immediate_in(A64_AND_IMMEDIATE | A64_WIDE | fields), value);
            }
    assert_int_equal(found, 5334);
    assert_false(a64_logical_immediate(0, 64, &fields));
    assert_false(a64_logical_immediate(UINT32_MAX, 32, &fields));
    assert_false(a64_logical_immediate(0x5, 64, &fields));
    assert_false(a64_logical_immediate(0x00ff00ff00ff00fe, 64, &fields));
}

TEST(every_float_immediate_is_found_and_no_other)
{
    Encoding fields;
    for (int exponent = -5; exponent <= 6; exponent++)
        for (int numerator = -63; numerator <= 63; numerator++) {
            if (abs(numerator) < 32)
                continue;
            double value = ldexp(numerator / 32.0, exponent);
            bool fits = exponent >= -3 && exponent <= 4 && numerator % 2 == 0;
            uint64_t bits[2] = {0};
            memcpy(&bits[0], &(float){(float)value}, sizeof(float));
            memcpy(&bits[1], &value, sizeof value);
            for (int is_double = 0; is_double < 2; is_double++) {
                assert_int_equal(a64_float_immediate(bits[is_double], is_double, &fields), fits);
                Line line = disassembled(A64_FMOV_IMMEDIATE | fields);
                assert_true(!fits || strtod(strchr(line.text, '#') + 1, NULL) == value);
            }
        }
}

/* What a register holds after one instruction of a sequence that builds a constant. */
static uint64_t after_move(uint64_t before, Encoding word)
{
    Line line = disassembled(word);
    const char *shift_text = strstr(line.text, "lsl #");
    uint64_t shift = shift_text ? strtoull(shift_text + strlen("lsl #"), NULL, 0) : 0;
    uint64_t value = immediate_in(word) << shift;
    if (strncmp(line.text, "movn", 4) == 0)
        value = ~value;
    if (strncmp(line.text, "movk", 4) == 0)
        value |= before & ~(UINT64_C(0xffff) << shift);
    return word & A64_WIDE ? value : (uint32_t)value;
}

TEST(move_sequences_build_their_constant)
{
    Random random = {1};
    for (int i = 0; i < 3000; i++) {
        uint64_t value = 0, held = UINT64_C(0x1234123412341234);
        for (int half = 0; half < 4; half++) {
            const uint64_t choices[] = {0, 0xffff, 0xff00, 0x0ff0, random_next(&random) & 0xffff};
            value = value << 16 | choices[random_below(&random, COUNT_OF(choices))];
        }
        Encoding words[A64_MAX_MOVE_WORDS];
        uint32_t count = a64_move_immediate(value, words);
        for (uint32_t k = 0; k < count; k++)
            held = after_move(held, words[k]);
        assert_int_equal(held, value);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_word_reads_as_the_table_says),
        cmocka_unit_test(every_logical_immediate_is_found_and_no_other),
        cmocka_unit_test(every_float_immediate_is_found_and_no_other),
        cmocka_unit_test(move_sequences_build_their_constant),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
