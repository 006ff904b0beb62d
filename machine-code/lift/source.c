/* Each change only takes undefined behaviour away, or lets a callee do more. Attributes are kept by
 * name, so one that is added to the IR later is dropped here, or refused if it changes a meaning.
 */
#include "machine-code/lift/source.h"

#include "optimizer/ir/exceptions.h"
#include "optimizer/ir/inst.h"
#include "optimizer/ir/libfunc.h"

enum {
    PASSING_BITS = ATTR_ZEROEXT | ATTR_SIGNEXT | ATTR_BYVAL | ATTR_SRET,
    VALUE_BITS = ATTR_NOUNDEF | ATTR_NONNULL,
};

typedef struct Preparing {
    Source *source;
    const Module *original;
    const Abi *abi;
} Preparing;

static void refuse(Source *source, const char *what)
{
    source->unsupported = source->unsupported ? source->unsupported : what;
}

static Attrs passing_of(const Attrs *site, const Attrs *declared)
{
    const Attrs *typed = site->pointee ? site : declared;
    Attrs kept = {(site->bits | declared->bits) & PASSING_BITS, .pointee = typed->pointee};
    kept.align = kept.bits & ATTR_BYVAL ? typed->align : 0;
    return kept;
}

/* With what may be assumed of the value itself. */
static Attrs promises_of(const Attrs *site, const Attrs *declared)
{
    Attrs kept = passing_of(site, declared);
    const Attrs *ranged = site->range_count ? site : declared;
    kept.bits |= (site->bits | declared->bits) & VALUE_BITS;
    kept.range_count = ranged->range_count;
    kept.ranges = ranged->ranges;
    kept.nofpclass = site->nofpclass | declared->nofpclass;
    if (!(kept.bits & ATTR_BYVAL)) {
        kept.align = MAX(site->align, declared->align);
        kept.dereferenceable = MAX(site->dereferenceable, declared->dereferenceable);
    }
    return kept;
}

typedef Attrs Keeper(const Attrs *site, const Attrs *declared);

static AttrsId kept_attrs(Module *m, const AbiSignature *signature, AttrBits function_bits,
                          Keeper *for_parameters, Keeper *for_result)
{
    const AttrList *declared = signature->declared,
                   *site = signature->site ? signature->site : &no_attrs;
    uint32_t count = MAX(site->parameter_count, declared->parameter_count);
    Attrs *parameters = ARENA_ARRAY(&m->arena, Attrs, count + 1);
    for (uint32_t i = 0; i < count; i++)
        parameters[i] = for_parameters(attrs_parameter(site, i), attrs_parameter(declared, i));
    return attrs_intern(
        m, &(AttrList){
               {function_bits}, for_result(&site->result, &declared->result), count, parameters});
}

/* No other module calls a local function, so it may have any convention, as long as its callers are
 * held to the same one. Both back ends use C's for fastcc. */
static const char *layout_of(const Preparing *p, AbiSignature signature, SymbolId function,
                             AbiLayout *layout)
{
    AttrList lists[] = {*signature.declared, signature.site ? *signature.site : no_attrs};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (function && symbol_is_local(module_symbol(p->original, function)) &&
            lists[i].convention && strcmp(lists[i].convention, "fastcc") == 0)
            lists[i].convention = NULL;
    signature.declared = &lists[0];
    signature.site = &lists[1];
    return abi_layout(&p->source->m->arena, p->abi, &signature, layout);
}

static void refuse_modes(Source *source, const Attrs *attrs)
{
    EACH_ATTRIBUTE (attribute, attrs)
        if (attribute_classes(&attribute) & (ATTR_CLASS_MODE | ATTR_CLASS_UNKNOWN) &&
            (attribute_is_unmodelled(&attribute) || attribute.kind == ATTRIBUTE_RETURNS_TWICE))
            refuse(source, arena_format(&source->m->arena, "`%s`", attribute.name));
}

/* Only these are read as operations. Any other call is an event, malloc and free included. */
static bool stays_builtin(const Func *f, Value call)
{
    Op op = libfunc_table[libfunc_called(f, call)].op;
    return op != OP_DELETED && !op_has(op, TRAIT_APPROXIMATE);
}

static void prepare_call(const Preparing *p, Value call)
{
    Source *source = p->source;
    Func *f = source->f;
    AbiSignature signature = abi_call_signature(&source->m->arena, f, call);
    CallSite site = {call, call_callee(f, call)};
    site.undefined = layout_of(p, signature, site.callee, &site.layout);
    site.never_returns = value_op(f, inst_at(f, call)->next) == OP_UNREACHABLE ||
                         call_attr_bits(f, call) & ATTR_NORETURN;
    refuse_modes(source, &signature.site->function);
    refuse_modes(source, &signature.declared->function);
    /* With no handler here, an exception only passes through, by tables that are not checked. */
    AttrBits bits = ATTR_NOUNWIND | (call_attr_bits(f, call) & ATTR_NORETURN) |
                    (stays_builtin(f, call) ? 0 : ATTR_NOBUILTIN);
    site.passing = kept_attrs(source->m, &signature, bits, passing_of, passing_of);
    inst_at(f, call)->attrs = kept_attrs(source->m, &signature, bits, passing_of, promises_of);
    inst_at(f, call)->flags &= FLAG_TAIL;
    ARENA_PUSH(&source->m->arena, &source->sites, site);
}

