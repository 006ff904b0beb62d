/* A module: its functions and global variables, and the types and attributes they share. */
#ifndef ASSAY_IR_MODULE_H
#define ASSAY_IR_MODULE_H

#include "optimizer/ir/attrs.h"
#include "optimizer/ir/type.h"
#include "optimizer/support/diagnostic.h"
#include "optimizer/support/hash.h"

typedef struct Func Func;

typedef uint32_t SymbolId;
enum { NO_SYMBOL = 0 };

typedef enum SymbolKind {
    SYMBOL_DELETED,
    SYMBOL_FUNCTION,
    SYMBOL_VARIABLE,
    SYMBOL_ALIAS, /* its `data` is one relocation, to what it names */
} SymbolKind;

typedef enum Linkage {
    LINKAGE_EXTERNAL,
    LINKAGE_INTERNAL,
    LINKAGE_PRIVATE,
    LINKAGE_AVAILABLE_EXTERNALLY,
    LINKAGE_LINKONCE,
    LINKAGE_LINKONCE_ODR,
    LINKAGE_WEAK,
    LINKAGE_WEAK_ODR,
    LINKAGE_COMMON,
    LINKAGE_APPENDING,
    LINKAGE_EXTERN_WEAK,
    LINKAGE_COUNT
} Linkage;

typedef uint32_t SymbolFlags;
enum {
    SYMBOL_CONSTANT = 1 << 0,
    SYMBOL_DSO_LOCAL = 1 << 1,
    SYMBOL_HIDDEN = 1 << 2,
    SYMBOL_PROTECTED = 1 << 3,
    SYMBOL_THREAD_LOCAL = 1 << 4,
    SYMBOL_UNNAMED_ADDR = 1 << 5,
    SYMBOL_LOCAL_UNNAMED_ADDR = 1 << 6,
    SYMBOL_EXTERNALLY_INITIALIZED = 1 << 7,
    /* The model in thread_local(...); with none it is general dynamic. */
    SYMBOL_LOCAL_DYNAMIC = 1 << 8,
    SYMBOL_INITIAL_EXEC = 1 << 9,
    SYMBOL_LOCAL_EXEC = 1 << 10,
    /* Has no word: the reader sets it where the SemanticInterposition flag applies. */
    SYMBOL_INTERPOSABLE = 1 << 11,
    SYMBOL_ASSEMBLY = 1 << 15, /* see assembly.h */
};

/* `size` bytes at `offset` hold the address of `symbol`, plus `addend`, less the address of
 * `minus` if there is one (as in the tables that llvm.load.relative reads). */
typedef struct DataRelocation {
    uint64_t offset;
    uint32_t size;
    SymbolId symbol;
    SymbolId minus;
    int64_t addend;
} DataRelocation;

typedef enum ByteState { BYTE_DEFINED, BYTE_UNDEF, BYTE_POISON } ByteState;

/* An initializer, flattened to type_size(type) bytes. Padding is zero. */
typedef struct Data {
    uint8_t *bytes;  /* NULL when all are zero */
    uint8_t *states; /* a ByteState each; NULL when all have the state `fill` */
    ByteState fill;
    uint32_t relocation_count;
    DataRelocation *relocations; /* by ascending offset; the bytes under them are zero */
} Data;

/* Everything that a symbol points to, but its body, lives in the module's arena. */
typedef struct Symbol {
    const char *name; /* without the @ */
    SymbolKind kind;
    Linkage linkage;
    SymbolFlags flags;
    Type type;              /* of the function, or of the variable's contents */
    uint64_t align;         /* 0 when unstated: see symbol_align */
    uint32_t address_space; /* of a variable */
    AttrsId attrs;
    uint32_t line;
    Func *body; /* NULL for a declaration */
    Data *data; /* NULL for a declaration */
    const char *section;
    SymbolId personality; /* of a function, or NO_SYMBOL */
    /* A symbol outside the subset has no body or data. `unsupported` names the feature
     * ("inline assembly"), and `verbatim` is the text that is printed in its place. */
    const char *unsupported;
    const char *verbatim;
    bool verbatim_defines;
} Symbol;

