/* The instructions that make addresses or use memory. */
#include "smt/semantics/access.h"

#include "optimizer/ir/inst.h"
#include "reference-interp/values/datum.h"
#include "smt/semantics/aliasing.h"
#include "smt/semantics/calls.h"
#include "smt/semantics/flat.h"
#include "smt/semantics/narrow_pointers.h"
#include "smt/semantics/sweep.h"
#include "smt/semantics/undef.h"
#include "smt/semantics/values.h"

static Lanes single(SymbolicRun *run, Lane lane)
{
    Lanes lanes = lanes_new(run->arena, 1);
    lanes.items[0] = lane;
    return lanes;
}

static Lane scalar_operand(SymbolicRun *run, Frame *frame, Value v, uint32_t index)
{
    return run_value(run, frame, operand(frame->f, v, index)).items[0];
}

/* Addresses */

static Term out_of_bounds(World *w, Lane pointer)
{
    return term_not(w->t, pointer_spans(w, pointer, term_const(w->t, 64, 0)));
}

typedef struct Addressing {
    Lane pointer;
    Term total; /* of the offsets so far */
    Flags flags;
    Type type;
} Addressing;

static void poison_if(SymbolicRun *run, Addressing *a, Term condition)
{
    a->pointer.poison = term_or(run->t, a->pointer.poison, condition);
}

static Term scaled_index(SymbolicRun *run, Addressing *a, Lane index, uint64_t stride)
{
    Terms *t = run->t;
    Lane pair[] = {a->pointer, index};
    undef_separate(run, pair, COUNT_OF(pair));
    index = pair[1];
    uint32_t index_bits = world_layout(run->w, a->type).index_bits;
    Term given = run_resolve(run, index), bits = term_sext(t, given, index_bits);
    Term factor = address_index(run->w, a->type, term_const(t, 64, stride));
    uint32_t width = term_width(t, given);
    poison_if(run, a, index.poison);
    if (a->flags & (FLAG_INBOUNDS | FLAG_NUSW)) {
        poison_if(run, a, term_ne(t, term_sext(t, bits, width), given));
        poison_if(run, a, term_binary(t, T_SMUL_OVERFLOWS, bits, factor));
    }
    if (a->flags & FLAG_NUW) {
        poison_if(run, a, term_ne(t, term_zext(t, bits, width), given));
        poison_if(run, a, term_binary(t, T_UMUL_OVERFLOWS, bits, factor));
    }
    return term_sext(t, term_mul(t, bits, factor), 64);
}

/* A function has no size here, but prefix data may lie around its address. */
static void refuse_function_bytes(SymbolicRun *run, Lane pointer)
{
    const Object *known = object_known(run->w, pointer.object);
    if (known && known->symbol && known->symbol->kind == SYMBOL_FUNCTION)
        world_give_up(run->w, "line %u reaches for the bytes of @%s", run->line,
                      known->symbol->name);
}

static void add_offset(SymbolicRun *run, Addressing *a, Term offset)
{
    Terms *t = run->t;
    Lane before = a->pointer;
    Term moves = term_not(t, term_is(t, offset, 0)), backward = term_sign(t, offset);
    if (moves == TERM_FALSE)
        return;
    a->pointer.bits = term_add(t, before.bits, offset);
    if (a->flags & FLAG_INBOUNDS) {
        refuse_function_bytes(run, before);
        /* No object wraps or has 2^63 bytes, so staying within one rules out every overflow. */
        Term outside = term_or(t, out_of_bounds(run->w, before), out_of_bounds(run->w, a->pointer));
        poison_if(run, a, term_and(t, moves, outside));
        poison_if(run, a, a->flags & FLAG_NUW ? backward : TERM_FALSE);
    } else {
        Term from = address_index(run->w, a->type, before.bits),
             step = address_index(run->w, a->type, offset);
        Term to = term_add(t, from, step), carries = term_ult(t, to, from);
        a->pointer.bits = address_with_index(run->w, a->type, before.bits, to);
        if (a->flags & FLAG_NUSW) {
            poison_if(run, a, term_xor(t, carries, backward));
            poison_if(
                run, a,
                term_binary(t, T_SADD_OVERFLOWS, address_index(run->w, a->type, a->total), step));
        }
        poison_if(run, a, a->flags & FLAG_NUW ? carries : TERM_FALSE);
    }
    a->total = term_add(t, a->total, offset);
}

