#include "smt/validation/value_ranges.h"

#include "optimizer/ir/constant.h"
#include "optimizer/ir/inst.h"
#include "optimizer/support/bits.h"
#include "smt/semantics/callees.h"

enum { MAX_DEPTH = 24, MAX_QUESTIONS = 4000, MAX_TESTED_BLOCKS = 16 };

typedef struct Question {
    const Func *f;
    Value v;
    Block place; /* where it is used */
    ValueRange range;
    uint32_t depth;
} Question;

/* Ranges */

static bool range_contains(ValueRange outer, ValueRange inner, uint32_t width)
{
    uint64_t start = (inner.first - outer.first) & low_mask(width);
    return outer.extent == low_mask(width) ||
           (start <= outer.extent && inner.extent <= outer.extent - start);
}

static ValueRange signed_numbers(uint32_t width)
{
    return (ValueRange){0 - (UINT64_C(1) << (width - 1)), low_mask(width)};
}

bool range_of_attrs(const Attrs *attrs, Type type, ValueRange *range)
{
    *range = (ValueRange){1, UINT64_MAX - 1};
    if (type_is_pointer(type))
        return attrs->bits & ATTR_NONNULL;
    if (!type_is_word(type) || attrs->range_count != 1)
        return false;
    uint64_t low = attrs->ranges->low.words[0], high = attrs->ranges->high.words[0];
    *range = (ValueRange){low, (high - low - 1) & low_mask(type)};
    return low != high;
}

/* The numbers x for which `x predicate bound` holds, or more. */
static ValueRange range_of_test(Predicate predicate, uint64_t bound, uint32_t width)
{
    uint64_t all = low_mask(width);
    uint64_t least = predicate_is_signed(predicate) ? signed_numbers(width).first : 0;
    uint64_t below = (bound - least) & all;
    switch (predicate_as_unsigned(predicate)) {
    case PRED_EQ: return (ValueRange){bound, 0};
    case PRED_NE: return (ValueRange){bound + 1, all - 1};
    case PRED_ULT: return (ValueRange){least, (below - 1) & all};
    case PRED_ULE: return (ValueRange){least, below};
    case PRED_UGT: return (ValueRange){bound + 1, (all - below - 1) & all};
    default: return (ValueRange){bound, all - below};
    }
}

/* Calls */

CallPlaces calls_of(const Func *version, SymbolId callee, Arena *arena)
{
    CallPlaces calls = {0};
    EACH_SYMBOL (id, version->module) {
        const Func *f = id == version->symbol ? version : module_symbol(version->module, id)->body;
        for (Value v = 1; f && v < f->insts.count; v++)
            if (value_op(f, v) == OP_CALL && call_callee(f, v) == callee)
                ARENA_PUSH(arena, &calls, (CallPlace){f, v});
    }
    return calls;
}

/* Questions */

static bool answer(RangeFinder *finder, Question q);

static uint32_t width_of(Question q)
{
    return scalar_bits(value_type(q.f, q.v));
}

static bool allows(Question q, ValueRange range)
{
    return range_contains(q.range, range, width_of(q));
}

static bool ask(RangeFinder *finder, Question q, uint32_t index, ValueRange range)
{
    Block b = value_block(q.f, q.v);
    return answer(finder, (Question){q.f, operand(q.f, q.v, index),
                                     value_op(q.f, q.v) == OP_PHI ? block_pred(q.f, b, index) : b,
                                     range, q.depth + 1});
}

static bool is_stated(Question q, const Attrs *attrs)
{
    ValueRange range;
    return (value_type(q.f, q.v) == TYPE_PTR && attrs->dereferenceable &&
            !(func_attrs(q.f)->function.bits & ATTR_NULL_POINTER_IS_VALID)) ||
           (range_of_attrs(attrs, value_type(q.f, q.v), &range) && allows(q, range));
}

