/* Blocks that have not changed are matched along the edges, from those that are unique. Passes
 * leave most code in its order, so the rest is aligned as two sequences are, by dynamic programming
 * within a band. */
#include "smt/validation/lockstep/alignment.h"

#include "optimizer/ir/exceptions.h"

enum { BAND = 150, MAX_CELLS = 1 << 24 };

static void match(Alignment *alignment, Value source, Value target)
{
    alignment->values[SOURCE][source] = target;
    alignment->values[TARGET][target] = source;
}

/* Unchanged blocks */

typedef struct BlockMatcher {
    const Body *bodies;
    Alignment *alignment;
    uint64_t *signatures[SIDE_COUNT]; /* by Block: 0 if it has no anchor, or has been matched */
    IdList waiting;                   /* pairs of blocks */
} BlockMatcher;

static Value next_anchor(const Func *f, Value v)
{
    while (v && !is_anchor(f, v))
        v = inst_at(f, v)->next;
    return v;
}

static Block skip_jumps(const Func *f, Block b)
{
    enum { MAX_JUMPS = 4 };
    for (uint32_t i = 0; i < MAX_JUMPS && !next_anchor(f, block_at(f, b)->first); i++)
        b = block_succ(f, b, 0);
    return b;
}

static void match_if_same(BlockMatcher *m, Block source, Block target)
{
    const Func *f = m->bodies[SOURCE].f, *g = m->bodies[TARGET].f;
    if (!m->signatures[SOURCE][source] ||
        m->signatures[SOURCE][source] != m->signatures[TARGET][target])
        return;
    m->signatures[SOURCE][source] = m->signatures[TARGET][target] = 0;
    for (Value v = block_at(f, source)->first, w = block_at(g, target)->first;
         (v = next_anchor(f, v)) && (w = next_anchor(g, w));
         v = inst_at(f, v)->next, w = inst_at(g, w)->next)
        match(m->alignment, v, w);
    VEC_PUSH(&m->waiting, source);
    VEC_PUSH(&m->waiting, target);
}

static void follow_edges(BlockMatcher *m)
{
    const Func *f = m->bodies[SOURCE].f, *g = m->bodies[TARGET].f;
    for (uint32_t at = 0; at < m->waiting.count; at += 2) {
        Block source = m->waiting.items[at], target = m->waiting.items[at + 1];
        uint32_t count = succ_count(f, source);
        for (uint32_t swap = 0; count == succ_count(g, target) && swap <= (count == 2); swap++)
            for (uint32_t i = 0; i < count; i++)
                match_if_same(m, skip_jumps(f, block_succ(f, source, i)),
                              skip_jumps(g, block_succ(g, target, i ^ swap)));
    }
    VEC_FREE(&m->waiting);
}

static void match_unchanged_blocks(const Body *bodies, Alignment *alignment, Arena *arena)
{
    BlockMatcher m = {bodies, alignment};
    IdMap owners[SIDE_COUNT] = {{arena}, {arena}};
    for (Side side = SOURCE; side < SIDE_COUNT; side++) {
        const Func *f = bodies[side].f;
        uint64_t *signatures = m.signatures[side] = ARENA_ARRAY(arena, uint64_t, f->blocks.count);
        EACH_BLOCK (b, f) {
            EACH_INST (v, f, b)
                if (is_anchor(f, v))
                    signatures[b] = hash_mix(hash_mix(signatures[b], anchor_kind(f, v)),
                                             alignment->prints[side][v].coarse);
            idmap_put(&owners[side], signatures[b],
                      idmap_get(&owners[side], signatures[b]) ? UINT32_MAX : b);
        }
    }
    EACH_BLOCK (b, bodies[SOURCE].f) {
        Block other = idmap_get(&owners[TARGET], m.signatures[SOURCE][b]);
        if (other && other != UINT32_MAX &&
            idmap_get(&owners[SOURCE], m.signatures[SOURCE][b]) == b)
            match_if_same(&m, b, other);
    }
    follow_edges(&m);
}

