/* An outlined function runs the prelude and then the segment's blocks. It returns or unwinds where
 * the original does. At a cutpoint it makes a call that does not return, with the cutpoint's number
 * and the values that are bound there, so a proof of refinement compares those and all of memory.
 */
#include "smt/validation/lockstep/outline.h"

#include "optimizer/ir/cfg.h"
#include "optimizer/ir/import.h"
#include "optimizer/support/bits.h"

#include "smt/validation/lockstep/scopes.h"
#include "smt/validation/lockstep/ssa.h"

typedef enum Helper {
    HELPER_SEGMENT,
    HELPER_EXIT,
    HELPER_FILL,     /* gives its argument any contents */
    HELPER_LIFETIME, /* a marker on a local that is a parameter here */
    HELPER_SCOPE,    /* a declaration of an alias scope in a loop */
    HELPER_SAME,     /* see World */
    HELPER_COUNT
} Helper;

static const char *const helper_names[HELPER_COUNT] = {
    "assay.segment", "assay.cutpoint", "assay.fill", "assay.lifetime", "assay.scope", "assay.same"};

bool outlining_start(Module *m)
{
    const Attrs attrs[HELPER_COUNT] = {
        [HELPER_EXIT] = {ATTR_NORETURN | ATTR_NOUNWIND},
        [HELPER_SAME] = {ATTR_WILLRETURN | ATTR_NOUNWIND | ATTR_NOFREE | ATTR_NOSYNC, MEMORY_ALL},
        [HELPER_FILL] = {ATTR_WILLRETURN | ATTR_NOUNWIND | ATTR_NOFREE,
                         MEMORY_ALL & ~(MEMORY_READ_ARGUMENT | MEMORY_WRITE_ARGUMENT)},
        [HELPER_LIFETIME] = {ATTR_WILLRETURN | ATTR_NOUNWIND,
                             MEMORY_ALL & ~(MEMORY_READ_ARGUMENT | MEMORY_WRITE_ARGUMENT)},
        [HELPER_SCOPE] = {ATTR_WILLRETURN | ATTR_NOUNWIND | ATTR_NOFREE,
                          MEMORY_ALL & ~MEMORY_WRITE_INACCESSIBLE},
    };
    Type type = type_function(m, TYPE_VOID, NULL, 0, true);
    for (Helper helper = 0; helper < HELPER_COUNT; helper++) {
        if (module_find(m, helper_names[helper]))
            return false;
        module_symbol(m, module_add(m, helper_names[helper], SYMBOL_FUNCTION, type))->attrs =
            attrs_intern(m, &(AttrList){attrs[helper]});
    }
    return true;
}

SymbolId outlined_sameness_check(const Module *m)
{
    return module_find(m, helper_names[HELPER_SAME]);
}

typedef struct Outliner {
    const Segment *s;
    const Prelude *prelude;
    Side side;
    Body *body;
    Func *to;
    CloneMap inputs[SIDE_COUNT]; /* values as they were at the start */
    CloneMap code;
    IdMap exits;       /* by the cutpoint's block */
    IdMap variable_of; /* by a value that is an input and is computed again: an index plus one */
    VEC(PromotedVariable *) variables;
} Outliner;

/* The prelude */

/* `lent` is NULL, or says which arguments are not captured. */
static void call_helper(const Outliner *o, Builder *at, Helper helper, IdList arguments,
                        const bool *lent)
{
    Module *m = o->to->module;
    SymbolId id = module_find(m, helper_names[helper]);
    Attrs *parameters = ARENA_ARRAY(o->s->arena, Attrs, arguments.count);
    for (uint32_t i = 0; lent && i < arguments.count; i++)
        parameters[i].bits = lent[i] ? ATTR_NOCAPTURE : 0;
    Value call = build_call(at, module_symbol(m, id)->type, const_symbol(o->to, id),
                            arguments.items, arguments.count);
    inst_at(o->to, call)->attrs =
        attrs_intern(m, &(AttrList){.parameter_count = arguments.count, parameters});
}

