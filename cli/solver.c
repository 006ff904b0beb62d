#include "cli/solver.h"

#include "cli/command.h"
#include "host/file.h"

#include <errno.h>
#include <string.h>

bool solver_settings_start(const SolverSettings *settings)
{
    if (!settings->dump_folder || directory_create(settings->dump_folder))
        return true;
    report_error("cannot create %s: %s", settings->dump_folder, strerror(errno));
    return false;
}
