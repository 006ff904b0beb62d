/* What the files of idioms share. */
#ifndef ASSAY_GENERATE_IDIOMS_H
#define ASSAY_GENERATE_IDIOMS_H

#include "fuzz/generate/generator.h"

/* idioms.c. Each adds flags where they may be risked. */
Value idiom_binary(Generator *g, Op op, Value x, Value y);
Value idiom_compare(Generator *g, Value x, Value y);
/* The arms may be swapped. */
Value idiom_select(Generator *g, Value test, Value one, Value other);
/* One that is defined for all operands of type `t`. */
Op some_total_op(Generator *g, Type t);
/* `x` under one operation with a constant. */
Value nudged(Generator *g, Value x);
Value perhaps_nudged(Generator *g, Value x);
/* A test of `x`, against a constant or `other`. */
Value test_of(Generator *g, Value x, Value other);

/* logic.c; `x` and `y` have one type */
Value two_tests(Generator *g, Value x, Value y);
Value boolean_formula(Generator *g, Value x, Value y);
Value special_case(Generator *g, Value x, Value y);
Value near_twins(Generator *g, Value x, Value y);

/* lanes.c; `x` and `y` are vectors */
Value across_shuffles(Generator *g, Value x, Value y);
Value lane_by_lane(Generator *g, Value x, Value y);

#endif
