/* Builds the main loop that a plan describes. */
#include "optimizer/passes/vectorize/emit.h"

Type emitter_vector_type(const Emitter *e, Type lane)
{
    return type_vector(e->f->module, lane, e->width);
}

static Value splat(Emitter *e, Value x)
{
    Type t = emitter_vector_type(e, value_type(e->f, x));
    return value_is_constant(e->f, x) ? const_splat(e->f, t, x) : build_splat(&e->setup.at, t, x);
}

/* Progressions */

static Value start_of(Emitter *e, const Induction *x)
{
    return expand(&e->setup, x->start, x->type == TYPE_PTR ? FREEZE_NOTHING : FREEZE_UNDEF);
}

/* The first iteration does not use the step, so it must not catch its poison. */
static Value steps(Emitter *e, const Induction *x, Type t, uint64_t count)
{
    Scevs *pool = e->plan->pass->pool;
    return expand(&e->setup, scev_resize(pool, t, scev_scale(pool, x->step, count), false),
                  FREEZE_POISON);
}

static Value progression_at(Emitter *e, Builder *at, const Induction *x, Value iteration)
{
    if (!x->step)
        return start_of(e, x);
    Type t = type_of_offsets(x->type);
    Value count = build_resize(at, t, iteration, false);
    Value travelled = build_binary(at, OP_MUL, 0, count, steps(e, x, t, 1));
    return build_offset(at, start_of(e, x), travelled);
}

Value emitter_first(Emitter *e, const Induction *x)
{
    return progression_at(e, &e->at, x, e->main_loop.index);
}

static Value progression_vector(Emitter *e, const Induction *x, Type lane)
{
    Func *f = e->f;
    Builder *setup = &e->setup.at;
    Value first = splat(e, build_resize(setup, lane, start_of(e, x), false));
    if (!x->step)
        return first;
    Value numbers[MAX_WIDTH];
    for (uint32_t i = 0; i < e->width; i++)
        numbers[i] = const_bits(f, lane, i);
    Value step = splat(e, steps(e, x, lane, 1));
    Value offsets =
        build_binary(setup, OP_MUL, 0, step, const_aggregate(f, value_type(f, first), numbers));
    first = build_binary(setup, OP_ADD, 0, first, offsets);
    return loop_add_counter(f, &e->main_loop.shape, first, splat(e, steps(e, x, lane, e->width)));
}

/* The two forms of a value */

static Value outside_vector(Emitter *e, Value v, Type lane)
{
    Func *f = e->f;
    uint64_t key = v | (uint64_t)lane << 32;
    if (!idmap_get(&e->splats, key)) {
        Value x = value_is_word_const(f, v)  ? const_bits(f, lane, const_unsigned(f, v))
                  : value_type(f, v) == lane ? v
                                             : build_cast(&e->setup.at, OP_TRUNC, lane, v);
        idmap_put(&e->splats, key, splat(e, x));
    }
    return idmap_get(&e->splats, key);
}

static Value previous_iterations(Emitter *e, const Node *phi)
{
    int32_t lanes[MAX_WIDTH];
    for (uint32_t i = 0; i < e->width; i++)
        lanes[i] = (int32_t)(e->width - 1 + i);
    Value current = emitter_vector(e, loop_update(e->f, &e->plan->shape, phi->v), phi->lane);
    return build_shuffle(&e->at, e->made[phi->position].phi, current, lanes, e->width);
}

static Value pack_lanes(Emitter *e, const Node *node)
{
    Value vector = const_poison(e->f, emitter_vector_type(e, node->lane));
    for (uint32_t lane = 0; lane < e->width; lane++)
        vector = build_insert_lane(&e->at, vector, e->made[node->position].lanes[lane], lane);
    return vector;
}

static Op extension_of(const Node *node)
{
    return node->is_signed ? OP_SEXT : OP_ZEXT;
}

