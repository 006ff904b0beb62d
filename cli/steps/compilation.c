#include "cli/steps/compilation.h"

#include "cli/input.h"
#include "cli/pairing.h"
#include "cli/steps/follow.h"
#include "host/json.h"
#include "host/process.h"
#include "host/run_lines.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { LOG_PIECE_BYTES = 1 << 16 };

#define COMPILE_SECONDS 1200.0
#define TEST_SECONDS 60.0

static void refuse(const StepOptions *options, const char *path, const char *why)
{
    options->sink.take(options->sink.user, record_new(path, PROOF_UNSUPPORTED, why));
}

/* Logs */

static bool read_piece(FILE *file, Text *piece)
{
    text_reserve(piece, LOG_PIECE_BYTES);
    piece->length = fread(piece->bytes, 1, LOG_PIECE_BYTES, file);
    piece->bytes[piece->length] = '\0';
    return piece->length != 0;
}

/* A pipe cannot be looked into and then read again. */
bool compilation_is_log(const char *path)
{
    struct stat status;
    FILE *file = !input_is_c(path) && !stat(path, &status) && S_ISREG(status.st_mode)
                     ? fopen(path, "rbe")
                     : NULL;
    Text piece = {0};
    bool is_log = file && read_piece(file, &piece) && dumps_occur_in(&piece);
    if (file)
        fclose(file);
    text_free(&piece);
    return is_log;
}

static void validate_log(FILE *file, size_t size, const char *path, const StepOptions *options)
{
    Steps steps;
    steps_start(&steps, options, NEWEST_DIALECT);
    DumpReader reader = {steps_take_dump, NULL, &steps};
    Text piece = {0};
    for (size_t done = 0; file && read_piece(file, &piece); done += piece.length) {
        dumps_feed(&reader, piece.bytes, piece.length);
        if (options->progress)
            options->progress(options->sink.user, (double)done / (double)MAX(size, done + 1));
    }
    bool is_cut = reader.state == DUMP_IN_FUNCTION;
    if (!is_cut)
        dumps_end(&reader);
    if (!file || ferror(file))
        steps_abandon(&steps, record_new(path, PROOF_UNSUPPORTED, strerror(errno)));
    else if (is_cut)
        steps_abandon(&steps,
                      record_new(path, PROOF_UNSUPPORTED, "the log ends within a function"));
    else if (strstr(text_string(&reader.messages), "Stack dump:"))
        steps_abandon(&steps, record_of_failure(path, FAILURE_CRASH, "the log ends in a crash"));
    else if (!steps.comparisons && (!steps.current.text || reader.passes < 2))
        steps_abandon(&steps, record_new(path, PROOF_UNSUPPORTED,
                                         "the log has no two dumps to compare; make it with "
                                         "-print-changed -print-module-scope"));
    steps_finish(&steps);
    dumps_free(&reader);
    text_free(&piece);
    if (file)
        fclose(file);
}

/* Sources */

static void validate_own(Input *input, const StepOptions *options)
{
    const char *path = input->path;
    if (dumps_occur_in(&input->source)) {
        validate_log(fmemopen(input->source.bytes, input->source.length, "rb"),
                     input->source.length, path, options);
    } else if (input_read(input)) {
        Steps steps;
        steps_start(&steps, options, NEWEST_DIALECT);
        steps_run_own(&steps, input->module, &input->source);
        steps_finish(&steps);
    } else {
        refuse(options, path, last_reported_error());
    }
}

static void follow_on_ir(const Tracer *tracer, const Text *ir, const char *path,
                         const StepOptions *options)
{
    follow(&(Invocation){tracer, {0}, ir, path, COMPILE_SECONDS}, options);
}

static void validate_source(Input *input, const char *path, const Tracer *tracer,
                            const StepOptions *options)
{
    if (tracer->takes_ir) {
        if (input_make_ir(input))
            follow_on_ir(tracer, &input->source, input->path, options);
        else
            refuse(options, input->path, last_reported_error());
        return;
    }
    Words words = {0}, given = tracer->kind == TRACER_CLANG ? input_clang_options() : (Words){0};
    for (uint32_t i = 0; i < given.count; i++)
        ARENA_PUSH(&input->arena, &words, given.items[i]);
    bool is_piped = !strcmp(path, "-");
    if (is_piped && tracer->kind == TRACER_CLANG)
        ARENA_PUSH(&input->arena, &words, "-xir");
    ARENA_PUSH(
        &input->arena, &words,
        arena_format(&input->arena, "%s%s", !is_piped && strchr("-@", *path) ? "./" : "", path));
    follow(&(Invocation){tracer, words, is_piped ? &input->source : NULL, input->path,
                         COMPILE_SECONDS},
           options);
}

