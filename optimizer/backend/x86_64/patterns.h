/* What the files of the x86-64 selector share. */
#ifndef ASSAY_BACKEND_X86_64_PATTERNS_H
#define ASSAY_BACKEND_X86_64_PATTERNS_H

#include "optimizer/backend/select.h"
#include "optimizer/backend/x86_64/x86.h"

static inline MirInst x86_inst(uint16_t form, Encoding encoding, uint32_t size)
{
    return (MirInst){form, .size = (uint8_t)size, .variant = encoding};
}

static inline MirInst x86_inst_with(uint16_t form, Encoding encoding, uint32_t size,
                                    int64_t immediate)
{
    return (MirInst){form, .size = (uint8_t)size, .variant = encoding, .immediate = immediate};
}

/* Narrow arithmetic is done in 32 bits, which avoids merging with the rest of the register. */
static inline uint32_t x86_working_size(Type t)
{
    return MAX(type_bytes(t), 4);
}

static inline MirOperand x86_tied(Vreg v)
{
    return mir_operand(ROLE_DEF_TIED, v);
}

static inline MirOperand x86_any(Vreg v)
{
    return mir_operand(ROLE_USE_ANY, v);
}

/* select.c */
Address x86_address(Selector *s, Value pointer);
/* A constant that fits a sign-extended 32-bit field. */
bool x86_immediate(const Selector *s, Value v, int64_t *immediate);
/* Whether `v` is a load that an instruction reading `size` bytes can do itself. */
bool x86_folds_load(const Selector *s, Value v, uint32_t size);
/* Emits `inst` with `source` after the other operands as its r/m operand, of which `size` bytes
 * are read: from the address that it is loaded from if possible, or else from wherever it is. */
void x86_emit_from(Selector *s, MirInst inst, Value source, uint32_t size,
                   const MirOperand *operands, uint32_t count);
/* result = x op y, in two-address form. */
void x86_emit_binary(Selector *s, MirInst inst, Vreg result, Value x, Value y, bool commutes);

/* atomics.c */
bool x86_update_is_supported(const Func *f, Value v);
void x86_select_atomic(Selector *s, Value v);

/* intrinsics.c */
void x86_select_intrinsic(Selector *s, Value v);

/* integers.c */
void x86_select_integer(Selector *s, Value v);
/* The classic operation for `op`, if it has one. */
bool x86_alu_for(Op op, Alu *alu);
/* Without any extension or masking that a shift of `bits` bits does not need. */
Value x86_shift_count(const Selector *s, Value count, uint32_t bits);

/* conditions.c */
/* Emits code that sets the flags, and returns the condition under which the i1 `v` is true. */
Condition x86_test(Selector *s, Value v);
/* Sets the flags by x - y. */
void x86_emit_cmp(Selector *s, Value x, Value y);
void x86_emit_set(Selector *s, Vreg result, Condition condition);
void x86_select_compare(Selector *s, Value v);
void x86_select_choice(Selector *s, Value v);
void x86_select_extreme(Selector *s, Value v);
void x86_emit_cmov(Selector *s, Condition condition, uint32_t size, Vreg result, Vreg if_true,
                   Vreg if_false);
Condition x86_overflow_condition(Op op);

/* floats.c: scalar and packed alike. */
bool x86_float_is_supported(Op op);
void x86_select_float(Selector *s, Value v);
/* The prefix that makes a FLOAT_ encoding work on `t`. */
Encoding x86_float_prefix(const Module *m, Type t);
/* The immediate of FLOAT_COMPARE, or -1 if the predicate has none. */
int x86_float_predicate(Predicate predicate);

/* vectors.c */
bool x86_vector_is_supported(const Func *f, Value v, CpuFeatures features);
/* AVX2 has this shift with a count for each lane. */
bool x86_shifts_each_lane(const Func *f, Value v);
void x86_select_vector(Selector *s, Value v);
/* `lane`, of `lane_size` bytes, in every lane. */
Vreg x86_splat_constant(Selector *s, uint64_t lane, uint32_t lane_size);
/* These two return a new register, or `result` if that is not NO_VREG. */
Vreg x86_packed(Selector *s, Vreg result, Encoding encoding, Vreg x, Vreg y, int64_t immediate);
Vreg x86_packed_unary(Selector *s, Vreg result, Encoding encoding, Vreg x, int64_t immediate);

/* resize.c: changing the size of lanes. */
void x86_select_widen(Selector *s, Value v);
void x86_select_narrow(Selector *s, Value v);

/* lanes.c: splat, shuffle, and inserting and extracting a lane or a half. */
void x86_select_lanes(Selector *s, Value v);

enum {
    PSHUFB = PACKED_38(0x00),
    PSHUFD = IMMEDIATE_8 | PACKED(0x70),
    SHUFPS = IMMEDIATE_8 | MAP_0F | 0xc6,
    PAND = PACKED(0xdb),
    POR = PACKED(0xeb),
    PUNPCKLQDQ = PACKED(0x6c),
    /* Selectors for PSHUFD and SHUFPS. */
    UPPER_HALF = 0xee,
    EVEN_DWORDS = 0x88,
};

/* See pairs.c. */
static inline bool x86_is_doubled(const Selector *s, Value v)
{
    return s->mir->doubled.count && idmap_get(&s->mir->doubled, v);
}

static inline uint32_t x86_lane_size(const Func *f, Value v)
{
    return type_bytes(type_scalar(f->module, value_type(f, v)));
}

#endif
