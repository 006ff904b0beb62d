/* Loops that a vectorizer could take: streams through memory that may overlap, combined lane by
 * lane, then stored or reduced. */
#include "fuzz/generate/generator.h"

enum { MOST_FIELDS = 4, MOST_STREAMS = 6 * MOST_FIELDS };

/* Element `first + stride * i` from `base`, where a negative stride walks down. */
typedef struct Stream {
    Region region;
    Value base;
    Type element;
    uint32_t first;
    int32_t stride;
    Value pointer; /* a phi that walks the stream, or NO_VALUE when it is indexed */
} Stream;

typedef struct ArrayLoop {
    uint32_t trips;
    uint32_t slack; /* the most elements that a stream skips */
    Type element;   /* of most streams */
    int32_t stride; /* of most streams */
    Type computed;
    Stream streams[MOST_STREAMS]; /* the loaded ones first */
    uint32_t load_count;
    uint32_t count;
    bool is_unrolled; /* then most streams are alike */
    bool widens;      /* it sums narrow elements, their products or their distances */
    Value i;
    Value bound; /* where a further limit is read on each trip, or NO_VALUE */
} ArrayLoop;

static Type some_element(Generator *g)
{
    return has(g, FEATURE_FLOATS) && percent(g, 50) ? some_float_type(g)
                                                    : ONE_OF(g, Type, 8, 8, 16, 32, 32, 64);
}

static int32_t some_stride(Generator *g)
{
    return percent(g, 60) ? 1 : ONE_OF(g, int32_t, -1, -1, -1, 0, 2, 2, 3, MOST_FIELDS);
}

/* Often that of an earlier stream, so that the two run at a short distance. */
static bool choose_array(Generator *g, const ArrayLoop *loop, Stream *stream, bool writable)
{
    if (loop->count && percent(g, 35)) {
        *stream = loop->streams[below(g, loop->count)];
        return stream->region.writable || !writable;
    }
    uint32_t usual = loop->is_unrolled ? 95 : 80;
    stream->element = percent(g, usual) ? loop->element : some_element(g);
    stream->stride = percent(g, usual) ? loop->stride : some_stride(g);
    uint32_t length = loop->slack + loop->trips * (uint32_t)abs(stream->stride) + 1;
    uint32_t size = length * scalar_bits(stream->element) / 8;
    if (!some_region(g, size, writable, &stream->region))
        return false;
    if (percent(g, 20))
        stream->region = part_of(g, stream->region, size, 0);
    return true;
}

/* With a stride above one, perhaps a stream for each field of the records. */
static void plan_stream(Generator *g, ArrayLoop *loop, bool writable)
{
    Stream stream;
    if (!choose_array(g, loop, &stream, writable))
        return;
    stream.base = stream.region.base;
    stream.first = stream.stride < 0 ? loop->trips : 0;
    if (percent(g, 25))
        stream.base = build_gep(&g->at, FLAG_INBOUNDS, stream.element, stream.base,
                                expression_below(g, TYPE_I64, loop->slack + 1, 1));
    else if (percent(g, 50))
        stream.first += below(g, loop->slack + 1);
    bool walks = percent(g, 25);
    for (int32_t n = percent(g, 70) ? MAX(stream.stride, 1) : 1; n > 0; n--, stream.first++) {
        stream.pointer = walks ? build_gep(&g->at, FLAG_INBOUNDS, stream.element, stream.base,
                                           const_int(g->f, TYPE_I64, stream.first))
                               : NO_VALUE;
        loop->streams[loop->count++] = stream;
    }
}

static void plan_loop(Generator *g, ArrayLoop *loop)
{
    loop->slack = ONE_OF(g, uint32_t, 2, 4, 4, 16);
    loop->element = loop->widens ? ONE_OF(g, Type, 8, 8, 16, 16, 32) : some_element(g);
    loop->stride = loop->is_unrolled || (loop->widens && percent(g, 80)) ? 1 : some_stride(g);
    bool is_promoted = (loop->element == TYPE_I8 || loop->element == TYPE_I16) &&
                       !loop->is_unrolled && percent(g, 50);
    loop->computed = is_promoted ? TYPE_I32 : loop->element;
    for (uint32_t n = ONE_OF(g, uint32_t, 0, 1, 1, 2, 3) + loop->is_unrolled + 2U * loop->widens;
         n > 0 && loop->count < MOST_STREAMS - 3 * MOST_FIELDS + 1; n--)
        plan_stream(g, loop, false);
    loop->load_count = loop->count;
    if (loop->is_unrolled || percent(g, loop->widens ? 15 : 70))
        plan_stream(g, loop, true);
    if (loop->count > loop->load_count && !loop->is_unrolled && percent(g, 20))
        plan_stream(g, loop, true);
    if (loop->count && percent(g, 15))
        loop->bound = part_of(g, loop->streams[loop->count - 1].region, 1, 0).base;
}

