/* Gates are folded where an input is constant and shared where they repeat. */
#include "smt/solving/circuit.h"

#include "host/clock.h"
#include "smt/solving/lower.h"
#include "smt/terms/floats.h"

#include <ccadical.h>

/* Twice the variable, plus one if it is negated. Variable 0 is always true. */
typedef uint32_t Literal;
enum { LITERAL_TRUE = 0, LITERAL_FALSE = 1 };

enum { CADICAL_SATISFIABLE = 10, CADICAL_UNSATISFIABLE = 20, CLOCK_INTERVAL = 4 };

/* Three literals make one key. */
enum { LITERAL_BITS = 20, MAX_VARIABLES = 1 << (LITERAL_BITS - 1), MAX_GATES_PER_TERM = 1 << 16 };

typedef enum Gate { GATE_AND, GATE_XOR, GATE_CHOICE, GATE_MAJORITY } Gate;

struct Circuit {
    const Terms *t;
    Encoding encoding;
    CCaDiCaL *sat;
    uint32_t variable_count;
    double deadline;
    uint32_t polls;
    bool has_model;
    const IdMap *hidden;
    IdList hidden_inputs;
    IdList remainders;
    IdMap gates;
    IdMap index; /* by Term: where its bits start, lowest first, plus one */
    IdList bits;
    bool is_too_large;
};

static int is_out_of_time(void *user)
{
    Circuit *c = user;
    return ++c->polls % CLOCK_INTERVAL == 0 && thread_seconds() > c->deadline;
}

Circuit *circuit_new(const Terms *t, Encoding encoding, const IdMap *hidden)
{
    Circuit *c = heap_alloc(sizeof *c);
    *c = (Circuit){t, encoding, ccadical_init(), .hidden = hidden};
    ccadical_set_option(c->sat, "quiet", 1);
    ccadical_set_option(c->sat, "profile", 0); /* which would read the clock at every turn */
    ccadical_set_option(c->sat, "phase", 0);   /* models with few ones make small inputs */
    ccadical_set_terminate(c->sat, c, is_out_of_time);
    return c;
}

void circuit_free(Circuit *circuit)
{
    ccadical_release(circuit->sat);
    VEC_FREE(&circuit->remainders);
    idmap_free(&circuit->gates);
    idmap_free(&circuit->index);
    VEC_FREE(&circuit->bits);
    VEC_FREE(&circuit->hidden_inputs);
    free(circuit);
}

/* Gates */

static Literal new_variable(Circuit *c)
{
    return 2 * ++c->variable_count;
}

static int as_dimacs(Literal x)
{
    return x & 1 ? -(int)(x / 2) : (int)(x / 2);
}

static void clause(Circuit *c, Literal x, Literal y, Literal z)
{
    const Literal literals[] = {x, y, z};
    if (x == LITERAL_TRUE || y == LITERAL_TRUE || z == LITERAL_TRUE)
        return;
    for (size_t i = 0; i < COUNT_OF(literals); i++)
        if (literals[i] != LITERAL_FALSE)
            ccadical_add(c->sat, as_dimacs(literals[i]));
    ccadical_add(c->sat, 0);
}

/* The inputs are of distinct variables. */
static Literal gate(Circuit *c, Gate kind, Literal x, Literal y, Literal z)
{
    uint64_t key = (((uint64_t)kind << LITERAL_BITS | x) << LITERAL_BITS | y) << LITERAL_BITS | z;
    Literal out = idmap_get(&c->gates, key);
    if (out)
        return out;
    out = new_variable(c);
    idmap_put(&c->gates, key, out);
    if (kind == GATE_AND) {
        clause(c, out ^ 1, x, LITERAL_FALSE);
        clause(c, out ^ 1, y, LITERAL_FALSE);
        clause(c, out, x ^ 1, y ^ 1);
    }
    for (uint32_t flip = 0; flip < 2 && kind != GATE_AND; flip++) {
        Literal not_out = out ^ 1 ^ flip;
        if (kind == GATE_XOR) {
            clause(c, not_out, x, y ^ flip);
            clause(c, not_out, x ^ 1, y ^ 1 ^ flip);
        } else if (kind == GATE_CHOICE) {
            clause(c, not_out, x ^ 1, y ^ flip);
            clause(c, not_out, x, z ^ flip);
        } else {
            clause(c, not_out, x ^ flip, y ^ flip);
            clause(c, not_out, x ^ flip, z ^ flip);
            clause(c, not_out, y ^ flip, z ^ flip);
        }
    }
    return out;
}

