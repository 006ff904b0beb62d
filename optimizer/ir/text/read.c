#include "optimizer/ir/text/read.h"

#include "optimizer/ir/text/reader.h"
#include "optimizer/ir/verify.h"

static void keep_verbatim(Reader *r, const Entity *entity)
{
    Symbol *symbol = module_symbol(r->module, entity->symbol);
    symbol->unsupported = r->unsupported;
    symbol->data = NULL;
    symbol->verbatim = copy_verbatim(r, entity);
    symbol->verbatim_defines |= entity->kind == ENTITY_ASSEMBLY;
    if (symbol->kind == SYMBOL_FUNCTION && symbol->type == TYPE_VOID)
        symbol->type = type_function(r->module, TYPE_VOID, NULL, 0, false);
}

static void read_symbol(Reader *r, const Entity *entity)
{
    r->stack.count = r->parameter_attrs.count = r->nesting = 0;
    r->in_header = false;
    if (setjmp(r->on_unsupported)) {
        keep_verbatim(r, entity);
        return;
    }
    lex_from(r, entity->start);
    if (entity->kind == ENTITY_FUNCTION)
        read_function(r, entity);
    else if (entity->kind == ENTITY_VARIABLE)
        read_variable(r, entity);
    else
        read_refuse(r, "inline assembly outside a function");
    if (r->token.start.at != entity->end)
        read_expected(r, "a definition or declaration");
}

static bool is_intrinsic_declaration(const Reader *r, const Entity *entity)
{
    return entity->kind == ENTITY_FUNCTION &&
           !strncmp(entity->start.at, "declare", strlen("declare")) &&
           is_known_intrinsic(r, entity->name, entity->name_length);
}

/* Calls to these have become operations, and the printer declares what it needs. Only text that
 * is kept verbatim can still name one; copy_verbatim marks those by setting `unsupported`. */
static void settle_intrinsic_declaration(Reader *r, const Entity *entity)
{
    r->unsupported = module_symbol(r->module, entity->symbol)->unsupported;
    if (r->unsupported)
        keep_verbatim(r, entity);
    else
        module_delete(r->module, entity->symbol);
}

static bool is_symbol(EntityKind kind)
{
    return kind == ENTITY_FUNCTION || kind == ENTITY_VARIABLE || kind == ENTITY_ASSEMBLY;
}

static void mark_interposable(Module *m)
{
    if (!module_flag_number(m, MODULE_FLAG_SEMANTICINTERPOSITION))
        return;
    EACH_SYMBOL (id, m)
        if (!symbol_is_dso_local(module_symbol(m, id)))
            module_symbol(m, id)->flags |= SYMBOL_INTERPOSABLE;
}

static void read_entities(Reader *r)
{
    r->outside_symbol = true;
    read_outline(r);
    r->outside_symbol = false;

    if (!r->entities.count)
        return;
    Entity *end = r->entities.items + r->entities.count;
    for (Entity *entity = r->entities.items; entity < end; entity++)
        if (entity->kind == ENTITY_TYPE)
            resolve_named_type(r, entity);
    for (Entity *entity = r->entities.items; entity < end; entity++)
        if (is_symbol(entity->kind) && !is_intrinsic_declaration(r, entity))
            read_symbol(r, entity);
    for (Entity *entity = r->entities.items; entity < end; entity++)
        if (is_intrinsic_declaration(r, entity))
            settle_intrinsic_declaration(r, entity);
        else if (entity->kind == ENTITY_NAMED_METADATA)
            read_named_metadata(r, entity);
    mark_interposable(r->module);
}

static bool try_read(Reader *r)
{
    if (setjmp(r->on_error))
        return false;
    read_entities(r);
    return true;
}

static void reader_free(Reader *r)
{
    func_free(r->body.f);
    arena_free(&r->arena);
    arena_free(&r->body_arena);
    VEC_FREE(&r->entities);
    VEC_FREE(&r->stack);
    VEC_FREE(&r->parameter_attrs);
    idmap_free(&r->entity_index);
    idmap_free(&r->block_addresses);
    text_free(&r->verbatim);
    free(r);
}

static bool is_readable_text(const char *source, size_t length, Diagnostic *error)
{
    if (length > MAX_SOURCE_BYTES)
        return diagnose(error, 0, 0, "the input is larger than the limit of %d bytes",
                        MAX_SOURCE_BYTES);
    if (length >= 4 && !memcmp(source, "BC\xc0\xde", 4))
        return diagnose(error, 0, 0, "this is LLVM bitcode; turn it into text with llvm-dis");
    if (length >= 2 && (!memcmp(source, "\xff\xfe", 2) || !memcmp(source, "\xfe\xff", 2)))
        return diagnose(error, 0, 0, "this is UTF-16 text; save it as UTF-8");
    return true;
}

/* `padded` has room for SOURCE_PADDING bytes after the text. */
static Module *read_padded(char *padded, size_t length, ReadPurpose purpose, Diagnostic *error,
                           bool *ill_formed)
{
    Reader *r = heap_alloc(sizeof *r);
    r->error = error;
    r->purpose = purpose;
    r->array_index.arena = r->intrinsic_index.arena = &r->arena;
    memset(padded + length, 0, SOURCE_PADDING);
    r->source = padded + byte_order_mark_length(padded, length);
    r->source_end = padded + length;
    VEC_RESERVE(&r->entities, 1);
    VEC_RESERVE(&r->stack, 1);
    words_fill(&r->words);
    Module *m = r->module = module_new();
    bool read = try_read(r);
    *ill_formed = !read && !r->met_unknown_syntax;
    reader_free(r);
    if (read && verify_attribute_types(m, error))
        return m;
    *ill_formed |= read;
    module_free(m);
    return NULL;
}

Module *read_module_in_place(Text *source, ReadPurpose purpose, Diagnostic *error)
{
    if (!is_readable_text(source->bytes, source->length, error))
        return NULL;
    source->capacity = MAX(source->capacity, source->length + SOURCE_PADDING);
    source->bytes = heap_resize(source->bytes, source->capacity);
    return read_padded(source->bytes, source->length, purpose, error, &(bool){false});
}

static Module *read_copy(const char *source, size_t length, ReadPurpose purpose, Diagnostic *error,
                         bool *ill_formed)
{
    *ill_formed = false;
    if (!is_readable_text(source, length, error))
        return NULL;
    char *padded = heap_resize(NULL, length + SOURCE_PADDING);
    memcpy(padded, length ? source : "", length);
    Module *m = read_padded(padded, length, purpose, error, ill_formed);
    free(padded);
    return m;
}

Module *read_module(const char *source, size_t length, Diagnostic *error)
{
    return read_copy(source, length, READ_TO_CHECK, error, &(bool){false});
}

Module *read_module_under(const Text *source, const char *layout, Diagnostic *error)
{
    Text text = {0};
    text_append(&text, text_string(source), source->length);
    text_format(&text, "\ntarget datalayout = \"%s\"\n", layout);
    Module *m = read_module_in_place(&text, READ_TO_CHECK, error);
    text_free(&text);
    return m;
}

Module *read_module_to_compile(const char *source, size_t length, Diagnostic *error)
{
    return read_copy(source, length, READ_TO_COMPILE, error, &(bool){false});
}

Module *read_module_to_judge(const char *source, size_t length, Diagnostic *error, bool *ill_formed)
{
    return read_copy(source, length, READ_TO_CHECK, error, ill_formed);
}
