/* Live ranges without live sets. A value that stays in its block needs only its last use. The rest
 * are solved 64 at a time, one word for each block, over just the blocks that the batch can reach:
 * a backward sweep, then a forward one that spreads what is live into a loop over all of it
 * (Boissinot et al., "Computing Liveness Sets for SSA-Form Programs"). */
#include "optimizer/backend/allocate/liveness.h"

#include <string.h>

enum {
    BATCH = 64,
    /* Block visits that exact liveness may take: this many for each instruction. */
    WORK_FOR_EACH_INST = 16,
    /* A batch that spans no more blocks than this is worth solving whatever has been spent. */
    SHORT_SPAN = 256,
    MAX_IRREDUCIBLE_SWEEPS = 16,
};

typedef struct BlockBits {
    uint64_t defined;
    uint64_t in;
    uint64_t out;
} BlockBits;

typedef struct Solver {
    const MirFunc *mir;
    Arena *arena;
    Liveness live;
    bool *feeds_phi;    /* by Vreg */
    uint8_t *batch_bit; /* by Vreg: from 1, for the members of the current batch */
    uint32_t *skip;     /* by loop: an ancestor, so that any is reached in logarithmic time */
    BlockBits *bits;
    int64_t budget;
    Vreg batch[BATCH];
    uint32_t batch_count;
    VEC(Span) pieces[BATCH];
} Solver;

static inline void note_use(Solver *s, Vreg v, uint32_t inst)
{
    s->live.uses[s->live.of[v].uses.end++] = inst;
}

static void visit_operands(Solver *s)
{
    const MirFunc *mir = s->mir;
    for (uint32_t b = 0; b < mir->blocks.count; b++) {
        const MirBlock *block = &mir->blocks.items[b];
        EACH_INDEX (p, block->phis)
            s->live.of[mir->phis.items[p]].start = use_point(block->insts.start);
        EACH_INDEX (i, block->insts) {
            const MirInst *inst = &mir->insts.items[i];
            const MirOperand *operands = mir_operands(mir, inst);
            s->live.block_of[i] = b;
            for (uint32_t k = 0; k < inst->operand_count; k++) {
                if (operand_is_use(&operands[k]))
                    note_use(s, operands[k].vreg, i);
                else
                    s->live.of[operands[k].vreg].start = def_point(i);
            }
        }
        EACH_INDEX (e, block->succs) {
            const MirEdge *edge = &mir->edges.items[e];
            for (uint32_t k = phi_count(mir, edge->to); k-- > 0;) {
                Vreg argument = mir->phi_arguments.items[edge->arguments + k];
                note_use(s, argument, block->insts.end - 1);
                s->feeds_phi[argument] = true;
            }
        }
    }
}

static void collect_uses(Solver *s)
{
    const MirFunc *mir = s->mir;
    Lifetime *lives = s->live.of;
    for (const MirOperand *operand = mir->operands.items, *end = operand + mir->operands.count;
         operand < end; operand++)
        lives[operand->vreg].uses.end += operand_is_use(operand);
    for (uint32_t k = 0; k < mir->phi_arguments.count; k++)
        lives[mir->phi_arguments.items[k]].uses.end++;
    uint32_t total = 0;
    for (Vreg v = 0; v < s->mir->vregs.count; v++) {
        uint32_t count = s->live.of[v].uses.end;
        s->live.of[v].uses = (Span){total, total};
        total += count;
    }
    s->live.uses = ARENA_ARRAY(s->arena, uint32_t, total + 1);
    visit_operands(s);
}

static void link_ancestors(Solver *s)
{
    const MirLoop *loops = s->mir->loops.items;
    for (uint32_t loop = 1; loop < s->mir->loops.count; loop++) {
        uint32_t parent = loops[loop].parent, far = s->skip[parent];
        bool even =
            loops[parent].depth - loops[far].depth == loops[far].depth - loops[s->skip[far]].depth;
        s->skip[loop] = even ? s->skip[far] : parent;
    }
}

static uint32_t home_block(const Solver *s, Vreg v)
{
    return s->live.block_of[s->live.of[v].start / 2];
}

static uint32_t last_use(const Solver *s, Vreg v)
{
    return s->live.uses[s->live.of[v].uses.end - 1];
}

/* One past the last block in which `v` can be live: that of its last use, or the end of the
 * outermost loop around that use which leaves out the definition. */
static uint32_t reach(const Solver *s, Vreg v)
{
    const MirLoop *loops = s->mir->loops.items;
    uint32_t home = home_block(s, v), last = s->live.block_of[last_use(s, v)], end = last + 1;
    for (uint32_t loop = s->mir->blocks.items[last].loop; loops[loop].blocks.start > home;) {
        end = loops[loop].blocks.end;
        loop = loops[s->skip[loop]].blocks.start > home ? s->skip[loop] : loops[loop].parent;
    }
    return end;
}

