/* compile_commands.json, as CMake, Meson and Bear write it. */
#ifndef ASSAY_CLI_STEPS_DATABASE_H
#define ASSAY_CLI_STEPS_DATABASE_H

#include "cli/steps/compilation.h"

/* `build` is the file or its folder. Adds the entries for `files`, or all if there are none, less
 * those for assembly. False if it is bad or lacks a file, which it reports. */
bool database_read(Arena *arena, const char *build, Words files, Compilations *entries);

#endif
