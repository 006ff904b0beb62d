/* Joins the modules of one program, as the system's linker would their objects. */
#ifndef ASSAY_COMPILERS_LINK_MODULES_H
#define ASSAY_COMPILERS_LINK_MODULES_H

#include "optimizer/ir/func.h"

typedef struct LinkedPart {
    const char *name; /* for messages */
    Module *module;
} LinkedPart;

/* Local symbols whose names clash are renamed, in the parts too. Lines stay those of the parts, and
 * `part_of` receives the index of the part behind each SymbolId. NULL, with `error` set, if two
 * parts define one name or differ in target. */
Module *modules_link(const LinkedPart *parts, uint32_t count, IdList *part_of, Diagnostic *error);

#endif
