#include "cli/input.h"

#include "cli/c_position.h"
#include "cli/command.h"
#include "host/file.h"
#include "host/process.h"
#include "optimizer/backend/code_memory.h"
#include "optimizer/ir/text/read.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { TOOL_NOT_FOUND = 127, LONG_TEXT_BYTES = 16 << 20 };

/* From the command line, for every C file that this process loads. */
static Words clang_options;

bool input_load_text(Input *input, const char *path)
{
    bool is_standard = !strcmp(path, "-");
    *input = (Input){.path = is_standard ? "<stdin>" : path};
    if (is_standard ? file_read_descriptor(STDIN_FILENO, MAX_SOURCE_BYTES, &input->source)
                    : file_read(path, MAX_SOURCE_BYTES, &input->source))
        return true;
    if (errno == EFBIG)
        report_error("%s is larger than the limit of %d bytes", input->path, MAX_SOURCE_BYTES);
    else
        report_error("cannot read %s: %s", input->path, strerror(errno));
    input_free(input);
    return false;
}

static bool is_missing(const ProcessResult *result)
{
    return result->end == PROCESS_EXITED && result->code == TOOL_NOT_FOUND;
}

/* Replaces the input's text by what the tool has printed, or reports why it failed. */
static bool take_output(Input *input, ProcessResult *result, const char *tool, const char *package)
{
    bool succeeded = result->end == PROCESS_EXITED && result->code == 0;
    fputs(result->errors.bytes, stderr);
    if (succeeded) {
        text_free(&input->source);
        input->source = result->output;
        result->output = (Text){0};
    } else if (is_missing(result)) {
        report_error("reading %s needs %s on PATH; install the package '%s'", input->path, tool,
                     package ? package : "clang");
    } else if (package || result->end != PROCESS_EXITED) {
        report_error("%s could not turn %s into IR", tool, input->path);
    }
    process_result_free(result);
    return succeeded;
}

static bool run_front_end(Input *input, bool shows_warnings)
{
    ProcessResult result;
    if (process_run(words_argv(&input->arena, input->front_end), &input->standard_input, 0,
                    &result) &&
        !shows_warnings)
        text_truncate(&result.errors, 0);
    return take_output(input, &result, input->front_end.items[0], shows_warnings ? NULL : "clang");
}

/* Unoptimized, but with the attributes and lifetime markers that clang gives its own optimizer. */
static bool translate_c(Input *input, Architecture target)
{
    static const char *const fixed[] = {
        "-O2", "-Xclang", "-disable-llvm-passes", "-ffp-contract=off", "-S", "-emit-llvm",
        "-o",  "-",
    };
    Arena *arena = &input->arena;
    Words *words = &input->front_end;
    ARENA_PUSH(arena, words, clang_program(arena));
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        ARENA_PUSH(arena, words, fixed[i]);
    if (target != ARCH_UNSTATED && target != HOST_ARCHITECTURE)
        ARENA_PUSH(arena, words,
                   target == ARCH_AARCH64 ? "--target=aarch64-linux-gnu"
                                          : "--target=x86_64-linux-gnu");
    for (uint32_t i = 0; i < clang_options.count; i++)
        ARENA_PUSH(arena, words, clang_options.items[i]);
    bool looks_like_option = input->path[0] == '-' || input->path[0] == '@';
    ARENA_PUSH(arena, words,
               arena_format(arena, "%s%s", looks_like_option ? "./" : "", input->path));
    return run_front_end(input, false);
}

/* A newer llvm-dis reads all older bitcode, but the one without a number may be newer still. */
static bool disassemble_bitcode(Input *input)
{
    Words tools = llvm_tool_versions(&input->arena, "llvm-dis");
    ProcessResult newest, plain;
    if (!process_run((const char *[]){tools.items[0], NULL}, &input->source, 0, &newest) &&
        tools.count > 1) {
        if (process_run((const char *[]){VEC_LAST(&tools), NULL}, &input->source, 0, &plain)) {
            process_result_free(&newest);
            newest = plain;
        } else {
            process_result_free(&plain);
        }
    }
    return take_output(input, &newest, tools.items[0], "llvm");
}

bool input_is_c(const char *path)
{
    static const char *const extensions[] = {".c", ".cc", ".cpp", ".cxx"};
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < COUNT_OF(extensions); i++)
        if (!strcmp(extension, extensions[i]))
            return true;
    return false;
}

