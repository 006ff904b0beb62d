/* The general meaning of every instruction that stays in its block and calls nothing: any type,
 * any flags, and operands that may be poison or undef. Scalar arithmetic is in integer.c and
 * floating.c; this file takes values apart into lanes and puts the results together. */
#include "reference-interp/machine/machine.h"
#include "reference-interp/values/variadic_area.h"

#include <string.h>

static const Func *current_func(const Interp *interp)
{
    return top_frame(interp)->code->f;
}

static Cell *operand_cells(const Interp *interp, Value v, uint32_t index)
{
    return value_cells(interp, operand(current_func(interp), v, index));
}

static Type lane_type(const Interp *interp, Value v)
{
    return type_scalar(interp->module, value_type(current_func(interp), v));
}

Cell *lane_cells(const Interp *interp, Value v, uint32_t lane)
{
    Type t = value_type(current_func(interp), v);
    if (type_is_scalar(t))
        return value_cells(interp, v);
    return value_cells(interp, v) + lane * scalar_cells(type_scalar(interp->module, t));
}

static Scalar read_lane(const Interp *interp, Value v, uint32_t lane)
{
    return cells_read(lane_cells(interp, v, lane), lane_type(interp, v));
}

static Scalar read_operand(const Interp *interp, Value v, uint32_t index, uint32_t lane)
{
    return read_lane(interp, operand(current_func(interp), v, index), lane);
}

static const Form *form_of(Interp *interp, Value v)
{
    return machine_form(interp, value_type(current_func(interp), v));
}

static void fill_poison(const Form *form, Cell *cells)
{
    for (uint32_t i = 0; i < form->cell_count; i++)
        cells[i] = POISON_CELL;
}

bool evaluate_scalars(Interp *interp, Operation *operation, Scalar results[2])
{
    if (!type_is_float(operation->result) && !type_is_float(operation->operands[0].type))
        return integer_evaluate(interp, operation, results);
    float_evaluate(interp, operation, results);
    interp->outcome->sees_lowered_errno |= float_may_set_errno(operation, results);
    return true;
}

/* The result is one value, or a struct of two. */
static bool evaluate_arithmetic(Interp *interp, Value v, uint32_t lane)
{
    const Inst *inst = inst_at(current_func(interp), v);
    const Form *form = form_of(interp, v);
    Shape shape = op_shape((Op)inst->op);
    bool paired = shape == SHAPE_OVERFLOW || shape == SHAPE_FLOAT_SPLIT;
    Leaf first = form->leaves[lane],
         second = form->leaves[paired ? lane + form->leaf_count / 2 : 0];
    Operation operation = {(Op)inst->op,
                           inst->flags,
                           (Predicate)inst->predicate,
                           paired ? second.type : inst->aux,
                           first.type,
                           inst->operand_count};
    for (uint32_t i = 0; i < operation.count; i++)
        operation.operands[i] = pointer_as_integer(interp, read_operand(interp, v, i, lane));
    Scalar results[2];
    if (!evaluate_scalars(interp, &operation, results))
        return false;
    cells_write(value_cells(interp, v) + first.cell, &results[0]);
    if (paired)
        cells_write(value_cells(interp, v) + second.cell, &results[1]);
    return true;
}

static bool evaluate_icmp(Interp *interp, Value v, uint32_t lane)
{
    const Func *f = current_func(interp);
    if (!evaluate_arithmetic(interp, v, lane))
        return false;
    Predicate predicate = (Predicate)inst_at(f, v)->predicate;
    if (!type_is_pointer(lane_type(interp, operand(f, v, 0))))
        return true;
    Cell a = *lane_cells(interp, operand(f, v, 0), lane);
    Cell b = *lane_cells(interp, operand(f, v, 1), lane);
    Scalar result = read_lane(interp, v, lane);
    if (!pointer_is_defined(a) || !pointer_is_defined(b) || result.poison)
        return true;
    if (!predicate_is_equality(predicate)) {
        interp->choices.ordered_objects |=
            pointer_object(a) && pointer_object(b) && pointer_object(a) != pointer_object(b);
    } else if (pointers_may_coincide(interp, a, b)) {
        result = choose_leniently(interp, result, wideint(1));
        cells_write(lane_cells(interp, v, lane), &result);
    }
    return true;
}

