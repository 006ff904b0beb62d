/* Checks attributes at run time.
 *
 * Those about a value are checked where it is passed. Those about what a call does with memory are
 * checked on each access: a pointer argument gets a fresh tag, every pointer based on it carries
 * that tag, and a tag's parent is the one that the argument came with. */
#include "reference-interp/machine/machine.h"

#include <inttypes.h>

enum { ACCESS_ATTRIBUTES = ATTR_NOALIAS | ATTR_READNONE | ATTR_READONLY | ATTR_WRITEONLY };

/* An access is checked against this many of the innermost attributes of each kind, or recursion
 * would take quadratic time. A recursive function's outer calls have the same ones. */
enum { MOST_CHECKED = 8 };

static bool in_ranges(const Attrs *attrs, const Scalar *value)
{
    uint32_t width = scalar_bits(value->type);
    for (uint32_t i = 0; i < attrs->range_count; i++) {
        const AttrRange *range = &attrs->ranges[i];
        WideInt length = wideint_truncate(wideint_subtract(range->high, range->low), width);
        WideInt least = wideint_truncate(wideint_subtract(value->bits, range->low), width);
        WideInt most = wideint_add(least, value->undef);
        if (!wideint_below(most, least) && wideint_below(most, length))
            return true;
    }
    return false;
}

static bool violates(Interp *interp, const Attrs *attrs, const Scalar *value)
{
    uint64_t bits = value->bits.words[0], undef = value->undef.words[0];
    if (value->poison || (!scalar_is_defined(value) && interp->plan->stance == STANCE_TARGET))
        return false;
    if (type_is_pointer(value->type))
        return (attrs->bits & ATTR_NONNULL && !bits) ||
               (attrs->align && (bits | undef) & (attrs->align - 1));
    if (type_is_float(value->type))
        return attrs->nofpclass & float_classes(interp, value);
    return attrs->range_count && !in_ranges(attrs, value);
}

/* An open choice looks like undef but is a fixed value. A concrete run has shown that no true undef
 * comes this way, unless a choice decides that, which takes the two meeting in one operation. */
static bool counts_as_undef(const Interp *interp, const Scalar *value)
{
    return !wideint_is_zero(value->undef) &&
           (interp->plan->stance != STANCE_OPEN || interp->choices.mixed);
}

static bool check_dereferenceable(Interp *interp, const Attrs *attrs, Cell pointer,
                                  const char *what)
{
    uint64_t size = MAX(attrs->dereferenceable, pointer.bits ? attrs->dereferenceable_or_null : 0);
    if (!pointer_is_defined(pointer) ||
        (size && !pointer_is_dereferenceable(interp, pointer, size)))
        return machine_undefined(interp, "%s is not dereferenceable for %" PRIu64 " bytes", what,
                                 MAX(attrs->dereferenceable, attrs->dereferenceable_or_null));
    if (attrs->bits & ATTR_WRITABLE &&
        object_at(interp, pointer_resolve(interp, pointer))->read_only)
        return machine_undefined(interp, "%s is not writable", what);
    return true;
}

bool attributes_check_value(Interp *interp, const Form *form, const Attrs *attrs, Cell *cells,
                            const char *what)
{
    for (uint32_t i = 0; i < form->leaf_count; i++) {
        Leaf leaf = form->leaves[i];
        Scalar value = cells_read(&cells[leaf.cell], leaf.type);
        bool broken = violates(interp, attrs, &value);
        if (broken) {
            value = scalar_poison(leaf.type);
            cells_write(&cells[leaf.cell], &value);
        }
        if (attrs->bits & ATTR_NOUNDEF && (value.poison || counts_as_undef(interp, &value)))
            return machine_undefined(interp, "%s is noundef but %s", what,
                                     broken         ? "breaks its other attributes"
                                     : value.poison ? "is poison"
                                                    : "is undef");
        if (type_is_pointer(leaf.type) &&
            (attrs->dereferenceable || attrs->dereferenceable_or_null) &&
            !check_dereferenceable(interp, attrs, cells[leaf.cell], what))
            return false;
    }
    return true;
}

