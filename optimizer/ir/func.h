/* A function: a control-flow graph in SSA form, held in flat arrays and named by 32-bit ids.
 *
 * Every value is an Inst. Constants and arguments are in no block. Constants are interned in
 * their function, so equal constants have equal ids.
 *
 * The editing functions keep three things true at all times:
 *   - each argument and instruction knows its uses (constants do not);
 *   - each edge is listed at both ends, and each end knows its index at the other;
 *   - operand i of a phi arrives over predecessor edge i.
 * Two edges may join the same blocks, but as in LLVM a phi then has one value for both.
 *
 * Ids are not reused, and only func_compact changes them. Pointers into the arrays are another
 * matter: making any value, even a constant, may move them all. */
#ifndef ASSAY_IR_FUNC_H
#define ASSAY_IR_FUNC_H

#include "optimizer/ir/module.h"
#include "optimizer/ir/op.h"

#include <string.h>

typedef uint32_t Value;
typedef uint32_t Block;
typedef uint32_t UseId;
enum { NO_VALUE = 0, NO_BLOCK = 0, NO_USE = 0, ENTRY_BLOCK = 1 };

typedef struct Inst {
    uint8_t op;
    uint8_t predicate;
    uint8_t align_log2;
    uint8_t capacity_log2; /* of the operand slots once they have grown, else 0 */
    Flags flags;
    Type type;
    Block block;
    Value prev;
    Value next;
    UseId operands;
    uint32_t operand_count;
    UseId first_use;
    AttrsId attrs; /* of calls, intrinsics and loads */
    uint32_t name; /* see value_name */
    uint32_t line; /* in the text that was read, or 0 */
    union {
        uint64_t bits; /* of OP_CONST: see constant.h */
        uint32_t aux;  /* see Shape; the SymbolId of OP_SYMBOL; the index of OP_ARG */
    };
} Inst;

/* One operand slot, and a link in the list of its value's uses. The `prev` of NO_USE means nothing:
 * editing a list writes to it, which is faster than testing for the list's end. */
typedef struct Use {
    Value value;
    Value user;
    UseId prev;
    UseId next;
} Use;

/* One end of an edge: the block at the other end, and the edge's index in that block's list. */
typedef struct Edge {
    Block block;
    uint32_t index;
} Edge;

typedef struct EdgeList {
    uint32_t start;
    uint32_t count;
    uint32_t capacity;
} EdgeList;

typedef struct BlockInfo {
    Value first; /* phis come first */
    Value last;  /* the terminator */
    EdgeList preds;
    EdgeList succs;
    uint32_t name;
    bool deleted;
} BlockInfo;

struct Func {
    Module *module;
    SymbolId symbol;
    uint32_t parameter_count;
    VEC(Inst) insts; /* `insts.count` sizes an array of facts about values */
    VEC(BlockInfo) blocks;
    VEC(Use) uses;
    VEC(Edge) edges;
    VEC(WideInt) wide_constants;
    IdMap constants;
    Text names;
    uint32_t deleted_count; /* of the ids in `insts` */
    /* Changes whenever a block or an edge does, so that cached analyses can tell. */
    uint32_t cfg_version;
    /* Metadata or a bundle that the reader dropped although it can change the meaning, or NULL.
     * Without it the function is only more defined. */
    const char *unmodelled;
};

/* Functions */

/* Gives `symbol` a new body with its arguments and an empty entry block, freeing any old one. */
Func *func_define(Module *m, SymbolId symbol);
/* The same, but the caller owns it and the symbol is left alone. NO_SYMBOL gives a scratch
 * function without arguments. */
Func *func_new(Module *m, SymbolId symbol);
/* A copy with the same ids, which the caller owns. */
Func *func_clone(const Func *f);
/* Frees what only editing needs. The function may then be read and freed, and nothing else. */
void func_freeze(Func *f);
void func_free(Func *f);
/* Removes unreachable blocks, then renumbers blocks in reverse postorder and values in program
 * order, leaving no gaps. Invalidates every id. */
