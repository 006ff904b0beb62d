#include "smt/semantics/callees.h"

#include "optimizer/ir/attrs_compare.h"
#include "optimizer/ir/inst.h"
#include "optimizer/ir/libfunc.h"

const Symbol *direct_callee(const Func *f, Value call)
{
    SymbolId id = value_op(f, call) == OP_CALL ? call_callee(f, call) : NO_SYMBOL;
    const Symbol *symbol = id ? module_symbol(f->module, id) : NULL;
    bool fits = symbol && symbol->kind == SYMBOL_FUNCTION && symbol->type == inst_at(f, call)->aux;
    return fits ? symbol : NULL;
}

const AttrList *callee_attrs(const Func *f, Value call)
{
    const Symbol *callee = direct_callee(f, call);
    return attrs_get(f->module, callee ? callee->attrs : NO_ATTRS);
}

AttrBits function_bits_implied(AttrBits bits, uint8_t denied)
{
    bits |= bits & ATTR_WILLRETURN ? ATTR_MUSTPROGRESS : 0;
    bits |= (denied & MEMORY_WRITES) == MEMORY_WRITES ? ATTR_NOFREE : 0;
    return denied == MEMORY_ALL ? bits | ATTR_NOSYNC : bits;
}

AttrBits pointer_bits_implied(AttrBits bits, AttrBits function_bits, uint8_t denied)
{
    enum { UNUSED = ATTR_READNONE | ATTR_READONLY | ATTR_WRITEONLY };
    bits |= function_bits & ATTR_NOFREE;
    bits |= denied & MEMORY_WRITE_ARGUMENT ? ATTR_READONLY : 0;
    bits |= denied & MEMORY_READ_ARGUMENT ? ATTR_WRITEONLY : 0;
    bool is_unused = bits & ATTR_READNONE || (bits & ATTR_READONLY && bits & ATTR_WRITEONLY);
    return is_unused ? bits | UNUSED : bits;
}

/* The C library */

/* By position, for the functions that write through some arguments: those that they only read. */
static uint32_t parameters_only_read(LibFunc function)
{
    static const struct {
        uint32_t mask;
        const char *names;
    } rows[] = {
        {1, " printf vprintf scanf strtol strtoll strtoul strtoull strtod strtof fputs "
            "fputs_unlocked fwrite fwrite_unlocked stat stat64 lstat lstat64 remove unlink "},
        {2, " memcpy memmove mempcpy strcpy stpcpy strncpy stpncpy strcat strncat strtok strtok_r "
            "fprintf vfprintf sprintf vsprintf fscanf "},
        {3, " sscanf rename utime freopen freopen64 "},
        {4, " snprintf vsnprintf "},
    };
    static const char prefix[] = "__isoc99_";
    const char *name = libfunc_name(function);
    name += strncmp(name, prefix, strlen("__isoc")) ? 0 : strlen(prefix);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        for (const char *at = rows[i].names; (at = strstr(at + 1, name));)
            if (at[-1] == ' ' && at[strlen(name)] == ' ')
                return rows[i].mask;
    return 0;
}

/* What more is true of the first parameter. Its `noalias` holds for the others too. */
static AttrBits destination_bits(LibFunc function)
{
    switch (function) {
    case LIB_memcpy:
    case LIB_strcpy:
    case LIB_strncpy: return ATTR_NOALIAS | ATTR_WRITEONLY | ATTR_RETURNED;
    case LIB_mempcpy:
    case LIB_stpcpy:
    case LIB_stpncpy:
    case LIB_sprintf:
    case LIB_snprintf: return ATTR_NOALIAS | ATTR_WRITEONLY;
    case LIB_strcat:
    case LIB_strncat: return ATTR_NOALIAS | ATTR_RETURNED;
    case LIB_memmove:
    case LIB_memset: return ATTR_WRITEONLY | ATTR_RETURNED;
    case LIB_fgets:
    case LIB_fgets_unlocked:
    case LIB_fread:
    case LIB_fread_unlocked: return ATTR_WRITEONLY;
    default: return 0;
    }
}