/* Control gets to the use only past a test that shows it. */
static bool is_tested(Question q)
{
    const Func *f = q.f;
    Block b = q.place;
    for (uint32_t i = 0; b && i < MAX_TESTED_BLOCKS && pred_count(f, b) == 1; i++) {
        Edge edge = pred_edge(f, b, 0);
        Value branch = block_terminator(f, edge.block), test = operand_if_any(f, branch, 0);
        if (value_is_inst(f, q.v) && value_block(f, q.v) == b)
            return false;
        b = edge.block;
        if (value_op(f, branch) != OP_BRANCH || value_op(f, test) != OP_ICMP ||
            operand(f, test, 0) != q.v || value_op(f, operand(f, test, 1)) != OP_CONST)
            continue;
        Predicate predicate = (Predicate)inst_at(f, test)->predicate;
        if (allows(q, range_of_test(edge.index ? predicate_inverted(predicate) : predicate,
                                    const_unsigned(f, operand(f, test, 1)), width_of(q))))
            return true;
    }
    return false;
}

static bool all_calls_pass(RangeFinder *finder, Question q)
{
    uint32_t index = inst_at(q.f, q.v)->aux;
    const Attrs *attrs = attrs_parameter(func_attrs(q.f), index);
    if (is_stated(q, attrs))
        return true;
    if (!symbol_is_private(&finder->usage, q.f->symbol) || attrs->bits & ATTR_BYVAL)
        return false;
    CallPlaces calls = calls_of(finder->version, q.f->symbol, finder->arena);
    for (const CallPlace *call = calls.items; call < calls.items + calls.count; call++)
        if (!answer(finder, (Question){call->f, operand(call->f, call->value, index + 1),
                                       value_block(call->f, call->value), q.range, q.depth + 1}))
            return false;
    return true;
}

static bool leaves_by_guard(const Func *f, Block b)
{
    EACH_INST (v, f, b)
        if (value_op(f, v) == OP_GUARD || value_op(f, v) == OP_DEOPTIMIZE)
            return true;
    return false;
}

static bool all_returns_give(RangeFinder *finder, Question q)
{
    const Symbol *callee = direct_callee(q.f, q.v);
    if (is_stated(q, &callee_attrs(q.f, q.v)->result))
        return true;
    if (!callee || !callee->body || !symbol_is_exact(callee))
        return false;
    const Func *g =
        callee->body->symbol == finder->version->symbol ? finder->version : callee->body;
    EACH_BLOCK (b, g) {
        Value last = block_terminator(g, b);
        if (leaves_by_guard(g, b) ||
            (value_op(g, last) == OP_RET &&
             !answer(finder, (Question){g, operand(g, last, 0), b, q.range, q.depth + 1})))
            return false;
    }
    return true;
}

/* The part of the range that lies in `numbers`, which are those of a narrower type. */
static bool ask_narrower(RangeFinder *finder, Question q, ValueRange numbers)
{
    uint32_t width = width_of(q);
    uint64_t start = (q.range.first - numbers.first) & low_mask(width);
    uint64_t end = (start + q.range.extent) & low_mask(width);
    if (start > numbers.extent && end >= start)
        return false;
    start = start > numbers.extent ? 0 : start;
    end = end < start ? numbers.extent : MIN(end, numbers.extent);
    return ask(finder, q, 0, (ValueRange){numbers.first + start, end - start});
}

