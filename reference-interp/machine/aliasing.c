/* Type tags, scopes and invariant loads, checked on each access.
 *
 * The Language Reference makes any two overlapping accesses with conflicting tags undefined, but C
 * lets a store change the type of allocated memory. So only a read of what was last written under a
 * conflicting tag ends the run; any other conflict is a doubt. Scopes hold within one call of their
 * function, from one declaration to the next, and only if one of the two accesses writes. */
#include "reference-interp/machine/machine.h"

/* Past these, the run goes on unchecked. */
enum { MOST_WORDS_CHECKED = 1 << 18, MOST_FRAMES_CHECKED = 16 };
enum { WORD = 8 };

/* Tags are numbered from 1. */
typedef struct ByteHistory {
    uint32_t written; /* the tag of the latest write */
    uint32_t deepest; /* the most specific of all */
    ByteUses uses;
} ByteHistory;

typedef struct WordHistory {
    ByteHistory bytes[WORD];
} WordHistory;

/* The latest time that an instruction read, or wrote, these bytes of one word. */
typedef struct ScopedAccess {
    Value instruction;
    uint8_t bytes;
    bool writes;
    uint32_t time;
    uint32_t next;
} ScopedAccess;

void aliasing_start(Interp *interp)
{
    Aliasing *a = &interp->aliasing;
    if (!interp->options.checks_aliasing)
        return;
    arena_reset(&a->arena);
    *a = (Aliasing){.is_on = true, .arena = a->arena};
    a->tag_index = a->word_index = a->scoped_index = a->times = (IdMap){&a->arena};
    ARENA_PUSH(&a->arena, &a->tags, NULL);
    interp->watchers++;
}

static AliasMetadata metadata_of(const Frame *frame, Value v)
{
    const Func *f = frame->code->f;
    return alias_metadata_of(attrs_get(f->module, inst_at(f, v)->attrs));
}

static AliasMetadata current_metadata(const Frame *frame)
{
    return frame->step ? metadata_of(frame, frame->step->value) : (AliasMetadata){0};
}

/* Type tags and invariant loads */

static uint32_t tag_number(Aliasing *a, const Metadata *node)
{
    uint32_t number = node ? idmap_get(&a->tag_index, node->id) : 0;
    if (number || !node)
        return number;
    TypeTag *tag = ARENA_NEW(&a->arena, TypeTag);
    if (!type_tag_read(node, tag))
        return 0;
    idmap_put(&a->tag_index, node->id, a->tags.count);
    ARENA_PUSH(&a->arena, &a->tags, tag);
    return a->tags.count - 1;
}

static WordHistory *word_at(Aliasing *a, uint64_t address)
{
    uint32_t number = idmap_get(&a->word_index, address / WORD);
    if (!number) {
        ARENA_PUSH(&a->arena, &a->words, (WordHistory){0});
        idmap_put(&a->word_index, address / WORD, number = a->words.count);
    }
    return &a->words.items[number - 1];
}

static bool conflict(const Aliasing *a, uint32_t x, uint32_t y)
{
    return x && y && x != y && type_tags_conflict(a->tags.items[x], a->tags.items[y]);
}

static void deepen(Interp *interp, ByteHistory *byte, uint32_t tag, ByteUses uses)
{
    const Aliasing *a = &interp->aliasing;
    if (conflict(a, byte->deepest, tag)) {
        machine_doubt(interp, "!tbaa, where memory changes its type,");
    } else if (!byte->deepest ||
               type_tag_covers(a->tags.items[byte->deepest], a->tags.items[tag])) {
        byte->deepest = tag;
        byte->uses = (byte->uses & ~(ByteUses)BYTE_TAGGED_BY_COPY) | uses;
    } else if (!type_tag_covers(a->tags.items[tag], a->tags.items[byte->deepest])) {
        byte->uses |= BYTE_HAS_TWO_ROOTS;
    }
}

