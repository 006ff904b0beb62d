/* Keeps in registers the small structs and unions that the optimizer must leave in memory. */
#ifndef ASSAY_BACKEND_SMALL_OBJECTS_H
#define ASSAY_BACKEND_SMALL_OBJECTS_H

#include "optimizer/ir/func.h"

/* The result means the same on a machine, but not as IR: only legalize may see it. */
void promote_small_objects(Func *f, Arena *arena);

#endif
