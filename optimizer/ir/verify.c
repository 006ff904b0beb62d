/* Links are checked first, since nothing else can be walked safely until they hold. */
#include "optimizer/ir/verify.h"

#include "optimizer/ir/dominators.h"
#include "optimizer/ir/exceptions.h"
#include "optimizer/ir/text/print.h"

typedef struct Verifier {
    const Func *f;
    Diagnostic *error;
    Arena arena;
    const Dominators *dom;
    uint32_t *position;   /* by Value: its place in its block, from 1 */
    Value *seen_by;       /* by Value: the last switch that has it as a case */
    uint32_t *first_edge; /* by Block: one more than its first edge into the block being checked */
} Verifier;

/* Text that was read has a line to point at. IR that a pass made needs the instruction spelled out.
 */
static bool fail_at(const Verifier *checker, Value v, const char *problem)
{
    const Func *f = checker->f;
    Text text = {0};
    if (value_is_inst(f, v) && value_block(f, v) && verify_inst(f, v, &(Diagnostic){0}))
        print_inst(&text, f, v);
    else
        text_format(&text, "%s, value %u", op_table[value_op(f, v)].text, v);
    Diagnostic error;
    diagnose(&error, inst_at(f, v)->line ? inst_at(f, v)->line : func_symbol(f)->line, 0,
             "%s (in @%s: %s)", problem, func_symbol(f)->name, text.bytes);
    *checker->error = error;
    text_free(&text);
    return false;
}

static bool fail_in_block(const Verifier *checker, Block b, const char *problem)
{
    const Symbol *symbol = func_symbol(checker->f);
    return diagnose(checker->error, symbol->line, 0, "%s (in @%s: block %u, '%s')", problem,
                    symbol->name, b, block_name(checker->f, b));
}

static bool is_live_block(const Func *f, Block b)
{
    return b < f->blocks.count && !block_at(f, b)->deleted;
}

static bool edges_are_mirrored(const Func *f, Block b)
{
    for (uint32_t i = 0; i < succ_count(f, b); i++) {
        Edge edge = succ_edge(f, b, i);
        if (!is_live_block(f, edge.block) || edge.index >= pred_count(f, edge.block) ||
            block_pred(f, edge.block, edge.index) != b ||
            pred_edge(f, edge.block, edge.index).index != i)
            return false;
    }
    for (uint32_t i = 0; i < pred_count(f, b); i++) {
        Edge edge = pred_edge(f, b, i);
        if (!is_live_block(f, edge.block) || edge.index >= succ_count(f, edge.block) ||
            block_succ(f, edge.block, edge.index) != b ||
            succ_edge(f, edge.block, edge.index).index != i)
            return false;
    }
    return true;
}

/* Counts into `uses` how often each value is an operand. */
static bool verify_block_links(Verifier *checker, Block b, uint32_t *uses)
{
    const Func *f = checker->f;
    if (!edges_are_mirrored(f, b))
        return fail_in_block(checker, b, "an edge is not listed at both ends");
    Value previous = NO_VALUE;
    for (Value v = block_at(f, b)->first; v; previous = v, v = inst_at(f, v)->next) {
        const Inst *inst = inst_at(f, v);
        if (!value_is_inst(f, v) || inst->block != b || inst->prev != previous)
            return fail_in_block(checker, b, "the list of instructions is broken");
        for (uint32_t i = 0; i < inst->operand_count; i++) {
            if (operand(f, v, i) >= f->insts.count || use_user(f, inst->operands + i) != v)
                return fail_in_block(checker, b, "an operand is corrupt");
            uses[operand(f, v, i)]++;
        }
    }
    return block_at(f, b)->last == previous ||
           fail_in_block(checker, b, "the last instruction is wrong");
}

static bool verify_use_list(const Verifier *checker, Value v, uint32_t expected)
{
    const Func *f = checker->f;
    uint32_t count = 0;
    UseId previous = NO_USE;
    for (UseId id = inst_at(f, v)->first_use; id; previous = id, id = f->uses.items[id].next) {
        const Use *use = &f->uses.items[id];
        if (use->value != v || use->prev != previous)
            return fail_at(checker, v, "a list of uses is broken");
        if (value_block(f, use->user) == NO_BLOCK)
            return fail_at(checker, use->user, "an instruction in no block was not deleted");
        count++;
    }
    return count == expected || fail_at(checker, v, "a list of uses is incomplete");
}

static bool verify_links(Verifier *checker)
{
    const Func *f = checker->f;
    uint32_t *uses = ARENA_ARRAY(&checker->arena, uint32_t, f->insts.count);
    if (!is_live_block(f, ENTRY_BLOCK))
        return fail_in_block(checker, ENTRY_BLOCK, "the entry block was deleted");
    EACH_BLOCK (b, f)
        if (!verify_block_links(checker, b, uses))
            return false;
    for (Value v = 1; v < f->insts.count; v++)
        if (value_is_inst_or_arg(f, v) && !verify_use_list(checker, v, uses[v]))
            return false;
    return true;
}

