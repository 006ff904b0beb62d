/* This processor. Compiled code runs as a coroutine on the machine's own stack: native_enter loads
 * its registers and jumps, and each stub leads to native_leave, which saves them and returns from
 * native_enter. Neither trusts any register that the code has touched. */
#include "fuzz/engines/contain.h"
#include "fuzz/engines/cpu.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>

#define SECONDS_PER_BLOCK 20e-9
#define LEAST_SECONDS 0.2

_Static_assert(offsetof(Registers, floats) == 64 && offsetof(Registers, preserved) == 128 &&
                   offsetof(Registers, pc) == 280 && offsetof(Registers, sp) == 288,
               "the assembly below uses these offsets");

void native_enter(void *registers);
void native_leave(void);

/* clang-format off */
#if defined(__x86_64__)
__asm__(
    ".local host_stack\n .comm host_stack, 8, 8\n"
    ".pushsection .text\n"
    "native_enter:\n"
    "  .irp r, rbx, rbp, r12, r13, r14, r15, rdi\n push %\\r\n .endr\n"
    "  mov %rsp, host_stack(%rip)\n"
    "  mov %rdi, %r11\n"
    "  .set at, 0\n"
    "  .irp r, rdi, rsi, rdx, rcx, r8, r9, rax, r10\n mov at(%r11), %\\r\n .set at, at + 8\n .endr\n"
    "  .irp n, 0, 1, 2, 3, 4, 5, 6, 7\n movddup at(%r11), %xmm\\n\n .set at, at + 8\n .endr\n"
    "  .irp r, rbx, rbp, r12, r13, r14, r15\n mov at(%r11), %\\r\n .set at, at + 8\n .endr\n"
    "  .irp n, 8, 9, 10, 11, 12, 13, 14, 15\n movddup 56(%r11), %xmm\\n\n .endr\n"
    "  mov 288(%r11), %rsp\n"
    "  jmp *280(%r11)\n"
    "native_leave:\n" /* r11 is the stub's address */
    "  mov host_stack(%rip), %r10\n"
    "  mov (%r10), %r10\n"
    "  .set at, 0\n"
    "  .irp r, rdi, rsi, rdx, rcx, r8, r9, rax, r11\n mov %\\r, at(%r10)\n .set at, at + 8\n .endr\n"
    "  .irp n, 0, 1, 2, 3, 4, 5, 6, 7\n movq %xmm\\n, at(%r10)\n .set at, at + 8\n .endr\n"
    "  .irp r, rbx, rbp, r12, r13, r14, r15\n mov %\\r, at(%r10)\n .set at, at + 8\n .endr\n"
    "  mov %r11, 280(%r10)\n"
    "  mov %rsp, 288(%r10)\n"
    "  mov host_stack(%rip), %rsp\n"
    "  .irp r, rdi, r15, r14, r13, r12, rbp, rbx\n pop %\\r\n .endr\n"
    "  ret\n"
    ".popsection\n");
#elif defined(__aarch64__)
__asm__(
    ".local host_stack\n .comm host_stack, 8, 8\n"
    ".pushsection .text\n"
    ".macro preserved move, base\n"
    "  .irp r, x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, x29, d8, d9, d10, d11, d12, d13, d14, d15\n"
    "    \\move \\r, [\\base, at]\n .set at, at + 8\n .endr\n"
    ".endm\n"
    ".macro passed move, base\n"
    "  .set at, 0\n"
    "  .irp r, x0, x1, x2, x3, x4, x5, x6, x7, d0, d1, d2, d3, d4, d5, d6, d7\n"
    "    \\move \\r, [\\base, at]\n .set at, at + 8\n .endr\n"
    "  preserved \\move, \\base\n"
    ".endm\n"
    ".balign 4\n"
    "native_enter:\n"
    "  stp x0, x30, [sp, -176]!\n"
    "  .set at, 16\n preserved str, sp\n"
    "  adrp x16, host_stack\n mov x17, sp\n str x17, [x16, :lo12:host_stack]\n"
    "  mov x16, x0\n"
    "  passed ldr, x16\n"
    "  ldp x17, x30, [x16, 288]\n mov sp, x17\n"
    "  ldr x16, [x16, 280]\n br x16\n"
    "native_leave:\n" /* x17 is the stub's address */
    "  adrp x15, host_stack\n ldr x15, [x15, :lo12:host_stack]\n"
    "  ldr x16, [x15]\n"
    "  passed str, x16\n"
    "  str x17, [x16, 280]\n"
    "  mov x17, sp\n stp x17, x30, [x16, 288]\n"
    "  mov sp, x15\n"
    "  .set at, 16\n preserved ldr, sp\n"
    "  ldp x0, x30, [sp], 176\n"
    "  ret\n"
    ".popsection\n");
