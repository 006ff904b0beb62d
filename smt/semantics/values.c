/* Constants, and the instructions that only compute. operation.h has the meaning of each lane; this
 * adds vectors, aggregates, pointers and undef.
 *
 * Masks, shifts and copies track undef bit by bit. Any other operation reads the undef bits, and
 * its result is then a set of values as undef.h has them. */
#include "smt/semantics/values.h"

#include "optimizer/ir/inst.h"
#include "reference-interp/values/datum.h"
#include "smt/semantics/access.h"
#include "smt/semantics/atomics.h"
#include "smt/semantics/attributes.h"
#include "smt/semantics/calls.h"
#include "smt/semantics/choices.h"
#include "smt/semantics/compared_pointers.h"
#include "smt/semantics/control.h"
#include "smt/semantics/masked.h"
#include "smt/semantics/narrow_pointers.h"
#include "smt/semantics/pointees.h"
#include "smt/semantics/queries.h"
#include "smt/semantics/simd.h"
#include "smt/semantics/undef.h"
#include "smt/semantics/unwinding.h"

enum { MAX_VALUE_LANES = 2048, LAST_DIALECT_WITH_UNDEF_LANES = 16 };

void run_undefined_if(SymbolicRun *run, Term condition, const char *failure)
{
    Term avoided = term_not(run->t, condition);
    if (run->state.path && !run->peeking && condition != TERM_FALSE)
        idmap_add(&run->avoided, condition, run->state.path->taken);
    if (run->side == SOURCE)
        simulation_assume(run->simulation, run->state.path, avoided);
    else
        simulation_require(run->simulation, (Obligation){run->state.path, avoided, ALL_ASSUMPTIONS,
                                                         failure, run->line, run->scope});
}

void run_require_defined(SymbolicRun *run, Lane lane, Term when, const char *failure)
{
    run_undefined_if(run, term_and(run->t, when, lane_is_unspecified(run->t, lane)), failure);
    undef_forbid(run, lane, when, failure);
}

bool run_has_avoided(const SymbolicRun *run, Term condition)
{
    IDMAP_EACH (taken, &run->avoided, condition)
        for (const Path *path = run->state.path; path; path = path->parent)
            if (path->taken == taken)
                return true;
    return false;
}

/* Constants */

static Lane filler(Terms *t, Type type, Op op)
{
    uint32_t width = scalar_bits(type);
    Lane lane = {term_const(t, width, 0), term_truth(op == OP_POISON)};
    lane.undef = term_int(t, width, op == OP_UNDEF ? -1 : 0);
    lane.object = type_is_pointer(type) ? term_const(t, OBJECT_BITS, NULL_OBJECT) : NO_TERM;
    return lane;
}

/* Where null is an address like any other, it reaches what lies there. */
static Lane with_null_object(World *w, Type type, Lane constant)
{
    if (constant.object && w->may_use_address_zero)
        constant.object = object_at(w, type, constant.bits);
    return constant;
}

static void add_constant(SymbolicRun *run, const Func *f, Value v, LaneList *lanes)
{
    Op op = value_op(f, v);
    if (op == OP_AGGREGATE) {
        for (uint32_t i = 0; i < operand_count(f, v); i++)
            add_constant(run, f, operand(f, v, i), lanes);
    } else if (op == OP_SYMBOL) {
        Term object = object_of_symbol(run->w, run->side, inst_at(f, v)->aux);
        ARENA_PUSH(run->arena, lanes, pointer_to(run->w, object));
    } else if (op == OP_CONST) {
        Lane lane = filler(run->t, value_type(f, v), op);
        lane.bits = term_wide(run->t, scalar_bits(value_type(f, v)), const_words(f, v));
        ARENA_PUSH(run->arena, lanes, with_null_object(run->w, value_type(f, v), lane));
    } else {
        Pieces pieces = pieces_of(run->arena, f->module, value_type(f, v));
        for (uint32_t i = 0; i < pieces.count; i++)
            for (uint32_t lane = 0; lane < pieces.items[i].lanes; lane++)
                ARENA_PUSH(run->arena, lanes,
                           with_null_object(run->w, pieces.items[i].type,
                                            filler(run->t, pieces.items[i].type, op)));
    }
}

