/* AArch64 with NEON under AAPCS64: its registers, the operations that it accepts from the
 * legalizer, and which part of the selector takes each. */
#include "optimizer/backend/aarch64/aarch64.h"

static void emit_word(Selector *s, Encoding word, uint8_t flags, Vreg initial, const Vreg *regs)
{
    static Encoding (*const place[])(uint32_t) = {a64_d, a64_n, a64_m, a64_a};
    MirInst inst = {A64_MIR_WORD, flags, .variant = word};
    MirOperand operands[COUNT_OF(place) + 1];
    uint32_t count = 0;
    for (uint32_t field = 0; field < COUNT_OF(place); field++) {
        if (regs[field] == REGISTER_31) {
            inst.variant |= place[field](A64_ZR);
        } else if (regs[field] != NO_VREG) {
            Role role = field ? ROLE_USE : initial != NO_VREG ? ROLE_DEF_TIED : ROLE_DEF;
            inst.condition |= (uint8_t)(1u << field);
            operands[count++] = mir_operand(role, regs[field]);
            if (role == ROLE_DEF_TIED)
                operands[count++] = mir_use(initial);
        }
    }
    select_emit(s, inst, operands, count);
}

void a64_word(Selector *s, Encoding word, Vreg d, Vreg n, Vreg m, Vreg a)
{
    emit_word(s, word, 0, NO_VREG, (Vreg[]){d, n, m, a});
}

void a64_update(Selector *s, Encoding word, Vreg d, Vreg initial, Vreg n, Vreg m)
{
    emit_word(s, word, 0, initial, (Vreg[]){d, n, m, NO_VREG});
}

void a64_conditional(Selector *s, Encoding word, Vreg d, Vreg n, Vreg m)
{
    emit_word(s, word, MIR_KEEPS_FLAGS, NO_VREG, (Vreg[]){d, n, m, NO_VREG});
}

static bool in_vector_unit(const Func *f, Value v)
{
    Type from = value_type(f, operand(f, v, 0));
    return type_vreg_kind(from) != VREG_INTEGER ||
           (op_shape(value_op(f, v)) != SHAPE_OVERFLOW &&
            type_vreg_kind(value_type(f, v)) != VREG_INTEGER);
}

static bool selects(Func *f, Value v, uint32_t features)
{
    (void)features;
    Op op = value_op(f, v);
    if (op == OP_EXPECT || op == OP_LIFETIME_START || op == OP_LIFETIME_END)
        return true;
    if (op == OP_SWITCH)
        return false;
    if (op == OP_ATOMICRMW)
        return a64_update_is_supported(f, v);
    if (in_vector_unit(f, v))
        return a64_vector_unit_selects(f, v);
    Type t = value_type(f, v);
    bool full_width = t == TYPE_I32 || t == TYPE_I64;
    switch (op) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_SHL:
    case OP_BSWAP: return true;
    case OP_ABS:
    case OP_CTLZ:
    case OP_CTTZ:
    case OP_CTPOP:
    case OP_BITREVERSE: return full_width;
    case OP_FSHL:
    case OP_FSHR:
        return full_width &&
               (operand(f, v, 0) == operand(f, v, 1) || value_op(f, operand(f, v, 2)) == OP_CONST);
    default: return op_shape(op) == SHAPE_OVERFLOW;
    }
}

static void select_instruction(Selector *s, Value v)
{
    Op op = value_op(s->f, v);
    switch (op) {
    case OP_LOAD:
    case OP_STORE:
    case OP_ALLOCA:
    case OP_PREFETCH:
    case OP_STACKSAVE:
    case OP_STACKRESTORE:
    case OP_VA_START:
    case OP_THREAD_LOCAL: a64_select_memory(s, v); break;
    case OP_ATOMIC_LOAD:
    case OP_ATOMIC_STORE:
    case OP_ATOMICRMW:
    case OP_COMPARE_SWAP:
    case OP_FENCE: a64_select_atomic(s, v); break;
    case OP_SIMD: a64_select_intrinsic(s, v); break;
    case OP_ICMP:
    case OP_FCMP: a64_set_if(s, a64_select_condition(s, v), select_reg(s, v)); break;
    case OP_SELECT: a64_select_select(s, v); break;
    default:
        if (op_shape(op) == SHAPE_OVERFLOW)
            a64_select_overflow(s, v);
        else if (in_vector_unit(s->f, v))
            a64_select_in_vector_unit(s, v);
        else
            a64_select_integer(s, v);
    }
}

/* Every i32 result is written to a W register. */
static bool zeroes_upper_half(const Func *f, Value v)
{
    (void)f;
    (void)v;
    return true;
}

#define V(number) (FIRST_VECTOR_REGISTER + (number))
#define REGISTER_RANGE(first, last) \
    ((REGISTER_BIT(last) - REGISTER_BIT(first)) | REGISTER_BIT(last))

static const Register integer_arguments[] = {0, 1, 2, 3, 4, 5, 6, 7};
static const Register vector_arguments[] = {V(0), V(1), V(2), V(3), V(4), V(5), V(6), V(7)};

static uint32_t dwarf_number(Register r)
{
    enum { DWARF_V0 = 64 };
    return register_is_vector(r) ? DWARF_V0 + r % 32U : r;
}

const Target target_aarch64 = {
    .legal = {.selects = selects,
              .architecture = ARCH_AARCH64,
              .integer_results = A64_ARGUMENT_REGISTERS,
              .float_results = A64_ARGUMENT_REGISTERS,
              .va_list_size = 32},
    .convention = {.integer_arguments = REGISTER_LIST(integer_arguments),
                   .vector_arguments = REGISTER_LIST(vector_arguments),
                   .integer_results = REGISTER_LIST(integer_arguments),
                   .vector_results = REGISTER_LIST(vector_arguments),
                   .callee_saved = REGISTER_RANGE(19, A64_FP) | REGISTER_RANGE(V(8), V(15)),
                   .half_saved = REGISTER_RANGE(V(8), V(15)),
                   .result_address = 8,
                   .vector_count = NO_REGISTER,
                   .tail_callee = 9,
                   .even_pairs = true,
                   .whole_arrays = true,
                   .stack_closes_registers = true},
    .unwinding = {dwarf_number, A64_SP, .return_column = A64_LR},
    .allocatable = REGISTER_RANGE(0, 15) | REGISTER_RANGE(18, A64_FP) | REGISTER_RANGE(V(0), V(31)),
    .frame_pointer = A64_FP,
    .function_align = 16,
    .fetch_line = 1,
    .adds_shifted = true,
    .select = select_instruction,
    .select_branch = a64_select_branch,
    .select_extended = a64_select_extended,
    .select_argument_copy = a64_select_argument_copy,
    .zeroes_upper_half = zeroes_upper_half,
    .emit_prologue = a64_emit_prologue,
    .emit_epilogue = a64_emit_epilogue,
    .emit_landing_pad = a64_emit_landing_pad,
    .emit = a64_emit,
    .emit_move = a64_emit_move,
    .emit_spill = a64_emit_spill,
    .emit_reload = a64_emit_reload,
    .emit_constant = a64_emit_constant,
    .branch_size = a64_branch_size,
    .write_branch = a64_write_branch,
    .write_padding = a64_write_padding,
};
