/* Rewrites a function, IR to IR, until a target can select every instruction in it.
 *
 * TYPES. Every value that is left has a legal type: i1, i8, i16, i32, i64, float, double, ptr, or
 * a 128-bit vector of i8, i16, i32, i64, float or double. The exceptions are the bundles below.
 * Nothing is promised about a register's bits above a narrow integer. Operands may be undef or
 * poison, which a target may read as anything. The flags that are left are still true.
 *
 * BUNDLES. An argument, a call or an overflow operation may have any other type. Its only users
 * are then OP_PARTs, at most one for each part that legal_parts lists, which directly follow it
 * (for arguments, they open the entry block). Likewise a call's argument or a ret's operand of
 * another type is an OP_JOIN of all its parts, directly before its only user and the user's other
 * joins. So positions and attributes stay as they were, and a calling convention sees both the
 * parts and the type that they came from. As in LLVM, each part takes the next register of its
 * class, except that some types (i128; arrays on AArch64) go wholly in registers or wholly on
 * the stack. An odd width with signext or zeroext is already extended to its part; extending an
 * i1, i8 or i16 is the target's job, and so is byval.
 *
 * A result with more parts than the target has registers for goes through memory. The call gains
 * a first argument with sret and returns void. The function starts with OP_RESULT_ADDRESS, which
 * arrives as a first parameter with sret would, and each of its rets returns that pointer.
 *
 * REQUIRED OPERATIONS. A target must select these, and is not asked:
 *   any legal type  phi, freeze, call, ret, select on an i1, constants; load and store at any
 *                   alignment (not of i1); bitcast between two scalars or between two vectors
 *   any integer     and, or, xor, trunc, zext, sext
 *   i32, i64        add, sub, mul, the four divisions, the three shifts, icmp, switch
 *   i64             OP_UMULH, OP_SMULH, ptrtoint, inttoptr
 *   ptr             icmp; getelementptr with indices of i8 to i64; alloca with a constant or i64
 *                   count; stacksave, stackrestore, va_start, prefetch;
 *                   threadlocal.address (see below)
 *   float, double   fadd, fsub, fmul, fdiv, fneg, fabs, sqrt, fcmp (but true and false), fpext,
 *                   fptrunc, sitofp from and fptosi to i32 and i64
 *   vectors         and, or, xor (integer lanes); extractelement and insertelement at a constant
 *                   lane that exists; OP_SPLAT; shufflevector within one type. A constant's
 *                   lanes are numbers, undef or poison.
 *   atomics         fence; OP_COMPARE_SWAP; aligned loads and stores of i8 to i64 that acquire or
 *                   release. Weaker ones become volatile, and an atomicrmw is offered.
 *   control         br, unreachable, trap
 *
 * OTHER OPERATIONS are offered to LegalTarget.selects, with legal types, and stay only if it says
 * yes. Otherwise they are computed in a wider type, from simpler operations, lane by lane or by
 * the C library, and each new instruction is offered in its turn. So a target that always says no
 * is correct. Worth accepting: i8 and i16 arithmetic, icmp and switch; overflow operations on i32
 * and i64; ctlz, cttz, ctpop, bswap; fshl and fshr (at least as rotations); rounding; unsigned
 * conversions; vector arithmetic, shifts (the count may be a constant or an OP_SPLAT), casts that
 * keep the lane size, reductions; and the vector operations below. Offered too, and otherwise
 * dropped: expect and the lifetime markers. A vector icmp, fcmp, or select on a vector never
 * remains, nor do memcpy and its kin, extractvalue, insertvalue, guards or assumptions. Division
 * by a constant becomes multiplication.
 *
 * THE OPERATIONS OF SHAPE_LOWERED. A mask is an integer vector whose lanes are 0 or -1.
 *   OP_PART            bundle -> its part number `aux`
 *   OP_JOIN            parts... -> bundle
 *   OP_RESULT_ADDRESS  -> ptr
 *   OP_UMULH, OP_SMULH i64, i64 -> the high half of the 128-bit product
 *   OP_UDIV_WIDE       high, low, divisor -> the i64 quotient; high is below the divisor
 *   OP_SPLAT           scalar -> vector
 *   OP_COMPARE_MASK    vector, vector -> mask with as many lanes; has an icmp or fcmp predicate.
 *                      When one is refused, its swapped, inverted and signed forms are tried.
 *   OP_BLEND           mask, vector, vector -> the first vector's lanes where the mask is set
 *   OP_WIDEN_LOW, OP_WIDEN_HIGH  vector -> that half of its lanes, at twice the size, converted
 *                      by the cast `aux`: zext, sext, fpext or sitofp (i32 to double)
 *   OP_NARROW          low, high -> all their lanes at half the size, converted by the cast `aux`:
 *                      trunc, fptrunc or fptosi (double to i32). With FLAG_NSW, as for masks,
 *                      signed saturation gives the same result.
 *   OP_COMPARE_SWAP    address, expected, new -> the old value; `aux` is as in a cmpxchg. For an
 *                      i128 each of the three values is two words, and the result a bundle.
 *   OP_X87             perhaps an address; `aux` is the opcode byte, then its digit or second byte.
 *                      A call or ret whose result is on the x87's stack has none of its own.
 *   OP_INSTRUCTION     row `aux` of assembly.def, on i64s by ascending register -> a bundle of
 *                      them, or void. The empty one may instead have one operand of any type.
 * An OP_SIMD that is left is the target's own and has an encoding, and a frameaddress has depth 0.
 * A vector of 4 or 8 bytes is loaded as a float or double and inserted into lane 0 of poison,
 * which should cost nothing; it is stored by extracting lane 0.
 *
 * SIDE EXITS. A deoptimize, or a guard's failing side (successor 1 of a new branch), stores the
 * snapshot as 64-bit words of zero-extended bits and returns the answer of
 *     uint64_t assay_side_exit(uint32_t exit, const uint64_t *snapshot, uint32_t count);
 * That call has ATTR_COLD, which is how block layout can tell. */
