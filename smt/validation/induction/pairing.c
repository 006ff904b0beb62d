/* Decides which loop of the source each loop of the target was made from, by what they hold.
 * Several may come from one, as a vector loop and its remainder do. */
#include "optimizer/ir/inst.h"
#include "smt/validation/induction/plan.h"

#include <math.h>

enum { FEATURE_COUNT = 1024 };

/* The cost of each place by which two loops differ among their siblings. */
#define DISPLACEMENT_COST 0.12
#define LEAST_LIKENESS 0.1

typedef struct Profile {
    LoopSite *site;
    double features[FEATURE_COUNT];
    bool is_taken;
} Profile;

typedef VEC(Profile) Profiles;

static bool is_within(const LoopSite *inner, const LoopSite *outer)
{
    while (inner && inner != outer)
        inner = inner->parent;
    return inner;
}

bool site_has_inner_loop(const Program *program, const LoopSite *site)
{
    return site->index + 1 < program->loops.count &&
           program->loops.items[site->index + 1]->parent == site;
}

static void note(Profile *profile, uint64_t kind, uint64_t detail, double weight)
{
    profile->features[(hash_mix(hash_mix(1, kind), detail) >> 32) % FEATURE_COUNT] = weight;
}

static void note_inst(Profile *profile, const Func *f, Value v, bool has_lines)
{
    enum { LINE = OP_COUNT, IDENTITY, CONSTANT };
    const Inst *inst = inst_at(f, v);
    if (has_lines && inst->line)
        note(profile, LINE, inst->line, 2);
    if (has_lines && f == profile->site->frame->f && !profile->site->frame->parent)
        note(profile, IDENTITY, v, 2);
    note(profile, inst->op, type_scalar(f->module, inst->type) % TYPE_FIRST_DERIVED, 1);
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        Value used = operand(f, v, i);
        if (value_is_word_const(f, used))
            note(profile, CONSTANT, (uint64_t)const_signed(f, used), 1);
    }
}

static Profile profile_of(const Induction *in, const Program *program, LoopSite *site)
{
    Profile profile = {site};
    for (uint32_t i = 0; i < program->frames.count; i++) {
        const Frame *frame = program->frames.items[i];
        if (frame != site->frame && !is_within(frame->site, site))
            continue;
        const Loop *loop = &frame->loops->items[frame == site->frame ? site->id : NO_LOOP];
        for (uint32_t j = 0; j < loop->block_count; j++)
            EACH_INST (v, frame->f, loop->blocks[j])
                note_inst(&profile, frame->f, v, world_is_step(in->w));
    }
    return profile;
}

static double likeness(const Profile *a, const Profile *b)
{
    double common = 0, all = 0;
    for (uint32_t i = 0; i < FEATURE_COUNT; i++) {
        common += MIN(a->features[i], b->features[i]);
        all += MAX(a->features[i], b->features[i]);
    }
    return common / all;
}

static Profiles children(const Induction *in, const Program *program, const LoopSite *parent,
                         Arena *arena)
{
    Profiles profiles = {0};
    for (uint32_t i = 0; i < program->loops.count; i++)
        if (program->loops.items[i]->parent == parent)
            ARENA_PUSH(arena, &profiles, profile_of(in, program, program->loops.items[i]));
    return profiles;
}

LoopPair *pair_add(Induction *in, LoopSite *source, LoopSite *target, Scope parent)
{
    LoopPair *pair = ARENA_NEW(in->arena, LoopPair);
    *pair = (LoopPair){in->pairs.count + 1, parent, {source, target}};
    pair->counter = world_scoped_variable(in->w, pair->scope, unknown_name(UNKNOWN_SLOT, 0), 64);
    ARENA_PUSH(in->arena, &in->pairs, pair);
    return pair;
}

/* With equally many on each side, order counts for much and each has its own partner. Otherwise a
 * loop that has none yet is only preferred. */
static bool pair_best(Profiles sources, Profiles targets, const double *likenesses, double cost,
                      LoopSite **partners)
{
    bool is_one_to_one = sources.count == targets.count;
    double best = is_one_to_one ? -INFINITY : LEAST_LIKENESS;
    Profile *source = NULL, *target = NULL;
    for (uint32_t i = 0; i < targets.count; i++)
        for (uint32_t j = 0; j < sources.count && !targets.items[i].is_taken; j++) {
            double displacement = fabs((double)i / targets.count - (double)j / sources.count);
            double score = likenesses[i * sources.count + j] -
                           cost * displacement * (is_one_to_one ? sources.count : 1);
            if (sources.items[j].is_taken)
                score = is_one_to_one ? score - 0.5 : score - DISPLACEMENT_COST / 4;
            if (score > best) {
                best = score;
                source = &sources.items[j];
                target = &targets.items[i];
            }
        }
    if (!target)
        return false;
    source->is_taken = target->is_taken = true;
    partners[target->site->index] = source->site;
    return true;
}

static void pair_children(Induction *in, Program *programs, const LoopPair *parent,
                          LoopSite **partners)
{
    Arena arena = {0};
    Profiles sources =
        children(in, &programs[SOURCE], parent ? parent->sites[SOURCE] : NULL, &arena);
    Profiles targets =
        children(in, &programs[TARGET], parent ? parent->sites[TARGET] : NULL, &arena);
    double *likenesses = ARENA_ARRAY(&arena, double, (size_t)sources.count *targets.count);
    for (uint32_t i = 0; i < targets.count; i++)
        for (uint32_t j = 0; j < sources.count; j++)
            likenesses[i * sources.count + j] = likeness(&sources.items[j], &targets.items[i]);
    while (pair_best(sources, targets, likenesses,
                     world_is_step(in->w) ? DISPLACEMENT_COST / 8 : DISPLACEMENT_COST, partners)) {
    }
    arena_free(&arena);
}

void pair_loops(Induction *in, Program *programs)
{
    const Program *target = &programs[TARGET];
    LoopSite **partners = ARENA_ARRAY(in->arena, LoopSite *, target->loops.count + 1);
    in->of_target = ARENA_ARRAY(in->arena, LoopPair *, target->loops.count + 1);
    pair_children(in, programs, NULL, partners);
    for (uint32_t i = 0; i < target->loops.count; i++) {
        LoopSite *site = target->loops.items[i];
        if (!partners[i])
            continue;
        LoopPair *pair = in->of_target[i] = pair_add(
            in, partners[i], site, site->parent ? in->of_target[site->parent->index]->scope : 0);
        pair->schedule = first_schedule(partners[i], site);
        pair_children(in, programs, pair, partners);
    }
}
