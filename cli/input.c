#include "cli/input.h"

#include "cli/command.h"
#include "host/file.h"
#include "host/process.h"
#include "optimizer/ir/text/read.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { TOOL_NOT_FOUND = 127, LONG_TEXT_BYTES = 16 << 20 };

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

/* Replaces the input's text by what the tool prints. */
static bool convert(Input *input, const char *const *argv, const char *package)
{
    ProcessResult result;
    bool converted = process_run(argv, &input->source, 0, &result);
    if (converted) {
        Text original = input->source;
        input->source = result.output;
        result.output = original;
    } else if (result.end == PROCESS_EXITED && result.code == TOOL_NOT_FOUND) {
        report_error("reading %s needs %s on PATH; install the package '%s'", input->path, argv[0],
                     package);
    } else {
        fputs(result.errors.bytes, stderr);
        report_error("%s could not turn %s into IR", argv[0], input->path);
    }
    process_result_free(&result);
    return converted;
}

/* Unoptimized, but with the attributes and lifetime markers that clang gives its own optimizer. */
static bool compile_c(Input *input)
{
    Text path = {0};
    text_format(&path, "%s%s", input->path[0] == '-' || input->path[0] == '@' ? "./" : "",
                input->path);
    const char *argv[] = {"clang",
                          "-O2",
                          "-Xclang",
                          "-disable-llvm-passes",
                          "-ffp-contract=off",
                          "-S",
                          "-emit-llvm",
                          "-o",
                          "-",
                          path.bytes,
                          NULL};
    bool compiled = convert(input, argv, "clang");
    text_free(&path);
    return compiled;
}

static bool make_text(Input *input)
{
    static const char bitcode_magic[] = "BC\xc0\xde";
    const char *extension = strrchr(input->path, '.');
    if (extension && !strcmp(extension, ".c"))
        return compile_c(input);
    if (!strncmp(input->source.bytes, bitcode_magic, strlen(bitcode_magic)))
        return convert(input, (const char *[]){"llvm-dis", NULL}, "llvm");
    return true;
}

bool input_load(Input *input, const char *path)
{
    if (!input_load_text(input, path))
        return false;
    if (make_text(input)) {
        Diagnostic error;
        input->module = read_module_in_place(&input->source, &error);
        if (input->module)
            return true;
        input_report(input, &error);
    }
    input_free(input);
    return false;
}

void input_report(const Input *input, const Diagnostic *error)
{
    Text message = {0};
    diagnostic_render(&message, error, input->path, input->source.bytes, input->source.length);
    fputs(message.bytes, stderr);
    text_free(&message);
}

bool input_report_unsupported(const Input *input)
{
    bool any = false;
    EACH_SYMBOL (id, input->module) {
        const Symbol *symbol = module_symbol(input->module, id);
        if (!symbol->unsupported || !symbol->verbatim_defines)
            continue;
        Diagnostic error;
        diagnose(&error, symbol->line, 0, "@%.100s is unsupported: %s", symbol->name,
                 symbol->unsupported);
        input_report(input, &error);
        any = true;
    }
    return any;
}

void input_drop_long_text(Input *input)
{
    if (input->source.length > LONG_TEXT_BYTES)
        text_free(&input->source);
}

void input_free(Input *input)
{
    module_free(input->module);
    input->module = NULL;
    text_free(&input->source);
}
