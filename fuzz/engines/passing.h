/* Moves values into and out of the registers and stack slots that an AbiLayout names. */
#ifndef ASSAY_ENGINES_PASSING_H
#define ASSAY_ENGINES_PASSING_H

#include "fuzz/engines/machine.h"
#include "reference-interp/values/datum.h"

/* `scalars` are those of the part's whole value, and `stack` is where stack arguments start. */

/* Leaves the open bits as they are. A pointer's `bits` are its address. */
void passing_give(const AbiPart *part, const Scalar *scalars, Registers *registers, uint64_t stack);
/* A value that is not extended as the convention says comes out as undef, since code may pass only
 * undef or poison so. Of a byval argument it gives the address of the copy. */
void passing_take(const AbiPart *part, Scalar *scalars, const Registers *registers, uint64_t stack);

#endif
