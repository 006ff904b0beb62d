/* Prefixes, ModRM, SIB, displacements and immediates; and the branches and padding that are written
 * once layout has fixed their distances. */
#include "optimizer/backend/x86_64/encode.h"

#include <string.h>

enum {
    /* The longest instruction, and room for the 8 bytes that `put` always writes. */
    INSTRUCTION_ROOM = 24,
    REX = 0x40,
    REX_W = 8,
    REX_R = 4,
    REX_X = 2,
    REX_B = 1,
    MOD_DISPLACEMENT_8 = 0x40,
    MOD_DISPLACEMENT_32 = 0x80,
    MOD_REGISTER = 0xc0,
    RM_HAS_SIB = 4,
    RM_RELATIVE = 5,
    SIB_NO_INDEX = 4,
    VEX_3_BYTES = 0xc4,
    VEX_2_BYTES = 0xc5,
};

static uint8_t *put(uint8_t *out, uint64_t bits, uint32_t count)
{
    memcpy(out, &bits, sizeof bits);
    return out + count;
}

static void finish(Emitter *e, const uint8_t *end)
{
    e->code.count = (uint32_t)(end - e->code.items);
}

void x86_encode_bytes(Emitter *e, uint64_t bits, uint32_t count)
{
    finish(e, put(emit_reserve(e, INSTRUCTION_ROOM), bits, count));
}

static uint32_t extension_bits(uint32_t reg, Rm rm)
{
    return (reg & 8 ? REX_R : 0) | (rm.index != NO_REGISTER && (rm.index & 8) ? REX_X : 0) |
           (rm.base & 8 ? REX_B : 0);
}

static inline uint8_t *put_modrm(Emitter *e, uint8_t *out, uint32_t reg, Rm rm,
                                 uint32_t immediate_size)
{
    uint32_t field = (reg & 7) << 3, base = rm.base & 7U;
    if (rm.kind == RM_REGISTER)
        return put(out, MOD_REGISTER | field | base, 1);
    if (rm.kind == RM_SYMBOL) {
        finish(e, out = put(out, field | RM_RELATIVE, 1));
        emit_relocation(e, rm.relocation, rm.symbol, (int64_t)rm.offset - 4 - immediate_size);
        return put(out, 0, 4);
    }
    /* With no displacement, the number of rbp and r13 means "no base". */
    uint32_t displacement = !rm.offset && base != RBP ? 0 : fits_int8(rm.offset) ? 1 : 4;
    field |= displacement == 1 ? MOD_DISPLACEMENT_8 : displacement == 4 ? MOD_DISPLACEMENT_32 : 0;
    if (rm.index == NO_REGISTER && base != RSP) {
        *out++ = (uint8_t)(field | base);
    } else {
        uint32_t index = rm.index == NO_REGISTER ? SIB_NO_INDEX : rm.index & 7U;
        *out++ = (uint8_t)(field | RM_HAS_SIB);
        *out++ = (uint8_t)((uint32_t)rm.shift << 6 | index << 3 | base);
    }
    return put(out, (uint32_t)rm.offset, displacement);
}

static inline uint8_t *put_escape(uint8_t *out, Encoding encoding)
{
    static const uint16_t escapes[] = {0, 0x0f, 0x380f, 0x3a0f};
    uint32_t map = encoding >> 8 & 3;
    return put(out, escapes[map], MIN(map, 2));
}

static bool is_within(uint32_t opcode, uint32_t low, uint32_t high)
{
    return opcode - low <= high - low;
}

bool x86_is_sse(Encoding encoding)
{
    uint32_t opcode = encoding & 0xff;
    if ((encoding & MAP_0F3A) != MAP_0F)
        return (encoding & MAP_0F3A) && opcode < 0xf0;
    return is_within(opcode, 0x10, 0x17) || is_within(opcode, 0x28, 0x2f) ||
           is_within(opcode, 0x50, 0x7f) || opcode == 0xc2 || is_within(opcode, 0xc4, 0xc6) ||
           opcode >= 0xd0;
}

