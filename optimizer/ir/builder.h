/* Makes instructions at a position in a function. It builds exactly what it is told and folds
 * nothing: the reader, the generator and the reducer must not depend on the optimizer. */
#ifndef ASSAY_IR_BUILDER_H
#define ASSAY_IR_BUILDER_H

#include "optimizer/ir/constant.h"

typedef struct Builder {
    Func *f;
    Block block;
    Value before;  /* NO_VALUE for the end of the block */
    uint32_t line; /* given to each new instruction */
} Builder;

static inline Builder builder_at_end(Func *f, Block b)
{
    return (Builder){f, b, NO_VALUE, 0};
}

static inline Builder builder_before(Func *f, Value v)
{
    return (Builder){f, value_block(f, v), v, inst_at(f, v)->line};
}

/* The first place where `v` can be used: past any phis, or the entry for a leaf. */
Builder builder_after(Func *f, Value v);

Value build(Builder *b, Op op, Type type, const Value *operands, uint32_t count);
/* These three give the result the type of `x`. */
Value build_unary(Builder *b, Op op, Flags flags, Value x);
Value build_binary(Builder *b, Op op, Flags flags, Value x, Value y);
Value build_ternary(Builder *b, Op op, Value x, Value y, Value z);
Value build_overflow(Builder *b, Op op, Value x, Value y);
/* icmp or fcmp, according to the predicate. */
Value build_compare(Builder *b, Predicate predicate, Value x, Value y);
Value build_select(Builder *b, Value condition, Value if_true, Value if_false);
Value build_cast(Builder *b, Op op, Type to, Value x);
/* trunc, sext or zext as the widths require; `x` itself if they are equal. */
Value build_resize(Builder *b, Type to, Value x, bool is_signed);

Value build_extract_lane(Builder *b, Value vector, uint32_t lane);
Value build_insert_lane(Builder *b, Value vector, Value element, uint32_t lane);
/* A negative lane is poison. */
Value build_shuffle(Builder *b, Value x, Value y, const int32_t *lanes, uint32_t count);
Value build_splat(Builder *b, Type vector, Value element);
Value build_extract_field(Builder *b, Value aggregate, uint32_t index);
Value build_insert_field(Builder *b, Value aggregate, Value field, uint32_t index);

Value build_alloca(Builder *b, Type type, uint64_t align);
Value build_load(Builder *b, Type type, Value address, uint64_t align);
Value build_store(Builder *b, Value address, Value value, uint64_t align);
/* base + index * type_size(element) */
Value build_gep(Builder *b, Flags flags, Type element, Value base, Value index);
Value build_call(Builder *b, Type function, Value callee, const Value *arguments, uint32_t count);

/* The same operation as `v` of `from` (a function of the same module, or the builder's own) on
 * other operands. NULL leaves them all NO_VALUE. A terminator's edges are not copied. */
Value build_copy(Builder *b, const Func *from, Value v, const Value *operands);
/* The same, but in no block yet. */
Value inst_copy(Func *f, const Func *from, Value v, const Value *operands);

/* Goes first in `block`, with a NO_VALUE operand for each edge that enters so far. */
Value build_phi(Func *f, Block block, Type type);

/* Terminators. Each new edge leaves a NO_VALUE operand in its target's phis (see edge_add). */
Value build_jump(Builder *b, Block to);
Value build_branch(Builder *b, Value condition, Block if_true, Block if_false);
Value build_switch(Builder *b, Value selector, Block otherwise);
void switch_add_case(Func *f, Value v, Value constant, Block to);
Value build_ret(Builder *b, Value result); /* NO_VALUE for none */
Value build_unreachable(Builder *b);

#endif
