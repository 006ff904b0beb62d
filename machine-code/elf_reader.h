/* Reads a relocatable ELF file, from any compiler, into an Object that link.h can lay out. */
#ifndef ASSAY_MACHINE_CODE_ELF_READER_H
#define ASSAY_MACHINE_CODE_ELF_READER_H

#include "optimizer/backend/object.h"

typedef enum ElfError {
    ELF_MALFORMED,
    ELF_UNSUPPORTED, /* a sound file, with a target or a relocation that we do not know */
} ElfError;

/* NULL, with `error` and `*kind` set, for any bytes that are not such a file for x86-64 or AArch64.
 * Unwind tables, notes and debug information are left out. */
Object *elf_read(const void *bytes, size_t size, Diagnostic *error, ElfError *kind);

/* Ties an object that was read to the module that it was compiled from, or to a part of that
 * module. Fills `symbol_of`, and gives each undefined symbol the kind and size that `m` declares.
 */
void object_bind(Object *object, const Module *m);

#endif
