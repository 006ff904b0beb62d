/* AArch64 instruction words. One is made by or-ing fields onto a line of instructions.def. */
#ifndef ASSAY_BACKEND_AARCH64_ENCODING_H
#define ASSAY_BACKEND_AARCH64_ENCODING_H

#include "optimizer/support/bits.h"

typedef uint32_t Encoding;

__extension__ enum {
#define INSTRUCTION(name, word, text) A64_##name = word,
#define SIZED_INSTRUCTION(name, word, size, text) A64_##name = word,
#include "optimizer/backend/aarch64/instructions.def"
#undef SIZED_INSTRUCTION
#undef INSTRUCTION
};

/* Bits that turn one instruction into a related one. */
#define A64_WIDE (UINT32_C(1) << 31)      /* on 64-bit registers */
#define A64_SUBTRACT (UINT32_C(1) << 30)  /* of add */
#define A64_SET_FLAGS (UINT32_C(1) << 29) /* of add */
#define A64_OR (UINT32_C(1) << 29)        /* of and; so are the next three */
#define A64_XOR (UINT32_C(2) << 29)
#define A64_TEST (UINT32_C(3) << 29)
#define A64_INVERT_SECOND (UINT32_C(1) << 21)
#define A64_SUBTRACT_PRODUCT (UINT32_C(1) << 15) /* of madd */
#define A64_WIDE_FIELD (UINT32_C(1) << 22)       /* must join A64_WIDE in bfm and extr */
#define A64_DOUBLE (UINT32_C(1) << 22)           /* of a float instruction */
#define A64_UPPER (UINT32_C(1) << 30)            /* on all 128 bits, or on the upper half */
#define A64_INVERT_IMMEDIATE (UINT32_C(1) << 29) /* of movi */
#define A64_NONZERO (UINT32_C(1) << 24)          /* of cbz and tbz */
#define A64_LOAD (UINT32_C(1) << 22)             /* of a store or a pair; so is the next */
#define A64_VECTOR_ACCESS (UINT32_C(1) << 26)
#define A64_LOAD_SIGNED_64 (UINT32_C(2) << 22)
#define A64_LOAD_SIGNED_32 (UINT32_C(3) << 22)
#define A64_ORDERED (UINT32_C(1) << 15) /* an exclusive load acquires, or a store releases */
#define A64_SCALE_INDEX (UINT32_C(1) << 12)

enum { A64_SCRATCH = 16, A64_SCRATCH2 = 17, A64_FP = 29, A64_LR = 30, A64_SP = 31, A64_ZR = 31 };

typedef enum A64Condition {
    A64_EQ,
    A64_NE,
    A64_HS,
    A64_LO,
    A64_MI,
    A64_PL,
    A64_VS,
    A64_VC,
    A64_HI,
    A64_LS,
    A64_GE,
    A64_LT,
    A64_GT,
    A64_LE,
} A64Condition;

typedef enum A64Shift { A64_LSL, A64_LSR, A64_ASR, A64_ROR } A64Shift;

typedef enum A64Extension {
    A64_UXTB,
    A64_UXTH,
    A64_UXTW,
    A64_UXTX,
    A64_SXTB,
    A64_SXTH,
    A64_SXTW,
    A64_SXTX,
} A64Extension;

static inline A64Condition a64_opposite(A64Condition condition)
{
    return condition ^ 1;
}

/* The register fields, by the manual's names: destination, first and second source, addend. */
static inline Encoding a64_d(uint32_t r)
{
    return r % 32;
}

static inline Encoding a64_n(uint32_t r)
{
    return r % 32 << 5;
}

static inline Encoding a64_m(uint32_t r)
{
    return r % 32 << 16;
}

static inline Encoding a64_a(uint32_t r)
{
    return r % 32 << 10;
}

static inline Encoding a64_shifted(A64Shift shift, uint32_t amount)
{
    return (Encoding)shift << 22 | amount << 10;
}

static inline Encoding a64_extended(A64Extension extension, uint32_t shift)
{
    return (Encoding)extension << 13 | shift << 10;
}

static inline Encoding a64_if(A64Condition condition)
{
    return (Encoding)condition << 12;
}

/* The size fields of a load or store of 1 to 16 bytes. */
static inline Encoding a64_access_size(uint32_t bytes)
{
    return bytes == 16 ? UINT32_C(1) << 23 : floor_log2(bytes) << 30;
}

static inline bool a64_fits_scaled(int64_t offset, int64_t size)
{
    return offset >= 0 && offset % size == 0 && offset / size < 4096;
}

static inline bool a64_fits_unscaled(int64_t offset)
{
    return offset >= -256 && offset < 256;
}

static inline Encoding a64_unscaled(int64_t offset)
{
    return (Encoding)(offset & 0x1ff) << 12;
}

/* The size field of a vector instruction on lanes of 1 << `log_bytes` bytes. */
static inline Encoding a64_lanes(uint32_t log_bytes)
{
    return log_bytes << 22;
}

static inline Encoding a64_lane(uint32_t log_bytes, uint32_t lane)
{
    return (2 * lane + 1) << log_bytes << 16;
}

/* A vector shift by a constant: to the left, or to the right if `amount` is negative. */
static inline Encoding a64_by(uint32_t log_bytes, int32_t amount)
{
    return (Encoding)(((amount < 0 ? 16 : 8) << log_bytes) + amount) << 16;
}

/* Each gives the fields that encode a value, or returns false if none do. */
bool a64_add_immediate(uint64_t value, Encoding *fields);
/* `width` is 32 or 64. */
bool a64_logical_immediate(uint64_t value, uint32_t width, Encoding *fields);
bool a64_float_immediate(uint64_t bits, bool is_double, Encoding *fields);
/* A whole movi or mvni, but for its register, that fills both halves of a vector with `bits`. */
bool a64_vector_immediate(uint64_t bits, Encoding *word);

enum { A64_MAX_MOVE_WORDS = 4 };

/* The instructions, but for their register, that build `value`. Returns how many. */
uint32_t a64_move_immediate(uint64_t value, Encoding words[A64_MAX_MOVE_WORDS]);

#endif
