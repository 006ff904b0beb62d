/* A function between encoding and output: pieces of straight-line code, and the branches that leave
 * them. Shared by emit.c and shared_tails.c. */
#ifndef ASSAY_BACKEND_ASSEMBLY_H
#define ASSAY_BACKEND_ASSEMBLY_H

#include "optimizer/backend/emit.h"
#include "optimizer/backend/layout.h"

typedef struct Exit {
    uint32_t target;  /* a node */
    uint32_t skipped; /* bytes at its start */
    uint8_t size;
    bool conditional;
    bool inverted;
} Exit;

typedef struct Piece {
    const MirInst *branch; /* of its conditional exit */
    Span code;
    Span relocations;
    uint32_t unwind_rows_end;
    uint32_t line_rows_end;
    uint32_t address;  /* from the function's start, after any padding */
    uint32_t loop_end; /* if it starts a loop that is worth padding: one past its last piece */
    bool is_fallen_into;
    bool has_fixed_start; /* it is jumped to through a table */
    uint8_t exit_count;
    Exit exits[2];
} Piece;

typedef struct Assembly {
    Emitter e;
    MirFunc *mir;
    SectionId section;
    bool *is_in_table; /* by node, or NULL for none */
    Layout layout;
    Piece *pieces;      /* as in `layout.order` */
    uint32_t *piece_of; /* by node */
    IdList cuts;        /* ascending offsets in the code, at each of which an instruction starts */
} Assembly;

static inline uint32_t node_at(const Assembly *as, uint32_t piece)
{
    return as->layout.order.items[piece] & ~REPEATED_NODE;
}

/* An edge's node starts as the block that it leaves ends. */
static inline uint32_t node_block_number(const MirFunc *mir, uint32_t node)
{
    return node < mir->blocks.count ? node : mir->edges.items[node - mir->blocks.count].from;
}

static inline const MirBlock *node_block(const Assembly *as, uint32_t node)
{
    return &as->mir->blocks.items[node_block_number(as->mir, node)];
}

static inline bool falls_through(const Assembly *as, uint32_t p)
{
    const Piece *piece = &as->pieces[p];
    uint32_t node = node_at(as, p);
    if (piece->exit_count)
        return piece->exits[piece->exit_count - 1].conditional;
    return node >= as->mir->blocks.count || mir_terminator(as->mir, node)->opcode == MIR_JUMP;
}

/* Where pieces end in the same code and go on to the same place, one jumps into the other. */
void share_tails(Assembly *as);

#endif
