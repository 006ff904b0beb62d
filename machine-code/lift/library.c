/* The functions that a back end calls in place of an operation. Each is trusted to be that
 * operation. */
#include "machine-code/lift/state.h"

#include "optimizer/ir/libfunc.h"

enum { MAX_OPERANDS = 3 };

typedef struct Routine {
    const char *name;
    Op op;
    Type result;
    Type parameters[MAX_OPERANDS];
} Routine;

static const Routine routines[] = {
    {"__divti3", OP_SDIV, TYPE_I128, {TYPE_I128, TYPE_I128}},
    {"__udivti3", OP_UDIV, TYPE_I128, {TYPE_I128, TYPE_I128}},
    {"__modti3", OP_SREM, TYPE_I128, {TYPE_I128, TYPE_I128}},
    {"__umodti3", OP_UREM, TYPE_I128, {TYPE_I128, TYPE_I128}},
    {"__multi3", OP_MUL, TYPE_I128, {TYPE_I128, TYPE_I128}},
    {"__floattisf", OP_SITOFP, TYPE_FLOAT, {TYPE_I128}},
    {"__floattidf", OP_SITOFP, TYPE_DOUBLE, {TYPE_I128}},
    {"__floatuntisf", OP_UITOFP, TYPE_FLOAT, {TYPE_I128}},
    {"__floatuntidf", OP_UITOFP, TYPE_DOUBLE, {TYPE_I128}},
    {"__fixsfti", OP_FPTOSI, TYPE_I128, {TYPE_FLOAT}},
    {"__fixdfti", OP_FPTOSI, TYPE_I128, {TYPE_DOUBLE}},
    {"__fixunssfti", OP_FPTOUI, TYPE_I128, {TYPE_FLOAT}},
    {"__fixunsdfti", OP_FPTOUI, TYPE_I128, {TYPE_DOUBLE}},
    {"__powisf2", OP_POWI, TYPE_FLOAT, {TYPE_FLOAT, TYPE_I32}},
    {"__powidf2", OP_POWI, TYPE_DOUBLE, {TYPE_DOUBLE, TYPE_I32}},
};

static Routine find_routine(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(routines); i++)
        if (strcmp(routines[i].name, name) == 0)
            return routines[i];
    LibFunc function = libfunc_find(name);
    Routine routine = {name, libfunc_table[function].op};
    if (!function || !routine.op || routine.op == OP_ABS)
        return (Routine){0};
    routine.result = libfunc_result_type(function);
    for (uint32_t i = 0; i < MAX_OPERANDS; i++)
        routine.parameters[i] = libfunc_parameter_type(function, i);
    return routine;
}

static void call_on_memory(Lifter *l, Op op, int64_t base)
{
    const uint8_t *registers = l->abi->integer_arguments;
    Value to = l->state.integers[registers[0]], from = l->state.integers[registers[1]];
    slots_forget(l, (Span){INT64_MIN, base});
    lift_bulk(l, op, to, op == OP_MEMSET ? lift_part(l, from, 0, TYPE_I8) : from,
              l->state.integers[registers[2]]);
    clobber_registers(l, false);
    l->state.integers[l->abi->integer_results[0]] = to;
}

static void call_on_numbers(Lifter *l, const Routine *routine, int64_t base)
{
    uint32_t count = 0;
    while (count < MAX_OPERANDS && routine->parameters[count])
        count++;
    AbiLayout layout;
    AbiSignature signature = {
        l->m, type_function(l->m, routine->result, routine->parameters, count, false), &no_attrs};
    if (abi_layout(&l->arena, l->abi, &signature, &layout)) {
        lift_give_up(l, "a call of @%s", routine->name);
        return;
    }
    Value operands[MAX_OPERANDS];
    for (uint32_t i = 0; i < count; i++)
        operands[i] = take_value(l, &layout.arguments, i, routine->parameters[i], base);
    Value result = build(&l->at, routine->op, routine->result, operands, count);
    if (op_has(routine->op, TRAIT_MAY_POISON))
        result = lift_unary(l, OP_FREEZE, result);
    if (op_is_division(routine->op))
        lift_require(l, lift_compare(l, PRED_NE, operands[1], lift_constant(l, TYPE_I128, 0)),
                     "may divide by zero");
    clobber_registers(l, false);
    give_value(l, &layout.result, 0, result, 0);
}

bool lift_library_call(Lifter *l, const char *name, int64_t base)
{
    Routine routine = find_routine(name);
    if (!routine.op)
        return false;
    if (op_has(routine.op, TRAIT_WRITES))
        call_on_memory(l, routine.op, base);
    else
        call_on_numbers(l, &routine, base);
    slots_forget(l, (Span){INT64_MIN, base});
    return true;
}