static bool arithmetic_lies_in(RangeFinder *finder, Question q)
{
    const Func *f = q.f;
    Op op = value_op(f, q.v);
    Type from = value_type(f, operand_if_any(f, q.v, 0));
    if ((op == OP_ZEXT || op == OP_SEXT) && type_is_word(from)) {
        ValueRange numbers = op == OP_SEXT ? signed_numbers(from) : (ValueRange){0, low_mask(from)};
        return allows(q, numbers) || ask_narrower(finder, q, numbers);
    }
    if (op == OP_TRUNC && type_is_word(from))
        return ask(finder, q, 0,
                   (ValueRange){(uint64_t)sign_extend(q.range.first, width_of(q)), q.range.extent});
    if (op_shape(op) != SHAPE_INT_BINARY || !value_is_word_const(f, operand(f, q.v, 1)))
        return false;
    uint64_t constant = const_unsigned(f, operand(f, q.v, 1)), all = low_mask(width_of(q));
    switch (op) {
    case OP_ADD: return ask(finder, q, 0, (ValueRange){q.range.first - constant, q.range.extent});
    case OP_SUB: return ask(finder, q, 0, (ValueRange){q.range.first + constant, q.range.extent});
    case OP_AND: return allows(q, (ValueRange){0, constant});
    case OP_UREM: return constant && allows(q, (ValueRange){0, constant - 1});
    case OP_UDIV: return constant && allows(q, (ValueRange){0, all / constant});
    case OP_LSHR: return constant < width_of(q) && allows(q, (ValueRange){0, all >> constant});
    default: return false;
    }
}

static bool is_object_address(const Func *f, Value v)
{
    return value_type(f, v) == TYPE_PTR &&
           (value_op(f, v) == OP_ALLOCA ||
            (module_symbol(f->module, inst_at(f, v)->aux)->linkage != LINKAGE_EXTERN_WEAK &&
             module_symbol(f->module, inst_at(f, v)->aux)->kind != SYMBOL_ALIAS));
}

static bool definition_lies_in(RangeFinder *finder, Question q)
{
    const Func *f = q.f;
    const Inst *inst = inst_at(f, q.v);
    switch (inst->op) {
    case OP_POISON: return true;
    case OP_CONST: return allows(q, (ValueRange){const_unsigned(f, q.v), 0});
    case OP_SYMBOL:
    case OP_ALLOCA: return is_object_address(f, q.v);
    case OP_ARG: return all_calls_pass(finder, q);
    case OP_GEP:
        return inst->type == TYPE_PTR && inst->flags & (FLAG_INBOUNDS | FLAG_NUW) &&
               !(func_attrs(f)->function.bits & ATTR_NULL_POINTER_IS_VALID) &&
               ask(finder, q, 0, q.range);
    case OP_PHI:
    case OP_SELECT:
        for (uint32_t i = inst->op == OP_SELECT; i < inst->operand_count; i++)
            if (!ask(finder, q, i, q.range))
                return false;
        return true;
    default:
        return is_stated(q, &attrs_get(f->module, inst->attrs)->result) ||
               (inst->op == OP_CALL ? all_returns_give(finder, q)
                                    : type_is_word(inst->type) && arithmetic_lies_in(finder, q));
    }
}

/* A question that comes up again is taken to hold, by induction on the run. Every answer is the
 * conjunction of those below it, so one failure fails them all. */
static bool answer(RangeFinder *finder, Question q)
{
    q.range.first &= low_mask(width_of(q));
    if (allows(q, (ValueRange){0, low_mask(width_of(q))}) || is_tested(q))
        return true;
    uint64_t key = hash_mix(hash_mix(hash_pair(q.f->symbol, q.v), q.range.first), q.range.extent);
    if (idmap_get(&finder->asked, key))
        return true;
    idmap_put(&finder->asked, key, true);
    return q.depth < MAX_DEPTH && finder->asked.count < MAX_QUESTIONS &&
           definition_lies_in(finder, q);
}

RangeFinder range_finder_new(const Func *version, Arena *arena)
{
    const Func *extra = func_symbol(version)->body == version ? NULL : version;
    return (RangeFinder){version, arena, module_usage(version->module, extra, arena)};
}

bool value_lies_in(RangeFinder *finder, const Func *f, Value v, ValueRange range)
{
    finder->asked = (IdMap){finder->arena};
    return answer(finder, (Question){f, v, NO_BLOCK, range});
}
