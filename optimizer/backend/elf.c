/* The ELF writer. The Object's sections come first, less those that are unused. Notes and the table
 * of symbols follow, then a table of relocations for each section that has any, and the strings. */
#include "optimizer/backend/elf.h"

#include "optimizer/support/bits.h"

#include <elf.h>
#include <string.h>

enum { MAX_FILE_ALIGN = 64 };

/* By RelocationKind: the ELF type on x86-64, and on AArch64. */
#define TYPE(name) \
    { \
        name, #name \
    }
static const struct {
    uint32_t number;
    const char *name;
} relocation_types[RELOCATION_KIND_COUNT][2] = {
    [RELOCATE_ABSOLUTE_64] = {TYPE(R_X86_64_64), TYPE(R_AARCH64_ABS64)},
    [RELOCATE_ABSOLUTE_32] = {TYPE(R_X86_64_32), TYPE(R_AARCH64_ABS32)},
    [RELOCATE_RELATIVE_64] = {TYPE(R_X86_64_PC64), TYPE(R_AARCH64_PREL64)},
    [RELOCATE_RELATIVE_32] = {TYPE(R_X86_64_PC32), TYPE(R_AARCH64_PREL32)},
    [RELOCATE_X86_CALL] = {TYPE(R_X86_64_PLT32)},
    [RELOCATE_X86_SLOT] = {TYPE(R_X86_64_REX_GOTPCRELX)},
    [RELOCATE_X86_TLS_SLOT] = {TYPE(R_X86_64_GOTTPOFF)},
    [RELOCATE_X86_TLS_OFFSET] = {TYPE(R_X86_64_TPOFF32)},
    [RELOCATE_X86_TLS_DYNAMIC] = {TYPE(R_X86_64_TLSGD)},
    [RELOCATE_A64_CALL] = {{0}, TYPE(R_AARCH64_CALL26)},
    [RELOCATE_A64_JUMP] = {{0}, TYPE(R_AARCH64_JUMP26)},
    [RELOCATE_A64_PAGE] = {{0}, TYPE(R_AARCH64_ADR_PREL_PG_HI21)},
    [RELOCATE_A64_ADD_LOW] = {{0}, TYPE(R_AARCH64_ADD_ABS_LO12_NC)},
    [RELOCATE_A64_ACCESS_LOW1] = {{0}, TYPE(R_AARCH64_LDST8_ABS_LO12_NC)},
    [RELOCATE_A64_ACCESS_LOW2] = {{0}, TYPE(R_AARCH64_LDST16_ABS_LO12_NC)},
    [RELOCATE_A64_ACCESS_LOW4] = {{0}, TYPE(R_AARCH64_LDST32_ABS_LO12_NC)},
    [RELOCATE_A64_ACCESS_LOW8] = {{0}, TYPE(R_AARCH64_LDST64_ABS_LO12_NC)},
    [RELOCATE_A64_ACCESS_LOW16] = {{0}, TYPE(R_AARCH64_LDST128_ABS_LO12_NC)},
    [RELOCATE_A64_SLOT_PAGE] = {{0}, TYPE(R_AARCH64_ADR_GOT_PAGE)},
    [RELOCATE_A64_SLOT_LOW] = {{0}, TYPE(R_AARCH64_LD64_GOT_LO12_NC)},
    [RELOCATE_A64_TLS_SLOT_PAGE] = {{0}, TYPE(R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21)},
    [RELOCATE_A64_TLS_SLOT_LOW] = {{0}, TYPE(R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC)},
    [RELOCATE_A64_TLS_OFFSET_HIGH] = {{0}, TYPE(R_AARCH64_TLSLE_ADD_TPREL_HI12)},
    [RELOCATE_A64_TLS_OFFSET_LOW] = {{0}, TYPE(R_AARCH64_TLSLE_ADD_TPREL_LO12_NC)},
    [RELOCATE_A64_TLS_DESCRIPTOR_PAGE] = {{0}, TYPE(R_AARCH64_TLSDESC_ADR_PAGE21)},
    [RELOCATE_A64_TLS_DESCRIPTOR_LOAD] = {{0}, TYPE(R_AARCH64_TLSDESC_LD64_LO12)},
    [RELOCATE_A64_TLS_DESCRIPTOR_ADD] = {{0}, TYPE(R_AARCH64_TLSDESC_ADD_LO12)},
    [RELOCATE_A64_TLS_DESCRIPTOR_CALL] = {{0}, TYPE(R_AARCH64_TLSDESC_CALL)},
};

