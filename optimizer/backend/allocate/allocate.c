/* Register allocation in one forward walk over SSA form.
 *
 * The walk carries the contents of the registers. A use that is in none is loaded; when none is
 * free, the value that is needed last leaves (choose.c). So a live range is split wherever that
 * pays, and a value may be in different places on different paths. block_entry.c picks the
 * contents at each join and loop header, and resolve.c then adds the moves that make the edges
 * agree. Constraints are met on the spot, so the walk never fails or goes back.
 *
 * Invariant: a live value is in at most one register, and is also in its slot unless that
 * register is marked dirty. */
#include "optimizer/backend/allocate/allocator.h"

/* The registers that the current instruction has spoken for. */
typedef struct Reserved {
    RegisterSet inputs;  /* hold its uses */
    RegisterSet outputs; /* it writes */
    RegisterSet early;   /* it writes before it has read all its uses */
} Reserved;

static void add_move(Allocator *a, Move move)
{
    ARENA_EXPECT(a->arena, &a->moves, a->mir->operands.count);
    ARENA_PUSH(a->arena, &a->moves, move);
}

static bool survives(Allocator *a, Vreg v)
{
    return is_live_at(a, v, def_point(a->inst));
}

static void store_if_dirty(Allocator *a, Register r)
{
    if (!set_has(a->dirty, r))
        return;
    Vreg v = a->held[r];
    Move store = move_of(a, v, home_location(a, v), r);
    store.spills = v;
    add_move(a, store);
    a->vregs[v].spill_cost += current_frequency(a);
    a->spills = true;
    a->dirty &= ~REGISTER_BIT(r);
}

/* A register for `v` outside `excluded`, emptied if need be. */
static Register obtain(Allocator *a, Vreg v, RegisterSet excluded, Register near)
{
    RegisterSet usable = class_registers(a, v) & ~excluded;
    usable &= usable & a->favoured ? a->favoured : a->allocatable;
    if (usable & ~a->occupied)
        return choose_register(a, v, usable & ~a->occupied, near);
    CHECK(usable);
    Register r = choose_victim(a, usable);
    store_if_dirty(a, r);
    release(a, r);
    return r;
}

/* Fixed registers and calls */

/* Whether the instruction, or its preparation, destroys what is in `r`. */
static bool overwrites(const Allocator *a, const MirInst *inst, const Reserved *reserved,
                       uint64_t r)
{
    return (reserved->outputs >> r & 1) ||
           (inst->opcode == MIR_CALL && !(shelter(a, a->held[r]) >> r & 1));
}

/* Finds the value in `r` another register, to be moved there with the fixed uses. */
static bool relocate(Allocator *a, const MirInst *inst, const Reserved *reserved, Register r)
{
    Vreg v = a->held[r];
    RegisterSet free =
        a->favoured & class_registers(a, v) & ~(a->occupied | reserved->inputs | reserved->outputs);
    if (inst->opcode == MIR_CALL && survives(a, v))
        free &= worthwhile_shelter(a, v);
    if (!free)
        return false;
    bool dirty = set_has(a->dirty, r);
    Register to = choose_register(a, v, free, NO_REGISTER);
    parallel_move_add(&a->parallel, move_of(a, v, to, r));
    release(a, r);
    occupy(a, to, v, dirty);
    return true;
}

static Register most_needed(Allocator *a, RegisterSet candidates)
{
    Register best = (Register)__builtin_ctzll(candidates);
    EACH_REGISTER (r, candidates)
        if (a->vregs[a->held[r]].calls_crossed > a->vregs[a->held[best]].calls_crossed)
            best = (Register)r;
    return best;
}

