/* Rotation turns `while (c) body` into `if (c) do body while (c)`: the header is copied into the
 * preheader and becomes the loop's last block. An iteration then takes one branch, and the body is
 * sure to run once the loop is entered, which lets code move out of it. */
#include "optimizer/passes/loop/form.h"
#include "optimizer/passes/ssa_repair.h"

enum { MAX_HEADER_SIZE = 16 };

typedef struct Rotation {
    LoopPass *pass;
    LoopShape shape;
    Block targets[2]; /* of the header's branch: the top of the body and the exit, in some order */
    CloneMap copies;
    IdList uses;
} Rotation;

static bool should_rotate(const LoopPass *pass, const LoopShape *shape)
{
    const Func *f = pass->f;
    Block header = shape->header;
    if (value_op(f, block_terminator(f, header)) != OP_BRANCH || succ_count(f, shape->latch) != 1 ||
        loop_has_block(pass, shape->id, block_succ(f, header, 0)) ==
            loop_has_block(pass, shape->id, block_succ(f, header, 1)) ||
        pred_count(f, block_succ(f, header, 0)) != 1 ||
        pred_count(f, block_succ(f, header, 1)) != 1 || !block_can_clone(f, header))
        return false;
    uint32_t size = 0;
    EACH_INST (v, f, header)
        size += value_op(f, v) != OP_PHI;
    return pass_heuristic(pass->context, size <= MAX_HEADER_SIZE);
}

static void copy_header(Rotation *rotation)
{
    Func *f = rotation->pass->f;
    const LoopShape *shape = &rotation->shape;
    EACH_PHI (phi, f, shape->header)
        idmap_put(&rotation->copies.values, phi, loop_initial(f, shape, phi));
    block_remove_terminator(f, shape->preheader);
    clone_blocks(&rotation->copies, &shape->header, 1, NO_BLOCK);
    Builder at = builder_at_end(f, shape->preheader);
    build_jump(&at, cloned_block(&rotation->copies, shape->header));
    block_merge_succ(f, shape->preheader);
}

static Value merge_at(Rotation *rotation, Block target, Value v)
{
    Func *f = rotation->pass->f;
    Value phi = build_phi(f, target, value_type(f, v));
    for (uint32_t i = 0; i < 2; i++)
        operand_set(f, phi, i,
                    block_pred(f, target, i) == rotation->shape.header
                        ? v
                        : cloned_value(&rotation->copies, v));
    return phi;
}

/* Almost every use lies below one of the two targets, and needs no search. */
static void repair_uses(Rotation *rotation, Value v)
{
    LoopPass *pass = rotation->pass;
    Func *f = pass->f;
    rotation->uses.count = 0;
    EACH_USE (use, f, v)
        if (use_block(f, use) != rotation->shape.header)
            ARENA_PUSH(pass->arena, &rotation->uses, use);
    Value merged[2] = {0};
    SsaVariable *variable = NULL;
    for (uint32_t i = 0; i < rotation->uses.count; i++) {
        Block b = use_block(f, rotation->uses.items[i]);
        uint32_t side = dom_dominates(pass->dom, rotation->targets[1], b);
        bool below = dom_dominates(pass->dom, rotation->targets[side], b);
        for (uint32_t s = 0; s < 2; s++)
            if (!merged[s] && (s == side || !below))
                merged[s] = merge_at(rotation, rotation->targets[s], v);
        if (!below && !variable) {
            variable = ssa_variable_new(f, value_type(f, v), pass->arena);
            for (uint32_t s = 0; s < 2; s++)
                ssa_define(variable, rotation->targets[s], merged[s]);
        }
        Value reaching = below ? merged[side] : ssa_value_on_exit(variable, b);
        use_set(f, rotation->uses.items[i], reaching);
    }
}

static void rotate(LoopPass *pass, const LoopShape *shape)
{
    Func *f = pass->f;
    Block header = shape->header;
    Rotation rotation = {pass,
                         *shape,
                         {block_succ(f, header, 0), block_succ(f, header, 1)},
                         clone_map_new(pass->f, pass->f, pass->arena)};
    copy_header(&rotation);
    EACH_INST (v, f, header)
        repair_uses(&rotation, v);
    EACH_PHI (phi, f, header)
        inst_replace(f, phi, operand(f, phi, 0));
    Inst *back_edge = inst_at(f, block_terminator(f, shape->latch));
    inst_at(f, block_terminator(f, header))->flags = back_edge->flags;
    back_edge->flags = 0;
}

bool run_rotate(PassContext *context)
{
    LoopPass pass;
    if (!loop_pass_begin(&pass, context))
        return false;
    for (LoopId loop = 1; loop < pass.loops->count; loop++) {
        LoopShape shape;
        if (loop_shape(&pass, loop, &shape) && should_rotate(&pass, &shape)) {
            rotate(&pass, &shape);
            pass.changed = true;
        }
    }
    return pass.changed;
}
