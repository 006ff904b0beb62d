/* What the legalizer's files share.
 *
 * To lower an instruction is to emit others ahead of it and return the value that replaces it.
 * Each new instruction is lowered in its turn as it is emitted, so an expansion may be written
 * once, in any type, and what it gets back is always final.
 *
 * A value of an illegal type stands as an OP_JOIN, in no block, of its pieces. Pieces are one step
 * simpler (see Form) and may be joins themselves. */
#ifndef ASSAY_BACKEND_LEGALIZE_LOWERING_H
#define ASSAY_BACKEND_LEGALIZE_LOWERING_H

#include "optimizer/backend/legalize/legalize.h"
#include "optimizer/ir/builder.h"
#include "optimizer/ir/inst.h"
#include "optimizer/rules/fold.h"

enum { WORD_BITS = 64, MAX_WORDS = MAX_INT_BITS / WORD_BITS, VECTOR_BITS = 128 };

typedef enum Form {
    FORM_LEGAL,     /* its own only piece */
    FORM_PADDED,    /* an odd integer: one wider integer, whose upper bits mean nothing */
    FORM_WORDS,     /* i128, i192 and so on: i64s, the lowest first */
    FORM_BITS,      /* another float: an integer of its bits, or for fp128 two in a vector */
    FORM_MASK,      /* a vector of i1: one vector of 0 and -1, with lanes of any legal width */
    FORM_REGISTERS, /* a vector with legal lanes: legal vectors, the last perhaps not full */
    FORM_LANES,     /* any other vector: its lanes */
    FORM_MEMBERS,   /* a struct or array: its members */
} Form;

typedef struct Legalizer {
    Func *f;
    Module *m;
    const LegalTarget *target;
    Arena arena;
    Builder at;
    bool deferring; /* while control flow is reshaped, what is emitted is not yet lowered */
    IdList joins;
    Value result_address;
    Value x87_slot;
    Value snapshot; /* the one buffer of all side exits */
} Legalizer;

/* dispatch.c */

/* The target can take `v` as it is. */
bool legal_as_it_is(Legalizer *z, Value v);
/* Returns what replaces `v` (NO_VALUE if it has no result), or `v` if it stays. */
Value legal_lower(Legalizer *z, Value v);

/* emit.c */

Value legal_emit(Legalizer *z, FoldOperation operation, const Value *operands, uint32_t count);
/* Emits what the target must select, without lowering it. */
Value legal_emit_final(Legalizer *z, FoldOperation operation, const Value *operands,
                       uint32_t count);
/* The same if the target accepts it; otherwise emits nothing and returns NO_VALUE. */
Value legal_offer(Legalizer *z, FoldOperation operation, const Value *operands, uint32_t count);
/* Lowers an instruction that was just built at `z->at`. */
Value legal_finish(Legalizer *z, Value v);
/* Where the entry block's own instructions start, after the parts of the arguments. */
Builder legal_entry(Legalizer *z);
Value legal_stack_slot(Legalizer *z, Type t);

/* pieces.c */

Form legal_form(const Module *m, Type t);
uint32_t legal_piece_count(const Module *m, Type t);
Type legal_piece_type(Module *m, Type t, uint32_t index);
Value legal_piece(Legalizer *z, Value x, uint32_t index);
Value legal_join(Legalizer *z, Type t, const Value *pieces);
/* The width that the lanes of mask `x` have now, and `x` as integer lanes of any width. */
uint32_t legal_mask_bits(Legalizer *z, Value x);
Value legal_mask_lanes(Legalizer *z, Value x, uint32_t bits);
/* `x` with every mask in it at the width that legal_piece_type gives. */
Value legal_canonical(Legalizer *z, Value x);
Value legal_lower_piecewise(Legalizer *z, Value v);
Value legal_lower_field(Legalizer *z, Value v);

/* integers.c: operations on integers, or vectors of them, from simpler ones of the same type.
 * NO_VALUE if the operation is itself one of the simplest. */

Value legal_expand_integer(Legalizer *z, Value v);
/* Computes `v` in lanes of `wider`. NO_VALUE if a wider type does not help. */
Value legal_promote(Legalizer *z, Value v, Type wider);

/* words.c */

/* trunc, zext or sext from or to an illegal scalar. */
Value legal_lower_resize(Legalizer *z, Op op, Type to, Value x);
/* NO_VALUE if the operation is better expanded than done word by word. */
Value legal_lower_words(Legalizer *z, Value v);

/* divide.c */

/* NO_VALUE unless the divisor is a constant that multiplying or shifting can replace. */
Value legal_divide_by_constant(Legalizer *z, Value v);
/* Replaces a division of more than 64 bits by blocks that only ever divide by one word.
 * Returns false if it already does. */
bool legal_reshape_division(Legalizer *z, Value v);
Value legal_divide_by_word(Legalizer *z, Value v);

/* floats.c */

/* From other operations of the same shape; NO_VALUE if that cannot be done. */
Value legal_expand_float(Legalizer *z, Value v);
/* Any scalar operation or conversion that involves a float. */
Value legal_lower_float(Legalizer *z, Value v);

/* long_double.c */

/* What the target lacks for the floats that `v` takes and gives, or NULL. */
const char *legal_unsupported_floats(Legalizer *z, Value v);
/* NO_VALUE if `v` is lowered as for any other float. */
Value legal_lower_long_double(Legalizer *z, Value v);
/* The x87's stack, which converts from and to float, double and i64. */
void legal_x87_push(Legalizer *z, Value x);
Value legal_x87_pop(Legalizer *z, Type t);

