/* Picks the steps for one instruction. Whatever only moves cells about (shuffles, aggregates, most
 * bitcasts) is decoded into moves, which is its whole meaning. */
#include "optimizer/ir/denormals.h"
#include "reference-interp/machine/machine.h"

#include <limits.h>

enum { MOST_QUICK_LANES = 16, MOST_QUICK_INDICES = 16 };

static void add(Interp *interp, Code *code, Step step)
{
    ARENA_PUSH(&interp->arena, &code->steps, step);
}

void code_add_move(Interp *interp, Code *code, uint32_t to, uint32_t from, uint32_t count)
{
    if (count && to != from)
        add(interp, code,
            (Step){.action = count == 1 ? DO_MOVE : DO_MOVE_MANY, .to = to, .a = from, .b = count});
}

static uint32_t operand_cell(const Code *code, Value v, uint32_t index)
{
    return code->cell_of[operand(code->f, v, index)];
}

static Type operand_type(const Func *f, Value v, uint32_t index)
{
    return value_type(f, operand(f, v, index));
}

static uint32_t cell_count(Interp *interp, Type t)
{
    return machine_form(interp, t)->cell_count;
}

static const uint8_t word_actions[OP_COUNT] = {
    [OP_ADD] = DO_ADD,   [OP_SUB] = DO_SUB,     [OP_MUL] = DO_MUL,   [OP_UDIV] = DO_UDIV,
    [OP_UREM] = DO_UREM, [OP_SDIV] = DO_SDIV,   [OP_SREM] = DO_SREM, [OP_SHL] = DO_SHL,
    [OP_LSHR] = DO_LSHR, [OP_ASHR] = DO_ASHR,   [OP_AND] = DO_AND,   [OP_OR] = DO_OR,
    [OP_XOR] = DO_XOR,   [OP_UMIN] = DO_UMIN,   [OP_UMAX] = DO_UMAX, [OP_SMIN] = DO_SMIN,
    [OP_SMAX] = DO_SMAX, [OP_TRUNC] = DO_TRUNC, [OP_SEXT] = DO_SEXT, [OP_FREEZE] = DO_FREEZE,
};

static const uint8_t float_actions[OP_COUNT] = {
    [OP_FADD] = DO_FADD,          [OP_FSUB] = DO_FSUB,
    [OP_FMUL] = DO_FMUL,          [OP_FDIV] = DO_FDIV,
    [OP_FNEG] = DO_FNEG,          [OP_SQRT] = DO_SQRT,
    [OP_FCMP] = DO_FCMP,          [OP_FREEZE] = DO_FREEZE,
    [OP_FPEXT] = DO_FLOAT_RESIZE, [OP_FPTRUNC] = DO_FLOAT_RESIZE,
};

static Action compare_action(Predicate predicate, Type t, Step *step)
{
    if (predicate == PRED_UGT || predicate == PRED_UGE || predicate == PRED_SGT ||
        predicate == PRED_SGE) {
        uint32_t first = step->a;
        step->a = step->b;
        step->b = first;
        predicate = predicate_swapped(predicate);
    }
    if (t == TYPE_PTR) {
        step->constant = predicate == PRED_EQ    ? PRED_OEQ
                         : predicate == PRED_NE  ? PRED_ONE
                         : predicate == PRED_ULT ? PRED_OLT
                                                 : PRED_OLE;
        return predicate_is_signed(predicate) || step->flags ? DO_EVALUATE : DO_COMPARE_POINTERS;
    }
    switch (predicate) {
    case PRED_EQ: return DO_EQ;
    case PRED_NE: return DO_NE;
    case PRED_ULT: return DO_ULT;
    case PRED_ULE: return DO_ULE;
    case PRED_SLT: return DO_SLT;
    default: return DO_SLE;
    }
}

static Action word_action(const Inst *inst, Step *step)
{
    switch (inst->op) {
    case OP_ADD: return inst->flags ? DO_ADD_CHECKED : DO_ADD;
    case OP_SUB: return inst->flags ? DO_SUB_CHECKED : DO_SUB;
    case OP_MUL: return inst->flags ? DO_MUL_CHECKED : DO_MUL;
    case OP_ZEXT:
        /* Where nneg holds it is a sext, and where it fails the step falls back. */
        step->flags = inst->flags ? FLAG_NNEG : 0;
        return inst->flags ? DO_SEXT : DO_MOVE;
    default: return (Action)word_actions[inst->op];
    }
}

