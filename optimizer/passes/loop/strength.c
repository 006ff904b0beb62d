/* Strength reduction of addresses in innermost loops.
 *
 * Accesses whose addresses differ by a constant form a group. A group that the target can reach as
 * base + counter * scale + offset does that, with the base computed before the loop. Any other gets
 * a pointer that moves with the loop. If the counter that ends the loop then does nothing else, the
 * test is made on one of the others. */
#include "optimizer/passes/loop/counters.h"
#include "optimizer/passes/loop/duplicate.h"
#include "optimizer/passes/loop/expand.h"

enum { MAX_GROUPS = 16, MAX_NEW_POINTERS = 6, MAX_OFFSET = 4095, MAX_SCALE = 8 };

typedef struct Member {
    Value access;
    int64_t offset;
} Member;

typedef struct Group {
    const Induction *address; /* of the first member */
    VEC(Member) members;
    bool always_runs;
    Value counter; /* the phi that the addresses are computed from, once they are */
    const Induction *counted;
    Scev base; /* with `scale`, if the group is indexed by `counter` */
    int64_t scale;
} Group;

typedef struct Reduction {
    LoopPass *pass;
    Func *f;
    LoopShape shape;
    uint32_t group_count;
    Group groups[MAX_GROUPS];
    Expander expander;
} Reduction;

static void add_access(Reduction *r, Value access)
{
    LoopPass *pass = r->pass;
    const Induction *x = induction_of(pass->inductions, r->shape.id, operand(r->f, access, 0));
    if (!x || x->kind != INDUCTION_LINEAR || !scev_can_expand(pass->pool, x->start) ||
        !scev_can_expand(pass->pool, x->step))
        return;
    int64_t offset = 0;
    Group *group = r->groups, *end = r->groups + r->group_count;
    while (group < end && (group->address->step != x->step ||
                           !scev_distance(pass->pool, group->address->start, x->start, &offset) ||
                           offset < -MAX_OFFSET || offset > MAX_OFFSET))
        group++;
    if (group == end) {
        if (r->group_count == MAX_GROUPS)
            return;
        r->groups[r->group_count++] = (Group){x};
        offset = 0;
    }
    ARENA_PUSH(pass->arena, &group->members, (Member){access, offset});
    group->always_runs |= loop_always_runs(pass, &r->shape, value_block(r->f, access));
}

static uint64_t access_size(const Func *f, Value v)
{
    return type_size(f->module, value_type(f, value_op(f, v) == OP_LOAD ? v : operand(f, v, 1)));
}

/* AArch64 scales an index only by the size of the access, and adds no offset to it. */
static bool target_can_index(const Reduction *r, const Group *group, int64_t scale)
{
    if (scale <= 0 || scale > MAX_SCALE || !is_power_of_two((uint64_t)scale))
        return false;
    if (module_architecture(r->f->module) != ARCH_AARCH64)
        return true;
    for (uint32_t i = 0; i < group->members.count; i++) {
        Member member = group->members.items[i];
        if (member.offset || (scale != 1 && (uint64_t)scale != access_size(r->f, member.access)))
            return false;
    }
    return true;
}

/* Looks for a counter of the loop that can serve the whole group. */
static void find_counter(Reduction *r, Group *group)
{
    LoopPass *pass = r->pass;
    Value counter = NO_VALUE;
    for (uint32_t i = 0; i < group->members.count; i++) {
        Value behind =
            counter_behind(pass, &r->shape, operand(r->f, group->members.items[i].access, 0));
        if (!behind || (i && behind != counter))
            return;
        counter = behind;
    }
    const Induction *x = induction_of(pass->inductions, r->shape.id, counter);
    int64_t step, counter_step, scale = 1;
    if (!x || x->kind != INDUCTION_LINEAR || scalar_bits(x->type) != 64)
        return;
    if (x->step != group->address->step) {
        if (!is_linear_with_constant_step(pass, x, &counter_step) ||
            !is_linear_with_constant_step(pass, group->address, &step) || step == INT64_MIN ||
            step % counter_step)
            return;
        scale = step / counter_step;
    }
    if (x->type == TYPE_I64) {
        Scev base = scev_subtract(pass->pool, group->address->start,
                                  scev_scale(pass->pool, x->start, (uint64_t)scale));
        if (!scev_can_expand(pass->pool, base) ||
            !pass_heuristic(pass->context, target_can_index(r, group, scale)) || scale <= 0 ||
            scale > MAX_SCALE)
            return;
        group->base = base;
        group->scale = scale;
    } else if (!scev_distance(pass->pool, x->start, group->address->start, &step) ||
               x->step != group->address->step) {
        return;
    }
    group->counter = counter;
    group->counted = x;
}

