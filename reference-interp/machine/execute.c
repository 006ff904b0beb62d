/* The loop that runs steps. Each quick step either finishes and goes on, or leaves the switch
 * untouched for `fall_back`, which does the same in general. Calls do not recurse here: they push
 * a frame. */
#include "reference-interp/machine/machine.h"
#include "reference-interp/values/float_bits.h"

#include <math.h>
#include <string.h>

#define QUICK static inline __attribute__((always_inline))

/* Integers are checked for overflow with their bits moved to the top of the word. */
QUICK int64_t raised(uint64_t bits, const Step *step)
{
    return (int64_t)(bits << step->spare);
}

QUICK int64_t extended(uint64_t bits, const Step *step)
{
    return raised(bits, step) >> step->spare;
}

#define WRAPS(builtin, step, signed_b, unsigned_b) \
    (((step)->flags & FLAG_NSW && builtin(raised(a.bits, step), signed_b, &(int64_t){0})) || \
     ((step)->flags & FLAG_NUW && builtin(a.bits << (step)->spare, unsigned_b, &(uint64_t){0})))

QUICK bool shift_left_wraps(uint64_t bits, uint64_t count, const Step *step)
{
    uint64_t top = bits << step->spare, shifted = top << count;
    return (step->flags & FLAG_NUW && shifted >> count != top) ||
           (step->flags & FLAG_NSW && (int64_t)shifted >> count != (int64_t)top);
}

QUICK bool shift_right_fails(uint64_t bits, uint64_t count, const Step *step)
{
    return count >= 64U - step->spare || (step->flags && bits >> count << count != bits);
}

QUICK bool signs_differ(Cell a, Cell b, const Step *step)
{
    return step->flags && raised(a.bits ^ b.bits, step) < 0;
}

QUICK bool truncation_wraps(uint64_t bits, const Step *step)
{
    uint64_t sign = step->constant / 2 + 1;
    return (step->flags & FLAG_NUW && bits > step->constant) ||
           (step->flags & FLAG_NSW && (uint64_t)extended(bits, step) + sign > step->constant);
}

QUICK double real(Cell cell, const Step *step)
{
    return step->spare ? (double)as_float(cell.bits) : as_double(cell.bits);
}

QUICK uint64_t real_bits(double value, const Step *step)
{
    return step->spare ? bits_of_float((float)value) : bits_of_double(value);
}

QUICK bool pointers_compare_plainly(const Interp *interp, Cell a, Cell b)
{
    if (!pointer_is_defined(a) || !pointer_is_defined(b))
        return false;
    return a.shadow == b.shadow || !a.shadow || !b.shadow || !pointers_may_coincide(interp, a, b);
}

/* A move that stays inside the object breaks none of the flags. */
QUICK bool stays_inside(const Interp *interp, Cell pointer, uint64_t offset)
{
    if (!pointer_is_defined(pointer))
        return false;
    const Object *object = object_at(interp, pointer_object(pointer));
    return object_spans(object, pointer.bits) && object_spans(object, pointer.bits + offset);
}

/* The contents that an access may use with no more ado, or NULL. */
QUICK const Contents *quick_access(const Interp *interp, Cell pointer, const Step *step,
                                   uint64_t size, bool writes, uint64_t *offset)
{
    if (pointer.shadow >> UNDEF_BYTES_SHIFT | (pointer.bits & step->constant) | interp->watchers)
        return NULL;
    const Object *object = object_at(interp, pointer_object(pointer));
    uint64_t limit = writes ? object->quick_writes : object->quick_reads;
    *offset = pointer.bits - object->base;
    return *offset < limit && *offset + size <= limit ? &object->contents : NULL;
}

