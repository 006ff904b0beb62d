/* Builds a trace's loop: the checks at its entry, its phis, its steps and its snapshots.
 *
 * A slot with a phi lives in registers, and reaches the frame only at a side exit. One that is
 * written before it is read has no phi, so the back edge stores it. An aliased slot stays in the
 * frame. */
#include "optimizer/support/bits.h"
#include "optimizer/trace/emitter.h"

static int32_t slot_offset(uint32_t slot)
{
    return (int32_t)(slot * sizeof(AssayDynamic));
}

/* Empty facts belong to a value after a check that always fails, so any type will do. */
static AssayTypes possible_types(const Step *step)
{
    return types_of(step->facts) ? types_of(step->facts) : ASSAY_ANY_TYPE;
}

static void take_snapshot(Emitter *e, uint32_t position)
{
    e->position = position;
    e->snapshot.count = 0;
    ARENA_PUSH(&e->arena, &e->snapshot, e->frame);
    for (uint32_t i = 0; i < e->trace->used_slots.count; i++) {
        uint32_t slot = e->trace->used_slots.items[i];
        if (!e->held[slot])
            continue;
        ARENA_PUSH(&e->arena, &e->snapshot, emit_word(e, slot));
        ARENA_PUSH(&e->arena, &e->snapshot, e->values[e->held[slot]].type);
        ARENA_PUSH(&e->arena, &e->snapshot, e->values[e->held[slot]].payload);
    }
}

uint64_t trace_side_exit(uint32_t position, const uint64_t *snapshot, uint32_t count)
{
    AssayDynamic *slots = (AssayDynamic *)(uintptr_t)snapshot[0];
    for (const uint64_t *entry = snapshot + 1; entry < snapshot + count; entry += SNAPSHOT_STRIDE)
        slots[entry[SNAPSHOT_SLOT]] =
            (AssayDynamic){entry[SNAPSHOT_TYPE], {.integer = (int64_t)entry[SNAPSHOT_BITS]}};
    return position;
}

/* Arrays */

static void know_shape(Emitter *e, Unboxed *array, AssayTypes shape)
{
    array->shape = shape;
    array->length = assay_load(e->b, ASSAY_I64, array->payload, offsetof(AssayArray, length));
    array->elements = assay_load(e->b, ASSAY_PTR, array->payload, offsetof(AssayArray, elements));
}

static void check_shape(Emitter *e, Unboxed *array, AssayTypes shape)
{
    emit_type_check(e, array, ASSAY_ARRAY);
    if (array->shape == shape)
        return;
    AssayValue actual = assay_load(e->b, ASSAY_I64, array->payload, offsetof(AssayArray, shape));
    emit_guard(e, assay_compare(e->b, ASSAY_EQ, actual, emit_word(e, shape)));
    know_shape(e, array, shape);
}

static Unboxed *array_operand(Emitter *e, const Step *step)
{
    Unboxed *array = emit_operand(e, step, 0);
    check_shape(e, array, step->number);
    return array;
}

static AssayValue element_address(Emitter *e, const Step *step)
{
    const Unboxed array = *array_operand(e, step);
    Unboxed *index = emit_operand(e, step, 1);
    emit_type_check(e, index, ASSAY_INT);
    emit_guard(e, assay_compare(e->b, ASSAY_ULT, index->payload, array.length));
    return assay_element(e->b, array.elements, index->payload, sizeof(AssayDynamic));
}

static void emit_store(Emitter *e, const Step *step)
{
    AssayValue address = element_address(e, step);
    Unboxed *value = emit_operand(e, step, 2);
    AssayTypes held = types_held(step->number);
    emit_guard(e, unboxed_is(e, value, held));
    if (is_power_of_two(held))
        assay_store(e->b, address, offsetof(AssayDynamic, as), value->payload);
    else
        unboxed_store(e, address, 0, value);
}

/* Steps */

static Unboxed emit_call(Emitter *e, const Step *step)
{
    if (step->effect == ASSAY_MUTATES)
        for (AssayTraced value = 1; value < e->trace->steps.count; value++)
            e->values[value].shape = 0;
    return emit_slow_call(e, step);
}

/* A compare whose one use is the very next step, which branches on it, never becomes a bool. */
static bool feeds_branch(const AssayTrace *trace, AssayTraced value)
{
    const Step *step = trace_step(trace, value);
    return step->kind == STEP_BINARY && operation_compares(step->number) && step->use_count == 1 &&
           value + 1 < trace->steps.count && step[1].kind == STEP_EXPECT &&
           step[1].operands[0] == value;
}

static void emit_expect(Emitter *e, const Step *step)
{
    if (feeds_branch(e->trace, step->operands[0])) {
        AssayPaths sides[2] = {0};
        emit_compare_paths(e, trace_step(e->trace, step->operands[0]), sides);
        assay_merge(e->b, &sides[!step->number]);
        emit_exit(e);
        assay_merge(e->b, &sides[step->number]);
        return;
    }
    Unboxed *condition = emit_operand(e, step, 0);
    emit_type_check(e, condition, ASSAY_BOOL);
    AssayCompare compare = step->number ? ASSAY_NE : ASSAY_EQ;
    emit_guard(e, assay_compare(e->b, compare, condition->payload, emit_word(e, 0)));
}

