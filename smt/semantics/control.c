/* Control flow. Blocks run in an order in which every edge but a back edge goes forward, so each
 * runs once for all the paths that reach it. A loop runs to its end before anything after it. */
#include "smt/semantics/control.h"

#include "host/clock.h"
#include "optimizer/ir/constant.h"
#include "optimizer/ir/exceptions.h"
#include "smt/semantics/access.h"
#include "smt/semantics/attributes.h"
#include "smt/semantics/calls.h"
#include "smt/semantics/sweep.h"
#include "smt/semantics/unwinding.h"
#include "smt/semantics/values.h"

enum { MAX_STEPS = 200000, MAX_TERMS = 6000000, MAX_CERTAIN_ITERATIONS = 256, CLOCK_INTERVAL = 64 };

/* What the values that outlive a loop were when control left it. */
typedef struct LoopExit {
    const Path *path;
    Lanes *values; /* no items where the value is not available */
    struct LoopExit *next;
} LoopExit;

static bool may_go_on(SymbolicRun *run)
{
    Simulation *simulation = run->simulation;
    if (++run->steps > MAX_STEPS || simulation->memories.is_exhausted ||
        run->t->nodes.count > MAX_TERMS ||
        (run->steps % CLOCK_INTERVAL == 0 && thread_seconds() > simulation->deadline))
        simulation->is_exhausted = true;
    if (simulation->is_exhausted || run->w->trouble)
        run->state.path = NULL;
    return run->state.path;
}

/* Joining */

static Lanes lanes_ite(SymbolicRun *run, Term condition, Lanes if_true, Lanes if_false)
{
    if (if_true.items == if_false.items)
        return if_true;
    Lanes lanes = lanes_new(run->arena, if_true.count);
    for (uint32_t i = 0; i < lanes.count; i++)
        lanes.items[i] = lane_ite(run->t, condition, if_true.items[i], if_false.items[i]);
    return lanes;
}

static State state_ite(SymbolicRun *run, Term condition, State if_true, State if_false)
{
    State state = if_false;
    if (if_true.memory != if_false.memory)
        state.memory = memory_add(&run->simulation->memories,
                                  (Memory){MEMORY_MERGE, .previous = if_true.memory,
                                           .other = if_false.memory, .condition = condition});
    state.epoch = term_ite(run->t, condition, if_true.epoch, if_false.epoch);
    state.last_loop = term_ite(run->t, condition, if_true.last_loop, if_false.last_loop);
    return state;
}

void arrivals_add(SymbolicRun *run, Arrival **list, State state, Lanes *values)
{
    if (state.path)
        *list = arena_copy(run->arena, &(Arrival){state, values, *list}, sizeof(Arrival));
}

static int compare_arrivals(const void *a, const void *b)
{
    Term x = ((const Arrival *)a)->state.path->taken, y = ((const Arrival *)b)->state.path->taken;
    return (x < y) - (x > y);
}

/* In an order that depends only on the paths, so that both sides come to the same terms. */
Arrival arrivals_join(SymbolicRun *run, Arrival **list, uint32_t value_count)
{
    VEC(Arrival) all = {0};
    for (; *list; *list = (*list)->next)
        ARENA_PUSH(run->arena, &all, **list);
    if (all.count <= 1)
        return all.count ? all.items[0] : (Arrival){0};
    qsort(all.items, all.count, sizeof *all.items, compare_arrivals);
    const Path **paths = ARENA_ARRAY(run->arena, const Path *, all.count);
    for (uint32_t i = 0; i < all.count; i++)
        paths[i] = all.items[i].state.path;

    Term *which = ARENA_ARRAY(run->arena, Term, all.count);
    Arrival joined = {all.items[0].state, ARENA_ARRAY(run->arena, Lanes, value_count + 1)};
    joined.state.path = path_join(&run->simulation->paths, paths, all.count, which);
    for (uint32_t j = 0; j < value_count; j++)
        joined.values[j] = all.items[0].values[j];
    for (uint32_t i = 1; i < all.count; i++) {
        joined.state = state_ite(run, which[i], all.items[i].state, joined.state);
        for (uint32_t j = 0; j < value_count; j++)
            joined.values[j] = lanes_ite(run, which[i], all.items[i].values[j], joined.values[j]);
    }
    return joined;
}

