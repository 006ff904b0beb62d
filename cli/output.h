/* Where a command's results go. */
#ifndef ASSAY_CLI_OUTPUT_H
#define ASSAY_CLI_OUTPUT_H

#include "cli/command.h"
#include "optimizer/support/text.h"
#include "smt/validation/validate.h"

#include <jansson.h>

/* To `path` whole or not at all; NULL and `-` are standard output. Reports a failure. */
bool output_write(const char *path, const void *bytes, size_t length);

/* True, after reporting it, if `path` is the file of one of the operands. */
bool output_overwrites(const char *path, const Arguments *arguments);

/* One line of JSON Lines on standard output. Releases `object`. */
void output_json(json_t *object);

static inline ExitCode exit_code_of_proof(ProofVerdict verdict)
{
    return verdict == PROOF_PROVED        ? EXIT_OK
           : verdict == PROOF_REFUTED     ? EXIT_FINDING
           : verdict == PROOF_UNSUPPORTED ? EXIT_BAD_INPUT
                                          : EXIT_NO_VERDICT;
}

/* Prints the verdicts of diff, validate and prove as text or JSON Lines, keeps the exit code
 * that they add up to, and writes them as JUnit XML at the end. Set the first four fields. */
typedef struct Verdicts {
    const char *suite;
    bool json;
    const char *junit_path; /* or NULL */
    bool on_standard_error; /* for text, when standard output has another use */
    ExitCode exit_code;
    uint32_t counts[EXIT_NO_VERDICT + 1]; /* by exit code */
    Text junit_cases;
} Verdicts;

/* `detail` may be NULL or span lines. `fields`, if not NULL, joins the JSON line and is released.
 */
void verdicts_add(Verdicts *verdicts, const char *name, const char *verdict, ExitCode code,
                  const char *detail, json_t *fields);
/* The same without printing anything. */
void verdicts_record(Verdicts *verdicts, const char *name, const char *verdict, ExitCode code,
                     const char *detail);
ExitCode verdicts_finish(Verdicts *verdicts);

#endif
