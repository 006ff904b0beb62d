/* Lowers a switch, IR to IR. Neighbouring cases with one target become a range. A run of ranges
 * becomes bit tests if it is narrow and has few targets, a jump table if it is dense, or a chain of
 * compares if it is short. Any other run is split in two at its widest gap near the middle. */
#include "optimizer/backend/select/internal.h"

#include "optimizer/ir/builder.h"
#include "optimizer/ir/cfg.h"

enum {
    MAX_CHAIN = 3,
    MIN_TABLE_RANGES = 4,
    MAX_ENTRIES_FOR_A_RANGE = 10,
    MAX_BIT_TEST_TARGETS = 3,
};

typedef struct CaseRange {
    int64_t low;
    int64_t high;
    Edge edge; /* the switch's own, whose phi operands each new edge copies */
} CaseRange;

typedef struct Lowering {
    Func *f;
    Value selector;
    Type type;
    Edge otherwise;
    bool exhaustive; /* the default is unreachable */
    bool with_tables;
} Lowering;

static void jump_along(Builder *b, Edge edge)
{
    build_jump(b, edge.block);
    edge_copy_phi_operands(b->f, b->block, 0, edge);
}

/* Leaves along `edge` if `condition` holds, and goes on building in the other case. */
static void leave_if(Builder *b, Value condition, Edge edge)
{
    Block rest = block_new(b->f);
    build_branch(b, condition, edge.block, rest);
    edge_copy_phi_operands(b->f, b->block, 0, edge);
    b->block = rest;
}

static uint64_t width_of(int64_t low, int64_t high)
{
    return (uint64_t)high - (uint64_t)low;
}

static Value distance_from(const Lowering *l, Builder *b, int64_t low)
{
    if (!low)
        return l->selector;
    return build_binary(b, OP_SUB, 0, l->selector, const_int(l->f, l->type, low));
}

static void build_chain(const Lowering *l, Builder *b, const CaseRange *ranges, uint32_t count)
{
    for (uint32_t i = 0; i < count - l->exhaustive; i++) {
        CaseRange range = ranges[i];
        Value test =
            range.low == range.high
                ? build_compare(b, PRED_EQ, l->selector, const_int(l->f, l->type, range.low))
                : build_compare(b, PRED_ULE, distance_from(l, b, range.low),
                                const_bits(l->f, l->type, width_of(range.low, range.high)));
        leave_if(b, test, range.edge);
    }
    jump_along(b, l->exhaustive ? ranges[count - 1].edge : l->otherwise);
}

/* The selector less `low` as an i64, once values outside the bounds have left. */
static Value checked_index(const Lowering *l, Builder *b, int64_t low, int64_t high)
{
    Value index = distance_from(l, b, low);
    if (!l->exhaustive)
        leave_if(b,
                 build_compare(b, PRED_UGT, index, const_bits(l->f, l->type, width_of(low, high))),
                 l->otherwise);
    return build_resize(b, TYPE_I64, index, false);
}

static bool try_bit_tests(const Lowering *l, Builder *b, const CaseRange *ranges, uint32_t count)
{
    int64_t low = ranges[0].low, high = ranges[count - 1].high;
    if (width_of(low, high) >= 64)
        return false;
    low = low >= 0 && high < 64 ? 0 : low;
    Edge targets[MAX_BIT_TEST_TARGETS];
    uint64_t masks[MAX_BIT_TEST_TARGETS] = {0};
    uint32_t target_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t t = 0;
        while (t < target_count && targets[t].block != ranges[i].edge.block)
            t++;
        if (t == MAX_BIT_TEST_TARGETS)
            return false;
        target_count += t == target_count;
        targets[t] = ranges[i].edge;
        masks[t] |= low_mask((uint32_t)width_of(ranges[i].low, ranges[i].high) + 1)
                    << width_of(low, ranges[i].low);
    }
    if (count < target_count + 2)
        return false;
    Value index = checked_index(l, b, low, high);
    for (uint32_t t = 0; t < target_count; t++) {
        Value shifted = build_binary(b, OP_LSHR, 0, const_bits(l->f, TYPE_I64, masks[t]), index);
        Value bit = build_binary(b, OP_AND, 0, shifted, const_int(l->f, TYPE_I64, 1));
        leave_if(b, build_compare(b, PRED_NE, bit, const_int(l->f, TYPE_I64, 0)), targets[t]);
    }
    jump_along(b, l->otherwise);
    return true;
}

