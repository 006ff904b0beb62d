/* Finds the control-flow graph, and lifts its blocks into SSA form.
 *
 * A scout first follows every direct jump. Then the blocks are lifted in reverse postorder, in
 * rounds. A round supposes that whatever has not yet been seen to vary around a loop does not,
 * which is how the stack pointer and saved registers stay known. An edge that shows otherwise, or a
 * new target of a table, is noted for the next round. Only a round that learns nothing counts. */
#include "machine-code/lift/state.h"

#include "optimizer/ir/cfg.h"

enum { MAX_ROUNDS = 64, MAX_CODE_BYTES = 1 << 17 };

typedef struct Entrance {
    Block from;
    MachineState state;
} Entrance;

/* An instruction. */
typedef struct Node {
    uint64_t offset;
    IdList successors; /* from the function's start */
    const char *text;
    uint32_t visit;
    bool is_leader;
    bool varies[LOCATION_COUNT];
    Spans varying;

    /* Of a leader, in the current round. */
    Block block;
    bool is_lifted;
    VEC(Entrance) entrances;
    MachineState header;
} Node;

typedef struct Flow {
    Arena *arena;
    Node **nodes;      /* by offset from the function's start */
    IdMap relocations; /* the same: an index plus one */
    VEC(Node *) order;
    uint32_t visit;
    Node *current;
    bool has_learned;
} Flow;

static Node *node_at(const Lifter *l, uint64_t offset)
{
    Node **node = &l->flow->nodes[offset - l->symbol->offset];
    if (!*node)
        *node = arena_copy(l->flow->arena, &(Node){offset}, sizeof(Node));
    return *node;
}

static bool is_inside(const Lifter *l, uint64_t offset)
{
    return offset - l->symbol->offset < l->symbol->size;
}

static Node *add_successor(Lifter *l, uint64_t offset, bool leads)
{
    Flow *flow = l->flow;
    Node *node = node_at(l, offset);
    IdList *successors = &flow->current->successors;
    uint32_t distance = (uint32_t)(offset - l->symbol->offset), i = 0;
    while (i < successors->count && successors->items[i] != distance)
        i++;
    flow->has_learned |= i == successors->count || (leads && !node->is_leader);
    if (i == successors->count)
        ARENA_PUSH(flow->arena, successors, distance);
    node->is_leader |= leads;
    return node;
}

/* One instruction */

const Relocation *lift_take_relocation(Lifter *l, uint32_t position)
{
    uint32_t index = idmap_get(&l->flow->relocations, l->offset - l->symbol->offset + position);
    l->relocations_taken |= 1U << position;
    return index ? &object_section(l->object, l->symbol->section)->relocations.items[index - 1]
                 : NULL;
}

static void index_relocations(Lifter *l)
{
    const Section *section = object_section(l->object, l->symbol->section);
    for (uint32_t i = 0; i < section->relocations.count; i++) {
        uint64_t distance = section->relocations.items[i].offset - l->symbol->offset;
        if (distance < l->symbol->size)
            idmap_put(&l->flow->relocations, distance, i + 1);
    }
}

static bool decode(Lifter *l, Node *node)
{
    const uint8_t *bytes =
        object_section(l->object, l->symbol->section)->bytes.items + node->offset;
    size_t left = l->symbol->offset + l->symbol->size - node->offset;
    uint64_t address = node->offset - l->symbol->offset;
    const cs_insn *decoded = l->instruction;
    if (!cs_disasm_iter(l->capstone, &bytes, &left, &address, l->instruction))
        return false;
    if (!node->text)
        node->text = arena_format(&l->lifted->arena, "%s%s%s", decoded->mnemonic,
                                  *decoded->op_str ? " " : "", decoded->op_str);
    return true;
}

/* Returns the offset of the next. */
static uint64_t lift_instruction(Lifter *l, Node *node)
{
    l->flow->current = node;
    l->offset = node->offset;
    l->relocations_taken = 0;
    l->has_left = !decode(l, node);
    if (l->has_left) {
        lift_give_up(l, "an instruction that cannot be decoded");
        return node->offset;
    }
    l->at.line = FIRST_LIFTED_LINE + l->lifted->lines.count;
    VEC_PUSH(&l->lifted->lines, (LiftedLine){node->offset - l->symbol->offset, node->text});
    int64_t stack = stack_offset(l);
    bool is_x86 = l->abi->architecture == ARCH_X86_64;
    if ((is_x86 && x86_has_stray_prefix(l->capstone, l->instruction)) ||
        !(is_x86 ? lift_x86_64 : lift_aarch64)(l, l->instruction))
        lift_give_up(l, "the instruction `%s`", node->text);
    for (uint32_t i = 0; i < l->instruction->size; i++)
        if (!(l->relocations_taken >> i & 1) && lift_take_relocation(l, i))
            lift_give_up(l, "a relocation in `%s`", node->text);
    if (!l->is_scouting && !l->has_left) {
        frame_follow_stack_pointer(l);
        frame_follow_locals(l, stack);
    }
    return node->offset + l->instruction->size;
}