static uint32_t successors_of(const Func *f, Value v)
{
    Op op = value_op(f, v);
    return op == OP_JUMP                        ? 1
           : op == OP_BRANCH || op == OP_INVOKE ? 2
           : op == OP_SWITCH                    ? operand_count(f, v)
                                                : 0;
}

static bool verify_terminator(Verifier *checker, Block b)
{
    const Func *f = checker->f;
    Value last = block_terminator(f, b);
    if (!op_has(value_op(f, last), TRAIT_TERMINATES))
        return fail_in_block(checker, b, "a block has no terminator");
    if (succ_count(f, b) != successors_of(f, last))
        return fail_at(checker, last, "the terminator and the block's edges disagree");
    for (uint32_t i = 0; i < succ_count(f, b); i++)
        if (block_succ(f, b, i) == ENTRY_BLOCK)
            return fail_at(checker, last, "nothing may branch to the entry block");
    for (uint32_t i = 1; value_op(f, last) == OP_SWITCH && i < operand_count(f, last); i++) {
        if (checker->seen_by[operand(f, last, i)] == last)
            return fail_at(checker, last, "a switch has the same case twice");
        checker->seen_by[operand(f, last, i)] = last;
    }
    return true;
}

static const char *landing_pad_problem(const Func *f, Value pad)
{
    Block b = value_block(f, pad);
    if (b == ENTRY_BLOCK || block_landing_pad(f, b) != pad)
        return "a landingpad must start a block other than the entry";
    for (uint32_t i = 0; i < pred_count(f, b); i++)
        if (value_op(f, block_terminator(f, block_pred(f, b, i))) != OP_INVOKE ||
            pred_edge(f, b, i).index != INVOKE_UNWIND)
            return "only the unwind edge of an invoke may lead to a landingpad";
    return NULL;
}

/* Of an instruction that must have certain neighbours. */
static const char *placement_problem(const Func *f, Value v)
{
    const Inst *inst = inst_at(f, v);
    switch (inst->op) {
    case OP_LANDINGPAD: return landing_pad_problem(f, v);
    case OP_INVOKE:
        if (value_op(f, inst->prev) != OP_CALL || inst_at(f, inst->prev)->flags & FLAG_TAIL)
            return "an invoke was parted from its call";
        return succ_count(f, inst->block) == 2 && call_landing_pad(f, inst->prev)
                   ? NULL
                   : "an invoke must unwind to a landingpad";
    case OP_CALL:
        return !(inst->flags & FLAG_MUST_TAIL) ||
                       must_tail_call_before(f, block_terminator(f, inst->block)) == v
                   ? NULL
                   : "a musttail call must be followed by ret";
    default: return NULL;
    }
}

static bool verify_shape(Verifier *checker, Block b)
{
    const Func *f = checker->f;
    uint32_t position = 0;
    EACH_INST (v, f, b) {
        const Inst *inst = inst_at(f, v);
        checker->position[v] = ++position;
        Diagnostic problem;
        if (!verify_inst(f, v, &problem))
            return fail_at(checker, v, problem.message);
        if (inst->next && op_has(inst->op, TRAIT_TERMINATES))
            return fail_at(checker, v, "a terminator is in the middle of its block");
        const char *misplaced = placement_problem(f, v);
        if (misplaced)
            return fail_at(checker, v, misplaced);
        if (inst->op != OP_PHI)
            continue;
        if (b == ENTRY_BLOCK || (inst->prev && value_op(f, inst->prev) != OP_PHI))
            return fail_at(checker, v, "a phi must start a block other than the entry");
        if (inst->operand_count != pred_count(f, b))
            return fail_at(checker, v, "a phi needs one entry for each incoming edge");
    }
    return verify_terminator(checker, b);
}

static bool verify_twin_edges(Verifier *checker, Block b)
{
    const Func *f = checker->f;
    for (uint32_t i = 0; i < pred_count(f, b); i++) {
        uint32_t *first = &checker->first_edge[block_pred(f, b, i)];
        if (!*first) {
            *first = i + 1;
            continue;
        }
        EACH_PHI (phi, f, b)
            if (operand(f, phi, i) != operand(f, phi, *first - 1))
                return fail_at(checker, phi, "a phi has two values for one predecessor");
    }
    for (uint32_t i = 0; i < pred_count(f, b); i++)
        checker->first_edge[block_pred(f, b, i)] = 0;
    return true;
}

