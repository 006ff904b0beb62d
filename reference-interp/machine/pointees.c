#include "reference-interp/machine/machine.h"

enum { WORD_SHIFT = 5, WORD_BYTES = 1 << WORD_SHIFT, MOST_BYTES_FOLLOWED = 1 << 16 };
enum { IS_SAVED = 1 << 16, IS_RESTORED = 1 << 17 };

void pointees_add(Interp *interp, Cell pointer, const Attrs *own, const Attrs *at_site)
{
    TagId tag = pointer_tag(pointer);
    if (tag == WILD_TAG) {
        machine_doubt(interp, "an attribute of a pointer made from an integer");
        return;
    }
    VEC_PUSH(&interp->pointees, (Pointee){tag, interp->frames.count, pointer, own, at_site,
                                          attrs_captures(own) & attrs_captures(at_site)});
    interp->tags.items[tag].pointee = interp->pointees.count;
}

void pointees_drop(Interp *interp, uint32_t depth)
{
    while (interp->pointees.count && VEC_LAST(&interp->pointees).depth > depth) {
        Pointee *last = &interp->pointees.items[--interp->pointees.count];
        if (interp->first_spoiled > interp->pointees.count)
            interp->first_spoiled = 0;
        idmap_free(&last->written);
        idmap_free(&last->spoiled);
        VEC_FREE(&last->words);
        VEC_FREE(&last->holders);
    }
}

static Pointee *pointee_of(const Interp *interp, TagId tag)
{
    uint32_t number = interp->tags.items[tag].pointee;
    return number ? &interp->pointees.items[number - 1] : NULL;
}

static bool has(const Pointee *p, AttrKind kind)
{
    return (p->own->bits | p->at_site->bits) & attr_table[kind].bit || attrs_find(p->own, kind) ||
           attrs_find(p->at_site, kind);
}

bool attrs_follow_accesses(const Attrs *attrs)
{
    return attrs->bits & ATTR_DEAD_ON_UNWIND || attrs_find(attrs, ATTRIBUTE_DEAD_ON_RETURN) ||
           attrs_find(attrs, ATTRIBUTE_INITIALIZES);
}

static uint32_t bit_of(int64_t offset)
{
    return UINT32_C(1) << (offset & (WORD_BYTES - 1));
}

static bool is_written(const Pointee *p, int64_t offset)
{
    return idmap_get(&p->written, (uint64_t)(offset >> WORD_SHIFT)) & bit_of(offset);
}

static void mark_written(Pointee *p, int64_t offset)
{
    int64_t word = offset >> WORD_SHIFT;
    uint32_t bits = idmap_get(&p->written, (uint64_t)word);
    if (!bits)
        VEC_PUSH(&p->words, word);
    idmap_put(&p->written, (uint64_t)word, bits | bit_of(offset));
}

/* NULL if the byte cannot be written. */
static Object *holder_of(Interp *interp, const Pointee *p, int64_t offset, uint64_t *at)
{
    ObjectId id = pointer_object(p->pointer);
    Object *object = object_at(interp, id);
    *at = p->pointer.bits + (uint64_t)offset - object->base;
    return object->contents.bytes && !object->freed && !object->read_only && *at < object->size &&
                   (!object->shared || object_make_private(interp, id))
               ? object
               : NULL;
}

static void restore(Interp *interp, Pointee *p, int64_t offset)
{
    uint32_t saved = idmap_get(&p->spoiled, (uint64_t)offset);
    uint64_t at;
    Object *object =
        saved & IS_SAVED && !is_written(p, offset) ? holder_of(interp, p, offset, &at) : NULL;
    /* An unknown call may have written it since. */
    if (!object || !byte_is_poison(object->contents.bytes[at], object->contents.undef[at]))
        return;
    object_fill(object, at, (Cell){saved & UINT8_MAX, saved >> 8 & UINT8_MAX}, 1);
    idmap_put(&p->spoiled, (uint64_t)offset, IS_RESTORED);
}

/* Undef leaves poison alone, or else dropping the attribute would be wrong. Returns what was there,
 * with IS_SAVED, or 0. */
static uint32_t overwrite(Interp *interp, const Pointee *p, int64_t offset, Cell byte)
{
    uint64_t at;
    Object *object = holder_of(interp, p, offset, &at);
    if (!object || byte_is_poison(object->contents.bytes[at], object->contents.undef[at]))
        return 0;
    uint32_t saved =
        IS_SAVED | (uint32_t)object->contents.undef[at] << 8 | object->contents.bytes[at];
    object_fill(object, at, byte, 1);
    return saved;
}

