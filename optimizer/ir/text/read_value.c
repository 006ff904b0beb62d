/* Operands. A constant expression becomes instructions at the builder's position. */
#include "optimizer/ir/text/reader.h"

static void require_type(Reader *r, Type actual, Type expected, Position position)
{
    if (actual != expected)
        read_fail(r, position, "expected type %s, found %s", type_for_message(r, expected),
                  type_for_message(r, actual));
}

void require_member_type(Reader *r, Type member)
{
    Position position = r->token.start;
    require_type(r, read_type(r), member, position);
}

void require_bytes_type(Reader *r, Type t)
{
    require_type(r, type_array(r->module, TYPE_I8, r->token.length), t, r->token.start);
}

void read_members_open(Reader *r, Type t)
{
    if (type_is_scalar(t))
        read_literal(r, t); /* fails, and says what was expected */
    const TypeInfo *info = type_info(r->module, t);
    if (info->kind == KIND_VECTOR || info->packed)
        expect(r, '<');
    if (info->kind != KIND_VECTOR)
        expect(r, info->kind == KIND_ARRAY ? '[' : '{');
}

void read_members_close(Reader *r, Type t)
{
    const TypeInfo *info = type_info(r->module, t);
    if (info->kind != KIND_VECTOR)
        expect(r, info->kind == KIND_ARRAY ? ']' : '}');
    if (info->kind == KIND_VECTOR || info->packed)
        expect(r, '>');
}

/* Pops the members off the stack. Those that are expressions are inserted into the constant rest.
 */
static Value assemble(Reader *r, Type t, uint32_t base)
{
    Func *f = r->body.f;
    uint32_t count = r->stack.count - base;
    const Value *members = r->stack.items + base;
    Value *constants = ARENA_ARRAY(&r->body_arena, Value, count);
    for (uint32_t i = 0; i < count; i++)
        constants[i] = value_is_constant(f, members[i])
                           ? members[i]
                           : const_poison(f, value_type(f, members[i]));
    Value whole = const_aggregate(f, t, constants);
    for (uint32_t i = 0; i < count; i++) {
        if (constants[i] != members[i])
            whole = type_is_vector(r->module, t)
                        ? build_insert_lane(&r->body.at, whole, members[i], i)
                        : build_insert_field(&r->body.at, whole, members[i], i);
    }
    r->stack.count = base;
    return whole;
}

static Value read_members(Reader *r, Type t)
{
    uint32_t base = r->stack.count;
    read_members_open(r, t);
    for (uint64_t i = 0; i < type_info(r->module, t)->count; i++) {
        if (i)
            expect(r, ',');
        Type member = type_member(r->module, t, i);
        require_member_type(r, member);
        if (r->token.kind == TOKEN_LOCAL)
            read_expected(r, "a constant");
        VEC_PUSH(&r->stack, read_value(r, member));
    }
    read_members_close(r, t);
    return assemble(r, t, base);
}

static Value read_bytes(Reader *r, Type t)
{
    uint32_t base = r->stack.count;
    require_bytes_type(r, t);
    for (uint32_t i = 0; i < r->token.length; i++)
        VEC_PUSH(&r->stack, const_int(r->body.f, TYPE_I8, r->token.text[i]));
    lex(r);
    return assemble(r, t, base);
}

static Value read_splat(Reader *r, Type t)
{
    if (!type_is_vector(r->module, t))
        read_fail(r, r->token.start, "splat needs a vector type");
    lex(r);
    expect(r, '(');
    require_member_type(r, type_scalar(r->module, t));
    Value element = read_value(r, type_scalar(r->module, t));
    expect(r, ')');
    return build_splat(&r->body.at, t, element);
}

static SymbolId read_symbol_name(Reader *r)
{
    const Token *token = &r->token;
    if (token->kind != TOKEN_GLOBAL)
        read_expected(r, "a global name");
    if (token->text[0] == 'l' && is_known_intrinsic(r, token->text, token->length))
        read_refuse(r, "the address of an intrinsic");
    SymbolId id = module_find_bytes(r->module, token->text, token->length);
    if (!id)
        read_fail(r, token->start, "@%.*s is not defined", (int)token->length, token->text);
    lex(r);
    return id;
}

