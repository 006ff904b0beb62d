#include "optimizer/ir/libfunc.h"

#include "optimizer/ir/inst.h"

#include <stdio.h>
#include <string.h>

/* The words of libfunc.def. */
enum { VOID = C_VOID, INT = C_INT, LONG = C_LONG, FLOAT = C_FLOAT, DOUBLE = C_DOUBLE };
enum { REAL = C_REAL, PTR = C_PTR, REF = C_REF, NEW = C_NEW };
enum {
    NONE = 0,
    READS = MEMORY_READ_ARGUMENT,
    WRITES = MEMORY_WRITE_ARGUMENT,
    UPDATES = READS | WRITES,
    INDIRECT = MEMORY_READ_OTHER | MEMORY_WRITE_OTHER, /* as through a va_list */
    ERRNO = MEMORY_WRITE_ERRNO,
    READS_ERRNO = MEMORY_READ_ERRNO,
    HIDDEN = MEMORY_READ_INACCESSIBLE, /* reads the library's own state, such as the locale */
    STATE = HIDDEN | MEMORY_WRITE_INACCESSIBLE,
    HEAP = STATE | ERRNO,
    IO = STATE | ERRNO,
    PARSES = UPDATES | HIDDEN | ERRNO,
    ANY = MEMORY_ALL,
};
enum {
    VARIADIC = LIBFUNC_VARIADIC,
    NORETURN = LIBFUNC_NORETURN,
    CALLS_BACK = LIBFUNC_CALLS_BACK,
    SIGN_ONLY = LIBFUNC_SIGN_ONLY,
    APPROXIMATE = LIBFUNC_APPROXIMATE,
    SINGLE = LIBFUNC_SINGLE,
    OBJECTS = LIBFUNC_OBJECTS,
    ARRAYS = LIBFUNC_ARRAYS,
    RUST = LIBFUNC_RUST,
    SIZED = LIBFUNC_SIZED,
    THROWS = LIBFUNC_THROWS,
};

const LibFuncInfo libfunc_table[LIBFUNC_COUNT] = {
    {""},
#define LIST(...) __VA_ARGS__
#define LIBFUNC(name, result, parameters, memory, traits, op) \
    {#name, result, {LIST parameters}, memory, traits, op},
#include "optimizer/ir/libfunc.def"
#undef LIBFUNC
};

/* Newer versions of rustc mangle the allocator's names, as _RNvCs..._7___rustc12___rust_alloc. */
static const char *without_rust_mangling(const char *name)
{
    static const char crate[] = "7___rustc";
    const char *rest = strncmp(name, "_RNv", 4) == 0 ? strstr(name, crate) : NULL;
    if (!rest)
        return name;
    rest += sizeof crate - 1;
    rest += strspn(rest, "0123456789");
    return strncmp(rest, "___rust_", 8) == 0 ? rest + 1 : name;
}

LibFunc libfunc_find(const char *name)
{
    name = without_rust_mangling(name);
    for (LibFunc function = 1; function < LIBFUNC_COUNT; function++)
        if (libfunc_name(function)[0] == name[0] && strcmp(libfunc_name(function), name) == 0)
            return function;
    return NO_LIBFUNC;
}

LibFunc libfunc_unfortified(LibFunc function)
{
    const char *name = libfunc_name(function), *suffix = strstr(name, "_chk");
    if (!suffix)
        return function;
    char plain[32];
    snprintf(plain, sizeof plain, "%.*s", (int)(suffix - name - 2), name + 2);
    return libfunc_find(plain);
}

static Type type_for(LibFunc function, CType type)
{
    switch (type) {
    case C_VOID: return TYPE_VOID;
    case C_INT: return TYPE_I32;
    case C_LONG: return TYPE_I64;
    case C_FLOAT: return TYPE_FLOAT;
    case C_DOUBLE: return TYPE_DOUBLE;
    case C_REAL: return libfunc_has(function, LIBFUNC_SINGLE) ? TYPE_FLOAT : TYPE_DOUBLE;
    case C_PTR:
    case C_REF:
    case C_NEW: break;
    }
    return TYPE_PTR;
}

Type libfunc_result_type(LibFunc function)
{
    return type_for(function, libfunc_table[function].result);
}

uint32_t libfunc_parameter_count(LibFunc function)
{
    uint32_t count = 0;
    while (libfunc_table[function].parameters[count] != C_VOID)
        count++;
    return count;
}

Type libfunc_parameter_type(LibFunc function, uint32_t index)
{
    return type_for(function,
                    libfunc_table[function].parameters[MIN(index, MAX_LIBFUNC_PARAMETERS)]);
}

Type libfunc_type(Module *m, LibFunc function)
{
    Type parameters[MAX_LIBFUNC_PARAMETERS];
    for (uint32_t i = 0; i < MAX_LIBFUNC_PARAMETERS; i++)
        parameters[i] = libfunc_parameter_type(function, i);
    return type_function(m, libfunc_result_type(function), parameters,
                         libfunc_parameter_count(function),
                         libfunc_has(function, LIBFUNC_VARIADIC));
}

static bool is_portable(CType type)
{
    return type == C_FLOAT || type == C_DOUBLE || type == C_REAL;
}

bool libfunc_is_portable(LibFunc function)
{
    for (uint32_t i = 0; i < libfunc_parameter_count(function); i++)
        if (!is_portable(libfunc_table[function].parameters[i]))
            return false;
    return is_portable(libfunc_table[function].result);
}

bool libfunc_has_type(const Module *m, LibFunc function, Type type)
{
    const TypeInfo *info = type_info(m, type);
    if (module_is_narrow(m) && !libfunc_is_portable(function))
        return false;
    if (info->variadic != libfunc_has(function, LIBFUNC_VARIADIC) ||
        info->count != libfunc_parameter_count(function) ||
        info->element != libfunc_result_type(function))
        return false;
    for (uint32_t i = 0; i < info->count; i++)
        if (info->members[i] != libfunc_parameter_type(function, i))
            return false;
    return true;
}

bool func_forbids_builtins(const Func *f)
{
    const Attrs *attrs = &func_attrs(f)->function;
    return attrs_find(attrs, STRING_ATTRIBUTE_NO_BUILTINS) ||
           attrs_find(attrs, STRING_ATTRIBUTE_NO_BUILTIN_ANY);
}

static bool declares(const Module *m, LibFunc function, const Symbol *symbol)
{
    return symbol->kind == SYMBOL_FUNCTION && !symbol->body && !symbol->unsupported &&
           symbol->linkage == LINKAGE_EXTERNAL && libfunc_has_type(m, function, symbol->type);
}

bool libfunc_is_declared_by(const Module *m, LibFunc function, const Symbol *symbol)
{
    return declares(m, function, symbol) &&
           !(attrs_get(m, symbol->attrs)->function.bits & ATTR_NOBUILTIN);
}

LibFunc libfunc_called(const Func *f, Value v)
{
    if (value_op(f, v) != OP_CALL || !call_callee(f, v))
        return NO_LIBFUNC;
    if (call_attr_bits(f, v) & ATTR_NOBUILTIN &&
        !attrs_find(&attrs_get(f->module, inst_at(f, v)->attrs)->function, ATTRIBUTE_BUILTIN))
        return NO_LIBFUNC;
    const Symbol *callee = module_symbol(f->module, call_callee(f, v));
    if (callee->body || callee->type != inst_at(f, v)->aux)
        return NO_LIBFUNC;
    LibFunc function = libfunc_find(callee->name);
    return function && declares(f->module, function, callee) ? function : NO_LIBFUNC;
}