static Literal both(Circuit *c, Literal x, Literal y)
{
    Literal low = MIN(x, y), high = MAX(x, y);
    if (low == LITERAL_TRUE || low == high)
        return high;
    return low == LITERAL_FALSE || low == (high ^ 1) ? LITERAL_FALSE
                                                     : gate(c, GATE_AND, low, high, 0);
}

static Literal either(Circuit *c, Literal x, Literal y)
{
    return both(c, x ^ 1, y ^ 1) ^ 1;
}

static Literal differ(Circuit *c, Literal x, Literal y)
{
    Literal low = MIN(x, y) & ~1U, high = MAX(x, y) & ~1U, flip = (x ^ y) & 1;
    if (low == high)
        return LITERAL_FALSE ^ flip;
    return (low == LITERAL_TRUE ? high ^ 1 : gate(c, GATE_XOR, low, high, 0)) ^ flip;
}

static Literal choice(Circuit *c, Literal condition, Literal x, Literal y)
{
    if (x == y)
        return x;
    if (x == (y ^ 1))
        return differ(c, condition, y);
    bool is_plain = MIN(condition, MIN(x, y)) <= LITERAL_FALSE || condition >> 1 == x >> 1 ||
                    condition >> 1 == y >> 1;
    if (!is_plain)
        return gate(c, GATE_CHOICE, condition, x, y);
    if (x == LITERAL_TRUE || y == LITERAL_TRUE)
        return x == LITERAL_TRUE ? either(c, condition, y) : either(c, condition ^ 1, x);
    Literal first = both(c, condition, x);
    return either(c, first, both(c, condition ^ 1, y));
}

static Literal majority(Circuit *c, Literal x, Literal y, Literal z)
{
    Literal low = MIN(x, MIN(y, z)), high = MAX(x, MAX(y, z)), middle = x ^ y ^ z ^ low ^ high;
    if (low >> 1 == middle >> 1)
        return low == middle ? low : high;
    if (middle >> 1 == high >> 1)
        return middle == high ? high : low;
    if (low <= LITERAL_FALSE)
        return low == LITERAL_TRUE ? either(c, middle, high) : both(c, middle, high);
    Literal flip = low & 1;
    return gate(c, GATE_MAJORITY, low ^ flip, middle ^ flip, high ^ flip) ^ flip;
}

/* Words */

typedef struct Word {
    uint32_t width;
    Literal bits[EVALUATED_WIDTH];
} Word;

static Word constant(uint32_t width, Bits value)
{
    Word word = {width};
    for (uint32_t i = 0; i < width; i++)
        word.bits[i] = i < EVALUATED_WIDTH && value >> i & 1 ? LITERAL_TRUE : LITERAL_FALSE;
    return word;
}

/* Adds to `sum` the bits of `y` that `mask` lets through, moved up by `shift`; or subtracts them.
 */
static void accumulate(Circuit *c, Word *sum, const Word *y, uint32_t shift, Literal mask,
                       bool subtracts)
{
    Literal carry = subtracts ? LITERAL_TRUE : LITERAL_FALSE;
    for (uint32_t i = shift; i < sum->width; i++) {
        Literal a = sum->bits[i], b = both(c, mask, y->bits[i - shift]) ^ subtracts;
        sum->bits[i] = differ(c, differ(c, a, b), carry);
        carry = i + 1 < sum->width ? majority(c, a, b, carry) : carry;
    }
}

