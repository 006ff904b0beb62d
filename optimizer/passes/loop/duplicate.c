/* Peeling, versioning and main loops. Each keeps the original loop, so its ids stay good. */
#include "optimizer/passes/loop/duplicate.h"

#include "optimizer/passes/loop/expand.h"
#include "optimizer/passes/ssa_repair.h"

void loops_close_innermost(LoopPass *pass)
{
    for (LoopId loop = 1; loop < pass->loops->count; loop++) {
        LoopShape shape;
        if (!loop_shape(pass, loop, &shape) || !shape.innermost)
            continue;
        LoopContents contents = loop_contents(pass, loop);
        if (contents.exit_count == 1 && contents.can_clone)
            loop_close(pass, loop, contents.exit);
    }
}

const CloneMap *loop_peel(LoopPass *pass, const LoopShape *shape, uint32_t count)
{
    Func *f = pass->f;
    const Loop *loop = &pass->loops->items[shape->id];
    CloneMap *maps = ARENA_ARRAY(pass->arena, CloneMap, count);
    for (uint32_t i = 0; i < count; i++) {
        maps[i] = clone_map_new(f, f, pass->arena);
        EACH_PHI (phi, f, shape->header)
            idmap_put(&maps[i].values, phi, loop_initial(f, shape, phi));
        Edge entry = pred_edge(f, shape->header, !loop_back_index(f, shape));
        clone_blocks(&maps[i], loop->blocks, loop->block_count, shape->header);
        edge_redirect(f, entry.block, entry.index, cloned_block(&maps[i], shape->header));
        inst_at(f, block_terminator(f, cloned_block(&maps[i], shape->latch)))->flags = 0;
    }
    ssa_repair_clones(f, loop->blocks, loop->block_count, maps, count, pass->arena);
    pass->changed = true;
    pass_ask_for_clean_up(pass->context);
    return maps;
}

/* Makes the jump that ends `b` a branch that goes to `to` when `condition` is true, and returns
 * the index of the new edge there. The old edge keeps its phi operands. */
static uint32_t add_detour(Func *f, Block b, Value condition, Block to)
{
    Builder at = {f, b, NO_VALUE, inst_at(f, block_terminator(f, b))->line};
    inst_delete(f, block_terminator(f, b));
    build(&at, OP_BRANCH, TYPE_VOID, &condition, 1);
    uint32_t index = edge_add(f, b, to);
    block_swap_succs(f, b, 0, 1);
    return index;
}

CloneMap loop_version(LoopPass *pass, const LoopShape *shape, Value condition)
{
    Func *f = pass->f;
    const Loop *loop = &pass->loops->items[shape->id];
    CloneMap map = clone_map_new(f, f, pass->arena);
    clone_blocks(&map, loop->blocks, loop->block_count, NO_BLOCK);
    uint32_t index = add_detour(f, shape->preheader, condition, cloned_block(&map, shape->header));
    EACH_PHI (phi, f, shape->header)
        operand_set(f, cloned_value(&map, phi), index, loop_initial(f, shape, phi));
    ssa_repair_clones(f, loop->blocks, loop->block_count, &map, 1, pass->arena);
    pass->changed = true;
    pass_ask_for_clean_up(pass->context);
    return map;
}

Scev loop_iterations(LoopPass *pass, LoopId loop)
{
    const TripCount *trip = induction_trip_count(pass->inductions, loop);
    Scevs *pool = pass->pool;
    Type t = scev_type(pool, trip->count);
    /* A rotated loop's count is usually n - 1, so add before extending where that cannot wrap. */
    Scev iterations =
        trip->count && trip->most < low_mask(t)
            ? scev_resize(pool, TYPE_I64, scev_add_constant(pool, trip->count, 1), false)
            : scev_add_constant(pool, scev_resize(pool, TYPE_I64, trip->count, false), 1);
    if (trip->entry_test)
        iterations =
            scev_select(pool, trip->entry_test, iterations, scev_constant(pool, TYPE_I64, 1));
    return iterations;
}

