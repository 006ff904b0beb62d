/* The allocator on random machine functions, which the checker must prove, and on small ones whose
 * best allocation is plain. */
#include "tests/unit/backend/machine.h"

#include "optimizer/support/random.h"

enum { MAX_BLOCKS = 40, MAX_PHIS = 24, FUNCTIONS = 1500 };

typedef struct Graph {
    uint32_t block_count;
    uint64_t succs[MAX_BLOCKS];
    uint64_t dominators[MAX_BLOCKS];
    Vreg phis[MAX_BLOCKS][MAX_PHIS];
    uint32_t phi_count[MAX_BLOCKS];
} Graph;

typedef struct Maker {
    MirFunc mir;
    const Target *target;
    Random random;
    Graph graph;
    IdList defined[MAX_BLOCKS];
    IdList visible[VREG_VECTOR + 1];
    Vreg constants[VREG_VECTOR + 1];
} Maker;

static uint32_t below(Maker *m, uint32_t limit)
{
    return random_below(&m->random, limit);
}

static uint64_t bit(uint32_t n)
{
    return UINT64_C(1) << n;
}

static void find_dominators(Graph *g)
{
    for (uint32_t b = 0; b < g->block_count; b++)
        g->dominators[b] = b ? UINT64_MAX : 1;
    for (uint32_t round = 0; round < g->block_count; round++)
        for (uint32_t b = 0; b < g->block_count; b++)
            EACH_REGISTER (succ, g->succs[b])
                g->dominators[succ] &= g->dominators[b] | bit((uint32_t)succ);
}

static void make_graph(Maker *m)
{
    Graph *g = &m->graph;
    g->block_count = 2 + below(m, MAX_BLOCKS - 2);
    for (uint32_t b = 1; b < g->block_count; b++)
        for (uint32_t n = 1 + below(m, 2); n; n--)
            g->succs[b - 1 - below(m, MIN(b, 3))] |= bit(b);
    find_dominators(g);
    m->mir.irreducible = below(m, 2);
    for (uint32_t n = below(m, g->block_count); n; n--) {
        uint32_t from = 1 + below(m, g->block_count - 1), to = 1 + below(m, from);
        if (m->mir.irreducible || (g->dominators[from] & bit(to)))
            g->succs[from] |= bit(to);
    }
    find_dominators(g);
    for (uint32_t b = 1; b < g->block_count; b++) {
        g->phi_count[b] = below(m, below(m, 4) ? 3 : MAX_PHIS);
        for (uint32_t p = 0; p < g->phi_count[b]; p++)
            g->phis[b][p] = new_vreg(&m->mir, (VregKind)(below(m, 2) * below(m, 3)));
    }
}

static Vreg pick(Maker *m, VregKind kind)
{
    const IdList *visible = &m->visible[kind];
    if (!visible->count || !below(m, 10))
        return m->constants[kind];
    uint32_t window = below(m, 2) ? MIN(visible->count, 4) : visible->count;
    return visible->items[visible->count - 1 - below(m, window)];
}

static void publish(Maker *m, Vreg v)
{
    ARENA_PUSH(m->mir.arena, &m->defined[m->mir.blocks.count - 1], v);
    ARENA_PUSH(m->mir.arena, &m->visible[vreg_kind(&m->mir, v)], v);
}

