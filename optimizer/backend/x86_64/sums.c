/* Sums of products and of absolute differences. A vector that is only ever added up may hold its
 * terms in any lanes, so pmaddwd and psadbw, which add neighbours as they go, can supply them, and
 * the partial sums need a half or a quarter as many lanes. This runs before the legalizer. */
#include "optimizer/backend/x86_64/patterns.h"
#include "optimizer/ir/builder.h"
#include "optimizer/ir/simd.h"

enum { MAX_SUMS = 32, MOST_LANES = 64, REGISTER_BITS = 128, WORD_LANES = 8, BYTE_LANES = 16 };

typedef enum TermKind { TERM_OTHER, TERM_PRODUCT, TERM_DISTANCE } TermKind;

/* x * y in words, or |x - y| in bytes. Without `y` it is `x` itself. */
typedef struct Term {
    TermKind kind;
    Value x;
    Value y;
} Term;

/* The additions and phis that lead to one reduction. */
typedef struct Web {
    Func *f;
    Value sums[MAX_SUMS];
    uint32_t count;
    Type type; /* that they are to have */
} Web;

static uint32_t lane_width(const Func *f, Value v)
{
    return scalar_bits(type_scalar(f->module, value_type(f, v)));
}

static uint32_t lanes_of(const Func *f, Value v)
{
    return type_lanes(f->module, value_type(f, v));
}

static bool is_extension(const Func *f, Value v)
{
    return value_op(f, v) == OP_ZEXT || value_op(f, v) == OP_SEXT;
}

/* The bytes that `v` is the zero extension of, or NO_VALUE. */
static Value unsigned_bytes(const Func *f, Value v)
{
    while (value_op(f, v) == OP_ZEXT)
        v = operand(f, v, 0);
    return lane_width(f, v) == 8 ? v : NO_VALUE;
}

static bool fits_word(const Func *f, Value v)
{
    return is_extension(f, v) &&
           lane_width(f, operand(f, v, 0)) <= (value_op(f, v) == OP_SEXT ? 16 : 15);
}

static Term describe_term(const Func *f, Value v)
{
    Value inner = is_extension(f, v) ? operand(f, v, 0) : v;
    uint32_t lanes = lanes_of(f, v);
    if (lanes % BYTE_LANES == 0 && unsigned_bytes(f, v))
        return (Term){TERM_DISTANCE, unsigned_bytes(f, v)};
    if (lanes % BYTE_LANES == 0 && value_op(f, inner) == OP_ABS && lane_width(f, inner) > 8 &&
        value_op(f, operand(f, inner, 0)) == OP_SUB) {
        Value difference = operand(f, inner, 0);
        Term term = {TERM_DISTANCE, unsigned_bytes(f, operand(f, difference, 0)),
                     unsigned_bytes(f, operand(f, difference, 1))};
        if (term.x && term.y)
            return term;
    }
    if (fits_word(f, v))
        return (Term){TERM_PRODUCT, v};
    if (value_op(f, inner) != OP_MUL)
        return (Term){TERM_OTHER};
    Term term = {TERM_PRODUCT, operand(f, inner, 0), operand(f, inner, 1)};
    bool is_exact = inner == v ? fits_word(f, term.x) && fits_word(f, term.y)
                               : value_op(f, v) == OP_ZEXT && lane_width(f, inner) == 16 &&
                                     unsigned_bytes(f, term.x) && unsigned_bytes(f, term.y);
    return is_exact ? term : (Term){TERM_OTHER};
}

static uint32_t index_in(const Web *web, Value v)
{
    uint32_t i = 0;
    while (i < web->count && web->sums[i] != v)
        i++;
    return i;
}

/* False if a partial sum has any other use. */
static bool collect_sums(Web *web, Value reduction)
{
    const Func *f = web->f;
    for (uint32_t next = 0; next <= web->count; next++) {
        Value user = next ? web->sums[next - 1] : reduction;
        for (uint32_t i = 0; i < operand_count(f, user); i++) {
            Value v = operand(f, user, i);
            if ((value_op(f, v) != OP_ADD && value_op(f, v) != OP_PHI) ||
                index_in(web, v) < web->count)
                continue;
            if (web->count == MAX_SUMS)
                return false;
            web->sums[web->count++] = v;
        }
    }
    for (uint32_t i = 0; i < web->count; i++)
        EACH_USE (use, f, web->sums[i])
            if (value_op(f, use_user(f, use)) != OP_REDUCE_ADD &&
                index_in(web, use_user(f, use)) == web->count)
                return false;
    return true;
}

/* How many lanes every term can merge into one; 1 if none gains. */
static uint32_t shortening(const Web *web)
{
    const Func *f = web->f;
    uint32_t kinds = 0;
    for (uint32_t i = 0; i < web->count; i++) {
        for (uint32_t k = 0; k < operand_count(f, web->sums[i]); k++) {
            Value v = operand(f, web->sums[i], k);
            if (index_in(web, v) == web->count)
                kinds |= 1U << describe_term(f, v).kind;
        }
    }
    return kinds >> TERM_DISTANCE & 1 ? 4 : kinds >> TERM_PRODUCT & 1 ? 2 : 1;
}

