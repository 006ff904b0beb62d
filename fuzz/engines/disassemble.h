/* A listing of an Object's code, through Capstone, with labels and symbol names. */
#ifndef ASSAY_ENGINES_DISASSEMBLE_H
#define ASSAY_ENGINES_DISASSEMBLE_H

#include "optimizer/backend/object.h"

/* Appends every function in address order, or only the one called `name` if that is not NULL.
 * Fails if Capstone was built without the object's architecture. */
bool disassemble(Text *out, const Object *object, const char *name, Diagnostic *error);
/* Appends the first instruction, or its first bytes if Capstone does not know it. */
void disassemble_one(Text *out, Architecture architecture, const uint8_t *bytes, size_t size);

#endif