/* The result of an invoke exists only beyond its normal edge. */
static bool normal_edge_dominates(const Verifier *checker, Block from, Block needed)
{
    const Func *f = checker->f;
    Block normal = block_succ(f, from, INVOKE_NORMAL);
    for (uint32_t i = 0; i < pred_count(f, normal); i++) {
        Block other = block_pred(f, normal, i);
        if (other != from && dom_reachable(checker->dom, other) &&
            !dom_dominates(checker->dom, normal, other))
            return false;
    }
    return dom_dominates(checker->dom, normal, needed);
}

static const char *operand_problem(const Verifier *checker, Value user, uint32_t index)
{
    const Func *f = checker->f;
    Value v = operand(f, user, index);
    const Inst *inst = inst_at(f, v);
    if (inst->op == OP_SYMBOL && module_symbol(f->module, inst->aux)->kind == SYMBOL_DELETED)
        return "an operand is a deleted symbol";
    if (inst->op != OP_DELETED && !value_is_inst(f, v))
        return NULL;
    if (inst->block == NO_BLOCK)
        return "an operand was deleted or is in no block";
    bool in_phi = value_op(f, user) == OP_PHI;
    Block needed = in_phi ? block_pred(f, value_block(f, user), index) : value_block(f, user);
    if (!dom_reachable(checker->dom, needed))
        return NULL;
    bool dominates = inst->block == needed
                         ? in_phi || checker->position[v] < checker->position[user]
                         : dom_dominates(checker->dom, inst->block, needed);
    if (dominates && inst->op == OP_CALL && call_is_invoked(f, v))
        dominates = inst->block == needed
                        ? pred_edge(f, value_block(f, user), index).index == INVOKE_NORMAL
                        : normal_edge_dominates(checker, inst->block, needed);
    return dominates ? NULL : "an operand's definition does not dominate this use";
}

static bool verify_operands(Verifier *checker, Block b)
{
    EACH_INST (v, checker->f, b) {
        for (uint32_t i = 0; i < operand_count(checker->f, v); i++) {
            const char *problem = operand_problem(checker, v, i);
            if (problem)
                return fail_at(checker, v, problem);
        }
    }
    return verify_twin_edges(checker, b);
}

static bool verify_meaning(Verifier *checker)
{
    const Func *f = checker->f;
    checker->position = ARENA_ARRAY(&checker->arena, uint32_t, f->insts.count);
    checker->seen_by = ARENA_ARRAY(&checker->arena, Value, f->insts.count);
    checker->first_edge = ARENA_ARRAY(&checker->arena, uint32_t, f->blocks.count);
    EACH_BLOCK (b, f)
        if (!verify_shape(checker, b))
            return false;
    checker->dom = dom_compute(f, &checker->arena);
    EACH_BLOCK (b, f)
        if (!verify_operands(checker, b))
            return false;
    return true;
}

bool verify_func_meaning(const Func *f, Diagnostic *error)
{
    Verifier checker = {.f = f, .error = error};
    bool valid = verify_meaning(&checker);
    arena_free(&checker.arena);
    return valid;
}

bool verify_func(const Func *f, Diagnostic *error)
{
    Verifier checker = {.f = f, .error = error};
    bool valid = verify_links(&checker) && verify_meaning(&checker);
    arena_free(&checker.arena);
    return valid;
}

static bool verify_data(const Module *m, const Symbol *symbol, Diagnostic *error)
{
    uint64_t end = 0;
    for (uint32_t i = 0; i < symbol->data->relocation_count; i++) {
        const DataRelocation *relocation = &symbol->data->relocations[i];
        if (relocation->offset < end ||
            relocation->offset + relocation->size > type_size(m, symbol->type))
            return diagnose(error, symbol->line, 0, "a relocation of @%s is out of place",
                            symbol->name);
        if (module_symbol(m, relocation->symbol)->kind == SYMBOL_DELETED ||
            (relocation->minus && module_symbol(m, relocation->minus)->kind == SYMBOL_DELETED))
            return diagnose(error, symbol->line, 0, "@%s refers to a deleted symbol", symbol->name);
        end = relocation->offset + relocation->size;
    }
    return true;
}

bool verify_module(const Module *m, Diagnostic *error)
{
    EACH_SYMBOL (id, m) {
        const Symbol *symbol = module_symbol(m, id);
        if ((symbol->body && !verify_func(symbol->body, error)) ||
            (symbol->data && !verify_data(m, symbol, error)))
            return false;
        if (symbol->body && symbol->personality &&
            module_symbol(m, symbol->personality)->kind == SYMBOL_DELETED)
            return diagnose(error, symbol->line, 0, "the personality of @%s was deleted",
                            symbol->name);
        if (symbol_is_local(symbol) && !symbol->body && !symbol->data && !symbol->verbatim)
            return diagnose(error, symbol->line, 0, "@%s is internal but has no definition",
                            symbol->name);
    }
    return true;
}
