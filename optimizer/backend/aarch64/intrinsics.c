/* NEON intrinsics, each of which is one instruction. */
#include "optimizer/backend/aarch64/aarch64.h"
#include "optimizer/ir/simd.h"

void a64_select_intrinsic(Selector *s, Value v)
{
    const Func *f = s->f;
    const SimdIntrinsic *simd = inst_simd(f, v);
    Encoding word = simd->encoding | (inst_at(f, v)->aux & SIMD_IN_HALF ? 0 : A64_UPPER);
    /* The size field gives the narrower of the lanes that go in and come out. */
    Type from = type_scalar(f->module, value_type(f, operand(f, v, 0)));
    uint32_t size =
        floor_log2(MIN(type_bytes(from), type_bytes(type_scalar(f->module, value_type(f, v)))));
    Value last = operand(f, v, operand_count(f, v) - 1);
    Vreg result = select_reg(s, v), x = a64_input(s, v, 0);
    if (type_is_int(value_type(f, last))) {
        int32_t count = (int32_t)const_signed(f, last);
        word |= a64_by(size, simd->op == OP_SHL ? count : -count);
        if (simd->recipe == RECIPE_SHIFT_INSERT)
            a64_update(s, word, result, x, a64_input(s, v, 1), NO_VREG);
        else
            a64_unary(s, word, result, x);
        return;
    }
    word |= type_is_float(from) ? (from == TYPE_DOUBLE ? A64_DOUBLE : 0) : a64_lanes(size);
    a64_binary(s, word, result, x, operand_count(f, v) > 1 ? a64_input(s, v, 1) : NO_VREG);
}