static void make_inst(Maker *m)
{
    const Convention *convention = &m->target->convention;
    VregKind kind = (VregKind)(below(m, 2) * below(m, 3));
    RegisterList named =
        kind == VREG_INTEGER ? convention->integer_arguments : convention->vector_arguments;
    Vreg result = new_vreg(&m->mir, kind), x = pick(m, kind), y = pick(m, kind);
    MirOperand operands[12] = {mir_def(result), mir_use(x), mir_operand(ROLE_USE_ANY, y)};
    uint32_t count = 3, form = below(m, 10);
    if (form < 4) {
        operands[0].role = (uint8_t)(ROLE_DEF + form);
    } else if (form < 6) {
        operands[0].role = ROLE_DEF_TIED;
        operands[count++] = mir_fixed(ROLE_USE, pick(m, kind), named.items[below(m, 3)]);
    } else if (form < 8) {
        operands[0].fixed = operands[1].fixed = named.items[0];
        operands[count++] = mir_fixed(ROLE_DEF_EARLY, new_vreg(&m->mir, kind), named.items[1]);
    } else {
        operands[0].fixed = named.items[0];
        operands[1] = mir_use(pick(m, VREG_INTEGER));
        count = 2;
        for (uint32_t i = below(m, named.count + 1); i-- > 0;)
            operands[count++] = mir_fixed(ROLE_USE, pick(m, kind), named.items[i]);
    }
    add_inst(&m->mir, form < 8 ? OPAQUE : MIR_CALL, operands, count);
    VEC_LAST(&m->mir.insts).flags = form < 4 && below(m, 2) ? MIR_COMMUTES : 0;
    publish(m, result);
}

static void make_block(Maker *m, uint32_t b)
{
    MirFunc *mir = &m->mir;
    const Graph *g = &m->graph;
    start_block(mir);
    for (uint32_t kind = 0; kind <= VREG_VECTOR; kind++)
        m->visible[kind].count = 0;
    EACH_REGISTER (d, g->dominators[b])
        for (uint32_t i = 0; i < m->defined[d].count; i++)
            ARENA_PUSH(mir->arena, &m->visible[vreg_kind(mir, m->defined[d].items[i])],
                       m->defined[d].items[i]);
    for (uint32_t p = 0; p < g->phi_count[b]; p++) {
        add_phi(mir, g->phis[b][p]);
        publish(m, g->phis[b][p]);
    }
    for (uint32_t n = below(m, below(m, 4) ? 5 : 50); n; n--)
        make_inst(m);
    add_inst(mir, OPAQUE, OPERANDS(mir_use(pick(m, VREG_INTEGER))));
    EACH_REGISTER (succ, g->succs[b]) {
        add_edge(mir, (uint32_t)succ, 1 / (float)__builtin_popcountll(g->succs[b]));
        for (uint32_t p = 0; p < g->phi_count[succ]; p++)
            add_argument(mir, pick(m, vreg_kind(mir, g->phis[succ][p])));
    }
}

static const Allocation *allocate_and_check(MirFunc *mir, const Target *target, uint64_t stress)
{
    Arena scratch = {0};
    mir_analyze_flow(mir);
    const Allocation *allocation = allocate_registers(mir, target, stress, &scratch);
    arena_free(&scratch);
    Diagnostic error;
    if (!check_allocation(mir, target, allocation, &error))
        fail_msg("%s", error.message);
    return allocation;
}

TEST(random_functions_are_allocated_correctly)
{
    for (uint64_t seed = 1; seed <= FUNCTIONS; seed++) {
        Arena arena = {0};
        Maker m = {
            new_machine_function(&arena), seed % 2 ? &target_x86_64 : &target_aarch64, {seed}};
        m.mir.name = arena_format(&arena, "seed%u", (unsigned)seed);
        for (uint32_t kind = 0; kind <= VREG_VECTOR; kind++)
            m.constants[kind] = new_constant(&m.mir, (VregKind)kind);
        make_graph(&m);
        for (uint32_t b = 0; b < m.graph.block_count; b++)
            make_block(&m, b);
        allocate_and_check(&m.mir, m.target, seed % 3 ? 0 : seed);
        arena_free(&arena);
    }
}

/* Blocks: entry, header, a side that calls with the given probability, latch, exit. `passing`
 * values live through the loop unused, and `used` ones are read in it, as is a constant. */