static bool try_table(const Lowering *l, Builder *b, const CaseRange *ranges, uint32_t count)
{
    int64_t low = ranges[0].low, high = ranges[count - 1].high;
    if (!l->with_tables || count < MIN_TABLE_RANGES ||
        width_of(low, high) >= (uint64_t)count * MAX_ENTRIES_FOR_A_RANGE)
        return false;
    /* A few more entries save the subtraction. */
    low = low > 0 && low <= MAX_ENTRIES_FOR_A_RANGE ? 0 : low;
    Value index = checked_index(l, b, low, high);
    Value table = build_switch(b, index, l->otherwise.block);
    edge_copy_phi_operands(l->f, b->block, 0, l->otherwise);
    for (uint32_t i = 0; i < count; i++) {
        for (uint64_t n = width_of(low, ranges[i].low); n <= width_of(low, ranges[i].high); n++) {
            switch_add_case(l->f, table, const_bits(l->f, TYPE_I64, n), ranges[i].edge.block);
            edge_copy_phi_operands(l->f, b->block, succ_count(l->f, b->block) - 1, ranges[i].edge);
        }
    }
    return true;
}

/* At least an eighth falls on each side, so the recursion is logarithmic. */
static uint32_t split_point(const CaseRange *ranges, uint32_t count)
{
    uint32_t best = count / 2, margin = MAX(count / 8, 1);
    uint64_t widest = width_of(ranges[best - 1].high, ranges[best].low);
    for (uint32_t i = margin; i <= count - margin; i++) {
        uint64_t gap = width_of(ranges[i - 1].high, ranges[i].low);
        if (gap / MAX_ENTRIES_FOR_A_RANGE > widest) {
            widest = gap / MAX_ENTRIES_FOR_A_RANGE;
            best = i;
        }
    }
    return best;
}

static void build_search(const Lowering *l, Builder b, const CaseRange *ranges, uint32_t count)
{
    if (try_bit_tests(l, &b, ranges, count) || try_table(l, &b, ranges, count))
        return;
    if (count <= MAX_CHAIN) {
        build_chain(l, &b, ranges, count);
        return;
    }
    uint32_t split = split_point(ranges, count);
    Builder below = b, above = b;
    below.block = block_new(l->f);
    above.block = block_new(l->f);
    Value pivot = const_int(l->f, l->type, ranges[split].low);
    build_branch(&b, build_compare(&b, PRED_SLT, l->selector, pivot), below.block, above.block);
    build_search(l, below, ranges, split);
    build_search(l, above, ranges + split, count - split);
}

static int by_low(const void *x, const void *y)
{
    return ((const CaseRange *)x)->low < ((const CaseRange *)y)->low ? -1 : 1;
}

static uint32_t collect_ranges(const Lowering *l, Value v, CaseRange *ranges)
{
    uint32_t count = 0, merged = 0;
    for (uint32_t i = 1; i < operand_count(l->f, v); i++) {
        int64_t value = const_signed(l->f, operand(l->f, v, i));
        Edge edge = succ_edge(l->f, value_block(l->f, v), i);
        if (edge.block != l->otherwise.block)
            ranges[count++] = (CaseRange){value, value, edge};
    }
    qsort(ranges, count, sizeof(CaseRange), by_low);
    for (uint32_t i = 0; i < count; i++) {
        if (merged && ranges[merged - 1].edge.block == ranges[i].edge.block &&
            ranges[merged - 1].high + 1 == ranges[i].low)
            ranges[merged - 1].high = ranges[i].low;
        else
            ranges[merged++] = ranges[i];
    }
    return merged;
}

void lower_switch(Func *f, Value v, bool with_tables, Arena *arena)
{
    Block home = value_block(f, v);
    Lowering l = {f, operand(f, v, 0), value_type(f, operand(f, v, 0)), succ_edge(f, home, 0)};
    l.with_tables = with_tables;
    l.exhaustive = value_op(f, block_at(f, l.otherwise.block)->first) == OP_UNREACHABLE;
    CaseRange *ranges = ARENA_ARRAY(arena, CaseRange, operand_count(f, v));
    uint32_t count = collect_ranges(&l, v, ranges);
    if (!count) {
        block_keep_succ(f, home, 0);
        return;
    }
    Block start = block_new(f);
    build_search(&l, builder_at_end(f, start), ranges, count);
    block_remove_terminator(f, home);
    Builder b = builder_at_end(f, home);
    build_jump(&b, start);
    block_merge_succ(f, home);
}
