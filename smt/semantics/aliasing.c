/* Records each side's accesses with their metadata. Two accesses of the source that must not
 * overlap become an assumption, which the prover uses only when a model breaks it. */
#include "smt/semantics/aliasing.h"

#include "optimizer/ir/inst.h"
#include "optimizer/ir/libfunc.h"
#include "smt/semantics/access.h"

/* Leaving out an assumption can only lose a proof. */
enum {
    MOST_PARTNERS = 24,
    MOST_ASSUMPTIONS = 1 << 12,
    MOST_LISTED_BYTES = 256,
    MOST_COMPARISONS = 32
};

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

/* In the very comparisons that a read of one makes with a store of the other, which spares the
 * solver all arithmetic. Only aligned addresses can be equal. */
static Term overlap_as_read(Terms *t, const AnnotatedAccess *a, const AnnotatedAccess *b)
{
    Term overlap = accesses_overlap(t, a, b);
    if (overlap == TERM_FALSE || !term_is_const(t, a->size) || !term_is_const(t, b->size))
        return overlap;
    uint64_t a_size = term_node(t, a->size).aux, b_size = term_node(t, b->size).aux;
    uint64_t stride =
        MIN(MIN(a->align, a_size & (0 - a_size)), MIN(b->align, b_size & (0 - b_size)));
    if (MAX(a_size, b_size) > MOST_LISTED_BYTES || a_size * b_size / stride > MOST_COMPARISONS)
        return overlap;
    Term meet = TERM_FALSE;
    for (uint64_t i = 0; i < a_size; i++)
        for (uint64_t j = i % stride; j < b_size; j += stride)
            meet = term_or(t, meet,
                           term_eq(t, pointer_plus(t, a->pointer, i).bits,
                                   pointer_plus(t, b->pointer, j).bits));
    return term_and(t, term_eq(t, a->pointer.object, b->pointer.object), meet);
}

static bool tags_conflict(const AnnotatedAccess *a, const AnnotatedAccess *b)
{
    return a->tag && b->tag && type_tags_conflict(a->tag, b->tag);
}

static bool scopes_exclude(const AnnotatedAccess *a, const AnnotatedAccess *b)
{
    return a->membership.digest && b->membership.digest &&
           memberships_exclude(&a->membership, &b->membership).is_certain;
}

/* Induction sees only one iteration's writes. */
static Term may_be_retyped_in_loop(SymbolicRun *run, const AnnotatedAccess *access)
{
    Retyping retyping = run->simulation->retyping;
    if (retyping.others_in_loop || !retyping.locals_in_loop)
        return term_truth(retyping.others_in_loop);
    return object_is(run->w, access->pointer.object, OBJECT_STACK);
}

