/* Draws the features, types and operations that one module is made of. */
#include "fuzz/generate/generator.h"

enum { MOST_IN_FAMILY = 10 };

/* Percent of the modules of each style that have a feature. */
static const struct {
    Features feature;
    uint8_t chance[2];
} feature_chances[] = {
    {FEATURE_ODD_WIDTHS, {20, 20}},   {FEATURE_WIDE, {10, 3}},
    {FEATURE_FLOATS, {30, 18}},       {FEATURE_VECTORS, {25, 20}},
    {FEATURE_AGGREGATES, {20, 5}},    {FEATURE_MEMORY, {60, 15}},
    {FEATURE_POINTERS, {40, 50}},     {FEATURE_BRANCHES, {75, 25}},
    {FEATURE_SWITCHES, {30, 10}},     {FEATURE_LOOPS, {60, 15}},
    {FEATURE_WEBS, {20, 2}},          {FEATURE_ARRAY_LOOPS, {20, 3}},
    {FEATURE_CALLS, {35, 0}},         {FEATURE_UNKNOWN_CALLS, {20, 3}},
    {FEATURE_PRESSURE, {15, 0}},      {FEATURE_FLAGS, {50, 80}},
    {FEATURE_POISON, {30, 0}},        {FEATURE_GUARDS, {8, 0}},
    {FEATURE_RULES, {40, 50}},        {FEATURE_FAST_MATH, {0, 70}},
    {FEATURE_UNDEF, {15, 8}},         {FEATURE_LIBRARY, {14, 4}},
    {FEATURE_ATOMICS, {8, 0}},        {FEATURE_MASKS, {6, 0}},
    {FEATURE_OTHER_FLOATS, {10, 15}}, {FEATURE_PROCESSOR, {6, 0}},
};

/* Further chances where the module goes straight to a back end. */
static const struct {
    Features feature;
    uint8_t chance;
} backend_chances[] = {
    {FEATURE_ODD_WIDTHS, 15}, {FEATURE_WIDE, 10},         {FEATURE_FLOATS, 10},
    {FEATURE_VECTORS, 10},    {FEATURE_UNKNOWN_CALLS, 4},
};

bool op_suits_dialect(const Generator *g, Op op)
{
    Dialect dialect = g->options->dialect ? g->options->dialect : NEWEST_DIALECT;
    bool is_lowered = g->options->for_backend;
    switch (op) {
    /* See draw_palette. */
    case OP_UNDEF: return !g->options->dialect;
    /* Before these versions llc reads them, and cannot select them. */
    case OP_CANONICALIZE: return !is_lowered || dialect >= 20;
    case OP_MINIMUM:
    case OP_MAXIMUM: return !is_lowered || dialect >= 17;
    case OP_IS_FPCLASS: return dialect >= 15;
    case OP_LDEXP:
    case OP_FREXP:
    case OP_REDUCE_FMINIMUM:
    case OP_REDUCE_FMAXIMUM: return dialect >= 17;
    case OP_SCMP:
    case OP_UCMP: return dialect >= 19;
    case OP_MINIMUMNUM:
    case OP_MAXIMUMNUM: return dialect >= 20;
    case OP_MODF: return dialect >= 21;
    default: return !op_has(op, TRAIT_APPROXIMATE) || !g->options->dialect;
    }
}

bool module_suits_dialect(const Module *m, const GenerateOptions *options)
{
    const Generator g = {.options = options};
    EACH_SYMBOL (id, m) {
        const Func *f = module_symbol(m, id)->body;
        for (Value v = 1; f && v < f->insts.count; v++)
            if (!op_suits_dialect(&g, value_op(f, v)))
                return false;
    }
    return true;
}

static bool involves_floats(Op op)
{
    return (op_table[op].flags & FLAG_FAST && op != OP_SELECT && op != OP_PHI && op != OP_CALL) ||
           op == OP_FREXP || op == OP_IS_FPCLASS || op == OP_UITOFP || op == OP_SITOFP ||
           op_converts_float_to_integer(op);
}