static bool note_bytes(Interp *interp, uint64_t address, uint64_t size, uint32_t tag, ByteUses uses)
{
    Aliasing *a = &interp->aliasing;
    WordHistory *word = NULL;
    for (uint64_t at = address; at < address + size; at++) {
        word = word && at % WORD ? word : word_at(a, at);
        ByteHistory *byte = &word->bytes[at % WORD];
        if (uses & BYTE_READ && conflict(a, byte->written, tag))
            return machine_undefined(interp, "memory written as \"%s\" is read as \"%s\" (!tbaa)",
                                     a->tags.items[byte->written]->name, a->tags.items[tag]->name);
        if (uses & BYTE_WRITTEN)
            byte->written = tag;
        if (tag && tag != byte->deepest)
            deepen(interp, byte, tag, uses);
        byte->uses |= uses & ~(ByteUses)BYTE_TAGGED_BY_COPY;
        if (byte->uses & BYTE_INVARIANT && byte->uses & BYTE_WRITTEN)
            machine_doubt(interp, "!invariant.load of memory that is written");
    }
    return true;
}

static bool check_types(Interp *interp, uint64_t address, uint64_t size, bool writes)
{
    Aliasing *a = &interp->aliasing;
    const Frame *frame = top_frame(interp);
    Op op = frame->step ? value_op(frame->code->f, frame->step->value) : OP_CALL;
    AliasMetadata own = op == OP_CALL ? (AliasMetadata){0} : current_metadata(frame);
    uint32_t tag = tag_number(a, own.tag);
    ByteUses uses = writes ? BYTE_WRITTEN : BYTE_READ;
    if (op_shape(op) == SHAPE_MEMORY_COPY)
        uses |= BYTE_TAGGED_BY_COPY;
    if (!writes && (own.is_invariant || (tag && a->tags.items[tag]->is_constant))) {
        uses |= BYTE_INVARIANT;
        a->has_invariant_load = true;
    }
    bool is_defined = note_bytes(interp, address, size, tag, uses);
    TaggedField field;
    for (uint32_t i = 0; is_defined && tagged_field_at(own.fields, i, &field); i++)
        if (field.offset < size)
            is_defined =
                note_bytes(interp, address + field.offset, MIN(field.size, size - field.offset),
                           tag_number(a, field.tag), uses);
    return is_defined;
}

/* Padding need not be copied, so it becomes undef. A target is not suspected of leaving it out. */
static void blur_padding(Interp *interp, Object *object, uint64_t offset, uint64_t size)
{
    const Contents *contents = &object->contents;
    const Metadata *fields = current_metadata(top_frame(interp)).fields;
    for (TaggedField gap = {0}; tagged_fields_next_gap(fields, size, &gap);)
        for (uint64_t at = offset + gap.offset; at < offset + gap.offset + gap.size; at++)
            if (!byte_is_poison(contents->bytes[at], contents->undef[at]))
                object_fill(object, at, (Cell){0, 0xff}, 1);
}

static void check_padding(Interp *interp, const Object *object, uint64_t address, uint64_t size)
{
    const Metadata *fields = current_metadata(top_frame(interp)).fields;
    for (TaggedField gap = {0}; tagged_fields_next_gap(fields, size, &gap);)
        for (uint64_t i = 0, at = address - object->base + gap.offset; i < gap.size; i++)
            if (byte_is_poison(object->contents.bytes[at + i], object->contents.undef[at + i]))
                machine_doubt(interp, "poison in padding that need not be copied over");
}

void aliasing_note_copy(Interp *interp, Access to, Access from, uint64_t size)
{
    note_bytes(interp, to.object->base + to.offset, size, 0, BYTE_COPIED);
    note_bytes(interp, from.object->base + from.offset, size, 0, BYTE_COPIED);
    if (interp->plan->stance != STANCE_TARGET)
        blur_padding(interp, to.object, to.offset, size);
}

/* Scopes */

typedef enum Moment { FIRST_ACCESS, FIRST_DECLARATION, LATEST_DECLARATION } Moment;

static uint64_t moment_key(const Frame *frame, Moment moment, uint32_t id)
{
    return hash_mix(hash_mix(1, frame->serial), (uint64_t)id << 2 | moment);
}

/* 0 if it has not come. */
static uint32_t time_of(const Aliasing *a, const Frame *frame, Moment moment, uint32_t id)
{
    return idmap_get(&a->times, moment_key(frame, moment, id));
}

static void note_first(Aliasing *a, const Frame *frame, Moment moment, uint32_t id)
{
    if (!time_of(a, frame, moment, id))
        idmap_put(&a->times, moment_key(frame, moment, id), (uint32_t)a->clock);
}

