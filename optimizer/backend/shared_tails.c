/* Cross-jumping, on encoded bytes. Equal bytes with equal relocations do the same on any target, so
 * nothing here knows what they mean.
 *
 * Pieces are grouped by where they go and by their last few bytes. One that falls through, or runs
 * often, keeps its code. Each of the others gives up its longest match with a piece that has. */
#include "optimizer/backend/assembly.h"

#include <string.h>

enum { KEY_BYTES = 4, LEAST_SAVED_BY_NEW_JUMP = 8, MOST_TRIED = 8, LEAVES = INT32_MAX };

/* One more jump is a price that only a path with less than this share of the calls may pay. */
#define OCCASIONAL 0.45f
#define RARE 0.02f

typedef struct Sharing {
    Assembly *as;
    bool *is_cut;           /* by offset in the code */
    IdMap newest_keeper;    /* by key: a piece, plus 1 */
    uint32_t *older_keeper; /* by piece, likewise */
} Sharing;

static uint32_t destination(const Assembly *as, uint32_t p)
{
    const Piece *piece = &as->pieces[p];
    return piece->exit_count      ? piece->exits[0].target
           : falls_through(as, p) ? node_at(as, p + 1)
                                  : LEAVES;
}

static bool starts_with_frame(const Assembly *as, uint32_t p)
{
    return block_has_frame(&as->e.frame, node_block_number(as->mir, node_at(as, p)));
}

/* The next piece counts on the unwind row that a late prologue leaves. */
static bool opens_frame(const Assembly *as, uint32_t p)
{
    uint32_t to = destination(as, p);
    return !starts_with_frame(as, p) && to != LEAVES &&
           block_has_frame(&as->e.frame, node_block_number(as->mir, to));
}

/* 0 if the piece takes no part. */
static uint64_t key_of(const Assembly *as, uint32_t p)
{
    const Piece *piece = &as->pieces[p];
    uint32_t node = node_at(as, p), last;
    if (piece->branch || opens_frame(as, p) || piece->code.end - piece->code.start < KEY_BYTES ||
        node != as->layout.order.items[p] ||
        (node < as->mir->blocks.count && mir_terminator(as->mir, node)->opcode == MIR_TABLE_JUMP))
        return 0;
    memcpy(&last, as->e.code.items + piece->code.end - KEY_BYTES, sizeof last);
    if (piece->relocations.start != piece->relocations.end) {
        Relocation relocation = as->e.relocations.items[piece->relocations.end - 1];
        last += relocation.offset + 2 * KEY_BYTES >= piece->code.end ? relocation.symbol : 0;
    }
    return hash_mix(last, destination(as, p)) | 1;
}

static uint32_t common_bytes(const Assembly *as, const Piece *a, const Piece *b)
{
    const uint8_t *code = as->e.code.items;
    bool has_landing_pad = a->has_fixed_start && as->mir->requests.landing_pads;
    uint32_t most = MIN(a->code.end - a->code.start - has_landing_pad, b->code.end - b->code.start),
             length = 0;
    while (length < most && code[a->code.end - length - 1] == code[b->code.end - length - 1])
        length++;
    return length;
}

/* How far from the piece's end its relocation `back` from the last lies; UINT32_MAX for none. */
static uint32_t relocation_depth(const Assembly *as, const Piece *piece, uint32_t back)
{
    if (back >= piece->relocations.end - piece->relocations.start)
        return UINT32_MAX;
    return piece->code.end - as->e.relocations.items[piece->relocations.end - 1 - back].offset;
}

static uint32_t common_tail(const Sharing *s, const Piece *a, const Piece *b)
{
    const Assembly *as = s->as;
    uint32_t length = common_bytes(as, a, b);
    for (uint32_t back = 0;; back++) {
        uint32_t a_depth = relocation_depth(as, a, back), b_depth = relocation_depth(as, b, back);
        if (MIN(a_depth, b_depth) > length)
            break;
        const Relocation *x = as->e.relocations.items + a->relocations.end - back,
                         *y = as->e.relocations.items + b->relocations.end - back;
        if (a_depth != b_depth || x[-1].kind != y[-1].kind || x[-1].symbol != y[-1].symbol ||
            x[-1].addend != y[-1].addend)
            length = MIN(a_depth, b_depth) - 1;
    }
    while (length && !(s->is_cut[a->code.end - length] && s->is_cut[b->code.end - length]))
        length--;
    return length;
}

