/* Loops that a vectorizer could take: streams through memory that may overlap, combined lane by
 * lane, then stored or reduced. */
#include "fuzz/generate/generator.h"

enum { MOST_STREAMS = 4, MOST_SKIPPED = 4 };

/* Element `first + stride * i`, where a negative stride walks down. */
typedef struct Stream {
    Region region;
    Type element;
    uint32_t first;
    int32_t stride;
    Value pointer; /* a phi that walks the stream, or NO_VALUE when it is indexed */
} Stream;

static bool plan_stream(Generator *g, Stream *stream, Type element, uint32_t trips, bool writable)
{
    uint32_t size = scalar_bits(element) / 8;
    int32_t stride = ONE_OF(g, int32_t, 1, 1, 1, 1, 1, 1, -1, 2, 3);
    uint32_t skipped = percent(g, 50) ? 0 : below(g, MOST_SKIPPED + 1);
    uint32_t length = skipped + trips * (uint32_t)abs(stride) + 1;
    *stream =
        (Stream){.element = element, .stride = stride, .first = stride < 0 ? length - 1 : skipped};
    if (!some_region(g, length * size, writable, &stream->region))
        return false;
    if (percent(g, 20))
        stream->region = part_of(g, stream->region, length * size, 0);
    if (percent(g, 25))
        stream->pointer = build_gep(&g->at, FLAG_INBOUNDS, element, stream->region.base,
                                    const_int(g->f, TYPE_I64, stream->first));
    return true;
}

static Value address_in(Generator *g, const Stream *stream, Value i)
{
    if (stream->pointer)
        return stream->pointer;
    Type t = type_of(g, i);
    Value first = const_int(g->f, t, stream->first);
    if (stream->stride > 1)
        i = build_binary(&g->at, OP_MUL, FLAG_NSW, i, const_int(g->f, t, stream->stride));
    if (stream->stride < 0)
        i = build_binary(&g->at, OP_SUB, FLAG_NSW, first, i);
    else if (stream->first)
        i = build_binary(&g->at, OP_ADD, FLAG_NSW, i, first);
    Value index = build_resize(&g->at, TYPE_I64, i, percent(g, 60));
    return build_gep(&g->at, FLAG_INBOUNDS, stream->element, stream->region.base, index);
}

static uint32_t align_of(const Stream *stream)
{
    return MIN(stream->region.align, scalar_bits(stream->element) / 8);
}

static Type some_element(Generator *g)
{
    return has(g, FEATURE_FLOATS) && percent(g, 50) ? some_float_type(g)
                                                    : ONE_OF(g, Type, 8, 16, 32, 32, 32, 64);
}

static Op some_combiner(Generator *g, Type t)
{
    if (type_is_float(t))
        return ONE_OF(g, Op, OP_FADD, OP_FSUB, OP_FMUL);
    return ONE_OF(g, Op, OP_ADD, OP_ADD, OP_SUB, OP_MUL, OP_AND, OP_OR, OP_XOR, OP_SMIN, OP_SMAX,
                  OP_UMIN, OP_UMAX);
}

