#include "smt/semantics/attributes.h"

#include "smt/semantics/access.h"
#include "smt/semantics/undef.h"
#include "smt/semantics/values.h"

static Term in_range(Terms *t, Term bits, const Attrs *attrs)
{
    Term inside = TERM_FALSE;
    for (uint32_t i = 0; i < attrs->range_count; i++) {
        Term low = term_wide(t, term_width(t, bits), attrs->ranges[i].low);
        Term high = term_wide(t, term_width(t, bits), attrs->ranges[i].high);
        inside = term_or(t, inside, term_ult(t, term_sub(t, bits, low), term_sub(t, high, low)));
    }
    return inside;
}

static bool program_has_floats_of(const Program *program, Type type)
{
    for (uint32_t i = 0; i < program->frames.count; i++) {
        const Func *f = program->frames.items[i]->f;
        for (Value v = 1; v < f->insts.count; v++) {
            Type t = value_type(f, v);
            while (type_is_derived(t) && type_info(f->module, t)->count)
                t = type_member(f->module, t, 0);
            if (t == type)
                return true;
        }
    }
    return false;
}

/* A lane has no type, and only half and bfloat have the same width. */
static Type float_type_of(SymbolicRun *run, Lane lane)
{
    uint32_t width = term_width(run->t, lane.bits);
    if (width == scalar_bits(TYPE_BFLOAT) && program_has_floats_of(run->program, TYPE_BFLOAT)) {
        if (program_has_floats_of(run->program, TYPE_HALF))
            world_give_up(run->w, "`nofpclass` is not modelled where half and bfloat meet");
        return TYPE_BFLOAT;
    }
    Type type = TYPE_FIRST_FLOAT;
    while (float_format(type)->bits != width)
        type++;
    return type;
}

Term lane_violates(SymbolicRun *run, Lane lane, const Attrs *attrs)
{
    Terms *t = run->t;
    bool limits_pointer = lane.object && (attrs->bits & ATTR_NONNULL || attrs->align > 1);
    if (!limits_pointer && !attrs->range_count && !attrs->nofpclass)
        return TERM_FALSE;
    lane.bits = run_resolve(run, lane);
    if (attrs->range_count)
        return term_not(t, in_range(t, lane.bits, attrs));
    if (attrs->nofpclass)
        return encode_float_class(t, float_type_of(run, lane), lane.bits, attrs->nofpclass);
    Term is_null = attrs->bits & ATTR_NONNULL ? pointer_is_null(run->w, lane) : TERM_FALSE;
    return term_or(t, is_null, term_not(t, pointer_is_aligned(run->w, lane, attrs->align)));
}

static void check_dereferenceable(SymbolicRun *run, Lane pointer, uint64_t size, bool or_null)
{
    Terms *t = run->t;
    if (!size || !pointer.object)
        return;
    Term is_fine = pointer_spans(run->w, pointer, term_const(t, 64, size));
    is_fine = term_and(t, is_fine, run_may_read(run, pointer.object));
    if (or_null)
        is_fine = term_or(t, is_fine, term_is(t, pointer.bits, 0));
    run_undefined_if(run, term_implies(t, is_fine, lane_is_unspecified(t, pointer)),
                     "may break `dereferenceable`");
    undef_forbid(run, pointer, TERM_TRUE, "may break `dereferenceable`");
}

static void check_writable(SymbolicRun *run, Lane pointer, const Attrs *attrs)
{
    if (attrs->dereferenceable || attrs->dereferenceable_or_null || attrs->bits & ATTR_SRET)
        run_undefined_if(run,
                         term_and(run->t, object_is_read_only(run->w, pointer.object),
                                  term_not(run->t, term_is(run->t, pointer.bits, 0))),
                         "may break `writable`");
}

Lanes run_apply_attrs(SymbolicRun *run, Lanes value, const Attrs *attrs)
{
    Lanes result = lanes_new(run->arena, value.count);
    for (uint32_t i = 0; i < value.count && run->state.path; i++) {
        Lane lane = value.items[i];
        if (!(attrs->bits & ATTR_BYVAL))
            lane.poison = term_or(run->t, lane.poison, lane_violates(run, lane, attrs));
        check_dereferenceable(run, lane, attrs->dereferenceable, false);
        if (attrs->bits & ATTR_WRITABLE && lane.object)
            check_writable(run, lane, attrs);
        check_dereferenceable(run, lane, attrs->dereferenceable_or_null, true);
        if (attrs->bits & ATTR_NOUNDEF) {
            run_require_defined(run, lane, TERM_TRUE, "may break `noundef`");
            lane = lane_defined(run->t, lane.bits, lane.object);
        }
        result.items[i] = lane;
    }
    return result;
}
