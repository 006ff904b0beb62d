/* The x86-64 machine instructions, between its selector and its encoder.
 *
 * Most of the instruction set is one shape: prefixes, an opcode, a ModRM byte and perhaps an
 * immediate. So a MirInst's `opcode` only says which operands go where in ModRM, and its `variant`
 * is the Encoding. "The r/m operand" is the address if there is one. */
#ifndef ASSAY_BACKEND_X86_64_X86_H
#define ASSAY_BACKEND_X86_64_X86_H

#include "optimizer/backend/target.h"

/* clang-format off */
enum {
    RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15,
    XMM0 = FIRST_VECTOR_REGISTER, XMM1, XMM2, XMM3, XMM4, XMM5, XMM6, XMM7,
};

/* In hardware order, so `^ 1` inverts. The last two test the parity flag as well. */
typedef enum Condition {
    CC_O, CC_NO, CC_B, CC_AE, CC_E, CC_NE, CC_BE, CC_A,
    CC_S, CC_NS, CC_P, CC_NP, CC_L, CC_GE, CC_LE, CC_G,
    CC_FLOAT_E, CC_FLOAT_NE,
} Condition;
/* clang-format on */

enum {
    X86_REG_RM = MIR_FIRST_TARGET_OPCODE, /* reg is the first operand and r/m the last */
    X86_RM_REG,                           /* r/m is the first operand and reg the last */
    X86_ON_FIRST,                         /* reg extends the opcode; r/m is the first operand */
    X86_ON_LAST,                          /* likewise, the last */
    X86_COMPARE,      /* X86_REG_RM or, with a digit, X86_ON_LAST, that writes only the flags */
    X86_CLEARED,      /* X86_REG_RM after zeroing the def, which it would otherwise wait for */
    X86_VEX,          /* def, the VEX source if it has one, the mask of a blend, r/m */
    X86_FUSED,        /* tied def, the addend, one factor, r/m for the other */
    X86_ADD,          /* def, use, and a use or the immediate: add, or lea to another register */
    X86_BSWAP,        /* tied def, use */
    X86_DIVIDE,       /* X86_ON_LAST after extending rax into rdx */
    X86_SET,          /* def, and for a float condition a temporary: 1 if `condition` holds, or 0 */
    X86_CMOV,         /* tied def, its value if `condition` fails, its value if it holds */
    X86_FLOAT_SELECT, /* the same in a vector register */
    X86_BRANCH,
    X86_ALLOCATE,      /* early def, size */
    X86_STACK_SAVE,    /* def */
    X86_STACK_RESTORE, /* use */
    X86_THREAD_LOCAL,  /* def: the address of object symbol `id`; `variant` if it is local exec */
    X86_STACK_GUARD,   /* def */
    X86_COPY_BYTES,    /* rep movsb */
    X86_LOCKED,        /* X86_REG_RM at an address, with a lock prefix */
};

/* The opcode byte, and above it these fields. */
typedef uint32_t Encoding;
enum {
    MAP_0F = 1 << 8,
    MAP_0F38 = 2 << 8,
    MAP_0F3A = 3 << 8,
    PREFIX_66 = 1 << 10,
    PREFIX_F3 = 2 << 10,
    PREFIX_F2 = 3 << 10,
    DIGIT_SHIFT = 12, /* three bits: the opcode's extension */
    HAS_DIGIT = 1 << 15,
    SIZED = 1 << 16,       /* `size` 2 adds an operand-size prefix, and 8 adds REX.W */
    BYTE_FORM = 1 << 17,   /* `size` 1 clears the opcode's low bit */
    BYTE_SOURCE = 1 << 18, /* r/m is a byte whatever the size */
    IMMEDIATE_8 = 1 << 19,
    IMMEDIATE = 1 << 20, /* of `size` bytes, up to 4 */
    SHORTENS = 1 << 21,  /* opcode + 2 takes a sign-extended byte instead */
    ALWAYS_W = 1 << 22,
    ANY_SIZE = SIZED | BYTE_FORM,
};

#define DIGIT(n) (HAS_DIGIT | (n) << DIGIT_SHIFT)
#define PACKED(opcode) (PREFIX_66 | MAP_0F | (opcode))
#define PACKED_38(opcode) (PREFIX_66 | MAP_0F38 | (opcode))
#define PACKED_3A(opcode) (PREFIX_66 | MAP_0F3A | IMMEDIATE_8 | (opcode))

