/* x86-64: the instructions of AVX and AVX2 that move lanes between the parts of a register. */
#include "machine-code/lift/x86.h"

enum { QUARTERS = 4, OCTANTS = 8 };

static void broadcast(X86Instruction *x)
{
    Type lane = x->form->lane;
    Value value = x86_read(x, 1, lane), lanes[X86_PART_BYTES];
    for (uint32_t i = 0; i < X86_PART_BITS / lane; i++)
        lanes[i] = value;
    for (uint32_t part = 0; part < x->part_count; part++)
        x->results[part] = lift_from_lanes(x->l, lanes, X86_PART_BITS / lane);
}

static void broadcast_part(X86Instruction *x)
{
    x->results[0] = x->results[1] = x86_read_part(x, 1, 0);
}

static void insert_part(X86Instruction *x)
{
    uint32_t part = x86_control_byte(x) & 1;
    x->results[part] = x86_read_part(x, 1, 0);
    x->results[!part] = x86_read_part(x, 0, !part);
}

static void extract_part(X86Instruction *x)
{
    VectorValue vector = x86_read_part(x, 1, x86_control_byte(x) & 1);
    if (x86_is_memory(x, 0))
        lift_store_vector(x->l, x86_effective_address(x, 0), vector);
    else
        x86_write_vector(x, vector);
}

static void permute_parts(X86Instruction *x)
{
    enum { CLEARS = 8 };
    VectorValue parts[2 * X86_MAX_PARTS];
    for (uint32_t i = 0; i < COUNT_OF(parts); i++)
        parts[i] = x86_read_part(x, i / X86_MAX_PARTS, i % X86_MAX_PARTS);
    for (uint32_t part = 0; part < X86_MAX_PARTS; part++) {
        uint32_t field = x86_control_byte(x) >> 4 * part;
        x->results[part] =
            field & CLEARS ? lift_from_lanes(x->l, NULL, 0) : parts[field % COUNT_OF(parts)];
    }
}

static void permute_quarters(X86Instruction *x)
{
    VectorValue parts[] = {x86_read_part(x, 1, 0), x86_read_part(x, 1, 1)};
    for (uint32_t i = 0; i < QUARTERS; i++) {
        uint32_t from = x86_control_byte(x) >> 2 * i & 3;
        x->results[i / 2].halves[i % 2] = parts[from / 2].halves[from % 2];
    }
}

/* The first source holds the indices. */
static void permute_octants(X86Instruction *x)
{
    enum { IN_PART = OCTANTS / X86_MAX_PARTS, INDEX_BITS = 3 };
    Lifter *l = x->l;
    VectorValue indices = x86_read_vector(x, 0);
    VectorValue parts[] = {x86_read_part(x, 1, 0), x86_read_part(x, 1, 1)};
    Value lanes[IN_PART];
    for (uint32_t i = 0; i < IN_PART; i++) {
        Value index = lift_part(l, lift_lane(l, indices, TYPE_I32, i), 0, INDEX_BITS);
        lanes[i] = lift_lane(l, parts[0], TYPE_I32, 0);
        for (uint32_t k = 1; k < OCTANTS; k++) {
            Value is_chosen = lift_compare(l, PRED_EQ, index, lift_constant(l, INDEX_BITS, k));
            lanes[i] = lift_select(
                l, is_chosen, lift_lane(l, parts[k / IN_PART], TYPE_I32, k % IN_PART), lanes[i]);
        }
    }
    x86_write_vector(x, lift_from_lanes(l, lanes, IN_PART));
}

static void clear_upper_parts(X86Instruction *x)
{
    for (uint32_t i = 0; i < X86_REGISTER_COUNT; i++)
        *x86_register_part(x->l, i, 1) = lift_from_lanes(x->l, NULL, 0);
}

#define ROW(...) X86_AVX_ROW(__VA_ARGS__, .crosses_parts = true)

/* clang-format off */
const X86Form x86_avx_forms[] = {
    ROW(PBROADCASTB, broadcast, .lane = 8), ROW(PBROADCASTW, broadcast, .lane = 16),
    ROW(PBROADCASTD, broadcast, .lane = 32), ROW(PBROADCASTQ, broadcast, .lane = 64),
    ROW(BROADCASTSS, broadcast, .lane = 32), ROW(BROADCASTSD, broadcast, .lane = 64),
    ROW(BROADCASTF128, broadcast_part),
    ROW(INSERTF128, insert_part), ROW(INSERTI128, insert_part),
    ROW(EXTRACTF128, extract_part), ROW(EXTRACTI128, extract_part),
    ROW(PERM2F128, permute_parts), ROW(PERM2I128, permute_parts),
    ROW(PERMQ, permute_quarters), ROW(PERMPD, permute_quarters),
    X86_AVX_ROW(PERMD, permute_octants), X86_AVX_ROW(PERMPS, permute_octants),
    ROW(ZEROUPPER, clear_upper_parts),
    {0},
};
/* clang-format on */
