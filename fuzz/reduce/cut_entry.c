/* Cuts that move the edges of the experiment inward: a callee becomes the entry, an early value
 * the result, and late values the arguments. An argument hides from the optimizer what a constant
 * would give away. */
#include "fuzz/reduce/edit.h"

#include "fuzz/generate/rebuild.h"
#include "optimizer/ir/cfg.h"
#include "optimizer/ir/inst.h"

#include <string.h>

enum {
    STAND_IN_BYTES = 256,
    STAND_IN_ALIGN = 64,
    MAX_NEW_ARGUMENTS = 24,
    MAX_ARGUMENT_SCALARS = 64
};

/* A datum of the trace, as the witness must state it. A pointer to an object that the witness lacks
 * gets a new one, and `stand_ins` makes equal addresses share it. */
static Datum as_argument(Edit *e, Datum datum, IdMap *stand_ins)
{
    RunInput *witness = &e->failure->witness;
    datum = datum_copy(&witness->arena, datum);
    for (uint32_t i = 0; i < datum.count; i++) {
        Scalar *scalar = &datum.scalars[i];
        uint64_t address = scalar->bits.words[0];
        scalar->undef = (WideInt){{0}};
        if (scalar->type != TYPE_PTR || !address)
            continue;
        if (scalar->object) {
            scalar->bits.words[0] -= e->trace->input_addresses[scalar->object - 1];
            continue;
        }
        if (!idmap_get(stand_ins, address)) {
            idmap_put(stand_ins, address,
                      input_add_object(witness, NULL, STAND_IN_BYTES, STAND_IN_ALIGN));
        }
        *scalar = (Scalar){.type = TYPE_PTR, .object = idmap_get(stand_ins, address)};
    }
    return datum;
}

static Datum observed(Edit *e, const Func *f, Value v)
{
    const ValueTrace *seen = traced_value(e->trace, f, v);
    if (!seen)
        return datum_new(&e->arena, e->module, value_type(f, v));
    return e->variant == OBSERVED_FIRST ? seen->first : seen->last;
}

void cut_to_callee(Edit *e)
{
    RunInput *witness = &e->failure->witness;
    EACH_SYMBOL (id, e->module) {
        Symbol *symbol = module_symbol(e->module, id);
        const Func *f = symbol->body;
        if (!e->entry || id == e->entry || !f ||
            (e->trace->functions && !traced_function(e->trace, f)) || !edit_picks(e))
            continue;
        IdMap stand_ins = {&e->arena};
        witness->arguments.count = 0;
        for (uint32_t i = 0; i < f->parameter_count; i++)
            ARENA_PUSH(&witness->arena, &witness->arguments,
                       as_argument(e, observed(e, f, func_arg(i)), &stand_ins));
        symbol->linkage = LINKAGE_EXTERNAL;
        e->entry = id;
        text_truncate(&e->failure->function, 0);
        text_add(&e->failure->function, symbol->name);
        return;
    }
}

/* Signatures */

typedef struct Parameters {
    IdList types;
    IdList kept;
} Parameters;

static void keep_parameter(Edit *e, Parameters *parameters, const Func *f, uint32_t index)
{
    ARENA_PUSH(&e->arena, &parameters->types, value_type(f, func_arg(index)));
    ARENA_PUSH(&e->arena, &parameters->kept, index);
}

static Parameters all_parameters(Edit *e, const Func *f)
{
    Parameters parameters = {0};
    for (uint32_t i = 0; i < f->parameter_count; i++)
        keep_parameter(e, &parameters, f, i);
    return parameters;
}