static bool target_loads_from(const Segment *s, Value local)
{
    const Func *f = s->lockstep->bodies[TARGET].f;
    for (uint32_t i = 0; i < s->blocks[TARGET].list.count; i++)
        EACH_INST (v, f, s->blocks[TARGET].list.items[i]) {
            Value object = value_op(f, v) == OP_LOAD ? gep_root(f, operand(f, v, 0)) : NO_VALUE;
            if (object == local &&
                !attrs_rule_out_undef(&attrs_get(f->module, inst_at(f, v)->attrs)->result))
                return true;
        }
    return false;
}

/* Unknown memory holds no undef, so any one stretch of a local is given some. */
static void add_undef_bytes(Outliner *o, Builder *at, PreludeStep step)
{
    if (step.side != TARGET || !step.is_shared ||
        (step.kind != INPUT_FILLED_LOCAL && step.kind != INPUT_PARAMETER) ||
        !is_local(o->s->lockstep->bodies[TARGET].f, step.value) ||
        !target_loads_from(o->s, step.value))
        return;
    Value numbers[2];
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        Value cell = build_alloca(at, TYPE_I64, sizeof(uint64_t));
        call_helper(o, at, HELPER_FILL, (IdList){&cell, 1}, &(bool){true});
        numbers[i] = build_load(at, TYPE_I64, cell, sizeof(uint64_t));
    }
    Value first =
        build_gep(at, 0, TYPE_I8, cloned_value(&o->inputs[TARGET], step.value), numbers[0]);
    build(at, OP_MEMSET, TYPE_VOID, (Value[]){first, const_undef(o->to, TYPE_I8), numbers[1]}, 3);
}

static void add_local(Outliner *o, Builder *at, PreludeStep step)
{
    Value local = clone_inst(&o->inputs[step.side], at, step.value);
    /* A filled one stands for the source's too, which may have markers that the target lacks. */
    if (step.kind == INPUT_FILLED_LOCAL ||
        pointer_uses(&o->s->lockstep->bodies[step.side], step.value)->starts_dead)
        build(at, OP_LIFETIME_START, TYPE_VOID, &local, 1);
    if (step.kind == INPUT_FILLED_LOCAL)
        call_helper(o, at, HELPER_FILL, (IdList){&local, 1}, &(bool){true});
    else if (!pointer_uses(o->body, step.value)->may_be_alive[o->s->start->blocks[o->side]])
        build(at, OP_LIFETIME_END, TYPE_VOID, &local, 1);
}

/* Its scopes spoke of the place where it first ran. Its type tag has been justified there, and is a
 * fact for the source. */
static void keep_only_tag(const Outliner *o, Side from, Value original, Value copy)
{
    AttrList list = *attrs_get(o->to->module, inst_at(o->to, copy)->attrs);
    const Attribute *tag = attrs_find(&list.metadata, METADATA_TBAA);
    bool is_kept =
        tag && o->side == SOURCE && tag_still_holds(&o->s->lockstep->bodies[from], original);
    list.metadata = (Attrs){.listed_count = is_kept, .listed = tag};
    inst_at(o->to, copy)->attrs = attrs_intern(o->to->module, &list);
}

static void add_test(Outliner *o, Builder *at, PreludeStep step)
{
    const CloneMap *map = &o->inputs[step.side];
    Value tested = cloned_value(map, step.value), constant = cloned_value(map, step.other);
    Value holds = build_compare(at, step.kind == INPUT_EQUAL ? PRED_EQ : PRED_NE, tested, constant);
    build(at, OP_ASSUME, TYPE_VOID, &holds, 1);
}

static Value build_truncation(const Outliner *o, Builder *at, Binding binding, Value partner)
{
    Type narrow = value_type(o->s->lockstep->bodies[SOURCE].f, binding.values[SOURCE]);
    return build_cast(at, OP_TRUNC, narrow, partner);
}

