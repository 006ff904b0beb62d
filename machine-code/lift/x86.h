/* What the families of x86-64 instructions share. Each family is a table with a row for each
 * mnemonic, and a function for each page of the manual. */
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
} X86Form;

struct X86Instruction {
    Lifter *l;
    const cs_insn *decoded;
    const cs_x86_op *operands; /* the destination first */
    uint32_t operand_count;
    const X86Form *form;
    Value address; /* once it has been asked for */
    bool is_refused;
};

/* Each ends with a row of zeros. */
extern const X86Form x86_integer_forms[], x86_vector_forms[], x86_float_forms[];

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
/* The low bits of a register of either class, of an immediate or of memory. */
Value x86_read(X86Instruction *x, uint32_t index, Type t);
/* To a general register or to memory, which is as wide as the value. */
void x86_write(X86Instruction *x, uint32_t index, Value value);
Value x86_register(Lifter *l, uint32_t number, Type t);
void x86_set_register(Lifter *l, uint32_t number, Value value);
/* An operand in memory must be aligned. */
VectorValue x86_read_vector(X86Instruction *x, uint32_t index);
void x86_write_vector(X86Instruction *x, VectorValue vector);
void x86_set_conditions(Lifter *l, Conditions conditions, Value result);

#endif
