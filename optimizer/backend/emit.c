/* Encodes each node's straight-line code once, then settles the branches between them. Branches
 * start short and only ever grow, until every one reaches; then the pieces are copied into place.
 */
#include "optimizer/backend/assembly.h"

#include "optimizer/support/bits.h"

#include <string.h>

enum {
    /* Growth can cascade. After this many rounds, every branch takes its longest form. */
    MAX_ROUNDS = 12,
    FAR_DISTANCE = 1 << 30,
    /* Padding that runs on each entry to a loop costs time itself. */
    MAX_EXECUTED_PADDING = 27,
    MAX_PADDED_LINES = 4,
};

/* A loop that runs less often than this, for each call, is not worth padding for. */
#define ALIGNED_FREQUENCY 2.0f

/* The frame */

static uint32_t slot_offset(const Emitter *e, Location slot)
{
    return e->frame.outgoing_size + (slot - FIRST_SLOT) * SLOT_SIZE;
}

uint32_t emit_slot_offset(const Emitter *e, Vreg v)
{
    return slot_offset(e, e->allocation->slots[v]);
}

/* Straight-line code */

void emit_relocation(Emitter *e, RelocationKind kind, ObjectSymbolId symbol, int64_t addend)
{
    ARENA_PUSH(e->mir->arena, &e->relocations, (Relocation){e->code.count, kind, symbol, addend});
}

void emit_unwind_row(Emitter *e)
{
    if (!e->options->meaning_only)
        ARENA_PUSH(e->mir->arena, &e->unwind_table.rows,
                   (UnwindRow){e->code.count, .state = e->unwind});
}

/* Pieces lie in any order, so each says again whether it has the frame. */
static void resume_unwinding(Emitter *e, bool has_frame)
{
    const UnwindRow *last = e->unwind_table.rows.count ? &VEC_LAST(&e->unwind_table.rows) : NULL;
    if (e->options->meaning_only || (has_frame && last && last->is_framed))
        return;
    ARENA_PUSH(e->mir->arena, &e->unwind_table.rows,
               (UnwindRow){e->code.count, has_frame,
                           has_frame ? e->unwind_table.framed : unwind_on_entry(e->target)});
}

static void emit_prologue(Emitter *e)
{
    e->unwind = unwind_on_entry(e->target);
    e->target->emit_prologue(e);
    e->unwind_table.framed = e->unwind;
    resume_unwinding(e, true);
}

/* A linker can drop a function's own section only if the tables that name it go too. */
static SectionId jump_table_section(const Emitter *e, const MirInst *inst)
{
    SectionKind kind =
        inst->size == sizeof(uint64_t) ? SECTION_RELOCATED_CONSTANTS : SECTION_CONSTANTS;
    if (!e->object->function_sections)
        return kind;
    const char *stem = object_section(e->object, kind)->name;
    return object_named_section(e->object, arena_format(e->mir->arena, "%s.%s", stem, e->mir->name),
                                kind);
}

MirConstant emit_jump_table(Emitter *e, const MirInst *inst)
{
    SectionId section = jump_table_section(e, inst);
    uint32_t *offset = &e->table_offsets[e->block];
    if (!*offset) {
        *offset = (uint32_t)object_align(e->object, section, inst->size) + 1;
        object_append(e->object, section, NULL, (size_t)inst->variant * inst->size);
    }
    return (MirConstant){CONSTANT_SYMBOL, .id = object_section_symbol(e->object, section),
                         .bits = {*offset - 1}};
}

/* What follows may be shared with another piece. */
static void note_cut(Assembly *as)
{
    if (as->e.options->level && !as->mir->requests.no_shared_tails)
        ARENA_PUSH(as->mir->arena, &as->cuts, as->e.code.count);
}