static const ElfSectionType section_traits[SECTION_KIND_COUNT] = {
    [SECTION_TEXT] = {SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR},
    [SECTION_CONSTANTS] = {SHT_PROGBITS, SHF_ALLOC},
    [SECTION_RELOCATED_CONSTANTS] = {SHT_PROGBITS, SHF_ALLOC | SHF_WRITE},
    [SECTION_DATA] = {SHT_PROGBITS, SHF_ALLOC | SHF_WRITE},
    [SECTION_ZEROS] = {SHT_NOBITS, SHF_ALLOC | SHF_WRITE},
    [SECTION_THREAD_DATA] = {SHT_PROGBITS, SHF_ALLOC | SHF_WRITE | SHF_TLS},
    [SECTION_THREAD_ZEROS] = {SHT_NOBITS, SHF_ALLOC | SHF_WRITE | SHF_TLS},
    [SECTION_CONSTRUCTORS] = {SHT_INIT_ARRAY, SHF_ALLOC | SHF_WRITE},
    [SECTION_DESTRUCTORS] = {SHT_FINI_ARRAY, SHF_ALLOC | SHF_WRITE},
};

typedef struct Writer {
    const Object *object;
    Text *out;
    Text strings; /* of symbols and of sections */
    VEC(Elf64_Shdr) headers;
    VEC(Elf64_Sym) symbols;
    uint32_t *index_of;  /* by ObjectSymbolId */
    uint32_t *number_of; /* by SectionId; 0 if it is left out */
} Writer;

static uint32_t add_string(Writer *w, const char *prefix, const char *string)
{
    uint32_t offset = (uint32_t)w->strings.length;
    text_add(&w->strings, prefix);
    text_append(&w->strings, string, strlen(string) + 1);
    return offset;
}

static uint64_t write_aligned(Text *out, const void *bytes, size_t size, uint64_t align)
{
    while (out->length % MIN(align, MAX_FILE_ALIGN))
        text_add_char(out, 0);
    uint64_t offset = out->length;
    if (size)
        text_append(out, bytes, size);
    return offset;
}

/* Returns the section's index. */
static uint32_t write_section(Writer *w, Elf64_Shdr header, const void *bytes)
{
    size_t stored = header.sh_type == SHT_NOBITS ? 0 : header.sh_size;
    header.sh_offset = write_aligned(w->out, bytes, stored, header.sh_addralign);
    VEC_PUSH(&w->headers, header);
    return w->headers.count - 1;
}

static uint8_t symbol_type(const Object *object, ObjectSymbolId id)
{
    const ObjectSymbol *symbol = &object->symbols.items[id];
    if (object_names_section(object, id))
        return STT_SECTION;
    if (symbol->flags & SYMBOL_THREAD_LOCAL)
        return STT_TLS;
    if (symbol->section == SECTION_UNDEFINED)
        return STT_NOTYPE;
    return symbol->is_function ? STT_FUNC : STT_OBJECT;
}

static void add_symbol(Writer *w, ObjectSymbolId id)
{
    const ObjectSymbol *symbol = &w->object->symbols.items[id];
    bool common = symbol->binding == BINDING_COMMON && symbol->section == SECTION_ZEROS;
    unsigned binding = symbol->binding == BINDING_LOCAL  ? STB_LOCAL
                       : symbol->binding == BINDING_WEAK ? STB_WEAK
                                                         : STB_GLOBAL;
    if (object_names_section(w->object, id) && !w->number_of[symbol->section])
        return;
    w->index_of[id] = w->symbols.count;
    VEC_PUSH(
        &w->symbols,
        (Elf64_Sym){
            .st_name = object_names_section(w->object, id) ? 0 : add_string(w, "", symbol->name),
            .st_info = (uint8_t)ELF64_ST_INFO(binding, symbol_type(w->object, id)),
            .st_other = symbol->flags & SYMBOL_HIDDEN      ? STV_HIDDEN
                        : symbol->flags & SYMBOL_PROTECTED ? STV_PROTECTED
                                                           : STV_DEFAULT,
            .st_shndx = common ? SHN_COMMON : (uint16_t)w->number_of[symbol->section],
            .st_value = common ? symbol->align : symbol->offset,
            .st_size = symbol->size,
        });
}