static Value address_in(Generator *g, const Stream *stream, Value i)
{
    if (stream->pointer)
        return stream->pointer;
    Type t = type_of(g, i);
    Value first = const_int(g->f, t, stream->first);
    if (abs(stream->stride) != 1)
        i = build_binary(&g->at, OP_MUL, FLAG_NSW, i, const_int(g->f, t, stream->stride));
    if (stream->stride < 0)
        i = build_binary(&g->at, OP_SUB, FLAG_NSW, first, i);
    else if (stream->first)
        i = build_binary(&g->at, OP_ADD, percent(g, 75) ? FLAG_NSW : 0, i, first);
    Value index = build_resize(&g->at, TYPE_I64, i, percent(g, 60));
    return build_gep(&g->at, FLAG_INBOUNDS, stream->element, stream->base, index);
}

static uint32_t align_of(const Stream *stream)
{
    return MIN(stream->region.align, scalar_bits(stream->element) / 8);
}

static Value combine(Generator *g, Value x, Value y)
{
    Op op = type_is_float(type_of(g, x)) ? ONE_OF(g, Op, OP_FADD, OP_FSUB, OP_FMUL)
            : percent(g, 8) ? ONE_OF(g, Op, OP_SADD_SAT, OP_UADD_SAT, OP_SSUB_SAT, OP_USUB_SAT)
                            : ONE_OF(g, Op, OP_ADD, OP_ADD, OP_SUB, OP_MUL, OP_AND, OP_OR, OP_XOR,
                                     OP_XOR, OP_SMIN, OP_SMAX, OP_UMIN, OP_UMAX);
    return build_binary(&g->at, op, 0, x, y);
}

static Value apply_unary(Generator *g, Value x)
{
    Op op = type_is_float(type_of(g, x)) ? ONE_OF(g, Op, OP_FNEG, OP_FABS)
                                         : ONE_OF(g, Op, OP_ABS, OP_ABS, OP_CTPOP, OP_CTLZ);
    return build_unary(&g->at, op, 0, x);
}

static Value load_element(Generator *g, const ArrayLoop *loop, const Stream *stream)
{
    Value address = address_in(g, stream, loop->i);
    return remember(g, build_load(&g->at, stream->element, address, align_of(stream)));
}

static Value combine_loads(Generator *g, const ArrayLoop *loop)
{
    Type t = loop->computed;
    Value v = NO_VALUE;
    for (const Stream *stream = loop->streams; stream < loop->streams + loop->load_count;
         stream++) {
        Value loaded = remember(g, convert(g, load_element(g, loop, stream), t));
        if (percent(g, 12))
            loaded = remember(g, apply_unary(g, loaded));
        v = v ? remember(g, combine(g, v, loaded)) : loaded;
    }
    if (!v)
        v = percent(g, 40) ? convert(g, loop->i, t) : expression_or_constant(g, t, 0);
    if (percent(g, 50)) {
        Value other = percent(g, 20) ? make_guarded(g, t, 0) : NO_VALUE;
        v = combine(g, v, other ? other : expression(g, t, below(g, 3)));
    }
    if (t == loop->element || percent(g, 40))
        return v;
    Value amount = constant_between(g, t, 1, loop->element + 2);
    return build_binary(&g->at, ONE_OF(g, Op, OP_LSHR, OP_ASHR), 0, v, amount);
}

static Value extended_element(Generator *g, const ArrayLoop *loop, Type t, bool is_signed)
{
    Value loaded = load_element(g, loop, &loop->streams[below(g, loop->load_count)]);
    return type_is_int(type_of(g, loaded)) ? build_resize(&g->at, t, loaded, is_signed)
                                           : convert(g, loaded, t);
}

/* An element, a product or a distance, worked out in some wider type and then made a `t`. */
static Value widened_term(Generator *g, const ArrayLoop *loop, Type t)
{
    Type working = percent(g, 70) ? t : MIN(2 * loop->element, t);
    bool is_signed = percent(g, 40);
    Value v = extended_element(g, loop, working, is_signed);
    uint32_t form = below(g, 5);
    if (form > 0) {
        Value other =
            percent(g, 15) ? v : extended_element(g, loop, working, is_signed != percent(g, 15));
        v = build_binary(&g->at, form > 2 ? OP_SUB : OP_MUL, 0, v, other);
    }
    if (form > 2)
        v = percent(g, 80) ? build(&g->at, OP_ABS, working, &v, 1)
                           : build_binary(&g->at, OP_MUL, 0, v, v);
    return build_resize(&g->at, t, v, is_signed != percent(g, 20));
}