Lanes run_constant(SymbolicRun *run, const Func *f, Value v)
{
    LaneList lanes = {0};
    add_constant(run, f, v, &lanes);
    /* The source's reads can then follow the target's, where its own masks are too coarse. */
    for (uint32_t i = 0;
         i < lanes.count && run->side == TARGET && run->simulation->choosing == CHOOSE_ANY; i++)
        if (lane_has_undef(run->t, lanes.items[i]) == TERM_TRUE)
            lanes.items[i] =
                lane_defined(run->t, run_resolve(run, lanes.items[i]), lanes.items[i].object);
    return lanes.count ? (Lanes){lanes.items, lanes.count} : lanes_new(run->arena, 0);
}

Lanes run_value(SymbolicRun *run, Frame *frame, Value v)
{
    if (!frame->values[v].items && value_is_constant(frame->f, v))
        frame->values[v] = run_constant(run, frame->f, v);
    return frame->values[v];
}

Lanes run_unknown(SymbolicRun *run, const Module *m, Type type, uint64_t name, const Term *inputs,
                  uint32_t input_count, uint32_t object_bits)
{
    Terms *t = run->t;
    Lanes lanes = lanes_new(run->arena, type_scalar_count(m, type));
    Pieces pieces = pieces_of(run->arena, m, type);
    for (uint32_t i = 0, at = 0; i < pieces.count; i++)
        for (uint32_t j = 0; j < pieces.items[i].lanes; j++, at++) {
            uint32_t widths[] = {scalar_bits(pieces.items[i].type), 1, object_bits};
            Term parts[COUNT_OF(widths)];
            for (uint32_t k = 0; k < COUNT_OF(widths); k++) {
                uint64_t own =
                    unknown_name(UNKNOWN_RESULT, hash_mix(hash_mix(1, name), at * 4 + k));
                parts[k] = input_count ? term_apply(t, own, widths[k], inputs, input_count)
                                       : world_variable(run->w, own, widths[k]);
            }
            Lane *lane = &lanes.items[at];
            *lane = lane_defined(t, parts[0], NO_TERM);
            lane->poison = run->w->is_flat ? TERM_FALSE : parts[1];
            if (type_is_pointer(pieces.items[i].type)) {
                lane->object = run->w->is_flat ? object_at(run->w, TYPE_PTR, lane->bits)
                                               : term_zext(t, parts[2], OBJECT_BITS);
                lane->bits = term_add(t, object_base(run->w, lane->object), lane->bits);
                confine_address(run->w, pieces.items[i].type, lane->bits);
                if (address_space_is_small(m, pieces.items[i].type))
                    confine_object(run->w, pieces.items[i].type, object_base(run->w, lane->object),
                                   object_size(run->w, lane->object));
            }
        }
    return lanes;
}

/* Undef */

Term run_resolve(SymbolicRun *run, Lane lane)
{
    Terms *t = run->t;
    if (lane_has_undef(t, lane) == TERM_FALSE)
        return lane.bits;
    Term subject =
        term_apply(t, unknown_name(UNKNOWN_CHOICE, 0), 1, (Term[]){lane.bits, lane.undef}, 2);
    Term chosen = run_choose_read(run, subject, term_width(t, lane.bits));
    if (run->side == TARGET || run->simulation->choosing == CHOOSE_ANY)
        undef_declare(run, chosen, lane_has_undef(t, lane), UNDEF_BITS);
    chosen = term_and(t, chosen, lane.undef);
    return term_or(t, chosen, term_and(t, lane.bits, term_not(t, lane.undef)));
}

static Term all_bits_if(Terms *t, Term condition, uint32_t width)
{
    return term_sext(t, condition, width);
}