/* Tells AArch64 tools that a section of code starts with instructions. */
static void add_mapping_symbols(Writer *w)
{
    const Object *object = w->object;
    for (SectionId id = 1; object->architecture == ARCH_AARCH64 && id < object->sections.count;
         id++)
        if (object_section(object, id)->kind == SECTION_TEXT && w->number_of[id])
            VEC_PUSH(&w->symbols, (Elf64_Sym){.st_name = add_string(w, "", "$x"),
                                              .st_shndx = (uint16_t)w->number_of[id]});
}

/* Local symbols must come first. Returns the section's index. */
static uint32_t write_symbols(Writer *w)
{
    const Object *object = w->object;
    VEC_PUSH(&w->symbols, (Elf64_Sym){0});
    add_mapping_symbols(w);
    for (ObjectSymbolId id = 1; id < object->symbols.count; id++)
        if (object->symbols.items[id].binding == BINDING_LOCAL)
            add_symbol(w, id);
    uint32_t first_global = w->symbols.count;
    for (ObjectSymbolId id = 1; id < object->symbols.count; id++)
        if (object->symbols.items[id].binding != BINDING_LOCAL)
            add_symbol(w, id);
    Elf64_Shdr header = {add_string(w, "", ".symtab"),
                         SHT_SYMTAB,
                         .sh_size = w->symbols.count * sizeof(Elf64_Sym),
                         .sh_info = first_global,
                         .sh_addralign = _Alignof(Elf64_Sym),
                         .sh_entsize = sizeof(Elf64_Sym)};
    return write_section(w, header, w->symbols.items);
}

static void write_relocations(Writer *w, SectionId id, uint32_t symbol_table)
{
    const Section *section = object_section(w->object, id);
    size_t size = section->relocations.count * sizeof(Elf64_Rela);
    if (size == 0)
        return;
    Elf64_Rela *entries = heap_alloc(size);
    for (uint32_t i = 0; i < section->relocations.count; i++) {
        Relocation relocation = section->relocations.items[i];
        uint32_t type =
            relocation_types[relocation.kind][w->object->architecture == ARCH_AARCH64].number;
        entries[i] =
            (Elf64_Rela){relocation.offset, ELF64_R_INFO(w->index_of[relocation.symbol], type),
                         relocation.addend};
    }
    Elf64_Shdr header = {add_string(w, ".rela", section->name),
                         SHT_RELA,
                         SHF_INFO_LINK,
                         .sh_size = size,
                         .sh_link = symbol_table,
                         .sh_info = w->number_of[id],
                         .sh_addralign = _Alignof(Elf64_Rela),
                         .sh_entsize = sizeof(Elf64_Rela)};
    write_section(w, header, entries);
    free(entries);
}

const char *elf_relocation_name(Architecture architecture, RelocationKind kind)
{
    return relocation_types[kind][architecture == ARCH_AARCH64].name;
}

ElfSectionType elf_section_type(const Section *section)
{
    ElfSectionType elf = section_traits[section->kind];
    if (section->flags & SECTION_UNLOADED)
        elf.flags = 0;
    if (section->flags & SECTION_RETAINED)
        elf.flags |= SHF_GNU_RETAIN;
    if (!strncmp(section->name, ".note", strlen(".note")))
        elf.type = SHT_NOTE;
    if (!strcmp(section->name, ".preinit_array"))
        elf.type = SHT_PREINIT_ARRAY;
    return elf;
}

bool *elf_used_sections(const Object *object)
{
    bool *is_used = heap_alloc(object->sections.count * sizeof(bool));
    for (SectionId id = 1; id < object->sections.count; id++)
        is_used[id] = id == SECTION_TEXT || section_size(object_section(object, id));
    for (ObjectSymbolId id = 1; id < object->symbols.count; id++)
        is_used[object->symbols.items[id].section] |= !object_names_section(object, id);
    return is_used;
}

