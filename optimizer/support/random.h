/* A seeded generator (SplitMix64). Draw one number per statement: C leaves the order of a
 * call's arguments open, and a seed must give the same result under every compiler. */
#ifndef ASSAY_SUPPORT_RANDOM_H
#define ASSAY_SUPPORT_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

typedef struct Random {
    uint64_t state;
} Random;

static inline uint64_t random_next(Random *random)
{
    uint64_t z = random->state += UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ (z >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94d049bb133111eb);
    return z ^ (z >> 31);
}

static inline uint32_t random_below(Random *random, uint32_t limit)
{
    return (uint32_t)(((random_next(random) >> 32) * limit) >> 32);
}

static inline bool random_percent(Random *random, uint32_t percent)
{
    return random_below(random, 100) < percent;
}

#endif