static Lanes join_exits(SymbolicRun *run, const LoopExit *exits, uint32_t index)
{
    Arrival *list = NULL;
    for (const LoopExit *exit = exits; exit; exit = exit->next)
        if (exit->values[index].items)
            arrivals_add(run, &list, (State){exit->path, NULL, TERM_FALSE, TERM_FALSE},
                         &exit->values[index]);
    return list ? arrivals_join(run, &list, 1).values[0] : (Lanes){0};
}

/* Edges */

static uint32_t block_phi_count(const Func *f, Block b)
{
    uint32_t count = 0;
    EACH_PHI (phi, f, b)
        count++;
    return count;
}

static void note_exit(SymbolicRun *run, LoopSite *site, Block from, uint32_t index,
                      const Path *path)
{
    Frame *frame = site->frame;
    const Inst *branch = inst_at(frame->f, block_terminator(frame->f, from));
    /* A call that unwinds has no result. */
    Value unfinished = branch->op == OP_INVOKE && index == INVOKE_UNWIND ? branch->prev : NO_VALUE;
    LoopExit exit = {path, ARENA_ARRAY(run->arena, Lanes, site->escaping.count + 1), site->exits};
    for (uint32_t i = 0; i < site->escaping.count; i++) {
        Value v = site->escaping.items[i];
        if (v != unfinished && dom_dominates(frame->dom, value_block(frame->f, v), from))
            exit.values[i] = frame->values[v];
    }
    site->exits = arena_copy(run->arena, &exit, sizeof exit);
}

void run_take_edge(SymbolicRun *run, Frame *frame, Block from, uint32_t index, Term condition)
{
    const Func *f = frame->f;
    const Loops *loops = frame->loops;
    Edge edge = succ_edge(f, from, index);
    State state = run->state;
    state.path = path_if(&run->simulation->paths, state.path, condition);
    const LoopSite *limit = run->peeking;
    if (!state.path ||
        (limit && limit->frame == frame && !loop_contains(loops, limit->id, edge.block)))
        return;
    for (LoopId id = loops->innermost[from]; !loop_contains(loops, id, edge.block);
         id = loops->items[id].parent)
        note_exit(run, frame->sites[id], from, index, state.path);
    Lanes *values = ARENA_ARRAY(run->arena, Lanes, block_phi_count(f, edge.block) + 1),
          *next = values;
    EACH_PHI (phi, f, edge.block)
        *next++ = run_value(run, frame, operand(f, phi, edge.index));
    arrivals_add(run, &frame->waiting[edge.block], state, values);
}

static Term decided(SymbolicRun *run, Frame *frame, Value terminator)
{
    Lane selector = run_value(run, frame, operand(frame->f, terminator, 0)).items[0];
    run_require_defined(run, selector, TERM_TRUE, "may branch on poison or undef");
    bool is_swept = run->side == SOURCE && run->simulation->sweep && !run->peeking;
    return is_swept ? sweep_decision(run, selector.bits) : selector.bits;
}

static void run_switch(SymbolicRun *run, Frame *frame, Block b, Value v)
{
    Term selector = decided(run, frame, v), otherwise = TERM_TRUE;
    for (uint32_t i = 1; i < operand_count(frame->f, v); i++) {
        Term label = run_value(run, frame, operand(frame->f, v, i)).items[0].bits;
        Term matches = term_eq(run->t, selector, label);
        run_take_edge(run, frame, b, i, matches);
        otherwise = term_and(run->t, otherwise, term_not(run->t, matches));
    }
    run_take_edge(run, frame, b, 0, otherwise);
}

