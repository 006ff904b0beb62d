/* Decides formulas without quantifiers; quantifier.c builds on this.
 *
 * Unknown functions become plain constants, so CaDiCaL or Z3's fast bit-blaster can take them.
 * Each model is then evaluated here. Where two uses of a function have equal arguments and unequal
 * results, the lemma that forbids it is added and the solver goes on (lazy Ackermann reduction). A
 * model of an inexact encoding counts only if it also satisfies the formula's exact meaning. */
#include "smt/solving/solver.h"

#include "optimizer/support/random.h"
#include "smt/solving/circuit.h"
#include "smt/solving/dump.h"
#include "smt/solving/lemmas.h"
#include "smt/solving/lower.h"
#include "smt/solving/quantifier.h"
#include "smt/solving/watchdog.h"

#include <errno.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

/* Z3 frees no expression until its context goes. */
enum { MAX_CONTEXT_TERMS = 200000, MAX_LEMMAS_PER_USE = 4 };

struct Solver {
    Valuation model; /* first, so that its callback can find the rest */
    SolverSession *session;
    Lowering lowering;
    Z3_solver z3_solver;
    Z3_model z3_model;
    Circuit *circuit; /* in place of those two */
    IdList asserted;
    uint64_t context_terms;
    uint32_t megabytes;

    bool is_exact; /* the model evaluates every operation itself */
    bool is_abstract;
    bool is_interrupted; /* the context is of no further use */
    bool is_open;        /* the formula is being evaluated, and no other term yet */
    bool has_wide;       /* some term is too wide for the model to evaluate */
    IdMap uses;          /* of functions, by application_hash */
    IdMap related;       /* the pairs of uses that have their lemma */
    IdList conflicts;    /* pairs that need it */
    char reason[96];
};

/* Z3 returns NULL after an error, and crashes if that is passed back. So errors leave by this,
 * from the lowering's calls; the handler runs when the failed call has nothing left to unwind. */
static _Thread_local jmp_buf *error_exit;

static void on_error(Z3_context z3, Z3_error_code code)
{
    (void)z3;
    if (error_exit)
        longjmp(*error_exit, code == Z3_MEMOUT_FAIL ? 2 : 1);
}

static void release_query(Solver *s)
{
    Z3_context z3 = s->lowering.z3;
    if (s->z3_model)
        Z3_model_dec_ref(z3, s->z3_model);
    if (s->z3_solver)
        Z3_solver_dec_ref(z3, s->z3_solver);
    if (s->circuit)
        circuit_free(s->circuit);
    s->circuit = NULL;
    s->asserted.count = 0;
    s->is_abstract = false;
    s->z3_model = NULL;
    s->z3_solver = s->lowering.ranges = NULL;
    s->context_terms += s->lowering.items.count;
    s->lowering.items.count = 0;
    idmap_clear(&s->lowering.index);
    idmap_clear(&s->related);
    idmap_clear(&s->uses);
    valuation_clear(&s->model);
}

static void release_context(Solver *s)
{
    release_query(s);
    if (s->lowering.z3)
        Z3_del_context(s->lowering.z3);
    s->lowering.z3 = NULL;
    s->context_terms = 0;
    s->is_interrupted = false;
}

static Answer give_up(Solver *s, const char *reason)
{
    snprintf(s->reason, sizeof s->reason, "%s", reason);
    return ANSWER_UNKNOWN;
}

/* Models */

static Bits numeral_value(Z3_context z3, Z3_ast numeral)
{
    uint64_t word;
    if (Z3_get_bool_value(z3, numeral) != Z3_L_UNDEF)
        return Z3_get_bool_value(z3, numeral) == Z3_L_TRUE;
    if (Z3_get_numeral_uint64(z3, numeral, &word))
        return word;
    Bits value = 0;
    for (const char *digit = Z3_get_numeral_string(z3, numeral); *digit; digit++)
        value = value * 10 + (uint8_t)(*digit - '0');
    return value;
}