static void assume_apart(SymbolicRun *run, const AnnotatedAccess *now)
{
    Terms *t = run->t;
    Simulation *simulation = run->simulation;
    IdMap seen = {run->arena};
    Term untyped = TERM_FALSE; /* a write without a tag has reached these bytes since `earlier` */
    for (uint32_t i = run->annotated.count; i-- > 0 && seen.count < MOST_PARTNERS &&
                                            simulation->aliasing_assumptions < MOST_ASSUMPTIONS;) {
        const AnnotatedAccess *earlier = &run->annotated.items[i];
        if (earlier->scope != now->scope)
            untyped = term_or(t, untyped, may_be_retyped_in_loop(run, now));
        if (earlier->writes && !earlier->tag && now->tag)
            untyped = term_or(
                t, untyped,
                term_and(t, earlier->path->taken,
                         earlier->pointer.object ? accesses_overlap(t, earlier, now) : TERM_TRUE));
        if (!earlier->pointer.object || !(earlier->writes || now->writes))
            continue;
        bool is_excluded = scopes_exclude(earlier, now);
        if (!is_excluded && !tags_conflict(earlier, now))
            continue;
        Term overlap = overlap_as_read(t, earlier, now);
        if (!is_excluded)
            overlap = term_and(t, overlap, term_not(t, untyped));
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

/* What the load reads refines what `earlier` held; with `is_exact`, it is just that. */
static void assume_unchanged(SymbolicRun *run, const AnnotatedAccess *load, const Memory *earlier,
                             bool is_exact)
{
    Terms *t = run->t;
    Memories *memories = &run->simulation->memories;
    if (!term_is_const(t, load->size) || term_node(t, load->size).aux > MOST_LISTED_BYTES)
        return;
    uint32_t size = (uint32_t)term_node(t, load->size).aux;
    Lanes now = memory_read(memories, run->state.memory, load->pointer, size, load->align);
    Lanes then = memory_read(memories, earlier, load->pointer, size, load->align);
    Term same = TERM_TRUE;
    for (uint32_t i = 0; i < size; i++) {
        Term kept = lane_refines(run->w, then.items[i], now.items[i]);
        if (is_exact)
            kept = term_and(t, kept, lane_refines(run->w, now.items[i], then.items[i]));
        same = term_and(t, same, term_or(t, lane_has_undef(t, now.items[i]), kept));
    }
    simulation_assume(run->simulation, load->path, same);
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

static AliasMetadata metadata_of(const Frame *frame, Value v)
{
    return alias_metadata_of(attrs_get(frame->f->module, inst_at(frame->f, v)->attrs));
}

bool writes_untagged(const Func *f, Value v)
{
    Op op = value_op(f, v);
    return inst_traits(f, v) & TRAIT_WRITES && op != OP_LIFETIME_START && op != OP_LIFETIME_END &&
           op != OP_ASSUME &&
           !attrs_node(attrs_get(f->module, inst_at(f, v)->attrs), METADATA_TBAA);
}

static bool is_born_again(const Frame *frame, Value v, bool is_in_loop)
{
    const Func *f = frame->f;
    if (value_op(f, v) != OP_LIFETIME_START)
        return value_op(f, v) == OP_ALLOCA && is_in_loop;
    uint32_t starts = 0;
    if (value_op(f, operand(f, v, 0)) == OP_ALLOCA)
        EACH_USE (use, f, operand(f, v, 0))
            starts += value_op(f, use_user(f, use)) == OP_LIFETIME_START;
    return is_in_loop || starts > 1;
}

static void add_retyping(World *w, const Frame *frame, Value v, Retyping *retyping)
{
    const Func *f = frame->f;
    Op op = value_op(f, v);
    bool is_in_loop = frame->site || frame->loops->innermost[value_block(f, v)];
    if (frame->callees[v] || !(writes_untagged(f, v) || is_born_again(frame, v, is_in_loop)))
        return;
    Value address = op == OP_ALLOCA || !operand_count(f, v) ? v : operand(f, v, 0);
    const Local *local = frame->locals[gep_root(f, address)];
    bool is_contained =
        local && local->object && object_is(w, local->object, OBJECT_CONTAINED) == TERM_TRUE;
    retyping->by_write |= !is_contained && (op != OP_CALL || libfunc_called(f, v));
    retyping->locals_in_loop |= is_in_loop && local;
    retyping->others_in_loop |= is_in_loop && !local;
}

Retyping program_retyping(World *w, const Program *program)
{
    Retyping retyping = {0};
    for (uint32_t i = 0; i < program->frames.count; i++) {
        const Frame *frame = program->frames.items[i];
        EACH_BLOCK (b, frame->f)
            EACH_INST (v, frame->f, b)
                add_retyping(w, frame, v, &retyping);
    }
    return retyping;
}

const TypeTag *run_access_tag(SymbolicRun *run, const Frame *frame, Value v, Term object)
{
    Op op = value_op(frame->f, v);
    bool is_checked = !run->simulation->retyping.by_write && !run->peeking && !run->w->is_flat &&
                      v == run->instruction;
    if (!is_checked || (op != OP_LOAD && op != OP_STORE) || !inst_is_simple(frame->f, v) ||
        object_is(run->w, object, OBJECT_CONTAINED) != TERM_FALSE)
        return NULL;
    return tag_of(run, metadata_of(frame, v).tag);
}

static bool never_clobbers(SymbolicRun *run, const Frame *frame, Value v,
                           const AnnotatedAccess *load)
{
    const Func *f = frame->f;
    if (!(inst_traits(f, v) & TRAIT_WRITES))
        return true;
    if (value_op(f, v) == OP_LIFETIME_START || value_op(f, v) == OP_LIFETIME_END)
        return object_is(run->w, load->pointer.object, OBJECT_STACK) == TERM_FALSE;
    if (value_op(f, v) != OP_STORE || !inst_is_simple(f, v))
        return false;
    const TypeTag *tag = tag_of(run, metadata_of(frame, v).tag);
    if (tag && load->tag && type_tags_conflict(tag, load->tag))
        return true;
    Membership membership =
        load->membership.digest ? membership_of(run, frame, v) : (Membership){0};
    Exclusion exclusion = memberships_exclude(&membership, &load->membership);
    return exclusion.is_certain && exclusion.span == frame->visit.scope;
}

static bool loop_never_clobbers(SymbolicRun *run, const LoopSite *site, const AnnotatedAccess *load)
{
    const Loop *loop = site_loop(site);
    for (uint32_t i = 0; i < loop->block_count; i++)
        EACH_INST (v, site->frame->f, loop->blocks[i])
            if (!never_clobbers(run, site->frame, v, load))
                return false;
    return true;
}

/* Induction forgets what a loop may write. This recalls what its metadata says that it cannot. */
static void assume_loop_invariant(SymbolicRun *run, const AnnotatedAccess *load)
{
    const Frame *frame = run->frame;
    const Memory *step = run->state.memory;
    for (const LoopSite *site =
             frame->sites[frame->loops->innermost[value_block(frame->f, run->instruction)]];
         run->scope && site && site->frame == frame; site = site->parent) {
        Scope scope = site->visit.scope;
        bool has_parent = site->parent && site->parent->frame == frame;
        if (scope == (has_parent ? site->parent->visit.scope : frame->visit.scope))
            continue;
        while (step && (step->kind != MEMORY_LOOP || step->scope != scope))
            step = step->previous;
        if (!step || !loop_never_clobbers(run, site, load))
            return;
        assume_unchanged(run, load, step->previous, false);
    }
}

static void record(SymbolicRun *run, AnnotatedAccess access, const Metadata *tag)
{
    access.tag = tag_of(run, tag);
    access.is_invariant |= !access.writes && access.tag && access.tag->is_constant;
    bool is_assumed = run->side == SOURCE && access.pointer.object;
    if (is_assumed && (access.tag || access.membership.digest)) {
        assume_apart(run, &access);
        if (!access.writes)
            assume_loop_invariant(run, &access);
    }
    if (is_assumed && access.is_invariant)
        assume_unchanged(run, &access, run->simulation->entry_memory, true);
    ARENA_PUSH(run->arena, &run->annotated, access);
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
        part.align = 1;
        part.outermost = (AliasMetadata){0};
        if (term_is(t, part.size, 0) != TERM_TRUE)
            record(run, part, field.tag);
    }
}

void run_note_access(SymbolicRun *run, Lane pointer, Term size, uint64_t align, bool writes)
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
                              own.is_invariant && !writes,
                              .membership = membership_of(run, run->frame, run->instruction),
                              run->scope,
                              run->line,
                              align};
    access.epoch = run->state.epoch;
    access.outermost = own;
    for (const Frame *frame = run->frame; frame->parent; frame = frame->parent)
        access.outermost = metadata_of(frame->parent, frame->call);
    record(run, access, own.tag);
    if (pointer.object)
        record_fields(run, access, own.fields);
}

void run_note_birth(SymbolicRun *run, Term object)
{
    if (run->simulation->notes_accesses && run->state.path && run->side == SOURCE)
        ARENA_PUSH(run->arena, &run->annotated,
                   (AnnotatedAccess){run->state.path, pointer_to(run->w, object),
                                     object_size(run->w, object), true, .scope = run->scope,
                                     .align = 1});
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
        name = hash_pair(name, term_width(t, inputs.items[i]));
    Term address = writes ? term_zext(t, run->state.epoch, 64)
                          : term_concat(t, TERM_TRUE,
                                        term_apply(t, unknown_name(UNKNOWN_CALL_NAME, name), 63,
                                                   inputs.items, inputs.count));
    run_note_access(run, (Lane){address}, term_const(t, 64, 1), 1, writes);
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
                            .bytes = bytes_from_lanes(memories, TYPE_I8, blurred), .align = 1});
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