static Lane lane_of(Lanes lanes, uint32_t index)
{
    return lanes.items[lanes.count > 1 ? index : 0];
}

static Lane with_address_resolved(SymbolicRun *run, Lane pointer)
{
    Terms *t = run->t;
    pointer.bits = run_resolve(run, pointer);
    pointer.undef = term_sext(t, term_is(t, pointer.undef, -1), 64);
    return pointer;
}

static Lanes run_gep(SymbolicRun *run, Frame *frame, Value v)
{
    const Func *f = frame->f;
    Lanes base = run_value(run, frame, operand(f, v, 0));
    Lanes result = lanes_new(run->arena, type_lanes(f->module, value_type(f, v)));
    for (uint32_t i = 0; i < result.count; i++) {
        Addressing a = {with_address_resolved(run, lane_of(base, i)), term_const(run->t, 64, 0),
                        inst_at(f, v)->flags, type_scalar(f->module, value_type(f, v))};
        for (GepStep step = {0}; gep_step(f, v, &step);)
            add_offset(run, &a,
                       step.index
                           ? scaled_index(run, &a, lane_of(run_value(run, frame, step.index), i),
                                          step.stride)
                           : term_const(run->t, 64, step.offset));
        result.items[i] = a.pointer;
    }
    return result;
}

static Lanes run_ptrmask(SymbolicRun *run, Frame *frame, Value v)
{
    Lanes pointers = run_value(run, frame, operand(frame->f, v, 0));
    Lanes masks = run_value(run, frame, operand(frame->f, v, 1));
    Lanes result = lanes_new(run->arena, pointers.count);
    for (uint32_t i = 0; i < result.count; i++)
        result.items[i] = run_operation(
            run, (Operation){OP_AND, .operand_type = TYPE_PTR, TYPE_PTR},
            (Lane[]){pointers.items[i],
                     mask_lengthened(run->w, type_scalar(frame->f->module, value_type(frame->f, v)),
                                     masks.items[i])},
            2, NULL);
    return result;
}

/* Reading and writing */

void run_write(SymbolicRun *run, Memory step)
{
    step.previous = run->state.memory;
    if (step.kind != MEMORY_LIFETIME)
        step.condition = path_taken(run->state.path);
    if (run->written && step.region)
        region_add_all(run->written, step.region);
    else if (run->written && step.kind != MEMORY_LIFETIME)
        region_add(run->t, run->written, step.pointer.object);
    run->state.memory = memory_add(&run->simulation->memories, step);
    if (step.kind == MEMORY_CALL)
        ARENA_PUSH(run->arena, &run->call_writes, run->state.memory);
}

static void write_as_instruction(SymbolicRun *run, Memory step)
{
    run_write(run, step);
    if (run->w->forbids_new_writes && !run->peeking && run->state.path)
        ARENA_PUSH(run->arena, &run->writes, run->state.memory);
}

static Term is_alive(SymbolicRun *run, Term object)
{
    return memory_is_alive(&run->simulation->memories, run->state.memory, object);
}

/* A local of a function that has returned is dead too, and reading that is undefined. Only the
 * source may be given the benefit of the doubt. */
static Term is_dormant(SymbolicRun *run, Term object)
{
    Terms *t = run->t;
    const Program *program = run->program;
    const Object *known = object_known(run->w, object);
    for (uint32_t i = 0;
         i < program->locals.count && run->side == TARGET && program->frames.count > 1; i++)
        if (program->locals.items[i]->frame->parent &&
            (!known || program->locals.items[i]->object == object))
            return TERM_FALSE;
    Term is_local = term_and(t, object_is(run->w, object, OBJECT_STACK),
                             term_not(t, term_and(t, object_is(run->w, object, OBJECT_CONTAINED),
                                                  object_is(run->w, object, OBJECT_FRESH))));
    return is_local == TERM_FALSE ? TERM_FALSE
                                  : term_and(t, is_local, term_not(t, is_alive(run, object)));
}

Term run_may_read(SymbolicRun *run, Term object)
{
    return term_or(run->t, is_alive(run, object), is_dormant(run, object));
}

