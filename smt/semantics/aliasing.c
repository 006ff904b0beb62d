/* Records each side's accesses with their metadata. Two accesses of the source that must not
 * overlap become an assumption, which the prover uses only when a model breaks it. */
#include "smt/semantics/aliasing.h"

#include "smt/semantics/access.h"

/* Leaving out an assumption can only lose a proof. */
enum { MOST_PARTNERS = 24, MOST_ASSUMPTIONS = 1 << 12, MOST_LISTED_BYTES = 256 };

Term accesses_overlap(Terms *t, const AnnotatedAccess *a, const AnnotatedAccess *b)
{
    Term same_object = term_eq(t, a->pointer.object, b->pointer.object);
    if (same_object == TERM_FALSE)
        return TERM_FALSE;
    Term ahead = term_sub(t, b->pointer.bits, a->pointer.bits);
    Term near = term_or(t, term_ult(t, ahead, a->size), term_ult(t, term_neg(t, ahead), b->size));
    Term is_empty = term_or(t, term_is(t, a->size, 0), term_is(t, b->size, 0));
    return term_and(t, term_and(t, same_object, near), term_not(t, is_empty));
}

static bool must_be_apart(const AnnotatedAccess *a, const AnnotatedAccess *b)
{
    return a->pointer.object && (a->writes || b->writes) &&
           ((a->tag && b->tag && type_tags_conflict(a->tag, b->tag)) ||
            (a->membership.digest && b->membership.digest &&
             memberships_exclude(&a->membership, &b->membership).is_certain));
}

static void assume_apart(SymbolicRun *run, const AnnotatedAccess *now)
{
    Terms *t = run->t;
    Simulation *simulation = run->simulation;
    IdMap seen = {run->arena};
    for (uint32_t i = run->annotated.count; i-- > 0 && seen.count < MOST_PARTNERS &&
                                            simulation->aliasing_assumptions < MOST_ASSUMPTIONS;) {
        const AnnotatedAccess *earlier = &run->annotated.items[i];
        Term overlap = must_be_apart(earlier, now) ? accesses_overlap(t, earlier, now) : TERM_FALSE;
        if (overlap == TERM_FALSE)
            continue;
        if (!path_implies(now->path, earlier->path))
            overlap = term_and(t, earlier->path->taken, overlap);
        if (term_and(t, overlap, now->path->taken) == TERM_FALSE || idmap_get(&seen, overlap))
            continue;
        idmap_put(&seen, overlap, overlap);
        uint32_t before = simulation->assumptions.count;
        simulation_assume(simulation, now->path, term_not(t, overlap));
        simulation->aliasing_assumptions += simulation->assumptions.count - before;
    }
}

/* Invariant memory holds now what it held when the function was called. */
static void assume_unchanged(SymbolicRun *run, const AnnotatedAccess *load)
{
    Terms *t = run->t;
    Memories *memories = &run->simulation->memories;
    if (!term_is_const(t, load->size) || term_node(t, load->size).aux > MOST_LISTED_BYTES)
        return;
    uint32_t size = (uint32_t)term_node(t, load->size).aux;
    Lanes now = memory_read(memories, run->state.memory, load->pointer, size, 1);
    Lanes then = memory_read(memories, run->simulation->entry_memory, load->pointer, size, 1);
    for (uint32_t i = 0; i < size; i++)
        simulation_assume(run->simulation, load->path,
                          term_or(t, lane_has_undef(t, now.items[i]),
                                  term_and(t, lane_refines(run->w, now.items[i], then.items[i]),
                                           lane_refines(run->w, then.items[i], now.items[i]))));
}

static const TypeTag *tag_of(SymbolicRun *run, const Metadata *node)
{
    if (!node)
        return NULL;
    uint32_t number = idmap_get(&run->tag_index, node->id);
    if (!number) {
        TypeTag *tag = ARENA_NEW(run->arena, TypeTag);
        ARENA_PUSH(run->arena, &run->tags, type_tag_read(node, tag) ? tag : NULL);
        idmap_put(&run->tag_index, node->id, number = run->tags.count);
    }
    return run->tags.items[number - 1];
}

static void record(SymbolicRun *run, AnnotatedAccess access, const Metadata *tag)
{
    access.tag = tag_of(run, tag);
    access.is_invariant |= !access.writes && access.tag && access.tag->is_constant;
    if (run->side == SOURCE && access.pointer.object) {
        if (access.tag || access.membership.digest)
            assume_apart(run, &access);
        if (access.is_invariant)
            assume_unchanged(run, &access);
    }
    ARENA_PUSH(run->arena, &run->annotated, access);
}

