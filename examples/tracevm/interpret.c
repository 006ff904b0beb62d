/* The plain interpreter. It counts the iterations of each loop, and hands hot ones to traces. */
#include "tracevm.h"

Dynamic evaluate(Vm *vm, const Expression *expression)
{
    Expression *const *child = expression->operands;
    switch (expression->operation) {
    case DO_CONSTANT: return expression->constant;
    case DO_VARIABLE: return vm->slots[expression->slot];
    case DO_AND_THEN:
        return boolean(is_true(evaluate(vm, child[0])) && is_true(evaluate(vm, child[1])));
    case DO_OR_ELSE:
        return boolean(is_true(evaluate(vm, child[0])) || is_true(evaluate(vm, child[1])));
    }
    Dynamic operands[ASSAY_MAX_OPERANDS];
    for (uint32_t i = 0; i < expression->count; i++)
        operands[i] = evaluate(vm, child[i]);
    operate(vm, expression->operation, operands);
    return operands[0];
}

uint32_t execute(Vm *vm, uint32_t position)
{
    const Statement *statement = &vm->statements[position];
    switch (statement->action) {
    case EVALUATE: evaluate(vm, statement->expression); break;
    case ASSIGN: vm->slots[statement->target] = evaluate(vm, statement->expression); break;
    case JUMP_UNLESS:
        return is_true(evaluate(vm, statement->expression)) ? position + 1 : statement->target;
    case JUMP:
    case LOOP_BACK: return statement->target;
    }
    return position + 1;
}

/* Only an interpreted iteration gets here, so a count that keeps rising means that the trace keeps
 * leaving. The loop is then recorded again, ever more rarely, with all the types seen so far. */
static uint32_t loop_back(Vm *vm, uint32_t end)
{
    Statement *loop = &vm->statements[end];
    if (++loop->iterations >= vm->hot + loop->next_recording) {
        loop->next_recording = 4 * loop->iterations;
        return record_loop(vm, end);
    }
    return loop->trace ? platform_enter(vm, loop) : loop->target;
}

void run(Vm *vm)
{
    for (uint32_t position = 0; position < vm->statement_count;)
        position = vm->hot && vm->statements[position].action == LOOP_BACK ? loop_back(vm, position)
                                                                           : execute(vm, position);
}
