#include "cli/clang.h"

#include "optimizer/support/text.h"

#include <string.h>

enum { OLDEST_LLVM = 14, NEWEST_LLVM_SOUGHT = 40 };

Words llvm_tool_versions(Arena *arena, const char *tool)
{
    Words found = {0};
    for (int version = NEWEST_LLVM_SOUGHT; version >= OLDEST_LLVM; version--) {
        const char *name = arena_format(arena, "%s-%d", tool, version);
        if (program_path(arena, name))
            ARENA_PUSH(arena, &found, name);
    }
    if (!found.count || program_path(arena, tool))
        ARENA_PUSH(arena, &found, tool);
    return found;
}

const char *clang_program(Arena *arena)
{
    const char *chosen = getenv("ASSAY_CLANG");
    if (chosen && *chosen)
        return chosen;
    return program_path(arena, "clang") ? "clang" : llvm_tool_versions(arena, "clang").items[0];
}

int clang_option_length(char *const *words, int count)
{
    static const char *const with_values[] = {
        "-I",      "-D",         "-U",        "-include",  "-imacros", "-isystem",
        "-iquote", "-idirafter", "-isysroot", "--sysroot", "-Xclang",
    };
    static const char *const prefixes[] = {"-f", "-m", "-W", "-g", "-std=", "-pedantic"};
    static const char *const flags[] = {"-w", "-ansi", "-pthread", "-nostdinc", "-undef"};
    if (count == 0)
        return 0;
    for (size_t i = 0; i < COUNT_OF(with_values); i++)
        if (word_starts_with(words[0], with_values[i]))
            return strcmp(words[0], with_values[i]) ? 1 : 2;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (word_starts_with(words[0], prefixes[i]))
            return 1;
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (!strcmp(words[0], flags[i]))
            return 1;
    return 0;
}

Words clang_job_for_ir(Arena *arena, Words job)
{
    static const char *const added[] = {"-emit-llvm", "-disable-llvm-passes", "-o", "-"};
    Words words = {0};
    for (uint32_t i = 0; i < job.count; i++) {
        if (!strcmp(job.items[i], "-o"))
            i++;
        else if (word_starts_with(job.items[i], "-debug-info-kind="))
            ARENA_PUSH(arena, &words, "-debug-info-kind=line-tables-only");
        else if (strcmp(job.items[i], "-emit-obj") != 0 && strcmp(job.items[i], "-S") != 0)
            ARENA_PUSH(arena, &words, job.items[i]);
    }
    for (size_t i = 0; i < COUNT_OF(added); i++)
        ARENA_PUSH(arena, &words, added[i]);
    return words;
}

/* Each word is in double quotes, with backslash escapes, and may span lines. */
static Words parse_job(Arena *arena, const char **cursor)
{
    Words job = {0};
    Text word = {0};
    const char *c = *cursor;
    while (word_starts_with(c, " \"")) {
        for (c += 2; *c && *c != '"'; c++) {
            c += *c == '\\' && c[1];
            text_add_char(&word, *c);
        }
        c += *c == '"';
        ARENA_PUSH(arena, &job, arena_string(arena, text_string(&word), word.length));
        text_truncate(&word, 0);
    }
    text_free(&word);
    *cursor = c;
    return job;
}

ClangJobs clang_parse_jobs(Arena *arena, const char *text, Words *notes)
{
    ClangJobs jobs = {0};
    for (const char *line = text; *line; line += *line == '\n') {
        if (word_starts_with(line, " \""))
            ARENA_PUSH(arena, &jobs, parse_job(arena, &line));
        else
            ARENA_PUSH(arena, notes, arena_string(arena, line, strcspn(line, "\n")));
        line += strcspn(line, "\n");
    }
    return jobs;
}
