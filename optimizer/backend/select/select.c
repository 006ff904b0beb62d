/* The shared part of instruction selection: the backward walk, virtual registers, the operations
 * that are the same on every target, and the machine function's blocks and edges.
 *
 * Machine instructions are collected last to first and turned around at the end. */
#include "optimizer/backend/select/internal.h"

#include "optimizer/analysis/rarity.h"
#include "optimizer/backend/emit.h"
#include "optimizer/ir/assembly.h"

#include <string.h>

enum { SMALL_OBJECT = 64 };

/* Virtual registers */

Vreg select_temp(Selector *s, VregKind kind)
{
    ARENA_PUSH(s->mir->arena, &s->mir->vregs, (VregInfo){.kind = kind & 3});
    ARENA_PUSH(s->arena, &s->aliases, NO_VREG);
    return s->mir->vregs.count - 1;
}

Vreg select_constant(Selector *s, VregKind kind, MirConstant constant)
{
    MirFunc *mir = s->mir;
    uint64_t key =
        hash_mix(hash_mix(hash_mix(constant.id, kind), constant.bits[0]), constant.bits[1]);
    IDMAP_EACH (v, &s->constants, key) {
        const MirConstant *known = vreg_constant(mir, v);
        if (vreg_kind(mir, v) == kind && known->kind == constant.kind &&
            known->size == constant.size && known->id == constant.id &&
            !memcmp(known->bits, constant.bits, sizeof constant.bits))
            return v;
    }
    Vreg v = select_temp(s, kind);
    mir->vregs.items[v].constant = mir->constants.count & ((1U << 30) - 1);
    ARENA_EXPECT(mir->arena, &mir->constants, s->f->insts.count);
    ARENA_PUSH(mir->arena, &mir->constants, constant);
    idmap_add(&s->constants, key, v);
    return v;
}

Vreg select_integer(Selector *s, uint64_t bits)
{
    return select_constant(s, VREG_INTEGER, (MirConstant){CONSTANT_BITS, 8, .bits = {bits}});
}

uint32_t select_frame_object(Selector *s, uint64_t size, uint32_t align)
{
    ARENA_PUSH(s->mir->arena, &s->mir->frame_objects,
               (FrameObject){size, align, .rank = size > SMALL_OBJECT ? RANK_LARGE : RANK_SMALL});
    return s->mir->frame_objects.count - 1;
}

/* Undef and poison are zero. */
static MirConstant describe_constant(Selector *s, Value v)
{
    const Func *f = s->f;
    const Inst *inst = inst_at(f, v);
    if (inst->op == OP_SYMBOL)
        return (MirConstant){object_reaches_directly(s->object, f->module, inst->aux)
                                 ? CONSTANT_SYMBOL
                                 : CONSTANT_IMPORT,
                             .id = object_symbol(s->object, f->module, inst->aux)};
    MirConstant constant = {CONSTANT_BITS, 8};
    if (type_vreg_kind(inst->type) != VREG_INTEGER)
        constant.size = type_bytes(inst->type);
    if (inst->op == OP_CONST)
        constant.bits[0] = inst->bits;
    else
        select_vector_bits(s, v, constant.bits);
    return constant;
}

static void rank_for_protector(const Selector *s, Value alloca, FrameObject *object)
{
    uint64_t array = alloca_array_size(s->f, alloca, false);
    if (alloca == s->mir->guard_slot)
        object->rank = RANK_GUARD;
    else if (array)
        object->rank = array < s->mir->requests.least_buffer ? RANK_SMALL_ARRAY : RANK_LARGE_ARRAY;
}

static Vreg new_register(Selector *s, Value v)
{
    const Func *f = s->f;
    VregKind kind = type_vreg_kind(value_type(f, v));
    if (value_is_constant(f, v))
        return select_constant(s, kind, describe_constant(s, v));
    if (value_op(f, v) != OP_ALLOCA || !alloca_is_static(f, v))
        return select_temp(s, kind);
    uint64_t size = MAX_TYPE_SIZE;
    alloca_size(f, v, &size);
    uint32_t id = select_frame_object(s, MAX(size, 1), (uint32_t)inst_align(f, v));
    if (s->mir->guard_slot)
        rank_for_protector(s, v, &s->mir->frame_objects.items[id]);
    return select_constant(s, kind, (MirConstant){CONSTANT_FRAME, .id = id});
}

