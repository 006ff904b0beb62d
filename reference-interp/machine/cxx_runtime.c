/* Throwing and catching in a whole program, as the Itanium C++ ABI has them. A type is the symbol
 * of its std::type_info, whose initializer lists its bases. */
#include "reference-interp/machine/machine.h"

enum { EXCEPTION_ALIGN = 16, MAX_BASE_DEPTH = 64, WORD = 8 };

/* Offsets in the kinds of type_info. */
enum { ONLY_BASE = 16, FIRST_BASE = 24, BASE_STRIDE = 16 };
enum { POINTEE_QUALIFIERS = 16, POINTEE = 24 };
enum { BASE_IS_VIRTUAL = 1, BASE_IS_PUBLIC = 2, BASE_OFFSET_SHIFT = 8 };

/* Types */

static SymbolId symbol_at(const Symbol *type, uint64_t offset)
{
    for (uint32_t i = 0; type->data && i < type->data->relocation_count; i++)
        if (type->data->relocations[i].offset == offset)
            return type->data->relocations[i].symbol;
    return NO_SYMBOL;
}

static int64_t number_at(const Interp *interp, const Symbol *type, uint64_t offset, size_t size)
{
    int64_t number = 0;
    if (type->data && type->data->bytes && offset + size <= type_size(interp->module, type->type))
        memcpy(&number, type->data->bytes + offset, size);
    return number;
}

static bool is_of_kind(const Interp *interp, const Symbol *type, const char *kind)
{
    SymbolId table = symbol_at(type, 0);
    return table && strstr(module_symbol(interp->module, table)->name, kind);
}

/* The offset of a virtual base is in the object's virtual table. */
static bool move_to_base(Interp *interp, Cell *object, int64_t flags)
{
    Cell offset = {(uint64_t)(flags >> BASE_OFFSET_SHIFT)}, table;
    if (!object->bits)
        return true;
    if (flags & BASE_IS_VIRTUAL &&
        !(memory_load(interp, *object, machine_form(interp, TYPE_PTR), 1, &table) &&
          memory_load(interp, (Cell){table.bits + offset.bits, table.shadow},
                      machine_form(interp, TYPE_I64), 1, &offset)))
        return false;
    object->bits += offset.bits;
    return true;
}

/* Counts the distinct public bases of `wanted`, up to 2. `found` receives the first. */
static void find_base(Interp *interp, SymbolId id, Cell object, SymbolId wanted, uint32_t depth,
                      Cell *found, uint32_t *count)
{
    const Symbol *type = module_symbol(interp->module, id);
    if (id == wanted) {
        *count += !*count || found->bits != object.bits;
        *found = object;
    }
    if (id == wanted || depth == MAX_BASE_DEPTH)
        return;
    if (is_of_kind(interp, type, "__si_class_type_info"))
        find_base(interp, symbol_at(type, ONLY_BASE), object, wanted, depth + 1, found, count);
    if (!is_of_kind(interp, type, "__vmi_class_type_info"))
        return;
    for (uint64_t at = FIRST_BASE; symbol_at(type, at); at += BASE_STRIDE) {
        int64_t flags = number_at(interp, type, at + WORD, WORD);
        Cell base = object;
        if (flags & BASE_IS_PUBLIC && move_to_base(interp, &base, flags))
            find_base(interp, symbol_at(type, at), base, wanted, depth + 1, found, count);
    }
}

static bool converts(Interp *interp, SymbolId from, Cell object, SymbolId to, Cell *converted)
{
    uint32_t count = 0;
    find_base(interp, from, object, to, 0, converted, &count);
    return count == 1;
}

static bool is_pointer_type(const Symbol *type)
{
    return !strncmp(type->name, "_ZTIP", strlen("_ZTIP"));
}

