/* Writes an Object as a relocatable ELF file. */
#ifndef ASSAY_BACKEND_ELF_H
#define ASSAY_BACKEND_ELF_H

#include "optimizer/backend/object.h"

/* Appends the file's bytes to `out`, which must be empty. */
void elf_write(Text *out, const Object *object);

#endif