static Literal is_less(Circuit *c, const Word *x, const Word *y, uint32_t width, bool is_signed)
{
    Literal less = LITERAL_FALSE;
    for (uint32_t i = 0; i < width; i++) {
        Literal flip = is_signed && i + 1 == width;
        less = majority(c, x->bits[i] ^ 1 ^ flip, y->bits[i] ^ flip, less);
    }
    return less;
}

static Literal is_equal(Circuit *c, const Word *x, const Word *y)
{
    Literal equal = LITERAL_TRUE;
    for (uint32_t i = 0; i < x->width; i++)
        equal = both(c, equal, differ(c, x->bits[i], y->bits[i]) ^ 1);
    return equal;
}

static Word shifted(Circuit *c, TermOp op, Word x, const Word *amount)
{
    Literal fill = op == T_ASHR ? x.bits[x.width - 1] : LITERAL_FALSE;
    for (uint32_t stage = 0; stage < x.width; stage++) {
        uint32_t by = stage <= floor_log2(x.width) ? 1U << stage : x.width;
        Word before = x;
        for (uint32_t i = 0; i < x.width; i++) {
            uint32_t from = op == T_SHL ? i - by : i + by;
            x.bits[i] = choice(c, amount->bits[stage], from < x.width ? before.bits[from] : fill,
                               before.bits[i]);
        }
    }
    return x;
}

static Literal sum_overflows(Circuit *c, const Word *x, const Word *y, bool subtracts)
{
    Word sum = *x;
    uint32_t top = x->width - 1;
    accumulate(c, &sum, y, 0, LITERAL_TRUE, subtracts);
    Literal same_signs = differ(c, x->bits[top], y->bits[top]) ^ !subtracts;
    return both(c, same_signs, differ(c, x->bits[top], sum.bits[top]));
}

static Word extended(Word x, uint32_t width, bool is_signed)
{
    for (; x.width < width; x.width++)
        x.bits[x.width] = is_signed ? x.bits[x.width - 1] : LITERAL_FALSE;
    return x;
}

static Word negated_if(Circuit *c, Literal condition, Word x)
{
    Literal lower_is_set = LITERAL_FALSE;
    for (uint32_t i = 0; i < x.width; i++) {
        Literal bit = x.bits[i];
        x.bits[i] = differ(c, bit, both(c, condition, lower_is_set));
        lower_is_set = either(c, lower_is_set, bit);
    }
    return x;
}

static Literal product_overflows(Circuit *c, const Word *x, const Word *y, bool is_signed)
{
    uint32_t width = x->width;
    Word a = extended(*x, 2 * width, is_signed), b = extended(*y, 2 * width, is_signed);
    Word product = constant(2 * width, 0);
    for (uint32_t i = 0; i < 2 * width; i++)
        accumulate(c, &product, &a, i, b.bits[i], false);
    Word low = product;
    low.width = width;
    low = extended(low, 2 * width, is_signed);
    return is_equal(c, &product, &low) ^ 1;
}

/* Long division, which for a divisor of zero gives what SMT-LIB does. */
static Word divided(Circuit *c, TermOp op, Word x, Word y)
{
    uint32_t width = x.width;
    bool is_signed = op == T_SDIV || op == T_SREM;
    Literal x_negative = is_signed ? x.bits[width - 1] : LITERAL_FALSE;
    Literal y_negative = is_signed ? y.bits[width - 1] : LITERAL_FALSE;
    x = negated_if(c, x_negative, x);
    y = negated_if(c, y_negative, y);
    Word quotient = {width}, rest = constant(width, 0);
    for (uint32_t at = width; at-- > 0;) {
        for (uint32_t i = width; i-- > 0;)
            rest.bits[i] = i ? rest.bits[i - 1] : x.bits[at];
        Word reduced = rest;
        accumulate(c, &reduced, &y, 0, LITERAL_TRUE, true);
        quotient.bits[at] = is_less(c, &rest, &y, width, false) ^ 1;
        for (uint32_t i = 0; i < width - at; i++)
            rest.bits[i] = choice(c, quotient.bits[at], reduced.bits[i], rest.bits[i]);
    }
    return op == T_UDIV || op == T_SDIV ? negated_if(c, differ(c, x_negative, y_negative), quotient)
                                        : negated_if(c, x_negative, rest);
}

