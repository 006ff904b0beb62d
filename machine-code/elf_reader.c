/* Every offset, size and index of the file is checked before it is used, and each structure is
 * copied out, since nothing says that it is aligned. The file's sections are appended to the
 * Object's section of their kind, as a linker would place them. */
#include "machine-code/elf_reader.h"

#include "optimizer/support/bits.h"

#include <elf.h>
#include <inttypes.h>
#include <string.h>

enum { MAX_ALIGN = 1 << 16, MAX_COPIED_PER_FILE_BYTE = 64 };

typedef struct RelocationType {
    Architecture architecture;
    uint32_t type;
    RelocationKind kind;
    uint64_t field; /* the bits that it replaces */
} RelocationType;

#define X86(name, kind, field) \
    { \
        ARCH_X86_64, R_X86_64_##name, RELOCATE_##kind, field \
    }
#define A64(name, kind, field) \
    { \
        ARCH_AARCH64, R_AARCH64_##name, RELOCATE_##kind, field \
    }
#define BRANCH_FIELD 0x03ffffff
#define PAGE_FIELD 0x60ffffe0
#define LOW_FIELD 0x003ffc00

static const RelocationType relocation_types[] = {
    X86(64, ABSOLUTE_64, UINT64_MAX),
    X86(32, ABSOLUTE_32, UINT32_MAX),
    X86(32S, ABSOLUTE_32, UINT32_MAX),
    X86(PC64, RELATIVE_64, UINT64_MAX),
    X86(PC32, RELATIVE_32, UINT32_MAX),
    X86(PLT32, X86_CALL, UINT32_MAX),
    X86(GOTPCREL, X86_SLOT, UINT32_MAX),
    X86(GOTPCRELX, X86_SLOT, UINT32_MAX),
    X86(REX_GOTPCRELX, X86_SLOT, UINT32_MAX),
    A64(ABS64, ABSOLUTE_64, UINT64_MAX),
    A64(ABS32, ABSOLUTE_32, UINT32_MAX),
    A64(PREL64, RELATIVE_64, UINT64_MAX),
    A64(PREL32, RELATIVE_32, UINT32_MAX),
    A64(CALL26, A64_CALL, BRANCH_FIELD),
    A64(JUMP26, A64_JUMP, BRANCH_FIELD),
    A64(ADR_PREL_PG_HI21, A64_PAGE, PAGE_FIELD),
    A64(ADD_ABS_LO12_NC, A64_ADD_LOW, LOW_FIELD),
    A64(LDST8_ABS_LO12_NC, A64_ACCESS_LOW1, LOW_FIELD),
    A64(LDST16_ABS_LO12_NC, A64_ACCESS_LOW2, LOW_FIELD),
    A64(LDST32_ABS_LO12_NC, A64_ACCESS_LOW4, LOW_FIELD),
    A64(LDST64_ABS_LO12_NC, A64_ACCESS_LOW8, LOW_FIELD),
    A64(LDST128_ABS_LO12_NC, A64_ACCESS_LOW16, LOW_FIELD),
    A64(ADR_GOT_PAGE, A64_SLOT_PAGE, PAGE_FIELD),
    A64(LD64_GOT_LO12_NC, A64_SLOT_LOW, LOW_FIELD),
};

/* Where a section of the file went. Its `section` is SECTION_UNDEFINED if it was left out. */
typedef struct Placement {
    Elf64_Shdr header;
    SectionId section;
    uint64_t offset;
} Placement;

typedef struct ElfReader {
    const uint8_t *bytes;
    size_t size;
    Diagnostic *error;
    ElfError kind;
    Object *object;
    VEC(Placement) sections;
    uint32_t names;        /* the section of section names */
    uint32_t symbol_table; /* or 0 */
    IdList symbol_ids;     /* by index in the file; 0 for a symbol that was left out */
    uint64_t image_size;
    uint64_t copied;
} ElfReader;

#define MALFORMED(r, ...) diagnose((r)->error, 0, 0, __VA_ARGS__)
#define UNSUPPORTED(r, ...) ((r)->kind = ELF_UNSUPPORTED, diagnose((r)->error, 0, 0, __VA_ARGS__))

static bool fits(uint64_t offset, uint64_t size, uint64_t whole)
{
    return offset <= whole && size <= whole - offset;
}

/* Sections and names may overlap, so a small file could otherwise ask for any amount of memory. */
static bool may_copy(ElfReader *r, uint64_t size)
{
    r->copied += size;
    return r->copied <= (r->size + MAX_ALIGN) * MAX_COPIED_PER_FILE_BYTE ||
           MALFORMED(r, "its sections or names overlap, or are padded, beyond reason");
}

