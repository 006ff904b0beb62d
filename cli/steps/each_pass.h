/* `assay validate` under --each-pass, -p and --run-lines, and on saved logs. */
#ifndef ASSAY_CLI_STEPS_EACH_PASS_H
#define ASSAY_CLI_STEPS_EACH_PASS_H

#include "cli/proofs.h"
#include "cli/selection.h"

typedef struct EachPassSettings {
    const char *optimizer;
    const char *build; /* of the compilation database */
    const char *html;
    bool shows_steps;
    bool uses_run_lines;
} EachPassSettings;

/* The verdicts go to `proofs`. What it returns is for trouble beside them, which it reports. */
ExitCode validate_each_pass(Proofs *proofs, const EachPassSettings *settings, Words files,
                            Selection selection);

#endif