void run_return(SymbolicRun *run, Frame *frame, Lanes result)
{
    arrivals_add(run, &frame->returns, run->state, arena_copy(run->arena, &result, sizeof result));
}

static void run_terminator(SymbolicRun *run, Frame *frame, Block b, Value v)
{
    const Func *f = frame->f;
    switch (value_op(f, v)) {
    case OP_RESUME: run_resume(run, frame, v); break;
    case OP_INVOKE:
    case OP_JUMP: run_take_edge(run, frame, b, 0, TERM_TRUE); break;
    case OP_BRANCH: {
        Term condition = decided(run, frame, v);
        run_take_edge(run, frame, b, 0, condition);
        run_take_edge(run, frame, b, 1, term_not(run->t, condition));
        break;
    }
    case OP_SWITCH: run_switch(run, frame, b, v); break;
    case OP_RET:
        run_return(run, frame,
                   operand_count(f, v) ? run_value(run, frame, operand(f, v, 0)) : (Lanes){0});
        break;
    case OP_DEOPTIMIZE:
        run_return(run, frame, run_event(run, frame, v, func_result_type(f), &region_visible));
        break;
    case OP_UNREACHABLE: run_undefined_if(run, TERM_TRUE, "may reach `unreachable`"); break;
    default: world_give_up(run->w, "the solver does not model %s", op_table[value_op(f, v)].text);
    }
}

/* Blocks and loops */

static Lanes with_phi_flags(SymbolicRun *run, const Func *f, Value phi, Lanes value)
{
    if (!inst_at(f, phi)->flags)
        return value;
    Type type = type_scalar(f->module, value_type(f, phi));
    if (!type_is_float(type))
        world_give_up(run->w, "line %u has fast-math flags on an aggregate", inst_at(f, phi)->line);
    Operation operation = {OP_PHI, .operand_type = type, type, inst_at(f, phi)->flags};
    Lanes flagged = lanes_new(run->arena, value.count);
    for (uint32_t i = 0; i < value.count; i++)
        flagged.items[i] = run_operation(run, operation, &value.items[i], 1, NULL);
    return flagged;
}

static Lanes noted(SymbolicRun *run, Lanes value)
{
    if (run->peeking || !run->state.path || !value.count)
        return value;
    if (run->side == SOURCE && run->simulation->sweep)
        value = sweep_value(run, value);
    for (uint32_t i = 0; i < value.count; i++)
        ARENA_PUSH(run->arena, &run->computed,
                   (Computed){value.items[i], run->scope, run->line, run->state.path});
    return value;
}

static void run_block(SymbolicRun *run, Frame *frame, Block b)
{
    const Func *f = frame->f;
    Arrival arrival = arrivals_join(run, &frame->waiting[b], block_phi_count(f, b));
    run->state = arrival.state;
    EACH_INST (v, f, b) {
        if (!may_go_on(run))
            return;
        run->line = inst_at(f, v)->line;
        run->frame = frame;
        run->instruction = v;
        if (v == block_terminator(f, b))
            run_terminator(run, frame, b, v);
        else if (value_op(f, v) == OP_PHI)
            frame->values[v] = noted(run, with_phi_flags(run, f, v, *arrival.values++));
        else
            frame->values[v] = noted(run, run_instruction(run, frame, v));
    }
}

void run_unrolled(SymbolicRun *run, LoopSite *site, uint32_t bound)
{
    const Loop *loop = site_loop(site);
    Arrival **waiting = &site->frame->waiting[loop->header];
    uint32_t certain = run->peeking ? 0 : MAX_CERTAIN_ITERATIONS;
    while (*waiting && bound) {
        const LoopExit *exits = site->exits;
        run_blocks(run, site->frame, site->id, 0, loop->block_count);
        if (site->exits == exits && certain)
            certain--;
        else
            bound--;
    }
}