static TagId add_tag(Interp *interp, Cell pointer, AttrBits bits)
{
    if (interp->tags.count == WILD_TAG)
        return WILD_TAG;
    TagId parent = pointer_tag(pointer), tag = interp->tags.count;
    VEC_PUSH(&interp->tags,
             (Tag){parent, interp->frames.count, bits, pointer_resolve(interp, pointer)});
    if (bits & ATTR_NOALIAS)
        VEC_PUSH(&interp->noalias_tags, tag);
    return tag;
}

/* What a vector of pointers points to is argument memory too. */
static void tag_lanes(Interp *interp, const Port *port)
{
    if (!type_is_pointer(type_scalar(interp->module, port->type)))
        return;
    for (uint32_t lane = 0; lane < type_lanes(interp->module, port->type); lane++) {
        Cell *cell = &interp->cells[port->cell + lane];
        ObjectId object = pointer_is_defined(*cell) ? pointer_resolve(interp, *cell) : 0;
        if (object)
            *cell = pointer_cell(cell->bits, object, add_tag(interp, *cell, 0));
    }
}

void attributes_enter(Interp *interp)
{
    Frame *frame = top_frame(interp);
    const Signature *own = &frame->code->signature;
    frame->watches = frame->denied != 0;
    for (uint32_t i = 0; i < own->count; i++) {
        const Port *port = &own->ports[i];
        Cell *cell = &interp->cells[port->cell];
        const Attrs *at_site = frame->site ? frame->site->ports[i].attrs : port->attrs;
        AttrBits bits = port->attrs->bits | at_site->bits;
        bool has_pointee = attrs_concern_pointee(port->attrs) || attrs_concern_pointee(at_site);
        if (frame->denied && !type_is_pointer(port->type))
            tag_lanes(interp, port);
        if (!type_is_pointer(port->type) || !pointer_is_defined(*cell) || !cell->bits)
            continue;
        if (!(bits & POINTER_ATTRIBUTES) && !frame->denied && !has_pointee)
            continue;
        ObjectId object = pointer_resolve(interp, *cell);
        /* A wild pointer that is in no object yet must stay free to reach one. */
        if (object || pointer_tag(*cell) != WILD_TAG)
            *cell =
                pointer_cell(cell->bits, object, add_tag(interp, *cell, bits & POINTER_ATTRIBUTES));
        if (has_pointee) {
            pointees_add(interp, *cell, port->attrs, at_site);
            frame->watches |= attrs_follow_accesses(port->attrs) || attrs_follow_accesses(at_site);
        }
        frame->watches |= (bits & ACCESS_ATTRIBUTES) != 0;
    }
    interp->watchers += frame->watches;
}

static bool is_real_tag(TagId tag)
{
    return tag != NO_TAG && tag != WILD_TAG;
}

void attributes_leave(Interp *interp, const Form *result, Cell *cells)
{
    const Frame *frame = top_frame(interp);
    interp->watchers -= frame->watches;
    pointees_drop(interp, interp->frames.count - 1);
    for (uint32_t i = 0; i < result->leaf_count; i++) {
        Cell *cell = &cells[result->leaves[i].cell];
        if (!type_is_pointer(result->leaves[i].type) || !pointer_is_defined(*cell))
            continue;
        TagId tag = pointer_tag(*cell);
        while (is_real_tag(tag) && tag >= frame->first_tag)
            tag = interp->tags.items[tag].parent;
        *cell = pointer_cell(cell->bits, pointer_object(*cell), tag);
    }
    while (interp->noalias_tags.count && VEC_LAST(&interp->noalias_tags) >= frame->first_tag)
        idmap_free(&interp->tags.items[VEC_POP(&interp->noalias_tags)].accesses);
    /* The frame's own tags come first; any after them are already spent. */
    for (TagId tag = frame->first_tag; tag < interp->tags.count && interp->tags.items[tag].depth;
         tag++)
        interp->tags.items[tag] = (Tag){.parent = interp->tags.items[tag].parent};
    interp->tags.count = MAX(frame->first_tag, interp->pinned_tags);
}

