/* Cuts the allocas that are only accessed at constant offsets into slices, so that every access
 * covers whole slices, and decides which slices can be variables. */
#ifndef ASSAY_PASSES_SROA_SLICES_H
#define ASSAY_PASSES_SROA_SLICES_H

#include "optimizer/ir/inst.h"

/* The bytes of all those allocas are numbered in one sequence, from 1. */
typedef uint32_t Byte;
enum { NO_BYTE = 0 };

typedef struct SlicedAlloca {
    Value alloca;
    Byte start;
    Byte end;
} SlicedAlloca;

typedef struct Slice {
    uint32_t size;
    Type type;      /* TYPE_VOID if it stays in memory */
    Value variable; /* for the rewriter: the alloca that takes its place */
} Slice;

typedef struct Slices {
    VEC(SlicedAlloca) allocas;
    IdList accesses; /* loads, stores, copies, fills and lifetime markers, each once */
    IdList pointers; /* derived from the allocas; each comes after its operand */
    IdMap byte_of;   /* from those pointers and the allocas */
    Slice *at;       /* by Byte; meaningful where a slice starts */
} Slices;

/* False if no alloca qualifies. */
bool slices_find(Slices *slices, const Func *f, Arena *arena);

/* Member `index` of a vector, array or struct that lies in memory. */
uint32_t slices_member_offset(const Module *m, Type t, uint32_t index);

#endif
