/* Finds LLVM's tools, and knows which options are meant for clang. */
#ifndef ASSAY_CLI_CLANG_H
#define ASSAY_CLI_CLANG_H

#include "host/words.h"

/* $ASSAY_CLANG; or else `clang` if it is on PATH; or else the newest `clang-N`. */
const char *clang_program(Arena *arena);
/* `tool` and each `tool-N` that is on PATH, the highest N first and `tool` last. */
Words llvm_tool_versions(Arena *arena, const char *tool);

/* How many of the `count` words make up an option for C input, such as -I DIR or -DNAME: 0 if the
 * first starts none, and 2 even if the value is missing. */
int clang_option_length(char *const *words, int count);

/* Drops the action and the output of a `clang -cc1` job, so that it prints unoptimized IR. */
Words clang_job_for_ir(Arena *arena, Words job);
/* The commands that `clang -###` has listed in `text`. Its other lines are left in `notes`. */
typedef VEC(Words) ClangJobs;
ClangJobs clang_parse_jobs(Arena *arena, const char *text, Words *notes);

#endif
