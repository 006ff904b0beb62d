/* Chooses the number of lanes. Costs are roughly issue slots of a core with SSE4.2, AVX2 or NEON. A
 * vector may span several registers, which is how a short loop is also unrolled. */
#include "optimizer/passes/vectorize/plan.h"

enum {
    LOOP_COST = 2,
    BRANCH_COST = 3, /* with its share of mispredictions */
    LANE_MOVE_COST = 2,
    DIVERSION_COST = 5,
    DIVISION_COST = 12,
    CALL_COST = 40,
    STALL_COST = 48, /* a load that two recent stores must supply */
    TEST_COST = 4,
    SETUP_COST = 12,
    CHAIN_COST = 8, /* the slots that pass while a reduction waits for the round before */
    MAX_REGISTERS_PER_VALUE = 4,
    WIDER_PERCENT = 92, /* of the cost per iteration that more lanes must reach */
    WORTHWHILE_PERCENT = 85,
    ASSUMED_ITERATIONS = 96,
    MAX_COUNTED_ITERATIONS = 1024,
};

typedef struct Estimate {
    const VectorPlan *plan;
    const Func *f;
    uint32_t width;
    bool neon;
    uint32_t register_bits;
} Estimate;

static uint32_t scalar_cost(const Func *f, Value v)
{
    switch (value_op(f, v)) {
    case OP_PHI:
    case OP_GEP:
    case OP_TRUNC:
    case OP_JUMP:
    case OP_ASSUME:
    case OP_FREEZE: return 0;
    case OP_ZEXT:
    case OP_SEXT: return value_op(f, operand(f, v, 0)) != OP_LOAD;
    case OP_UDIV:
    case OP_SDIV:
    case OP_UREM:
    case OP_SREM: return value_is_constant(f, operand(f, v, 1)) ? 4 : DIVISION_COST;
    case OP_FDIV:
    case OP_SQRT: return DIVISION_COST;
    case OP_SMIN:
    case OP_SMAX:
    case OP_UMIN:
    case OP_UMAX:
    case OP_ABS:
    case OP_SITOFP:
    case OP_UITOFP: return 2;
    case OP_SELECT: return type_is_float(value_type(f, v)) ? 3 : 1;
    case OP_BRANCH: return BRANCH_COST;
    case OP_FREM: return CALL_COST;
    default: return op_has(value_op(f, v), TRAIT_APPROXIMATE) ? CALL_COST : 1;
    }
}

static uint32_t iteration_cost(const VectorPlan *plan)
{
    uint32_t halves = LOOP_COST; /* it would be unrolled */
    for (const Node *node = plan->nodes; node < plan->nodes + plan->node_count; node++) {
        bool is_inner_branch = value_op(plan->f, node->v) == OP_BRANCH &&
                               value_block(plan->f, node->v) != plan->shape.latch;
        if (node->progression ? node->wanted_as_vector : node->role || is_inner_branch)
            halves += MAX(scalar_cost(plan->f, node->v), !!node->progression) *
                      (node->conditional ? 1 : 2);
    }
    return halves / 2;
}

static uint32_t registers(const Estimate *e, Type lane)
{
    return (e->width * MAX(scalar_bits(lane), 8) + e->register_bits - 1) / e->register_bits;
}

/* Lanes double or halve one step at a time. */
static uint32_t conversion_cost(const Estimate *e, Type from, Type to)
{
    uint32_t low = MIN(scalar_bits(from), scalar_bits(to)), cost = 0;
    for (uint32_t bits = MAX(scalar_bits(from), scalar_bits(to)); bits > MAX(low, 8); bits /= 2)
        cost += registers(e, bits) * 3 / 2;
    return cost;
}

static uint32_t shift_cost(const Estimate *e, const Node *node)
{
    if (e->neon)
        return 1;
    if (plan_node(e->plan, operand(e->f, node->v, 1)))
        return e->register_bits > REGISTER_BITS && node->lane == TYPE_I32;
    return node->lane == TYPE_I8 || (node->lane == TYPE_I64 && value_op(e->f, node->v) == OP_ASHR)
               ? 3
               : 1;
}

static uint32_t multiply_cost(const Estimate *e, Type lane)
{
    if (e->neon)
        return lane != TYPE_I64;
    return lane == TYPE_I16 ? 1 : lane == TYPE_I32 ? 2 : 8;
}

