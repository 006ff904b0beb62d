/* Canonical form, and the questions and edits that rely on it. */
#include "optimizer/passes/loop/form.h"

#include "optimizer/ir/clone.h"
#include "optimizer/passes/loop/expand.h"

enum { GROWTH_ALLOWANCE = 8000, GROWTH_DIVISOR = 16 };

typedef VEC(Edge) Edges;

/* Leads `edges`, which all enter `header` and are named by their sources, through a new block. */
static Block funnel(Func *f, Block header, const Edges *edges, Arena *arena)
{
    Block joint = block_new(f);
    IdList phis = {0}, incoming = {0};
    EACH_PHI (phi, f, header)
        ARENA_PUSH(arena, &phis, phi);
    for (uint32_t i = 0; i < edges->count; i++) {
        Edge source = edges->items[i];
        uint32_t index = succ_edge(f, source.block, source.index).index;
        for (uint32_t p = 0; p < phis.count; p++)
            ARENA_PUSH(arena, &incoming, operand(f, phis.items[p], index));
        edge_redirect(f, source.block, source.index, joint);
    }
    Builder at = builder_at_end(f, joint);
    build_jump(&at, header);
    for (uint32_t p = 0; p < phis.count; p++) {
        Value merged = incoming.items[p];
        bool differ = false;
        for (uint32_t i = 1; i < edges->count; i++)
            differ |= incoming.items[i * phis.count + p] != merged;
        if (differ) {
            merged = build_phi(f, joint, value_type(f, phis.items[p]));
            for (uint32_t i = 0; i < edges->count; i++)
                operand_set(f, merged, i, incoming.items[i * phis.count + p]);
        }
        operand_set(f, phis.items[p], succ_edge(f, joint, 0).index, merged);
    }
    return joint;
}

static void join_back_edges(Func *f, Block header, const Edges *edges, Arena *arena)
{
    Flags shared = FLAG_MUST_PROGRESS;
    for (uint32_t i = 0; i < edges->count; i++)
        shared &= inst_at(f, block_terminator(f, edges->items[i].block))->flags;
    for (uint32_t i = 0; i < edges->count; i++)
        inst_at(f, block_terminator(f, edges->items[i].block))->flags = 0;
    Block latch = funnel(f, header, edges, arena);
    inst_at(f, block_terminator(f, latch))->flags = shared;
}

/* An exit block that was just put on an edge is in a loop if the block before it is. */
static bool comes_from_inside(const LoopPass *pass, LoopId loop, Block pred)
{
    return loop_has_block(pass, loop,
                          pred < pass->known_blocks ? pred : block_pred(pass->f, pred, 0));
}

static void give_preheader_and_latch(const LoopPass *pass, LoopId loop, Edges edges[2])
{
    Func *f = pass->f;
    Block header = pass->loops->items[loop].header;
    edges[0].count = edges[1].count = 0;
    for (uint32_t i = 0; i < pred_count(f, header); i++) {
        Edge source = pred_edge(f, header, i);
        ARENA_PUSH(pass->arena, &edges[comes_from_inside(pass, loop, source.block)], source);
    }
    if (edges[0].count > 1 || value_op(f, block_terminator(f, edges[0].items[0].block)) != OP_JUMP)
        funnel(f, header, &edges[0], pass->arena);
    if (edges[1].count > 1)
        join_back_edges(f, header, &edges[1], pass->arena);
}

static void split_exits(const LoopPass *pass, Block b)
{
    Func *f = pass->f;
    LoopId loop = pass->loops->innermost[b];
    for (uint32_t i = 0; i < succ_count(f, b); i++) {
        Block to = block_succ(f, b, i);
        if (!loop_has_block(pass, loop, to) && pred_count(f, to) > 1)
            edge_split(f, b, i);
    }
}

static void analyse(LoopPass *pass)
{
    pass->dom = pass_dominators(pass->context);
    pass->loops = pass_loops(pass->context);
    pass->known_blocks = pass->f->blocks.count;
}

bool loop_pass_begin(LoopPass *pass, PassContext *context)
{
    Func *f = context->f;
    *pass = (LoopPass){context, f, context->scratch,
                       .room = GROWTH_ALLOWANCE + f->insts.count / GROWTH_DIVISOR};
    analyse(pass);
    if (pass->loops->count == 1)
        return false;
    uint32_t version = f->cfg_version;
    for (uint32_t i = 0; i < pass->dom->order.count; i++)
        if (pass->loops->innermost[pass->dom->order.items[i]] != NO_LOOP)
            split_exits(pass, pass->dom->order.items[i]);
    Edges edges[2] = {0};
    for (LoopId loop = 1; loop < pass->loops->count; loop++)
        if (!pass->loops->items[loop].irreducible)
            give_preheader_and_latch(pass, loop, edges);
    pass->changed = version != f->cfg_version;
    analyse(pass);
    pass->inductions = inductions_new(f, pass->dom, pass->loops, pass->arena);
    pass->pool = inductions_scevs(pass->inductions);
    return true;
}