static Value build_extension(const Outliner *o, Builder *at, Binding binding, Value partner)
{
    return build_cast(at, binding_extension(o->s->lockstep->bodies, binding),
                      value_type(o->to, partner), build_truncation(o, at, binding, partner));
}

/* From the integer that machine code holds it in. */
static Value build_conversion(const Outliner *o, Builder *at, Binding binding, Value partner)
{
    Type type = value_type(o->s->lockstep->bodies[SOURCE].f, binding.values[SOURCE]);
    if (!type_is_scalar(type) || type == value_type(o->to, partner))
        return partner;
    Value bits = build_resize(at, scalar_bits(type), partner, false);
    return type_is_int(type)
               ? bits
               : build_cast(at, type_is_pointer(type) ? OP_INTTOPTR : OP_BITCAST, type, bits);
}

/* What stands for the source's value: the target's `partner`, or poison if that breaks the
 * `limits`, whose bounds are values of the new function, or is no extension where it should be. */
static Value build_bound_value(const Outliner *o, Builder *at, Binding binding, Value partner,
                               Limits limits)
{
    const Body *bodies = o->s->lockstep->bodies;
    Value result = bodies->is_flat ? build_conversion(o, at, binding, partner) : partner,
          tests[MAX_LIMITS + 1];
    uint32_t count = 0;
    if (binding_extension(bodies, binding) != OP_DELETED) {
        result = build_truncation(o, at, binding, partner);
        if (!binding_is_exact(bodies, binding))
            tests[count++] =
                build_compare(at, PRED_EQ, partner, build_extension(o, at, binding, partner));
    }
    for (uint32_t i = 0; i < limits.count; i++)
        tests[count++] =
            build_compare(at, limits.items[i].predicate, partner, limits.items[i].bound);
    for (uint32_t i = 0; i < count; i++)
        result = build_select(at, tests[i], result, const_poison(o->to, value_type(o->to, result)));
    return result;
}

static Value build_parameter(const Outliner *o, Builder *at, PreludeStep step, uint32_t index)
{
    const Bindings *bindings = &o->s->start->bindings;
    for (uint32_t i = 0; step.side == TARGET && i < bindings->count; i++)
        if (bindings->items[i].values[TARGET] == step.value &&
            binding_is_exact(o->s->lockstep->bodies, bindings->items[i]))
            return build_extension(o, at, bindings->items[i], func_arg(index));
    return func_arg(index);
}

static void add_bound(Outliner *o, Builder *at, PreludeStep step)
{
    Limits limits =
        step.kind == INPUT_LIMITED ? limits_of(o->s->lockstep, step.other) : (Limits){0};
    for (uint32_t i = 0; i < limits.count; i++)
        limits.items[i].bound = cloned_value(&o->inputs[TARGET], limits.items[i].bound);
    Value partner = cloned_value(&o->inputs[TARGET], step.other);
    Binding binding = {{step.value, step.other}};
    Value value = build_bound_value(o, at, binding, partner, limits);
    uint32_t bits = binding_partial_bits(o->s->lockstep->bodies, binding);
    if (bits) { /* a parameter gives the rest */
        Value rest = build_binary(at, OP_AND, 0, cloned_value(&o->inputs[SOURCE], step.value),
                                  const_bits(o->to, value_type(o->to, value), ~low_mask(bits)));
        value = build_binary(at, OP_OR, 0, rest, value);
    }
    idmap_put(&o->inputs[SOURCE].values, step.value, value);
}

static Value build_held_value(const Outliner *o, Builder *at, HeldValue held, Value base)
{
    Value address = build_gep(at, 0, TYPE_I8, base, const_int(o->to, TYPE_I64, held.offset));
    return build_load(at, value_type(o->s->lockstep->bodies[TARGET].f, held.value), address,
                      held.align);
}

