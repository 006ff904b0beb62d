/* The simplifier and each encoding, held against plain evaluation on random terms. */
#include "tests/unit/test.h"

#include "optimizer/support/random.h"
#include "smt/solving/lower.h"
#include "smt/terms/evaluate.h"
#include "smt/terms/simplify.h"

enum { VARIABLES_PER_WIDTH = 2 };

static const uint32_t widths[] = {1, 3, 8, 32, 64, 96};

/* One term, as written and as simplified. */
typedef struct Twin {
    Term plain;
    Term simple;
} Twin;

typedef struct Maker {
    Valuation valuation;
    Terms *t;
    Random random;
    Term variables[EVALUATED_WIDTH + 1][VARIABLES_PER_WIDTH];
    VEC(Twin) made;
} Maker;

static uint64_t interesting(Random *random)
{
    uint64_t bit = UINT64_C(1) << random_below(random, 64);
    switch (random_below(random, 6)) {
    case 0: return random_below(random, 9) - UINT64_C(4);
    case 1: return bit;
    case 2: return bit - 1;
    case 3: return 0 - bit;
    case 4: return random_below(random, 40);
    default: return random_next(random);
    }
}

static Bits draw(Valuation *valuation, Term x, const Bits *operands)
{
    (void)x;
    (void)operands;
    Random *random = &((Maker *)valuation)->random;
    Bits high = interesting(random);
    return high << 64 | interesting(random);
}

static Twin leaf(Maker *m, uint32_t width)
{
    if (random_percent(&m->random, 40)) {
        Term constant = term_int(m->t, width, (int64_t)interesting(&m->random));
        return (Twin){constant, constant};
    }
    Term *variable = &m->variables[width][random_below(&m->random, VARIABLES_PER_WIDTH)];
    if (!*variable)
        *variable = term_variable(m->t, width);
    return (Twin){*variable, *variable};
}

static Twin node(Maker *m, TermOp op, uint32_t width, uint64_t aux, Twin x, Twin y, Twin z)
{
    Twin twin = {term_intern(m->t, op, width, aux, x.plain, y.plain, z.plain),
                 term_make(m->t, op, width, aux, x.simple, y.simple, z.simple)};
    VEC_PUSH(&m->made, twin);
    return twin;
}

static Twin make(Maker *m, uint32_t width, uint32_t depth)
{
    Twin none = {0};
    if (m->made.count && random_percent(&m->random, 50)) {
        Twin old =
            m->made.items[m->made.count - 1 - random_below(&m->random, MIN(m->made.count, 6))];
        if (term_width(m->t, old.plain) == width)
            return old;
    }
    if (!depth--)
        return leaf(m, width);
    TermOp op = T_NOT + random_below(&m->random, T_WITH_NAN - T_NOT);
    uint32_t other = widths[random_below(&m->random, COUNT_OF(widths))];
    if (op == T_EXTRACT && other > width) {
        uint32_t lowest = random_below(&m->random, 2) * random_below(&m->random, other - width + 1);
        return node(m, op, width, lowest, make(m, other, depth), none, none);
    }
    if (op == T_SEXT && other < width)
        return node(m, op, width, 0, make(m, other, depth), none, none);
    if (op == T_CONCAT && other < width) {
        Twin high = make(m, width - other, random_below(&m->random, depth + 1));
        return node(m, op, width, 0, high, make(m, other, depth), none);
    }
    if (op >= T_CONCAT && op != T_ITE && (op < T_EQ || width > 1))
        op = T_AND + random_below(&m->random, T_UDIV - T_AND);
    Twin condition = op == T_ITE ? make(m, 1, depth) : none;
    Twin x = make(m, op >= T_EQ ? other : width, depth);
    if (op == T_NOT)
        return node(m, op, width, 0, x, none, none);
    Twin y = make(m, op >= T_EQ ? other : width, random_below(&m->random, depth + 1));
    return op == T_ITE ? node(m, op, width, 0, condition, x, y) : node(m, op, width, 0, x, y, none);
}