static void apply_float_flags(Interp *interp, Flags flags, Leaf leaf, Cell *cells)
{
    if (!flags || !type_is_float(leaf.type))
        return;
    Scalar value = float_apply_flags(interp, flags, cells_read(&cells[leaf.cell], leaf.type));
    cells_write(&cells[leaf.cell], &value);
}

/* Poison does, since it may be refined to any value. */
static bool argument_breaks_flags(Interp *interp, Value call, Flags flags)
{
    const Func *f = current_func(interp);
    for (uint32_t i = 1; flags && i < operand_count(f, call); i++) {
        const Form *form = form_of(interp, operand(f, call, i));
        for (const Leaf *leaf = form->leaves; leaf < form->leaves + form->leaf_count; leaf++) {
            Scalar argument = cells_read(&operand_cells(interp, call, i)[leaf->cell], leaf->type);
            if (type_is_float(leaf->type) && float_apply_flags(interp, flags, argument).poison)
                return true;
        }
    }
    return false;
}

void values_apply_float_flags(Interp *interp, Value v)
{
    const Form *form = form_of(interp, v);
    const Inst *inst = inst_at(current_func(interp), v);
    bool is_poison = inst->op == OP_CALL &&
                     argument_breaks_flags(interp, v, inst->flags & (FLAG_NNAN | FLAG_NINF));
    for (const Leaf *leaf = form->leaves; leaf < form->leaves + form->leaf_count; leaf++) {
        Scalar poison = scalar_poison(leaf->type);
        if (is_poison)
            cells_write(&value_cells(interp, v)[leaf->cell], &poison);
        apply_float_flags(interp, inst->flags, *leaf, value_cells(interp, v));
    }
}

/* A value that covers both `a` and `b`. */
static void write_either(Interp *interp, Cell *to, const Cell *a, const Cell *b, Type t)
{
    if (!memcmp(a, b, scalar_cells(t) * sizeof(Cell))) {
        memmove(to, a, scalar_cells(t) * sizeof(Cell));
        return;
    }
    Scalar first = cells_read(a, t), second = cells_read(b, t);
    WideInt undef = wideint_or(first.undef, second.undef);
    interp->choices.mixed |= !wideint_is_zero(undef);
    WideInt differing =
        type_is_pointer(t) ? wideint_ones(64) : wideint_xor(first.bits, second.bits);
    first = scalar_with_undef(first, wideint_or(undef, differing));
    first.poison |= second.poison;
    cells_write(to, &first);
}

static void select_leaves(Interp *interp, Value v, Scalar condition, uint32_t first, uint32_t end)
{
    const Form *form = form_of(interp, v);
    Cell *to = value_cells(interp, v);
    const Cell *arms[2] = {operand_cells(interp, v, 2), operand_cells(interp, v, 1)};
    /* A blend of both arms is more than an open NaN, even if a NaN's bits chose between them. */
    if (!wideint_is_zero(condition.undef) && !settle_undef(interp, &condition, 1))
        interp->choices.beyond_nans |= interp->plan->stance == STANCE_OPEN;
    for (uint32_t i = first; i < end; i++) {
        Leaf leaf = form->leaves[i];
        uint32_t at = leaf.cell;
        if (condition.poison)
            cells_write(to + at, &(Scalar){.type = leaf.type, .poison = true});
        else if (!scalar_is_defined(&condition))
            write_either(interp, to + at, arms[0] + at, arms[1] + at, leaf.type);
        else
            memmove(to + at, arms[condition.bits.words[0]] + at,
                    scalar_cells(leaf.type) * sizeof(Cell));
        apply_float_flags(interp, inst_at(current_func(interp), v)->flags, leaf, to);
    }
}

