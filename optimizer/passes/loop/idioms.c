/* A loop that only fills or copies consecutive elements becomes a memset or memcpy before it. The
 * loop, now without its store, is left for exit-values to delete. */
#include "optimizer/ir/libfunc.h"
#include "optimizer/passes/loop/duplicate.h"
#include "optimizer/passes/loop/expand.h"

#include <string.h>

/* Below this many bytes a call costs more than the loop. */
enum { MIN_BYTES = 96 };

typedef struct Idiom {
    LoopShape shape;
    Value load;
    Value store;
    uint64_t size; /* of an element */
} Idiom;

static bool find_accesses(const Func *f, Idiom *idiom)
{
    EACH_INST (v, f, idiom->shape.header) {
        Op op = value_op(f, v);
        Value *slot = op == OP_STORE ? &idiom->store : op == OP_LOAD ? &idiom->load : NULL;
        if (slot && !*slot && inst_is_simple(f, v))
            *slot = v;
        else if (inst_traits(f, v) & (TRAIT_READS | TRAIT_WRITES | TRAIT_MAY_LEAVE))
            return false;
    }
    if (!idiom->store)
        return false;
    Value stored = operand(f, idiom->store, 1);
    return idiom->load ? stored == idiom->load && value_has_one_use(f, stored)
                       : value_block(f, stored) != idiom->shape.header;
}

/* The i8 that every byte of `v` holds, or NO_VALUE. */
static Value repeated_byte(LoopPass *pass, LoopId loop, Value v)
{
    Func *f = pass->f;
    Type t = value_type(f, v);
    if (t == TYPE_I8 && !loop_defines(pass, loop, v))
        return v;
    if (value_op(f, v) != OP_CONST || scalar_bits(t) > 64)
        return NO_VALUE;
    uint64_t bits = const_unsigned(f, v), byte = bits & UINT8_MAX;
    bool repeats = bits == (byte * (UINT64_MAX / UINT8_MAX) & low_mask(scalar_bits(t)));
    return repeats ? const_bits(f, TYPE_I8, byte) : NO_VALUE;
}

/* The lowest address that `access` touches, if it walks over consecutive elements. */
static Scev lowest_address(LoopPass *pass, const Idiom *idiom, Value access, int64_t *step)
{
    LoopId loop = idiom->shape.id;
    const Induction *x = induction_of(pass->inductions, loop, operand(pass->f, access, 0));
    if (!x || x->kind != INDUCTION_LINEAR || !scev_is_constant(pass->pool, x->step, step) ||
        (*step != (int64_t)idiom->size && *step != -(int64_t)idiom->size))
        return NO_SCEV;
    Scev lowest =
        *step > 0 ? x->start
                  : induction_at(pass->inductions, x, induction_back_edges(pass->inductions, loop));
    return scev_can_expand(pass->pool, lowest) ? lowest : NO_SCEV;
}

static bool are_distinct(Alias *alias, Value load, Value store)
{
    Location read = alias_location_of(alias, load), written = alias_location_of(alias, store);
    return alias_distinct_objects(alias, &read, &written);
}

static void replace_idiom(LoopPass *pass, Alias *alias, Idiom *idiom)
{
    Func *f = pass->f;
    Type t = value_type(f, operand(f, idiom->store, 1));
    idiom->size = type_store_size(f->module, t);
    const TripCount *trip = induction_trip_count(pass->inductions, idiom->shape.id);
    if (!type_is_scalar(t) || scalar_bits(t) != idiom->size * 8 || trip->finite_test ||
        !pass_heuristic(pass->context, trip->most >= MIN_BYTES / idiom->size))
        return;
    int64_t store_step, load_step;
    Scev to = lowest_address(pass, idiom, idiom->store, &store_step);
    Scev from = idiom->load ? lowest_address(pass, idiom, idiom->load, &load_step) : NO_SCEV;
    Scev length = scev_scale(pass->pool, loop_iterations(pass, idiom->shape.id), idiom->size);
    Value byte = repeated_byte(pass, idiom->shape.id, operand(f, idiom->store, 1));
    if (!to || !length ||
        !(byte ||
          (from && load_step == store_step && are_distinct(alias, idiom->load, idiom->store))))
        return;
    Expander expander = expander_new(pass->pool, loop_before_entry(f, &idiom->shape));
    Value operands[3];
    operands[0] = expand(&expander, to, FREEZE_UNDEF);
    operands[1] = byte ? byte : expand(&expander, from, FREEZE_UNDEF);
    operands[2] = expand(&expander, length, FREEZE_UNDEF);
    build(&expander.at, byte ? OP_MEMSET : OP_MEMCPY, TYPE_VOID, operands, COUNT_OF(operands));
    inst_delete(f, idiom->store);
    if (idiom->load)
        inst_delete(f, idiom->load);
    pass->changed = true;
}

/* The call that stands for the loop would be the function itself. */
static bool implements_idioms(const Func *f)
{
    const char *name = func_symbol(f)->name;
    return !strcmp(name, "memset") || !strcmp(name, "memcpy") || !strcmp(name, "memmove");
}

bool run_loop_idioms(PassContext *context)
{
    LoopPass pass;
    if (implements_idioms(context->f) || func_forbids_builtins(context->f) ||
        !loop_pass_begin(&pass, context))
        return false;
    Alias *alias = pass_alias(context);
    for (LoopId loop = 1; loop < pass.loops->count; loop++) {
        Idiom idiom = {0};
        if (loop_shape(&pass, loop, &idiom.shape) && idiom.shape.header == idiom.shape.latch &&
            find_accesses(pass.f, &idiom) && loop_is_counted(&pass, &idiom.shape))
            replace_idiom(&pass, alias, &idiom);
    }
    return pass.changed;
}
