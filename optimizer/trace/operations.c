/* Arithmetic and compares on dynamic values: a path for each possible pair of numeric types, and
 * one slow call that all other pairs share. */
#include "optimizer/support/bits.h"
#include "optimizer/trace/emitter.h"

enum { PAIRS = 4, MOST_RESULTS = PAIRS + 2 };

/* One operation while its paths are built. */
typedef struct Cases {
    Emitter *e;
    const Step *step;
    AssayPaths slow;
    AssayPaths *sides; /* of a compare */
    /* Of arithmetic: the paths that end with a type that the step may have, and their results. */
    AssayPaths done;
    uint32_t count;
    AssayValue types[MOST_RESULTS];
    AssayValue payloads[MOST_RESULTS];
} Cases;

Unboxed emit_slow_call(Emitter *e, const Step *step)
{
    for (uint32_t i = 0; i < step->operand_count; i++)
        unboxed_store(e, e->operands, (int32_t)(i * sizeof(AssayDynamic)),
                      &e->values[step->operands[i]]);
    AssayValue arguments[] = {e->host, assay_int(e->b, ASSAY_I32, step->number), e->operands};
    assay_call(e->b, ASSAY_VOID, SLOW_CALL_SYMBOL, arguments, COUNT_OF(arguments));
    return unboxed_load(e, e->operands, 0, ASSAY_ANY_TYPE);
}

static AssayTypes result_types(const Step *step)
{
    return step->type.expected ? step->type.expected : types_of(step->facts);
}

static void give(Cases *c, Unboxed result)
{
    if (c->step->type.expected)
        emit_type_check(c->e, &result, c->step->type.expected);
    c->types[c->count] = result.type;
    c->payloads[c->count++] = unboxed_payload(c->e, &result, payload_type(result_types(c->step)));
    assay_end(c->e->b, &c->done);
}

static void decide(Cases *c, AssayCompare compare, AssayValue x, AssayValue y)
{
    AssayBuilder *b = c->e->b;
    assay_branch(b, assay_compare(b, compare, x, y), &c->sides[true], &c->sides[false]);
}

static AssayCompare compare_of(const Step *step)
{
    return (AssayCompare)(ASSAY_EQ + (step->number - ASSAY_TRACE_EQ));
}

static AssayBinary binary_of(const Step *step)
{
    static const AssayBinary binary[] = {ASSAY_ADD, ASSAY_SUB, ASSAY_MUL, ASSAY_DIV,
                                         ASSAY_REM, ASSAY_AND, ASSAY_OR,  ASSAY_XOR};
    return binary[step->number];
}

static void on_floats(Cases *c, AssayValue x, AssayValue y)
{
    AssayBuilder *b = c->e->b;
    x = assay_convert(b, ASSAY_SIGNED, ASSAY_F64, x);
    y = assay_convert(b, ASSAY_SIGNED, ASSAY_F64, y);
    if (c->sides)
        decide(c, compare_of(c->step), x, y);
    else
        give(c, unboxed_as(c->e, ASSAY_FLOAT, assay_binary(b, binary_of(c->step), x, y)));
}

/* Goes on if `condition` holds. Where an int is assumed, its failure is a side exit. */
static void stay_integer_if(Cases *c, AssayValue condition, AssayPaths *otherwise)
{
    if (c->step->type.expected == ASSAY_INT)
        emit_guard(c->e, condition);
    else
        assay_end_unless(c->e->b, condition, otherwise);
}

