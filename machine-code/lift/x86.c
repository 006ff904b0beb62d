/* x86-64: operands, and the instructions that pass control. From Intel's and AMD's manuals, volume
 * 2 of each. The direction flag is clear and the rounding mode is the default, as the ABI says. */
#include "machine-code/lift/x86.h"

enum { WORD = 8, REL32_SIZE = 4 };

/* Operands */

#define LEGACY(letters, low) \
    { \
        X86_REG_R##letters, X86_REG_E##letters, X86_REG_##letters, X86_REG_##low \
    }
#define NUMBERED(n) \
    { \
        X86_REG_R##n, X86_REG_R##n##D, X86_REG_R##n##W, X86_REG_R##n##B \
    }

static const x86_reg names[X86_REGISTER_COUNT][4] = {
    LEGACY(AX, AL),  LEGACY(CX, CL),  LEGACY(DX, DL),  LEGACY(BX, BL),
    LEGACY(SP, SPL), LEGACY(BP, BPL), LEGACY(SI, SIL), LEGACY(DI, DIL),
    NUMBERED(8),     NUMBERED(9),     NUMBERED(10),    NUMBERED(11),
    NUMBERED(12),    NUMBERED(13),    NUMBERED(14),    NUMBERED(15),
};

static const x86_reg high_bytes[] = {X86_REG_AH, X86_REG_CH, X86_REG_DH, X86_REG_BH};

typedef struct Field {
    uint32_t number;
    uint32_t low;
} Field;

static Field field_of(X86Instruction *x, x86_reg name)
{
    for (uint32_t i = 0; i < X86_REGISTER_COUNT; i++) {
        for (size_t size = 0; size < COUNT_OF(names[i]); size++)
            if (names[i][size] == name)
                return (Field){i};
        if (i < COUNT_OF(high_bytes) && high_bytes[i] == name)
            return (Field){i, 8};
    }
    x->is_refused = true;
    return (Field){0};
}

Value x86_register(Lifter *l, uint32_t number, Type t)
{
    return lift_part(l, lift_integer(l, number), 0, t);
}

/* Writing 32 bits clears the rest; writing fewer keeps it. */
void x86_set_register(Lifter *l, uint32_t number, Value value)
{
    lift_set_integer(l, number,
                     lift_width(l, value) == TYPE_I32
                         ? lift_resize(l, value, TYPE_I64, false)
                         : lift_insert(l, lift_integer(l, number), 0, value));
}

/* A field of 32 bits that the linker fills, counted from the end of the instruction. */
static Value relative_address(X86Instruction *x, uint32_t position, int64_t distance)
{
    const Relocation *relocation = lift_take_relocation(x->l, position);
    if (!relocation)
        return lift_code_address(x->l, x->decoded->size + distance);
    x->is_refused |=
        relocation->kind != RELOCATE_RELATIVE_32 && relocation->kind != RELOCATE_X86_CALL &&
        relocation->kind != RELOCATE_X86_SLOT && relocation->kind != RELOCATE_X86_TLS_SLOT;
    return lift_relocated(x->l, relocation, x->decoded->size - position);
}

/* The linker refuses an address that does not fit its field. */
static Value absolute_value(X86Instruction *x, uint32_t position, uint32_t size, int64_t bits)
{
    const Relocation *relocation = position ? lift_take_relocation(x->l, position) : NULL;
    if (!relocation)
        return lift_constant(x->l, TYPE_I64, (uint64_t)bits);
    x->is_refused |= size < REL32_SIZE || relocation->kind != (size == WORD ? RELOCATE_ABSOLUTE_64
                                                                            : RELOCATE_ABSOLUTE_32);
    return lift_relocated(x->l, relocation, 0);
}

