/* Proves rewrite rules: wherever the left side matches and the conditions hold, the right side
 * refines it. docs/rules.md says what that takes on trust. */
#ifndef ASSAY_SMT_RULE_PROOFS_PROVE_H
#define ASSAY_SMT_RULE_PROOFS_PROVE_H

#include "optimizer/rules/language/parse.h"
#include "smt/validation/validate.h"

typedef struct ProveOptions {
    bool common_types; /* of the stated types, only i1, i8, i16, i32, i64, floats and pointers */
    double seconds;    /* of CPU time for each query */
    SolverOptions solver;
} ProveOptions;

typedef struct RuleProof {
    /* PROOF_UNSUPPORTED is for a rule that can never match. */
    ProofVerdict verdict;
    uint32_t cases;      /* forms, times types, times kinds of edge */
    bool left_out_types; /* it states types that `common_types` skipped */
    Text detail;         /* the counterexample, or why there is no proof */
} RuleProof;

/* `forms` are all those of one rule. Any number of threads may call this at once. */
RuleProof prove_rule(const RuleForm *forms, uint32_t count, const ProveOptions *options);

#endif
