/* Decodes a function's control flow. Each edge into a block with phis gets steps of its own that
 * copy their values, and a jump pays the fuel for the whole block that it enters. */
#include "optimizer/ir/assembly.h"
#include "optimizer/ir/exceptions.h"
#include "reference-interp/machine/machine.h"

/* Until the end of decoding, a step's targets are labels: a block, or a number past the blocks
 * for the steps of an edge. */
typedef struct Decoder {
    Interp *interp;
    Code *code;
    const Func *f;
    IdList step_of_label;
} Decoder;

static void add(Decoder *d, Step step)
{
    ARENA_PUSH(&d->interp->arena, &d->code->steps, step);
}

static bool has_phis(const Func *f, Block b)
{
    return value_op(f, block_at(f, b)->first) == OP_PHI;
}

static bool reads_sibling_phi(const Func *f, Edge edge)
{
    EACH_PHI (phi, f, edge.block) {
        Value from = operand(f, phi, edge.index);
        if (from != phi && value_op(f, from) == OP_PHI && value_block(f, from) == edge.block)
            return true;
    }
    return false;
}

/* A block's phis have consecutive cells, so the buffer goes back in one move. */
static void add_edge(Decoder *d, Edge edge, Value terminator)
{
    Code *code = d->code;
    bool buffered = reads_sibling_phi(d->f, edge);
    uint32_t first = code->cell_of[block_at(d->f, edge.block)->first], done = 0;
    EACH_PHI (phi, d->f, edge.block) {
        uint32_t count = machine_form(d->interp, value_type(d->f, phi))->cell_count;
        code_add_move(d->interp, code, (buffered ? code->phi_buffer : first) + done,
                      code->cell_of[operand(d->f, phi, edge.index)], count);
        done += count;
    }
    if (buffered)
        code_add_move(d->interp, code, first, code->phi_buffer, done);
    add(d, (Step){.action = DO_JUMP, .value = terminator, .to = edge.block});
}

static uint32_t edge_label(Decoder *d, Value terminator, uint32_t index)
{
    Edge edge = succ_edge(d->f, value_block(d->f, terminator), index);
    if (!has_phis(d->f, edge.block))
        return edge.block;
    VEC_PUSH(&d->step_of_label, d->code->steps.count);
    add_edge(d, edge, terminator);
    return d->step_of_label.count - 1;
}

static int compare_cases(const void *a, const void *b)
{
    uint64_t first = ((const SwitchCase *)a)->low, second = ((const SwitchCase *)b)->low;
    return (first > second) - (first < second);
}

static void add_branch(Decoder *d, Value v)
{
    Code *code = d->code;
    uint32_t at = code->steps.count, first_case = code->cases.count;
    Step step = {.action = DO_BRANCH, .value = v, .a = code->cell_of[operand(d->f, v, 0)]};
    add(d, step);
    step.to = edge_label(d, v, 0);
    if (value_op(d->f, v) == OP_BRANCH) {
        step.b = edge_label(d, v, 1);
    } else {
        step.action = DO_SWITCH;
        step.b = operand_count(d->f, v) - 1;
        step.constant = first_case;
        for (uint32_t i = 1; i <= step.b; i++) {
            Value constant = operand(d->f, v, i);
            ARENA_PUSH(
                &d->interp->arena, &code->cases,
                (SwitchCase){const_words(d->f, constant).words[0], constant, edge_label(d, v, i)});
        }
        if (step.b)
            qsort(code->cases.items + first_case, step.b, sizeof(SwitchCase), compare_cases);
    }
    code->steps.items[at] = step;
}

static void add_call(Decoder *d, Value v)
{
    Code *code = d->code;
    const Inst *inst = inst_at(d->f, v);
    if (call_is_assembly(d->f, v)) {
        add(d, (Step){.action = DO_EVALUATE, .value = v});
        return;
    }
    add(d, (Step){.action = DO_CALL,
                  .value = v,
                  .a = code->cell_of[operand(d->f, v, 0)],
                  .b = code->sites.count});
    ARENA_PUSH(&d->interp->arena, &code->sites,
               signature_decode(d->interp, code, v, inst->aux, inst->attrs));
}

static void add_instruction(Decoder *d, Value v)
{
    const Func *f = d->f;
    switch (value_op(f, v)) {
    case OP_PHI:
        if (inst_at(f, v)->flags)
            add(d, (Step){.action = DO_EVALUATE, .value = v});
        break;
    case OP_INVOKE:
        add_edge(d, succ_edge(f, value_block(f, v), INVOKE_NORMAL), v);
        /* Assembly has no site, and never unwinds here. */
        if (!call_is_assembly(f, inst_at(f, v)->prev))
            VEC_LAST(&d->code->sites).unwind_step = d->code->steps.count;
        add_edge(d, succ_edge(f, value_block(f, v), INVOKE_UNWIND), v);
        break;
    case OP_JUMP: add_edge(d, succ_edge(f, value_block(f, v), 0), v); break;
    case OP_BRANCH:
    case OP_SWITCH: add_branch(d, v); break;
    case OP_CALL: add_call(d, v); break;
    case OP_RET:
        add(d, (Step){.action = DO_RETURN,
                      .value = v,
                      .a = operand_count(f, v) ? d->code->cell_of[operand(f, v, 0)] : 0});
        break;
    case OP_GUARD:
    case OP_DEOPTIMIZE: add(d, (Step){.action = DO_GUARD, .value = v}); break;
    default: code_add_instruction(d->interp, d->code, v); break;
    }
}

