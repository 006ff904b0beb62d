/* Functions, global variables and aliases. */
#include "optimizer/ir/text/attribute_words.h"
#include "optimizer/ir/text/reader.h"
#include "optimizer/ir/verify.h"

/* Words for other object formats and for sanitizers, which mean nothing here. */
static bool accept_irrelevant_word(Reader *r)
{
    return accept_keyword(r, KEYWORD_DEFAULT) || accept_keyword(r, KEYWORD_DSO_PREEMPTABLE) ||
           accept_keyword(r, KEYWORD_DLLEXPORT) || accept_keyword(r, KEYWORD_DLLIMPORT);
}

static SymbolFlags read_thread_model(Reader *r)
{
    const NamedBits *model = thread_model_words;
    while (model->text && !token_is(&r->token, model->text))
        model++;
    if (!model->text)
        read_expected(r, "'localdynamic', 'initialexec' or 'localexec'");
    lex(r);
    expect(r, ')');
    return model->bits;
}

/* True if they say that it is defined elsewhere. */
static bool read_qualifiers(Reader *r, Symbol *symbol)
{
    bool external = false;
    for (;;) {
        const Word *word = r->token.word;
        if (word->linkage_plus_one) {
            symbol->linkage = word->linkage_plus_one - 1U;
            external =
                symbol->linkage == LINKAGE_EXTERNAL || symbol->linkage == LINKAGE_EXTERN_WEAK;
            lex(r);
        } else if (word->symbol_flag) {
            symbol->flags |= word->symbol_flag;
            lex(r);
            if (word->symbol_flag == SYMBOL_THREAD_LOCAL && accept(r, '('))
                symbol->flags |= read_thread_model(r);
        } else if (at_keyword(r, KEYWORD_ADDRSPACE)) {
            if (read_pointer_space(r) != TYPE_PTR && symbol->kind == SYMBOL_FUNCTION)
                read_refuse(r, "functions in another address space");
        } else if (!accept_irrelevant_word(r)) {
            return external;
        }
    }
}

static bool read_placement(Reader *r, Symbol *symbol, AttrList *attrs)
{
    if (accept_keyword(r, KEYWORD_SECTION)) {
        symbol->section = read_string(r);
    } else if (accept_keyword(r, KEYWORD_ALIGN)) {
        symbol->align = read_alignment(r);
    } else if (r->in_header && accept_keyword(r, KEYWORD_PERSONALITY)) {
        symbol->personality = read_personality(r);
    } else if (accept_keyword(r, KEYWORD_CODE_MODEL)) {
        read_string(r);
    } else if (accept_keyword(r, KEYWORD_COMDAT)) {
        if (r->token.kind == '(')
            lex_skip_brackets(r);
    } else if (r->token.kind == TOKEN_METADATA && !r->token.numbered) {
        read_symbol_attachment(r, attrs);
    } else {
        return false;
    }
    return true;
}

typedef VEC(Token) Tokens;

/* A name's kind is TOKEN_LOCAL only if the parameter has one. */
static Type read_parameters(Reader *r, Type result, Tokens *names)
{
    bool variadic = false;
    expect(r, '(');
    for (bool more = r->token.kind != ')'; more; more = accept(r, ',')) {
        variadic = accept(r, TOKEN_ELLIPSIS);
        if (variadic)
            break;
        VEC_PUSH(&r->stack, read_type(r));
        Attrs attrs = {0};
        read_parameter_attrs(r, &attrs);
        VEC_PUSH(&r->parameter_attrs, attrs);
        ARENA_PUSH(&r->body_arena, names, r->token);
        accept(r, TOKEN_LOCAL);
    }
    expect(r, ')');
    r->stack.count = 0;
    return type_function(r->module, result, r->stack.items, names->count, variadic);
}

static void require_signature(Reader *r, Type function, Position position)
{
    const TypeInfo *info = type_info(r->module, function);
    if (info->element != TYPE_VOID)
        require_value_type(r, info->element, position);
    for (uint32_t i = 0; i < info->count; i++)
        require_value_type(r, info->members[i], position);
}

static void read_header(Reader *r, const Entity *entity, Tokens *names)
{
    Symbol *symbol = module_symbol(r->module, entity->symbol);
    AttrList attrs = {0};
    while (r->token.kind == TOKEN_METADATA)
        read_symbol_attachment(r, &attrs);
    read_qualifiers(r, symbol);
    attrs.convention = read_convention(r);
    read_result_attrs(r, &attrs.result);
    Position position = r->token.start;
    Type result = read_type(r);
    if (!accept(r, TOKEN_GLOBAL))
        read_expected(r, "the function's name");
    symbol->type = read_parameters(r, result, names);
    require_signature(r, symbol->type, position);
    if (r->token.word->symbol_flag || at_keyword(r, KEYWORD_ADDRSPACE))
        read_qualifiers(r, symbol);
    read_function_attrs(r, &attrs.function, &symbol->align);
    while (r->token.start.at != entity->end && read_placement(r, symbol, &attrs)) {
    }
    attrs.parameters = r->parameter_attrs.items;
    attrs.parameter_count = r->parameter_attrs.count;
    symbol->attrs = attrs_intern(r->module, &attrs);
}

