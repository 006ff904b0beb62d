/* Blocks and instructions. Only what is needed to find a result's type is checked here; the
 * verifier checks the rest. */
#include "optimizer/ir/exceptions.h"
#include "optimizer/ir/text/reader.h"
#include "optimizer/ir/verify.h"

Flags read_flags(Reader *r, Op op)
{
    Flags flags = 0;
    for (Flags flag; (flag = r->token.word->flags) != 0; lex(r)) {
        if (flag & ~op_table[op].flags)
            read_fail(r, r->token.start, "%s does not take '%s'", op_table[op].text,
                      r->token.word->text);
        flags |= flag;
    }
    return flags;
}

/* A comma may also lead to the metadata that ends the line, which is not for this to take. */
static bool accept_operand_comma(Reader *r)
{
    Position comma = r->token.start;
    if (r->token.kind != ',' || (r->next.at[0] == ' ' && r->next.at[1] == '!'))
        return false;
    lex(r);
    if (r->token.kind != TOKEN_METADATA)
        return true;
    lex_from(r, comma);
    return false;
}

static Value read_next_operand(Reader *r)
{
    expect(r, ',');
    return read_typed_value(r);
}

/* A constant expression repeats the type, and an instruction does not. */
static Value read_second_operand(Reader *r, Value first, bool in_constant)
{
    Type t = value_type(r->body.f, first);
    expect(r, ',');
    if (in_constant)
        require_member_type(r, t);
    return read_value(r, t);
}

static Value build_from_stack(Reader *r, Op op, Type t, uint32_t base)
{
    uint32_t count = r->stack.count - base;
    r->stack.count = base;
    return build(&r->body.at, op, t, r->stack.items + base, count);
}

static Predicate read_predicate(Reader *r, Op op)
{
    const Word *word = r->token.word;
    if (op == OP_ICMP ? !word->int_predicate : !word->float_predicate_plus_one)
        read_expected(r, "a predicate");
    lex(r);
    return op == OP_ICMP ? word->int_predicate : word->float_predicate_plus_one - 1U;
}

static Value read_cast(Reader *r, Op op)
{
    Func *f = r->body.f;
    Value x = read_typed_value(r);
    expect_keyword(r, KEYWORD_TO, "'to'");
    Type to = read_value_type(r);
    /* Between typed pointers a bitcast is no operation at all. A placeholder cannot stand in for
     * it, since it will be replaced. */
    if (op == OP_BITCAST && type_is_pointer(to) && value_type(f, x) == to &&
        value_op(f, x) != OP_DELETED)
        return x;
    return build_cast(&r->body.at, op, to, x);
}

static Value read_vector_operation(Reader *r, Op op)
{
    Func *f = r->body.f;
    Value operands[3] = {read_typed_value(r)};
    uint32_t count = op == OP_EXTRACTELEMENT ? 2 : 3;
    for (uint32_t i = 1; i < count; i++)
        operands[i] = read_next_operand(r);
    Type t = value_type(f, operands[0]);
    Type element = type_scalar(r->module, t);
    if (op == OP_SHUFFLE && type_is_scalar(element))
        t = type_with_scalar(r->module, value_type(f, operands[2]), element);
    return build(&r->body.at, op, op == OP_EXTRACTELEMENT ? element : t, operands, count);
}

static Value read_field_operation(Reader *r, Op op)
{
    Func *f = r->body.f;
    uint32_t base = r->stack.count;
    Value aggregate = read_typed_value(r);
    VEC_PUSH(&r->stack, aggregate);
    if (op == OP_INSERTVALUE)
        VEC_PUSH(&r->stack, read_next_operand(r));
    Type field = value_type(f, aggregate);
    expect(r, ',');
    do {
        Position position = r->token.start;
        uint64_t index = read_count(r);
        if (!type_is_aggregate(r->module, field) || index >= type_info(r->module, field)->count)
            read_fail(r, position, "%s has no member %ju", type_for_message(r, field),
                      (uintmax_t)index);
        field = type_member(r->module, field, index);
        VEC_PUSH(&r->stack, const_bits(f, TYPE_I32, index));
    } while (accept_operand_comma(r));
    return build_from_stack(r, op, op == OP_INSERTVALUE ? value_type(f, aggregate) : field, base);
}

