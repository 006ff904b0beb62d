/* What is done with a pointer and with those derived from it, within a function or, for the
 * address of a global, within the module. */
#ifndef ASSAY_ANALYSIS_POINTER_USAGE_H
#define ASSAY_ANALYSIS_POINTER_USAGE_H

#include "optimizer/ir/alias_metadata.h"
#include "optimizer/ir/inst.h"

typedef uint8_t PointerUsage;
enum {
    USAGE_READ = 1 << 0,
    USAGE_WRITTEN = 1 << 1,
    USAGE_COMPARED = 1 << 2,
    USAGE_LENT = 1 << 3,    /* to a callee that keeps no copy */
    USAGE_MERGED = 1 << 4,  /* with other pointers, by a phi or select */
    USAGE_ESCAPES = 1 << 5, /* anything at all may be done with it */
    USAGE_ANY = (1 << 6) - 1,
};

/* `v` is an argument or an instruction. */
PointerUsage pointer_usage(const Func *f, Value v);

/* A set of global variables. Several share each bit. */
typedef uint64_t GlobalSet;

static inline GlobalSet global_set_of(SymbolId id)
{
    return UINT64_C(1) << (id % 64);
}

typedef struct SymbolUsage {
    PointerUsage usage;
    uint32_t calls; /* direct calls of the right type; any other use of a function escapes */
    /* The confined variables that a call to this function cannot read, and cannot write. */
    GlobalSet never_reads;
    GlobalSet never_writes;
} SymbolUsage;

/* A zeroed one is empty. No pass lets a confined variable escape, so a survey stays true. */
typedef struct GlobalUsage {
    VEC(SymbolUsage) symbols;
    VEC(TypeTag) tags; /* those that have been asked about; an unreadable one has no steps */
    IdMap tag_numbers;
    bool relied_on; /* set by whoever draws a conclusion that one function does not support */
} GlobalUsage;

/* Fills in `usage` and `calls` for each symbol. It empties the sets, which say nothing of a
 * variable that has only now become confined. */
void global_usage_survey(GlobalUsage *usage, const Module *m);
void global_usage_free(GlobalUsage *usage);

/* Only loads, stores and copies that name the variable can reach it. `usage` may be NULL. */
static inline bool global_is_confined(const GlobalUsage *usage, SymbolId id)
{
    return usage && id < usage->symbols.count &&
           !(usage->symbols.items[id].usage & (USAGE_ESCAPES | USAGE_LENT));
}

/* What the call site or the callee says about the argument that is operand `index`. */
AttrBits call_argument_bits(const Func *f, Value call, uint32_t index);

#endif