static Term undef_after(SymbolicRun *run, const Operation *operation, const Lane *x, uint32_t count)
{
    Terms *t = run->t;
    uint32_t width = scalar_bits(operation->result_type);
    Term any = TERM_FALSE, none = term_const(t, width, 0);
    for (uint32_t i = 0; i < count; i++)
        any = term_or(t, any, lane_has_undef(t, x[i]));
    if (any == TERM_FALSE)
        return none;
    Term a = operation->operands[0].bits, b = operation->operands[1].bits;
    switch (operation->op) {
    case OP_AND:
    case OP_OR: {
        Term a_passes = term_or(t, x[0].undef, operation->op == OP_AND ? a : term_not(t, a));
        Term b_passes = term_or(t, x[1].undef, operation->op == OP_AND ? b : term_not(t, b));
        return term_and(t, term_or(t, x[0].undef, x[1].undef), term_and(t, a_passes, b_passes));
    }
    case OP_XOR: return term_or(t, x[0].undef, x[1].undef);
    case OP_ADD:
    case OP_SUB: {
        Term is_free = term_or(t, term_is(t, x[0].undef, -1), term_is(t, x[1].undef, -1));
        return all_bits_if(t, is_free, width);
    }
    case OP_SHL:
    case OP_LSHR:
        return term_ite(t, lane_has_undef(t, x[1]), none,
                        term_binary(t, operation->op == OP_SHL ? T_SHL : T_LSHR, x[0].undef, b));
    case OP_ICMP: {
        /* A value that is wholly undef may equal another, or not. */
        Term is_free = term_or(t, term_is(t, x[0].undef, -1), term_is(t, x[1].undef, -1));
        return predicate_is_equality(operation->predicate) ? is_free : none;
    }
    case OP_SELECT: return term_ite(t, a, x[1].undef, x[2].undef);
    case OP_TRUNC:
    case OP_ZEXT:
    case OP_PTRTOINT:
    case OP_INTTOPTR:
    case OP_FNEG:
    case OP_PHI:
    case OP_EXPECT: return term_zext(t, x[0].undef, width);
    default: return none;
    }
}

/* Operations on lanes */

static Term object_after(SymbolicRun *run, const Operation *operation, const Lane *x, Term bits)
{
    Terms *t = run->t;
    if (operation->op == OP_SELECT)
        return term_ite(t, operation->operands[0].bits, x[1].object, x[2].object);
    if (operation->op == OP_INTTOPTR)
        return object_at(run->w, operation->result_type, bits);
    Term is_open = operation->op == OP_FREEZE ? lane_is_unspecified(t, x[0]) : TERM_FALSE;
    if (is_open == TERM_FALSE || run->w->is_flat)
        return x[0].object;
    return term_ite(t, is_open, chooser_choose(&run->chooser, x[0].object, OBJECT_BITS),
                    x[0].object);
}

/* The undef bits of that operand go straight to the result, so they need no value yet. */
static bool passes_undef_on(const Operation *operation, uint32_t index)
{
    Op op = operation->op;
    return !operation->flags && (op == OP_SELECT ? index > 0
                                                 : op == OP_AND || op == OP_OR || op == OP_XOR ||
                                                       op == OP_TRUNC || op == OP_ZEXT);
}

static void separate_operands(SymbolicRun *run, Op op, Lane *x, uint32_t count)
{
    if (op == OP_SELECT) {
        /* Only one arm is used. */
        for (uint32_t arm = 1; arm < count; arm++) {
            Lane pair[] = {x[arm], x[0]};
            undef_separate(run, pair, COUNT_OF(pair));
            x[0] = pair[1];
        }
    } else if (count == 2 && op_has(op, TRAIT_COMMUTES) && x[0].bits > x[1].bits &&
               !x[0].object == !x[1].object) {
        Lane pair[] = {x[1], x[0]};
        undef_separate(run, pair, COUNT_OF(pair));
        x[0] = pair[0];
        x[1] = pair[1];
    } else {
        undef_separate(run, x, count);
    }
}

