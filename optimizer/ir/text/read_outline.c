/* The first reading: where each top-level entity starts, and a symbol for each global name. */
#include "optimizer/ir/text/reader.h"

static const char *const entity_nouns[] = {[ENTITY_TYPE] = "type %",
                                           [ENTITY_GROUP] = "attribute group #",
                                           [ENTITY_METADATA] = "metadata !"};

static uint64_t entity_key(EntityKind kind, const Token *name)
{
    return hash_bytes(name->text, name->length) + kind;
}

static Entity *look_up(Reader *r, EntityKind kind, const Token *name)
{
    uint64_t key = entity_key(kind, name);
    IDMAP_EACH (id, &r->entity_index, key) {
        Entity *entity = &r->entities.items[id - 1];
        if (entity->kind == kind && entity->name_length == name->length &&
            !memcmp(entity->name, name->text, name->length))
            return entity;
    }
    return NULL;
}

Entity *find_entity(Reader *r, EntityKind kind)
{
    Entity *entity = look_up(r, kind, &r->token);
    /* LLVM too takes a group that was cut out of a test case to be empty. */
    if (!entity && kind != ENTITY_GROUP)
        read_fail(r, r->token.start, "%s%.*s is not defined", entity_nouns[kind],
                  (int)r->token.length, r->token.text);
    return entity;
}

static void close_entity(Reader *r, Position next)
{
    if (r->entities.count)
        VEC_LAST(&r->entities).end = next.at;
}

static void add_entity(Reader *r, EntityKind kind, Position start, const Token *name)
{
    close_entity(r, start);
    VEC_PUSH(&r->entities, (Entity){kind, start, .name = name->text, .name_length = name->length});
}

static void add_named_entity(Reader *r, EntityKind kind, Position start, const Token *name)
{
    if (look_up(r, kind, name))
        read_fail(r, name->start, "%s%.*s is defined twice", entity_nouns[kind], (int)name->length,
                  name->text);
    add_entity(r, kind, start, name);
    idmap_add(&r->entity_index, entity_key(kind, name), r->entities.count);
}

static void add_symbol(Reader *r, EntityKind kind, Position start, const Token *name)
{
    Module *m = r->module;
    const char *text = name->length
                           ? arena_string(&r->arena, name->text, name->length)
                           : arena_format(&r->arena, "%ju", (uintmax_t)r->next_global_number);
    if (name->numbered || !name->length)
        r->next_global_number = (name->numbered ? name->number : r->next_global_number) + 1;
    if (module_find(m, text))
        read_fail(r, name->start, "@%s is defined twice", text);
    add_entity(r, kind, start, name);
    SymbolId id = kind == ENTITY_FUNCTION ? module_add(m, text, SYMBOL_FUNCTION, TYPE_VOID)
                                          : module_add(m, text, SYMBOL_VARIABLE, TYPE_I8);
    module_symbol(m, id)->line = start.line;
    VEC_LAST(&r->entities).symbol = id;
}

static void skip_token(Reader *r)
{
    TokenKind kind = r->token.kind;
    if (kind == '(' || kind == '[' || kind == '{')
        lex_skip_brackets(r);
    else
        lex(r);
}

static void outline_function(Reader *r)
{
    Position start = r->token.start;
    lex(r);
    while (r->token.kind != TOKEN_GLOBAL) {
        if (r->token.kind == TOKEN_END || at_keyword(r, KEYWORD_DEFINE) ||
            at_keyword(r, KEYWORD_DECLARE))
            read_fail(r, start, "this function has no @name");
        skip_token(r);
    }
    add_symbol(r, ENTITY_FUNCTION, start, &r->token);
    lex(r);
}

static void outline_target(Reader *r)
{
    Position start = r->token.start;
    bool is_target = at_keyword(r, KEYWORD_TARGET);
    lex(r);
    if (r->token.kind == '(') /* a type, target("...") */
        return;
    add_entity(r, ENTITY_IGNORED, start, &r->token);
    bool is_layout = is_target && token_is(&r->token, "datalayout");
    if (is_target && !is_layout && !token_is(&r->token, "triple"))
        read_fail(r, r->token.start, "expected 'datalayout' or 'triple'");
    if (is_target)
        lex(r);
    expect(r, '=');
    Position position = r->token.start;
    const char *text = read_string(r);
    Diagnostic problem;
    if (is_layout && !module_set_layout(r->module, text, &problem))
        read_fail(r, position, "%s", problem.message);
    if (is_target && !is_layout)
        r->module->triple = text;
    VEC_LAST(&r->entities).parsed = true;
}