static bool opens_stream(LibFunc function)
{
    return function == LIB_fopen || function == LIB_fopen64 || function == LIB_fdopen ||
           function == LIB_tmpfile || function == LIB_tmpfile64;
}

static bool manages_heap(LibFunc function)
{
    return libfunc_table[function].result == C_NEW || function == LIB_free ||
           function == LIB_posix_memalign;
}

static bool frees_block(LibFunc function)
{
    return function == LIB_free || function == LIB_realloc ||
           (libfunc_family(function) && libfunc_parameter_type(function, 0) == TYPE_PTR);
}

static AttrBits function_bits_of(LibFunc function)
{
    AttrBits bits = libfunc_has(function, LIBFUNC_NORETURN) ? ATTR_NORETURN : ATTR_WILLRETURN;
    bits |=
        ATTR_NORECURSE | ATTR_NOSYNC | (libfunc_has(function, LIBFUNC_THROWS) ? 0 : ATTR_NOUNWIND);
    if (libfunc_has(function, LIBFUNC_CALLS_BACK))
        bits &= ATTR_NORETURN;
    if (!strncmp(libfunc_name(function), "pthread_", strlen("pthread_")))
        bits &= ~(AttrBits)(ATTR_NOSYNC | ATTR_WILLRETURN);
    bits |= frees_block(function) ? 0 : ATTR_NOFREE;
    return bits |
           (!libfunc_table[function].memory && libfunc_table[function].op ? ATTR_SPECULATABLE : 0);
}

/* All that a declaration may say of it. NO_LIBFUNC gives nothing. */
static const AttrList *library_attrs(LibFunc function, Arena *arena)
{
    if (!function)
        return &no_attrs;
    const LibFuncInfo *info = &libfunc_table[function];
    uint32_t count = libfunc_parameter_count(function), only_read = parameters_only_read(function);
    Attrs *parameters = ARENA_ARRAY(arena, Attrs, count + 1);
    for (uint32_t i = 0; i < count; i++)
        parameters[i].bits = ATTR_NOUNDEF | (info->parameters[i] == C_REF ? ATTR_NOCAPTURE : 0) |
                             (only_read >> i & 1 ? ATTR_READONLY : 0) |
                             (destination_bits(function) & (i ? ATTR_NOALIAS : UINT32_MAX));
    AttrList list = {.parameter_count = count, .parameters = parameters};
    list.result.bits =
        ATTR_NOUNDEF | (info->result == C_NEW || opens_stream(function) ? ATTR_NOALIAS : 0);
    /* LLVM takes an allocator to leave errno alone. */
    list.function.memory_denied =
        (uint8_t)~info->memory |
        (manages_heap(function) ? MEMORY_READ_ERRNO | MEMORY_WRITE_ERRNO : 0);
    list.function.bits = function_bits_of(function);
    return arena_copy(arena, &list, sizeof list);
}

/* Ignores quotes and spaces in `value`. */
static bool is_spelled(const char *value, const char *expected)
{
    for (; value && *value; value++)
        if (*value != '"' && *value != ' ' && *value != *expected++)
            return false;
    return value && !*expected;
}

static bool describes_allocator(LibFunc function, const Attribute *listed)
{
    static const struct {
        LibFunc function;
        const char *kind;
        const char *size;
    } rows[] = {
        {LIB_malloc, "alloc,uninitialized", "0"},
        {LIB_calloc, "alloc,zeroed", "0,1"},
        {LIB_realloc, "realloc", "1"},
        {LIB_aligned_alloc, "alloc,uninitialized,aligned", "1"},
        {LIB_memalign, "alloc,uninitialized,aligned", "1"},
        {LIB_free, "free", "-"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i].function == function)
            return is_spelled(listed->value,
                              listed->kind == ATTRIBUTE_ALLOCKIND ? rows[i].kind : rows[i].size);
    return false;
}

