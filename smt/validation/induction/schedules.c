/* How the source's iterations might line up with the target's: where a rotated loop begins, how
 * many were peeled, and how many are done at once. */
#include "optimizer/support/bits.h"
#include "smt/validation/induction/plan.h"

#include <math.h>

enum { MAX_CUTS = 3, MAX_STRIDE = 64, MAX_PEELED = 4 };

static bool leaves(const LoopSite *site, Block b)
{
    for (uint32_t i = 0; i < succ_count(site->frame->f, b); i++)
        if (!loop_contains(site->frame->loops, site->id, block_succ(site->frame->f, b, i)))
            return true;
    return false;
}

/* An iteration may begin at a block that all of them pass, after one that may leave the loop. */
static uint32_t list_cuts(const LoopSite *site, uint32_t *cuts)
{
    const Frame *frame = site->frame;
    const Loop *loop = site_loop(site);
    uint32_t count = 0;
    for (uint32_t at = 1; at < loop->block_count && count < MAX_CUTS; at++) {
        Block last = loop->blocks[at - 1];
        if (frame->loops->innermost[last] != site->id)
            break;
        bool is_cut = leaves(site, last);
        for (uint32_t i = 0; i < succ_count(frame->f, last); i++)
            if (block_succ(frame->f, last, i) == loop->header)
                return count;
        for (uint32_t i = at; i < loop->block_count; i++)
            is_cut &= dom_dominates(frame->dom, loop->blocks[at], loop->blocks[i]);
        if (is_cut)
            cuts[count++] = at;
    }
    return count;
}

/* Whether the last test of an iteration comes after all its work. */
static bool tests_last(const LoopSite *site)
{
    const Func *f = site->frame->f;
    const Loop *loop = site_loop(site);
    for (uint32_t i = 0; i < pred_count(f, loop->header); i++) {
        Block b = block_pred(f, loop->header, i);
        if (!loop_contains(site->frame->loops, site->id, b))
            continue;
        while (pred_count(f, b) == 1 && block_at(f, b)->first == block_at(f, b)->last &&
               !leaves(site, b))
            b = block_pred(f, b, 0);
        if (leaves(site, b))
            return true;
    }
    return false;
}

/* The blocks at the start of an iteration that may leave the loop. */
static uint32_t leading_tests(const LoopSite *site)
{
    const Loop *loop = site_loop(site);
    uint32_t count = 0;
    while (count + 1 < loop->block_count && leaves(site, loop->blocks[count]) &&
           site->frame->loops->innermost[loop->blocks[count]] == site->id)
        count++;
    return count;
}

Schedule first_schedule(const LoopSite *source, const LoopSite *target)
{
    uint32_t cuts[MAX_CUTS], count = list_cuts(source, cuts);
    uint32_t before = leading_tests(source), after = leading_tests(target);
    if (!count || tests_last(source) || !tests_last(target))
        return (Schedule){.stride = 1};
    return (Schedule){cuts[before > after + 1 ? MIN(before - after, count) - 1 : 0], .stride = 1};
}

static bool constant_of(const Terms *t, Term x, int64_t *value)
{
    if (!x || !term_is_const(t, x))
        return false;
    *value = sign_extend(term_node(t, x).aux, term_width(t, x));
    return true;
}

static double work_of(const LoopPair *pair, Side side)
{
    const Extent *extent = &pair->extents[side];
    uint32_t accesses = extent->end_access - extent->first_access;
    return accesses ? accesses : 0.1 * (extent->end_computed - extent->first_computed + 1);
}

/* Bit n - 1 of `strides` is set if some counter of the target moves n times as fast as one of the
 * source, and bit n of `peels` if one starts n steps later. */
static void compare_counters(Terms *t, const LoopPair *pair, uint64_t *strides, uint32_t *peels)
{
    for (uint32_t i = 0; i < pair->scalars[SOURCE].count; i++)
        for (uint32_t j = 0; j < pair->scalars[TARGET].count; j++) {
            const CarriedScalar *a = pair->scalars[SOURCE].items[i],
                                *b = pair->scalars[TARGET].items[j];
            int64_t step, other, first, later;
            if (!constant_of(t, a->step, &step) || !constant_of(t, b->step, &other) || !step)
                continue;
            double ratio = fabs((double)other / (double)step);
            if (ratio >= 1 && ratio <= (double)MAX_STRIDE && ratio == floor(ratio))
                *strides |= UINT64_C(1) << ((uint32_t)ratio - 1);
            if (step != other || !constant_of(t, a->surveyed[AT_ENTRY], &first) ||
                !constant_of(t, b->surveyed[AT_ENTRY], &later))
                continue;
            ratio = ((double)later - (double)first) / (double)step;
            if (ratio >= 0 && ratio <= (double)MAX_PEELED && ratio == floor(ratio))
                *peels |= 1U << (uint32_t)ratio;
        }
}

static uint32_t take_nearest(uint64_t *strides, double wanted)
{
    uint32_t best = 0;
    for (uint32_t stride = 1; stride <= MAX_STRIDE; stride++)
        if (*strides >> (stride - 1) & 1 &&
            (!best || fabs(log(stride / wanted)) < fabs(log(best / wanted))))
            best = stride;
    *strides &= best ? ~(UINT64_C(1) << (best - 1)) : 0;
    return best;
}

static void add_alternative(Induction *in, LoopPair *pair, Schedule schedule)
{
    const Schedule *own = &pair->schedule;
    if (schedule.cut != own->cut || schedule.peeled != own->peeled ||
        schedule.stride != own->stride)
        ARENA_PUSH(in->arena, &pair->alternatives, schedule);
}

bool list_schedules(Induction *in, LoopPair *pair)
{
    pair->has_alternatives = true;
    if (!pair->sites[TARGET]) {
        add_alternative(in, pair, (Schedule){0});
        return false;
    }
    uint64_t strides = 1;
    uint32_t peels = 0, cuts[MAX_CUTS + 1] = {0};
    bool is_innermost = !site_has_inner_loop(&in->simulation.programs[SOURCE], pair->sites[SOURCE]);
    if (is_innermost)
        compare_counters(in->t, pair, &strides, &peels);
    double work = work_of(pair, TARGET) / work_of(pair, SOURCE);
    Schedule *own = &pair->schedule;
    own->stride = take_nearest(&strides, work);
    own->peeled = peels ? (uint32_t)__builtin_ctz(peels) : 0;

    if (is_innermost && !peels)
        add_alternative(in, pair, (Schedule){own->cut, 1, own->stride});
    for (uint32_t i = list_cuts(pair->sites[SOURCE], cuts + 1) + 1; i-- > 0;)
        add_alternative(in, pair, (Schedule){cuts[i], 0, own->stride});
    if (strides)
        add_alternative(in, pair, (Schedule){own->cut, own->peeled, take_nearest(&strides, work)});
    return own->stride != 1 || own->peeled;
}
