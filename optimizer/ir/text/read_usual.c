/* A short cut for the lines that make up most of clang's output: the commonest instructions on
 * numbered scalars, spaced as LLVM prints them. It reports nothing itself. Any line that it does
 * not match to the end is left to read_inst.c, which defines the language. */
#include "optimizer/ir/text/cursor.h"

enum { MAX_USUAL_OPERANDS = 6 };

/* An instruction that has been matched but not yet built. */
typedef struct Usual {
    Reader *r;
    Cursor at;
    uint32_t line;
    Op op;
    Type type;
    uint32_t aux;
    Flags flags;
    Predicate predicate;
    uint64_t align;
    uint32_t count;
    Value operands[MAX_USUAL_OPERANDS];
    Block targets[2];
} Usual;

/* A lower-case word and the space after it. */
static inline const Word *peek_word(const Usual *u)
{
    size_t length = 0;
    while ((unsigned)(u->at[length] - 'a') < 26)
        length++;
    bool is_word = length && length < SPELLING_BYTES && u->at[length] == ' ';
    return is_word ? words_find_short(&u->r->words, u->at, length) : u->r->words.entries;
}

static inline const Word *match_word(Usual *u)
{
    const Word *word = peek_word(u);
    u->at += word->length + (word->length != 0);
    return word;
}

static void match_flags(Usual *u)
{
    for (const Word *word; (word = peek_word(u))->flags & op_table[u->op].flags;) {
        u->flags |= word->flags;
        u->at += word->length + 1;
    }
}

static Value match_symbol(Usual *u)
{
    Cursor name = u->at;
    while (is_name_byte(*u->at))
        u->at++;
    SymbolId id = module_find_bytes(u->r->module, name, (size_t)(u->at - name));
    return id && !match(&name, "llvm.") ? const_symbol(u->r->body.f, id) : NO_VALUE;
}

static Value match_value(Usual *u, Type t)
{
    const Body *body = &u->r->body;
    uint64_t number;
    if (match(&u->at, "%")) {
        if (!match_count(&u->at, &number) || number >= body->numbered_limit)
            return NO_VALUE;
        const Local *local = &body->locals.items[body->numbered[number]];
        return local->defined && !local->is_block && value_type(body->f, local->id) == t ? local->id
                                                                                         : NO_VALUE;
    }
    if (t == TYPE_PTR)
        return match(&u->at, "@") ? match_symbol(u) : NO_VALUE;
    return type_is_word(t) && match_integer(&u->at, &number) ? const_bits(body->f, t, number)
                                                             : NO_VALUE;
}

static bool match_operand(Usual *u, Type t)
{
    return u->count < MAX_USUAL_OPERANDS && (u->operands[u->count++] = match_value(u, t));
}

static bool match_typed_operand(Usual *u)
{
    Type t = match_scalar_type(&u->at);
    return t != TYPE_VOID && match(&u->at, " ") && match_operand(u, t);
}

static bool match_next_operand(Usual *u)
{
    return match(&u->at, ", ") && match_typed_operand(u);
}

static bool match_pair(Usual *u)
{
    if (!match_typed_operand(u))
        return false;
    u->type = value_type(u->r->body.f, u->operands[0]);
    return match(&u->at, ", ") && match_operand(u, u->type);
}

static bool match_align(Usual *u)
{
    return match(&u->at, ", align ") && match_count(&u->at, &u->align) &&
           is_power_of_two(u->align) && floor_log2(u->align) <= MAX_ALIGN_LOG2;
}

/* Arrays and named types are left to the parser. */
static bool match_element_type(Usual *u)
{
    if (*u->at != '%' && *u->at != '[')
        return (u->aux = match_scalar_type(&u->at)) != TYPE_VOID;
    lex_from(u->r, (Position){u->at, u->line});
    u->aux = read_sized_type(u->r);
    u->at = u->r->previous_end;
    return u->r->token.start.line == u->line;
}