static const char *string_at(ElfReader *r, uint32_t table, uint32_t offset)
{
    const Elf64_Shdr *header = table < r->sections.count ? &r->sections.items[table].header : NULL;
    if (!header || header->sh_type != SHT_STRTAB) {
        MALFORMED(r, "section %u is no string table", table);
        return NULL;
    }
    const char *strings = (const char *)r->bytes + header->sh_offset;
    if (offset < header->sh_size && memchr(strings + offset, 0, header->sh_size - offset))
        return may_copy(r, strlen(strings + offset)) ? strings + offset : NULL;
    MALFORMED(r, "a name runs past the end of its string table");
    return NULL;
}

static bool read_file_header(ElfReader *r, Elf64_Ehdr *header)
{
    if (r->size < SELFMAG || memcmp(r->bytes, ELFMAG, SELFMAG) != 0)
        return MALFORMED(r, "it is no ELF file");
    if (r->size < sizeof *header)
        return MALFORMED(r, "it is truncated inside the ELF header");
    memcpy(header, r->bytes, sizeof *header);
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB)
        return UNSUPPORTED(r, "it is not 64-bit and little-endian");
    if (header->e_machine != EM_X86_64 && header->e_machine != EM_AARCH64)
        return UNSUPPORTED(r, "it is for ELF machine %u, neither x86-64 nor AArch64",
                           header->e_machine);
    if (header->e_type != ET_REL)
        return UNSUPPORTED(r, "it is already linked, and no relocatable object");
    if (header->e_shentsize != sizeof(Elf64_Shdr) || !header->e_shoff)
        return MALFORMED(r, "it has no table of sections");
    return header->e_shnum || UNSUPPORTED(r, "it has more than 65,279 sections");
}

static bool read_section_headers(ElfReader *r, const Elf64_Ehdr *file)
{
    if (!fits(file->e_shoff, file->e_shnum * sizeof(Elf64_Shdr), r->size))
        return MALFORMED(r, "it is truncated: the table of sections ends past its %zu bytes",
                         r->size);
    VEC_PUSH(&r->sections, (Placement){0});
    for (uint32_t i = 1; i < file->e_shnum; i++) {
        Elf64_Shdr header;
        memcpy(&header, r->bytes + file->e_shoff + i * sizeof header, sizeof header);
        if (header.sh_type != SHT_NOBITS && !fits(header.sh_offset, header.sh_size, r->size))
            return MALFORMED(r, "it is truncated: section %u ends past its %zu bytes", i, r->size);
        if (header.sh_type == SHT_SYMTAB && r->symbol_table)
            return MALFORMED(r, "it has two symbol tables");
        if (header.sh_type == SHT_SYMTAB)
            r->symbol_table = i;
        VEC_PUSH(&r->sections, (Placement){header});
    }
    r->names = file->e_shstrndx;
    return true;
}

static SectionKind kind_of_section(const Elf64_Shdr *header, const char *name)
{
    bool is_zeros = header->sh_type == SHT_NOBITS;
    if (!(header->sh_flags & SHF_ALLOC) || header->sh_type == SHT_NOTE ||
        strcmp(name, ".eh_frame") == 0 || strncmp(name, ".gcc_except_table", 17) == 0)
        return SECTION_UNDEFINED;
    if (header->sh_flags & SHF_TLS)
        return is_zeros ? SECTION_THREAD_ZEROS : SECTION_THREAD_DATA;
    if (is_zeros)
        return SECTION_ZEROS;
    if (header->sh_type == SHT_INIT_ARRAY || header->sh_type == SHT_FINI_ARRAY)
        return header->sh_type == SHT_INIT_ARRAY ? SECTION_CONSTRUCTORS : SECTION_DESTRUCTORS;
    if (header->sh_flags & SHF_EXECINSTR)
        return SECTION_TEXT;
    if (strncmp(name, ".data.rel.ro", 12) == 0)
        return SECTION_RELOCATED_CONSTANTS;
    return header->sh_flags & SHF_WRITE ? SECTION_DATA : SECTION_CONSTANTS;
}

static bool is_initializers(SectionKind kind)
{
    return kind == SECTION_CONSTRUCTORS || kind == SECTION_DESTRUCTORS;
}