/* Returns the total after this trip. */
static Value widened_sum(Generator *g, const ArrayLoop *loop, Value phi)
{
    Value total = phi;
    do
        total = build_binary(&g->at, percent(g, 90) ? OP_ADD : OP_SUB, 0, total,
                             widened_term(g, loop, type_of(g, phi)));
    while (percent(g, 25));
    return total;
}

static void store_element(Generator *g, const Stream *stream, Value v, Value i)
{
    Label *skip = NULL;
    if (percent(g, 10)) {
        Label *store = label_new(g);
        skip = label_new(g);
        branch_to(g, condition(g, 0), store, skip);
        label_bind(g, store, 0);
    }
    Value element = without_nan(g, convert(g, v, stream->element));
    build_store(&g->at, address_in(g, stream, i), element, align_of(stream));
    if (skip) {
        jump_to(g, skip);
        label_bind(g, skip, 0);
    }
}

/* One trip may add several terms, mostly by the same operation. */
static Value accumulate_terms(Generator *g, Value total, Value term)
{
    total = remember(g, combine(g, total, term));
    while (percent(g, 30)) {
        Op op = value_op(g->f, total);
        term = percent(g, 50) ? combine(g, term, some_constant(g, type_of(g, term))) : term;
        total = remember(g, percent(g, 80) ? build_binary(&g->at, op, 0, total, term)
                                           : combine(g, total, term));
    }
    return total;
}

/* A reduction, or the last element that passed a test, or just the last. Returns what is left to
 * store, which may involve the element before. */
static Value carry(Generator *g, uint32_t variable, Value v)
{
    Value before = g->w.variables.values[variable];
    Value now = convert(g, v, type_of(g, before));
    if (percent(g, 65))
        now = accumulate_terms(g, before, now);
    else if (percent(g, 30))
        now = build_select(&g->at, condition(g, 0), now, before);
    else if (percent(g, 50))
        v = combine(g, v, convert(g, before, type_of(g, v)));
    g->w.variables.values[variable] = now;
    return v;
}

/* For the store to stream `k`, which may read what an earlier one stored in this trip. */
static Value further_term(Generator *g, const ArrayLoop *loop, uint32_t k, Type t)
{
    if (percent(g, 25))
        return convert(g, load_element(g, loop, &loop->streams[below(g, k)]), t);
    return expression_or_constant(g, t, 0);
}

static void write_elements(Generator *g, const ArrayLoop *loop, bool carries, uint32_t carried)
{
    g->lanewise = true;
    Value v = combine_loads(g, loop);
    if (carries)
        v = carry(g, carried, v);
    for (uint32_t k = loop->load_count; k < loop->count; k++) {
        if (k > loop->load_count)
            v = combine(g, v, further_term(g, loop, k, type_of(g, v)));
        store_element(g, &loop->streams[k], v, loop->i);
    }
    g->lanewise = false;
}

static Value start_phi(Generator *g, Value initial)
{
    Value phi = build_phi(g->f, g->at.block, type_of(g, initial));
    operand_set(g->f, phi, 0, initial);
    return phi;
}

/* Where the first stream's pointer stands after `count` trips, if the loop is to test that. */
static Value end_pointer(Generator *g, const ArrayLoop *loop, Value count)
{
    const Stream *stream = loop->streams;
    if (!stream->pointer || !stream->stride || loop->bound || percent(g, 40))
        return NO_VALUE;
    Value elements = build_binary(&g->at, OP_MUL, 0, build_resize(&g->at, TYPE_I64, count, true),
                                  const_int(g->f, TYPE_I64, stream->stride));
    return build_gep(&g->at, FLAG_INBOUNDS, stream->element, stream->pointer, elements);
}

static void write_latch(Generator *g, const ArrayLoop *loop, Value end, Label *header, Label *leave)
{
    Value pointers[MOST_STREAMS] = {0};
    for (uint32_t k = 0; k < loop->count; k++) {
        const Stream *stream = &loop->streams[k];
        if (stream->pointer)
            pointers[k] = build_gep(&g->at, FLAG_INBOUNDS, stream->element, stream->pointer,
                                    const_int(g->f, TYPE_I64, stream->stride));
    }
    Value next = build_binary(&g->at, OP_ADD, FLAG_NSW | FLAG_NUW, loop->i,
                              const_int(g->f, type_of(g, loop->i), 1));
    bool by_pointer = type_of(g, end) == TYPE_PTR;
    Predicate order = by_pointer ? (loop->streams[0].stride > 0 ? PRED_ULT : PRED_UGT)
                                 : ONE_OF(g, Predicate, PRED_SLT, PRED_ULT);
    if (loop->bound) {
        Value limit = build_load(&g->at, TYPE_I8, loop->bound, 1);
        end = build_binary(&g->at, OP_UMIN, 0, end, convert(g, limit, type_of(g, end)));
    }
    Value goes_on = build_compare(&g->at, !loop->bound && percent(g, 35) ? PRED_NE : order,
                                  by_pointer ? pointers[0] : next, end);
    branch_to(g, goes_on, header, leave);
    operand_set(g->f, loop->i, 1, next);
    for (uint32_t k = 0; k < loop->count; k++)
        if (pointers[k])
            operand_set(g->f, loop->streams[k].pointer, 1, pointers[k]);
}