static bool pointer_converts(Interp *interp, const Symbol *from, Cell *pointer, const Symbol *to)
{
    if (!strcmp(to->name, "_ZTIPKv"))
        return true;
    if (!strcmp(to->name, "_ZTIPv"))
        return strncmp(from->name, "_ZTIPK", strlen("_ZTIPK")) != 0;
    /* The library defines those of the basic types, which can only gain `const`. */
    if (!from->data || !to->data)
        return to->name[strlen("_ZTIP")] == 'K' &&
               !strcmp(from->name + strlen("_ZTIP"), to->name + strlen("_ZTIPK"));
    return !(number_at(interp, from, POINTEE_QUALIFIERS, 4) &
             ~number_at(interp, to, POINTEE_QUALIFIERS, 4)) &&
           converts(interp, symbol_at(from, POINTEE), *pointer, symbol_at(to, POINTEE), pointer);
}

bool cxx_catches(Interp *interp, Thrown *thrown, SymbolId type)
{
    const Symbol *from = module_symbol(interp->module, thrown->type);
    const Symbol *to = module_symbol(interp->module, type);
    Cell caught;
    bool catches =
        is_pointer_type(from)
            ? is_pointer_type(to) &&
                  memory_load(interp, thrown->object, machine_form(interp, TYPE_PTR), 1, &caught) &&
                  (from == to || pointer_converts(interp, from, &caught, to))
            : converts(interp, thrown->type, thrown->object, type, &caught);
    if (catches)
        thrown->caught_as = caught;
    return catches;
}

/* Exceptions */

Thrown *cxx_thrown(const Interp *interp, Cell pointer)
{
    for (uint32_t i = interp->exceptions.thrown.count; i-- > 0;)
        if (interp->exceptions.thrown.items[i].object.bits == pointer.bits)
            return &interp->exceptions.thrown.items[i];
    return NULL;
}

static Cell argument(const Interp *interp, uint32_t index)
{
    return interp->passing.items[index];
}

static bool give(Interp *interp, Cell result)
{
    interp->passing.count = 0;
    passing_append(interp, &result, 1);
    return true;
}

static bool allocate_exception(Interp *interp)
{
    ObjectId id =
        object_place_local(interp, OBJECT_HEAP, argument(interp, 0).bits, EXCEPTION_ALIGN);
    return id && give(interp, pointer_cell(object_at(interp, id)->base, id, NO_TAG));
}

static bool release(Interp *interp, Cell pointer)
{
    ObjectId id = pointer_resolve(interp, pointer);
    const Object *object = object_at(interp, id);
    if (object->kind != OBJECT_HEAP || object->freed || object->base != pointer.bits)
        return machine_undefined(interp, "freeing an exception that was not allocated");
    object_free_heap(interp, id);
    return true;
}

static bool free_exception(Interp *interp)
{
    return release(interp, argument(interp, 0));
}

static bool terminate(Interp *interp)
{
    return machine_stop(interp, END_ABORTED, "std::terminate");
}

/* No cleanup runs unless there is a handler. */
static bool raise_exception(Interp *interp, const Thrown *thrown)
{
    interp->exceptions.pointer = thrown->object;
    if (!exception_has_handler(interp))
        return machine_stop(interp, END_ABORTED, "an exception of type @%s is not caught",
                            module_symbol(interp->module, thrown->type)->name);
    interp->exceptions.in_flight = !interp->stopped;
    return false;
}

static bool throw_exception(Interp *interp)
{
    ObjectId type = pointer_resolve(interp, argument(interp, 1));
    if (object_at(interp, type)->kind != OBJECT_GLOBAL)
        return machine_undefined(interp, "throwing something that has no type_info");
    Cell object = argument(interp, 0);
    VEC_PUSH(&interp->exceptions.thrown, (Thrown){object, type, argument(interp, 2), object});
    return raise_exception(interp, &VEC_LAST(&interp->exceptions.thrown));
}

static bool get_exception_pointer(Interp *interp)
{
    const Thrown *thrown = cxx_thrown(interp, argument(interp, 0));
    return thrown ? give(interp, thrown->caught_as)
                  : machine_undefined(interp, "catching something that was not thrown");
}

static bool begin_catch(Interp *interp)
{
    Thrown *thrown = cxx_thrown(interp, argument(interp, 0));
    if (thrown) {
        thrown->handlers++;
        thrown->is_rethrown = false;
        VEC_PUSH(&interp->exceptions.caught, thrown->object);
    }
    return get_exception_pointer(interp);
}