Lane run_operation(SymbolicRun *run, Operation operation, const Lane *given, uint32_t count,
                   Lane *second)
{
    Lane operands[COUNT_OF(operation.operands)] = {{0}};
    for (uint32_t i = 0; i < count; i++)
        operands[i] = given[i];
    separate_operands(run, operation.op, operands, count);
    for (uint32_t i = 0; i < count; i++)
        operation.operands[i] = (TermScalar){
            passes_undef_on(&operation, i) ? operands[i].bits : run_resolve(run, operands[i]),
            operands[i].poison};
    if (operation.op == OP_FREEZE && lane_has_undef(run->t, operands[0]) == TERM_FALSE &&
        run_has_avoided(run, operands[0].poison))
        return undef_freeze(run, lane_defined(run->t, operands[0].bits, operands[0].object));
    if (run->function)
        operation.denormals =
            (Denormals){func_denormals(run->function, operation.result_type).output,
                        func_denormals(run->function, operation.operand_type).input};
    narrow_operands(run->w, &operation);
    Meaning meaning = encode_operation(&run->chooser, &operation);
    if (meaning.unknown)
        world_give_up(run->w, "the solver does not model %s", op_table[operation.op].text);
    run->simulation->is_approximate |= meaning.approximate;
    run_undefined_if(run, meaning.undefined, "may divide by zero or overflow a division");
    if (operation.op == OP_ICMP && operands[0].object && operands[1].object)
        describe_compared_pointers(run, operands);

    Lane result = {meaning.result.bits, meaning.result.poison};
    result.undef = narrow_undef(run->w, &operation, undef_after(run, &operation, operands, count));
    if (type_is_pointer(operation.result_type))
        result.object = object_after(run, &operation, operands, result.bits);
    if (second && meaning.second.bits)
        *second = (Lane){meaning.second.bits, meaning.second.poison,
                         all_bits_if(run->t, lane_has_undef(run->t, result),
                                     term_width(run->t, meaning.second.bits))};
    return operation.op == OP_FREEZE ? undef_freeze(run, result) : result;
}

static Lanes run_lanewise(SymbolicRun *run, Frame *frame, Value v)
{
    const Func *f = frame->f;
    const Module *m = f->module;
    const Inst *inst = inst_at(f, v);
    uint32_t count = operand_count(f, v);
    Lanes operands[3] = {{0}};
    for (uint32_t i = 0; i < count; i++)
        operands[i] = run_value(run, frame, operand(f, v, i));
    Pieces pieces = pieces_of(run->arena, m, inst->type);
    Lanes result = lanes_new(run->arena, type_scalar_count(m, inst->type));
    bool has_second =
        op_shape(inst->op) == SHAPE_OVERFLOW || op_shape(inst->op) == SHAPE_FLOAT_SPLIT;
    uint32_t lane_count = has_second ? result.count / 2 : result.count;
    bool passes_through = inst->op == OP_SELECT || inst->op == OP_FREEZE;
    Operation operation = {inst->op, inst->predicate, inst->aux, .flags = inst->flags};
    for (uint32_t i = 0, piece = 0, within = 0; i < lane_count; i++) {
        operation.result_type = pieces.items[piece].type;
        operation.operand_type = passes_through ? operation.result_type
                                                : type_scalar(m, value_type(f, operand(f, v, 0)));
        if (++within == pieces.items[piece].lanes) {
            piece++;
            within = 0;
        }
        Lane lanes[3], second = {0};
        for (uint32_t j = 0; j < count; j++)
            lanes[j] = operands[j].items[operands[j].count > 1 ? i : 0];
        result.items[i] = run_operation(run, operation, lanes, count, &second);
        if (has_second) {
            uint32_t width = scalar_bits(VEC_LAST(&pieces).type);
            second.bits = term_sext(run->t, second.bits, width);
            second.undef = term_sext(run->t, second.undef, width);
            result.items[lane_count + i] = second;
        }
    }
    return result;
}

Op reduced_op(Op op)
{
    static const Op steps[OP_COUNT] = {
        [OP_REDUCE_ADD] = OP_ADD,          [OP_REDUCE_MUL] = OP_MUL,
        [OP_REDUCE_AND] = OP_AND,          [OP_REDUCE_OR] = OP_OR,
        [OP_REDUCE_XOR] = OP_XOR,          [OP_REDUCE_SMIN] = OP_SMIN,
        [OP_REDUCE_SMAX] = OP_SMAX,        [OP_REDUCE_UMIN] = OP_UMIN,
        [OP_REDUCE_UMAX] = OP_UMAX,        [OP_REDUCE_FMIN] = OP_MINNUM,
        [OP_REDUCE_FMAX] = OP_MAXNUM,      [OP_REDUCE_FMINIMUM] = OP_MINIMUM,
        [OP_REDUCE_FMAXIMUM] = OP_MAXIMUM, [OP_REDUCE_FADD] = OP_FADD,
        [OP_REDUCE_FMUL] = OP_FMUL};
    return steps[op] ? steps[op] : op;
}

