/* Allocas that are written and never read. */
#ifndef ASSAY_PASSES_SROA_UNREAD_H
#define ASSAY_PASSES_SROA_UNREAD_H

#include "optimizer/ir/func.h"

/* Deletes those of the entry block, whatever their size, with their writes. */
bool remove_unread_allocas(Func *f, Arena *arena);

#endif