Vreg select_reg(Selector *s, Value v)
{
    if (!s->values[v].vreg)
        s->values[v].vreg = new_register(s, v);
    return s->values[v].vreg;
}

Value select_find_part(const Selector *s, Value bundle, uint32_t index)
{
    EACH_USE (use, s->f, bundle)
        if (inst_at(s->f, use_user(s->f, use))->aux == index)
            return use_user(s->f, use);
    return NO_VALUE;
}

Vreg select_part(Selector *s, Value bundle, uint32_t index)
{
    Value part = select_find_part(s, bundle, index);
    return part ? select_reg(s, part) : select_temp(s, VREG_INTEGER);
}

void select_alias(Selector *s, Vreg same)
{
    Vreg result = select_reg(s, s->current);
    if (vreg_kind(s->mir, result) == vreg_kind(s->mir, same)) {
        s->aliases.items[result] = same;
        return;
    }
    bool widens = vreg_kind(s->mir, result) == VREG_VECTOR;
    MirInst copy = {MIR_COPY, .size = widens ? 8 : type_bytes(value_type(s->f, s->current))};
    select_emit(s, copy, OPERANDS(mir_operand(ROLE_DEF_NEAR, result), mir_use(same)));
}

/* Emitting */

void select_emit(Selector *s, MirInst inst, const MirOperand *operands, uint32_t count)
{
    MirFunc *mir = s->mir;
    inst.operands = mir->operands.count;
    inst.operand_count = (uint8_t)count;
    ARENA_RESERVE(mir->arena, &mir->operands, count);
    for (uint32_t k = 0; k < count; k++)
        mir->operands.items[mir->operands.count++] = operands[k];
    ARENA_PUSH(mir->arena, &mir->insts, inst);
}

static void append_use(Selector *s, Value v)
{
    ARENA_PUSH(s->mir->arena, &s->mir->operands, mir_use(select_reg(s, v)));
    VEC_LAST(&s->mir->insts).operand_count++;
}

void select_emit_at(Selector *s, MirInst inst, Address address, const MirOperand *operands,
                    uint32_t count)
{
    inst.base = (uint8_t)address.base;
    inst.id = address.id;
    inst.offset = address.offset;
    inst.shift = (uint8_t)address.shift;
    inst.flags |= address.index ? MIR_INDEXED : 0;
    select_emit(s, inst, operands, count);
    if (address.base == BASE_REGISTER)
        append_use(s, address.pointer);
    if (address.index)
        append_use(s, address.index);
}

/* Instructions */

/* A constant distance into a symbol or a frame object is itself a constant. */
static bool select_constant_address(Selector *s, Value v)
{
    Address address = select_address(s, v, false);
    if (address.base == BASE_REGISTER)
        return false;
    MirConstant constant = {address.base == BASE_FRAME ? CONSTANT_FRAME : CONSTANT_SYMBOL,
                            .id = address.id, .bits = {(uint64_t)address.offset}};
    select_alias(s, select_constant(s, VREG_INTEGER, constant));
    return true;
}

static void select_table_jump(Selector *s, Value v)
{
    Vreg table = select_temp(s, VREG_INTEGER), entry = select_temp(s, VREG_INTEGER);
    bool is_hot = s->options->level && loop_depth(s->loops, value_block(s->f, v));
    select_emit(
        s, (MirInst){MIR_TABLE_JUMP, .size = is_hot && s->target->jumps_through_memory ? 8 : 4},
        OPERANDS(mir_operand(ROLE_DEF_EARLY, table), mir_operand(ROLE_DEF_EARLY, entry),
                 mir_use(select_reg(s, operand(s->f, v, 0)))));
}

static void select_assembly(Selector *s, Value v)
{
    const AsmInstruction *instruction = &asm_instructions[inst_at(s->f, v)->aux];
    MirInst inst = {MIR_BYTES, .size = instruction->length};
    memcpy(&inst.immediate, instruction->bytes, instruction->length);
    MirOperand operands[2 * ASM_REGISTERS];
    uint32_t count = 0, used = 0;
    EACH_REGISTER (r, instruction->writes) {
        operands[count] = mir_fixed(ROLE_DEF, select_part(s, v, count), (Register)r);
        count++;
    }
    EACH_REGISTER (r, instruction->reads)
        operands[count++] =
            mir_fixed(ROLE_USE, select_reg(s, operand(s->f, v, used++)), (Register)r);
    if (used < operand_count(s->f, v))
        operands[count++] = mir_use(select_reg(s, operand(s->f, v, used)));
    select_emit(s, inst, operands, count);
}