Value emitter_vector(Emitter *e, Value v, Type lane)
{
    const Node *node = plan_node(e->plan, v);
    if (!node)
        return outside_vector(e, v, lane);
    Made *made = &e->made[node->position];
    if (!made->vector && node->progression)
        made->vector = progression_vector(e, node->progression, node->lane);
    else if (!made->vector)
        made->vector =
            node->role == ROLE_RECURRENCE ? previous_iterations(e, node) : pack_lanes(e, node);
    if (lane == node->lane)
        return made->vector;
    return build_cast(&e->at, lane < node->lane ? OP_TRUNC : extension_of(node),
                      emitter_vector_type(e, lane), made->vector);
}

static Value make_lane(Emitter *e, const Node *node, uint32_t lane)
{
    const Induction *x = node->progression;
    if (x && (!lane || !x->step))
        return emitter_first(e, x);
    if (x) {
        Value first = emitter_lane(e, node->v, 0);
        return build_offset(&e->at, first, steps(e, x, type_of_offsets(x->type), lane));
    }
    Value element = build_extract_lane(&e->at, emitter_vector(e, node->v, node->lane), lane);
    Type t = value_type(e->f, node->v);
    return t == node->lane ? element : build_cast(&e->at, extension_of(node), t, element);
}

Value emitter_lane(Emitter *e, Value v, uint32_t lane)
{
    const Node *node = plan_node(e->plan, v);
    if (!node)
        return v;
    Made *made = &e->made[node->position];
    if (!made->lanes)
        made->lanes = ARENA_ARRAY(e->plan->pass->arena, Value, e->width);
    if (!made->lanes[lane])
        made->lanes[lane] = make_lane(e, node, lane);
    return made->lanes[lane];
}

/* Masks. A condition may be poison in the lanes that do not reach it, hence select, not and. */

static Value edge_mask(Emitter *e, Block to, uint32_t index)
{
    Func *f = e->f;
    Edge edge = pred_edge(f, to, index);
    Value reached = idmap_get(&e->masks, edge.block);
    Value all = const_bits(f, emitter_vector_type(e, TYPE_I1), 1);
    if (succ_count(f, edge.block) == 1)
        return reached ? reached : all;
    Value taken = emitter_vector(e, operand(f, block_terminator(f, edge.block), 0), TYPE_I1);
    return build_both(&e->at, reached,
                      edge.index ? build_binary(&e->at, OP_XOR, 0, taken, all) : taken);
}

static void make_block_mask(Emitter *e, Block b)
{
    Value mask = edge_mask(e, b, 0);
    for (uint32_t i = 1; i < pred_count(e->f, b); i++)
        mask = build_binary(&e->at, OP_OR, 0, mask, edge_mask(e, b, i));
    idmap_put(&e->masks, b, mask);
}

/* Instructions */

/* `lane` is negative for the whole vector. */
static Value operand_of(Emitter *e, const Node *node, uint32_t index, int32_t lane)
{
    Value x = operand(e->f, node->v, index);
    return lane < 0 ? emitter_vector(e, x, plan_operand_lane(e->plan, node, index))
                    : emitter_lane(e, x, (uint32_t)lane);
}

static Value emit_join(Emitter *e, const Node *phi, int32_t lane)
{
    uint32_t last = operand_count(e->f, phi->v) - 1;
    Value result = operand_of(e, phi, last, lane);
    for (uint32_t i = 0; i < last; i++) {
        Value mask = edge_mask(e, value_block(e->f, phi->v), i);
        mask = lane < 0 ? mask : build_extract_lane(&e->at, mask, (uint32_t)lane);
        result = build_select(&e->at, mask, operand_of(e, phi, i, lane), result);
    }
    return result;
}

static Value emit_copy(Emitter *e, const Node *node, int32_t lane)
{
    Func *f = e->f;
    Value copy = inst_copy(f, f, node->v, NULL);
    for (uint32_t i = 0; i < operand_count(f, node->v); i++)
        operand_set(f, copy, i, operand_of(e, node, i, lane));
    inst_insert(f, copy, e->at.block, e->at.before);
    inst_make_speculative(f, copy);
    return copy;
}

