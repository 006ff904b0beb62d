/* Metadata. What constrains a loaded value becomes result attributes, and a loop's mustprogress a
 * flag. The rest is dropped, and noted in Func.unmodelled unless it is known to be a mere hint. */
#include "optimizer/ir/text/reader.h"

static const char *const hints[] = {
    "dbg",           "prof",        "srcloc",     "annotation",    "nosanitize",
    "unpredictable", "nontemporal", "DIAssignID", "make.implicit", "irr_loop",
    "heapallocsite", "callsite",    "memprof",    "pcsections",    "llvm.access.group",
    "type",          "kcfi_type",
};

void note_unmodelled(Reader *r, const char *what)
{
    const char *known = r->body.f->unmodelled;
    if (!known || (is_type_aliasing(known) && !is_type_aliasing(what)))
        r->body.f->unmodelled = arena_string(&r->module->arena, what, strlen(what));
}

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

/* Moves to the first element of the tuple that the token is or names. False if it is no tuple. */
static bool enter_tuple(Reader *r)
{
    if (r->token.kind == TOKEN_METADATA && r->token.numbered) {
        lex_from(r, find_entity(r, ENTITY_METADATA)->start);
        lex(r);
        expect(r, '=');
        if (token_is(&r->token, "distinct"))
            lex(r);
    }
    return accept(r, '!') && accept(r, '{');
}

static void require_tuple(Reader *r)
{
    if (!enter_tuple(r))
        read_expected(r, "a metadata tuple");
}

static bool loop_must_progress(Reader *r)
{
    bool found = false;
    for (bool more = enter_tuple(r); more && r->token.kind != '}'; more = accept(r, ',')) {
        if (r->token.kind != TOKEN_METADATA && r->token.kind != '!')
            break;
        Position element = r->token.start;
        if (enter_tuple(r) && accept(r, '!')) {
            found |= token_is(&r->token, "llvm.loop.mustprogress");
            if (token_is(&r->token, "llvm.loop.parallel_accesses"))
                note_unmodelled(r, "!llvm.loop.parallel_accesses");
        }
        lex_from(r, element);
        skip_metadata(r);
    }
    return found;
}

static void read_ranges(Reader *r, Value v, Attrs *result)
{
    Type t = type_scalar(r->module, value_type(r->body.f, v));
    VEC(AttrRange) ranges = {0};
    require_tuple(r);
    do {
        AttrRange range;
        require_member_type(r, t);
        range.low = read_literal(r, t);
        expect(r, ',');
        require_member_type(r, t);
        range.high = read_literal(r, t);
        ARENA_PUSH(&r->body_arena, &ranges, range);
    } while (accept(r, ','));
    if (result->range_count)
        note_unmodelled(r, "!range beside a range attribute");
    result->ranges = ranges.items;
    result->range_count = ranges.count;
}

static uint64_t read_tuple_number(Reader *r, uint64_t (*read_number)(Reader *))
{
    require_tuple(r);
    read_type(r);
    return read_number(r);
}

static bool read_result_constraint(Reader *r, const Token *kind, Value v)
{
    Func *f = r->body.f;
    bool is_load = value_op(f, v) == OP_LOAD;
    if (!is_load && value_op(f, v) != OP_CALL && !op_is_intrinsic(value_op(f, v)))
        return false;
    AttrList list = *attrs_get(r->module, inst_at(f, v)->attrs);
    Attrs *result = &list.result;
    if (token_is(kind, "range"))
        read_ranges(r, v, result);
    else if (!is_load)
        return false;
    else if (token_is(kind, "noundef"))
        result->bits |= ATTR_NOUNDEF;
    else if (token_is(kind, "nonnull"))
        result->bits |= ATTR_NONNULL;
    else if (token_is(kind, "align"))
        result->align = read_tuple_number(r, read_alignment);
    else if (token_is(kind, "dereferenceable"))
        result->dereferenceable = read_tuple_number(r, read_count);
    else if (token_is(kind, "dereferenceable_or_null"))
        result->dereferenceable_or_null = read_tuple_number(r, read_count);
    else
        return false;
    inst_at(f, v)->attrs = attrs_intern(r->module, &list);
    return true;
}

static bool is_hint(const Token *kind)
{
    for (size_t i = 0; i < COUNT_OF(hints); i++)
        if (kind->text[0] == hints[i][0] && token_is(kind, hints[i]))
            return true;
    return false;
}

/* May leave the lexer anywhere. */
static void apply_attachment(Reader *r, const Token *kind, Value v)
{
    Func *f = r->body.f;
    if (token_is(kind, "llvm.loop")) {
        if (loop_must_progress(r))
            inst_at(f, v)->flags |= op_table[value_op(f, v)].flags & FLAG_MUST_PROGRESS;
    } else if (token_is(kind, "tbaa") || !read_result_constraint(r, kind, v)) {
        note_unmodelled(r, arena_format(&r->body_arena, "!%.*s", (int)kind->length, kind->text));
    }
}

void read_attachment(Reader *r, Value v)
{
    Token kind = r->token;
    if (kind.numbered || !accept(r, TOKEN_METADATA))
        read_expected(r, "metadata such as !dbg");
    if (v != NO_VALUE && !is_hint(&kind)) {
        Position node = r->token.start;
        /* A refused function loses its metadata, so that cannot be the reason. */
        r->outside_symbol = true;
        apply_attachment(r, &kind, v);
        r->outside_symbol = false;
        if (r->token.start.at != node.at)
            lex_from(r, node);
    }
    skip_metadata(r);
}