static void note_globals(Source *source, Value v)
{
    const Func *f = source->f;
    for (uint32_t i = 0; i < operand_count(f, v); i++) {
        Value used = operand(f, v, i);
        if (value_op(f, used) == OP_AGGREGATE)
            note_globals(source, used);
        bool is_new = value_op(f, used) == OP_SYMBOL;
        for (uint32_t k = 0; is_new && k < source->globals.count; k++)
            is_new = source->globals.items[k] != inst_at(f, used)->aux;
        if (is_new)
            ARENA_PUSH(&source->m->arena, &source->globals, inst_at(f, used)->aux);
    }
}

static void prepare_inst(const Preparing *p, Value v)
{
    Source *source = p->source;
    Func *f = source->f;
    Inst *inst = inst_at(f, v);
    note_globals(source, v);
    source->had_volatile |= (inst->flags & FLAG_VOLATILE) != 0;
    inst->flags &= ~(Flags)FLAG_VOLATILE;
    if (!inst_is_simple(f, v))
        refuse(source, "atomic accesses");
    if (inst->flags & FLAG_INBOUNDS)
        inst->flags = (inst->flags & ~(Flags)FLAG_INBOUNDS) | FLAG_NUSW;
    if (inst->op == OP_ALLOCA && !alloca_is_static(f, v))
        refuse(source, "an alloca of variable size");
    if (inst->op == OP_ALLOCA) { /* the validator pairs it by this */
        const char *name = arena_format(&source->m->arena, "local%u", v);
        inst->name = func_add_name(f, name, strlen(name));
    }
    if (inst->op == OP_GUARD || inst->op == OP_DEOPTIMIZE || inst->op == OP_VA_START ||
        inst->op == OP_THREAD_LOCAL)
        refuse(source, op_table[inst->op].text);
    if (inst->op == OP_CALL) {
        prepare_call(p, v);
        return;
    }
    const Attrs *result = &attrs_get(source->m, inst->attrs)->result;
    inst->attrs = attrs_intern(source->m, &(AttrList){.result = promises_of(result, result)});
}

static bool is_dispensable(const Func *f, Value v)
{
    Op op = value_op(f, v);
    return op == OP_LIFETIME_START || op == OP_LIFETIME_END ||
           op_shape(op) == SHAPE_ASSUME_BUNDLE || op_shape(op) == SHAPE_SCOPE_DECL ||
           (!value_is_used(f, v) && !inst_has_effects(f, v) && op != OP_LOAD);
}

/* A dead load stays, since it shows that the code may make it. */
static void drop_dead_code(Func *f)
{
    for (Block b = f->blocks.count; b-- > ENTRY_BLOCK;)
        EACH_INST_BACKWARD (v, f, b)
            if (is_dispensable(f, v))
                inst_delete(f, v);
}

/* Then no callee is seen through, and nothing is taken to be private to this function. */
static void leave_alone(Source *source)
{
    Module *m = source->m;
    source->is_defined = ARENA_ARRAY(&m->arena, bool, m->symbols.count);
    EACH_SYMBOL (id, m) {
        Symbol *symbol = module_symbol(m, id);
        source->is_defined[id] = symbol->body || symbol->data || symbol->verbatim_defines;
        if (symbol_is_local(symbol))
            symbol->linkage = LINKAGE_EXTERNAL;
        if (symbol->kind != SYMBOL_FUNCTION || id == source->f->symbol)
            continue;
        if (symbol->body) {
            func_free(symbol->body);
            symbol->linkage = LINKAGE_EXTERNAL;
        }
        symbol->body = NULL;
        symbol->attrs = NO_ATTRS;
    }
}

static void read_frame_attributes(Source *source, const Abi *abi, const Attrs *attrs)
{
    source->red_zone = abi->red_zone;
    const char *features = attrs_value(attrs, STRING_ATTRIBUTE_TARGET_FEATURES);
    if (features && (strstr(features, "+reserve-") || strstr(features, "+strict-align")))
        refuse(source, "a reserved register or strict alignment");
    Attribute attribute;
    for (uint32_t cursor = 0; attrs_next(attrs, &cursor, &attribute);) {
        if (attribute.kind == ATTRIBUTE_NOREDZONE)
            source->red_zone = 0;
        if (attribute.kind == STRING_ATTRIBUTE_STACKREALIGN ||
            attribute.kind == ATTRIBUTE_ALIGNSTACK)
            refuse(source, "stackrealign or alignstack");
    }
}

Source source_prepare(const Func *original, const Abi *abi)
{
    Source source = {module_clone(original->module), original->module};
    Preparing p = {&source, original->module, abi};
    Func *f = source.f = module_symbol(source.m, original->symbol)->body;
    func_compact(f);
    AbiSignature signature = abi_function_signature(source.m, f->symbol);
    refuse(&source, func_handles_exceptions(f) ? "exceptions" : NULL);
    refuse(&source, layout_of(&p, signature, f->symbol, &source.layout));
    refuse_modes(&source, &signature.declared->function);
    read_frame_attributes(&source, abi, &signature.declared->function);
    if (source.unsupported)
        return source;
    drop_dead_code(f);
    EACH_BLOCK (b, f)
        EACH_INST (v, f, b)
            prepare_inst(&p, v);
    AttrBits progress = signature.declared->function.bits & ATTR_MUSTPROGRESS;
    source.passing = kept_attrs(source.m, &signature, 0, passing_of, passing_of);
    func_symbol(f)->attrs = kept_attrs(source.m, &signature, progress, promises_of, promises_of);
    f->unmodelled = NULL;
    leave_alone(&source);
    return source;
}
