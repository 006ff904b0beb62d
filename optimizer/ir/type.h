/* Types and their layout in memory. Types are interned in their module, so equal ids mean
 * equal types. A scalar's id is the same in every module, and the id of iN is N. */
#ifndef ASSAY_IR_TYPE_H
#define ASSAY_IR_TYPE_H

#include "optimizer/ir/float_format.h"
#include "optimizer/support/check.h"
#include "optimizer/support/memory.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct Module Module;

enum { MAX_INT_BITS = 1024, MAX_LANES = 1024, MAX_TYPE_DEPTH = 64, MAX_VALUE_MEMBERS = 1 << 16 };
enum { ADDRESS_SPACES = 512 };
#define MAX_TYPE_SIZE (UINT64_C(1) << 48)

typedef uint32_t Type;
enum {
    TYPE_VOID = 0,
    TYPE_I1 = 1,
    TYPE_I8 = 8,
    TYPE_I16 = 16,
    TYPE_I32 = 32,
    TYPE_I64 = 64,
    TYPE_I128 = 128,
    TYPE_FIRST_FLOAT = MAX_INT_BITS + 1,
#define FORMAT(name, ...) TYPE_##name = TYPE_FIRST_FLOAT + FORMAT_##name,
#include "optimizer/ir/float_formats.def"
#undef FORMAT
    TYPE_PTR, /* plus the address space */
    TYPE_FIRST_DERIVED = TYPE_PTR + ADDRESS_SPACES,
};

typedef enum TypeKind {
    KIND_VOID,
    KIND_INT,
    KIND_FLOAT,
    KIND_PTR,
    KIND_VECTOR,
    KIND_ARRAY,
    KIND_STRUCT,
    KIND_FUNCTION,
    KIND_FOREIGN, /* outside the subset (ppc_fp128, an opaque struct); no value has such a type */
} TypeKind;

typedef struct TypeInfo {
    TypeKind kind;
    bool packed;
    bool variadic;
    bool sized;
    uint8_t depth;
    Type element;            /* of a vector or array; a function's result */
    Type foreign;            /* the first foreign type that this is or holds, or TYPE_VOID */
    uint64_t count;          /* lanes, elements, fields or parameters */
    const Type *members;     /* fields or parameters */
    const uint64_t *offsets; /* of the fields */
    uint64_t size;           /* with tail padding; saturates at MAX_TYPE_SIZE */
    uint32_t align;
    uint32_t nested_members; /* of an array or struct, at every depth; saturates */
    const char *name;        /* of a named struct (else NULL); a foreign type's spelling */
} TypeInfo;

/* A Module starts with this, so that the hottest questions about types can be inline. */
typedef VEC(const TypeInfo *) TypeTable;

typedef struct PointerLayout {
    uint8_t bits; /* 0 for an address space that is not supported */
    uint8_t index_bits;
    uint8_t align;
} PointerLayout;

/* `target datalayout`, as far as it can vary here. Each entry is log2 of the ABI alignment. */
typedef struct DataLayout {
    uint8_t int_align[MAX_INT_BITS + 1];
    uint8_t float_align[FORMAT_COUNT];
    uint8_t aggregate_align;
    uint8_t vector64_align;
    uint8_t vector128_align;
    uint8_t preferred_int_align[MAX_INT_BITS + 1]; /* see type_preferred_align */
    uint8_t preferred_aggregate_align;
    PointerLayout pointers[ADDRESS_SPACES];
    bool has_other_spaces; /* the module may mention some address space but 0 */
} DataLayout;

static inline Type type_int(uint32_t bits)
{
    return bits;
}

/* These five are false for vectors; ask about type_scalar(m, t) to include them. */
static inline bool type_is_int(Type t)
{
    return t - 1 < MAX_INT_BITS;
}

static inline bool type_is_float(Type t)
{
    return t - TYPE_FIRST_FLOAT < FORMAT_COUNT;
}

static inline bool type_is_pointer(Type t)
{
    return t - TYPE_PTR < ADDRESS_SPACES;
}

static inline bool type_is_scalar(Type t)
{
    return t != TYPE_VOID && t < TYPE_FIRST_DERIVED;
}

static inline bool type_is_derived(Type t)
{
    return t >= TYPE_FIRST_DERIVED;
}

/* 0 for a type that is no pointer. */
static inline uint32_t type_address_space(Type t)
{
    return type_is_pointer(t) ? t - TYPE_PTR : 0;
}