static void add_input(Outliner *o, Builder *at, PreludeStep step)
{
    switch (step.kind) {
    case INPUT_PARAMETER: break;
    case INPUT_BOUND:
    case INPUT_LIMITED: add_bound(o, at, step); break;
    case INPUT_HELD:
        idmap_put(&o->inputs[TARGET].values, step.value,
                  build_held_value(o, at, segment_held_value(o->s, step.value),
                                   cloned_value(&o->inputs[TARGET], step.other)));
        break;
    case INPUT_REPEATED:
        keep_only_tag(o, step.side, step.value, clone_inst(&o->inputs[step.side], at, step.value));
        break;
    case INPUT_FRESH_LOCAL:
    case INPUT_FILLED_LOCAL: add_local(o, at, step); break;
    case INPUT_EQUAL:
    case INPUT_UNEQUAL: add_test(o, at, step); break;
    }
}

static bool is_parameter(const Outliner *o, Value v)
{
    return value_op(o->to, cloned_value(&o->inputs[o->side], v)) == OP_ARG;
}

/* A call in the segment could reach stack memory of the whole function that is no local here. */
static bool has_outside_stack(const Outliner *o)
{
    Body *body = &o->s->lockstep->bodies[TARGET];
    const Func *f = body->f;
    if (segment_is_first(o->s))
        return false;
    for (Value v = 1; v < f->insts.count; v++) {
        if (value_op(f, v) == OP_VA_START)
            return true;
        bool is_copy = value_op(f, v) == OP_ARG &&
                       attrs_parameter(func_attrs(f), inst_at(f, v)->aux)->bits & ATTR_BYVAL;
        if (value_op(f, v) != OP_ALLOCA && !is_copy)
            continue;
        const PreludeStep *step = prelude_step_of(o->prelude, TARGET, v);
        const PointerUses *uses = pointer_uses(body, v);
        if (step ? step->kind == INPUT_PARAMETER
                 : !uses->is_confined && uses->may_be_used[o->s->start->blocks[TARGET]])
            return true;
    }
    return false;
}

static bool target_has_tail_call(const Segment *s)
{
    const Func *f = s->lockstep->bodies[TARGET].f;
    for (uint32_t i = 0; i < s->blocks[TARGET].list.count; i++)
        EACH_INST (v, f, s->blocks[TARGET].list.items[i])
            if (value_op(f, v) == OP_CALL && inst_at(f, v)->flags & FLAG_TAIL)
                return true;
    return false;
}

static void add_prelude(Outliner *o, Builder *at)
{
    /* This local stands for that memory, so that `tail` has to be justified. */
    if (target_has_tail_call(o->s) && has_outside_stack(o))
        call_helper(o, at, HELPER_FILL, (IdList){&(Value){build_alloca(at, TYPE_I8, 1)}, 1}, NULL);
    uint32_t count = 0;
    for (; segment_is_first(o->s) && count < o->to->parameter_count; count++)
        idmap_put(&o->inputs[o->side].values, func_arg(count), func_arg(count));
    for (uint32_t i = 0; i < o->prelude->steps.count; i++) {
        PreludeStep step = o->prelude->steps.items[i];
        if (step.kind == INPUT_PARAMETER)
            idmap_put(&o->inputs[step.side].values, step.value,
                      build_parameter(o, at, step, count++));
        else if (step.side == o->side || (o->side == SOURCE && step.is_shared))
            add_input(o, at, step);
        add_undef_bytes(o, at, step);
    }
}

/* The blocks */

static PromotedVariable *variable_of(Outliner *o, Value v)
{
    Arena *arena = o->s->arena;
    if (!idmap_get(&o->variable_of, v)) {
        PromotedVariable *variable =
            variable_new(o->to, cloned_value(&o->inputs[o->side], v), arena);
        idmap_put(&variable->assigned, cloned_block(&o->code, value_block(o->body->f, v)),
                  cloned_value(&o->code, v));
        ARENA_PUSH(arena, &o->variables, variable);
        idmap_put(&o->variable_of, v, o->variables.count);
    }
    return o->variables.items[idmap_get(&o->variable_of, v) - 1];
}