/* Anchors */

typedef struct Anchor {
    Value value;
    uint32_t kind, coarse, fine;
    uint32_t line; /* if both sides have the same lines */
} Anchor;

typedef VEC(Anchor) Anchors;

static int compare_keys(const void *a, const void *b)
{
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static uint32_t first_line(const Func *f, Block b)
{
    EACH_INST (v, f, b)
        if (value_op(f, v) != OP_PHI && inst_at(f, v)->line)
            return inst_at(f, v)->line;
    return 0;
}

static Anchors list_anchors(const Body *body, const Fingerprint *prints, bool by_layout,
                            Arena *arena)
{
    const Func *f = body->f;
    IdList order = body->is_flat ? blocks_in_test_order(body, prints) : body->dom->order;
    uint64_t *keys = ARENA_ARRAY(arena, uint64_t, order.count);
    for (uint32_t i = 0; i < order.count; i++)
        keys[i] = (uint64_t)(by_layout && i ? first_line(f, order.items[i]) : 0) << 32 | i;
    qsort(keys, order.count, sizeof *keys, compare_keys);
    Anchors anchors = {0};
    for (uint32_t i = 0; i < order.count; i++)
        EACH_INST (v, f, order.items[(uint32_t)keys[i]])
            if (is_anchor(f, v))
                ARENA_PUSH(arena, &anchors,
                           (Anchor){v, (uint32_t)(anchor_kind(f, v) >> 16),
                                    (uint32_t)prints[v].coarse, (uint32_t)prints[v].fine,
                                    by_layout ? 0 : inst_at(f, v)->line});
    return anchors;
}

enum { SAME_KIND = 2, SAME_COARSE = 4, SAME_FINE = 2, SAME_LINE = 8 };

static uint32_t likeness(const Anchor *a, const Anchor *b)
{
    if (a->kind != b->kind)
        return 0;
    return SAME_KIND + (a->coarse == b->coarse ? SAME_COARSE : 0U) +
           (a->fine == b->fine ? SAME_FINE : 0U) + (a->line && a->line == b->line ? SAME_LINE : 0U);
}

typedef enum Move { MOVE_BOTH, MOVE_SOURCE, MOVE_TARGET } Move;

/* Row i holds the target's positions from i - `behind` on, so a step on both sides keeps the
 * column. */
static void align_sequences(Alignment *alignment, Anchors a, Anchors b)
{
    uint32_t behind = BAND + (a.count > b.count ? a.count - b.count : 0);
    uint32_t width = behind + BAND + (b.count > a.count ? b.count - a.count : 0) + 1;
    if (!a.count || !b.count || (uint64_t)a.count * width > MAX_CELLS)
        return;
    uint8_t *moves = heap_alloc((size_t)a.count * width);
    uint32_t *scores = heap_alloc((width + 1) * sizeof *scores),
             *below = heap_alloc((width + 1) * sizeof *below);
    for (uint32_t i = a.count; i-- > 0;) {
        uint32_t first = behind > i ? behind - i : 0, end = MIN(width, b.count + behind - i);
        scores[end] = 0;
        for (uint32_t column = end; column-- > first;) {
            uint32_t alike = likeness(&a.items[i], &b.items[i + column - behind]);
            uint32_t both = alike ? alike + below[column] : 0,
                     source = column ? below[column - 1] : 0;
            scores[column] = MAX(both, MAX(source, scores[column + 1]));
            moves[(size_t)i * width + column] = alike && scores[column] == both ? MOVE_BOTH
                                                : scores[column] == source      ? MOVE_SOURCE
                                                                                : MOVE_TARGET;
        }
        uint32_t *done = scores;
        scores = below;
        below = done;
    }
    for (uint32_t i = 0, j = 0; i < a.count && j < b.count && j + behind - i < width;) {
        Move move = moves[(size_t)i * width + j + behind - i];
        if (move == MOVE_BOTH)
            match(alignment, a.items[i].value, b.items[j].value);
        i += move != MOVE_TARGET;
        j += move != MOVE_SOURCE;
    }
    free(moves);
    free(scores);
    free(below);
}

static Anchors unmatched(const Value *matches, Anchors anchors)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < anchors.count; i++)
        if (!matches[anchors.items[i].value])
            anchors.items[kept++] = anchors.items[i];
    anchors.count = kept;
    return anchors;
}

