#include "cli/steps/database.h"

#include "cli/command.h"
#include "host/file.h"
#include "optimizer/ir/text/read.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static const char *copy_string(Arena *arena, const json_t *string)
{
    return json_is_string(string) ? arena_format(arena, "%s", json_string_value(string)) : NULL;
}

static const char *within(Arena *arena, const char *directory, const char *path)
{
    return *path == '/' ? path : arena_format(arena, "%s/%s", directory, path);
}

static Words words_of_entry(Arena *arena, const json_t *entry)
{
    Words words = {0};
    const json_t *arguments = json_object_get(entry, "arguments");
    for (size_t i = 0; json_is_string(json_array_get(arguments, i)); i++)
        ARENA_PUSH(arena, &words, copy_string(arena, json_array_get(arguments, i)));
    const char *command = arguments ? NULL : json_string_value(json_object_get(entry, "command"));
    bool is_operator = false;
    for (const char *word;
         command && (word = shell_next_word(arena, &command, &is_operator)) && !is_operator;)
        ARENA_PUSH(arena, &words, word);
    return words;
}

static bool is_launcher(const char *word)
{
    static const char *const launchers[] = {"ccache", "sccache", "distcc", "icecc"};
    const char *base = basename(word);
    for (size_t i = 0; i < COUNT_OF(launchers); i++)
        if (!strcmp(base, launchers[i]))
            return true;
    return false;
}

/* How many words, from this one on, would write into the build, stop at a warning or only add debug
 * information. */
static uint32_t dropped_words(const char *word)
{
    static const char *const with_value[] = {
        "-o", "-MF", "-MT", "-MQ", "--output", "-MJ", "--serialize-diagnostics"};
    static const char *const prefixes[] = {"-M",
                                           "-o",
                                           "--output=",
                                           "-Wp,-M",
                                           "-save-temps",
                                           "-Werror",
                                           "-ftime-trace",
                                           "-fstack-usage",
                                           "-fsave-optimization-record"};
    for (size_t i = 0; i < COUNT_OF(with_value); i++)
        if (!strcmp(word, with_value[i]))
            return 2;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (word_starts_with(word, prefixes[i]))
            return 1;
    return !strcmp(word, "-c");
}

/* Clang looks for a file of options before it heeds -working-directory. */
static Words flags_for_clang(Arena *arena, Words words, uint32_t first, const char *directory)
{
    Words flags = {0};
    ARENA_PUSH(arena, &flags, arena_format(arena, "-working-directory=%s", directory));
    for (uint32_t i = first; i < words.count; i += MAX(dropped_words(words.items[i]), 1)) {
        const char *word = words.items[i];
        if (*word == '@')
            word = arena_format(arena, "@%s", within(arena, directory, word + 1));
        if (!dropped_words(word))
            ARENA_PUSH(arena, &flags, word);
    }
    ARENA_PUSH(arena, &flags, "-g0");
    ARENA_PUSH(arena, &flags, "-w");
    return flags;
}

static bool read_entry(Arena *arena, const json_t *object, Compilation *entry)
{
    const char *directory = copy_string(arena, json_object_get(object, "directory"));
    const char *file = copy_string(arena, json_object_get(object, "file"));
    Words words = words_of_entry(arena, object);
    uint32_t first = words.count && is_launcher(words.items[0]);
    if (!directory || !file || first >= words.count)
        return false;
    const char *compiler = words.items[first];
    *entry = (Compilation){within(arena, directory, file),
                           strchr(compiler, '/') ? within(arena, directory, compiler) : compiler,
                           flags_for_clang(arena, words, first + 1, directory)};
    return true;
}

static bool is_assembly(const char *path)
{
    const char *extension = strrchr(path, '.');
    return extension && (!strcasecmp(extension, ".s") || !strcmp(extension, ".asm"));
}

/* Either the same file, or the end of its path. */
static bool names_file(const char *given, const char *path)
{
    struct stat a, b;
    if (!stat(given, &a) && !stat(path, &b))
        return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
    size_t length = strlen(path), tail = strlen(given);
    return tail < length && path[length - tail - 1] == '/' && !strcmp(path + length - tail, given);
}

static bool select_entries(Arena *arena, const char *path, const json_t *list, Words files,
                           Compilations *entries)
{
    bool *is_found = ARENA_ARRAY(arena, bool, files.count + 1);
    for (size_t i = 0; i < json_array_size(list); i++) {
        Compilation entry;
        if (!read_entry(arena, json_array_get(list, i), &entry))
            return !report_error("%s: entry %zu lacks its directory, file or command", path, i + 1);
        bool is_wanted = !files.count && !is_assembly(entry.path);
        for (uint32_t k = 0; k < files.count; k++)
            if (names_file(files.items[k], entry.path))
                is_wanted = is_found[k] = true;
        if (is_wanted)
            ARENA_PUSH(arena, entries, entry);
    }
    for (uint32_t k = 0; k < files.count; k++)
        if (!is_found[k])
            return !report_error("%s has no entry for %s", path, files.items[k]);
    return entries->count || !report_error("%s lists nothing to compile", path);
}

bool database_read(Arena *arena, const char *build, Words files, Compilations *entries)
{
    struct stat status;
    const char *path = !stat(build, &status) && S_ISDIR(status.st_mode)
                           ? within(arena, build, "compile_commands.json")
                           : build;
    Text text = {0};
    if (!file_read(path, MAX_SOURCE_BYTES, &text)) {
        report_error("cannot read %s: %s", path, strerror(errno));
        text_free(&text);
        return false;
    }
    size_t start =
        word_starts_with(text_string(&text), BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    json_error_t error;
    json_t *list = json_loadb(text_string(&text) + start, text.length - start, 0, &error);
    if (!list)
        report_error("%s:%d:%d: %s", path, error.line, error.column, error.text);
    bool is_read = list && select_entries(arena, path, list, files, entries);
    json_decref(list);
    text_free(&text);
    return is_read;
}