/* Its bounds; or, in the old form, the position of the index that it stands before. */
static const char *read_inrange(Reader *r, uint32_t position)
{
    if (!accept_keyword(r, KEYWORD_INRANGE))
        return NULL;
    if (r->token.kind != '(')
        return arena_format(&r->body_arena, "%u", position);
    const char *start = r->token.start.at;
    lex_skip_brackets(r);
    return arena_string(&r->body_arena, start, (size_t)(r->previous_end - start));
}

static void attach_inrange(Reader *r, Value v, const char *inrange)
{
    if (!inrange || r->purpose == READ_TO_COMPILE || !value_is_inst(r->body.f, v))
        return;
    Attribute attribute = attribute_of_kind(ATTRIBUTE_INRANGE);
    attribute.value = inrange;
    inst_at(r->body.f, v)->attrs =
        attrs_intern(r->module, &(AttrList){.function = {.listed_count = 1, &attribute}});
}

static Value read_gep(Reader *r)
{
    uint32_t base = r->stack.count;
    Type element = read_sized_type(r);
    Type result = TYPE_VOID;
    const char *inrange = NULL;
    expect(r, ',');
    do {
        inrange = inrange ? inrange : read_inrange(r, r->stack.count - base);
        VEC_PUSH(&r->stack, read_typed_value(r));
        Type t = value_type(r->body.f, VEC_LAST(&r->stack));
        if (!result)
            result = t;
        else if (!type_is_scalar(t) && type_is_pointer(result))
            result = type_with_scalar(r->module, t, result);
    } while (accept_operand_comma(r));
    Value v = build_from_stack(r, OP_GEP, result, base);
    inst_at(r->body.f, v)->aux = element;
    attach_inrange(r, v, inrange);
    return v;
}

static bool accept_usual_align(Reader *r, uint64_t *align)
{
    Position comma = r->token.start;
    if (!accept_suffix(r, " align ", align))
        return false;
    if (is_power_of_two(*align) && floor_log2(*align) <= MAX_ALIGN_LOG2)
        return true;
    lex_from(r, comma);
    return false;
}

uint64_t read_optional_align(Reader *r, uint64_t otherwise)
{
    uint64_t align;
    if (accept_usual_align(r, &align))
        return align;
    if (!accept_operand_comma(r))
        return otherwise;
    expect_keyword(r, KEYWORD_ALIGN, "'align'");
    return read_alignment(r);
}

static Value read_alloca(Reader *r)
{
    if (r->token.word->attribute)
        read_refuse(r, "the attribute %s", r->token.word->text);
    Type t = read_sized_type(r);
    uint64_t align = type_preferred_align(r->module, t);
    Value count = NO_VALUE;
    Type pointer = TYPE_PTR;
    while (accept_operand_comma(r)) {
        if (accept_keyword(r, KEYWORD_ALIGN))
            align = read_alignment(r);
        else if (at_keyword(r, KEYWORD_ADDRSPACE))
            pointer = read_pointer_space(r);
        else
            count = read_typed_value(r);
    }
    Value v = build_alloca(&r->body.at, t, align);
    inst_at(r->body.f, v)->type = pointer;
    if (count)
        operand_set(r->body.f, v, 0, count);
    return v;
}

static Value read_load(Reader *r)
{
    Type t = read_value_type(r);
    Value address = read_next_operand(r);
    return build_load(&r->body.at, t, address, read_optional_align(r, type_align(r->module, t)));
}