static bool match_gep(Usual *u)
{
    u->type = TYPE_PTR;
    if (!match_element_type(u))
        return false;
    do {
        if (!match_next_operand(u))
            return false;
    } while (u->at[0] == ',' && u->at[1] == ' ' && u->at[2] != '!');
    return true;
}

static bool match_store(Usual *u)
{
    if (!match_typed_operand(u) || !match_next_operand(u))
        return false;
    Value stored = u->operands[0];
    u->operands[0] = u->operands[1];
    u->operands[1] = stored;
    return match_align(u);
}

static Token numbered_name(const Usual *u, Cursor sigil, uint64_t number)
{
    return (Token){TOKEN_LOCAL, {sigil, u->line}, sigil + 1, (uint32_t)(u->at - sigil - 1), true,
                   number};
}

static bool match_target(Usual *u, uint32_t index)
{
    uint64_t number;
    Cursor sigil = u->at + strlen("label ");
    if (!match(&u->at, "label %") || !match_count(&u->at, &number) || is_name_byte(*u->at))
        return false;
    Token name = numbered_name(u, sigil, number);
    u->targets[index] = use_block_name(u->r, &name);
    return true;
}

static bool match_branch(Usual *u)
{
    u->op = *u->at == 'l' ? OP_JUMP : OP_BRANCH;
    if (u->op == OP_JUMP)
        return match_target(u, 0);
    return match_typed_operand(u) && match(&u->at, ", ") && match_target(u, 0) &&
           match(&u->at, ", ") && match_target(u, 1);
}

static bool match_lifetime_marker(Usual *u)
{
    uint64_t ignored;
    if (!match(&u->at, "void @llvm.lifetime."))
        return false;
    u->op = *u->at == 's' ? OP_LIFETIME_START : OP_LIFETIME_END;
    if (!match(&u->at, "start.p0(") && !match(&u->at, "end.p0("))
        return false;
    if (match(&u->at, "i64 ") && !(match_digits(&u->at, &ignored) && match(&u->at, ", ")))
        return false;
    return match(&u->at, "ptr ") && match_operand(u, TYPE_PTR) && match(&u->at, ") #") &&
           match_digits(&u->at, &ignored);
}

static bool match_operation(Usual *u)
{
    u->op = match_word(u)->op;
    if (op_table[u->op].flags & ~(Flags)(FLAG_VOLATILE | FLAG_MUST_PROGRESS) && u->op != OP_CALL)
        match_flags(u);
    switch (op_shape(u->op)) {
    case SHAPE_LOAD:
        return (u->type = match_scalar_type(&u->at)) && match_next_operand(u) && match_align(u);
    case SHAPE_STORE: return match_store(u);
    case SHAPE_INT_BINARY:
    case SHAPE_FLOAT_BINARY: return match_pair(u);
    case SHAPE_ICMP:
        if (!(u->predicate = match_word(u)->int_predicate) || !match_pair(u))
            return false;
        u->type = TYPE_I1;
        return true;
    case SHAPE_CAST:
        return u->op != OP_BITCAST && match_typed_operand(u) && match(&u->at, " to ") &&
               (u->type = match_scalar_type(&u->at));
    case SHAPE_GEP: return match_gep(u);
    case SHAPE_ALLOCA:
        u->type = TYPE_PTR;
        u->operands[u->count++] = const_bits(u->r->body.f, TYPE_I32, 1);
        return match_element_type(u) && match_align(u);
    case SHAPE_JUMP:
    case SHAPE_BRANCH: return match_branch(u);
    case SHAPE_CALL: return match_lifetime_marker(u);
    default: return false;
    }
}

