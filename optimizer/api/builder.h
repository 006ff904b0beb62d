/* What lies behind the public AssayBuilder.
 *
 * A block's dominator is final when the block is made, because a merge has all its paths by then
 * and a back edge must come from inside its loop. So the dominator tree grows with the function,
 * and decides at once whether an earlier value may be used or shared. Code on a dead path goes
 * into blocks that no edge enters, which assay_finish deletes. */
#ifndef ASSAY_API_BUILDER_H
#define ASSAY_API_BUILDER_H

#include "optimizer/api/module.h"
#include "optimizer/ir/builder.h"

enum { REMEMBERED_ACCESSES = 8 };

/* The memory at base + offset holds `value`. */
typedef struct KnownAccess {
    Value base;
    int32_t offset;
    Value value;
} KnownAccess;

typedef struct KnownMemory {
    uint32_t count;
    KnownAccess accesses[REMEMBERED_ACCESSES]; /* oldest first */
} KnownMemory;

typedef struct BuiltBlock {
    Block parent; /* the immediate dominator */
    Block skip;   /* a further ancestor, placed so that any is found in logarithmic time */
    uint32_t depth;
    bool dead;
    KnownMemory memory; /* at its end */
} BuiltBlock;

/* A link of an AssayPaths. Its block has no terminator until the list is merged. */
typedef struct EndedPath {
    Block block; /* NO_BLOCK once merged */
    AssayPaths earlier;
} EndedPath;

typedef struct BuiltLoop {
    Block header;
    IdList phis;
} BuiltLoop;

struct AssayBuilder {
    AssayModule *module;
    const char *name;
    const char *caller; /* the public function that is running, for messages */
    bool finished;
    Arena arena;
    Builder at; /* at.block is NO_BLOCK while no path is open */
    VEC(BuiltBlock) blocks;
    VEC(EndedPath) paths;
    VEC(BuiltLoop) loops;
    IdList merged;     /* the blocks of the last merge's paths, in order */
    Block merge;       /* where that merge went on */
    IdMap expressions; /* pure instructions, by expression_hash */
    IdMap settled;     /* by condition and truth: blocks at whose end it has that truth */
};

/* These return false after an error, which names the caller and the function being built. */
bool builder_fail(AssayBuilder *b, const char *format, ...) PRINTF_LIKE(2, 3);
bool builder_enter(AssayBuilder *b, const char *caller);
bool builder_enter_path(AssayBuilder *b, const char *caller); /* a path must be open */
/* `v` exists at the end of `block`, and has `type` unless that is TYPE_VOID. */
bool builder_check_at(AssayBuilder *b, Value v, Type type, Block block, const char *role);
bool builder_check(AssayBuilder *b, Value v, Type type, const char *role);
/* TYPE_VOID for ASSAY_VOID or after an error. */
Type builder_type(AssayBuilder *b, AssayType type);
const char *builder_type_name(Type type);

Block builder_new_block(AssayBuilder *b, Block parent, bool dead);
bool builder_dominates(const AssayBuilder *b, Block above, Block below);
Block builder_common_dominator(const AssayBuilder *b, Block x, Block y);

/* Records that `condition` has this truth from the end of `block` on. */
void builder_settle(AssayBuilder *b, Value condition, bool truth, Block block);
/* The constant that `condition` is known to be on the open path, or itself. */
Value builder_settled(AssayBuilder *b, Value condition);
/* For the pure instruction just built: a constant or an earlier twin, or else `v` stays. */
Value builder_share(AssayBuilder *b, Value v);

static inline BuiltBlock *built_block(const AssayBuilder *b, Block block)
{
    return &b->blocks.items[block];
}

#endif