QUICK bool quick_load(const Interp *interp, Cell *cells, const Step *step, uint64_t size,
                      bool is_pointer)
{
    uint64_t offset, bits = 0, undef = 0, hint = 0;
    const Contents *contents = quick_access(interp, cells[step->a], step, size, false, &offset);
    if (!contents)
        return false;
    memcpy(&bits, contents->bytes + offset, size);
    memcpy(&undef, contents->undef + offset, size);
    if (is_pointer && bits) {
        hint = contents->hints[offset / 8];
        if (!object_spans(object_at(interp, (ObjectId)hint), bits))
            return false;
    }
    cells[step->to] = (Cell){bits, hint};
    return !undef;
}

QUICK bool quick_store(const Interp *interp, const Cell *cells, const Step *step, uint64_t size,
                       bool is_pointer)
{
    uint64_t offset;
    Cell value = cells[step->b];
    if (is_pointer ? value.shadow >> TAG_SHIFT ||
                         !object_spans(object_at(interp, pointer_object(value)), value.bits)
                   : value.shadow != 0)
        return false;
    const Contents *contents = quick_access(interp, cells[step->a], step, size, true, &offset);
    if (!contents)
        return false;
    if (is_pointer)
        contents->hints[offset / 8] = value.shadow;
    uint8_t *undef = contents->undef;
    memcpy(contents->bytes + offset, &value.bits, size);
    memset(undef + offset, 0, size);
    return true;
}

static bool switch_target(Interp *interp, const Step *step, uint32_t *target)
{
    const Code *code = top_frame(interp)->code;
    const Cell *selector = &interp->cells[step->a];
    Type t = value_type(code->f, operand(code->f, step->value, 0));
    if ((selector->shadow || !type_is_word(t)) &&
        !operand_word(interp, step->value, 0, "switch on", &(uint64_t){0}))
        return false;
    uint32_t low = (uint32_t)step->constant, end = low + step->b;
    for (uint32_t high = end; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (code->cases.items[middle].low < selector->bits)
            low = middle + 1;
        else
            high = middle;
    }
    *target = step->to;
    for (; low < end && code->cases.items[low].low == selector->bits; low++) {
        const SwitchCase *found = &code->cases.items[low];
        if (type_is_word(t) ||
            wideint_equal(cells_read(selector, t).bits, const_words(code->f, found->constant)))
            *target = found->target;
    }
    return true;
}

static bool allocate_fixed(Interp *interp, const Step *step)
{
    ObjectId id =
        object_place_local(interp, OBJECT_STACK, step->constant, UINT64_C(1) << step->spare);
    interp->cells[step->to] = pointer_cell(object_at(interp, id)->base, id, NO_TAG);
    interp->changes++;
    return id != NO_OBJECT;
}

static bool leave(Interp *interp, const Step *step)
{
    const Code *code = top_frame(interp)->code;
    poison_note_return(interp, step->value);
    interp->passing.count = 0;
    passing_append(interp, &interp->cells[step->a], code->signature.result.form->cell_count);
    return call_return(interp);
}

/* Sets `left` if the function was left through a side exit. */
static bool guard(Interp *interp, Value v, bool *left)
{
    uint64_t passes = false;
    if (value_op(top_frame(interp)->code->f, v) == OP_GUARD &&
        !operand_word(interp, v, 0, "guard on", &passes))
        return false;
    *left = !passes || ++interp->choices.guards_passed == interp->plan->failing_guard;
    return !*left || (event_side_exit(interp, v) && call_return(interp));
}

static void observe(Interp *interp, const Step *step)
{
    const Observer *observer = interp->options.observer;
    const Func *f = top_frame(interp)->code->f;
    if (step->action == DO_OBSERVE_BLOCK) {
        observer->block(observer->context, f, step->b);
        return;
    }
    arena_reset(&interp->scratch);
    const Form *form = machine_form(interp, value_type(f, step->value));
    observer->value(
        observer->context, f, step->value,
        datum_from_cells(interp, &interp->scratch, form, value_cells(interp, step->value)));
}

