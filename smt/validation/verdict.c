/* The words for a proof's verdicts, which the validator and the rule prover share. */
#include "smt/validation/validate.h"

const char *proof_verdict_text(ProofVerdict verdict)
{
    static const char *const words[PROOF_VERDICT_COUNT] = {"proved", "bounded", "refuted",
                                                           "unknown", "unsupported"};
    return words[verdict];
}