static void emit_lanes(Emitter *e, const Node *node)
{
    Value *lanes = ARENA_ARRAY(e->plan->pass->arena, Value, e->width);
    for (int32_t lane = 0; lane < (int32_t)e->width; lane++)
        lanes[lane] = (value_op(e->f, node->v) == OP_PHI ? emit_join : emit_copy)(e, node, lane);
    e->made[node->position].lanes = lanes;
}

static void divide_by_one_where_masked(Emitter *e, Value division, Value mask)
{
    Func *f = e->f;
    Builder at = builder_before(f, division);
    Value one = const_bits(f, value_type(f, division), 1);
    operand_set(f, division, 1, build_select(&at, mask, operand(f, division, 1), one));
}

static Value emit_vector(Emitter *e, const Node *node)
{
    Func *f = e->f;
    Op op = value_op(f, node->v);
    if (op == OP_PHI)
        return emit_join(e, node, -1);
    if ((op == OP_TRUNC || op == OP_ZEXT || op == OP_SEXT) &&
        plan_operand_lane(e->plan, node, 0) == node->lane)
        return operand_of(e, node, 0, -1);
    Value copy = emit_copy(e, node, -1);
    Type t = emitter_vector_type(e, node->lane);
    inst_at(f, copy)->type = t;
    /* Partial sums can overflow where the whole did not, and unneeded bits hold anything. */
    if (node->reduction || node->operand_lane)
        inst_at(f, copy)->flags &= ~(Flags)FLAG_POISONING;
    if (node->conditional && op_has(op, TRAIT_MAY_TRAP))
        divide_by_one_where_masked(e, copy, emitter_mask(e, node->v));
    return copy;
}

static void emit_body(Emitter *e)
{
    const VectorPlan *plan = e->plan;
    for (const Node *node = plan->nodes; node < plan->nodes + plan->node_count; node++) {
        e->at.line = inst_at(e->f, node->v)->line;
        if (node->conditional && !inst_at(e->f, node->v)->prev)
            make_block_mask(e, value_block(e->f, node->v));
        if (node->access && node->role != ROLE_UNUSED)
            emit_access(e, node->access);
        else if (node->role == ROLE_LANES)
            emit_lanes(e, node);
        else if (node->role == ROLE_VECTOR)
            e->made[node->position].vector = emit_vector(e, node);
    }
}

/* Header phis */

static const Op reducing_op[OP_COUNT] = {
    [OP_ADD] = OP_REDUCE_ADD,     [OP_MUL] = OP_REDUCE_MUL,   [OP_AND] = OP_REDUCE_AND,
    [OP_OR] = OP_REDUCE_OR,       [OP_XOR] = OP_REDUCE_XOR,   [OP_SMIN] = OP_REDUCE_SMIN,
    [OP_SMAX] = OP_REDUCE_SMAX,   [OP_UMIN] = OP_REDUCE_UMIN, [OP_UMAX] = OP_REDUCE_UMAX,
    [OP_FADD] = OP_REDUCE_FADD,   [OP_FMUL] = OP_REDUCE_FMUL, [OP_MINNUM] = OP_REDUCE_FMIN,
    [OP_MAXNUM] = OP_REDUCE_FMAX,
};

/* NO_VALUE where combining with the start any number of times does no harm. */
static Value identity_of(Func *f, Op combine, Type t)
{
    switch (combine) {
    case OP_ADD:
    case OP_XOR: return const_zero(f, t);
    case OP_MUL: return const_bits(f, t, 1);
    case OP_FADD: return const_float(f, t, -0.0);
    case OP_FMUL: return const_float(f, t, 1);
    default: return NO_VALUE;
    }
}

static void open_phi(Emitter *e, const Node *phi)
{
    Func *f = e->f;
    Value identity = identity_of(f, phi->combine, phi->lane);
    Value initial = splat(e, identity ? identity : loop_initial(f, &e->plan->shape, phi->v));
    Made *made = &e->made[phi->position];
    made->phi = build_phi(f, e->main_loop.shape.header, value_type(f, initial));
    operand_set(f, made->phi, !loop_back_index(f, &e->main_loop.shape), initial);
    made->vector = phi->role == ROLE_REDUCTION ? made->phi : NO_VALUE;
}

