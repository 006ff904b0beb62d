/* Symbolic execution of the instructions that make addresses or use memory. */
#ifndef ASSAY_SMT_SEMANTICS_ACCESS_H
#define ASSAY_SMT_SEMANTICS_ACCESS_H

#include "smt/semantics/simulation.h"

Lanes run_access(SymbolicRun *run, Frame *frame, Value v);
void run_write(SymbolicRun *run, Memory step);
/* It is alive, or a local outside its lifetime, from which a load gives poison. */
Term run_may_read(SymbolicRun *run, Term object);
void run_check_access(SymbolicRun *run, Lane pointer, Term size, uint64_t align, bool writes);
/* These two are for the access `v`, which has been checked. */
Lanes run_load(SymbolicRun *run, Frame *frame, Value v, Lane pointer, Type type);
void run_store(SymbolicRun *run, Frame *frame, Value v, Lane pointer, Type type, Lanes value);
void run_bulk(SymbolicRun *run, Op op, Lane to, Lane from, Lane length);
void run_start_local(SymbolicRun *run, const Local *local);
void run_set_alive(SymbolicRun *run, Term object, Term alive);

#endif