static bool library_allows(LibFunc function, const Attribute *listed)
{
    switch (listed->kind) {
    case ATTRIBUTE_NOCALLBACK: return function && !libfunc_has(function, LIBFUNC_CALLS_BACK);
    case ATTRIBUTE_NOCREATEUNDEFORPOISON: return function && !libfunc_table[function].memory;
    case ATTRIBUTE_ALLOCKIND:
    case ATTRIBUTE_ALLOCSIZE: return describes_allocator(function, listed);
    case ATTRIBUTE_ALLOCALIGN: return function == LIB_aligned_alloc || function == LIB_memalign;
    case ATTRIBUTE_ALLOCPTR: return frees_block(function);
    case STRING_ATTRIBUTE_ALLOC_FAMILY:
        return manages_heap(function) && !libfunc_family(function) &&
               is_spelled(listed->value, "malloc");
    default: return false;
    }
}

/* Justifying */

typedef struct Grounds {
    AttrsComparison modules;
    const AttrList *source;
    LibFunc function;
    const AttrList *library;
} Grounds;

const char *attr_bits_name(AttrBits bits)
{
    return bits ? attr_table[attr_kind_of_bit(bits & (0 - bits))].text : NULL;
}

static const char *unjustified_at(const Grounds *g, const Attrs *source, const Attrs *target,
                                  AttrBits unjustified_bits)
{
    for (uint32_t i = 0; i < target->listed_count; i++) {
        const Attribute *listed = &target->listed[i];
        if (attribute_classes(listed) & ATTR_CLASSES_MEANING &&
            !attrs_imply(g->modules, source, target, listed) &&
            !library_allows(g->function, listed))
            return listed->name;
    }
    return attr_bits_name(target->bits & unjustified_bits);
}

/* Attributes of values are left out: they are checked on the values. */
static const char *first_unjustified(const Grounds *g, const AttrList *target, uint8_t excused)
{
    const AttrList *source = g->source, *library = g->library;
    uint8_t denied = source->function.memory_denied | library->function.memory_denied;
    AttrBits bits = function_bits_implied(source->function.bits | library->function.bits, denied);
    if (target->function.memory_denied & ~(denied | excused))
        return "memory";
    const char *name =
        unjustified_at(g, &source->function, &target->function, FUNCTION_BEHAVIOUR_BITS & ~bits);
    name = name ? name
                : unjustified_at(g, &source->result, &target->result,
                                 ATTR_NOALIAS & ~(source->result.bits | library->result.bits));
    for (uint32_t i = 0; !name && i < target->parameter_count; i++) {
        AttrBits own = attrs_parameter(source, i)->bits | attrs_parameter(library, i)->bits;
        name = unjustified_at(g, attrs_parameter(source, i), &target->parameters[i],
                              PARAMETER_BEHAVIOUR_BITS & ~pointer_bits_implied(own, bits, denied));
    }
    return name;
}

static const Symbol *twin_of(const World *w, Side side, const Symbol *symbol)
{
    const Module *other = w->modules[!side];
    SymbolId id = module_find(other, symbol->name);
    const Symbol *twin = id ? module_symbol(other, id) : NULL;
    bool fits = twin && twin->kind == SYMBOL_FUNCTION && !twin->unsupported &&
                types_equal(w->modules[side], symbol->type, other, twin->type);
    return fits ? twin : NULL;
}

/* `source` may be NULL. */
static Grounds grounds_for(World *w, const Symbol *source, const Symbol *target)
{
    LibFunc function = libfunc_find(target->name);
    if (function && !libfunc_is_declared_by(w->modules[TARGET], function, target))
        function = NO_LIBFUNC;
    return (Grounds){{w->modules[SOURCE], w->modules[TARGET]},
                     attrs_get(w->modules[SOURCE], source ? source->attrs : NO_ATTRS),
                     function,
                     library_attrs(function, &w->arena)};
}

void check_library_call(World *w, const Func *f, Value call)
{
    const Symbol *callee = direct_callee(f, call);
    Grounds g = grounds_for(w, twin_of(w, TARGET, callee), callee);
    const char *name = first_unjustified(&g, attrs_get(f->module, inst_at(f, call)->attrs),
                                         MEMORY_READ_ERRNO | MEMORY_WRITE_ERRNO);
    if (name)
        world_give_up(w, "the target adds `%s` to a call of @%s", name, callee->name);
}

/* Merging */