static Value reduce(Emitter *e, Builder *at, const Node *phi, Value partial)
{
    Func *f = e->f;
    Op op = reducing_op[phi->combine];
    Value start = loop_initial(f, &e->plan->shape, phi->v);
    if (op_shape(op) == SHAPE_FLOAT_FOLD) {
        Value whole = build(at, op, phi->lane, (Value[]){start, partial}, 2);
        inst_at(f, whole)->flags = FLAG_REASSOC;
        return whole;
    }
    Value whole = build(at, op, phi->lane, &partial, 1);
    return identity_of(f, phi->combine, phi->lane) ? build_binary(at, phi->combine, 0, start, whole)
                                                   : whole;
}

/* What `v` was in the main loop's last iteration. */
static Value final_value(Emitter *e, Builder *middle, Value v)
{
    const Node *node = plan_node(e->plan, v);
    if (!node || (!node->progression && node->role == ROLE_LANES))
        return emitter_lane(e, v, e->width - 1);
    if (node->progression)
        return progression_at(e, middle, node->progression,
                              build_constant_offset(middle, e->main_loop.done, UINT64_MAX));
    Value vector = emitter_vector(e, v, value_type(e->f, v));
    return node->reduction ? reduce(e, middle, node->reduction, vector)
                           : build_extract_lane(middle, vector, e->width - 1);
}

static void close_phis(Emitter *e)
{
    Func *f = e->f;
    const LoopShape *shape = &e->plan->shape;
    const MainLoop *main_loop = &e->main_loop;
    Builder middle = builder_before(f, block_at(f, main_loop->middle)->first);
    EACH_PHI (phi, f, main_loop->exit)
        main_loop_exit_with(f, main_loop, phi, final_value(e, &middle, operand(f, phi, 0)));
    EACH_PHI (phi, f, shape->header) {
        const Node *node = plan_node(e->plan, phi);
        Value update = loop_update(f, shape, phi);
        if (!node->progression)
            operand_set(f, e->made[node->position].phi, loop_back_index(f, &main_loop->shape),
                        emitter_vector(e, update, node->lane));
        main_loop_resume_with(f, main_loop, phi,
                              node->progression
                                  ? progression_at(e, &middle, node->progression, main_loop->done)
                                  : final_value(e, &middle, update));
    }
}

static Value build_tests(const VectorPlan *plan)
{
    Expander expander = expander_new(plan->pass->pool, loop_before_entry(plan->f, &plan->shape));
    /* An address that some iterations skip may be poison. */
    bool all_run = true;
    for (uint32_t i = 0; i < plan->access_count; i++)
        all_run &= !plan->accesses[i].node->conditional;
    Value all = NO_VALUE;
    for (uint32_t i = 0; i < plan->tests.count; i++) {
        Value test =
            expand(&expander, plan->tests.items[i], all_run ? FREEZE_NOTHING : FREEZE_POISON);
        all = all ? build_binary(&expander.at, OP_AND, 0, all, test) : test;
    }
    return all;
}

void plan_emit(VectorPlan *plan)
{
    LoopPass *pass = plan->pass;
    Emitter e = {.plan = plan,
                 .f = plan->f,
                 .width = plan->width,
                 .main_loop = main_loop_add(pass, &plan->shape, plan->width, build_tests(plan)),
                 .made = ARENA_ARRAY(pass->arena, Made, plan->node_count),
                 .splats = {.arena = pass->arena},
                 .masks = {.arena = pass->arena}};
    e.setup = expander_new(pass->pool, loop_before_entry(e.f, &e.main_loop.shape));
    e.at = builder_before(e.f, block_first_non_phi(e.f, e.main_loop.shape.header));
    for (const Node *node = plan->nodes; node < plan->nodes + plan->node_count; node++)
        if (node->role == ROLE_REDUCTION || node->role == ROLE_RECURRENCE)
            open_phi(&e, node);
    emit_body(&e);
    close_phis(&e);
}