static void emit_step(Emitter *e, AssayTraced value)
{
    const Step *step = trace_step(e->trace, value);
    Unboxed *result = &e->values[value];
    switch (step->kind) {
    case STEP_POSITION: take_snapshot(e, step->number); break;
    case STEP_READ:
        if (e->trace->slots[step->number].aliased)
            *result = unboxed_load(e, e->frame, slot_offset(step->number), ASSAY_ANY_TYPE);
        break;
    case STEP_WRITE:
        if (e->trace->slots[step->number].aliased)
            unboxed_store(e, e->frame, slot_offset(step->number), &e->values[step->operands[0]]);
        else
            e->held[step->number] = step->operands[0];
        break;
    case STEP_CONSTANT:
        *result = unboxed_as(e, (AssayTypes)step->constant.type,
                             emit_word(e, (uint64_t)step->constant.as.integer));
        break;
    case STEP_BINARY:
        if (!operation_compares(step->number))
            *result = emit_arithmetic(e, step);
        else if (!feeds_branch(e->trace, value))
            *result = emit_compare(e, step);
        break;
    case STEP_CALL: *result = emit_call(e, step); break;
    case STEP_EXPECT: emit_expect(e, step); break;
    case STEP_LENGTH: *result = unboxed_as(e, ASSAY_INT, array_operand(e, step)->length); break;
    case STEP_LOAD:
        *result = unboxed_load(e, element_address(e, step), 0, possible_types(step));
        break;
    case STEP_STORE: emit_store(e, step); break;
    }
}

/* The loop */

static void emit_entry_value(Emitter *e, uint32_t slot)
{
    const TraceSlot *state = &e->trace->slots[slot];
    const Step *read = trace_step(e->trace, state->first);
    Unboxed *value = &e->values[state->first];
    *value = unboxed_load(e, e->frame, slot_offset(slot), types_of(state->promised));
    if (read->type.place == CHECK_AT_ENTRY)
        emit_type_check(e, value, read->type.expected);
    if (read->shape.place == CHECK_AT_ENTRY)
        check_shape(e, value, read->shape.expected);
    else if (read->shape.place == CHECK_NEVER)
        know_shape(e, value, read->shape.expected);
}

/* For each slot with a phi, what it holds at the entry or the back edge: its payload, and its type
 * unless only one is possible. */
static IdList phi_inputs(Emitter *e, bool at_entry)
{
    IdList inputs = {0};
    for (uint32_t i = 0; i < e->trace->used_slots.count; i++) {
        const TraceSlot *slot = &e->trace->slots[e->trace->used_slots.items[i]];
        if (!slot_has_phi(slot))
            continue;
        AssayTypes types = possible_types(trace_step(e->trace, slot->first));
        const Unboxed *value = &e->values[at_entry ? slot->first : slot->last];
        ARENA_PUSH(&e->arena, &inputs, unboxed_payload(e, value, payload_type(types)));
        if (!is_power_of_two(types))
            ARENA_PUSH(&e->arena, &inputs, value->type);
    }
    return inputs;
}

static void adopt_phis(Emitter *e, const AssayValue *phi)
{
    for (uint32_t i = 0; i < e->trace->used_slots.count; i++) {
        uint32_t slot = e->trace->used_slots.items[i];
        const TraceSlot *state = &e->trace->slots[slot];
        if (!slot_has_phi(state))
            continue;
        const Step *read = trace_step(e->trace, state->first);
        Unboxed *value = &e->values[state->first];
        *value = (Unboxed){.types = possible_types(read), .payload = *phi++};
        value->type = is_power_of_two(value->types) ? emit_word(e, value->types) : *phi++;
        if (read->shape.place != CHECK_EACH_ITERATION && value->types == ASSAY_ARRAY)
            know_shape(e, value, read->shape.expected);
        e->held[slot] = state->first;
    }
}

static void store_slots_without_phis(Emitter *e)
{
    for (uint32_t i = 0; i < e->trace->used_slots.count; i++) {
        uint32_t slot = e->trace->used_slots.items[i];
        if (!e->trace->slots[slot].first)
            unboxed_store(e, e->frame, slot_offset(slot), &e->values[e->held[slot]]);
    }
}

void trace_emit(const AssayTrace *trace, AssayModule *module)
{
    const AssayType parameters[] = {ASSAY_PTR, ASSAY_PTR};
    Emitter e = {trace, assay_define(module, TRACE_FUNCTION, ASSAY_I32, parameters, 2)};
    e.frame = assay_parameter(e.b, 0);
    e.host = assay_parameter(e.b, 1);
    e.operands = assay_stack(e.b, ASSAY_MAX_OPERANDS * sizeof(AssayDynamic));
    e.values = ARENA_ARRAY(&e.arena, Unboxed, trace->steps.count);
    e.held = ARENA_ARRAY(&e.arena, AssayTraced, trace->slot_count);

    emit_step(&e, 0);
    for (uint32_t i = 0; i < trace->used_slots.count; i++)
        if (trace->slots[trace->used_slots.items[i]].first)
            emit_entry_value(&e, trace->used_slots.items[i]);

    IdList phis = phi_inputs(&e, true);
    AssayLoop loop = assay_loop(e.b, phis.items, phis.count);
    adopt_phis(&e, phis.items);
    for (AssayTraced value = 0; value < trace->steps.count; value++)
        emit_step(&e, value);
    store_slots_without_phis(&e);
    IdList next = phi_inputs(&e, false);
    assay_repeat(e.b, loop, next.items, next.count);

    assay_finish(e.b);
    arena_free(&e.arena);
}