static AliasMetadata metadata_of(const Frame *frame, Value v)
{
    return alias_metadata_of(attrs_get(frame->f->module, inst_at(frame->f, v)->attrs));
}

static void record_fields(SymbolicRun *run, AnnotatedAccess whole, const Metadata *fields)
{
    Terms *t = run->t;
    TaggedField field;
    for (uint32_t i = 0; tagged_field_at(fields, i, &field); i++) {
        AnnotatedAccess part = whole;
        Term start = term_const(t, 64, field.offset), size = term_const(t, 64, field.size);
        Term rest = term_ite(t, term_ult(t, start, whole.size), term_sub(t, whole.size, start),
                             term_const(t, 64, 0));
        part.pointer = pointer_plus(t, whole.pointer, field.offset);
        part.size = term_ite(t, term_ult(t, rest, size), rest, size);
        part.membership = (Membership){0};
        if (term_is(t, part.size, 0) != TERM_TRUE)
            record(run, part, field.tag);
    }
}

void run_note_access(SymbolicRun *run, Lane pointer, Term size, bool writes)
{
    if (!run->simulation->notes_accesses || !run->state.path || !run->instruction)
        return;
    AliasMetadata own = metadata_of(run->frame, run->instruction);
    for (const Frame *frame = run->frame; run->side == TARGET && frame->parent;
         frame = frame->parent)
        if (metadata_of(frame->parent, frame->call).tag)
            world_give_up(run->w, "!tbaa on a call of a defined function is not modelled");
    AnnotatedAccess access = {run->state.path,
                              pointer,
                              size,
                              writes,
                              own.is_invariant,
                              .membership = membership_of(run, run->frame, run->instruction),
                              run->scope,
                              run->line};
    record(run, access, own.tag);
    if (pointer.object)
        record_fields(run, access, own.fields);
}

void run_note_call(SymbolicRun *run, Lanes arguments, bool writes)
{
    Terms *t = run->t;
    if (!run->simulation->notes_accesses || run->peeking)
        return;
    IdList inputs = {0};
    ARENA_PUSH(run->arena, &inputs, run->state.epoch);
    for (uint32_t i = 0; !writes && i < arguments.count; i++)
        ARENA_PUSH(run->arena, &inputs, arguments.items[i].bits);
    uint64_t name = 0;
    for (uint32_t i = 0; i < inputs.count; i++)
        name = hash_mix(name + 1, term_width(t, inputs.items[i]));
    Term address = writes ? term_zext(t, run->state.epoch, 64)
                          : term_concat(t, TERM_TRUE,
                                        term_apply(t, unknown_name(UNKNOWN_CALL_NAME, name), 63,
                                                   inputs.items, inputs.count));
    run_note_access(run, (Lane){address}, term_const(t, 64, 1), writes);
}

/* It is undef, and poison if the old byte or the copied one is. */
static void blur(SymbolicRun *run, Lane pointer, uint32_t size, const Memory *before)
{
    Terms *t = run->t;
    Memories *memories = &run->simulation->memories;
    Lanes old = memory_read(memories, before, pointer, size, 1);
    Lanes copied = memory_read(memories, run->state.memory, pointer, size, 1);
    Lanes blurred = lanes_new(run->arena, size);
    for (uint32_t i = 0; i < size; i++)
        blurred.items[i] =
            (Lane){term_const(t, 8, 0), term_or(t, old.items[i].poison, copied.items[i].poison),
                   term_int(t, 8, -1)};
    run_write(run, (Memory){MEMORY_STORE, .pointer = pointer,
                            .bytes = bytes_from_lanes(memories, blurred), .align = 1});
}

void run_skip_padding(SymbolicRun *run, Lane to, Term size, const Memory *before)
{
    const Metadata *fields = metadata_of(run->frame, run->instruction).fields;
    if (fields && !term_is_const(run->t, size) && run->side == TARGET)
        world_give_up(run->w, "line %u has !tbaa.struct on a copy of unknown length", run->line);
    for (TaggedField gap = {0}; term_is_const(run->t, size) &&
                                tagged_fields_next_gap(fields, term_node(run->t, size).aux, &gap);)
        if (gap.size <= MOST_LISTED_BYTES)
            blur(run, pointer_plus(run->t, to, gap.offset), (uint32_t)gap.size, before);
        else if (run->side == TARGET)
            world_give_up(run->w, "line %u has !tbaa.struct with much padding", run->line);
}