static void outline_assembly(Reader *r)
{
    Token name = r->token;
    name.text = arena_format(&r->arena, "module asm %u", r->entities.count);
    name.length = (uint32_t)strlen(name.text);
    add_symbol(r, ENTITY_ASSEMBLY, name.start, &name);
    lex(r);
}

/* Its address space is part of the type of every use, and those may come first. */
static void outline_variable(Reader *r, const Token *name)
{
    add_symbol(r, ENTITY_VARIABLE, name->start, name);
    while (r->token.kind == '(' ||
           (r->token.kind == TOKEN_WORD && !at_keyword(r, KEYWORD_ADDRSPACE) &&
            !at_keyword(r, KEYWORD_GLOBAL) && !at_keyword(r, KEYWORD_CONSTANT) &&
            !at_keyword(r, KEYWORD_ALIAS) && !r->token.word->refused))
        skip_token(r);
    uint64_t space = read_address_space(r);
    if (r->purpose == READ_TO_CHECK && space < ADDRESS_SPACES)
        module_symbol(r->module, VEC_LAST(&r->entities).symbol)->address_space = (uint32_t)space;
}

/* True if the name starts a definition, and is not just used in the previous one. */
static bool outline_assignment(Reader *r)
{
    Token name = r->token;
    lex(r);
    if (!accept(r, '='))
        return false;
    if (name.kind == TOKEN_GLOBAL)
        outline_variable(r, &name);
    else if (name.kind == TOKEN_LOCAL)
        add_named_entity(r, ENTITY_TYPE, name.start, &name);
    else if (name.kind == TOKEN_METADATA && name.numbered)
        add_named_entity(r, ENTITY_METADATA, name.start, &name);
    else
        add_entity(r, name.kind == TOKEN_METADATA ? ENTITY_NAMED_METADATA : ENTITY_IGNORED,
                   name.start, &name);
    return true;
}

static bool outline_entity(Reader *r)
{
    Position start = r->token.start;
    switch (r->token.word->keyword) {
    case KEYWORD_DEFINE:
    case KEYWORD_DECLARE: outline_function(r); return true;
    case KEYWORD_TARGET:
    case KEYWORD_SOURCE_FILENAME: outline_target(r); return true;
    case KEYWORD_MODULE: outline_assembly(r); return true;
    case KEYWORD_USELISTORDER:
    case KEYWORD_USELISTORDER_BB:
        add_entity(r, ENTITY_IGNORED, start, &r->token);
        lex(r);
        return true;
    case KEYWORD_ATTRIBUTES:
        lex(r);
        if (r->token.kind != TOKEN_GROUP)
            read_expected(r, "an attribute group such as #0");
        add_named_entity(r, ENTITY_GROUP, start, &r->token);
        lex(r);
        return true;
    default: break;
    }
    TokenKind kind = r->token.kind;
    if (kind == TOKEN_GLOBAL || kind == TOKEN_LOCAL || kind == TOKEN_METADATA ||
        kind == TOKEN_AUXILIARY)
        return outline_assignment(r);
    skip_token(r);
    return false;
}

/* Nothing reads the rest of these again, so stray text after them is noticed here. */
static bool may_continue(const Reader *r, Position stray, const char *previous_end)
{
    if (!r->entities.count || VEC_LAST(&r->entities).parsed)
        return false;
    EntityKind kind = VEC_LAST(&r->entities).kind;
    if (kind != ENTITY_GROUP && kind != ENTITY_METADATA && kind != ENTITY_NAMED_METADATA &&
        kind != ENTITY_IGNORED)
        return true;
    return !memchr(previous_end, '\n', (size_t)(stray.at - previous_end)) ||
           !strchr(")}", previous_end[-1]);
}

void read_outline(Reader *r)
{
    lex_from(r, (Position){r->source, 1});
    while (r->token.kind != TOKEN_END) {
        Position start = r->token.start;
        const char *previous_end = r->previous_end;
        if (!outline_entity(r) && !may_continue(r, start, previous_end)) {
            lex_from(r, start);
            read_expected(r, "a definition or declaration");
        }
    }
    close_entity(r, r->token.start);
}