/* Puts the fixed uses in place and takes every value that is still needed out of harm's way. */
static void meet_fixed_constraints(Allocator *a, const MirInst *inst, Reserved *reserved)
{
    MirOperand *operands = mir_operands(a->mir, inst);
    RegisterSet read_anywhere = 0, in_place = 0;
    for (uint32_t k = 0; k < inst->operand_count; k++) {
        MirOperand *operand = &operands[k];
        Register now = a->vregs[operand->vreg].reg;
        if (operand->fixed == NO_REGISTER) {
            read_anywhere |= now != NO_REGISTER ? REGISTER_BIT(now) : 0;
            continue;
        }
        RegisterSet bit = REGISTER_BIT(operand->reg = operand->fixed);
        if (operand_is_use(operand)) {
            reserved->inputs |= bit;
            in_place |= now == operand->fixed ? bit : 0;
            parallel_move_add(&a->parallel, move_of(a, operand->vreg, operand->fixed,
                                                    current_location(a, operand->vreg)));
        } else {
            reserved->outputs |= bit;
            reserved->early |= operand->role == ROLE_DEF_EARLY ? bit : 0;
        }
    }
    RegisterSet lost_before = (reserved->inputs & ~in_place) | reserved->early, endangered = 0;
    EACH_REGISTER (r, a->occupied) {
        bool lives_on = survives(a, a->held[r]);
        if (!lives_on && !(read_anywhere >> r & 1))
            release(a, r);
        else if ((lost_before >> r & 1) || (lives_on && overwrites(a, inst, reserved, r)))
            endangered |= REGISTER_BIT(r);
    }
    while (endangered) {
        Register r = most_needed(a, endangered);
        endangered &= ~REGISTER_BIT(r);
        if (relocate(a, inst, reserved, r))
            continue;
        store_if_dirty(a, r);
        if (set_has(lost_before | ~read_anywhere, r))
            release(a, r);
    }
    parallel_move_flush(&a->parallel, costless_registers(a) & ~(a->occupied | reserved->inputs),
                        &a->moves);
}

/* Uses */

/* A use that can read memory does so, unless a register is free and another use is close. */
static bool stays_in_memory(Allocator *a, const MirOperand *operand)
{
    Vreg v = operand->vreg;
    if (operand->role != ROLE_USE_ANY ||
        (vreg_is_constant(a->mir, v) && vreg_kind(a->mir, v) == VREG_INTEGER))
        return false;
    if (!(costless_registers(a) & a->favoured & class_registers(a, v) & ~a->occupied))
        return true;
    uint32_t u = advance_uses(a, v, a->inst + 1);
    return a->inst >= a->vregs[v].held_until &&
           (u == a->live.of[v].uses.end ||
            a->live.uses[u] >= a->mir->blocks.items[a->block].insts.end);
}

static void load_use(Allocator *a, MirOperand *operand, Reserved *reserved)
{
    Vreg v = operand->vreg;
    if (a->vregs[v].reg == NO_REGISTER) {
        if (stays_in_memory(a, operand)) {
            operand->reg = IN_MEMORY;
            return;
        }
        Register r = obtain(a, v, reserved->inputs | reserved->early, NO_REGISTER);
        add_move(a, move_of(a, v, r, home_location(a, v)));
        occupy(a, r, v, false);
    }
    operand->reg = a->vregs[v].reg;
    reserved->inputs |= REGISTER_BIT(operand->reg);
}

/* How good it would be to let `result` overwrite `v`. */
static int reuse_merit(Allocator *a, Vreg result, Vreg v)
{
    Register r = a->vregs[v].reg;
    if (r == NO_REGISTER)
        return 1;
    const VregState *web = &a->vregs[a->vregs[result].leader];
    if (survives(a, v))
        return 0;
    return r == web->web_reg ? 4 : r == web->web_fixed ? 3 : 2;
}

static void commute_if_better(Allocator *a, MirInst *inst)
{
    MirOperand *operands = mir_operands(a->mir, inst);
    Vreg x = operands[1].vreg, y = operands[2].vreg;
    if (reuse_merit(a, operands[0].vreg, y) > reuse_merit(a, operands[0].vreg, x)) {
        operands[1].vreg = y;
        operands[2].vreg = x;
        inst->flags |= MIR_EXCHANGED;
    }
}

