/* Float arithmetic in SSE registers. One opcode serves float and double, scalar and packed. A
 * scalar instruction keeps the rest of its destination and so waits for it: those that do not read
 * it are done in place, or after clearing it. */
#include "optimizer/backend/x86_64/patterns.h"

enum {
    ROUND_PACKED = PACKED_3A(0x08), /* plus 1 for doubles, plus 2 for a scalar */
    ROUND_NEAREST = 0,
    ROUND_DOWN = 1,
    ROUND_UP = 2,
    ROUND_TO_ZERO = 3,
    ROUND_CURRENT = 4,
    ROUND_QUIETLY = 8,
};

/* -1 for an operation that does not round. */
static int rounding_mode(Op op)
{
    switch (op) {
    case OP_FLOOR: return ROUND_DOWN | ROUND_QUIETLY;
    case OP_CEIL: return ROUND_UP | ROUND_QUIETLY;
    case OP_FTRUNC: return ROUND_TO_ZERO | ROUND_QUIETLY;
    case OP_ROUNDEVEN: return ROUND_NEAREST | ROUND_QUIETLY;
    case OP_NEARBYINT: return ROUND_CURRENT | ROUND_QUIETLY;
    case OP_RINT: return ROUND_CURRENT;
    default: return -1;
    }
}

static Encoding arithmetic(Op op)
{
    switch (op) {
    case OP_FADD: return FLOAT_ADD;
    case OP_FSUB: return FLOAT_SUB;
    case OP_FMUL: return FLOAT_MUL;
    case OP_FDIV: return FLOAT_DIV;
    default: return 0;
    }
}

bool x86_float_is_supported(Op op)
{
    return arithmetic(op) || rounding_mode(op) >= 0 || op == OP_SQRT || op == OP_FNEG ||
           op == OP_FABS || op == OP_COPYSIGN;
}

Encoding x86_float_prefix(const Module *m, Type t)
{
    if (type_is_float(t))
        return native_float_is_single(t) ? PREFIX_F3 : PREFIX_F2;
    return native_float_is_single(type_scalar(m, t)) ? 0 : PREFIX_66;
}

int x86_float_predicate(Predicate predicate)
{
    static const Predicate by_code[] = {PRED_OEQ,  PRED_OLT,  PRED_OLE,  PRED_UNO,
                                        PRED_FUNE, PRED_FUGE, PRED_FUGT, PRED_ORD};
    for (int code = 0; code < (int)COUNT_OF(by_code); code++)
        if (by_code[code] == predicate)
            return code;
    return -1;
}

static void select_unary(Selector *s, Value v, Encoding encoding, int64_t immediate)
{
    Vreg x = select_reg(s, operand(s->f, v, 0));
    if (type_is_float(value_type(s->f, v)))
        select_emit(s, x86_inst_with(X86_REG_RM, encoding, 0, immediate),
                    OPERANDS(x86_tied(select_reg(s, v)), mir_use(x)));
    else
        x86_packed_unary(s, select_reg(s, v), encoding, x, immediate);
}

static void select_sign_operation(Selector *s, Value v)
{
    const Func *f = s->f;
    uint32_t lane = x86_lane_size(f, v);
    uint64_t sign = UINT64_C(1) << (8 * lane - 1);
    Vreg result = select_reg(s, v), x = select_reg(s, operand(f, v, 0));
    if (value_op(f, v) == OP_FNEG) {
        x86_packed(s, result, XORPS, x, x86_splat_constant(s, sign, lane), 0);
    } else if (value_op(f, v) == OP_FABS) {
        x86_packed(s, result, ANDPS, x, x86_splat_constant(s, sign - 1, lane), 0);
    } else {
        Vreg magnitude = x86_packed(s, NO_VREG, ANDPS, x, x86_splat_constant(s, sign - 1, lane), 0);
        Vreg y = select_reg(s, operand(f, v, 1));
        Vreg direction = x86_packed(s, NO_VREG, ANDPS, y, x86_splat_constant(s, sign, lane), 0);
        x86_packed(s, result, ORPS, magnitude, direction, 0);
    }
}

static void select_fused(Selector *s, Value v)
{
    const Func *f = s->f;
    Type t = value_type(f, v);
    uint32_t size = type_is_float(t) ? type_bytes(t) : 16;
    Value x = operand(f, v, 0), y = operand(f, v, 1);
    if (x86_folds_load(s, x, size))
        SWAP(x, y);
    Encoding encoding = (VFMADD231 + type_is_float(t)) | (x86_lane_size(f, v) == 8 ? ALWAYS_W : 0U);
    x86_emit_from(s, x86_inst(X86_FUSED, encoding, size), y, size,
                  OPERANDS(x86_tied(select_reg(s, v)), mir_use(select_reg(s, operand(f, v, 2))),
                           mir_use(select_reg(s, x))));
}

void x86_select_float(Selector *s, Value v)
{
    const Func *f = s->f;
    Op op = value_op(f, v);
    Value x = operand(f, v, 0);
    Type t = value_type(f, v), from = value_type(f, x);
    if (arithmetic(op)) {
        x86_emit_binary(
            s, x86_inst(X86_REG_RM, arithmetic(op) | x86_float_prefix(f->module, t), type_bytes(t)),
            select_reg(s, v), x, operand(f, v, 1), op_has(op, TRAIT_COMMUTES));
    } else if (op == OP_FMA || op == OP_FMULADD) {
        select_fused(s, v);
    } else if (rounding_mode(op) >= 0) {
        Encoding form = (x86_lane_size(f, v) == 8 ? 1U : 0U) + (type_is_float(t) ? 2U : 0U);
        select_unary(s, v, ROUND_PACKED + form, rounding_mode(op));
    } else if (op == OP_SQRT || op == OP_FPEXT || op == OP_FPTRUNC) {
        select_unary(
            s, v, (op == OP_SQRT ? FLOAT_SQRT : FLOAT_CONVERT) | x86_float_prefix(f->module, from),
            0);
    } else if (op == OP_SITOFP) {
        x86_emit_from(s,
                      x86_inst(X86_CLEARED, FLOAT_FROM_INTEGER | x86_float_prefix(f->module, t),
                               type_bytes(from)),
                      x, type_bytes(from), OPERANDS(mir_def(select_reg(s, v))));
    } else if (op == OP_FPTOSI) {
        x86_emit_from(s,
                      x86_inst(X86_REG_RM, FLOAT_TO_INTEGER | x86_float_prefix(f->module, from),
                               type_bytes(t)),
                      x, type_bytes(from), OPERANDS(mir_def(select_reg(s, v))));
    } else {
        CHECK(op == OP_FNEG || op == OP_FABS || op == OP_COPYSIGN);
        select_sign_operation(s, v);
    }
}
