/* Looks through another compiler's code for instructions that an engine must not be trusted with.
 */
#ifndef ASSAY_ENGINES_SCREEN_H
#define ASSAY_ENGINES_SCREEN_H

#include "fuzz/engines/machine.h"

typedef enum Hazard {
    HAZARD_NONE,
    HAZARD_HARDWARE_ONLY, /* Unicorn lacks it or gets it wrong */
    HAZARD_FORBIDDEN,     /* it reaches outside the machine: a system call, the rounding mode */
} Hazard;

typedef struct Suspect {
    Hazard hazard;
    uint64_t offset;
    char name[32];
} Suspect;

/* On the heap. */
typedef VEC(Suspect) SuspectList;

SuspectList screen_object(const Object *object);
/* The worst of them that may belong to the module that `object` is bound to. */
Suspect screen_worst(const SuspectList *suspects, const Object *object);

#endif
