/* A move is safe once nothing still reads its destination, and making it may free its source in
 * turn. What remains are simple cycles, each broken by setting one value aside. No register is
 * reserved for this: when none is spare, a slot serves, or a register is saved and restored. */
#include "optimizer/backend/allocate/parallel_move.h"

typedef struct Sequencer {
    ParallelMove *p;
    MoveList *out;
    RegisterSet spare;
} Sequencer;

static void append(Sequencer *s, Move like, Location to, Location from)
{
    like.to = to;
    like.from = from;
    ARENA_EXPECT(s->p->arena, s->out, 2 * (size_t)s->p->mir->phi_arguments.count);
    ARENA_PUSH(s->p->arena, s->out, like);
}

static Location lowest(RegisterSet set)
{
    return (Location)__builtin_ctzll(set);
}

/* The registers through which the move can pass on its way to a slot. */
static RegisterSet carriers(const Sequencer *s, Move move)
{
    if (move.from == CONSTANT_LOCATION)
        return vreg_kind(s->p->mir, move.constant) == VREG_INTEGER ? INTEGER_REGISTERS
                                                                   : ~INTEGER_REGISTERS;
    return move.size > SLOT_SIZE ? ~INTEGER_REGISTERS : ~UINT64_C(0);
}

static void perform(Sequencer *s, Move move)
{
    if (location_is_register(move.to) || location_is_register(move.from)) {
        append(s, move, move.to, move.from);
        return;
    }
    RegisterSet usable = carriers(s, move);
    bool borrows = !(s->spare & usable);
    Location carrier = lowest(usable & (borrows ? s->p->allocatable : s->spare));
    Move whole = {.inst = move.inst,
                  .size = register_is_vector(carrier) ? mir_vector_size(s->p->mir) : 8};
    if (borrows)
        append(s, whole, s->p->borrow_slot, carrier);
    append(s, move, carrier, move.from);
    append(s, move, move.to, carrier);
    if (borrows)
        append(s, whole, carrier, s->p->borrow_slot);
}

/* Makes the move to `to` if it is safe, then those that it makes safe. */
static void perform_chain(Sequencer *s, Location to)
{
    ParallelMove *p = s->p;
    while (p->writer[to] && !p->readers[to]) {
        Move move = p->pending.items[p->writer[to] - 1];
        p->writer[to] = 0;
        perform(s, move);
        p->readers[move.from]--;
        to = move.from;
    }
}

static void break_cycle(Sequencer *s, Move *move)
{
    ParallelMove *p = s->p;
    Location source = move->from;
    Location in_register = location_is_register(source) ? source : move->to;
    RegisterSet usable = !location_is_register(in_register) ? 0
                         : register_is_vector(in_register)  ? s->spare & ~INTEGER_REGISTERS
                                                            : s->spare & INTEGER_REGISTERS;
    Location aside = usable ? lowest(usable) : p->cycle_slot;
    RegisterSet spare = s->spare;
    if (usable)
        s->spare &= ~REGISTER_BIT(aside);
    perform(s, (Move){.to = aside, .from = source, .inst = move->inst, .size = move->size});
    move->from = aside;
    p->readers[aside]++;
    p->readers[source]--;
    perform_chain(s, source);
    s->spare = spare;
}

void parallel_move_flush(ParallelMove *p, RegisterSet spare, MoveList *out)
{
    Sequencer s = {p, out, spare};
    Move *moves = p->pending.items;
    for (uint32_t i = 0; i < p->pending.count; i++) {
        p->readers[moves[i].from]++;
        p->writer[moves[i].to] = i + 1;
        if (location_is_register(moves[i].from))
            s.spare &= ~REGISTER_BIT(moves[i].from);
        if (location_is_register(moves[i].to))
            s.spare &= ~REGISTER_BIT(moves[i].to);
    }
    for (uint32_t i = 0; i < p->pending.count; i++)
        perform_chain(&s, moves[i].to);
    for (uint32_t i = 0; i < p->pending.count; i++)
        if (p->writer[moves[i].to])
            break_cycle(&s, &moves[i]);
    p->pending.count = 0;
}