Value x86_effective_address(X86Instruction *x, uint32_t index)
{
    Lifter *l = x->l;
    const x86_op_mem *memory = &x->operands[index].mem;
    const cs_x86 *detail = &x->decoded->detail->x86;
    uint32_t position = detail->encoding.disp_offset;
    if (x->address)
        return x->address;
    x->is_refused |=
        detail->addr_size != WORD || memory->segment == X86_REG_FS || memory->segment == X86_REG_GS;
    if (memory->base == X86_REG_RIP)
        return x->address = relative_address(x, position, memory->disp);
    uint32_t end = detail->encoding.imm_offset ? detail->encoding.imm_offset : x->decoded->size;
    Value sum = absolute_value(x, position, end - position, memory->disp);
    if (memory->base)
        sum = lift_binary(l, OP_ADD, lift_integer(l, field_of(x, memory->base).number), sum);
    if (memory->index && memory->index != X86_REG_RIZ)
        sum = lift_binary(l, OP_ADD, sum,
                          lift_shift(l, OP_SHL, lift_integer(l, field_of(x, memory->index).number),
                                     floor_log2((uint64_t)memory->scale)));
    return x->address = sum;
}

static Value immediate(X86Instruction *x, uint32_t index)
{
    uint32_t position = x->decoded->detail->x86.encoding.imm_offset;
    return absolute_value(x, position, x->decoded->size - position, x->operands[index].imm);
}

Value x86_read(X86Instruction *x, uint32_t index, Type t)
{
    Lifter *l = x->l;
    const cs_x86_op *operand = &x->operands[index];
    if (x86_is_memory(x, index))
        return lift_load(l, t, x86_address_plus(x, index, x->part * t / 8));
    if (operand->type == X86_OP_IMM)
        return lift_part(l, immediate(x, index), 0, t);
    if (x86_is_vector(x, index))
        return lift_lane(l, *x86_operand_part(x, operand, 0), t, x->part);
    Field field = field_of(x, operand->reg);
    return lift_part(l, lift_integer(l, field.number), field.low, t);
}

void x86_write(X86Instruction *x, uint32_t index, Value value)
{
    Lifter *l = x->l;
    if (x86_is_memory(x, index)) {
        lift_store(l, x86_effective_address(x, index), value);
        return;
    }
    Field field = field_of(x, x->operands[index].reg);
    if (field.low)
        lift_set_integer(l, field.number,
                         lift_insert(l, lift_integer(l, field.number), field.low, value));
    else
        x86_set_register(l, field.number, value);
}

void x86_set_conditions(Lifter *l, Conditions conditions, Value result)
{
    Value ones = lift_unary(l, OP_CTPOP, lift_part(l, result, 0, TYPE_I8));
    conditions.of[IS_PARITY_EVEN] = lift_not(l, lift_part(l, ones, 0, 1));
    *lift_conditions(l) = conditions;
}

/* Control */

static Value target_of(X86Instruction *x)
{
    if (x->operands->type != X86_OP_IMM)
        return x86_read(x, 0, TYPE_I64);
    int64_t distance = x->operands->imm - (int64_t)(x->decoded->address + x->decoded->size);
    return x->decoded->size > REL32_SIZE
               ? relative_address(x, x->decoded->size - REL32_SIZE, distance)
               : lift_code_address(x->l, x->decoded->size + distance);
}

static Value move_stack(Lifter *l, int64_t distance)
{
    lift_set_integer(l, X86_RSP,
                     lift_binary(l, OP_ADD, lift_integer(l, X86_RSP),
                                 lift_constant(l, TYPE_I64, (uint64_t)distance)));
    return lift_integer(l, X86_RSP);
}

static Value pop_word(Lifter *l)
{
    Value word = lift_load(l, TYPE_I64, lift_integer(l, X86_RSP));
    move_stack(l, WORD);
    return word;
}

