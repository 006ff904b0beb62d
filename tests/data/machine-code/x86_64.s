# See by-hand.ll.
.intel_syntax noprefix
.macro function name, lines:vararg
.globl \name
.type \name, @function
\name:
    .irp line, \lines
        \line
    .endr
    ret
.size \name, . - \name
.endm

function right_identity, "lea eax, [rdi + 1]", "dec eax"
function right_saves_register, "push rbx", "mov ebx, edi", "call take", "mov eax, ebx", "pop rbx"
function right_global, "mov [rip + counter], edi"
function wrong_on_one_input, "imul ecx, edi, 0x9e3779b1", "xor eax, eax", "cmp ecx, 0x5bd1e995", "cmovne eax, edi"
function wrong_clobbers_register, "mov r12d, edi", "mov eax, edi"
function wrong_stack_pointer, "mov eax, edi", "push qword ptr [rsp]"
function wrong_trusts_high_bits, "mov rax, rdi"
function wrong_value_across_call, "push rax", "call take", "mov eax, edi", "pop rcx"
function wrong_misaligned_call, "call take"
function wrong_global, "mov [rip + other], edi"
function wrong_wider_store, "mov [rdi], si"
function unproved_writes_callers_frame, "mov [rsp + 8], edi", "mov eax, edi"
function unproved_keeps_value_below_stack, "mov [rsp - 136], edi", "mov eax, [rsp - 136]"
function right_indexes_local, "sub rsp, 200", "mov [rsp], rsi", "mov al, [rsp + rdi]", "add rsp, 200"
function unproved_reads_released_local, "sub rsp, 200", "mov [rsp], rsi", "add rdi, rsp", "add rsp, 200", "mov al, [rdi]"
function unproved_takes_frame_back, "sub rsp, 200", "mov [rsp], rsi", "add rsp, 200", "sub rsp, 200", "mov al, [rsp + rdi]", "add rsp, 200"
function unproved_reads_far_below, "mov eax, [rsp - 4000]", "mov eax, edi"
function unproved_without_red_zone, "mov [rsp - 8], edi", "mov eax, [rsp - 8]"
function unproved_overlapping_global, "mov [rip + twin], edi"
function unproved_bypasses_weak, "mov [rip + .Lweak], edi"
function unproved_lost_global, "mov [rip + lost], edi"
function unproved_altered_pointee, "mov [rip + to_altered], edi"
function unsupported_instruction, "crc32 ecx, edi", "mov eax, edi"

.data
.globl counter, other
.balign 4
counter: .long 0
.size counter, 4
other: .long 0
.size other, 4
.globl twin, overlapping_twin
twin:
overlapping_twin: .long 0
.size twin, 4
.size overlapping_twin, 4
.weak weak
weak:
.Lweak: .long 0
.size weak, 4
.globl altered, to_altered
.balign 8
to_altered: .quad altered
.size to_altered, 8
altered: .long 8
.size altered, 4
