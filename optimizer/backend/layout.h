/* The order in which code is placed. A node is a block, or the code of an edge that leaves a
 * branch: edge e is node `blocks.count + e`. */
#ifndef ASSAY_BACKEND_LAYOUT_H
#define ASSAY_BACKEND_LAYOUT_H

#include "optimizer/backend/backend.h"
#include "optimizer/backend/frame.h"

/* Marks a repeat of a short block in place of a jump to it. Nothing branches to a repeat. */
#define REPEATED_NODE (UINT32_C(1) << 31)

typedef struct Layout {
    IdList order; /* the entry first; blocks that would only jump are left out */
    /* By block: the node that runs when it is entered. */
    uint32_t *entry_node;
    /* By edge: the node that its branch goes to. The moves of a MIR_JUMP's edge end its block. */
    uint32_t *edge_node;
} Layout;

Layout layout_compute(const MirFunc *mir, const Allocation *allocation, const Frame *frame,
                      const BackendOptions *options);

#endif