static bool make_text(Input *input, Architecture target)
{
    static const char bitcode_magic[] = "BC\xc0\xde";
    if (input_is_c(input->path))
        return translate_c(input, target);
    return !word_starts_with(input->source.bytes, bitcode_magic) || disassemble_bitcode(input);
}

static bool read_text(Input *input, ReadPurpose purpose, bool has_text)
{
    if (has_text) {
        Diagnostic error;
        input->module = read_module_in_place(&input->source, purpose, &error);
        if (input->module)
            return true;
        input_report(input, &error);
    }
    input_free(input);
    return false;
}

void input_add_clang_option(const char *word)
{
    VEC_PUSH(&clang_options, word);
}

Words input_clang_options(void)
{
    return clang_options;
}

bool input_make_ir(Input *input)
{
    return make_text(input, ARCH_UNSTATED);
}

bool input_read(Input *input)
{
    return read_text(input, READ_TO_CHECK, input_make_ir(input));
}

bool input_load_for(Input *input, const char *path, Architecture target)
{
    return input_load_text(input, path) &&
           read_text(input, READ_TO_COMPILE, make_text(input, target));
}

bool input_load(Input *input, const char *path)
{
    return input_load_text(input, path) && input_read(input);
}

bool input_load_job(Input *input, Words job)
{
    const char *path = VEC_LAST(&job);
    *input = (Input){.path = path};
    if (!strcmp(path, "-")) {
        if (!input_load_text(input, path))
            return false;
        input->standard_input = input->source;
        input->source = (Text){0};
    }
    input->front_end = clang_job_for_ir(&input->arena, job);
    return read_text(input, READ_TO_COMPILE, run_front_end(input, true));
}

/* The same C again, with debug information. Empty if that fails. */
static Text translate_annotated(const Input *input)
{
    Arena arena = {0};
    Words words = {0};
    for (uint32_t i = 0; i < input->front_end.count; i++)
        ARENA_PUSH(&arena, &words, input->front_end.items[i]);
    ARENA_PUSH(&arena, &words, words_contain(words, "-cc1") ? "-debug-info-kind=limited" : "-g");
    ProcessResult result;
    process_run(words_argv(&arena, words), &input->standard_input, 0, &result);
    text_free(&result.errors);
    arena_free(&arena);
    return result.output;
}

/* A line of the IR would mean nothing to someone who has written C. */
static void render_in_c(Text *out, const Input *input, Diagnostic error, Text *annotated)
{
    if (error.line && !annotated->bytes)
        *annotated = translate_annotated(input);
    Arena arena = {0};
    Text source = {0};
    CPosition at;
    if (!error.line ||
        !c_position_find(&arena, text_string(&input->source), error.line, annotated->bytes, &at))
        at = (CPosition){input->path};
    error.line = at.line;
    error.column = at.column;
    if (at.line && !file_read(at.path, MAX_SOURCE_BYTES, &source))
        at.path = arena_format(&arena, "%s:%u:%u", at.path, at.line, MAX(at.column, 1));
    diagnostic_render(out, &error, at.path, source.bytes, source.length);
    text_free(&source);
    arena_free(&arena);
}

/* `annotated` starts empty, and serves all reports on one input. */
static void report(const Input *input, const Diagnostic *error, Text *annotated)
{
    Text message = {0};
    if (input->front_end.count)
        render_in_c(&message, input, *error, annotated);
    else
        diagnostic_render(&message, error, input->path, input->source.bytes, input->source.length);
    report_rendered_error(message.bytes);
    text_free(&message);
}

void input_report(const Input *input, const Diagnostic *error)
{
    Text annotated = {0};
    report(input, error, &annotated);
    text_free(&annotated);
}

bool input_report_unsupported(const Input *input)
{
    bool any = false;
    Text annotated = {0};
    EACH_SYMBOL (id, input->module) {
        const Symbol *symbol = module_symbol(input->module, id);
        if (!symbol->unsupported || !symbol->verbatim_defines)
            continue;
        Diagnostic error;
        diagnose(&error, symbol->line, 0, "@%.100s is unsupported: %s", symbol->name,
                 symbol->unsupported);
        report(input, &error, &annotated);
        any = true;
    }
    text_free(&annotated);
    return any;
}

void input_drop_long_text(Input *input)
{
    if (input->source.length > LONG_TEXT_BYTES && !input->front_end.count)
        text_free(&input->source);
}

void input_free(Input *input)
{
    module_free(input->module);
    input->module = NULL;
    input->front_end = (Words){0};
    text_free(&input->source);
    text_free(&input->standard_input);
    arena_free(&input->arena);
}