static void run_loop(SymbolicRun *run, LoopSite *site)
{
    Frame *frame = site->frame;
    Simulation *simulation = run->simulation;
    Arrival **waiting = &frame->waiting[site_loop(site)->header];
    site->exits = NULL;
    if (!simulation->run_loop || run->peeking || !simulation->run_loop(simulation->user, run, site))
        run_unrolled(run, site, run->peeking ? 1 : simulation->bound);
    for (; *waiting; *waiting = (*waiting)->next)
        if (!run->peeking)
            run->beyond_bound = term_or(run->t, run->beyond_bound, (*waiting)->state.path->taken);
    for (uint32_t i = 0; i < site->escaping.count; i++)
        frame->values[site->escaping.items[i]] = join_exits(run, site->exits, i);
}

void run_blocks(SymbolicRun *run, Frame *frame, LoopId loop, uint32_t begin, uint32_t end)
{
    const Block *blocks = frame->loops->items[loop].blocks;
    if (loop)
        frame->sites[loop]->visit = (Visit){++run->visits, run->scope};
    for (uint32_t i = begin; i < end;) {
        LoopId inner = frame->loops->innermost[blocks[i]];
        if (frame->waiting[blocks[i]] && inner == loop)
            run_block(run, frame, blocks[i]);
        else if (frame->waiting[blocks[i]])
            run_loop(run, frame->sites[inner]);
        i += inner == loop ? 1 : frame->loops->items[inner].block_count;
    }
}

/* Functions */

static Lanes copy_for_callee(SymbolicRun *run, const Local *local, Lanes argument)
{
    Lanes copy = lanes_new(run->arena, 1);
    copy.items[0] = pointer_to(run->w, local->object);
    Lane size = lane_defined(run->t, term_const(run->t, 64, local->size), NO_TERM);
    run_start_local(run, local);
    run_bulk(run, OP_MEMMOVE, copy.items[0], argument.items[0], size);
    return copy;
}

void run_end_locals(SymbolicRun *run, const Frame *frame)
{
    for (uint32_t i = 0; frame->parent && i < run->program->locals.count; i++)
        if (run->program->locals.items[i]->frame == frame)
            run_set_alive(run, run->program->locals.items[i]->object, TERM_FALSE);
}

Lanes run_frame(SymbolicRun *run, Frame *frame, const Lanes *arguments)
{
    const Func *f = frame->f;
    const AttrList *attrs = func_attrs(f);
    frame->values = ARENA_ARRAY(run->arena, Lanes, f->insts.count);
    frame->waiting = ARENA_ARRAY(run->arena, Arrival *, f->blocks.count);
    frame->landing = ARENA_ARRAY(run->arena, Arrival *, f->blocks.count);
    frame->returns = NULL;
    frame->visit = (Visit){++run->visits, run->scope};
    for (uint32_t i = 0; i < f->parameter_count; i++) {
        const Local *local = frame->locals[func_arg(i)];
        Lanes argument = local ? copy_for_callee(run, local, arguments[i]) : arguments[i];
        frame->values[func_arg(i)] = run_apply_attrs(run, argument, attrs_parameter(attrs, i));
    }
    arrivals_add(run, &frame->waiting[ENTRY_BLOCK], run->state, NULL);
    run_blocks(run, frame, NO_LOOP, 0, frame->loops->items[NO_LOOP].block_count);

    Arrival end = arrivals_join(run, &frame->returns, 1);
    run->state = end.state;
    if (!end.state.path)
        return (Lanes){0};
    run_undefined_if(run, term_truth(attrs->function.bits & ATTR_NORETURN),
                     "may return from `noreturn`");
    run_end_locals(run, frame);
    if (!frame->parent &&
        (attrs->result.dereferenceable || attrs->result.dereferenceable_or_null) &&
        !run->w->is_flat)
        run_undefined_if(run, object_is(run->w, end.values[0].items->object, OBJECT_STACK),
                         "may return a local as `dereferenceable`");
    return run_apply_attrs(run, end.values[0], &attrs->result);
}
