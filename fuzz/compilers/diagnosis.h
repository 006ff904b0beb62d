/* What the end of a tool's process means. */
#ifndef ASSAY_COMPILERS_DIAGNOSIS_H
#define ASSAY_COMPILERS_DIAGNOSIS_H

#include "fuzz/compilers/tool.h"
#include "host/process.h"

/* Unless the tool succeeded, appends one line to `detail`, in which `role` names the tool. */
ToolEnd diagnose_tool(const char *role, const ProcessResult *result, Text *detail);

#endif