#ifndef ASSAY_BACKEND_LEGALIZE_H
#define ASSAY_BACKEND_LEGALIZE_H

#include "optimizer/ir/func.h"

#define SIDE_EXIT_SYMBOL "assay_side_exit"

/* A value with more parts than this is refused. */
enum { MAX_PARTS = 4096 };

typedef struct LegalTarget {
    /* `features` is the field below. Must not change the function, beyond making constants. */
    bool (*selects)(Func *f, Value v, uint32_t features);
    uint32_t features;
    Architecture architecture;
    uint8_t integer_results; /* registers for a result's parts */
    uint8_t float_results;   /* the same for floats and vectors */
    uint8_t va_list_size;
    /* If set, a thread-local symbol is only ever the operand of threadlocal.address. If not, as
     * in a JIT, it is an ordinary symbol and that operation is gone. */
    bool thread_locals;
} LegalTarget;

bool derived_type_is_legal(const Module *m, Type t);

static inline bool type_is_legal(const Module *m, Type t)
{
    static const bool legal_scalars[TYPE_FIRST_DERIVED] = {
        [TYPE_I1] = true,  [TYPE_I8] = true,    [TYPE_I16] = true,    [TYPE_I32] = true,
        [TYPE_I64] = true, [TYPE_FLOAT] = true, [TYPE_DOUBLE] = true, [TYPE_PTR] = true};
    return t < TYPE_FIRST_DERIVED ? legal_scalars[t] : derived_type_is_legal(m, t);
}

/* Appends the legal types of the parts of `t`, which has at most MAX_PARTS:
 *   - a legal type is its own only part, and void has none;
 *   - another integer has the next legal width or, above 64 bits, i64s from the lowest up;
 *   - an x86_fp80 has those of an i80, and an fp128 is a <2 x i64>;
 *   - a struct or array has the parts of its members, in order;
 *   - a vector fills as many 128-bit vectors as it needs, from lane 0 of the first. Lanes of i1
 *     are masks, as wide as fills one vector (8 to 64 bits). With lanes that no legal vector has,
 *     or only one lane, it has the parts of its lanes. */
void legal_parts(Module *m, Type t, Arena *arena, IdList *parts);

/* Changes `f` in place, so give it a clone. Unreachable blocks are removed; ids are left with
 * gaps, and blocks in no particular order. The module may gain types, attributes and declarations
 * of library functions. Fails on a value past MAX_PARTS, or on what the target cannot do. */
bool legalize(Func *f, const LegalTarget *target, Diagnostic *error);

#endif
