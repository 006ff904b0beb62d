/* Everything that the shared stages need to know about a processor and its calling convention.
 * A target's selector works through select.h, and its encoder through emit.h. */
#ifndef ASSAY_BACKEND_TARGET_H
#define ASSAY_BACKEND_TARGET_H

#include "optimizer/backend/legalize/legalize.h"
#include "optimizer/backend/mir.h"

typedef struct Selector Selector;
typedef struct Emitter Emitter;

typedef struct RegisterList {
    const Register *items;
    uint32_t count;
} RegisterList;

#define REGISTER_LIST(array) \
    { \
        array, COUNT_OF(array) \
    }

/* Arguments take the next register of their class, and then 8 bytes of stack each (a vector, 16
 * aligned bytes). The fields say where conventions differ. */
typedef struct Convention {
    RegisterList integer_arguments;
    RegisterList vector_arguments;
    RegisterList integer_results;
    RegisterList vector_results;
    RegisterSet callee_saved;
    /* Callee-saved in their low 8 bytes only, so no VREG_VECTOR survives a call there. */
    RegisterSet half_saved;
    Register result_address; /* for sret; NO_REGISTER if it is an ordinary argument */
    Register vector_count;   /* tells a variadic callee how many it got; or NO_REGISTER */
    Register tail_callee; /* for an indirect tail call: no argument, and no epilogue touches it */
    bool even_pairs;      /* an i128 starts at an even register */
    bool whole_arrays;    /* an array goes wholly in registers or wholly on the stack */
    /* Once such a value has gone to the stack, the registers that it left stay unused. */
    bool stack_closes_registers;
} Convention;

/* A conditional branch, or with no `inst` a jump, whose distance is not known until layout. */
typedef struct Branch {
    const MirInst *inst;
    bool inverted; /* taken when the condition fails */
} Branch;

/* What unwind tables say of every function. */
typedef struct Unwinding {
    uint32_t (*dwarf_number)(Register r);
    Register stack_pointer;
    uint8_t return_column;
    uint8_t pushed_by_call; /* the size of a return address on the stack, or 0 */
} Unwinding;

typedef struct Target {
    LegalTarget legal; /* the driver fills `features` and `thread_locals` */
    Convention convention;
    Unwinding unwinding;
    /* The function that finds a thread-local variable, or NULL if descriptors do. */
    const char *thread_resolver;
    /* Those that the allocator may use. It prefers low numbers, all else being equal. */
    RegisterSet allocatable;
    /* Leaves `allocatable` in a function that has or preserves one; or NO_REGISTER. */
    Register frame_pointer;
    uint32_t function_align;
    /* Padding keeps an inner loop in as few lines of this size as it can; 1 for no padding. */
    uint32_t fetch_line;
    /* Two branches cost less than one on two compares joined. */
    bool splits_conditions;
    /* One instruction jumps to an address in a table, so a table in a loop is worth relocating. */
    bool jumps_through_memory;
    /* One instruction adds an index that is shifted by any amount. */
    bool adds_shifted;

    /* Either may be NULL. The second runs just before selection: see MirFunc.doubled. */
    void (*rewrite_before_legalizing)(Func *f);
    void (*double_vectors)(Func *f, IdMap *doubled, Arena *arena);

    /* Emits `v`, whose result is needed or which has effects. The shared selector keeps for
     * itself: phi, freeze, expect, trunc (but to i1), ptrtoint, inttoptr, bitcast, parts and joins,
     * static alloca, lifetime markers, call, trap and every terminator. */
    void (*select)(Selector *s, Value v);
    /* Emits instructions that end in a branch, to be taken if the i1 `condition` is true. */
    void (*select_branch)(Selector *s, Value condition);
    /* A register that holds the integer `v`, of at most 16 bits, extended to 32 bits or more. */
    Vreg (*select_extended)(Selector *s, Value v, bool is_signed);
    /* Emits a copy of a byval argument that is too long to unroll, to BASE_OUTGOING + offset. */
    void (*select_argument_copy)(Selector *s, Vreg source, uint32_t offset, uint32_t size);
    /* Whether the code for `v`, an i32 instruction that `select` handles, zeroes bits 32 to 63. */
    bool (*zeroes_upper_half)(const Func *f, Value v);

    /* For a frame of less than half STACK_PROBE_INTERVAL, with no dynamic part and no register
     * save area, it may come in mid-function and must leave every allocatable register alone. */
    void (*emit_prologue)(Emitter *e);
    void (*emit_epilogue)(Emitter *e);
    /* Marks the start of a function, or a place that a jump table leads to, as a target. */
    void (*emit_landing_pad)(Emitter *e, bool is_entry);
    /* Any instruction but MIR_ENTRY, MIR_JUMP and conditional branches. */
    void (*emit)(Emitter *e, const MirInst *inst);
    /* The allocator's own moves, which keep the condition flags. A move stays in one class of
     * register; `offset` is in the frame; `size` is a vreg_size. */
    void (*emit_move)(Emitter *e, Register to, Register from);
    void (*emit_spill)(Emitter *e, uint32_t offset, Register from, uint32_t size);
    void (*emit_reload)(Emitter *e, Register to, uint32_t offset, uint32_t size);
    void (*emit_constant)(Emitter *e, Register to, const MirConstant *constant, bool keep_flags);
    /* `distance` is from the branch's first byte to its target. Its size must not fall as the
     * distance grows. `write_branch` fills `size` bytes: the answer for this or a longer one. */
    uint32_t (*branch_size)(const Emitter *e, Branch branch, int64_t distance);
    void (*write_branch)(const Emitter *e, uint8_t *out, Branch branch, int64_t distance,
                         uint32_t size);
    void (*write_padding)(uint8_t *out, uint32_t size);
} Target;

extern const Target target_x86_64;
extern const Target target_aarch64;

#endif
