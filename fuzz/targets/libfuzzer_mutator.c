/* libFuzzer's hooks for the IR mutator. BYTE_PERCENT of the mutations are left to libFuzzer's own,
 * for a target that should also see broken text. */
#include "fuzz/targets/mutate_text.h"
#include "fuzz/targets/target.h"
#include "optimizer/support/random.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    if (random_percent(&(Random){seed}, BYTE_PERCENT))
        return LLVMFuzzerMutate(data, size, most);
    return mutate_text((Bytes){data, size}, (Bytes){0}, hash_mix(0, seed), data, most);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t most, unsigned seed)
{
    return mutate_text((Bytes){data, size}, (Bytes){other, other_size}, seed, out, most);
}
