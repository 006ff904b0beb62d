/* Lists the loop's instructions and finds what each header phi is. */
#include "optimizer/passes/loop/expand.h"
#include "optimizer/passes/vectorize/plan.h"

enum { MAX_NODES = 400, MAX_RECURRENCE_ORDER = 4 };

static bool works_in_lanes(Op op)
{
    switch (op_shape(op)) {
    case SHAPE_INT_UNARY:
    case SHAPE_INT_BINARY:
    case SHAPE_INT_TERNARY:
    case SHAPE_FLOAT_UNARY:
    case SHAPE_FLOAT_BINARY:
    case SHAPE_FLOAT_TERNARY:
    case SHAPE_ICMP:
    case SHAPE_FCMP:
    case SHAPE_SELECT:
    case SHAPE_PHI:
    case SHAPE_CAST:
    case SHAPE_GEP:
    case SHAPE_LOAD:
    case SHAPE_STORE:
    case SHAPE_ASSUME:
    case SHAPE_JUMP:
    case SHAPE_BRANCH: return true;
    default: return op == OP_FREEZE;
    }
}

static bool is_lane_type(Type t)
{
    return t == TYPE_VOID || (type_is_scalar(t) && scalar_bits(t) <= 64);
}

static bool check_instruction(VectorPlan *plan, Value v)
{
    const Func *f = plan->f;
    if (!works_in_lanes(value_op(f, v)))
        return plan_refuse(plan, arena_format(plan->pass->arena, "it contains `%s`",
                                              op_table[value_op(f, v)].text));
    if (!inst_is_simple(f, v))
        return plan_refuse(plan, "it has a volatile access");
    bool fits = is_lane_type(value_type(f, v));
    for (uint32_t i = 0; i < operand_count(f, v); i++)
        fits &= is_lane_type(value_type(f, operand(f, v, i)));
    return fits || plan_refuse(plan, "it uses vectors, aggregates or integers above 64 bits");
}

static bool count_nodes(VectorPlan *plan)
{
    EACH_LOOP_BLOCK (b, plan->pass->loops, plan->shape.id)
        EACH_INST (v, plan->f, b) {
            if (!check_instruction(plan, v))
                return false;
            if (++plan->node_count > MAX_NODES)
                return plan_refuse(plan, "it is too large");
        }
    return true;
}

static bool is_header_phi(const VectorPlan *plan, Value v)
{
    return value_op(plan->f, v) == OP_PHI && value_block(plan->f, v) == plan->shape.header;
}

static const Induction *progression_of(const VectorPlan *plan, Value v)
{
    const LoopPass *pass = plan->pass;
    const Induction *x = induction_of(pass->inductions, plan->shape.id, v);
    bool is_progression = x && induction_is_affine(x) && scev_can_expand(pass->pool, x->start) &&
                          (!x->step || scev_can_expand(pass->pool, x->step));
    return is_progression && (x->type != TYPE_I1 || is_header_phi(plan, v)) ? x : NULL;
}

static void list_nodes(VectorPlan *plan)
{
    const LoopPass *pass = plan->pass;
    plan->nodes = ARENA_ARRAY(pass->arena, Node, plan->node_count);
    plan->node_index.arena = pass->arena;
    uint32_t position = 0;
    EACH_LOOP_BLOCK (b, pass->loops, plan->shape.id)
        EACH_INST (v, plan->f, b) {
            plan->nodes[position] = (Node){.v = v,
                                           .position = position,
                                           .conditional = !loop_always_runs(pass, &plan->shape, b),
                                           .escapes = loop_value_escapes(pass, plan->shape.id, v),
                                           .progression = progression_of(plan, v),
                                           .lane = value_type(plan->f, v)};
            idmap_put(&plan->node_index, v, ++position);
        }
}

/* Recurrences */

/* Lane i of the phi is lane i - 1 of its update, which must therefore be made before any user. */
static bool is_recurrence(const VectorPlan *plan, const Node *phi)
{
    const Func *f = plan->f;
    const Node *source = phi;
    for (uint32_t order = 0; source && !source->progression && is_header_phi(plan, source->v);
         order++) {
        if (order == MAX_RECURRENCE_ORDER)
            return false;
        source = plan_node(plan, loop_update(f, &plan->shape, source->v));
    }
    EACH_USE (use, f, phi->v) {
        const Node *user = plan_node(plan, use_user(f, use));
        if (source && user && !is_header_phi(plan, user->v) && user->position <= source->position)
            return false;
    }
    return true;
}

