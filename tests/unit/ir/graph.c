/* Dominators and loops of random graphs, against their definitions, while the graph is edited. */
#include "tests/unit/test.h"

#include "optimizer/analysis/loops.h"
#include "optimizer/ir/builder.h"
#include "optimizer/ir/cfg.h"
#include "optimizer/ir/verify.h"
#include "optimizer/support/random.h"

enum { MOST_BLOCKS = 14, GRAPHS = 1500 };

static Func *random_graph(Module *m, Random *random)
{
    Type type = type_function(m, TYPE_VOID, (Type[]){TYPE_I8}, 1, false);
    Func *f = func_define(m, module_declare(m, "f", type));
    uint32_t others = 1 + random_below(random, MOST_BLOCKS);
    for (uint32_t i = 0; i < others; i++)
        block_new(f);
    EACH_BLOCK (b, f) {
        Builder at = builder_at_end(f, b);
        Value dispatch = build_switch(&at, func_arg(0), 2 + random_below(random, others));
        for (uint32_t n = random_below(random, 3); n > 0; n--)
            switch_add_case(f, dispatch, const_int(f, TYPE_I8, n),
                            2 + random_below(random, others));
    }
    /* Each phi names the block that it was entered from. */
    for (Block b = ENTRY_BLOCK + 1; b < f->blocks.count; b++) {
        Value phi = build_phi(f, b, TYPE_I32);
        for (uint32_t i = 0; i < pred_count(f, b); i++)
            operand_set(f, phi, i, const_int(f, TYPE_I32, block_pred(f, b, i)));
    }
    return f;
}

static uint32_t reached_avoiding(const Func *f, Block from, Block avoided, uint32_t seen)
{
    if (from == avoided || seen >> from & 1)
        return seen;
    seen |= 1U << from;
    for (uint32_t i = 0; i < succ_count(f, from); i++)
        seen = reached_avoiding(f, block_succ(f, from, i), avoided, seen);
    return seen;
}

static bool is_in_natural_loop(const Func *f, const Dominators *dom, Block header, Block b)
{
    for (uint32_t i = 0; i < pred_count(f, header); i++) {
        Block latch = block_pred(f, header, i);
        if (dom_dominates(dom, header, latch) &&
            (b == header ||
             (dom_reachable(dom, b) && reached_avoiding(f, b, header, 0) >> latch & 1)))
            return true;
    }
    return false;
}

static void check_loops(const Func *f, const Dominators *dom, const Loops *loops)
{
    uint32_t headers = 0;
    EACH_BLOCK (b, f)
        headers += is_in_natural_loop(f, dom, b, b);
    assert_int_equal(loops->count, headers + 1);
    for (LoopId id = 1; id < loops->count; id++) {
        const Loop *loop = &loops->items[id];
        uint32_t listed = 0;
        for (uint32_t i = 0; i < loop->block_count; i++)
            listed |= 1U << loop->blocks[i];
        EACH_BLOCK (b, f) {
            assert_int_equal(loop_contains(loops, id, b),
                             is_in_natural_loop(f, dom, loop->header, b));
            assert_int_equal(loop_contains(loops, id, b), listed >> b & 1);
        }
    }
}

TEST(dominators_and_loops_match_their_definitions)
{
    Random random = {1};
    Module *m = module_new();
    for (int graph = 0; graph < GRAPHS; graph++) {
        Arena arena = {0};
        Func *f = random_graph(m, &random);
        const Dominators *dom = dom_compute(f, &arena);
        uint32_t reachable = reached_avoiding(f, ENTRY_BLOCK, NO_BLOCK, 0);
        EACH_BLOCK (a, f) {
            uint32_t dominated = reachable & ~reached_avoiding(f, ENTRY_BLOCK, a, 0);
            EACH_BLOCK (b, f)
                assert_int_equal(dom_dominates(dom, a, b), dominated >> b & 1);
        }
        check_loops(f, dom, loops_compute(f, dom, &arena));
        arena_free(&arena);
    }
    module_free(m);
}

TEST(phis_follow_their_edges)
{
    Random random = {2};
    Module *m = module_new();
    for (int graph = 0; graph < GRAPHS; graph++) {
        Func *f = random_graph(m, &random);
        EACH_BLOCK (b, f) {
            if (succ_count(f, b) > 1 && random_percent(&random, 50))
                switch_remove_case(f, block_terminator(f, b), 1);
            else if (random_percent(&random, 50))
                block_keep_succ(f, b, random_below(&random, succ_count(f, b)));
        }
        cfg_remove_unreachable(f);
        EACH_BLOCK (b, f)
            for (uint32_t i = 0; i < pred_count(f, b); i++)
                assert_int_equal(const_unsigned(f, operand(f, block_at(f, b)->first, i)),
                                 block_pred(f, b, i));
        edge_split(f, ENTRY_BLOCK, 0);
        func_compact(f);
        Diagnostic error;
        if (!verify_func(f, &error))
            fail_msg("%s", error.message);
    }
    module_free(m);
}

TEST(the_verifier_sees_a_use_that_bypassed_its_list)
{
    Module *m = read_or_fail("define i8 @f(i8 %x, i8 %y) {\n  ret i8 %x\n}\n");
    Func *f = func_named(m, "f");
    f->uses.items[inst_at(f, block_terminator(f, ENTRY_BLOCK))->operands].value = func_arg(1);
    Diagnostic error;
    assert_false(verify_func(f, &error));
    assert_non_null(strstr(error.message, "list of uses"));
    module_free(m);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dominators_and_loops_match_their_definitions),
        cmocka_unit_test(phis_follow_their_edges),
        cmocka_unit_test(the_verifier_sees_a_use_that_bypassed_its_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
