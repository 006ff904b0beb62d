/* Memory, and the stack frame in particular.
 *
 * The frame has two kinds of bytes. Those of a placed alloca are memory, as in the source. All
 * others are slots, held like registers. Nothing else can reach a slot: the proof shows that each
 * other store goes where the source may write, and a callee keeps to its own frame and its stack
 * arguments. */
#include "machine-code/lift/state.h"

#include "optimizer/support/bits.h"

enum { WORD = 8, MAX_EXPANDED_BYTES = 1024, MAX_REALIGNMENT = 4096 };

static bool is_realigned(int64_t offset)
{
    return offset < REALIGNED_FRAME / 2;
}

int64_t stack_offset(const Lifter *l)
{
    return place_of(l, l->state.integers[l->abi->stack_pointer]).offset;
}

Value frame_address(Lifter *l, int64_t offset)
{
    return place_value(l, (Place){PLACE_FRAME, .offset = offset});
}

static uint64_t known_alignment(const Lifter *l, int64_t offset)
{
    return is_realigned(offset) ? l->frame.realignment : ABI_STACK_ALIGN;
}

static Value realign(Lifter *l, int64_t offset, uint64_t align)
{
    FrameUse *frame = &l->frame;
    if (is_realigned(offset) || align > MAX_REALIGNMENT ||
        (frame->realignment && (frame->realignment != align || frame->realigned_from != offset)))
        return NO_VALUE;
    frame->realignment = (uint32_t)align;
    frame->realigned_from = offset;
    return frame_address(l, REALIGNED_FRAME);
}

Value frame_fold_bitwise(Lifter *l, Op op, Place place, uint64_t mask)
{
    uint64_t known = known_alignment(l, place.offset), offset = (uint64_t)place.offset;
    if (op == OP_OR && mask < known)
        return frame_address(l, (int64_t)(offset | mask));
    if (op == OP_AND && mask < known)
        return lift_constant(l, TYPE_I64, offset & mask);
    if (op == OP_AND && ~mask < known)
        return frame_address(l, (int64_t)(offset & mask));
    return op == OP_AND && is_power_of_two(-mask) ? realign(l, place.offset, -mask) : NO_VALUE;
}

static void note_extent(Span span, int64_t *realigned_end, int64_t *upper_start)
{
    if (is_realigned(span.start))
        *realigned_end = MAX(*realigned_end, span.end - REALIGNED_FRAME);
    else
        *upper_start = MIN(*upper_start, span.start);
}

/* Rounding may not have moved the stack pointer at all. */
void frame_check_realignment(Lifter *l)
{
    int64_t realigned_end = 0, upper_start = 0;
    for (uint32_t i = 0; i < l->frame.accesses.count; i++)
        if (l->frame.accesses.items[i].writes)
            note_extent(l->frame.accesses.items[i].span, &realigned_end, &upper_start);
    for (uint32_t i = 0; i < l->placed.count; i++)
        note_extent(l->placed.items[i].span, &realigned_end, &upper_start);
    if (l->frame.realignment && l->frame.realigned_from + realigned_end > upper_start)
        lift_give_up(l, "a realigned frame that may overlap the rest of itself");
}

/* Slots */

Value slots_read(Lifter *l, const StackSlots *slots, Span span)
{
    Value whole = NO_VALUE;
    for (int64_t at = span.start, end; at < span.end; at = end) {
        const StackSlot *holder = NULL;
        end = span.end;
        for (const StackSlot *slot = slots->items; slot < slots->items + slots->count; slot++) {
            if (slot->span.start > at)
                end = MIN(end, slot->span.start);
            else if (slot->span.end > at)
                holder = slot;
        }
        end = holder ? MIN(end, holder->span.end) : end;
        uint32_t bits = (uint32_t)(end - at) * 8;
        Value part =
            holder ? lift_part(l, holder->value, (uint32_t)(at - holder->span.start) * 8, bits)
                   : lift_junk(l, bits);
        whole = whole ? lift_join(l, part, whole) : part;
    }
    return whole;
}

static void keep_part(Lifter *l, StackSlot slot, Span kept)
{
    if (kept.start < kept.end)
        ARENA_PUSH(
            &l->arena, &l->state.slots,
            (StackSlot){kept, lift_part(l, slot.value, (uint32_t)(kept.start - slot.span.start) * 8,
                                        (uint32_t)(kept.end - kept.start) * 8)});
}

void slots_forget(Lifter *l, Span span)
{
    StackSlots *slots = &l->state.slots;
    for (uint32_t i = slots->count; i-- > 0;) {
        StackSlot slot = slots->items[i];
        if (!spans_overlap(slot.span, span))
            continue;
        slots->items[i] = VEC_LAST(slots);
        slots->count--;
        keep_part(l, slot, (Span){slot.span.start, span.start});
        keep_part(l, slot, (Span){span.end, slot.span.end});
    }
}

/* Below this a signal's handler may write at any moment. */
static int64_t frame_start(const Lifter *l)
{
    return stack_offset(l) - l->source->red_zone;
}

