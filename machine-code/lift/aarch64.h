/* What the families of AArch64 instructions share. Each family is a table with a row for each
 * encoding. Fields are read from the word itself, as the manual numbers them. */
#ifndef ASSAY_MACHINE_CODE_LIFT_AARCH64_H
#define ASSAY_MACHINE_CODE_LIFT_AARCH64_H

#include "machine-code/lift/lifter.h"

typedef struct ArmInstruction ArmInstruction;

/* Takes and gives bits. `old` is the destination's lane. */
typedef Value LaneOperation(ArmInstruction *a, Value x, Value y, Value old);

#define OPERATION(name) \
    static Value name(ArmInstruction *a, Value x, __attribute__((unused)) Value y, \
                      __attribute__((unused)) Value old)

/* Where the lanes of arm_lanewise come from, and what becomes of the result. */
enum {
    LANES_FLOAT = 1 << 0,   /* bit 22 alone gives the size */
    LANES_SINGLE = 1 << 1,  /* the second operand is zero */
    LANES_ELEMENT = 1 << 2, /* or one lane of a register */
    LANES_LEFT = 1 << 3,    /* or the count of a shift */
    LANES_RIGHT = 1 << 4,
    LANES_PAIRWISE = 1 << 5,
    LANES_LONG = 1 << 6, /* both operands are extended */
    LANES_WIDE = 1 << 7, /* the second is */
    LANES_NARROW = 1 << 8,
    LANES_DOUBLED = 1 << 9, /* two neighbours make one lane */
    LANES_WHOLE = 1 << 10,  /* each half of the register is one */
    LANES_ADD = 1 << 11,    /* to the destination */
    LANES_SUBTRACT = 1 << 12,
};

typedef struct ArmForm {
    const char *pattern; /* from bit 31 down: '.' is either bit, and spaces are skipped */
    void (*lift)(ArmInstruction *a);
    uint32_t how; /* an Op or a Predicate, unless the function says otherwise */
    LaneOperation *operation;
    uint32_t lanes;
} ArmForm;

struct ArmInstruction {
    Lifter *l;
    uint32_t word;
    const ArmForm *form;
    bool is_refused;
};

/* Each ends with a row of zeros. */
extern const ArmForm arm_integer_forms[], arm_memory_forms[], arm_float_forms[],
    arm_float_vector_forms[], arm_vector_forms[], arm_permutation_forms[];

/* The lowest bit of each field that names a register. */
typedef enum RegisterField { RD = 0, RN = 5, RA = 10, RM = 16 } RegisterField;

static inline uint32_t arm_field(const ArmInstruction *a, uint32_t high, uint32_t low)
{
    return a->word >> low & ((2U << (high - low)) - 1);
}

static inline bool arm_bit(const ArmInstruction *a, uint32_t position)
{
    return a->word >> position & 1;
}

static inline uint32_t arm_number(const ArmInstruction *a, RegisterField field)
{
    return arm_field(a, field + 4, field);
}

static inline Type arm_type(const ArmInstruction *a)
{
    return arm_bit(a, 31) ? TYPE_I64 : TYPE_I32;
}

static inline uint32_t arm_vector_bits(const ArmInstruction *a)
{
    return arm_bit(a, 30) ? 128 : 64;
}

static inline bool arm_is_unsigned(const ArmInstruction *a)
{
    return arm_bit(a, 29);
}

static inline VectorValue *arm_vector(const ArmInstruction *a, RegisterField field)
{
    return lift_vector(a->l, arm_number(a, field));
}

/* aarch64.c */
int64_t arm_signed_field(const ArmInstruction *a, uint32_t high, uint32_t low);
/* Register 31 is zero, or the stack pointer. A write clears the bits above the value. */
Value arm_read(ArmInstruction *a, RegisterField field, Type t);
Value arm_read_or_sp(ArmInstruction *a, RegisterField field, Type t);
void arm_write(ArmInstruction *a, RegisterField field, Value x);
void arm_write_or_sp(ArmInstruction *a, RegisterField field, Value x);
/* Rm, extended as bits 15 to 13 say. */
Value arm_extended(ArmInstruction *a, Type t, uint32_t shift);
/* Whether the condition in the four bits from `low` up holds. */
Value arm_condition(ArmInstruction *a, uint32_t low);
/* Sets the flags to `compared` if the instruction's condition holds, and else to its constant. */
void arm_compare_if(ArmInstruction *a, Conditions compared);

/* aarch64_vectors.c */
void arm_lanewise(ArmInstruction *a);
void arm_across(ArmInstruction *a);

/* aarch64_floats.c: the bits of the float that an immediate of 8 bits stands for. */
uint64_t arm_float_immediate(uint32_t encoded, Type t);

/* The classes of Advanced SIMD encodings. Each has the scalar forms too. */
#define THREE_SAME(u, size, opcode) "0." u ".1110" size "1....." opcode "1"
#define THREE_DIFFERENT(u, opcode) "0." u ".1110 ..1....." opcode "00"
#define TWO_REGISTERS(u, size, opcode) "0." u ".1110" size "10000" opcode "10"
#define ACROSS_LANES(u, size, opcode) "0." u ".1110" size "11000" opcode "10"
#define BY_IMMEDIATE(u, opcode) "0." u ".11110 ......." opcode "1"
#define BY_ELEMENT(u, size, opcode) "0." u ".1111" size "......" opcode ".0"

#endif