static void set_one_range(Solver *s, Vreg v, uint32_t end)
{
    s->live.of[v].ranges = (Span){s->live.ranges.count, s->live.ranges.count + 1};
    ARENA_PUSH(s->arena, &s->live.ranges, (Span){s->live.of[v].start, end});
}

static uint64_t passed_to_phis(const Solver *s, const MirBlock *block)
{
    uint64_t passed = 0;
    EACH_INDEX (e, block->succs) {
        const MirEdge *edge = &s->mir->edges.items[e];
        for (uint32_t k = phi_count(s->mir, edge->to); k-- > 0;) {
            uint32_t bit = s->batch_bit[s->mir->phi_arguments.items[edge->arguments + k]];
            passed |= bit ? UINT64_C(1) << (bit - 1) : 0;
        }
    }
    return passed;
}

static void seed_batch(Solver *s, Span blocks)
{
    memset(&s->bits[blocks.start], 0, (blocks.end - blocks.start) * sizeof(BlockBits));
    for (uint32_t k = 0; k < s->batch_count; k++)
        s->batch_bit[s->batch[k]] = (uint8_t)(k + 1);
    for (uint32_t k = 0; k < s->batch_count; k++) {
        Vreg v = s->batch[k];
        uint32_t home = home_block(s, v);
        s->bits[home].defined |= UINT64_C(1) << k;
        EACH_INDEX (u, s->live.of[v].uses) {
            uint32_t inst = s->live.uses[u], b = s->live.block_of[inst];
            const MirBlock *block = &s->mir->blocks.items[b];
            if (b != home)
                s->bits[b].in |= UINT64_C(1) << k;
            if (s->feeds_phi[v] && inst == block->insts.end - 1 && !s->bits[b].out)
                s->bits[b].out = passed_to_phis(s, block);
        }
    }
    for (uint32_t k = 0; k < s->batch_count; k++)
        s->batch_bit[s->batch[k]] = 0;
}

/* Returns whether anything became live into a block. */
static bool sweep_backward(Solver *s, Span blocks)
{
    uint64_t grown = 0;
    for (uint32_t b = blocks.end; b-- > blocks.start;) {
        BlockBits *bits = &s->bits[b];
        EACH_INDEX (e, s->mir->blocks.items[b].succs) {
            uint32_t to = s->mir->edges.items[e].to;
            if (to >= blocks.start && to < blocks.end)
                bits->out |= s->bits[to].in;
        }
        grown |= bits->out & ~bits->defined & ~bits->in;
        bits->in |= bits->out & ~bits->defined;
    }
    return grown != 0;
}

static void spread_over_loops(Solver *s, Span blocks)
{
    const MirLoop *loops = s->mir->loops.items;
    EACH_INDEX (b, blocks) {
        uint32_t loop = s->mir->blocks.items[b].loop;
        if (!loop)
            continue;
        bool is_header = loops[loop].blocks.start == b;
        uint32_t header = loops[is_header ? loops[loop].parent : loop].blocks.start;
        uint64_t through = header > blocks.start ? s->bits[header].in : 0;
        s->bits[b].in |= through;
        s->bits[b].out |= is_header ? s->bits[b].in : through;
    }
}

static bool solve_batch(Solver *s, Span blocks)
{
    uint32_t length = blocks.end - blocks.start;
    if (length > SHORT_SPAN && s->budget < length)
        return false;
    seed_batch(s, blocks);
    if (!s->mir->irreducible) {
        s->budget -= length;
        sweep_backward(s, blocks);
        spread_over_loops(s, blocks);
        return true;
    }
    for (uint32_t sweep = 0; sweep < MAX_IRREDUCIBLE_SWEEPS; sweep++) {
        s->budget -= length;
        if (!sweep_backward(s, blocks))
            return true;
    }
    return false;
}

/* Where the range of `v` ends in a block that it does not leave alive. */
static uint32_t end_within(const Solver *s, Vreg v, const MirBlock *block, uint32_t start)
{
    uint32_t after = liveness_find_use(&s->live, v, block->insts.end);
    uint32_t end = after > s->live.of[v].uses.start ? def_point(s->live.uses[after - 1]) : 0;
    return MAX(end, start + 1);
}

