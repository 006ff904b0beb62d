/* The builder's control flow: ending and merging paths, phis, loops and side exits. */
#include "optimizer/api/builder.h"

static bool is_dead(const AssayBuilder *b, Block block)
{
    return built_block(b, block)->dead;
}

static bool check_list(AssayBuilder *b, AssayPaths list)
{
    return !list || (list < b->paths.count && b->paths.items[list].block != NO_BLOCK) ||
           builder_fail(b, "the list is not this function's, or a copy of it was merged");
}

static void add_path(AssayBuilder *b, Block block, AssayPaths *list)
{
    ARENA_PUSH(&b->arena, &b->paths, (EndedPath){block, *list});
    *list = b->paths.count - 1;
}

void assay_end(AssayBuilder *b, AssayPaths *list)
{
    if (!builder_enter_path(b, __func__) || !check_list(b, *list))
        return;
    add_path(b, b->at.block, list);
    b->at.block = NO_BLOCK;
}

static Block new_successor(AssayBuilder *b)
{
    Block block = builder_new_block(b, b->at.block, false);
    built_block(b, block)->memory = built_block(b, b->at.block)->memory;
    return block;
}

/* Splits the open path into sides[false] and sides[true]. */
static bool fork_path(AssayBuilder *b, Value condition, Block sides[2])
{
    if (!builder_check(b, condition, TYPE_I1, "the condition"))
        return false;
    Block home = b->at.block;
    condition = builder_settled(b, condition);
    if (value_is_word_const(b->at.f, condition)) {
        bool truth = const_unsigned(b->at.f, condition);
        sides[truth] = home;
        sides[!truth] = builder_new_block(b, home, true);
        return true;
    }
    for (int truth = 1; truth >= 0; truth--) {
        sides[truth] = new_successor(b);
        builder_settle(b, condition, truth, sides[truth]);
    }
    build_branch(&b->at, condition, sides[true], sides[false]);
    return true;
}

void assay_branch(AssayBuilder *b, AssayValue condition, AssayPaths *if_true, AssayPaths *if_false)
{
    Block sides[2];
    if (!builder_enter_path(b, __func__) || !check_list(b, *if_true) || !check_list(b, *if_false) ||
        !fork_path(b, condition, sides))
        return;
    add_path(b, sides[true], if_true);
    add_path(b, sides[false], if_false);
    b->at.block = NO_BLOCK;
}

static bool check_cases(AssayBuilder *b, Type type, const AssayCase *cases, uint32_t count)
{
    if (!type_is_int(type))
        return builder_fail(b, "type mismatch: the selector is %s", builder_type_name(type));
    IdMap seen = {.arena = &b->arena};
    for (uint32_t i = 0; i < count; i++) {
        Value constant = const_int(b->at.f, type, cases[i].value);
        if (idmap_get(&seen, constant))
            return builder_fail(b, "cases %u and %u are equal", idmap_get(&seen, constant) - 1, i);
        idmap_put(&seen, constant, i + 1);
        if (!check_list(b, *cases[i].list))
            return false;
    }
    return true;
}

static void switch_on_constant(AssayBuilder *b, Value selector, const AssayCase *cases,
                               uint32_t count, AssayPaths *otherwise)
{
    Block home = b->at.block;
    bool matched = false;
    for (uint32_t i = 0; i < count; i++) {
        bool matches =
            const_int(b->at.f, value_type(b->at.f, selector), cases[i].value) == selector;
        add_path(b, matches ? home : builder_new_block(b, home, true), cases[i].list);
        matched |= matches;
    }
    add_path(b, matched ? builder_new_block(b, home, true) : home, otherwise);
}

static void switch_on_variable(AssayBuilder *b, Value selector, const AssayCase *cases,
                               uint32_t count, AssayPaths *otherwise)
{
    Func *f = b->at.f;
    Block unmatched = new_successor(b);
    Value v = build_switch(&b->at, selector, unmatched);
    for (uint32_t i = 0; i < count; i++) {
        Block target = new_successor(b);
        switch_add_case(f, v, const_int(f, value_type(f, selector), cases[i].value), target);
        add_path(b, target, cases[i].list);
    }
    add_path(b, unmatched, otherwise);
}

