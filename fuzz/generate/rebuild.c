/* Gives a function another signature, by copying its body into a new one. */
#include "fuzz/generate/rebuild.h"

CloneMap rebuild_with_signature(const Func *from, Type result, IdList parameters, IdList kept,
                                Arena *arena)
{
    Module *m = from->module;
    Symbol *symbol = func_symbol(from);
    AttrList attrs = *func_attrs(from);
    Attrs *kept_attrs = ARENA_ARRAY(arena, Attrs, kept.count);
    for (uint32_t i = 0; i < kept.count; i++) {
        kept_attrs[i] = *attrs_parameter(&attrs, kept.items[i]);
        kept_attrs[i].bits &= ~(AttrBits)ATTR_RETURNED;
    }
    attrs.parameters = kept_attrs;
    attrs.parameter_count = kept.count;
    if (result != func_result_type(from))
        attrs.result = (Attrs){0};
    symbol->attrs = attrs_intern(m, &attrs);
    symbol->type = type_function(m, result, parameters.items, parameters.count,
                                 type_info(m, symbol->type)->variadic);
    CloneMap r = clone_map_new(from, func_new(m, from->symbol), arena);
    idmap_put(&r.blocks, ENTRY_BLOCK, ENTRY_BLOCK);
    for (uint32_t i = 0; i < kept.count; i++)
        idmap_put(&r.values, func_arg(kept.items[i]), func_arg(i));
    return r;
}

void rebuild_finish(CloneMap *r)
{
    clone_body(r);
    Symbol *symbol = func_symbol(r->to);
    func_free(symbol->body);
    symbol->body = r->to;
    r->from = NULL;
}
