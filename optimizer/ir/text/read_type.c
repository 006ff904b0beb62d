/* Types. Every typed pointer becomes `ptr`, and a type outside the subset becomes a foreign type,
 * which is refused only where a value or a size needs it. */
#include "optimizer/ir/text/print.h"
#include "optimizer/ir/text/reader.h"

enum { LLVM_MAX_INT_BITS = 1 << 23 };

static const struct {
    const char *word;
    uint32_t size; /* also the alignment; 0 if it has none */
    const char *feature;
} foreign_types[] = {
    {"ppc_fp128", 16, "other float formats"}, {"x86_mmx", 8, "target types"},
    {"x86_amx", 0, "target types"},           {"token", 0, "tokens"},
    {"label", 0, "labels as values"},         {"metadata", 0, "metadata as values"},
};

const char *type_for_message(Reader *r, Type t)
{
    Text text = {0};
    print_type(&text, r->module, t);
    const char *string = arena_string(&r->arena, text.bytes, text.length);
    text_free(&text);
    return string;
}

static const char *feature_of(const char *spelling)
{
    if (strstr(spelling, "vscale"))
        return "scalable vectors";
    if (strstr(spelling, "addrspace"))
        return "address spaces";
    for (size_t i = 0; i < COUNT_OF(foreign_types); i++)
        if (strstr(spelling, foreign_types[i].word))
            return foreign_types[i].feature;
    switch (*spelling) {
    case 'i': return "integers of more than 1024 bits";
    case '<': return "vectors of more than 1024 lanes or 1024-bit elements";
    case '%': return "opaque types";
    default: return "target types";
    }
}

static void refuse_foreign(Reader *r, Type t)
{
    Type foreign = t >= TYPE_FIRST_DERIVED ? type_info(r->module, t)->foreign : TYPE_VOID;
    if (foreign) {
        const char *spelling = type_info(r->module, foreign)->name;
        read_refuse(r, "%s (%s)", feature_of(spelling), spelling);
    }
}

void require_sized_type(Reader *r, Type t, Position position)
{
    if (!type_is_sized(r->module, t)) {
        refuse_foreign(r, t);
        read_fail(r, position, "%s has no size", type_for_message(r, t));
    }
    if (type_size(r->module, t) >= MAX_TYPE_SIZE)
        read_refuse(r, "types of 2^%u bytes or more", floor_log2(MAX_TYPE_SIZE));
}

void require_value_type(Reader *r, Type t, Position position)
{
    if (type_is_scalar(t))
        return;
    refuse_foreign(r, t);
    if (!type_is_sized(r->module, t))
        read_fail(r, position, "no value can have type %s", type_for_message(r, t));
    if (type_info(r->module, t)->nested_members > MAX_VALUE_MEMBERS)
        read_refuse(r, "aggregate values of more than %d members", MAX_VALUE_MEMBERS);
}

/* An integer or `ptr` that is plainly the whole type, or else TYPE_VOID. */
static inline Type accept_plain_type(Reader *r)
{
    const Token *token = &r->token;
    const char *after = r->next.at;
    bool ends = after[0] == ',' ||
                (after[0] == ' ' && (after[1] == '%' || after[1] == '@' || after[1] == '-' ||
                                     (after[1] >= '0' && after[1] <= '9')));
    Type t = at_keyword(r, KEYWORD_PTR) ? TYPE_PTR : TYPE_VOID;
    if (token->kind == TOKEN_INT_TYPE && token->number <= MAX_INT_BITS)
        t = (Type)token->number;
    if (!ends || t == TYPE_VOID)
        return TYPE_VOID;
    lex(r);
    return t;
}

Type read_value_type(Reader *r)
{
    Type plain = accept_plain_type(r);
    if (plain != TYPE_VOID)
        return plain;
    Position position = r->token.start;
    Type t = read_type(r);
    require_value_type(r, t, position);
    return t;
}

Type read_sized_type(Reader *r)
{
    Position position = r->token.start;
    Type t = read_type(r);
    require_sized_type(r, t, position);
    return t;
}

uint64_t read_address_space(Reader *r)
{
    if (!accept_keyword(r, KEYWORD_ADDRSPACE))
        return 0;
    expect(r, '(');
    uint64_t space = 0;
    if (r->token.kind == TOKEN_STRING) {
        /* "A", "G" or "P" stands for the number that the layout gives that letter. */
        const char *letter = read_string(r), *layout = r->module->layout_text;
        for (const char *at = layout; at && *letter && (at = strchr(at, *letter)); at++)
            space = at == layout || at[-1] == '-' ? strtoull(at + 1, NULL, 10) : space;
    } else {
        space = read_count(r);
    }
    expect(r, ')');
    return space;
}

/* These targets give their spaces meanings that the Language Reference does not. */
static bool has_special_spaces(const Module *m)
{
    static const char *const targets[] = {"amdgcn", "r600", "nvptx", "spir", "dxil", "wasm", "avr"};
    for (size_t i = 0; m->triple && i < COUNT_OF(targets); i++)
        if (!strncmp(m->triple, targets[i], strlen(targets[i])))
            return true;
    return false;
}

