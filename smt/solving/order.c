#include "smt/solving/order.h"

#define DECAY 0.92
#define RESCALE_AT 1e100

/* Among equals the oldest goes first, so that inputs are decided and gates follow from them. That
 * finds models quickly, but see order_turn. */
static bool precedes(const Order *order, uint32_t a, uint32_t b)
{
    const double *activities = order->activities.items;
    return activities[a] > activities[b] ||
           (activities[a] == activities[b] && (a < b) != order->newest_first);
}

static void place(Order *order, uint32_t variable, uint32_t at)
{
    order->heap.items[at] = variable;
    order->places.items[variable] = at + 1;
}

static void raise_from(Order *order, uint32_t variable, uint32_t at)
{
    for (; at && precedes(order, variable, order->heap.items[(at - 1) / 2]); at = (at - 1) / 2)
        place(order, order->heap.items[(at - 1) / 2], at);
    place(order, variable, at);
}

void order_add_variable(Order *order)
{
    if (!order->activities.count)
        order->increment = 1;
    VEC_PUSH(&order->activities, 0);
    VEC_PUSH(&order->places, 0);
    order_restore(order, order->places.count - 1);
}

void order_restore(Order *order, uint32_t variable)
{
    if (order->places.items[variable])
        return;
    VEC_PUSH(&order->heap, variable);
    raise_from(order, variable, order->heap.count - 1);
}

void order_bump(Order *order, uint32_t variable)
{
    order->activities.items[variable] += order->increment;
    if (order->places.items[variable])
        raise_from(order, variable, order->places.items[variable] - 1);
}

void order_decay(Order *order)
{
    order->increment /= DECAY;
    if (order->increment < RESCALE_AT)
        return;
    for (uint32_t i = 0; i < order->activities.count; i++)
        order->activities.items[i] /= RESCALE_AT;
    order->increment /= RESCALE_AT;
}

void order_turn(Order *order)
{
    order->newest_first = !order->newest_first;
    order->increment = 1;
    order->heap.count = 0;
    for (uint32_t i = 0; i < order->activities.count; i++) {
        order->activities.items[i] = 0;
        order->places.items[i] = 0;
        order_restore(order, i);
    }
}

uint32_t order_take(Order *order)
{
    const uint32_t *heap = order->heap.items;
    uint32_t first = heap[0], last = VEC_POP(&order->heap), at = 0;
    for (uint32_t child = 1; child < order->heap.count; at = child, child = 2 * child + 1) {
        child += child + 1 < order->heap.count && precedes(order, heap[child + 1], heap[child]);
        if (!precedes(order, heap[child], last))
            break;
        place(order, heap[child], at);
    }
    place(order, last, at);
    order->places.items[first] = 0;
    return first;
}

void order_free(Order *order)
{
    VEC_FREE(&order->activities);
    VEC_FREE(&order->places);
    VEC_FREE(&order->heap);
}
