/* The x86-64 encoder against Capstone: every register in every position, every shape of address,
 * the edges of each immediate and displacement, and branches at the edge of their reach. */
#include "optimizer/backend/x86_64/encode.h"
#include "tests/unit/test.h"

#include <capstone/capstone.h>
#include <inttypes.h>
#include <stdio.h>

static csh capstone;
static Arena arena;
static MirFunc mir = {.arena = &arena};
static Emitter e = {&mir};

enum { ORIGIN = 0x100000 };

/* Everything emitted since the last call must read as this. */
PRINTF_LIKE(1, 2) static void expect(const char *format, ...)
{
    Text wanted = {0}, got = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&wanted, format, arguments);
    va_end(arguments);
    cs_insn *insts;
    size_t count = cs_disasm(capstone, e.code.items, e.code.count, ORIGIN, 0, &insts), size = 0;
    for (size_t i = 0; i < count; i++) {
        text_format(&got, "%s%s %s", i ? "; " : "", insts[i].mnemonic, insts[i].op_str);
        size += insts[i].size;
    }
    assert_string_equal(text_string(&got), text_string(&wanted));
    assert_int_equal(size, e.code.count);
    cs_free(insts, count);
    text_free(&wanted);
    text_free(&got);
    e.code.count = 0;
}

