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

_Static_assert(offsetof(Registers, vectors) == 256 && offsetof(Registers, pc) == 768,
               "the assembly below uses these offsets");

void native_enter(void *registers);
void native_leave(void);

/* clang-format off */
#if defined(__x86_64__)
#define EACH_VECTOR "  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
#define EACH_LOW "  .set at, 0\n .irp r, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10\n"
#define EACH_HIGH "  .irp n, 12, 13, 14, 15\n"
__asm__(
    ".local host_stack\n .comm host_stack, 8, 8\n"
    ".local passing\n .comm passing, 8, 8\n"
    ".pushsection .text\n"
    "native_enter:\n"
    "  .irp r, rbx, rbp, r12, r13, r14, r15, rdi\n push %\\r\n .endr\n"
    "  mov %rsp, host_stack(%rip)\n"
    "  mov %rdi, %r11\n"
    "  mov 768(%r11), %rax\n mov %rax, passing(%rip)\n"
    EACH_VECTOR "movups 256 + 16 * \\n(%r11), %xmm\\n\n .endr\n"
    EACH_LOW "mov at(%r11), %\\r\n .set at, at + 8\n .endr\n"
    EACH_HIGH "mov 8 * \\n(%r11), %r\\n\n .endr\n"
    "  mov 88(%r11), %r11\n"
    "  jmp *passing(%rip)\n"
    "native_leave:\n" /* r11 is the stub's address */
    "  mov %r11, passing(%rip)\n"
    "  mov host_stack(%rip), %r11\n"
    "  mov (%r11), %r11\n"
    EACH_VECTOR "movups %xmm\\n, 256 + 16 * \\n(%r11)\n .endr\n"
    EACH_LOW "mov %\\r, at(%r11)\n .set at, at + 8\n .endr\n"
    EACH_HIGH "mov %r\\n, 8 * \\n(%r11)\n .endr\n"
    "  mov passing(%rip), %rax\n mov %rax, 768(%r11)\n"
    "  mov host_stack(%rip), %rsp\n"
    "  .irp r, rdi, r15, r14, r13, r12, rbp, rbx\n pop %\\r\n .endr\n"
    "  cld\n"
    "  ret\n"
    ".popsection\n");
#elif defined(__aarch64__)
__asm__(
    ".local host_stack\n .comm host_stack, 8, 8\n"
    ".pushsection .text\n"
    ".macro preserved move\n"
    "  .set at, 16\n"
    "  .irp r, x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, x29, d8, d9, d10, d11, d12, d13, d14, d15\n"
    "    \\move \\r, [sp, at]\n .set at, at + 8\n .endr\n"
    ".endm\n"
    ".macro all move\n"
    "  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30\n"
    "    \\move x\\n, [x16, 8 * \\n]\n \\move q\\n, [x16, 256 + 16 * \\n]\n .endr\n"
    "  .irp n, 16, 17, 31\n \\move q\\n, [x16, 256 + 16 * \\n]\n .endr\n"
    ".endm\n"
    ".balign 4\n"
    "native_enter:\n"
    "  stp x0, x30, [sp, -176]!\n"
    "  preserved str\n"
    "  adrp x16, host_stack\n mov x17, sp\n str x17, [x16, :lo12:host_stack]\n"
    "  mov x16, x0\n"
    "  all ldr\n"
    "  ldr x17, [x16, 248]\n mov sp, x17\n ldr x17, [x16, 136]\n"
    "  ldr x16, [x16, 768]\n br x16\n"
    "native_leave:\n" /* x17 is the stub's address */
    "  adrp x16, host_stack\n ldr x16, [x16, :lo12:host_stack]\n ldr x16, [x16]\n"
    "  all str\n"
    "  str x17, [x16, 768]\n"
    "  mov x17, sp\n str x17, [x16, 248]\n"
    "  adrp x16, host_stack\n ldr x16, [x16, :lo12:host_stack]\n mov sp, x16\n"
    "  preserved ldr\n"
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
    if (crash.signal == SIGILL)
        return (Stop){STOP_UNKNOWN_INSTRUCTION};
    if (crash.signal == SIGTRAP || crash.signal == SIGABRT)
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