static void replace_call(Edit *e, Func *f, Value call, const Symbol *callee, IdList kept)
{
    Value *arguments = ARENA_ARRAY(&e->arena, Value, kept.count);
    for (uint32_t i = 0; i < kept.count; i++)
        arguments[i] = operand(f, call, kept.items[i] + 1);
    Builder b = builder_before(f, call);
    Value copy = build_call(&b, callee->type, operand(f, call, 0), arguments, kept.count);
    AttrList attrs = *attrs_get(e->module, callee->attrs);
    attrs.function = (Attrs){0};
    inst_at(f, copy)->attrs = attrs_intern(e->module, &attrs);
    if (value_is_used(f, call))
        value_replace_uses(f, call,
                           value_type(f, copy) ? copy : const_zero(f, value_type(f, call)));
    inst_delete(f, call);
}

static void update_calls(Edit *e, SymbolId callee, Type old_type, IdList kept)
{
    EACH_SYMBOL (id, e->module) {
        Func *f = module_symbol(e->module, id)->body;
        for (Value v = 1, end = f ? f->insts.count : 0; v < end; v++)
            if (value_op(f, v) == OP_CALL && call_callee(f, v) == callee &&
                inst_at(f, v)->aux == old_type)
                replace_call(e, f, v, module_symbol(e->module, callee), kept);
    }
}

static void remove_arguments(RunInput *witness, IdList kept)
{
    for (uint32_t i = 0; i < kept.count; i++)
        witness->arguments.items[i] = witness->arguments.items[kept.items[i]];
    witness->arguments.count = kept.count;
}

static Value constant_for(Edit *e, const Func *f, Value v, Func *to)
{
    Value constant = edit_constant(e, to, value_type(f, v), observed(e, f, v));
    return constant ? constant : const_zero(to, value_type(f, v));
}

static void remove_parameters(Edit *e, const Func *f)
{
    Parameters parameters = {0};
    for (uint32_t i = 0; i < f->parameter_count; i++)
        if ((!e->variant && value_is_used(f, func_arg(i))) || !edit_picks(e))
            keep_parameter(e, &parameters, f, i);
    if (parameters.kept.count == f->parameter_count)
        return;
    SymbolId id = f->symbol;
    Type old_type = func_symbol(f)->type;
    edit_free_signature(e, f);
    CloneMap r = rebuild_with_signature(f, func_result_type(f), parameters.types, parameters.kept,
                                        &e->arena);
    for (uint32_t i = 0; i < f->parameter_count; i++)
        if (!idmap_get(&r.values, func_arg(i)))
            idmap_put(&r.values, func_arg(i), constant_for(e, f, func_arg(i), r.to));
    rebuild_finish(&r);
    update_calls(e, id, old_type, parameters.kept);
    if (id == e->entry && failure_has_witness(e->failure))
        remove_arguments(&e->failure->witness, parameters.kept);
}

void cut_parameters(Edit *e)
{
    EACH_SYMBOL (id, e->module)
        if (module_symbol(e->module, id)->body)
            remove_parameters(e, module_symbol(e->module, id)->body);
}

/* Gives `f` the result type `t`. Every return gives zero, for the caller to change. */
static CloneMap change_result(Edit *e, const Func *f, Type t)
{
    Parameters parameters = all_parameters(e, f);
    edit_free_signature(e, f);
    CloneMap r = rebuild_with_signature(f, t, parameters.types, parameters.kept, &e->arena);
    rebuild_finish(&r);
    EACH_BLOCK (b, r.to) {
        if (value_op(r.to, block_terminator(r.to, b)) != OP_RET)
            continue;
        block_remove_terminator(r.to, b);
        Builder at = builder_at_end(r.to, b);
        build_ret(&at, t == TYPE_VOID ? NO_VALUE : const_zero(r.to, t));
    }
    return r;
}

void cut_results(Edit *e)
{
    EACH_SYMBOL (id, e->module) {
        const Symbol *symbol = module_symbol(e->module, id);
        if (!symbol->body || func_result_type(symbol->body) == TYPE_VOID ||
            (id == e->entry && strcmp(symbol->name, "main") == 0) || !edit_picks(e))
            continue;
        Type old_type = symbol->type;
        update_calls(e, id, old_type,
                     all_parameters(e, change_result(e, symbol->body, TYPE_VOID).to).kept);
    }
}