/* All that a volatile access asks of its address, which need not be that of any memory. */
static void check_address(SymbolicRun *run, Lane pointer, Term happens, uint64_t align)
{
    Terms *t = run->t;
    run_require_defined(run, pointer, happens, "may use a pointer that is poison or undef");
    run_undefined_if(run,
                     term_and(t, happens, term_not(t, pointer_is_aligned(run->w, pointer, align))),
                     "may make a misaligned access");
}

void run_check_access(SymbolicRun *run, Lane pointer, Term size, uint64_t align, bool writes)
{
    World *w = run->w;
    Terms *t = run->t;
    Term happens = term_not(t, term_is(t, size, 0));
    check_address(run, pointer, happens, align);
    refuse_function_bytes(run, pointer);
    if (w->is_flat)
        flat_check_access(run, pointer, size, align, writes);
    const struct {
        Term condition;
        const char *failure;
    } hazards[] = {
        {term_not(t, pointer_spans(w, pointer, size)), "may access memory out of bounds"},
        {term_not(t, (writes ? is_alive : run_may_read)(run, pointer.object)),
         "may access a dead object"},
        {writes ? object_is_read_only(w, pointer.object) : TERM_FALSE, "may write to a constant"},
    };
    for (size_t i = 0; i < COUNT_OF(hazards); i++)
        run_undefined_if(run, term_and(t, happens, hazards[i].condition), hazards[i].failure);
    run_note_access(run, pointer, size, align, writes);
}

static MemoryLocation cell_of(SymbolicRun *run, Frame *frame, Value v, Lane pointer, Piece piece)
{
    /* Machine code states no alignment, and the terms of the two sides must be alike. */
    uint64_t known = run->w->is_flat | inst_align(frame->f, v) | piece.offset | piece_size(piece);
    MemoryLocation cell = {pointer_plus(run->t, pointer, piece.offset), piece_size(piece),
                           known & (0 - known)};
    if (!run->peeking)
        ARENA_PUSH(run->arena, &run->accesses,
                   (Access){run->state.path, cell, piece,
                            op_has(value_op(frame->f, v), TRAIT_WRITES), run->scope});
    return cell;
}

/* Whether a loaded poison flag depends on which store wrote the bytes. One that is only the
 * flags of several unknown bytes does not, and must stay visible to the solver. */
static bool has_choice(const Terms *t, Term x, uint32_t *budget)
{
    TermNode node = term_node(t, x);
    if (node.op == T_AND)
        return !(*budget)-- || has_choice(t, node.operands[1], budget) ||
               has_choice(t, node.operands[0], budget);
    return term_op(t, node.op == T_NOT ? node.operands[0] : x) != T_EXTRACT;
}

/* A load that may follow several stores is a large term whose inside seldom matters to a proof.
 * Notes it, so that the prover can first treat it as an unknown. */
static void note_loaded(SymbolicRun *run, Lanes lanes)
{
    Simulation *simulation = run->simulation;
    for (uint32_t i = 0; i < 2 * lanes.count; i++) {
        Term x = i % 2 ? lanes.items[i / 2].poison : lanes.items[i / 2].bits;
        x = term_op(run->t, x) == T_NOT ? term_node(run->t, x).operands[0] : x;
        TermOp op = term_op(run->t, x);
        if (op != T_ITE &&
            (op != T_AND || i % 2 == 0 || !has_choice(run->t, x, &(uint32_t){MAX_INT_BITS / 8})))
            continue;
        if (!idmap_get(&simulation->loaded, x))
            idmap_put(&simulation->loaded, x, run->side + 1);
        else if (idmap_get(&simulation->loaded, x) != run->side + 1)
            idmap_put(&simulation->loaded_by_both, x, x);
    }
}