/* The address of the group's first member, made at `at`. */
static Value first_address(Reduction *r, const Group *group, Builder *at, int64_t *offset)
{
    Scevs *pool = r->pass->pool;
    if (!group->base) {
        scev_distance(pool, group->counted->start, group->address->start, offset);
        return group->counter;
    }
    /* An addressing mode that holds an offset can hold the base's too, and bases are shared. */
    *offset =
        module_architecture(r->f->module) == ARCH_AARCH64 ? 0 : scev_offset(pool, group->base);
    *offset = *offset < -MAX_OFFSET || *offset > MAX_OFFSET ? 0 : *offset;
    Scev base = scev_add_constant(pool, group->base, -(uint64_t)*offset);
    Type element = is_power_of_two((uint64_t)group->scale)
                       ? type_int((uint32_t)group->scale * 8)
                       : type_array(r->f->module, TYPE_I8, (uint64_t)group->scale);
    return build_gep(at, 0, element, expand(&r->expander, base, FREEZE_NOTHING), group->counter);
}

static void rewrite_members(Reduction *r, const Group *group)
{
    for (uint32_t i = 0; i < group->members.count; i++) {
        Member member = group->members.items[i];
        Builder at = builder_before(r->f, member.access);
        int64_t offset;
        Value address = first_address(r, group, &at, &offset);
        address = build_constant_offset(&at, address, (uint64_t)offset + (uint64_t)member.offset);
        operand_set(r->f, member.access, 0, address);
    }
}

static void add_pointer(Reduction *r, Group *group)
{
    Value start = expand(&r->expander, group->address->start, FREEZE_NOTHING);
    Value step = expand(&r->expander, group->address->step, FREEZE_NOTHING);
    group->counter = loop_add_counter(r->f, &r->shape, start, step);
    group->counted = group->address;
}

static void reduce_addresses(Reduction *r)
{
    EACH_LOOP_BLOCK (b, r->pass->loops, r->shape.id)
        EACH_INST (v, r->f, b)
            if (value_op(r->f, v) == OP_LOAD || value_op(r->f, v) == OP_STORE)
                add_access(r, v);
    for (uint32_t i = 0; i < r->group_count; i++)
        find_counter(r, &r->groups[i]);
    for (uint32_t i = 0, pointers = 0; i < r->group_count; i++) {
        Group *group = &r->groups[i];
        if (!group->counter && pointers < MAX_NEW_POINTERS &&
            pass_heuristic(r->pass->context, group->always_runs)) {
            add_pointer(r, group);
            pointers++;
        }
        if (group->counter)
            rewrite_members(r, group);
    }
}

/* The exit test */

static bool is_used_only_by(const Func *f, Value v, Value first, Value second)
{
    EACH_USE (use, f, v)
        if (use_user(f, use) != first && use_user(f, use) != second)
            return false;
    return true;
}

static bool only_ends_the_loop(const Reduction *r, Value phi, Value test)
{
    Value update = loop_update(r->f, &r->shape, phi);
    return value_is_inst(r->f, update) && is_used_only_by(r->f, phi, update, test) &&
           is_used_only_by(r->f, update, phi, test) &&
           (!value_has_one_use(r->f, update) || !value_has_one_use(r->f, phi));
}

/* A counter behind an access in every iteration is never poison, and cannot come round to its
 * final value early, because the access would leave its object first. Its update is made anew,
 * without flags, since the last one addresses nothing. */