/* Scouting */

static void scout(Lifter *l, Node *node)
{
    l->state = l->entry;
    l->state.slots = (StackSlots){0};
    uint64_t next = lift_instruction(l, node);
    if (!l->has_left && is_inside(l, next))
        add_successor(l, next, node->successors.count);
}

typedef struct Visit {
    Node *node;
    uint32_t next;
} Visit;

static void find_order(Lifter *l)
{
    Flow *flow = l->flow;
    VEC(Visit) path = {0};
    flow->order.count = 0;
    flow->visit++;
    for (Node *node = node_at(l, l->symbol->offset); node || path.count;) {
        if (node && node->visit != flow->visit) {
            if (!node->visit)
                scout(l, node);
            node->visit = flow->visit;
            VEC_PUSH(&path, (Visit){node, node->successors.count});
        }
        Visit *top = &VEC_LAST(&path);
        node = top->next ? flow->nodes[top->node->successors.items[--top->next]] : NULL;
        if (!node)
            ARENA_PUSH(flow->arena, &flow->order, VEC_POP(&path).node);
    }
    VEC_FREE(&path);
}

/* Edges */

static MachineState copy_of_state(Lifter *l, const MachineState *state)
{
    MachineState copy = *state;
    copy.slots.capacity = copy.slots.count;
    if (copy.slots.count)
        copy.slots.items =
            arena_copy(&l->arena, state->slots.items, state->slots.count * sizeof(StackSlot));
    return copy;
}

static Value read_at_end(Lifter *l, const Entrance *entrance, Span span)
{
    Builder outer = l->at;
    l->at = builder_before(lifted_func(l), block_terminator(lifted_func(l), entrance->from));
    Value x = slots_read(l, &entrance->state.slots, span);
    l->at = outer;
    return x;
}

static bool is_phi_of(const Lifter *l, const Node *node, Value x)
{
    return x && value_op(lifted_func(l), x) == OP_PHI &&
           value_block(lifted_func(l), x) == node->block;
}

static bool any_overlaps(const StackSlots *slots, Span span)
{
    for (uint32_t i = 0; i < slots->count; i++)
        if (spans_overlap(slots->items[i].span, span))
            return true;
    return false;
}

static bool is_varying(const Node *node, Span span)
{
    for (uint32_t i = 0; i < node->varying.count; i++)
        if (spans_overlap(node->varying.items[i], span))
            return true;
    return false;
}

static void learn_varying(Lifter *l, Node *node, Span span)
{
    if (is_varying(node, span))
        return;
    ARENA_PUSH(l->flow->arena, &node->varying, span);
    l->flow->has_learned = true;
}

static void come_round(Lifter *l, Node *node, const Entrance *entrance)
{
    Func *f = lifted_func(l);
    const MachineState *header = &node->header, *state = &entrance->state;
    uint32_t edge = pred_count(f, node->block) - 1;
    for (uint32_t i = 0; i < LOCATION_COUNT; i++) {
        if (is_phi_of(l, node, header->locations[i]))
            operand_set(f, header->locations[i], edge, state->locations[i]);
        else if (header->locations[i] != state->locations[i])
            l->flow->has_learned = node->varies[i] = true;
    }
    for (uint32_t i = 0; i < header->slots.count; i++) {
        StackSlot slot = header->slots.items[i];
        Value x = read_at_end(l, entrance, slot.span);
        if (is_phi_of(l, node, slot.value))
            operand_set(f, slot.value, edge, x);
        else if (x != slot.value)
            learn_varying(l, node, slot.span);
    }
    for (uint32_t i = 0; i < state->slots.count; i++)
        if (!any_overlaps(&header->slots, state->slots.items[i].span))
            learn_varying(l, node, state->slots.items[i].span);
}