static int64_t frame_end(const Lifter *l)
{
    return (int64_t)l->source->layout.stack_bytes;
}

void frame_follow_stack_pointer(Lifter *l)
{
    if (place_of(l, l->state.integers[l->abi->stack_pointer]).kind != PLACE_FRAME) {
        lift_give_up(l, "a stack pointer that moves by a variable amount");
        return;
    }
    int64_t *lowest = is_realigned(stack_offset(l)) ? &l->frame.lowest_realigned : &l->frame.lowest;
    *lowest = MIN(*lowest, stack_offset(l));
    slots_forget(l, (Span){INT64_MIN, frame_start(l)});
}

/* A local that was below the stack pointer has lost what it held. */
void frame_follow_locals(Lifter *l, int64_t before)
{
    for (uint32_t i = 0; i < l->placed.count; i++) {
        int64_t start = l->placed.items[i].span.start;
        bool was_below = start < before - l->source->red_zone, is_below = start < frame_start(l);
        if (is_below && !was_below)
            l->state.has_released = lift_constant(l, TYPE_I1, 1);
        else if (was_below && !is_below)
            lift_require(l, lift_not(l, l->state.has_released),
                         "may take back a frame that it gave up");
    }
}

/* Accesses */

typedef enum Home { IN_SLOTS, IN_MEMORY, IN_BOTH } Home;

static Home home_of(const Lifter *l, Place place, int64_t size)
{
    Span span = {place.offset, place.offset + size};
    if (place.kind != PLACE_FRAME)
        return IN_MEMORY;
    for (uint32_t i = 0; i < l->placed.count; i++) {
        Span local = l->placed.items[i].span;
        if (spans_overlap(span, local))
            return span.start >= local.start && span.end <= local.end ? IN_MEMORY : IN_BOTH;
    }
    return IN_SLOTS;
}

static Value misses(Lifter *l, const Placed *local, Value address, Value length)
{
    Value start = build_cast(&l->at, OP_PTRTOINT, TYPE_I64, local->address);
    Value size = lift_constant(l, TYPE_I64, (uint64_t)(local->span.end - local->span.start));
    Value is_after = lift_compare(l, PRED_UGE, lift_binary(l, OP_SUB, address, start), size);
    return lift_binary(l, OP_AND, is_after,
                       lift_compare(l, PRED_UGE, lift_binary(l, OP_SUB, start, address), length));
}

static Value as_pointer(Lifter *l, Value address, Value length)
{
    static const char failure[] = "may use a local that lies below the stack pointer";
    Place place = place_of(l, address);
    if (place.kind == PLACE_FRAME)
        lift_require(l, lift_constant(l, TYPE_I1, place.offset >= frame_start(l)), failure);
    for (uint32_t i = 0; !place.kind && i < l->placed.count; i++)
        if (l->placed.items[i].span.start < frame_start(l))
            lift_require(l, misses(l, &l->placed.items[i], address, length), failure);
    return build_cast(&l->at, OP_INTTOPTR, TYPE_PTR, address);
}

static Value plus(Lifter *l, Value address, uint64_t offset)
{
    return lift_binary(l, OP_ADD, address, lift_constant(l, TYPE_I64, offset));
}

static bool is_callers(const Lifter *l, Value x)
{
    for (uint32_t i = 0; i < l->abi->register_count; i++)
        if ((l->abi->preserved_integers >> i & 1 && x == l->entry.integers[i]) ||
            (l->abi->preserved_vectors >> i & 1 && x == l->entry.vectors[i].halves[0]))
            return true;
    return x == l->return_address;
}

/* Where an offset is if rounding did not move the stack pointer. It may lie lower. */
static int64_t at_highest(const Lifter *l, int64_t offset)
{
    return is_realigned(offset) ? offset - REALIGNED_FRAME + l->frame.realigned_from : offset;
}

Value lift_load(Lifter *l, Type t, Value address)
{
    Value known = load_constant(l, t, any_place_of(l, address));
    Place place = place_of(l, address);
    Home home = home_of(l, place, t / 8);
    if (known || home == IN_MEMORY)
        return known ? known
                     : build_load(&l->at, t,
                                  as_pointer(l, address, lift_constant(l, TYPE_I64, t / 8)), 1);
    if (home == IN_BOTH) {
        Value low = lift_load(l, t / 2, address);
        return lift_join(l, lift_load(l, t / 2, plus(l, address, t / 16)), low);
    }
    Span span = {place.offset, place.offset + t / 8};
    /* The rest of the aligned block that the last argument is in cannot fault. */
    lift_require(l,
                 lift_constant(l, TYPE_I1,
                               at_highest(l, span.end) <=
                                   (int64_t)align_up((uint64_t)frame_end(l), ABI_STACK_ALIGN)),
                 "may read its caller's frame");
    lift_require(l,
                 lift_constant(l, TYPE_I1,
                               span.start >= frame_start(l) &&
                                   at_highest(l, span.start) >= at_highest(l, frame_start(l))),
                 "may read below its frame");
    ARENA_PUSH(&l->arena, &l->frame.accesses, (FrameAccess){span});
    return slots_read(l, &l->state.slots, span);
}

