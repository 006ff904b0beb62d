/* A compiler's test shows a shape that some transformation matches. Keeping that shape, this varies
 * what the transformation's conditions must look at. */
#include "fuzz/generate/generator.h"

#include "fuzz/generate/rebuild.h"
#include "optimizer/ir/exceptions.h"
#include "optimizer/ir/verify.h"
#include "reference-interp/values/wide.h"

enum { RETYPED_PERCENT = 25, MOST_VARIATIONS = 4, TRIES = 24 };

static bool vary_flags(Generator *g, Value v)
{
    Inst *inst = inst_at(g->f, v);
    Flags flags = op_table[inst->op].flags & (FLAG_POISONING | FLAG_NSZ);
    if (!type_is_float(lane_type(g, inst->type)) && inst->op != OP_FCMP)
        flags &= ~(Flags)FLAG_FAST;
    Flags toggled = flags & (Flags)random_next(&g->random);
    inst->flags ^= toggled;
    return toggled;
}

static bool vary_predicate(Generator *g, Value v)
{
    Inst *inst = inst_at(g->f, v);
    if (inst->op == OP_FCMP) /* its four bits stand for equal, greater, less and unordered */
        inst->predicate ^= (uint8_t)(1U << below(g, 4));
    else if (inst->op == OP_ICMP)
        inst->predicate = (uint8_t)some_int_predicate(g);
    return inst->op == OP_FCMP || inst->op == OP_ICMP;
}

static bool vary_signedness(Generator *g, Value v)
{
    static const Op twins[][2] = {{OP_SEXT, OP_ZEXT},
                                  {OP_ASHR, OP_LSHR},
                                  {OP_SDIV, OP_UDIV},
                                  {OP_SREM, OP_UREM},
                                  {OP_SMIN, OP_UMIN},
                                  {OP_SMAX, OP_UMAX},
                                  {OP_SITOFP, OP_UITOFP},
                                  {OP_FPTOSI, OP_FPTOUI},
                                  {OP_SADD_OVERFLOW, OP_UADD_OVERFLOW},
                                  {OP_SSUB_OVERFLOW, OP_USUB_OVERFLOW},
                                  {OP_SMUL_OVERFLOW, OP_UMUL_OVERFLOW}};
    Inst *inst = inst_at(g->f, v);
    for (size_t i = 0; i < COUNT_OF(twins); i++)
        if (inst->op == twins[i][0] || inst->op == twins[i][1]) {
            inst->op = (uint8_t)twins[i][inst->op == twins[i][0]];
            inst->flags &= op_table[inst->op].flags;
            return true;
        }
    return false;
}

static Value neighbour(Generator *g, Value constant)
{
    Func *f = g->f;
    Type t = type_of(g, constant), lane = lane_type(g, t);
    Value element = const_splat_element(f, constant);
    if (!element || percent(g, 50))
        return some_constant(g, t);
    WideInt bits = const_words(f, element), sign = wideint_single_bit(scalar_bits(lane) - 1);
    const WideInt near[] = {wideint_xor(bits, sign),
                            wideint_add(bits, wideint(1)),
                            wideint_subtract(bits, wideint(1)),
                            wideint_negate(bits),
                            wideint(scalar_bits(lane) - 1),
                            sign,
                            wideint_subtract(sign, wideint(1 + below(g, 4)))};
    uint32_t choice = type_is_float(lane) ? 0 : below(g, COUNT_OF(near));
    element = const_wide(f, lane, wideint_truncate(near[choice], scalar_bits(lane)));
    return t == lane ? element : const_splat(f, t, element);
}

static bool is_number(const Generator *g, Value v)
{
    Type lane = lane_type(g, type_of(g, v));
    return value_is_constant(g->f, v) && (type_is_int(lane) || type_is_float(lane));
}

/* A pattern often needs two constants to be equal, so they may change together. */
static bool vary_constant(Generator *g, Value v)
{
    Func *f = g->f;
    uint32_t index = below(g, operand_count(f, v));
    Value old = operand_if_any(f, v, index);
    if (!old || !is_number(g, old))
        return false;
    Value fresh = neighbour(g, old);
    bool everywhere = percent(g, 40);
    EACH_BLOCK (b, f)
        EACH_INST (user, f, b)
            for (uint32_t i = 0; i < operand_count(f, user); i++) {
                if (operand(f, user, i) != old || !(everywhere || (user == v && i == index)))
                    continue;
                operand_set(f, user, i, fresh);
                if (!verify_inst(f, user, &(Diagnostic){0}))
                    operand_set(f, user, i, old);
            }
    return true;
}

/* As a select, `and` and `or` hide the poison of their second operand. */
static bool make_lazy(Generator *g, Value v)
{
    Func *f = g->f;
    Op op = value_op(f, v);
    if ((op != OP_AND && op != OP_OR) || lane_type(g, type_of(g, v)) != TYPE_I1)
        return false;
    uint32_t first = below(g, 2);
    Value second = operand(f, v, !first), settled = const_int(f, type_of(g, v), op == OP_OR);
    Builder b = builder_before(f, v);
    inst_replace(f, v,
                 build_select(&b, operand(f, v, first), op == OP_AND ? second : settled,
                              op == OP_AND ? settled : second));
    return true;
}

static bool repeat_operand(Generator *g, Value v)
{
    Shape shape = op_shape(value_op(g->f, v));
    if ((shape != SHAPE_INT_BINARY && shape != SHAPE_FLOAT_BINARY) || percent(g, 70))
        return false;
    uint32_t kept = below(g, 2);
    operand_set(g->f, v, !kept, operand(g->f, v, kept));
    return true;
}

static void vary_width(Generator *g)
{
    Value v = 1 + below(g, g->f->insts.count - 1);
    Type from = value_is_inst_or_arg(g->f, v) ? lane_type(g, type_of(g, v)) : TYPE_VOID;
    Type to = percent(g, 50) ? between(g, 2, 66) : ONE_OF(g, Type, 1, 2, 3, 8, 16, 32, 64, 128);
    if (type_is_int(from) && from != TYPE_I1 && from != to)
        retype_function(g->f, (Retyping){from, to}, &g->arena);
}

static void vary_function(Generator *g, Func *f)
{
    static bool (*const variations[])(Generator *, Value) = {
        vary_flags,      vary_flags,    vary_predicate, vary_signedness,
        vary_signedness, vary_constant, make_lazy,      repeat_operand};
    start_writing(g, f);
    bool retypes = percent(g, RETYPED_PERCENT);
    uint32_t wanted = retypes ? below(g, 2) : between(g, 1, MOST_VARIATIONS);
    for (uint32_t i = 0; i < TRIES && wanted; i++) {
        Value v = below(g, f->insts.count);
        if (value_block(f, v))
            wanted -= variations[below(g, COUNT_OF(variations))](g, v);
    }
    if (retypes)
        vary_width(g);
}

void vary_module(Module *m, const GenerateOptions *options)
{
    Random seeder = {options->seed};
    Generator g = {.random = {random_next(&seeder)}, .options = options, .m = m};
    draw_palette(&g);
    EACH_SYMBOL (id, m) {
        Func *f = module_symbol(m, id)->body;
        if (f && !func_rigid_control(f))
            vary_function(&g, f);
    }
    arena_free(&g.arena);
}
