/* What the families of x86-64 instructions share. Each family is a table with a row for each
 * mnemonic, and a function for each page of the manual.
 *
 * Most of AVX is SSE with a source apart from the destination, done to each 128-bit *part* of its
 * registers. So one function serves both: it is called for each part, and reading operand 0 as a
 * vector gives that source. */
#ifndef ASSAY_MACHINE_CODE_LIFT_X86_H
#define ASSAY_MACHINE_CODE_LIFT_X86_H

#include "machine-code/lift/lifter.h"

typedef struct X86Instruction X86Instruction;

typedef struct X86Form {
    x86_insn id;
    void (*lift)(X86Instruction *x);
    uint32_t how; /* an Op or a Predicate, unless the function says otherwise */
    Type lane;
    uint32_t variant;
    x86_insn avx_id;
    bool crosses_parts; /* the function is called once */
} X86Form;

#define X86_AVX_ROW(name, ...) \
    { \
        X86_INS_INVALID, __VA_ARGS__, .avx_id = X86_INS_V##name \
    }
#define X86_SSE_ROW(name, ...) \
    { \
        X86_INS_##name, __VA_ARGS__, .avx_id = X86_INS_V##name \
    }

enum { X86_MAX_PARTS = 2, X86_PART_BITS = 128, X86_PART_BYTES = 16, X86_REGISTER_COUNT = 16 };

struct X86Instruction {
    Lifter *l;
    const cs_insn *decoded;
    const cs_x86_op *operands; /* the destination first */
    uint32_t operand_count;
    const X86Form *form;
    const cs_x86_op *source; /* the destination, unless AVX names another */
    uint32_t part, part_count;
    VectorValue results[X86_MAX_PARTS]; /* the register changes once all parts are done */
    Value address;                      /* once it has been asked for */
    bool is_avx;
    bool is_wide; /* REX.W or VEX.W */
    bool is_refused;
};

/* Each ends with a row of zeros. */
extern const X86Form x86_integer_forms[], x86_vector_forms[], x86_float_forms[], x86_avx_forms[];

static inline Type x86_type(const X86Instruction *x, uint32_t index)
{
    return 8U * x->operands[index].size;
}

static inline bool x86_is_memory(const X86Instruction *x, uint32_t index)
{
    return x->operands[index].type == X86_OP_MEM;
}

static inline bool x86_is_vector(const X86Instruction *x, uint32_t index)
{
    const cs_x86_op *operand = &x->operands[index];
    return operand->type == X86_OP_REG && operand->reg >= X86_REG_XMM0 &&
           operand->reg <= X86_REG_XMM15;
}

/* The last operand. */
static inline uint32_t x86_control_byte(const X86Instruction *x)
{
    return (uint8_t)x->operands[x->operand_count - 1].imm;
}

Value x86_effective_address(X86Instruction *x, uint32_t index);
/* The low bits of a register of either class, of an immediate or of memory. For the upper part of
 * a result, the bits that follow those. */
Value x86_read(X86Instruction *x, uint32_t index, Type t);
/* To a general register or to memory, which is as wide as the value. */
void x86_write(X86Instruction *x, uint32_t index, Value value);
Value x86_register(Lifter *l, uint32_t number, Type t);
void x86_set_register(Lifter *l, uint32_t number, Value value);
void x86_set_conditions(Lifter *l, Conditions conditions, Value result);

/* Vector operands (x86_parts.c) */

/* Runs the function of `given->form`, which is of SSE or AVX. */
void x86_lift_parts(X86Instruction *given);
VectorValue *x86_register_part(Lifter *l, uint32_t number, uint32_t part);
VectorValue *x86_operand_part(X86Instruction *x, const cs_x86_op *operand, uint32_t part);
Value x86_address_plus(X86Instruction *x, uint32_t index, uint32_t bytes);
/* Without AVX, an operand in memory must be aligned. */
VectorValue x86_read_part(X86Instruction *x, uint32_t index, uint32_t part);

static inline VectorValue x86_read_vector(X86Instruction *x, uint32_t index)
{
    return x86_read_part(x, index, x->part);
}

static inline void x86_write_vector(X86Instruction *x, VectorValue vector)
{
    x->results[x->part] = vector;
}

/* What a VEX prefix says, if the instruction starts with one. */
typedef struct X86Vex {
    bool is_present;
    bool is_wide;
    bool is_long;      /* 256 bits */
    uint32_t selector; /* stands for no prefix, 66, F3 or F2 */
} X86Vex;

X86Vex x86_vex(const cs_insn *instruction);

#endif
