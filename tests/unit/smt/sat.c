/* The SAT solver, held against trying every assignment, and on problems that need it to learn. */
#include "tests/unit/test.h"

#include "optimizer/support/random.h"
#include "smt/solving/sat.h"

#include <math.h>

enum { VARIABLES = 12, CLAUSES = 70 };

static bool satisfies(uint32_t assignment, const Literal *clause)
{
    for (uint32_t i = 0; i < 3; i++)
        if ((assignment >> (clause[i] / 2 - 1) & 1) != (clause[i] & 1))
            return true;
    return false;
}

static void check_growing_problem(Random *random)
{
    Sat *sat = sat_new();
    bool is_excluded[1 << VARIABLES] = {0};
    for (uint32_t i = 0; i < VARIABLES; i++)
        sat_variable(sat);
    for (uint32_t added = 0, left = 1 << VARIABLES; added < CLAUSES; added++) {
        Literal clause[3];
        uint32_t variable = random_below(random, VARIABLES);
        for (uint32_t i = 0; i < 3; i++) {
            variable = (variable + 1 + random_below(random, VARIABLES / 3)) % VARIABLES;
            clause[i] = 2 * (variable + 1) + random_below(random, 2);
        }
        sat_add(sat, clause, 3);
        for (uint32_t assignment = 0; assignment < 1 << VARIABLES; assignment++)
            if (!is_excluded[assignment] && !satisfies(assignment, clause)) {
                is_excluded[assignment] = true;
                left--;
            }
        assert_int_equal(sat_solve(sat, INFINITY),
                         left ? ANSWER_SATISFIABLE : ANSWER_UNSATISFIABLE);
        uint32_t model = 0;
        for (uint32_t i = 0; i < VARIABLES; i++)
            model |= (uint32_t)sat_holds(sat, 2 * (i + 1)) << i;
        assert_true(!left || !is_excluded[model]);
    }
    sat_free(sat);
}

TEST(small_problems_agree_with_enumeration)
{
    Random random = {1};
    for (uint32_t i = 0; i < 150; i++)
        check_growing_problem(&random);
}

/* Hard enough to restart and to drop learned clauses, and a wrong one would hide the solution. */
TEST(planted_solutions_are_found)
{
    enum { MANY = 230 };
    Random random = {2};
    for (uint32_t round = 0; round < 6; round++) {
        Sat *sat = sat_new();
        Literal planted[MANY];
        for (uint32_t i = 0; i < MANY; i++)
            planted[i] = sat_variable(sat) + random_below(&random, 2);
        for (uint32_t i = 0; i < MANY * 43 / 10; i++) {
            /* The opposite assignment satisfies it too, so the signs give nothing away. */
            uint32_t signs = 1 + random_below(&random, 6), variable = random_below(&random, MANY);
            Literal clause[3];
            for (uint32_t j = 0; j < 3; j++) {
                variable = (variable + 1 + random_below(&random, MANY / 2 - 1)) % MANY;
                clause[j] = planted[variable] ^ (signs >> j & 1);
            }
            sat_add(sat, clause, 3);
        }
        assert_int_equal(sat_solve(sat, INFINITY), ANSWER_SATISFIABLE);
        sat_free(sat);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(small_problems_agree_with_enumeration),
                                       cmocka_unit_test(planted_solutions_are_found)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
