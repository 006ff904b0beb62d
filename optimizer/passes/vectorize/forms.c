/* Decides the form of each value from what its users want, last user first.
 *
 * C does its arithmetic on bytes in 32 bits, which would take four registers where one will do.
 * So an operation whose low bits depend only on its operands' low bits is done in the narrowest
 * lanes that hold either the bits that are needed or the whole result, and one that depends on all
 * their bits in the narrowest that hold its operands. */
#include "optimizer/passes/vectorize/plan.h"

static bool is_shift_by_constant(const Func *f, Value v)
{
    Op op = value_op(f, v);
    return (op == OP_SHL || op == OP_LSHR || op == OP_ASHR) &&
           value_is_word_const(f, operand(f, v, 1)) &&
           const_unsigned(f, operand(f, v, 1)) < scalar_bits(value_type(f, v));
}

static bool needs_whole_operands(Op op)
{
    return op == OP_ICMP || op == OP_ABS || op_is_int_extremum(op);
}

static bool can_narrow(const VectorPlan *plan, const Node *node)
{
    const Func *f = plan->f;
    Type t = value_type(f, value_op(f, node->v) == OP_ICMP ? operand(f, node->v, 0) : node->v);
    if (!type_is_int(t) || !type_fills_lanes(t) || node->reduction || node->role == ROLE_RECURRENCE)
        return false;
    switch (value_op(f, node->v)) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_SELECT:
    case OP_PHI:
    case OP_TRUNC:
    case OP_ZEXT:
    case OP_SEXT: return true;
    default:
        return node->progression || is_shift_by_constant(f, node->v) ||
               needs_whole_operands(value_op(f, node->v));
    }
}

Type plan_operand_lane(const VectorPlan *plan, const Node *node, uint32_t index)
{
    const Func *f = plan->f;
    Type given = value_type(f, operand(f, node->v, index));
    return node->operand_lane ? MIN(given, node->operand_lane) : given;
}

typedef struct Forms {
    VectorPlan *plan;
    uint32_t *floor;  /* by position: narrower lanes would cost conversions */
    uint32_t *needed; /* by position: low bits */
} Forms;

static void find_floors(const Forms *forms)
{
    const VectorPlan *plan = forms->plan;
    const Func *f = plan->f;
    uint32_t narrowest = TYPE_I32;
    for (uint32_t i = 0; i < plan->access_count; i++)
        narrowest = MIN(narrowest, (uint32_t)plan->accesses[i].size * 8);
    for (const Node *node = plan->nodes; node < plan->nodes + plan->node_count; node++) {
        uint32_t own = scalar_bits(node->lane), floor = can_narrow(plan, node) ? narrowest : own;
        for (uint32_t i = 0; !node->progression && i < operand_count(f, node->v); i++) {
            const Node *used = plan_node(plan, operand(f, node->v, i));
            floor =
                used && used->lane != TYPE_I1 ? MAX(floor, forms->floor[used->position]) : floor;
        }
        bool is_integer_test = value_op(f, node->v) == OP_ICMP;
        forms->floor[node->position] = is_integer_test ? floor : MIN(floor, own);
    }
}

/* The fewest bits that give `v` back when they are extended. */
static uint32_t fitting_bits(const Forms *forms, Value v, bool is_signed)
{
    Facts facts = facts_get(forms->plan->facts, v);
    uint64_t most = facts.unsigned_max;
    if (is_signed)
        most = (uint64_t)MAX(MAX(facts.signed_max, ~facts.signed_min), 0);
    return (most ? floor_log2(most) + 1 : 0) + is_signed;
}

static Type lanes_for(const Forms *forms, const Node *node, Type whole, uint32_t bits)
{
    return MIN(whole, type_int(1U << ceil_log2(MAX(bits, forms->floor[node->position]))));
}

/* These three set the node's lanes, and return how many low bits of its operands matter. */

static uint32_t narrow_to_operands(const Forms *forms, Node *node)
{
    const Func *f = forms->plan->f;
    Op op = value_op(f, node->v);
    bool is_signed = op == OP_ICMP ? predicate_is_signed((Predicate)inst_at(f, node->v)->predicate)
                                   : op != OP_UMIN && op != OP_UMAX;
    uint32_t bits = 0;
    for (uint32_t i = 0; i < operand_count(f, node->v); i++)
        bits = MAX(bits, fitting_bits(forms, operand(f, node->v, i), is_signed));
    node->operand_lane = lanes_for(forms, node, value_type(f, operand(f, node->v, 0)), bits);
    node->lane = MIN(node->lane, node->operand_lane);
    node->is_signed = is_signed && op != OP_ABS;
    return node->operand_lane;
}

static uint32_t narrow_right_shift(const Forms *forms, Node *node)
{
    const Func *f = forms->plan->f;
    uint32_t shift = (uint32_t)const_unsigned(f, operand(f, node->v, 1));
    uint32_t needed = forms->needed[node->position] + shift;
    node->is_signed = value_op(f, node->v) == OP_ASHR;
    uint32_t bits = MIN(needed, fitting_bits(forms, operand(f, node->v, 0), node->is_signed));
    node->lane = node->operand_lane = lanes_for(forms, node, node->lane, MAX(bits, shift + 1));
    return MIN(needed, node->lane);
}