static void maker_start(Maker *m, uint64_t seed)
{
    Terms *t = terms_new();
    *m = (Maker){{t, draw}, t, {seed}};
}

static void maker_free(Maker *m)
{
    valuation_free(&m->valuation);
    VEC_FREE(&m->made);
    terms_free(m->t);
}

TEST(simplifying_keeps_the_value)
{
    for (uint64_t seed = 0; seed < 1500; seed++) {
        Maker m;
        maker_start(&m, seed);
        for (size_t i = 0; i < 2 * COUNT_OF(widths); i++)
            make(&m, widths[i / 2], 4);
        for (int trial = 0; trial < 6; trial++) {
            valuation_clear(&m.valuation);
            for (uint32_t i = 0; i < m.made.count; i++)
                if (valuation_get(&m.valuation, m.made.items[i].plain) !=
                    valuation_get(&m.valuation, m.made.items[i].simple))
                    fail_msg("seed %d, operation %d", (int)seed,
                             term_op(m.t, m.made.items[i].plain));
        }
        maker_free(&m);
    }
}

static Term has_its_value(Maker *m, Term x)
{
    Bits value = valuation_get(&m->valuation, x);
    WideInt words = {{(uint64_t)value, (uint64_t)(value >> 64)}};
    /* As it is, or the simplifier could bring in an operation that the encoding leaves open. */
    return term_intern(m->t, T_EQ, 1, 0, x, term_wide(m->t, term_width(m->t, x), words), NO_TERM);
}

TEST(each_encoding_allows_the_evaluated_value)
{
    Maker m;
    maker_start(&m, 1);
    Solver *solver = solver_new(m.t, NULL);
    for (uint32_t round = 0; round < 90; round++) {
        valuation_clear(&m.valuation);
        m.made.count = 0;
        Term root = make(&m, widths[round % 4], 3).simple, formula = has_its_value(&m, root);
        Arena arena = {0};
        IdList below = terms_below(m.t, &root, 1, &arena);
        for (uint32_t i = 0; i < below.count; i++)
            if (term_op(m.t, below.items[i]) == T_VARIABLE)
                formula = term_and(m.t, formula, has_its_value(&m, below.items[i]));
        arena_free(&arena);
        for (Encoding encoding = ENCODING_ABSTRACT; encoding <= ENCODING_INTEGERS; encoding++) {
            Query query = {formula, .encoding = encoding, .seconds = 20,
                           .accept_abstract_model = true};
            if (solver_check(solver, &query) != ANSWER_SATISFIABLE)
                fail_msg("round %u, encoding %d: %s", round, encoding, solver_reason(solver));
        }
    }
    solver_free(solver);
    maker_free(&m);
}

TEST(the_circuit_allows_no_other_value)
{
    for (uint64_t seed = 0; seed < 600; seed++) {
        Maker m;
        maker_start(&m, seed);
        Encoding encoding = seed % 5 ? ENCODING_CIRCUIT : ENCODING_WHOLE_CIRCUIT;
        Solver *solver = solver_new(m.t, NULL);
        Term root = make(&m, widths[seed % COUNT_OF(widths)], 3).plain, inputs = TERM_TRUE;
        Arena arena = {0};
        IdList below = terms_below(m.t, &root, 1, &arena);
        for (uint32_t i = 0; i < below.count; i++)
            if (lower_is_opaque(m.t, encoding, below.items[i]))
                inputs = term_and(m.t, inputs, has_its_value(&m, below.items[i]));
        arena_free(&arena);
        Query query = {term_and(m.t, inputs, has_its_value(&m, root)), .encoding = encoding,
                       .seconds = 20};
        assert_int_equal(solver_check(solver, &query), ANSWER_SATISFIABLE);
        query.formula = term_and(m.t, inputs, term_not(m.t, has_its_value(&m, root)));
        if (solver_check(solver, &query) != ANSWER_UNSATISFIABLE)
            fail_msg("seed %d: %s", (int)seed, solver_reason(solver));
        solver_free(solver);
        maker_free(&m);
    }
}

