/* The AArch64 target: what its selector hands to its encoder, and what their files share.
 *
 * Nearly every instruction is one word that is complete but for its registers, so the selector
 * encodes it and the encoder only fills those in. x16 and x17 belong to the encoder. */
#ifndef ASSAY_BACKEND_AARCH64_AARCH64_H
#define ASSAY_BACKEND_AARCH64_AARCH64_H

#include "optimizer/backend/aarch64/encoding.h"
#include "optimizer/backend/emit.h"
#include "optimizer/backend/select.h"

/* In a MIR_LOAD, `variant` may be A64_LOAD_SIGNED_32 or A64_LOAD_SIGNED_64. With an index, the
 * `condition` of any access is an IndexKind. */
enum {
    /* `variant` is the word. The operands fill, in order, the RegisterFields in `condition`. */
    A64_MIR_WORD = MIR_FIRST_TARGET_OPCODE,
    A64_MIR_BRANCH,        /* `variant` is a b.cond, or a cbz or tbz on the operand */
    A64_MIR_STORE_ZERO,    /* address */
    A64_MIR_THREAD_LOCAL,  /* def: the address of object symbol `id`; `variant` if local exec */
    A64_MIR_ALLOCATE,      /* def, bytes */
    A64_MIR_COPY_ARGUMENT, /* temporary, source: `immediate` bytes, to the outgoing `offset` */
    A64_MIR_UPDATE,        /* old value, address, operand; see atomics.c for these two */
    A64_MIR_COMPARE_SWAP,  /* old value, address, expected, new */
};

typedef enum RegisterField { FIELD_D = 1, FIELD_N = 2, FIELD_M = 4, FIELD_A = 8 } RegisterField;
typedef enum IndexKind { INDEX_64, INDEX_UNSIGNED_32, INDEX_SIGNED_32 } IndexKind;

/* The register save area of a variadic function holds q0 to q7, then x0 to x7. */
enum {
    A64_ARGUMENT_REGISTERS = 8,
    A64_SAVED_VECTORS_SIZE = 16 * A64_ARGUMENT_REGISTERS,
    A64_SAVE_AREA_SIZE = A64_SAVED_VECTORS_SIZE + 8 * A64_ARGUMENT_REGISTERS,
};

/* Selection */

/* In place of a Vreg: register 31, which is zero or, in some instructions, the stack pointer. */
#define REGISTER_31 UINT32_MAX

/* A field whose register is NO_VREG stays as `word` has it. */
void a64_word(Selector *s, Encoding word, Vreg d, Vreg n, Vreg m, Vreg a);
/* For an instruction that also reads its destination, which holds `initial` beforehand. */
void a64_update(Selector *s, Encoding word, Vreg d, Vreg initial, Vreg n, Vreg m);
/* For one that reads the condition flags. */
void a64_conditional(Selector *s, Encoding word, Vreg d, Vreg n, Vreg m);

static inline void a64_unary(Selector *s, Encoding word, Vreg d, Vreg n)
{
    a64_word(s, word, d, n, NO_VREG, NO_VREG);
}

static inline void a64_binary(Selector *s, Encoding word, Vreg d, Vreg n, Vreg m)
{
    a64_word(s, word, d, n, m, NO_VREG);
}

/* The register of operand `index` of `v`. */
static inline Vreg a64_input(Selector *s, Value v, uint32_t index)
{
    return select_reg(s, operand(s->f, v, index));
}

static inline Encoding a64_width(Type t)
{
    return scalar_bits(t) == 64 ? A64_WIDE : 0;
}

static inline bool a64_is_number(const Selector *s, Value v, int64_t number)
{
    int64_t immediate;
    return select_immediate(s, v, &immediate) && immediate == number;
}

/* Only for a field in which register 31 is zero. */
static inline Vreg a64_reg_or_zero(Selector *s, Value v)
{
    return a64_is_number(s, v, 0) ? REGISTER_31 : select_reg(s, v);
}

/* integers.c */
void a64_select_integer(Selector *s, Value v);
/* `kind` is A64_SUBTRACT, A64_SET_FLAGS, both or neither. */
void a64_add(Selector *s, Encoding kind, Vreg d, Value x, Value y);
/* `kind` is A64_OR, A64_XOR, A64_TEST or 0. */
void a64_logical(Selector *s, Encoding kind, Vreg d, Value x, Value y);
/* An immediate, or something that an addition can shift or extend for nothing. */
bool a64_folds_as_second(const Selector *s, Value v);
/* The i32 that the i64 `v` extends, if it is worth extending again here; else NO_VALUE. */
Value a64_extension_source(const Selector *s, Value v, bool *is_signed);
Vreg a64_select_extended(Selector *s, Value v, bool is_signed);