typedef enum Architecture { ARCH_UNSTATED, ARCH_X86_64, ARCH_AARCH64, ARCH_OTHER } Architecture;

struct Module {
    TypeTable types;
    Arena arena;
    const char *triple;      /* or NULL */
    const char *layout_text; /* or NULL, for LLVM's default */
    DataLayout layout;
    /* A feature that puts the whole module outside the subset ("big-endian layout"), or NULL.
     * Every definition is then unsupported too. */
    const char *unsupported;
    VEC(Symbol *) symbols;
    VEC(const AttrList *) attr_lists;
    VEC(const Metadata *) metadata;
    VEC(NamedMetadata) named_metadata;
    bool has_queries;     /* may have operations of SHAPE_QUERY */
    bool has_attachments; /* that module_strip may remove */
    bool has_alias_metadata;
    IdMap metadata_index;
    IdMap symbol_index;
    IdMap type_index;
    IdMap attrs_index;
};

Module *module_new(void);
/* A deep copy in which every id is unchanged. */
Module *module_clone(const Module *m);
void module_free(Module *m);

/* Gives `to` the module flags and other named metadata of `from`. */
void module_copy_named_metadata(Module *to, const Module *from);

/* Call before any derived type is made. */
bool module_set_layout(Module *m, const char *text, Diagnostic *error);

/* `t` is a pointer or a vector of them. */
static inline PointerLayout pointer_layout(const Module *m, Type t)
{
    return m->layout.pointers[type_address_space(type_scalar(m, t))];
}

/* Such a module can be checked and interpreted, but not optimized or compiled. */
#define NARROW_POINTERS "pointers or indices that are not 64 bits wide"
static inline bool module_is_narrow(const Module *m)
{
    return pointer_layout(m, TYPE_PTR).index_bits < 64;
}

/* Its pointers are laid out unlike those of space 0, than which they are never wider. */
static inline bool address_space_is_small(const Module *m, Type t)
{
    PointerLayout own = pointer_layout(m, t), usual = pointer_layout(m, TYPE_PTR);
    return own.bits != usual.bits || own.index_bits != usual.index_bits;
}

/* In every address space that they may mention. */
bool pointers_are_alike(const Module *a, const Module *b);

Architecture module_architecture(const Module *m);

/* The pointer stays valid as long as the module. */
static inline Symbol *module_symbol(const Module *m, SymbolId id)
{
    return m->symbols.items[id];
}

/* Valid for NO_ATTRS too, and likewise as long as the module. */
static inline const AttrList *attrs_get(const Module *m, AttrsId id)
{
    return id == NO_ATTRS ? &no_attrs : m->attr_lists.items[id - 1];
}

SymbolId module_find(const Module *m, const char *name);
SymbolId module_find_bytes(const Module *m, const char *name, size_t length);
/* Adds an external declaration. The name must be free. */
SymbolId module_add(Module *m, const char *name, SymbolKind kind, Type type);
/* The symbol of that name, first declared as a function of `type` if there is none. */
SymbolId module_declare(Module *m, const char *name, Type type);
/* The new name must be free. */
void module_rename(Module *m, SymbolId id, const char *name);
/* Nothing may refer to it any more. Ids are not reused. */
void module_delete(Module *m, SymbolId id);

#define EACH_SYMBOL(id, m) \
    for (SymbolId id = 1; id < (m)->symbols.count; id++) \
        if (module_symbol(m, id)->kind == SYMBOL_DELETED) { \
        } else

static inline bool symbol_is_local(const Symbol *symbol)
{
    return symbol->linkage == LINKAGE_INTERNAL || symbol->linkage == LINKAGE_PRIVATE;
}

/* Every reference from its own executable or library reaches the same definition, there. */
static inline bool symbol_is_dso_local(const Symbol *symbol)
{
    return symbol_is_local(symbol) ||
           (symbol->flags & (SYMBOL_DSO_LOCAL | SYMBOL_HIDDEN | SYMBOL_PROTECTED));
}

/* The linker may choose another definition, so nothing may be concluded from this one. */
bool symbol_is_interposable(const Symbol *symbol);
/* Where none is stated, what LLVM assumes. */
uint64_t symbol_align(const Module *m, const Symbol *symbol);

#endif
