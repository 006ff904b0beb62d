/* generate-matcher MATCHER.c SOURCES.c FILE.rules...
 *
 * Runs on the build machine. Besides the matcher it writes the rules' text into the second file,
 * so that `assay prove` proves the very text that was compiled. */
#include "optimizer/rules/generate/emit.h"

#include <stdio.h>
#include <string.h>

#define NOTICE "/* Generated from the rules files. Edit those instead. */\n"

static bool read_whole(const char *path, Text *text)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    for (int c; (c = getc(file)) != EOF;)
        text_add_char(text, (char)c);
    bool complete = !ferror(file);
    return fclose(file) == 0 && complete;
}

static bool write_whole(const char *path, const Text *text)
{
    FILE *file = fopen(path, "wb");
    bool written = file && fwrite(text->bytes, 1, text->length, file) == text->length;
    if (file && fclose(file) == 0 && written)
        return true;
    perror(path);
    remove(path);
    return false;
}

static void emit_source(Text *out, const char *path, const Text *source)
{
    const char *slash = strrchr(path, '/');
    text_format(out, "    {\"%s\", %zu, (const char[]){", slash ? slash + 1 : path, source->length);
    for (size_t i = 0; i < source->length; i++)
        text_format(out, "%s'\\x%02x',", i % 16 ? "" : "\n", (unsigned char)source->bytes[i]);
    text_add(out, "}},\n");
}

static bool add_file(RuleBook *book, Text *sources, const char *path)
{
    Text source = {0}, message = {0};
    Diagnostic error;
    bool added = read_whole(path, &source);
    if (!added) {
        perror(path);
    } else if (rules_parse(book, text_string(&source), source.length, &error)) {
        emit_source(sources, path, &source);
    } else {
        diagnostic_render(&message, &error, path, text_string(&source), source.length);
        fputs(message.bytes, stderr);
        added = false;
    }
    text_free(&source);
    text_free(&message);
    return added;
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        fputs("usage: generate-matcher MATCHER.c SOURCES.c FILE.rules...\n", stderr);
        return 2;
    }
    RuleBook book = {0};
    Text matcher = {0}, sources = {0};
    text_add(&sources, NOTICE "#include \"optimizer/rules/sources.h\"\n\n"
                              "const RuleSource rule_sources[] = {\n");
    bool done = true;
    for (int i = 3; done && i < argc; i++)
        done = add_file(&book, &sources, argv[i]);
    if (done) {
        text_format(&sources, "};\nconst size_t rule_source_count = %d;\n", argc - 3);
        text_add(&matcher, NOTICE "#include \"optimizer/rules/match.h\"\n\n");
        emit_rule_data(&matcher, &book);
        emit_matcher(&matcher, &book);
        done = write_whole(argv[1], &matcher) && write_whole(argv[2], &sources);
    }
    text_free(&matcher);
    text_free(&sources);
    rules_free(&book);
    return done ? 0 : 1;
}