static Value read_store(Reader *r)
{
    Value value = read_typed_value(r);
    Value address = read_next_operand(r);
    uint64_t align = read_optional_align(r, type_align(r->module, value_type(r->body.f, value)));
    return build_store(&r->body.at, address, value, align);
}

/* A constant expression cannot go ahead of a phi, so it goes to the end of the entry block. */
static void read_incoming(Reader *r, Value phi)
{
    Body *body = &r->body;
    Type t = value_type(body->f, phi);
    Incoming incoming = {.phi = phi, .position = r->token.start};
    expect(r, '[');
    if (r->token.kind == TOKEN_LOCAL) {
        incoming.local = read_local(r, t);
    } else {
        Builder here = body->at;
        if (here.block != ENTRY_BLOCK)
            body->at = (Builder){body->f, ENTRY_BLOCK, block_end(body->f, ENTRY_BLOCK), here.line};
        incoming.value = read_value(r, t);
        body->at = here;
    }
    expect(r, ',');
    incoming.from = read_block(r);
    expect(r, ']');
    ARENA_EXPECT(&r->body_arena, &body->incomings, body->locals.capacity);
    ARENA_PUSH(&r->body_arena, &body->incomings, incoming);
}

static Value read_phi(Reader *r)
{
    Type t = read_value_type(r);
    Value phi = build(&r->body.at, OP_PHI, t, NULL, pred_count(r->body.f, r->body.at.block));
    Value previous = inst_at(r->body.f, phi)->prev;
    if (previous && value_op(r->body.f, previous) != OP_PHI)
        read_fail(r, r->token.start, "a phi must come before the other instructions of its block");
    if (r->token.kind == '[') {
        do
            read_incoming(r, phi);
        while (accept_operand_comma(r));
    }
    return phi;
}

Block read_label(Reader *r)
{
    expect_keyword(r, KEYWORD_LABEL, "'label'");
    return read_block(r);
}

static Value read_branch(Reader *r)
{
    if (at_keyword(r, KEYWORD_LABEL))
        return build_jump(&r->body.at, read_label(r));
    Value condition = read_typed_value(r);
    expect(r, ',');
    Block if_true = read_label(r);
    expect(r, ',');
    return build_branch(&r->body.at, condition, if_true, read_label(r));
}

static Value read_switch(Reader *r)
{
    Value selector = read_typed_value(r);
    Type t = value_type(r->body.f, selector);
    expect(r, ',');
    Value v = build_switch(&r->body.at, selector, read_label(r));
    expect(r, '[');
    while (!accept(r, ']')) {
        require_member_type(r, t);
        Value constant = const_wide(r->body.f, t, read_literal(r, t));
        expect(r, ',');
        switch_add_case(r->body.f, v, constant, read_label(r));
    }
    return v;
}

/* See read_block_address. A label that is listed again takes an edge of its own, as its phis
 * expect, under a number that no address has. */
static Value read_indirect_branch(Reader *r)
{
    Body *body = &r->body;
    Func *f = body->f;
    Value number = build_cast(&body->at, OP_PTRTOINT, TYPE_I64, read_typed_value(r));
    Builder nowhere = {f, block_new(f), NO_VALUE, body->at.line};
    ARENA_PUSH(&r->body_arena, &body->block_order, nowhere.block);
    build_unreachable(&nowhere);
    Value v = build_switch(&body->at, number, nowhere.block);
    IdMap listed = {.arena = &r->body_arena};
    expect(r, ',');
    expect(r, '[');
    for (bool more = r->token.kind != ']'; more; more = accept(r, ',')) {
        expect_keyword(r, KEYWORD_LABEL, "'label'");
        int64_t address = block_address_number(r, f->symbol, &r->token);
        Block target = read_block(r);
        if (idmap_get(&listed, target))
            address = -(int64_t)operand_count(f, v);
        idmap_put(&listed, target, target);
        switch_add_case(f, v, const_int(f, TYPE_I64, address), target);
    }
    expect(r, ']');
    return v;
}

