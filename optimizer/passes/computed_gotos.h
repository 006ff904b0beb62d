/* The part of switch-tables that serves threaded interpreters. */
#ifndef ASSAY_PASSES_COMPUTED_GOTOS_H
#define ASSAY_PASSES_COMPUTED_GOTOS_H

#include "optimizer/ir/func.h"

/* `b` ends in a switch. If that is on a label from a constant table, makes it one on the index. */
bool switch_on_table_index(Func *f, Block b);

#endif
