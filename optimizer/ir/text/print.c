#include "optimizer/ir/text/print.h"

#include "optimizer/ir/exceptions.h"
#include "optimizer/ir/text/attribute_words.h"
#include "optimizer/ir/text/printer.h"

#include <string.h>

static void put_symbol_flags(Printer *p, SymbolFlags flags)
{
    for (const NamedBits *word = symbol_flag_words; word->text; word++) {
        if (flags & word->bits)
            text_format(p->out, " %s", word->text);
        for (const NamedBits *model = thread_model_words; model->text; model++)
            if (word->bits == SYMBOL_THREAD_LOCAL && (flags & model->bits))
                text_format(p->out, "(%s)", model->text);
    }
}

static void put_qualifiers(Printer *p, const Symbol *symbol, SymbolFlags shown)
{
    bool is_external_variable = symbol->kind == SYMBOL_VARIABLE && !symbol->data;
    if (symbol->linkage != LINKAGE_EXTERNAL || is_external_variable)
        text_format(p->out, " %s", linkage_words[symbol->linkage]);
    put_symbol_flags(p, symbol->flags & shown);
}

static void put_placement(Printer *p, const Symbol *symbol, const char *separator)
{
    if (symbol->section) {
        text_format(p->out, "%s section ", separator);
        put_quoted(p, symbol->section, strlen(symbol->section));
    }
    if (symbol->align) {
        text_format(p->out, "%s align ", separator);
        put_number(p, symbol->align);
    }
}

static void put_variable(Printer *p, SymbolId id)
{
    const Symbol *symbol = module_symbol(p->module, id);
    put_symbol(p, id);
    put(p, " =");
    put_qualifiers(p, symbol, ~(SymbolFlags)0);
    if (symbol->address_space)
        text_format(p->out, " addrspace(%u)", symbol->address_space);
    if (symbol->kind == SYMBOL_ALIAS) {
        put(p, " alias ");
        put_type(p, module_symbol(p->module, symbol->data->relocations->symbol)->type);
        put(p, symbol->data->relocations->addend ? ", " : ", ptr ");
    } else {
        put(p, symbol->flags & SYMBOL_CONSTANT ? " constant " : " global ");
        put_type(p, symbol->type);
        put(p, symbol->data ? " " : "");
    }
    if (symbol->data)
        put_data(p, symbol);
    put_placement(p, symbol, ",");
    put_attachments(p, symbol->attrs, ",");
    put_function_attrs(p, &attrs_get(p->module, symbol->attrs)->function);
    put(p, "\n");
}

static void put_parameters(Printer *p, const Symbol *symbol, bool named)
{
    const TypeInfo *type = type_info(p->module, symbol->type);
    put(p, "(");
    for (uint32_t i = 0; i < type->count; i++) {
        put(p, i ? ", " : "");
        put_parameter_type(p, type->members[i], symbol->attrs, i);
        put_value_attrs(p, attrs_parameter(attrs_get(p->module, symbol->attrs), i),
                        type->members[i]);
        if (named) {
            put(p, " ");
            put_result(p, func_arg(i));
        }
    }
    put(p, !type->variadic ? ")" : type->count ? ", ...)" : "...)");
}

static void put_personality(Printer *p, const Symbol *symbol)
{
    if (!symbol->personality && !func_handles_exceptions(p->f))
        return;
    put(p, " personality ");
    put_type(p, TYPE_PTR);
    put(p, symbol->personality ? " " : " null");
    if (symbol->personality)
        put_address_of(p, symbol->personality);
}

static void put_header(Printer *p, SymbolId id, bool defines)
{
    enum { AFTER_PARAMETERS = SYMBOL_UNNAMED_ADDR | SYMBOL_LOCAL_UNNAMED_ADDR };
    const Symbol *symbol = module_symbol(p->module, id);
    const AttrList *attrs = attrs_get(p->module, symbol->attrs);
    Type result = type_info(p->module, symbol->type)->element;
    put(p, defines ? "define" : "declare");
    if (!defines)
        put_attachments(p, symbol->attrs, "");
    put_qualifiers(p, symbol, ~(SymbolFlags)AFTER_PARAMETERS);
    if (attrs->convention)
        text_format(p->out, " %s", attrs->convention);
    put_value_attrs(p, &attrs->result, result);
    put(p, " ");
    put_type(p, result);
    put(p, " ");
    put_symbol(p, id);
    put_parameters(p, symbol, defines);
    put_symbol_flags(p, symbol->flags & AFTER_PARAMETERS);
    put_function_attrs(p, &attrs->function);
    put_placement(p, symbol, "");
    if (defines) {
        put_personality(p, symbol);
        put_attachments(p, symbol->attrs, "");
    }
}

static void put_definition(Printer *p, const Func *f)
{
    printer_enter(p, f);
    put_header(p, f->symbol, true);
    put(p, " {\n");
    EACH_BLOCK (b, f) {
        if (b != ENTRY_BLOCK || p->block_names[b].text) {
            put(p, b != ENTRY_BLOCK ? "\n" : "");
            put_local_name(p, p->block_names[b]);
            put(p, ":\n");
        }
        for (uint32_t i = 0; b == ENTRY_BLOCK && i < f->parameter_count; i++)
            put_result_cast(p, func_arg(i));
        EACH_INST (v, f, b) {
            if (value_op(f, v) == OP_INVOKE)
                continue; /* its call has said it all */
            put_operand_casts(p, v);
            put(p, "  ");
            put_inst(p, v);
            put(p, "\n");
            put_result_cast(p, v);
        }
    }
    put(p, "}\n");
}