/* conditions.c */
/* Sets the flags, so that the result holds exactly when the i1 `v` is true. */
A64Condition a64_select_condition(Selector *s, Value v);
void a64_set_if(Selector *s, A64Condition condition, Vreg d);
/* `v` combines or inverts comparisons, and its flags can be had without their registers. */
bool a64_joins_conditions(const Selector *s, Value v);
/* Selects an add or sub of a condition as 0 or 1; false if `v` is none. */
bool a64_select_conditional_step(Selector *s, Value v);
void a64_select_select(Selector *s, Value v);
void a64_select_overflow(Selector *s, Value v);
void a64_select_branch(Selector *s, Value condition);

/* memory.c */
/* `sign` is 0, A64_LOAD_SIGNED_32 or A64_LOAD_SIGNED_64. */
void a64_load(Selector *s, Vreg d, Value load, Encoding sign);
void a64_select_memory(Selector *s, Value v);
void a64_select_argument_copy(Selector *s, Vreg source, uint32_t offset, uint32_t size);

/* atomics.c */
bool a64_update_is_supported(const Func *f, Value v);
void a64_select_atomic(Selector *s, Value v);
void a64_emit_atomic(Emitter *e, const MirInst *inst);

/* vectors.c, which has scalar floats too */
bool a64_vector_unit_selects(Func *f, Value v);
void a64_select_in_vector_unit(Selector *s, Value v);

/* intrinsics.c */
void a64_select_intrinsic(Selector *s, Value v);

/* shuffles.c */
void a64_select_shuffle(Selector *s, Value v);

/* Encoding */

/* encode.c */
void a64_put(Emitter *e, Encoding word);
/* to = from + amount; either may be the stack pointer. */
void a64_put_add(Emitter *e, uint32_t to, uint32_t from, int64_t amount);
void a64_put_number(Emitter *e, uint32_t to, uint64_t value);
void a64_put_page(Emitter *e, uint32_t to, RelocationKind kind, ObjectSymbolId id, int64_t addend);
/* Branches to the word `words` away from this one. */
void a64_put_local_branch(Emitter *e, A64Condition condition, int32_t words);
void a64_emit(Emitter *e, const MirInst *inst);
void a64_emit_move(Emitter *e, Register to, Register from);
void a64_emit_constant(Emitter *e, Register to, const MirConstant *constant, bool keep_flags);

/* access.c */
typedef struct A64Address {
    uint32_t base;
    int64_t offset;
} A64Address;

/* `direction` is 0 to store, A64_LOAD, or one of the signed loads. */
void a64_put_access(Emitter *e, Encoding direction, Register r, uint32_t size, A64Address at);
/* The symbol and addend must be aligned to `size`. */
void a64_put_symbol_access(Emitter *e, Encoding direction, Register r, uint32_t size,
                           ObjectSymbolId id, int64_t addend);
/* `index` has the fields of the index register, its extension and its scaling. */
void a64_put_indexed(Emitter *e, Encoding direction, Register r, uint32_t size, uint32_t base,
                     Encoding index);
Encoding a64_pair(Encoding form, Register first, Register second, uint32_t size, A64Address at);
void a64_emit_access(Emitter *e, const MirInst *inst);
/* Folds `word` into the access before it, if it only advances that access's base. */
bool a64_fold_advance(Emitter *e, Encoding word);
void a64_emit_spill(Emitter *e, uint32_t offset, Register from, uint32_t size);
void a64_emit_reload(Emitter *e, Register to, uint32_t offset, uint32_t size);

/* frame.c */
A64Address a64_frame_location(const Emitter *e, int64_t offset);
/* Of an instruction whose address is in the frame or in an argument area. */
A64Address a64_stack_location(const Emitter *e, const MirInst *inst);
void a64_emit_prologue(Emitter *e);
void a64_emit_epilogue(Emitter *e);
void a64_emit_landing_pad(Emitter *e, bool is_entry);
void a64_emit_allocate(Emitter *e, Register to, Register bytes);
void a64_emit_argument_copy(Emitter *e, const MirInst *inst);

/* branches.c */
uint32_t a64_branch_size(const Emitter *e, Branch branch, int64_t distance);
void a64_write_branch(const Emitter *e, uint8_t *out, Branch branch, int64_t distance,
                      uint32_t size);
void a64_write_padding(uint8_t *out, uint32_t size);

#endif
