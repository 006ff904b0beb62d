/* Proves an allocation by running it on symbols, after regalloc2's checker. It knows nothing of
 * live ranges or of how the allocator works.
 *
 * A fact says that a place holds the current value of a virtual register. Instructions and moves
 * make and destroy facts; an edge renames its phis' arguments; a join keeps the facts that all its
 * edges bring. Facts only ever go, so a use that lacks its fact on any pass lacks it at the end. */
#include "optimizer/backend/allocate/allocation.h"

#include "optimizer/backend/backend.h"

#include <string.h>

/* The names that one place holds form a list, which moves share and nobody changes. */
typedef struct Name {
    Vreg vreg;
    uint32_t next;
} Name;

typedef struct Fact {
    Location place;
    Vreg vreg;
} Fact;

typedef VEC(Fact) FactList;

typedef struct BlockFacts {
    FactList facts; /* by ascending place */
    bool reached;
    bool changed;
} BlockFacts;

typedef struct Checker {
    const MirFunc *mir;
    const Target *target;
    const Allocation *allocation;
    Diagnostic *error;
    Arena arena;
    uint32_t place_count;
    uint32_t *contents; /* by place: a list of names. A vector's are at its first slot. */
    uint32_t *at_exit;
    VEC(Name) names;
    FactList arriving;
    BlockFacts *blocks;
    uint32_t *phi_block;   /* by Vreg: its block plus 1, for a phi */
    uint32_t *first_taker; /* by Vreg: a phi that takes it over the current edge, from 1 */
    uint32_t *next_taker;
} Checker;

static bool fail(Checker *c, uint32_t inst, const char *problem, Vreg v)
{
    return diagnose(c->error, 0, 0, BACKEND_FAULT "in @%s, at machine instruction %u, v%u %s",
                    c->mir->name, inst, v, problem);
}

static uint32_t add_name(Checker *c, Vreg v, uint32_t list)
{
    ARENA_PUSH(&c->arena, &c->names, (Name){v, list});
    return c->names.count - 1;
}

static bool holds(const Checker *c, Location place, Vreg v)
{
    for (uint32_t n = c->contents[place]; n; n = c->names.items[n].next)
        if (c->names.items[n].vreg == v)
            return true;
    return false;
}

/* What is left of a list when only 8 bytes are kept. */
static uint32_t without_vectors(Checker *c, uint32_t list)
{
    uint32_t kept = 0;
    for (uint32_t n = list; n; n = c->names.items[n].next)
        if (vreg_kind(c->mir, c->names.items[n].vreg) != VREG_VECTOR)
            kept = add_name(c, c->names.items[n].vreg, kept);
    return kept;
}

static bool may_write(const Checker *c, Location r)
{
    bool is_frame_pointer =
        (c->mir->moves_stack_pointer || c->mir->has_frame_pointer) && r == c->target->frame_pointer;
    return r < REGISTER_COUNT && !is_frame_pointer && !(c->mir->reserved & REGISTER_BIT(r)) &&
           (c->target->allocatable & c->allocation->written & REGISTER_BIT(r));
}

static bool is_slot(const Checker *c, Location place, uint32_t size)
{
    return place >= FIRST_SLOT &&
           place - FIRST_SLOT + size / SLOT_SIZE <= c->allocation->slot_count &&
           (place - FIRST_SLOT) % (size / SLOT_SIZE) == 0;
}

static bool suits(const Checker *c, Location r, Vreg v)
{
    return r < REGISTER_COUNT && register_is_vector(r) == (vreg_kind(c->mir, v) != VREG_INTEGER);
}

static bool is_encodable(const Checker *c, const Move *move)
{
    Location r = move->to < REGISTER_COUNT ? move->to : move->from;
    if (r >= REGISTER_COUNT ||
        (move->size != 8 && (move->size != mir_vector_size(c->mir) || !register_is_vector(r))))
        return false;
    if (move->to >= REGISTER_COUNT)
        return is_slot(c, move->to, move->size);
    if (!may_write(c, move->to))
        return false;
    if (move->from == CONSTANT_LOCATION)
        return move->constant < c->mir->vregs.count && vreg_is_constant(c->mir, move->constant) &&
               suits(c, move->to, move->constant);
    if (move->from < REGISTER_COUNT)
        return register_is_vector(move->from) == register_is_vector(move->to);
    return is_slot(c, move->from, move->size);
}

