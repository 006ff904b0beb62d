/* Loops of every shape that the vectorizer handles. `main` runs each at every trip count from 0 to
 * 70, on arrays that lie apart, off a vector's alignment, or overlapping, and prints checksums. */
#include <stdint.h>

int printf(const char *, ...);
void *memcpy(void *, const void *, unsigned long);

enum { MAX_COUNT = 70, REGION = 80 * 8, WORDS = (3 * REGION + 64) / 8 };

#define SHAPES(X) \
    X(add, uint32_t, uint32_t, a[i] = b[i] + c[i]) \
    X(splat, int32_t, int32_t, a[i] = n) \
    X(late_start, int32_t, int32_t, a[i + n / 2] = b[i + n / 2] & c[i + n / 2]) \
    X(pointers, uint32_t, uint32_t, *a++ = *b++ + 5) \
    X(counter, int32_t, int32_t, a[i] = i) \
    X(scaled_counter, int16_t, int16_t, a[i] = (int16_t)(b[i] ^ (i * n - 3))) \
    X(difference, uint32_t, uint32_t, sum += b[i] - c[i]) \
    X(product, uint32_t, uint32_t, sum *= b[i] | 1) \
    X(largest, uint32_t, uint32_t, sum = b[i] > sum ? b[i] : sum) \
    X(conditional_sum, uint32_t, int16_t, if (b[i] > c[i]) sum += (uint32_t)b[i]) \
    X(strided_sum, uint32_t, uint8_t, sum += (uint32_t)(b[8 * i] - c[8 * i])) \
    X(reversed_sum, uint32_t, uint32_t, sum += b[n - 1 - i]) \
    X(reversed_store, uint16_t, uint16_t, a[n - 1 - i] = b[i] ^ c[n - 1 - i]) \
    X(last_value, uint32_t, uint32_t, a[i] = sum = b[i] * 3) \
    X(previous, uint32_t, uint32_t, uint32_t x = b[i]; a[i] = x - sum; sum = x) \
    X(mixed_widths, uint32_t, uint16_t, a[i] += 9; c[i] = (uint16_t)(b[i] + c[i])) \
    X(sign_extend, int32_t, int16_t, a[i] = b[i]) \
    X(zero_extend, uint32_t, uint16_t, *a++ = (uint32_t)*b++ << 7) \
    X(narrow, int8_t, int64_t, a[i] = (int8_t)(b[i] >> 35)) \
    X(average, uint8_t, uint8_t, a[i] = (uint8_t)((b[i] + c[i] + 1) >> 1)) \
    X(signed_bytes, int8_t, int8_t, a[i] = (int8_t)((b[i] * 3 - c[i]) >> 3)) \
    X(distance, uint32_t, uint8_t, sum += (uint32_t)__builtin_abs(b[i] - c[i])) \
    X(clamp, uint8_t, int8_t, int x = b[i] * 3 - c[i]; a[i] = (uint8_t)(x < 0     ? 0 \
                                                                        : x > 200 ? 200 \
                                                                                  : x)) \
    X(shift_up, int16_t, int16_t, a[n - i] = (int16_t)(a[n - i - 1] + b[n - i])) \
    X(unsigned_index, uint32_t, uint32_t, unsigned k = (unsigned)i + 2; \
      a[k - 1] ^= b[k + (unsigned)n]) \
    X(pairs, uint32_t, uint32_t, a[i] = b[2 * i + 1] * c[2 * i + 1] - b[2 * i] * c[2 * i]) \
    X(triples, uint8_t, uint8_t, a[3 * i] = b[i]; a[3 * i + 2] = c[i]; a[3 * i + 1] = 7) \
    X(swap_pairs, int16_t, int16_t, int16_t x = a[2 * i]; a[2 * i] = a[2 * i + 1]; \
      a[2 * i + 1] = x) \
    X(gather, uint32_t, uint8_t, sum += a[b[i] & 63] * c[i]) \
    X(stencil, uint32_t, uint32_t, a[i] = b[i] + 2 * b[i + 1] + b[i + 2]) \
    X(five_behind, uint32_t, uint32_t, a[i + 5] = a[i] * 3) \
    X(uniform_load, uint32_t, uint32_t, a[i] = b[i] + c[3]) \
    X(float_select, int32_t, int16_t, a[i] = (float)b[i] < (float)c[i] * 0.5F ? (int16_t)n : -3) \
    X(mask_and, int32_t, int32_t, a[i] = (b[i] < c[i]) & (b[i + 1] < 0)) \
    X(doubles, int32_t, int32_t, a[i] = (int32_t)(b[i] * 0.25 + c[i] * 0.5)) \
    X(both_arms, int32_t, int32_t, if (b[i] < 0) a[i] = b[i] / 2; else a[i] = n) \
    X(one_arm, int32_t, int32_t, if (b[i] & 4) a[i] = c[i]) \
    X(guarded_division, uint32_t, uint8_t, if (b[i] & 3) sum += c[i] / (b[i] & 3U))

#define DEFINE(name, Target, Source, body) \
    uint32_t name(void *first, void *second, void *third, int n) \
    { \
        __typeof__(Target) *a = first; \
        __typeof__(Source) *b = second, *c = third; \
        uint32_t sum = 1; \
        for (int i = 0; i < n; i++) { \
            body; \
        } \
        (void)a, (void)b, (void)c; \
        return sum; \
    }
SHAPES(DEFINE)

typedef struct Shape {
    const char *name;
    uint32_t (*run)(void *, void *, void *, int);
    int size; /* of the larger element */
} Shape;

#define LIST(name, Target, Source, body) \
    {#name, name, sizeof(Target) > sizeof(Source) ? sizeof(Target) : sizeof(Source)},
static const Shape shapes[] = {SHAPES(LIST)};

static uint64_t initial[WORDS], memory[WORDS];

/* Each run goes on from the memory that the last one left, so one checksum sees them all. */
static uint64_t run_everywhere(const Shape *shape, int n)
{
    char *a = (char *)memory + 16, *b = a + REGION, *c = b + REGION;
    int size = shape->size;
    memcpy(memory, initial, sizeof memory);
    uint64_t hash = shape->run(a, b, c, n);
    hash = hash * 31 + shape->run(b + size, a + 3 * size, c + size, n);
    hash = hash * 31 + shape->run(c + n % 6 * size, c + 2 * size, a, n);
    hash = hash * 31 + shape->run(a + 17 * size, c, a + n % 19 * size, n);
    for (int i = 0; i < WORDS; i++)
        hash = (hash ^ hash >> 29) * 31 + memory[i];
    return hash;
}

int main(void)
{
    for (uint64_t i = 0, x = 1; i < WORDS; i++) {
        x = x * 6364136223846793005U + 1442695040888963407U;
        initial[i] = x ^ x >> 32;
    }
    for (unsigned k = 0; k < sizeof shapes / sizeof *shapes; k++) {
        uint64_t hash = 0;
        for (int n = 0; n <= MAX_COUNT; n++)
            hash = hash * 31 + run_everywhere(&shapes[k], n);
        printf("%s %llx\n", shapes[k].name, (unsigned long long)hash);
    }
    return 0;
}