static Value build_run(Builder *at, Value x, Value y, uint32_t start, uint32_t count)
{
    int32_t lanes[MOST_LANES];
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = (int32_t)(start + i);
    return count == lanes_of(at->f, x) && !start ? x : build_shuffle(at, x, y, lanes, count);
}

/* The intrinsic on each register of `x` and `y`, as one vector of i32. */
static Value build_by_register(Builder *at, const char *name, Type result, Value x, Value y)
{
    Func *f = at->f;
    uint32_t step = REGISTER_BITS / lane_width(f, x), count = lanes_of(f, x) / step;
    Value xs[MOST_LANES / WORD_LANES] = {0}, ys[MOST_LANES / WORD_LANES] = {0};
    for (uint32_t i = 0; i < count; i++) {
        xs[i] = build_run(at, x, x, i * step, step);
        ys[i] = build_run(at, y, y, i * step, step);
    }
    for (uint32_t i = 0; i < count; i++) {
        xs[i] = build(at, OP_SIMD, result, (Value[]){xs[i], ys[i]}, 2);
        inst_at(f, xs[i])->aux = (uint32_t)(simd_named(name, strlen(name)) - simd_intrinsics);
    }
    for (; count > 1; count /= 2)
        for (size_t i = 0; i < count / 2; i++)
            xs[i] = build_run(at, xs[2 * i], xs[2 * i + 1], 0, 2 * lanes_of(f, xs[2 * i]));
    Type dwords = type_vector(f->module, TYPE_I32, type_bits(f->module, value_type(f, x)) / 32);
    return value_type(f, xs[0]) == dwords ? xs[0] : build_cast(at, OP_BITCAST, dwords, xs[0]);
}

static Value build_words(Builder *at, Value extended)
{
    Func *f = at->f;
    if (lane_width(f, extended) == 16)
        return extended;
    Value x = operand(f, extended, 0);
    Type words = type_with_scalar(f->module, value_type(f, x), TYPE_I16);
    return value_type(f, x) == words ? x : build_cast(at, value_op(f, extended), words, x);
}

static Value shorten_term(const Web *web, Builder *at, Value v)
{
    Func *f = web->f;
    if (const_is_zero(f, v))
        return const_zero(f, web->type);
    Term term = describe_term(f, v);
    if (term.kind == TERM_DISTANCE) {
        v = build_by_register(at, "llvm.x86.sse2.psad.bw", type_vector(f->module, TYPE_I64, 2),
                              term.x, term.y ? term.y : const_zero(f, value_type(f, term.x)));
    } else if (term.kind == TERM_PRODUCT) {
        Value x = build_words(at, term.x);
        Value y = term.y == term.x ? x
                  : term.y         ? build_words(at, term.y)
                                   : const_bits(f, value_type(f, x), 1);
        v = build_by_register(at, "llvm.x86.sse2.pmadd.wd", type_vector(f->module, TYPE_I32, 4), x,
                              y);
    }
    while (value_type(f, v) != web->type) {
        uint32_t half = lanes_of(f, v) / 2;
        Value lower = build_run(at, v, v, 0, half);
        v = build_binary(at, OP_ADD, 0, lower, build_run(at, v, v, half, half));
    }
    return v;
}

static void delete_unused(Func *f, Value v)
{
    if (!value_is_inst(f, v) || value_is_used(f, v) ||
        !(is_extension(f, v) || op_shape(value_op(f, v)) == SHAPE_INT_BINARY ||
          value_op(f, v) == OP_ABS))
        return;
    Value operands[] = {operand(f, v, 0), operand_if_any(f, v, 1)};
    inst_delete(f, v);
    delete_unused(f, operands[0]);
    delete_unused(f, operands[1]);
}

/* Each sum changes its type in place. */
static void shorten_sum(const Web *web, Value sum)
{
    Func *f = web->f;
    bool is_phi = value_op(f, sum) == OP_PHI;
    for (uint32_t i = 0; i < operand_count(f, sum); i++) {
        Value v = operand(f, sum, i);
        if (value_type(f, v) == web->type)
            continue;
        Block from = is_phi ? block_pred(f, value_block(f, sum), i) : NO_BLOCK;
        Builder at = builder_before(f, is_phi ? block_terminator(f, from) : sum);
        Value shortened = shorten_term(web, &at, v);
        for (uint32_t k = i; k < operand_count(f, sum); k++)
            if (k == i || (is_phi && block_pred(f, value_block(f, sum), k) == from))
                operand_set(f, sum, k, shortened);
        delete_unused(f, v);
    }
}

void x86_shorten_sums(Func *f)
{
    for (Value v = 1, limit = f->insts.count; v < limit; v++) {
        if (value_op(f, v) != OP_REDUCE_ADD || value_type(f, v) != TYPE_I32)
            continue;
        uint32_t lanes = lanes_of(f, operand(f, v, 0));
        Web web = {f};
        if (!is_power_of_two(lanes) || lanes < WORD_LANES || lanes > MOST_LANES ||
            !collect_sums(&web, v) || shortening(&web) == 1)
            continue;
        web.type = type_vector(f->module, TYPE_I32, lanes / shortening(&web));
        for (uint32_t i = 0; i < web.count; i++) {
            inst_at(f, web.sums[i])->type = web.type;
            inst_at(f, web.sums[i])->flags = 0;
        }
        for (uint32_t i = 0; i < web.count; i++)
            shorten_sum(&web, web.sums[i]);
    }
}