static void emit_one_move(Emitter *e, const Move *move, bool keep_flags)
{
    const Target *target = e->target;
    if (move->from == CONSTANT_LOCATION)
        target->emit_constant(e, (Register)move->to, vreg_constant(e->mir, move->constant),
                              keep_flags);
    else if (!location_is_register(move->to))
        target->emit_spill(e, slot_offset(e, move->to), (Register)move->from, move->size);
    else if (!location_is_register(move->from))
        target->emit_reload(e, (Register)move->to, slot_offset(e, move->from), move->size);
    else
        target->emit_move(e, (Register)move->to, (Register)move->from);
}

static void emit_edge(Assembly *as, uint32_t edge)
{
    Emitter *e = &as->e;
    if (edge_opens_frame(&e->frame, &e->mir->edges.items[edge]))
        emit_prologue(e);
    EACH_INDEX (m, e->allocation->edge_spans[edge]) {
        note_cut(as);
        emit_one_move(e, &e->allocation->edge_moves.items[m], false);
    }
}

static void add_exit(Piece *piece, const MirInst *inst, bool inverted, uint32_t target)
{
    piece->exits[piece->exit_count++] =
        (Exit){target, .conditional = inst != NULL, .inverted = inverted};
    if (inst)
        piece->branch = inst;
}

static Branch exit_branch(const Piece *piece, const Exit *exit)
{
    return (Branch){exit->conditional ? piece->branch : NULL, exit->inverted};
}

static void add_branch(const Assembly *as, Piece *piece, uint32_t b, uint32_t following)
{
    const MirFunc *mir = as->e.mir;
    uint32_t first = mir->blocks.items[b].succs.start;
    uint32_t targets[2] = {as->layout.edge_node[first], as->layout.edge_node[first + 1]};
    bool second_is_likelier =
        mir->edges.items[first + 1].frequency > mir->edges.items[first].frequency;
    bool inverted = targets[0] == following || (targets[1] != following && second_is_likelier);
    add_exit(piece, mir_terminator(mir, b), inverted, targets[inverted]);
    if (targets[!inverted] != following)
        add_exit(piece, NULL, false, targets[!inverted]);
}

static void mark_adjacent(const Emitter *e, uint32_t b)
{
    MirInst *insts = e->mir->insts.items;
    Span span = e->mir->blocks.items[b].insts;
    for (uint32_t i = span.start + 1; i < span.end; i++)
        insts[i].flags |= MIR_ADJACENT;
    EACH_INDEX (m, e->allocation->block_moves[b])
        insts[e->allocation->moves.items[m].inst].flags &= (uint8_t)~MIR_ADJACENT;
}

static void emit_block(Assembly *as, Piece *piece, uint32_t b, uint32_t following)
{
    Emitter *e = &as->e;
    const MirBlock *block = &e->mir->blocks.items[b];
    const Move *moves = e->allocation->moves.items;
    Span pending = e->allocation->block_moves[b];
    e->block = b;
    if (e->options->level)
        mark_adjacent(e, b);
    EACH_INDEX (i, block->insts) {
        const MirInst *inst = &e->mir->insts.items[i];
        if (e->mir->lines.count)
            ARENA_PUSH(e->mir->arena, &as->mir->line_rows,
                       (LineRow){e->code.count, e->mir->lines.items[i]});
        for (; pending.start < pending.end && moves[pending.start].inst == i; pending.start++) {
            note_cut(as);
            emit_one_move(e, &moves[pending.start], inst->flags & MIR_KEEPS_FLAGS);
        }
        note_cut(as);
        if (inst->opcode == MIR_JUMP) {
            emit_edge(as, block->succs.start);
            if (as->layout.edge_node[block->succs.start] != following)
                add_exit(piece, NULL, false, as->layout.edge_node[block->succs.start]);
        } else if (i + 1 == block->insts.end && inst->opcode >= MIR_FIRST_TARGET_OPCODE) {
            add_branch(as, piece, b, following);
        } else if (inst->opcode != MIR_ENTRY) {
            if (mir_leaves_function(inst) && block_has_frame(&e->frame, b)) {
                e->unwind = e->unwind_table.framed;
                e->target->emit_epilogue(e);
            }
            e->target->emit(e, inst);
        }
    }
}

