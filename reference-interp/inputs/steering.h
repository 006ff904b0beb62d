/* Moves an input onto an edge that random numbers seldom meet: where a comparison flips, a switch
 * takes a case, or an operation starts to wrap. */
#ifndef ASSAY_INTERP_INPUTS_STEERING_H
#define ASSAY_INTERP_INPUTS_STEERING_H

#include "optimizer/support/random.h"
#include "reference-interp/machine/interp.h"

typedef struct Steering Steering;

Steering *steering_new(const Module *m, InterpOptions options);
void steering_free(Steering *steering);

/* Changes one integer argument of `f` so that the run is on some edge, or just beside it. False,
 * leaving `input` as it was, if it found no way to. */
bool steering_move(Steering *steering, const Func *f, Random *random, RunInput *input);

#endif