static Value without_expect(const Func *f, Value v)
{
    return value_op(f, v) == OP_EXPECT ? operand(f, v, 0) : v;
}

/* Returns false for an instruction that is the target's. */
static bool select_shared(Selector *s, Value v)
{
    const Func *f = s->f;
    switch (value_op(f, v)) {
    case OP_TRUNC:
        if (value_type(f, v) == TYPE_I1)
            return false;
        /* fall through */
    case OP_FREEZE:
    case OP_EXPECT:
    case OP_PTRTOINT:
    case OP_INTTOPTR:
    case OP_BITCAST: select_alias(s, select_reg(s, operand(f, v, 0))); return true;
    case OP_GEP: return select_constant_address(s, v);
    case OP_ALLOCA:
        s->mir->moves_stack_pointer |= !alloca_is_static(f, v);
        return alloca_is_static(f, v);
    case OP_STACKRESTORE: s->mir->moves_stack_pointer = true; return false;
    case OP_PART: select_reg(s, operand(f, v, 0)); return true;
    case OP_RESULT_ADDRESS:
    case OP_LIFETIME_START:
    case OP_LIFETIME_END: return true;
    case OP_FRAME_ADDRESS:
        s->mir->has_frame_pointer = true;
        select_emit(s, (MirInst){MIR_FRAME_ADDRESS}, OPERANDS(mir_def(select_reg(s, v))));
        return true;
    case OP_INSTRUCTION: select_assembly(s, v); return true;
    case OP_CALL: select_call(s, v); return true;
    case OP_THREAD_LOCAL: return select_dynamic_thread_local(s, v);
    case OP_RET: select_return(s, v); return true;
    case OP_TRAP:
        s->mir->requests.no_shared_tails |= call_has_attribute(f, v, ATTRIBUTE_NOMERGE);
        select_emit(s, (MirInst){MIR_TRAP}, NULL, 0);
        return true;
    case OP_UNREACHABLE: select_emit(s, (MirInst){MIR_UNREACHABLE}, NULL, 0); return true;
    case OP_JUMP: select_emit(s, (MirInst){MIR_JUMP}, NULL, 0); return true;
    case OP_SWITCH: select_table_jump(s, v); return true;
    case OP_BRANCH: s->target->select_branch(s, without_expect(f, operand(f, v, 0))); return true;
    default: return false;
    }
}

static bool has_effects(const Func *f, Value v)
{
    return op_has(value_op(f, v), TRAIT_WRITES | TRAIT_MAY_LEAVE | TRAIT_TERMINATES) ||
           value_op(f, v) == OP_PREFETCH || !inst_is_simple(f, v);
}

static void reverse_from(MirFunc *mir, uint32_t start)
{
    for (uint32_t i = start, j = mir->insts.count; i + 1 < j; i++, j--) {
        MirInst swapped = mir->insts.items[i];
        mir->insts.items[i] = mir->insts.items[j - 1];
        mir->insts.items[j - 1] = swapped;
    }
}

/* The machine instructions from `start` on are those of `v`, or of no instruction. */
static void finish_visit(Selector *s, Value v, uint32_t start)
{
    MirFunc *mir = s->mir;
    reverse_from(mir, start);
    for (uint32_t i = start; !inst_is_simple(s->f, v) && i < mir->insts.count; i++)
        mir->insts.items[i].flags |= MIR_VOLATILE;
    while (s->options->source_map && mir->lines.count < mir->insts.count)
        ARENA_PUSH(mir->arena, &mir->lines, inst_at(s->f, v)->line);
}

/* The walk */

typedef struct Walk {
    Selector *s;
    const Block *order;
    uint32_t *number;  /* by Block */
    uint32_t *edge_to; /* by block number: the latest edge into it, from 1 */
    const bool *cold;
} Walk;

/* Around a loop it is too early to know whether a phi is needed, so any use counts. */
static void ask_for_phi_operands(const Walk *w, Block b)
{
    const Func *f = w->s->f;
    for (uint32_t i = 0; i < succ_count(f, b); i++) {
        Edge edge = succ_edge(f, b, i);
        EACH_PHI (phi, f, edge.block) {
            if (w->number[edge.block] <= w->number[b] && value_is_used(f, phi))
                select_reg(w->s, phi);
            if (select_is_needed(w->s, phi))
                select_reg(w->s, operand(f, phi, edge.index));
        }
    }
}