static Block block_of(Lifter *l, Node *node)
{
    if (!node->block)
        node->block = block_new(lifted_func(l));
    return node->block;
}

/* The current block has just gained its one edge to the node. */
static void enter(Lifter *l, Node *node)
{
    Entrance entrance = {l->at.block, copy_of_state(l, &l->state)};
    if (node->is_lifted)
        come_round(l, node, &entrance);
    else
        ARENA_PUSH(&l->arena, &node->entrances, entrance);
}

static void jump_to(Lifter *l, Node *node)
{
    build_jump(&l->at, block_of(l, node));
    enter(l, node);
    l->has_left = true;
}

static Value merge(Lifter *l, const Node *node, const Value *values, bool varies)
{
    for (uint32_t i = 1; i < node->entrances.count; i++)
        varies |= values[i] != values[0];
    if (!varies)
        return values[0];
    Func *f = lifted_func(l);
    Value phi = build_phi(f, node->block, value_type(f, values[0]));
    inst_at(f, phi)->line = l->at.line;
    for (uint32_t i = 0; i < node->entrances.count; i++)
        operand_set(f, phi, i, values[i]);
    return phi;
}

static void merge_slot(Lifter *l, Node *node, Span span, Value *values)
{
    StackSlots *slots = &node->header.slots;
    if (any_overlaps(slots, span))
        return;
    for (uint32_t i = 0; i < node->entrances.count; i++)
        values[i] = read_at_end(l, &node->entrances.items[i], span);
    ARENA_PUSH(&l->arena, slots, (StackSlot){span, merge(l, node, values, is_varying(node, span))});
}

static void merge_entrances(Lifter *l, Node *node)
{
    const Entrance *entrances = node->entrances.items;
    uint32_t count = node->entrances.count;
    Value *values = ARENA_ARRAY(&l->arena, Value, count);
    for (uint32_t k = 0; k < LOCATION_COUNT; k++) {
        for (uint32_t i = 0; i < count; i++)
            values[i] = entrances[i].state.locations[k];
        node->header.locations[k] = merge(l, node, values, node->varies[k]);
        if (k < MAX_REGISTERS && is_phi_of(l, node, node->header.locations[k]))
            idmap_put(&l->scalar_phis, node->header.locations[k], true);
    }
    node->header.slots = (StackSlots){0};
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t k = 0; k < entrances[i].state.slots.count; k++)
            merge_slot(l, node, entrances[i].state.slots.items[k].span, values);
    for (uint32_t k = 0; k < node->varying.count; k++)
        merge_slot(l, node, node->varying.items[k], values);
}

/* Jumps */

static bool source_calls_itself_last(const Lifter *l)
{
    const Func *f = l->source->f;
    for (uint32_t i = 0; i < l->source->sites.count; i++)
        if (l->source->sites.items[i].callee == f->symbol &&
            op_has(value_op(f, inst_at(f, l->source->sites.items[i].call)->next), TRAIT_TERMINATES))
            return true;
    return false;
}

/* A jump to the first instruction is both a loop and a tail call. It is read as the source has it.
 */
static bool is_label(const Lifter *l, Place place)
{
    return place.kind == PLACE_SECTION && place.base == l->symbol->section &&
           is_inside(l, (uint64_t)place.offset) &&
           ((uint64_t)place.offset != l->symbol->offset || !source_calls_itself_last(l));
}

static void jump_through(Lifter *l, const JumpTable *table)
{
    Func *f = lifted_func(l);
    Block nowhere = block_new(f);
    IdMap edges = {&l->arena};
    Value choice = build_switch(&l->at, table->selector, nowhere);
    for (uint32_t i = 0; i < table->cases.count; i++) {
        TableCase entry = table->cases.items[i];
        if (!idmap_get(&edges, entry.target)) {
            l->at.block = block_new(f);
            idmap_put(&edges, entry.target, l->at.block);
            jump_to(l, add_successor(l, entry.target, true));
        }
        switch_add_case(f, choice, lift_constant(l, lift_width(l, table->selector), entry.index),
                        idmap_get(&edges, entry.target));
    }
    l->at.block = nowhere;
    start_line(l, "may jump through an entry that its table lacks");
    build_unreachable(&l->at);
}