/* False if it is none of these. With an operand-size prefix each would work on 16 bits. */
static bool lift_control(X86Instruction *x)
{
    Lifter *l = x->l;
    Value word;
    switch (x->decoded->id) {
    case X86_INS_JMP: lift_jump(l, target_of(x)); break;
    case X86_INS_CALL: lift_call(l, target_of(x)); break;
    case X86_INS_RET:
        x->is_refused |= x->operand_count != 0;
        lift_return(l, pop_word(l));
        break;
    case X86_INS_PUSH:
        word = x86_read(x, 0, TYPE_I64);
        lift_store(l, move_stack(l, -WORD), word);
        break;
    case X86_INS_POP: x86_write(x, 0, pop_word(l)); break;
    case X86_INS_LEAVE:
        lift_set_integer(l, X86_RSP, lift_integer(l, X86_RBP));
        lift_set_integer(l, X86_RBP, pop_word(l));
        break;
    case X86_INS_UD2:
    case X86_INS_INT3: lift_trap(l); break;
    default: return false;
    }
    x->is_refused |= x->decoded->detail->x86.prefix[2] != 0;
    return true;
}

/* Jcc, SETcc and CMOVcc. The opcode's low four bits are a condition, and its opposite if odd. */
static bool lift_conditional(X86Instruction *x)
{
    enum { ESCAPE = 0x0f, SHORT_JUMP = 0x70, CMOV = 0x40, NEAR_JUMP = 0x80, SET = 0x90 };
    static const Condition conditions[] = {IS_OVERFLOW, IS_BELOW,       IS_ZERO, IS_BELOW_OR_ZERO,
                                           IS_NEGATIVE, IS_PARITY_EVEN, IS_LESS, IS_LESS_OR_ZERO};
    Lifter *l = x->l;
    const cs_x86 *detail = &x->decoded->detail->x86;
    bool is_escaped = detail->opcode[0] == ESCAPE;
    uint32_t opcode = detail->opcode[is_escaped], family = opcode & 0xf0;
    bool jumps = family == (is_escaped ? NEAR_JUMP : SHORT_JUMP) && x->decoded->mnemonic[0] == 'j';
    bool sets = is_escaped && family == SET && strncmp(x->decoded->mnemonic, "set", 3) == 0;
    bool moves = is_escaped && family == CMOV && strncmp(x->decoded->mnemonic, "cmov", 4) == 0;
    if (!jumps && !sets && !moves)
        return false;
    Value holds = lift_conditions(l)->of[conditions[opcode >> 1 & 7]];
    holds = opcode & 1 ? lift_not(l, holds) : holds;
    x->is_refused |= jumps && detail->prefix[2];
    if (jumps) {
        lift_branch(l, holds, target_of(x));
    } else if (sets) {
        x86_write(x, 0, lift_resize(l, holds, TYPE_I8, false));
    } else {
        Value moved = x86_read(x, 1, x86_type(x, 0));
        x86_write(x, 0, lift_select(l, holds, moved, x86_read(x, 0, x86_type(x, 0))));
    }
    return true;
}

/* Decoding */

enum { VEX_3_BYTES = 0xc4, VEX_2_BYTES = 0xc5, VEX_W = 0x80, VEX_L = 4, REX_W = 8 };

X86Vex x86_vex(const cs_insn *instruction)
{
    const uint8_t *bytes = instruction->bytes;
    if (bytes[0] != VEX_2_BYTES && bytes[0] != VEX_3_BYTES)
        return (X86Vex){0};
    bool has_w = bytes[0] == VEX_3_BYTES;
    uint8_t last = bytes[has_w ? 2 : 1];
    return (X86Vex){true, has_w && last & VEX_W, last & VEX_L, last & 3U};
}

/* Capstone has an id for each predicate of a comparison. */
static unsigned plain_id(const cs_insn *instruction, X86Vex vex)
{
    static const x86_insn compares[] = {X86_INS_VCMPPS, X86_INS_VCMPPD, X86_INS_VCMPSS,
                                        X86_INS_VCMPSD};
    return strncmp(instruction->mnemonic, "vcmp", 4) == 0 ? compares[vex.selector]
                                                          : instruction->id;
}

