/* Infers each value's possible types, and moves checks from the loop's phis to its entry.
 *
 * Facts grow from nothing to a fixed point, because a phi joins its entry value with what the
 * iteration leaves. Moving one check can let another move, so the two alternate until neither
 * changes. A use checks what is assumed of its operand, so it sees only the assumed type. */
#include "optimizer/support/bits.h"
#include "optimizer/trace/steps.h"

static void require_type(Step *value, AssayTypes type)
{
    if (!value->type.expected)
        value->type.expected = type;
    value->type.checked = true;
}

/* Finds the assumptions that the iteration checks on its way to the back edge. */
static void note_checks(AssayTrace *trace, const Step *step)
{
    Step *first = trace_step(trace, step->operands[0]);
    Step *second = trace_step(trace, step->operands[1]);
    switch (step->kind) {
    case STEP_BINARY: first->type.checked = second->type.checked = true; break;
    case STEP_EXPECT: require_type(first, ASSAY_BOOL); break;
    case STEP_STORE: trace_step(trace, step->operands[2])->type.checked = true; /* fall through */
    case STEP_LOAD: require_type(second, ASSAY_INT);                            /* fall through */
    case STEP_LENGTH:
        require_type(first, ASSAY_ARRAY);
        if (!first->shape.checked)
            first->shape = (Assumption){step->number, true};
        break;
    default: break;
    }
}

/* What a value may be once its assumptions have been checked. */
static AssayTypes checked_facts(const AssayTrace *trace, AssayTraced value)
{
    const Step *step = trace_step(trace, value);
    AssayTypes facts = step->facts;
    if (step->type.checked && step->type.expected)
        facts = types_narrow(facts, step->type.expected);
    if (step->shape.checked && !trace->mutates)
        facts &= step->shape.expected | ~(AssayTypes)ASSAY_ANY_SHAPE;
    return facts;
}

static AssayTypes read_facts(const AssayTrace *trace, const Step *step)
{
    const TraceSlot *slot = &trace->slots[step->number];
    if (slot->aliased)
        return ASSAY_ANYTHING;
    AssayTypes entry = slot->promised;
    if (step->type.place == CHECK_AT_ENTRY)
        entry = types_narrow(entry, step->type.expected);
    if (step->shape.place == CHECK_AT_ENTRY)
        entry &= step->shape.expected | ~(AssayTypes)ASSAY_ANY_SHAPE;
    return entry | (slot->written ? checked_facts(trace, slot->last) : 0);
}

static AssayTypes binary_facts(const AssayTrace *trace, const Step *step)
{
    return types_after(step->number, checked_facts(trace, step->operands[0]),
                       checked_facts(trace, step->operands[1]));
}

static AssayTypes step_facts(const AssayTrace *trace, const Step *step)
{
    switch (step->kind) {
    case STEP_READ: return read_facts(trace, step);
    case STEP_CONSTANT: return types_narrow(ASSAY_ANYTHING, (AssayTypes)step->constant.type);
    case STEP_BINARY:
        /* Arithmetic checks its own result at once, when that costs least. */
        return types_narrow(binary_facts(trace, step),
                            step->type.expected ? step->type.expected : ASSAY_ANY_TYPE);
    case STEP_CALL: return ASSAY_ANYTHING;
    case STEP_LENGTH: return ASSAY_INT;
    case STEP_LOAD: return types_narrow(ASSAY_ANYTHING, types_held(step->number));
    default: return 0;
    }
}

static void infer_facts(AssayTrace *trace)
{
    for (AssayTraced value = 1; value < trace->steps.count; value++)
        trace_step(trace, value)->facts = 0;
    for (bool grew = true; grew;) {
        grew = false;
        for (AssayTraced value = 1; value < trace->steps.count; value++) {
            Step *step = trace_step(trace, value);
            AssayTypes facts = step_facts(trace, step) | (step->copied ? ASSAY_SHARED : 0);
            /* Overwriting another reference can also leave this one alone. */
            facts |= facts & ASSAY_SHARED ? ASSAY_SOLE : 0;
            facts |= trace->mutates ? ASSAY_ANY_SHAPE | TYPES_OWNERS : 0;
            facts = types_narrow(facts, facts);
            grew |= facts != step->facts;
            step->facts = facts;
        }
    }
}

