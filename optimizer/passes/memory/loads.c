/* Replaces each load whose result is already at hand on every path: from an earlier load, a store
 * or a fill. A load or copy of what was copied reads the original instead, while that is
 * unchanged. A store of what the location already holds is removed. */
#include "optimizer/analysis/address.h"
#include "optimizer/passes/bytes.h"
#include "optimizer/passes/expression.h"
#include "optimizer/passes/memory/contents.h"
#include "optimizer/rules/fold.h"

enum { MAX_COPIES_FOLLOWED = 4 };

/* Where the bytes of a question were copied from, if they are still there. */
static bool find_original(Contents *c, Builder *at, const Question *question, Answer answer,
                          Place *original)
{
    Location source = alias_source_of(c->alias, answer.source);
    source.offset = (int64_t)((uint64_t)source.offset + answer.offset);
    source.size = question->location.size;
    if (!alias_is_constant(c->alias, &source) &&
        !state_unchanged_since(c->states, question->state, answer.state, &source))
        return false;
    *original = build_place_after(at, place_of_operand(c->f, answer.source, 1), answer.offset);
    return true;
}

/* A pointer into the middle of a global is no constant, so the folder cannot read one. */
static Value read_constant_address(Contents *c, Builder *at, const Question *question)
{
    const Location *location = &question->location;
    if (question->type != TYPE_PTR || location->term_count || location->base != location->object ||
        !alias_is_constant(c->alias, location))
        return NO_VALUE;
    const DataRelocation *address =
        fold_relocation(c->f->module, inst_at(c->f, location->base)->aux, location->offset);
    if (!address)
        return NO_VALUE;
    return build_gep(at, 0, TYPE_I8, const_symbol(c->f, address->symbol),
                     const_int(c->f, TYPE_I64, address->addend));
}

static bool forward_load(Contents *c, Value load, MemoryVersion state)
{
    Func *f = c->f;
    Builder at = builder_before(f, load);
    for (uint32_t copies = 0;; copies++) {
        Question question = contents_question(c, load, state);
        Value address = read_constant_address(c, &at, &question);
        if (address != NO_VALUE) {
            inst_replace(f, load, address);
            return true;
        }
        Answer answer = contents_ask(c, &question);
        if (answer_is_value(answer)) {
            Value known = answer_build(&at, answer, load);
            if (answer.state != question.state)
                contents_record(c, &question, known);
            inst_replace(f, load, known);
            return true;
        }
        Place original;
        if (answer.kind != ANSWER_COPIED || copies == MAX_COPIES_FOLLOWED ||
            !find_original(c, &at, &question, answer, &original)) {
            contents_record(c, &question, load);
            return copies > 0;
        }
        operand_set(f, load, 0, original.address);
        inst_at(f, load)->aux = NO_ATTRS;
        inst_at(f, load)->align_log2 = (uint8_t)floor_log2(original.align);
    }
}

/* Edits in place, since the copy makes a state of memory. */
static bool forward_copy(Contents *c, Value copy, MemoryVersion state)
{
    Func *f = c->f;
    Question question = {alias_source_of(c->alias, copy), TYPE_VOID, state, value_block(f, copy)};
    if (question.location.size == UNKNOWN_SIZE || (inst_at(f, copy)->flags & FLAG_INLINE))
        return false;
    Answer answer = contents_ask(c, &question);
    Builder at = builder_before(f, copy);
    Place original;
    if (answer.kind != ANSWER_COPIED || !find_original(c, &at, &question, answer, &original))
        return false;
    Location to = alias_location_of(c->alias, copy);
    Location from = alias_location(c->alias, original.address, to.size);
    Op op = alias_query(c->alias, &to, &from) == ALIAS_MAY ? OP_MEMMOVE : OP_MEMCPY;
    operand_set(f, copy, 1, original.address);
    inst_at(f, copy)->op = (uint8_t)op;
    inst_at(f, copy)->attrs = NO_ATTRS;
    return true;
}

/* Only a value that was loaded from there can be worth the search. Under another type tag the store
 * changes the type of the memory. */
static bool remove_idle_store(Contents *c, Value store, MemoryVersion state)
{
    Func *f = c->f;
    Value v = operand(f, store, 1);
    if (value_op(f, v) != OP_LOAD || operand(f, v, 0) != operand(f, store, 0) ||
        !type_is_scalar(value_type(f, v)) || inst_at(f, v)->aux != inst_at(f, store)->aux)
        return false;
    Question question = {alias_location_of(c->alias, store), value_type(f, v), state,
                         value_block(f, store)};
    Answer answer = contents_ask(c, &question);
    if (answer.kind != ANSWER_READ || answer.source != v)
        return false;
    inst_delete(f, store);
    return true;
}

/* A call that only reads gives the same result while nothing at all is written. */
static bool share_call(Contents *c, IdMap *calls, Value call, MemoryVersion state)
{
    Func *f = c->f;
    if (value_type(f, call) == TYPE_VOID ||
        (inst_traits(f, call) & (TRAIT_READS | TRAIT_WRITES)) != TRAIT_READS)
        return false;
    uint64_t key = (expression_hash(f, call) & ~(uint64_t)UINT32_MAX) | state;
    Value twin = idmap_get(calls, key);
    if (twin == NO_VALUE || !expression_equals(f, twin, call) ||
        !dom_dominates(c->dom, value_block(f, twin), value_block(f, call))) {
        idmap_put(calls, key, call);
        return false;
    }
    expression_absorb(f, twin, call);
    inst_replace(f, call, twin);
    return true;
}

static bool visit(Contents *c, IdMap *calls, Value v, MemoryVersion state)
{
    if (!inst_is_simple(c->f, v))
        return false;
    switch (value_op(c->f, v)) {
    case OP_LOAD: return forward_load(c, v, state);
    case OP_MEMCPY: return forward_copy(c, v, state);
    case OP_STORE: return remove_idle_store(c, v, state);
    case OP_CALL: return share_call(c, calls, v, state);
    default: return false;
    }
}

bool run_loads(PassContext *context)
{
    Contents c;
    contents_init(&c, context);
    IdMap calls = {.arena = context->scratch};
    bool changed = false;
    for (uint32_t i = 0; i < c.dom->order.count; i++) {
        Block b = c.dom->preorder[i];
        MemoryVersion state = state_on_entry(c.states, b);
        EACH_INST (v, c.f, b) {
            changed |= visit(&c, &calls, v, state);
            state = state_after(c.states, v, state);
        }
    }
    return changed;
}