/* Tests */

typedef struct RunLine {
    const StepOptions *options;
    Text text;
} RunLine;

static void add_run_line(void *user, json_t *record)
{
    const RunLine *line = user;
    json_object_set_new(record, "run", json_c_string(line->text.bytes));
    line->options->sink.take(line->options->sink.user, record);
}

static void validate_test(Input *input, const Tracer *tracer, const StepOptions *options)
{
    RunLines lines = run_lines_for_opt(&input->arena, text_string(&input->source));
    if (!lines.count)
        refuse(options, input->path, "it has no RUN line that runs opt on this file alone");
    for (uint32_t i = 0; i < lines.count; i++) {
        RunLine line = {options};
        text_add(&line.text, "opt");
        for (uint32_t k = 0; k < lines.items[i].count; k++)
            text_format(&line.text, " %s", lines.items[i].items[k]);
        StepOptions labelled = *options;
        labelled.sink = (RecordSink){add_run_line, &line};
        labelled.progress = NULL;
        follow(&(Invocation){tracer, lines.items[i], &input->source, input->path, TEST_SECONDS},
               &labelled);
        text_free(&line.text);
    }
}

/* Database entries */

/* The entry's own compiler, if that is a clang. */
static bool open_clang(Tracer *tracer, Arena *arena, const Compilation *entry)
{
    const char *programs[] = {entry->compiler, clang_program(arena)};
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        Text command = {0};
        shell_quote(&command, programs[i]);
        bool is_open = tracer_open(tracer, arena, arena_format(arena, "%s", command.bytes));
        text_free(&command);
        if (!is_open || tracer->kind != TRACER_CLANG)
            continue;
        if (i)
            fprintf(stderr, "assay: %s is not clang, so %s takes its place\n", programs[0],
                    programs[i]);
        return true;
    }
    return false;
}

static void validate_entry_with_opt(const Compilation *entry, const Tracer *clang,
                                    const Tracer *opt, const StepOptions *options)
{
    Text command = tracer_command(clang, entry->flags, (Words){0}, options->scratch);
    text_add(&command, " -Xclang -disable-llvm-passes -Xclang -disable-O0-optnone");
    ProcessResult result;
    if (process_run_shell(command.bytes, NULL, COMPILE_SECONDS, &result))
        follow_on_ir(opt, &result.output, entry->path, options);
    else
        refuse(options, entry->path, result.errors.bytes);
    process_result_free(&result);
    text_free(&command);
}

static void validate_entry(const Compilation *entry, const Tracer *optimizer,
                           const StepOptions *options)
{
    Arena arena = {0};
    Tracer clang;
    if (optimizer && !optimizer->takes_ir)
        follow(&(Invocation){optimizer, entry->flags, NULL, entry->path, COMPILE_SECONDS}, options);
    else if (!open_clang(&clang, &arena, entry))
        refuse(options, entry->path, "there is no clang on PATH");
    else if (optimizer)
        validate_entry_with_opt(entry, &clang, optimizer, options);
    else
        follow(&(Invocation){&clang, entry->flags, NULL, entry->path, COMPILE_SECONDS}, options);
    arena_free(&arena);
}

void compilation_validate(const Compilation *compilation, CompilationMethod method,
                          const StepOptions *options)
{
    const char *path = compilation->path;
    Input input = {0};
    struct stat status;
    if (compilation->compiler)
        validate_entry(compilation, method.optimizer, options);
    else if (!method.optimizer && compilation_is_log(path) && !stat(path, &status))
        validate_log(fopen(path, "rbe"), (size_t)status.st_size, path, options);
    else if (!input_load_text(&input, path))
        refuse(options, path, last_reported_error());
    else if (!method.optimizer)
        validate_own(&input, options);
    else if (method.uses_run_lines)
        validate_test(&input, method.optimizer, options);
    else
        validate_source(&input, path, method.optimizer, options);
    input_free(&input);
}
