#include "reference-interp/values/outcome.h"

#include <string.h>

enum { MOST_OUTPUT_SHOWN = 60 };

void outcome_reset(Outcome *outcome)
{
    arena_reset(&outcome->arena);
    text_truncate(&outcome->output, 0);
    text_truncate(&outcome->errors, 0);
    text_truncate(&outcome->files, 0);
    *outcome = (Outcome){.arena = outcome->arena,
                         .output = outcome->output,
                         .errors = outcome->errors,
                         .files = outcome->files};
}

void outcome_free(Outcome *outcome)
{
    arena_free(&outcome->arena);
    text_free(&outcome->output);
    text_free(&outcome->errors);
    text_free(&outcome->files);
    *outcome = (Outcome){0};
}

const Event *outcome_side_exit(const Outcome *outcome)
{
    for (uint32_t i = outcome->events.count; i-- > 0;)
        if (outcome->events.items[i].kind == EVENT_SIDE_EXIT)
            return &outcome->events.items[i];
    return NULL;
}

void output_describe(Text *out, const char *bytes, size_t length)
{
    text_add_char(out, '"');
    for (size_t i = 0; i < MIN(length, MOST_OUTPUT_SHOWN); i++) {
        unsigned char c = (unsigned char)bytes[i];
        if (c == '\n')
            text_add(out, "\\n");
        else if (c < ' ' || c > '~' || c == '"' || c == '\\')
            text_format(out, "\\%02X", c);
        else
            text_add_char(out, (char)c);
    }
    text_add(out, length > MOST_OUTPUT_SHOWN ? "\"..." : "\"");
}

static bool name_input_pointer(Text *out, const Scalar *pointer, const void *context)
{
    const ObjectList *objects = &((const Outcome *)context)->objects;
    uint64_t address = pointer->bits.words[0];
    for (uint32_t i = 0; i < objects->count; i++) {
        const OutcomeObject *object = &objects->items[i];
        if (pointer->object ? pointer->object == i + 1 : address - object->address < object->size) {
            text_add(out, "ptr ");
            place_describe(out, object->global, i + 1, address - object->address);
            return true;
        }
    }
    return false;
}

void outcome_describe_datum(Text *out, const Outcome *outcome, Datum datum)
{
    datum_describe_in(out, datum, name_input_pointer, outcome);
}

static void describe_end(Text *out, const Outcome *outcome)
{
    static const char *const words[] = {[END_ABORTED] = "aborts",
                                        [END_UNWOUND] = "unwinds",
                                        [END_UNDEFINED] = "undefined behaviour",
                                        [END_DIVERGED] = "never ends",
                                        [END_LIMIT] = "stops at a limit",
                                        [END_UNSUPPORTED] = "unsupported"};
    if (outcome->end == END_RETURNED) {
        text_add(out, "returns ");
        outcome_describe_datum(out, outcome, outcome->result);
    } else if (outcome->end == END_EXITED) {
        text_format(out, "exits with %d", outcome->exit_code);
    } else {
        text_add(out, outcome->concrete && outcome->end == END_UNDEFINED ? "crashes"
                                                                         : words[outcome->end]);
        if (outcome->line)
            text_format(out, " at line %u", outcome->line);
        if (outcome->function)
            text_format(out, " in @%s", outcome->function);
        text_format(out, ": %s", outcome->reason);
    }
    PoisonSource source = outcome->poison_source;
    if (source.what) {
        text_format(out, ", which arose from the %s", source.what);
        if (source.line)
            text_format(out, " at line %u", source.line);
        text_format(out, " in @%s", source.function);
    }
}

void outcome_describe(Text *out, const Outcome *outcome)
{
    size_t start = out->length;
    describe_end(out, outcome);
    const Event *exit = outcome_side_exit(outcome);
    if (exit) {
        text_format(out, ", after side exit %u with ", exit->exit);
        outcome_describe_datum(out, outcome, exit->arguments);
    }
    if (outcome->output.length) {
        text_add(out, ", having printed ");
        output_describe(out, outcome->output.bytes, outcome->output.length);
    }
    /* Names and reasons can hold any of the user's text. */
    for (size_t i = start; i < out->length; i++)
        if ((unsigned char)out->bytes[i] < ' ')
            out->bytes[i] = ' ';
}

void outcome_describe_stand_ins(Text *out, const Outcome *outcome)
{
    const char *lead = outcome->stand_ins.count == 1 ? "a stand-in for" : "stand-ins for";
    for (uint32_t i = 0; i < outcome->stand_ins.count; i++)
        text_format(out, "%s @%s", i ? "," : lead, outcome->stand_ins.items[i].name);
}