/* How often an operation is listed; 0 for those that no expression starts with. */
static uint32_t weight_of(const Generator *g, Op op)
{
    enum { RARE = 1, USUAL = 3, COMMON = 6 };
    if ((involves_floats(op) && !has(g, FEATURE_FLOATS)) || !op_suits_dialect(g, op))
        return 0;
    switch (op_shape(op)) {
    case SHAPE_INT_BINARY:
        return op_is_intrinsic(op) ? RARE : op_has(op, TRAIT_MAY_TRAP) ? 2 : COMMON;
    case SHAPE_FLOAT_BINARY:
    case SHAPE_FLOAT_UNARY:
        if (op_has(op, TRAIT_APPROXIMATE)) /* a whole program may be run with another libm */
            return has(g, FEATURE_LIBRARY) && !g->options->with_main ? RARE : 0;
        return op_is_intrinsic(op) ? RARE : COMMON;
    case SHAPE_CAST:
        if (op == OP_PTRTOINT || op == OP_INTTOPTR || op == OP_ADDRSPACECAST)
            return 0;
        return op == OP_TRUNC || op == OP_ZEXT || op == OP_SEXT ? USUAL : RARE;
    case SHAPE_SELECT: return COMMON;
    case SHAPE_PHI: return has(g, FEATURE_BRANCHES) ? USUAL : 0;
    case SHAPE_LOAD: return has(g, FEATURE_MEMORY) ? 2 * COMMON : 0;
    case SHAPE_CALL: return has(g, FEATURE_CALLS) ? USUAL : 0;
    case SHAPE_EXTRACT_LANE:
    case SHAPE_INSERT_LANE:
    case SHAPE_SHUFFLE: return has(g, FEATURE_VECTORS) ? COMMON : 0;
    case SHAPE_INT_REDUCE:
    case SHAPE_FLOAT_REDUCE:
    case SHAPE_FLOAT_FOLD: return has(g, FEATURE_VECTORS) ? RARE : 0;
    case SHAPE_EXTRACT_FIELD: return has(g, FEATURE_AGGREGATES) ? USUAL : 0;
    case SHAPE_IDENTITY: return op == OP_FREEZE ? RARE : 0;
    case SHAPE_INT_UNARY:
    case SHAPE_INT_TERNARY:
    case SHAPE_THREE_WAY:
    case SHAPE_OVERFLOW:
    case SHAPE_EXPECT:
    case SHAPE_FLOAT_TERNARY:
    case SHAPE_FLOAT_SPLIT: return RARE;
    case SHAPE_FLOAT_SCALE:
        return op == OP_LDEXP || (has(g, FEATURE_LIBRARY) && !g->options->with_main) ? RARE : 0;
    default: return 0;
    }
}

/* Operations that rewrites relate to each other. A function of one family alone is far likelier to
 * match a pattern of three or four instructions. */
static const Op families[][MOST_IN_FAMILY] = {
    {OP_AND, OP_OR, OP_XOR, OP_ADD, OP_SUB, OP_SELECT},
    {OP_SHL, OP_LSHR, OP_ASHR, OP_AND, OP_OR, OP_ADD, OP_SUB, OP_MUL},
    {OP_ADD, OP_SUB, OP_MUL, OP_SHL, OP_SELECT, OP_ABS},
    {OP_UDIV, OP_SDIV, OP_UREM, OP_SREM, OP_MUL, OP_SHL, OP_SUB, OP_ADD, OP_SELECT},
    {OP_SMIN, OP_SMAX, OP_UMIN, OP_UMAX, OP_ADD, OP_SUB, OP_XOR, OP_ABS, OP_SELECT},
    {OP_TRUNC, OP_ZEXT, OP_SEXT, OP_LSHR, OP_ASHR, OP_SHL, OP_AND, OP_ADD, OP_MUL, OP_SELECT},
    {OP_CTLZ, OP_CTTZ, OP_CTPOP, OP_SELECT, OP_SUB, OP_AND, OP_XOR, OP_SHL, OP_LSHR, OP_ZEXT},
    {OP_SADD_SAT, OP_UADD_SAT, OP_SSUB_SAT, OP_USUB_SAT, OP_USHL_SAT, OP_SSHL_SAT, OP_ADD, OP_SUB,
     OP_SELECT},
    {OP_SADD_OVERFLOW, OP_UADD_OVERFLOW, OP_SSUB_OVERFLOW, OP_USUB_OVERFLOW, OP_SMUL_OVERFLOW,
     OP_UMUL_OVERFLOW, OP_ADD, OP_SELECT},
    {OP_FSHL, OP_FSHR, OP_BSWAP, OP_BITREVERSE, OP_SHL, OP_LSHR, OP_OR, OP_AND, OP_SELECT},
    {OP_SELECT, OP_FREEZE, OP_PHI, OP_AND, OP_OR, OP_ADD, OP_ZEXT, OP_SEXT},
};

/* These join an integer family where the palette has their types. */
static const Op typed_families[][MOST_IN_FAMILY] = {
    {OP_FNEG, OP_FABS, OP_FSUB, OP_FADD, OP_FMUL, OP_FDIV, OP_COPYSIGN, OP_SELECT},
    {OP_SITOFP, OP_UITOFP, OP_FPTOSI, OP_FPTOUI, OP_FPEXT, OP_FPTRUNC, OP_FADD, OP_FMUL},
    {OP_SHUFFLE, OP_INSERTELEMENT, OP_EXTRACTELEMENT, OP_BITCAST},
};