/* `bytes` is NULL for zeros. */
static bool append(ElfReader *r, SectionId id, const void *bytes, uint64_t size, uint64_t align,
                   uint64_t *offset)
{
    align = MAX(align, 1);
    if (!is_power_of_two(align))
        return MALFORMED(r, "an alignment of %" PRIu64 " is no power of two", align);
    if (align > MAX_ALIGN)
        return UNSUPPORTED(r, "it asks for an alignment of %" PRIu64, align);
    if (size > MAX_IMAGE_SIZE || (r->image_size += size + align) > MAX_IMAGE_SIZE)
        return UNSUPPORTED(r, "its code and data take more than %" PRIu64 " MB",
                           MAX_IMAGE_SIZE >> 20);
    uint64_t used = section_size(object_section(r->object, id));
    if (bytes && !may_copy(r, size + (align_up(used, align) - used)))
        return false;
    *offset = object_align(r->object, id, align);
    object_append(r->object, id, bytes, size);
    return true;
}

static bool place_section(ElfReader *r, Placement *placement)
{
    const Elf64_Shdr *header = &placement->header;
    const char *name = string_at(r, r->names, header->sh_name);
    if (!name)
        return false;
    SectionKind kind = kind_of_section(header, name);
    if (kind == SECTION_UNDEFINED)
        return true;
    if (strncmp(name, ".ctors", 6) == 0 || strncmp(name, ".dtors", 6) == 0)
        return UNSUPPORTED(r, "it has .ctors or .dtors in place of .init_array");
    placement->section = kind;
    const char *suffix = strrchr(name, '.');
    if (is_initializers(kind) && suffix && suffix != name) {
        placement->section = object_named_section(r->object, name, kind);
        object_section(r->object, placement->section)->priority =
            (uint32_t)MIN(strtoul(suffix + 1, NULL, 10), DEFAULT_PRIORITY);
    }
    return append(r, placement->section,
                  header->sh_type == SHT_NOBITS ? NULL : r->bytes + header->sh_offset,
                  header->sh_size, header->sh_addralign, &placement->offset);
}

static bool check_table(ElfReader *r, const Elf64_Shdr *header, size_t entry, const char *what)
{
    return (header->sh_entsize == entry && header->sh_size % entry == 0) ||
           MALFORMED(r, "its table of %s has entries of the wrong size", what);
}

static void place_symbol(const ElfReader *r, const Placement *home, uint64_t offset,
                         ObjectSymbol *symbol)
{
    const Elf64_Shdr *header = &home->header;
    uint64_t start = 0, end = header->sh_size, unit = MIN(header->sh_entsize, end);
    if (header->sh_flags & SHF_MERGE && header->sh_type != SHT_NOBITS && unit) {
        start = offset - offset % unit;
        end = MIN(start + unit, end);
        const uint8_t *bytes = (const uint8_t *)r->bytes + header->sh_offset;
        /* A string ends with its first unit of zeros. */
        while (header->sh_flags & SHF_STRINGS && end + unit <= header->sh_size &&
               (bytes[end - unit] ||
                memcmp(bytes + end - unit, bytes + end - unit + 1, unit - 1) != 0))
            end += unit;
    }
    symbol->section = home->section;
    symbol->offset = home->offset + offset;
    symbol->piece_start = home->offset + start;
    symbol->piece_end = home->offset + end;
}

/* Leaves `symbol->name` NULL if it is not kept. */
static bool locate_symbol(ElfReader *r, const Elf64_Sym *entry, ObjectSymbol *symbol)
{
    if (entry->st_shndx == SHN_UNDEF) {
        symbol->is_function = ELF64_ST_TYPE(entry->st_info) != STT_OBJECT;
        symbol->size = 0;
        return true;
    }
    if (entry->st_shndx == SHN_COMMON) {
        symbol->section = SECTION_ZEROS;
        return append(r, SECTION_ZEROS, NULL, entry->st_size, entry->st_value, &symbol->offset);
    }
    if (entry->st_shndx < SHN_LORESERVE && entry->st_shndx >= r->sections.count)
        return MALFORMED(r, "a symbol is in section %u, which does not exist", entry->st_shndx);
    const Placement *home =
        &r->sections.items[entry->st_shndx < SHN_LORESERVE ? entry->st_shndx : 0];
    if (home->section == SECTION_UNDEFINED) {
        symbol->name = NULL;
        return true;
    }
    if (entry->st_value > home->header.sh_size)
        return MALFORMED(r, "a symbol starts past its section");
    /* llc gives an alias into a variable the size of the whole, and linkers accept that. */
    symbol->size = MIN(entry->st_size, home->header.sh_size - entry->st_value);
    if (ELF64_ST_TYPE(entry->st_info) == STT_GNU_IFUNC)
        return UNSUPPORTED(r, "it has an ifunc");
    place_symbol(r, home, entry->st_value, symbol);
    symbol->is_function =
        ELF64_ST_TYPE(entry->st_info) == STT_FUNC && home->section == SECTION_TEXT;
    if (ELF64_ST_TYPE(entry->st_info) == STT_SECTION)
        symbol->name = string_at(r, r->names, home->header.sh_name);
    return symbol->name;
}