/* What `v` is at the end of the new block `b`. */
static Value value_in(Outliner *o, Value v, Block b)
{
    if (!segment_defines(o->s, o->side, v))
        return cloned_value(&o->inputs[o->side], v);
    return value_set_has(&o->s->live[o->side], v) ? variable_at_end(variable_of(o, v), b)
                                                  : cloned_value(&o->code, v);
}

/* Where an edge to `b` now leads. */
static Block destination(const Outliner *o, Block b)
{
    return idmap_get(&o->exits, b) ? idmap_get(&o->exits, b) : cloned_block(&o->code, b);
}

/* Copies the operands of `phi` over the edges that come from the segment. */
static void fill_phi(Outliner *o, Value phi, Value copy)
{
    const Func *f = o->body->f;
    Block b = value_block(f, phi);
    for (uint32_t i = 0; i < pred_count(f, b); i++) {
        Edge edge = pred_edge(f, b, i);
        Block from = idmap_get(&o->code.blocks, edge.block);
        if (from)
            operand_set(o->to, copy, succ_edge(o->to, from, edge.index).index,
                        value_in(o, operand(f, phi, i), from));
    }
}

static Value copy_phi(Outliner *o, Value phi, Block to)
{
    Value copy = build_phi(o->to, to, value_type(o->body->f, phi));
    inst_at(o->to, copy)->flags = inst_at(o->body->f, phi)->flags;
    inst_at(o->to, copy)->line = inst_at(o->body->f, phi)->line;
    inst_at(o->to, copy)->name =
        func_add_name(o->to, value_name(o->body->f, phi), strlen(value_name(o->body->f, phi)));
    return copy;
}

static void copy_instructions(Outliner *o, Block b)
{
    const Func *f = o->body->f;
    Builder at = builder_at_end(o->to, cloned_block(&o->code, b));
    EACH_INST (v, f, b) {
        Op op = value_op(f, v);
        if (!segment_defines(o->s, o->side, v))
            continue;
        if ((op == OP_LIFETIME_START || op == OP_LIFETIME_END) && is_local(f, operand(f, v, 0)) &&
            is_parameter(o, operand(f, v, 0))) {
            Value arguments[] = {const_int(o->to, TYPE_I1, op == OP_LIFETIME_START),
                                 value_in(o, operand(f, v, 0), at.block)};
            call_helper(o, &at, HELPER_LIFETIME, (IdList){arguments, COUNT_OF(arguments)}, NULL);
            continue;
        }
        uint32_t scope = renewed_scope(o->s, o->side, v);
        if (scope)
            call_helper(o, &at, HELPER_SCOPE,
                        (IdList){&(Value){const_int(o->to, TYPE_I32, scope)}, 1}, NULL);
        idmap_put(&o->code.values, v,
                  op == OP_PHI ? copy_phi(o, v, at.block) : build_copy(&at, f, v, NULL));
    }
}

static void fill_operands(Outliner *o, Block b)
{
    const Func *f = o->body->f;
    EACH_INST (v, f, b) {
        Value copy = idmap_get(&o->code.values, v);
        if (copy && value_op(f, v) == OP_PHI)
            fill_phi(o, v, copy);
        for (uint32_t i = 0; copy && value_op(f, v) != OP_PHI && i < operand_count(f, v); i++)
            operand_set(o->to, copy, i, value_in(o, operand(f, v, i), cloned_block(&o->code, b)));
    }
}