static void freeze_leaf(Interp *interp, Value v, uint32_t index)
{
    Leaf leaf = form_of(interp, v)->leaves[index];
    const Cell *from = operand_cells(interp, v, 0) + leaf.cell;
    Cell *to = value_cells(interp, v) + leaf.cell;
    Scalar value = cells_read(from, leaf.type);
    if (scalar_is_defined(&value)) {
        memmove(to, from, scalar_cells(leaf.type) * sizeof(Cell));
        return;
    }
    value = value.poison ? scalar_undef(leaf.type) : value;
    value = pointer_narrowed(interp, choose_in(interp, value, value.undef));
    cells_write(to, &value);
}

/* Optimizers take a round trip through an integer to give the same pointer. Where a stray pointer
 * would gain a neighbouring object by it, LLVM has not settled who is right. */
static void note_address_taken(Interp *interp, Cell pointer)
{
    attributes_note_capture(interp, pointer, (Cell){0});
    ObjectId holder =
        pointer_is_defined(pointer) ? object_holding(interp, pointer.bits) : NO_OBJECT;
    interp->choices.strayed |= holder && holder != pointer_resolve(interp, pointer);
}

static void convert_address(Interp *interp, Value v, uint32_t lane)
{
    const Func *f = current_func(interp);
    Type to = lane_type(interp, v);
    Scalar from = pointer_as_integer(interp, read_operand(interp, v, 0, lane));
    if (type_is_pointer(to) && !wideint_is_zero(from.undef))
        settle_undef(interp, &from, 1);
    if (!type_is_pointer(to) && scalar_is_defined(&from))
        from.bits =
            wideint(address_to_integer(interp, *lane_cells(interp, operand(f, v, 0), lane)));
    Scalar result =
        from.poison ? scalar_poison(to) : scalar_with_undef(scalar_wide(to, from.bits), from.undef);
    result = pointer_narrowed(interp, result);
    interp->choices.exposed = true;
    if (!type_is_pointer(to))
        note_address_taken(interp, *lane_cells(interp, operand(f, v, 0), lane));
    else if (interp->choices.strayed)
        machine_doubt(interp, "inttoptr, after a pointer has strayed into another object,");
    if (type_is_pointer(to) && scalar_is_defined(&result))
        *lane_cells(interp, v, lane) =
            pointer_from_address(interp, address_from_integer(interp, result.bits.words[0]));
    else
        cells_write(lane_cells(interp, v, lane), &result);
}

/* As on a target whose spaces are all one. No optimizer may assume another. */
static bool cast_address_space(Interp *interp, Value v, uint32_t lane)
{
    Value from = operand(current_func(interp), v, 0);
    if (address_space_is_small(interp->module, lane_type(interp, v)) ||
        address_space_is_small(interp->module, lane_type(interp, from)) || interp->memory.at_null)
        return machine_stop(interp, END_UNSUPPORTED, "a cast between unlike address spaces");
    *lane_cells(interp, v, lane) = *lane_cells(interp, from, lane);
    return true;
}

static bool mask_pointer(Interp *interp, Value v, uint32_t lane)
{
    Cell pointer = *lane_cells(interp, operand(current_func(interp), v, 0), lane);
    Operation operation = {.op = OP_AND, .result = TYPE_PTR, .count = 2};
    interp->choices.exposed = true;
    operation.operands[0] = cells_read(&pointer, TYPE_PTR);
    Scalar *mask = &operation.operands[1];
    *mask = read_operand(interp, v, 1, lane);
    mask->bits.words[0] |= ~low_mask(scalar_bits(mask->type));
    mask->type = TYPE_I64;
    if (!wideint_is_zero(wideint_or(operation.operands[0].undef, operation.operands[1].undef)))
        settle_undef(interp, operation.operands, 2);
    Scalar results[2];
    if (!integer_evaluate(interp, &operation, results))
        return false;
    Cell *to = lane_cells(interp, v, lane);
    cells_write(to, &results[0]);
    if (pointer_is_defined(*to) && pointer_is_defined(pointer))
        to->shadow = pointer.shadow;
    return true;
}

