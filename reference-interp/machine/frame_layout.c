/* Where each value of a function lives in its frame: constants first, so that a call can copy them
 * in at one stroke, then arguments and instructions. */
#include "reference-interp/machine/machine.h"

enum { MAX_FRAME_CELLS = 1 << 26 };

static Cell *add_constant_cells(Interp *interp, Code *code, uint32_t count)
{
    ARENA_RESERVE(&interp->arena, &code->constants, count + 1);
    code->constants.count += count;
    return code->constants.items + code->constants.count - count;
}

static void add_constant(Interp *interp, Code *code, Value v)
{
    const Func *f = code->f;
    Op op = value_op(f, v);
    if (op == OP_AGGREGATE) {
        for (uint32_t i = 0; i < operand_count(f, v); i++)
            add_constant(interp, code, operand(f, v, i));
        return;
    }
    if (op == OP_SYMBOL)
        ARENA_PUSH(&interp->arena, &code->addresses,
                   (SymbolCell){code->constants.count, inst_at(f, v)->aux});
    const Form *form = machine_form(interp, value_type(f, v));
    Cell *cells = add_constant_cells(interp, code, form->cell_count);
    for (uint32_t i = 0; i < form->leaf_count; i++) {
        Type t = form->leaves[i].type;
        Scalar scalar = op == OP_POISON ? scalar_poison(t)
                        : op == OP_UNDEF
                            ? scalar_undef(t)
                            : scalar_wide(t, op == OP_CONST ? const_words(f, v) : wideint(0));
        cells_write(cells + form->leaves[i].cell, &scalar);
    }
}

/* Some constant operands are decoded into the steps, and need no cells. */
static uint32_t operands_held(const Func *f, Value v)
{
    switch (value_op(f, v)) {
    case OP_SWITCH:
    case OP_EXTRACTVALUE: return 1;
    case OP_SHUFFLE:
    case OP_INSERTVALUE: return 2;
    default: return operand_count(f, v);
    }
}

static bool add_constants_of(Interp *interp, Code *code, Value v)
{
    const Func *f = code->f;
    for (uint32_t i = 0; i < operands_held(f, v); i++) {
        Value used = operand(f, v, i);
        if (!value_is_constant(f, used) || code->cell_of[used])
            continue;
        if (!machine_form(interp, value_type(f, used)) || code->constants.count > MAX_FRAME_CELLS)
            return false;
        code->cell_of[used] = code->constants.count;
        add_constant(interp, code, used);
    }
    return true;
}

static bool add_variable(Interp *interp, Code *code, Value v)
{
    const Form *form = machine_form(interp, value_type(code->f, v));
    code->cell_of[v] = code->cell_count;
    code->cell_count += form ? form->cell_count : 0;
    return form && code->cell_count <= MAX_FRAME_CELLS;
}

bool code_assign_cells(Interp *interp, Code *code)
{
    const Func *f = code->f;
    code->cell_of = ARENA_ARRAY(&interp->arena, uint32_t, f->insts.count);
    /* Cell 0 goes unused, so that it can mean "none yet". */
    add_constant_cells(interp, code, 1);
    EACH_BLOCK (b, f)
        EACH_INST (v, f, b)
            if (!add_constants_of(interp, code, v))
                return false;
    code->cell_count = code->constants.count;
    for (uint32_t i = 0; i < f->parameter_count; i++)
        if (!add_variable(interp, code, func_arg(i)))
            return false;
    uint32_t most_phi_cells = 0;
    EACH_BLOCK (b, f) {
        uint32_t first = code->cell_count;
        EACH_INST (v, f, b) {
            if (!add_variable(interp, code, v))
                return false;
            if (value_op(f, v) == OP_PHI)
                most_phi_cells = MAX(most_phi_cells, code->cell_count - first);
        }
    }
    code->phi_buffer = code->cell_count;
    code->cell_count += most_phi_cells;
    return machine_form(interp, func_result_type(f)) != NULL;
}

bool attrs_constrain_value(const Attrs *attrs)
{
    return attrs->bits & ATTR_NONNULL || attrs->range_count || attrs->nofpclass || attrs->align ||
           attrs->dereferenceable || attrs->dereferenceable_or_null;
}

static Port port_of(Interp *interp, Signature *signature, Type t, uint32_t cell, const Attrs *attrs)
{
    if (!signature->unmodelled)
        signature->unmodelled = attrs->unmodelled;
    bool plain = type_is_scalar(t) && scalar_cells(t) == 1 && !attrs_constrain_value(attrs);
    return (Port){t, cell, machine_form(interp, t), attrs, plain};
}

Signature signature_decode(Interp *interp, const Code *code, Value call, Type type, AttrsId attrs)
{
    const TypeInfo *info = type_info(interp->module, type);
    const AttrList *list = attrs_get(interp->module, attrs);
    Signature signature = {.count = call ? operand_count(code->f, call) - 1 : (uint32_t)info->count,
                           .attrs = list,
                           .type = type,
                           .unmodelled = list->function.unmodelled};
    signature.ports = ARENA_ARRAY(&interp->arena, Port, signature.count);
    for (uint32_t i = 0; i < signature.count; i++) {
        Value v = call ? operand(code->f, call, i + 1) : func_arg(i);
        Type t = code ? value_type(code->f, v) : info->members[i];
        signature.ports[i] =
            port_of(interp, &signature, t, code ? code->cell_of[v] : 0, attrs_parameter(list, i));
        signature.concerns_pointees |= attrs_concern_pointee(signature.ports[i].attrs);
        signature.parameter_bits |= signature.ports[i].attrs->bits;
    }
    signature.result =
        port_of(interp, &signature, info->element, call ? code->cell_of[call] : 0, &list->result);
    return signature;
}