static Lanes run_reduction(SymbolicRun *run, Frame *frame, Value v)
{
    const Func *f = frame->f;
    const Inst *inst = inst_at(f, v);
    Operation step = {reduced_op(inst->op), .operand_type = inst->type, inst->type, inst->flags};
    bool has_start = operand_count(f, v) == 2;
    Lanes vector = run_value(run, frame, operand(f, v, has_start)),
          total = lanes_new(run->arena, 1);
    total.items[0] = run_value(run, frame, operand(f, v, 0)).items[0];
    for (uint32_t i = !has_start; i < vector.count; i++)
        total.items[0] =
            run_operation(run, step, (Lane[]){total.items[0], vector.items[i]}, 2, NULL);
    return total;
}

/* Moving lanes about */

static Lanes lanes_copy(SymbolicRun *run, Lanes lanes)
{
    Lanes copy = lanes_new(run->arena, lanes.count);
    for (uint32_t i = 0; i < lanes.count; i++)
        copy.items[i] = lanes.items[i];
    return copy;
}

static Lanes run_indexed(SymbolicRun *run, Frame *frame, Value v)
{
    Terms *t = run->t;
    const Func *f = frame->f;
    bool inserts = value_op(f, v) == OP_INSERTELEMENT;
    Lanes vector = run_value(run, frame, operand(f, v, 0));
    Lane index = run_value(run, frame, operand(f, v, 1 + inserts)).items[0];
    Lane inserted = inserts ? run_value(run, frame, operand(f, v, 1)).items[0] : index;
    for (uint32_t i = 0; i < vector.count + inserts && !term_is_const(t, index.bits); i++) {
        Lane pair[] = {i < vector.count ? vector.items[i] : inserted, index};
        undef_separate(run, pair, COUNT_OF(pair));
        index = pair[1];
    }
    uint32_t width = MAX(term_width(t, index.bits), 32);
    Term at = term_zext(t, run_resolve(run, index), width);
    Term poison = term_or(t, index.poison, term_ule(t, term_const(t, width, vector.count), at));
    Lanes result = lanes_copy(run, (Lanes){vector.items, inserts ? vector.count : 1});
    for (uint32_t i = 0; i < vector.count; i++) {
        Lane *lane = &result.items[inserts ? i : 0];
        Lane moved = inserts ? inserted : vector.items[i];
        *lane = lane_ite(t, term_is(t, at, i), moved, *lane);
    }
    for (uint32_t i = 0; i < result.count; i++)
        result.items[i].poison = term_or(t, result.items[i].poison, poison);
    return result;
}

static Lanes run_shuffle(SymbolicRun *run, Frame *frame, Value v)
{
    const Func *f = frame->f;
    Lanes x = run_value(run, frame, operand(f, v, 0)), y = run_value(run, frame, operand(f, v, 1));
    Lanes result = lanes_new(run->arena, type_lanes(f->module, value_type(f, v)));
    Op missing = run->simulation->dialect <= LAST_DIALECT_WITH_UNDEF_LANES ? OP_UNDEF : OP_POISON;
    for (uint32_t i = 0; i < result.count; i++) {
        int32_t from = shuffle_lane(f, v, i);
        result.items[i] = from < 0
                              ? filler(run->t, type_scalar(f->module, value_type(f, v)), missing)
                          : (uint32_t)from < x.count ? x.items[from]
                                                     : y.items[(uint32_t)from - x.count];
    }
    return result;
}

static Lanes run_field(SymbolicRun *run, Frame *frame, Value v)
{
    const Func *f = frame->f;
    const Module *m = f->module;
    bool inserts = value_op(f, v) == OP_INSERTVALUE;
    Type type = value_type(f, operand(f, v, 0));
    uint32_t first = 0;
    for (uint32_t i = 1 + inserts; i < operand_count(f, v); i++) {
        uint64_t index = const_unsigned(f, operand(f, v, i));
        if (type_kind(m, type) == KIND_ARRAY)
            first += (uint32_t)index * type_scalar_count(m, type_member(m, type, 0));
        else
            for (uint64_t before = 0; before < index; before++)
                first += type_scalar_count(m, type_member(m, type, before));
        type = type_member(m, type, index);
    }
    Lanes whole = run_value(run, frame, operand(f, v, 0));
    if (!inserts)
        return (Lanes){whole.items + first, type_scalar_count(m, type)};
    Lanes field = run_value(run, frame, operand(f, v, 1)), result = lanes_copy(run, whole);
    for (uint32_t i = 0; i < field.count; i++)
        result.items[first + i] = field.items[i];
    return result;
}