bool x86_has_vex_source(Encoding encoding)
{
    uint32_t opcode = encoding & 0xff;
    bool is_scalar = encoding & PREFIX_F3; /* or F2 */
    if ((encoding & MAP_0F3A) == MAP_0F38)
        return !is_within(opcode, 0x17, 0x25) && !is_within(opcode, 0x30, 0x35) && opcode != 0x41;
    if ((encoding & MAP_0F3A) == MAP_0F3A)
        return opcode > 0x09 && !is_within(opcode, 0x14, 0x17) && opcode != 0x39 && opcode != 0xf0;
    if (opcode == 0x10 || is_within(opcode, 0x51, 0x53) || opcode == 0x5a || opcode == 0x2a)
        return is_scalar;
    return !is_within(opcode, 0x11, 0x13) && !is_within(opcode, 0x28, 0x2f) && opcode != 0x50 &&
           opcode != 0x5b && !is_within(opcode, 0x6e, 0x70) && !is_within(opcode, 0x7e, 0x7f) &&
           opcode != 0xc5 && !is_within(opcode, 0xd6, 0xd7) && !is_within(opcode, 0xe6, 0xe7);
}

/* The destination is its own first source. A scalar load has none. */
static void encode_sse_as_vex(Emitter *e, Encoding encoding, uint32_t size, Register reg, Rm rm,
                              int64_t immediate)
{
    bool loads = (encoding & (MAP_0F3A | 0xff)) == FLOAT_LOAD && rm.kind != RM_REGISTER;
    Register source = encoding & HAS_DIGIT ? rm.base : reg;
    x86_encode_vex(e, encoding, size, reg,
                   x86_has_vex_source(encoding) && !loads ? source : NO_REGISTER, rm, immediate);
}

void x86_encode(Emitter *e, Encoding encoding, uint32_t size, Register reg, Rm rm,
                int64_t immediate)
{
    static const uint8_t prefixes[] = {0, 0x66, 0xf3, 0xf2};
    if (x86_has_avx(e->mir) && x86_is_sse(encoding)) {
        encode_sse_as_vex(e, encoding, size, reg, rm, immediate);
        return;
    }
    uint8_t *out = emit_reserve(e, INSTRUCTION_ROOM);
    bool bytes = (encoding & BYTE_FORM) && size == 1;
    uint32_t field = encoding & HAS_DIGIT ? encoding >> DIGIT_SHIFT & 7 : reg;
    uint32_t opcode = encoding & (bytes ? 0xfe : 0xff);
    uint32_t immediate_size = encoding & IMMEDIATE ? MIN(size, 4) : encoding & IMMEDIATE_8 ? 1 : 0;
    if ((encoding & SHORTENS) && !bytes && fits_int8(immediate)) {
        opcode += 2;
        immediate_size = 1;
    }
    uint32_t rex = extension_bits(field, rm) | ((encoding & SIZED) && size == 8 ? REX_W : 0);
    /* Without a REX prefix, byte registers 4 to 7 are ah, ch, dh and bh. */
    if ((bytes && !(encoding & HAS_DIGIT) && reg >= RSP) ||
        ((bytes || (encoding & BYTE_SOURCE)) && rm.kind == RM_REGISTER && rm.base >= RSP))
        rex |= REX;

    out = put(out, 0x66, (encoding & SIZED) && size == 2);
    out = put(out, prefixes[encoding >> 10 & 3], (encoding >> 10 & 3) != 0);
    out = put(out, REX | rex, rex != 0);
    out = put(put_escape(out, encoding), opcode, 1);
    out = put_modrm(e, out, field, rm, immediate_size);
    finish(e, put(out, (uint64_t)immediate, immediate_size));
}

void x86_encode_vex(Emitter *e, Encoding encoding, uint32_t size, Register reg, Register source,
                    Rm rm, int64_t immediate)
{
    uint8_t *out = emit_reserve(e, INSTRUCTION_ROOM);
    uint32_t immediate_size = encoding & IMMEDIATE_8 ? 1 : 0;
    uint32_t inverted_source = source == NO_REGISTER ? 15 : ~source & 15;
    uint32_t field = encoding & HAS_DIGIT ? encoding >> DIGIT_SHIFT & 7 : reg;
    uint32_t extensions = extension_bits(field, rm);
    bool is_wide = (encoding & ALWAYS_W) || ((encoding & SIZED) && size == 8);
    uint32_t tail = inverted_source << 3 | (size == 32 ? 4U : 0U) | (encoding >> 10 & 3);
    if (!is_wide && !(extensions & (REX_X | REX_B)) && (encoding & MAP_0F3A) == MAP_0F) {
        *out++ = VEX_2_BYTES;
        *out++ = (uint8_t)((extensions ? 0 : 0x80) | tail);
    } else {
        *out++ = VEX_3_BYTES;
        *out++ = (uint8_t)((~extensions & 7) << 5 | (encoding >> 8 & 3));
        *out++ = (uint8_t)((is_wide ? 0x80 : 0) | tail);
    }
    *out++ = (uint8_t)encoding;
    finish(e,
           put(put_modrm(e, out, field, rm, immediate_size), (uint64_t)immediate, immediate_size));
}

