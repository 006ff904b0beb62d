/* Where the System V x86-64 ABI and AAPCS64 put the arguments and the result of a call.
 *
 * This is the checker's own reading of the two documents, and shares nothing with the back ends.
 * It covers the IR types that clang lowers C to, and integers of any width up to 64 bits. How any
 * other type is passed is each compiler's private choice, so such a signature has no layout.
 * Every bit that no part covers is open, and may hold anything. */
#ifndef ASSAY_MACHINE_CODE_ABI_H
#define ASSAY_MACHINE_CODE_ABI_H

#include "optimizer/ir/func.h"

/* Registers go by their numbers in the instruction encodings. */
enum { X86_RAX, X86_RCX, X86_RDX, X86_RBX, X86_RSP, X86_RBP, X86_RSI, X86_RDI };
enum { A64_RESULT_ADDRESS = 8, A64_LINK = 30, A64_SP = 31 };
enum { MAX_REGISTERS = 32, VECTOR_ARGUMENTS = 8, ABI_STACK_ALIGN = 16 };

typedef struct Abi {
    Architecture architecture;
    uint32_t register_count; /* of each class */
    uint32_t stack_pointer;
    uint32_t integer_argument_count;
    uint8_t integer_arguments[8];
    uint8_t integer_results[2];
    uint32_t preserved_integers;  /* a bit for each register; not the stack pointer */
    uint32_t preserved_vectors;   /* their low 64 bits */
    uint32_t return_address_size; /* on the stack */
    uint32_t red_zone;            /* bytes below the stack pointer that only a call overwrites */
} Abi;

const Abi *abi_of(Architecture architecture);
/* "rbx", "x19" */
const char *abi_integer_name(const Abi *abi, uint32_t number);

typedef enum AbiHome { HOME_INTEGER, HOME_VECTOR, HOME_STACK } AbiHome;

/* What one register or stack slot holds, from its bit 0 up: a scalar, half of an i128, the lanes of
 * a vector, or the copy of a byval argument. */
typedef struct AbiPart {
    AbiHome home;
    uint32_t at;       /* the register, or the offset from the first stack argument */
    uint32_t argument; /* 0 in a result */
    uint32_t scalar;   /* where it starts, among the flattened scalars of its value */
    uint32_t lanes;
    Type type;      /* of each lane */
    uint32_t shift; /* 64 for the high half of an i128 */
    uint32_t bits;
    uint32_t extended_bits; /* the giver extends it to this many, which is `bits` or more */
    bool is_signed;
    uint64_t copied_bytes; /* of byval; `bits` is then 0 */
} AbiPart;

typedef VEC(AbiPart) AbiParts;

typedef struct AbiLayout {
    AbiParts arguments;
    AbiParts result;
    uint64_t stack_bytes;
    uint64_t stack_align;
    uint32_t vectors_used;
    bool announces_vectors;    /* `al` holds at least `vectors_used`, and at most 8 */
    uint32_t returned_address; /* the argument, plus one, that rax must hold at the return; or 0 */
} AbiLayout;

/* A call's or a function's types and attributes. */
typedef struct AbiSignature {
    const Module *module;
    Type function;
    const AttrList *declared;
    const AttrList *site; /* or NULL */
    const Type *variadic; /* the types of the arguments past the fixed ones */
    uint32_t variadic_count;
} AbiSignature;

AbiSignature abi_function_signature(const Module *m, SymbolId function);
AbiSignature abi_call_signature(Arena *arena, const Func *f, Value call);

/* Returns NULL, or else what the ABI does not define ("a vector that fills no register"). */
const char *abi_layout(Arena *arena, const Abi *abi, const AbiSignature *signature,
                       AbiLayout *layout);

#endif