static bool affords_a_jump(const Assembly *as, uint32_t p)
{
    uint32_t node = node_at(as, p), edge = node - as->mir->blocks.count;
    const MirBlock *block = node_block(as, node);
    float frequency =
        node < as->mir->blocks.count ? block->frequency : as->mir->edges.items[edge].frequency;
    return frequency < (block->loop ? RARE : OCCASIONAL);
}

/* What a jump from piece `p` into piece `keeper` would replace, or 0 if that does not pay. */
static uint32_t saving(const Sharing *s, uint32_t p, uint32_t keeper)
{
    const Assembly *as = s->as;
    bool adds_a_jump = !falls_through(as, keeper);
    if (destination(as, p) != destination(as, keeper) ||
        starts_with_frame(as, p) != starts_with_frame(as, keeper) ||
        (adds_a_jump && !affords_a_jump(as, p)))
        return 0;
    uint32_t length = common_tail(s, &as->pieces[p], &as->pieces[keeper]);
    return length >= (adds_a_jump ? LEAST_SAVED_BY_NEW_JUMP : KEY_BYTES) ? length : 0;
}

static bool give_up_tail(const Sharing *s, uint32_t p, uint64_t key)
{
    Assembly *as = s->as;
    uint32_t best = 0, longest = 0, keeper = idmap_get(&s->newest_keeper, key);
    for (uint32_t tried = 0; keeper && tried < MOST_TRIED;
         tried++, keeper = s->older_keeper[keeper - 1]) {
        uint32_t length = saving(s, p, keeper - 1);
        best = length > longest ? keeper - 1 : best;
        longest = MAX(longest, length);
    }
    if (!longest)
        return false;
    Piece *piece = &as->pieces[p];
    Span kept = as->pieces[best].code;
    while (relocation_depth(as, piece, 0) <= longest)
        piece->relocations.end--;
    piece->code.end -= longest;
    piece->exits[0] = (Exit){node_at(as, best), kept.end - longest - kept.start};
    piece->exit_count = 1;
    return true;
}

static void keep_tail(Sharing *s, uint32_t p, uint64_t key)
{
    s->older_keeper[p] = idmap_get(&s->newest_keeper, key);
    idmap_put(&s->newest_keeper, key, p + 1);
}

static bool is_lone_jump(const Piece *piece)
{
    return piece->code.start == piece->code.end && piece->exit_count == 1 && !piece->branch;
}

/* Branches go past a piece that is left with only its jump, and the jump goes if nothing else can
 * come there. */
static void remove_lone_jumps(Assembly *as, const bool *was_cut)
{
    uint32_t count = as->layout.order.count;
    for (uint32_t p = 0; p < count; p++) {
        for (Exit *exit = as->pieces[p].exits;
             exit < as->pieces[p].exits + as->pieces[p].exit_count; exit++) {
            uint32_t to = as->piece_of[exit->target];
            if (!was_cut[to] || !is_lone_jump(&as->pieces[to]))
                continue;
            exit->target = as->pieces[to].exits[0].target;
            exit->skipped = as->pieces[to].exits[0].skipped;
        }
    }
    for (uint32_t p = count; p-- > 1;)
        if (was_cut[p] && is_lone_jump(&as->pieces[p]) && !as->pieces[p].has_fixed_start &&
            !falls_through(as, p - 1))
            as->pieces[p].exit_count = 0;
}

void share_tails(Assembly *as)
{
    Arena *arena = as->mir->arena;
    uint32_t count = as->layout.order.count;
    Sharing s = {as,
                 ARENA_ARRAY(arena, bool, as->e.code.count + 1),
                 {.arena = arena},
                 ARENA_ARRAY(arena, uint32_t, count)};
    uint64_t *keys = ARENA_ARRAY(arena, uint64_t, count);
    bool *was_cut = ARENA_ARRAY(arena, bool, count), any = false;
    for (uint32_t i = 0; i < as->cuts.count; i++)
        s.is_cut[as->cuts.items[i]] = true;
    for (uint32_t p = 0; p < count; p++) {
        keys[p] = key_of(as, p);
        if (keys[p] &&
            (falls_through(as, p) || (destination(as, p) == LEAVES && !affords_a_jump(as, p)))) {
            keep_tail(&s, p, keys[p]);
            keys[p] = 0;
        }
    }
    for (uint32_t p = 0; p < count; p++) {
        any |= was_cut[p] = keys[p] && give_up_tail(&s, p, keys[p]);
        if (keys[p] && !was_cut[p])
            keep_tail(&s, p, keys[p]);
    }
    if (any)
        remove_lone_jumps(as, was_cut);
}
