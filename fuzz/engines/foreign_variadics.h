/* Runs variadic definitions on a target other than the one that they were translated for. A front
 * end expands va_arg for its own target's va_list, so the code must be given a list of that kind.
 */
#ifndef ASSAY_ENGINES_FOREIGN_VARIADICS_H
#define ASSAY_ENGINES_FOREIGN_VARIADICS_H

#include "fuzz/engines/machine.h"

/* `m` starts or copies a va_list, which is not that of `engine`. */
bool variadics_are_foreign(const Module *m, Engine engine);
/* Rewrites `m` to make its own lists. Its symbols keep their ids. */
void variadics_make_portable(Module *m);

#endif