/* Returns the register for a tied def, with the value of its use in it. `claims` has the others. */
static Register prepare_tied(Allocator *a, Vreg result, Vreg source, const Reserved *reserved)
{
    Register from = a->vregs[source].reg;
    const VregState *web = &a->vregs[a->vregs[result].leader];
    RegisterSet excluded = reserved->inputs | reserved->outputs;
    RegisterSet free = a->favoured & class_registers(a, result) & ~(a->occupied | excluded);
    bool reusable = set_has(~reserved->outputs, from);
    if (reusable && !survives(a, source) && !(web->web_in_loop && set_has(free, web->web_reg)))
        return from;
    if (reusable && free && web->web_in_loop && web->web_reg == from) {
        /* The old value moves, so that the loop's variable keeps its register. */
        bool dirty = set_has(a->dirty, from);
        Register to = choose_register(a, source, free, NO_REGISTER);
        add_move(a, move_of(a, source, to, from));
        release(a, from);
        occupy(a, to, source, dirty);
        return from;
    }
    Location location = current_location(a, source);
    Register to = obtain(a, result, excluded, NO_REGISTER);
    if (to != location)
        add_move(a, move_of(a, source, to, location));
    return to;
}

static void place_uses(Allocator *a, MirInst *inst, Reserved *reserved)
{
    MirOperand *operands = mir_operands(a->mir, inst);
    bool tied = operands[0].role == ROLE_DEF_TIED, missing = false;
    if (inst->flags & MIR_COMMUTES)
        commute_if_better(a, inst);
    for (uint32_t k = tied ? 2 : 0; k < inst->operand_count; k++) {
        if (!operand_is_use(&operands[k]) || operands[k].fixed != NO_REGISTER)
            continue;
        Register r = operands[k].reg = a->vregs[operands[k].vreg].reg;
        missing |= r == NO_REGISTER;
        reserved->inputs |= r == NO_REGISTER ? 0 : REGISTER_BIT(r);
    }
    for (uint32_t k = tied ? 2 : 0; missing && k < inst->operand_count; k++)
        if (operand_is_use(&operands[k]) && operands[k].reg == NO_REGISTER)
            load_use(a, &operands[k], reserved);
    if (tied) {
        Register r = prepare_tied(a, operands[0].vreg, operands[1].vreg, reserved);
        operands[0].reg = operands[1].reg = r;
        reserved->inputs |= REGISTER_BIT(r);
        reserved->outputs |= REGISTER_BIT(r);
    }
}

/* Defs */

static void release_consumed(Allocator *a, const MirInst *inst, const Reserved *reserved)
{
    const MirOperand *operands = mir_operands(a->mir, inst);
    for (uint32_t k = 0; k < inst->operand_count; k++) {
        Register r = operand_is_use(&operands[k]) ? a->vregs[operands[k].vreg].reg : NO_REGISTER;
        if (r != NO_REGISTER &&
            (!survives(a, operands[k].vreg) || overwrites(a, inst, reserved, r)))
            release(a, r);
    }
}

static void place_defs(Allocator *a, const MirInst *inst, Reserved *reserved)
{
    MirOperand *operands = mir_operands(a->mir, inst);
    release_consumed(a, inst, reserved);
    for (uint32_t k = 0; k < inst->operand_count; k++) {
        MirOperand *operand = &operands[k];
        if (operand_is_use(operand))
            continue;
        if (operand->reg == NO_REGISTER) {
            RegisterSet excluded = operand->role == ROLE_DEF_EARLY ? reserved->inputs : 0;
            Register near = operand->role == ROLE_DEF_NEAR ? operands[k + 1].reg : NO_REGISTER;
            operand->reg = obtain(a, operand->vreg, excluded | reserved->outputs, near);
            reserved->outputs |= REGISTER_BIT(operand->reg);
        }
        a->touched |= REGISTER_BIT(operand->reg);
        Span uses = a->live.of[operand->vreg].uses;
        if (uses.start != uses.end)
            define(a, operand->reg, operand->vreg);
    }
}

