/* The points where the meaning leaves something to the implementation. Each is counted, so that a
 * comparison knows whether one run speaks for all, and is decided by the run's plan. */
#include "reference-interp/machine/machine.h"

static uint64_t draw_hint(Interp *interp)
{
    const RunInput *input = interp->input;
    uint64_t index = random_below(&interp->random, input->hints.count + 3);
    return index < input->hints.count ? input->hints.items[index] : index - input->hints.count - 1;
}

uint64_t choose_bits(Interp *interp, uint64_t mask, uint64_t plain)
{
    const RunPlan *plan = interp->plan;
    ChoiceLog *log = &interp->choices;
    uint64_t chosen = plain;
    if (log->count < plan->script_length)
        chosen = plan->script[log->count];
    else if (plan->fill == FILL_VALUE)
        chosen = plan->fill_value;
    else if (plan->fill == FILL_RANDOM)
        chosen = random_next(&interp->random);
    else if (plan->fill == FILL_HINTS)
        chosen = draw_hint(interp);
    chosen &= mask;
    if (log->count < MAX_RECORDED_CHOICES) {
        log->masks[log->count] = mask;
        log->values[log->count] = chosen;
    } else {
        log->incomplete = true;
    }
    log->count++;
    return chosen;
}

Scalar choose_in(Interp *interp, Scalar scalar, WideInt mask)
{
    interp->choices.beyond_nans = true;
    if (interp->plan->stance == STANCE_OPEN)
        return scalar_with_undef(scalar, wideint_or(scalar.undef, mask));
    for (int i = 0; i < WIDEINT_WORDS; i++) {
        uint64_t *word = &scalar.bits.words[i];
        if (mask.words[i])
            *word = (*word & ~mask.words[i]) | choose_bits(interp, mask.words[i], *word);
    }
    scalar.undef = wideint_without(scalar.undef, mask);
    return scalar;
}

Scalar choose_leniently(Interp *interp, Scalar scalar, WideInt mask)
{
    return interp->plan->stance == STANCE_TARGET ? scalar : choose_in(interp, scalar, mask);
}

Scalar choose_approximation(Interp *interp, Scalar scalar)
{
    if (interp->plan->stance == STANCE_TARGET)
        return scalar;
    interp->choices.beyond_nans = true;
    interp->choices.incomplete = true;
    return interp->plan->stance == STANCE_OPEN ? scalar_undef(scalar.type) : scalar;
}

bool settle_undef(Interp *interp, Scalar *operands, uint32_t count)
{
    if (interp->plan->stance != STANCE_TARGET) {
        interp->choices.approximated = true;
        return false;
    }
    for (uint32_t i = 0; i < count; i++)
        if (!wideint_is_zero(operands[i].undef))
            operands[i] = choose_in(interp, operands[i], operands[i].undef);
    return true;
}