static void find_table_targets(Assembly *as)
{
    const MirFunc *mir = as->mir;
    as->is_in_table = ARENA_ARRAY(mir->arena, bool, mir->blocks.count + mir->edges.count);
    for (uint32_t i = 0; i < mir->table_edges.count; i++)
        as->is_in_table[as->layout.edge_node[mir->table_edges.items[i]]] = true;
}

/* An epilogue may be emitted before any prologue is, and must know what one leaves. */
static void rehearse_prologue(Emitter *e)
{
    emit_prologue(e);
    e->code.count = e->unwind_table.rows.count = 0;
}

static void emit_pieces(Assembly *as)
{
    Emitter *e = &as->e;
    const IdList *order = &as->layout.order;
    if (!block_has_frame(&e->frame, 0))
        rehearse_prologue(e);
    if (e->mir->table_edges.count)
        find_table_targets(as);
    if (e->mir->requests.landing_pads && !e->mir->requests.unchecked_entry)
        e->target->emit_landing_pad(e, true);
    if (block_has_frame(&e->frame, 0))
        emit_prologue(e);
    for (uint32_t p = 0, start = 0; p < order->count; p++) {
        Piece *piece = &as->pieces[p];
        uint32_t node = node_at(as, p);
        uint32_t following = p + 1 < order->count ? node_at(as, p + 1) : UINT32_MAX;
        if (node == order->items[p])
            as->piece_of[node] = p;
        resume_unwinding(e, block_has_frame(&e->frame, node_block_number(e->mir, node)));
        piece->has_fixed_start =
            as->is_in_table && as->is_in_table[node] && node == order->items[p];
        if (piece->has_fixed_start && e->mir->requests.landing_pads)
            e->target->emit_landing_pad(e, false);
        e->block_start = e->code.count;
        if (node < e->mir->blocks.count) {
            emit_block(as, piece, node, following);
        } else {
            uint32_t edge = node - e->mir->blocks.count;
            uint32_t target = as->layout.entry_node[e->mir->edges.items[edge].to];
            emit_edge(as, edge);
            if (target != following)
                add_exit(piece, NULL, false, target);
        }
        piece->code = (Span){start, e->code.count};
        piece->relocations = (Span){p ? piece[-1].relocations.end : 0, e->relocations.count};
        piece->unwind_rows_end = e->unwind_table.rows.count;
        piece->line_rows_end = e->mir->line_rows.count;
        start = e->code.count;
    }
}

/* Branches */

/* In an innermost loop, the pieces from the target of a backward branch to the first such branch
 * are taken to be what runs. Returns whether there are any. */
static bool mark_loops(Assembly *as)
{
    const MirFunc *mir = as->e.mir;
    bool *seen = ARENA_ARRAY(mir->arena, bool, mir->loops.count), found = false;
    for (uint32_t p = 0; p < as->layout.order.count; p++) {
        const MirBlock *block = node_block(as, node_at(as, p));
        if (!mir->loops.items[block->loop].innermost || block->frequency < ALIGNED_FREQUENCY)
            continue;
        for (uint32_t k = 0; k < as->pieces[p].exit_count && !seen[block->loop]; k++) {
            uint32_t target = as->pieces[p].exits[k].target, first = as->piece_of[target];
            if (first > p || node_block(as, target)->loop != block->loop)
                continue;
            as->pieces[first].loop_end = p + 1;
            as->pieces[first].is_fallen_into = first == 0 || falls_through(as, first - 1);
            found = seen[block->loop] = true;
        }
    }
    return found;
}

static uint32_t piece_size(const Piece *piece)
{
    return piece->code.end - piece->code.start + piece->exits[0].size + piece->exits[1].size;
}