Lanes run_load(SymbolicRun *run, Frame *frame, Value v, Lane pointer, Type type)
{
    Memories *memories = &run->simulation->memories;
    const Module *m = frame->f->module;
    Lanes result = lanes_new(run->arena, type_scalar_count(m, type));
    Pieces pieces = pieces_of(run->arena, m, type);
    Term is_dead = is_dormant(run, pointer.object);
    for (uint32_t i = 0, at = 0; i < pieces.count; i++) {
        MemoryLocation cell = cell_of(run, frame, v, pointer, pieces.items[i]);
        Lanes bytes = memory_read_as(memories, run->state.memory,
                                     run_access_tag(run, frame, v, pointer.object), cell.pointer,
                                     cell.size, cell.align);
        Lanes lanes = lanes_from_bytes(memories, bytes, pieces.items[i]);
        note_loaded(run, bytes);
        note_loaded(run, lanes);
        for (uint32_t j = 0; j < lanes.count; j++, at++) {
            undef_check_load(run, lanes.items[j], cell.size, cell.align == cell.size);
            result.items[at] = lanes.items[j];
            result.items[at].poison = term_or(run->t, lanes.items[j].poison, is_dead);
        }
    }
    return result;
}

static Lanes undef_byte(SymbolicRun *run)
{
    Terms *t = run->t;
    Lane byte = lane_defined(t, term_const(t, 8, 0), NO_TERM);
    byte.undef = term_int(t, 8, -1);
    return bytes_from_lanes(&run->simulation->memories, TYPE_I8, single(run, byte));
}

static void pad(SymbolicRun *run, Lane pointer, uint64_t from, uint64_t to)
{
    if (from < to)
        run_write(run,
                  (Memory){MEMORY_FILL, .pointer = pointer_plus(run->t, pointer, from),
                           .length = term_const(run->t, 64, to - from), .bytes = undef_byte(run)});
}

/* `cell` is that of the latest access. */
static Lanes as_stored(SymbolicRun *run, MemoryLocation cell, Lanes value)
{
    if (value.count > 1 || run->peeking || !run->state.path)
        return value;
    if (run->side == SOURCE && run->simulation->sweep)
        value = single(run, sweep_stored(run, cell, value.items[0]));
    VEC_LAST(&run->accesses).stored = value.items[0];
    return value;
}

void run_store(SymbolicRun *run, Frame *frame, Value v, Lane pointer, Type type, Lanes value)
{
    const Module *m = frame->f->module;
    Pieces pieces = pieces_of(run->arena, m, type);
    uint64_t end = 0;
    for (uint32_t i = 0, at = 0; i < pieces.count; at += pieces.items[i++].lanes) {
        Piece piece = pieces.items[i];
        MemoryLocation cell = cell_of(run, frame, v, pointer, piece);
        pad(run, pointer, end, piece.offset);
        Lanes bytes =
            bytes_from_lanes(&run->simulation->memories, piece.type,
                             as_stored(run, cell, (Lanes){value.items + at, piece.lanes}));
        for (uint32_t j = 0; j < piece.lanes; j++)
            undef_note_store(run, value.items[at + j].bits,
                             cell.align == cell.size ? cell.size : 1);
        write_as_instruction(run, (Memory){MEMORY_STORE, .pointer = cell.pointer, .bytes = bytes,
                                           .align = cell.align,
                                           .tag = run_access_tag(run, frame, v, pointer.object)});
        end = piece.offset + cell.size;
    }
    pad(run, pointer, end, type_store_size(m, type));
}

static Lanes run_load_or_store(SymbolicRun *run, Frame *frame, Value v)
{
    const Func *f = frame->f;
    bool writes = value_op(f, v) == OP_STORE;
    Type type = value_type(f, writes ? operand(f, v, 1) : v);
    Lane pointer = scalar_operand(run, frame, v, 0);
    Term size = term_const(run->t, 64, type_store_size(f->module, type));
    if (inst_at(f, v)->flags & FLAG_VOLATILE) {
        check_address(run, pointer, TERM_TRUE, inst_align(f, v));
        if (writes)
            run_undefined_if(run,
                             term_and(run->t, object_is(run->w, pointer.object, OBJECT_STACK),
                                      term_not(run->t, is_alive(run, pointer.object))),
                             "may access a dead object");
        run_note_access(run, pointer, size, 1, writes);
    } else {
        run_check_access(run, pointer, size, inst_align(f, v), writes);
    }
    if (writes)
        run_store(run, frame, v, pointer, type, run_value(run, frame, operand(f, v, 1)));
    if (inst_at(f, v)->flags & FLAG_VOLATILE)
        return run_event(run, frame, v, value_type(f, v), NULL);
    return writes ? (Lanes){0} : run_load(run, frame, v, pointer, type);
}

