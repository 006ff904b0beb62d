/* What a C build's options ask of our back ends: hardening, frame pointers, relocation models and
 * sections. None of it changes what a program computes. */
#ifndef ASSAY_COMPILERS_BUILD_FLAGS_H
#define ASSAY_COMPILERS_BUILD_FLAGS_H

#include "optimizer/backend/backend.h"

/* Writes a random choice of them, for the target of `options`, into `m` and `options`. The choice
 * depends on `seed` alone, and so survives reducing. */
void build_flags_draw(Module *m, BackendOptions *options, uint64_t seed);

#endif