/* A blank line, unless nothing comes before it. */
static void start_paragraph(Printer *p)
{
    put(p, p->out->length ? "\n" : "");
}

static void put_symbols(Printer *p, bool functions)
{
    EACH_SYMBOL (id, p->module) {
        const Symbol *symbol = module_symbol(p->module, id);
        if ((symbol->kind == SYMBOL_FUNCTION) != functions)
            continue;
        /* Text that is kept as it came may name any type, as may an `elementtype` on assembly. */
        if (symbol->verbatim || symbol->flags & SYMBOL_ASSEMBLY)
            memset(p->type_is_used, true, p->module->types.count);
        if (declares_intrinsic(symbol) || symbol->flags & SYMBOL_ASSEMBLY)
            continue;
        if (functions)
            start_paragraph(p);
        if (symbol->verbatim) {
            text_format(p->out, "%s\n", symbol->verbatim);
        } else if (symbol->body) {
            put_definition(p, symbol->body);
        } else if (functions) {
            put_header(p, id, false);
            put(p, "\n");
        } else {
            put_variable(p, id);
        }
    }
}

static void put_collected(Printer *p)
{
    EACH_SYMBOL (id, p->module) {
        size_t start = p->out->length;
        if (declares_intrinsic(module_symbol(p->module, id))) {
            put(p, module_symbol(p->module, id)->verbatim);
            printer_collect(p, &p->intrinsics, start);
        }
    }
    for (uint32_t i = 0; i < p->intrinsics.strings.count; i++)
        text_format(p->out, "%s%s\n", i ? "" : "\n", p->intrinsics.strings.items[i]);
    for (uint32_t i = 0; i < p->groups.strings.count; i++)
        text_format(p->out, "%sattributes #%u = {%s }\n", i ? "" : "\n", i,
                    p->groups.strings.items[i]);
    put_named_metadata(p);
    for (uint32_t i = 0; i < p->metadata.strings.count; i++)
        text_format(p->out, "%s!%u = %s\n", i ? "" : "\n", i, p->metadata.strings.items[i]);
}

static void put_target(Printer *p, const char *property, const char *value)
{
    if (!value)
        return;
    text_format(p->out, "target %s = ", property);
    put_quoted(p, value, strlen(value));
    put(p, "\n");
}

static bool needs_definition(const Printer *p, uint32_t index)
{
    const TypeInfo *info = p->module->types.items[index];
    return p->type_is_used[index] && info->name &&
           (info->kind == KIND_STRUCT || info->name[0] == '%');
}

/* A type's members have smaller ids, so one walk downward meets every name that is needed. */
static void put_type_definitions(Printer *p)
{
    uint32_t count = p->module->types.count;
    size_t start = p->out->length;
    for (uint32_t i = count; i-- > 0;)
        if (needs_definition(p, i))
            put_struct_body(p, TYPE_FIRST_DERIVED + i);
    text_truncate(p->out, start);
    for (uint32_t i = 0; i < count; i++) {
        if (!needs_definition(p, i))
            continue;
        if (p->out->length == start)
            start_paragraph(p);
        put_type(p, TYPE_FIRST_DERIVED + i);
        put(p, " = type ");
        if (p->module->types.items[i]->kind == KIND_STRUCT)
            put_struct_body(p, TYPE_FIRST_DERIVED + i);
        else
            put(p, "opaque");
        put(p, "\n");
    }
}

static void print_whole(Text *out, const Module *m, Dialect dialect, bool typed)
{
    Text symbols = {0};
    Printer p = printer_start(&symbols, m);
    p.dialect = dialect;
    p.typed = typed;
    p.type_is_used = ARENA_ARRAY(&p.arena, bool, m->types.count);
    put_symbols(&p, false);
    put_symbols(&p, true);
    put_collected(&p);

    Text preamble = {0};
    p.out = &preamble;
    put_target(&p, "datalayout", m->layout_text);
    put_target(&p, "triple", m->triple);
    put_type_definitions(&p);
    if (symbols.length)
        start_paragraph(&p);
    text_append(out, preamble.bytes, preamble.length);
    text_append(out, symbols.bytes, symbols.length);
    text_free(&preamble);
    text_free(&symbols);
    printer_finish(&p);
}

void print_module_for(Text *out, const Module *m, Dialect dialect)
{
    print_whole(out, m, dialect, false);
}

void print_module_typed(Text *out, const Module *m)
{
    print_whole(out, m, OLDEST_DIALECT, true);
}

void print_module(Text *out, const Module *m)
{
    print_module_for(out, m, NEWEST_DIALECT);
}

void print_func(Text *out, const Func *f)
{
    Printer p = printer_start(out, f->module);
    put_definition(&p, f);
    printer_finish(&p);
}

void print_type(Text *out, const Module *m, Type t)
{
    Printer p = printer_start(out, m);
    put_type(&p, t);
}

static void print_in(Text *out, const Func *f, void (*put_part)(Printer *, uint32_t), uint32_t id)
{
    Printer p = printer_start(out, f->module);
    printer_enter(&p, f);
    put_part(&p, id);
    printer_finish(&p);
}

void print_value(Text *out, const Func *f, Value v)
{
    print_in(out, f, put_value, v);
}

void print_block_label(Text *out, const Func *f, Block b)
{
    print_in(out, f, put_block, b);
}

void print_inst(Text *out, const Func *f, Value v)
{
    print_in(out, f, put_inst, v);
}

bool funcs_print_alike(const Func *first, const Func *second)
{
    Text a = {0}, b = {0};
    print_func(&a, first);
    print_func(&b, second);
    bool alike = !strcmp(a.bytes, b.bytes);
    text_free(&a);
    text_free(&b);
    return alike;
}