static Lanes run_bitcast(SymbolicRun *run, Frame *frame, Value v)
{
    const Func *f = frame->f;
    Lanes from = run_value(run, frame, operand(f, v, 0));
    Type type = value_type(f, v);
    if (from.items[0].object)
        return from;
    uint32_t width = scalar_bits(type_scalar(f->module, type));
    if (term_width(run->t, from.items[0].bits) % width) {
        from = lanes_copy(run, from);
        undef_separate(run, from.items, from.count);
    }
    return lanes_regroup(run->t, run->arena, from, width, type_lanes(f->module, type));
}

/* What it does is up to the target machine, so the result is any pointer that follows from the
 * operand. */
static Lanes run_address_space_cast(SymbolicRun *run, Frame *frame, Value v)
{
    const Module *m = frame->f->module;
    Value x = operand(frame->f, v, 0);
    Type from = type_scalar(m, value_type(frame->f, x)),
         to = type_scalar(m, value_type(frame->f, v));
    Lanes lanes = lanes_copy(run, run_value(run, frame, x));
    for (Lane *lane = lanes.items; lane < lanes.items + lanes.count; lane++) {
        Term poison = lane->poison, inputs[] = {run_resolve(run, *lane), lane->object};
        *lane = run_unknown(run, m, to, hash_mix(hash_mix(OP_ADDRSPACECAST, from), to), inputs,
                            COUNT_OF(inputs), run->w->stored_object_bits)
                    .items[0];
        lane->poison = term_or(run->t, lane->poison, poison);
    }
    return lanes;
}

static void run_guard(SymbolicRun *run, Frame *frame, Value v)
{
    Lane condition = run_value(run, frame, operand(frame->f, v, 0)).items[0];
    run_require_defined(run, condition, TERM_TRUE, "may guard on poison or undef");
    State passed = run->state;
    passed.path = path_if(&run->simulation->paths, passed.path, condition.bits);
    run->state.path =
        path_if(&run->simulation->paths, run->state.path, term_not(run->t, condition.bits));
    if (run->state.path)
        run_return(run, frame,
                   run_event(run, frame, v, func_result_type(frame->f), &region_visible));
    run->state = passed;
}

/* An event, which the target must keep. What it promises is not checked, so a target may only make
 * the source's promises, about the same contents. */
static Lanes run_marker(SymbolicRun *run, Frame *frame, Value v)
{
    bool has_memory = value_op(frame->f, v) != OP_SIDE_EFFECT;
    return run_event(run, frame, v, value_type(frame->f, v), has_memory ? &region_visible : NULL);
}

/* Some pointer, the same on both sides. Inlining changes which frame is meant. */
static Lanes run_frame_address(SymbolicRun *run, Frame *frame, Value v)
{
    const Func *f = frame->f;
    if (frame->parent)
        world_give_up(run->w, "line %u asks for the address of a callee's frame", run->line);
    uint64_t name = hash_mix(hash_mix(1, value_op(f, v)), const_unsigned(f, operand(f, v, 0)));
    return run_unknown(run, f->module, TYPE_PTR, name, NULL, 0, EXISTING_OBJECT_BITS);
}