/* For each register, or 0 if the back ends do it lane by lane. */
static uint32_t register_cost(const Estimate *e, const Node *node, Type operand_lane)
{
    Op op = value_op(e->f, node->v);
    bool is_wide = scalar_bits(operand_lane) == 64 && !e->neon;
    switch (op) {
    case OP_ADD:
    case OP_SUB:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_FADD:
    case OP_FSUB:
    case OP_FMUL:
    case OP_FNEG:
    case OP_FABS:
    case OP_FCMP:
    case OP_FLOOR:
    case OP_CEIL:
    case OP_FTRUNC:
    case OP_FPEXT:
    case OP_FPTRUNC:
    case OP_BITCAST:
    case OP_FREEZE: return 1;
    case OP_ICMP:
    case OP_FMULADD: return 2;
    case OP_SELECT: return 3;
    case OP_PHI: return 3 * operand_count(e->f, node->v) - 2;
    case OP_FDIV:
    case OP_SQRT: return DIVISION_COST;
    case OP_MUL: return multiply_cost(e, node->lane);
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: return shift_cost(e, node);
    case OP_FSHL:
    case OP_FSHR: return value_is_constant(e->f, operand(e->f, node->v, 2)) ? 4 : 0;
    case OP_SMIN:
    case OP_SMAX:
    case OP_UMIN:
    case OP_UMAX:
    case OP_ABS: return node->lane == TYPE_I64 ? 6 : 1;
    case OP_SADD_SAT:
    case OP_UADD_SAT:
    case OP_SSUB_SAT:
    case OP_USUB_SAT: return node->lane <= TYPE_I16 || e->neon ? 1 : 5;
    case OP_SITOFP: return !is_wide;
    case OP_UITOFP: return is_wide ? 0 : operand_lane < TYPE_I32 ? 1 : 6;
    case OP_FPTOSI: return node->lane <= TYPE_I32 || e->neon;
    case OP_FPTOUI: return node->lane < TYPE_I32 || e->neon;
    default: return 0;
    }
}

static uint32_t operation_cost(const Estimate *e, const Node *node)
{
    const Func *f = e->f;
    Op op = value_op(f, node->v);
    uint32_t arity = operand_count(f, node->v), cost = 0;
    for (uint32_t i = 0; i < arity; i++) {
        const Node *used = plan_node(e->plan, operand(f, node->v, i));
        cost += used ? conversion_cost(e, used->lane, plan_operand_lane(e->plan, node, i)) : 0;
    }
    Type from = plan_operand_lane(e->plan, node, arity - 1);
    if (op_shape(op) == SHAPE_CAST)
        cost += from == TYPE_I1 ? registers(e, node->lane) : conversion_cost(e, from, node->lane);
    bool is_legal = (type_fills_lanes(node->lane) || node->lane == TYPE_I1) &&
                    (type_fills_lanes(from) || from == TYPE_I1);
    if (is_legal && (op == OP_TRUNC || op == OP_ZEXT || op == OP_SEXT))
        return cost;
    uint32_t each = is_legal ? register_cost(e, node, from) : 0;
    if (!each)
        return cost + e->width * (scalar_cost(f, node->v) + (arity + 1) * LANE_MOVE_COST);
    return cost + each * MAX(registers(e, node->lane), registers(e, from));
}

static uint32_t access_cost(const Estimate *e, const MemoryAccess *access)
{
    uint32_t count = registers(e, access->type);
    uint32_t blend = access->is_store && access->node->conditional ? 4 * count : 0;
    switch (access->pattern) {
    case PATTERN_UNIFORM: return 2;
    case PATTERN_FORWARD: return count + blend;
    case PATTERN_BACKWARD: return (count + blend) * (e->plan->mirrored ? 1 : 2);
    case PATTERN_GROUPED: return count * (2 * access->group_size + (access->size < 4));
    case PATTERN_SCATTERED: break;
    }
    return e->width *
           (uint32_t)(2 + access->is_store * LANE_MOVE_COST + access->diverted * DIVERSION_COST);
}

static uint32_t node_cost(const Estimate *e, const Node *node)
{
    bool moves_lanes = node->role == ROLE_LANES ? node->wanted_as_vector : node->wanted_as_lanes;
    uint32_t moves = moves_lanes ? e->width * LANE_MOVE_COST : 0;
    if (node->role == ROLE_UNUSED)
        return 0;
    if (node->access)
        return moves + access_cost(e, node->access);
    switch (node->role) {
    case ROLE_PROGRESSION: return node->wanted_as_vector ? registers(e, node->lane) : 0;
    case ROLE_RECURRENCE: return moves + 2 * registers(e, node->lane);
    case ROLE_VECTOR: return moves + operation_cost(e, node);
    case ROLE_LANES: return moves + e->width * scalar_cost(e->f, node->v);
    default: return 0;
    }
}

