/* The legalizer's driver (legalize.h is the contract, lowering.h the method).
 *
 * A first walk finds the blocks that need any work, which for ordinary scalar code is few or
 * none, and makes the only changes to control flow. The second lowers those blocks in reverse
 * postorder, so that every operand is in pieces before its user is met. Phis are the exception:
 * their pieces get their inputs at the end. */
#include "optimizer/backend/legalize/lowering.h"
#include "optimizer/ir/assembly.h"
#include "optimizer/ir/cfg.h"

/* Counts an empty member too, so that the walk is bounded. */
static bool fits_in_parts(const Module *m, Type t, int64_t *budget)
{
    if (!type_is_aggregate(m, t)) {
        uint32_t words = (scalar_bits(type_scalar(m, t)) + WORD_BITS - 1) / WORD_BITS;
        return (*budget -= type_lanes(m, t) * words) >= 0;
    }
    uint64_t count = type_info(m, t)->count;
    for (uint64_t i = 0; i < count; i++)
        if (!fits_in_parts(m, type_member(m, t, i), budget))
            return false;
    return count != 0 || --*budget >= 0;
}

static bool check_size(const Func *f, Value v, Value user, Diagnostic *error)
{
    int64_t budget = MAX_PARTS;
    if (!type_is_aggregate(f->module, value_type(f, v)) ||
        fits_in_parts(f->module, value_type(f, v), &budget))
        return true;
    uint32_t line = inst_at(f, user)->line ? inst_at(f, user)->line : func_symbol(f)->line;
    return diagnose(error, line, 0, "@%s has a struct or array value of more than %d scalars",
                    func_symbol(f)->name, MAX_PARTS);
}

static bool check_sizes(const Func *f, Value v, Diagnostic *error)
{
    for (uint32_t i = 0; i < operand_count(f, v); i++)
        if (!check_size(f, operand(f, v, i), v, error))
            return false;
    return check_size(f, v, v, error);
}

/* What the target cannot do, or NULL. */
static const char *unsupported_in(Legalizer *z, Value v)
{
    enum { MAX_FRAME_DEPTH = 1024 };
    Op op = value_op(z->f, v);
    if (op_shape(op) == SHAPE_FRAME && const_unsigned(z->f, operand(z->f, v, 0)) > MAX_FRAME_DEPTH)
        return "the address of a frame that is over 1024 calls away";
    if (op == OP_CALL && call_is_assembly(z->f, v))
        return assembly_plan(z->f, v, z->target->architecture, &z->arena).unsupported;
    return legal_unsupported_floats(z, v);
}

static bool check_support(Legalizer *z, Value v, Diagnostic *error)
{
    const char *what = unsupported_in(z, v);
    return !what || diagnose(error, inst_at(z->f, v)->line, 0, "@%.100s is unsupported: %s",
                             func_symbol(z->f)->name, what);
}

/* Returns true if `v` was replaced. */
static bool reshape(Legalizer *z, Value v)
{
    z->at = builder_before(z->f, v);
    switch (value_op(z->f, v)) {
    case OP_GUARD: legal_reshape_guard(z, v); return true;
    case OP_ATOMIC_STORE:
    case OP_ATOMICRMW: return legal_reshape_atomic(z, v);
    case OP_MEMCPY:
    case OP_MEMSET: return legal_reshape_bulk_memory(z, v);
    case OP_UDIV:
    case OP_SDIV:
    case OP_UREM:
    case OP_SREM:
        if (lane_bits(z, type_of(z, v)) <= WORD_BITS)
            return false;
        if (!type_is_vector(z->m, type_of(z, v)))
            return legal_reshape_division(z, v);
        inst_replace(z->f, v, legal_scalarize(z, v));
        return true;
    default: return false;
    }
}

/* Walks backward, so that splitting a block moves only what has not been moved before. */
static bool survey_block(Legalizer *z, Block b, bool *needs_work, Diagnostic *error)
{
    for (Value v = block_at(z->f, b)->last; v != NO_VALUE;) {
        if (!legal_as_it_is(z, v)) {
            *needs_work = true;
            if (!check_sizes(z->f, v, error) || !check_support(z, v, error))
                return false;
            Value next = inst_at(z->f, v)->next;
            if (reshape(z, v)) {
                bool stayed = next != NO_VALUE && value_block(z->f, next) == b;
                v = stayed ? inst_at(z->f, next)->prev : block_at(z->f, b)->last;
                continue;
            }
        }
        v = inst_at(z->f, v)->prev;
    }
    return true;
}

static Value new_phis(Legalizer *z, Block b, Type t)
{
    if (type_is_legal(z->m, t))
        return build_phi(z->f, b, t);
    uint32_t count = legal_piece_count(z->m, t);
    Value *pieces = new_values(z, count);
    for (uint32_t i = 0; i < count; i++)
        pieces[i] = new_phis(z, b, legal_piece_type(z->m, t, i));
    return legal_join(z, t, pieces);
}

static void set_phi_inputs(Legalizer *z, Value phis, uint32_t edge, Value input)
{
    if (value_op(z->f, phis) == OP_PHI) {
        operand_set(z->f, phis, edge, input);
        return;
    }
    for (uint32_t i = 0; i < operand_count(z->f, phis); i++)
        set_phi_inputs(z, operand(z->f, phis, i), edge, legal_piece(z, input, i));
}

typedef struct SplitPhi {
    Value phi;
    Value pieces;
} SplitPhi;

typedef VEC(SplitPhi) SplitPhis;

