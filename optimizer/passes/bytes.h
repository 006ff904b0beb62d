/* Builds the values and addresses that stand for parts of a memory access. */
#ifndef ASSAY_PASSES_BYTES_H
#define ASSAY_PASSES_BYTES_H

#include "optimizer/ir/builder.h"

/* The scalar `v` as another scalar type of the same size. */
Value build_reinterpret(Builder *b, Type to, Value v);
/* What a load of the scalar `type` reads `offset` bytes into the stored scalar `v`. Both fill
 * whole bytes. */
Value build_bytes_of(Builder *b, Type type, Value v, uint32_t offset);
/* What a load of the scalar `type` reads from bytes that all hold the i8 `byte`. */
Value build_repeated_byte(Builder *b, Type type, Value byte);

/* An address, and what its alignment is known to be. */
typedef struct Place {
    Value address;
    uint64_t align;
} Place;

/* Where operand `index` of a load, store, memset, memcpy or memmove points. */
Place place_of_operand(const Func *f, Value v, uint32_t index);
/* `offset` bytes further on in the same object. */
Place build_place_after(Builder *b, Place place, uint64_t offset);
/* `op` is memcpy or memmove. */
Value build_memory_copy(Builder *b, Op op, Place to, Place from, uint64_t size);
Value build_memory_set(Builder *b, Place to, Value byte, uint64_t size);

#endif
