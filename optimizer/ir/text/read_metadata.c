/* Metadata nodes. Each is parsed when something first needs it. */
#include "optimizer/ir/text/reader.h"

void skip_metadata(Reader *r)
{
    if (r->token.kind == TOKEN_METADATA) {
        bool specialized = !r->token.numbered;
        lex(r);
        if (specialized && r->token.kind == '(')
            lex_skip_brackets(r);
        return;
    }
    expect(r, '!');
    if (r->token.kind == '{')
        lex_skip_brackets(r);
    else if (!accept(r, TOKEN_STRING))
        read_expected(r, "metadata");
}

/* From `!12` to what follows its `=`. */
static void enter_definition(Reader *r, const Entity *entity)
{
    lex_from(r, entity->start);
    lex(r);
    expect(r, '=');
}

static bool accept_distinct(Reader *r)
{
    return token_is(&r->token, "distinct") && accept(r, TOKEN_WORD);
}

static bool at_reference(const Reader *r)
{
    return r->token.kind == TOKEN_METADATA && r->token.numbered;
}

bool enter_tuple(Reader *r)
{
    if (at_reference(r)) {
        enter_definition(r, find_entity(r, ENTITY_METADATA));
        accept_distinct(r);
    }
    return accept(r, '!') && accept(r, '{');
}

static void skip_operand(Reader *r)
{
    while (r->token.kind != ',' && r->token.kind != '}' && r->token.kind != TOKEN_END) {
        TokenKind kind = r->token.kind;
        if (kind == '(' || kind == '[' || kind == '{') {
            lex_skip_brackets(r);
        } else if (accept(r, '<')) {
            while (r->token.kind != TOKEN_END && !accept(r, '>'))
                lex(r);
        } else {
            lex(r);
        }
    }
}

static MetadataOperand read_constant_operand(Reader *r)
{
    Position start = r->token.start;
    bool is_word = r->token.kind == TOKEN_INT_TYPE && r->token.number && r->token.number <= 64;
    if (is_word || at_keyword(r, KEYWORD_FLOAT) || at_keyword(r, KEYWORD_DOUBLE)) {
        Type t = is_word                        ? (Type)r->token.number
                 : at_keyword(r, KEYWORD_FLOAT) ? TYPE_FLOAT
                                                : TYPE_DOUBLE;
        lex(r);
        if (at_literal(r))
            return (MetadataOperand){OPERAND_NUMBER, t, read_literal(r, t).words[0]};
    }
    lex_from(r, start);
    skip_operand(r);
    return (MetadataOperand){OPERAND_LOST};
}

/* False for debug information, which is left out. */
static bool read_operand(Reader *r, const Entity *owner, MetadataOperand *operand)
{
    const Entity *named = at_reference(r) ? find_entity(r, ENTITY_METADATA) : NULL;
    if (named && named->parsing) {
        *operand = (MetadataOperand){named == owner ? OPERAND_SELF : OPERAND_LOST};
        lex(r);
    } else if (accept_keyword(r, KEYWORD_NULL)) {
        *operand = (MetadataOperand){OPERAND_NULL};
    } else if (r->token.kind == '!' && *r->next.at == '"') {
        lex(r);
        *operand = (MetadataOperand){OPERAND_STRING, 0, r->token.length, r->token.text};
        lex(r);
    } else if (r->token.kind != '!' && r->token.kind != TOKEN_METADATA) {
        *operand = read_constant_operand(r);
    } else if (r->nesting >= MAX_NESTING) {
        *operand = (MetadataOperand){OPERAND_LOST};
        skip_metadata(r);
    } else {
        *operand = (MetadataOperand){OPERAND_NODE, .node = read_node(r)};
        return operand->node != NULL;
    }
    return true;
}

static const Metadata *read_tuple(Reader *r, const Entity *owner)
{
    bool distinct = accept_distinct(r);
    if (r->token.kind == TOKEN_METADATA && !r->token.numbered) {
        skip_metadata(r);
        return NULL;
    }
    VEC(MetadataOperand) operands = {0};
    if (!accept(r, '!') || !accept(r, '{'))
        read_expected(r, "a metadata tuple");
    r->nesting++;
    for (bool more = r->token.kind != '}'; more; more = accept(r, ',')) {
        MetadataOperand operand;
        if (!read_operand(r, owner, &operand))
            continue;
        ARENA_PUSH(&r->body_arena, &operands, operand);
        distinct |= operand.kind == OPERAND_SELF;
    }
    r->nesting--;
    expect(r, '}');
    Metadata draft = {operands.count, operands.items, distinct ? ++r->distinct_count : 0};
    return metadata_intern(r->module, &draft);
}

const Metadata *read_node(Reader *r)
{
    if (!at_reference(r))
        return read_tuple(r, NULL);
    Entity *entity = find_entity(r, ENTITY_METADATA);
    if (!entity->parsed) {
        Position resume = r->token.start;
        enter_definition(r, entity);
        entity->parsing = true;
        entity->node = read_tuple(r, entity);
        entity->parsing = false;
        entity->parsed = true;
        lex_from(r, resume);
    }
    lex(r);
    return entity->node;
}

void read_named_metadata(Reader *r, const Entity *entity)
{
    const char *name = arena_string(&r->module->arena, entity->name, entity->name_length);
    if (!strncmp(name, "llvm.dbg.", strlen("llvm.dbg.")) || !strcmp(name, "llvm.gcov") ||
        strchr(name, '\\'))
        return;
    r->nesting = 0;
    r->outside_symbol = true;
    enter_definition(r, entity);
    const Metadata *tuple = read_tuple(r, NULL);
    r->outside_symbol = false;
    if (tuple)
        VEC_PUSH(&r->module->named_metadata, (NamedMetadata){name, tuple});
}
