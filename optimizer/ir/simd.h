/* The intrinsics of one target's vector unit (simd.def), which are all OP_SIMD.
 *
 * Each is defined by a recipe, which gives every lane of its result from scalar operations. The
 * interpreter, the formulas and the other target all follow that. Its own target runs the real
 * instruction, so a differential test holds the recipe against the hardware. */
#ifndef ASSAY_IR_SIMD_H
#define ASSAY_IR_SIMD_H

#include "optimizer/ir/func.h"

typedef enum SimdRecipe {
    RECIPE_LANEWISE,         /* `op` on each lane; any further lanes are zero */
    RECIPE_PAIRWISE,         /* `op` on neighbouring lanes of the joined operands */
    RECIPE_ACROSS,           /* the reduction `op`, as a tree */
    RECIPE_DISTANCE,         /* |x - y| */
    RECIPE_SUMMED_DISTANCES, /* over each 8 bytes */
    RECIPE_AVERAGE,
    RECIPE_LONG_PRODUCT,
    RECIPE_HIGH_PRODUCT,
    RECIPE_PAIRED_PRODUCTS, /* the second factors are signed */
    RECIPE_NARROW,          /* the joined operands, shifted right first if there is an `op` */
    RECIPE_SHIFT,           /* by one count, which may be too large */
    RECIPE_SIGNED_SHIFT,    /* left by each lane's low byte, or right if that is negative */
    RECIPE_SHIFT_INSERT,    /* the second, shifted by `op`, over the first */
    RECIPE_LOOKUP,          /* an index out of range gives 0; if SIGNED, only a negative one */
    RECIPE_SIGN_BITS,
    RECIPE_PICK,       /* the first if it is less (or more), and otherwise the second */
    RECIPE_COMPARE,    /* all ones or zero */
    RECIPE_TO_INTEGER, /* the least integer if it does not fit */
} SimdRecipe;

typedef uint8_t SimdTraits;
enum {
    SIMD_SIGNED = 1 << 0,
    SIMD_ROUNDS = 1 << 1,
    SIMD_SATURATES = 1 << 2,
    SIMD_TO_UNSIGNED = 1 << 3, /* from signed */
    SIMD_DOUBLES = 1 << 4,     /* a product, or the width of a sum */
    SIMD_LOW_LANE = 1 << 5,    /* the others are the first operand's */
};

/* A signature is the result, a colon and the operands, each a letter. T is the first operand's
 * type: a vector of 128 bits, or for NEON of 64.
 *
 *   L  lanes twice as wide     P  and half as many     I  integers as wide
 *   N  lanes half as wide      K  and twice as many    B  8 or 16 bytes
 *   D  <4 x i32>               Q  <2 x i64>            F  <4 x float>
 *   e  a lane, or an i32       w  a lane twice as wide, or an i32        i  i32     l  i64
 *   constants:  p  an SSE predicate     s, r  how far a lane of the result may go left, right */
typedef struct SimdIntrinsic {
    const char *name; /* without the suffixes of NEON's types */
    Architecture architecture;
    uint8_t lane_types; /* those that T may have */
    const char *signature;
    SimdRecipe recipe;
    Op op;
    SimdTraits traits;
    uint32_t encoding; /* the opcode's bytes, or its word with all fields zero; 0 for none */
} SimdIntrinsic;

extern const SimdIntrinsic simd_intrinsics[];
extern const uint32_t simd_intrinsic_count;

/* An OP_SIMD's `aux` is its row. A back end adds SIMD_IN_HALF if T had 64 bits. */
enum { SIMD_IN_HALF = 1 << 16, MAX_SIMD_LANES = 16 };

static inline const SimdIntrinsic *inst_simd(const Func *f, Value v)
{
    return &simd_intrinsics[inst_at(f, v)->aux % SIMD_IN_HALF];
}

/* NULL if there is none. */
const SimdIntrinsic *simd_named(const char *name, size_t length);
/* The type that a letter of the signature stands for; TYPE_VOID if T does not suit. */
Type simd_type(Module *m, const SimdIntrinsic *simd, char letter, Type first);
bool simd_is_valid(const Func *f, Value v);

/* A lane of an operand (OP_ARG), a constant (OP_CONST), or an operation on earlier steps. */
typedef struct SimdStep {
    Op op;
    Predicate predicate;
    Type type;
    uint32_t count;
    uint32_t operands[3]; /* of an OP_ARG: the operand and the lane */
    WideInt bits;
} SimdStep;

typedef struct SimdSteps {
    VEC(SimdStep) steps;
    uint32_t lanes[MAX_SIMD_LANES]; /* the step that gives each */
} SimdSteps;

SimdSteps simd_steps(const Func *f, Value v, Arena *arena);

#endif
