/* Encodes branches. One that cannot reach becomes the opposite branch around a plain b. */
#include "optimizer/backend/aarch64/aarch64.h"

#include <string.h>

#define TBZ_MASK UINT32_C(0x7e000000)

enum { WORD_SIZE = 4, JUMP_BITS = 26, BRANCH_BITS = 19, TBZ_BITS = 14 };

static uint32_t distance_bits(Branch branch)
{
    if (!branch.inst)
        return JUMP_BITS;
    return (branch.inst->variant & TBZ_MASK) == A64_TBZ ? TBZ_BITS : BRANCH_BITS;
}

static bool reaches(int64_t distance, uint32_t bits)
{
    return sign_extend((uint64_t)distance, bits + 2) == distance;
}

uint32_t a64_branch_size(const Emitter *e, Branch branch, int64_t distance)
{
    (void)e;
    return !branch.inst || reaches(distance, distance_bits(branch)) ? WORD_SIZE : 2 * WORD_SIZE;
}

static void write_word(const Emitter *e, uint8_t *out, Branch branch, int64_t distance)
{
    CHECK(reaches(distance, distance_bits(branch)));
    Encoding words = (Encoding)((uint64_t)(distance / WORD_SIZE) & low_mask(distance_bits(branch)));
    Encoding word = A64_B | words;
    if (branch.inst) {
        bool on_register = branch.inst->operand_count != 0;
        word = branch.inst->variant | words << 5;
        word |= on_register ? a64_d(mir_operands(e->mir, branch.inst)->reg) : 0;
        word ^= !branch.inverted ? 0 : on_register ? A64_NONZERO : 1;
    }
    memcpy(out, &word, sizeof word);
}

void a64_write_branch(const Emitter *e, uint8_t *out, Branch branch, int64_t distance,
                      uint32_t size)
{
    if (size == WORD_SIZE) {
        write_word(e, out, branch, distance);
        return;
    }
    write_word(e, out, (Branch){branch.inst, !branch.inverted}, size);
    write_word(e, out + WORD_SIZE, (Branch){0}, distance - WORD_SIZE);
}

void a64_write_padding(uint8_t *out, uint32_t size)
{
    for (uint32_t i = 0; i < size; i += WORD_SIZE)
        memcpy(out + i, &(Encoding){A64_NOP}, WORD_SIZE);
}
