/* The IR mutator as a library for afl-fuzz, which ignores libFuzzer's hooks. */
#include "fuzz/targets/mutate_text.h"
#include "optimizer/support/memory.h"
#include "optimizer/support/random.h"

enum { SPLICE_PERCENT = 30, MUTANTS_PER_TURN = 32 };

typedef struct Mutator {
    Random random;
    uint8_t *mutant;
} Mutator;

void *afl_custom_init(void *afl, unsigned seed);
unsigned afl_custom_fuzz_count(void *state, const uint8_t *data, size_t size);
size_t afl_custom_fuzz(void *state, uint8_t *data, size_t size, uint8_t **out, uint8_t *other,
                       size_t other_size, size_t most);
void afl_custom_deinit(void *state);

void *afl_custom_init(void *afl, unsigned seed)
{
    (void)afl;
    Mutator *mutator = heap_alloc(sizeof *mutator);
    mutator->random.state = seed;
    return mutator;
}

/* A run takes milliseconds, so AFL++'s usual thousands would starve the rest of the queue. */
unsigned afl_custom_fuzz_count(void *state, const uint8_t *data, size_t size)
{
    (void)state;
    (void)data;
    (void)size;
    return MUTANTS_PER_TURN;
}

size_t afl_custom_fuzz(void *state, uint8_t *data, size_t size, uint8_t **out, uint8_t *other,
                       size_t other_size, size_t most)
{
    Mutator *mutator = state;
    bool splice = other && random_percent(&mutator->random, SPLICE_PERCENT);
    *out = mutator->mutant = heap_resize(mutator->mutant, most);
    return mutate_text((Bytes){data, size}, (Bytes){other, splice ? other_size : 0},
                       random_next(&mutator->random), *out, most);
}

void afl_custom_deinit(void *state)
{
    free(((Mutator *)state)->mutant);
    free(state);
}