static bool flushes(const Func *f, Type t)
{
    Denormals denormals = func_denormals(f, t);
    return denormals.input || denormals.output;
}

/* Also sets the fields of `step` that depend on the action. */
static Action lane_action(const Inst *inst, Type from, Type to, Step *step)
{
    step->spare = (uint8_t)(64 - scalar_bits(from));
    step->constant = low_mask(scalar_bits(to));
    if (inst->op == OP_ICMP)
        return compare_action((Predicate)inst->predicate, from, step);
    if (type_is_word(from) && type_is_word(to))
        return word_action(inst, step);
    if (inst->flags || !(type_is_native_float(from) || type_is_word(from)) ||
        !(type_is_native_float(to) || type_is_word(to)))
        return DO_EVALUATE;
    if (inst->op == OP_SITOFP || inst->op == OP_FPTOSI) {
        step->spare = from == TYPE_FLOAT || to == TYPE_FLOAT;
        step->constant = MIN(from, to);
        return inst->op == OP_SITOFP ? DO_SITOFP : DO_FPTOSI;
    }
    step->constant = inst->predicate;
    return type_is_float(from) ? (Action)float_actions[inst->op] : DO_EVALUATE;
}

static bool is_one_cell(Type t)
{
    return type_is_scalar(t) && scalar_cells(t) == 1;
}

static bool add_lanewise(Interp *interp, Code *code, Value v)
{
    const Func *f = code->f;
    const Inst *inst = inst_at(f, v);
    if (!inst->operand_count)
        return false;
    Type first = operand_type(f, v, 0);
    Type from = type_scalar(f->module, first), to = type_scalar(f->module, inst->type);
    uint32_t lanes = type_lanes(f->module, inst->type);
    if (!is_one_cell(from) || !is_one_cell(to) || lanes > MOST_QUICK_LANES ||
        lanes != type_lanes(f->module, first))
        return false;
    for (uint32_t lane = 0; lane < lanes; lane++) {
        Step step = {.flags = (uint16_t)inst->flags,
                     .value = v,
                     .to = code->cell_of[v] + lane,
                     .a = operand_cell(code, v, 0) + lane,
                     .b = operand_cell(code, v, inst->operand_count > 1) + lane};
        if (inst->op == OP_SELECT) {
            step.action = inst->flags ? DO_EVALUATE : DO_SELECT;
            step.constant = operand_cell(code, v, 2) + lane;
        } else {
            step.action =
                (uint8_t)(flushes(f, from) || flushes(f, to) ? DO_EVALUATE
                                                             : lane_action(inst, from, to, &step));
        }
        if (step.action == DO_EVALUATE)
            return false;
        add(interp, code, step);
    }
    return true;
}

static void add_unset_lane(Interp *interp, Code *code, uint32_t to, Type t)
{
    Cell cells[WIDEINT_WORDS];
    Scalar unset = follows_old_llvm(interp) ? scalar_undef(t) : scalar_poison(t);
    cells_write(cells, &unset);
    for (uint32_t i = 0; i < scalar_cells(t); i++)
        add(interp, code,
            (Step){.action = DO_SET, .to = to + i, .b = unset.poison, .constant = cells[i].shadow});
}

static void add_shuffle(Interp *interp, Code *code, Value v)
{
    const Func *f = code->f;
    Type t = type_scalar(f->module, value_type(f, v));
    uint32_t size = scalar_cells(t), half = type_lanes(f->module, operand_type(f, v, 0));
    for (uint32_t lane = 0; lane < type_lanes(f->module, value_type(f, v)); lane++) {
        int32_t picked = shuffle_lane(f, v, lane);
        uint32_t to = code->cell_of[v] + lane * size, from = (uint32_t)picked;
        if (picked < 0)
            add_unset_lane(interp, code, to, t);
        else
            code_add_move(interp, code, to, operand_cell(code, v, from / half) + from % half * size,
                          size);
    }
}