static void read_body(Reader *r, const Entity *entity, const Tokens *names)
{
    body_start(r, entity->symbol, (size_t)(entity->end - r->token.start.at));
    for (uint32_t i = 0; i < names->count; i++)
        define_value(r, names->items[i].kind == TOKEN_LOCAL ? &names->items[i] : NULL, func_arg(i));
    read_blocks(r);
    body_finish(r);
    arena_reset(&r->body_arena);
    if (!verify_func_meaning(r->body.f, r->error))
        longjmp(r->on_error, 1);
    module_symbol(r->module, entity->symbol)->body = r->body.f;
    r->body.f = NULL;
}

/* Until the symbol has been read to its end, it may yet be kept verbatim. */
static void note_definition(Reader *r, Symbol *symbol, bool defines)
{
    symbol->verbatim_defines = defines;
    if (defines && r->module->unsupported)
        read_refuse(r, "%s", r->module->unsupported);
    if (defines && r->purpose == READ_TO_COMPILE && module_is_narrow(r->module))
        read_refuse(r, NARROW_POINTERS);
}

void read_function(Reader *r, const Entity *entity)
{
    Symbol *symbol = module_symbol(r->module, entity->symbol);
    bool defines = symbol->verbatim_defines = at_keyword(r, KEYWORD_DEFINE);
    Tokens names = {0};
    arena_reset(&r->body_arena);
    lex(r);
    r->in_header = true;
    read_header(r, entity, &names);
    r->in_header = false;
    note_definition(r, symbol, defines);
    if (!strncmp(symbol->name, "llvm.", strlen("llvm.")))
        read_refuse(r, "the intrinsic %s", symbol->name);
    if (defines)
        read_body(r, entity, &names);
    symbol->verbatim_defines = false;
}

static void read_alias(Reader *r, Symbol *symbol)
{
    symbol->kind = SYMBOL_ALIAS;
    note_definition(r, symbol, true);
    read_type(r);
    expect(r, ',');
    Position position = r->token.start;
    Type t = r->token.word->op ? TYPE_PTR : read_value_type(r);
    if (!type_is_pointer(t))
        read_fail(r, position, "an alias stands for a pointer");
    if (t != TYPE_PTR || (r->token.word->op && r->module->layout.has_other_spaces))
        read_refuse(r, "aliases among address spaces");
    symbol->type = TYPE_PTR;
    symbol->data = read_data(r, TYPE_PTR);
    if (symbol->data->relocation_count != 1 || symbol->data->relocations->minus)
        read_refuse(r, "an alias of something other than a symbol");
}

static void read_contents(Reader *r, Symbol *symbol, bool external)
{
    if (accept_keyword(r, KEYWORD_CONSTANT))
        symbol->flags |= SYMBOL_CONSTANT;
    else
        expect_keyword(r, KEYWORD_GLOBAL, "'global' or 'constant'");
    Position position = r->token.start;
    symbol->type = read_type(r);
    note_definition(r, symbol, !external);
    if (external && type_kind(r->module, symbol->type) == KIND_FOREIGN)
        return;
    require_sized_type(r, symbol->type, position);
    if (!external)
        symbol->data = read_data(r, symbol->type);
}

void read_variable(Reader *r, const Entity *entity)
{
    Symbol *symbol = module_symbol(r->module, entity->symbol);
    arena_reset(&r->body_arena);
    lex(r);
    expect(r, '=');
    symbol->verbatim_defines = !token_is(&r->token, linkage_words[LINKAGE_EXTERNAL]);
    bool external = read_qualifiers(r, symbol);
    if (accept_keyword(r, KEYWORD_ALIAS))
        read_alias(r, symbol);
    else
        read_contents(r, symbol, external);
    AttrList attrs = {0};
    while (accept(r, ','))
        if (!read_placement(r, symbol, &attrs) &&
            (r->token.word->refused || !accept(r, TOKEN_WORD)))
            read_expected(r, "'align' or 'section'");
    read_function_attrs(r, &attrs.function, &symbol->align);
    symbol->attrs = attrs_intern(r->module, &attrs);
    symbol->verbatim_defines = false;
}
