/* Guesses where in the frame the source's allocas are. An object file does not say.
 *
 * Any places will do that are aligned and apart, since the source leaves the choice open; wrong
 * ones only fail to prove. An alloca that is used at constant offsets alone needs none. For the
 * others, the uses that the source makes of each offset are matched with those that the code makes
 * of the frame. */
#include "machine-code/lift/state.h"

#include "optimizer/ir/inst.h"

enum {
    KEPT_STARTS = 6,
    MAX_STEPS = 50000,
    MARGIN = 64,
    MAX_EXPANDED_BYTES = 1024,
    MAX_STARTS = 4096
};

typedef enum UseKind { USE_READ, USE_WRITE, USE_COMPUTED, USE_PASSED } UseKind;

typedef struct AddressUse {
    UseKind kind;
    int64_t offset;
    uint64_t detail; /* an access's size, or which argument of what */
} AddressUse;

typedef VEC(AddressUse) AddressUses;

typedef struct Start {
    int64_t offset;
    int score;
} Start;

typedef struct Candidate {
    Value alloca;
    int64_t size;
    AddressUses uses;
    uint32_t start_count;
    Start starts[KEPT_STARTS + 1]; /* best first */
    uint32_t chosen;               /* `start_count` for none */
    uint32_t best;
} Candidate;

typedef struct Placing {
    Lifter *l;
    AddressUses uses; /* by the code */
    VEC(Candidate) candidates;
    int best_score;
    uint32_t steps;
} Placing;

/* Uses */

static AddressUse use_by(const Func *f, UseId use, int64_t offset)
{
    Value user = use_user(f, use);
    Op op = value_op(f, user);
    uint32_t index = use_index(f, use);
    if ((op == OP_LOAD || op == OP_STORE) && !index)
        return (AddressUse){
            op == OP_LOAD ? USE_READ : USE_WRITE, offset,
            type_store_size(f->module, value_type(f, op == OP_LOAD ? user : operand(f, user, 1)))};
    Shape shape = op_shape(op);
    bool is_bulk = shape == SHAPE_MEMORY_COPY || shape == SHAPE_MEMORY_SET;
    if (is_bulk && value_is_word_const(f, operand(f, user, 2)) &&
        const_unsigned(f, operand(f, user, 2)) <= MAX_EXPANDED_BYTES)
        return (AddressUse){index ? USE_READ : USE_WRITE, offset,
                            const_unsigned(f, operand(f, user, 2))};
    if (op == OP_CALL && index &&
        attrs_parameter(attrs_get(f->module, inst_at(f, user)->attrs), index - 1)->bits &
            ATTR_BYVAL)
        return (AddressUse){USE_READ, offset};
    if (op == OP_CALL || is_bulk)
        return (AddressUse){USE_PASSED, offset,
                            hash_mix(is_bulk ? op : call_callee(f, user) + OP_COUNT, index)};
    return (AddressUse){USE_COMPUTED, offset};
}

static int64_t constant_part(const Func *f, Value gep)
{
    uint64_t offset = 0;
    for (GepStep step = {0}; gep_step(f, gep, &step);)
        offset += !step.index ? step.offset
                  : value_is_word_const(f, step.index)
                      ? (uint64_t)const_signed(f, step.index) * step.stride
                      : 0;
    return (int32_t)offset;
}

static void list_uses(Lifter *l, const Func *f, Value address, int64_t offset, AddressUses *uses)
{
    EACH_USE (use, f, address) {
        Value user = use_user(f, use);
        int64_t step = value_op(f, user) == OP_GEP ? constant_part(f, user) : 0;
        if (value_op(f, user) == OP_INTTOPTR || value_op(f, user) == OP_BITCAST ||
            (value_op(f, user) == OP_GEP && gep_constant_offset(f, user, &(int64_t){0})))
            list_uses(l, f, user, offset + step, uses);
        else
            ARENA_PUSH(&l->arena, uses, use_by(f, use, offset + step));
    }
}

static void list_frame_uses(Placing *p)
{
    Lifter *l = p->l;
    const Func *f = lifted_func(l);
    EACH_INST (v, f, ENTRY_BLOCK)
        if (place_of(l, v).kind == PLACE_FRAME)
            list_uses(l, f, v, place_of(l, v).offset, &p->uses);
    for (uint32_t i = 0; i < l->frame.accesses.count; i++) {
        FrameAccess access = l->frame.accesses.items[i];
        ARENA_PUSH(&l->arena, &p->uses,
                   (AddressUse){access.writes ? USE_WRITE : USE_READ, access.span.start,
                                (uint64_t)(access.span.end - access.span.start)});
    }
}

static bool is_access(AddressUse use)
{
    return use.kind == USE_READ || use.kind == USE_WRITE;
}

/* Scores */

static bool is_free(const Lifter *l, Span span)
{
    const FrameUse *frame = &l->frame;
    bool is_realigned = span.start < REALIGNED_FRAME / 2;
    if (span.start <
            (is_realigned ? frame->lowest_realigned : frame->lowest) - l->source->red_zone ||
        span.end > 0)
        return false;
    for (uint32_t i = 0; i < frame->accesses.count; i++)
        if (frame->accesses.items[i].saves && spans_overlap(frame->accesses.items[i].span, span))
            return false;
    return true;
}

