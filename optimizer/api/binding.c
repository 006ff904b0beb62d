/* Names that the host binds. Such a name is the host's even if the C library has it too: the
 * optimizer assumes nothing about it, and operations that need the library's function get that. */
#include "optimizer/api/module.h"

#include "optimizer/api/builder.h"
#include "optimizer/backend/legalize/legalize.h"
#include "optimizer/ir/clone.h"
#include "optimizer/ir/libfunc.h"
#include "optimizer/passes/pipeline.h"

#include <dlfcn.h>
#include <string.h>

/* Before a name that must be told from the C library's. */
static const char own_prefix[] = "assay.own.";

static const BoundName *find_bound(const AssayModule *module, const char *name)
{
    for (uint32_t i = module->bound.count; i-- > 0;)
        if (strcmp(module->bound.items[i].name, name) == 0)
            return &module->bound.items[i];
    return NULL;
}

static bool passes_for_library(const Module *m, const char *name)
{
    SymbolId id = module_find(m, name);
    LibFunc function = id && !module_symbol(m, id)->body ? libfunc_find(name) : NO_LIBFUNC;
    return function && libfunc_is_declared_by(m, function, module_symbol(m, id));
}

bool binding_mark_declarations(AssayModule *module)
{
    Module *m = module->ir;
    bool uses_library = false;
    EACH_SYMBOL (id, m) {
        Symbol *symbol = module_symbol(m, id);
        if (!passes_for_library(m, symbol->name))
            continue;
        AttrList list = *attrs_get(m, symbol->attrs);
        list.function.bits |= ATTR_NOBUILTIN;
        if (find_bound(module, symbol->name))
            symbol->attrs = attrs_intern(m, &list);
        else
            uses_library = true;
    }
    return uses_library;
}

static void bind(AssayModule *module, const char *name, uintptr_t address, const char *caller)
{
    ARENA_PUSH(&module->arena, &module->bound,
               (BoundName){arena_string(&module->arena, name, strlen(name)), address});
    if (!module->unoptimized || !passes_for_library(module->unoptimized, name))
        return;
    /* The optimizer took it for the library's, so that work is done again. */
    if (module->grew_since_optimized) {
        api_fail(module, "%s: @%s was optimized as the C library's; bind it earlier", caller, name);
        return;
    }
    module_free(module->ir);
    module->ir = module->unoptimized;
    module->unoptimized = NULL;
    assay_optimize(module, module->level);
}

void assay_bind(AssayModule *module, const char *name, AssayFunction function)
{
    bind(module, name, (uintptr_t)function, __func__);
}

void assay_bind_data(AssayModule *module, const char *name, const void *data)
{
    bind(module, name, (uintptr_t)data, __func__);
}

void assay_on_side_exit(AssayModule *module, AssaySideExit handler)
{
    bind(module, SIDE_EXIT_SYMBOL, (uintptr_t)handler, __func__);
}

/* Parsed text that defines memcpy means it, as a C library's own source does. */
static bool hides_library_name(const AssayModule *module, const Symbol *symbol)
{
    if (!libfunc_find(symbol->name) || strcmp(symbol->name, SIDE_EXIT_SYMBOL) == 0)
        return false;
    for (uint32_t i = 0; i < module->builders.count; i++)
        if (strcmp(module->builders.items[i]->name, symbol->name) == 0)
            return true;
    return symbol->data || (!symbol->body && find_bound(module, symbol->name));
}

Module *binding_separate_names(const AssayModule *module)
{
    Module *m = module->ir;
    EACH_SYMBOL (id, module->ir) {
        const Symbol *symbol = module_symbol(module->ir, id);
        if (!hides_library_name(module, symbol))
            continue;
        m = m == module->ir ? module_clone(m) : m;
        const char *name = arena_format(&m->arena, "%s%s", own_prefix, symbol->name);
        if (!module_find(m, name))
            module_rename(m, id, name);
    }
    return m;
}

const char *binding_plain_name(const char *name)
{
    size_t length = sizeof own_prefix - 1;
    return strncmp(name, own_prefix, length) == 0 && libfunc_find(name + length) ? name + length
                                                                                 : name;
}

bool binding_resolve(void *context, const ObjectSymbol *symbol, uint64_t *address)
{
    AssayModule *module = context;
    const BoundName *bound = find_bound(module, binding_plain_name(symbol->name));
    bool is_exit = strcmp(symbol->name, SIDE_EXIT_SYMBOL) == 0;
    if (is_exit && !bound)
        return api_fail(module, "assay_compile: there are guards; call assay_on_side_exit first");
    /* A static program has no dynamic symbols, and binds the library's functions itself. */
    bool looks_up = !bound || (!is_exit && libfunc_find(symbol->name));
    *address = looks_up ? (uintptr_t)dlsym(RTLD_DEFAULT, symbol->name) : 0;
    if (!*address && bound)
        *address = bound->address;
    return *address || bound;
}