void attributes_reset(Interp *interp)
{
    while (interp->noalias_tags.count)
        idmap_free(&interp->tags.items[VEC_POP(&interp->noalias_tags)].accesses);
    pointees_drop(interp, 0);
    interp->tags.count = interp->pinned_tags = interp->watchers = 0;
    VEC_PUSH(&interp->tags, (Tag){0});
}

/* The innermost tags of a pointer. */
typedef struct Ancestry {
    TagId tags[4 * MOST_CHECKED];
    uint32_t count;
    AttrBits bits;
    bool complete; /* it is based on no others */
} Ancestry;

static Ancestry ancestry_of(const Interp *interp, Cell pointer)
{
    Ancestry ancestry;
    ancestry.count = ancestry.bits = 0;
    TagId tag = pointer_tag(pointer);
    while (is_real_tag(tag) && ancestry.count < COUNT_OF(ancestry.tags)) {
        ancestry.tags[ancestry.count++] = tag;
        ancestry.bits |= interp->tags.items[tag].bits;
        tag = interp->tags.items[tag].parent;
    }
    ancestry.complete = tag == NO_TAG;
    return ancestry;
}

AttrBits pointer_attributes(const Interp *interp, Cell pointer)
{
    return pointer_is_defined(pointer) ? ancestry_of(interp, pointer).bits : 0;
}

void attributes_note_capture(Interp *interp, Cell pointer, Cell holder)
{
    if (!pointer_is_defined(pointer))
        return;
    Ancestry ancestry = ancestry_of(interp, pointer);
    for (uint32_t i = 0; i < ancestry.count; i++)
        pointee_note_capture(interp, ancestry.tags[i], holder);
}

bool object_is_noalias(const Interp *interp, ObjectId id)
{
    const Object *object = object_at(interp, id);
    for (uint32_t i = 0; i < interp->noalias_tags.count; i++) {
        ObjectId tagged = interp->tags.items[interp->noalias_tags.items[i]].object;
        if (tagged == id ||
            (object->is_window && object_spans(object_at(interp, tagged), object->base)))
            return true;
    }
    return false;
}

/* For each 8 bytes: which were read or written, by pointers based on the argument or by others. */
enum { BASED_READS = 0, BASED_WRITES = 8, OTHER_READS = 16, OTHER_WRITES = 24 };

static bool record_access(IdMap *accesses, uint64_t address, uint64_t size, uint32_t kind)
{
    for (uint64_t end = address + size, next; address < end; address = next) {
        next = MIN(end, (address | 7) + 1);
        uint32_t bytes = (uint32_t)low_mask((uint32_t)(next - address)) << address % 8;
        uint32_t seen = idmap_get(accesses, address / 8) | bytes << kind;
        idmap_put(accesses, address / 8, seen);
        uint32_t based = seen >> BASED_READS | seen >> BASED_WRITES;
        uint32_t other = seen >> OTHER_READS | seen >> OTHER_WRITES;
        if (based & other & (seen >> BASED_WRITES | seen >> OTHER_WRITES) & 0xff)
            return false;
    }
    return true;
}

