#include "fuzz/campaign/writeup.h"

#include "host/json.h"
#include "host/markup.h"

#include <string.h>

enum { MOST_QUOTED_BYTES = 16 << 10, LEAST_FENCE = 3 };

static const char *after_comments(const char *text)
{
    while ((*text == ';' || *text == '\n') && strchr(text, '\n'))
        text = strchr(text, '\n') + 1;
    return text;
}

void writeup_listing(const Finding *finding, Text *listing, Text *witness)
{
    const Text *source = finding_smallest(finding);
    /* An input that took a process down has no header, and is not read: the reader may have
     * crashed. */
    Failure failure = {0};
    Module *m = failure_read_case(&failure, source);
    if (m)
        print_module(listing, m);
    else
        text_add(listing, after_comments(text_string(source)));
    failure_describe_witness(witness, &failure, m);
    module_free(m);
    failure_free(&failure);
}

void writeup_baselines(Text *out, const json_t *record)
{
    const json_t *baselines = json_object_get(record, "baselines");
    for (size_t i = 0; i < json_array_size(baselines); i++) {
        const json_t *baseline = json_array_get(baselines, i);
        text_format(out, "%s: %s (%s)\n",
                    json_is_true(json_object_get(baseline, "fails")) ? "fails too"
                                                                     : "does not fail",
                    json_string_at(baseline, "command"), json_string_at(baseline, "version"));
    }
}

/* All that is not ours stands in a block, whose fence is longer than any run of backticks in it. */
static void add_block(Text *out, const char *heading, const char *language, const char *text)
{
    if (!*text)
        return;
    size_t fence = LEAST_FENCE;
    for (const char *c = text; (c = strchr(c, '`')); c += strspn(c, "`"))
        fence = MAX(fence, strspn(c, "`") + 1);
    Text ticks = {0}, body = {0};
    while (ticks.length < fence)
        text_add_char(&ticks, '`');
    terminal_escape(&body, text);
    bool is_cut = body.length > MOST_QUOTED_BYTES;
    text_truncate(&body, MOST_QUOTED_BYTES);
    text_format(out, "\n%s%s\n\n%s%s\n%s%s%s\n", heading, is_cut ? " (the start alone):" : ":",
                ticks.bytes, language, body.bytes, body.bytes[body.length - 1] == '\n' ? "" : "\n",
                ticks.bytes);
    text_free(&ticks);
    text_free(&body);
}

static void add_field(Text *out, const char *label, const json_t *object, const char *key)
{
    if (*json_string_at(object, key))
        text_format(out, "%-10s%s\n", label, json_string_at(object, key));
}

static void add_command(Text *out, const json_t *record)
{
    CompilerCommands commands = finding_commands(record);
    Text command = {0};
    for (Stage stage = 0; stage < COMPILER_STAGES; stage++)
        if (commands.stages[stage])
            text_format(&command, "%s | %s", command.length ? "" : "cat input.ll",
                        commands.stages[stage]);
    add_block(out, "Command", "sh", command.length ? command.bytes : "assay diff input.ll");
    text_free(&command);
}

static void add_witness(Text *out, const json_t *failure, const Text *witness)
{
    Text run = {0};
    if (*json_string_at(failure, "function"))
        text_format(&run, "@%s\n%s", json_string_at(failure, "function"), text_string(witness));
    add_field(&run, "expected:", failure, "expected");
    add_field(&run, "actual:", failure, "actual");
    add_block(out, "Counterexample", "", text_string(&run));
    text_free(&run);
}

static void add_context(Text *out, const json_t *record)
{
    Text baselines = {0}, original = {0};
    writeup_baselines(&baselines, record);
    add_block(out, "Other versions", "", text_string(&baselines));
    const json_t *shows = json_object_get(record, "original_command_shows_it");
    if (shows && !commands_are_equal(finding_commands(record), finding_original_commands(record))) {
        commands_print_options(&original, finding_original_commands(record));
        add_block(out,
                  json_is_true(shows)
                      ? "It was found under this, which also shows it"
                      : "It was found under this, which hides it in so small a file",
                  "", text_string(&original) + (original.length > 0));
    }
    text_free(&baselines);
    text_free(&original);
}

void writeup_markdown(Text *out, const Finding *finding)
{
    const json_t *record = finding->record, *failure = finding_failure(record);
    const char *signature = json_string_at(record, "signature");
    text_format(out, "# %s", json_string_at(failure, "kind"));
    if (*signature && !signature[strcspn(signature, "`\n")])
        text_format(out, ": `%s`", signature);
    text_add_char(out, '\n');
    Text facts = {0}, listing = {0}, witness = {0};
    add_field(&facts, "failure:", failure, "detail");
    add_field(&facts, "blame:", record, "blame");
    add_field(&facts, "version:", record, "tool_version");
    add_block(out, "Summary", "", text_string(&facts));
    add_command(out, record);
    /* The tool must be able to read it, so this is the file in its own dialect. */
    const char *input = text_string(finding_smallest(finding));
    bool is_ours = !commands_are_given(finding_commands(record));
    add_block(out, "`input.ll`", "llvm", is_ours ? input : after_comments(input));
    add_block(out, "Output", "llvm", json_string_at(json_object_get(record, "evidence"), "after"));
    writeup_listing(finding, &listing, &witness);
    add_witness(out, failure, &witness);
    add_block(out, "For alive-tv or `assay validate`", "llvm",
              text_string(&finding->files[FILE_PAIR]));
    add_block(out, "A program that shows it", "c", text_string(&finding->files[FILE_DRIVER]));
    add_block(out, "Standard error", "",
              json_string_at(json_object_get(record, "evidence"), "messages"));
    add_context(out, record);
    text_free(&facts);
    text_free(&listing);
    text_free(&witness);
}
