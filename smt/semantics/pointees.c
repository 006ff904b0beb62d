#include "smt/semantics/pointees.h"

#include "optimizer/ir/bundle.h"
#include "optimizer/ir/inst.h"
#include "optimizer/ir/pointer_attrs.h"
#include "smt/semantics/access.h"
#include "smt/semantics/aliasing.h"
#include "smt/semantics/callees.h"
#include "smt/semantics/values.h"

enum { MAX_BUNDLE_OPERANDS = 3 };

/* Assume bundles */

static Term is_aligned(SymbolicRun *run, Lane pointer, Term align, Term offset)
{
    Terms *t = run->t;
    Term mask = term_sub(t, align, term_const(t, 64, 1));
    Term is_power =
        term_and(t, term_not(t, term_is(t, align, 0)), term_is(t, term_and(t, align, mask), 0));
    Term is_null = term_is(t, pointer.bits, 0);
    pointer.bits = term_sub(t, pointer.bits, offset);
    if (is_power == TERM_TRUE)
        return pointer_is_aligned(run->w, pointer, term_node(t, align).aux);
    return term_ite(t, is_power, term_is(t, term_and(t, pointer.bits, mask), 0), is_null);
}

static Term is_dereferenceable(SymbolicRun *run, Lane pointer, Term size)
{
    Terms *t = run->t;
    Term is_alive = memory_is_alive(&run->simulation->memories, run->state.memory, pointer.object);
    return term_or(t, term_is(t, size, 0),
                   term_and(t, pointer_spans(run->w, pointer, size), is_alive));
}

/* A noalias parameter has an object of its own here, though it may share what neither side writes.
 */
static Term are_separate(World *w, Term a, Term b)
{
    Terms *t = w->t;
    Term objects[] = {a, b}, has_noalias = TERM_FALSE;
    for (size_t i = 0; i < COUNT_OF(objects); i++)
        has_noalias = term_or(t, has_noalias,
                              term_and(t, object_is(w, objects[i], OBJECT_FRESH),
                                       term_not(t, object_is(w, objects[i], OBJECT_HEAP))));
    Term is_so = term_apply(t, unknown_name(UNKNOWN_SEPARATE, 0), 1, objects, 2);
    return term_and(t, term_ne(t, a, b), term_implies(t, has_noalias, is_so));
}

static Term bundle_holds(SymbolicRun *run, Bundle bundle, const Lane *x)
{
    Terms *t = run->t;
    switch (bundle) {
    case BUNDLE_ALIGN:
        return is_aligned(run, x[0], term_zext(t, x[1].bits, 64),
                          x[2].bits ? term_sext(t, x[2].bits, 64) : term_const(t, 64, 0));
    case BUNDLE_NONNULL: return term_not(t, term_is(t, x[0].bits, 0));
    case BUNDLE_DEREFERENCEABLE: return is_dereferenceable(run, x[0], term_zext(t, x[1].bits, 64));
    case BUNDLE_DEREFERENCEABLE_OR_NULL:
        return term_or(t, term_is(t, x[0].bits, 0),
                       is_dereferenceable(run, x[0], term_zext(t, x[1].bits, 64)));
    case BUNDLE_SEPARATE_STORAGE:
        return term_or(t, are_separate(run->w, x[0].object, x[1].object),
                       object_is_null(run->w, x[0].object));
    case BUNDLE_NOUNDEF:
    case BUNDLE_COLD:
    case BUNDLE_COUNT: break;
    }
    return TERM_TRUE;
}

void run_assume_bundle(SymbolicRun *run, Frame *frame, Value v)
{
    const Func *f = frame->f;
    Lane x[MAX_BUNDLE_OPERANDS] = {{0}};
    for (uint32_t i = 0; i < operand_count(f, v); i++) {
        Lanes lanes = run_value(run, frame, operand(f, v, i));
        for (uint32_t j = 0; j < lanes.count; j++) {
            x[i] = lanes.items[j];
            run_require_defined(run, x[i], TERM_TRUE, "may assume something of poison or undef");
        }
    }
    run_undefined_if(run, term_not(run->t, bundle_holds(run, inst_at(f, v)->aux, x)),
                     "may assume what is false");
}

/* Dead and initialized memory */

static void make_poison(SymbolicRun *run, Lane pointer, Term size)
{
    Lane byte = lane_defined(run->t, term_const(run->t, 8, 0), NO_TERM);
    byte.poison = TERM_TRUE;
    run_write(run, (Memory){MEMORY_FILL, .pointer = pointer, .length = size,
                            .bytes = bytes_from_lanes(&run->simulation->memories, TYPE_I8,
                                                      (Lanes){&byte, 1})});
}