/* What `v` is on arrival at the cutpoint `b`. */
static Value value_at_exit(Outliner *o, Value v, Block b)
{
    const Func *f = o->body->f;
    if (value_op(f, v) != OP_PHI || value_block(f, v) != b)
        return value_in(o, v, destination(o, b));
    Value copy = copy_phi(o, v, destination(o, b));
    fill_phi(o, v, copy);
    return copy;
}

static void add_lookahead(Outliner *o, const SegmentExit *exit, Builder *at)
{
    const Func *f = o->body->f;
    IdMap copies = {o->s->arena};
    for (uint32_t i = 0; i < exit->ahead.count; i++) {
        Value v = exit->ahead.items[i], copy = build_copy(at, f, v, NULL);
        for (uint32_t j = 0; j < operand_count(f, v); j++) {
            Value earlier = idmap_get(&copies, operand(f, v, j));
            operand_set(o->to, copy, j,
                        earlier
                            ? earlier
                            : value_at_exit(o, operand(f, v, j), exit->cutpoint->blocks[SOURCE]));
        }
        keep_only_tag(o, SOURCE, v, copy);
        idmap_put(&copies, v, copy);
    }
}

static Value shown_value(Outliner *o, Builder *at, Binding binding, Block b)
{
    Value value = value_at_exit(o, binding.values[o->side], b);
    uint32_t bits = binding_partial_bits(o->s->lockstep->bodies, binding);
    if (bits)
        return build_resize(at, bits, value, false);
    if (o->side == SOURCE)
        return value;
    if (binding_is_exact(o->s->lockstep->bodies, binding)) {
        Value both[] = {value, build_extension(o, at, binding, value)};
        call_helper(o, at, HELPER_SAME, (IdList){both, COUNT_OF(both)}, NULL);
    }
    Limits limits = limits_of(o->s->lockstep, binding.values[TARGET]);
    for (uint32_t i = 0; i < limits.count; i++)
        limits.items[i].bound = value_at_exit(o, limits.items[i].bound, b);
    return build_bound_value(o, at, binding, value, limits);
}

static void check_held_values(Outliner *o, Builder *at, const Cutpoint *cutpoint)
{
    for (uint32_t i = 0; i < cutpoint->held.count; i++) {
        HeldValue held = cutpoint->held.items[i];
        Value base = value_at_exit(o, held.base, cutpoint->blocks[TARGET]);
        Value both[] = {value_at_exit(o, held.value, cutpoint->blocks[TARGET]),
                        build_held_value(o, at, held, base)};
        call_helper(o, at, HELPER_SAME, (IdList){both, COUNT_OF(both)}, NULL);
    }
}

static void fill_exit(Outliner *o, const SegmentExit *exit)
{
    Block original = exit->cutpoint->blocks[o->side];
    Builder at = builder_at_end(o->to, destination(o, original));
    IdList arguments = {0};
    bool *lent = ARENA_ARRAY(o->s->arena, bool, exit->shown.count + 1);
    ARENA_PUSH(o->s->arena, &arguments, const_int(o->to, TYPE_I32, exit->cutpoint->blocks[SOURCE]));
    for (uint32_t i = 0; i < exit->shown.count; i++) {
        Binding binding = exit->shown.items[i];
        ARENA_PUSH(o->s->arena, &arguments, shown_value(o, &at, binding, original));
        lent[i + 1] = true;
        for (Side side = SOURCE; side < SIDE_COUNT; side++) {
            Body *body = &o->s->lockstep->bodies[side];
            lent[i + 1] &= is_local(body->f, binding.values[side]) &&
                           pointer_uses(body, binding.values[side])->is_confined;
        }
    }
    if (o->side == SOURCE)
        add_lookahead(o, exit, &at);
    else
        check_held_values(o, &at, exit->cutpoint);
    call_helper(o, &at, HELPER_EXIT, arguments, lent);
    build_unreachable(&at);
}

/* A cycle of the segment may have lost the loop around it that said it must progress. The source
 * says so only on back edges of such loops, and the target on every back edge that may lie in one.
 */