static MirFunc make_loop(Arena *arena, uint32_t passing, uint32_t used, float call_probability)
{
    MirFunc mir = new_machine_function(arena);
    Vreg constant = new_constant(&mir, VREG_INTEGER), first = mir.vregs.count;
    start_block(&mir);
    for (uint32_t i = 0; i < passing + used; i++)
        add_inst(&mir, OPAQUE, OPERANDS(mir_def(new_vreg(&mir, VREG_INTEGER))));
    add_inst(&mir, MIR_JUMP, NULL, 0);
    add_edge(&mir, 1, 1);
    add_argument(&mir, constant);

    Vreg phi = new_vreg(&mir, VREG_INTEGER), sum = phi;
    start_block(&mir);
    add_phi(&mir, phi);
    for (uint32_t i = 0; i <= used; i++) {
        Vreg next = new_vreg(&mir, VREG_INTEGER);
        add_inst(&mir, OPAQUE,
                 OPERANDS(mir_operand(ROLE_DEF_TIED, next), mir_use(sum),
                          mir_use(i < used ? first + i : constant)));
        sum = next;
    }
    add_inst(&mir, OPAQUE, NULL, 0);
    add_edge(&mir, 2, call_probability);
    add_edge(&mir, 3, 1 - call_probability);
    start_block(&mir);
    add_inst(&mir, MIR_CALL, NULL, 0);
    add_inst(&mir, MIR_JUMP, NULL, 0);
    add_edge(&mir, 3, 1);
    start_block(&mir);
    add_inst(&mir, OPAQUE, NULL, 0);
    add_edge(&mir, 1, 0.875f);
    add_argument(&mir, sum);
    add_edge(&mir, 4, 0.125f);
    start_block(&mir);
    for (uint32_t i = 0; i < passing; i++)
        add_inst(&mir, OPAQUE, OPERANDS(mir_use(first + used + i)));
    add_inst(&mir, MIR_RETURN, NULL, 0);
    return mir;
}

static uint32_t length(Span span)
{
    return span.end - span.start;
}

/* In the loop of make_loop, on the path without the call and on the one with it. */
static void count_moves(uint32_t passing, uint32_t used, float call_probability, uint32_t *direct,
                        uint32_t *calling)
{
    Arena arena = {0};
    MirFunc mir = make_loop(&arena, passing, used, call_probability);
    const Allocation *a = allocate_and_check(&mir, &target_x86_64, 0);
    uint32_t shared =
        length(a->block_moves[1]) + length(a->block_moves[3]) + length(a->edge_spans[4]);
    *direct = shared + length(a->edge_spans[2]);
    *calling =
        shared + length(a->edge_spans[1]) + length(a->block_moves[2]) + length(a->edge_spans[3]);
    arena_free(&arena);
}

TEST(a_loop_pays_nothing_for_values_that_pass_through_or_for_a_rare_call)
{
    uint32_t direct, calling;
    count_moves(30, 12, 0.001f, &direct, &calling);
    assert_int_equal(direct, 0);
    assert_int_not_equal(calling, 0);
}

TEST(a_loop_that_calls_often_keeps_its_values_in_saved_registers)
{
    uint32_t direct, calling;
    count_moves(30, 4, 0.9f, &direct, &calling);
    assert_int_equal(direct, 0);
    assert_int_equal(calling, 0);
}

TEST(values_that_are_never_live_together_share_slots)
{
    enum { ROUNDS = 10, LIVE = 20 };
    Arena arena = {0};
    MirFunc mir = new_machine_function(&arena);
    start_block(&mir);
    for (uint32_t round = 0; round < ROUNDS; round++) {
        Vreg first = mir.vregs.count;
        for (uint32_t i = 0; i < LIVE; i++)
            add_inst(&mir, OPAQUE, OPERANDS(mir_def(new_vreg(&mir, VREG_INTEGER))));
        for (uint32_t i = 0; i < LIVE; i++)
            add_inst(&mir, OPAQUE, OPERANDS(mir_use(first + i)));
    }
    add_inst(&mir, MIR_RETURN, NULL, 0);
    assert_in_range(allocate_and_check(&mir, &target_x86_64, 0)->slot_count, LIVE - 15, LIVE - 14);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_functions_are_allocated_correctly),
        cmocka_unit_test(a_loop_pays_nothing_for_values_that_pass_through_or_for_a_rare_call),
        cmocka_unit_test(a_loop_that_calls_often_keeps_its_values_in_saved_registers),
        cmocka_unit_test(values_that_are_never_live_together_share_slots),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
