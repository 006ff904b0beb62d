#include "cli/output.h"

#include "host/file.h"
#include "host/json.h"
#include "host/markup.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool output_write(const char *path, const void *bytes, size_t length)
{
    bool is_standard = !path || !strcmp(path, "-");
    /* The path may be another name for standard output. */
    bool flushed = !fflush(stdout);
    if (is_standard ? flushed && file_write_descriptor(STDOUT_FILENO, bytes, length)
                    : file_write(path, bytes, length))
        return true;
    report_error("cannot write %s: %s", is_standard ? "to standard output" : path, strerror(errno));
    return false;
}

bool output_overwrites(const char *path, const Arguments *arguments)
{
    struct stat output, input;
    if (!path || strcmp(path, "-") == 0 || stat(path, &output) != 0 || !S_ISREG(output.st_mode))
        return false;
    for (int i = 0; i < arguments->operand_count; i++) {
        const char *operand = arguments->operands[i];
        if ((strcmp(operand, "-") == 0 ? fstat(STDIN_FILENO, &input) : stat(operand, &input)) ==
                0 &&
            input.st_dev == output.st_dev && input.st_ino == output.st_ino)
            return report_error("the output would overwrite the input, %s", path);
    }
    return false;
}

void output_json(json_t *object)
{
    json_dumpf(object, stdout, JSON_REAL_PRECISION(6));
    putchar('\n');
    fflush(stdout);
    json_decref(object);
}

static bool wants_colour(FILE *stream)
{
    const char *no_colour = getenv("NO_COLOR");
    return isatty(fileno(stream)) && (!no_colour || !*no_colour);
}

static void print_verdict(FILE *stream, const char *name, const char *verdict, ExitCode code,
                          const char *detail)
{
    enum { RED = 31, GREEN = 32, YELLOW = 33 };
    Text line = {0};
    terminal_escape(&line, name);
    if (wants_colour(stream))
        text_format(&line, ": \033[%dm%s\033[0m",
                    code == EXIT_OK        ? GREEN
                    : code == EXIT_FINDING ? RED
                                           : YELLOW,
                    verdict);
    else
        text_format(&line, ": %s", verdict);

    Text shown = {0};
    terminal_escape(&shown, detail);
    for (const char *rest = text_string(&shown); *rest; rest += *rest == '\n') {
        int length = (int)strcspn(rest, "\n");
        text_format(&line, "\n  %.*s", length, rest);
        rest += length;
    }
    fprintf(stream, "%s\n", line.bytes);
    fflush(stream);
    text_free(&shown);
    text_free(&line);
}

static void add_junit_case(Verdicts *verdicts, const char *name, const char *verdict, ExitCode code,
                           const char *detail)
{
    static const char *const elements[] = {
        [EXIT_FINDING] = "failure", [EXIT_BAD_INPUT] = "error", [EXIT_NO_VERDICT] = "skipped"};
    Text *cases = &verdicts->junit_cases;
    text_format(cases, "  <testcase classname=\"%s\" name=\"", verdicts->suite);
    markup_escape(cases, name);
    if (code == EXIT_OK) {
        text_add(cases, "\"/>\n");
        return;
    }
    text_format(cases, "\"><%s message=\"%s\">", elements[code], verdict);
    markup_escape(cases, detail);
    text_format(cases, "</%s></testcase>\n", elements[code]);
}

void verdicts_record(Verdicts *verdicts, const char *name, const char *verdict, ExitCode code,
                     const char *detail)
{
    verdicts->exit_code = exit_code_worst(verdicts->exit_code, code);
    verdicts->counts[code]++;
    if (verdicts->junit_path)
        add_junit_case(verdicts, name, verdict, code, detail ? detail : "");
}

void verdicts_add(Verdicts *verdicts, const char *name, const char *verdict, ExitCode code,
                  const char *detail, json_t *fields)
{
    verdicts_record(verdicts, name, verdict, code, detail);
    if (verdicts->json) {
        json_t *line = json_pack("{s:o, s:s}", "name", json_c_string(name), "verdict", verdict);
        if (detail && *detail)
            json_object_set_new(line, "detail", json_c_string(detail));
        json_object_update(line, fields);
        output_json(line);
    } else {
        print_verdict(verdicts->on_standard_error ? stderr : stdout, name, verdict, code,
                      detail ? detail : "");
    }
    json_decref(fields);
}

static bool write_junit(const Verdicts *verdicts)
{
    const uint32_t *counts = verdicts->counts;
    Text xml = {0};
    text_format(
        &xml,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<testsuite name=\"%s\" tests=\"%u\" failures=\"%u\" errors=\"%u\" skipped=\"%u\">\n"
        "%s</testsuite>\n",
        verdicts->suite,
        counts[EXIT_OK] + counts[EXIT_FINDING] + counts[EXIT_BAD_INPUT] + counts[EXIT_NO_VERDICT],
        counts[EXIT_FINDING], counts[EXIT_BAD_INPUT], counts[EXIT_NO_VERDICT],
        text_string(&verdicts->junit_cases));
    bool written = output_write(verdicts->junit_path, xml.bytes, xml.length);
    text_free(&xml);
    return written;
}

ExitCode verdicts_finish(Verdicts *verdicts)
{
    if (verdicts->junit_path && !write_junit(verdicts))
        verdicts->exit_code = exit_code_worst(verdicts->exit_code, EXIT_BAD_INPUT);
    text_free(&verdicts->junit_cases);
    return verdicts->exit_code;
}