static Bits evaluate_in_z3(Solver *s, Term x)
{
    Lowering *l = &s->lowering;
    Z3_ast value;
    if (!s->z3_model)
        return 0;
    Z3_ast ast = l->encoding == ENCODING_INTEGERS ? lower_unsigned_integer(l, x) : lower(l, x).ast;
    return Z3_model_eval(l->z3, s->z3_model, ast, true, &value) ? numeral_value(l->z3, value) : 0;
}

static bool assigned_value(Solver *s, Term x, Bits *value)
{
    Lowering *l = &s->lowering;
    if (s->circuit)
        return circuit_value(s->circuit, x, value);
    if (!s->z3_model || !idmap_get(&l->index, x))
        return false;
    Z3_func_decl constant = Z3_get_app_decl(l->z3, Z3_to_app(l->z3, lower(l, x).ast));
    Z3_ast numeral = Z3_model_get_const_interp(l->z3, s->z3_model, constant);
    if (numeral)
        *value = numeral_value(l->z3, numeral);
    return numeral;
}

static void note_conflicts(Solver *s, Term x, uint64_t hash, Bits value)
{
    uint32_t noted = 0;
    IDMAP_EACH (other, &s->uses, hash) {
        uint64_t pair = (uint64_t)MIN(x, other) << 32 | MAX(x, other);
        if (valuation_get(&s->model, other) == value || idmap_get(&s->related, pair))
            continue;
        idmap_put(&s->related, pair, x);
        VEC_PUSH(&s->conflicts, x);
        VEC_PUSH(&s->conflicts, other);
        if (++noted == MAX_LEMMAS_PER_USE)
            break;
    }
}

static Bits model_value(Valuation *model, Term x, const Bits *operands)
{
    Solver *s = (Solver *)model;
    const Terms *t = model->terms;
    if (!lower_is_opaque(t, s->lowering.encoding, x))
        return evaluate_in_z3(s, x);
    Bits value = 0;
    bool is_assigned = assigned_value(s, x, &value);
    if (term_op(t, x) == T_VARIABLE) {
        /* One that only functions see gets a value that is unlikely to make two uses meet. */
        bool is_free = !is_assigned && s->is_open && !s->has_wide;
        return is_free ? random_next(&(Random){x}) : value;
    }
    uint64_t hash = congruence_hash(t, x, operands);
    uint32_t cursor = idmap_home(&s->uses, hash);
    Term earlier = idmap_next(&s->uses, hash, &cursor);
    if (earlier && !is_assigned)
        return valuation_get(model, earlier);
    if (!is_assigned && term_op(t, x) != T_APPLY && !s->has_wide) {
        TermNode node = term_node(t, x);
        value = evaluate_node(t, &node, operands);
    }
    note_conflicts(s, x, hash, value);
    idmap_add(&s->uses, hash, x);
    return value;
}

static bool model_leaves_to_z3(const Valuation *model, Term x)
{
    const Solver *s = (const Solver *)model;
    return !s->is_exact && lower_is_opaque(model->terms, s->lowering.encoding, x);
}

static bool model_satisfies(Solver *s, Term formula, bool is_exact)
{
    valuation_clear(&s->model);
    idmap_clear(&s->uses);
    s->conflicts.count = 0;
    s->is_exact = is_exact;
    IdList hidden = s->circuit && !is_exact ? circuit_hidden_inputs(s->circuit) : (IdList){0};
    for (uint32_t i = 0; i < hidden.count; i++) {
        Bits value = 0;
        circuit_value(s->circuit, hidden.items[i], &value);
        valuation_set(&s->model, hidden.items[i], value);
    }
    s->is_open = true;
    bool holds = valuation_get(&s->model, formula);
    s->is_open = false;
    return holds && !s->conflicts.count;
}

/* Queries */

typedef struct Features {
    bool has_wide;
    bool has_floats;
    bool has_products;
    bool has_opaque[ENCODING_INTEGERS + 1]; /* operations that are no unknown functions */
} Features;