static bool only_overflow_gives_float(const AssayTrace *trace, const Step *step)
{
    return step->kind == STEP_BINARY && step->number <= ASSAY_TRACE_MUL &&
           binary_facts(trace, step) == TYPES_NUMBER;
}

static Standing type_standing(const AssayTrace *trace, AssayTraced value, AssayTypes expected)
{
    const Step *step = trace_step(trace, value);
    if (expected == ASSAY_INT && only_overflow_gives_float(trace, step))
        return step->type.expected == ASSAY_INT ? STANDING_SELF_CHECKED
               : step->type.expected            ? STANDING_OTHER
                                                : STANDING_UNLESS_OVERFLOWS;
    if (types_of(checked_facts(trace, value)) == expected)
        return STANDING_CERTAIN;
    return step->type.expected == expected ? STANDING_ASSUMED : STANDING_OTHER;
}

/* Facts bound a shape from above, which fixes it only if no type could be missing from it. */
static bool fixes_shape(AssayTypes facts, AssayTypes shape)
{
    return types_of(facts) == ASSAY_ARRAY && (facts & ASSAY_ANY_SHAPE) == shape &&
           is_power_of_two(types_held(shape));
}

static CheckPlace place_type_check(AssayTrace *trace, const TraceSlot *slot, AssayTypes expected)
{
    Standing entry = types_of(slot->promised) == expected ? STANDING_CERTAIN : STANDING_OTHER;
    Standing back = slot->written ? type_standing(trace, slot->last, expected) : STANDING_CERTAIN;
    CheckPlace place = place_check(entry, back, slot->aliased);
    if (place == CHECK_AT_ENTRY && back == STANDING_UNLESS_OVERFLOWS)
        trace_step(trace, slot->last)->type.expected = ASSAY_INT;
    return place;
}

static CheckPlace place_shape_check(const AssayTrace *trace, const TraceSlot *slot,
                                    AssayTypes shape)
{
    const Step *last = trace_step(trace, slot->last);
    bool arrives =
        last->shape.checked ? last->shape.expected == shape : fixes_shape(last->facts, shape);
    return place_check(fixes_shape(slot->promised, shape) ? STANDING_CERTAIN : STANDING_OTHER,
                       arrives ? STANDING_CERTAIN : STANDING_OTHER, trace->mutates);
}

/* True if a check left the loop. */
static bool place_checks(AssayTrace *trace, const TraceSlot *slot)
{
    Step *read = trace_step(trace, slot->first);
    Assumption *type = &read->type, *shape = &read->shape;
    if (type->expected && type->place == CHECK_EACH_ITERATION)
        return (type->place = place_type_check(trace, slot, type->expected)) !=
               CHECK_EACH_ITERATION;
    /* A shape can be read before the loop only if the value is an array there. */
    if (type->expected == ASSAY_ARRAY && shape->expected && shape->place == CHECK_EACH_ITERATION)
        return (shape->place = place_shape_check(trace, slot, shape->expected)) !=
               CHECK_EACH_ITERATION;
    return false;
}

void trace_infer(AssayTrace *trace)
{
    for (AssayTraced value = 1; value < trace->steps.count; value++)
        note_checks(trace, trace_step(trace, value));
    for (bool moved = true; moved;) {
        infer_facts(trace);
        moved = false;
        for (uint32_t i = 0; i < trace->used_slots.count; i++) {
            const TraceSlot *slot = &trace->slots[trace->used_slots.items[i]];
            moved |= slot->first && place_checks(trace, slot);
        }
    }
}
