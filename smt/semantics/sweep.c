#include "smt/semantics/sweep.h"

#include "smt/semantics/choices.h"

enum { MAX_ATTEMPTS = 2, LEAST_KINSHIP = 40 };

#define QUERY_SECONDS 0.25

typedef struct SweepCandidate {
    Term bits;
    Scope scope;
    uint32_t line;
    bool is_sampled;
    uint64_t values[SAMPLE_COUNT];
} SweepCandidate;

Sweep sweep_new(Prover *prover)
{
    Sweep sweep = {prover};
    for (uint32_t i = 0; i < SAMPLE_COUNT; i++)
        sweep.samples[i] = sample_new(prover->w->t, i);
    return sweep;
}

void sweep_free(Sweep *sweep)
{
    for (uint32_t i = 0; i < SAMPLE_COUNT; i++)
        valuation_free(&sweep->samples[i].valuation);
    idmap_free(&sweep->known);
    idmap_free(&sweep->computed);
    idmap_free(&sweep->suggested);
    VEC_FREE(&sweep->candidates);
    VEC_FREE(&sweep->missed);
}

void sweep_suggest(Sweep *sweep, Term in_source, Term in_target)
{
    idmap_put(&sweep->suggested, in_source, in_target);
}

static void add_candidate(Sweep *sweep, const Computed *computed, Term bits)
{
    if (term_is_const(sweep->prover->w->t, bits) || idmap_get(&sweep->known, bits))
        return;
    idmap_put(&sweep->known, bits, bits);
    VEC_PUSH(&sweep->candidates, (SweepCandidate){bits, computed->scope, computed->line});
}

static bool target_has(SymbolicRun *run, Term bits)
{
    Sweep *sweep = run->simulation->sweep;
    const SymbolicRun *target = &run->simulation->runs[TARGET];
    for (uint32_t i = 0; !sweep->is_indexed && i < target->computed.count; i++) {
        const Computed *computed = &target->computed.items[i];
        add_candidate(sweep, computed, computed->lane.bits);
        idmap_add(&sweep->computed, computed->lane.bits, i + 1);
        if (term_width(run->t, computed->lane.bits) == 1)
            add_candidate(sweep, computed, term_not(run->t, computed->lane.bits));
    }
    sweep->is_indexed = true;
    return term_is_const(run->t, bits) || idmap_get(&sweep->known, bits);
}

static void take_samples(Sweep *sweep, SweepCandidate *candidate)
{
    for (uint32_t i = 0; !candidate->is_sampled && i < SAMPLE_COUNT; i++)
        candidate->values[i] = (uint64_t)sample_value(&sweep->samples[i], candidate->bits);
    candidate->is_sampled = true;
}

/* 0 if they differ. Bit i of `ignored` is set where the source's value is poison in sample i. */
static uint32_t resemblance(SymbolicRun *run, const SweepCandidate *own, uint32_t ignored,
                            SweepCandidate *other)
{
    Sweep *sweep = run->simulation->sweep;
    if (term_width(run->t, other->bits) != term_width(run->t, own->bits) ||
        !run_has_entered(run, other->scope))
        return 0;
    /* Truth values agree by chance. */
    uint32_t kinship = prover_kinship(sweep->prover, own->bits, other->bits);
    if (!kinship ||
        (term_width(run->t, own->bits) == 1 && kinship < LEAST_KINSHIP && other->line != own->line))
        return 0;
    take_samples(sweep, other);
    uint32_t agreed = 0, wrong = 0, small = (1U << SMALL_SAMPLES) - 1;
    for (uint32_t i = 0; i < SAMPLE_COUNT; i++) {
        agreed += own->values[i] == other->values[i];
        wrong |= (uint32_t)(own->values[i] != other->values[i]) << i;
    }
    /* Agreement on the full-width samples is enough, as it is hardly ever by chance. The small
     * samples may still differ, because they make addresses overlap that real runs keep apart. */
    bool agrees_at_full_width = !(wrong & ~small) && own->values[SMALL_SAMPLES] > 1 &&
                                own->values[SMALL_SAMPLES] != own->values[SMALL_SAMPLES + 1];
    bool is_float = term_op(run->t, own->bits) >= T_WITH_NAN;
    if (!agrees_at_full_width &&
        (agreed < SMALL_SAMPLES / 2 || wrong & ~ignored & (is_float ? UINT32_MAX : small)))
        return 0;
    return agreed + kinship / 10 + 2U * (other->line == own->line) +
           2U * (other->scope == own->scope);
}

static bool is_proved(SymbolicRun *run, Term holds)
{
    Obligation obligation = {run->state.path, holds, ALL_ASSUMPTIONS, .is_swept = true};
    return prover_check(run->simulation->sweep->prover, run->simulation, &obligation,
                        QUERY_SECONDS) == ANSWER_UNSATISFIABLE;
}

static bool is_equal(SymbolicRun *run, Lane lane, Term other)
{
    return is_proved(run, term_or(run->t, lane.poison, term_eq(run->t, lane.bits, other)));
}

static bool is_constant(const SweepCandidate *candidate)
{
    for (uint32_t i = 1; i < SAMPLE_COUNT; i++)
        if (candidate->values[i] != candidate->values[0])
            return false;
    return true;
}