bool loop_reserve(LoopPass *pass, uint64_t count)
{
    bool fits = count <= pass->room;
    pass->room = fits ? pass->room - (uint32_t)count : 0;
    return fits;
}

bool loop_shape(const LoopPass *pass, LoopId loop, LoopShape *shape)
{
    const Loop *info = &pass->loops->items[loop];
    if (info->irreducible || pred_count(pass->f, info->header) != 2)
        return false;
    uint32_t back = loop_has_block(pass, loop, block_pred(pass->f, info->header, 1));
    *shape = (LoopShape){loop, info->header, block_pred(pass->f, info->header, !back),
                         block_pred(pass->f, info->header, back), info->last_nested == loop};
    return succ_count(pass->f, shape->preheader) == 1;
}

LoopContents loop_contents(const LoopPass *pass, LoopId loop)
{
    const Func *f = pass->f;
    LoopContents contents = {.can_clone = true};
    EACH_LOOP_BLOCK (b, pass->loops, loop) {
        EACH_INST (v, f, b) {
            Op op = value_op(f, v);
            contents.size += op != OP_PHI && op != OP_JUMP;
            contents.has_calls |= op == OP_CALL;
            contents.traits |= op_has(op, TRAIT_TERMINATES) ? 0 : inst_traits(f, v);
        }
        contents.can_clone &= block_can_clone(f, b);
        for (uint32_t i = 0; i < succ_count(f, b); i++)
            if (!loop_has_block(pass, loop, block_succ(f, b, i))) {
                contents.exit_count++;
                contents.exit = block_succ(f, b, i);
            }
    }
    return contents;
}

uint32_t loop_back_index(const Func *f, const LoopShape *shape)
{
    return block_pred(f, shape->header, 1) == shape->latch;
}

Value loop_initial(const Func *f, const LoopShape *shape, Value phi)
{
    return operand(f, phi, !loop_back_index(f, shape));
}

Value loop_update(const Func *f, const LoopShape *shape, Value phi)
{
    return operand(f, phi, loop_back_index(f, shape));
}

Value loop_add_counter(Func *f, const LoopShape *shape, Value initial, Value step)
{
    Value phi = build_phi(f, shape->header, value_type(f, initial));
    Value end = block_terminator(f, shape->latch), last = inst_at(f, end)->prev;
    bool is_test = value_op(f, last) == OP_ICMP && value_op(f, end) == OP_BRANCH;
    Builder at = builder_before(f, is_test ? last : end);
    uint32_t back = loop_back_index(f, shape);
    Value next = build_offset(&at, phi, step);
    operand_set(f, phi, !back, initial);
    operand_set(f, phi, back, next);
    return phi;
}

Builder loop_before_entry(Func *f, const LoopShape *shape)
{
    return builder_before(f, block_terminator(f, shape->preheader));
}

uint32_t loop_line(const Func *f, const LoopShape *shape)
{
    EACH_INST (v, f, shape->header)
        if (inst_at(f, v)->line)
            return inst_at(f, v)->line;
    return 0;
}

static bool is_outside_use(const LoopPass *pass, LoopId loop, UseId use)
{
    return !loop_has_block(pass, loop, value_block(pass->f, use_user(pass->f, use)));
}

bool loop_value_escapes(const LoopPass *pass, LoopId loop, Value v)
{
    EACH_USE (use, pass->f, v)
        if (is_outside_use(pass, loop, use))
            return true;
    return false;
}

void loop_replace_outside_uses(const LoopPass *pass, LoopId loop, Value v, Value with)
{
    EACH_USE (use, pass->f, v)
        if (is_outside_use(pass, loop, use))
            use_set(pass->f, use, with);
}

void loop_close(LoopPass *pass, LoopId loop, Block exit)
{
    Func *f = pass->f;
    EACH_LOOP_BLOCK (b, pass->loops, loop)
        EACH_INST (v, f, b) {
            Value phi = NO_VALUE;
            EACH_USE (use, f, v) {
                if (loop_has_block(pass, loop, use_block(f, use)))
                    continue;
                phi = phi ? phi : build_phi(f, exit, value_type(f, v));
                use_set(f, use, phi);
            }
            if (phi)
                operand_set(f, phi, 0, v);
            pass->changed |= phi != NO_VALUE;
        }
}

void branch_settle(Func *f, Block b, uint32_t taken)
{
    Value condition = const_bits(f, TYPE_I1, taken == 0);
    operand_set(f, block_terminator(f, b), 0, condition);
}