bool evaluate_lane(Interp *interp, Value v, uint32_t lane)
{
    switch (value_op(current_func(interp), v)) {
    case OP_ICMP: return evaluate_icmp(interp, v, lane);
    case OP_PTRMASK: return mask_pointer(interp, v, lane);
    case OP_SELECT:
        select_leaves(interp, v, read_operand(interp, v, 0, lane), lane, lane + 1);
        break;
    case OP_FREEZE: freeze_leaf(interp, v, lane); break;
    case OP_GEP: pointer_offset(interp, v, lane); break;
    case OP_ADDRSPACECAST: return cast_address_space(interp, v, lane);
    case OP_PTRTOINT:
    case OP_INTTOPTR: convert_address(interp, v, lane); break;
    default: return evaluate_arithmetic(interp, v, lane);
    }
    return true;
}

/* A lane of the result is poison if any of its bits came from a poison lane. */
static void regroup_bits(Interp *interp, Value v)
{
    Value from = operand(current_func(interp), v, 0);
    Type to = lane_type(interp, v);
    uint32_t to_width = scalar_bits(to), from_width = scalar_bits(lane_type(interp, from));
    for (uint32_t lane = 0; lane < form_of(interp, v)->leaf_count; lane++) {
        Scalar result = {.type = to};
        for (uint32_t done = 0; done < to_width;) {
            uint32_t at = lane * to_width + done, skip = at % from_width;
            Scalar part = read_lane(interp, from, at / from_width);
            result.poison |= part.poison;
            result.bits = wideint_or(
                result.bits, wideint_shift_left(wideint_shift_right(part.bits, skip), done));
            result.undef = wideint_or(
                result.undef, wideint_shift_left(wideint_shift_right(part.undef, skip), done));
            done += from_width - skip;
        }
        result.bits = wideint_truncate(result.bits, to_width);
        result.undef = wideint_truncate(result.undef, to_width);
        cells_write(lane_cells(interp, v, lane), &result);
    }
}

/* False if the result is poison, as it may be for an index with undef bits. */
static bool lane_index(Interp *interp, Scalar index, uint32_t lanes, uint32_t *lane)
{
    if (!wideint_is_zero(index.undef))
        settle_undef(interp, &index, 1);
    *lane = (uint32_t)index.bits.words[0];
    return scalar_is_defined(&index) && wideint_saturate(index.bits) < lanes;
}

static void move_lane(Interp *interp, Value v)
{
    const Func *f = current_func(interp);
    bool inserts = value_op(f, v) == OP_INSERTELEMENT;
    Value vector = operand(f, v, 0);
    const Form *form = form_of(interp, vector);
    size_t size = scalar_cells(lane_type(interp, vector)) * sizeof(Cell);
    uint32_t lane;
    if (!lane_index(interp, read_operand(interp, v, inserts ? 2 : 1, 0), form->leaf_count, &lane)) {
        fill_poison(form_of(interp, v), value_cells(interp, v));
    } else if (inserts) {
        memmove(value_cells(interp, v), value_cells(interp, vector),
                form->cell_count * sizeof(Cell));
        memmove(lane_cells(interp, v, lane), operand_cells(interp, v, 1), size);
    } else {
        memmove(value_cells(interp, v), lane_cells(interp, vector, lane), size);
    }
}

static const uint8_t reduced_by[OP_COUNT] = {
    [OP_REDUCE_ADD] = OP_ADD,          [OP_REDUCE_MUL] = OP_MUL,
    [OP_REDUCE_AND] = OP_AND,          [OP_REDUCE_OR] = OP_OR,
    [OP_REDUCE_XOR] = OP_XOR,          [OP_REDUCE_SMIN] = OP_SMIN,
    [OP_REDUCE_SMAX] = OP_SMAX,        [OP_REDUCE_UMIN] = OP_UMIN,
    [OP_REDUCE_UMAX] = OP_UMAX,        [OP_REDUCE_FMIN] = OP_MINNUM,
    [OP_REDUCE_FMAX] = OP_MAXNUM,      [OP_REDUCE_FMINIMUM] = OP_MINIMUM,
    [OP_REDUCE_FMAXIMUM] = OP_MAXIMUM, [OP_REDUCE_FADD] = OP_FADD,
    [OP_REDUCE_FMUL] = OP_FMUL,
};

