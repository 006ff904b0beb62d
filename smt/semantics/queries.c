/* Each answer is a choice, arranged so that choosing zero gives what an optimizer would say now. */
#include "smt/semantics/queries.h"

#include "optimizer/ir/constant.h"
#include "smt/semantics/choices.h"
#include "smt/semantics/values.h"

static Term choose_about(SymbolicRun *run, Op op, Term about, uint32_t width)
{
    uint64_t name = unknown_name(UNKNOWN_CHOICE, hash_pair(op, term_width(run->t, about)));
    return chooser_choose(&run->chooser, term_apply(run->t, name, 1, &about, 1), width);
}

static Term is_constant(SymbolicRun *run, Lanes value)
{
    Term bits = value.count ? value.items[0].bits : TERM_TRUE;
    return term_xor(run->t, choose_about(run, OP_IS_CONSTANT, bits, 1),
                    term_truth(term_is_const(run->t, bits)));
}

/* Any bound on the bytes from the pointer to the end of its object. */
static Term object_size_bound(SymbolicRun *run, Lane pointer, uint32_t width, bool wants_least,
                              bool null_is_unknown)
{
    Terms *t = run->t;
    Term size = object_size(run->w, pointer.object), offset = offset_in_object(run->w, pointer);
    Term rest =
        term_ite(t, term_ult(t, size, offset), term_const(t, 64, 0), term_sub(t, size, offset));
    Term most = term_int(t, width, -1), unknown = wants_least ? term_const(t, width, 0) : most;
    rest = term_ite(t, term_ult(t, term_zext(t, most, 64), rest), most, term_zext(t, rest, width));
    Term bound = term_xor(t, choose_about(run, OP_OBJECT_SIZE, pointer.bits, width),
                          term_is_const(t, rest) ? term_not(t, unknown) : unknown);
    bound =
        term_ite(t, wants_least ? term_ult(t, bound, rest) : term_ult(t, rest, bound), bound, rest);
    return null_is_unknown ? term_ite(t, term_is(t, pointer.bits, 0), unknown, bound) : bound;
}

Lanes run_query(SymbolicRun *run, Frame *frame, Value v)
{
    const Func *f = frame->f;
    Lanes asked = run_value(run, frame, operand(f, v, 0)), answer = lanes_new(run->arena, 1);
    Term bits = value_op(f, v) == OP_IS_CONSTANT
                    ? is_constant(run, asked)
                    : object_size_bound(run, asked.items[0], scalar_bits(value_type(f, v)),
                                        !const_is_zero(f, operand(f, v, 1)),
                                        !const_is_zero(f, operand(f, v, 2)));
    answer.items[0] = lane_defined(run->t, bits, NO_TERM);
    if (value_op(f, v) == OP_OBJECT_SIZE)
        answer.items[0].poison = asked.items[0].poison;
    return answer;
}