static void write_contents(Writer *w, SectionId id)
{
    const Section *section = object_section(w->object, id);
    ElfSectionType elf = elf_section_type(section);
    Elf64_Shdr header = {add_string(w, "", section->name), elf.type, elf.flags,
                         .sh_size = section_size(section), .sh_addralign = section->align};
    if (elf.flags & SHF_GNU_RETAIN)
        w->out->bytes[EI_OSABI] = ELFOSABI_GNU;
    w->number_of[id] = write_section(w, header, section->bytes.items);
}

static void write_strings(Writer *w, uint32_t symbol_table)
{
    Elf64_Shdr strings = {add_string(w, "", ".strtab"), SHT_STRTAB, .sh_addralign = 1};
    strings.sh_size = w->strings.length;
    uint32_t string_table = write_section(w, strings, w->strings.bytes);
    w->headers.items[symbol_table].sh_link = string_table;
}

static void write_sections(Writer *w)
{
    const Object *object = w->object;
    bool *is_used = elf_used_sections(object);
    for (SectionId id = 1; id < object->sections.count; id++)
        if (is_used[id])
            write_contents(w, id);
    free(is_used);
    /* Without this empty section the linker makes the stack executable. */
    write_section(
        w, (Elf64_Shdr){add_string(w, "", ".note.GNU-stack"), SHT_PROGBITS, .sh_addralign = 1},
        NULL);
    uint32_t symbol_table = write_symbols(w);
    for (SectionId id = 1; id < object->sections.count; id++)
        write_relocations(w, id, symbol_table);
    write_strings(w, symbol_table);
}

/* Leaves room for the file's header. */
static Writer begin_file(Text *out, const Object *object)
{
    Writer w = {object, out, .index_of = heap_alloc(object->symbols.count * sizeof(uint32_t)),
                .number_of = heap_alloc(object->sections.count * sizeof(uint32_t))};
    text_append(out, &(Elf64_Ehdr){0}, sizeof(Elf64_Ehdr));
    add_string(&w, "", "");
    VEC_PUSH(&w.headers, (Elf64_Shdr){0});
    return w;
}

static void finish_file(Writer *w)
{
    Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_REL,
        .e_machine = w->object->architecture == ARCH_AARCH64 ? EM_AARCH64 : EM_X86_64,
        .e_version = EV_CURRENT,
        .e_ehsize = sizeof header,
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = (uint16_t)w->headers.count,
        .e_shstrndx = (uint16_t)(w->headers.count - 1),
    };
    header.e_shoff = write_aligned(w->out, w->headers.items, w->headers.count * sizeof(Elf64_Shdr),
                                   _Alignof(Elf64_Shdr));
    header.e_ident[EI_OSABI] = (unsigned char)w->out->bytes[EI_OSABI];
    memcpy(w->out->bytes, &header, sizeof header);
    text_free(&w->strings);
    VEC_FREE(&w->headers);
    VEC_FREE(&w->symbols);
    free(w->index_of);
    free(w->number_of);
}

void elf_write(Text *out, const Object *object)
{
    Writer w = begin_file(out, object);
    write_sections(&w);
    finish_file(&w);
}

static void describe_section(Writer *w, const LinkPlan *plan, const uint8_t *base, SectionId id)
{
    const Section *section = object_section(w->object, id);
    const uint8_t *bytes = base + plan->section_offsets[id];
    Elf64_Shdr header = {add_string(w, "", section->name),
                         section->kind == SECTION_TEXT ? SHT_NOBITS : SHT_PROGBITS,
                         section_traits[section->kind].flags,
                         (uintptr_t)bytes,
                         .sh_size = section_size(section),
                         .sh_addralign = 1};
    w->number_of[id] = write_section(w, header, bytes);
}

void elf_describe_image(Text *out, const LinkPlan *plan, const uint8_t *base)
{
    const Object *object = plan->object;
    Writer w = begin_file(out, object);
    describe_section(&w, plan, base, SECTION_TEXT);
    if (object->unwind_section)
        describe_section(&w, plan, base, object->unwind_section);
    write_strings(&w, write_symbols(&w));
    finish_file(&w);
}