/* Two edges from one block must carry the same values, so the second reuses the first's. */
static void finish_phi(Legalizer *z, SplitPhi split, Value *input_from)
{
    Block b = value_block(z->f, split.phi);
    for (uint32_t edge = 0; edge < pred_count(z->f, b); edge++)
        input_from[block_pred(z->f, b, edge)] = NO_VALUE;
    for (uint32_t edge = 0; edge < pred_count(z->f, b); edge++) {
        Block from = block_pred(z->f, b, edge);
        z->at = builder_before(z->f, block_terminator(z->f, from));
        if (input_from[from] == NO_VALUE)
            input_from[from] = legal_canonical(z, operand(z->f, split.phi, edge));
        set_phi_inputs(z, split.pieces, edge, input_from[from]);
    }
    inst_delete(z->f, split.phi);
}

static void lower_block(Legalizer *z, Block b, SplitPhis *phis)
{
    Func *f = z->f;
    EACH_INST (v, f, b) {
        if (legal_as_it_is(z, v))
            continue;
        if (value_op(f, v) == OP_PHI) {
            Value pieces = new_phis(z, b, value_type(f, v));
            value_replace_uses(f, v, pieces);
            ARENA_PUSH(&z->arena, phis, (SplitPhi){v, pieces});
            continue;
        }
        z->at = builder_before(f, v);
        Value replacement = legal_lower(z, v);
        if (replacement == NO_VALUE)
            inst_delete(f, v);
        else if (replacement != v)
            inst_replace(f, v, replacement);
    }
}

/* Calls stay: one whose result now goes through memory writes, whatever its callee declares. */
static void remove_dead_code(Legalizer *z, IdList blocks)
{
    while (z->joins.count)
        inst_delete(z->f, VEC_POP(&z->joins));
    while (blocks.count) {
        Block b = VEC_POP(&blocks);
        EACH_INST_BACKWARD (v, z->f, b)
            if (!value_is_used(z->f, v) && v != z->result_address && value_op(z->f, v) != OP_CALL &&
                !inst_has_effects(z->f, v))
                inst_delete(z->f, v);
    }
}

/* Blocks from `surveyed` on are new, and all need work. */
static void lower_blocks(Legalizer *z, const bool *needs_work, uint32_t surveyed)
{
    IdList blocks = cfg_reverse_postorder(z->f, &z->arena);
    SplitPhis phis = {0};
    legal_split_arguments(z);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < blocks.count; i++) {
        Block b = blocks.items[i];
        if (b >= surveyed || needs_work[b]) {
            lower_block(z, b, &phis);
            blocks.items[kept++] = b;
        }
    }
    blocks.count = kept;
    Value *input_from = phis.count ? new_values(z, z->f->blocks.count) : NULL;
    for (uint32_t i = 0; i < phis.count; i++)
        finish_phi(z, phis.items[i], input_from);
    remove_dead_code(z, blocks);
}

static bool is_thread_local(const Func *f, Value v)
{
    return value_op(f, v) == OP_SYMBOL &&
           (module_symbol(f->module, inst_at(f, v)->aux)->flags & SYMBOL_THREAD_LOCAL);
}

static bool names_thread_local(const Func *f)
{
    for (Value v = 1; v < f->insts.count; v++)
        if (is_thread_local(f, v))
            return true;
    return false;
}

/* Lowering dropped every threadlocal.address. Each variable's is computed once, on entry. */
static void address_thread_locals(Legalizer *z)
{
    Func *f = z->f;
    IdMap address_of = {.arena = &z->arena};
    EACH_BLOCK (b, f)
        EACH_INST (v, f, b)
            for (uint32_t i = 0; i < operand_count(f, v); i++) {
                Value symbol = operand(f, v, i);
                if (!is_thread_local(f, symbol) || value_op(f, v) == OP_THREAD_LOCAL)
                    continue;
                if (!idmap_get(&address_of, symbol)) {
                    Builder entry = legal_entry(z);
                    idmap_put(&address_of, symbol, build_unary(&entry, OP_THREAD_LOCAL, 0, symbol));
                }
                operand_set(f, v, i, idmap_get(&address_of, symbol));
            }
}

static bool run(Legalizer *z, Diagnostic *error)
{
    Func *f = z->f;
    bool any_work = false;
    for (uint32_t i = 0; i < f->parameter_count; i++) {
        if (!check_size(f, func_arg(i), func_arg(i), error) ||
            !check_support(z, func_arg(i), error))
            return false;
        any_work |= !type_is_legal(z->m, value_type(f, func_arg(i)));
    }
    if (type_is_aggregate(z->m, func_result_type(f)) &&
        !check_size(f, const_poison(f, func_result_type(f)), NO_VALUE, error))
        return false;
    any_work |= func_result_type(f) != TYPE_VOID && !type_is_legal(z->m, func_result_type(f));

    uint32_t surveyed = f->blocks.count;
    bool *needs_work = ARENA_ARRAY(&z->arena, bool, surveyed);
    z->deferring = true;
    for (Block b = ENTRY_BLOCK; b < surveyed; b++) {
        if (!block_at(f, b)->deleted && !survey_block(z, b, &needs_work[b], error))
            return false;
        any_work |= needs_work[b];
    }
    z->deferring = false;
    if (any_work)
        lower_blocks(z, needs_work, surveyed);
    if (z->target->thread_locals && names_thread_local(f))
        address_thread_locals(z);
    return true;
}

bool legalize(Func *f, const LegalTarget *target, Diagnostic *error)
{
    Legalizer z = {.f = f, .m = f->module, .target = target};
    cfg_remove_unreachable(f);
    bool done = run(&z, error);
    arena_free(&z.arena);
    return done;
}
