/* What reports and proofs ask of someone else's back end, beyond the Backend table. */
#ifndef ASSAY_COMPILERS_OUTSIDE_BACKEND_H
#define ASSAY_COMPILERS_OUTSIDE_BACKEND_H

#include "fuzz/compilers/build.h"

/* Appends the text that the back end's command is given for a build that has an object. */
void outside_backend_input(Build *build, Text *out);
/* The object, whichever engine could run it; NULL if the build has stopped. */
const Object *outside_backend_object(Build *build);
/* For a build that has an object: another selector compiled the function, not the one under test.
 */
bool outside_backend_refused(const Build *build, SymbolId function);

#endif