static Value combine_loads(Generator *g, const Stream *streams, uint32_t count, Type t, Value i)
{
    Value v = count ? NO_VALUE : convert(g, i, t);
    for (const Stream *stream = streams; stream < streams + count; stream++) {
        Value address = address_in(g, stream, i);
        Value loaded = remember(g, build_load(&g->at, stream->element, address, align_of(stream)));
        loaded = remember(g, convert(g, loaded, t));
        v = v ? remember(g, build_binary(&g->at, some_combiner(g, t), 0, v, loaded)) : loaded;
    }
    if (percent(g, 40))
        return v;
    Value other = expression(g, t, below(g, 3));
    return build_binary(&g->at, some_combiner(g, t), 0, v, other);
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

/* A reduction, or the last element that passed a test, or just the last. */
static void carry(Generator *g, uint32_t variable, Value v)
{
    Value *carried = &g->w.variables.values[variable];
    Type t = type_of(g, *carried);
    v = convert(g, v, t);
    if (percent(g, 75))
        *carried = build_binary(&g->at, some_combiner(g, t), 0, *carried, v);
    else
        *carried = percent(g, 50) ? v : build_select(&g->at, condition(g, 0), v, *carried);
}

static void start_pointers(Generator *g, Stream *streams, uint32_t count)
{
    for (Stream *stream = streams; stream < streams + count; stream++) {
        if (!stream->pointer)
            continue;
        Value phi = build_phi(g->f, g->at.block, TYPE_PTR);
        operand_set(g->f, phi, 0, stream->pointer);
        stream->pointer = phi;
    }
}

/* Before the back edge exists, so the phis get their second operands from the caller. */
static void step_pointers(Generator *g, const Stream *streams, uint32_t count, Value *next)
{
    for (uint32_t i = 0; i < count; i++)
        if (streams[i].pointer)
            next[i] = build_gep(&g->at, FLAG_INBOUNDS, streams[i].element, streams[i].pointer,
                                const_int(g->f, TYPE_I64, streams[i].stride));
}

static uint32_t plan_streams(Generator *g, Stream *streams, Type t, uint32_t trips, bool *stores)
{
    uint32_t count = 0;
    for (uint32_t n = below(g, MOST_STREAMS); n > 0; n--)
        count +=
            plan_stream(g, &streams[count], percent(g, 75) ? t : some_element(g), trips, false);
    *stores = percent(g, 65) &&
              plan_stream(g, &streams[count], percent(g, 80) ? t : some_element(g), trips, true);
    return count + *stores;
}

void write_array_loop(Generator *g)
{
    uint32_t trips = trips_allowed(g, ONE_OF(g, uint32_t, 4, 8, 13, 16, 19, 32, 37, 64));
    if (trips < 4)
        return;
    Writing outer = g->w;
    Type t = some_element(g);
    Stream streams[MOST_STREAMS];
    bool stores;
    uint32_t count = plan_streams(g, streams, t, trips, &stores);
    uint32_t carried = some_assignable(g);
    if (!type_is_scalar(type_of(g, g->w.variables.values[carried])))
        carried = CHECKSUM;
    VariableSet cyclic = !stores || percent(g, 25) ? 1U << carried : 0;
    Type counter = ONE_OF(g, Type, TYPE_I32, TYPE_I64);
    Value zero = const_zero(g->f, counter);
    Value end = percent(g, 40) ? const_int(g->f, counter, trips)
                               : expression_below(g, counter, trips + 1, 1);

    Scope scope = scope_open(g);
    Label *header = label_new(g);
    Label *leave = label_new(g);
    branch_to(g, build_compare(&g->at, PRED_SGT, end, zero), header, leave);
    g->w.assignable = 0;
    label_bind(g, header, cyclic);
    Value i = build_phi(g->f, header->block, counter);
    operand_set(g->f, i, 0, zero);
    start_pointers(g, streams, count);
    multiply_iterations(g, trips);
    g->lanewise = true;
    Value v = combine_loads(g, streams, count - stores, t, remember_below(g, i, trips));
    if (stores)
        store_element(g, &streams[count - 1], v, i);
    if (cyclic)
        carry(g, carried, v);
    g->lanewise = false;

    Value next_pointers[MOST_STREAMS] = {0};
    step_pointers(g, streams, count, next_pointers);
    Value next = build_binary(&g->at, OP_ADD, FLAG_NSW | FLAG_NUW, i, const_int(g->f, counter, 1));
    branch_to(g,
              build_compare(&g->at, ONE_OF(g, Predicate, PRED_SLT, PRED_ULT, PRED_NE), next, end),
              header, leave);
    operand_set(g->f, i, 1, next);
    for (uint32_t k = 0; k < count; k++)
        if (streams[k].pointer)
            operand_set(g->f, streams[k].pointer, 1, next_pointers[k]);
    scope_close(g, scope);
    g->w.assignable = outer.assignable;
    g->w.iterations = outer.iterations;
    label_bind(g, leave, 0);
}
