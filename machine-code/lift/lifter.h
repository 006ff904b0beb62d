/* What a target's lifter is written with. It says what one instruction does to the registers, the
 * flags and memory. Control flow, the frame, calls and relocated addresses are the shared part's.
 *
 * Every value is a scalar integer, except between lift_as_float and lift_as_bits, and its Type is
 * its width. None may ever be poison: mask shift counts, and guard what may be out of range with
 * lift_select. Take values apart and put them together with lift_part and lift_join, not with
 * shifts and masks, because phis are cut along those. What nothing uses costs the proof nothing.
 *
 * No function here fails. After lift_give_up they go on giving junk. */
#ifndef ASSAY_MACHINE_CODE_LIFTER_H
#define ASSAY_MACHINE_CODE_LIFTER_H

#include "machine-code/abi.h"
#include "optimizer/backend/object.h"
#include "optimizer/ir/builder.h"

#include <capstone.h>

typedef struct Lifter Lifter;

/* One for each target. False if it does not know the instruction, which has Capstone's details. */
bool lift_x86_64(Lifter *l, const cs_insn *instruction);
/* Capstone skips a size or repeat prefix that it has no use for, where a processor may fault. */
bool x86_has_stray_prefix(csh capstone, const cs_insn *instruction);
bool lift_aarch64(Lifter *l, const cs_insn *instruction);

/* Keeps the first reason. */
void lift_give_up(Lifter *l, const char *format, ...) PRINTF_LIKE(2, 3);
/* The proof must show that `holds` is true here. `failure` is like "may divide by zero". */
void lift_require(Lifter *l, Value holds, const char *failure);

/* Values (values.c) */

/* For any other operation. It folds nothing. */
Builder *lift_builder(Lifter *l);
uint32_t lift_width(const Lifter *l, Value x);
Value lift_constant(Lifter *l, Type t, uint64_t bits);
bool lift_is_constant(const Lifter *l, Value x, uint64_t *bits);
/* Any bits at all: for what the manual leaves undefined. */
Value lift_junk(Lifter *l, Type t);

Value lift_unary(Lifter *l, Op op, Value x);
Value lift_binary(Lifter *l, Op op, Value x, Value y);
Value lift_not(Lifter *l, Value x);
Value lift_shift(Lifter *l, Op op, Value x, uint32_t count); /* by any count */
Value lift_compare(Lifter *l, Predicate predicate, Value x, Value y);
Value lift_select(Lifter *l, Value condition, Value if_true, Value if_false);
/* The flag of OP_SADD_OVERFLOW or one of its kin. */
Value lift_overflows(Lifter *l, Op op, Value x, Value y);

Value lift_part(Lifter *l, Value x, uint32_t low, uint32_t bits);
Value lift_join(Lifter *l, Value high, Value low);
Value lift_insert(Lifter *l, Value whole, uint32_t low, Value part);
/* Extends or truncates. */
Value lift_resize(Lifter *l, Value x, Type t, bool is_signed);
Value lift_sign(Lifter *l, Value x);
/* `x`, read as signed, brought into the range of the narrower `t`. */
Value lift_saturate(Lifter *l, Value x, Type t, bool is_signed);

Value lift_as_float(Lifter *l, Value bits); /* of 32 or 64 */
Value lift_as_bits(Lifter *l, Value real);

/* Registers (values.c) */

/* All 64 bits. The stack pointer is one of them: see abi.h. */
Value lift_integer(Lifter *l, uint32_t number);
void lift_set_integer(Lifter *l, uint32_t number, Value x);

typedef struct VectorValue {
    Value halves[2]; /* the low one first */
} VectorValue;

VectorValue *lift_vector(Lifter *l, uint32_t number);
Value lift_lane(Lifter *l, VectorValue vector, Type lane, uint32_t index);
VectorValue lift_with_lane(Lifter *l, VectorValue vector, uint32_t index, Value lane);
/* Zeros follow the last lane. */
VectorValue lift_from_lanes(Lifter *l, const Value *lanes, uint32_t count);

/* The last three of these follow from the first four. They are kept so that a condition after a
 * comparison is that very comparison. */
typedef enum Condition {
    IS_ZERO,
    IS_NEGATIVE,
    IS_BELOW, /* x86's carry, and the opposite of AArch64's */
    IS_OVERFLOW,
    IS_PARITY_EVEN, /* on x86 */
    IS_BELOW_OR_ZERO,
    IS_LESS,
    IS_LESS_OR_ZERO,
    CONDITION_COUNT
} Condition;

typedef struct Conditions {
    Value of[CONDITION_COUNT];
} Conditions;

Conditions *lift_conditions(Lifter *l);
/* These give junk for the parity. */
Conditions conditions_from(Lifter *l, Value zero, Value negative, Value below, Value overflow);
Conditions conditions_of_subtraction(Lifter *l, Value x, Value y);
/* Nothing overflows. */
Conditions conditions_of_logic(Lifter *l, Value result, bool is_below);
Conditions conditions_select(Lifter *l, Value condition, Conditions if_true, Conditions if_false);

/* Addresses (places.c) */

/* The relocation that starts `position` bytes into the instruction, or NULL. An instruction with a
 * relocation that is never taken is refused. */
const Relocation *lift_take_relocation(Lifter *l, uint32_t position);
/* The address `distance` bytes from the instruction's start. */
Value lift_code_address(Lifter *l, int64_t distance);
/* S + A + `extra`, or G + A + `extra` for the kinds that name a slot: see object.h. */
Value lift_relocated(Lifter *l, const Relocation *relocation, int64_t extra);
/* For AArch64: what adrp gives, and that with a relocation's low 12 bits added. */
Value lift_page(Lifter *l, const Relocation *relocation);
Value lift_within_page(Lifter *l, Value page, const Relocation *relocation);

/* Memory (frame.c) */

/* Of 8 to 64 bits. Nothing may be stored below the stack pointer, so a push moves that first. */
Value lift_load(Lifter *l, Type t, Value address);
void lift_store(Lifter *l, Value address, Value x);
VectorValue lift_load_vector(Lifter *l, Value address);
void lift_store_vector(Lifter *l, Value address, VectorValue vector);
/* As memcpy, memmove or memset: `op` says which, and for the last `from` is a byte. */
void lift_bulk(Lifter *l, Op op, Value to, Value from, Value length);
/* The instruction faults otherwise. */
void lift_require_aligned(Lifter *l, Value address, uint32_t align);

/* Control (flow.c and calls.c). Each comes last in its instruction. */

/* To a label, through a table, or to another function. */
void lift_jump(Lifter *l, Value target);
void lift_branch(Lifter *l, Value condition, Value target);
/* With the stack pointer as it is before the instruction. It sees to the return address. */
void lift_call(Lifter *l, Value target);
/* With the stack pointer as it is after the instruction. */
void lift_return(Lifter *l, Value address);
void lift_trap(Lifter *l);

#endif