static Lanes run_load_relative(SymbolicRun *run, Frame *frame, Value v)
{
    Terms *t = run->t;
    Lane base = scalar_operand(run, frame, v, 0);
    Addressing entry = {base, term_const(t, 64, 0)};
    add_offset(run, &entry, scaled_index(run, &entry, scalar_operand(run, frame, v, 1), 1));
    run_check_access(run, entry.pointer, term_const(t, 64, 4), 1, false);
    Addressing result = {base, term_const(t, 64, 0)};
    add_offset(
        run, &result,
        scaled_index(run, &result, run_load(run, frame, v, entry.pointer, TYPE_I32).items[0], 1));
    result.pointer.object = object_at(run->w, TYPE_PTR, result.pointer.bits);
    return single(run, result.pointer);
}

static void check_disjoint(SymbolicRun *run, Lane to, Lane from, Term size)
{
    Terms *t = run->t;
    Term ahead = term_sub(t, to.bits, from.bits), behind = term_neg(t, ahead);
    Term near = term_or(t, term_ult(t, ahead, size), term_ult(t, behind, size));
    Term shifted =
        term_and(t, term_eq(t, to.object, from.object), term_not(t, term_is(t, ahead, 0)));
    run_undefined_if(run, term_and(t, shifted, near), "may copy between overlapping bytes");
}

static void write_range(SymbolicRun *run, Op op, Lane to, Lane from, Term size)
{
    if (op == OP_MEMSET) {
        undef_note_store(run, from.bits, 1);
        undef_note_store(run, NO_TERM, 1);
        write_as_instruction(run, (Memory){MEMORY_FILL, .pointer = to, .length = size,
                                           .bytes = bytes_from_lanes(&run->simulation->memories,
                                                                     TYPE_I8, single(run, from))});
        return;
    }
    if (op == OP_MEMCPY)
        check_disjoint(run, to, from, size);
    /* The stale bytes would be more defined than the poison that is really copied. */
    if (run->side == TARGET)
        run_undefined_if(run,
                         term_and(run->t, is_dormant(run, from.object),
                                  term_not(run->t, term_is(run->t, size, 0))),
                         "may copy from a dead object");
    undef_note_store(run, NO_TERM, 1);
    const Memory *before = run->state.memory;
    write_as_instruction(run, (Memory){MEMORY_COPY, .pointer = to, .from = from, .length = size});
    if (run->instruction)
        run_skip_padding(run, to, size, before);
}

static Term checked_length(SymbolicRun *run, Lane length)
{
    run_require_defined(run, length, TERM_TRUE, "may use a length that is poison or undef");
    return term_zext(run->t, length.bits, 64);
}

void run_bulk(SymbolicRun *run, Op op, Lane to, Lane from, Lane length)
{
    Term size = checked_length(run, length);
    run_check_access(run, to, size, 1, true);
    if (op != OP_MEMSET)
        run_check_access(run, from, size, 1, false);
    write_range(run, op, to, from, size);
}

static void run_memory_intrinsic(SymbolicRun *run, Frame *frame, Value v)
{
    const Func *f = frame->f;
    Lane to = scalar_operand(run, frame, v, 0), from = scalar_operand(run, frame, v, 1);
    Lane length = scalar_operand(run, frame, v, 2);
    Op op = inst_forbids_overlap(f, v) ? OP_MEMCPY : value_op(f, v);
    if (inst_is_simple(f, v)) {
        run_bulk(run, op, to, from, length);
        return;
    }
    Term size = checked_length(run, length), happens = term_not(run->t, term_is(run->t, size, 0));
    check_address(run, to, happens, 1);
    run_note_access(run, to, size, 1, true);
    if (from.object) {
        check_address(run, from, happens, 1);
        run_note_access(run, from, size, 1, false);
    }
    write_range(run, op, to, from, size);
    run_event(run, frame, v, TYPE_VOID, &region_visible);
}

/* Locals */

void run_set_alive(SymbolicRun *run, Term object, Term alive)
{
    run_write(run, (Memory){MEMORY_LIFETIME, .pointer = {.object = object}, .condition = alive});
}