/* What it takes to start the loop on a line, if it then spans one line fewer. */
static uint64_t loop_padding(const Assembly *as, uint32_t first, uint64_t address)
{
    uint64_t line = as->e.target->fetch_line, size = 0;
    for (uint32_t p = first; p < as->pieces[first].loop_end; p++)
        if ((size += piece_size(&as->pieces[p])) > MAX_PADDED_LINES * line)
            return 0;
    uint64_t padding = align_up(address, line) - address;
    bool helps = align_up(address % line + size, line) > align_up(size, line);
    bool affordable =
        padding <= MAX_EXECUTED_PADDING || size <= line || !as->pieces[first].is_fallen_into;
    return helps && affordable ? padding : 0;
}

static uint64_t assign_addresses(Assembly *as)
{
    uint64_t address = 0;
    for (uint32_t p = 0; p < as->layout.order.count; p++) {
        Piece *piece = &as->pieces[p];
        if (piece->loop_end && p)
            address += loop_padding(as, p, address);
        piece->address = (uint32_t)address;
        address += piece_size(piece);
    }
    return address;
}

static uint32_t node_address(const Assembly *as, uint32_t node)
{
    return as->pieces[as->piece_of[node]].address;
}

static int64_t exit_address(const Assembly *as, const Exit *exit)
{
    return (int64_t)node_address(as, exit->target) + exit->skipped;
}

typedef enum Reach { REACH_NOTHING, REACH_TARGET, REACH_ANYWHERE } Reach;

static bool grow_branches(Assembly *as, Reach reach)
{
    bool grown = false;
    for (uint32_t p = 0; p < as->layout.order.count; p++) {
        Piece *piece = &as->pieces[p];
        int64_t address = (int64_t)piece->address + piece->code.end - piece->code.start;
        for (Exit *exit = piece->exits; exit < piece->exits + piece->exit_count; exit++) {
            int64_t distance = reach == REACH_TARGET     ? exit_address(as, exit) - address
                               : reach == REACH_ANYWHERE ? FAR_DISTANCE
                                                         : 0;
            uint32_t size = as->e.target->branch_size(&as->e, exit_branch(piece, exit), distance);
            address += exit->size;
            grown |= size > exit->size;
            exit->size = (uint8_t)MAX(exit->size, size);
        }
    }
    return grown;
}

/* Returns the size of the function. */
static uint64_t settle_branches(Assembly *as)
{
    grow_branches(as, as->e.options->stress_seed % 4 == 1 ? REACH_ANYWHERE : REACH_NOTHING);
    for (uint32_t round = 0;; round++) {
        uint64_t size = assign_addresses(as);
        if (!grow_branches(as, round < MAX_ROUNDS ? REACH_TARGET : REACH_ANYWHERE))
            return size;
    }
}

/* Output */

static void write_code(const Assembly *as, uint8_t *out, uint32_t base)
{
    const Emitter *e = &as->e;
    for (uint32_t p = 0, address = 0; p < as->layout.order.count; p++) {
        const Piece *piece = &as->pieces[p];
        if (piece->address != address)
            e->target->write_padding(out + address, piece->address - address);
        memcpy(out + piece->address, e->code.items + piece->code.start,
               piece->code.end - piece->code.start);
        EACH_INDEX (r, piece->relocations) {
            Relocation relocation = e->relocations.items[r];
            relocation.offset += base + piece->address - piece->code.start;
            object_relocate(e->object, as->section, relocation);
        }
        address = piece->address + piece->code.end - piece->code.start;
        for (const Exit *exit = piece->exits; exit < piece->exits + piece->exit_count; exit++) {
            e->target->write_branch(e, out + address, exit_branch(piece, exit),
                                    exit_address(as, exit) - address, exit->size);
            address += exit->size;
        }
    }
}