/* Reductions */

/* How `v` combines operand `index` with something else, or OP_DELETED if order matters. */
static Op combination(const Func *f, Value v, uint32_t index)
{
    Op op = value_op(f, v);
    switch (op) {
    case OP_SUB: return index == 0 ? OP_ADD : OP_DELETED;
    case OP_FSUB: return index == 0 ? OP_FADD : OP_DELETED;
    case OP_FMULADD: return index == 2 ? OP_FADD : OP_DELETED;
    case OP_FADD:
    case OP_FMUL:
    case OP_MINNUM:
    case OP_MAXNUM: return op;
    default: return op_has(op, TRAIT_ASSOCIATES) ? op : OP_DELETED;
    }
}

static Flags permission_to_reorder(Op combine)
{
    if (combine == OP_MINNUM || combine == OP_MAXNUM)
        return FLAG_NNAN | FLAG_NSZ;
    return combine == OP_FADD || combine == OP_FMUL ? FLAG_REASSOC : 0;
}

static bool refuse_carried(VectorPlan *plan)
{
    return plan_refuse(plan, "a value carried between iterations is no induction or reduction");
}

/* Adds `node` to the reduction if it uses the running value, which it must then pass on. */
static bool follow_reduction(VectorPlan *plan, Node *phi, Node *node)
{
    const Func *f = plan->f;
    uint32_t count = 0, first = 0;
    for (uint32_t i = operand_count(f, node->v); i-- > 0;) {
        const Node *used = plan_node(plan, operand(f, node->v, i));
        if (used && used->reduction == phi) {
            count++;
            first = i;
        }
    }
    if (!count)
        return true;
    if (node->reduction || is_header_phi(plan, node->v) ||
        (node->escapes && node->v != loop_update(f, &plan->shape, phi->v)))
        return refuse_carried(plan);
    node->reduction = phi;
    node->progression = NULL;
    Op op = value_op(f, node->v), combine = combination(f, node->v, first);
    if (op == OP_PHI || op == OP_SELECT)
        return (first == (op == OP_SELECT) && first + count == operand_count(f, node->v)) ||
               refuse_carried(plan);
    if (count > 1 || !combine || (phi->combine && phi->combine != combine))
        return refuse_carried(plan);
    phi->combine = combine;
    return !(permission_to_reorder(combine) & ~inst_at(f, node->v)->flags) ||
           plan_refuse(plan, "a float reduction may not be reordered");
}

static bool find_reduction(VectorPlan *plan, Node *phi)
{
    const Func *f = plan->f;
    phi->role = ROLE_REDUCTION;
    phi->reduction = phi;
    for (Node *node = plan->nodes; node < plan->nodes + plan->node_count; node++)
        if (!is_header_phi(plan, node->v) && !follow_reduction(plan, phi, node))
            return false;
    for (Node *node = plan->nodes; is_header_phi(plan, node->v); node++)
        if (node != phi && !follow_reduction(plan, phi, node))
            return false;
    const Node *update = plan_node(plan, loop_update(f, &plan->shape, phi->v));
    return (update && update->reduction == phi && phi->combine && !phi->escapes) ||
           refuse_carried(plan);
}

static bool classify_phis(VectorPlan *plan)
{
    for (Node *phi = plan->nodes; is_header_phi(plan, phi->v); phi++) {
        if (phi->progression)
            continue;
        if (phi->lane == TYPE_PTR)
            return refuse_carried(plan);
        if (is_recurrence(plan, phi))
            phi->role = ROLE_RECURRENCE;
        else if (!find_reduction(plan, phi))
            return false;
    }
    return true;
}

bool plan_survey(VectorPlan *plan)
{
    if (!count_nodes(plan))
        return false;
    if (loop_contents(plan->pass, plan->shape.id).exit_count != 1)
        return plan_refuse(plan, "it does not have exactly one exit");
    if (succ_count(plan->f, plan->shape.latch) == 1)
        return plan_refuse(plan, "its test is not at its end (run rotate first)");
    if (!loop_is_counted(plan->pass, &plan->shape))
        return plan_refuse(plan, "its trip count is unknown");
    list_nodes(plan);
    return classify_phis(plan);
}