void func_compact(Func *f);
/* Instructions in blocks; takes linear time. */
uint32_t func_size(const Func *f);

static inline Symbol *func_symbol(const Func *f)
{
    return module_symbol(f->module, f->symbol);
}

static inline Value func_arg(uint32_t index)
{
    return index + 1;
}

Type func_result_type(const Func *f);
const AttrList *func_attrs(const Func *f);

/* Values */

static inline Inst *inst_at(const Func *f, Value v)
{
    return &f->insts.items[v];
}

static inline Op value_op(const Func *f, Value v)
{
    return (Op)f->insts.items[v].op;
}

static inline Type value_type(const Func *f, Value v)
{
    return f->insts.items[v].type;
}

static inline Block value_block(const Func *f, Value v)
{
    return f->insts.items[v].block;
}

static inline bool value_is_constant(const Func *f, Value v)
{
    /* The rows with TRAIT_CONSTANT, listed because that compiles to one comparison. */
    Op op = value_op(f, v);
    return op == OP_CONST || op == OP_UNDEF || op == OP_POISON || op == OP_ZERO ||
           op == OP_AGGREGATE || op == OP_SYMBOL;
}

static inline bool value_is_inst(const Func *f, Value v)
{
    return value_op(f, v) != OP_DELETED && !value_is_constant(f, v) && value_op(f, v) != OP_ARG;
}

static inline bool value_is_inst_or_arg(const Func *f, Value v)
{
    return value_op(f, v) != OP_DELETED && !value_is_constant(f, v);
}

static inline uint32_t operand_count(const Func *f, Value v)
{
    return f->insts.items[v].operand_count;
}

static inline Value operand(const Func *f, Value v, uint32_t index)
{
    return f->uses.items[f->insts.items[v].operands + index].value;
}

/* NO_VALUE past the last. It has no branch, and most instructions have at most two operands, so a
 * sweep that takes those apart from the rest avoids a mispredicted loop on each instruction. */
static inline Value operand_if_any(const Func *f, Value v, uint32_t index)
{
    const Inst *inst = inst_at(f, v);
    return f->uses.items[(inst->operands + index) & -(uint32_t)(index < inst->operand_count)].value;
}

static inline uint64_t inst_align(const Func *f, Value v)
{
    return UINT64_C(1) << f->insts.items[v].align_log2;
}

/* Names are hints for the printer: "" when there is none, and not necessarily unique. */
const char *value_name(const Func *f, Value v);
const char *block_name(const Func *f, Block b);
/* Returns what the `name` fields hold. */
uint32_t func_add_name(Func *f, const char *name, size_t length);

/* Uses */

static inline Value use_user(const Func *f, UseId use)
{
    return f->uses.items[use].user;
}

static inline uint32_t use_index(const Func *f, UseId use)
{
    return use - inst_at(f, use_user(f, use))->operands;
}

static inline bool value_is_used(const Func *f, Value v)
{
    return inst_at(f, v)->first_use != NO_USE;
}

static inline bool value_has_one_use(const Func *f, Value v)
{
    UseId first = inst_at(f, v)->first_use;
    return first != NO_USE && f->uses.items[first].next == NO_USE;
}

/* Fills a slot that is in no list. Only for code that lays out operands itself. */
static inline void use_link(Func *f, UseId id, Value user, Value to)
{
    Inst *used = inst_at(f, to);
    bool listed = (to != NO_VALUE) & !value_is_constant(f, to);
    f->uses.items[id] = (Use){.value = to, .user = user, .next = used->first_use};
    f->uses.items[used->first_use].prev = id;
    used->first_use = id & -(UseId)listed;
}

/* Where the value is needed: the user's block, or for a phi the predecessor. */
Block use_block(const Func *f, UseId use);