void aliasing_declare_scope(Interp *interp, Value v)
{
    Aliasing *a = &interp->aliasing;
    const Frame *frame = top_frame(interp);
    const Metadata *scope = metadata_node(metadata_of(frame, v).scopes, 0);
    if (!a->is_on || !scope)
        return;
    a->clock++;
    note_first(a, frame, FIRST_DECLARATION, scope->id);
    idmap_put(&a->times, moment_key(frame, LATEST_DECLARATION, scope->id), (uint32_t)a->clock);
}

typedef enum Overlap { OVERLAP_ALLOWED, OVERLAP_DOUBTFUL, OVERLAP_UNDEFINED } Overlap;

/* An access that was moved above a declaration may belong to the instance before or after it. */
static Overlap overlap_in_scope(const Aliasing *a, const Frame *frame, const Metadata *scope,
                                const ScopedAccess *earlier)
{
    uint32_t first = time_of(a, frame, FIRST_DECLARATION, scope->id);
    uint32_t latest = time_of(a, frame, LATEST_DECLARATION, scope->id);
    if (first == latest)
        return OVERLAP_UNDEFINED;
    if (time_of(a, frame, FIRST_ACCESS, earlier->instruction) < first ||
        time_of(a, frame, FIRST_ACCESS, frame->step->value) < first)
        return OVERLAP_DOUBTFUL;
    return latest < earlier->time ? OVERLAP_UNDEFINED : OVERLAP_ALLOWED;
}

static Overlap overlap_of(const Aliasing *a, const Frame *frame, const Metadata *scopes,
                          const Metadata *noalias, const ScopedAccess *earlier)
{
    Overlap worst = OVERLAP_ALLOWED;
    for (uint32_t i = 0; scopes && i < scopes->count; i++) {
        const Metadata *domain = scope_domain(metadata_node(scopes, i));
        Overlap overlap =
            scopes_are_excluded(scopes, domain, noalias) ? OVERLAP_UNDEFINED : OVERLAP_ALLOWED;
        for (uint32_t j = 0; j < scopes->count && overlap != OVERLAP_ALLOWED; j++)
            if (scope_domain(metadata_node(scopes, j)) == domain)
                overlap =
                    MIN(overlap, overlap_in_scope(a, frame, metadata_node(scopes, j), earlier));
        worst = MAX(worst, overlap);
    }
    return worst;
}

static bool check_pair(Interp *interp, const Frame *frame, const ScopedAccess *earlier)
{
    const Aliasing *a = &interp->aliasing;
    AliasMetadata now = current_metadata(frame), then = metadata_of(frame, earlier->instruction);
    Overlap overlap = MAX(overlap_of(a, frame, now.scopes, then.noalias, earlier),
                          overlap_of(a, frame, then.scopes, now.noalias, earlier));
    if (overlap == OVERLAP_DOUBTFUL)
        machine_doubt(interp, "a scope that is declared after an access to it");
    /* Both may belong to one execution of the instruction, or else to two trips of a loop. */
    if (overlap == OVERLAP_UNDEFINED && earlier->instruction == frame->step->value) {
        machine_doubt(interp, "an access that is !noalias to its own scope");
        return true;
    }
    return overlap != OVERLAP_UNDEFINED ||
           machine_undefined(interp, "!noalias rules out this overlap with the access at line %u",
                             inst_at(frame->code->f, earlier->instruction)->line);
}

static bool check_scoped_word(Interp *interp, const Frame *frame, uint64_t word, ScopedAccess now)
{
    Aliasing *a = &interp->aliasing;
    uint64_t key = hash_mix(hash_mix(1, frame->serial), word);
    bool is_new = true;
    now.next = idmap_get(&a->scoped_index, key);
    for (uint32_t next = now.next; next; next = a->scoped.items[next - 1].next) {
        ScopedAccess *earlier = &a->scoped.items[next - 1];
        bool is_same = earlier->instruction == now.instruction;
        if (earlier->bytes & now.bytes && (earlier->writes || now.writes) &&
            !check_pair(interp, frame, earlier))
            return false;
        if (is_same && earlier->bytes == now.bytes && earlier->writes == now.writes) {
            earlier->time = now.time;
            is_new = false;
        }
    }
    if (is_new) {
        ARENA_PUSH(&a->arena, &a->scoped, now);
        idmap_put(&a->scoped_index, key, a->scoped.count);
    }
    return true;
}