static void draw_from_family(Generator *g, const Op *family)
{
    for (uint32_t i = 0; i < MOST_IN_FAMILY && family[i]; i++)
        if (weight_of(g, family[i]) && (percent(g, 65) || !g->ops.count))
            ARENA_PUSH(&g->arena, &g->ops, family[i]);
}

static void draw_families(Generator *g)
{
    draw_from_family(g, families[below(g, COUNT_OF(families))]);
    if (has(g, FEATURE_FLOATS))
        draw_from_family(g, typed_families[percent(g, 30)]);
    if (has(g, FEATURE_VECTORS))
        draw_from_family(g, typed_families[2]);
    if (has(g, FEATURE_MEMORY))
        ARENA_PUSH(&g->arena, &g->ops, OP_LOAD);
}

static void draw_ops(Generator *g)
{
    uint32_t rare_chance = ONE_OF(g, uint32_t, 0, 15, 40, 100);
    uint32_t usual_chance = ONE_OF(g, uint32_t, 40, 70, 100);
    for (Op op = 0; op < OP_COUNT; op++) {
        uint32_t weight = weight_of(g, op);
        bool is_featured = op == OP_LOAD || op == OP_CALL || op == OP_FADD || op == OP_XOR;
        if (!weight || !(is_featured || percent(g, weight > 1 ? usual_chance : rare_chance)))
            continue;
        if (weight == 1 && rare_chance < 40)
            weight = 3;
        while (weight--)
            ARENA_PUSH(&g->arena, &g->ops, op);
    }
}

/* All have the same chance, so the rare ones get tests in which nothing else can hide them. */
static void draw_few_ops(Generator *g)
{
    for (uint32_t count = between(g, 1, 2); g->ops.count < count;) {
        Op op = below(g, OP_COUNT);
        if (weight_of(g, op) && involves_floats(op) == (has(g, FEATURE_FLOATS) && percent(g, 80)))
            ARENA_PUSH(&g->arena, &g->ops, op);
    }
}

static Type draw_int_type(Generator *g)
{
    /* Before LLVM 16, llc can neither divide nor convert an integer of more than 128 bits. */
    bool limited = g->options->for_backend && g->options->dialect && g->options->dialect < 16;
    if (has(g, FEATURE_WIDE) && percent(g, 40))
        return percent(g, 50)              ? TYPE_I128
               : percent(g, 70) || limited ? between(g, 65, 127)
                                           : between(g, 129, percent(g, 85) ? 256 : MAX_INT_BITS);
    if (has(g, FEATURE_ODD_WIDTHS) && percent(g, 60))
        return between(g, 1, percent(g, 50) ? 9 : 63);
    if (g->options->style == STYLE_IDIOMS && !g->options->for_backend)
        return ONE_OF(g, Type, 8, 8, 8, 8, 8, 16, 16, 32, 32, 64);
    return ONE_OF(g, Type, 8, 16, 32, 32, 32, 64, 64);
}

/* Only fp128 is one that every back end has. Not all bits in memory make a proper x86_fp80. */
static Type draw_other_float_type(Generator *g)
{
    if (!g->options->dialect)
        return TYPE_FP128;
    Type longest = g->options->style == STYLE_IDIOMS && percent(g, 50) ? TYPE_X86_FP80 : TYPE_FP128;
    return ONE_OF(g, Type, TYPE_HALF, TYPE_HALF, TYPE_BFLOAT, longest, longest);
}

static void draw_types(Generator *g)
{
    for (uint32_t n = between(g, 1, g->options->style == STYLE_IDIOMS ? 2 : 4); n > 0; n--)
        ARENA_PUSH(&g->arena, &g->types, draw_int_type(g));
    Type other = has(g, FEATURE_OTHER_FLOATS) ? draw_other_float_type(g) : TYPE_VOID;
    for (uint32_t n = has(g, FEATURE_FLOATS) ? between(g, 1, 3) : 0; n > 0; n--)
        ARENA_PUSH(&g->arena, &g->types,
                   other && percent(g, 70) ? other : ONE_OF(g, Type, TYPE_FLOAT, TYPE_DOUBLE));
    uint32_t scalars = g->types.count;
    for (uint32_t n = has(g, FEATURE_VECTORS) ? between(g, 1, 3) : 0; n > 0; n--)
        ARENA_PUSH(&g->arena, &g->types, some_vector_of(g, g->types.items[below(g, scalars)]));
}

