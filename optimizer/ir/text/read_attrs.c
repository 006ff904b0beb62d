/* Attributes, each as its row in attrs.def says. */
#include "optimizer/ir/text/reader.h"

enum { MAX_LISTED = 1 << 10 };

typedef enum Place { ON_RESULT, ON_PARAMETER, ON_FUNCTION, IN_GROUP } Place;

typedef struct AttrReader {
    Reader *r;
    Attrs *attrs;
    Place place;
    uint64_t *function_align;
    bool optnone;
    VEC(Attribute) listed;
} AttrReader;

static bool is_on_function(const AttrReader *a)
{
    return a->place == ON_FUNCTION || a->place == IN_GROUP;
}

static Arena *arena_of(const AttrReader *a)
{
    return a->place == IN_GROUP ? &a->r->arena : &a->r->body_arena;
}

/* As in LLVM, the last of one name counts. */
static void add_listed(AttrReader *a, Attribute attribute)
{
    for (uint32_t i = 0; i < a->listed.count; i++) {
        Attribute *earlier = &a->listed.items[i];
        if (earlier->kind == attribute.kind && !strcmp(earlier->name, attribute.name)) {
            *earlier = attribute;
            return;
        }
    }
    if (a->listed.count == MAX_LISTED)
        read_refuse(a->r, "more than %d attributes", MAX_LISTED);
    ARENA_PUSH(arena_of(a), &a->listed, attribute);
}

static const char *read_quoted(AttrReader *a)
{
    Reader *r = a->r;
    if (r->token.kind != TOKEN_STRING)
        read_expected(r, "a string");
    if (memchr(r->token.text, '\0', r->token.length))
        read_refuse(r, "an attribute that holds a zero byte");
    const char *text = arena_string(arena_of(a), r->token.text, r->token.length);
    lex(r);
    return text;
}

static void read_string_attribute(AttrReader *a)
{
    const char *name = read_quoted(a);
    AttrKind kind = attr_kind_named(SYNTAX_STRING, name, strlen(name));
    add_listed(a,
               (Attribute){kind, SYNTAX_STRING, name, accept(a->r, '=') ? read_quoted(a) : NULL});
}

/* Before memory(...), the words for parameters also described whole functions. */
static uint8_t denied_by(AttrBits bit)
{
    return bit == ATTR_READNONE    ? MEMORY_ALL
           : bit == ATTR_READONLY  ? MEMORY_WRITES
           : bit == ATTR_WRITEONLY ? MEMORY_READS
                                   : 0;
}

static void read_listed(AttrReader *a, AttrKind kind)
{
    Reader *r = a->r;
    Attribute attribute = attribute_of_kind(kind);
    if (attr_table[kind].payload == PAYLOAD_TEXT && r->token.kind == '(') {
        const char *start = r->next.at;
        lex_skip_brackets(r);
        attribute.value = arena_string(arena_of(a), start, (size_t)(r->previous_end - 1 - start));
    }
    if (kind == ATTRIBUTE_CAPTURES && !attribute.value)
        read_expected(r, "'('");
    if (kind == ATTRIBUTE_CAPTURES && !strcmp(attribute.value, "none"))
        a->attrs->bits |= ATTR_NOCAPTURE;
    else
        add_listed(a, attribute);
}

static uint32_t bits_named(const NamedBits *table, const Token *token)
{
    while (table->text && !token_is(token, table->text))
        table++;
    return table->bits;
}

static uint32_t read_memory_access(Reader *r)
{
    for (uint32_t access = 0; access < COUNT_OF(memory_access_words); access++)
        if (token_is(&r->token, memory_access_words[access]) && accept(r, TOKEN_WORD))
            return access * MEMORY_READS;
    read_expected(r, "none, read, write or readwrite");
}

/* A location that we do not tell apart, such as a target's own state, changes nothing. */
static uint8_t read_memory_denied(Reader *r)
{
    uint32_t allowed = 0;
    expect(r, '(');
    do {
        uint32_t location = MEMORY_ALL;
        if (r->token.kind == TOKEN_LABEL) {
            location = bits_named(memory_location_words, &r->token);
            lex(r);
        }
        allowed = (allowed & ~location) | (read_memory_access(r) & location);
    } while (accept(r, ','));
    expect(r, ')');
    return (uint8_t)~allowed;
}

