/* The choices of a run: frozen values, undef bits, NaNs. The target's are new variables. The
 * source's are ours to make, and the one that proves a pair is nearly always the one that the
 * target made about the same thing. */
#include "smt/semantics/choices.h"

enum { MAX_CONSIDERED = 16 };

typedef struct Choice {
    Term subject;
    Term variable;
    Term guard;
    Scope scope;
    uint32_t line;
} Choice;

Term run_variable(SymbolicRun *run, uint64_t name, uint32_t width)
{
    return world_scoped_variable(run->w, run->scope, name, width);
}

bool run_has_entered(const SymbolicRun *run, Scope scope)
{
    for (uint32_t i = 0; scope && i < run->entered.count; i++)
        if (run->entered.items[i] == scope)
            return true;
    return !scope;
}

static bool is_about_nan(const Terms *t, Term subject, uint32_t width)
{
    return width == NAN_CHOICE_BITS && term_width(t, subject) >= 32;
}

/* Under induction one variable stands for a choice in every iteration, so the source may not use
 * it before it is in that loop too. */
static bool is_usable(const SymbolicRun *run, const Choice *choice, uint32_t width)
{
    return term_width(run->t, choice->variable) == width && run_has_entered(run, choice->scope);
}

/* When the two are about the same thing, though they may be written differently. */
static Term same_subject(Terms *t, Term x, Term y, bool is_nan)
{
    TermNode a = term_node(t, x), b = term_node(t, y);
    if (a.width != b.width || (is_nan && a.op != b.op))
        return TERM_FALSE;
    Term same = is_nan ? TERM_TRUE : term_eq(t, x, y);
    for (uint32_t i = 0; is_nan && i < a.count; i++)
        same = term_width(t, a.operands[i]) == term_width(t, b.operands[i])
                   ? term_and(t, same, term_eq(t, a.operands[i], b.operands[i]))
                   : TERM_FALSE;
    return same;
}

static Term like_any_similar(SymbolicRun *run, Term subject, uint32_t width, Term otherwise)
{
    const Simulation *simulation = run->simulation;
    for (uint32_t i = 0, considered = 0;
         i < simulation->choices.count && considered < MAX_CONSIDERED; i++) {
        Choice choice = simulation->choices.items[i];
        if (!is_usable(run, &choice, width))
            continue;
        Term same =
            same_subject(run->t, subject, choice.subject, is_about_nan(run->t, subject, width));
        considered += same != TERM_FALSE;
        otherwise =
            term_ite(run->t, term_and(run->t, choice.guard, same), choice.variable, otherwise);
    }
    return otherwise;
}

static Term like_target(SymbolicRun *run, Term subject, uint32_t width)
{
    const Simulation *simulation = run->simulation;
    uint32_t earlier = idmap_get(&run->choice_counts, subject), seen = 0;
    if (!run->peeking)
        idmap_put(&run->choice_counts, subject, earlier + 1);
    const Choice *match = NULL;
    for (uint32_t i = 0; i < simulation->choices.count && seen <= earlier; i++)
        if (simulation->choices.items[i].subject == subject &&
            is_usable(run, &simulation->choices.items[i], width)) {
            match = &simulation->choices.items[i];
            seen++;
        }
    for (uint32_t i = 0; i < simulation->choices.count && !match && run->line; i++)
        if (simulation->choices.items[i].line == run->line &&
            is_usable(run, &simulation->choices.items[i], width))
            match = &simulation->choices.items[i];
    bool is_plain = simulation->choosing == CHOOSE_LIKE_TARGET_IN_LOOPS;
    if (match && (is_plain || match->guard == path_taken(run->state.path)))
        return match->variable;
    /* A frozen value keeps its bits, as it does in a target that leaves the freeze out. */
    Term otherwise = match ? match->variable
                     : term_width(run->t, subject) == width && term_op(run->t, subject) != T_APPLY
                         ? subject
                         : term_const(run->t, width, 0);
    return is_plain ? otherwise : like_any_similar(run, subject, width, otherwise);
}

static Term nan_of_operation(Terms *t, Term subject)
{
    TermNode node = term_node(t, subject);
    uint64_t name = unknown_name(UNKNOWN_CHOICE, node.op);
    if (node.op != T_FADD && node.op != T_FMUL)
        return term_apply(t, name, NAN_CHOICE_BITS, node.operands, node.count);
    Term either_order = term_xor(t, node.operands[0], node.operands[1]);
    return term_apply(t, name, NAN_CHOICE_BITS, &either_order, 1);
}

Term run_choose(Chooser *chooser, Term subject, uint32_t width)
{
    SymbolicRun *run = (SymbolicRun *)chooser;
    Simulation *simulation = run->simulation;
    if (simulation->choosing == CHOOSE_LIKE_TARGET_IN_LOOPS && is_about_nan(run->t, subject, width))
        return nan_of_operation(run->t, subject);
    uint32_t number = run->choice_count++;
    if (run->side == SOURCE && simulation->choosing != CHOOSE_ANY)
        return like_target(run, subject, width);
    Term variable =
        run_variable(run, unknown_name(UNKNOWN_CHOICE, number * SIDE_COUNT + run->side), width);
    if (run->side == SOURCE)
        ARENA_PUSH(run->arena, &chooser->variables, variable);
    else
        ARENA_PUSH(run->arena, &simulation->choices,
                   (Choice){subject, variable, path_taken(run->state.path), run->scope, run->line});
    return variable;
}