static void on_integers(Cases *c, AssayValue x, AssayValue y)
{
    AssayBuilder *b = c->e->b;
    if (c->sides) {
        decide(c, compare_of(c->step), x, y);
    } else if (c->step->number <= ASSAY_TRACE_MUL) {
        AssayPaths overflows = 0;
        AssayValue overflowed, result = assay_checked(b, binary_of(c->step), x, y, &overflowed);
        stay_integer_if(c, assay_not(b, overflowed), &overflows);
        give(c, unboxed_as(c->e, ASSAY_INT, result));
        if (overflows) {
            assay_merge(b, &overflows);
            on_floats(c, x, y);
        }
    } else {
        if (c->step->number == ASSAY_TRACE_REM)
            stay_integer_if(c, assay_compare(b, ASSAY_GT, y, emit_word(c->e, 0)), &c->slow);
        give(c, unboxed_as(c->e, ASSAY_INT, assay_binary(b, binary_of(c->step), x, y)));
    }
}

static AssayTypes inline_types(const Step *step)
{
    bool integers_only = step->number >= ASSAY_TRACE_REM && step->number <= ASSAY_TRACE_XOR;
    return integers_only ? ASSAY_INT : TYPES_NUMBER;
}

/* Opens the path on which `x` is its next possible numeric type, and removes that from `x`. The
 * paths on which it is not wait in `rest`. False when there is no such type left. */
static bool next_case(Cases *c, Unboxed *x, AssayPaths *rest, Unboxed *number)
{
    AssayTypes left = x->types & inline_types(c->step);
    AssayTypes type = left & ASSAY_INT ? ASSAY_INT : left;
    if (!x->types)
        return false;
    assay_merge(c->e->b, rest);
    if (!type) {
        assay_end(c->e->b, &c->slow);
        return false;
    }
    if (type != x->types)
        assay_end_unless(c->e->b, unboxed_is(c->e, x, type), rest);
    *number = unboxed_as(c->e, type, x->payload);
    x->types &= ~type;
    return true;
}

/* Ends every path, and leaves the slow ones to the caller. */
static void each_pair(Cases *c)
{
    Unboxed first = *emit_operand(c->e, c->step, 0), x, y;
    const Unboxed *second = emit_operand(c->e, c->step, 1);
    for (AssayPaths other_x = 0; next_case(c, &first, &other_x, &x);) {
        Unboxed left = *second;
        for (AssayPaths other_y = 0; next_case(c, &left, &other_y, &y);) {
            if (x.types == ASSAY_INT && y.types == ASSAY_INT && c->step->number != ASSAY_TRACE_DIV)
                on_integers(c, x.payload, y.payload);
            else
                on_floats(c, x.payload, y.payload);
        }
    }
}

Unboxed emit_arithmetic(Emitter *e, const Step *step)
{
    Cases c = {e, step};
    each_pair(&c);
    if (c.slow) {
        assay_merge(e->b, &c.slow);
        give(&c, emit_slow_call(e, step));
    }
    assay_merge(e->b, &c.done);
    AssayTypes types = result_types(step);
    AssayValue payload = assay_phi(e->b, c.payloads, c.count);
    if (is_power_of_two(types))
        return unboxed_as(e, types, payload);
    return (Unboxed){types ? types : ASSAY_ANY_TYPE, assay_phi(e->b, c.types, c.count), payload};
}

void emit_compare_paths(Emitter *e, const Step *step, AssayPaths sides[2])
{
    Cases c = {e, step, .sides = sides};
    each_pair(&c);
    if (c.slow) {
        assay_merge(e->b, &c.slow);
        Unboxed answer = emit_slow_call(e, step);
        decide(&c, ASSAY_NE, answer.payload, emit_word(e, 0));
    }
}

Unboxed emit_compare(Emitter *e, const Step *step)
{
    AssayPaths sides[2] = {0}, both = 0;
    AssayValue truths[2];
    emit_compare_paths(e, step, sides);
    for (uint32_t truth = 0; truth < 2; truth++) {
        assay_merge(e->b, &sides[truth]);
        truths[truth] = emit_word(e, truth);
        assay_end(e->b, &both);
    }
    assay_merge(e->b, &both);
    return unboxed_as(e, ASSAY_BOOL, assay_phi(e->b, truths, 2));
}
