/* x86-64 under the System V calling convention. */
#include "optimizer/backend/x86_64/x86.h"

static const Register integer_arguments[] = {RDI, RSI, RDX, RCX, R8, R9};
static const Register vector_arguments[] = {XMM0, XMM1, XMM2, XMM3, XMM4, XMM5, XMM6, XMM7};
/* C uses two of each; rcx is LLVM's extension. */
static const Register integer_results[] = {RAX, RDX, RCX};
static const Register vector_results[] = {XMM0, XMM1};

#define SIXTEEN_REGISTERS UINT64_C(0xffff)

static uint32_t dwarf_number(Register r)
{
    static const uint8_t numbers[] = {
        [RAX] = 0, [RDX] = 1, [RCX] = 2, [RBX] = 3, [RSI] = 4, [RDI] = 5, [RBP] = 6, [RSP] = 7};
    return r < COUNT_OF(numbers) ? numbers[r] : r;
}

const Target target_x86_64 = {
    .legal = {.selects = x86_selects,
              .architecture = ARCH_X86_64,
              .integer_results = COUNT_OF(integer_results),
              .float_results = COUNT_OF(vector_results),
              .va_list_size = 24},
    .convention = {.integer_arguments = REGISTER_LIST(integer_arguments),
                   .vector_arguments = REGISTER_LIST(vector_arguments),
                   .integer_results = REGISTER_LIST(integer_results),
                   .vector_results = REGISTER_LIST(vector_results),
                   .callee_saved = REGISTER_BIT(RBX) | REGISTER_BIT(RBP) | REGISTER_BIT(R12) |
                                   REGISTER_BIT(R13) | REGISTER_BIT(R14) | REGISTER_BIT(R15),
                   .result_address = NO_REGISTER,
                   .vector_count = RAX,
                   .tail_callee = R11},
    .unwinding = {dwarf_number, RSP, .return_column = 16, .pushed_by_call = 8},
    .thread_resolver = "__tls_get_addr",
    .allocatable = (SIXTEEN_REGISTERS & ~REGISTER_BIT(RSP)) | SIXTEEN_REGISTERS << XMM0,
    .frame_pointer = RBP,
    .function_align = 16,
    .fetch_line = 64,
    .splits_conditions = true,
    .jumps_through_memory = true,
    .rewrite_before_legalizing = x86_shorten_sums,
    .double_vectors = x86_double_vectors,
    .select = x86_select,
    .select_branch = x86_select_branch,
    .select_extended = x86_select_extended,
    .select_argument_copy = x86_select_argument_copy,
    .zeroes_upper_half = x86_zeroes_upper_half,
    .emit_prologue = x86_emit_prologue,
    .emit_epilogue = x86_emit_epilogue,
    .emit_landing_pad = x86_emit_landing_pad,
    .emit = x86_emit,
    .emit_move = x86_emit_move,
    .emit_spill = x86_emit_spill,
    .emit_reload = x86_emit_reload,
    .emit_constant = x86_emit_constant,
    .branch_size = x86_branch_size,
    .write_branch = x86_write_branch,
    .write_padding = x86_write_padding,
};
