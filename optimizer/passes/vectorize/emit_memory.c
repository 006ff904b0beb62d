/* The loads and stores of the main loop. */
#include "optimizer/passes/vectorize/emit.h"

/* An access under a mask says nothing about the alignment of the other lanes. */
static uint64_t vector_align(const Emitter *e, const MemoryAccess *access)
{
    return access->node->conditional
               ? 1
               : MIN(inst_align(e->f, access->node->v), (uint64_t)access->size);
}

static Value spare_slot(Emitter *e)
{
    if (!e->spare_slot) {
        Builder entry = builder_before(e->f, block_at(e->f, ENTRY_BLOCK)->first);
        e->spare_slot = build_alloca(&entry, TYPE_I64, 1);
    }
    return e->spare_slot;
}

static void emit_scattered(Emitter *e, const MemoryAccess *access)
{
    Func *f = e->f;
    Value v = access->node->v;
    Value *lanes = ARENA_ARRAY(e->plan->pass->arena, Value, e->width);
    for (uint32_t lane = 0; lane < e->width; lane++) {
        Value address = emitter_lane(e, operand(f, v, 0), lane);
        if (access->diverted) {
            Value runs = build_extract_lane(&e->at, emitter_mask(e, v), lane);
            address = build_select(&e->at, runs, address, spare_slot(e));
        }
        if (access->is_store)
            build_store(&e->at, address, emitter_lane(e, operand(f, v, 1), lane),
                        vector_align(e, access));
        else
            lanes[lane] = build_load(&e->at, access->type, address, vector_align(e, access));
    }
    e->made[access->node->position].lanes = lanes;
}

/* Lane i of the result is lane first + i * step of `x`. */
static Value pick_lanes(Emitter *e, Value x, uint32_t first, int32_t step)
{
    int32_t lanes[MAX_WIDTH];
    for (uint32_t i = 0; i < e->width; i++)
        lanes[i] = (int32_t)first + (int32_t)i * step;
    return build_shuffle(&e->at, x, const_poison(e->f, value_type(e->f, x)), lanes, e->width);
}

static Value in_memory_order(Emitter *e, const MemoryAccess *access, Value x)
{
    return access->pattern == PATTERN_BACKWARD && !e->plan->mirrored
               ? pick_lanes(e, x, e->width - 1, -1)
               : x;
}

static Value stored_vector(Emitter *e, const MemoryAccess *store)
{
    return emitter_vector(e, operand(e->f, store->node->v, 1), store->type);
}

static void emit_consecutive(Emitter *e, const MemoryAccess *access)
{
    Value address = emitter_first(e, access->address), old = NO_VALUE;
    uint64_t align = vector_align(e, access);
    if (access->pattern == PATTERN_BACKWARD)
        address = build_constant_offset(&e->at, address, (uint64_t)access->stride * (e->width - 1));
    if (!access->is_store || access->node->conditional)
        old = in_memory_order(
            e, access, build_load(&e->at, emitter_vector_type(e, access->type), address, align));
    if (!access->is_store) {
        e->made[access->node->position].vector = old;
        return;
    }
    Value stored = stored_vector(e, access);
    if (old)
        stored = build_select(&e->at, emitter_mask(e, access->node->v), stored, old);
    build_store(&e->at, address, in_memory_order(e, access, stored), align);
}

/* The members share one load of all the records, as long as no store comes between them. */
static void emit_grouped_load(Emitter *e, const MemoryAccess *load)
{
    const MemoryAccess *lowest = load->group[0];
    Type records = type_vector(e->f->module, load->type, e->width * load->group_size);
    Value *all = &e->made[lowest->node->position].records;
    if (*all <= e->last_store)
        *all =
            build_load(&e->at, records, emitter_first(e, lowest->address), vector_align(e, lowest));
    e->made[load->node->position].vector =
        pick_lanes(e, *all, load->group_index, (int32_t)load->group_size);
}

/* Alternates runs of `run` lanes from `x` and `y`, keeping `kept` of every 2 * `run`. */
static Value interleave(Emitter *e, Value x, Value y, uint32_t run, uint32_t kept)
{
    int32_t lanes[MAX_WIDTH * MAX_GROUP];
    for (uint32_t i = 0; i < e->width * kept; i++) {
        uint32_t field = i % kept;
        lanes[i] = (int32_t)(field / run * e->width * run + i / kept * run + field % run);
    }
    return build_shuffle(&e->at, x, y, lanes, e->width * kept);
}

static void emit_grouped_store(Emitter *e, const MemoryAccess *last)
{
    Value fields[MAX_GROUP] = {0};
    for (uint32_t i = 0; i < MAX_GROUP; i++)
        fields[i] = i < last->group_size ? stored_vector(e, last->group[i]) : fields[i - 1];
    Value records = interleave(e, fields[0], fields[1], 1, 2);
    if (last->group_size > 2)
        records =
            interleave(e, records, interleave(e, fields[2], fields[3], 1, 2), 2, last->group_size);
    build_store(&e->at, emitter_first(e, last->group[0]->address), records,
                vector_align(e, last->group[0]));
}

static void emit_uniform_load(Emitter *e, const MemoryAccess *load)
{
    Value x =
        build_load(&e->at, load->type, emitter_first(e, load->address), vector_align(e, load));
    e->made[load->node->position].vector =
        build_splat(&e->at, emitter_vector_type(e, load->type), x);
}

void emit_access(Emitter *e, const MemoryAccess *access)
{
    switch (access->pattern) {
    case PATTERN_SCATTERED: emit_scattered(e, access); break;
    case PATTERN_UNIFORM: emit_uniform_load(e, access); break;
    case PATTERN_FORWARD:
    case PATTERN_BACKWARD: emit_consecutive(e, access); break;
    case PATTERN_GROUPED:
        if (!access->is_store)
            emit_grouped_load(e, access);
        else if (access->position == access->node->position)
            emit_grouped_store(e, access);
        break;
    }
    if (access->is_store)
        e->last_store = e->f->insts.count - 1;
}
