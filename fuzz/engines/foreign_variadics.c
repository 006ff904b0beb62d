/* Each call that may reach a variadic definition also copies its variadic arguments to an area in
 * its frame, and leaves the area's address in a global, which the callee reads on entry. The call
 * itself is unchanged, so one through a pointer still reaches printf. */
#include "fuzz/engines/foreign_variadics.h"

#include "optimizer/ir/builder.h"
#include "optimizer/ir/inst.h"
#include "reference-interp/values/variadic_area.h"

bool variadics_are_foreign(const Module *m, Engine engine)
{
    Architecture stated = module_architecture(m) == ARCH_AARCH64 ? ARCH_AARCH64 : ARCH_X86_64;
    if (stated == engine_target(engine).architecture)
        return false;
    EACH_SYMBOL (id, m) {
        const Func *f = module_symbol(m, id)->body;
        for (Value v = 1; f && v < f->insts.count; v++)
            if (value_op(f, v) == OP_VA_START || value_op(f, v) == OP_VA_COPY)
                return true;
    }
    return false;
}

static Builder at_entry(Func *f)
{
    return builder_before(f, block_at(f, ENTRY_BLOCK)->first);
}

static Value word(const Builder *at, uint64_t bits)
{
    return const_int(at->f, TYPE_I64, (int64_t)bits);
}

static Value at_offset(Builder *at, Value base, uint64_t offset)
{
    return build_gep(at, 0, TYPE_I8, base, word(at, offset));
}

static void build_bulk(Builder *at, Op op, Value to, Value from, uint64_t size)
{
    build(at, op, TYPE_VOID, (Value[]){to, from, word(at, size)}, 3);
}

/* The type whose parameters are the fixed ones, or NULL if the callee reads no va_list. */
static const TypeInfo *variadic_callee(const Func *f, Value call)
{
    const Symbol *callee =
        call_callee(f, call) ? module_symbol(f->module, call_callee(f, call)) : NULL;
    bool direct = callee && callee->kind == SYMBOL_FUNCTION;
    const TypeInfo *type = type_info(f->module, direct ? callee->type : inst_at(f, call)->aux);
    return type->variadic && (!direct || callee->body) ? type : NULL;
}

/* With no `area`, it only measures them. */
static uint64_t spill_arguments(Builder *at, Value call, uint32_t fixed, Value area)
{
    Func *f = at->f;
    uint64_t size = 0;
    for (uint32_t i = fixed; i + 1 < operand_count(f, call); i++) {
        const Attrs *attrs = attrs_parameter(attrs_get(f->module, inst_at(f, call)->attrs), i);
        Value argument = operand(f, call, i + 1);
        VariadicSlot slot = variadic_area_add(f->module, &size, value_type(f, argument), attrs);
        if (area && attrs->bits & ATTR_BYVAL)
            build_bulk(at, OP_MEMCPY, at_offset(at, area, slot.offset), argument, slot.length);
        else if (area)
            build_store(at, at_offset(at, area, slot.offset), argument, VARIADIC_SLOT);
    }
    return size;
}

static void pass_area(Func *f, Value call, SymbolId mailbox)
{
    uint32_t fixed = (uint32_t)variadic_callee(f, call)->count;
    Builder at = builder_before(f, call), entry = at_entry(f);
    uint64_t size = MAX(spill_arguments(&at, call, fixed, NO_VALUE), 1);
    Value area = build_alloca(&entry, type_array(f->module, TYPE_I8, size), VARIADIC_ALIGN);
    spill_arguments(&at, call, fixed, area);
    Value store = build_store(&at, const_symbol(f, mailbox), area, VARIADIC_SLOT);
    inst_at(f, store)->flags |= FLAG_VOLATILE;
    inst_at(f, call)->flags &= FLAG_FAST; /* no tail call: the callee reads this frame */
}

static void start_list(Func *f, Value v, SymbolId mailbox)
{
    VaListLayout layout = va_list_layout(f->module);
    Builder at = builder_before(f, v), entry = at_entry(f);
    Value area = build_load(&entry, TYPE_PTR, const_symbol(f, mailbox), VARIADIC_SLOT);
    inst_at(f, area)->flags |= FLAG_VOLATILE;
    Value list = operand(f, v, 0);
    build_bulk(&at, OP_MEMSET, list, const_zero(f, TYPE_I8), layout.size);
    build_store(&at, list, word(&at, layout.first_word), 1);
    build_store(&at, at_offset(&at, list, layout.area_offset), area, 1);
    inst_delete(f, v);
}

static void copy_list(Func *f, Value v)
{
    Builder at = builder_before(f, v);
    build_bulk(&at, OP_MEMMOVE, operand(f, v, 0), operand(f, v, 1), va_list_layout(f->module).size);
    inst_delete(f, v);
}

static SymbolId add_mailbox(Module *m)
{
    const char *name = "assay.variadic.area";
    while (module_find(m, name))
        name = arena_format(&m->arena, "%s.", name);
    SymbolId id = module_add(m, name, SYMBOL_VARIABLE, TYPE_PTR);
    module_symbol(m, id)->linkage = LINKAGE_INTERNAL;
    module_symbol(m, id)->data = ARENA_NEW(&m->arena, Data);
    return id;
}

void variadics_make_portable(Module *m)
{
    SymbolId mailbox = add_mailbox(m);
    EACH_SYMBOL (id, m) {
        Func *f = module_symbol(m, id)->body;
        for (Value v = f ? f->insts.count : 0; v-- > 1;) {
            if (value_op(f, v) == OP_CALL && variadic_callee(f, v))
                pass_area(f, v, mailbox);
            else if (value_op(f, v) == OP_VA_START)
                start_list(f, v, mailbox);
            else if (value_op(f, v) == OP_VA_COPY)
                copy_list(f, v);
        }
    }
}
