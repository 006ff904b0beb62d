/* Symbolic execution of blocks, loops and frames. */
#ifndef ASSAY_SMT_SEMANTICS_CONTROL_H
#define ASSAY_SMT_SEMANTICS_CONTROL_H

#include "smt/semantics/simulation.h"

/* Leaves the state and the result of the function's return in `run`. */
Lanes run_frame(SymbolicRun *run, Frame *frame, const Lanes *arguments);
void run_return(SymbolicRun *run, Frame *frame, Lanes result);
void run_take_edge(SymbolicRun *run, Frame *frame, Block from, uint32_t index, Term condition);
/* The frame is left, and its stack is gone. */
void run_end_locals(SymbolicRun *run, const Frame *frame);
/* The blocks at positions `begin` up to `end` of a loop, and the loops within them. */
void run_blocks(SymbolicRun *run, Frame *frame, LoopId loop, uint32_t begin, uint32_t end);
/* Runs up to `bound` iterations, and more while their number is certain. */
void run_unrolled(SymbolicRun *run, LoopSite *site, uint32_t bound);
/* Takes all from `list` and joins them. The path is NULL if there were none. */
Arrival arrivals_join(SymbolicRun *run, Arrival **list, uint32_t value_count);
void arrivals_add(SymbolicRun *run, Arrival **list, State state, Lanes *values);

#endif
