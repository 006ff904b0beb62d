/* The IR mutator, from text to text, for libFuzzer and AFL++ alike. */
#ifndef ASSAY_TARGETS_MUTATE_TEXT_H
#define ASSAY_TARGETS_MUTATE_TEXT_H

#include <stddef.h>
#include <stdint.h>

typedef struct Bytes {
    const uint8_t *data;
    size_t size;
} Bytes;

/* Writes a valid module to `out`, which may be the input, and returns its size; 0 if none fits. It
 * is a mutant of `input`, perhaps with parts of `donor`, or now and then a new program. */
size_t mutate_text(Bytes input, Bytes donor, uint64_t seed, uint8_t *out, size_t most);

#endif