/* `ret void (i32)* %f` starts like `ret void`. */
static Value read_ret(Reader *r)
{
    Position position = r->token.start;
    if (accept_keyword(r, KEYWORD_VOID) && r->token.kind != '(')
        return NO_VALUE;
    lex_from(r, position);
    return read_typed_value(r);
}

static Value read_operands(Reader *r, Op op, Predicate predicate, bool in_constant)
{
    Builder *at = &r->body.at;
    Value x;
    Value y;
    switch (op_shape(op)) {
    case SHAPE_INT_BINARY:
    case SHAPE_FLOAT_BINARY:
        x = read_typed_value(r);
        return build_binary(at, op, 0, x, read_second_operand(r, x, in_constant));
    case SHAPE_ICMP:
    case SHAPE_FCMP:
        x = read_typed_value(r);
        return build_compare(at, predicate, x, read_second_operand(r, x, in_constant));
    case SHAPE_FLOAT_UNARY:
    case SHAPE_IDENTITY: return build_unary(at, op, 0, read_typed_value(r));
    case SHAPE_SELECT:
        x = read_typed_value(r);
        y = read_next_operand(r);
        return build_select(at, x, y, read_next_operand(r));
    case SHAPE_CAST: return read_cast(r, op);
    case SHAPE_EXTRACT_LANE:
    case SHAPE_INSERT_LANE:
    case SHAPE_SHUFFLE: return read_vector_operation(r, op);
    case SHAPE_EXTRACT_FIELD:
    case SHAPE_INSERT_FIELD: return read_field_operation(r, op);
    case SHAPE_GEP: return read_gep(r);
    case SHAPE_ALLOCA: return read_alloca(r);
    case SHAPE_LOAD: return read_load(r);
    case SHAPE_STORE: return read_store(r);
    case SHAPE_PHI: return read_phi(r);
    case SHAPE_SWITCH: return read_switch(r);
    case SHAPE_RET: return build_ret(at, read_ret(r));
    case SHAPE_LANDINGPAD: return read_landing_pad(r);
    case SHAPE_RESUME: return build(at, op, TYPE_VOID, (Value[]){read_typed_value(r)}, 1);
    case SHAPE_UNREACHABLE: return build_unreachable(at);
    default: return read_branch(r);
    }
}

static bool can_be_constant(Op op)
{
    return op != OP_PHI && op != OP_FREEZE &&
           !op_has(op, TRAIT_READS | TRAIT_WRITES | TRAIT_PINNED | TRAIT_TERMINATES);
}

/* A label's address is a number here, in no object, so nothing is in its bounds. */
static bool offsets_block_address(const Reader *r, Value v)
{
    const Func *f = r->body.f;
    if (!r->block_addresses.count || value_op(f, v) != OP_GEP)
        return false;
    Value base = operand(f, v, 0);
    return value_op(f, base) == OP_INTTOPTR && value_op(f, operand(f, base, 0)) == OP_CONST;
}

Value read_operation(Reader *r, bool in_constant)
{
    Position position = r->token.start;
    Op op = r->token.word->op;
    if (op_shape(op) == SHAPE_LEAF || op_is_intrinsic(op) || (in_constant && !can_be_constant(op)))
        read_expected(r, in_constant ? "a constant" : "an instruction");
    lex(r);
    if ((op == OP_LOAD || op == OP_STORE) && accept_keyword(r, KEYWORD_ATOMIC))
        op = op == OP_LOAD ? OP_ATOMIC_LOAD : OP_ATOMIC_STORE;
    if (op_is_atomic(op))
        return read_atomic(r, op);
    Flags flags = read_flags(r, op);
    Predicate predicate = op == OP_ICMP || op == OP_FCMP ? read_predicate(r, op) : PRED_FALSE;
    const char *inrange = in_constant && op == OP_GEP ? read_inrange(r, 0) : NULL;
    if (in_constant)
        expect(r, '(');
    Value v = read_operands(r, op, predicate, in_constant);
    attach_inrange(r, v, inrange);
    if (flags && !offsets_block_address(r, v))
        inst_at(r->body.f, v)->flags = flags;
    if (in_constant) {
        expect(r, ')');
        /* An initializer is evaluated before any verifier would see it. */
        Diagnostic problem;
        if (value_is_inst(r->body.f, v) && !verify_inst(r->body.f, v, &problem))
            read_fail(r, position, "%s", problem.message);
    }
    return v;
}

