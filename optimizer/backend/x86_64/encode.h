/* The bytes of one x86-64 instruction. */
#ifndef ASSAY_BACKEND_X86_64_ENCODE_H
#define ASSAY_BACKEND_X86_64_ENCODE_H

#include "optimizer/backend/emit.h"
#include "optimizer/backend/x86_64/x86.h"

typedef enum RmKind { RM_REGISTER, RM_MEMORY, RM_SYMBOL } RmKind;

/* A register, base + (index << shift) + offset, or a symbol reached from the PC. */
typedef struct Rm {
    uint8_t kind;
    Register base;
    Register index; /* or NO_REGISTER; never RSP */
    uint8_t shift;
    int32_t offset;
    ObjectSymbolId symbol;
    RelocationKind relocation;
} Rm;

static inline Rm rm_register(Register r)
{
    return (Rm){RM_REGISTER, r, NO_REGISTER};
}

static inline Rm rm_memory(Register base, int32_t offset)
{
    return (Rm){RM_MEMORY, base, NO_REGISTER, 0, offset};
}

static inline Rm rm_symbol(RelocationKind relocation, ObjectSymbolId symbol, int32_t offset)
{
    return (Rm){RM_SYMBOL, 0, NO_REGISTER, 0, offset, symbol, relocation};
}

/* `reg` is ignored if the encoding has a digit, and `immediate` if it has none. */
void x86_encode(Emitter *e, Encoding encoding, uint32_t size, Register reg, Rm rm,
                int64_t immediate);
/* `source` is NO_REGISTER for an instruction with two operands. A `size` of 32 is a ymm. */
void x86_encode_vex(Emitter *e, Encoding encoding, uint32_t size, Register reg, Register source,
                    Rm rm, int64_t immediate);
/* An instruction with the register in its opcode's low bits. */
void x86_encode_short(Emitter *e, Encoding encoding, uint32_t size, Register r);
/* The low `count` bytes of `bits`, lowest first. */
void x86_encode_bytes(Emitter *e, uint64_t bits, uint32_t count);

#endif