static const char *name(Register r, uint32_t size)
{
    static const char *const low[][8] = {
        [1] = {"al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil"},
        [2] = {"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"},
        [4] = {"eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi"},
        [8] = {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"}};
    static const char *const suffixes[] = {[1] = "b", [2] = "w", [4] = "d", [8] = ""};
    return r < R8 ? low[size][r] : arena_format(&arena, "r%u%s", r, suffixes[size]);
}

TEST(every_pair_of_registers_at_every_size)
{
    for (Register x = RAX; x <= (Register)R15; x++) {
        for (Register y = RAX; y <= (Register)R15; y++) {
            for (uint32_t size = 1; size <= 8; size *= 2) {
                x86_encode(&e, ALU_TO_REG(ALU_SUB), size, x, rm_register(y), 0);
                expect("sub %s, %s", name(x, size), name(y, size));
            }
            x86_encode(&e, MOVZX_8, 4, x, rm_register(y), 0);
            expect("movzx %s, %s", name(x, 4), name(y, 1));
            x86_encode(&e, MOVD_TO_VECTOR, 8, XMM0 + x, rm_register(y), 0);
            expect("movq xmm%u, %s", x, name(y, 8));
            x86_encode(&e, PACKED_3A(0x0e), 16, XMM0 + x, rm_register(XMM0 + y), 5);
            expect("pblendw xmm%u, xmm%u, 5", x, y);
            x86_encode_vex(&e, SHLX, 8, x, y, rm_register(R15 - x), 0);
            expect("shlx %s, %s, %s", name(x, 8), name(R15 - x, 8), name(y, 8));
        }
        x86_encode(&e, SETCC + CC_L, 1, 0, rm_register(x), 0);
        expect("setl %s", name(x, 1));
        x86_encode_short(&e, MAP_0F | 0xc8, 8, x);
        expect("bswap %s", name(x, 8));
    }
}

TEST(every_shape_of_address)
{
    static const int32_t offsets[] = {0, 127, 128, -128, -129, INT32_MAX};
    static const char *const offset_texts[] = {"",        " + 0x7f", " + 0x80",
                                               " - 0x80", " - 0x81", " + 0x7fffffff"};
    static const char *const scales[] = {"", "*2", "*4", "*8"};
    for (Register base = RAX; base <= (Register)R15; base++) {
        for (uint32_t i = 0; i < COUNT_OF(offsets); i++) {
            x86_encode(&e, MOV_TO_RM, 1, RSI, rm_memory(base, offsets[i]), 0);
            expect("mov byte ptr [%s%s], sil", name(base, 8), offset_texts[i]);
            for (Register index = RAX; index <= (Register)R15; index++) {
                if (index == RSP)
                    continue;
                uint8_t shift = (index + i) % 4;
                x86_encode(&e, MOV_TO_REG, 8, R9, (Rm){RM_MEMORY, base, index, shift, offsets[i]},
                           0);
                expect("mov r9, qword ptr [%s + %s%s%s]", name(base, 8), name(index, 8),
                       scales[shift], offset_texts[i]);
            }
        }
    }
}

TEST(immediates_take_the_shortest_form_that_holds_them)
{
    x86_encode(&e, ALU_IMMEDIATE(ALU_ADD), 8, 0, rm_register(RBX), 127);
    assert_int_equal(e.code.count, 4);
    expect("add rbx, 0x7f");
    x86_encode(&e, ALU_IMMEDIATE(ALU_ADD), 8, 0, rm_register(RBX), 128);
    expect("add rbx, 0x80");
    x86_encode(&e, ALU_IMMEDIATE(ALU_CMP), 2, 0, rm_register(R8), 0x1234);
    expect("cmp r8w, 0x1234");
    x86_encode(&e, ALU_IMMEDIATE(ALU_CMP), 1, 0, rm_register(RDI), 7);
    expect("cmp dil, 7");
    static const struct {
        uint64_t bits;
        const char *text;
    } constants[] = {{0, "xor r10d, r10d"},
                     {UINT32_MAX, "mov r10d, 0xffffffff"},
                     {UINT64_C(1) << 32, "movabs r10, 0x100000000"},
                     {(uint64_t)INT32_MIN, "mov r10, -0x80000000"},
                     {(uint64_t)INT32_MIN - 1, "movabs r10, 0xffffffff7fffffff"}};
    for (uint32_t i = 0; i < COUNT_OF(constants); i++) {
        x86_emit_constant(&e, R10, &(MirConstant){CONSTANT_BITS, 8, .bits = {constants[i].bits}},
                          false);
        expect("%s", constants[i].text);
    }
    x86_emit_constant(&e, R10, &(MirConstant){CONSTANT_BITS, 8}, true);
    expect("mov r10d, 0");
}

TEST(a_relocation_allows_for_the_immediate_after_it)
{
    x86_encode(&e, MOV_IMMEDIATE, 4, 0, rm_symbol(RELOCATE_RELATIVE_32, 1, 100), 1);
    assert_int_equal(VEC_LAST(&e.relocations).offset, 2);
    assert_int_equal(VEC_LAST(&e.relocations).addend, 100 - 8);
    expect("mov dword ptr [rip], 1");
}

static uint32_t write_branch(const MirInst *inst, bool inverted, int64_t distance)
{
    Branch branch = {inst, inverted};
    uint32_t size = x86_branch_size(&e, branch, distance);
    x86_write_branch(&e, emit_reserve(&e, size), branch, distance, size);
    return e.code.count = size;
}

TEST(branches_reach_their_targets)
{
    const MirInst less = {.condition = CC_L}, equal = {.condition = CC_FLOAT_E};
    for (int64_t distance = -140; distance <= 140; distance++) {
        int64_t target = ORIGIN + distance;
        assert_int_equal(write_branch(NULL, false, distance),
                         distance >= -126 && distance <= 129 ? 2 : 5);
        expect("jmp 0x%" PRIx64, target);
        write_branch(&less, true, distance);
        expect("jge 0x%" PRIx64, target);
        uint32_t size = write_branch(&equal, false, distance);
        expect("jp 0x%x; je 0x%" PRIx64, ORIGIN + size, target);
        write_branch(&equal, true, distance);
        expect("jne 0x%" PRIx64 "; jp 0x%" PRIx64, target, target);
    }
}

TEST(padding_is_nothing_but_nops)
{
    for (uint32_t size = 1; size < 64; size++) {
        x86_write_padding(emit_reserve(&e, size), size);
        cs_insn *insts;
        size_t count = cs_disasm(capstone, e.code.items, size, 0, 0, &insts);
        assert_int_equal(insts[count - 1].address + insts[count - 1].size, size);
        for (size_t i = 0; i < count; i++)
            assert_string_equal(insts[i].mnemonic, "nop");
        cs_free(insts, count);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pair_of_registers_at_every_size),
        cmocka_unit_test(every_shape_of_address),
        cmocka_unit_test(immediates_take_the_shortest_form_that_holds_them),
        cmocka_unit_test(a_relocation_allows_for_the_immediate_after_it),
        cmocka_unit_test(branches_reach_their_targets),
        cmocka_unit_test(padding_is_nothing_but_nops),
    };
    if (cs_open(CS_ARCH_X86, CS_MODE_64, &capstone) != CS_ERR_OK)
        return 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    cs_close(&capstone);
    arena_free(&arena);
    return failures;
}
