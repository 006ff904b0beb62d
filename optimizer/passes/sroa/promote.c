/* Places phis on iterated dominance frontiers, then renames down the dominator tree (Cytron and
 * others, "Efficiently Computing Static Single Assignment Form").
 *
 * Liveness would cost blocks times variables. Two cheap tests avoid most dead phis instead: a
 * variable that every block writes before reading needs none, and one whose first write dominates
 * all its accesses needs none above that write. The rest are swept up afterwards.
 *
 * The start of a lifetime writes undef. */
#include "optimizer/passes/sroa/promote.h"

#include "optimizer/analysis/frontier.h"
#include "optimizer/ir/builder.h"

typedef struct Variable {
    Value alloca;
    Type type;
    Value current;
    Block first_block; /* of its accesses, in preorder */
    Block last_block;
    bool starts_with_write;
    bool read_across_blocks;
    uint32_t last_write; /* an index into `writes`, or 0 */
} Variable;

typedef struct Write {
    Block block;
    uint32_t previous;
} Write;

/* What a variable held before a block changed it. */
typedef struct Undo {
    Block block;
    uint32_t variable;
    Value value;
} Undo;

typedef struct Promotion {
    Func *f;
    const Dominators *dom;
    Arena *arena;
    VEC(Variable) variables; /* from index 1 */
    uint32_t *accessed;      /* by value: the index of the variable that it accesses, or 0 */
    VEC(Write) writes;
    VEC(Undo) undo;
    Value first_phi;
    IdList phi_variables; /* of the phis from `first_phi` on */
} Promotion;

static bool is_promotable(const Func *f, Value alloca, Type *type)
{
    uint64_t size;
    if (!alloca_size(f, alloca, &size))
        return false;
    *type = TYPE_VOID;
    EACH_USE (use, f, alloca) {
        const Inst *user = inst_at(f, use_user(f, use));
        if (user->op == OP_LIFETIME_START || user->op == OP_LIFETIME_END)
            continue;
        if ((user->op != OP_LOAD && user->op != OP_STORE) || use != user->operands ||
            !inst_is_simple(f, use_user(f, use)))
            return false;
        Type accessed =
            user->op == OP_LOAD ? user->type : value_type(f, operand(f, use_user(f, use), 1));
        if (*type != TYPE_VOID && *type != accessed)
            return false;
        *type = accessed;
    }
    if (*type == TYPE_VOID)
        *type = TYPE_I8;
    return !type_is_aggregate(f->module, *type) && type_store_size(f->module, *type) <= size;
}

static void find_variables(Promotion *p)
{
    Func *f = p->f;
    ARENA_PUSH(p->arena, &p->variables, (Variable){0});
    EACH_INST (v, f, ENTRY_BLOCK) {
        Type type;
        if (value_op(f, v) == OP_ALLOCA && is_promotable(f, v, &type))
            ARENA_PUSH(p->arena, &p->variables, (Variable){v, type, const_undef(f, type)});
    }
}

static void mark_accesses(Promotion *p)
{
    p->accessed = ARENA_ARRAY(p->arena, uint32_t, p->f->insts.count);
    for (uint32_t index = 1; index < p->variables.count; index++)
        EACH_USE (use, p->f, p->variables.items[index].alloca)
            p->accessed[use_user(p->f, use)] = index;
}

static void note_access(Promotion *p, Variable *variable, Block b, bool writes)
{
    if (variable->first_block == NO_BLOCK) {
        variable->first_block = b;
        variable->starts_with_write = writes;
    }
    variable->last_block = b;
    if (p->writes.items[variable->last_write].block == b)
        return;
    if (writes) {
        ARENA_PUSH(p->arena, &p->writes, (Write){b, variable->last_write});
        variable->last_write = p->writes.count - 1;
    } else {
        variable->read_across_blocks = true;
    }
}

static void survey_accesses(Promotion *p)
{
    ARENA_PUSH(p->arena, &p->writes, (Write){0});
    for (uint32_t i = 0; i < p->dom->order.count; i++) {
        Block b = p->dom->preorder[i];
        EACH_INST (v, p->f, b) {
            uint32_t index = p->accessed[v];
            if (index && value_op(p->f, v) != OP_LIFETIME_END)
                note_access(p, &p->variables.items[index], b, value_op(p->f, v) != OP_LOAD);
        }
    }
}

