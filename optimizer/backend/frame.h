/* The stack frame: what lies where in it, and on which paths it is built at all. */
#ifndef ASSAY_BACKEND_FRAME_H
#define ASSAY_BACKEND_FRAME_H

#include "optimizer/backend/allocate/allocation.h"

#define MAX_FRAME_SIZE (UINT32_C(1) << 30)
/* The stack is touched at least this often as it grows, so that it cannot skip a guard page. */
enum { STACK_PROBE_INTERVAL = 4096 };

/* From the stack pointer up, once the prologue has run: outgoing arguments, spill slots, objects.
 * Offsets count from there. Saved registers and the return address are the target's to add. */
typedef struct Frame {
    uint32_t outgoing_size; /* both are multiples of STACK_ALIGN */
    uint32_t size;
    RegisterSet saved; /* the callee-saved registers that the function writes */
    /* By block, or NULL for none: it runs before the prologue. */
    const bool *frameless;
} Frame;

/* Sets the offset of each frame object. Fails past MAX_FRAME_SIZE. */
bool frame_lay_out(Frame *frame, MirFunc *mir, const Allocation *allocation, const Target *target);
/* Puts off the prologue until a block needs it, if some path then returns without one. */
void frame_delay(Frame *frame, const MirFunc *mir, const Allocation *allocation);

static inline bool block_has_frame(const Frame *frame, uint32_t block)
{
    return !frame->frameless || !frame->frameless[block];
}

/* The prologue runs on such an edge, ahead of its moves. */
static inline bool edge_opens_frame(const Frame *frame, const MirEdge *edge)
{
    return !block_has_frame(frame, edge->from) && block_has_frame(frame, edge->to);
}

#endif
