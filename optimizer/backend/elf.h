/* Writes an Object as a relocatable ELF file. */
#ifndef ASSAY_BACKEND_ELF_H
#define ASSAY_BACKEND_ELF_H

#include "optimizer/backend/link.h"

/* Appends the file's bytes to `out`, which must be empty. */
void elf_write(Text *out, const Object *object);
/* The same for a debugger: the names and unwind tables of code that has been linked at `base`. */
void elf_describe_image(Text *out, const LinkPlan *plan, const uint8_t *base);

/* For whoever writes the same object in another form. */
typedef struct ElfSectionType {
    uint32_t type;
    uint64_t flags;
} ElfSectionType;

ElfSectionType elf_section_type(const Section *section);
const char *elf_relocation_name(Architecture architecture, RelocationKind kind);
/* By SectionId, on the heap: whether it goes in the file. */
bool *elf_used_sections(const Object *object);

#endif
