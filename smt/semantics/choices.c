/* The choices of a run: frozen values, undef bits, NaNs. The target's are new variables. The
 * source's are ours to make, and the one that proves a pair is nearly always the one that the
 * target made about the same thing. */
#include "smt/semantics/choices.h"

enum { MAX_CONSIDERED = 16 };

/* One that the source has to make. */
typedef struct Question {
    Term subject;
    uint32_t width;
    bool is_read;
} Question;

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
 * it before it is in that loop too. Nor may a lasting choice follow what varies from use to use. */
static bool is_usable(const SymbolicRun *run, const Choice *choice, Question question)
{
    return term_width(run->t, choice->variable) == question.width &&
           (question.is_read || !choice->is_read) && run_has_entered(run, choice->scope);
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

static Term like_any_similar(SymbolicRun *run, Question question, Term otherwise)
{
    const Simulation *simulation = run->simulation;
    bool is_nan = is_about_nan(run->t, question.subject, question.width);
    for (uint32_t i = 0, considered = 0;
         i < simulation->choices.count && considered < MAX_CONSIDERED; i++) {
        Choice choice = simulation->choices.items[i];
        if (!is_usable(run, &choice, question))
            continue;
        Term same = simulation->choosing == CHOOSE_LIKE_TARGET_IN_LOOPS
                        ? term_truth(is_nan && question.subject == choice.subject)
                        : same_subject(run->t, question.subject, choice.subject, is_nan);
        considered += same != TERM_FALSE;
        otherwise =
            term_ite(run->t, term_and(run->t, choice.guard, same), choice.variable, otherwise);
    }
    return otherwise;
}

/* The target's choice about the subject after so many `earlier` ones, or else its last. */
static const Choice *find_choice(const SymbolicRun *run, Question question, uint32_t earlier)
{
    const Simulation *simulation = run->simulation;
    const Choice *match = NULL;
    for (uint32_t i = 0, seen = 0; i < simulation->choices.count && seen <= earlier; i++)
        if (simulation->choices.items[i].subject == question.subject &&
            is_usable(run, &simulation->choices.items[i], question)) {
            match = &simulation->choices.items[i];
            seen++;
        }
    return match;
}

Term run_choice_of_target(const SymbolicRun *run, Term subject, uint32_t width)
{
    const Choice *match = find_choice(run, (Question){subject, width}, UINT32_MAX - 1);
    return match ? match->variable : NO_TERM;
}

static Term like_target(SymbolicRun *run, Question question)
{
    const Simulation *simulation = run->simulation;
    Term subject = question.subject;
    uint32_t earlier = idmap_get(&run->choice_counts, subject), width = question.width;
    if (!run->peeking)
        idmap_put(&run->choice_counts, subject, earlier + 1);
    const Choice *match = find_choice(run, question, earlier);
    for (uint32_t i = 0; i < simulation->choices.count && !match && run->line; i++)
        if (simulation->choices.items[i].line == run->line &&
            is_usable(run, &simulation->choices.items[i], question))
            match = &simulation->choices.items[i];
    if (match && match->guard == path_taken(run->state.path))
        return match->variable;
    /* A frozen value keeps its bits, as it does in a target that leaves the freeze out. */
    Term otherwise = match ? match->variable
                     : term_width(run->t, subject) == width && term_op(run->t, subject) != T_APPLY
                         ? subject
                         : term_const(run->t, width, 0);
    return like_any_similar(run, question, otherwise);
}

static Term choose(SymbolicRun *run, Question question)
{
    Simulation *simulation = run->simulation;
    uint32_t number = run->choice_count++, width = question.width;
    /* The solver would let a lasting choice depend on the target's reads. */
    bool is_left_open =
        simulation->choosing == CHOOSE_ANY && (question.is_read || !simulation->target_shows_undef);
    if (run->side == SOURCE && !is_left_open)
        return like_target(run, question);
    Term variable =
        run_variable(run, unknown_name(UNKNOWN_CHOICE, number * SIDE_COUNT + run->side), width);
    if (run->side == SOURCE)
        ARENA_PUSH(run->arena, &run->chooser.variables, variable);
    else if (!run->w->is_flat || !term_is_const(run->t, question.subject)) /* a register's junk */
        ARENA_PUSH(run->arena, &simulation->choices,
                   (Choice){question.subject, variable, path_taken(run->state.path), run->scope,
                            run->line, question.is_read});
    return variable;
}

Term run_choose(Chooser *chooser, Term subject, uint32_t width)
{
    return choose((SymbolicRun *)chooser, (Question){subject, width, false});
}

Term run_choose_read(SymbolicRun *run, Term subject, uint32_t width)
{
    return choose(run, (Question){subject, width, true});
}