static bool reduce(Interp *interp, Value v)
{
    const Func *f = current_func(interp);
    const Inst *inst = inst_at(f, v);
    bool has_start = inst->operand_count == 2;
    Value vector = operand(f, v, has_start);
    Scalar results[2] = {read_operand(interp, v, 0, 0)};
    if (type_is_float(inst->type))
        results[0] = float_apply_flags(interp, inst->flags, results[0]);
    for (uint32_t lane = !has_start; lane < form_of(interp, vector)->leaf_count; lane++) {
        Operation operation = {.op = (Op)reduced_by[inst->op],
                               .flags = inst->flags,
                               .result = inst->type,
                               .count = 2,
                               .operands = {results[0], read_lane(interp, vector, lane)}};
        if (!evaluate_scalars(interp, &operation, results))
            return false;
    }
    cells_write(value_cells(interp, v), &results[0]);
    return true;
}

bool operand_word(Interp *interp, Value v, uint32_t index, const char *what, uint64_t *word)
{
    Scalar value = read_operand(interp, v, index, 0);
    *word = wideint_saturate(value.bits);
    return scalar_is_defined(&value) ||
           machine_undefined(interp, "%s %s", what, value.poison ? "poison" : "undef");
}

static bool allocate(Interp *interp, Value v)
{
    const Func *f = current_func(interp);
    uint64_t count, size;
    if (!operand_word(interp, v, 0, "the size of an alloca is", &count))
        return false;
    if (__builtin_mul_overflow(count, type_size(f->module, inst_at(f, v)->aux), &size))
        size = UINT64_MAX;
    ObjectId id = object_place_local(interp, OBJECT_STACK, size, inst_align(f, v));
    if (!id)
        return false;
    *value_cells(interp, v) = pointer_cell(object_at(interp, id)->base, id, NO_TAG);
    interp->changes++;
    return true;
}

/* A volatile access may reach an address that is in no object. */
static bool reaches_device(Interp *interp, Value v, Cell pointer)
{
    const Func *f = current_func(interp);
    if (!interp->options.has_devices || !(inst_at(f, v)->flags & FLAG_VOLATILE) ||
        !pointer_is_defined(pointer) || pointer_resolve(interp, pointer) ||
        address_is_placed(interp->module, pointer.bits) || pointer.bits & (inst_align(f, v) - 1))
        return false;
    /* Such a pointer does not show whether it came from an argument. */
    unsigned ways = value_op(f, v) == OP_STORE ? MEMORY_WRITE_ARGUMENT | MEMORY_WRITE_OTHER
                                               : MEMORY_READ_ARGUMENT | MEMORY_READ_OTHER;
    if (top_frame(interp)->all_denied)
        machine_doubt(interp, "`memory` around a volatile access to no object");
    return ways & ~(unsigned)top_frame(interp)->all_denied;
}

static bool load(Interp *interp, Value v)
{
    const Func *f = current_func(interp);
    const Inst *inst = inst_at(f, v);
    const Form *form = form_of(interp, v);
    Cell pointer = *operand_cells(interp, v, 0), *cells = value_cells(interp, v);
    if (reaches_device(interp, v, pointer))
        memset(cells, 0, form->cell_count * sizeof(Cell));
    else if (!memory_load(interp, pointer, form, inst_align(f, v), cells))
        return false;
    if (inst->flags & FLAG_VOLATILE)
        event_volatile(interp, "load", pointer, form, NULL);
    if (!inst->attrs)
        return true;
    Attrs attrs = attrs_get(f->module, inst->attrs)->result;
    if (follows_old_llvm(interp) && (attrs.range_count || attrs.align || attrs.bits & ATTR_NONNULL))
        attrs.bits |= ATTR_NOUNDEF;
    return attributes_check_value(interp, form, &attrs, cells, "a loaded value");
}