static void add_block(Decoder *d, Block b)
{
    const Observer *observer = d->interp->options.observer;
    uint32_t first = d->code->steps.count;
    uint64_t cost = 0;
    d->step_of_label.items[b] = first;
    if (observer && observer->block)
        add(d, (Step){.action = DO_OBSERVE_BLOCK, .b = b});
    EACH_INST (v, d->f, b) {
        add_instruction(d, v);
        EACH_ATTRIBUTE (attached, &attrs_get(d->f->module, inst_at(d->f, v)->attrs)->metadata)
            d->code->has_alias_metadata |= is_alias_metadata(attached.kind);
        const Form *form = machine_form(d->interp, value_type(d->f, v));
        cost += 1 + form->leaf_count / 16;
        d->code->must_progress |= op_has(value_op(d->f, v), TRAIT_TERMINATES) &&
                                  inst_at(d->f, v)->flags & FLAG_MUST_PROGRESS;
        if (observer && observer->value && form->leaf_count && value_op(d->f, v) != OP_DEOPTIMIZE)
            add(d, (Step){.action = DO_OBSERVE_VALUE, .value = v});
    }
    d->code->steps.items[first].cost = (uint32_t)MIN(cost, UINT32_MAX);
}

static void resolve_labels(Decoder *d)
{
    const uint32_t *step_of = d->step_of_label.items;
    for (uint32_t i = 0; i < d->code->steps.count; i++) {
        Step *step = &d->code->steps.items[i];
        if (step->action == DO_JUMP || step->action == DO_BRANCH || step->action == DO_SWITCH)
            step->to = step_of[step->to];
        if (step->action == DO_BRANCH)
            step->b = step_of[step->b];
    }
    for (uint32_t i = 0; i < d->code->cases.count; i++)
        d->code->cases.items[i].target = step_of[d->code->cases.items[i].target];
}

static bool has_object_in_small_space(const Func *f)
{
    for (Value v = 1; f->module->layout.has_other_spaces && v < f->insts.count; v++)
        if ((value_op(f, v) == OP_ALLOCA || value_op(f, v) == OP_SYMBOL) &&
            address_space_is_small(f->module, value_type(f, v)))
            return true;
    return false;
}

static bool demands_vectors(const Func *f)
{
    EACH_BLOCK (b, f)
        EACH_ATTRIBUTE (attached,
                        &attrs_get(f->module, inst_at(f, block_terminator(f, b))->attrs)->metadata)
            if (attached.kind == METADATA_LOOP && loop_demands_vectors(attached.node))
                return true;
    return false;
}

static bool may_carry_a_reduction(Op op)
{
    return op == OP_FADD || op == OP_FSUB || op == OP_FMUL || op == OP_FMULADD || op == OP_SELECT ||
           op == OP_PHI;
}

/* A search marks what it has seen with the value that it looks for. */
static bool is_fed_by(const Func *f, Value v, Value wanted, Value *seen, uint32_t depth)
{
    for (uint32_t i = 0; depth && i < operand_count(f, v); i++) {
        Value x = operand(f, v, i);
        if (x == wanted)
            return true;
        if (seen[x] == wanted || !may_carry_a_reduction(value_op(f, x)))
            continue;
        seen[x] = wanted;
        if (is_fed_by(f, x, wanted, seen, depth - 1))
            return true;
    }
    return false;
}

static const bool *find_recurrences(Interp *interp, const Func *f)
{
    enum { LONGEST_CYCLE = 256 };
    bool *recurs = ARENA_ARRAY(&interp->arena, bool, f->insts.count);
    Value *seen = ARENA_ARRAY(&interp->arena, Value, f->insts.count);
    EACH_BLOCK (b, f)
        EACH_INST (v, f, b)
            recurs[v] = type_is_float(value_type(f, v)) && may_carry_a_reduction(value_op(f, v)) &&
                        is_fed_by(f, v, v, seen, LONGEST_CYCLE);
    return recurs;
}

Code *code_decode(Interp *interp, const Func *f)
{
    Code *code = ARENA_NEW(&interp->arena, Code);
    code->f = f;
    code->refusal = has_object_in_small_space(f)
                        ? "an object in an address space with narrower pointers"
                    : code_assign_cells(interp, code) ? NULL
                                                      : "too large a value";
    if (code->refusal)
        return code;
    const Symbol *symbol = func_symbol(f);
    code->signature = signature_decode(interp, code, NO_VALUE, symbol->type, symbol->attrs);
    code->variadic = type_info(f->module, symbol->type)->variadic;
    code->reordered = demands_vectors(f) ? find_recurrences(interp, f) : NULL;
    Decoder d = {interp, code, f};
    ARENA_RESERVE(&interp->arena, &code->steps, f->insts.count);
    VEC_RESERVE(&d.step_of_label, f->blocks.count);
    d.step_of_label.count = f->blocks.count;
    EACH_BLOCK (b, f)
        add_block(&d, b);
    resolve_labels(&d);
    VEC_FREE(&d.step_of_label);
    return code;
}