/* Rows for code that a piece has given up come to say nothing. */
static void place_rows(Assembly *as)
{
    UnwindRow *unwind = as->e.unwind_table.rows.items;
    LineRow *lines = as->mir->line_rows.items;
    for (uint32_t p = 0, u = 0, l = 0; p < as->layout.order.count; p++) {
        const Piece *piece = &as->pieces[p];
        uint32_t shift = piece->address - piece->code.start;
        for (; u < piece->unwind_rows_end; u++) {
            if (unwind[u].address > piece->code.end)
                unwind[u] = unwind[u - 1];
            else
                unwind[u].address += shift;
        }
        for (; l < piece->line_rows_end; l++)
            lines[l].address = MIN(lines[l].address, piece->code.end) + shift;
    }
}

static void fill_jump_table(const Assembly *as, uint32_t b, uint32_t base)
{
    const MirInst *inst = mir_terminator(as->mir, b);
    bool is_absolute = inst->size == sizeof(uint64_t);
    SectionId section = jump_table_section(&as->e, inst);
    for (uint32_t i = 0; i < inst->variant; i++) {
        uint32_t node = as->layout.edge_node[as->mir->table_edges.items[inst->id + i]];
        uint32_t from_start = i * inst->size;
        object_relocate(
            as->e.object, section,
            (Relocation){as->e.table_offsets[b] - 1 + from_start,
                         is_absolute ? RELOCATE_ABSOLUTE_64 : RELOCATE_RELATIVE_32,
                         object_section_symbol(as->e.object, as->section),
                         (int64_t)base + node_address(as, node) + (is_absolute ? 0 : from_start)});
    }
}

bool emit_function(MirFunc *mir, const Allocation *allocation, const Target *target,
                   const BackendOptions *options, Object *object, ObjectSymbolId symbol,
                   SectionId section, Diagnostic *error)
{
    Assembly as = {.e = {mir, target, options, object, .allocation = allocation}, mir, section};
    if (!frame_lay_out(&as.e.frame, mir, allocation, target))
        return diagnose(error, 0, 0, "@%s needs a stack frame of more than %u MiB", mir->name,
                        MAX_FRAME_SIZE >> 20);
    if (options->level)
        frame_delay(&as.e.frame, mir, allocation);
    as.e.table_offsets = ARENA_ARRAY(mir->arena, uint32_t, mir->blocks.count);
    as.layout = layout_compute(mir, allocation, &as.e.frame, options);
    as.pieces = ARENA_ARRAY(mir->arena, Piece, as.layout.order.count);
    as.piece_of = ARENA_ARRAY(mir->arena, uint32_t, mir->blocks.count + mir->edges.count);
    emit_reserve(&as.e, 6 * mir->insts.count);
    ARENA_RESERVE(mir->arena, &as.cuts, options->level ? 2 * (size_t)mir->insts.count : 0);
    emit_pieces(&as);
    bool pads = options->level && target->fetch_line > 1 && mark_loops(&as);
    if (options->level && as.layout.order.count > 2)
        share_tails(&as);
    uint64_t size = settle_branches(&as);

    uint64_t align = MAX(object->symbols.items[symbol].align, target->function_align);
    align = pads ? MAX(align, target->fetch_line) : align;
    if (align_up(section_size(object_section(object, section)), align) + size > MAX_IMAGE_SIZE)
        return diagnose(error, 0, 0, "with @%s the code exceeds %u MiB", mir->name,
                        (uint32_t)(MAX_IMAGE_SIZE >> 20));
    uint64_t base = object_align(object, section, align);
    ByteList *text = &object_section(object, section)->bytes;
    VEC_RESERVE(text, size);
    write_code(&as, text->items + base, (uint32_t)base);
    text->count += (uint32_t)size;
    for (uint32_t b = 0; mir->table_edges.count && b < mir->blocks.count; b++)
        if (mir_terminator(mir, b)->opcode == MIR_TABLE_JUMP)
            fill_jump_table(&as, b, (uint32_t)base);
    object_define(object, symbol, section, base, size);
    place_rows(&as);
    if (!options->meaning_only)
        unwind_add_function(object, target, symbol, &as.e.unwind_table);
    return true;
}