static bool read_symbols(ElfReader *r)
{
    const Elf64_Shdr *table = &r->sections.items[r->symbol_table].header;
    if (r->symbol_table && !check_table(r, table, sizeof(Elf64_Sym), "symbols"))
        return false;
    VEC_PUSH(&r->symbol_ids, 0);
    for (uint64_t at = sizeof(Elf64_Sym); at < table->sh_size; at += sizeof(Elf64_Sym)) {
        Elf64_Sym entry;
        memcpy(&entry, r->bytes + table->sh_offset + at, sizeof entry);
        uint32_t binding = ELF64_ST_BIND(entry.st_info);
        ObjectSymbol symbol = {.name = string_at(r, table->sh_link, entry.st_name),
                               .binding = binding == STB_LOCAL  ? BINDING_LOCAL
                                          : binding == STB_WEAK ? BINDING_WEAK
                                                                : BINDING_GLOBAL,
                               .size = entry.st_size,
                               .align = 1};
        if (!symbol.name || !locate_symbol(r, &entry, &symbol))
            return false;
        VEC_PUSH(&r->symbol_ids, symbol.name ? r->object->symbols.count : 0);
        if (!symbol.name)
            continue;
        symbol.name = arena_string(&r->object->arena, symbol.name, strlen(symbol.name));
        VEC_PUSH(&r->object->symbols, symbol);
    }
    return true;
}

static const RelocationType *find_relocation_type(Architecture architecture, uint32_t type)
{
    for (size_t i = 0; i < COUNT_OF(relocation_types); i++)
        if (relocation_types[i].architecture == architecture && relocation_types[i].type == type)
            return &relocation_types[i];
    return NULL;
}

/* An assembler names a local constructor by its section, and link.h wants the function. */
static void name_function(const Object *object, Relocation *relocation)
{
    const ObjectSymbol *base = &object->symbols.items[relocation->symbol];
    for (ObjectSymbolId id = SECTION_KIND_COUNT; id < object->symbols.count; id++) {
        const ObjectSymbol *symbol = &object->symbols.items[id];
        if (base->section == SECTION_TEXT && symbol->section == SECTION_TEXT &&
            symbol->is_function && symbol->offset == base->offset + (uint64_t)relocation->addend) {
            *relocation = (Relocation){relocation->offset, relocation->kind, id, 0};
            return;
        }
    }
}

/* From the symbol of a section that may be merged, the addend chooses the entry. */
static void name_entry(ElfReader *r, uint32_t index, Relocation *relocation)
{
    Elf64_Sym entry;
    uint64_t table = r->sections.items[r->symbol_table].header.sh_offset;
    memcpy(&entry, r->bytes + table + index * sizeof entry, sizeof entry);
    if (ELF64_ST_TYPE(entry.st_info) != STT_SECTION || entry.st_shndx >= r->sections.count)
        return;
    const Placement *home = &r->sections.items[entry.st_shndx];
    uint64_t offset = entry.st_value + (uint64_t)relocation->addend;
    if (!(home->header.sh_flags & SHF_MERGE) || offset >= home->header.sh_size)
        return;
    ObjectSymbol symbol = r->object->symbols.items[relocation->symbol];
    place_symbol(r, home, offset, &symbol);
    relocation->symbol = r->object->symbols.count;
    relocation->addend = 0;
    VEC_PUSH(&r->object->symbols, symbol);
}