uint32_t block_address_number(Reader *r, SymbolId function, const Token *label)
{
    if (module_is_narrow(r->module))
        read_refuse(r, "the address of a label, with " NARROW_POINTERS);
    uint64_t key = hash_mix(hash_bytes(label->text, label->length), function);
    uint32_t number = idmap_get(&r->block_addresses, key);
    if (!number) {
        number = idmap_get(&r->block_addresses, function) + 1;
        idmap_put(&r->block_addresses, function, number);
        idmap_put(&r->block_addresses, key, number);
    }
    return number + (r->purpose == READ_TO_CHECK ? FIRST_LABEL_ADDRESS : 0);
}

/* A label's address is its number within its function, and indirectbr a switch over those numbers.
 */
static Value read_block_address(Reader *r)
{
    lex(r);
    expect(r, '(');
    SymbolId function = read_symbol_name(r);
    expect(r, ',');
    Value number = const_bits(r->body.f, TYPE_I64, block_address_number(r, function, &r->token));
    if (!accept(r, TOKEN_LOCAL))
        read_expected(r, "a label");
    expect(r, ')');
    return build_cast(&r->body.at, OP_INTTOPTR, TYPE_PTR, number);
}

static Value read_word_value(Reader *r, Type t)
{
    Func *f = r->body.f;
    Op op = r->token.word->op;
    if (op_has(op, TRAIT_CONSTANT)) {
        lex(r);
        return op == OP_UNDEF    ? const_undef(f, t)
               : op == OP_POISON ? const_poison(f, t)
                                 : const_zero(f, t);
    }
    if (at_keyword(r, KEYWORD_SPLAT))
        return read_splat(r, t);
    if (at_keyword(r, KEYWORD_BLOCKADDRESS))
        return read_block_address(r);
    if (accept_keyword(r, KEYWORD_DSO_LOCAL_EQUIVALENT) || accept_keyword(r, KEYWORD_NO_CFI))
        return const_symbol(f, read_symbol_name(r));
    if (!op)
        read_expected(r, "a value");
    return read_operation(r, true);
}

static Value read_symbol_address(Reader *r, Type t)
{
    Value address = const_symbol(r->body.f, read_symbol_name(r));
    if (type_address_space(t) && value_type(r->body.f, address) == TYPE_PTR)
        read_refuse(r, "functions and aliases in another address space");
    return address;
}

static Value read_constant(Reader *r, Type t)
{
    switch (r->token.kind) {
    case TOKEN_GLOBAL: return read_symbol_address(r, t);
    case TOKEN_BYTES: return read_bytes(r, t);
    case TOKEN_WORD: return read_word_value(r, t);
    case '<':
    case '[':
    case '{': return read_members(r, t);
    default: read_expected(r, "a value");
    }
}

static __attribute__((noinline)) Value read_unusual_value(Reader *r, Type t)
{
    if (at_literal(r))
        return const_wide(r->body.f, t, read_literal(r, t));
    Position position = r->token.start;
    nest(r);
    Value v = read_constant(r, t);
    r->nesting--;
    require_type(r, value_type(r->body.f, v), t, position);
    return v;
}

Value read_value(Reader *r, Type t)
{
    const Token *token = &r->token;
    if (token->kind == TOKEN_LOCAL) {
        uint32_t local = read_local(r, t);
        return r->body.locals.items[local].id;
    }
    if (token->kind != TOKEN_INTEGER || !type_is_word(t) || token->length > WORD_DIGITS)
        return read_unusual_value(r, t);
    uint64_t bits = token->text[0] == '-' ? -token->number : token->number;
    lex(r);
    return const_bits(r->body.f, t, bits);
}

Value read_typed_value(Reader *r)
{
    return read_value(r, read_value_type(r));
}
