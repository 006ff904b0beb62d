/* The query is lowered afresh in a context of its own, because a Z3 solver that has run prints its
 * assertions as it has preprocessed them. A file is named by its contents, so concurrent proofs can
 * share a folder. */
#include "smt/solving/dump.h"

#include "host/file.h"
#include "smt/solving/lower.h"

#include <ctype.h>
#include <inttypes.h>

enum { MAX_NAME = 100 };

static void add_assertions(Text *out, Terms *t, const Query *query, IdList asserted)
{
    Z3_config config = Z3_mk_config();
    Z3_context z3 = Z3_mk_context(config);
    Z3_del_config(config);
    /* Z3's other solvers rewrite what they are told. */
    Z3_solver solver = z3_solver_from_tactic(z3, "skip");
    Z3_solver_inc_ref(z3, solver);
    Lowering l = {t, z3, query->encoding, solver, query->hidden};
    for (uint32_t i = 0; i < asserted.count; i++)
        Z3_solver_assert(z3, solver, lower_quantified(&l, asserted.items[i], query));
    text_add(out, Z3_solver_to_string(z3, solver));
    Z3_solver_dec_ref(z3, solver);
    Z3_del_context(z3);
    idmap_free(&l.index);
    VEC_FREE(&l.items);
}

bool dump_query(const SolverSession *session, Terms *t, const Query *query, IdList asserted,
                Answer answer)
{
    static const char *const statuses[] = {[ANSWER_UNSATISFIABLE] = "unsat",
                                           [ANSWER_SATISFIABLE] = "sat",
                                           [ANSWER_UNKNOWN] = "unknown"};
    Text text = {0}, path = {0};
    text_format(&text, "(set-info :status %s)\n", statuses[answer]);
    add_assertions(&text, t, query, asserted);
    text_add(&text,
             query->encoding == ENCODING_INTEGERS ? "(check-sat-using smt)\n" : "(check-sat)\n");
    text_format(&path, "%s/", session->options.dump_folder);
    for (size_t i = 0; session->name[i] && i < MAX_NAME; i++)
        text_add_char(&path, isalnum((unsigned char)session->name[i]) ? session->name[i] : '_');
    text_format(&path, ".%016" PRIx64 ".smt2", hash_bytes(text.bytes, text.length));
    bool is_written = file_write(path.bytes, text.bytes, text.length);
    text_free(&text);
    text_free(&path);
    return is_written;
}