static uint16_t read_float_classes(Reader *r)
{
    uint64_t classes = 0;
    expect(r, '(');
    do {
        if (r->token.kind == TOKEN_INTEGER) {
            classes |= read_count(r);
            continue;
        }
        uint32_t named = bits_named(float_class_words, &r->token);
        if (!named || !accept(r, TOKEN_WORD))
            read_expected(r, "a float class");
        classes |= named;
    } while (!accept(r, ')'));
    return classes & CLASS_ALL;
}

static void read_range(Reader *r, Attrs *attrs)
{
    AttrRange *range = ARENA_NEW(&r->body_arena, AttrRange);
    expect(r, '(');
    Type t = read_value_type(r);
    range->low = read_literal(r, t);
    expect(r, ',');
    range->high = read_literal(r, t);
    expect(r, ')');
    attrs->ranges = range;
    attrs->range_count = 1;
}

/* `align 8`, `align(8)`, or in a group `align=8`. */
static uint64_t read_number_argument(Reader *r, uint64_t (*read_number)(Reader *))
{
    bool bracketed = !accept(r, '=') && accept(r, '(');
    uint64_t number = read_number(r);
    if (bracketed)
        expect(r, ')');
    return number;
}

static uint8_t denied_by_old_word(AttrKind kind)
{
    uint32_t argument = MEMORY_READ_ARGUMENT | MEMORY_WRITE_ARGUMENT;
    uint32_t inaccessible = MEMORY_READ_INACCESSIBLE | MEMORY_WRITE_INACCESSIBLE;
    return (uint8_t) ~((kind == ATTRIBUTE_INACCESSIBLEMEMONLY ? 0 : argument) |
                       (kind == ATTRIBUTE_ARGMEMONLY ? 0 : inaccessible));
}

static uint64_t *number_field(const AttrReader *a, AttrKind kind)
{
    switch (kind) {
    case ATTRIBUTE_ALIGN: return a->function_align ? a->function_align : &a->attrs->align;
    case ATTRIBUTE_ALIGNSTACK: return &a->attrs->stack_align;
    case ATTRIBUTE_DEREFERENCEABLE: return &a->attrs->dereferenceable;
    default: CHECK(kind == ATTRIBUTE_DEREFERENCEABLE_OR_NULL);
    }
    return &a->attrs->dereferenceable_or_null;
}

static void read_payload(AttrReader *a, AttrKind kind)
{
    Reader *r = a->r;
    Attrs *attrs = a->attrs;
    const AttrInfo *row = &attr_table[kind];
    switch (row->payload) {
    case PAYLOAD_ALIGN: *number_field(a, kind) = read_number_argument(r, read_alignment); break;
    case PAYLOAD_BYTES: *number_field(a, kind) = read_number_argument(r, read_count); break;
    case PAYLOAD_RANGE: read_range(r, attrs); break;
    case PAYLOAD_CLASSES: attrs->nofpclass = read_float_classes(r); break;
    case PAYLOAD_MEMORY: attrs->memory_denied |= read_memory_denied(r); break;
    case PAYLOAD_OLD_MEMORY: attrs->memory_denied |= denied_by_old_word(kind); break;
    case PAYLOAD_POINTEE:
        attrs->bits |= row->bit;
        expect(r, '(');
        attrs->pointee = read_sized_type(r);
        expect(r, ')');
        break;
    default:
        if (is_on_function(a) && denied_by(row->bit))
            attrs->memory_denied |= denied_by(row->bit);
        else if (row->bit)
            attrs->bits |= row->bit;
        else if (row->support != SUPPORT_DROPPED)
            read_listed(a, kind);
    }
}

static bool fits_place(const AttrReader *a, AttrPayload payload)
{
    switch (payload) {
    case PAYLOAD_BYTES:
    case PAYLOAD_POINTEE:
    case PAYLOAD_RANGE:
    case PAYLOAD_CLASSES: return !is_on_function(a);
    case PAYLOAD_MEMORY:
    case PAYLOAD_OLD_MEMORY: return is_on_function(a);
    default: return true;
    }
}

static void read_attrs(AttrReader *a);

static const Attrs *parse_group(Reader *r, Entity *entity)
{
    if (entity->parsed)
        return entity->group;
    Position resume = r->token.start;
    Attrs *group = ARENA_NEW(&r->arena, Attrs);
    uint64_t ignored_align;
    lex_from(r, entity->start);
    lex(r);
    lex(r);
    expect(r, '=');
    expect(r, '{');
    read_attrs(&(AttrReader){r, group, IN_GROUP, &ignored_align});
    if (r->token.kind != '}')
        read_expected(r, "an attribute");
    lex_from(r, resume);
    entity->parsed = true;
    return entity->group = group;
}