static bool store(Interp *interp, Value v)
{
    const Func *f = current_func(interp);
    const Form *form = form_of(interp, operand(f, v, 1));
    Cell pointer = *operand_cells(interp, v, 0), *cells = operand_cells(interp, v, 1);
    if (reaches_device(interp, v, pointer)) {
        event_volatile(interp, "store", pointer, form, cells);
        if (event_may_leave(interp, 0))
            return machine_stop(interp, END_EXITED, "a volatile store never returns");
        /* A target may drop `willreturn`, and its run would then end here. */
        if (interp->plan->stance != STANCE_TARGET)
            machine_doubt(interp, "a volatile store to a device, under `willreturn`");
        return true;
    }
    if (!memory_store(interp, pointer, form, inst_align(f, v), cells))
        return false;
    if (inst_at(f, v)->flags & FLAG_VOLATILE)
        event_volatile(interp, "store", pointer, form, cells);
    return true;
}

static bool load_relative(Interp *interp, Value v)
{
    Cell table = *operand_cells(interp, v, 0), entry = table, distance;
    uint64_t offset;
    if (module_is_narrow(interp->module))
        return machine_stop(interp, END_UNSUPPORTED, "a relative load, with " NARROW_POINTERS);
    if (!operand_word(interp, v, 1, "the offset of a relative load is", &offset))
        return false;
    Type t = lane_type(interp, operand(current_func(interp), v, 1));
    offset =
        operand_cells(interp, v, 1)->bits; /* a wide one is cut, where a length would saturate */
    if (pointer_is_defined(entry))
        entry.bits += (uint64_t)sign_extend(offset, MIN(scalar_bits(t), 64));
    if (!memory_load(interp, entry, machine_form(interp, TYPE_I32), 1, &distance))
        return false;
    uint64_t address = table.bits + (uint64_t)sign_extend(distance.bits, 32);
    *value_cells(interp, v) = distance.shadow ? POISON_CELL : pointer_from_address(interp, address);
    return true;
}

/* As clang keeps one at -O0: in a local whose bytes are only ever read for stackrestore. */
static bool is_slot_for_saved_stack(const Func *f, Value slot)
{
    if (value_op(f, slot) != OP_ALLOCA)
        return false;
    EACH_USE (use, f, slot) {
        Value user = use_user(f, use);
        Op op = value_op(f, user);
        if (op != OP_LOAD && op != OP_LIFETIME_START && op != OP_LIFETIME_END &&
            (op != OP_STORE || use_index(f, use) != 0))
            return false;
        EACH_USE (loaded, f, user)
            if (value_op(f, use_user(f, loaded)) != OP_STACKRESTORE)
                return false;
    }
    return true;
}

/* It is opaque, and here no address at all. */
static bool saved_stack_is_shown(const Func *f, Value saved)
{
    EACH_USE (use, f, saved) {
        Value user = use_user(f, use);
        Op op = value_op(f, user);
        bool is_kept = op == OP_STORE && is_slot_for_saved_stack(f, operand(f, user, 0));
        if (op != OP_STACKRESTORE && op != OP_PHI && op != OP_SELECT && !is_kept)
            return true;
    }
    return false;
}

static bool ranges_overlap(Cell a, Cell b, uint64_t size)
{
    return a.bits != b.bits && (a.bits - b.bits < size || b.bits - a.bits < size);
}

static bool write_range(Interp *interp, Value v)
{
    Op op = value_op(current_func(interp), v);
    Cell to = *operand_cells(interp, v, 0), from = *operand_cells(interp, v, 1);
    uint64_t size;
    if (!operand_word(interp, v, 2, "the length is", &size))
        return false;
    if (!size)
        return true;
    /* An optimizer may turn it into volatile loads and stores of any width. */
    if (inst_at(current_func(interp), v)->flags & FLAG_VOLATILE)
        interp->outcome->partial_volatiles = true;
    if (op == OP_MEMSET)
        return memory_fill(interp, to, from, size);
    if (!memory_move(interp, to, from, size))
        return false;
    return !inst_forbids_overlap(current_func(interp), v) || !ranges_overlap(to, from, size) ||
           machine_undefined(interp, "%s between ranges that overlap", op_table[op].text);
}

