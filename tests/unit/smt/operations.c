/* Each operation on scalars is written twice, in the interpreter and as a formula. Here the two
 * meet under every flag: on all values at small widths, and on boundary values at large ones. */
#include "tests/unit/test.h"

#include "optimizer/ir/builder.h"
#include "optimizer/ir/verify.h"
#include "reference-interp/machine/interp.h"
#include "smt/semantics/operation.h"
#include "smt/terms/floats.h"

#include <math.h>

enum { EXHAUSTIVE_WIDTH = 4, MAX_VALUES = 32, MAX_CHOICE_BITS = 11 };

typedef struct Values {
    uint32_t count;
    Bits items[MAX_VALUES];
} Values;

static Values float_values(const FloatFormat *format, bool is_brief)
{
    static const double plain[] = {0.0,       -0.0,         1.0,     -2.5,   INFINITY, 1e30,
                                   -INFINITY, 0.5,          -0.75,   3.5,    255.0,    256.0,
                                   -128.0,    2147483648.0, -0x1p63, 0x1p64, 1e-40};
    Bits infinity = format_infinity(format), below = (Bits)1 << format_exponent_shift(format);
    Values values = {4,
                     {infinity | format_quiet_bit(format), (infinity + 1) | format_sign_bit(format),
                      1, (infinity - below) | (2 * format_quiet_bit(format) - 1)}};
    for (size_t i = 0; i < (is_brief ? 5 : COUNT_OF(plain)); i++)
        values.items[values.count++] = format_from_double(format, plain[i]);
    return values;
}

static Values values_of(Type type, bool is_brief)
{
    uint32_t width = scalar_bits(type);
    if (type_is_float(type))
        return float_values(float_format(type), is_brief);
    Values values = {0};
    for (; width <= EXHAUSTIVE_WIDTH && values.count < 1U << width; values.count++)
        values.items[values.count] = values.count;
    Bits least = (Bits)1 << (width - 1), all = least - 1 + least, half = (Bits)1 << width / 2;
    const Bits edges[] = {0,       1, all,     least,     least - 1, width - 1, width,
                          all / 3, 2, all - 1, least + 1, half,      half - 1};
    for (size_t i = 0; width > EXHAUSTIVE_WIDTH && i < (is_brief ? 8 : COUNT_OF(edges)); i++)
        values.items[values.count++] = edges[i];
    return values;
}

/* One instruction, as a function for the interpreter and as a formula over variables. */
typedef struct Case {
    Valuation valuation;
    Operation operation;
    Type types[3];
    uint32_t count;
    Type second; /* the type of the result's second field, if it has one */
    Chooser chooser;
    Meaning meaning;
    Interp *interp;
    SymbolId symbol;
    RunInput input;
    Outcome outcome;
} Case;

static Bits unknown_function(Valuation *valuation, Term x, const Bits *operands)
{
    return application_hash(valuation->terms, x, operands);
}

static Bits joined(WideInt bits)
{
    return (Bits)bits.words[1] << 64 | bits.words[0];
}

static bool allows_scalar(Case *c, TermScalar formula, const Scalar *scalar)
{
    if (valuation_get(&c->valuation, formula.poison) != scalar->poison)
        return false;
    return scalar->poison || c->meaning.approximate ||
           valuation_get(&c->valuation, formula.bits) == joined(scalar->bits);
}

static bool allows_outcome(Case *c, uint64_t choices)
{
    const Terms *t = c->chooser.terms;
    valuation_clear(&c->valuation);
    for (uint32_t i = 0; i < c->count; i++) {
        const Scalar *given = c->input.arguments.items[i].scalars;
        valuation_set(&c->valuation, c->operation.operands[i].bits, joined(given->bits));
        valuation_set(&c->valuation, c->operation.operands[i].poison, given->poison);
    }
    for (uint32_t i = 0; i < c->chooser.variables.count; i++) {
        Term variable = c->chooser.variables.items[i];
        bool is_whole = term_width(t, variable) > NAN_CHOICE_BITS && c->outcome.result.count;
        valuation_set(&c->valuation, variable,
                      is_whole ? joined(c->outcome.result.scalars->bits) : choices);
        choices >>= is_whole ? 0 : MIN(term_width(t, variable), NAN_CHOICE_BITS);
    }
    bool is_undefined = valuation_get(&c->valuation, c->meaning.undefined);
    if (is_undefined || c->outcome.end != END_RETURNED)
        return is_undefined && c->outcome.end == END_UNDEFINED;
    const Scalar *result = c->outcome.result.scalars;
    return allows_scalar(c, c->meaning.result, result) &&
           (!c->second || allows_scalar(c, c->meaning.second, result + 1));
}

