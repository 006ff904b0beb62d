/* Cuts that change one type everywhere in a function: to a narrower integer, or to half the lanes.
 */
#include "fuzz/reduce/edit.h"

#include "fuzz/generate/rebuild.h"

static void retype_argument(const Retyping *change, Datum *argument, bool is_vector)
{
    for (uint32_t i = 0; i < argument->count; i++) {
        Scalar *scalar = &argument->scalars[i];
        if (change->from && scalar->type == change->from)
            *scalar =
                (Scalar){change->to, scalar->poison, .bits = retyped_bits(change, scalar->bits)};
    }
    if (!change->from && is_vector)
        *argument = (Datum){change->kept_lanes, argument->scalars + change->first_lane};
}

static void retype(Edit *e, const Func *f, Retyping change)
{
    bool has_witness = f->symbol == e->entry && failure_has_witness(e->failure);
    for (uint32_t i = 0; has_witness && i < f->parameter_count; i++) {
        Type t = value_type(f, func_arg(i));
        if (retyped(&change, e->module, t) != t)
            retype_argument(&change, &e->failure->witness.arguments.items[i],
                            type_is_vector(e->module, t));
    }
    edit_free_signature(e, f);
    retype_function(f, change, &e->arena);
}

typedef void TypeVisitor(Edit *e, Type t, Retyping *picked);

static bool first_of_its_type(const Func *f, Value v, IdMap *seen, uint64_t key)
{
    bool first = value_is_inst_or_arg(f, v) && !idmap_get(seen, key);
    if (first)
        idmap_put(seen, key, v);
    return first;
}

/* Visits each type once, or with `by_lanes` each count of lanes. */
static void cut_types(Edit *e, bool by_lanes, TypeVisitor *visit)
{
    EACH_SYMBOL (id, e->module) {
        const Func *f = module_symbol(e->module, id)->body;
        if (!f || symbol_is_named(e->module, id))
            continue;
        IdMap seen = {&e->arena};
        Retyping picked = {0};
        for (Value v = 1; v < f->insts.count; v++) {
            Type t = value_type(f, v);
            if (first_of_its_type(f, v, &seen,
                                  by_lanes ? type_lanes(e->module, t) : type_scalar(e->module, t)))
                visit(e, t, &picked);
        }
        if (picked.from || picked.lanes)
            retype(e, f, picked);
    }
}

static void offer_widths(Edit *e, Type t, Retyping *picked)
{
    static const Type widths[] = {TYPE_I64, TYPE_I32, TYPE_I16, TYPE_I8};
    t = type_scalar(e->module, t);
    for (size_t i = 0; i < COUNT_OF(widths); i++)
        if (type_is_int(t) && widths[i] < t && edit_picks(e))
            *picked = (Retyping){t, widths[i]};
}

void cut_widths(Edit *e)
{
    cut_types(e, false, offer_widths);
}

static void offer_lanes(Edit *e, Type t, Retyping *picked)
{
    uint32_t lanes = type_lanes(e->module, t), half = (lanes + 1) / 2;
    if (lanes > 1 && edit_picks(e))
        *picked = (Retyping){.lanes = lanes, half, lanes - half};
    if (lanes > 1 && edit_picks(e))
        *picked = (Retyping){.lanes = lanes, half, 0};
}

void cut_lanes(Edit *e)
{
    cut_types(e, true, offer_lanes);
}