static Thrown *innermost_caught(const Interp *interp)
{
    const Exceptions *all = &interp->exceptions;
    return all->caught.count ? cxx_thrown(interp, VEC_LAST(&all->caught)) : NULL;
}

static bool rethrow(Interp *interp)
{
    Thrown *thrown = innermost_caught(interp);
    if (!thrown)
        return terminate(interp);
    thrown->is_rethrown = true;
    return raise_exception(interp, thrown);
}

static bool destroy(Interp *interp, Thrown thrown)
{
    SymbolId destructor;
    if (!thrown.destructor.bits)
        return true;
    if (!call_function_at(interp, thrown.destructor, &destructor))
        return false;
    const Symbol *symbol = module_symbol(interp->module, destructor);
    const TypeInfo *type = type_info(interp->module, symbol->type);
    if (!symbol->body || type->count != 1 || type->members[0] != TYPE_PTR)
        return machine_stop(interp, END_UNSUPPORTED, "@%s as a destructor", symbol->name);
    give(interp, thrown.object);
    return call_enter(interp, destructor, NULL) && execute_frame(interp);
}

static bool end_catch(Interp *interp)
{
    Thrown *thrown = innermost_caught(interp);
    if (!thrown)
        return machine_undefined(interp, "__cxa_end_catch outside a handler");
    interp->exceptions.caught.count--;
    if (--thrown->handlers || thrown->is_rethrown)
        return true;
    Thrown finished = *thrown;
    *thrown = VEC_POP(&interp->exceptions.thrown);
    return destroy(interp, finished) && release(interp, finished.object);
}

/* dynamic_cast(object, from, to, hint). The two words before a virtual table's first function are
 * the offset to the whole object, and its type. */
static bool dynamic_cast(Interp *interp)
{
    const Form *pointer = machine_form(interp, TYPE_PTR);
    Cell object = argument(interp, 0), table, offset, type, found;
    SymbolId wanted = pointer_resolve(interp, argument(interp, 2));
    if (!memory_load(interp, object, pointer, WORD, &table) ||
        !memory_load(interp, (Cell){table.bits - WORD, table.shadow}, pointer, WORD, &type) ||
        !memory_load(interp, (Cell){table.bits - WORD - WORD, table.shadow},
                     machine_form(interp, TYPE_I64), WORD, &offset))
        return false;
    SymbolId whole = pointer_resolve(interp, type);
    if (object_at(interp, whole)->kind != OBJECT_GLOBAL)
        return machine_undefined(interp, "dynamic_cast of something that has no type_info");
    object.bits += offset.bits;
    return give(interp, converts(interp, whole, object, wanted, &found) ? found : (Cell){0});
}

/* In a signature, the result comes first: v is void, p a pointer and l an i64. */
static bool has_signature(const Signature *signature, const char *letters)
{
    bool fits = strlen(letters) == signature->count + 1;
    for (uint32_t i = 0; fits && letters[i]; i++)
        fits = (i ? signature->ports[i - 1] : signature->result).type ==
               (letters[i] == 'p'   ? TYPE_PTR
                : letters[i] == 'l' ? TYPE_I64
                                    : TYPE_VOID);
    return fits;
}

RuntimeFunction *cxx_runtime_find(const char *name, const Signature *signature)
{
    static const struct {
        const char *name;
        const char *signature;
        RuntimeFunction *run;
    } functions[] = {
        {"__cxa_allocate_exception", "pl", allocate_exception},
        {"__cxa_free_exception", "vp", free_exception},
        {"__cxa_throw", "vppp", throw_exception},
        {"__cxa_rethrow", "v", rethrow},
        {"__cxa_get_exception_ptr", "pp", get_exception_pointer},
        {"__cxa_begin_catch", "pp", begin_catch},
        {"__cxa_end_catch", "v", end_catch},
        {"__cxa_pure_virtual", "v", terminate},
        {"__dynamic_cast", "ppppl", dynamic_cast},
        {"_ZSt9terminatev", "v", terminate},
    };
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (!strcmp(name, functions[i].name) && has_signature(signature, functions[i].signature))
            return functions[i].run;
    return NULL;
}