static bool check_noalias(Interp *interp, const Ancestry *ancestry, Cell pointer, ObjectId id,
                          uint64_t size, bool writes)
{
    uint32_t count = interp->noalias_tags.count;
    for (uint32_t i = count - MIN(count, 2 * MOST_CHECKED); i < count; i++) {
        TagId tag = interp->noalias_tags.items[i];
        if (interp->tags.items[tag].object != id)
            continue;
        bool based = false;
        for (uint32_t j = 0; j < ancestry->count; j++)
            based |= ancestry->tags[j] == tag;
        uint32_t kind =
            based ? (writes ? BASED_WRITES : BASED_READS) : (writes ? OTHER_WRITES : OTHER_READS);
        if (!based && !ancestry->complete)
            machine_doubt(interp, "noalias, for a pointer made from an integer");
        else if (!record_access(&interp->tags.items[tag].accesses, pointer.bits, size, kind))
            return machine_undefined(interp,
                                     "memory is written, and reached both through a noalias "
                                     "argument and otherwise");
    }
    return true;
}

static bool check_denial(Interp *interp, const Ancestry *ancestry, uint32_t depth, bool is_errno,
                         bool writes)
{
    uint8_t denied = interp->frames.items[depth - 1].denied;
    bool argument = false;
    for (uint32_t i = 0; i < ancestry->count; i++)
        argument |= interp->tags.items[ancestry->tags[i]].depth == depth;
    uint32_t location = argument   ? MEMORY_READ_ARGUMENT | MEMORY_WRITE_ARGUMENT
                        : is_errno ? MEMORY_READ_ERRNO | MEMORY_WRITE_ERRNO
                                   : MEMORY_READ_OTHER | MEMORY_WRITE_OTHER;
    if (!(denied & location & (writes ? MEMORY_WRITES : MEMORY_READS)))
        return true;
    /* Where it may write, a function may also read back what it wrote. */
    if ((!argument && !ancestry->complete) || !(denied & location & MEMORY_WRITES)) {
        machine_doubt(interp, "memory(...)");
        return true;
    }
    return machine_undefined(interp, "%s that the memory attribute of @%s rules out",
                             writes ? "a write" : "a read",
                             func_symbol(interp->frames.items[depth - 1].code->f)->name);
}

static bool check_pointees(Interp *interp, const Ancestry *ancestry, Cell pointer, uint64_t size,
                           bool writes)
{
    pointees_prepare_access(interp, pointer, size);
    for (uint32_t i = 0; i < ancestry->count; i++)
        if (!pointee_check_access(interp, ancestry->tags[i], pointer.bits, size, writes))
            return false;
    return true;
}

bool attributes_check_copy(Interp *interp, Cell pointer, uint64_t size)
{
    Ancestry ancestry = ancestry_of(interp, pointer);
    return check_pointees(interp, &ancestry, pointer, size, false);
}

bool attributes_check_access(Interp *interp, Cell pointer, ObjectId id, uint64_t size, bool writes)
{
    const Object *object = object_at(interp, id);
    Ancestry ancestry = ancestry_of(interp, pointer);
    if (ancestry.bits & (writes ? ATTR_READNONE | ATTR_READONLY : ATTR_READNONE))
        return machine_undefined(interp, "%s through a %s argument", writes ? "write" : "read",
                                 ancestry.bits & ATTR_READNONE ? "readnone" : "readonly");
    if (ancestry.bits & ATTR_WRITEONLY && !writes)
        machine_doubt(interp, "writeonly");
    if (!check_pointees(interp, &ancestry, pointer, size, writes))
        return false;
    if (!interp->frames.count || (object->kind == OBJECT_GLOBAL && object->read_only))
        return true;
    bool is_errno = object_is_errno(interp, object);
    const Frame *frame = top_frame(interp);
    uint32_t depth = frame->denied ? interp->frames.count : frame->outer_denier;
    for (int i = 0; i < MOST_CHECKED && depth; i++, depth = frame->outer_denier) {
        frame = &interp->frames.items[depth - 1];
        if ((is_errno || object->birth < frame->first_birth) &&
            !check_denial(interp, &ancestry, depth, is_errno, writes))
            return false;
    }
    return check_noalias(interp, &ancestry, pointer, id, size, writes);
}
