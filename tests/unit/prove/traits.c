/* The traits in the operation table are claims, on which the matcher and the passes act without
 * any rule saying so. */
#include "smt/semantics/operation.h"
#include "smt/solving/solver.h"
#include "tests/unit/test.h"

typedef struct Claim {
    Terms *t;
    Op op;
    Type type;
    Chooser source;
    Chooser target;
    TermScalar x, y, z;
} Claim;

static Meaning apply(const Claim *c, Chooser *chooser, TermScalar x, TermScalar y)
{
    Operation operation = {.op = c->op, .operand_type = c->type, .result_type = c->type};
    operation.operands[0] = x;
    operation.operands[1] = y;
    return encode_operation(chooser, &operation);
}

static Term commutes(Claim *c)
{
    Meaning a = apply(c, &c->source, c->x, c->y), b = apply(c, &c->target, c->y, c->x);
    Term second = a.second.bits ? encode_refines(c->t, a.second, b.second) : TERM_TRUE;
    return term_and(c->t, encode_refines(c->t, a.result, b.result), second);
}

static Term associates(Claim *c)
{
    Meaning a = apply(c, &c->source, apply(c, &c->source, c->x, c->y).result, c->z);
    Meaning b = apply(c, &c->target, c->x, apply(c, &c->target, c->y, c->z).result);
    return encode_refines(c->t, a.result, b.result);
}

static Term makes_no_poison(Claim *c)
{
    return term_not(c->t, apply(c, &c->target, c->x, c->y).result.poison);
}

static Term is_always_defined(Claim *c)
{
    return term_not(c->t, apply(c, &c->target, c->x, c->y).undefined);
}

static Answer seek_exception(Op op, Term (*claim)(Claim *))
{
    Terms *t = terms_new();
    Claim c = {t, op, op_shape(op) == SHAPE_FLOAT_BINARY ? TYPE_FLOAT : TYPE_I8, {t}, {t}};
    TermScalar *names[] = {&c.x, &c.y, &c.z};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        *names[i] = (TermScalar){term_variable(t, scalar_bits(c.type)), TERM_FALSE};
    Term broken = term_not(t, claim(&c));
    Solver *solver = solver_new(t, NULL);
    Answer answer = solver_check(solver, &(Query){broken, c.source.variables.items,
                                                  c.source.variables.count, .seconds = 60});
    solver_free(solver);
    VEC_FREE(&c.source.variables);
    VEC_FREE(&c.target.variables);
    terms_free(t);
    return answer;
}

static void check(Op op, bool is_claimed, Term (*claim)(Claim *))
{
    if (is_claimed && seek_exception(op, claim) != ANSWER_UNSATISFIABLE)
        fail_msg("a trait of %s is not proved", op_table[op].text);
}

TEST(binary_operations_have_their_traits)
{
    for (Op op = 0; op < OP_COUNT; op++) {
        Shape shape = op_shape(op);
        if (shape != SHAPE_INT_BINARY && shape != SHAPE_OVERFLOW && shape != SHAPE_FLOAT_BINARY)
            continue;
        check(op, op_has(op, TRAIT_COMMUTES), commutes);
        check(op, op_has(op, TRAIT_ASSOCIATES), associates);
        check(op, !op_has(op, TRAIT_MAY_POISON), makes_no_poison);
        check(op, !op_has(op, TRAIT_MAY_TRAP), is_always_defined);
    }
}

TEST(false_traits_are_refuted)
{
    assert_int_equal(seek_exception(OP_SUB, commutes), ANSWER_SATISFIABLE);
    assert_int_equal(seek_exception(OP_SADD_SAT, associates), ANSWER_SATISFIABLE);
    assert_int_equal(seek_exception(OP_SHL, makes_no_poison), ANSWER_SATISFIABLE);
    assert_int_equal(seek_exception(OP_UREM, is_always_defined), ANSWER_SATISFIABLE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(binary_operations_have_their_traits),
        cmocka_unit_test(false_traits_are_refuted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