static void add_result_attrs(Attrs *to, const Attrs *added)
{
    to->bits |= added->bits & (ATTR_NOUNDEF | ATTR_NONNULL);
    to->nofpclass |= added->nofpclass;
    to->align = MAX(to->align, added->align);
    to->dereferenceable = MAX(to->dereferenceable, added->dereferenceable);
    to->dereferenceable_or_null = MAX(to->dereferenceable_or_null, added->dereferenceable_or_null);
    if (added->range_count) {
        to->range_count = added->range_count;
        to->ranges = added->ranges;
    }
}

/* A definition's own verdict covers what it newly asks of its arguments. */
static void ask_no_more_than(Arena *arena, AttrList *list, const AttrList *source)
{
    Attrs *parameters = arena_copy(arena, list->parameters, list->parameter_count * sizeof(Attrs));
    for (uint32_t i = 0; i < list->parameter_count; i++) {
        const Attrs *asked = attrs_parameter(source, i);
        parameters[i].bits &= asked->bits | ~(AttrBits)ATTR_NONNULL;
        parameters[i].range_count = asked->range_count;
        parameters[i].ranges = asked->ranges;
    }
    list->parameters = parameters;
}

/* Of the bits that describe no behaviour, it gains only those that `library` has too. */
static AttrList merged(Arena *arena, AttrList own, const AttrList *twin, const AttrList *library)
{
    own.function.bits |= twin->function.bits & FUNCTION_BEHAVIOUR_BITS;
    own.function.memory_denied |= twin->function.memory_denied;
    own.result.bits |= twin->result.bits & (ATTR_NOALIAS | library->result.bits);
    uint32_t count = MAX(own.parameter_count, twin->parameter_count);
    Attrs *parameters = ARENA_ARRAY(arena, Attrs, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        parameters[i] = *attrs_parameter(&own, i);
        parameters[i].bits |= attrs_parameter(twin, i)->bits &
                              (POINTER_BEHAVIOUR_BITS | attrs_parameter(library, i)->bits);
    }
    own.parameter_count = count;
    own.parameters = parameters;
    return own;
}

bool returns_only_poison(const Func *f)
{
    EACH_BLOCK (b, f)
        if (value_op(f, block_terminator(f, b)) == OP_RET &&
            value_op(f, operand_if_any(f, block_terminator(f, b), 0)) != OP_POISON)
            return false;
    return true;
}

/* Then its verdict may be against a source whose result was dropped too. */
static bool drops_result(const Symbol *source, const Symbol *target)
{
    return source->body && target->body && returns_only_poison(target->body) &&
           !returns_only_poison(source->body);
}

const AttrList *callee_contract(World *w, Side side, const Func *f, Value call)
{
    const AttrList *own = callee_attrs(f, call);
    const Symbol *callee = direct_callee(f, call);
    if (!callee || w->modules[SOURCE] == w->modules[TARGET])
        return own;
    const Symbol *twin = twin_of(w, side, callee);
    const Symbol *source = side == SOURCE ? callee : twin, *target = side == SOURCE ? twin : callee;
    /* A definition that only one side has is seen through, or matches no call of the other. */
    if (!target || (!source && symbol_is_exact(target)))
        return own;
    bool has_verdict = source && symbol_is_exact(source) && symbol_is_exact(target);
    if (has_verdict && side == SOURCE && drops_result(source, target))
        return own;
    Grounds g = grounds_for(w, source, target);
    const AttrList *in_target = attrs_get(w->modules[TARGET], target->attrs);
    const char *name = has_verdict ? NULL : first_unjustified(&g, in_target, 0);
    if (name && side == TARGET)
        world_give_up(w, "only the target declares `%s` on @%s", name, callee->name);
    if (name)
        return own;
    AttrList list = side == SOURCE ? merged(&w->arena, *own, in_target, g.library)
                                   : merged(&w->arena, *own, g.source, &no_attrs);
    if (side == SOURCE && has_verdict)
        add_result_attrs(&list.result, &in_target->result);
    else if (has_verdict)
        ask_no_more_than(&w->arena, &list, g.source);
    return arena_copy(&w->arena, &list, sizeof list);
}
