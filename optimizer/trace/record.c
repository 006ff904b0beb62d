/* Records steps, and renames slots to the values that they hold. */
#include "optimizer/api/module.h"
#include "optimizer/support/bits.h"
#include "optimizer/trace/steps.h"

static AssayTraced fail(AssayTrace *trace, const char *caller, const char *problem)
{
    if (!trace->error.message[0])
        diagnose(&trace->error, 0, 0, "%s: %s", caller, problem);
    return 0;
}

static bool gives_value(StepKind kind)
{
    return kind != STEP_POSITION && kind != STEP_WRITE && kind != STEP_EXPECT && kind != STEP_STORE;
}

/* 0 after an error. */
static AssayTraced add_step(AssayTrace *trace, const char *caller, Step step, AssayTypes seen)
{
    if (trace->steps.count > ASSAY_MAX_TRACE_STEPS)
        fail(trace, caller, "the trace has more than ASSAY_MAX_TRACE_STEPS steps");
    if (trace->after_effect && step.kind != STEP_POSITION && step.kind != STEP_WRITE)
        fail(trace, caller, "a side exit would repeat an effect; call assay_trace_position first");
    for (uint32_t i = 0; i < step.operand_count; i++) {
        AssayTraced operand = step.operands[i];
        if (operand >= trace->steps.count || !gives_value(trace_step(trace, operand)->kind))
            return fail(trace, caller, "an operand is no value of this trace");
        trace_step(trace, operand)->use_count++;
    }
    if (trace->error.message[0])
        return 0;
    step.type.expected = is_power_of_two(types_of(seen)) ? types_of(seen) : 0;
    trace->after_effect =
        step.kind != STEP_POSITION && (trace->after_effect || step.effect != ASSAY_PURE);
    VEC_PUSH(&trace->steps, step);
    return trace->steps.count - 1;
}

AssayTrace *assay_trace_new(uint32_t slot_count, uint32_t start, AssaySlowCall slow_call)
{
    AssayTrace *trace = heap_alloc(sizeof *trace);
    trace->slow_call = slow_call;
    if (slot_count > INT32_MAX / sizeof(AssayDynamic))
        fail(trace, __func__, "the slots would take over 2 GiB");
    else
        trace->slot_count = slot_count;
    trace->slots = heap_alloc(trace->slot_count * sizeof *trace->slots);
    for (uint32_t i = 0; i < trace->slot_count; i++)
        trace->slots[i].promised = ASSAY_ANYTHING;
    assay_trace_position(trace, start);
    return trace;
}

void assay_trace_free(AssayTrace *trace)
{
    if (!trace)
        return;
    VEC_FREE(&trace->steps);
    VEC_FREE(&trace->used_slots);
    free(trace->slots);
    free(trace);
}

static TraceSlot *find_slot(AssayTrace *trace, const char *caller, uint32_t slot)
{
    if (slot < trace->slot_count)
        return &trace->slots[slot];
    fail(trace, caller, "there is no such slot");
    return NULL;
}

static bool is_used(const TraceSlot *slot)
{
    return slot->first || slot->written;
}

void assay_trace_promise(AssayTrace *trace, uint32_t slot, AssayTypes types)
{
    TraceSlot *state = find_slot(trace, __func__, slot);
    if (!types_of(types))
        fail(trace, __func__, "the set has no type");
    /* To say nothing of an array's keys, elements or owners is to allow them all. */
    const AssayTypes groups[] = {ASSAY_PACKED | ASSAY_SPARSE, ASSAY_HOLDING(ASSAY_ANY_TYPE),
                                 TYPES_OWNERS};
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        types |= types & groups[i] ? 0 : groups[i];
    if (state)
        state->promised = types_narrow(types, types);
}

void assay_trace_alias(AssayTrace *trace, uint32_t slot)
{
    TraceSlot *state = find_slot(trace, __func__, slot);
    if (state && is_used(state))
        fail(trace, __func__, "the slot was already used");
    else if (state)
        state->aliased = true;
}

void assay_trace_position(AssayTrace *trace, uint32_t position)
{
    add_step(trace, __func__, (Step){STEP_POSITION, position}, 0);
}

AssayTraced assay_trace_read(AssayTrace *trace, uint32_t slot, AssayTypes seen)
{
    TraceSlot *state = find_slot(trace, __func__, slot);
    if (!state || state->last)
        return state ? state->last : 0;
    AssayTraced value = add_step(trace, __func__, (Step){STEP_READ, slot}, seen);
    if (value && !state->aliased) {
        state->first = state->last = value;
        VEC_PUSH(&trace->used_slots, slot);
    }
    return value;
}