static Type pointer_in(Reader *r, uint64_t space)
{
    Module *m = r->module;
    if (!space)
        return TYPE_PTR;
    if (r->purpose == READ_TO_CHECK && space < ADDRESS_SPACES && m->layout.pointers[space].bits &&
        !has_special_spaces(m)) {
        m->layout.has_other_spaces = true;
        return TYPE_PTR + (Type)space;
    }
    const char *spelling = arena_format(&r->arena, "ptr addrspace(%ju)", (uintmax_t)space);
    return type_foreign(m, spelling, sizeof(uint64_t), sizeof(uint64_t));
}

Type read_pointer_space(Reader *r)
{
    Type t = pointer_in(r, read_address_space(r));
    refuse_foreign(r, t);
    return t;
}

/* A struct may point to itself, as in `%list = type { %list* }`, so inside a definition a name
 * is resolved only once a trial reading has shown that it is not under a pointer. */
static Type read_member(Reader *r)
{
    Position position = r->token.start;
    if (r->outside_symbol && !r->skipping_type) {
        r->skipping_type = true;
        Type trial = read_type(r);
        r->skipping_type = false;
        if (type_is_pointer(trial))
            return trial;
        lex_from(r, position);
    }
    Type t = read_type(r);
    if (t == TYPE_VOID || type_kind(r->module, t) == KIND_FUNCTION)
        read_fail(r, position, "%s cannot be part of another type", type_for_message(r, t));
    return t;
}

/* The token is the `{`. */
static Type read_struct(Reader *r, const char *name, bool packed)
{
    uint32_t base = r->stack.count;
    lex(r);
    if (r->token.kind != '}') {
        do
            VEC_PUSH(&r->stack, read_member(r));
        while (accept(r, ','));
    }
    expect(r, '}');
    if (packed)
        expect(r, '>');
    uint32_t count = r->stack.count - base;
    r->stack.count = base;
    return type_struct(r->module, name, r->stack.items + base, count, packed);
}

static Type read_array(Reader *r)
{
    lex(r);
    uint64_t count = read_count(r);
    expect_keyword(r, KEYWORD_X, "'x'");
    Type element = read_member(r);
    expect(r, ']');
    return type_array(r->module, element, count);
}

/* The token is past the `<`. */
static Type read_vector(Reader *r)
{
    Position position = r->token.start;
    bool scalable = accept_keyword(r, KEYWORD_VSCALE);
    if (scalable)
        expect_keyword(r, KEYWORD_X, "'x'");
    uint64_t lanes = read_count(r);
    expect_keyword(r, KEYWORD_X, "'x'");
    Type element = read_member(r);
    expect(r, '>');
    if (!lanes || (!type_is_scalar(element) && type_kind(r->module, element) != KIND_FOREIGN))
        read_fail(r, position, "a vector holds one or more integers, floats or pointers");
    if (!scalable && lanes <= MAX_LANES && type_is_scalar(element))
        return type_vector(r->module, element, (uint32_t)lanes);
    const char *spelling = arena_format(&r->arena, "<%s%ju x %s>", scalable ? "vscale x " : "",
                                        (uintmax_t)lanes, type_for_message(r, element));
    return type_foreign(r->module, spelling, 0, 0);
}

static Type read_definition(Reader *r, const Entity *entity)
{
    const char *name = arena_string(&r->arena, entity->name, entity->name_length);
    lex_from(r, entity->start);
    lex(r);
    expect(r, '=');
    expect_keyword(r, KEYWORD_TYPE, "'type'");
    if (accept_keyword(r, KEYWORD_OPAQUE))
        return type_foreign(r->module, arena_format(&r->arena, "%%%s", name), 0, 0);
    Position position = r->token.start;
    bool packed = accept(r, '<');
    if (r->token.kind == '{')
        return read_struct(r, name, packed);
    lex_from(r, position);
    return read_type(r);
}

static Type check_depth(Reader *r, Type t, Position position)
{
    if (t >= TYPE_FIRST_DERIVED && type_info(r->module, t)->depth > MAX_TYPE_DEPTH)
        read_fail(r, position, "types are nested more than %d deep", MAX_TYPE_DEPTH);
    return t;
}

Type resolve_named_type(Reader *r, Entity *entity)
{
    if (entity->parsed)
        return entity->type;
    Position resume = r->token.start;
    if (entity->parsing)
        read_fail(r, resume, "type %%%.*s contains itself", (int)entity->name_length, entity->name);
    bool was_outside = r->outside_symbol;
    entity->parsing = r->outside_symbol = true;
    entity->type = check_depth(r, read_definition(r, entity), entity->start);
    if (r->token.start.at != entity->end)
        read_expected(r, "a definition or declaration");
    entity->parsed = true;
    r->outside_symbol = was_outside;
    lex_from(r, resume);
    return entity->type;
}