/* Terms */

static bool is_hidden(const Circuit *c, Term x)
{
    return c->hidden && idmap_get(c->hidden, x);
}

static Word word_of(const Circuit *c, Term x)
{
    Word word = {x ? term_width(c->t, x) : 0};
    for (uint32_t i = 0, start = idmap_get(&c->index, x) - 1; i < word.width; i++)
        word.bits[i] = c->bits.items[start + i];
    return word;
}

/* Adds x * y to `sum`. A negative constant has fewer ones as its magnitude. */
static void add_product(Circuit *c, Word *sum, Term x, Term y)
{
    TermNode factor = term_node(c->t, y);
    bool subtracts = factor.op == T_CONST && sign_extend(factor.aux, factor.width) < 0;
    Word a = word_of(c, x), b = subtracts ? constant(factor.width, 0 - factor.aux) : word_of(c, y);
    for (uint32_t i = 0; i < b.width; i++)
        if (b.bits[i] != LITERAL_FALSE)
            accumulate(c, sum, &a, i, b.bits[i], subtracts);
}

static Word sum_of(Circuit *c, Term x, Term y)
{
    TermNode second = term_node(c->t, y);
    Word sum = word_of(c, x), addend = word_of(c, y);
    if (second.op == T_MUL && !is_hidden(c, y) && !lower_is_opaque(c->t, c->encoding, y))
        add_product(c, &sum, second.operands[0], second.operands[1]);
    else
        accumulate(c, &sum, &addend, 0, LITERAL_TRUE, false);
    return sum;
}

static Literal bit_of(Circuit *c, TermNode node, const Word *x, uint32_t i)
{
    switch (node.op) {
    case T_NOT: return x[0].bits[i] ^ 1;
    case T_AND: return both(c, x[0].bits[i], x[1].bits[i]);
    case T_OR: return either(c, x[0].bits[i], x[1].bits[i]);
    case T_XOR: return differ(c, x[0].bits[i], x[1].bits[i]);
    case T_CONCAT: return i < x[1].width ? x[1].bits[i] : x[0].bits[i - x[1].width];
    case T_EXTRACT: return x[0].bits[node.aux + i];
    case T_SEXT: return x[0].bits[MIN(i, x[0].width - 1)];
    case T_ITE: return choice(c, x[0].bits[0], x[1].bits[i], x[2].bits[i]);
    case T_EQ: return is_equal(c, &x[0], &x[1]);
    case T_ULT:
    case T_SLT: return is_less(c, &x[0], &x[1], x[0].width, node.op == T_SLT);
    case T_SADD_OVERFLOWS:
    case T_SSUB_OVERFLOWS: return sum_overflows(c, &x[0], &x[1], node.op == T_SSUB_OVERFLOWS);
    case T_UMUL_OVERFLOWS:
    case T_SMUL_OVERFLOWS: return product_overflows(c, &x[0], &x[1], node.op == T_SMUL_OVERFLOWS);
    default: internal_error("term operation %u has no circuit", node.op);
    }
}

static Word with_nan(Circuit *c, Word x, const Word *nan)
{
    Word infinity = constant(x.width, float_infinity_bits(x.width));
    Literal is_nan = is_less(c, &infinity, &x, x.width - 1, false);
    for (uint32_t i = 0; i < x.width; i++)
        x.bits[i] = choice(c, is_nan, nan->bits[i], x.bits[i]);
    return x;
}

