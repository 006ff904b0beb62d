/* What can be settled about a pair of functions by reading them, without running either. */
#ifndef ASSAY_SMT_VALIDATION_STATIC_CHECKS_H
#define ASSAY_SMT_VALIDATION_STATIC_CHECKS_H

#include "optimizer/ir/pointer_attrs.h"
#include "smt/semantics/program.h"

bool have_same_signature(const Func *source, const Func *target);

/* Whether the reader dropped something that may make the target less defined than the source. */
bool target_has_unmodelled(const World *w);

/* The same instructions on the same symbols, with the same attributes. */
bool functions_are_identical(World *w);

/* Attributes such as `readonly` and `memory(none)` promise something of a whole run, and symbolic
 * execution does not check them. Gives up (see World) unless the target plainly keeps each of its
 * promises, or does nothing against it that the source does not do too. */
void check_function_attributes(World *w);
/* Gives up if a function that either side runs, the callees that are seen through included, asks
 * for a meaning that the formulas lack. */
void check_modelled(World *w, const Program *programs);
/* It is internal, and nothing that can run calls it. */
bool function_is_unreachable(World *w);
/* Gives up unless the target lives up to `captures`, `initializes` and `dead_on_return` there. */
void check_pointer_attributes(World *w, uint32_t index, Arena *arena);
/* What a call may capture of one argument. */
Captures argument_captures(const Func *f, Value call, uint32_t index);
/* It lives up to `noalias` on its result. */
bool returns_only_new_memory(const Func *f, Arena *arena);
/* Gives up unless each `inrange` address of the target is one of the source's. */
void check_inrange(World *w, const Program *programs);

#endif
