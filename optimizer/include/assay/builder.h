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
} AssayBinary;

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
/* The address of a function of the module, or of a bound name. */
AssayValue assay_symbol(AssayBuilder *b, const char *name);
/* Whether `value` is a constant, and if so its bits, zero-extended. */
bool assay_constant(AssayBuilder *b, AssayValue value, uint64_t *bits);

AssayValue assay_binary(AssayBuilder *b, AssayBinary op, AssayValue x, AssayValue y);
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
/* By the C convention. Widen arguments below 32 bits first, since C extends them by their sign. */
AssayValue assay_call(AssayBuilder *b, AssayType result, const char *name,
                      const AssayValue *arguments, uint32_t count);
AssayValue assay_call_indirect(AssayBuilder *b, AssayType result, AssayValue function,
                               const AssayValue *arguments, uint32_t count);

/* Paths */

void assay_end(AssayBuilder *b, AssayPaths *list);
/* Ends the path onto one list or the other. */
void assay_branch(AssayBuilder *b, AssayValue condition, AssayPaths *if_true, AssayPaths *if_false);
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