static Word built(Circuit *c, Term term)
{
    TermNode node = term_node(c->t, term);
    Word result = constant(node.width, node.op == T_CONST ? node.aux : 0), x[MAX_TERM_OPERANDS];
    c->is_too_large |= c->variable_count > MAX_VARIABLES - MAX_GATES_PER_TERM;
    if (node.op == T_CONST || c->is_too_large)
        return result;
    for (uint32_t i = 0; i < MAX_TERM_OPERANDS && !is_hidden(c, term); i++)
        x[i] = word_of(c, node.operands[i]);
    if (is_hidden(c, term) || lower_is_opaque(c->t, c->encoding, term)) {
        for (uint32_t i = 0; i < node.width; i++)
            result.bits[i] = new_variable(c);
        if ((node.op == T_UREM || node.op == T_SREM) && !is_hidden(c, term))
            VEC_PUSH(&c->remainders, term);
        return result;
    }
    switch (node.op) {
    case T_ADD: return sum_of(c, node.operands[0], node.operands[1]);
    case T_MUL: add_product(c, &result, node.operands[0], node.operands[1]); return result;
    case T_UDIV:
    case T_SDIV:
    case T_UREM:
    case T_SREM: return divided(c, node.op, x[0], x[1]);
    case T_SHL:
    case T_LSHR:
    case T_ASHR: return shifted(c, node.op, x[0], &x[1]);
    case T_WITH_NAN: return with_nan(c, x[0], &x[1]);
    default:
        for (uint32_t i = 0; i < node.width; i++)
            result.bits[i] = bit_of(c, node, x, i);
        return result;
    }
}

static void build_one(void *user, Term x)
{
    Circuit *c = user;
    Word word = built(c, x);
    idmap_put(&c->index, x, c->bits.count + 1);
    for (uint32_t i = 0; i < word.width; i++)
        VEC_PUSH(&c->bits, word.bits[i]);
}

static bool is_built(void *user, Term x)
{
    Circuit *c = user;
    if (!idmap_get(&c->index, x) && is_hidden(c, x)) {
        VEC_PUSH(&c->hidden_inputs, x);
        build_one(c, x);
    }
    return idmap_get(&c->index, x);
}

IdList circuit_hidden_inputs(const Circuit *circuit)
{
    return circuit->hidden_inputs;
}

void circuit_assume(Circuit *circuit, Term fact)
{
    terms_visit(circuit->t, fact, is_built, build_one, circuit);
    circuit->has_model = false;
    clause(circuit, word_of(circuit, fact).bits[0], LITERAL_FALSE, LITERAL_FALSE);
}

Term circuit_next_unknown_remainder(Circuit *circuit)
{
    return circuit->remainders.count ? VEC_POP(&circuit->remainders) : NO_TERM;
}

Answer circuit_solve(Circuit *circuit, double deadline)
{
    circuit->deadline = deadline;
    int result = circuit->is_too_large ? 0 : ccadical_solve(circuit->sat);
    circuit->has_model = result == CADICAL_SATISFIABLE;
    return circuit->has_model                ? ANSWER_SATISFIABLE
           : result == CADICAL_UNSATISFIABLE ? ANSWER_UNSATISFIABLE
                                             : ANSWER_UNKNOWN;
}

static bool holds(const Circuit *c, Literal x)
{
    bool is_set = x <= LITERAL_FALSE || (c->has_model && ccadical_val(c->sat, (int)(x / 2)) > 0);
    return is_set != (x & 1);
}

bool circuit_value(const Circuit *circuit, Term x, Bits *value)
{
    uint32_t start = idmap_get(&circuit->index, x);
    for (uint32_t i = 0; start && i < term_width(circuit->t, x); i++)
        *value |= (Bits)holds(circuit, circuit->bits.items[start - 1 + i]) << i;
    return start;
}