void assay_trace_write(AssayTrace *trace, uint32_t slot, AssayTraced value)
{
    TraceSlot *state = find_slot(trace, __func__, slot);
    if (!state)
        return;
    Step step = {STEP_WRITE, slot, state->aliased ? ASSAY_OUTPUT : ASSAY_PURE, .operand_count = 1,
                 .operands = {value}};
    if (!add_step(trace, __func__, step, 0))
        return;
    trace_step(trace, value)->copied = true;
    if (state->aliased)
        return;
    if (!is_used(state))
        VEC_PUSH(&trace->used_slots, slot);
    state->written = true;
    state->last = value;
}

AssayTraced assay_trace_constant(AssayTrace *trace, AssayDynamic value)
{
    if (!is_power_of_two(value.type) || value.type > ASSAY_ANY_TYPE)
        return fail(trace, __func__, "the value's type is not one type");
    return add_step(trace, __func__, (Step){STEP_CONSTANT, .constant = value}, 0);
}

AssayTraced assay_trace_binary(AssayTrace *trace, AssayOperation operation, AssayTraced x,
                               AssayTraced y, AssayTypes seen)
{
    if (operation >= ASSAY_TRACE_HOST)
        return fail(trace, __func__, "the operation is the host's; use assay_trace_call");
    Step step = {STEP_BINARY, operation, .operand_count = 2, .operands = {x, y}};
    return add_step(trace, __func__, step, operation_compares(operation) ? 0 : seen);
}

AssayTraced assay_trace_call(AssayTrace *trace, uint32_t operation, AssayEffect effect,
                             const AssayTraced *operands, uint32_t count, AssayTypes seen)
{
    if (count > ASSAY_MAX_OPERANDS)
        return fail(trace, __func__, "there are more than ASSAY_MAX_OPERANDS operands");
    Step step = {STEP_CALL, operation, effect, .operand_count = count};
    for (uint32_t i = 0; i < count; i++)
        step.operands[i] = operands[i];
    AssayTraced value = add_step(trace, __func__, step, seen);
    for (uint32_t i = 0; value && i < count; i++)
        trace_step(trace, operands[i])->copied = true;
    trace->mutates |= effect == ASSAY_MUTATES;
    return value;
}

void assay_trace_expect(AssayTrace *trace, AssayTraced condition, bool truth)
{
    Step step = {STEP_EXPECT, truth, .operand_count = 1, .operands = {condition}};
    add_step(trace, __func__, step, 0);
}

static AssayTraced add_array_step(AssayTrace *trace, const char *caller, Step step, AssayTypes seen)
{
    if ((step.number & ~(AssayTypes)ASSAY_HOLDING(ASSAY_ANY_TYPE)) != ASSAY_PACKED)
        return fail(trace, caller, "the shape is not a packed array's");
    return add_step(trace, caller, step, seen);
}

AssayTraced assay_trace_length(AssayTrace *trace, AssayTraced array, AssayTypes shape)
{
    Step step = {STEP_LENGTH, shape, .operand_count = 1, .operands = {array}};
    return add_array_step(trace, __func__, step, 0);
}

AssayTraced assay_trace_load(AssayTrace *trace, AssayTraced array, AssayTypes shape,
                             AssayTraced index, AssayTypes seen)
{
    Step step = {STEP_LOAD, shape, .operand_count = 2, .operands = {array, index}};
    return add_array_step(trace, __func__, step, seen);
}

void assay_trace_store(AssayTrace *trace, AssayTraced array, AssayTypes shape, AssayTraced index,
                       AssayTraced value)
{
    Step step = {STEP_STORE, shape, ASSAY_OUTPUT, .operand_count = 3,
                 .operands = {array, index, value}};
    if (add_array_step(trace, __func__, step, 0))
        trace_step(trace, value)->copied = true;
}

AssayModule *assay_trace_build(AssayTrace *trace)
{
    AssayModule *module = assay_module_new();
    if (trace->error.message[0]) {
        api_fail_with(module, &trace->error);
        return module;
    }
    trace_infer(trace);
    trace_emit(trace, module);
    assay_bind(module, SLOW_CALL_SYMBOL, (AssayFunction)trace->slow_call);
    assay_on_side_exit(module, trace_side_exit);
    return module;
}

AssayTypes assay_trace_types(const AssayTrace *trace, AssayTraced value)
{
    return value < trace->steps.count ? trace_step(trace, value)->facts : 0;
}