static const X86Form *find_form(unsigned id)
{
    static const X86Form *const families[] = {x86_integer_forms, x86_vector_forms, x86_float_forms,
                                              x86_avx_forms};
    for (size_t i = 0; id && i < COUNT_OF(families); i++)
        for (const X86Form *form = families[i]; form->lift; form++)
            if (form->id == id || form->avx_id == id)
                return form;
    return NULL;
}

static bool decodes_alike(csh capstone, const cs_insn *instruction, const uint8_t *bytes,
                          uint32_t size)
{
    cs_insn *other;
    if (!cs_disasm(capstone, bytes, size, instruction->address + instruction->size - size, 1,
                   &other))
        return false;
    bool is_alike = strcmp(other->mnemonic, instruction->mnemonic) == 0 &&
                    strcmp(other->op_str, instruction->op_str) == 0;
    cs_free(other, 1);
    return is_alike;
}

static bool decodes_alike_without(csh capstone, const cs_insn *instruction, uint32_t position)
{
    uint8_t bytes[sizeof instruction->bytes];
    memcpy(bytes, instruction->bytes, position);
    memcpy(bytes + position, instruction->bytes + position + 1, instruction->size - position - 1U);
    return decodes_alike(capstone, instruction, bytes, instruction->size - 1U);
}

static bool has_stray_vex_bit(csh capstone, const cs_insn *instruction, uint8_t bit)
{
    uint8_t bytes[sizeof instruction->bytes];
    memcpy(bytes, instruction->bytes, sizeof bytes);
    bytes[bytes[0] == VEX_3_BYTES ? 2 : 1] ^= bit;
    return decodes_alike(capstone, instruction, bytes, instruction->size);
}

bool x86_has_stray_prefix(csh capstone, const cs_insn *instruction)
{
    static const uint8_t selecting[] = {0x66, 0xf2, 0xf3};
    static const uint8_t others[] = {0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x67, 0xf0};
    bool is_padded = instruction->id == X86_INS_NOP ||
                     (instruction->id == X86_INS_RET && instruction->size == 2 &&
                      instruction->bytes[0] == X86_PREFIX_REP);
    for (uint32_t i = 0; i < instruction->size && !is_padded; i++) {
        uint8_t byte = instruction->bytes[i];
        bool selects = memchr(selecting, byte, sizeof selecting), is_rex = byte >> 4 == 4;
        if (selects && decodes_alike_without(capstone, instruction, i))
            return true;
        if (!selects && !is_rex && !memchr(others, byte, sizeof others))
            break;
    }
    X86Vex vex = x86_vex(instruction);
    return (vex.is_wide && has_stray_vex_bit(capstone, instruction, VEX_W)) ||
           (vex.is_long && has_stray_vex_bit(capstone, instruction, VEX_L));
}

bool lift_x86_64(Lifter *l, const cs_insn *instruction)
{
    const cs_x86 *detail = &instruction->detail->x86;
    X86Vex vex = x86_vex(instruction);
    unsigned id = plain_id(instruction, vex);
    X86Instruction x = {l,
                        instruction,
                        detail->operands,
                        detail->op_count,
                        find_form(id),
                        .is_wide = vex.is_present ? vex.is_wide : detail->rex & REX_W};
    x.is_avx = x.form && x.form->avx_id == id;
    /* Without REX.W it extends nothing, but Capstone still names a 64-bit register. */
    bool is_misread = id == X86_INS_MOVSXD && !x.is_wide;
    /* AVX-512 shares its ids with AVX. */
    if (detail->prefix[0] == X86_PREFIX_LOCK || is_misread || (x.is_avx && !vex.is_present))
        return false;
    if (x.form && x.form->avx_id)
        x86_lift_parts(&x);
    else if (x.form)
        x.form->lift(&x);
    return (x.form || lift_control(&x) || lift_conditional(&x)) && !x.is_refused;
}