static void select_block(const Walk *w, Block b)
{
    Selector *s = w->s;
    const Func *f = s->f;
    ask_for_phi_operands(w, b);
    for (Value v = block_terminator(f, b); v && value_op(f, v) != OP_PHI; v = inst_at(f, v)->prev) {
        if (!select_is_needed(s, v) && !has_effects(f, v))
            continue;
        uint32_t start = s->mir->insts.count;
        s->current = v;
        if (!select_shared(s, v))
            s->target->select(s, v);
        finish_visit(s, v, start);
    }
    if (b == ENTRY_BLOCK) {
        uint32_t start = s->mir->insts.count;
        select_parameters(s);
        finish_visit(s, NO_VALUE, start);
    }
}

static Vreg resolve_alias(Selector *s, Vreg v)
{
    Vreg *aliases = s->aliases.items;
    while (aliases[v]) {
        if (aliases[aliases[v]])
            aliases[v] = aliases[aliases[v]];
        v = aliases[v];
    }
    return v;
}

/* Returns the index of the edge, which may exist already. */
static uint32_t add_edge(const Walk *w, Block b, uint32_t succ, float probability)
{
    Selector *s = w->s;
    MirFunc *mir = s->mir;
    Edge edge = succ_edge(s->f, b, succ);
    uint32_t from = w->number[b], to = w->number[edge.block];
    if (w->edge_to[to] <= mir->blocks.items[from].succs.start) {
        ARENA_PUSH(mir->arena, &mir->edges, (MirEdge){from, to, mir->phi_arguments.count, 0});
        w->edge_to[to] = mir->edges.count;
        EACH_PHI (phi, s->f, edge.block)
            if (select_is_needed(s, phi))
                ARENA_PUSH(mir->arena, &mir->phi_arguments,
                           resolve_alias(s, select_reg(s, operand(s->f, phi, edge.index))));
    }
    mir->edges.items[w->edge_to[to] - 1].frequency += probability;
    return w->edge_to[to] - 1;
}

static void add_table_edges(const Walk *w, Block b, MirInst *jump)
{
    const Func *f = w->s->f;
    MirFunc *mir = w->s->mir;
    Value v = block_terminator(f, b);
    float share = 1 / (float)operand_count(f, v);
    uint32_t otherwise = add_edge(w, b, 0, share / 8);
    jump->id = mir->table_edges.count;
    for (uint32_t i = 1; i < operand_count(f, v); i++) {
        while (mir->table_edges.count - jump->id < const_unsigned(f, operand(f, v, i)))
            ARENA_PUSH(mir->arena, &mir->table_edges, otherwise);
        uint32_t edge = add_edge(w, b, i, w->cold[block_succ(f, b, i)] ? share / 64 : share);
        ARENA_PUSH(mir->arena, &mir->table_edges, edge);
    }
    jump->variant = mir->table_edges.count - jump->id;
}

static void connect_block(const Walk *w, Block b)
{
    Selector *s = w->s;
    MirFunc *mir = s->mir;
    MirBlock *block = &mir->blocks.items[w->number[b]];
    block->phis.start = mir->phis.count;
    EACH_PHI (phi, s->f, b)
        if (select_is_needed(s, phi))
            ARENA_PUSH(mir->arena, &mir->phis, select_reg(s, phi));
    block->phis.end = mir->phis.count;
    block->succs.start = mir->edges.count;
    Op op = value_op(s->f, block_terminator(s->f, b));
    if (op == OP_JUMP) {
        add_edge(w, b, 0, 1);
    } else if (op == OP_BRANCH) {
        float probability = branch_probability(s, w->cold, b);
        add_edge(w, b, 0, probability);
        add_edge(w, b, 1, 1 - probability);
    } else if (op == OP_SWITCH) {
        add_table_edges(w, b, &mir->insts.items[block->insts.end - 1]);
    }
    block->succs.end = mir->edges.count;
}