static Type int_type(Reader *r)
{
    uint64_t bits = r->token.number;
    if (bits - 1 < MAX_INT_BITS)
        return (Type)bits;
    if (!bits || bits > LLVM_MAX_INT_BITS)
        read_fail(r, r->token.start, "an integer has from 1 to %d bits", LLVM_MAX_INT_BITS);
    uint32_t align = type_align(r->module, MAX_INT_BITS);
    return type_foreign(r->module, arena_string(&r->arena, r->token.text, r->token.length),
                        align_up((bits + 7) / 8, align), align);
}

static Type read_rare_word(Reader *r)
{
    Position position = r->token.start;
    if (accept_keyword(r, KEYWORD_TARGET) && r->token.kind == '(') {
        lex_skip_brackets(r);
        size_t length = (size_t)(r->previous_end - position.at);
        return type_foreign(r->module, arena_string(&r->arena, position.at, length), 0, 0);
    }
    const FloatFormat *format = float_format_named(r->token.text, r->token.length);
    if (format && accept(r, TOKEN_WORD))
        return type_of_format(format);
    for (size_t i = 0; i < COUNT_OF(foreign_types); i++) {
        uint32_t size = foreign_types[i].size;
        if (token_is(&r->token, foreign_types[i].word) && accept(r, TOKEN_WORD))
            return type_foreign(r->module, foreign_types[i].word, size, size);
    }
    read_expected(r, "a type");
}

/* Array types are long and repeat often, so each spelling of nested arrays is parsed once. */
static Type read_repeated_array(Reader *r)
{
    const char *start = r->token.start.at;
    size_t length = strcspn(start, "]\n;/\"");
    while (start[length] == ']')
        length++;
    uint64_t hash = hash_bytes(start, length);
    IDMAP_EACH (number, &r->array_index, hash) {
        const SpelledType *known = &r->arrays.items[number - 1];
        if (known->length == length && !memcmp(known->text, start, length)) {
            r->next.at = start + length;
            lex(r);
            return known->type;
        }
    }
    Type t = read_array(r);
    if (r->previous_end == start + length) {
        ARENA_PUSH(&r->arena, &r->arrays, (SpelledType){start, length, t});
        idmap_add(&r->array_index, hash, r->arrays.count);
    }
    return t;
}

static Type read_compound(Reader *r)
{
    switch (r->token.kind) {
    case '{': return read_struct(r, NULL, false);
    case '[': return r->outside_symbol ? read_array(r) : read_repeated_array(r);
    case '<': lex(r); return r->token.kind == '{' ? read_struct(r, NULL, true) : read_vector(r);
    case TOKEN_LOCAL: {
        Type t = r->skipping_type ? TYPE_I8 : resolve_named_type(r, find_entity(r, ENTITY_TYPE));
        lex(r);
        return t;
    }
    default: return read_rare_word(r);
    }
}

static inline Type read_base(Reader *r)
{
    Type t;
    if (r->token.kind == TOKEN_INT_TYPE) {
        t = int_type(r);
    } else if (accept_keyword(r, KEYWORD_PTR)) {
        return at_keyword(r, KEYWORD_ADDRSPACE) ? pointer_in(r, read_address_space(r)) : TYPE_PTR;
    } else if (at_keyword(r, KEYWORD_VOID)) {
        t = TYPE_VOID;
    } else if (at_keyword(r, KEYWORD_FLOAT) || at_keyword(r, KEYWORD_DOUBLE)) {
        t = at_keyword(r, KEYWORD_FLOAT) ? TYPE_FLOAT : TYPE_DOUBLE;
    } else {
        Position position = r->token.start;
        nest(r);
        t = read_compound(r);
        r->nesting--;
        return check_depth(r, t, position);
    }
    lex(r);
    return t;
}

static Type read_function_type(Reader *r, Type result)
{
    Position position = r->token.start;
    uint32_t base = r->stack.count;
    bool variadic = false;
    nest(r);
    lex(r);
    if (r->token.kind != ')') {
        do {
            variadic = accept(r, TOKEN_ELLIPSIS);
            if (!variadic)
                VEC_PUSH(&r->stack, read_member(r));
        } while (!variadic && accept(r, ','));
    }
    expect(r, ')');
    r->nesting--;
    uint32_t count = r->stack.count - base;
    r->stack.count = base;
    Type t = type_function(r->module, result, r->stack.items + base, count, variadic);
    return check_depth(r, t, position);
}

Type read_type(Reader *r)
{
    Type plain = accept_plain_type(r);
    if (plain != TYPE_VOID)
        return plain;
    for (Type t = read_base(r);;) {
        if (r->token.kind == '(') {
            t = read_function_type(r, t);
        } else if (r->token.kind == '*' || at_keyword(r, KEYWORD_ADDRSPACE)) {
            t = pointer_in(r, read_address_space(r));
            expect(r, '*');
        } else {
            return t;
        }
    }
}
