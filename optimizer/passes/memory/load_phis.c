/* Turns a load just after a merge into a phi of what each predecessor already knows.
 *
 * The address is translated through the merge's phis, so a loop that loads what its previous
 * iteration stored or loaded carries the value instead. One predecessor that knows nothing gets
 * a load of its own, provided that the original would have run anyway and the edge is not a
 * loop's back edge. No path ends up with more loads than it had. */
#include "optimizer/analysis/address.h"
#include "optimizer/passes/memory/contents.h"

enum { MAX_PREDS = 8, MAX_ADDRESS_DEPTH = 5, MAX_CHAIN = 3 };

typedef struct Candidate {
    Value load;
    MemoryVersion state;
    Block merge;
    bool certain; /* to run once the merge is entered */
} Candidate;

typedef VEC(Candidate) Candidates;

static bool is_at_or_below(const Contents *c, Value v, Block merge)
{
    return value_is_inst(c->f, v) && dom_dominates(c->dom, merge, value_block(c->f, v));
}

static bool is_phi_of(const Func *f, Value v, Block merge)
{
    return value_op(f, v) == OP_PHI && value_block(f, v) == merge;
}

/* What `v` will be after the edge, or NO_VALUE unless that has a name before it. */
static Value name_before(const Contents *c, Value v, Block merge, uint32_t pred)
{
    if (is_phi_of(c->f, v, merge))
        return operand(c->f, v, pred);
    return is_at_or_below(c, v, merge) ? NO_VALUE : v;
}

static bool translate(const Contents *c, const Location *from, Block merge, uint32_t pred,
                      Location *to)
{
    Value base = name_before(c, from->base, merge, pred);
    if (base == NO_VALUE)
        return false;
    *to = alias_location(c->alias, base, from->size);
    to->exact = false;
    to->tag = from->tag;
    to->offset = (int64_t)((uint64_t)to->offset + (uint64_t)from->offset);
    for (uint32_t i = 0; i < from->term_count; i++) {
        AddressTerm term = {name_before(c, from->terms[i].index, merge, pred),
                            from->terms[i].stride};
        if (term.index == NO_VALUE || !location_add_term(c->f, to, term))
            return false;
    }
    return true;
}

static bool can_rebuild(const Contents *c, Value v, Block merge, uint32_t depth)
{
    const Func *f = c->f;
    if (!is_at_or_below(c, v, merge) || is_phi_of(f, v, merge))
        return true;
    if (depth == MAX_ADDRESS_DEPTH || value_op(f, v) == OP_LOAD ||
        !alias_can_speculate(c->alias, v))
        return false;
    for (uint32_t i = 0; i < operand_count(f, v); i++)
        if (!can_rebuild(c, operand(f, v, i), merge, depth + 1))
            return false;
    return true;
}

static Value rebuild(const Contents *c, Builder *at, Value v, Block merge, uint32_t pred)
{
    Value name = name_before(c, v, merge, pred);
    if (name != NO_VALUE)
        return name;
    Value copy = build_copy(at, c->f, v, NULL);
    Builder ahead = builder_before(c->f, copy);
    for (uint32_t i = 0; i < operand_count(c->f, v); i++)
        operand_set(c->f, copy, i, rebuild(c, &ahead, operand(c->f, v, i), merge, pred));
    return copy;
}

static bool can_load_in_pred(const Contents *c, const Candidate *candidate, uint32_t pred)
{
    Block from = block_pred(c->f, candidate->merge, pred);
    return candidate->certain && succ_count(c->f, from) == 1 &&
           c->dom->position[from] < c->dom->position[candidate->merge] &&
           can_rebuild(c, operand(c->f, candidate->load, 0), candidate->merge, 0);
}