static Answer check(Terms *t, Query query)
{
    Solver *solver = solver_new(t, NULL);
    query.seconds = query.seconds > 0 ? query.seconds : 60;
    Answer answer = solver_check(solver, &query);
    solver_free(solver);
    return answer;
}

TEST(functions_give_equal_results_for_equal_arguments)
{
    Terms *t = terms_new();
    Term x = term_variable(t, 32), y = term_variable(t, 32);
    Term differ = term_ne(t, term_apply(t, 1, 8, &x, 1), term_apply(t, 1, 8, &y, 1));
    assert_int_equal(check(t, (Query){differ}), ANSWER_SATISFIABLE);
    assert_int_equal(check(t, (Query){term_and(t, differ, term_eq(t, x, y))}),
                     ANSWER_UNSATISFIABLE);
    terms_free(t);
}

TEST(integers_settle_division_by_multiplication)
{
    Terms *t = terms_new();
    Term x = term_variable(t, 32), quotient = term_binary(t, T_UDIV, x, term_const(t, 32, 10));
    for (uint64_t error = 0; error < 2; error++) {
        Term product = term_mul(t, term_zext(t, x, 64), term_const(t, 64, 0xcccccccd - error));
        Term differ = term_ne(t, quotient, term_zext(t, term_extract(t, product, 35, 29), 32));
        assert_int_equal(check(t, (Query){differ, .encoding = ENCODING_INTEGERS}),
                         error ? ANSWER_SATISFIABLE : ANSWER_UNSATISFIABLE);
    }
    terms_free(t);
}

TEST(a_universal_variable_ranges_over_everything)
{
    Terms *t = terms_new();
    Term x = term_variable(t, 32), choice = term_variable(t, 32);
    Term shifted = term_add(t, choice, term_const(t, 32, 7)), doubled = term_add(t, choice, choice);
    assert_int_equal(check(t, (Query){term_ne(t, shifted, x), &choice, 1}), ANSWER_UNSATISFIABLE);
    assert_int_equal(check(t, (Query){term_ne(t, doubled, x), &choice, 1}), ANSWER_SATISFIABLE);
    terms_free(t);
}

TEST(a_cap_gives_no_answer)
{
    Terms *t = terms_new();
    Term x = term_variable(t, 64), y = term_variable(t, 64);
    Term z = term_variable(t, 64);
    Query query = {term_ne(t, term_binary(t, T_UDIV, term_binary(t, T_UDIV, x, y), z),
                           term_binary(t, T_UDIV, term_binary(t, T_UDIV, x, z), y)),
                   .encoding = ENCODING_BITS, .seconds = 0.05};
    Solver *solver = solver_new(t, NULL);
    assert_int_equal(solver_check(solver, &query), ANSWER_UNKNOWN);
    assert_string_equal(solver_reason(solver), "timeout");
    query.seconds = 60;
    query.megabytes = 1;
    assert_int_equal(solver_check(solver, &query), ANSWER_UNKNOWN);
    assert_string_equal(solver_reason(solver), "out of memory");
    assert_int_equal(solver_check(solver, &(Query){term_eq(t, x, y), .seconds = 60}),
                     ANSWER_SATISFIABLE);
    solver_free(solver);
    terms_free(t);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(simplifying_keeps_the_value),
        cmocka_unit_test(each_encoding_allows_the_evaluated_value),
        cmocka_unit_test(the_circuit_allows_no_other_value),
        cmocka_unit_test(functions_give_equal_results_for_equal_arguments),
        cmocka_unit_test(integers_settle_division_by_multiplication),
        cmocka_unit_test(a_universal_variable_ranges_over_everything),
        cmocka_unit_test(a_cap_gives_no_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