static void mark_progress(const Outliner *o, Block b)
{
    const Body *body = o->body;
    LoopId loop = body->loops->innermost[b];
    Inst *branch = inst_at(o->to, block_terminator(o->to, cloned_block(&o->code, b)));
    bool must_progress = loop_must_progress(body, loop);
    if (o->side == SOURCE) {
        bool is_latch = false;
        for (uint32_t i = 0; i < succ_count(body->f, b); i++) {
            Block next = block_succ(body->f, b, i);
            is_latch |= next == body->loops->items[loop].header;
            must_progress &=
                next == body->loops->items[loop].header || !dom_dominates(body->dom, next, b);
        }
        must_progress &= is_latch;
    }
    branch->flags &= ~(Flags)FLAG_MUST_PROGRESS;
    branch->flags |= must_progress ? op_table[branch->op].flags & FLAG_MUST_PROGRESS : 0;
}

static void clear_forward_progress(Func *f, Arena *arena)
{
    const Dominators *dom = dom_compute(f, arena);
    EACH_BLOCK (b, f) {
        bool goes_back = false;
        for (uint32_t i = 0; i < succ_count(f, b); i++)
            goes_back |= dom->position[block_succ(f, b, i)] <= dom->position[b];
        if (!goes_back)
            inst_at(f, block_terminator(f, b))->flags &= ~(Flags)FLAG_MUST_PROGRESS;
    }
}

static void add_edges(Outliner *o)
{
    const Segment *s = o->s;
    const Func *f = o->body->f;
    IdList blocks = s->blocks[o->side].list;
    for (uint32_t i = 0; i < blocks.count; i++) {
        Block copy = i ? block_new(o->to) : ENTRY_BLOCK;
        const char *name = block_name(f, blocks.items[i]);
        block_at(o->to, copy)->name = func_add_name(o->to, name, strlen(name));
        idmap_put(&o->code.blocks, blocks.items[i], copy);
    }
    for (uint32_t i = 0; i < s->exits.count; i++)
        if (s->exits.items[i].is_reached[o->side])
            idmap_put(&o->exits, s->exits.items[i].cutpoint->blocks[o->side], block_new(o->to));
    for (uint32_t i = 0; i < blocks.count; i++)
        for (uint32_t j = 0; j < succ_count(f, blocks.items[i]); j++)
            edge_add(o->to, cloned_block(&o->code, blocks.items[i]),
                     destination(o, block_succ(f, blocks.items[i], j)));
}

const Func *outline_segment(const Segment *s, const Prelude *prelude, Side side)
{
    Body *bodies = s->lockstep->bodies;
    Outliner o = {s, prelude, side, &bodies[side], .exits = {s->arena}, .variable_of = {s->arena}};
    const Func *f = bodies[side].f;
    o.to = define_outlined(s, prelude, f, module_find(f->module, helper_names[HELPER_SEGMENT]));
    o.code = o.inputs[side] = clone_map_new(f, o.to, s->arena);
    o.inputs[!side] = clone_map_across(bodies[!side].f, o.to, s->arena);
    Builder entry = builder_at_end(o.to, ENTRY_BLOCK);
    add_prelude(&o, &entry);
    add_edges(&o);
    IdList blocks = s->blocks[side].list;
    for (uint32_t i = 0; i < blocks.count; i++)
        copy_instructions(&o, blocks.items[i]);
    for (uint32_t i = 0; i < blocks.count; i++) {
        fill_operands(&o, blocks.items[i]);
        mark_progress(&o, blocks.items[i]);
    }
    for (uint32_t i = 0; i < s->exits.count; i++)
        if (s->exits.items[i].is_reached[side])
            fill_exit(&o, &s->exits.items[i]);
    clear_forward_progress(o.to, s->arena);
    remove_trivial_phis(o.to);
    remove_unused(o.to, s->arena);
    func_compact(o.to);
    return o.to;
}