static bool run_move(Checker *c, const Move *move, uint32_t inst)
{
    if (!is_encodable(c, move))
        return fail(c, inst, "has a move that cannot be encoded", move->constant);
    uint32_t list = move->from == CONSTANT_LOCATION ? add_name(c, move->constant, 0)
                    : move->size < 16               ? without_vectors(c, c->contents[move->from])
                                                    : c->contents[move->from];
    c->contents[move->to] = list;
    for (uint32_t i = 1; move->to >= FIRST_SLOT && i < mir_vector_size(c->mir) / SLOT_SIZE; i++) {
        if (i < move->size / SLOT_SIZE)
            c->contents[move->to + i] = 0;
        if (move->to >= FIRST_SLOT + i)
            c->contents[move->to - i] = without_vectors(c, c->contents[move->to - i]);
    }
    return true;
}

static const char *use_problem(const Checker *c, const MirOperand *use)
{
    Vreg v = use->vreg;
    if (use->reg != IN_MEMORY) {
        if (!suits(c, use->reg, v))
            return "is not in a register of its class";
        return holds(c, use->reg, v) ? NULL : "is not in the register that is read";
    }
    if (use->role != ROLE_USE_ANY)
        return "must be in a register";
    if (vreg_is_constant(c->mir, v))
        return vreg_kind(c->mir, v) == VREG_INTEGER ? "is not in the constant pool" : NULL;
    Location slot = c->allocation->slots[v];
    return is_slot(c, slot, vreg_size(c->mir, v)) && holds(c, slot, v) ? NULL
                                                                       : "is not in its slot";
}

static const char *def_problem(const Checker *c, const MirInst *inst, uint32_t index)
{
    const MirOperand *operands = mir_operands(c->mir, inst), *def = &operands[index];
    if (!suits(c, def->reg, def->vreg) || !may_write(c, def->reg))
        return "is put in a register that it may not have";
    if (def->role == ROLE_DEF_TIED && def->reg != operands[index + 1].reg)
        return "is not in the register of its tied use";
    for (uint32_t k = 0; k < inst->operand_count; k++)
        if (k != index && operands[k].reg == def->reg &&
            (def->role == ROLE_DEF_EARLY || !operand_is_use(&operands[k])))
            return "shares its register with another operand";
    return NULL;
}

static void run_call(Checker *c)
{
    const Convention *convention = &c->target->convention;
    for (Location r = 0; r < REGISTER_COUNT; r++) {
        if (!(convention->callee_saved & REGISTER_BIT(r)))
            c->contents[r] = 0;
        else if (convention->half_saved & REGISTER_BIT(r))
            c->contents[r] = without_vectors(c, c->contents[r]);
    }
}

static bool run_inst(Checker *c, uint32_t i)
{
    const MirInst *inst = &c->mir->insts.items[i];
    const MirOperand *operands = mir_operands(c->mir, inst);
    for (uint32_t k = 0; k < inst->operand_count; k++) {
        const MirOperand *operand = &operands[k];
        if (operand->fixed != NO_REGISTER && operand->reg != operand->fixed)
            return fail(c, i, "is not in its fixed register", operand->vreg);
        const char *problem =
            operand_is_use(operand) ? use_problem(c, operand) : def_problem(c, inst, k);
        if (problem)
            return fail(c, i, problem, operand->vreg);
    }
    if (inst->opcode == MIR_CALL)
        run_call(c);
    for (uint32_t k = 0; k < inst->operand_count; k++)
        if (!operand_is_use(&operands[k]))
            c->contents[operands[k].reg] = add_name(c, operands[k].vreg, 0);
    return true;
}

/* The facts at the end of an edge: a place that holds an argument now holds its phi, and one that
 * held the phi's previous value no longer does. */
static void collect_arriving(Checker *c, const MirEdge *edge)
{
    Span phis = c->mir->blocks.items[edge->to].phis;
    const Vreg *arguments = &c->mir->phi_arguments.items[edge->arguments];
    EACH_INDEX (p, phis) {
        c->next_taker[p] = c->first_taker[arguments[p - phis.start]];
        c->first_taker[arguments[p - phis.start]] = p + 1;
    }
    c->arriving.count = 0;
    for (Location place = 0; place < c->place_count; place++) {
        for (uint32_t n = c->contents[place]; n; n = c->names.items[n].next) {
            Vreg v = c->names.items[n].vreg;
            if (c->phi_block[v] != edge->to + 1)
                ARENA_PUSH(&c->arena, &c->arriving, (Fact){place, v});
            for (uint32_t p = c->first_taker[v]; p; p = c->next_taker[p - 1])
                ARENA_PUSH(&c->arena, &c->arriving, (Fact){place, c->mir->phis.items[p - 1]});
        }
    }
    EACH_INDEX (p, phis)
        c->first_taker[arguments[p - phis.start]] = 0;
}