static int score_of(const Placing *p, const Candidate *candidate, int64_t start)
{
    static const int for_match[] = {
        [USE_READ] = 1, [USE_WRITE] = 1, [USE_COMPUTED] = 6, [USE_PASSED] = 12};
    enum { FOR_HOLDING = 2, FOR_STARTING = 1, FOR_STRADDLING = -2 };
    int score = 0;
    for (uint32_t i = 0; i < p->uses.count; i++) {
        AddressUse use = p->uses.items[i];
        use.offset -= start;
        int64_t end = use.offset + (is_access(use) ? (int64_t)use.detail : 0);
        if (end < 0 || use.offset > candidate->size)
            continue;
        if (!is_access(use))
            score += FOR_HOLDING + (use.offset ? 0 : FOR_STARTING);
        else if ((use.offset < 0 && end > 0) ||
                 (use.offset < candidate->size && end > candidate->size))
            score += FOR_STRADDLING;
        bool is_matched = false;
        for (uint32_t k = 0; k < candidate->uses.count && !is_matched; k++) {
            AddressUse own = candidate->uses.items[k];
            is_matched =
                own.kind == use.kind && own.offset == use.offset && own.detail == use.detail;
        }
        score += is_matched ? for_match[use.kind] : 0;
    }
    return score;
}

static void consider(const Placing *p, Candidate *candidate, int64_t offset, IdMap *seen)
{
    if (seen->count >= MAX_STARTS || idmap_get(seen, (uint64_t)offset))
        return;
    idmap_put(seen, (uint64_t)offset, 1);
    if (!is_free(p->l, (Span){offset, offset + candidate->size}))
        return;
    Start start = {offset, score_of(p, candidate, offset)};
    uint32_t at = candidate->start_count;
    for (; at && candidate->starts[at - 1].score < start.score; at--)
        candidate->starts[at] = candidate->starts[at - 1];
    candidate->starts[at] = start;
    candidate->start_count = MIN(candidate->start_count + (start.score > 0), KEPT_STARTS);
}

static void find_starts(const Placing *p, Candidate *candidate)
{
    Lifter *l = p->l;
    int64_t align = (int64_t)inst_align(l->source->f, candidate->alloca);
    IdMap seen = {&l->arena};
    for (uint32_t i = 0; i < p->uses.count; i++) {
        int64_t used = p->uses.items[i].offset;
        bool is_realigned = used < REALIGNED_FRAME / 2;
        if (is_access(p->uses.items[i]) ||
            align > (is_realigned ? l->frame.realignment : ABI_STACK_ALIGN))
            continue;
        for (uint32_t k = 0; k < candidate->uses.count; k++)
            consider(p, candidate, (used - candidate->uses.items[k].offset) & -align, &seen);
        for (int64_t distance = -MARGIN; distance <= MARGIN; distance += align) {
            consider(p, candidate, (used + distance) & -align, &seen);
            consider(p, candidate, (used - candidate->size + distance) & -align, &seen);
        }
    }
}

/* The search */

static Span span_of(const Candidate *candidate, uint32_t choice)
{
    int64_t start = candidate->starts[choice].offset;
    return choice < candidate->start_count ? (Span){start, start + candidate->size} : (Span){0};
}

static void search(Placing *p, uint32_t index, int score)
{
    Candidate *all = p->candidates.items;
    if (index == p->candidates.count) {
        for (uint32_t i = 0; score > p->best_score && i < index; i++)
            all[i].best = all[i].chosen;
        p->best_score = MAX(p->best_score, score);
        return;
    }
    Candidate *own = &all[index];
    for (own->chosen = 0; own->chosen <= own->start_count && p->steps++ < MAX_STEPS;
         own->chosen++) {
        bool is_apart = true;
        for (uint32_t i = 0; i < index; i++)
            is_apart &= !spans_overlap(span_of(&all[i], all[i].chosen), span_of(own, own->chosen));
        if (is_apart)
            search(p, index + 1,
                   score + (own->chosen < own->start_count ? own->starts[own->chosen].score : 0));
    }
}

static bool needs_place(const Candidate *candidate)
{
    for (uint32_t i = 0; i < candidate->uses.count; i++)
        if (!is_access(candidate->uses.items[i]))
            return true;
    return false;
}

void place_allocas(Lifter *l)
{
    const Func *source = l->source->f;
    Placing p = {l};
    list_frame_uses(&p);
    EACH_INST (v, source, ENTRY_BLOCK) {
        uint64_t size;
        if (value_op(source, v) != OP_ALLOCA || !alloca_size(source, v, &size) || !size)
            continue;
        Candidate candidate = {v, (int64_t)size};
        list_uses(l, source, v, 0, &candidate.uses);
        if (!needs_place(&candidate))
            continue;
        find_starts(&p, &candidate);
        candidate.best = candidate.start_count;
        ARENA_PUSH(&l->arena, &p.candidates, candidate);
    }
    search(&p, 0, 0);
    for (uint32_t i = 0; i < p.candidates.count; i++) {
        const Candidate *candidate = &p.candidates.items[i];
        if (candidate->best < candidate->start_count)
            VEC_PUSH(&l->placed, (Placed){candidate->alloca, span_of(candidate, candidate->best)});
    }
}