static bool ask_preds(Contents *c, const Candidate *candidate, const Question *question,
                      Answer *answers)
{
    bool one_missing = false;
    for (uint32_t i = 0; i < pred_count(c->f, candidate->merge); i++) {
        Block from = block_pred(c->f, candidate->merge, i);
        Question there = {.type = question->type, state_on_exit(c->states, from), from};
        if (!translate(c, &question->location, candidate->merge, i, &there.location))
            return false;
        answers[i] = contents_ask(c, &there);
        if (answer_is_value(answers[i]))
            continue;
        if (one_missing || !can_load_in_pred(c, candidate, i))
            return false;
        one_missing = true;
    }
    return true;
}

static Value value_from_pred(Contents *c, const Candidate *candidate, Value phi, uint32_t pred,
                             Answer answer)
{
    Func *f = c->f;
    Block from = block_pred(f, candidate->merge, pred);
    for (uint32_t twin = 0; twin < pred; twin++)
        if (block_pred(f, candidate->merge, twin) == from)
            return operand(f, phi, twin);
    Builder at = builder_before(f, block_terminator(f, from));
    return answer_is_value(answer) ? answer_build(&at, answer, candidate->load)
                                   : rebuild(c, &at, candidate->load, candidate->merge, pred);
}

static bool merge_load(Contents *c, const Candidate *candidate)
{
    Func *f = c->f;
    Question question = contents_question(c, candidate->load, candidate->state);
    Answer answers[MAX_PREDS];
    if (!ask_preds(c, candidate, &question, answers) ||
        !(alias_is_constant(c->alias, &question.location) ||
          state_unchanged_since(c->states, question.state,
                                state_on_entry(c->states, candidate->merge), &question.location)))
        return false;
    /* The phi may go on to stand for other loads, which could not reach through it to do this. */
    load_drop_poisoning_attributes(f, candidate->load);
    Value phi = build_phi(f, candidate->merge, question.type);
    for (uint32_t i = 0; i < operand_count(f, phi); i++)
        operand_set(f, phi, i, value_from_pred(c, candidate, phi, i, answers[i]));
    inst_replace(f, candidate->load, phi);
    contents_record(c, &question, phi);
    return true;
}

/* The nearest merge from which a few branches, and no other merge, lead to `b`. */
static Block merge_above(const Func *f, Block b)
{
    for (uint32_t steps = 0; steps < MAX_CHAIN && pred_count(f, b) == 1; steps++)
        b = block_pred(f, b, 0);
    return pred_count(f, b) > 1 && pred_count(f, b) <= MAX_PREDS ? b : NO_BLOCK;
}

static void record_loads(Contents *c, Block b, Candidates *candidates)
{
    const Func *f = c->f;
    Block merge = merge_above(f, b);
    MemoryVersion state = state_on_entry(c->states, b);
    bool certain = merge == b;
    EACH_INST (v, f, b) {
        if (value_op(f, v) == OP_LOAD && inst_is_simple(f, v)) {
            Question question = contents_question(c, v, state);
            contents_record(c, &question, v);
            if (merge != NO_BLOCK && !type_is_aggregate(f->module, question.type))
                ARENA_PUSH(c->arena, candidates, (Candidate){v, state, merge, certain});
        }
        certain = certain && !(inst_traits(f, v) & (TRAIT_MAY_LEAVE | TRAIT_PINNED));
        state = state_after(c->states, v, state);
    }
}

static bool has_load_after_merge(const Func *f)
{
    EACH_BLOCK (b, f)
        if (merge_above(f, b) != NO_BLOCK)
            EACH_INST (v, f, b)
                if (value_op(f, v) == OP_LOAD)
                    return true;
    return false;
}

bool run_load_phis(PassContext *context)
{
    if (!has_load_after_merge(context->f))
        return false;
    Contents c;
    contents_init(&c, context);
    Candidates candidates = {0};
    for (uint32_t i = 0; i < c.dom->order.count; i++)
        record_loads(&c, c.dom->order.items[i], &candidates);
    bool changed = false;
    for (uint32_t i = 0; i < candidates.count; i++)
        changed |= merge_load(&c, &candidates.items[i]);
    return changed;
}
