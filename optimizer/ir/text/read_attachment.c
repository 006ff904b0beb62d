/* Metadata attachments, each as its row in attrs.def says. What constrains a loaded value becomes
 * result attributes, and a loop's mustprogress a flag as well. */
#include "optimizer/ir/strip.h"
#include "optimizer/ir/text/reader.h"

void note_unmodelled(Reader *r, const char *what)
{
    if (!r->body.f->unmodelled)
        r->body.f->unmodelled = arena_string(&r->module->arena, what, strlen(what));
}

static void require_tuple(Reader *r)
{
    if (!enter_tuple(r))
        read_expected(r, "a metadata tuple");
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

/* False if this instruction cannot have it. May leave the lexer anywhere. */
static bool read_result_constraint(Reader *r, AttrKind kind, Value v, Attrs *result)
{
    Op op = value_op(r->body.f, v);
    if (!op_is_load(op) &&
        (kind != METADATA_RANGE || (op_shape(op) != SHAPE_CALL && !op_is_intrinsic(op))))
        return false;
    switch (kind) {
    case METADATA_RANGE: read_ranges(r, v, result); break;
    case METADATA_NOUNDEF: result->bits |= ATTR_NOUNDEF; break;
    case METADATA_NONNULL: result->bits |= ATTR_NONNULL; break;
    case METADATA_ALIGN: result->align = read_tuple_number(r, read_alignment); break;
    case METADATA_DEREFERENCEABLE:
        result->dereferenceable = read_tuple_number(r, read_count);
        break;
    case METADATA_DEREFERENCEABLE_OR_NULL:
        result->dereferenceable_or_null = read_tuple_number(r, read_count);
        break;
    default: return false;
    }
    return true;
}

static bool is_kept(const Reader *r, const AttrInfo *row)
{
    return row->support != SUPPORT_DROPPED &&
           (r->purpose == READ_TO_CHECK || !(row->class & ATTR_CLASSES_STRIPPED));
}

static Attribute read_kind(Reader *r)
{
    Token name = r->token;
    if (name.numbered || !accept(r, TOKEN_METADATA))
        read_expected(r, "metadata such as !dbg");
    AttrKind kind = attr_kind_named(SYNTAX_METADATA, name.text, name.length);
    return kind ? attribute_of_kind(kind)
                : (Attribute){kind, SYNTAX_METADATA,
                              arena_string(&r->body_arena, name.text, name.length)};
}

/* An unknown kind may name debug information, and must still be noticed. */
static const Metadata *read_attached_node(Reader *r)
{
    static const MetadataOperand lost = {OPERAND_LOST};
    /* A refused function loses its metadata, so that cannot be the reason. */
    r->outside_symbol = true;
    const Metadata *node = read_node(r);
    r->outside_symbol = false;
    return node ? node : metadata_intern(r->module, &(Metadata){1, &lost});
}

static void constrain_result(Reader *r, const Attribute *attachment, Value v, AttrList *list)
{
    Position node = r->token.start;
    r->outside_symbol = true;
    if (!read_result_constraint(r, attachment->kind, v, &list->result))
        note_unmodelled(r, arena_format(&r->body_arena, "!%s", attachment->name));
    r->outside_symbol = false;
    lex_from(r, node);
    skip_metadata(r);
}

static void attach(Reader *r, Attribute attachment, Value v, AttrList *list)
{
    Inst *inst = inst_at(r->body.f, v);
    attachment.node = read_attached_node(r);
    if (attachment.kind == METADATA_LOOP &&
        loop_has_property(attachment.node, LOOP_PROPERTY_MUSTPROGRESS))
        inst->flags |= op_table[inst->op].flags & FLAG_MUST_PROGRESS;
    if (!is_kept(r, &attr_table[attachment.kind]))
        return;
    if (attribute_is_unmodelled(&attachment))
        note_unmodelled(r, arena_format(&r->body_arena, "!%s", attachment.name));
    attrs_add_listed(&list->metadata, attachment, &r->body_arena);
}

AttrsId read_type_tag(Reader *r)
{
    return remembered_tag(r->module, read_attached_node(r));
}

void read_attachment(Reader *r, Value v)
{
    Attribute attachment = read_kind(r);
    const AttrInfo *row = &attr_table[attachment.kind];
    Op op = value_op(r->body.f, v);
    if (attachment.kind == METADATA_TBAA && !is_kept(r, row) && (op == OP_LOAD || op == OP_STORE)) {
        inst_at(r->body.f, v)->aux = read_type_tag(r);
        return;
    }
    if (!v ||
        (!is_kept(r, row) && row->payload != PAYLOAD_RESULT && row->payload != PAYLOAD_LOOP)) {
        skip_metadata(r);
        return;
    }
    AttrList list = *attrs_get(r->module, inst_at(r->body.f, v)->attrs);
    if (row->payload == PAYLOAD_RESULT)
        constrain_result(r, &attachment, v, &list);
    else
        attach(r, attachment, v, &list);
    inst_at(r->body.f, v)->attrs = attrs_intern(r->module, &list);
}

void read_node_argument(Reader *r, AttrKind kind, Value v)
{
    AttrList list = {0};
    attach(r, attribute_of_kind(kind), v, &list);
    inst_at(r->body.f, v)->attrs = attrs_intern(r->module, &list);
}

void read_symbol_attachment(Reader *r, AttrList *attrs)
{
    Attribute attachment = read_kind(r);
    if (!is_kept(r, &attr_table[attachment.kind])) {
        skip_metadata(r);
        return;
    }
    attachment.node = read_attached_node(r);
    attrs_add_listed(&attrs->metadata, attachment, &r->body_arena);
}
