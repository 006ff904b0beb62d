/* Making and reading constants. Each has one form, so equal constants have equal ids:
 *
 *   OP_CONST      an integer (zero above its width), a float's bits, or the null pointer
 *   OP_AGGREGATE  a vector, array or struct; its operands are the members
 *   OP_ZERO       an array or struct of zeros; a zero vector is an OP_AGGREGATE
 *   OP_UNDEF, OP_POISON  of any type; also an aggregate whose members all are
 *   OP_SYMBOL     the address of a function or global variable
 *
 * There are no constant expressions: the reader turns them into instructions. */
#ifndef ASSAY_IR_CONSTANT_H
#define ASSAY_IR_CONSTANT_H

#include "optimizer/ir/func.h"
#include "optimizer/support/bits.h"

/* Given a vector type, these five make a splat. */
Value const_int(Func *f, Type t, int64_t value);  /* sign-extended or truncated to fit */
Value const_bits(Func *f, Type t, uint64_t bits); /* zero-extended or truncated; floats too */
Value const_wide(Func *f, Type t, WideInt bits);
Value const_uint128(Func *f, Type t, Uint128 bits);
Value const_float(Func *f, Type t, double value);

Value const_zero(Func *f, Type t); /* of any type; null for a pointer */
Value const_undef(Func *f, Type t);
Value const_poison(Func *f, Type t);
Value const_symbol(Func *f, SymbolId symbol);
Value const_aggregate(Func *f, Type t, const Value *members);
/* `element` in every lane of `t`, or itself if `t` is scalar. */
Value const_splat(Func *f, Type t, Value element);
/* Member `index` of a constant vector, array or struct in any of its forms. */
Value const_member(Func *f, Value v, uint32_t index);
/* The constant `v` of `from`, a function of the same module, as a value of `f`. */
Value const_import(Func *f, const Func *from, Value v);

/* An OP_CONST integer of at most 64 bits. */
static inline bool value_is_word_const(const Func *f, Value v)
{
    return value_op(f, v) == OP_CONST && type_is_word(value_type(f, v));
}

/* These two need an OP_CONST of at most 64 bits. */
static inline uint64_t const_unsigned(const Func *f, Value v)
{
    return inst_at(f, v)->bits;
}

static inline int64_t const_signed(const Func *f, Value v)
{
    return sign_extend(inst_at(f, v)->bits, scalar_bits(value_type(f, v)));
}

/* An OP_CONST of any width. */
WideInt const_words(const Func *f, Value v);
/* An OP_CONST of a format that a double holds. */
double const_double(const Func *f, Value v);
/* All bits are zero, in any type. */
bool const_is_zero(const Func *f, Value v);
/* The OP_CONST that `v` is, or has in every lane; otherwise NO_VALUE. */
Value const_splat_element(const Func *f, Value v);

#endif
