/* Attributes. Those that we model become fields of Attrs; the rest are kept as text. */
#include "optimizer/ir/text/reader.h"

enum { MAX_OTHER_BYTES = 1 << 16 };

typedef enum Place { ON_PARAMETER, ON_FUNCTION, IN_GROUP } Place;

typedef struct AttrReader {
    Reader *r;
    Attrs *attrs;
    Place place;
    Text *other;
    uint64_t *function_align;
    bool optnone;
} AttrReader;

static void add_other(AttrReader *a, const char *text, size_t length)
{
    if (a->other->length)
        text_add(a->other, OTHER_SEPARATOR);
    text_append(a->other, text, length);
    if (a->other->length > MAX_OTHER_BYTES)
        read_refuse(a->r, "more than %d bytes of attributes", MAX_OTHER_BYTES);
}

static void add_unmodelled(AttrReader *a, const char *name)
{
    if (!a->attrs->unmodelled)
        a->attrs->unmodelled = name;
}

static bool changes_float_meaning(const Token *key, const Token *value)
{
    static const char *const fast_math[] = {"no-nans-fp-math", "no-infs-fp-math", "unsafe-fp-math",
                                            "no-signed-zeros-fp-math", "approx-func-fp-math"};
    for (size_t i = 0; i < COUNT_OF(fast_math); i++)
        if (token_is(key, fast_math[i]))
            return token_is(value, "true");
    return (token_is(key, "denormal-fp-math") || token_is(key, "denormal-fp-math-f32")) &&
           !token_is(value, "ieee") && !token_is(value, "ieee,ieee");
}

static void read_string_attribute(AttrReader *a)
{
    Reader *r = a->r;
    Token key = r->token;
    lex(r);
    if (accept(r, '=')) {
        if (changes_float_meaning(&key, &r->token))
            add_unmodelled(a, arena_string(&r->arena, key.text, key.length));
        if (!accept(r, TOKEN_STRING))
            read_expected(r, "a string");
    }
    add_other(a, key.start.at, (size_t)(r->previous_end - key.start.at));
}

/* Before memory(...), the words for parameters also described whole functions. */
static uint8_t denied_by(AttrBits bit)
{
    return bit == ATTR_READNONE    ? MEMORY_ALL
           : bit == ATTR_READONLY  ? MEMORY_WRITES
           : bit == ATTR_WRITEONLY ? MEMORY_READS
                                   : 0;
}

static void read_plain_attribute(AttrReader *a)
{
    Reader *r = a->r;
    const AttributeWord *word = r->token.word->attribute;
    const char *start = r->token.start.at;
    if (word->role == ROLE_REFUSED)
        read_refuse(r, "the attribute %s", word->text);
    lex(r);
    if (word->role == ROLE_BIT) {
        if (a->place != ON_PARAMETER && denied_by(word->bit))
            a->attrs->memory_denied |= denied_by(word->bit);
        else
            a->attrs->bits |= word->bit;
        return;
    }
    if (r->token.kind == '(')
        lex_skip_brackets(r);
    add_other(a, start, (size_t)(r->previous_end - start));
    if (word->role == ROLE_UNMODELLED)
        add_unmodelled(a, word->text);
}

