/* A run-time value as it crosses the interpreter's boundary: flattened to its scalars, so that
 * it means the same in every module. Vectors, arrays and structs list their members in order. */
#ifndef ASSAY_INTERP_VALUES_DATUM_H
#define ASSAY_INTERP_VALUES_DATUM_H

#include "optimizer/ir/module.h"

/* A value of more scalars than this is outside the subset. */
enum { MAX_SCALARS = 1 << 16 };

typedef struct Scalar {
    Type type; /* an integer, float or pointer type */
    bool poison;
    /* A pointer's object: its index in RunInput.objects plus one, or 0 for any other.
     * In a RunInput, `bits` is then the offset in that object; in an Outcome, the address. */
    uint32_t object;
    WideInt bits;  /* zero above the width and under `undef` */
    WideInt undef; /* the bits that are undef */
} Scalar;

typedef struct Datum {
    uint32_t count; /* 0 for void */
    Scalar *scalars;
} Datum;

/* A defined scalar. `bits` is truncated to fit. */
Scalar scalar_of(Type type, uint64_t bits);
/* Neither poison nor undef in any bit. */
bool scalar_is_defined(const Scalar *scalar);

/* Saturates at MAX_SCALARS + 1. */
uint32_t type_scalar_count(const Module *m, Type t);
/* Zeros of type `t`, each scalar with its type set. */
Datum datum_new(Arena *arena, const Module *m, Type t);
Datum datum_copy(Arena *arena, Datum datum);

/* Appends "i8 -1", "i8 poison" or "<i32 1, i32 undef>". */
void datum_describe(Text *out, Datum datum);
/* The same, but `name_pointer` may write a defined pointer its own way and return true. */
typedef bool PointerNamer(Text *out, const Scalar *pointer, const void *context);
void datum_describe_in(Text *out, Datum datum, PointerNamer *name_pointer, const void *context);

/* "@name+8", or for an object with no name "object1+8". */
void place_describe(Text *out, const char *global, uint32_t number, uint64_t offset);

/* Memory is a pair of byte arrays, `bytes` and `undef`. A set bit of `undef` marks that bit undef
 * (and it is then clear in `bytes`), except that a byte of all ones in both is poison. */
enum { POISON_BYTE = 0xff };

static inline bool byte_is_poison(uint8_t byte, uint8_t undef)
{
    return (byte & undef) == POISON_BYTE;
}

/* The first bytes in hexadecimal. Either array may be NULL for zeros. */
void bytes_describe(Text *out, const uint8_t *bytes, const uint8_t *undef, uint64_t size);

#endif
