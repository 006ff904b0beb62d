/* Groups of accesses that are related the way memory passes hope for, or very nearly. */
#include "fuzz/generate/generator.h"

/* p[0] | p[1] << 8 | ..., in either byte order. */
void write_assembled_load(Generator *g)
{
    uint32_t piece = ONE_OF(g, uint32_t, 1, 1, 1, 2);
    uint32_t count = ONE_OF(g, uint32_t, 2, 2, 4, 8 / piece);
    Region whole;
    if (!some_region(g, piece * count, false, &whole))
        return;
    whole = part_of(g, whole, piece * count, 0);
    Type t = type_int(8 * MAX(piece * count, ONE_OF(g, uint32_t, 1, 4)));
    bool reversed = percent(g, 40);
    enum { STORED_BETWEEN, LEFT_OUT, MISPLACED, FLAWS };
    uint32_t spoiled = below(g, 3 * count / 2), flaw = below(g, FLAWS);
    Value v = NO_VALUE;
    for (uint32_t i = 0; i < count; i++) {
        if (i == spoiled && flaw == STORED_BETWEEN && whole.writable)
            build_store(&g->at, advanced(g, whole, below(g, piece * count)).base,
                        defined_expression(g, TYPE_I8, 0), 1);
        if (i == spoiled && flaw == LEFT_OUT && v)
            continue;
        uint32_t index = i == spoiled && flaw == MISPLACED ? below(g, count) : i;
        Region part = advanced(g, whole, index * piece);
        Value loaded = build_load(&g->at, type_int(8 * piece), part.base, part.align);
        Value shifted =
            build_binary(&g->at, OP_SHL, 0, build_resize(&g->at, t, loaded, percent(g, 4)),
                         const_int(g->f, t, 8 * piece * (reversed ? count - 1 - i : i)));
        v = v ? build_binary(&g->at, ONE_OF(g, Op, OP_OR, OP_OR, OP_ADD), 0, v, shifted) : shifted;
    }
    mix(g, remember(g, v));
}

/* p[x + c] for one x and a few c. The sum is so narrow that it often wraps, and any value of it
 * is in bounds. */
void write_neighbours(Generator *g)
{
    enum { FARTHEST = 2 };
    Type narrow = between(g, 2, 3);
    Type element = ONE_OF(g, Type, 8, 8, 16, 32);
    uint32_t size = ((1U << narrow) + FARTHEST) * element / 8;
    Region region;
    if (!some_region(g, size, true, &region))
        return;
    bool is_signed = percent(g, 50);
    Value middle = advanced(g, region, is_signed ? element / 8 << (narrow - 1) : 0).base;
    uint32_t align = MIN(region.align, element / 8);
    Value x = defined_expression(g, narrow, 1);
    for (uint32_t n = between(g, 2, 4); n > 0; n--) {
        int64_t step = (int64_t)below(g, 2 * FARTHEST + 1) - FARTHEST;
        Value sum = step ? build_binary(&g->at, OP_ADD, 0, x, const_int(g->f, narrow, step)) : x;
        Value address = build_gep(&g->at, FLAG_INBOUNDS, element, middle,
                                  build_resize(&g->at, TYPE_I64, sum, is_signed));
        if (percent(g, 40))
            address = build_gep(&g->at, FLAG_INBOUNDS, element, address,
                                const_int(g->f, TYPE_I64, between(g, 1, FARTHEST)));
        if (n > 1 && percent(g, 65))
            build_store(&g->at, address, defined_expression(g, element, 0), align);
        else
            mix(g, build_load(&g->at, element, address, align));
    }
}

/* Both arms of a branch use one address, and only one of them knows that it is aligned. */
void write_twins(Generator *g)
{
    Type t = ONE_OF(g, Type, 16, 32, 64);
    Region region;
    if (!some_region(g, t / 8 + 1, true, &region))
        return;
    Value offset = expression_below(g, TYPE_I64, 2, 1);
    Value address = build_gep(&g->at, FLAG_INBOUNDS, TYPE_I8, region.base, offset);
    Label *arms[] = {label_new(g), label_new(g)};
    Label *end = label_new(g);
    branch_to(g, build_compare(&g->at, PRED_EQ, offset, const_zero(g->f, TYPE_I64)), arms[0],
              arms[1]);
    for (uint32_t i = 0; i < COUNT_OF(arms); i++) {
        Scope scope = scope_open(g);
        label_bind(g, arms[i], 0);
        uint32_t align = i ? 1 : region.align;
        if (percent(g, 25))
            mix(g, build_load(&g->at, t, address, align));
        if (percent(g, 80))
            build_store(&g->at, address, defined_expression(g, t, 0), align);
        jump_to(g, end);
        scope_close(g, scope);
    }
    label_bind(g, end, 0);
    if (percent(g, 50))
        mix(g, build_load(&g->at, t, address, 1));
}

/* What was stored as one type is read as another, at any offset that overlaps it. */
void write_punned(Generator *g)
{
    Type lane = ONE_OF(g, Type, 8, 16, 32, 64);
    Type stored = has(g, FEATURE_VECTORS) && percent(g, 70)
                      ? type_vector(g->m, lane, MAX(ONE_OF(g, uint32_t, 64, 128, 128) / lane, 2))
                      : lane;
    uint32_t size = (uint32_t)type_size(g->m, stored);
    Region region;
    if (!some_region(g, size, true, &region))
        return;
    build_store(&g->at, region.base, defined_expression(g, stored, 1), region.align);
    for (uint32_t n = between(g, 1, 3); n > 0; n--) {
        Type loaded = percent(g, 50) ? lane : ONE_OF(g, Type, 8, 16, 32, 64);
        uint32_t offset = below(g, size) & -(1U << below(g, 4));
        Region part = advanced(g, region, offset);
        if (part.size >= loaded / 8)
            mix(g, build_load(&g->at, loaded, part.base, part.align));
    }
}