/* Results */

static void return_value(Edit *e, const Func *from, Value original)
{
    CloneMap r = change_result(e, from, value_type(from, original));
    Func *f = r.to;
    Value v = idmap_get(&r.values, original);
    if (!e->variant) {
        EACH_BLOCK (b, f)
            if (value_op(f, block_terminator(f, b)) == OP_RET)
                operand_set(f, block_terminator(f, b), 0, v);
        return;
    }
    Builder at = builder_after(f, v);
    block_split(f, at.before);
    at.before = NO_VALUE;
    build_ret(&at, v);
    cfg_remove_unreachable(f);
}

typedef struct TimedValue {
    uint64_t order;
    Value value;
} TimedValue;

static int latest_first(const void *a, const void *b)
{
    uint64_t first = ((const TimedValue *)a)->order, second = ((const TimedValue *)b)->order;
    return (first < second) - (first > second);
}

/* Places are tried from the last, so the value that was computed first is tried first. */
void cut_at_value(Edit *e)
{
    const Func *f = edit_entry(e);
    if (!f || symbol_is_named(e->module, e->entry))
        return;
    VEC(TimedValue) values = {0};
    EACH_BLOCK (b, f) {
        EACH_INST (v, f, b) {
            const ValueTrace *seen = traced_value(e->trace, f, v);
            bool suits = e->trace->functions
                             ? seen && (e->variant || seen->varies || value_is_used(f, v))
                             : value_type(f, v) != TYPE_VOID;
            if (suits && value_op(f, v) != OP_ALLOCA && v != block_terminator(f, b))
                ARENA_PUSH(&e->arena, &values, (TimedValue){seen ? seen->order : v, v});
        }
    }
    if (values.count)
        qsort(values.items, values.count, sizeof(TimedValue), latest_first);
    Value picked = NO_VALUE;
    for (uint32_t i = 0; i < values.count; i++)
        picked = edit_picks(e) ? values.items[i].value : picked;
    if (picked)
        return_value(e, f, picked);
}

/* Arguments */

static bool may_become_argument(const Edit *e, const Func *f, Value v)
{
    const ValueTrace *seen = traced_value(e->trace, f, v);
    return value_is_used(f, v) &&
           type_scalar_count(e->module, value_type(f, v)) <= MAX_ARGUMENT_SCALARS &&
           (e->variant != OBSERVED_FIRST || (seen && seen->varies));
}

static void add_arguments(Edit *e, const Func *f)
{
    Parameters parameters = all_parameters(e, f);
    IdList picked = {0};
    EACH_BLOCK (b, f)
        EACH_INST (v, f, b)
            if (may_become_argument(e, f, v) && edit_picks(e))
                ARENA_PUSH(&e->arena, &picked, v);
    if (!picked.count || picked.count > MAX_NEW_ARGUMENTS)
        return;
    RunInput *witness = &e->failure->witness;
    IdMap stand_ins = {&e->arena};
    for (uint32_t i = 0; i < picked.count; i++) {
        ARENA_PUSH(&e->arena, &parameters.types, value_type(f, picked.items[i]));
        if (f->symbol == e->entry && failure_has_witness(e->failure))
            ARENA_PUSH(&witness->arena, &witness->arguments,
                       as_argument(e, observed(e, f, picked.items[i]), &stand_ins));
    }
    edit_free_signature(e, f);
    CloneMap r = rebuild_with_signature(f, func_result_type(f), parameters.types, parameters.kept,
                                        &e->arena);
    for (uint32_t i = 0; i < picked.count; i++)
        idmap_put(&r.values, picked.items[i], func_arg(f->parameter_count + i));
    rebuild_finish(&r);
}

void cut_values_to_arguments(Edit *e)
{
    EACH_SYMBOL (id, e->module)
        if (module_symbol(e->module, id)->body && (!e->entry || id == e->entry) &&
            !symbol_is_named(e->module, id))
            add_arguments(e, module_symbol(e->module, id)->body);
}