static Value read_statement(Reader *r)
{
    if (r->token.word->op == OP_INVOKE)
        return read_invoke(r);
    Flags tail = at_keyword(r, KEYWORD_MUSTTAIL) ? FLAG_TAIL | FLAG_MUST_TAIL
                 : at_keyword(r, KEYWORD_NOTAIL) ? FLAG_NO_TAIL
                                                 : r->token.word->flags & FLAG_TAIL;
    if (tail)
        lex(r);
    if (r->token.word->op == OP_CALL)
        return read_call(r, tail);
    if (tail)
        read_expected(r, "'call'");
    return accept_keyword(r, KEYWORD_INDIRECTBR) ? read_indirect_branch(r)
                                                 : read_operation(r, false);
}

/* In text, deoptimize is a call whose result the next instruction returns. */
static void read_return_of_deoptimize(Reader *r, const Token *name)
{
    Type result = func_result_type(r->body.f);
    if (result != TYPE_VOID)
        define_value(r, name, const_poison(r->body.f, result));
    if (r->token.word->op != OP_RET)
        read_expected(r, "'ret' after llvm.experimental.deoptimize");
    lex(r);
    read_ret(r);
    while (accept(r, ','))
        read_attachment(r, NO_VALUE);
}

static void skip_debug_records(Reader *r)
{
    while (r->token.kind == TOKEN_GROUP && !r->token.numbered) {
        lex(r);
        if (r->token.kind != '(')
            read_expected(r, "'('");
        lex_skip_brackets(r);
    }
}

/* True if it ends the block. */
static bool read_instruction(Reader *r)
{
    Func *f = r->body.f;
    skip_debug_records(r);
    r->body.at.line = r->token.start.line;
    Token name = r->token;
    bool named = accept(r, TOKEN_LOCAL);
    if (named)
        expect(r, '=');
    else if (r->token.kind == '}' || r->token.kind == TOKEN_LABEL)
        read_expected(r, "a branch or return to end the block");
    Value v = read_statement(r);
    while (accept(r, ','))
        read_attachment(r, value_is_inst(f, v) ? v : NO_VALUE);

    if (value_op(f, v) == OP_DEOPTIMIZE)
        read_return_of_deoptimize(r, named ? &name : NULL);
    else if (value_type(f, v) != TYPE_VOID)
        define_value(r, named ? &name : NULL, v);
    else if (named)
        read_fail(r, name.start, "this instruction has no result to name");
    return op_has(value_op(f, v), TRAIT_TERMINATES) || call_is_invoked(f, v);
}

/* The order of a value's uses has no meaning. */
static void skip_use_list_orders(Reader *r)
{
    while (accept_keyword(r, KEYWORD_USELISTORDER)) {
        read_type(r);
        lex(r);
        expect(r, ',');
        if (r->token.kind != '{')
            read_expected(r, "'{'");
        lex_skip_brackets(r);
    }
}

void read_blocks(Reader *r)
{
    expect(r, '{');
    do {
        Token label = r->token;
        Block b = define_block(r, accept(r, TOKEN_LABEL) ? &label : NULL);
        r->body.at = builder_at_end(r->body.f, b);
        while (!read_usual_lines(r) && !read_instruction(r)) {
        }
        skip_use_list_orders(r);
    } while (!accept(r, '}'));
}