static bool add_relocation(ElfReader *r, const Placement *target, Elf64_Rela entry)
{
    uint32_t number = ELF64_R_TYPE(entry.r_info), index = (uint32_t)ELF64_R_SYM(entry.r_info);
    if (number == R_X86_64_NONE)
        return true;
    if (index >= r->symbol_ids.count)
        return MALFORMED(r, "a relocation names symbol %u, which does not exist", index);
    const RelocationType *type = find_relocation_type(r->object->architecture, number);
    if (!type)
        return UNSUPPORTED(r,
                           "it has a relocation of type %u, as for a thread-local variable or "
                           "another code model",
                           number);
    size_t width = type->field > UINT32_MAX ? sizeof(uint64_t) : sizeof(uint32_t);
    if (target->header.sh_type == SHT_NOBITS ||
        !fits(entry.r_offset, width, target->header.sh_size))
        return MALFORMED(r, "a relocation lies outside its section");
    if (!r->symbol_ids.items[index])
        return UNSUPPORTED(r, "a relocation names an absolute symbol or an unwind table");
    Section *section = object_section(r->object, target->section);
    Relocation relocation = {(uint32_t)(target->offset + entry.r_offset), type->kind,
                             r->symbol_ids.items[index], entry.r_addend};
    for (size_t i = 0; i < width; i++)
        section->bytes.items[relocation.offset + i] &= (uint8_t) ~(type->field >> 8 * i);
    name_entry(r, index, &relocation);
    if (is_initializers(section->kind))
        name_function(r->object, &relocation);
    object_relocate(r->object, target->section, relocation);
    return true;
}

static bool read_relocations(ElfReader *r, const Elf64_Shdr *table)
{
    if (table->sh_info >= r->sections.count)
        return MALFORMED(r, "it has relocations for section %u, which does not exist",
                         table->sh_info);
    const Placement *target = &r->sections.items[table->sh_info];
    if (target->section == SECTION_UNDEFINED)
        return true;
    if (table->sh_type != SHT_RELA)
        return UNSUPPORTED(r, "its relocations are not of type RELA");
    if (!check_table(r, table, sizeof(Elf64_Rela), "relocations") || !may_copy(r, table->sh_size))
        return false;
    for (uint64_t at = 0; at < table->sh_size; at += sizeof(Elf64_Rela)) {
        Elf64_Rela entry;
        memcpy(&entry, r->bytes + table->sh_offset + at, sizeof entry);
        if (!add_relocation(r, target, entry))
            return false;
    }
    return true;
}

static bool holds_relocations(const Elf64_Shdr *header)
{
    const uint32_t compact = 0x40000014; /* LLVM's SHT_CREL */
    return header->sh_type == SHT_RELA || header->sh_type == SHT_REL || header->sh_type == compact;
}

static bool read_object(ElfReader *r)
{
    Elf64_Ehdr header = {0};
    if (!read_file_header(r, &header) || !read_section_headers(r, &header))
        return false;
    r->object = object_new(header.e_machine == EM_X86_64 ? ARCH_X86_64 : ARCH_AARCH64);
    for (uint32_t i = 1; i < r->sections.count; i++)
        if (!place_section(r, &r->sections.items[i]))
            return false;
    if (!read_symbols(r))
        return false;
    for (uint32_t i = 1; i < r->sections.count; i++)
        if (holds_relocations(&r->sections.items[i].header) &&
            !read_relocations(r, &r->sections.items[i].header))
            return false;
    return true;
}

Object *elf_read(const void *bytes, size_t size, Diagnostic *error, ElfError *kind)
{
    ElfReader r = {bytes, size, error, ELF_MALFORMED};
    bool read = read_object(&r);
    VEC_FREE(&r.sections);
    VEC_FREE(&r.symbol_ids);
    if (read)
        return r.object;
    object_free(r.object);
    *kind = r.kind;
    return NULL;
}

static SymbolId find_in_module(const Module *m, const char *name)
{
    SymbolId id = module_find(m, name);
    if (id)
        return id;
    /* A leading \01 asks for the rest of the name as it stands. */
    Text literal = {0};
    text_format(&literal, "\1%s", name);
    id = module_find(m, text_string(&literal));
    text_free(&literal);
    return id;
}

void object_bind(Object *object, const Module *m)
{
    object->symbol_of.count = 0;
    while (object->symbol_of.count < m->symbols.count)
        VEC_PUSH(&object->symbol_of, 0);
    for (ObjectSymbolId id = SECTION_KIND_COUNT; id < object->symbols.count; id++) {
        ObjectSymbol *symbol = &object->symbols.items[id];
        SymbolId twin = find_in_module(m, symbol->name);
        if (!twin)
            continue;
        object->symbol_of.items[twin] = id;
        const Symbol *declared = module_symbol(m, twin);
        if (symbol->section != SECTION_UNDEFINED || declared->kind != SYMBOL_VARIABLE)
            continue;
        symbol->is_function = false;
        if (type_is_sized(m, declared->type)) {
            symbol->size = type_size(m, declared->type);
            symbol->align = symbol_align(m, declared);
        }
    }
}