/* Those that have a match can have no other. What is left after the first round may have been
 * moved, but must then be much the same. */
static void align_anchors(Alignment *alignment, Anchors a, Anchors b)
{
    enum { ROUNDS = 3 };
    for (uint32_t i = 0; i < a.count; i++)
        if (alignment->values[SOURCE][a.items[i].value])
            a.items[i].kind = a.items[i].value;
    for (uint32_t i = 0; i < b.count; i++)
        if (alignment->values[TARGET][b.items[i].value])
            b.items[i].kind = alignment->values[TARGET][b.items[i].value];
    for (uint32_t round = 0; round < ROUNDS; round++) {
        align_sequences(alignment, a, b);
        a = unmatched(alignment->values[SOURCE], a);
        b = unmatched(alignment->values[TARGET], b);
        for (uint32_t i = 0; i < a.count + b.count && !round; i++) {
            Anchor *anchor = i < a.count ? &a.items[i] : &b.items[i - a.count];
            anchor->kind += anchor->coarse;
        }
    }
}

/* Blocks */

static bool follows_write(const Func *f, Value v)
{
    while ((v = inst_at(f, v)->prev))
        if (inst_has_effects(f, v))
            return true;
    return false;
}

static bool is_header(const Body *body, Block b)
{
    return body->loops->innermost[b] && body->loops->items[body->loops->innermost[b]].header == b;
}

/* By its first effect, or its branch, or failing those its last load: loads move most. */
static Block matching_block(const Body *bodies, const Alignment *alignment, Block b)
{
    const Func *f = bodies[SOURCE].f, *g = bodies[TARGET].f;
    Block found = NO_BLOCK;
    EACH_INST (v, f, b) {
        Value other = alignment->values[SOURCE][v];
        Block home = other && !follows_write(g, other) ? value_block(g, other) : NO_BLOCK;
        if (home && !alignment->blocks[TARGET][home] && !block_landing_pad(g, home) &&
            (!is_header(&bodies[SOURCE], b) || is_header(&bodies[TARGET], home)))
            found = home;
        if (inst_has_effects(f, v))
            break;
    }
    return found;
}

Alignment align_bodies(const Body *bodies, bool by_layout, Arena *arena)
{
    Alignment alignment;
    Anchors anchors[SIDE_COUNT];
    for (Side side = SOURCE; side < SIDE_COUNT; side++) {
        const Func *f = bodies[side].f;
        alignment.prints[side] = fingerprints(&bodies[side], arena);
        alignment.values[side] = ARENA_ARRAY(arena, Value, f->insts.count);
        alignment.blocks[side] = ARENA_ARRAY(arena, Block, f->blocks.count);
        alignment.blocks[side][ENTRY_BLOCK] = ENTRY_BLOCK;
        anchors[side] = list_anchors(&bodies[side], alignment.prints[side], by_layout, arena);
    }
    match_unchanged_blocks(bodies, &alignment, arena);
    align_anchors(&alignment, anchors[SOURCE], anchors[TARGET]);
    IdList order = bodies[SOURCE].dom->order;
    for (uint32_t i = 1; i < order.count; i++) {
        Block b = order.items[i];
        Block other = block_landing_pad(bodies[SOURCE].f, b)
                          ? NO_BLOCK
                          : matching_block(bodies, &alignment, b);
        alignment.blocks[SOURCE][b] = other;
        alignment.blocks[TARGET][other] = other ? b : NO_BLOCK;
    }
    return alignment;
}