#else
#error "the harness runs on x86-64 and AArch64"
#endif
/* clang-format on */

typedef struct NativeCpu {
    Cpu cpu;
    MemoryMap map;
} NativeCpu;

/* A stub notes its own address and jumps through a slot that lies `to_slot` bytes ahead of it. */
static void write_stub(uint8_t *stub, uint32_t to_slot)
{
#if defined(__x86_64__)
    static const uint8_t lea_r11_then_jump[] = {0x4c, 0x8d, 0x1d, 0xf9, 0xff,
                                                0xff, 0xff, 0xff, 0x25};
    uint32_t displacement = to_slot - (uint32_t)(sizeof lea_r11_then_jump + sizeof displacement);
    memcpy(stub, lea_r11_then_jump, sizeof lea_r11_then_jump);
    memcpy(stub + sizeof lea_r11_then_jump, &displacement, sizeof displacement);
#else
    uint32_t adr_ldr_br[] = {0x10000011, 0x58000010 | (to_slot / 4 - 1) << 5, 0xd61f0200};
    memcpy(stub, adr_ldr_br, sizeof adr_ldr_br);
#endif
}

static void make_executable(Range range)
{
    CHECK(mprotect(machine_pointer(range.start), range.size, PROT_READ | PROT_EXEC) == 0);
    __builtin___clear_cache(machine_pointer(range.start), machine_pointer(range_end(range)));
}

static void native_unload(Cpu *cpu, Range image)
{
    (void)cpu;
    CHECK(mprotect(machine_pointer(image.start), image.size, PROT_READ | PROT_WRITE) == 0);
}

static void native_load(Cpu *cpu, Range image, const LinkPlan *plan)
{
    (void)cpu;
    (void)plan;
    make_executable(image);
}

static Stop native_resume(Cpu *cpu, Registers *registers)
{
    const MemoryMap *map = &((NativeCpu *)cpu)->map;
    Containment limits = {.code = map->code.start, .code_size = map->code.size};
    if (cpu->fuel != UNLIMITED_FUEL)
        limits.seconds = LEAST_SECONDS + (double)cpu->fuel * SECONDS_PER_BLOCK;
    Crash crash;
    if (contain(limits, native_enter, registers, &crash))
        return (Stop){STOP_AT_STUB};
    registers->pc = crash.pc;
    if (crash.timed_out)
        return (Stop){STOP_OUT_OF_FUEL};
    if (crash.signal == SIGILL || crash.signal == SIGTRAP || crash.signal == SIGABRT)
        return (Stop){STOP_TRAP};
    return (Stop){crash.signal == SIGFPE ? STOP_ARITHMETIC : STOP_BAD_ACCESS, crash.address};
}

static void native_close(Cpu *cpu)
{
    free(cpu);
}

Cpu *native_cpu_open(const MemoryMap *map)
{
    uint8_t *stubs = machine_pointer(map->stubs.start);
    uint32_t slot = (STUB_COUNT - 1) * STUB_SIZE;
    for (uint32_t offset = 0; offset < slot; offset += STUB_SIZE)
        write_stub(stubs + offset, slot - offset);
    void (*leave)(void) = native_leave;
    memcpy(stubs + slot, &leave, sizeof leave);
    make_executable(map->stubs);
    contain_claim_signals();

    NativeCpu *native = heap_alloc(sizeof *native);
    native->cpu = (Cpu){UNLIMITED_FUEL, native_unload, native_load, native_resume, native_close};
    native->map = *map;
    return &native->cpu;
}
