/* An exception is a pointer, and which types it is of is an unknown function of that. It goes from
 * where it is thrown straight to the landing pads of the frames around. Leaving the outermost frame
 * is an event, and the last, at which all lasting memory is compared. */
#include "smt/semantics/unwinding.h"

#include "optimizer/ir/exceptions.h"
#include "optimizer/ir/inst.h"
#include "reference-interp/values/datum.h"
#include "smt/semantics/access.h"
#include "smt/semantics/callees.h"
#include "smt/semantics/control.h"
#include "smt/semantics/pointees.h"
#include "smt/semantics/values.h"

enum { SELECTOR_BITS = 32, SELECTOR_FILTER = -1 };

/* Clauses */

static Term type_object(SymbolicRun *run, SymbolId type)
{
    return type ? object_of_symbol(run->w, run->side, type)
                : term_const(run->t, OBJECT_BITS, NULL_OBJECT);
}

/* Positive, and different for each type. */
static Term type_id(SymbolicRun *run, SymbolId type)
{
    Terms *t = run->t;
    Term first = world_variable(run->w, unknown_name(UNKNOWN_CATCHES, 0), OBJECT_BITS);
    Term id = term_zext(t, term_xor(t, first, type_object(run, type)), SELECTOR_BITS - 2);
    return term_concat(t, term_const(t, 2, 1), id);
}

static Term is_listed(SymbolicRun *run, const Func *f, Value clause, Lane exception)
{
    Term listed = TERM_FALSE;
    for (uint32_t i = 0; i < clause_type_count(f, clause); i++) {
        SymbolId type = clause_type(f, clause, i);
        Term inputs[] = {type_object(run, type), exception.bits};
        listed = type ? term_or(run->t, listed,
                                term_apply(run->t, unknown_name(UNKNOWN_CATCHES, 0), 1, inputs, 2))
                      : TERM_TRUE;
    }
    return listed;
}

/* Sets `lands` to the condition on which the pad is entered at all. */
static Term selector_at(SymbolicRun *run, const Func *f, Value pad, Lane exception, Term *lands)
{
    Terms *t = run->t;
    Term selector = term_const(t, SELECTOR_BITS, 0);
    *lands = term_truth(inst_at(f, pad)->aux);
    for (uint32_t i = operand_count(f, pad); i-- > 0;) {
        Value clause = operand(f, pad, i);
        bool is_filter = clause_is_filter(f, clause);
        Term takes = term_xor(t, is_listed(run, f, clause, exception), term_truth(is_filter));
        selector = term_ite(t, takes,
                            is_filter ? term_int(t, SELECTOR_BITS, SELECTOR_FILTER)
                                      : type_id(run, clause_type(f, clause, 0)),
                            selector);
        *lands = term_or(t, *lands, takes);
    }
    return selector;
}

static Lanes pad_value(SymbolicRun *run, const Func *f, Value pad, Lane exception, Term selector)
{
    Pieces pieces = pieces_of(run->arena, f->module, value_type(f, pad));
    Lanes value = lanes_new(run->arena, type_scalar_count(f->module, value_type(f, pad)));
    for (uint32_t i = 0, at = 0; i < pieces.count; i++) {
        Type type = pieces.items[i].type;
        for (uint32_t j = 0; j < pieces.items[i].lanes; j++)
            value.items[at++] =
                type_is_pointer(type)
                    ? exception
                    : lane_defined(run->t, term_zext(run->t, selector, scalar_bits(type)), NO_TERM);
    }
    return value;
}

/* Unwinding */

/* Leaves in the run's state the part of control that passes the pad by. */
static void try_landing(SymbolicRun *run, Frame *frame, Value call, Lane exception)
{
    const Func *f = frame->f;
    Value pad = call_landing_pad(f, call);
    if (!pad)
        return;
    Term lands, selector = selector_at(run, f, pad, exception, &lands);
    Lanes value = pad_value(run, f, pad, exception, selector);
    State landed = run->state;
    landed.path = path_if(&run->simulation->paths, landed.path, lands);
    landed.memory = NULL;
    arrivals_add(run, &frame->landing[value_block(f, pad)], landed,
                 arena_copy(run->arena, &value, sizeof value));
    run_take_edge(run, frame, value_block(f, call), INVOKE_UNWIND, lands);
    run->state.path = path_if(&run->simulation->paths, run->state.path, term_not(run->t, lands));
}