void x86_encode_short(Emitter *e, Encoding encoding, uint32_t size, Register r)
{
    uint32_t rex = (size == 8 ? REX_W : 0) | (r & 8 ? REX_B : 0);
    uint8_t *out = put(emit_reserve(e, INSTRUCTION_ROOM), REX | rex, rex != 0);
    finish(e, put(put_escape(out, encoding), (encoding & 0xff) | (r & 7U), 1));
}

/* Branches */

enum { SHORT_JUMP = 2, NEAR_JUMP = 5, NEAR_BRANCH = 6 };

static Condition branch_condition(Branch branch)
{
    return (Condition)(branch.inst->condition ^ branch.inverted);
}

uint32_t x86_branch_size(const Emitter *e, Branch branch, int64_t distance)
{
    (void)e;
    if (!branch.inst)
        return fits_int8(distance - SHORT_JUMP) ? SHORT_JUMP : NEAR_JUMP;
    Condition condition = branch_condition(branch);
    if (condition < CC_FLOAT_E)
        return fits_int8(distance - SHORT_JUMP) ? SHORT_JUMP : NEAR_BRANCH;
    if (fits_int8(distance - SHORT_JUMP) && fits_int8(distance - 2 * SHORT_JUMP))
        return 2 * SHORT_JUMP;
    return NEAR_BRANCH + (condition == CC_FLOAT_E ? SHORT_JUMP : NEAR_BRANCH);
}

static void write_displacement(uint8_t *out, int64_t distance, uint32_t size)
{
    int32_t displacement = (int32_t)(distance - size);
    uint32_t width = size == SHORT_JUMP ? 1 : 4;
    memcpy(out + size - width, &displacement, width);
}

static void write_conditional(uint8_t *out, Condition condition, int64_t distance, uint32_t size)
{
    out[0] = (uint8_t)(size == SHORT_JUMP ? 0x70 | condition : 0x0f);
    out[1] = (uint8_t)(0x80 | condition);
    write_displacement(out, distance, size);
}

void x86_write_branch(const Emitter *e, uint8_t *out, Branch branch, int64_t distance,
                      uint32_t size)
{
    (void)e;
    if (!branch.inst) {
        out[0] = size == SHORT_JUMP ? 0xeb : 0xe9;
        write_displacement(out, distance, size);
    } else if (branch_condition(branch) == CC_FLOAT_E) {
        write_conditional(out, CC_P, size, SHORT_JUMP);
        write_conditional(out + SHORT_JUMP, CC_E, distance - SHORT_JUMP, size - SHORT_JUMP);
    } else if (branch_condition(branch) == CC_FLOAT_NE) {
        write_conditional(out, CC_NE, distance, size / 2);
        write_conditional(out + size / 2, CC_P, distance - size / 2, size / 2);
    } else {
        write_conditional(out, branch_condition(branch), distance, size);
    }
}

void x86_write_padding(uint8_t *out, uint32_t size)
{
    enum { LONGEST = 9 };
    static const uint8_t nops[LONGEST][LONGEST] = {
        {0x90},
        {0x66, 0x90},
        {0x0f, 0x1f, 0x00},
        {0x0f, 0x1f, 0x40, 0x00},
        {0x0f, 0x1f, 0x44, 0x00, 0x00},
        {0x66, 0x0f, 0x1f, 0x44, 0x00, 0x00},
        {0x0f, 0x1f, 0x80, 0x00, 0x00, 0x00, 0x00},
        {0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00},
        {0x66, 0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00},
    };
    for (uint32_t step; size; out += step, size -= step) {
        step = MIN(size, LONGEST);
        memcpy(out, nops[step - 1], step);
    }
}