static void allocate_inst(Allocator *a)
{
    MirInst *inst = &a->mir->insts.items[a->inst];
    Reserved reserved = {0};
    if (a->fixed_sites.items[a->next_fixed_site].inst == a->inst) {
        a->next_fixed_site++;
        meet_fixed_constraints(a, inst, &reserved);
    }
    if (inst->operand_count) {
        place_uses(a, inst, &reserved);
        place_defs(a, inst, &reserved);
    }
}

/* The walk */

static Snapshot take_snapshot(Allocator *a, IdList *pool)
{
    enum { POOL_SIZE = 16 * REGISTER_COUNT };
    if (pool->count + REGISTER_COUNT > pool->capacity)
        *pool = (IdList){ARENA_ARRAY(a->arena, Vreg, POOL_SIZE), 0, POOL_SIZE};
    Snapshot snapshot = {a->occupied, a->dirty, pool->items + pool->count};
    EACH_REGISTER (r, a->occupied)
        pool->items[pool->count++] = a->held[r];
    return snapshot;
}

/* Leaves a few registers of each class, at random. */
static RegisterSet stress_registers(Allocator *a)
{
    RegisterSet kept = 0;
    uint32_t percent = 15 + random_below(&a->random, 50);
    while (!(kept & INTEGER_REGISTERS) || !(kept & ~INTEGER_REGISTERS))
        EACH_REGISTER (r, a->allocatable)
            kept |= random_percent(&a->random, percent) ? REGISTER_BIT(r) : 0;
    return kept;
}

static void prepare_allocator(Allocator *a)
{
    const MirFunc *mir = a->mir;
    a->allocatable = a->target->allocatable & ~mir->reserved;
    if (mir->moves_stack_pointer && a->target->frame_pointer != NO_REGISTER)
        a->allocatable &= ~REGISTER_BIT(a->target->frame_pointer);
    a->favoured = a->stress ? stress_registers(a) : a->allocatable;
    a->live = liveness_compute(mir, a->arena);
    a->vregs = ARENA_ARRAY(a->arena, VregState, mir->vregs.count);
    for (Vreg v = 0; v < mir->vregs.count; v++)
        a->vregs[v] = (VregState){.web = v,
                                  .range = a->live.of[v].ranges.start,
                                  .next_use = a->live.of[v].uses.start,
                                  .reg = NO_REGISTER,
                                  .last_reg = NO_REGISTER,
                                  .web_reg = NO_REGISTER,
                                  .web_fixed = NO_REGISTER};
    a->entries = ARENA_ARRAY(a->arena, Snapshot, mir->blocks.count);
    a->exits = ARENA_ARRAY(a->arena, Snapshot, mir->blocks.count);
    uint32_t locations = FIRST_SLOT + mir->vregs.count + 2;
    a->parallel = (ParallelMove){.mir = mir,
                                 .arena = a->arena,
                                 .allocatable = a->allocatable,
                                 .cycle_slot = locations - 2,
                                 .borrow_slot = locations - 1,
                                 .readers = ARENA_ARRAY(a->arena, uint32_t, locations),
                                 .writer = ARENA_ARRAY(a->arena, uint32_t, locations)};
}

Allocation *allocate_registers(MirFunc *mir, const Target *target, uint64_t stress_seed,
                               Arena *scratch)
{
    Allocator a = {.mir = mir,
                   .target = target,
                   .arena = scratch,
                   .stress = stress_seed != 0,
                   .random = {stress_seed}};
    prepare_allocator(&a);
    build_webs(&a);
    survey_function(&a);
    IdList pool = {0};
    for (a.block = 0; a.block < mir->blocks.count; a.block++) {
        Span insts = mir->blocks.items[a.block].insts;
        a.inst = insts.start;
        enter_block(&a);
        if (!is_plain_block(mir, a.block))
            a.entries[a.block] = take_snapshot(&a, &pool);
        for (; a.inst < insts.end; a.inst++)
            allocate_inst(&a);
        a.exits[a.block] = take_snapshot(&a, &pool);
    }
    return finish_allocation(&a);
}
