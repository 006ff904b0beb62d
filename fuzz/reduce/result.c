/* The file that a reduction leaves. */
#include "fuzz/reduce/reduce.h"

#include "host/words.h"
#include "optimizer/ir/text/read.h"

#include <string.h>

enum { LABEL_WIDTH = 10 };

/* Every line of `text` becomes a comment, so no text of the user's can end one. */
static void add_comment(Text *out, const char *label, const char *text)
{
    for (const char *line = text; *line; label = "") {
        size_t length = strcspn(line, "\r\n");
        text_format(out, "; %-*s%.*s\n", LABEL_WIDTH, label, (int)length, line);
        line += length + (line[length] != '\0');
    }
}

static void add_command(Text *out, const Reduction *reduction)
{
    Text command = {0};
    text_add(&command, "assay diff FILE");
    commands_print_options(&command, compiler_commands(&reduction->compiler));
    add_comment(out, "command:", command.bytes);
    text_free(&command);
}

static void add_failure(Text *out, const Reduction *reduction, const Text *listing)
{
    const Failure *failure = &reduction->failure;
    Text text = {0};
    failure_describe(&text, failure, NULL);
    text_truncate(&text, strcspn(text.bytes, "\n"));
    add_comment(out, "failure:", text.bytes);
    add_comment(out, "blame:", text_string(&reduction->blame.text));
    add_comment(out, "cause:", text_string(&reduction->cause));
    add_command(out, reduction);
    if (failure_has_witness(failure)) {
        /* Typed pointers are printed without the names of values. */
        Module *m = read_module(listing->bytes, listing->length, &(Diagnostic){0});
        text_truncate(&text, 0);
        text_format(&text, "@%s\n", failure->function.bytes);
        failure_describe_witness(&text, failure, m);
        module_free(m);
        add_comment(out, "input:", text.bytes);
    }
    add_comment(out, "expected:", text_string(&failure->expected));
    add_comment(out, "actual:", text_string(&failure->actual));
    add_comment(out, "code:", text_string(&reduction->blame.code));
    failure_print_header(out, failure);
    text_free(&text);
}

void reduction_print(Text *out, const Reduction *reduction, const char *script)
{
    /* A script may look for any text, so it gets none that it has not seen. */
    if (script) {
        print_module_for(out, reduction->module, reduction->dialect);
        return;
    }
    Text listing = {0};
    compiler_print(&reduction->compiler, &listing, reduction->module);
    add_failure(out, reduction, &listing);
    text_format(out, "\n%s", text_string(&listing));
    text_free(&listing);
}

/* The rest of the first line that has this label. */
static const char *read_comment(Arena *arena, const char *source, const char *label)
{
    const char *start = strstr(source, arena_format(arena, "; %-*s", LABEL_WIDTH, label));
    start = start ? start + strlen("; ") + LABEL_WIDTH : "";
    return arena_string(arena, start, strcspn(start, "\r\n"));
}

ReductionComments reduction_read_comments(Arena *arena, const char *source)
{
    ReductionComments comments = {read_comment(arena, source, "failure:"),
                                  read_comment(arena, source, "blame:"),
                                  read_comment(arena, source, "cause:")};
    const char *command = read_comment(arena, source, "command:");
    Words words = {0};
    bool is_operator;
    for (const char *word; (word = shell_next_word(arena, &command, &is_operator));)
        ARENA_PUSH(arena, &words, word);
    for (Stage stage = 0; stage < COMPILER_STAGES; stage++)
        comments.commands.stages[stage] =
            words_value(words, arena_format(arena, "--%s", stage_name(stage)));
    return comments;
}