/* lanes.c */

Value legal_lane(Legalizer *z, Value x, uint32_t lane);
Value legal_from_lanes(Legalizer *z, Type t, const Value *lanes);
Value legal_splat(Legalizer *z, Type t, Value element);
Value legal_scalarize(Legalizer *z, Value v);
/* extractelement, insertelement, shufflevector and the reductions. */
Value legal_lower_across_lanes(Legalizer *z, Value v);

/* vectors.c */

Value legal_lower_vector(Legalizer *z, Value v);

/* memory.c */

Value legal_load(Legalizer *z, Type t, Value address, uint64_t align, Flags flags);
void legal_store(Legalizer *z, Value address, Value x, uint64_t align, Flags flags);
Value legal_lower_bitcast(Legalizer *z, Type to, Value x);
Value legal_lower_gep(Legalizer *z, Value v);
/* Replaces a long memcpy.inline or memset.inline by loops. False for any other. */
bool legal_reshape_bulk_memory(Legalizer *z, Value v);
/* memcpy, memmove, memset and va_copy. */
void legal_lower_bulk_memory(Legalizer *z, Value v);

/* assembly.c, masked.c and simd.c */

Value legal_lower_masked(Legalizer *z, Value v);
Value legal_lower_permutation(Legalizer *z, Value v);
Value legal_lower_assembly(Legalizer *z, Value v);
Value legal_lower_simd(Legalizer *z, Value v);

/* atomics.c */

bool legal_atomic_as_it_is(Legalizer *z, Value v);
/* Replaces an atomicrmw, or a store that is too long, by simpler atomics. False if it stays. */
bool legal_reshape_atomic(Legalizer *z, Value v);
Value legal_lower_atomic(Legalizer *z, Value v);

/* calls.c */

void legal_split_arguments(Legalizer *z);
/* The join of new OP_PARTs of `bundle`. */
Value legal_split_bundle(Legalizer *z, Value bundle);
/* Keeps a copy of `v`, whose type is illegal, and returns the join of its OP_PARTs. */
Value legal_keep_bundle(Legalizer *z, Value v);
Value legal_lower_call(Legalizer *z, Value v);
Value legal_lower_ret(Legalizer *z, Value v);
Value legal_call_library(Legalizer *z, const char *name, Type result, const Value *arguments,
                         uint32_t count);
void legal_reshape_guard(Legalizer *z, Value v);
void legal_lower_deoptimize(Legalizer *z, Value v);

/* Shorthand. Constants take the type of the other operand, and are splats in a vector. */

static inline Type type_of(const Legalizer *z, Value x)
{
    return value_type(z->f, x);
}

static inline uint32_t lane_bits(const Legalizer *z, Type t)
{
    return scalar_bits(type_scalar(z->m, t));
}

/* Integers of `bits`, in as many lanes as `shape` has. */
static inline Type integers_like(Legalizer *z, Type shape, uint32_t bits)
{
    return type_with_scalar(z->m, shape, type_int(bits));
}

static inline Value number(Legalizer *z, Value like, int64_t value)
{
    return const_int(z->f, type_of(z, like), value);
}

static inline Value cast(Legalizer *z, Op op, Type to, Value x)
{
    return type_of(z, x) == to ? x : legal_emit(z, (FoldOperation){op, to}, &x, 1);
}

static inline Value resize(Legalizer *z, Type to, Value x, bool is_signed)
{
    bool narrows = lane_bits(z, to) < lane_bits(z, type_of(z, x));
    return cast(z, narrows ? OP_TRUNC : is_signed ? OP_SEXT : OP_ZEXT, to, x);
}

static inline Value unary(Legalizer *z, Op op, Value x)
{
    return legal_emit(z, (FoldOperation){op, type_of(z, x)}, &x, 1);
}

static inline Value binary(Legalizer *z, Op op, Value x, Value y)
{
    return legal_emit(z, (FoldOperation){op, type_of(z, x)}, (Value[]){x, y}, 2);
}

static inline Value binary_with(Legalizer *z, Op op, Value x, int64_t y)
{
    return binary(z, op, x, number(z, x, y));
}

static inline Value negated(Legalizer *z, Value x)
{
    return binary(z, OP_SUB, number(z, x, 0), x);
}

static inline Value inverted(Legalizer *z, Value x)
{
    return binary_with(z, OP_XOR, x, -1);
}

static inline Value compare(Legalizer *z, Predicate predicate, Value x, Value y)
{
    FoldOperation operation = {predicate_is_integer(predicate) ? OP_ICMP : OP_FCMP,
                               integers_like(z, type_of(z, x), 1), .predicate = predicate};
    return legal_emit(z, operation, (Value[]){x, y}, 2);
}

static inline Value compare_with(Legalizer *z, Predicate predicate, Value x, int64_t y)
{
    return compare(z, predicate, x, number(z, x, y));
}

static inline Value choose(Legalizer *z, Value condition, Value if_true, Value if_false)
{
    return legal_emit(z, (FoldOperation){OP_SELECT, type_of(z, if_true)},
                      (Value[]){condition, if_true, if_false}, 3);
}

/* The constant of type `t` with only bit `bit` set, or with every bit below it set. */
Value legal_single_bit(Legalizer *z, Type t, uint32_t bit);
Value legal_bits_below(Legalizer *z, Type t, uint32_t bit);

static inline Value *new_values(Legalizer *z, size_t count)
{
    return ARENA_ARRAY(&z->arena, Value, count);
}

#endif
