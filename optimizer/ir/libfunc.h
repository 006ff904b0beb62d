/* The interfaces of the C library's functions, from the table in libfunc.def: each one's type, the
 * memory that it may touch, errno included, and the operation that computes the same result. */
#ifndef ASSAY_IR_LIBFUNC_H
#define ASSAY_IR_LIBFUNC_H

#include "optimizer/ir/func.h"

typedef enum LibFunc {
    NO_LIBFUNC,
#define LIBFUNC(name, ...) LIB_##name,
#include "optimizer/ir/libfunc.def"
#undef LIBFUNC
    LIBFUNC_COUNT
} LibFunc;

/* A result or a parameter, on our LP64 targets. */
typedef enum CType {
    C_VOID,
    C_INT,
    C_LONG, /* also long long and size_t */
    C_FLOAT,
    C_DOUBLE,
    C_REAL, /* float under LIBFUNC_SINGLE, else double */
    C_PTR,
    C_REF, /* a pointer that the function does not capture */
    C_NEW, /* a pointer to a new heap block */
} CType;

typedef uint16_t LibFuncTraits;
enum {
    LIBFUNC_VARIADIC = 1 << 0,
    LIBFUNC_NORETURN = 1 << 1,
    LIBFUNC_CALLS_BACK = 1 << 2, /* into the program, which may do anything */
    LIBFUNC_SIGN_ONLY =
        1 << 3, /* only the sign of its result is specified; for bcmp, not even that */
    LIBFUNC_APPROXIMATE = 1 << 4, /* another library may give other last bits */
    LIBFUNC_SINGLE = 1 << 5,
    /* A block must be freed by the family that allocated it. C's has none of these bits. */
    LIBFUNC_OBJECTS = 1 << 6, /* operators new and delete */
    LIBFUNC_ARRAYS = 1 << 7,  /* new[] and delete[] */
    LIBFUNC_RUST = 1 << 8,
    LIBFUNC_FAMILIES = LIBFUNC_OBJECTS | LIBFUNC_ARRAYS | LIBFUNC_RUST,
    LIBFUNC_SIZED = 1 << 9,   /* it is told the size of the block that it frees */
    LIBFUNC_THROWS = 1 << 10, /* rather than return null */
};

enum { MAX_LIBFUNC_PARAMETERS = 6 };

typedef struct LibFuncInfo {
    const char *name;
    uint8_t result;                                 /* a CType */
    uint8_t parameters[MAX_LIBFUNC_PARAMETERS + 1]; /* the fixed ones, then C_VOID */
    uint8_t memory;                                 /* the MEMORY_ accesses that it may make */
    LibFuncTraits traits;
    /* Gives the same result but leaves errno alone; or OP_DELETED. OP_ABS has FLAG_EDGE_POISON,
     * and the functions behind the memory operations return their first argument. */
    Op op;
} LibFuncInfo;

extern const LibFuncInfo libfunc_table[LIBFUNC_COUNT];

static inline const char *libfunc_name(LibFunc function)
{
    return libfunc_table[function].name;
}

static inline bool libfunc_has(LibFunc function, LibFuncTraits traits)
{
    return (libfunc_table[function].traits & traits) != 0;
}

static inline bool libfunc_sets_errno(LibFunc function)
{
    return (libfunc_table[function].memory & MEMORY_WRITE_ERRNO) != 0;
}

static inline LibFuncTraits libfunc_family(LibFunc function)
{
    return libfunc_table[function].traits & LIBFUNC_FAMILIES;
}

/* By name alone. */
LibFunc libfunc_find(const char *name);
/* NAME for __NAME_chk, and otherwise the function itself. */
LibFunc libfunc_unfortified(LibFunc function);
Type libfunc_result_type(LibFunc function);
uint32_t libfunc_parameter_count(LibFunc function);
/* TYPE_VOID past the last fixed parameter. */
Type libfunc_parameter_type(LibFunc function, uint32_t index);
Type libfunc_type(Module *m, LibFunc function);
bool libfunc_has_type(const Module *m, LibFunc function, Type type);
/* It means the same whatever the widths of int, long and pointers. */
bool libfunc_is_portable(LibFunc function);

/* No call in `f` may be taken for the library's, and none added: clang's -fno-builtin. */
bool func_forbids_builtins(const Func *f);
/* `symbol` declares the function with its standard type, and is not `nobuiltin`. */
bool libfunc_is_declared_by(const Module *m, LibFunc function, const Symbol *symbol);
/* The function that `v` calls, if it is a direct call of such a declaration, with the same type,
 * and is not `nobuiltin` itself. A `builtin` call overrides the declaration's `nobuiltin`. */
LibFunc libfunc_called(const Func *f, Value v);

#endif