static bool match_type_tag(Usual *u)
{
    Reader *r = u->r;
    Position reference = {u->at - 1, u->line};
    uint64_t node;
    if ((u->op != OP_LOAD && u->op != OP_STORE) || !match_count(&u->at, &node) || *u->at != '\n')
        return false;
    if (!(u->aux = idmap_get(&r->type_tags, node))) {
        lex_from(r, reference);
        u->aux = read_type_tag(r);
        r->type_tags.arena = &r->arena;
        idmap_put(&r->type_tags, node, u->aux);
    }
    return true;
}

static bool match_line_end(Usual *u)
{
    uint64_t node;
    if (match(&u->at, ", !dbg !") && !match_digits(&u->at, &node))
        return false;
    if (u->r->purpose == READ_TO_COMPILE && match(&u->at, ", !tbaa !") && !match_type_tag(u))
        return false;
    if (*u->at != '\n')
        return false;
    /* An instruction may go on in the next line. */
    Cursor next = u->at + 1;
    while (*next == ' ' || *next == '\n')
        next++;
    return *next == '%' || *next == '}' || is_name_byte(*next) || match(&next, "#dbg_");
}

static Value build_usual(const Usual *u)
{
    Reader *r = u->r;
    Builder *at = &r->body.at;
    at->line = u->line;
    if (u->op == OP_JUMP)
        return build_jump(at, u->targets[0]);
    if (u->op == OP_BRANCH)
        return build_branch(at, u->operands[0], u->targets[0], u->targets[1]);
    Value v = build(at, u->op, u->type, u->operands, u->count);
    Inst *inst = inst_at(at->f, v);
    inst->flags = u->flags;
    inst->predicate = (uint8_t)u->predicate;
    inst->align_log2 = u->align ? (uint8_t)floor_log2(u->align) : 0;
    inst->aux = u->aux;
    if (u->op == OP_LIFETIME_START || u->op == OP_LIFETIME_END)
        ARENA_PUSH(&r->body_arena, &r->body.lifetime_markers, v);
    return v;
}

/* NO_VALUE, with nothing built, if the line is unusual. Otherwise `position` moves to its end. */
static Value read_usual_line(Reader *r, Position *position)
{
    Usual u = {r, position->at, position->line};
    Token name = {0};
    uint64_t number;
    if (match(&u.at, "%")) {
        if (!match_count(&u.at, &number))
            return NO_VALUE;
        name = numbered_name(&u, position->at, number);
        if (!match(&u.at, " = "))
            return NO_VALUE;
    }
    if (!match_operation(&u) || name.numbered != (u.type != TYPE_VOID) || !match_line_end(&u))
        return NO_VALUE;
    Value v = build_usual(&u);
    if (name.numbered)
        define_value(r, &name, v);
    position->at = u.at;
    return v;
}

/* From the end of a block to the first instruction of the next, past the comment that lists its
 * predecessors. */
static bool read_usual_label(Reader *r, Position *position)
{
    Cursor at = position->at;
    if (!match(&at, "\n\n"))
        return false;
    Token name = {TOKEN_LABEL, {at, position->line + 2}, at, .numbered = true};
    if (!match_count(&at, &name.number))
        return false;
    name.length = (uint32_t)(at - name.text);
    if (!match(&at, ":"))
        return false;
    at += strspn(at, " ");
    if (*at == ';')
        at += strcspn(at, "\r\n");
    if (!match(&at, "\n  "))
        return false;
    r->body.at = builder_at_end(r->body.f, define_block(r, &name));
    *position = (Position){at, name.start.line};
    return true;
}

bool read_usual_lines(Reader *r)
{
    Position position = r->token.start;
    bool ends_block = false;
    for (Value v; (v = read_usual_line(r, &position)) != NO_VALUE; position.line++) {
        bool terminates = op_has(value_op(r->body.f, v), TRAIT_TERMINATES);
        if (terminates ? !read_usual_label(r, &position) : !match(&position.at, "\n  ")) {
            ends_block = terminates;
            break;
        }
    }
    if (position.at != r->token.start.at)
        lex_from(r, position);
    return ends_block;
}