static void read_captures(AttrReader *a)
{
    Reader *r = a->r;
    Position start = r->token.start;
    lex(r);
    expect(r, '(');
    if (token_is(&r->token, "none") && accept(r, TOKEN_WORD) && accept(r, ')')) {
        a->attrs->bits |= ATTR_NOCAPTURE;
        return;
    }
    lex_from(r, start);
    read_plain_attribute(a);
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

static void read_pointee(Reader *r, Attrs *attrs, AttrBits bit)
{
    attrs->bits |= bit;
    expect(r, '(');
    attrs->pointee = read_sized_type(r);
    expect(r, ')');
}

static void allow_only(Attrs *attrs, uint32_t allowed)
{
    attrs->memory_denied |= (uint8_t)~allowed;
}

static void read_keyword_argument(AttrReader *a, Keyword keyword)
{
    enum {
        ARGUMENT = MEMORY_READ_ARGUMENT | MEMORY_WRITE_ARGUMENT,
        INACCESSIBLE = MEMORY_READ_INACCESSIBLE | MEMORY_WRITE_INACCESSIBLE,
    };
    Reader *r = a->r;
    Attrs *attrs = a->attrs;
    switch (keyword) {
    case KEYWORD_ALIGN:
        *(a->function_align ? a->function_align : &attrs->align) =
            read_number_argument(r, read_alignment);
        break;
    case KEYWORD_ALIGNSTACK: attrs->stack_align = read_number_argument(r, read_alignment); break;
    case KEYWORD_DEREFERENCEABLE:
        attrs->dereferenceable = read_number_argument(r, read_count);
        break;
    case KEYWORD_DEREFERENCEABLE_OR_NULL:
        attrs->dereferenceable_or_null = read_number_argument(r, read_count);
        break;
    case KEYWORD_BYVAL: read_pointee(r, attrs, ATTR_BYVAL); break;
    case KEYWORD_SRET: read_pointee(r, attrs, ATTR_SRET); break;
    case KEYWORD_RANGE: read_range(r, attrs); break;
    case KEYWORD_NOFPCLASS: attrs->nofpclass = read_float_classes(r); break;
    case KEYWORD_MEMORY: attrs->memory_denied |= read_memory_denied(r); break;
    case KEYWORD_ARGMEMONLY: allow_only(attrs, ARGUMENT); break;
    case KEYWORD_INACCESSIBLEMEMONLY: allow_only(attrs, INACCESSIBLE); break;
    case KEYWORD_INACCESSIBLEMEM_OR_ARGMEMONLY: allow_only(attrs, ARGUMENT | INACCESSIBLE); break;
    default: a->optnone = true; break;
    }
}

static bool is_attribute_keyword(Keyword keyword, Place place)
{
    switch (keyword) {
    case KEYWORD_ALIGN:
    case KEYWORD_ALIGNSTACK: return true;
    case KEYWORD_DEREFERENCEABLE:
    case KEYWORD_DEREFERENCEABLE_OR_NULL:
    case KEYWORD_BYVAL:
    case KEYWORD_SRET:
    case KEYWORD_RANGE:
    case KEYWORD_NOFPCLASS: return place == ON_PARAMETER;
    case KEYWORD_MEMORY:
    case KEYWORD_ARGMEMONLY:
    case KEYWORD_INACCESSIBLEMEMONLY:
    case KEYWORD_INACCESSIBLEMEM_OR_ARGMEMONLY:
    case KEYWORD_OPTNONE: return place != ON_PARAMETER;
    default: return false;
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
    read_attrs(&(AttrReader){r, group, IN_GROUP, &r->group_text, &ignored_align});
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
        add_unmodelled(a, group->unmodelled);
        if (group->other)
            add_other(a, group->other, strlen(group->other));
    }
    lex(a->r);
}

static bool read_attribute(AttrReader *a)
{
    Reader *r = a->r;
    Keyword keyword = r->token.word->keyword;
    if (keyword == KEYWORD_CAPTURES) {
        read_captures(a);
    } else if (r->token.word->attribute) {
        read_plain_attribute(a);
    } else if (is_attribute_keyword(keyword, a->place)) {
        lex(r);
        read_keyword_argument(a, keyword);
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
    text_truncate(a->other, 0);
    while (read_attribute(a)) {
    }
    /* clang -O0 adds both to every function; honouring them would leave nothing to test. */
    if (a->optnone)
        a->attrs->bits &= ~(AttrBits)ATTR_NOINLINE;
    if (a->other->length) {
        Arena *arena = a->place == IN_GROUP ? &a->r->arena : &a->r->body_arena;
        a->attrs->other = arena_string(arena, a->other->bytes, a->other->length);
    }
}

void read_parameter_attrs(Reader *r, Attrs *attrs)
{
    if (r->token.kind == TOKEN_WORD || r->token.kind == TOKEN_STRING)
        read_attrs(&(AttrReader){r, attrs, ON_PARAMETER, &r->inline_attrs_text});
}

void read_function_attrs(Reader *r, Attrs *attrs, uint64_t *align)
{
    if (r->token.kind != TOKEN_LOCAL && r->token.kind != TOKEN_GLOBAL)
        read_attrs(&(AttrReader){r, attrs, ON_FUNCTION, &r->inline_attrs_text, align});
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