/* The first cell of the member that the operands from `first` on pick out of operand 0. */
static uint32_t member_cell(Interp *interp, const Func *f, Value v, uint32_t first)
{
    Type t = operand_type(f, v, 0);
    uint32_t cell = 0;
    for (uint32_t i = first; i < operand_count(f, v); i++) {
        uint32_t index = (uint32_t)const_unsigned(f, operand(f, v, i));
        if (type_kind(f->module, t) != KIND_STRUCT)
            cell += index * cell_count(interp, type_member(f->module, t, 0));
        else
            for (uint32_t field = 0; field < index; field++)
                cell += cell_count(interp, type_member(f->module, t, field));
        t = type_member(f->module, t, index);
    }
    return cell;
}

static bool has_fixed_lane(const Func *f, Value v)
{
    Value index = operand(f, v, operand_count(f, v) - 1);
    return value_is_word_const(f, index) &&
           const_unsigned(f, index) < type_lanes(f->module, operand_type(f, v, 0));
}

static bool add_moves(Interp *interp, Code *code, Value v)
{
    const Func *f = code->f;
    Op op = value_op(f, v);
    uint32_t to = code->cell_of[v], count = cell_count(interp, value_type(f, v));
    if ((op == OP_EXTRACTELEMENT || op == OP_INSERTELEMENT) && !has_fixed_lane(f, v))
        return false;
    switch (op) {
    case OP_SHUFFLE: add_shuffle(interp, code, v); return true;
    case OP_EXTRACTELEMENT:
    case OP_EXTRACTVALUE:
        code_add_move(interp, code, to, operand_cell(code, v, 0) + member_cell(interp, f, v, 1),
                      count);
        return true;
    case OP_INSERTELEMENT:
    case OP_INSERTVALUE:
        code_add_move(interp, code, to, operand_cell(code, v, 0), count);
        code_add_move(interp, code, to + member_cell(interp, f, v, 2), operand_cell(code, v, 1),
                      cell_count(interp, operand_type(f, v, 1)));
        return true;
    default:
        if (type_lanes(f->module, value_type(f, v)) != type_lanes(f->module, operand_type(f, v, 0)))
            return false;
        code_add_move(interp, code, to, operand_cell(code, v, 0), count);
        return true;
    }
}

/* False if the index needs more care than a quick step takes. A step of zero gets DO_MOVE. */
static bool index_step(const Code *code, const GepStep *index, Flags flags, Step *step)
{
    const Func *f = code->f;
    int64_t offset = (int64_t)index->offset;
    if (index->index && value_is_word_const(f, index->index)) {
        if (__builtin_mul_overflow(const_signed(f, index->index), (int64_t)index->stride,
                                   &offset) ||
            (flags & FLAG_NUW && const_signed(f, index->index) < 0))
            return false;
    } else if (index->index) {
        step->action = flags & FLAG_NUW ? DO_INDEX_FORWARD : DO_INDEX;
        step->spare = (uint8_t)(64 - value_type(f, index->index));
        step->b = code->cell_of[index->index];
        step->constant = index->stride;
        return type_is_word(value_type(f, index->index));
    }
    step->action = offset ? DO_OFFSET : DO_MOVE;
    step->constant = (uint64_t)offset;
    return true;
}

static bool add_gep(Interp *interp, Code *code, Value v)
{
    const Func *f = code->f;
    if (value_type(f, v) != TYPE_PTR || operand_count(f, v) > MOST_QUICK_INDICES)
        return false;
    Step steps[MOST_QUICK_INDICES];
    uint32_t count = 0, to = code->cell_of[v];
    for (GepStep index = {0}; gep_step(f, v, &index);) {
        steps[count] = (Step){.value = v, .to = to, .a = count ? to : operand_cell(code, v, 0)};
        if (!index_step(code, &index, inst_at(f, v)->flags, &steps[count]))
            return false;
        count += steps[count].action != DO_MOVE;
    }
    if (!count)
        code_add_move(interp, code, to, operand_cell(code, v, 0), 1);
    for (uint32_t i = 0; i < count; i++) {
        steps[i].flags = (uint16_t)(count - 1 - i);
        add(interp, code, steps[i]);
    }
    return true;
}

/* A quick load gives only defined values, so it keeps a promise of noundef by itself. */
static bool promises_only_noundef(const Attrs *attrs)
{
    return !attrs_constrain_value(attrs) && !attrs->unmodelled;
}

