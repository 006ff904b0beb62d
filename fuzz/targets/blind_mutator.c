/* Ignores libFuzzer's input and gives one of the builtin driver's programs, so that libFuzzer only
 * counts the edges of a blind campaign. */
#include "fuzz/targets/mutate_text.h"
#include "fuzz/targets/target.h"
#include "optimizer/support/hash.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    (void)size;
    return mutate_text((Bytes){0}, (Bytes){0}, hash_mix(0, seed), data, most);
}
