/* Compiled code and data before they have addresses: sections, symbols and relocations.
 *
 * The encoders emit into an Object; elf.h writes it to a file and link.h lays it out in memory.
 * An Object owns all that it points to, so it may outlive its module. */
#ifndef ASSAY_BACKEND_OBJECT_H
#define ASSAY_BACKEND_OBJECT_H

#include "optimizer/ir/module.h"

/* The most that code and data may take together: both targets reach this far from the PC. */
#define MAX_IMAGE_SIZE (UINT64_C(2000) << 20)

/* Section k, for each kind k, always exists. Sections with other names follow them. */
typedef enum SectionKind {
    SECTION_UNDEFINED, /* the "section" of a symbol that is defined elsewhere */
    SECTION_TEXT,
    SECTION_CONSTANTS,
    SECTION_RELOCATED_CONSTANTS,
    SECTION_DATA,
    SECTION_ZEROS,
    SECTION_THREAD_DATA,
    SECTION_THREAD_ZEROS,
    SECTION_CONSTRUCTORS,
    SECTION_DESTRUCTORS,
    SECTION_KIND_COUNT
} SectionKind;

typedef uint32_t SectionId;

/* With a table of relocations for each, this many sections still have 16-bit numbers in ELF. */
enum { DEFAULT_PRIORITY = 65535, MAX_SECTIONS = 32000 };

typedef uint32_t SectionFlags;
enum {
    SECTION_UNLOADED = 1 << 0, /* only for tools that read the file */
    SECTION_RETAINED = 1 << 1, /* the linker keeps it although nothing refers to it */
};

/* The control-flow protections that all the code is fit for. The bits are those of ELF's note. */
typedef uint32_t Protections;
enum {
    PROTECTION_BRANCHES = 1 << 0,      /* IBT or BTI */
    PROTECTION_RETURNS = 1 << 1,       /* the x86 shadow stack, or signed return addresses */
    PROTECTION_GUARDED_STACK = 1 << 2, /* the AArch64 shadow stack */
};

/* Symbol k, for each SectionKind k, is the start of that section. */
typedef uint32_t ObjectSymbolId;

/* S is the symbol's address, A the addend, P the address of the patched bytes, G the address of
 * a slot that holds S, and T that of a slot that holds S less the thread pointer. */
typedef enum RelocationKind {
    RELOCATE_ABSOLUTE_64, /* S + A */
    RELOCATE_ABSOLUTE_32,
    RELOCATE_RELATIVE_64, /* S + A - P */
    RELOCATE_RELATIVE_32,

    RELOCATE_X86_CALL,        /* S + A - P, through a stub if S is far; A is -4 */
    RELOCATE_X86_SLOT,        /* G + A - P, in `mov reg, [rip + ...]` */
    RELOCATE_X86_TLS_SLOT,    /* T + A - P, in `mov reg, [rip + ...]` or `add reg, [rip + ...]` */
    RELOCATE_X86_TLS_OFFSET,  /* S + A less the thread pointer */
    RELOCATE_X86_TLS_DYNAMIC, /* the argument of __tls_get_addr, from the PC */

    RELOCATE_A64_CALL,        /* bl, through a stub if S is far */
    RELOCATE_A64_JUMP,        /* b, likewise */
    RELOCATE_A64_PAGE,        /* adrp of S + A */
    RELOCATE_A64_ADD_LOW,     /* the low 12 bits of S + A, in an add */
    RELOCATE_A64_ACCESS_LOW1, /* the same in a load or store of 1, 2, 4, 8 or 16 bytes */
    RELOCATE_A64_ACCESS_LOW2,
    RELOCATE_A64_ACCESS_LOW4,
    RELOCATE_A64_ACCESS_LOW8,
    RELOCATE_A64_ACCESS_LOW16,
    RELOCATE_A64_SLOT_PAGE, /* adrp and ldr of G */
    RELOCATE_A64_SLOT_LOW,
    RELOCATE_A64_TLS_SLOT_PAGE, /* adrp and ldr of T */
    RELOCATE_A64_TLS_SLOT_LOW,
    RELOCATE_A64_TLS_OFFSET_HIGH, /* two adds of S + A less the thread pointer */
    RELOCATE_A64_TLS_OFFSET_LOW,
    RELOCATE_A64_TLS_DESCRIPTOR_PAGE, /* adrp, ldr, add and blr, which give the same */
    RELOCATE_A64_TLS_DESCRIPTOR_LOAD,
    RELOCATE_A64_TLS_DESCRIPTOR_ADD,
    RELOCATE_A64_TLS_DESCRIPTOR_CALL,
    RELOCATION_KIND_COUNT
} RelocationKind;