void assay_switch(AssayBuilder *b, AssayValue selector, const AssayCase *cases, uint32_t count,
                  AssayPaths *otherwise)
{
    if (!builder_enter_path(b, __func__) || !check_list(b, *otherwise) ||
        !builder_check(b, selector, TYPE_VOID, "the selector") ||
        !check_cases(b, value_type(b->at.f, selector), cases, count))
        return;
    if (value_is_word_const(b->at.f, selector))
        switch_on_constant(b, selector, cases, count, otherwise);
    else
        switch_on_variable(b, selector, cases, count, otherwise);
    b->at.block = NO_BLOCK;
}

void assay_end_unless(AssayBuilder *b, AssayValue condition, AssayPaths *list)
{
    Block sides[2];
    if (!builder_enter_path(b, __func__) || !check_list(b, *list) ||
        !fork_path(b, condition, sides))
        return;
    add_path(b, sides[false], list);
    b->at.block = sides[true];
}

/* Moves the list's blocks to `b->merged`, in the order in which they ended. */
static bool take_paths(AssayBuilder *b, AssayPaths list)
{
    uint32_t count = 0;
    for (AssayPaths at = list; at; at = b->paths.items[at].earlier, count++)
        if (!check_list(b, at))
            return false;
    b->merged.count = 0;
    ARENA_RESERVE(&b->arena, &b->merged, count);
    b->merged.count = count;
    for (AssayPaths at = list; at; at = b->paths.items[at].earlier) {
        b->merged.items[--count] = b->paths.items[at].block;
        b->paths.items[at].block = NO_BLOCK;
    }
    return true;
}

/* Where the merged paths go on: one of their own blocks, unless several are alive. */
static Block merge_block(AssayBuilder *b)
{
    Block dominator = b->merged.items[0];
    uint32_t alive = 0;
    for (uint32_t i = 0; i < b->merged.count; i++) {
        Block block = b->merged.items[i];
        if (!is_dead(b, block))
            dominator = alive++ ? builder_common_dominator(b, dominator, block) : block;
    }
    return alive > 1 ? builder_new_block(b, dominator, false) : dominator;
}

void assay_merge(AssayBuilder *b, AssayPaths *list)
{
    if (!builder_enter(b, __func__) || !*list)
        return;
    if (b->at.block != NO_BLOCK) {
        builder_fail(b, "unfinished block: the open path has not ended");
        return;
    }
    if (!take_paths(b, *list))
        return;
    *list = 0;
    b->merge = merge_block(b);
    for (uint32_t i = 0; i < b->merged.count; i++) {
        b->at.block = b->merged.items[i];
        if (b->at.block == b->merge)
            continue;
        if (is_dead(b, b->at.block))
            build_unreachable(&b->at);
        else
            build_jump(&b->at, b->merge);
    }
    b->at.block = b->merge;
}

static bool check_phi_inputs(AssayBuilder *b, const Value *inputs, uint32_t count)
{
    if (b->at.block != b->merge)
        return builder_fail(b, "the path has moved on from its merge");
    if (count != b->merged.count)
        return builder_fail(b, "%u inputs for a merge of %u paths", count, b->merged.count);
    for (uint32_t i = 0; i < count; i++)
        if (!builder_check_at(b, inputs[i], i ? value_type(b->at.f, inputs[0]) : TYPE_VOID,
                              b->merged.items[i], "an input"))
            return false;
    return true;
}

AssayValue assay_phi(AssayBuilder *b, const AssayValue *inputs, uint32_t count)
{
    if (!builder_enter_path(b, __func__) || !check_phi_inputs(b, inputs, count))
        return NO_VALUE;
    Value same = NO_VALUE;
    bool differ = false;
    for (uint32_t i = 0; i < count; i++) {
        if (!is_dead(b, b->merged.items[i])) {
            differ |= same && same != inputs[i];
            same = inputs[i];
        }
    }
    if (!differ)
        return same ? same : inputs[0];
    Value phi = build_phi(b->at.f, b->merge, value_type(b->at.f, same));
    for (uint32_t i = 0, edge = 0; i < count; i++)
        if (!is_dead(b, b->merged.items[i]))
            operand_set(b->at.f, phi, edge++, inputs[i]);
    return phi;
}

