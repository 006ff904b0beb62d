/* `assay validate` under --target and --backend. */
#ifndef ASSAY_CLI_MACHINE_PROOFS_H
#define ASSAY_CLI_MACHINE_PROOFS_H

#include "cli/proofs.h"
#include "cli/selection.h"

typedef struct MachineSettings {
    Words targets;
    const char *backend;
} MachineSettings;

static inline bool machine_code_is_wanted(const MachineSettings *settings)
{
    return settings->targets.count || settings->backend;
}

/* False if they are bad, which it reports. `optimizer` may be NULL. */
bool machine_settings_check(const MachineSettings *settings, const char *optimizer);
/* The verdicts go to `proofs`. What it returns is for trouble beside them, which it reports. */
ExitCode validate_machine_code_of(Proofs *proofs, const MachineSettings *settings,
                                  const char *optimizer, Words files, Selection selection);

#endif