static void test_on(Reduction *r, const Group *group, Scev end)
{
    Func *f = r->f;
    Value branch = block_terminator(f, r->shape.latch);
    Builder at = builder_before(f, branch);
    Value step = expand(&r->expander, group->counted->step, FREEZE_NOTHING);
    Value next = build_offset(&at, group->counter, step);
    operand_set(f, group->counter, loop_back_index(f, &r->shape), next);
    Predicate stays = block_succ(f, r->shape.latch, 0) == r->shape.header ? PRED_NE : PRED_EQ;
    Value bound = expand(&r->expander, end, FREEZE_UNDEF);
    operand_set(f, branch, 0, build_compare(&at, stays, next, bound));
}

static void replace_exit_test(Reduction *r)
{
    LoopPass *pass = r->pass;
    if (succ_count(r->f, r->shape.latch) != 2)
        return;
    Value test = operand(r->f, block_terminator(r->f, r->shape.latch), 0);
    bool frees_a_counter = false;
    EACH_PHI (phi, r->f, r->shape.header)
        frees_a_counter |= only_ends_the_loop(r, phi, test);
    if (!pass_heuristic(pass->context, frees_a_counter && value_has_one_use(r->f, test)) ||
        (loop_contents(pass, r->shape.id).traits & TRAIT_MAY_LEAVE) ||
        !loop_is_counted(pass, &r->shape) ||
        induction_trip_count(pass->inductions, r->shape.id)->finite_test)
        return;
    for (const Group *group = r->groups; group < r->groups + r->group_count; group++) {
        int64_t step;
        if (!group->always_runs || !is_linear_with_constant_step(pass, group->counted, &step))
            continue;
        Scev end =
            induction_at(pass->inductions, group->counted, loop_iterations(pass, r->shape.id));
        if (scev_can_expand(pass->pool, end)) {
            test_on(r, group, end);
            return;
        }
    }
}

/* An update that runs while the old value is still needed costs a copy. */
static void sink_updates(Reduction *r)
{
    Func *f = r->f;
    Value branch = block_terminator(f, r->shape.latch);
    Value test = value_op(f, branch) == OP_BRANCH ? operand(f, branch, 0) : NO_VALUE;
    bool moves_test = value_op(f, test) == OP_ICMP && value_block(f, test) == r->shape.latch &&
                      value_has_one_use(f, test);
    if (moves_test)
        inst_move(f, test, r->shape.latch, branch);
    Value last = moves_test ? test : branch;
    EACH_PHI (phi, f, r->shape.header) {
        Value update = loop_update(f, &r->shape, phi);
        if ((value_op(f, update) == OP_ADD || value_op(f, update) == OP_GEP) &&
            value_block(f, update) == r->shape.latch && is_used_only_by(f, update, phi, last))
            inst_move(f, update, r->shape.latch, last);
    }
}

/* The old addresses must go before it shows which counters are still needed. */
static void sweep(Reduction *r)
{
    const Loop *loop = &r->pass->loops->items[r->shape.id];
    for (uint32_t i = loop->block_count; i-- > 0;)
        EACH_INST_BACKWARD (v, r->f, loop->blocks[i])
            if (!value_is_used(r->f, v) && value_op(r->f, v) != OP_PHI &&
                !inst_has_effects(r->f, v))
                inst_delete(r->f, v);
}

bool run_strength(PassContext *context)
{
    LoopPass pass;
    if (!loop_pass_begin(&pass, context))
        return false;
    for (LoopId loop = 1; loop < pass.loops->count; loop++) {
        Reduction r = {&pass, pass.f};
        if (!loop_shape(&pass, loop, &r.shape) || !r.shape.innermost ||
            loop_resumes_another(pass.f, &r.shape))
            continue;
        r.expander = expander_new(pass.pool, loop_before_entry(pass.f, &r.shape));
        reduce_addresses(&r);
        if (!r.group_count)
            continue;
        sweep(&r);
        replace_exit_test(&r);
        sink_updates(&r);
        pass.changed = true;
    }
    return pass.changed;
}