/* Any address would do. These point to no object, and fall as calls nest. */
static void locate_frame(Interp *interp, Value v)
{
    enum { FRAME_SIZE = 256 };
    const Func *f = current_func(interp);
    uint64_t top = value_op(f, v) == OP_FRAME_ADDRESS ? UINT64_C(1) << 47 : UINT64_C(1) << 46;
    uint64_t level = const_unsigned(f, operand(f, v, 0)), depth = interp->frames.count - level;
    /* Machine code follows frame pointers there, which a caller need not have kept. */
    if (level)
        machine_doubt(interp, "the frame of a caller");
    Scalar address = choose_approximation(interp, scalar_of(TYPE_PTR, top - FRAME_SIZE * depth));
    cells_write(value_cells(interp, v), &address);
}

/* What stacksave gives counts the locals from here, so that no other pointer passes for it. */
enum { FIRST_SAVED_STACK = 0x5a000000, SAVED_STACKS = 1 << 24 };

static bool restore_stack(Interp *interp, Cell token)
{
    uint64_t locals = token.bits - FIRST_SAVED_STACK;
    if (!pointer_is_defined(token) || locals < top_frame(interp)->first_local ||
        locals >= SAVED_STACKS)
        return machine_undefined(interp, "stackrestore of something that stacksave did not give");
    stack_truncate(interp, (uint32_t)locals);
    return true;
}

static bool assume(Interp *interp, Value v)
{
    uint64_t holds;
    return operand_word(interp, v, 0, "assuming", &holds) &&
           (holds || machine_undefined(interp, "an assumption is false"));
}

static bool evaluate_lanes(Interp *interp, Value v)
{
    const Func *f = current_func(interp);
    bool by_result = value_op(f, v) == OP_FREEZE || value_op(f, v) == OP_GEP;
    uint32_t lanes = form_of(interp, by_result ? v : operand(f, v, 0))->leaf_count;
    for (uint32_t lane = 0; lane < lanes; lane++)
        if (!evaluate_lane(interp, v, lane))
            return false;
    return true;
}

