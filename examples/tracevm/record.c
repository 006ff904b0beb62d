/* Records one iteration of a loop. Each statement is first described to assay, by looking at the
 * values that it is about to use, and then run by the interpreter. */
#include "tracevm.h"

#include <stdlib.h>

typedef struct Recorder {
    Vm *vm;
    AssayTrace *trace;
} Recorder;

static AssayTraced record(Recorder *r, Expression *expression);

/* Commits the trace to the truth that the expression has now, and returns that. */
static bool record_test(Recorder *r, Expression *expression)
{
    bool truth = is_true(evaluate(r->vm, expression));
    AssayTraced value = record(r, expression);
    if (expression->seen != ASSAY_BOOL) {
        AssayTraced zero = assay_trace_constant(r->trace, (Dynamic){.type = ASSAY_INT});
        value = assay_trace_binary(r->trace, ASSAY_TRACE_NE, value, zero, ASSAY_BOOL);
    }
    assay_trace_expect(r->trace, value, truth);
    return truth;
}

/* The array's shape if this access can be done inline, and otherwise 0. */
static AssayTypes inline_shape(Recorder *r, const Expression *access)
{
    Dynamic array = evaluate(r->vm, access->operands[0]);
    if (access->operands[0]->seen != ASSAY_ARRAY || !(array.as.array->shape & ASSAY_PACKED))
        return 0;
    AssayTypes shape = (AssayTypes)array.as.array->shape;
    if (access->operation == DO_LENGTH)
        return shape;
    Dynamic index = evaluate(r->vm, access->operands[1]);
    bool inside = access->operands[1]->seen == ASSAY_INT && index.as.integer >= 0 &&
                  index.as.integer < array.as.array->length;
    bool keeps_shape = access->operation == DO_GET ||
                       (shape & ASSAY_HOLDING(evaluate(r->vm, access->operands[2]).type));
    return inside && keeps_shape ? shape : 0;
}

static AssayTraced record_operation(Recorder *r, const Expression *expression)
{
    uint32_t operation = expression->operation;
    AssayTraced in[ASSAY_MAX_OPERANDS] = {0};
    for (uint32_t i = 0; i < expression->count; i++)
        in[i] = record(r, expression->operands[i]);
    if (operation < ASSAY_TRACE_HOST)
        return assay_trace_binary(r->trace, operation, in[0], in[1], expression->seen);

    bool is_access = operation == DO_LENGTH || operation == DO_GET || operation == DO_SET;
    AssayTypes shape = is_access ? inline_shape(r, expression) : 0;
    if (!shape) {
        /* DO_APPEND only fills the array literal that this same statement has made. */
        AssayEffect effect = operation == DO_SET     ? ASSAY_MUTATES
                             : operation == DO_PRINT ? ASSAY_OUTPUT
                                                     : ASSAY_PURE;
        return assay_trace_call(r->trace, operation, effect, in, expression->count,
                                expression->seen);
    }
    if (operation == DO_LENGTH)
        return assay_trace_length(r->trace, in[0], shape);
    if (operation == DO_GET)
        return assay_trace_load(r->trace, in[0], shape, in[1], expression->seen);
    assay_trace_store(r->trace, in[0], shape, in[1], in[2]);
    return 0;
}

static AssayTraced record(Recorder *r, Expression *expression)
{
    Expression **child = expression->operands;
    expression->seen |= (AssayTypes)evaluate(r->vm, expression).type;
    switch (expression->operation) {
    case DO_CONSTANT: return assay_trace_constant(r->trace, expression->constant);
    case DO_VARIABLE: return assay_trace_read(r->trace, expression->slot, expression->seen);
    case DO_AND_THEN:
        return assay_trace_constant(r->trace,
                                    boolean(record_test(r, child[0]) && record_test(r, child[1])));
    case DO_OR_ELSE:
        return assay_trace_constant(r->trace,
                                    boolean(record_test(r, child[0]) || record_test(r, child[1])));
    default: return record_operation(r, expression);
    }
}

static void record_statement(Recorder *r, uint32_t position)
{
    const Statement *statement = &r->vm->statements[position];
    assay_trace_position(r->trace, position);
    if (statement->action == EVALUATE)
        record_operation(r, statement->expression);
    else if (statement->action == ASSIGN)
        assay_trace_write(r->trace, statement->target, record(r, statement->expression));
    else if (statement->action == JUMP_UNLESS)
        record_test(r, statement->expression);
}

static void compile(Vm *vm, Statement *loop, AssayTrace *trace)
{
    AssayModule *module = assay_trace_build(trace);
    assay_optimize(module, 2);
    char *text = vm->dump ? assay_print(module) : NULL;
    if (text)
        fputs(text, vm->dump);
    free(text);
    platform_compile(vm, loop, module);
    if (vm->dump && assay_error(module))
        fprintf(vm->dump, "; not compiled: %s\n", assay_error(module));
    assay_module_free(module);
}

uint32_t record_loop(Vm *vm, uint32_t end)
{
    Statement *loop = &vm->statements[end];
    uint32_t position = loop->target;
    Recorder r = {vm, assay_trace_new(vm->slot_count, position, operate)};
    /* Give up if the loop ends, or an inner one repeats. */
    while (position < end && vm->statements[position].action != LOOP_BACK) {
        record_statement(&r, position);
        position = execute(vm, position);
    }
    if (position == end)
        compile(vm, loop, r.trace);
    assay_trace_free(r.trace);
    return position;
}
