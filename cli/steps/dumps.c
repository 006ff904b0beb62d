#include "cli/steps/dumps.h"

#include <string.h>

enum { MAX_MESSAGE_BYTES = 4096 };

static const char *after_prefix(const char *line, const char *prefix)
{
    return strncmp(line, prefix, strlen(prefix)) ? NULL : line + strlen(prefix);
}

/* What follows "*** IR ". Some versions make the banner a comment, and machine code has a "#". */
static const char *banner_of(const char *line)
{
    return after_prefix(line + ((*line == ';' || *line == '#') && line[1] == ' ' ? 2 : 0),
                        "*** IR ");
}

bool dumps_occur_in(const Text *text)
{
    for (const char *line = text_string(text); line; line = strchr(line, '\n')) {
        line += *line == '\n';
        if (banner_of(line))
            return true;
        if (after_prefix(line, "define "))
            break;
    }
    return false;
}

static bool starts_ir_line(const char *line)
{
    static const char *const words[] = {"define ", "declare ",         "attributes #", "target ",
                                        "module ", "source_filename ", "uselistorder"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (after_prefix(line, words[i]))
            return true;
    return strchr("\n;@%$!^", *line) != NULL;
}

static void add_pass_name(Text *out, const char *name)
{
    static const char *const ends[] = {" on ", " invalidated", " ***"};
    /* -print-after-pass-number puts the number first. */
    size_t digits = strspn(name, "0123456789");
    name += digits && name[digits] == '-' ? digits + 1 : 0;
    size_t length = strcspn(name, "\n");
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        const char *end = strstr(name, ends[i]);
        length = end ? MIN(length, (size_t)(end - name)) : length;
    }
    text_append(out, name, length);
}

bool dumps_is_pass_manager(const char *name)
{
    return strstr(name, "PassManager<") || strstr(name, "PassAdaptor");
}

static void note_unprinted(DumpReader *reader, const char *name)
{
    if (dumps_is_pass_manager(name))
        return;
    add_pass_name(&reader->unprinted, name);
    text_add_char(&reader->unprinted, '+');
}

static void close_dump(DumpReader *reader)
{
    Dump *dump = &reader->dump;
    bool was_open = reader->state != DUMP_NONE;
    reader->state = DUMP_NONE;
    if (!was_open || !dump->text.length)
        return;
    if (dump->pass.length) {
        text_add(&reader->unprinted, dump->pass.bytes);
        text_truncate(&dump->pass, 0);
        text_add(&dump->pass, reader->unprinted.bytes);
    }
    text_truncate(&reader->unprinted, 0);
    if (reader->take)
        reader->take(reader->user, dump);
}

static void open_dump(DumpReader *reader, const char *prefix, bool is_interprocedural)
{
    Dump *dump = &reader->dump;
    text_truncate(&dump->text, 0);
    text_truncate(&dump->pass, 0);
    text_add(&dump->pass, prefix);
    dump->is_module = false;
    dump->is_interprocedural = is_interprocedural;
    reader->state = DUMP_AT_TOP_LEVEL;
}

static void read_banner(DumpReader *reader, const char *banner)
{
    close_dump(reader);
    reader->passes++;
    const char *after = after_prefix(banner, "Dump After ");
    const char *before = after_prefix(banner, "Dump Before ");
    if (strstr(banner, " invalidated ***")) {
        note_unprinted(reader, banner + strlen("Pass "));
        return;
    }
    if ((!after && !before && !after_prefix(banner, "Dump At Start")) ||
        strstr(banner, " omitted because no change ***") || strstr(banner, " filtered out ***"))
        return;
    open_dump(reader, before ? "before " : "",
              before || strstr(banner, " on [module]") || strstr(banner, " on ("));
    if (after || before)
        add_pass_name(&reader->dump.pass, after ? after : before);
}

static void read_top_level_line(DumpReader *reader, const char *line, size_t length)
{
    Dump *dump = &reader->dump;
    if (after_prefix(line, "; Preheader:") || after_prefix(line, "; Loop:")) {
        note_unprinted(reader, text_string(&dump->pass));
        reader->state = DUMP_NONE;
        return;
    }
    dump->is_module |= after_prefix(line, "; ModuleID = ") != NULL;
    if (after_prefix(line, "define "))
        reader->state = DUMP_IN_FUNCTION;
    if (dump->text.length || *line != '\n')
        text_append(&dump->text, line, length);
}

static void read_line(DumpReader *reader, Text *text)
{
    if (text->length > 1 && text->bytes[text->length - 2] == '\r') {
        text->bytes[text->length - 2] = '\n';
        text_truncate(text, text->length - 1);
    }
    const char *line = text->bytes, *banner = banner_of(line);
    bool is_numbering = after_prefix(line, " Running pass ");
    if ((banner || is_numbering) && reader->announce)
        reader->announce(reader->user, line);
    /* A module without a banner is the compiler's output, in a log of both streams. */
    if (after_prefix(line, "; ModuleID = ") &&
        (reader->state == DUMP_NONE || reader->dump.text.length)) {
        close_dump(reader);
        open_dump(reader, OUTPUT_STEP, true);
    }
    if (is_numbering || (banner && *line == '#')) {
        close_dump(reader);
    } else if (banner) {
        read_banner(reader, banner);
    } else if (reader->state == DUMP_IN_FUNCTION) {
        text_append(&reader->dump.text, line, text->length);
        reader->state = *line == '}' ? DUMP_AT_TOP_LEVEL : DUMP_IN_FUNCTION;
    } else if (reader->state == DUMP_AT_TOP_LEVEL && starts_ir_line(line)) {
        read_top_level_line(reader, line, text->length);
    } else {
        close_dump(reader);
        if (reader->messages.length < MAX_MESSAGE_BYTES && *line != '\n')
            text_append(&reader->messages, line, MIN(text->length, MAX_MESSAGE_BYTES));
    }
    text_truncate(text, 0);
}

void dumps_feed(DumpReader *reader, const char *bytes, size_t length)
{
    for (const char *end = bytes + length; bytes < end;) {
        const char *newline = memchr(bytes, '\n', (size_t)(end - bytes));
        const char *next = newline ? newline + 1 : end;
        text_append(&reader->line, bytes, (size_t)(next - bytes));
        if (newline)
            read_line(reader, &reader->line);
        bytes = next;
    }
}

void dumps_end(DumpReader *reader)
{
    if (reader->line.length)
        dumps_feed(reader, "\n", 1);
    close_dump(reader);
}

void dumps_free(DumpReader *reader)
{
    text_free(&reader->dump.text);
    text_free(&reader->dump.pass);
    text_free(&reader->line);
    text_free(&reader->unprinted);
    text_free(&reader->messages);
}