static uint32_t round_cost(const Estimate *e)
{
    const VectorPlan *plan = e->plan;
    uint32_t cost = LOOP_COST;
    uint32_t least = 0;
    for (uint32_t i = 0; i < plan->node_count; i++) {
        cost += node_cost(e, &plan->nodes[i]);
        least = plan->nodes[i].role == ROLE_REDUCTION ? CHAIN_COST : least;
    }
    cost = MAX(cost, least);
    bool stalls = plan->reload_lag % e->width && plan->reload_lag < 4 * e->width;
    return cost + (stalls ? STALL_COST : 0);
}

static Type widest_lane(const VectorPlan *plan)
{
    uint32_t bits = 8;
    for (const Node *node = plan->nodes; node < plan->nodes + plan->node_count; node++)
        if (node->wanted_as_vector || (node->access && node->role == ROLE_VECTOR))
            bits = MAX(bits, scalar_bits(node->access ? node->access->type : node->lane));
    return bits;
}

/* Of the whole loop. An unknown count leaves half a round over. */
static uint64_t total_cost(const Estimate *e, uint64_t iterations, bool is_exact)
{
    uint64_t left_over = is_exact ? iterations % e->width : e->width / 2;
    return (iterations - left_over) * round_cost(e) / e->width +
           left_over * iteration_cost(e->plan) +
           (uint64_t)MIN(e->plan->overlaps.count, 8) * TEST_COST +
           (is_exact ? SETUP_COST / 4 : SETUP_COST);
}

static uint32_t register_bits(const VectorPlan *plan)
{
    const char *features =
        attrs_value(&func_attrs(plan->f)->function, STRING_ATTRIBUTE_TARGET_FEATURES);
    bool is_doubled =
        plan->pass->context->options->has_avx2 || (features && features_include(features, "+avx2"));
    return is_doubled ? 2 * REGISTER_BITS : REGISTER_BITS;
}

/* x86 adds up bytes and words as it widens them, given whole registers of them. */
static uint32_t width_for_sums(const Estimate *e)
{
    const VectorPlan *plan = e->plan;
    uint32_t bits = 32;
    bool sums = false;
    for (const Node *node = plan->nodes; node < plan->nodes + plan->node_count; node++) {
        sums |= node->role == ROLE_REDUCTION && node->combine == OP_ADD && node->lane == TYPE_I32;
        if (node->access && node->access->pattern == PATTERN_FORWARD)
            bits = MIN(bits, MAX(scalar_bits(node->access->type), 8));
    }
    return sums && bits < 32 && !e->neon ? e->register_bits / bits : 0;
}

static bool choose_width(VectorPlan *plan, uint64_t most_iterations)
{
    LoopPass *pass = plan->pass;
    int64_t known;
    bool is_exact = scev_is_constant(pass->pool, loop_iterations(pass, plan->shape.id), &known);
    uint64_t iterations =
        MIN(most_iterations, is_exact ? MAX_COUNTED_ITERATIONS
                                      : ASSUMED_ITERATIONS * register_bits(plan) / REGISTER_BITS);
    uint64_t scalar = iterations * iteration_cost(plan), best = UINT32_MAX;
    Estimate e = {plan, plan->f, 2, module_architecture(plan->f->module) == ARCH_AARCH64,
                  register_bits(plan)};
    for (; e.width <= MIN(MIN(plan->safe_width, e.register_bits / 8), iterations) &&
           registers(&e, widest_lane(plan)) <= MAX_REGISTERS_PER_VALUE;
         e.width *= 2) {
        uint64_t cost = total_cost(&e, iterations, is_exact);
        if (pass_heuristic(pass->context, cost * 100 < best * WIDER_PERCENT) || !plan->width ||
            e.width <= width_for_sums(&e)) {
            best = MIN(best, cost);
            plan->width = e.width;
        }
    }
    return pass_heuristic(pass->context, best * 100 < scalar * WORTHWHILE_PERCENT) ||
           plan_refuse(plan, "scalar code is as fast");
}

bool plan_width(VectorPlan *plan)
{
    LoopPass *pass = plan->pass;
    uint32_t forced = pass->context->options->vector_width;
    uint64_t back_edges = induction_trip_count(pass->inductions, plan->shape.id)->most;
    if (induction_never_entered(pass->inductions, plan->shape.id))
        return plan_refuse(plan, "it never runs");
    if (back_edges < MAX(forced, 2) - 1)
        return plan_refuse(plan, "it has too few iterations");
    if (!forced && plan->overlaps.count &&
        pass_heuristic(pass->context,
                       scev_is_costly(pass->pool, loop_iterations(pass, plan->shape.id))))
        return plan_refuse(plan, "its test for overlap would need a division");
    if (!forced)
        return choose_width(plan, MIN(back_edges, UINT32_MAX) + 1);
    plan->width = 1U << floor_log2(MAX(MIN(forced, plan->safe_width), 2));
    return true;
}
