/* The options that choose the compiler under test. */
#ifndef ASSAY_CLI_COMPILER_OPTIONS_H
#define ASSAY_CLI_COMPILER_OPTIONS_H

#include "cli/command.h"
#include "fuzz/compilers/compiler.h"

/* Rows of an option table. `offset` is that of a CompilerCommands in the settings. */
// clang-format off
#define COMPILER_OPTIONS(offset) \
    {"optimizer", OPTION_STRING, (offset) + offsetof(CompilerCommands, stages[STAGE_OPTIMIZER]), \
     "CMD", "test this shell command, from IR to IR, instead of our compiler"}, \
    {"backend", OPTION_STRING, (offset) + offsetof(CompilerCommands, stages[STAGE_BACKEND]), \
     "CMD", "test this shell command, from IR to an ELF object, such as llc"}
// clang-format on

#endif
