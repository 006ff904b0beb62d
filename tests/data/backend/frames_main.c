/* Unwinds from inside frames.c to `call_frames`, whose registers must then be as it left them. On
 * x86-64 that is done at every instruction, by the trap flag. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unwind.h>

long probe(void *unused);
void call_frames(void);
extern const char came_back[];

/* Each saved register holds its own DWARF number during the call. */
#if defined(__x86_64__)
static const int saved[] = {3, 6, 12, 13, 14, 15};
__asm__(".globl came_back\n.text\ncall_frames: .cfi_startproc\n.cfi_undefined rip\n"
        ".irp r, rbx, rbp, r12, r13, r14, r15\npush %\\r\n.endr\n"
        "mov $3, %ebx\nmov $6, %ebp\n.irp n, 12, 13, 14, 15\nmov $\\n, %r\\n\n.endr\n"
        "mov $5, %edi\npush %rax\npushf\norl $0x100, (%rsp)\npopf\ncall frames\n"
        "came_back: movl $0, stepping(%rip)\npushf\nandl $~0x100, (%rsp)\npopf\npop %rax\n"
        ".irp r, r15, r14, r13, r12, rbp, rbx\npop %\\r\n.endr\nret\n.cfi_endproc");
#else
static const int saved[] = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 72, 73};
__asm__(".globl came_back\n.text\ncall_frames: .cfi_startproc\n.cfi_undefined x30\n"
        ".irp r, x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, x29, x30, d8, d9\n"
        "str \\r, [sp, -16]!\n.endr\n"
        ".irp n, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29\nmov x\\n, \\n\n.endr\n"
        "mov x0, 72\nfmov d8, x0\nmov x0, 73\nfmov d9, x0\nmov x0, 5\nbl frames\ncame_back:\n"
        ".irp r, d9, d8, x30, x29, x28, x27, x26, x25, x24, x23, x22, x21, x20, x19\n"
        "ldr \\r, [sp], 16\n.endr\nret\n.cfi_endproc");
#endif

volatile int stepping = 1;
static int checks;

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *found)
{
    if (_Unwind_GetIP(context) != (_Unwind_Ptr)came_back)
        return _URC_NO_REASON;
    *(int *)found = 1;
    for (size_t i = 0; i < sizeof saved / sizeof *saved; i++)
        *(int *)found &= _Unwind_GetGR(context, saved[i]) == (_Unwind_Word)saved[i];
    return _URC_END_OF_STACK;
}

static void check(int signal_number)
{
    int found = 0;
    if (signal_number && !stepping)
        return;
    _Unwind_Backtrace(visit, &found); /* NOLINT(bugprone-signal-handler): it is what is tested */
    if (!found)
        _Exit(1);
    checks++;
}

long probe(void *unused)
{
    (void)unused;
#if !defined(__x86_64__)
    check(0);
#endif
    return 0;
}

int main(void)
{
    signal(SIGTRAP, check);
    call_frames();
    printf("%d\n", checks);
}