void draw_palette(Generator *g)
{
    g->features = g->types.count = g->ops.count = 0;
    for (size_t i = 0; i < COUNT_OF(feature_chances); i++)
        if (percent(g, feature_chances[i].chance[g->options->style]))
            g->features |= feature_chances[i].feature;
    for (size_t i = 0; g->options->for_backend && i < COUNT_OF(backend_chances); i++)
        if (percent(g, backend_chances[i].chance))
            g->features |= backend_chances[i].feature;
    if (has(g, FEATURE_ARRAY_LOOPS | FEATURE_ATOMICS | FEATURE_MASKS))
        g->features |= FEATURE_MEMORY;
    /* The allocator has most to decide when values of both classes cross calls in loops. */
    if (has(g, FEATURE_PRESSURE) && percent(g, 35))
        g->features |= FEATURE_LOOPS | FEATURE_UNKNOWN_CALLS | FEATURE_FLOATS;
    /* Guards come from traces, which are loops over memory. */
    if (has(g, FEATURE_GUARDS) && percent(g, 70))
        g->features |= FEATURE_LOOPS | FEATURE_MEMORY;
    if (g->options->with_main)
        g->features &= ~(Features)(FEATURE_UNKNOWN_CALLS | FEATURE_GUARDS);
    /* Old versions read undef differently enough to make a finding doubtful. */
    if (g->options->dialect)
        g->features &= ~(Features)(FEATURE_GUARDS | FEATURE_UNDEF);
    /* Another compiler knows the intrinsics of one target only. */
    if (g->options->dialect || g->options->for_backend || g->options->with_main)
        g->features &= ~(Features)FEATURE_PROCESSOR;
    if (g->options->style == STYLE_IDIOMS && has(g, FEATURE_LIBRARY)) /* for its mathematics */
        g->features |= FEATURE_FLOATS;
    /* The run-time library converts no wider integers. */
    if (has(g, FEATURE_WIDE) || g->options->for_backend || g->options->with_main)
        g->features &= ~(Features)FEATURE_OTHER_FLOATS;
    /* The machine engines pass them to no function but the run-time library's. */
    if (has(g, FEATURE_OTHER_FLOATS) && has(g, FEATURE_FLOATS))
        g->features &= ~(Features)FEATURE_UNKNOWN_CALLS;
    g->risk = g->options->style == STYLE_IDIOMS ? RISK_UNDEFINED : RISK_NONE;
    draw_types(g);
    if (g->options->style == STYLE_IDIOMS && percent(g, 15))
        draw_few_ops(g);
    else if (g->options->style == STYLE_IDIOMS && percent(g, 65))
        draw_families(g);
    else
        draw_ops(g);
}

Type some_type(Generator *g)
{
    return g->types.items[below(g, g->types.count)];
}

/* The palette starts with an integer. */
Type some_int_type(Generator *g)
{
    Type t = lane_type(g, some_type(g));
    return type_is_int(t) ? t : g->types.items[0];
}

Type some_word_type(Generator *g)
{
    Type t = some_int_type(g);
    return t >= TYPE_I8 && t <= TYPE_I64 ? t : TYPE_I32;
}

Type some_float_type(Generator *g)
{
    Type t = lane_type(g, some_type(g));
    return type_is_float(t) ? t : ONE_OF(g, Type, TYPE_FLOAT, TYPE_DOUBLE);
}

Type some_vector_of(Generator *g, Type element)
{
    enum { REGISTER_BITS = 128, MOST_LANES = 16 };
    Type listed = some_type(g);
    if (lane_type(g, listed) == element && listed != element)
        return listed;
    uint32_t filling = MIN(MAX(REGISTER_BITS / scalar_bits(element), 2), MOST_LANES);
    bool fills =
        percent(g, g->options->style == STYLE_IDIOMS && !g->options->for_backend ? 10 : 60);
    return type_vector(g->m, element,
                       fills           ? filling
                       : percent(g, 4) ? between(g, 5, 2 * MOST_LANES + 1)
                                       : ONE_OF(g, uint32_t, 1, 2, 2, 2, 3, 4, 4, 4, 8));
}

/* A load of a width that is not whole bytes is defined only after a store of that same type. */
bool suits_memory(const Generator *g, Type t)
{
    return type_is_scalar(lane_type(g, t)) && lane_type(g, t) != TYPE_PTR &&
           scalar_bits(lane_type(g, t)) % 8 == 0;
}

Type some_memory_type(Generator *g)
{
    Type t = some_type(g);
    return suits_memory(g, t) && percent(g, 85) ? t : ONE_OF(g, Type, 8, 16, 32, 64);
}