/* An integer that fits one 64-bit word. */
static inline bool type_is_word(Type t)
{
    return t - 1 < 64;
}

static inline const FloatFormat *float_format(Type t)
{
    CHECK(type_is_float(t));
    return &float_formats[t - TYPE_FIRST_FLOAT];
}

static inline Type type_of_format(const FloatFormat *format)
{
    return TYPE_FIRST_FLOAT + (Type)(format - float_formats);
}

/* Float or double: the formats in which every host and target computes. */
static inline bool type_is_native_float(Type t)
{
    return t == TYPE_FLOAT || t == TYPE_DOUBLE;
}

static inline bool type_is_long_double(Type t)
{
    return t == TYPE_X86_FP80 || t == TYPE_FP128;
}

/* For code that knows the native formats alone. Any other type is a broken invariant. */
static inline bool native_float_is_single(Type t)
{
    CHECK(type_is_native_float(t));
    return t == TYPE_FLOAT;
}

/* A pointer's value is held in 64 bits, whatever the layout; type_bits gives its real width. */
static inline uint32_t scalar_bits(Type t)
{
    return t <= MAX_INT_BITS ? t : type_is_float(t) ? float_formats[t - TYPE_FIRST_FLOAT].bits : 64;
}

Type type_vector(Module *m, Type element, uint32_t lanes);
Type type_array(Module *m, Type element, uint64_t count);
/* `name` is NULL for a literal struct. */
Type type_struct(Module *m, const char *name, const Type *fields, uint32_t count, bool packed);
Type type_function(Module *m, Type result, const Type *parameters, uint32_t count, bool variadic);
/* An `align` of 0 makes it unsized. */
Type type_foreign(Module *m, const char *spelling, uint64_t size, uint32_t align);
/* `t` of module `from`, as a type of `m`. */
Type type_import(Module *m, const Module *from, Type t);
/* Whether `x` of `a` and `y` of `b` have the same structure and layout, whatever their names. */
bool types_equal(const Module *a, Type x, const Module *b, Type y);

/* For derived types only. The pointer stays valid as long as the module. */
static inline const TypeInfo *type_info(const Module *m, Type t)
{
    return ((const TypeTable *)(const void *)m)->items[t - TYPE_FIRST_DERIVED];
}

static inline TypeKind type_kind(const Module *m, Type t)
{
    if (type_is_derived(t))
        return type_info(m, t)->kind;
    if (type_is_int(t))
        return KIND_INT;
    return t == TYPE_VOID ? KIND_VOID : type_is_pointer(t) ? KIND_PTR : KIND_FLOAT;
}

static inline bool type_is_vector(const Module *m, Type t)
{
    return type_is_derived(t) && type_info(m, t)->kind == KIND_VECTOR;
}

/* a struct or an array */
static inline bool type_is_aggregate(const Module *m, Type t)
{
    TypeKind kind = type_kind(m, t);
    return kind == KIND_STRUCT || kind == KIND_ARRAY;
}

/* A vector's element type and lane count; for anything else, itself and 1. */
static inline Type type_scalar(const Module *m, Type t)
{
    return type_is_vector(m, t) ? type_info(m, t)->element : t;
}

static inline uint32_t type_lanes(const Module *m, Type t)
{
    return type_is_vector(m, t) ? (uint32_t)type_info(m, t)->count : 1;
}

static inline bool type_is_sized(const Module *m, Type t)
{
    return type_is_derived(t) ? type_info(m, t)->sized : t != TYPE_VOID;
}

/* `scalar`, in as many lanes as `shape` has if that is a vector. */
Type type_with_scalar(Module *m, Type shape, Type scalar);
/* Member `index` of a vector, array or struct, and its byte offset (not for vectors). */
Type type_member(const Module *m, Type t, uint64_t index);
uint64_t type_member_offset(const Module *m, Type t, uint64_t index);

/* Whether it is or holds a pointer into an address space other than 0. */
bool type_has_other_space(const Module *m, Type t);

uint32_t type_bits(const Module *m, Type t);       /* of a scalar or a whole vector */
uint64_t type_store_size(const Module *m, Type t); /* the bytes that a store writes */
uint64_t type_size(const Module *m, Type t);       /* the stride in an array */
uint32_t type_align(const Module *m, Type t);
/* What LLVM gives an object that states no alignment, and then relies on. */
uint32_t type_preferred_align(const Module *m, Type t);

#endif