static Features features_of(const Terms *t, Term formula)
{
    Arena arena = {0};
    Features features = {0};
    IdList below = terms_below(t, &formula, 1, &arena);
    for (uint32_t i = 0; i < below.count; i++) {
        Term x = below.items[i];
        TermOp op = term_op(t, x);
        features.has_wide |= term_width(t, x) > EVALUATED_WIDTH;
        if (op == T_VARIABLE || op == T_APPLY)
            continue;
        features.has_floats |= term_op_is_float(op);
        features.has_products |= !term_op_is_float(op) && lower_is_opaque(t, ENCODING_ABSTRACT, x);
        for (Encoding e = ENCODING_ABSTRACT; e <= ENCODING_INTEGERS; e++)
            features.has_opaque[e] |= lower_is_opaque(t, e, x);
    }
    arena_free(&arena);
    return features;
}

static void note_decider(const Solver *s, Decider decider)
{
    if (s->session)
        s->session->decider = MAX(s->session->decider, decider);
}

static bool lacks_z3(const Solver *s)
{
    return s->session && s->session->options.without_z3;
}

static void start_query(Solver *s, Encoding encoding, const char *tactic)
{
    Lowering *l = &s->lowering;
    release_query(s);
    if (s->context_terms > MAX_CONTEXT_TERMS)
        release_context(s);
    if (!l->z3) {
        Z3_config config = Z3_mk_config();
        l->z3 = Z3_mk_context(config);
        Z3_del_config(config);
        Z3_set_error_handler(l->z3, on_error);
    }
    l->encoding = encoding;
    note_decider(s, DECIDER_Z3);
    s->z3_solver = tactic ? z3_solver_from_tactic(l->z3, tactic)
                          : Z3_mk_solver_for_logic(l->z3, Z3_mk_string_symbol(l->z3, "QF_BV"));
    Z3_solver_inc_ref(l->z3, s->z3_solver);
    l->ranges = s->z3_solver;
}

static void assume(Solver *s, Term fact)
{
    VEC_PUSH(&s->asserted, fact);
    if (!s->circuit) {
        Z3_solver_assert(s->lowering.z3, s->z3_solver, lower(&s->lowering, fact).ast);
        return;
    }
    circuit_assume(s->circuit, fact);
    for (Term x; (x = circuit_next_unknown_remainder(s->circuit));)
        assume(s, lemma_of_remainder(s->lowering.terms, x));
}

static Answer run_z3(Solver *s, double deadline)
{
    Z3_context z3 = s->lowering.z3;
    const char *cap = NULL;
    jmp_buf *handler = error_exit;
    error_exit = NULL; /* the watchdog must be stopped, whatever happens */
    Z3_lbool result = watched_check(z3, s->z3_solver, deadline, s->megabytes, &cap);
    Z3_error_code code = Z3_get_error_code(z3);
    error_exit = handler;
    if (cap || code != Z3_OK || result == Z3_L_UNDEF) {
        give_up(s, cap             ? cap
                   : code != Z3_OK ? Z3_get_error_msg(z3, code)
                                   : Z3_solver_get_reason_unknown(z3, s->z3_solver));
        s->is_interrupted = true;
        return ANSWER_UNKNOWN;
    }
    if (result == Z3_L_FALSE)
        return ANSWER_UNSATISFIABLE;
    if (s->z3_model)
        Z3_model_dec_ref(z3, s->z3_model);
    s->z3_model = NULL;
    Z3_model model = Z3_solver_get_model(z3, s->z3_solver);
    Z3_model_inc_ref(z3, model);
    s->z3_model = model;
    return ANSWER_SATISFIABLE;
}

static void start_circuit(Solver *s, const Query *query)
{
    if (s->circuit && query->extends_last)
        return;
    release_query(s);
    s->lowering.encoding = query->encoding;
    note_decider(s, DECIDER_CADICAL);
    s->circuit = circuit_new(s->lowering.terms, query->encoding, query->hidden);
}