static void read_off_ranges(Solver *s, Span blocks)
{
    uint64_t open = 0;
    EACH_INDEX (b, blocks) {
        const MirBlock *block = &s->mir->blocks.items[b];
        BlockBits bits = s->bits[b];
        uint32_t first = use_point(block->insts.start);
        EACH_REGISTER (k, open & ~bits.in)
            VEC_LAST(&s->pieces[k]).end = first;
        EACH_REGISTER (k, bits.in & ~open)
            ARENA_PUSH(s->arena, &s->pieces[k], (Span){first, 0});
        EACH_REGISTER (k, bits.defined)
            ARENA_PUSH(s->arena, &s->pieces[k], (Span){s->live.of[s->batch[k]].start, 0});
        EACH_REGISTER (k, (bits.in | bits.defined) & ~bits.out) {
            Span *range = &VEC_LAST(&s->pieces[k]);
            range->end = end_within(s, s->batch[k], block, MAX(range->start, first));
        }
        open = bits.out;
    }
    EACH_REGISTER (k, open)
        VEC_LAST(&s->pieces[k]).end = use_point(s->mir->blocks.items[blocks.end - 1].insts.end);
    for (uint32_t k = 0; k < s->batch_count; k++) {
        uint32_t start = s->live.ranges.count;
        for (uint32_t i = 0; i < s->pieces[k].count; i++)
            ARENA_PUSH(s->arena, &s->live.ranges, s->pieces[k].items[i]);
        s->live.of[s->batch[k]].ranges = (Span){start, s->live.ranges.count};
        s->pieces[k].count = 0;
    }
}

static void flush_batch(Solver *s)
{
    if (!s->batch_count)
        return;
    Span blocks = {home_block(s, s->batch[0]), 0};
    uint32_t ends[BATCH];
    for (uint32_t k = 0; k < s->batch_count; k++) {
        ends[k] = reach(s, s->batch[k]);
        blocks.end = MAX(blocks.end, ends[k]);
    }
    if (solve_batch(s, blocks))
        read_off_ranges(s, blocks);
    else
        for (uint32_t k = 0; k < s->batch_count; k++)
            set_one_range(s, s->batch[k], use_point(s->mir->blocks.items[ends[k] - 1].insts.end));
    s->batch_count = 0;
}

static inline void add_value(Solver *s, Vreg v, const MirBlock *block)
{
    const Lifetime *life = &s->live.of[v];
    if (life->uses.start == life->uses.end) {
        set_one_range(s, v, life->start + 1);
    } else if (last_use(s, v) < block->insts.end) {
        set_one_range(s, v,
                      s->feeds_phi[v] ? use_point(block->insts.end) : def_point(last_use(s, v)));
    } else {
        s->batch[s->batch_count++] = v;
        if (s->batch_count == BATCH)
            flush_batch(s);
    }
}

Liveness liveness_compute(const MirFunc *mir, Arena *arena)
{
    Solver s = {.mir = mir,
                .arena = arena,
                .live = {.of = ARENA_ARRAY(arena, Lifetime, mir->vregs.count),
                         .block_of = ARENA_ARRAY(arena, uint32_t, mir->insts.count)},
                .feeds_phi = ARENA_ARRAY(arena, bool, mir->vregs.count),
                .batch_bit = ARENA_ARRAY(arena, uint8_t, mir->vregs.count),
                .skip = ARENA_ARRAY(arena, uint32_t, mir->loops.count),
                .bits = ARENA_ARRAY(arena, BlockBits, mir->blocks.count),
                .budget = (int64_t)mir->insts.count * WORK_FOR_EACH_INST};
    ARENA_RESERVE(arena, &s.live.ranges, mir->vregs.count + mir->blocks.count);
    collect_uses(&s);
    link_ancestors(&s);
    for (uint32_t b = 0; b < mir->blocks.count; b++) {
        const MirBlock *block = &mir->blocks.items[b];
        EACH_INDEX (p, block->phis)
            add_value(&s, mir->phis.items[p], block);
        EACH_INDEX (i, block->insts) {
            const MirInst *inst = &mir->insts.items[i];
            const MirOperand *operands = mir_operands(mir, inst);
            for (uint32_t k = 0; k < inst->operand_count; k++)
                if (!operand_is_use(&operands[k]))
                    add_value(&s, operands[k].vreg, block);
        }
    }
    flush_batch(&s);
    return s.live;
}

bool liveness_covers(const Liveness *live, Vreg v, uint32_t point)
{
    Span search = live->of[v].ranges;
    while (search.start < search.end) {
        uint32_t middle = search.start + (search.end - search.start) / 2;
        Span range = live->ranges.items[middle];
        if (point < range.start)
            search.end = middle;
        else if (point >= range.end)
            search.start = middle + 1;
        else
            return true;
    }
    return false;
}

uint32_t liveness_find_use(const Liveness *live, Vreg v, uint32_t inst)
{
    Span search = live->of[v].uses;
    while (search.start < search.end) {
        uint32_t middle = search.start + (search.end - search.start) / 2;
        if (live->uses[middle] < inst)
            search.start = middle + 1;
        else
            search.end = middle;
    }
    return search.start;
}