static void place_phis(Promotion *p)
{
    Frontiers *frontiers = frontiers_new(p->f, p->dom, p->arena);
    p->first_phi = p->f->insts.count;
    for (uint32_t index = 1; index < p->variables.count; index++) {
        const Variable *variable = &p->variables.items[index];
        if (!variable->read_across_blocks)
            continue;
        for (uint32_t w = variable->last_write; w; w = p->writes.items[w].previous)
            frontiers_add(frontiers, p->writes.items[w].block);
        bool scoped = variable->starts_with_write &&
                      dom_dominates(p->dom, variable->first_block, variable->last_block);
        IdList merges = frontiers_solve(frontiers, scoped ? variable->first_block : ENTRY_BLOCK);
        for (uint32_t i = 0; i < merges.count; i++) {
            Value phi = build_phi(p->f, merges.items[i], variable->type);
            inst_at(p->f, phi)->name = inst_at(p->f, variable->alloca)->name;
            ARENA_PUSH(p->arena, &p->phi_variables, index);
        }
    }
}

/* The index of the variable for which `v` is a new phi, or 0. */
static uint32_t phi_variable(const Promotion *p, Value v)
{
    return v - p->first_phi < p->phi_variables.count ? p->phi_variables.items[v - p->first_phi] : 0;
}

static void assign(Promotion *p, Block b, uint32_t index, Value v)
{
    ARENA_PUSH(p->arena, &p->undo, (Undo){b, index, p->variables.items[index].current});
    p->variables.items[index].current = v;
}

static void rename_block(Promotion *p, Block b)
{
    Func *f = p->f;
    EACH_INST (v, f, b) {
        if (phi_variable(p, v)) {
            assign(p, b, phi_variable(p, v), v);
            continue;
        }
        uint32_t index = p->accessed[v];
        if (!index)
            continue;
        if (value_op(f, v) == OP_LOAD)
            value_replace_uses(f, v, p->variables.items[index].current);
        else if (value_op(f, v) == OP_STORE)
            assign(p, b, index, operand(f, v, 1));
        else if (value_op(f, v) == OP_LIFETIME_START)
            assign(p, b, index, const_undef(f, p->variables.items[index].type));
        inst_delete(f, v);
    }
    for (uint32_t i = 0; i < succ_count(f, b); i++) {
        Edge edge = succ_edge(f, b, i);
        for (Value phi = block_at(f, edge.block)->first; phi_variable(p, phi);
             phi = inst_at(f, phi)->next)
            operand_set(f, phi, edge.index, p->variables.items[phi_variable(p, phi)].current);
    }
}

static void rename_variables(Promotion *p)
{
    for (uint32_t i = 0; i < p->dom->order.count; i++) {
        Block b = p->dom->preorder[i];
        while (p->undo.count && !dom_dominates(p->dom, VEC_LAST(&p->undo).block, b)) {
            Undo undo = VEC_POP(&p->undo);
            p->variables.items[undo.variable].current = undo.value;
        }
        rename_block(p, b);
    }
}

static bool has_older_user(const Promotion *p, Value phi)
{
    EACH_USE (use, p->f, phi)
        if (!phi_variable(p, use_user(p->f, use)))
            return true;
    return false;
}

static void remove_dead_phis(Promotion *p)
{
    Func *f = p->f;
    bool *live = ARENA_ARRAY(p->arena, bool, p->phi_variables.count);
    IdList pending = {0};
    for (uint32_t i = 0; i < p->phi_variables.count; i++)
        if ((live[i] = has_older_user(p, p->first_phi + i)))
            ARENA_PUSH(p->arena, &pending, p->first_phi + i);
    while (pending.count) {
        Value phi = VEC_POP(&pending);
        for (uint32_t i = 0; i < operand_count(f, phi); i++) {
            Value v = operand(f, phi, i);
            if (phi_variable(p, v) && !live[v - p->first_phi]) {
                live[v - p->first_phi] = true;
                ARENA_PUSH(p->arena, &pending, v);
            }
        }
    }
    for (uint32_t i = 0; i < p->phi_variables.count; i++)
        if (!live[i])
            inst_delete(f, p->first_phi + i);
}

static void promote_variables(Promotion *p)
{
    mark_accesses(p);
    survey_accesses(p);
    place_phis(p);
    rename_variables(p);
    remove_dead_phis(p);
    for (uint32_t i = 1; i < p->variables.count; i++)
        inst_delete(p->f, p->variables.items[i].alloca);
}

bool promote_allocas(PassContext *context)
{
    Promotion p = {.f = context->f, .arena = context->scratch};
    find_variables(&p);
    if (p.variables.count == 1)
        return false;
    p.dom = pass_dominators(context);
    promote_variables(&p);
    return true;
}

void promote_allocas_of(Func *f, const Dominators *dom, Arena *arena)
{
    Promotion p = {f, dom, arena};
    find_variables(&p);
    promote_variables(&p);
}
