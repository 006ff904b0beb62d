/* A search walks back through the states in which the location is unchanged. At each it looks for
 * a dominating load made in that state, and where it ends it looks at the write that stopped it. */
#include "optimizer/passes/memory/contents.h"

#include "optimizer/analysis/address.h"
#include "optimizer/passes/bytes.h"
#include "optimizer/passes/library.h"

enum { MAX_READINGS_TRIED = 4 };

typedef struct Reading {
    Location location;
    MemoryVersion state;
    Block block;
    Value value;
    uint32_t older; /* under the same key */
} Reading;

void contents_init(Contents *c, PassContext *context)
{
    Arena *arena = context->scratch;
    Alias *alias = pass_alias(context);
    *c = (Contents){.f = context->f,
                    .dom = pass_dominators(context),
                    .alias = alias,
                    .states = memory_ssa_new(context, alias),
                    .arena = arena,
                    .newest = {.arena = arena}};
    c->read_in = ARENA_ARRAY(arena, uint64_t, state_count(c->states));
}

static uint64_t filter_bits(uint64_t hash)
{
    return UINT64_C(1) << (hash >> 58) | UINT64_C(1) << (hash >> 52 & 63);
}

Question contents_question(Contents *c, Value load, MemoryVersion state)
{
    Location location = alias_location_read(c->alias, load);
    if (alias_is_constant(c->alias, &location))
        state = LIVE_ON_ENTRY;
    return (Question){location, value_type(c->f, load), state, value_block(c->f, load)};
}

void contents_record(Contents *c, const Question *question, Value v)
{
    uint64_t hash = location_hash(&question->location);
    uint64_t key = hash_mix(hash, question->state);
    ARENA_EXPECT(c->arena, &c->readings, c->f->insts.count);
    ARENA_PUSH(c->arena, &c->readings,
               (Reading){question->location, question->state, question->block, v,
                         idmap_get(&c->newest, key)});
    idmap_put(&c->newest, key, c->readings.count);
    c->read_in[question->state] |= filter_bits(hash);
}

static Value find_reading(const Contents *c, const Question *question, uint64_t hash,
                          MemoryVersion state)
{
    uint32_t number = idmap_get(&c->newest, hash_mix(hash, state));
    for (uint32_t tries = 0; number && tries < MAX_READINGS_TRIED; tries++) {
        const Reading *reading = &c->readings.items[number - 1];
        int64_t distance;
        if (reading->state == state && value_type(c->f, reading->value) == question->type &&
            value_op(c->f, reading->value) != OP_DELETED &&
            dom_dominates(c->dom, reading->block, question->block) &&
            alias_distance(&reading->location, &question->location, &distance) && distance == 0)
            return reading->value;
        number = reading->older;
    }
    return NO_VALUE;
}

/* An integer or float that fills its bytes. Pointers are never made from bits or taken apart. */
static bool is_plain_bits(Type t)
{
    return type_is_scalar(t) && t != TYPE_PTR && scalar_bits(t) % 8 == 0;
}

static bool is_lane_of(const Module *m, Type lane, Type vector, uint64_t offset)
{
    return type_is_vector(m, vector) && type_scalar(m, vector) == lane &&
           scalar_bits(lane) % 8 == 0 && offset % (scalar_bits(lane) / 8) == 0;
}

static Answer ask_writer(Contents *c, const Question *question, Value writer)
{
    Func *f = c->f;
    Op op = value_op(f, writer);
    Type type = question->type;
    if (op == OP_LIFETIME_START && operand(f, writer, 0) == question->location.object &&
        value_op(f, question->location.object) == OP_ALLOCA)
        return (Answer){ANSWER_UNSET};
    if (writer == question->location.object && library_returns_zeros(f, writer))
        return (Answer){ANSWER_FILLED, const_zero(f, TYPE_I8)};
    if ((op != OP_STORE && op != OP_MEMSET && op != OP_MEMCPY) || !inst_is_simple(f, writer))
        return (Answer){ANSWER_NONE};
    Location written = alias_location_of(c->alias, writer);
    uint64_t offset;
    if (!location_covers(&written, &question->location, &offset))
        return (Answer){ANSWER_NONE};
    if (op == OP_MEMCPY)
        return (Answer){ANSWER_COPIED, writer, offset};
    Value source = operand(f, writer, 1);
    if (op == OP_MEMSET)
        return (Answer){
            is_plain_bits(type) || const_is_zero(f, source) ? ANSWER_FILLED : ANSWER_NONE, source};
    Type stored = value_type(f, source);
    bool usable = stored == type || (is_plain_bits(stored) && is_plain_bits(type)) ||
                  is_lane_of(f->module, type, stored, offset);
    return (Answer){usable ? ANSWER_STORED : ANSWER_NONE, source, offset};
}

Answer contents_ask(Contents *c, const Question *question)
{
    uint64_t hash = location_hash(&question->location);
    uint64_t bits = filter_bits(hash);
    MemoryVersion state = question->state;
    uint32_t budget = STATE_WALK_BUDGET;
    do {
        bool was_read = (c->read_in[state] & bits) == bits && question->type != TYPE_VOID;
        Value read = was_read ? find_reading(c, question, hash, state) : NO_VALUE;
        if (read != NO_VALUE)
            return (Answer){ANSWER_READ, read, 0, state};
    } while (state_step_back(c->states, &state, &question->location, &budget));
    Answer answer = {ANSWER_NONE};
    if (state_writer(c->states, state) != NO_VALUE)
        answer = ask_writer(c, question, state_writer(c->states, state));
    else if (state == LIVE_ON_ENTRY && value_op(c->f, question->location.object) == OP_ALLOCA)
        answer.kind = ANSWER_UNSET;
    answer.state = state;
    return answer;
}

void load_drop_poisoning_attributes(Func *f, Value load)
{
    Inst *inst = inst_at(f, load);
    if (!(attrs_get(f->module, inst->attrs)->result.bits & ATTR_NOUNDEF))
        inst->attrs = NO_ATTRS;
}

static void share_attributes(Func *f, Value kept, Value load)
{
    if (value_op(f, kept) == OP_LOAD && inst_at(f, kept)->attrs != inst_at(f, load)->attrs)
        load_drop_poisoning_attributes(f, kept);
}

Value answer_build(Builder *b, Answer answer, Value load)
{
    Func *f = b->f;
    Type type = value_type(f, load);
    switch (answer.kind) {
    case ANSWER_READ: share_attributes(f, answer.source, load); return answer.source;
    case ANSWER_FILLED: return build_repeated_byte(b, type, answer.source);
    case ANSWER_STORED:
        if (value_type(f, answer.source) == type)
            return answer.source;
        if (type_is_vector(f->module, value_type(f, answer.source)))
            return build_extract_lane(b, answer.source,
                                      (uint32_t)answer.offset * 8 / scalar_bits(type));
        return build_bytes_of(b, type, answer.source, (uint32_t)answer.offset);
    default: return const_undef(f, type);
    }
}
