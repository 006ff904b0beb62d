/* AArch64: operands, and the instructions that pass control. From the Arm Architecture Reference
 * Manual, part C. Capstone has already refused what is unallocated. FPCR is as the ABI leaves it.
 */
#include "machine-code/lift/aarch64.h"

#include "optimizer/support/bits.h"

enum { INSTRUCTION_BYTES = 4, ALWAYS = 7 };

/* Operands */

int64_t arm_signed_field(const ArmInstruction *a, uint32_t high, uint32_t low)
{
    return sign_extend(arm_field(a, high, low), high - low + 1);
}

Value arm_read_or_sp(ArmInstruction *a, RegisterField field, Type t)
{
    return lift_part(a->l, lift_integer(a->l, arm_number(a, field)), 0, t);
}

Value arm_read(ArmInstruction *a, RegisterField field, Type t)
{
    return arm_number(a, field) == A64_SP ? lift_constant(a->l, t, 0) : arm_read_or_sp(a, field, t);
}

void arm_write_or_sp(ArmInstruction *a, RegisterField field, Value x)
{
    lift_set_integer(a->l, arm_number(a, field), lift_resize(a->l, x, TYPE_I64, false));
}

void arm_write(ArmInstruction *a, RegisterField field, Value x)
{
    if (arm_number(a, field) != A64_SP)
        arm_write_or_sp(a, field, x);
}

Value arm_extended(ArmInstruction *a, Type t, uint32_t shift)
{
    Value x = arm_read(a, RM, 8U << arm_field(a, 14, 13));
    return lift_shift(a->l, OP_SHL, lift_resize(a->l, x, t, arm_bit(a, 15)), shift);
}

Value arm_condition(ArmInstruction *a, uint32_t low)
{
    static const struct {
        Condition condition;
        bool is_opposite;
    } tests[ALWAYS] = {{IS_ZERO},
                       {IS_BELOW, true},
                       {IS_NEGATIVE},
                       {IS_OVERFLOW},
                       {IS_BELOW_OR_ZERO, true},
                       {IS_LESS, true},
                       {IS_LESS_OR_ZERO, true}};
    uint32_t test = arm_field(a, low + 3, low + 1);
    if (test == ALWAYS)
        return lift_constant(a->l, TYPE_I1, 1);
    Value x = lift_conditions(a->l)->of[tests[test].condition];
    return tests[test].is_opposite != arm_bit(a, low) ? lift_not(a->l, x) : x;
}

void arm_compare_if(ArmInstruction *a, Conditions compared)
{
    Lifter *l = a->l;
    Conditions given = conditions_from(
        l, lift_constant(l, TYPE_I1, arm_bit(a, 2)), lift_constant(l, TYPE_I1, arm_bit(a, 3)),
        lift_constant(l, TYPE_I1, !arm_bit(a, 1)), lift_constant(l, TYPE_I1, arm_bit(a, 0)));
    *lift_conditions(l) = conditions_select(l, arm_condition(a, 12), compared, given);
}

/* Control */

static Value label(ArmInstruction *a, uint32_t high, uint32_t low)
{
    return lift_code_address(a->l, arm_signed_field(a, high, low) * INSTRUCTION_BYTES);
}

static void branch(ArmInstruction *a)
{
    const Relocation *relocation = lift_take_relocation(a->l, 0);
    a->is_refused = relocation && (arm_field(a, 25, 0) || (relocation->kind != RELOCATE_A64_CALL &&
                                                           relocation->kind != RELOCATE_A64_JUMP));
    Value target = relocation ? lift_relocated(a->l, relocation, 0) : label(a, 25, 0);
    (arm_bit(a, 31) ? lift_call : lift_jump)(a->l, target);
}

static void branch_on_condition(ArmInstruction *a)
{
    lift_branch(a->l, arm_condition(a, 0), label(a, 23, 5));
}

static void branch_on_zero(ArmInstruction *a)
{
    Value test = lift_compare(a->l, arm_bit(a, 24) ? PRED_NE : PRED_EQ,
                              arm_read(a, RD, arm_type(a)), lift_constant(a->l, arm_type(a), 0));
    lift_branch(a->l, test, label(a, 23, 5));
}

static void branch_on_bit(ArmInstruction *a)
{
    uint32_t position = arm_field(a, 31, 31) << 5 | arm_field(a, 23, 19);
    Value bit = lift_part(a->l, arm_read(a, RD, TYPE_I64), position, 1);
    lift_branch(a->l, arm_bit(a, 24) ? bit : lift_not(a->l, bit), label(a, 18, 5));
}

static void branch_to_register(ArmInstruction *a)
{
    Value target = arm_read(a, RN, TYPE_I64);
    (arm_bit(a, 22) ? lift_return : arm_bit(a, 21) ? lift_call : lift_jump)(a->l, target);
}

static void trap(ArmInstruction *a)
{
    lift_trap(a->l);
}

static void nothing(ArmInstruction *a)
{
    (void)a;
}

static const ArmForm control_forms[] = {
    {".00101", branch},
    {"01010100 ................... 0", branch_on_condition},
    {".011010", branch_on_zero},
    {".011011", branch_on_bit},
    {"11010110 00.11111 000000 ..... 00000", branch_to_register},
    {"11010110 01011111 000000 ..... 00000", branch_to_register},
    {"11010100 001 ................ 00000", trap},
    {"11010101 00000011 0010 0000 000 11111", nothing}, /* nop */
    {"11010101 00000011 0010 0100 ..0 11111", nothing}, /* bti */
    {"11111001 10", nothing},                           /* prfm */
    {"11111000 100 ......... 00", nothing},
    {"11111000 101 ......... 10", nothing},
    {0},
};

/* Decoding */

static bool matches(const char *pattern, uint32_t word)
{
    for (; *pattern; pattern++) {
        if (*pattern == ' ')
            continue;
        if (*pattern != '.' && (*pattern == '1') != word >> 31)
            return false;
        word <<= 1;
    }
    return true;
}

static const ArmForm *find_form(uint32_t word)
{
    static const ArmForm *const families[] = {arm_integer_forms, control_forms,
                                              arm_memory_forms,  arm_permutation_forms,
                                              arm_vector_forms,  arm_float_vector_forms};
    /* The patterns of Advanced SIMD would match these too. */
    bool is_scalar_float = matches(".0.1111", word);
    for (size_t i = 0; i < (is_scalar_float ? 1 : COUNT_OF(families)); i++)
        for (const ArmForm *form = is_scalar_float ? arm_float_forms : families[i]; form->lift;
             form++)
            if (matches(form->pattern, word))
                return form;
    return NULL;
}

bool lift_aarch64(Lifter *l, const cs_insn *instruction)
{
    ArmInstruction a = {l};
    memcpy(&a.word, instruction->bytes, sizeof(a.word));
    a.form = find_form(a.word);
    if (a.form)
        a.form->lift(&a);
    return a.form && !a.is_refused;
}