/* The body may change or remove the current use, but no other use of `v`. */
#define EACH_USE(use, f, v) \
    for (UseId use = inst_at(f, v)->first_use, use##_next; \
         use != NO_USE && (use##_next = (f)->uses.items[use].next, true); use = use##_next)

/* Instructions. builder.h is the usual way to make them. */

/* In no block yet. `operands` may be NULL, which leaves every one NO_VALUE. */
Value inst_new(Func *f, Op op, Type type, const Value *operands, uint32_t count);
void inst_move(Func *f, Value v, Block b, Value before);
/* Its remaining users must go too, or get other operands. A terminator's edges stay. */
void inst_delete(Func *f, Value v);
void use_set(Func *f, UseId use, Value to);
void operand_set(Func *f, Value v, uint32_t index, Value to);
void operand_append(Func *f, Value v, Value added);
/* The last operand takes its place. */
void operand_remove(Func *f, Value v, uint32_t index);
void value_replace_uses(Func *f, Value v, Value with);
/* value_replace_uses, then inst_delete. */
void inst_replace(Func *f, Value v, Value with);

/* Blocks */

static inline BlockInfo *block_at(const Func *f, Block b)
{
    return &f->blocks.items[b];
}

static inline Value block_terminator(const Func *f, Block b)
{
    return block_at(f, b)->last;
}

/* Puts `v` in `b` ahead of `before`, or at the end for NO_VALUE. */
static inline void inst_insert(Func *f, Value v, Block b, Value before)
{
    BlockInfo *block = block_at(f, b);
    Inst *inst = inst_at(f, v);
    inst->block = b;
    inst->next = before;
    inst->prev = before ? inst_at(f, before)->prev : block->last;
    *(inst->prev ? &inst_at(f, inst->prev)->next : &block->first) = v;
    *(before ? &inst_at(f, before)->prev : &block->last) = v;
}

static inline uint32_t pred_count(const Func *f, Block b)
{
    return block_at(f, b)->preds.count;
}

static inline uint32_t succ_count(const Func *f, Block b)
{
    return block_at(f, b)->succs.count;
}

static inline Edge pred_edge(const Func *f, Block b, uint32_t index)
{
    return f->edges.items[block_at(f, b)->preds.start + index];
}

/* `.index` is the operand that the successor's phis take over this edge. */
static inline Edge succ_edge(const Func *f, Block b, uint32_t index)
{
    return f->edges.items[block_at(f, b)->succs.start + index];
}

static inline Block block_pred(const Func *f, Block b, uint32_t index)
{
    return pred_edge(f, b, index).block;
}

static inline Block block_succ(const Func *f, Block b, uint32_t index)
{
    return succ_edge(f, b, index).block;
}

Block block_new(Func *f);

/* NO_VALUE if the block has nothing but phis so far. */
static inline Value block_first_non_phi(const Func *f, Block b)
{
    Value v = block_at(f, b)->first;
    while (value_op(f, v) == OP_PHI)
        v = inst_at(f, v)->next;
    return v;
}

/* Visits blocks made during the loop too. */
#define EACH_BLOCK(b, f) \
    for (Block b = ENTRY_BLOCK; b < (f)->blocks.count; b++) \
        if (block_at(f, b)->deleted) { \
        } else

/* In these three the body may move or delete the current instruction, but not the next. */
#define EACH_INST(v, f, b) \
    for (Value v = block_at(f, b)->first, v##_next; \
         v != NO_VALUE && (v##_next = inst_at(f, v)->next, true); v = v##_next)
#define EACH_INST_BACKWARD(v, f, b) \
    for (Value v = block_at(f, b)->last, v##_next; \
         v != NO_VALUE && (v##_next = inst_at(f, v)->prev, true); v = v##_next)
#define EACH_PHI(v, f, b) \
    for (Value v = block_at(f, b)->first, v##_next; \
         value_op(f, v) == OP_PHI && (v##_next = inst_at(f, v)->next, true); v = v##_next)

#endif
