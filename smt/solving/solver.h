/* Asks CaDiCaL or Z3 whether a formula can be true. Each query has caps on time and memory; an
 * error inside Z3 is an unknown answer. Only a crash needs a separate process. */
#ifndef ASSAY_SMT_SOLVING_SOLVER_H
#define ASSAY_SMT_SOLVING_SOLVER_H

#include "smt/solving/options.h"
#include "smt/terms/term.h"

typedef enum Answer { ANSWER_UNSATISFIABLE, ANSWER_SATISFIABLE, ANSWER_UNKNOWN } Answer;

typedef enum Encoding {
    /* Each of the others in turn, as far as it suits the formula, with growing shares of the time.
     */
    ENCODING_ANY,
    /* Products, quotients and float arithmetic are unknown functions. A model is checked
     * against the exact meaning, and the answer is unknown if it fails. */
    ENCODING_ABSTRACT,
    /* The same as gates for CaDiCaL, which is far quicker to start than Z3. */
    ENCODING_CIRCUIT,
    ENCODING_WHOLE_CIRCUIT, /* with products and quotients too */
    ENCODING_BITS,
    /* Integers modulo 2^width, which settle products and quotients where bits stall. */
    ENCODING_INTEGERS,
} Encoding;

enum { DEFAULT_SOLVER_MEGABYTES = 2048 };

typedef struct Query {
    Term formula;
    /* Variables for all of whose values the formula must hold, such as the source's choices.
     * The others are what the solver looks for. */
    const Term *universal;
    uint32_t universal_count;
    Encoding encoding;
    double seconds;             /* of this thread's CPU time */
    uint32_t megabytes;         /* 0 for the default */
    bool accept_abstract_model; /* a model of the encoding will do, though it may be wrong */
    /* If not NULL, ENCODING_CIRCUIT takes these terms for unknowns, and any model will do. */
    const IdMap *hidden;
    bool extends_last; /* the formula implies that of the last query, whose work may be reused */
} Query;

typedef struct Solver Solver;

/* What the solvers of one proof share. */
typedef struct SolverSession {
    SolverOptions options;
    const char *name; /* of what is being proved */
    Decider decider;
} SolverSession;

/* Terms that are simplified only if the options allow it. */
Terms *solver_terms_new(const SolverSession *session);
/* `session` outlives it, or is NULL for the defaults. */
Solver *solver_new(Terms *t, SolverSession *session);
void solver_free(Solver *solver);

/* That of Z3, which is a shared library and so can change without us. */
const char *solver_version(void);

Answer solver_check(Solver *solver, const Query *query);
/* Why the last answer was unknown: "timeout", "out of memory", or what Z3 said. */
const char *solver_reason(const Solver *solver);
/* After a satisfiable answer and until the next query: the value of any term, old or new, of at
 * most MAX_INT_BITS. What the formula left open is zero. */
WideInt solver_value(Solver *solver, Term x);

/* The model was accepted although it took some operation or hidden term for an unknown. */
bool solver_model_is_abstract(const Solver *solver);

static inline bool solver_holds(Solver *solver, Term condition)
{
    return solver_value(solver, condition).words[0] != 0;
}

#endif