static Term counterpart(SymbolicRun *run, Lane lane)
{
    Sweep *sweep = run->simulation->sweep;
    SweepCandidate own = {lane.bits, run->scope, run->line};
    take_samples(sweep, &own);
    uint32_t ignored = 0, width = term_width(run->t, lane.bits);
    for (uint32_t i = 0; i < SAMPLE_COUNT; i++)
        ignored |= (uint32_t)sample_value(&sweep->samples[i], lane.poison) << i;

    struct {
        Term bits;
        uint32_t score;
    } best[MAX_ATTEMPTS + 1] = {{0}};
    for (uint32_t i = 0; i < sweep->candidates.count; i++) {
        uint32_t score = resemblance(run, &own, ignored, &sweep->candidates.items[i]);
        uint32_t at = MAX_ATTEMPTS;
        for (; at && best[at - 1].score < score; at--)
            best[at] = best[at - 1];
        best[at].bits = sweep->candidates.items[i].bits;
        best[at].score = score;
    }
    for (uint32_t i = 0; i < MAX_ATTEMPTS && best[i].score; i++)
        if (is_equal(run, lane, best[i].bits))
            return best[i].bits;
    if (best[0].score && !is_constant(&own) &&
        prover_kinship(sweep->prover, lane.bits, best[0].bits) >= LEAST_KINSHIP)
        VEC_PUSH(&sweep->missed, term_eq(run->t, lane.bits, best[0].bits));
    Term constant = term_const(run->t, width, own.values[0]);
    return width > 1 && is_constant(&own) && is_equal(run, lane, constant) ? constant : lane.bits;
}

/* A target may work a remainder out from the quotient. */
static Term remainder_counterpart(SymbolicRun *run, Lane lane)
{
    Terms *t = run->t;
    TermNode node = term_node(t, lane.bits);
    Term x = node.operands[0], divisor = node.operands[1];
    Term own = lane.bits = term_binary(t, node.op == T_UREM ? T_UDIV : T_SDIV, x, divisor);
    Term quotient = target_has(run, own) ? own : counterpart(run, lane);
    return quotient == own ? NO_TERM : term_sub(t, x, term_mul(t, quotient, divisor));
}

static bool is_remainder_by_constant(Terms *t, Term x)
{
    TermNode node = term_node(t, x);
    return (node.op == T_UREM || node.op == T_SREM) &&
           term_is(t, node.operands[1], 0) == TERM_FALSE && term_is_const(t, node.operands[1]);
}

static Term swept(SymbolicRun *run, Lane lane)
{
    Term suggested = idmap_get(&run->simulation->sweep->suggested, lane.bits);
    if (lane_has_undef(run->t, lane) != TERM_FALSE || lane.poison == TERM_TRUE)
        return lane.bits;
    if (target_has(run, lane.bits))
        return lane.bits;
    Term remainder =
        is_remainder_by_constant(run->t, lane.bits) ? remainder_counterpart(run, lane) : NO_TERM;
    if (remainder)
        return remainder;
    return suggested && is_equal(run, lane, suggested) ? suggested : counterpart(run, lane);
}

static bool may_be_equivalent(Sweep *sweep, Term x, Term y)
{
    for (uint32_t i = 0; i < SAMPLE_COUNT; i++)
        if (sample_value(&sweep->samples[i], x) != sample_value(&sweep->samples[i], y))
            return false;
    return true;
}

/* The target's value with these bits, if it is poison just as often and has the same object. Then
 * the hazards of its uses are the source's very terms. */
static Lane with_rest_swept(SymbolicRun *run, Lane lane)
{
    Sweep *sweep = run->simulation->sweep;
    const Computed *other = NULL;
    if (run->w->is_flat || term_is_const(run->t, lane.bits))
        return lane;
    IDMAP_EACH (position, &sweep->computed, lane.bits) {
        const Computed *computed = &run->simulation->runs[TARGET].computed.items[position - 1];
        if (lane_equal(computed->lane, lane))
            return lane;
        if (computed->lane.undef == lane.undef && !computed->lane.object == !lane.object &&
            run_has_entered(run, computed->scope) && (!other || computed->path == run->state.path))
            other = computed;
    }
    if (!other || lane_has_undef(run->t, lane) != TERM_FALSE)
        return lane;
    Term same_poison = term_eq(run->t, lane.poison, other->lane.poison);
    if (same_poison != TERM_TRUE && may_be_equivalent(sweep, lane.poison, other->lane.poison) &&
        is_proved(run, same_poison))
        lane.poison = other->lane.poison;
    if (lane.object != other->lane.object &&
        is_equal(run, (Lane){lane.object, lane.poison}, other->lane.object))
        lane.object = other->lane.object;
    return lane;
}

Lanes sweep_value(SymbolicRun *run, Lanes value)
{
    Lanes result = lanes_new(run->arena, value.count);
    for (uint32_t i = 0; i < value.count; i++) {
        result.items[i] = value.items[i];
        result.items[i].bits = swept(run, value.items[i]);
        result.items[i] = with_rest_swept(run, result.items[i]);
    }
    return result;
}

Lane sweep_stored(SymbolicRun *run, MemoryLocation cell, Lane value)
{
    const SymbolicRun *target = &run->simulation->runs[TARGET];
    Lane found = {0};
    for (uint32_t i = 0; i < target->accesses.count; i++) {
        const Access *access = &target->accesses.items[i];
        if (access->stored.bits != value.bits || access->cell.pointer.bits != cell.pointer.bits ||
            !access->stored.object != !value.object || access->stored.undef != value.undef ||
            !run_has_entered(run, access->scope))
            continue;
        if (lane_equal(access->stored, value))
            return value;
        found = access->stored;
    }
    return found.bits && is_proved(run, lane_refines(run->w, value, found)) ? found : value;
}

Term sweep_decision(SymbolicRun *run, Term selector)
{
    if (term_width(run->t, selector) != 1 || target_has(run, selector))
        return selector;
    if (is_proved(run, selector))
        return TERM_TRUE;
    return is_proved(run, term_not(run->t, selector)) ? TERM_FALSE : selector;
}