static void compare_on_input(Case *c)
{
    interp_run(c->interp, c->symbol, &c->input, &c->outcome);
    for (uint64_t choices = 0; choices < (c->chooser.variables.count ? 1U << MAX_CHOICE_BITS : 1);
         choices++)
        if (allows_outcome(c, choices))
            return;
    Text text = {0};
    for (uint32_t i = 0; i < c->count; i++) {
        datum_describe(&text, c->input.arguments.items[i]);
        text_add(&text, ", ");
    }
    outcome_describe(&text, &c->outcome);
    fail_msg("%s with flags %#x and predicate %d: %s", op_table[c->operation.op].text,
             c->operation.flags, c->operation.predicate, text_string(&text));
}

/* The place after each operand's last value stands for poison. */
static void compare_on_all_inputs(Case *c)
{
    Values values[3];
    uint64_t total = 1;
    for (uint32_t i = 0; i < c->count; i++) {
        values[i] = values_of(c->types[i],
                              c->count == 3 || (c->count == 2 && c->operation.flags & FLAG_FAST));
        total *= values[i].count + 1;
    }
    for (uint64_t number = 0; number < total; number++) {
        uint64_t rest = number;
        for (uint32_t i = 0; i < c->count; rest /= values[i++].count + 1) {
            uint64_t at = rest % (values[i].count + 1);
            Bits bits = at < values[i].count ? values[i].items[at] : 0;
            *c->input.arguments.items[i].scalars =
                (Scalar){c->types[i], at == values[i].count,
                         .bits = {{(uint64_t)bits, (uint64_t)(bits >> 64)}}};
        }
        compare_on_input(c);
    }
}

static Func *define_function(Module *m, Case *c)
{
    const Operation *operation = &c->operation;
    Type result = c->second
                      ? type_struct(m, NULL, (Type[]){operation->result_type, c->second}, 2, false)
                      : operation->result_type;
    c->symbol =
        module_add(m, "f", SYMBOL_FUNCTION, type_function(m, result, c->types, c->count, false));
    Func *f = func_define(m, c->symbol);
    Builder b = builder_at_end(f, ENTRY_BLOCK);
    Value v = build(&b, operation->op, result, (Value[]){func_arg(0), func_arg(1), func_arg(2)},
                    c->count);
    inst_at(f, v)->flags = operation->flags;
    inst_at(f, v)->predicate = (uint8_t)operation->predicate;
    inst_at(f, v)->aux = operation->class_mask;
    build_ret(&b, v);
    return f;
}

/* False if there is no such instruction. */
static bool check_case(Case c)
{
    Diagnostic error;
    Module *m = module_new();
    bool is_valid = verify_func(define_function(m, &c), &error);
    if (is_valid) {
        Terms *t = terms_new();
        c.valuation = (Valuation){t, unknown_function};
        c.chooser = (Chooser){t};
        for (uint32_t i = 0; i < c.count; i++) {
            c.operation.operands[i].bits = term_variable(t, scalar_bits(c.types[i]));
            c.operation.operands[i].poison = term_variable(t, 1);
            ARENA_PUSH(&c.input.arena, &c.input.arguments,
                       datum_new(&c.input.arena, m, c.types[i]));
        }
        c.meaning = encode_operation(&c.chooser, &c.operation);
        c.interp = interp_new(m, NULL);
        compare_on_all_inputs(&c);
        outcome_free(&c.outcome);
        interp_free(c.interp);
        run_input_free(&c.input);
        VEC_FREE(&c.chooser.variables);
        valuation_free(&c.valuation);
        terms_free(t);
    }
    module_free(m);
    return is_valid;
}

