/* Builds a function, one path at a time, folding and sharing values as it goes.
 *
 * There is at most one open path, and instructions go at its end. A path ends by returning, by
 * leaving, by going back to a loop, or onto a list. Merging a list opens the next path.
 * A path that folding shows to be dead still counts, so the caller never needs to know.
 *
 * Operations mean what LLVM's do without flags: sums wrap, a shift by the width or more gives
 * poison, and division by zero is undefined. Errors go to the module: see assay.h. */
#ifndef ASSAY_BUILDER_H
#define ASSAY_BUILDER_H

#include "assay/assay.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct AssayBuilder AssayBuilder;
/* A value of the function being built; 0 is none. Shared values are equal. */
typedef uint32_t AssayValue;
/* Ended paths. Start it as 0, which is empty. */
typedef uint32_t AssayPaths;
typedef uint32_t AssayLoop;

typedef enum AssayType {
    ASSAY_VOID,
    ASSAY_I1,
    ASSAY_I8,
    ASSAY_I16,
    ASSAY_I32,
    ASSAY_I64,
    ASSAY_F32,
    ASSAY_F64,
    ASSAY_PTR,
} AssayType;

typedef enum AssayBinary {
    ASSAY_ADD, /* the first five take integers, as signed, or floats */
    ASSAY_SUB,
    ASSAY_MUL,
    ASSAY_DIV,
    ASSAY_REM,
    ASSAY_UDIV,
    ASSAY_UREM,
    ASSAY_AND,
    ASSAY_OR,
    ASSAY_XOR,
    ASSAY_SHL,
    ASSAY_LSHR,
    ASSAY_ASHR,
    ASSAY_MIN, /* these two take integers, as signed, or floats, of which a NaN loses */
    ASSAY_MAX,
    ASSAY_UMIN,
    ASSAY_UMAX,
    ASSAY_ROTL, /* by any count */
    ASSAY_ROTR,
    ASSAY_COPYSIGN, /* the rest take floats */
    ASSAY_POW,
    ASSAY_ATAN2,
} AssayBinary;

typedef enum AssayUnary {
    ASSAY_NEG, /* these two take integers, which wrap, or floats */
    ASSAY_ABS,
    ASSAY_COMPLEMENT,
    ASSAY_CLZ, /* these two give the width for zero */
    ASSAY_CTZ,
    ASSAY_POPCOUNT,
    ASSAY_BSWAP,
    ASSAY_SQRT, /* the rest take floats */
    ASSAY_FLOOR,
    ASSAY_CEIL,
    ASSAY_TRUNC,
    ASSAY_ROUND, /* a half away from zero */
    ASSAY_ROUND_EVEN,
    ASSAY_SIN,
    ASSAY_COS,
    ASSAY_TAN,
    ASSAY_EXP,
    ASSAY_EXP2,
    ASSAY_LOG,
    ASSAY_LOG2,
    ASSAY_LOG10,
} AssayUnary;

typedef enum AssayCompare {
    ASSAY_EQ, /* the first six take floats too; of these only ASSAY_NE holds for a NaN */
    ASSAY_NE,
    ASSAY_LT,
    ASSAY_LE,
    ASSAY_GT,
    ASSAY_GE,
    ASSAY_ULT,
    ASSAY_ULE,
    ASSAY_UGT,
    ASSAY_UGE,
} AssayCompare;

typedef enum AssayConversion {
    ASSAY_SIGNED,   /* between numbers, with integers as signed; floats saturate, and NaN gives 0 */
    ASSAY_UNSIGNED, /* the same, with integers as unsigned */
    ASSAY_BITS,     /* between any types of one width */
} AssayConversion;

/* Functions */

/* Opens the entry path. The builder belongs to the module and is never NULL. */
AssayBuilder *assay_define(AssayModule *module, const char *name, AssayType result,
                           const AssayType *parameters, uint32_t count);
AssayValue assay_parameter(AssayBuilder *b, uint32_t index);
/* Every path must have ended, and every list must have been merged. */
bool assay_finish(AssayBuilder *b);

/* Values */

AssayValue assay_int(AssayBuilder *b, AssayType type, int64_t value);
AssayValue assay_float(AssayBuilder *b, AssayType type, double value);
AssayValue assay_null(AssayBuilder *b);
/* The address of a function or variable of the module, or of a bound name. */
AssayValue assay_symbol(AssayBuilder *b, const char *name);
/* The address of a constant copy, with its NUL. */
AssayValue assay_string(AssayBuilder *b, const char *text);
/* Whether `value` is a constant, and if so its bits, zero-extended. */
bool assay_constant(AssayBuilder *b, AssayValue value, uint64_t *bits);

