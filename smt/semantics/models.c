/* Decides which calls get a model, and what all models share. */
#include "smt/semantics/models.h"

#include "optimizer/ir/inst.h"
#include "smt/semantics/access.h"
#include "smt/semantics/scan.h"
#include "smt/semantics/values.h"

static const LibraryModel *find_model(LibFunc function)
{
    static const LibraryModel *const tables[] = {string_models, output_models};
    LibFunc plain = libfunc_unfortified(function);
    for (size_t i = 0; plain && i < COUNT_OF(tables); i++)
        for (const LibraryModel *model = tables[i]; model->function; model++)
            if (model->function == plain)
                return plain == function || !model->format ? model : NULL;
    return NULL;
}

static AttrBits untrue_of_parameter(const LibraryModel *model, uint32_t index)
{
    bool is_filled = model->use == (index == 0 ? USE_FILLS_FIRST : USE_FILLS_SECOND) && index < 2;
    bool is_written =
        is_filled || (model->use == USE_UPDATES_FIRST && index == 0) || model->stream == index + 1;
    bool is_kept =
        index < MAX_LIBFUNC_PARAMETERS && libfunc_table[model->function].parameters[index] == C_PTR;
    bool may_overlap = libfunc_table[model->function].op || model->function == LIB_bcopy ||
                       model->use == USE_PRINTS;
    return ATTR_READNONE | ATTR_WRITABLE |
           (attr_bits_of(ATTR_CLASS_ABI) & ~(AttrBits)(ATTR_SIGNEXT | ATTR_ZEROEXT)) |
           (is_written ? ATTR_READONLY : 0) | (is_filled ? 0 : ATTR_WRITEONLY) |
           (is_kept ? ATTR_NOCAPTURE : 0) | (may_overlap ? ATTR_NOALIAS : 0) |
           (model->returns_first && index == 0 ? 0 : ATTR_RETURNED);
}

/* No model calls back. */
static bool lists_only_hints(const Attrs *attrs)
{
    for (uint32_t i = 0; i < attrs->listed_count; i++)
        if (attribute_classes(&attrs->listed[i]) & ATTR_CLASSES_MEANING &&
            attrs->listed[i].kind != ATTRIBUTE_NOCALLBACK)
            return false;
    return true;
}

static bool attributes_fit(const LibraryModel *model, const AttrList *list)
{
    uint8_t needed = model->use == USE_PRINTS ? MEMORY_ALL
                                              : libfunc_table[model->function].memory &
                                                    (MEMORY_READ_ARGUMENT | MEMORY_WRITE_ARGUMENT);
    bool fits = !list->convention && lists_only_hints(&list->function) &&
                !(list->function.memory_denied & needed) &&
                !(list->function.bits & (ATTR_NORETURN | ATTR_SPECULATABLE | ATTR_RETURNS_TWICE)) &&
                !(list->result.bits & ATTR_NOALIAS);
    for (uint32_t i = 0; fits && i < list->parameter_count; i++)
        fits = lists_only_hints(&list->parameters[i]) &&
               !(list->parameters[i].bits & untrue_of_parameter(model, i));
    return fits;
}

const LibraryModel *library_model_for(const Func *f, Value call)
{
    const LibraryModel *model = find_model(libfunc_called(f, call));
    bool fits = model && attributes_fit(model, attrs_get(f->module, inst_at(f, call)->attrs)) &&
                attributes_fit(model, callee_attrs(f, call)) &&
                (!model->format || modelled_format(f, call, model->format - 1U));
    return fits ? model : NULL;
}

uint64_t library_calls_fingerprint(const Func *f)
{
    uint64_t sum = 0;
    for (Value v = 1; v < f->insts.count; v++) {
        if (!library_model_for(f, v))
            continue;
        uint64_t hash = hash_pair(libfunc_called(f, v), call_memory_denied(f, v));
        for (uint32_t i = 1; i < operand_count(f, v); i++)
            hash = hash_mix(
                hash, attrs_parameter(attrs_get(f->module, inst_at(f, v)->attrs), i - 1)->bits);
        sum += hash;
    }
    return sum;
}

Term modelled_number(const ModelledCall *call, uint32_t index)
{
    run_require_defined(call->run, call->arguments[index], TERM_TRUE,
                        "may pass poison or undef to the C library");
    return call->arguments[index].bits;
}

Term modelled_string_length(const ModelledCall *call, Lane string, Term limit)
{
    return run_scan(call->run, (Scan){string, .limit = limit, .ends_at_nul = true}).passed;
}

void modelled_forbid_overlap(const ModelledCall *call, Lane to, Term written, Lane from, Term read)
{
    Terms *t = call->run->t;
    Term ahead = term_sub(t, to.bits, from.bits);
    Term near = term_or(t, term_ult(t, ahead, read), term_ult(t, term_neg(t, ahead), written));
    Term is_empty = term_or(t, term_is(t, written, 0), term_is(t, read, 0));
    near =
        term_and(t, near, term_and(t, term_eq(t, to.object, from.object), term_not(t, is_empty)));
    run_undefined_if(call->run, near, "may have the C library copy between overlapping bytes");
}

void modelled_fill(const ModelledCall *call, Lane to, Term byte, Term count)
{
    Terms *t = call->run->t;
    run_bulk(call->run, OP_MEMSET, to, number_lane(t, byte), number_lane(t, count));
}

void forbid_locals_in_tail_call(SymbolicRun *run, const Frame *frame, Lane argument)
{
    for (uint32_t i = 0; argument.object && i < run->program->locals.count; i++)
        if (run->program->locals.items[i]->frame == frame)
            run_undefined_if(
                run, term_eq(run->t, argument.object, run->program->locals.items[i]->object),
                "may pass a local to a tail call");
}

Lane run_modelled_call(SymbolicRun *run, Frame *frame, Value v, const Lanes *arguments,
                       Lanes *written)
{
    const Func *f = frame->f;
    const LibraryModel *model = frame->models[v];
    uint32_t count = operand_count(f, v) - 1;
    ModelledCall call = {run, f, v, model->function, ARENA_ARRAY(run->arena, Lane, count)};
    for (uint32_t i = 0; i < count; i++) {
        call.arguments[i] = arguments[i].items[0];
        if (inst_at(f, v)->flags & FLAG_TAIL)
            forbid_locals_in_tail_call(run, frame, call.arguments[i]);
    }
    if (libfunc_called(f, v) != model->function)
        call.room = modelled_number(&call, count - 1);
    Lane result = model->run(&call);
    *written = call.written;
    return model->returns_first ? call.arguments[0] : result;
}
