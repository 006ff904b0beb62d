/* SSE intrinsics, each of which is one instruction. */
#include "optimizer/backend/x86_64/patterns.h"
#include "optimizer/ir/simd.h"

/* From the bytes as the manual lists them: a prefix perhaps, the escape, the opcode. */
static Encoding encoding_of(uint32_t bytes)
{
    bool has_long_escape = (bytes >> 8 & 0xff) == 0x38;
    uint32_t prefix = bytes >> (has_long_escape ? 24 : 16);
    return (bytes & 0xff) | (has_long_escape ? MAP_0F38 : MAP_0F) |
           (prefix == 0x66   ? PREFIX_66
            : prefix == 0xf3 ? PREFIX_F3
            : prefix         ? PREFIX_F2
                             : 0U);
}

void x86_select_intrinsic(Selector *s, Value v)
{
    const Func *f = s->f;
    Encoding encoding = encoding_of(inst_simd(f, v)->encoding);
    Vreg result = select_reg(s, v), x = select_reg(s, operand(f, v, 0));
    if (type_is_int(value_type(f, v))) {
        select_emit(s, x86_inst(X86_REG_RM, encoding | SIZED, type_bytes(value_type(f, v))),
                    OPERANDS(mir_def(result), mir_use(x)));
        return;
    }
    if (operand_count(f, v) == 1) {
        x86_packed_unary(s, result, encoding, x, 0);
        return;
    }
    Vreg y = select_reg(s, operand(f, v, 1));
    if (type_is_int(value_type(f, operand(f, v, 1)))) {
        Vreg count = select_temp(s, VREG_VECTOR);
        select_emit(s, (MirInst){MIR_COPY, .size = 4}, OPERANDS(mir_def(count), mir_use(y)));
        y = count;
    }
    x86_packed(s, result, encoding, x, y, 0);
}