static void make_undef(SymbolicRun *run, Term object)
{
    if (pointer_to(run->w, object).object != object) /* it has what flat memory had there */
        return;
    run_note_birth(run, object);
    run_write(run, (Memory){MEMORY_FILL, .pointer = pointer_to(run->w, object),
                            .bytes = undef_byte(run)});
}

void run_start_local(SymbolicRun *run, const Local *local)
{
    if (local->starts_dead || local->frame->parent)
        run_set_alive(run, local->object, term_truth(!local->starts_dead));
    make_undef(run, local->object);
}

static Lanes run_alloca(SymbolicRun *run, Frame *frame, Value v)
{
    Terms *t = run->t;
    const Local *local = frame->locals[v];
    if (!local->has_size) {
        if (module_is_narrow(frame->f->module))
            world_give_up(run->w, "line %u allocates a varying size, with " NARROW_POINTERS,
                          run->line);
        Lane count = scalar_operand(run, frame, v, 0);
        uint64_t stride = type_size(frame->f->module, local->type);
        uint32_t width = MAX(term_width(t, count.bits), 64);
        Term wide = term_zext(t, count.bits, width);
        Term size = term_mul(t, term_extract(t, wide, 0, 64), term_const(t, 64, stride));
        Term is_possible = term_ult(t, wide, term_const(t, width, MAX_TYPE_SIZE / MAX(stride, 1)));
        run_require_defined(run, count, TERM_TRUE, "may allocate a size that is poison");
        Term actual = object_size(run->w, local->object);
        Term is_huge = term_ule(t, term_const(t, 64, MAX_TYPE_SIZE / 2), actual);
        simulation_assume(run->simulation, run->state.path,
                          term_ite(t, is_possible, term_eq(t, actual, size), is_huge));
    }
    run_start_local(run, local);
    return single(run, pointer_to(run->w, local->object));
}

static void run_lifetime(SymbolicRun *run, Frame *frame, Value v)
{
    Lane pointer = scalar_operand(run, frame, v, 0);
    const Object *known = object_known(run->w, pointer.object);
    if (pointer.poison == TERM_TRUE)
        return;
    if (!known || !(known->kind & OBJECT_STACK) ||
        pointer.bits != object_base(run->w, pointer.object) || pointer.poison != TERM_FALSE) {
        world_give_up(run->w, "line %u marks the lifetime of something other than a local",
                      run->line);
        return;
    }
    bool starts = value_op(frame->f, v) == OP_LIFETIME_START;
    run_set_alive(run, pointer.object, term_truth(starts));
    if (starts)
        make_undef(run, pointer.object);
}

/* What a va_list holds is the target machine's affair, so each operation on one is an event. */
static void run_variadic_marker(SymbolicRun *run, Frame *frame, Value v)
{
    Lane list = scalar_operand(run, frame, v, 0);
    if (run->w->is_flat)
        world_give_up(run->w, "machine code for %s is not modelled",
                      op_table[value_op(frame->f, v)].text);
    run_require_defined(run, list, TERM_TRUE, "may use a pointer that is poison or undef");
    run_event(run, frame, v, TYPE_VOID, &region_visible);
    run_write(run, (Memory){MEMORY_CALL, .pointer = list, .epoch = run->state.epoch});
}

Lanes run_access(SymbolicRun *run, Frame *frame, Value v)
{
    Op op = value_op(frame->f, v);
    switch (op) {
    case OP_ALLOCA: return run_alloca(run, frame, v);
    case OP_GEP: return run_gep(run, frame, v);
    case OP_PTRMASK: return run_ptrmask(run, frame, v);
    case OP_LOAD:
    case OP_STORE: return run_load_or_store(run, frame, v);
    case OP_LOAD_RELATIVE: return run_load_relative(run, frame, v);
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET: run_memory_intrinsic(run, frame, v); break;
    case OP_LIFETIME_START:
    case OP_LIFETIME_END: run_lifetime(run, frame, v); break;
    case OP_VA_START:
    case OP_VA_COPY:
    case OP_VA_END: run_variadic_marker(run, frame, v); break;
    default:
        world_give_up(run->w, "the solver does not model %s", op_table[op].text);
        run->state.path = NULL;
    }
    return (Lanes){0};
}
