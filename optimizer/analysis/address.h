/* The arithmetic of addresses, apart from what they point into. */
#ifndef ASSAY_ANALYSIS_ADDRESS_H
#define ASSAY_ANALYSIS_ADDRESS_H

#include "optimizer/analysis/alias.h"

/* `v` is a pointer into the same object as its operand 0. */
static inline bool is_pointer_step(const Func *f, Value v)
{
    return (value_op(f, v) == OP_GEP || value_op(f, v) == OP_BITCAST) &&
           value_type(f, v) == TYPE_PTR && value_type(f, operand(f, v, 0)) == TYPE_PTR;
}

/* As alias_location, but `object` is just the base. */
Location address_decompose(const Func *f, Value address, uint64_t size);
/* False if there is no room for it. */
bool location_add_term(const Func *f, Location *location, AddressTerm term);
/* All of `part` lies in `whole`, from byte `*start` on. */
bool location_covers(const Location *whole, const Location *part, uint64_t *start);
/* Equal for locations at distance 0. */
uint64_t location_hash(const Location *location);

#endif