static bool add_access(Interp *interp, Code *code, Value v)
{
    const Func *f = code->f;
    bool stores = value_op(f, v) == OP_STORE;
    Type t = stores ? operand_type(f, v, 1) : value_type(f, v);
    uint32_t width = type_is_scalar(t) ? scalar_bits(t) : 0;
    if (width < CHAR_BIT || width > 64 || !is_power_of_two(width) || inst_at(f, v)->flags ||
        !promises_only_noundef(&attrs_get(f->module, inst_at(f, v)->attrs)->result))
        return false;
    uint32_t variant = t == TYPE_PTR ? DO_LOAD_POINTER - DO_LOAD_8 : floor_log2(width / CHAR_BIT);
    add(interp, code,
        (Step){.action = (uint8_t)((stores ? DO_STORE_8 : DO_LOAD_8) + variant),
               .value = v,
               .to = code->cell_of[v],
               .a = operand_cell(code, v, 0),
               .b = operand_cell(code, v, stores),
               .constant = inst_align(f, v) - 1});
    return true;
}

static bool is_marked_start(const Func *f, Value pointer)
{
    EACH_USE (use, f, pointer)
        if (value_op(f, use_user(f, use)) == OP_LIFETIME_START)
            return true;
    return false;
}

/* With typed pointers, a marker names the alloca through a cast. */
static bool starts_dormant(const Func *f, Value alloca)
{
    EACH_USE (use, f, alloca) {
        Value user = use_user(f, use);
        int64_t offset = 0;
        bool is_cast = value_op(f, user) == OP_BITCAST ||
                       (value_op(f, user) == OP_GEP && gep_constant_offset(f, user, &offset));
        if (is_cast && !offset && is_marked_start(f, user))
            return true;
    }
    return is_marked_start(f, alloca);
}

static void add_alloca(Interp *interp, Code *code, Value v)
{
    Step step = {.value = v, .to = code->cell_of[v], .spare = inst_at(code->f, v)->align_log2};
    step.action = alloca_size(code->f, v, &step.constant) ? DO_ALLOCA : DO_EVALUATE;
    add(interp, code, step);
    if (starts_dormant(code->f, v))
        add(interp, code, (Step){.action = DO_LIFETIME, .value = v, .a = step.to, .b = false});
}

static bool has_value_attrs(const Func *f, Value v)
{
    const AttrList *list = attrs_get(f->module, inst_at(f, v)->attrs);
    bool found = list->result.bits & ATTR_NOUNDEF || !promises_only_noundef(&list->result);
    for (uint32_t i = 0; i < list->parameter_count; i++)
        found |=
            list->parameters[i].bits & ATTR_NOUNDEF || !promises_only_noundef(&list->parameters[i]);
    return found;
}

static bool add_quick(Interp *interp, Code *code, Value v)
{
    Op op = value_op(code->f, v);
    switch (op) {
    case OP_LOAD:
    case OP_STORE: return add_access(interp, code, v);
    case OP_LIFETIME_START:
    case OP_LIFETIME_END:
        add(interp, code,
            (Step){.action = DO_LIFETIME,
                   .value = v,
                   .a = operand_cell(code, v, 0),
                   .b = op == OP_LIFETIME_START});
        return true;
    case OP_ALLOCA: add_alloca(interp, code, v); return true;
    case OP_GEP: return add_gep(interp, code, v);
    case OP_SHUFFLE:
    case OP_EXTRACTELEMENT:
    case OP_INSERTELEMENT:
    case OP_EXTRACTVALUE:
    case OP_INSERTVALUE:
    case OP_BITCAST: return add_moves(interp, code, v);
    default: return !has_value_attrs(code->f, v) && add_lanewise(interp, code, v);
    }
}

void code_add_instruction(Interp *interp, Code *code, Value v)
{
    Op op = value_op(code->f, v);
    bool has_plain_step = op_is_arithmetic(op) ||
                          (op_shape(op) == SHAPE_CAST && op != OP_BITCAST) || op == OP_SELECT ||
                          op == OP_GEP || op == OP_LOAD || op == OP_STORE;
    if (((interp->options.plain_steps || code->reordered) && has_plain_step) ||
        !add_quick(interp, code, v))
        add(interp, code, (Step){.action = DO_EVALUATE, .value = v});
}