static bool evaluate_op(Interp *interp, Value v)
{
    const Func *f = current_func(interp);
    Op op = value_op(f, v);
    switch (op) {
    case OP_PHI: values_apply_float_flags(interp, v); return true;
    case OP_SELECT:
        if (!type_is_scalar(value_type(f, operand(f, v, 0))))
            return evaluate_lanes(interp, v);
        select_leaves(interp, v, read_operand(interp, v, 0, 0), 0, form_of(interp, v)->leaf_count);
        return true;
    case OP_BITCAST:
    case OP_EXPECT:
    case OP_THREAD_LOCAL:
        if (!type_is_pointer(lane_type(interp, v)))
            regroup_bits(interp, v);
        else
            memmove(value_cells(interp, v), operand_cells(interp, v, 0),
                    form_of(interp, v)->cell_count * sizeof(Cell));
        return true;
    case OP_EXTRACTELEMENT:
    case OP_INSERTELEMENT: move_lane(interp, v); return true;
    case OP_VECTOR_INSERT:
    case OP_VECTOR_EXTRACT:
    case OP_VECTOR_REVERSE: evaluate_permutation(interp, v); return true;
    case OP_INVARIANT_START:
        machine_unmodelled(interp, op_table[op].text);
        *value_cells(interp, v) = (Cell){0};
        return true;
    case OP_INVARIANT_END:
    case OP_SIDE_EFFECT: interp->changes++; return true;
    case OP_SIMD: evaluate_simd(interp, v); return true;
    case OP_CALL: return assembly_run(interp, v);
    case OP_FRAME_ADDRESS:
    case OP_RETURN_ADDRESS: locate_frame(interp, v); return true;
    case OP_ALLOCA: return allocate(interp, v);
    case OP_LOAD: return load(interp, v);
    case OP_STORE: return store(interp, v);
    case OP_LOAD_RELATIVE: return load_relative(interp, v);
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET: return write_range(interp, v);
    case OP_LIFETIME_START:
    case OP_LIFETIME_END:
        return memory_set_lifetime(interp, *operand_cells(interp, v, 0), op == OP_LIFETIME_START);
    case OP_STACKSAVE:
        if (saved_stack_is_shown(current_func(interp), v))
            machine_doubt(interp, "the value of llvm.stacksave");
        *value_cells(interp, v) =
            (Cell){FIRST_SAVED_STACK + (uint64_t)interp->memory.stack.residents.count, NO_OBJECT};
        return true;
    case OP_STACKRESTORE: return restore_stack(interp, *operand_cells(interp, v, 0));
    case OP_VA_START: return variadic_start(interp, *operand_cells(interp, v, 0));
    case OP_VA_END:
        return pointer_is_defined(*operand_cells(interp, v, 0)) ||
               machine_undefined(interp, "va_end of a pointer that is poison or undef");
    case OP_VA_COPY:
        return memory_move(interp, *operand_cells(interp, v, 0), *operand_cells(interp, v, 1),
                           va_list_layout(interp->module).size);
    case OP_ASSUME: return assume(interp, v);
    case OP_ASSUME_BUNDLE: return evaluate_bundle(interp, v);
    case OP_SCOPE_DECL: aliasing_declare_scope(interp, v); return true;
    case OP_IS_CONSTANT:
    case OP_OBJECT_SIZE: return evaluate_query(interp, v);
    case OP_LANDINGPAD:
    case OP_TYPEID:
    case OP_RESUME: return evaluate_exception(interp, v);
    case OP_TRAP: return machine_stop(interp, END_ABORTED, "llvm.trap");
    case OP_UNREACHABLE: return machine_undefined(interp, "reached unreachable");
    case OP_FREEZE:
    case OP_GEP:
    case OP_PTRMASK: return evaluate_lanes(interp, v);
    default:
        if (op_shape(op) == SHAPE_MASKED)
            return evaluate_masked(interp, v);
        if (op_is_atomic(op))
            return evaluate_atomic(interp, v);
        if (op_is_arithmetic(op) || op_shape(op) == SHAPE_CAST)
            return evaluate_lanes(interp, v);
        return reduced_by[op] ? reduce(interp, v)
                              : machine_stop(interp, END_UNSUPPORTED, "%s", op_table[op].text);
    }
}

/* An operand that breaks its attributes is poison for this instruction alone, so its cells are
 * saved in `passing` and put back afterwards. */
static bool evaluate_intrinsic(Interp *interp, Value v, const AttrList *attrs)
{
    const Func *f = current_func(interp);
    uint32_t count = MIN(attrs->parameter_count, operand_count(f, v));
    interp->passing.count = 0;
    machine_unmodelled(interp, attrs->result.unmodelled);
    for (uint32_t i = 0; i < count; i++) {
        const Form *form = form_of(interp, operand(f, v, i));
        passing_append(interp, operand_cells(interp, v, i), form->cell_count);
        machine_unmodelled(interp, attrs->parameters[i].unmodelled);
        if (!attributes_check_value(interp, form, &attrs->parameters[i],
                                    operand_cells(interp, v, i), "an argument"))
            return false;
    }
    if (!evaluate_op(interp, v))
        return false;
    for (uint32_t i = count; i-- > 0;) {
        uint32_t cell_count = form_of(interp, operand(f, v, i))->cell_count;
        interp->passing.count -= cell_count;
        memcpy(operand_cells(interp, v, i), interp->passing.items + interp->passing.count,
               cell_count * sizeof(Cell));
    }
    return attributes_check_value(interp, form_of(interp, v), &attrs->result,
                                  value_cells(interp, v), "the result");
}

bool evaluate_instruction(Interp *interp, Value v)
{
    const Inst *inst = inst_at(current_func(interp), v);
    if (inst->attrs && inst->op != OP_LOAD && inst->op != OP_CALL)
        return evaluate_intrinsic(interp, v, attrs_get(interp->module, inst->attrs));
    return evaluate_op(interp, v);
}
