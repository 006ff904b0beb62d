/* Makes the inputs on which two functions are compared. */
#ifndef ASSAY_INTERP_INPUTS_MAKER_H
#define ASSAY_INTERP_INPUTS_MAKER_H

#include "reference-interp/values/input.h"

typedef struct InputOptions {
    uint64_t seed;
    /* For machine engines: no poison, and unknown functions leave memory alone and return. Numbers
     * also include signalling NaNs, rounding ties and combinations of the function's constants. */
    bool concrete;
    bool undef; /* arguments may be undef, and often are */
} InputOptions;

typedef struct InputMaker InputMaker;

/* Draws on the constants and attributes of `f` and, if it is not NULL, of its `twin` (the target,
 * in any module). Non-constant globals that other modules can see get contents too, unless `f` is
 * @main. */
InputMaker *input_maker_new(const Func *f, const Func *twin, InputOptions options);
/* How many inputs cover every case, if that is few (1 for no parameters); else UINT64_MAX. */
uint64_t input_maker_total(const InputMaker *maker);
/* Input number `index`, which depends on nothing else. Replaces what `input` held. */
void input_make(InputMaker *maker, uint64_t index, RunInput *input);
void input_maker_free(InputMaker *maker);

#endif
