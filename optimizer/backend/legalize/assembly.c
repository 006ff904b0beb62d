/* Inline assembly becomes one OP_INSTRUCTION for each of its steps, and plain copies. */
#include "optimizer/ir/assembly.h"
#include "optimizer/backend/legalize/lowering.h"

/* What a register that holds `x` holds as a `t`. */
static Value reinterpreted(Legalizer *z, Type t, Value x)
{
    if (x == NO_VALUE)
        return const_zero(z->f, t);
    Type from = type_of(z, x);
    if (from == t)
        return x;
    x = cast(z, from == TYPE_PTR ? OP_PTRTOINT : OP_BITCAST, type_int(scalar_bits(from)), x);
    x = resize(z, type_int(scalar_bits(t)), x, false);
    return cast(z, t == TYPE_PTR ? OP_INTTOPTR : OP_BITCAST, t, x);
}

/* Programs use an empty template to have a value computed. */
static void keep_computed(Legalizer *z, Value x)
{
    if (value_is_constant(z->f, x))
        return;
    if (type_is_legal(z->m, type_of(z, x)))
        legal_emit_final(z, (FoldOperation){OP_INSTRUCTION, .aux = ASM_EMPTY}, &x, 1);
    else
        for (uint32_t i = 0; i < legal_piece_count(z->m, type_of(z, x)); i++)
            keep_computed(z, legal_piece(z, x, i));
}

/* Returns the number of the next value. */
static AsmValue emit_step(Legalizer *z, const AsmStep *step, Value *values, AsmValue next)
{
    const AsmInstruction *instruction = &asm_instructions[step->instruction];
    uint32_t reads = (uint32_t)__builtin_popcount(instruction->reads);
    uint32_t writes = (uint32_t)__builtin_popcount(instruction->writes);
    Value inputs[ASM_REGISTERS];
    for (uint32_t i = 0; i < reads; i++)
        inputs[i] = reinterpreted(z, TYPE_I64, values[step->inputs[i]]);
    Type t = writes ? type_array(z->m, TYPE_I64, writes) : TYPE_VOID;
    Value v = legal_emit_final(z, (FoldOperation){OP_INSTRUCTION, t, .aux = step->instruction},
                               inputs, reads);
    Value results = writes ? legal_split_bundle(z, v) : NO_VALUE;
    for (uint32_t i = 0; i < writes; i++)
        values[next++] = legal_piece(z, results, i);
    return next;
}

Value legal_lower_assembly(Legalizer *z, Value v)
{
    AsmPlan plan = assembly_plan(z->f, v, z->target->architecture, &z->arena);
    Value *values = new_values(z, plan.value_count),
          *results = new_values(z, plan.outputs.count + 1);
    AsmValue next = operand_count(z->f, v);
    for (uint32_t i = 1; i < next; i++)
        keep_computed(z, values[i] = operand(z->f, v, i));
    /* No load is folded into an instruction beyond it. */
    legal_emit_final(z, (FoldOperation){OP_INSTRUCTION, .aux = ASM_EMPTY}, NULL, 0);
    for (uint32_t i = 0; i < plan.steps.count; i++)
        next = emit_step(z, &plan.steps.items[i], values, next);
    for (uint32_t i = 0, count = 0; i < plan.outputs.count; i++) {
        AsmOutput output = plan.outputs.items[i];
        if (output.address) {
            legal_store(z, values[output.address], values[output.value], 1, 0);
            continue;
        }
        results[count] =
            reinterpreted(z, assembly_result_type(z->f, v, count), values[output.value]);
        count++;
    }
    return type_kind(z->m, type_of(z, v)) == KIND_STRUCT ? legal_join(z, type_of(z, v), results)
                                                         : results[0];
}
