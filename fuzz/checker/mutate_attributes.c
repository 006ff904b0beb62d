/* Attributes and metadata are written into the text, and the reader decides whether they may stand
 * there. So this knows how a payload is spelled, and nothing of how it is kept. */
#include "fuzz/checker/mutate.h"

#include <fnmatch.h>

enum { TRIES = 10, MOST_SPELLINGS = 6 };

/* A `%` stands for the type that the attribute is on. */
static const struct {
    const char *name;
    const char *payloads[MOST_SPELLINGS];
} spellings[] = {
    {"align", {" 2", " 4", " 16", "!{i64 4}", "!{i64 16}"}},
    {"range", {"(% 0, 2)", "(% 1, 0)", "(% -8, 100)", "!{% 0, % 2}", "!{% 1, % 0}"}},
    {"nofpclass", {"(nan)", "(inf)", "(nzero)", "(sub zero)"}},
    {"memory",
     {"(none)", "(read)", "(write)", "(argmem: readwrite)", "(argmem: read)",
      "(readwrite, argmem: none)"}},
    {"captures",
     {"(none)", "(address)", "(ret: address, provenance)", "(address, read_provenance)"}},
    {"initializes", {"((0, 1))", "((0, 4))", "((4, 8))"}},
    {"allockind", {"(\"alloc,uninitialized\")", "(\"alloc,zeroed\")", "(\"free\")"}},
    {"tbaa", {"!9002", "!9004", "!9006"}},
    {"tbaa.struct", {"!{i64 0, i64 4, !9004}"}},
    {"alias.scope", {"!{!9011}", "!{!9012}"}},
    {"noalias", {"", "!{!9011}", "!{!9012}"}},
    {"denormal-fp-math*",
     {"\"preserve-sign,preserve-sign\"", "\"positive-zero,ieee\"", "\"dynamic,positive-zero\""}},
    {NULL, {"", "(4)", "(i32)", "!{}", "!{i64 4}", "\"true\""}},
};

static const char nodes[] = "!9000 = !{!\"types\"}\n"
                            "!9001 = !{!\"char\", !9000, i64 0}\n"
                            "!9002 = !{!9001, !9001, i64 0}\n"
                            "!9003 = !{!\"int\", !9001, i64 0}\n"
                            "!9004 = !{!9003, !9003, i64 0}\n"
                            "!9005 = !{!\"long\", !9001, i64 0}\n"
                            "!9006 = !{!9005, !9005, i64 0}\n"
                            "!9010 = !{!\"domain\"}\n"
                            "!9011 = !{!\"first\", !9010}\n"
                            "!9012 = !{!\"second\", !9010}\n";

typedef enum Place { ON_VALUE, ON_POINTER, ON_FUNCTION, ON_INSTRUCTION } Place;

typedef struct Position {
    const char *at;
    const char *type; /* of the value there */
    Place place;
} Position;

typedef VEC(Position) Positions;

/* The first of `stops` that is outside all brackets, or a bracket that closes none. */
static const char *scan(const char *at, const char *stops)
{
    for (int depth = 0; *at && *at != '\n' && (depth || !strchr(stops, *at)); at++)
        if ((depth += (strchr("([{<", *at) != NULL) - (strchr(")]}>", *at) != NULL)) < 0)
            break;
    return at;
}

static Position on_value(const char *at, const char *type)
{
    return (Position){at, type, strncmp(type, "ptr", strlen("ptr")) ? ON_VALUE : ON_POINTER};
}

/* Around the name of a function that is defined, declared or called. */
static void add_signature(Positions *all, const char *line, const char *name)
{
    const char *result = line, *at = name + strcspn(name, "(\n");
    for (const char *next = line; (next = scan(next, " ") + 1) < name;)
        result = next;
    if (*at != '(')
        return;
    VEC_PUSH(all, on_value(result - 1, result));
    do {
        at += 1 + (at[1] == ' ');
        if (*at != ')')
            VEC_PUSH(all, on_value(scan(at, " ,"), at));
    } while (*(at = scan(at, ",")) == ',');
    VEC_PUSH(all, (Position){at + (*at == ')'), result, ON_FUNCTION});
}

static const char *find_in_line(const char *line, const char *end, const char *word)
{
    return memmem(line, (size_t)(end - line), word, strlen(word));
}

static Positions list_positions(const char *text)
{
    Positions all = {0};
    for (const char *line = text, *end; (end = strchr(line, '\n')); line = end + 1) {
        const char *name = find_in_line(line, end, " @"), *load = find_in_line(line, end, "load ");
        bool calls = find_in_line(line, end, "call ") || find_in_line(line, end, "invoke ");
        if (name && (calls || *line == 'd'))
            add_signature(&all, line, name + 1);
        if (load || calls || find_in_line(line, end, "store ") || find_in_line(line, end, " br "))
            VEC_PUSH(&all, (Position){end, load ? load + strlen("load ") : "i32 ", ON_INSTRUCTION});
    }
    return all;
}

