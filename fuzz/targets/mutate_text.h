/* The IR mutator, from text to text, for libFuzzer and AFL++ alike. */
#ifndef ASSAY_TARGETS_MUTATE_TEXT_H
#define ASSAY_TARGETS_MUTATE_TEXT_H

#include <stddef.h>
#include <stdint.h>

typedef struct Bytes {
    const uint8_t *data;
    size_t size;
} Bytes;

/* Of the level, the stress and the arguments that an input is checked with. It stands in a first
 * comment, so that a mutant can inherit what made its parent worth keeping. */
uint64_t text_seed(Bytes input);

/* Writes a valid module to `out`, which may be the input, and returns its size; 0 if none fits. It
 * is a mutant of `input`, perhaps with parts of `donor`, or else a new program. */
size_t mutate_text(Bytes input, Bytes donor, uint64_t seed, uint8_t *out, size_t most);

#endif