void lift_jump(Lifter *l, Value target)
{
    Place place = place_of(l, target);
    Node *label = is_label(l, place) ? add_successor(l, (uint64_t)place.offset, true) : NULL;
    JumpTable table =
        place.kind || l->is_scouting ? (JumpTable){NO_VALUE} : find_jump_table(l, target);
    if (table.selector)
        jump_through(l, &table);
    else if (!l->is_scouting && label)
        jump_to(l, label);
    else if (!l->is_scouting)
        lift_tail_call(l, target);
    l->has_left = true;
}

void lift_branch(Lifter *l, Value condition, Value target)
{
    if (l->is_scouting) {
        lift_jump(l, target);
        l->has_left = false;
        return;
    }
    Block taken = block_new(lifted_func(l)), onward = block_new(lifted_func(l));
    MachineState state = copy_of_state(l, &l->state);
    build_branch(&l->at, condition, taken, onward);
    l->at.block = taken;
    lift_jump(l, target);
    l->at.block = onward;
    l->state = state;
    l->has_left = false;
}

/* Rounds */

static void lift_block(Lifter *l, Node *leader)
{
    l->at.block = leader->block;
    merge_entrances(l, leader);
    leader->is_lifted = true;
    l->block_start = &leader->header;
    l->state = copy_of_state(l, &leader->header);
    frame_follow_stack_pointer(l);
    for (Node *node = leader;;) {
        uint64_t next = lift_instruction(l, node);
        if (l->has_left)
            return;
        if (!is_inside(l, next)) {
            start_line(l, "may run past its last instruction");
            build_unreachable(&l->at);
            return;
        }
        node = add_successor(l, next, false);
        if (node->is_leader) {
            jump_to(l, node);
            return;
        }
    }
}

static void start_round(Lifter *l, bool is_scouting)
{
    arena_reset(&l->arena);
    l->at = builder_at_end(func_define(l->m, l->source->f->symbol), ENTRY_BLOCK);
    l->at.line = FIRST_LIFTED_LINE;
    l->lifted->lines.count = 0;
    VEC_PUSH(&l->lifted->lines, (LiftedLine){0, "entry"});
    l->state = (MachineState){0};
    l->places.items = NULL;
    l->places.count = l->places.capacity = 0;
    l->place_of = l->place_values = l->site_uses = l->scalar_phis = (IdMap){&l->arena};
    l->frame = (FrameUse){.lowest_realigned = REALIGNED_FRAME};
    l->trouble = NULL;
    l->is_scouting = is_scouting;
    lift_entry(l);
}

static void lift_round(Lifter *l)
{
    Flow *flow = l->flow;
    start_round(l, false);
    for (uint64_t i = 0; i < l->symbol->size; i++) {
        Node *node = flow->nodes[i];
        if (!node)
            continue;
        node->block = NO_BLOCK;
        node->is_lifted = false;
        node->entrances.items = NULL;
        node->entrances.count = node->entrances.capacity = 0;
    }
    flow->has_learned = false;
    jump_to(l, node_at(l, l->symbol->offset));
    /* An edge that the scout saw may never be taken, so a block's turn can come too early. */
    for (bool goes_on = true; goes_on;) {
        goes_on = false;
        for (uint32_t i = flow->order.count; i-- > 0;) {
            Node *node = flow->order.items[i];
            if (node->entrances.count && !node->is_lifted) {
                lift_block(l, node);
                goes_on = true;
            }
        }
    }
}

static bool needs_scout(const Lifter *l)
{
    for (uint64_t i = 0; i < l->symbol->size; i++)
        if (l->flow->nodes[i] && !l->flow->nodes[i]->visit)
            return true;
    return false;
}

void lift_body(Lifter *l)
{
    if (l->symbol->size > MAX_CODE_BYTES) {
        lift_give_up(l, "a function of more than %d KB", MAX_CODE_BYTES >> 10);
        return;
    }
    Arena arena = {0};
    Flow flow = {
        &arena, ARENA_ARRAY(&arena, Node *, l->symbol->size), {&arena}, .has_learned = true};
    l->flow = &flow;
    index_relocations(l);
    node_at(l, l->symbol->offset)->is_leader = true;
    for (uint32_t round = 0; round < MAX_ROUNDS && flow.has_learned; round++) {
        if (needs_scout(l)) {
            start_round(l, true);
            find_order(l);
        }
        lift_round(l);
    }
    if (flow.has_learned)
        lift_give_up(l, "control flow that takes too long to follow");
    frame_check_realignment(l);
    arena_free(&arena);
    l->flow = NULL;
}
