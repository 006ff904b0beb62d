/* Runs one Z3 check under caps on CPU time and memory. */
#ifndef ASSAY_SMT_SOLVING_WATCHDOG_H
#define ASSAY_SMT_SOLVING_WATCHDOG_H

#include "host/clock.h"

#include <stdint.h>
#include <z3.h>

/* `deadline` is in thread_seconds. If a cap was reached, `*cap` names it, and the context stays
 * interrupted and must be deleted. */
Z3_lbool watched_check(Z3_context z3, Z3_solver solver, double deadline, uint32_t megabytes,
                       const char **cap);

#endif