static bool is_dead(const Attrs *attrs, bool unwinds)
{
    return attrs_find(attrs, ATTRIBUTE_DEAD_ON_RETURN) ||
           (unwinds && attrs->bits & ATTR_DEAD_ON_UNWIND);
}

bool has_dead_pointee(const Func *f)
{
    for (uint32_t i = 0; i < f->parameter_count; i++)
        if (is_dead(attrs_parameter(func_attrs(f), i), true))
            return true;
    return false;
}

/* A pointer whose object is the very term of the argument's was made from that. */
static void kill_written(SymbolicRun *run, Lane argument)
{
    Terms *t = run->t;
    for (uint32_t i = 0; i < run->annotated.count; i++) {
        const AnnotatedAccess *access = &run->annotated.items[i];
        if (!access->writes || access->pointer.object != argument.object)
            continue;
        Term is_made =
            path_implies(run->state.path, access->path) ? TERM_TRUE : access->path->taken;
        if (term_and(t, is_made, run->state.path->taken) != TERM_FALSE)
            make_poison(run, access->pointer,
                        term_ite(t, is_made, access->size, term_const(t, 64, 0)));
    }
}

/* The target has these attributes only where the source has. What it writes there it may leave. */
void run_kill_dead_pointees(SymbolicRun *run, bool unwinds)
{
    const Frame *root = run->program->root;
    const Func *f = root->f;
    for (uint32_t i = 0; run->side == SOURCE && run->state.path && i < f->parameter_count; i++) {
        const Attrs *attrs = attrs_parameter(func_attrs(f), i);
        if (!type_is_pointer(value_type(f, func_arg(i))) || !is_dead(attrs, unwinds))
            continue;
        Lane argument = root->values[func_arg(i)].items[0];
        uint64_t size = MAX(attrs->dereferenceable,
                            attrs->bits & ATTR_SRET ? type_size(f->module, attrs->pointee) : 0);
        if (attrs->bits & ATTR_WRITABLE && size)
            make_poison(run, argument, term_const(run->t, 64, size));
        else
            kill_written(run, argument);
    }
}

/* The call has no other way to the object of argument `index`. */
static Term is_only_way(SymbolicRun *run, const Func *f, Value call, const Lanes *arguments,
                        uint32_t index)
{
    Terms *t = run->t;
    Term object = arguments[index].items[0].object;
    Term only = call_memory_denied(f, call) & MEMORY_READ_OTHER
                    ? TERM_TRUE
                    : term_not(t, region_holds(t, &region_visible, object));
    for (uint32_t i = 0; i + 1 < operand_count(f, call); i++)
        for (uint32_t j = 0; i != index && j < arguments[i].count; j++)
            if (arguments[i].items[j].object)
                only = term_and(t, only, term_ne(t, object, arguments[i].items[j].object));
    return only;
}

/* A call that unwinds need not have written, so then nobody may see the old bytes. */
static bool old_bytes_may_show(SymbolicRun *run, const Frame *frame, Value call, Term object)
{
    if (call_must_not_throw(frame, call))
        return false;
    const Object *known = object_known(run->w, object);
    return run->program->has_landing_pads || !known || !(known->kind & OBJECT_STACK);
}

void run_forget_initialized(SymbolicRun *run, Frame *frame, Value call, const Lanes *arguments)
{
    Terms *t = run->t;
    const Func *f = frame->f;
    const AttrList *lists[] = {attrs_get(f->module, inst_at(f, call)->attrs),
                               frame->contracts[call]};
    for (uint32_t i = 0; run->side == SOURCE && i + 1 < operand_count(f, call); i++) {
        const Attrs *own = attrs_parameter(lists[0], i), *declared = attrs_parameter(lists[1], i);
        const Attrs *attrs = attrs_find(own, ATTRIBUTE_INITIALIZES) ? own : declared;
        if (!attrs_find(attrs, ATTRIBUTE_INITIALIZES) ||
            (own->bits | declared->bits) & ATTR_BYVAL ||
            !type_is_pointer(value_type(f, operand(f, call, i + 1))))
            continue;
        Lane pointer = arguments[i].items[0];
        Term only = is_only_way(run, f, call, arguments, i);
        if (only == TERM_FALSE || (!((own->bits | declared->bits) & ATTR_DEAD_ON_UNWIND) &&
                                   old_bytes_may_show(run, frame, call, pointer.object)))
            continue;
        ByteRange range;
        for (uint32_t cursor = 0; attrs_next_initialized(attrs, &cursor, &range);)
            make_poison(
                run, pointer_plus(t, pointer, (uint64_t)range.low),
                term_ite(t, only, term_int(t, 64, range.high - range.low), term_const(t, 64, 0)));
    }
}