void lift_store(Lifter *l, Value address, Value x)
{
    uint32_t bits = lift_width(l, x);
    Place place = place_of(l, address);
    Home home = home_of(l, place, bits / 8);
    Span span = {place.offset, place.offset + bits / 8};
    if (home == IN_MEMORY) {
        build_store(&l->at, as_pointer(l, address, lift_constant(l, TYPE_I64, bits / 8)), x, 1);
    } else if (home == IN_BOTH) {
        lift_store(l, address, lift_part(l, x, 0, bits / 2));
        lift_store(l, plus(l, address, bits / 16), lift_part(l, x, bits / 2, bits / 2));
    } else {
        lift_require(
            l, lift_constant(l, TYPE_I1, span.end <= frame_end(l) && span.start >= frame_start(l)),
            "may write outside its frame");
        ARENA_PUSH(&l->arena, &l->frame.accesses, (FrameAccess){span, true, is_callers(l, x)});
        slots_forget(l, span);
        ARENA_PUSH(&l->arena, &l->state.slots, (StackSlot){span, x});
    }
}

VectorValue lift_load_vector(Lifter *l, Value address)
{
    Value low = lift_load(l, TYPE_I64, address);
    return (VectorValue){{low, lift_load(l, TYPE_I64, plus(l, address, WORD))}};
}

void lift_store_vector(Lifter *l, Value address, VectorValue vector)
{
    lift_store(l, address, vector.halves[0]);
    lift_store(l, plus(l, address, WORD), vector.halves[1]);
}

static void expand_bulk(Lifter *l, Op op, Value to, Value from, uint64_t length)
{
    IdList words = {0};
    for (uint64_t done = 0; done < length; done += lift_width(l, VEC_LAST(&words)) / 8) {
        uint32_t bits = 8U << floor_log2(MIN(length - done, WORD));
        Value word = op == OP_MEMSET ? from : lift_load(l, bits, plus(l, from, done));
        while (lift_width(l, word) < bits)
            word = lift_join(l, word, word);
        ARENA_PUSH(&l->arena, &words, word);
    }
    for (uint32_t i = 0, done = 0; i < words.count; done += lift_width(l, words.items[i++]) / 8)
        lift_store(l, plus(l, to, done), words.items[i]);
}

void lift_bulk(Lifter *l, Op op, Value to, Value from, Value length)
{
    uint64_t size;
    Place ends[] = {place_of(l, to), place_of(l, from)};
    if (lift_is_constant(l, length, &size) && size <= MAX_EXPANDED_BYTES &&
        (home_of(l, ends[0], (int64_t)size) != IN_MEMORY ||
         home_of(l, ends[1], (int64_t)size) != IN_MEMORY)) {
        bool overlap = ends[0].kind == ends[1].kind && to != from &&
                       (uint64_t)llabs(ends[0].offset - ends[1].offset) < size;
        lift_require(l, lift_constant(l, TYPE_I1, op != OP_MEMCPY || !overlap),
                     "may copy between overlapping bytes");
        expand_bulk(l, op, to, from, size);
        return;
    }
    Value operands[] = {as_pointer(l, to, length), from, length};
    if (op != OP_MEMSET)
        operands[1] = as_pointer(l, from, length);
    build(&l->at, op, TYPE_VOID, operands, COUNT_OF(operands));
}

void lift_require_aligned(Lifter *l, Value address, uint32_t align)
{
    Place place = place_of(l, address);
    Value is_aligned;
    if (place.kind == PLACE_SECTION && object_section(l->object, place.base)->align >= align)
        is_aligned = lift_constant(l, TYPE_I1, place.offset % align == 0);
    else
        is_aligned = lift_compare(
            l, PRED_EQ, lift_binary(l, OP_AND, address, lift_constant(l, TYPE_I64, align - 1)),
            lift_constant(l, TYPE_I64, 0));
    lift_require(l, is_aligned, "may make a misaligned access");
}

/* Any alloca gives the right sum. The one that the address is in, or else nearest to, gives the
 * source's. */
Value frame_build_address(Lifter *l, int64_t offset)
{
    const Placed *best = NULL;
    int64_t least = -REALIGNED_FRAME / 2;
    for (uint32_t i = 0; i < l->placed.count; i++) {
        Span span = l->placed.items[i].span;
        int64_t distance = MAX(MAX(span.start - offset, offset - span.end + 1), 0);
        if (distance < least) {
            least = distance;
            best = &l->placed.items[i];
        }
    }
    if (!best)
        return lift_junk(l, TYPE_I64);
    return plus(l, build_cast(&l->at, OP_PTRTOINT, TYPE_I64, best->address),
                (uint64_t)(offset - best->span.start));
}