static Answer run_circuit(Solver *s, double deadline)
{
    Answer answer = circuit_solve(s->circuit, deadline);
    return answer == ANSWER_UNKNOWN ? give_up(s, "timeout") : answer;
}

/* Passes on the answer to what has been asserted. */
static Answer conclude(Solver *s, Query query, Answer answer)
{
    query.encoding = s->lowering.encoding;
    query.hidden = s->circuit ? query.hidden : NULL;
    if (s->session && s->session->options.dump_folder &&
        !dump_query(s->session, s->lowering.terms, &query, s->asserted, answer)) {
        snprintf(s->reason, sizeof s->reason, "cannot write the query: %s", strerror(errno));
        answer = ANSWER_UNKNOWN;
    }
    if (s->is_interrupted)
        release_context(s);
    return answer;
}

static Answer solve_with_lemmas(Solver *s, Term formula, double deadline)
{
    assume(s, formula);
    for (;;) {
        Answer answer = (s->circuit ? run_circuit : run_z3)(s, deadline);
        if (answer != ANSWER_SATISFIABLE || model_satisfies(s, formula, false))
            return answer;
        if (!s->conflicts.count)
            return give_up(s, "the solver gave a model that does not satisfy the formula");
        if (thread_seconds() > deadline)
            return give_up(s, "timeout");
        for (const Term *use = s->conflicts.items; use < s->conflicts.items + s->conflicts.count;
             use += 2)
            assume(s, lemma_of_congruence(s->lowering.terms, use[0], use[1]));
    }
}

static Answer check_in(Solver *s, const Query *query, const Features *features, Encoding encoding,
                       double deadline)
{
    bool uses_floats = encoding == ENCODING_BITS && features->has_floats;
    bool is_circuit = encoding == ENCODING_CIRCUIT || encoding == ENCODING_WHOLE_CIRCUIT;
    if (is_circuit && !features->has_wide && !s->lowering.terms->is_unsimplified) {
        start_circuit(s, query);
    } else if (lacks_z3(s)) {
        return give_up(s, "the query needs Z3");
    } else {
        encoding = is_circuit ? ENCODING_ABSTRACT : encoding;
        start_query(s, encoding,
                    uses_floats                     ? "qffp"
                    : encoding == ENCODING_INTEGERS ? "smt"
                                                    : NULL);
    }
    s->has_wide = features->has_wide;
    Answer answer = conclude(s, *query, solve_with_lemmas(s, query->formula, deadline));
    if (answer != ANSWER_SATISFIABLE)
        return answer;
    s->is_abstract = s->circuit && circuit_hidden_inputs(s->circuit).count;
    if (s->is_abstract || !features->has_opaque[encoding] ||
        (!features->has_wide && model_satisfies(s, query->formula, true)))
        return ANSWER_SATISFIABLE;
    s->is_abstract = query->accept_abstract_model;
    if (s->is_abstract && model_satisfies(s, query->formula, false))
        return ANSWER_SATISFIABLE;
    return give_up(s, "an operation is too hard for the solver");
}

static Answer check_plain(Solver *s, const Query *query, double deadline)
{
    Features features = features_of(s->lowering.terms, query->formula);
    if (query->encoding != ENCODING_ANY)
        return check_in(s, query, &features, query->encoding, deadline);
    bool is_hard = features.has_opaque[ENCODING_ABSTRACT];
    bool suits_integers = features.has_products && !features.has_floats;
    const struct {
        bool applies;
        Encoding encoding;
        double share; /* of the time that is left */
    } attempts[] = {
        {is_hard, ENCODING_ABSTRACT, 0.5},
        {suits_integers, ENCODING_BITS, 0.03},
        {suits_integers, ENCODING_INTEGERS, 0.2},
        {true, ENCODING_BITS, 1},
    };
    Answer answer = ANSWER_UNKNOWN;
    for (size_t i = 0; i < COUNT_OF(attempts) && answer == ANSWER_UNKNOWN; i++) {
        double now = thread_seconds();
        if (attempts[i].applies)
            answer = check_in(s, query, &features, attempts[i].encoding,
                              now + (deadline - now) * attempts[i].share);
    }
    return answer;
}