static void select_blocks(Selector *s)
{
    MirFunc *mir = s->mir;
    uint32_t count = s->loops->items[NO_LOOP].block_count;
    Walk w = {s, s->loops->items[NO_LOOP].blocks,
              ARENA_ARRAY(s->arena, uint32_t, s->f->blocks.count),
              ARENA_ARRAY(s->arena, uint32_t, count),
              find_doomed_blocks(s->f, s->loops->items[NO_LOOP].blocks, count, s->options->level,
                                 s->arena)};
    mir->blocks.items = ARENA_ARRAY(mir->arena, MirBlock, count);
    mir->blocks.count = mir->blocks.capacity = count;
    for (uint32_t i = 0; i < count; i++)
        w.number[w.order[i]] = i;
    for (uint32_t i = count; i-- > 0;) {
        uint32_t before = mir->insts.count;
        select_block(&w, w.order[i]);
        mir->blocks.items[i].insts = (Span){mir->insts.count, before};
    }
    reverse_from(mir, 0);
    for (uint32_t *lines = mir->lines.items, i = 0, j = mir->lines.count; i + 1 < j; i++, j--) {
        uint32_t swapped = lines[i];
        lines[i] = lines[j - 1];
        lines[j - 1] = swapped;
    }
    for (uint32_t i = 0; i < count; i++) {
        Span *insts = &mir->blocks.items[i].insts;
        *insts = (Span){mir->insts.count - insts->start, mir->insts.count - insts->end};
        connect_block(&w, w.order[i]);
    }
    for (uint32_t k = 0; k < mir->operands.count; k++)
        mir->operands.items[k].vreg = resolve_alias(s, mir->operands.items[k].vreg);
}

/* Objects in the frame are reached from the frame pointer if the stack pointer moves, and then rely
 * on the alignment that the caller gave. */
static bool plan_frame(MirFunc *mir, const Target *target, Diagnostic *error)
{
    const Requests *requests = &mir->requests;
    if (requests->entry_align)
        mir->stack_align = MAX(MAX(mir->stack_align, requests->entry_align), STACK_ALIGN);
    if (requests->entry_align && mir->moves_stack_pointer)
        return diagnose(error, 0, 0,
                        "@%.100s is unsupported: stackrealign or alignstack, with a "
                        "frame of no fixed size",
                        mir->name);
    if (mir->stack_align > STACK_PROBE_INTERVAL)
        return diagnose(error, 0, 0,
                        "@%.100s is unsupported: a stack aligned to more than %d bytes", mir->name,
                        STACK_PROBE_INTERVAL);
    mir->has_frame_pointer |= mir->moves_stack_pointer || mir->stack_align ||
                              requests->frame_records == COVER_ALL ||
                              (requests->frame_records && mir->has_calls);
    mir->reserved = requests->reserved;
    if (mir->has_frame_pointer || requests->frame_records)
        mir->reserved |= REGISTER_BIT(target->frame_pointer);
    return true;
}

bool select_function(MirFunc *mir, const Func *f, const Target *target,
                     const BackendOptions *options, Object *object, Arena *scratch,
                     Diagnostic *error)
{
    Selector s = {.f = f,
                  .target = target,
                  .options = options,
                  .loops = loops_compute(f, dom_compute(f, scratch), scratch),
                  .object = object,
                  .mir = mir,
                  .arena = scratch,
                  .values = ARENA_ARRAY(scratch, ValueState, f->insts.count),
                  .constants = {scratch},
                  .twins = {scratch}};
    mir->irreducible = s.loops->items[NO_LOOP].irreducible;
    ARENA_RESERVE(mir->arena, &mir->insts, f->insts.count + 8);
    ARENA_RESERVE(mir->arena, &mir->operands, 5 * (size_t)f->insts.count / 2 + 8);
    ARENA_RESERVE(mir->arena, &mir->vregs, f->insts.count + 8);
    ARENA_RESERVE(scratch, &s.aliases, f->insts.count + 8);
    ARENA_RESERVE(mir->arena, &mir->phi_arguments, 1);
    ARENA_RESERVE(mir->arena, &mir->edges, 2 * (size_t)f->blocks.count);
    /* Id 0 of each of these means none. */
    select_temp(&s, VREG_INTEGER);
    select_frame_object(&s, 0, 1);
    ARENA_PUSH(mir->arena, &mir->constants, (MirConstant){0});

    find_value_facts(&s);
    measure_parameters(&s);
    select_blocks(&s);
    mir_analyze_flow(mir);
    if (MAX(s.parameters.stack, mir->outgoing_size) > MAX_FRAME_SIZE / 2)
        return diagnose(error, 0, 0, "@%s passes or takes more than %u MiB of arguments", mir->name,
                        MAX_FRAME_SIZE >> 21);
    return plan_frame(mir, target, error);
}