bool loop_is_counted(LoopPass *pass, const LoopShape *shape)
{
    const TripCount *trip = induction_trip_count(pass->inductions, shape->id);
    return trip->exact && trip->exiting == shape->latch &&
           scev_can_expand(pass->pool, loop_iterations(pass, shape->id)) &&
           (!trip->finite_test || scev_can_expand(pass->pool, trip->finite_test));
}

static void build_main_body(Func *f, MainLoop *main_loop, uint32_t factor)
{
    Block body = main_loop->shape.header;
    Builder at = builder_at_end(f, main_loop->shape.preheader);
    build_jump(&at, body);
    at = builder_at_end(f, body);
    Value branch = build_branch(&at, const_zero(f, TYPE_I1), body, main_loop->middle);
    main_loop->index = loop_add_counter(f, &main_loop->shape, const_zero(f, TYPE_I64),
                                        const_bits(f, TYPE_I64, factor));
    at = builder_before(f, branch);
    Value next = loop_update(f, &main_loop->shape, main_loop->index);
    operand_set(f, branch, 0, build_compare(&at, PRED_NE, next, main_loop->done));
}

MainLoop main_loop_add(LoopPass *pass, const LoopShape *shape, uint32_t factor, Value condition)
{
    Func *f = pass->f;
    const TripCount *trip = induction_trip_count(pass->inductions, shape->id);
    Scev iterations = loop_iterations(pass, shape->id);
    Expander expander = expander_new(pass->pool, loop_before_entry(f, shape));
    Value total = expand(&expander, iterations, FREEZE_UNDEF);
    MainLoop main_loop = {
        .exit = block_succ(f, shape->latch, block_succ(f, shape->latch, 0) == shape->header)};
    int64_t known;
    main_loop.done = scev_is_constant(pass->pool, iterations, &known)
                         ? const_bits(f, TYPE_I64, (uint64_t)known & -(uint64_t)factor)
                         : build_binary(&expander.at, OP_AND, 0, total,
                                        const_int(f, TYPE_I64, -(int64_t)factor));
    Value enough = build_compare(&expander.at, PRED_UGE, total, const_bits(f, TYPE_I64, factor));
    if (trip->finite_test)
        enough =
            build_both(&expander.at, enough, expand(&expander, trip->finite_test, FREEZE_UNDEF));
    condition = build_both(&expander.at, enough, condition);

    Block setup = block_new(f), body = block_new(f);
    main_loop.shape = (LoopShape){.header = body, .preheader = setup, .latch = body};
    main_loop.middle = block_new(f);
    main_loop.resume = edge_split(f, shape->preheader, 0);
    add_detour(f, shape->preheader, condition, setup);
    build_main_body(f, &main_loop, factor);
    Builder at = builder_at_end(f, main_loop.middle);
    build_branch(&at, build_compare(&at, PRED_EQ, main_loop.done, total), main_loop.exit,
                 main_loop.resume);
    pass->changed = true;
    return main_loop;
}

void main_loop_resume_with(Func *f, const MainLoop *main_loop, Value header_phi, Value next)
{
    uint32_t entry = succ_edge(f, main_loop->resume, 0).index;
    Value merged = build_phi(f, main_loop->resume, value_type(f, header_phi));
    operand_set(f, merged, 0, operand(f, header_phi, entry));
    operand_set(f, merged, 1, next);
    operand_set(f, header_phi, entry, merged);
}

void main_loop_exit_with(Func *f, const MainLoop *main_loop, Value exit_phi, Value last)
{
    operand_set(f, exit_phi, succ_edge(f, main_loop->middle, 0).index, last);
}

bool loop_resumes_another(const Func *f, const LoopShape *shape)
{
    EACH_PHI (phi, f, shape->header) {
        Value initial = loop_initial(f, shape, phi);
        if (value_op(f, initial) != OP_PHI || value_block(f, initial) != shape->preheader)
            return false;
    }
    return true;
}