static void merge_group(AttrReader *a)
{
    Entity *entity = find_entity(a->r, ENTITY_GROUP);
    if (entity) {
        const Attrs *group = parse_group(a->r, entity);
        a->attrs->bits |= group->bits;
        a->attrs->memory_denied |= group->memory_denied;
        a->attrs->stack_align = MAX(a->attrs->stack_align, group->stack_align);
        bool is_first = !a->listed.count;
        for (uint32_t i = 0; i < group->listed_count; i++) {
            if (is_first)
                ARENA_PUSH(arena_of(a), &a->listed, group->listed[i]);
            else
                add_listed(a, group->listed[i]);
        }
    }
    lex(a->r);
}

/* Where a word that the language does not have can be nothing but an attribute: elsewhere it might
 * be a type, a value or the next instruction. */
static bool at_unknown_attribute(const AttrReader *a)
{
    const Reader *r = a->r;
    if (r->token.kind != TOKEN_WORD || r->token.word->text || a->place == ON_RESULT)
        return false;
    if (a->place == ON_PARAMETER)
        return r->in_header || !strchr(",)", *r->next.at);
    return a->place == IN_GROUP ||
           !memchr(r->previous_end, '\n', (size_t)(r->token.start.at - r->previous_end));
}

static bool read_attribute(AttrReader *a)
{
    Reader *r = a->r;
    AttrKind kind = r->token.word->attribute;
    if (attr_table[kind].support == SUPPORT_REFUSED || at_unknown_attribute(a))
        read_refuse(r, "the attribute %.*s", (int)r->token.length, r->token.text);
    if (kind && fits_place(a, attr_table[kind].payload)) {
        lex(r);
        a->optnone |= kind == ATTRIBUTE_OPTNONE;
        read_payload(a, kind);
    } else if (r->token.kind == TOKEN_STRING) {
        read_string_attribute(a);
    } else if (r->token.kind == TOKEN_GROUP && r->token.numbered && a->place == ON_FUNCTION) {
        merge_group(a);
    } else {
        return false;
    }
    return true;
}

static void read_attrs(AttrReader *a)
{
    while (read_attribute(a)) {
    }
    if (a->optnone)
        a->attrs->bits &= ~(AttrBits)ATTR_NOINLINE;
    a->attrs->listed = a->listed.items;
    a->attrs->listed_count = a->listed.count;
}

static void read_value_attrs(Reader *r, Attrs *attrs, Place place)
{
    if (r->token.kind == TOKEN_WORD || r->token.kind == TOKEN_STRING)
        read_attrs(&(AttrReader){r, attrs, place});
}

void read_result_attrs(Reader *r, Attrs *attrs)
{
    read_value_attrs(r, attrs, ON_RESULT);
}

void read_parameter_attrs(Reader *r, Attrs *attrs)
{
    read_value_attrs(r, attrs, ON_PARAMETER);
}

void read_function_attrs(Reader *r, Attrs *attrs, uint64_t *align)
{
    if (r->token.kind != TOKEN_LOCAL && r->token.kind != TOKEN_GLOBAL)
        read_attrs(&(AttrReader){r, attrs, ON_FUNCTION, align});
}

static bool names_convention(const Token *token)
{
    static const char *const families[] = {"amdgpu_", "aarch64_", "spir_", "ptx_", "riscv_"};
    if (token->kind != TOKEN_WORD || token->length < 2)
        return false;
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (!strncmp(token->text, families[i], strlen(families[i])))
            return true;
    return !memcmp(token->text + token->length - 2, "cc", 2) ||
           (!memcmp(token->text, "cc", 2) && strchr("0123456789", token->text[2]));
}

const char *read_convention(Reader *r)
{
    const Word *word = r->token.word;
    if (accept_keyword(r, KEYWORD_FASTCC) || accept_keyword(r, KEYWORD_COLDCC))
        return word->text;
    if (!accept_keyword(r, KEYWORD_CCC) && !word->text && names_convention(&r->token))
        read_refuse(r, "the calling convention %.*s", (int)r->token.length, r->token.text);
    return NULL;
}