/* The access counts as one of the instruction that `frame` is at, which may be a call. */
static bool check_scopes(Interp *interp, const Frame *frame, uint64_t address, uint64_t size,
                         bool writes)
{
    Aliasing *a = &interp->aliasing;
    AliasMetadata own = current_metadata(frame);
    if (own.tag && frame != top_frame(interp))
        machine_doubt(interp, "!tbaa on a call");
    if (!own.scopes && !own.noalias)
        return true;
    note_first(a, frame, FIRST_ACCESS, frame->step->value);
    for (uint64_t end = address + size, next; address < end; address = next) {
        next = MIN(end, (address | (WORD - 1)) + 1);
        uint8_t bytes = (uint8_t)(low_mask((uint32_t)(next - address)) << address % WORD);
        if (!check_scoped_word(
                interp, frame, address / WORD,
                (ScopedAccess){frame->step->value, bytes, writes, (uint32_t)a->clock}))
            return false;
    }
    return true;
}

bool aliasing_check_access(Interp *interp, const Object *object, uint64_t address, uint64_t size,
                           bool writes)
{
    Aliasing *a = &interp->aliasing;
    a->clock += 1 + size / WORD;
    if (a->clock > MOST_WORDS_CHECKED) {
        a->is_on = false;
        interp->watchers -= interp->watchers != 0;
        machine_unmodelled(interp, "alias metadata in so long a run");
    }
    if (!a->is_on || !interp->frames.count || object->read_only)
        return true;
    uint32_t depth = MIN(interp->frames.count, MOST_FRAMES_CHECKED);
    for (const Frame *frame = top_frame(interp); depth--; frame -= depth != 0)
        if (!check_scopes(interp, frame, address, size, writes))
            return false;
    if (writes)
        check_padding(interp, object, address, size);
    return check_types(interp, address, size, writes);
}

/* What it reads and writes is not held against its metadata. */
void aliasing_note_call(Interp *interp)
{
    for (uint32_t i = 0; i < interp->frames.count; i++) {
        AliasMetadata own = current_metadata(&interp->frames.items[i]);
        if (own.tag || own.scopes || own.noalias)
            machine_doubt(interp, "alias metadata on a call of an unknown function");
    }
}

static bool calls_have_written(const Interp *interp)
{
    bool written = false;
    for (uint32_t i = 0; i < interp->outcome->events.count; i++)
        written |= interp->outcome->events.items[i].writes.count != 0;
    for (uint32_t i = 0; i < interp->input->answers.count; i++)
        written |= interp->input->answers.items[i].write_count != 0;
    return written;
}

static void export_word(Interp *interp, const TypeTag **tags, uint32_t number, uint64_t address,
                        const WordHistory *word)
{
    const Object *object = object_at(interp, interp->memory.input_objects.items[number - 1]);
    for (uint32_t i = 0; i < WORD; i++) {
        uint64_t offset = address + i - object->base;
        if (word->bytes[i].uses && offset < object->size)
            ARENA_PUSH(
                &interp->outcome->arena, &interp->outcome->used_bytes,
                (UsedByte){number, offset, tags[word->bytes[i].deepest], word->bytes[i].uses});
    }
}

void aliasing_finish(Interp *interp)
{
    enum { MOST_BYTES_EXPORTED = 1 << 12 };
    Aliasing *a = &interp->aliasing;
    Arena *arena = &interp->outcome->arena;
    if (!a->is_on)
        return;
    if (a->has_invariant_load && calls_have_written(interp))
        machine_doubt(interp, "!invariant.load beside a call that writes");
    const TypeTag **tags = ARENA_ARRAY(arena, const TypeTag *, a->tags.count);
    for (uint32_t i = 1; i < a->tags.count; i++)
        tags[i] = arena_copy(arena, a->tags.items[i], sizeof(TypeTag));
    for (uint32_t i = 0; a->words.count && i < interp->memory.input_objects.count; i++) {
        const Object *object = object_at(interp, interp->memory.input_objects.items[i]);
        uint64_t start = object->base / WORD * WORD;
        uint64_t length = object->base - start + MIN(object->size, MOST_BYTES_EXPORTED);
        for (uint64_t at = 0; at < length; at += WORD) {
            uint32_t number = idmap_get(&a->word_index, (start + at) / WORD);
            if (number)
                export_word(interp, tags, i + 1, start + at, &a->words.items[number - 1]);
        }
    }
}