/* The field to be patched holds zero. */
typedef struct Relocation {
    uint32_t offset;
    RelocationKind kind;
    ObjectSymbolId symbol;
    int64_t addend;
} Relocation;

typedef VEC(uint8_t) ByteList;

typedef struct Section {
    const char *name;
    SectionKind kind;
    uint64_t align;
    ByteList bytes; /* on the heap; an encoder may append to it directly */
    uint64_t zeros; /* the size of a section of zeros, which has no bytes */
    VEC(Relocation) relocations;
    uint32_t priority; /* of constructors and destructors */
    SectionFlags flags;
    ObjectSymbolId symbol; /* see object_section_symbol */
} Section;

typedef enum Binding { BINDING_LOCAL, BINDING_GLOBAL, BINDING_WEAK, BINDING_COMMON } Binding;

Binding linkage_binding(Linkage linkage);

typedef struct ObjectSymbol {
    const char *name;
    Binding binding;
    SymbolFlags flags;
    bool is_function;
    SectionId section;
    uint64_t offset;
    uint64_t size;
    uint64_t align;
    /* In an object that was read: the bytes around it that a linker keeps together. They are its
     * section there, or one entry of a section that may be merged. */
    uint64_t piece_start, piece_end;
} ObjectSymbol;

typedef struct Object {
    Architecture architecture;
    Arena arena;
    VEC(Section) sections;
    VEC(ObjectSymbol) symbols;
    IdList symbol_of; /* by SymbolId; 0 until object_symbol is asked */
    IdMap constants;
    IdMap section_index;      /* by the hash of a name */
    IdMap retained;           /* by SymbolId: those in llvm.used */
    SectionId unwind_section; /* .eh_frame, or 0; in memory it ends with an empty entry */
    Protections protections;
    bool for_file; /* these three are as in BackendOptions */
    bool function_sections;
    bool data_sections;
} Object;

Object *object_new(Architecture architecture);
void object_free(Object *object);

/* The section of that name and kind, which is added if need be. */
SectionId object_named_section(Object *object, const char *name, SectionKind kind);

/* The symbol for the start of a section, which is added if need be. */
ObjectSymbolId object_section_symbol(Object *object, SectionId id);

/* The pointer lasts until a section is added. */
static inline Section *object_section(const Object *object, SectionId id)
{
    return &object->sections.items[id];
}

static inline bool object_names_section(const Object *object, ObjectSymbolId id)
{
    return object_section(object, object->symbols.items[id].section)->symbol == id;
}

static inline uint64_t section_size(const Section *section)
{
    return section->bytes.count + section->zeros;
}

/* These two return the offset at which what comes next, or `bytes`, starts.
 * Code is padded with traps. NULL `bytes` are zeros. */
uint64_t object_align(Object *object, SectionId id, uint64_t align);
uint64_t object_append(Object *object, SectionId id, const void *bytes, size_t size);
void object_relocate(Object *object, SectionId section, Relocation relocation);
/* A literal of 4, 8 or 16 bytes, aligned to its size and shared with its equals. Returns the
 * offset in SECTION_CONSTANTS: refer to it as that section's symbol with this addend. */
uint32_t object_constant(Object *object, const void *bytes, uint32_t size);

/* The object's symbol for one of the module's. An Object serves one module. */
ObjectSymbolId object_symbol(Object *object, const Module *m, SymbolId id);
void object_define(Object *object, ObjectSymbolId id, SectionId section, uint64_t offset,
                   uint64_t size);
/* 0 if there is none; takes linear time. */
ObjectSymbolId object_find(const Object *object, const char *name);

/* A relocation at `offset` that refers to this definition of `id`, even if another replaces it. */
Relocation object_local_reference(Object *object, ObjectSymbolId id, RelocationKind kind,
                                  uint32_t offset);

/* Whether `id` is compiled into the object. */
bool symbol_is_emitted(const Module *m, SymbolId id);
/* Whether code may address `id` relative to the PC, with any addend inside it. Every other address
 * must be loaded from a slot; calls need not care. */
bool object_reaches_directly(const Object *object, const Module *m, SymbolId id);

/* sections.c */
/* Adds the note that says which `protections` hold. */
void object_note_protections(Object *object);
/* Call it once, before the next two. */
void object_note_retained(Object *object, const Module *m);
SectionId object_code_section(Object *object, const Module *m, SymbolId id);
SectionId object_data_section(Object *object, const Module *m, SymbolId id);

/* Emits the variables, aliases, constructors and destructors. Call it once, after the functions.
 * Fails on a definition outside the subset or past MAX_IMAGE_SIZE. */
bool object_add_data(Object *object, const Module *m, Diagnostic *error);

#endif