/* The eight classic operations differ only in a number, in each of their three forms. */
typedef enum Alu { ALU_ADD, ALU_OR, ALU_ADC, ALU_SBB, ALU_AND, ALU_SUB, ALU_XOR, ALU_CMP } Alu;
#define ALU_TO_REG(alu) (ANY_SIZE | (Encoding)(alu) << 3 | 3)
#define ALU_TO_RM(alu) (ANY_SIZE | (Encoding)(alu) << 3 | 1)
#define ALU_IMMEDIATE(alu) (ANY_SIZE | IMMEDIATE | SHORTENS | DIGIT((Encoding)(alu)) | 0x81)

typedef enum Shift { SHIFT_ROL, SHIFT_ROR, SHIFT_SHL = 4, SHIFT_SHR, SHIFT_SAR = 7 } Shift;
#define SHIFT_BY_IMMEDIATE(shift) (ANY_SIZE | IMMEDIATE_8 | DIGIT((Encoding)(shift)) | 0xc1)
#define SHIFT_BY_CL(shift) (ANY_SIZE | DIGIT((Encoding)(shift)) | 0xd3)

enum {
    BSF = SIZED | MAP_0F | 0xbc,
    BSR = SIZED | MAP_0F | 0xbd,
    BT = SIZED | MAP_0F | 0xa3,
    BT_IMMEDIATE = SIZED | MAP_0F | IMMEDIATE_8 | DIGIT(4) | 0xba,
    BTC = SIZED | MAP_0F | 0xbb,
    BTR = SIZED | MAP_0F | 0xb3,
    BTS = SIZED | MAP_0F | 0xab,
    CALL_INDIRECT = DIGIT(2) | 0xff,
    CMOV = SIZED | MAP_0F | 0x40, /* plus the condition */
    DEC = SIZED | DIGIT(1) | 0xff,
    DIV = ANY_SIZE | DIGIT(6) | 0xf7,
    IDIV = ANY_SIZE | DIGIT(7) | 0xf7,
    IMUL = SIZED | MAP_0F | 0xaf,
    IMUL_IMMEDIATE = SIZED | IMMEDIATE | SHORTENS | 0x69,
    IMUL_WIDE = ANY_SIZE | DIGIT(5) | 0xf7,
    INC = SIZED | DIGIT(0) | 0xff,
    JMP_INDIRECT = DIGIT(4) | 0xff,
    LEA = SIZED | 0x8d,
    LZCNT = SIZED | PREFIX_F3 | MAP_0F | 0xbd,
    MOV_IMMEDIATE = ANY_SIZE | IMMEDIATE | DIGIT(0) | 0xc7,
    MOV_TO_REG = ANY_SIZE | 0x8b,
    MOV_TO_RM = ANY_SIZE | 0x89,
    MOVSX_8 = SIZED | BYTE_SOURCE | MAP_0F | 0xbe,
    MOVSX_16 = SIZED | MAP_0F | 0xbf,
    MOVSX_32 = SIZED | 0x63,
    MOVZX_8 = BYTE_SOURCE | MAP_0F | 0xb6,
    MOVZX_16 = MAP_0F | 0xb7,
    MUL_WIDE = ANY_SIZE | DIGIT(4) | 0xf7,
    NEG = ANY_SIZE | DIGIT(3) | 0xf7,
    NOT = ANY_SIZE | DIGIT(2) | 0xf7,
    PREFETCH = MAP_0F | 0x18, /* the digit says how near */
    POPCNT = SIZED | PREFIX_F3 | MAP_0F | 0xb8,
    SETCC = BYTE_SOURCE | MAP_0F | DIGIT(0) | 0x90, /* plus the condition */
    TEST = ANY_SIZE | 0x85,
    TEST_IMMEDIATE = ANY_SIZE | IMMEDIATE | DIGIT(0) | 0xf7,
    TZCNT = SIZED | PREFIX_F3 | MAP_0F | 0xbc,

