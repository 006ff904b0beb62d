/* The three ways in which passes put copies of a loop in front of it. */
#ifndef ASSAY_PASSES_LOOP_DUPLICATE_H
#define ASSAY_PASSES_LOOP_DUPLICATE_H

#include "optimizer/ir/clone.h"
#include "optimizer/passes/loop/form.h"

/* Closes each innermost loop that has one exit and can be copied (see loop_close). Call it before
 * asking about inductions, so that no SCEV names a value that is about to have copies. */
void loops_close_innermost(LoopPass *pass);

/* Makes the first `count` iterations straight code, and returns a map for each. */
const CloneMap *loop_peel(LoopPass *pass, const LoopShape *shape, uint32_t count);

/* A copy of the loop runs instead when `condition`, made in the preheader, is true. */
CloneMap loop_version(LoopPass *pass, const LoopShape *shape, Value condition);

/* A one-block main loop that does several iterations at once, and leaves the rest to the original:
 *
 *     preheader -> setup -> body -> middle -> exit
 *         |                           |
 *         +--------> resume <---------+          resume -> header
 *
 * The loop must be closed, and leave only from its latch, to `exit`. */
typedef struct MainLoop {
    LoopShape shape; /* setup is its preheader, and body its header and latch */
    Block middle;
    Block resume;
    Block exit;
    Value index; /* i64: the iterations that were done before this round */
    Value done;  /* i64: all that the main loop does */
} MainLoop;

enum { MAIN_LOOP_OVERHEAD = 16 }; /* instructions, roughly */

/* The loop leaves only from its latch, after a count that can be computed before it. */
bool loop_is_counted(LoopPass *pass, const LoopShape *shape);
/* How often the loop runs its body, as an i64 that is 0 for 2^64. Ignores the finiteness test. */
Scev loop_iterations(LoopPass *pass, LoopId loop);

/* `factor` is a power of two. `condition` must hold too for the main loop to run; it is made in
 * the preheader, or NO_VALUE. The caller fills the body, and then gives a value for each phi of
 * the header and of the exit to the next two functions. */
MainLoop main_loop_add(LoopPass *pass, const LoopShape *shape, uint32_t factor, Value condition);
void main_loop_resume_with(Func *f, const MainLoop *main_loop, Value header_phi, Value next);
void main_loop_exit_with(Func *f, const MainLoop *main_loop, Value exit_phi, Value last);
/* It looks like a loop that finishes what a main loop began, and is therefore short. */
bool loop_resumes_another(const Func *f, const LoopShape *shape);

#endif
