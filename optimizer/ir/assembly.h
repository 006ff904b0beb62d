/* Inline assembly. As in LLVM it is a callee: a declared function with SYMBOL_ASSEMBLY, whose name
 * is its text, `asm sideeffect "TEMPLATE", "CONSTRAINTS"`. So passes and proofs treat any of it as
 * an unknown call. To be run or compiled, it must consist of the instructions in assembly.def. */
#ifndef ASSAY_IR_ASSEMBLY_H
#define ASSAY_IR_ASSEMBLY_H

#include "optimizer/ir/inst.h"

typedef struct AsmInstruction {
    Architecture architecture;
    const char *text;
    const char *bytes;
    uint8_t length;
    uint8_t reads; /* a bit for each integer register, by its hardware number */
    uint8_t writes;
    bool traps;
} AsmInstruction;

/* Row ASM_EMPTY has no bytes. */
enum { ASM_EMPTY = 0, ASM_REGISTERS = 4 };
extern const AsmInstruction asm_instructions[];

/* Values are numbered: 0 is an arbitrary one, the call's arguments follow as its operands do, and
 * then the 64-bit results of each step, by ascending register. */
typedef uint32_t AsmValue;

typedef struct AsmStep {
    uint32_t instruction;
    AsmValue inputs[ASM_REGISTERS]; /* by ascending register */
} AsmStep;

typedef struct AsmOutput {
    AsmValue value;
    AsmValue address; /* where it is stored; 0 if it is the call's next result */
} AsmOutput;

/* What the assembly does, with its constraints and registers resolved. */
typedef struct AsmPlan {
    VEC(AsmStep) steps;
    VEC(AsmOutput) outputs;
    uint32_t value_count;
    const char *unsupported; /* if not NULL, the rest means nothing */
} AsmPlan;

static inline bool call_is_assembly(const Func *f, Value v)
{
    return module_symbol(f->module, call_callee(f, v))->flags & SYMBOL_ASSEMBLY;
}

/* ARCH_UNSTATED accepts the instructions of either target. */
AsmPlan assembly_plan(const Func *f, Value call, Architecture architecture, Arena *arena);

/* A call has one result, or a struct of them. */
static inline Type assembly_result_type(const Func *f, Value call, uint32_t index)
{
    Type t = value_type(f, call);
    return type_kind(f->module, t) == KIND_STRUCT ? type_member(f->module, t, index) : t;
}

#endif