    /* For X86_VEX. */
    ANDN = SIZED | MAP_0F38 | 0xf2,
    RORX = SIZED | PREFIX_F2 | MAP_0F3A | IMMEDIATE_8 | 0xf0,
    SARX = SIZED | PREFIX_F3 | MAP_0F38 | 0xf7,
    SHLX = SIZED | PREFIX_66 | MAP_0F38 | 0xf7,
    SHRX = SIZED | PREFIX_F2 | MAP_0F38 | 0xf7,

    VBLENDVB = PACKED_3A(0x4c),
    VFMADD231 = PACKED_38(0xb8), /* plus 1 for a scalar, and ALWAYS_W for doubles */

    /* These take a prefix that says float or double, scalar or packed. */
    FLOAT_ADD = MAP_0F | 0x58,
    FLOAT_COMPARE = MAP_0F | IMMEDIATE_8 | 0xc2,
    FLOAT_CONVERT = MAP_0F | 0x5a,
    FLOAT_DIV = MAP_0F | 0x5e,
    FLOAT_FROM_INTEGER = SIZED | MAP_0F | 0x2a,
    FLOAT_LOAD = MAP_0F | 0x10,
    FLOAT_MAX = MAP_0F | 0x5f,
    FLOAT_MIN = MAP_0F | 0x5d,
    FLOAT_MUL = MAP_0F | 0x59,
    FLOAT_SQRT = MAP_0F | 0x51,
    FLOAT_STORE = MAP_0F | 0x11,
    FLOAT_SUB = MAP_0F | 0x5c,
    FLOAT_TO_INTEGER = SIZED | MAP_0F | 0x2c,

    ANDNPS = MAP_0F | 0x55,
    ANDPS = MAP_0F | 0x54,
    MOVAPS = MAP_0F | 0x28,
    MOVD_FROM_VECTOR = SIZED | PACKED(0x7e),
    MOVD_TO_VECTOR = SIZED | PACKED(0x6e),
    ORPS = MAP_0F | 0x56,
    PCMPEQD = PACKED(0x76),
    UCOMISS = MAP_0F | 0x2e,
    XORPS = MAP_0F | 0x57,
};

/* The register save area of a variadic function. */
enum { SAVED_INTEGERS_SIZE = 6 * 8, SAVE_AREA_SIZE = SAVED_INTEGERS_SIZE + 8 * 16 };

static inline bool fits_int8(int64_t n)
{
    return n >= INT8_MIN && n <= INT8_MAX;
}

static inline bool fits_int32(int64_t n)
{
    return n >= INT32_MIN && n <= INT32_MAX;
}

static inline bool x86_has_avx(const MirFunc *mir)
{
    return mir->requests.features & CPU_X86_AVX2;
}

/* With AVX every such instruction gets a VEX prefix, since mixing the two forms is slow. */
bool x86_is_sse(Encoding encoding);
/* Whether its VEX form has a source apart from r/m, when that is a register. */
bool x86_has_vex_source(Encoding encoding);

/* The hooks of target_x86_64. */
void x86_shorten_sums(Func *f);
void x86_double_vectors(Func *f, IdMap *doubled, Arena *arena);
bool x86_selects(Func *f, Value v, uint32_t features);
void x86_select(Selector *s, Value v);
void x86_select_branch(Selector *s, Value condition);
Vreg x86_select_extended(Selector *s, Value v, bool is_signed);
void x86_select_argument_copy(Selector *s, Vreg source, uint32_t offset, uint32_t size);
bool x86_zeroes_upper_half(const Func *f, Value v);
void x86_emit_prologue(Emitter *e);
void x86_emit_epilogue(Emitter *e);
void x86_emit_landing_pad(Emitter *e, bool is_entry);
void x86_emit(Emitter *e, const MirInst *inst);
void x86_emit_move(Emitter *e, Register to, Register from);
void x86_emit_spill(Emitter *e, uint32_t offset, Register from, uint32_t size);
void x86_emit_reload(Emitter *e, Register to, uint32_t offset, uint32_t size);
void x86_emit_constant(Emitter *e, Register to, const MirConstant *constant, bool keep_flags);
uint32_t x86_branch_size(const Emitter *e, Branch branch, int64_t distance);
void x86_write_branch(const Emitter *e, uint8_t *out, Branch branch, int64_t distance,
                      uint32_t size);
void x86_write_padding(uint8_t *out, uint32_t size);

#endif