static bool evaluate(Interp *interp, const Step *step)
{
    bool whole = step->action == DO_EVALUATE || step->action >= DO_LOAD_8;
    uint32_t lane = step->to - top_frame(interp)->code->cell_of[step->value];
    if (!(whole ? evaluate_instruction(interp, step->value)
                : evaluate_lane(interp, step->value, lane)))
        return false;
    if (whole)
        poison_note_instruction(interp, step->value);
    else
        poison_note_result(interp, step->value, step->to, 1);
    return true;
}

/* Does `step` in general, and gives the step to go on with in the top frame, or NULL if the run has
 * ended or the frames have shrunk to `floor`. */
static const Step *fall_back(Interp *interp, const Step *step, uint32_t floor)
{
    Frame *frame = top_frame(interp);
    uint32_t depth = interp->frames.count, target;
    bool left = false, ok = true;
    frame->step = step;
    switch (step->action) {
    case DO_ALLOCA: ok = allocate_fixed(interp, step); break;
    case DO_LIFETIME: ok = memory_set_lifetime(interp, interp->cells[step->a], step->b); break;
    case DO_BRANCH: ok = operand_word(interp, step->value, 0, "branch on", &(uint64_t){0}); break;
    case DO_SWITCH:
        if (!switch_target(interp, step, &target))
            return NULL;
        step = &frame->code->steps.items[target];
        interp->fuel -= step->cost;
        return interp->fuel >= 0 || fuel_probe(interp, step) ? step : NULL;
    case DO_CALL:
        if (!call_start(interp, step))
            return NULL;
        return interp->frames.count > depth ? top_frame(interp)->code->steps.items
                                            : top_frame(interp)->step + 1;
    case DO_RETURN: ok = left = leave(interp, step); break;
    case DO_GUARD: ok = guard(interp, step->value, &left); break;
    case DO_OBSERVE_BLOCK:
    case DO_OBSERVE_VALUE: observe(interp, step); break;
    case DO_OFFSET:
    case DO_INDEX:
    case DO_INDEX_FORWARD:
        pointer_offset(interp, step->value, 0);
        poison_note_instruction(interp, step->value);
        return step + 1 + step->flags;
    default: ok = evaluate(interp, step);
    }
    if (!ok || (left && interp->frames.count == floor))
        return NULL;
    return (left ? top_frame(interp)->step : step) + 1;
}

/* These read `a`, `b`, `cells` and `step`, and go on to the next step unless `fails`. */
#define RESULT(fails, result) \
    a = cells[step->a]; \
    b = cells[step->b]; \
    if (UNLIKELY(a.shadow | b.shadow || (fails))) \
        break; \
    cells[step->to] = (Cell){(uint64_t)(result), 0}; \
    step++; \
    continue
#define WORD(fails, result) RESULT(fails, (uint64_t)(result)&step->constant)
#define REAL(result) RESULT(isnan(value = (result)), real_bits(value, step))
#define TRY(succeeded) \
    if (UNLIKELY(!(succeeded))) \
        break; \
    step++; \
    continue
#define GO_TO(target) \
    step = &steps[target]; \
    if (UNLIKELY((interp->fuel -= step->cost) < 0) && !fuel_probe(interp, step)) \
        return false; \
    continue

QUICK bool offset_pointer(const Interp *interp, Cell *cells, const Step *step, uint64_t offset)
{
    Cell pointer = cells[step->a];
    cells[step->to] = (Cell){pointer.bits + offset, pointer.shadow};
    return stays_inside(interp, pointer, offset);
}

QUICK bool index_pointer(const Interp *interp, Cell *cells, const Step *step, bool forward)
{
    Cell index = cells[step->b];
    int64_t count = extended(index.bits, step), offset;
    return !index.shadow && !(forward && count < 0) &&
           !__builtin_mul_overflow(count, (int64_t)step->constant, &offset) &&
           offset_pointer(interp, cells, step, (uint64_t)offset);
}

QUICK bool fits_integer(double value, const Step *step)
{
    double limit = (double)(UINT64_C(1) << (step->constant - 1));
    return value >= -limit && value < limit;
}