/* Each flag alone and none, and for integers every set of them. */
static bool check_with_flags(Case c)
{
    Flags allowed = op_table[c.operation.op].flags;
    if (!type_is_float(c.operation.operand_type))
        allowed &= ~(Flags)FLAG_FAST;
    else if (!type_is_native_float(c.operation.operand_type) ||
             c.operation.result_type == TYPE_BFLOAT)
        allowed &= c.operation.op == OP_FMUL ? FLAG_FAST : 0;
    /* With a function that is only known to be approximate, these would poison at random. */
    if (op_has(c.operation.op, TRAIT_APPROXIMATE) || c.operation.op == OP_LDEXP)
        allowed &= ~(Flags)(FLAG_NNAN | FLAG_NINF);
    bool is_valid = check_case(c);
    for (Flags flags = allowed; flags && is_valid; flags = (flags - 1) & allowed) {
        c.operation.flags = flags;
        if (!(flags & FLAG_FAST) || is_power_of_two(flags))
            check_case(c);
    }
    return is_valid;
}

static uint32_t check_variants(Case c)
{
    Op op = c.operation.op;
    uint32_t checked = 0;
    if (op == OP_ICMP || op == OP_FCMP) {
        for (Predicate p = op == OP_ICMP ? PRED_EQ : PRED_FALSE;
             p < (op == OP_ICMP ? PRED_COUNT : PRED_EQ); p++) {
            c.operation.predicate = p;
            checked += check_with_flags(c);
        }
        return checked;
    }
    for (uint32_t mask = 1; op == OP_IS_FPCLASS && mask < CLASS_ALL; mask *= 2) {
        c.operation.class_mask = mask;
        checked += check_with_flags(c);
    }
    return checked ? checked : check_with_flags(c);
}

/* `other` is for shapes that have a second type. */
static Case case_of(Op op, Type type, Type other)
{
    Case c = {.operation = {op, .operand_type = type, type}, {type, type, type}, 2};
    switch (op_shape(op)) {
    case SHAPE_INT_TERNARY:
    case SHAPE_FLOAT_TERNARY: c.count = 3; break;
    case SHAPE_THREE_WAY: c.operation.result_type = TYPE_I8; break;
    case SHAPE_OVERFLOW: c.second = TYPE_I1; break;
    case SHAPE_FLOAT_SCALE: c.types[1] = TYPE_I32; break;
    case SHAPE_ICMP:
    case SHAPE_FCMP: c.operation.result_type = TYPE_I1; break;
    case SHAPE_SELECT: c = (Case){.operation = c.operation, {TYPE_I1, type, type}, 3}; break;
    case SHAPE_FLOAT_SPLIT:
        c = (Case){.operation = c.operation, {type}, 1, op == OP_FREXP ? TYPE_I32 : type};
        break;
    case SHAPE_FLOAT_CLASS:
    case SHAPE_CAST: c = (Case){.operation = {op, .operand_type = type, other}, {type}, 1}; break;
    case SHAPE_INT_UNARY:
    case SHAPE_FLOAT_UNARY:
    case SHAPE_IDENTITY: c.count = 1; break;
    default: break;
    }
    return c;
}

TEST(every_operation_means_the_same_twice)
{
    static const Type types[] = {1,
                                 2,
                                 3,
                                 4,
                                 16,
                                 33,
                                 64,
                                 128,
                                 TYPE_FLOAT,
                                 TYPE_DOUBLE,
                                 TYPE_HALF,
                                 TYPE_BFLOAT,
                                 TYPE_X86_FP80,
                                 TYPE_FP128};
    for (Op op = OP_ADD; op <= OP_LLRINT; op++) {
        if (op == OP_PHI || op == OP_PTRTOINT || op == OP_INTTOPTR || op == OP_ADDRSPACECAST)
            continue; /* tests/ir/validate has these, with vectors and memory */
        uint32_t checked = 0;
        for (size_t i = 0; i < COUNT_OF(types); i++)
            for (size_t j = 0; j < (op_shape(op) == SHAPE_CAST ? COUNT_OF(types) : 1); j++)
                checked += check_variants(case_of(op, types[i], types[j]));
        if (!checked)
            fail_msg("%s was never checked", op_table[op].text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_operation_means_the_same_twice)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
