/* What the fuzz targets share. Each takes text, and runs under libFuzzer or, with afl_main.c, under
 * AFL++. Started by `assay fuzz`, a target saves its failures and carries on. Started any other
 * way, it prints the first and aborts, as libFuzzer expects. */
#ifndef ASSAY_TARGETS_TARGET_H
#define ASSAY_TARGETS_TARGET_H

#include "fuzz/campaign/shared_state.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t most, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

/* Call once for each input. Returns where to count it. */
Tally *target_begin(void);
/* For a target that runs no program. */
void target_count(Tally *tally, bool compared);
void target_fail(const Module *m, const Failure *failure);

#endif