static void meet(Checker *c, BlockFacts *block)
{
    const Fact *arriving = c->arriving.items;
    uint32_t count = c->arriving.count;
    if (!block->reached) {
        Fact *copy = count ? arena_copy(&c->arena, arriving, count * sizeof(Fact)) : NULL;
        *block = (BlockFacts){{copy, count, count}, true, true};
        return;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0, group = 0; i < block->facts.count; i++) {
        Fact fact = block->facts.items[i];
        while (group < count && arriving[group].place < fact.place)
            group++;
        uint32_t j = group;
        while (j < count && arriving[j].place == fact.place && arriving[j].vreg != fact.vreg)
            j++;
        if (j < count && arriving[j].place == fact.place)
            block->facts.items[kept++] = fact;
    }
    block->changed |= kept != block->facts.count;
    block->facts.count = kept;
}

static bool run_edges(Checker *c, const MirBlock *block)
{
    size_t size = c->place_count * sizeof(uint32_t);
    memcpy(c->at_exit, c->contents, size);
    EACH_INDEX (e, block->succs) {
        memcpy(c->contents, c->at_exit, size);
        EACH_INDEX (m, c->allocation->edge_spans[e])
            if (!run_move(c, &c->allocation->edge_moves.items[m], block->insts.end - 1))
                return false;
        collect_arriving(c, &c->mir->edges.items[e]);
        meet(c, &c->blocks[c->mir->edges.items[e].to]);
    }
    return true;
}

static bool run_block(Checker *c, uint32_t b)
{
    const MirBlock *block = &c->mir->blocks.items[b];
    c->blocks[b].changed = false;
    c->names.count = 1;
    memset(c->contents, 0, c->place_count * sizeof(uint32_t));
    for (uint32_t i = 0; i < c->blocks[b].facts.count; i++) {
        Fact fact = c->blocks[b].facts.items[i];
        c->contents[fact.place] = add_name(c, fact.vreg, c->contents[fact.place]);
    }
    Span moves = c->allocation->block_moves[b];
    EACH_INDEX (i, block->insts) {
        for (; moves.start < moves.end && c->allocation->moves.items[moves.start].inst == i;
             moves.start++)
            if (!run_move(c, &c->allocation->moves.items[moves.start], i))
                return false;
        if (!run_inst(c, i))
            return false;
    }
    if (moves.start != moves.end)
        return fail(c, block->insts.end - 1, "has a move that is out of order", NO_VREG);
    return run_edges(c, block);
}

static bool run_to_fixed_point(Checker *c)
{
    c->blocks[0].reached = c->blocks[0].changed = true;
    for (bool again = true; again;) {
        again = false;
        for (uint32_t b = 0; b < c->mir->blocks.count; b++) {
            if (!c->blocks[b].changed)
                continue;
            if (!run_block(c, b))
                return false;
            again = true;
        }
    }
    return true;
}

bool check_allocation(const MirFunc *mir, const Target *target, const Allocation *allocation,
                      Diagnostic *error)
{
    Checker c = {mir, target, allocation, error,
                 .place_count = FIRST_SLOT + allocation->slot_count};
    c.contents = ARENA_ARRAY(&c.arena, uint32_t, c.place_count);
    c.at_exit = ARENA_ARRAY(&c.arena, uint32_t, c.place_count);
    c.blocks = ARENA_ARRAY(&c.arena, BlockFacts, mir->blocks.count);
    c.phi_block = ARENA_ARRAY(&c.arena, uint32_t, mir->vregs.count);
    c.first_taker = ARENA_ARRAY(&c.arena, uint32_t, mir->vregs.count);
    c.next_taker = ARENA_ARRAY(&c.arena, uint32_t, mir->phis.count);
    add_name(&c, NO_VREG, 0);
    for (uint32_t b = 0; b < mir->blocks.count; b++)
        EACH_INDEX (p, mir->blocks.items[b].phis)
            c.phi_block[mir->phis.items[p]] = b + 1;
    bool proved = run_to_fixed_point(&c);
    arena_free(&c.arena);
    return proved;
}