#define ORDER(x, y) ((x) == (y) ? PRED_OEQ : (x) > (y) ? PRED_OGT : (x) < (y) ? PRED_OLT : PRED_UNO)

bool execute_frame(Interp *interp)
{
    uint32_t floor = interp->frames.count - 1;
    const Step *steps = top_frame(interp)->code->steps.items, *step = steps;
    Cell *cells = interp->cells;
    for (;;) {
        Cell a, b;
        double value;
        switch ((Action)step->action) {
        case DO_MOVE:
            a = cells[step->to] = cells[step->a];
            if (UNLIKELY(cell_is_poison(a)))
                poison_note_move(interp, step->to, step->a, 1);
            step++;
            continue;
        case DO_MOVE_MANY:
            memmove(&cells[step->to], &cells[step->a], step->b * sizeof(Cell));
            poison_note_move(interp, step->to, step->a, step->b);
            step++;
            continue;
        case DO_SET:
            cells[step->to] = step->b ? POISON_CELL : (Cell){0, step->constant};
            if (step->b)
                poison_note_set(interp, step->to);
            step++;
            continue;

        case DO_ADD: WORD(false, a.bits + b.bits);
        case DO_SUB: WORD(false, a.bits - b.bits);
        case DO_MUL: WORD(false, a.bits * b.bits);
        case DO_ADD_CHECKED:
            WORD(WRAPS(__builtin_add_overflow, step, raised(b.bits, step), b.bits << step->spare),
                 a.bits + b.bits);
        case DO_SUB_CHECKED:
            WORD(WRAPS(__builtin_sub_overflow, step, raised(b.bits, step), b.bits << step->spare),
                 a.bits - b.bits);
        case DO_MUL_CHECKED:
            WORD(WRAPS(__builtin_mul_overflow, step, extended(b.bits, step), b.bits),
                 a.bits * b.bits);
        case DO_UDIV: WORD(!b.bits || (step->flags && a.bits % b.bits), a.bits / b.bits);
        case DO_UREM: WORD(!b.bits, a.bits % b.bits);
        case DO_SDIV:
            WORD(!b.bits || b.bits == step->constant ||
                     (step->flags && extended(a.bits, step) % extended(b.bits, step)),
                 extended(a.bits, step) / extended(b.bits, step));
        case DO_SREM:
            WORD(!b.bits || b.bits == step->constant,
                 extended(a.bits, step) % extended(b.bits, step));
        case DO_SHL:
            WORD(b.bits >= 64U - step->spare ||
                     (step->flags && shift_left_wraps(a.bits, b.bits, step)),
                 a.bits << b.bits);
        case DO_LSHR: WORD(shift_right_fails(a.bits, b.bits, step), a.bits >> b.bits);
        case DO_ASHR:
            WORD(shift_right_fails(a.bits, b.bits, step), extended(a.bits, step) >> b.bits);
        case DO_AND: RESULT(false, a.bits & b.bits);
        case DO_OR: RESULT(step->flags && a.bits & b.bits, a.bits | b.bits);
        case DO_XOR: RESULT(false, a.bits ^ b.bits);
        case DO_UMIN: RESULT(false, MIN(a.bits, b.bits));
        case DO_UMAX: RESULT(false, MAX(a.bits, b.bits));
        case DO_SMIN: RESULT(false, raised(a.bits, step) < raised(b.bits, step) ? a.bits : b.bits);
        case DO_SMAX: RESULT(false, raised(a.bits, step) < raised(b.bits, step) ? b.bits : a.bits);
        case DO_EQ: RESULT(signs_differ(a, b, step), a.bits == b.bits);
        case DO_NE: RESULT(signs_differ(a, b, step), a.bits != b.bits);
        case DO_ULT: RESULT(signs_differ(a, b, step), a.bits < b.bits);
        case DO_ULE: RESULT(signs_differ(a, b, step), a.bits <= b.bits);
        case DO_SLT: RESULT(signs_differ(a, b, step), raised(a.bits, step) < raised(b.bits, step));
        case DO_SLE: RESULT(signs_differ(a, b, step), raised(a.bits, step) <= raised(b.bits, step));
        case DO_COMPARE_POINTERS:
            a = cells[step->a];
            b = cells[step->b];
            cells[step->to] = (Cell){(step->constant & ORDER(a.bits, b.bits)) != 0, 0};
            TRY(pointers_compare_plainly(interp, a, b) &&
                (step->constant == PRED_OEQ || step->constant == PRED_ONE ||
                 pointer_object(a) == pointer_object(b)));
        case DO_SELECT:
            a = cells[step->a];
            cells[step->to] = cells[a.bits ? step->b : step->constant];
            TRY(!a.shadow && !cell_is_poison(cells[step->to]));
        case DO_FREEZE: RESULT(false, a.bits);
        case DO_TRUNC: WORD(step->flags && truncation_wraps(a.bits, step), a.bits);
        case DO_SEXT: WORD(step->flags && raised(a.bits, step) < 0, extended(a.bits, step));

        case DO_FADD: REAL(real(a, step) + real(b, step));
        case DO_FSUB: REAL(real(a, step) - real(b, step));
        case DO_FMUL: REAL(real(a, step) * real(b, step));
        case DO_FDIV: REAL(real(a, step) / real(b, step));
        case DO_FNEG: REAL(-real(a, step));
        case DO_SQRT: REAL(sqrt(real(a, step)));
        case DO_FCMP: RESULT(false, (step->constant & ORDER(real(a, step), real(b, step))) != 0);
        case DO_FLOAT_RESIZE:
            RESULT(isnan(value = real(a, step)),
                   step->spare ? bits_of_double(value) : bits_of_float((float)value));
        case DO_SITOFP:
            RESULT(false,
                   step->spare
                       ? bits_of_float((float)sign_extend(a.bits, (uint32_t)step->constant))
                       : bits_of_double((double)sign_extend(a.bits, (uint32_t)step->constant)));
        case DO_FPTOSI:
            RESULT(!fits_integer(value = real(a, step), step),
                   (uint64_t)(int64_t)value & low_mask((uint32_t)step->constant));

        case DO_OFFSET: TRY(offset_pointer(interp, cells, step, step->constant));
        case DO_INDEX: TRY(index_pointer(interp, cells, step, false));
        case DO_INDEX_FORWARD: TRY(index_pointer(interp, cells, step, true));
        case DO_LOAD_8: TRY(quick_load(interp, cells, step, 1, false));
        case DO_LOAD_16: TRY(quick_load(interp, cells, step, 2, false));
        case DO_LOAD_32: TRY(quick_load(interp, cells, step, 4, false));
        case DO_LOAD_64: TRY(quick_load(interp, cells, step, 8, false));
        case DO_LOAD_POINTER: TRY(quick_load(interp, cells, step, 8, true));
        case DO_STORE_8: TRY(quick_store(interp, cells, step, 1, false));
        case DO_STORE_16: TRY(quick_store(interp, cells, step, 2, false));
        case DO_STORE_32: TRY(quick_store(interp, cells, step, 4, false));
        case DO_STORE_64: TRY(quick_store(interp, cells, step, 8, false));
        case DO_STORE_POINTER: TRY(quick_store(interp, cells, step, 8, true));

        case DO_JUMP: GO_TO(step->to);
        case DO_BRANCH:
            if (UNLIKELY(cells[step->a].shadow))
                break;
            if (cells[step->a].bits) {
                GO_TO(step->to);
            }
            GO_TO(step->b);
        default: break;
        }
        step = fall_back(interp, step, floor);
        if (!step && interp->exceptions.in_flight)
            step = exception_unwind(interp, floor);
        if (!step)
            return !interp->stopped;
        steps = top_frame(interp)->code->steps.items;
        cells = interp->cells;
    }
}