static void spoil(Interp *interp, Pointee *p, int64_t offset, Cell byte)
{
    restore(interp, p, offset);
    uint32_t saved = overwrite(interp, p, offset, byte);
    if (!saved)
        return;
    uint32_t number = (uint32_t)(p - interp->pointees.items) + 1;
    interp->first_spoiled = interp->first_spoiled ? MIN(interp->first_spoiled, number) : number;
    idmap_put(&p->spoiled, (uint64_t)offset, saved);
}

/* Whether `wanted` has bytes that are still to be initialized. Overwrites them, given a `byte`. */
static bool spoil_uninitialized(Interp *interp, Pointee *p, ByteRange wanted, const Cell *byte)
{
    const Attrs *both[] = {p->own, p->at_site};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        ByteRange range;
        for (uint32_t cursor = 0; attrs_next_initialized(both[i], &cursor, &range);) {
            int64_t low = MAX(range.low, wanted.low);
            int64_t high = MIN(MIN(range.high, wanted.high), low + MOST_BYTES_FOLLOWED);
            for (int64_t offset = low; offset < high; offset++) {
                found |= !is_written(p, offset);
                if (byte && !is_written(p, offset))
                    spoil(interp, p, offset, *byte);
            }
        }
    }
    return found;
}

bool pointee_check_access(Interp *interp, TagId tag, uint64_t address, uint64_t size, bool writes)
{
    Pointee *p = pointee_of(interp, tag);
    if (!p || !(attrs_follow_accesses(p->own) || attrs_follow_accesses(p->at_site)))
        return true;
    if (size > MOST_BYTES_FOLLOWED)
        return machine_stop(interp, END_LIMIT, "too large an access for its argument's attributes");
    int64_t low = (int64_t)(address - p->pointer.bits);
    ByteRange range = {low, low + (int64_t)size};
    const Frame *frame = top_frame(interp);
    if (spoil_uninitialized(interp, p, range, writes ? NULL : &POISON_CELL) && writes &&
        frame->step && !inst_is_simple(frame->code->f, frame->step->value))
        return machine_undefined(interp, "a volatile or atomic write to what `initializes` lists");
    for (int64_t offset = low; writes && offset < range.high; offset++)
        mark_written(p, offset);
    return true;
}

void pointee_note_capture(Interp *interp, TagId tag, Cell holder)
{
    Pointee *p = pointee_of(interp, tag);
    Captures captured = holder.bits ? CAPTURES_POINTER : CAPTURES_ADDRESS;
    if (!p || !(captured & ~p->captures))
        return;
    machine_doubt(interp, "captures(...)");
    ObjectKind kind = object_at(interp, pointer_object(holder))->kind;
    if ((kind == OBJECT_INPUT || kind == OBJECT_GLOBAL) && p->holders.count < WORD_BYTES)
        VEC_PUSH(&p->holders, holder);
}

static bool is_based_on(const Interp *interp, Cell pointer, const Pointee *p)
{
    TagId tag = pointer_is_defined(pointer) ? pointer_tag(pointer) : NO_TAG;
    while (tag > p->tag && tag != WILD_TAG)
        tag = interp->tags.items[tag].parent;
    return tag == p->tag;
}

static void restore_range(Interp *interp, Pointee *p, ByteRange range)
{
    for (int64_t offset = range.low;
         p->spoiled.count && offset < MIN(range.high, range.low + MOST_BYTES_FOLLOWED); offset++)
        restore(interp, p, offset);
}

void pointees_prepare_access(Interp *interp, Cell pointer, uint64_t size)
{
    for (uint32_t j = interp->first_spoiled; j && j <= interp->pointees.count; j++) {
        Pointee *p = &interp->pointees.items[j - 1];
        int64_t low = (int64_t)(pointer.bits - p->pointer.bits);
        interp->fuel--;
        if (pointer_resolve(interp, pointer) == pointer_object(p->pointer))
            restore_range(interp, p,
                          (ByteRange){low, low + (int64_t)MIN(size, MOST_BYTES_FOLLOWED)});
    }
}

static void restore_all(Interp *interp, Pointee *p)
{
    const Attrs *both[] = {p->own, p->at_site};
    ByteRange range;
    for (size_t i = 0; i < COUNT_OF(both); i++)
        for (uint32_t cursor = 0; attrs_next_initialized(both[i], &cursor, &range);)
            restore_range(interp, p, range);
}

static bool is_still_held(const Interp *interp, const Pointee *p, Cell holder)
{
    Object *object = object_at(interp, pointer_object(holder));
    uint64_t offset = holder.bits - object->base;
    return !object->freed &&
           is_based_on(interp, object_read_pointer(interp, object, offset, p->pointer.bits), p);
}