static Answer check_quantified(Solver *s, const Query *query, double deadline)
{
    Lowering *l = &s->lowering;
    if (lacks_z3(s))
        return give_up(s, "the query needs Z3");
    start_query(s, ENCODING_BITS, "default");
    s->has_wide = true; /* so that what Z3 leaves open is zero, as Z3 takes it to be */
    s->is_exact = true;
    VEC_PUSH(&s->asserted, query->formula);
    Z3_solver_assert(l->z3, s->z3_solver, lower_quantified(l, query->formula, query));
    return conclude(s, *query, run_z3(s, deadline));
}

static Answer check_contained(Solver *s, const Query *query)
{
    double deadline = thread_seconds() + query->seconds;
    s->megabytes = query->megabytes ? query->megabytes : DEFAULT_SOLVER_MEGABYTES;
    if (term_is_const(s->lowering.terms, query->formula)) {
        release_query(s);
        s->is_exact = true;
        return query->formula == TERM_TRUE ? ANSWER_SATISFIABLE : ANSWER_UNSATISFIABLE;
    }
    if (query->seconds <= 0)
        return give_up(s, "timeout");
    jmp_buf here;
    Answer answer;
    switch (setjmp(here)) {
    case 0:
        error_exit = &here;
        answer = (query->universal_count ? check_quantified : check_plain)(s, query, deadline);
        error_exit = NULL;
        return answer;
    case 1: give_up(s, "an error in Z3"); break;
    default: give_up(s, "out of memory");
    }
    error_exit = NULL;
    release_context(s);
    return ANSWER_UNKNOWN;
}

Answer solver_check(Solver *solver, const Query *query)
{
    if (!query->universal_count)
        return check_contained(solver, query);
    Query rest = *query;
    Answer answer = quantifier_instantiate(solver, &rest);
    if (answer != ANSWER_UNKNOWN)
        return answer;
    if (!quantifier_hoist_functions(solver->lowering.terms, &rest))
        return give_up(solver, "the source has too many choices");
    return check_contained(solver, &rest);
}

Terms *solver_terms_new(const SolverSession *session)
{
    Terms *t = terms_new();
    t->is_unsimplified = session->options.z3_alone;
    return t;
}

Solver *solver_new(Terms *t, SolverSession *session)
{
    Solver *s = heap_alloc(sizeof *s);
    s->model = (Valuation){t, model_value, model_leaves_to_z3};
    s->session = session;
    s->lowering.terms = t;
    return s;
}

void solver_free(Solver *solver)
{
    release_context(solver);
    valuation_free(&solver->model);
    idmap_free(&solver->lowering.index);
    VEC_FREE(&solver->lowering.items);
    idmap_free(&solver->uses);
    idmap_free(&solver->related);
    VEC_FREE(&solver->conflicts);
    VEC_FREE(&solver->asserted);
    free(solver);
}

Terms *solver_terms(const Solver *solver)
{
    return solver->lowering.terms;
}

SolverSession *solver_session(const Solver *solver)
{
    return solver->session;
}

const char *solver_reason(const Solver *solver)
{
    return solver->reason;
}

bool solver_model_is_abstract(const Solver *solver)
{
    return solver->is_abstract;
}

WideInt solver_value(Solver *solver, Term x)
{
    Terms *t = solver->lowering.terms;
    WideInt value = {0};
    uint32_t width = MIN(term_width(t, x), MAX_INT_BITS);
    solver->lowering.ranges = NULL;
    for (uint32_t at = 0; at < width; at += 64) {
        Term word = term_extract(t, x, at, MIN(width - at, 64));
        value.words[at / 64] = (uint64_t)valuation_get(&solver->model, word);
    }
    return value;
}

const char *solver_version(void)
{
    return Z3_get_full_version();
}