void assay_return(AssayBuilder *b, AssayValue value)
{
    if (!builder_enter_path(b, __func__))
        return;
    Type result = func_result_type(b->at.f);
    if (result == TYPE_VOID && value)
        builder_fail(b, "type mismatch: the function has no result");
    else if (result == TYPE_VOID || builder_check(b, value, result, "the result"))
        build_ret(&b->at, value);
    b->at.block = NO_BLOCK;
}

static bool check_all(AssayBuilder *b, const Value *values, uint32_t count, const char *role)
{
    for (uint32_t i = 0; i < count; i++)
        if (!builder_check(b, values[i], TYPE_VOID, role))
            return false;
    return true;
}

AssayLoop assay_loop(AssayBuilder *b, AssayValue *values, uint32_t count)
{
    if (!builder_enter_path(b, __func__) || !check_all(b, values, count, "a value"))
        return 0;
    Func *f = b->at.f;
    BuiltLoop loop = {.header = builder_new_block(b, b->at.block, false)};
    build_jump(&b->at, loop.header);
    b->at.block = loop.header;
    for (uint32_t i = 0; i < count; i++) {
        Value phi = build_phi(f, loop.header, value_type(f, values[i]));
        operand_set(f, phi, 0, values[i]);
        ARENA_PUSH(&b->arena, &loop.phis, phi);
        values[i] = phi;
    }
    ARENA_PUSH(&b->arena, &b->loops, loop);
    return b->loops.count;
}

static bool check_back_edge(AssayBuilder *b, AssayLoop id, const Value *values, uint32_t count)
{
    if (id - 1 >= b->loops.count)
        return builder_fail(b, "the loop is not this function's");
    const BuiltLoop *loop = &b->loops.items[id - 1];
    if (count != loop->phis.count)
        return builder_fail(b, "%u values for a loop of %u", count, loop->phis.count);
    if (!is_dead(b, b->at.block) && !builder_dominates(b, loop->header, b->at.block))
        return builder_fail(b, "the path can be reached without entering the loop");
    for (uint32_t i = 0; i < count; i++)
        if (!builder_check(b, values[i], value_type(b->at.f, loop->phis.items[i]), "a value"))
            return false;
    return true;
}

void assay_repeat(AssayBuilder *b, AssayLoop loop, const AssayValue *values, uint32_t count)
{
    if (!builder_enter_path(b, __func__) || !check_back_edge(b, loop, values, count))
        return;
    const BuiltLoop *built = &b->loops.items[loop - 1];
    uint32_t edge = pred_count(b->at.f, built->header);
    build_jump(&b->at, built->header);
    for (uint32_t i = 0; i < count; i++)
        operand_set(b->at.f, built->phis.items[i], edge, values[i]);
    b->at.block = NO_BLOCK;
}

/* A guard if there is a condition, and otherwise the path's end. */
static void build_exit(AssayBuilder *b, Value condition, uint32_t exit, const Value *snapshot,
                       uint32_t count)
{
    Func *f = b->at.f;
    Value v = condition ? build(&b->at, OP_GUARD, TYPE_VOID, &condition, 1)
                        : build(&b->at, OP_DEOPTIMIZE, TYPE_VOID, NULL, 0);
    inst_at(f, v)->aux = exit;
    for (uint32_t i = 0; i < count; i++)
        operand_append(f, v, snapshot[i]);
}

void assay_guard(AssayBuilder *b, AssayValue condition, uint32_t exit, const AssayValue *snapshot,
                 uint32_t count)
{
    if (!builder_enter_path(b, __func__) ||
        !builder_check(b, condition, TYPE_I1, "the condition") ||
        !check_all(b, snapshot, count, "a snapshot value"))
        return;
    condition = builder_settled(b, condition);
    if (!value_is_word_const(b->at.f, condition)) {
        build_exit(b, condition, exit, snapshot, count);
        builder_settle(b, condition, true, b->at.block);
    } else if (!const_unsigned(b->at.f, condition)) {
        build_exit(b, NO_VALUE, exit, snapshot, count);
        b->at.block = builder_new_block(b, b->at.block, true);
    }
}

void assay_leave(AssayBuilder *b, uint32_t exit, const AssayValue *snapshot, uint32_t count)
{
    if (!builder_enter_path(b, __func__) || !check_all(b, snapshot, count, "a snapshot value"))
        return;
    build_exit(b, NO_VALUE, exit, snapshot, count);
    b->at.block = NO_BLOCK;
}