static void leave_function(SymbolicRun *run, Lane exception)
{
    run_kill_dead_pointees(run, true);
    if (run->state.path)
        ARENA_PUSH(run->arena, &run->events,
                   (SymbolicEvent){run->state,
                                   OP_RESUME,
                                   {arena_copy(run->arena, &exception, sizeof exception), 1},
                                   .sees = &region_lasting,
                                   .line = run->line,
                                   .scope = run->scope,
                                   .returns = TERM_FALSE});
}

/* From `call`, or with NO_VALUE out of the frame. */
static void unwind(SymbolicRun *run, Frame *frame, Value call, Lane exception)
{
    for (; frame && run->state.path; call = frame->call, frame = frame->parent) {
        if (call) {
            run_undefined_if(run, term_truth(call_attr_bits(frame->f, call) & ATTR_NOUNWIND),
                             "may unwind from a `nounwind` call");
            try_landing(run, frame, call, exception);
        }
        if (func_attrs(frame->f)->function.bits & ATTR_NOUNWIND) {
            run_undefined_if(run, TERM_TRUE, "may unwind from `nounwind`");
            return;
        }
        run_end_locals(run, frame);
    }
    leave_function(run, exception);
}

/* The source need not assume what the target will not ask. */
static bool is_declared_nounwind(const SymbolicRun *run, const CallEnd *end)
{
    if (!(end->frame->contracts[end->call]->function.bits & ATTR_NOUNWIND))
        return false;
    const Module *m = run->w->modules[TARGET];
    SymbolId twin = module_find(m, direct_callee(end->frame->f, end->call)->name);
    return attrs_get(m, module_symbol(m, twin)->attrs)->function.bits & ATTR_NOUNWIND;
}

Term run_may_throw(SymbolicRun *run, const CallEnd *end)
{
    Terms *t = run->t;
    const Program *programs = run->simulation->programs;
    /* Most often the question does not arise: in C, no call of either side may throw. */
    if ((!programs[SOURCE].may_throw && !programs[TARGET].may_throw) || end->returns == TERM_TRUE ||
        is_declared_nounwind(run, end))
        return TERM_FALSE;
    Term throws = term_and(
        t, term_not(t, end->returns),
        term_apply(t, unknown_name(UNKNOWN_THROWS, end->name), 1, end->inputs, end->input_count));
    if (call_must_not_throw(end->frame, end->call)) {
        run_undefined_if(run, throws, "may unwind from `nounwind`");
        return TERM_FALSE;
    }
    /* With nothing to catch it and nothing more to compare, it is one more way not to return. */
    if (run->peeking ||
        (end->sees_all && !programs[SOURCE].has_landing_pads && !programs[TARGET].has_landing_pads))
        return throws;
    Lane exception =
        run_unknown(run, end->frame->f->module, TYPE_PTR, unknown_name(UNKNOWN_THROWS, end->name),
                    end->inputs, end->input_count, VISIBLE_OBJECT_BITS)
            .items[0];
    exception.poison = TERM_FALSE;
    State state = run->state;
    run->state.path = path_if(&run->simulation->paths, state.path, throws);
    unwind(run, end->frame, end->call, exception);
    run->state = state;
    return throws;
}

void run_resume(SymbolicRun *run, Frame *frame, Value v)
{
    Lanes value = run_value(run, frame, operand(frame->f, v, 0));
    if (!value.count || !value.items[0].object)
        world_give_up(run->w, "line %u resumes with something other than a pointer", run->line);
    else if (!run->peeking)
        unwind(run, frame, NO_VALUE, value.items[0]);
}

Lanes run_landing_pad(SymbolicRun *run, Frame *frame, Value v)
{
    Arrival landed = arrivals_join(run, &frame->landing[value_block(frame->f, v)], 1);
    /* Induction starts an iteration from a state of its own, with another epoch. */
    if (landed.state.path && landed.state.epoch == run->state.epoch)
        return landed.values[0];
    if (!run->peeking)
        world_give_up(run->w, "a loop starts at the landingpad on line %u", run->line);
    run->state.path = NULL;
    return (Lanes){0};
}

Lanes run_type_id(SymbolicRun *run, Frame *frame, Value v)
{
    Value type = operand(frame->f, v, 0);
    if (!clause_is_valid(frame->f, type))
        world_give_up(run->w, "line %u asks for the type id of no symbol", run->line);
    Lanes id = lanes_new(run->arena, 1);
    id.items[0] = lane_defined(run->t, type_id(run, clause_type(frame->f, type, 0)), NO_TERM);
    return id;
}