static uint32_t narrow(const Forms *forms, Node *node)
{
    const Func *f = forms->plan->f;
    Op op = node->progression ? OP_ADD : value_op(f, node->v);
    if (needs_whole_operands(op))
        return narrow_to_operands(forms, node);
    if (op == OP_LSHR || op == OP_ASHR)
        return narrow_right_shift(forms, node);
    uint32_t needed = forms->needed[node->position];
    uint32_t as_unsigned = fitting_bits(forms, node->v, false);
    uint32_t bits = MIN(needed, MIN(as_unsigned, fitting_bits(forms, node->v, true)));
    if (op == OP_SHL)
        bits = MAX(bits, (uint32_t)const_unsigned(f, operand(f, node->v, 1)) + 1);
    node->lane = node->operand_lane = lanes_for(forms, node, node->lane, bits);
    node->is_signed = as_unsigned > node->lane;
    return MIN(needed, node->lane);
}

static void want_vector(const Forms *forms, Value v, uint32_t bits)
{
    Node *node = plan_node(forms->plan, v);
    if (!node)
        return;
    node->wanted_as_vector = true;
    forms->needed[node->position] = MAX(forms->needed[node->position], bits);
}

static void want_lanes(const Forms *forms, Value v)
{
    Node *node = plan_node(forms->plan, v);
    if (!node)
        return;
    node->wanted_as_lanes = true;
    forms->needed[node->position] = 64;
}

static void want_whole(const Forms *forms, Value v)
{
    if (value_type(forms->plan->f, v) == TYPE_PTR)
        want_lanes(forms, v);
    else
        want_vector(forms, v, 64);
}

static void form_access(const Forms *forms, Node *node)
{
    const Func *f = forms->plan->f;
    MemoryAccess *access = node->access;
    if (!access->is_store && !node->wanted_as_vector)
        access->pattern = PATTERN_SCATTERED;
    node->role = access->pattern == PATTERN_SCATTERED ? ROLE_LANES : ROLE_VECTOR;
    if (node->role == ROLE_LANES)
        want_lanes(forms, operand(f, node->v, 0));
    if (access->is_store)
        want_whole(forms, operand(f, node->v, 1));
}

static bool involves_pointers(const Func *f, Value v)
{
    return value_type(f, v) == TYPE_PTR || value_type(f, operand(f, v, 0)) == TYPE_PTR;
}

static void form_operation(const Forms *forms, Node *node)
{
    const Func *f = forms->plan->f;
    Value v = node->v;
    bool may_trap = node->conditional && op_has(value_op(f, v), TRAIT_MAY_TRAP);
    bool in_lanes = involves_pointers(f, v) || (!node->wanted_as_vector && !may_trap);
    node->role = node->progression ? ROLE_PROGRESSION : in_lanes ? ROLE_LANES : ROLE_VECTOR;
    uint32_t bits = !in_lanes && can_narrow(forms->plan, node) ? narrow(forms, node) : 64;
    for (uint32_t i = 0; !node->progression && i < operand_count(f, v); i++) {
        if (in_lanes)
            want_lanes(forms, operand(f, v, i));
        else
            want_vector(forms, operand(f, v, i), bits);
    }
}

/* What the next round, the rest of the loop, the masks and the code after the loop need. */
static void want_results(const Forms *forms)
{
    const VectorPlan *plan = forms->plan;
    const Func *f = plan->f;
    for (const Node *node = plan->nodes; node < plan->nodes + plan->node_count; node++) {
        if (node->role != ROLE_UNUSED)
            want_whole(forms, loop_update(f, &plan->shape, node->v));
        if (node->escapes && !node->progression)
            want_whole(forms, node->v);
        if (value_op(f, node->v) == OP_BRANCH && value_block(f, node->v) != plan->shape.latch)
            want_whole(forms, operand(f, node->v, 0));
    }
}

/* Nothing depends on which lane an iteration has. */
static bool can_mirror(const VectorPlan *plan)
{
    for (const Node *node = plan->nodes; node < plan->nodes + plan->node_count; node++) {
        bool is_backward = !node->access || node->access->pattern == PATTERN_BACKWARD ||
                           node->access->pattern == PATTERN_UNIFORM;
        if (node->role && (!is_backward || node->wanted_as_lanes || node->role == ROLE_RECURRENCE ||
                           node->progression || (node->escapes && !node->reduction)))
            return false;
    }
    return true;
}

void plan_forms(VectorPlan *plan)
{
    Arena *arena = plan->pass->arena;
    Forms forms = {plan, ARENA_ARRAY(arena, uint32_t, plan->node_count),
                   ARENA_ARRAY(arena, uint32_t, plan->node_count)};
    find_floors(&forms);
    want_results(&forms);
    for (uint32_t i = plan->node_count; i-- > 0;) {
        Node *node = &plan->nodes[i];
        bool wanted = node->wanted_as_vector || node->wanted_as_lanes;
        if (node->access && (wanted || node->access->is_store))
            form_access(&forms, node);
        else if (wanted && node->role == ROLE_UNUSED)
            form_operation(&forms, node);
    }
    plan->mirrored = can_mirror(plan);
}
