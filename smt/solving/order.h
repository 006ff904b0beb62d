/* The order in which a SAT solver decides its variables: those in the latest conflicts first. */
#ifndef ASSAY_SMT_SOLVING_ORDER_H
#define ASSAY_SMT_SOLVING_ORDER_H

#include "optimizer/support/memory.h"

#include <stdbool.h>

/* A zeroed one is empty. */
typedef struct Order {
    VEC(double) activities;
    IdList places; /* in the heap, plus one; 0 if it is not there */
    IdList heap;
    double increment;
    bool newest_first;
} Order;

void order_add_variable(Order *order);
/* Makes it a candidate again. */
void order_restore(Order *order, uint32_t variable);
void order_bump(Order *order, uint32_t variable);
void order_decay(Order *order);
/* Forgets the conflicts, and starts from the other end of the circuit. A search that began with the
 * inputs may never leave them, and then learns nothing about the carries between their bits. */
void order_turn(Order *order);
/* The heap is not empty. */
uint32_t order_take(Order *order);
void order_free(Order *order);

#endif
