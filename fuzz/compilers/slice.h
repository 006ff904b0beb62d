/* Cuts the part that bears on a few functions out of a large module and its translations.
 *
 * Starting a run or a proof takes time for each symbol of the module, so checking each of n
 * functions in the whole would take time in n squared. A slice has all that its roots name, in any
 * of the modules. For an internal symbol whose other users could matter, it has those too. */
#ifndef ASSAY_COMPILERS_SLICE_H
#define ASSAY_COMPILERS_SLICE_H

#include "host/words.h"
#include "optimizer/ir/func.h"

typedef struct Slicer Slicer;

/* NULL if the first module is too small for slicing to pay. The others may be NULL. */
Slicer *slicer_new(const Module *const *modules, uint32_t count);
void slicer_free(Slicer *slicer);

/* Chooses the slice for these functions. False if it would be much of the whole. */
bool slicer_choose(Slicer *slicer, const char *const *roots, uint32_t count);
/* The chosen slice of one of the modules, or NULL for NULL. The caller frees it. */
Module *slicer_cut(const Slicer *slicer, const Module *m);

#endif
