/* A tag restricts what the caller may do with the same memory before and after the call. So a
 * target may use only tags that the source's imply. */
#include "reference-interp/refinement/tags.h"

static bool comes_before(const UsedByte *a, const UsedByte *b)
{
    return a->object != b->object ? a->object < b->object : a->offset < b->offset;
}

/* An optimizer may load or store in place what the source copied from or to a temporary. */
static bool adds_tag(const UsedByte *source, const UsedByte *target)
{
    if (!target->tag || source->uses & BYTE_HAS_TWO_ROOTS ||
        (source->uses & BYTE_COPIED && !(target->uses & BYTE_TAGGED_BY_COPY)))
        return false;
    /* A wide load keeps the tag of its members, and covers gaps whose values it drops. */
    if (target->uses & ~source->uses & BYTE_READ)
        return false;
    return !source->tag || !type_tag_covers(target->tag, source->tag);
}

/* Bytes that the source leaves alone are passed over: LLVM keeps the tag of a load that it makes
 * speculatively, and does not use its value. */
bool target_adds_tag(const Outcome *source, const Outcome *target, Text *detail)
{
    for (uint32_t i = 0, j = 0; i < source->used_bytes.count && j < target->used_bytes.count;) {
        const UsedByte *from = &source->used_bytes.items[i], *to = &target->used_bytes.items[j];
        i += !comes_before(to, from);
        j += !comes_before(from, to);
        bool adds_invariance = to->uses & ~from->uses & BYTE_INVARIANT;
        if (comes_before(from, to) || comes_before(to, from) ||
            !(adds_invariance || adds_tag(from, to)))
            continue;
        text_add(detail, "memory at ");
        place_describe(detail, source->objects.items[to->object - 1].global, to->object,
                       to->offset);
        if (adds_invariance)
            text_add(detail,
                     " is loaded as invariant, which is undefined if the caller changes it");
        else
            text_format(detail,
                        " is accessed as \"%s\" (!tbaa), which is undefined for a caller that uses "
                        "it as another type that the source allows",
                        to->tag->name);
        return true;
    }
    return false;
}