/* Any value of the last trip may be wanted after the loop. NO_VALUE if none is. */
static Value some_live_out(Generator *g, Scope loop)
{
    uint32_t count = g->w.known.count - loop.known_count;
    uint32_t age = below(g, percent(g, 50) ? MIN(count, 3) : count);
    const Known *known = &g->w.known.items[g->w.known.count - 1 - age];
    return known->risk <= g->risk && percent(g, 50) ? known->value : NO_VALUE;
}

/* The trips one after another, as if unrolled by hand. Each makes the same random choices. */
static void write_unrolled(Generator *g, ArrayLoop *loop)
{
    for (Stream *stream = loop->streams; stream < loop->streams + loop->count; stream++)
        stream->pointer = NO_VALUE;
    uint32_t trips = MIN(loop->trips, 128 / scalar_bits(loop->element));
    uint32_t first = percent(g, 70) ? 0 : below(g, trips);
    Random choices = g->random;
    for (uint32_t k = 0; k < trips; k++) {
        Scope scope = scope_open(g);
        g->random = choices;
        loop->i = const_int(g->f, TYPE_I64, (first + k) % trips);
        write_elements(g, loop, false, 0);
        scope_close(g, scope);
    }
}

void write_array_loop(Generator *g)
{
    ArrayLoop loop = {trips_allowed(g, percent(g, 20)
                                           ? between(g, 4, 100)
                                           : ONE_OF(g, uint32_t, 4, 8, 13, 16, 19, 32, 37, 64))};
    if (loop.trips < 4)
        return;
    Writing outer = g->w;
    loop.is_unrolled = percent(g, 25);
    loop.widens = !loop.is_unrolled && percent(g, 20);
    plan_loop(g, &loop);
    loop.widens &= loop.load_count > 0;
    if (loop.is_unrolled && loop.count > loop.load_count) {
        write_unrolled(g, &loop);
        return;
    }
    uint32_t carried = some_assignable(g);
    if (!type_is_scalar(type_of(g, g->w.variables.values[carried])))
        carried = CHECKSUM;
    bool carries = !loop.widens && (loop.count == loop.load_count || percent(g, 40));
    Type counter = ONE_OF(g, Type, TYPE_I32, TYPE_I64);
    Value zero = const_zero(g->f, counter);
    Value count = percent(g, 40) ? const_int(g->f, counter, loop.trips)
                                 : expression_below(g, counter, loop.trips + 1, 1);
    Value last = end_pointer(g, &loop, count);

    Scope scope = scope_open(g);
    Label *header = label_new(g);
    Label *leave = label_new(g);
    branch_to(g, build_compare(&g->at, PRED_SGT, count, zero), header, leave);
    g->w.assignable = 0;
    label_bind(g, header, (VariableSet)carries << carried);
    loop.i = remember_below(g, start_phi(g, zero), loop.trips);
    for (Stream *stream = loop.streams; stream < loop.streams + loop.count; stream++)
        if (stream->pointer)
            stream->pointer = start_phi(g, stream->pointer);
    Type total_type = MAX(ONE_OF(g, Type, 16, 32, 32, 32, 64), 2 * loop.element);
    Value total = loop.widens ? start_phi(g, some_constant(g, total_type)) : NO_VALUE;
    multiply_iterations(g, loop.trips);
    if (!loop.widens || loop.count > loop.load_count)
        write_elements(g, &loop, carries, carried);
    Value live_out = total ? widened_sum(g, &loop, total) : some_live_out(g, scope);
    write_latch(g, &loop, last ? last : count, header, leave);
    if (total)
        operand_set(g->f, total, 1, live_out);
    scope_close(g, scope);
    g->w.assignable = outer.assignable;
    g->w.iterations = outer.iterations;
    label_bind(g, leave, 0);
    if (live_out) {
        Value phi = start_phi(g, const_zero(g->f, type_of(g, live_out)));
        operand_set(g->f, phi, 1, live_out);
        mix(g, phi);
    }
}
