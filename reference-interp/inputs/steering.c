/* An edge is an equation a = b between two values of the run. Its error a - b is measured for an
 * argument x and for x + 1, and the line through those two points is solved modulo the width. That
 * is exact along sums, products with constants and casts, and a fair guess elsewhere. */
#include "reference-interp/inputs/steering.h"

#include "optimizer/ir/constant.h"
#include "optimizer/ir/inst.h"
#include "optimizer/support/bits.h"

enum { EDGE_TRIES = 20, SOLVED_EDGES = 3, ARGUMENT_TRIES = 3, NEWTON_ROUNDS = 5 };

/* sides[0] = sides[1], as they are when `trigger` first gets a value. */
typedef struct Equation {
    const Func *f;
    Value trigger;
    Value sides[2]; /* NO_VALUE for one that `bits` has from the start */
    uint64_t bits[2];
} Equation;

struct Steering {
    Observer observer;
    Interp *interp;
    Outcome outcome;
    Equation equation;
    bool is_measured;
    uint64_t error;
};

static void on_value(void *context, const Func *f, Value v, Datum datum)
{
    Steering *s = context;
    Equation *equation = &s->equation;
    if (f != equation->f || s->is_measured || !datum.count)
        return;
    for (uint32_t i = 0; i < 2; i++)
        if (v == equation->sides[i])
            equation->bits[i] = datum.scalars->bits.words[0];
    s->is_measured = v == equation->trigger;
    s->error = equation->bits[0] - equation->bits[1];
}

static void on_enter(void *context, const Func *f, const Datum *arguments)
{
    for (uint32_t i = 0; i < f->parameter_count; i++)
        on_value(context, f, func_arg(i), arguments[i]);
}

Steering *steering_new(const Module *m, InterpOptions options)
{
    Steering *s = heap_alloc(sizeof *s);
    s->observer = (Observer){s, .enter = on_enter, .value = on_value};
    options.observer = &s->observer;
    s->interp = interp_new(m, &options);
    return s;
}

void steering_free(Steering *steering)
{
    if (!steering)
        return;
    outcome_free(&steering->outcome);
    interp_free(steering->interp);
    free(steering);
}

static bool set_equation(Equation *equation, const Func *f, Value trigger, Value a, Value b,
                         uint64_t constant)
{
    *equation = (Equation){f, trigger, {a, b}, {0, constant}};
    if (!type_is_word(value_type(f, a)) || !value_is_inst_or_arg(f, a))
        return false;
    if (b && value_is_word_const(f, b)) {
        equation->sides[1] = NO_VALUE;
        equation->bits[1] = const_unsigned(f, b);
    }
    return true;
}

static bool equation_at(Equation *equation, const Func *f, Value v, Random *random)
{
    Op op = value_op(f, v);
    Type t = value_type(f, v);
    if (op == OP_ICMP || op_is_int_extremum(op))
        return set_equation(equation, f, v, operand(f, v, 0), operand(f, v, 1), 0);
    if (op == OP_SWITCH && operand_count(f, v) > 1) {
        Value chosen = operand(f, v, 1 + random_below(random, operand_count(f, v) - 1));
        return set_equation(equation, f, operand(f, v, 0), operand(f, v, 0), chosen, 0);
    }
    if (!type_is_word(t))
        return false;
    if (op_is_shift(op) && set_equation(equation, f, v, operand(f, v, 1), NO_VALUE, t - 1))
        return true;
    /* A sum wraps between -1 and 0, or between the greatest and the least. */
    uint64_t boundary = random_percent(random, 50) ? 0 : UINT64_C(1) << (t - 1);
    return inst_at(f, v)->flags & (FLAG_NSW | FLAG_NUW) &&
           set_equation(equation, f, v, v, NO_VALUE, boundary);
}

/* In `f`, or in a function that it calls. */
static bool choose_equation(Equation *equation, const Func *f, Random *random)
{
    for (uint32_t i = 0; i < EDGE_TRIES; i++) {
        Value v = random_below(random, f->insts.count);
        SymbolId callee = value_op(f, v) == OP_CALL ? call_callee(f, v) : NO_SYMBOL;
        if (callee && module_symbol(f->module, callee)->body)
            f = module_symbol(f->module, callee)->body;
        else if (value_block(f, v) && equation_at(equation, f, v, random))
            return true;
    }
    return false;
}

static bool measure(Steering *s, const Func *f, const RunInput *input)
{
    s->is_measured = false;
    interp_run(s->interp, f->symbol, input, &s->outcome);
    s->error &= low_mask(value_type(s->equation.f, s->equation.sides[0]));
    return s->is_measured;
}

/* Of an odd number, modulo 2^64. Each round doubles the bits that are right. */
static uint64_t inverse(uint64_t odd)
{
    uint64_t result = odd;
    for (uint32_t i = 0; i < NEWTON_ROUNDS; i++)
        result *= 2 - odd * result;
    return result;
}

static bool solve_for(Steering *s, const Func *f, Scalar *argument, uint64_t error, Random *random,
                      const RunInput *input)
{
    uint32_t width = value_type(s->equation.f, s->equation.sides[0]);
    uint64_t *x = &argument->bits.words[0], start = *x, mask = low_mask(argument->type);
    *x = (start + 1) & mask;
    uint64_t slope = measure(s, f, input) ? (s->error - error) & low_mask(width) : 0;
    *x = start;
    if (!slope)
        return false;
    uint32_t twos = (uint32_t)__builtin_ctzll(slope);
    uint64_t steps = ((0 - error) >> twos) * inverse(slope >> twos);
    uint64_t aside = random_percent(random, 50) ? 0 : random_percent(random, 50) ? 1 : UINT64_MAX;
    *x = (start + (uint64_t)sign_extend(steps, width - twos) + aside) & mask;
    return true;
}

bool steering_move(Steering *steering, const Func *f, Random *random, RunInput *input)
{
    for (uint32_t i = 0; i < SOLVED_EDGES && input->arguments.count; i++) {
        if (!choose_equation(&steering->equation, f, random))
            return false;
        uint64_t error = measure(steering, f, input) ? steering->error : 0;
        uint32_t count = input->arguments.count, first = random_below(random, count);
        for (uint32_t k = 0; error && k < MIN(count, ARGUMENT_TRIES); k++) {
            Datum argument = input->arguments.items[(first + k) % count];
            if (argument.count == 1 && type_is_word(argument.scalars->type) &&
                solve_for(steering, f, argument.scalars, error, random, input))
                return true;
        }
    }
    return false;
}