static bool is_on_instructions(const AttrInfo *row)
{
    return row->syntax == SYNTAX_METADATA || row->syntax == SYNTAX_LOOP_PROPERTY;
}

/* The table does not say where a word belongs. One that is not named here may go anywhere. */
static bool may_stand(const AttrInfo *row, Place place)
{
    AttrBits of_functions = ATTR_NORETURN | ATTR_WILLRETURN | ATTR_MUSTPROGRESS | ATTR_NOUNWIND |
                            ATTR_NORECURSE | ATTR_NOSYNC | ATTR_SPECULATABLE | ATTR_RETURNS_TWICE |
                            ATTR_NULL_POINTER_IS_VALID | ATTR_NOBUILTIN;
    AttrBits of_values = ATTR_NOUNDEF | ATTR_ZEROEXT | ATTR_SIGNEXT | ATTR_RETURNED;
    AttrBits of_pointers = ATTR_NONNULL | ATTR_NOALIAS | ATTR_BYVAL | ATTR_SRET | ATTR_WRITABLE;
    if (is_on_instructions(row) || place == ON_INSTRUCTION)
        return is_on_instructions(row) && place == ON_INSTRUCTION;
    if (row->bit & of_functions || row->syntax == SYNTAX_STRING || row->payload == PAYLOAD_MEMORY ||
        row->payload == PAYLOAD_OLD_MEMORY)
        return place == ON_FUNCTION;
    if (row->bit & of_values || row->payload == PAYLOAD_RANGE || row->payload == PAYLOAD_CLASSES)
        return place != ON_FUNCTION;
    if (row->bit & of_pointers || row->payload == PAYLOAD_BYTES || row->payload == PAYLOAD_ALIGN)
        return place == ON_POINTER;
    return place != ON_VALUE;
}

/* Mostly one that is modelled. */
static const AttrInfo *some_row(Random *random)
{
    AttrSupport support = random_percent(random, 85) ? SUPPORT_MODELLED : SUPPORT_KEPT;
    for (;;) {
        const AttrInfo *row = &attr_table[1 + random_below(random, ATTRIBUTE_KIND_COUNT - 1)];
        if (row->class & ATTR_CLASSES_MEANING && row->support == support &&
            row->syntax != SYNTAX_MODULE_FLAG)
            return row;
    }
}

static bool suits(const AttrInfo *row, const char *payload)
{
    return payload && (*payload == '!') == (row->syntax == SYNTAX_METADATA) &&
           (*payload == '"') == (row->syntax == SYNTAX_STRING);
}

static const char *some_payload(const AttrInfo *row, Random *random)
{
    size_t i = 0;
    while (spellings[i].name && fnmatch(spellings[i].name, row->text, 0) != 0)
        i++;
    for (uint32_t n = 0; row->payload != PAYLOAD_NONE && n < 4 * MOST_SPELLINGS; n++) {
        const char *payload = spellings[i].payloads[random_below(random, MOST_SPELLINGS)];
        if (suits(row, payload))
            return payload;
    }
    return "";
}

static void spell(Text *out, const AttrInfo *row, const char *payload, const char *type)
{
    switch (row->syntax) {
    case SYNTAX_STRING: text_format(out, " \"%s\"=", row->text); break;
    case SYNTAX_METADATA: text_format(out, ", !%s ", row->text); break;
    case SYNTAX_LOOP_PROPERTY: text_add(out, ", !llvm.loop !9020"); return;
    default: text_format(out, " %s", row->text);
    }
    for (; *payload; payload++)
        if (*payload == '%')
            text_append(out, type, (size_t)(scan(type, " ,") - type));
        else
            text_add_char(out, *payload);
}

/* At one position, or at several, since tags and scopes mean something only in pairs. */
static void write_mutant(Text *out, const Text *module, Positions all, const AttrInfo *row,
                         Random *random)
{
    const char *copied = module->bytes;
    uint32_t chosen = random_below(random, all.count);
    uint32_t others = row->payload == PAYLOAD_NODE ? 50 : 0;
    for (uint32_t i = 0; i < all.count; i++) {
        Position position = all.items[i];
        if (position.at < copied || (i != chosen && !random_percent(random, others)))
            continue;
        text_append(out, copied, (size_t)(position.at - copied));
        spell(out, row, some_payload(row, random), position.type);
        copied = position.at;
    }
    text_add(out, copied);
    if (is_on_instructions(row))
        text_format(out, "%s!9020 = distinct !{!9020, !{!\"%s\"}}\n", nodes, row->text);
}

bool mutate_attributes(Text *module, Random *random)
{
    Positions all = list_positions(module->bytes);
    const AttrInfo *row = some_row(random);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < all.count; i++)
        if (may_stand(row, all.items[i].place))
            all.items[kept++] = all.items[i];
    all.count = kept;
    bool is_made = false;
    for (uint32_t i = 0; all.count && i < TRIES && !is_made; i++) {
        Text mutant = {0};
        write_mutant(&mutant, module, all, row, random);
        is_made = replace_if_valid(module, &mutant);
        text_free(&mutant);
    }
    VEC_FREE(&all);
    return is_made;
}
