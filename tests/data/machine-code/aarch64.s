// See by-hand.ll.
.arch_extension crc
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

function right_identity, "add w1, w0, 1", "sub w0, w1, 1"
function right_saves_register, "stp x19, x30, [sp, -16]!", "mov w19, w0", "bl take", "mov w0, w19", "ldp x19, x30, [sp], 16"
function right_global, "adrp x1, counter", "str w0, [x1, :lo12:counter]"
function wrong_on_one_input, "mov w1, 0x79b1", "mul w1, w0, w1", "cmp w1, 0x995", "csel w0, w0, wzr, ne"
function wrong_clobbers_register, "fmov s9, w0"
function wrong_stack_pointer, "sub sp, sp, 16"
function wrong_trusts_high_bits, nop
function wrong_value_across_call, "str x30, [sp, -16]!", "mov w9, w0", "bl take", "mov w0, w9", "ldr x30, [sp], 16"
function wrong_misaligned_call, "str x30, [sp, -16]!", "sub sp, sp, 8", "bl take", "add sp, sp, 8", "ldr x30, [sp], 16"
function wrong_global, "adrp x1, other", "str w0, [x1, :lo12:other]"
function wrong_wider_store, "strh w1, [x0]"
function unproved_writes_callers_frame, "str w0, [sp]"
function unproved_keeps_value_below_stack, "str w0, [sp, -16]", "ldr w0, [sp, -16]"
function right_indexes_local, "str x1, [sp, -16]!", "ldrb w0, [sp, x0]", "add sp, sp, 16"
function unproved_reads_released_local, "str x1, [sp, -16]!", "add x0, sp, x0", "add sp, sp, 16", "ldrb w0, [x0]"
function unproved_takes_frame_back, "str x1, [sp, -16]!", "add sp, sp, 16", "sub sp, sp, 16", "ldrb w0, [sp, x0]", "add sp, sp, 16"
function unproved_reads_far_below, "ldr w1, [sp, -200]"
function unproved_without_red_zone, "str w0, [sp, -8]", "ldr w0, [sp, -8]"
function unproved_overlapping_global, "adrp x1, twin", "str w0, [x1, :lo12:twin]"
function unproved_bypasses_weak, "adrp x1, .Lweak", "str w0, [x1, :lo12:.Lweak]"
function unproved_lost_global, "adrp x1, lost", "str w0, [x1, :lo12:lost]"
function unproved_altered_pointee, "adrp x1, to_altered", "str w0, [x1, :lo12:to_altered]"
function unsupported_instruction, "crc32w w1, w1, w0"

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