AssayValue assay_unary(AssayBuilder *b, AssayUnary op, AssayValue x);
AssayValue assay_binary(AssayBuilder *b, AssayBinary op, AssayValue x, AssayValue y);
/* x * y + z, rounded once. */
AssayValue assay_fma(AssayBuilder *b, AssayValue x, AssayValue y, AssayValue z);
/* A signed ASSAY_ADD, ASSAY_SUB or ASSAY_MUL. Returns the wrapped result. */
AssayValue assay_checked(AssayBuilder *b, AssayBinary op, AssayValue x, AssayValue y,
                         AssayValue *overflowed);
AssayValue assay_compare(AssayBuilder *b, AssayCompare op, AssayValue x, AssayValue y);
AssayValue assay_not(AssayBuilder *b, AssayValue condition);
AssayValue assay_select(AssayBuilder *b, AssayValue condition, AssayValue if_true,
                        AssayValue if_false);
AssayValue assay_convert(AssayBuilder *b, AssayConversion how, AssayType to, AssayValue x);

/* Memory and calls. Accesses may have any alignment. */

/* Memory that lasts until the function returns, aligned to 16 bytes. */
AssayValue assay_stack(AssayBuilder *b, uint32_t size);
/* base + index * stride */
AssayValue assay_element(AssayBuilder *b, AssayValue base, AssayValue index, uint32_t stride);
AssayValue assay_load(AssayBuilder *b, AssayType type, AssayValue base, int32_t offset);
void assay_store(AssayBuilder *b, AssayValue base, int32_t offset, AssayValue value);
/* As memmove and memset. `size` is an ASSAY_I64, and `byte` an ASSAY_I8. */
void assay_copy(AssayBuilder *b, AssayValue to, AssayValue from, AssayValue size);
void assay_fill(AssayBuilder *b, AssayValue to, AssayValue byte, AssayValue size);
/* By the C convention. Widen arguments below 32 bits first, since C extends them by their sign. */
AssayValue assay_call(AssayBuilder *b, AssayType result, const char *name,
                      const AssayValue *arguments, uint32_t count);
AssayValue assay_call_indirect(AssayBuilder *b, AssayType result, AssayValue function,
                               const AssayValue *arguments, uint32_t count);
/* The callee declares `fixed` parameters and then `...`, which takes no ASSAY_F32. */
AssayValue assay_call_variadic(AssayBuilder *b, AssayType result, const char *name,
                               const AssayValue *arguments, uint32_t count, uint32_t fixed);
AssayValue assay_call_variadic_indirect(AssayBuilder *b, AssayType result, AssayValue function,
                                        const AssayValue *arguments, uint32_t count,
                                        uint32_t fixed);

/* Paths */

void assay_end(AssayBuilder *b, AssayPaths *list);
/* Ends the path onto one list or the other. */
void assay_branch(AssayBuilder *b, AssayValue condition, AssayPaths *if_true, AssayPaths *if_false);
typedef struct AssayCase {
    int64_t value; /* cut to the selector's width; no two may be equal */
    AssayPaths *list;
} AssayCase;
/* Ends the path onto the list of the case that matches, or else onto `otherwise`. Lists may repeat,
 * and gain one path for each mention, in order. */
void assay_switch(AssayBuilder *b, AssayValue selector, const AssayCase *cases, uint32_t count,
                  AssayPaths *otherwise);
/* Ends the path onto the list if `condition` is false, and otherwise goes on. */
void assay_end_unless(AssayBuilder *b, AssayValue condition, AssayPaths *list);
/* Joins the list's paths into an open one, and empties it. An empty list has no effect. */
void assay_merge(AssayBuilder *b, AssayPaths *list);
/* For the merge that opened this path: input j comes from the jth path ended onto its list. */
AssayValue assay_phi(AssayBuilder *b, const AssayValue *inputs, uint32_t count);
/* `value` is 0 in a function without a result. */
void assay_return(AssayBuilder *b, AssayValue value);

/* Starts a loop, and replaces each of `values` by a phi that has it on entry. */
AssayLoop assay_loop(AssayBuilder *b, AssayValue *values, uint32_t count);
/* Ends the path by going back, with the phis' next values. A loop may have many such edges. */
void assay_repeat(AssayBuilder *b, AssayLoop loop, const AssayValue *values, uint32_t count);

/* Side exits: see assay_on_side_exit */

/* Goes on if `condition` is true, and otherwise leaves. The optimizer may take an exit earlier,
 * from another guard of the function, so each snapshot must say all that is needed to resume. */
void assay_guard(AssayBuilder *b, AssayValue condition, uint32_t exit, const AssayValue *snapshot,
                 uint32_t count);
/* Ends the path by leaving. */
void assay_leave(AssayBuilder *b, uint32_t exit, const AssayValue *snapshot, uint32_t count);

#ifdef __cplusplus
}
#endif

#endif