static Lanes compute(SymbolicRun *run, Frame *frame, Value v)
{
    const Func *f = frame->f;
    Op op = value_op(f, v);
    switch (op_shape(op)) {
    case SHAPE_EXTRACT_LANE:
    case SHAPE_INSERT_LANE: return run_indexed(run, frame, v);
    case SHAPE_SHUFFLE: return run_shuffle(run, frame, v);
    case SHAPE_INT_REDUCE:
    case SHAPE_FLOAT_REDUCE:
    case SHAPE_FLOAT_FOLD: return run_reduction(run, frame, v);
    case SHAPE_EXTRACT_FIELD:
    case SHAPE_INSERT_FIELD: return run_field(run, frame, v);
    case SHAPE_ASSUME: {
        Lane condition = run_value(run, frame, operand(f, v, 0)).items[0];
        run_undefined_if(
            run, term_implies(run->t, condition.bits, lane_is_unspecified(run->t, condition)),
            "may assume what is false");
        return (Lanes){0};
    }
    case SHAPE_ASSUME_BUNDLE: run_assume_bundle(run, frame, v); return (Lanes){0};
    case SHAPE_SCOPE_DECL: return (Lanes){0}; /* see scopes.h */
    case SHAPE_QUERY: return run_query(run, frame, v);
    case SHAPE_LANDINGPAD: return run_landing_pad(run, frame, v);
    case SHAPE_TYPEID: return run_type_id(run, frame, v);
    case SHAPE_TRAP:
        run_event(run, frame, v, TYPE_VOID, NULL);
        run->state.path = NULL;
        return (Lanes){0};
    case SHAPE_MASKED: return run_masked(run, frame, v);
    case SHAPE_PERMUTE: return run_permutation(run, frame, v);
    case SHAPE_MARKER: return run_marker(run, frame, v);
    case SHAPE_SIMD: return run_simd(run, frame, v);
    case SHAPE_FRAME: return run_frame_address(run, frame, v);
    case SHAPE_ATOMIC: return run_atomic(run, frame, v);
    case SHAPE_GUARD: run_guard(run, frame, v); return (Lanes){0};
    case SHAPE_EXPECT: return run_value(run, frame, operand(f, v, 0));
    case SHAPE_CAST:
        if (op == OP_ADDRSPACECAST)
            return run_address_space_cast(run, frame, v);
        return (op == OP_BITCAST ? run_bitcast : run_lanewise)(run, frame, v);
    case SHAPE_SELECT:
    case SHAPE_IDENTITY: return run_lanewise(run, frame, v);
    default: return (op_is_arithmetic(op) ? run_lanewise : run_access)(run, frame, v);
    }
}

static bool is_too_large(const Func *f, Value v)
{
    bool is_large = type_scalar_count(f->module, value_type(f, v)) > MAX_VALUE_LANES;
    for (uint32_t i = 0; i < operand_count(f, v); i++)
        is_large |= type_scalar_count(f->module, value_type(f, operand(f, v, i))) > MAX_VALUE_LANES;
    return is_large;
}

/* The attributes of an intrinsic's operands hold for this use of them alone. */
static Lanes compute_with_attrs(SymbolicRun *run, Frame *frame, Value v, const AttrList *attrs)
{
    const Func *f = frame->f;
    uint32_t count = MIN(attrs->parameter_count, operand_count(f, v));
    Lanes *saved = ARENA_ARRAY(run->arena, Lanes, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        saved[i] = run_value(run, frame, operand(f, v, i));
        frame->values[operand(f, v, i)] = run_apply_attrs(run, saved[i], &attrs->parameters[i]);
    }
    Lanes result = compute(run, frame, v);
    for (uint32_t i = count; i-- > 0;)
        frame->values[operand(f, v, i)] = saved[i];
    if (!run->state.path)
        return result;
    Lanes limited = run_apply_attrs(run, result, &attrs->result);
    if (value_op(f, v) == OP_LOAD && run->simulation->dialect <= LAST_DIALECT_WITH_UNDEF_LANES)
        for (uint32_t i = 0; i < result.count; i++)
            run_undefined_if(run, term_xor(run->t, limited.items[i].poison, result.items[i].poison),
                             "may load what its metadata rules out");
    return limited;
}

Lanes run_instruction(SymbolicRun *run, Frame *frame, Value v)
{
    const Func *f = frame->f;
    run->function = f;
    if (is_too_large(f, v)) {
        world_give_up(run->w, "line %u has a value that is too large", run->line);
        return (Lanes){0};
    }
    if (value_op(f, v) == OP_CALL)
        return run_call(run, frame, v);
    AttrsId attrs = inst_at(f, v)->attrs;
    return attrs ? compute_with_attrs(run, frame, v, attrs_get(f->module, attrs))
                 : compute(run, frame, v);
}