/* What of the pointer the caller now has, and should not. */
static Captures leaked(const Interp *interp, const Pointee *p, const Form *result)
{
    Captures captured = 0;
    for (uint32_t i = 0; i < p->holders.count; i++)
        captured |= is_still_held(interp, p, p->holders.items[i]) ? CAPTURES_POINTER : 0;
    for (const Leaf *leaf = result->leaves; leaf < result->leaves + result->leaf_count; leaf++)
        if (type_is_pointer(leaf->type) &&
            is_based_on(interp, interp->passing.items[leaf->cell], p))
            captured |= CAPTURES_BY_RESULT;
    return captured & ~p->captures;
}

/* Such a result may be refined to any pointer, the argument too. */
static bool returns_undefined_pointer(const Interp *interp, const Form *result)
{
    for (const Leaf *leaf = result->leaves; leaf < result->leaves + result->leaf_count; leaf++)
        if (type_is_pointer(leaf->type) &&
            !cell_is_defined(interp->passing.items[leaf->cell], TYPE_PTR))
            return true;
    return false;
}

/* `writable` counts as a write of all that is dereferenceable. */
static void kill_written(Interp *interp, const Pointee *p)
{
    uint64_t size = MAX(p->own->dereferenceable, p->at_site->dereferenceable);
    if (p->own->bits & ATTR_SRET && type_is_sized(interp->module, p->own->pointee))
        size = MAX(size, type_size(interp->module, p->own->pointee));
    for (uint64_t i = 0; has(p, ATTRIBUTE_WRITABLE) && i < MIN(size, MOST_BYTES_FOLLOWED); i++)
        overwrite(interp, p, (int64_t)i, POISON_CELL);
    for (uint32_t i = 0; i < p->words.count; i++)
        for (int64_t j = 0, offset = p->words.items[i] * WORD_BYTES; j < WORD_BYTES; j++)
            if (is_written(p, offset + j))
                overwrite(interp, p, offset + j, POISON_CELL);
}

/* A source may count on less than a leak being undefined: only on what the caller does with it. */
static bool leave(Interp *interp, Pointee *p, const Form *result)
{
    bool unwinds = interp->exceptions.in_flight;
    if (p->captures != CAPTURES_ALL && leaked(interp, p, result)) {
        if (interp->plan->stance == STANCE_TARGET)
            return machine_undefined(interp,
                                     "an argument outlasts the call against its `captures`");
        machine_doubt(interp, "captures(...)");
    }
    if (p->captures != CAPTURES_ALL && returns_undefined_pointer(interp, result))
        machine_doubt(interp, "captures(...)");
    if (unwinds)
        restore_all(interp, p);
    else
        spoil_uninitialized(interp, p, (ByteRange){INT64_MIN, INT64_MAX}, &(Cell){0, 0xff});
    if (has(p, ATTRIBUTE_DEAD_ON_RETURN) || (unwinds && has(p, ATTRIBUTE_DEAD_ON_UNWIND)))
        kill_written(interp, p);
    return true;
}

bool pointees_leave(Interp *interp, const Form *result)
{
    for (uint32_t i = interp->pointees.count;
         i-- > 0 && interp->pointees.items[i].depth == interp->frames.count;)
        if (!leave(interp, &interp->pointees.items[i], result))
            return false;
    return true;
}

/* The function that the interpreter plays writes too little to live up to `initializes`, and its
 * writes are not followed. */
void pointees_note_call(Interp *interp, const Signature *site, const Signature *declared)
{
    const Cell *cells = interp->passing.items;
    for (uint32_t i = 0; i < site->count; cells += site->ports[i++].form->cell_count) {
        if (!type_is_pointer(site->ports[i].type))
            continue;
        if (attrs_find(site->ports[i].attrs, ATTRIBUTE_INITIALIZES) ||
            attrs_find(attrs_parameter(declared->attrs, i), ATTRIBUTE_INITIALIZES))
            machine_doubt(interp, "`initializes` on an unknown function");
        for (uint32_t j = 0; j < interp->pointees.count; j++) {
            Pointee *p = &interp->pointees.items[j];
            if (!(attrs_follow_accesses(p->own) || attrs_follow_accesses(p->at_site)) ||
                !is_based_on(interp, *cells, p))
                continue;
            machine_doubt(
                interp,
                "an unknown function's use of an argument that ends up dead or initialized");
            p->own = p->at_site = &no_attrs.result;
        }
    }
}
