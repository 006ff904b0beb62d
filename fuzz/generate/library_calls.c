/* Calls to each function of the C library that the interpreter models, drawn from its table. Most
 * signatures say what arguments will do. For the others, a letter gives each parameter's role. */
#include "fuzz/generate/generator.h"

#include "reference-interp/library/library.h"

#include <string.h>

enum { BUFFER_BYTES = 96, LONGEST_STRING = 16, HEAP_ALIGN = 16, MOST_FORMATTED = 18, TRIES = 40 };

typedef enum ArgumentRole {
    ARGUMENT_BUFFER = 'b', /* holds a string, and has room for any result */
    ARGUMENT_STRING = 's',
    ARGUMENT_CELL = 'p', /* takes a pointer */
    ARGUMENT_STREAM = 'F',
    ARGUMENT_FORMAT = 'f', /* the variadic arguments follow */
    ARGUMENT_LENGTH = 'n',
    ARGUMENT_ROOM = 'o', /* of the buffer, for the fortified functions */
    ARGUMENT_CHARACTER = 'c',
    ARGUMENT_NUMBER = 'x',
    ARGUMENT_RADIX = 'r',
    ARGUMENT_ZERO = '0',
    ARGUMENT_ONE = '1',
    ARGUMENT_BLOCK = 'h', /* of the heap, with its size and alignment */
    ARGUMENT_BLOCK_SIZE = 'S',
    ARGUMENT_BLOCK_ALIGN = 'A',
} ArgumentRole;

/* By a part of the name, and the first that occurs counts. Without roles, it is left to a template.
 */
static const struct {
    const char *name;
    const char *roles;
} irregular[] = {
    {"vprintf", NULL},
    {"vfprintf", NULL},
    {"vsprintf", NULL},
    {"vsnprintf", NULL},
    {"qsort", NULL},
    {"bsearch", NULL},
    {"_loc", NULL},
    {"strerror", NULL},
    {"getenv", NULL},
    {"posix_memalign", NULL},
    {"assay_", NULL},
    {"__assert_fail", "ssxs"},
    {"__printf_chk", "1f"},
    {"__fprintf_chk", "F1f"},
    {"__sprintf_chk", "b1of"},
    {"__snprintf_chk", "bn1of"},
    {"fprintf", "Ff"},
    {"snprintf", "bnf"},
    {"sprintf", "bf"},
    {"printf", "f"},
    {"fputs", "sF"},
    {"putchar", "c"},
    {"putc", "cF"},
    {"__overflow", "Fc"},
    {"fwrite", "s1nF"},
    {"write", "1sn"},
    {"fflush", "F"},
    {"ferror", "F"},
    {"setbuf", "F0"},
    {"setvbuf", "F010"},
    {"strtok_r", "bsp"},
    {"strtok", "bs"},
    {"strto", "spr"},
    {"bcopy", "sbn"},
    {"frexp", "xb"},
    {"fmod", "xx"},
    {"modf", "xb"},
    {"clock_gettime", "0b"},
    {"time", "0"},
    {"calloc", "1S"},
    {"aligned_alloc", "AS"},
    {"memalign", "AS"},
    {"__rust_realloc", "hSAS"},
};

typedef struct LibraryCallPlan {
    LibFunc function;
    char roles[MAX_LIBFUNC_PARAMETERS + 1];
    Value arguments[MAX_LIBFUNC_PARAMETERS + MOST_FORMATTED];
    uint32_t count;
    Value block; /* that it is to free or resize */
    uint32_t block_size;
} LibraryCallPlan;

static bool frees(LibFunc function)
{
    return function == LIB_free || function == LIB_realloc || function == LIB___rust_realloc ||
           (libfunc_family(function) && libfunc_table[function].result == C_VOID);
}

static bool allocates(LibFunc function)
{
    return libfunc_table[function].result == C_NEW;
}

static bool takes_pointers(LibFunc function)
{
    for (uint32_t i = 0; i < libfunc_parameter_count(function); i++)
        if (libfunc_parameter_type(function, i) == TYPE_PTR)
            return true;
    return false;
}

static ArgumentRole regular_role(LibFunc function, uint32_t index)
{
    const char *name = libfunc_name(function);
    Type t = libfunc_parameter_type(function, index);
    bool is_heap = frees(function) || (allocates(function) && !strstr(name, "dup"));
    if (t == TYPE_PTR && index == 0 && frees(function))
        return ARGUMENT_BLOCK;
    if (t == TYPE_PTR)
        return !index && libfunc_table[function].memory & MEMORY_WRITE_ARGUMENT ? ARGUMENT_BUFFER
                                                                                : ARGUMENT_STRING;
    if (is_heap) {
        bool has_size = allocates(function) || libfunc_has(function, LIBFUNC_SIZED);
        return has_size && index == frees(function) ? ARGUMENT_BLOCK_SIZE : ARGUMENT_BLOCK_ALIGN;
    }
    if (t == TYPE_I64 && takes_pointers(function))
        return strstr(name, "_chk") && index + 1 == libfunc_parameter_count(function)
                   ? ARGUMENT_ROOM
                   : ARGUMENT_LENGTH;
    bool classifies = strncmp(name, "is", 2) == 0 || strncmp(name, "to", 2) == 0;
    return t == TYPE_I32 && (takes_pointers(function) || classifies) ? ARGUMENT_CHARACTER
                                                                     : ARGUMENT_NUMBER;
}

static bool plan_call(LibraryCallPlan *plan, LibFunc function)
{
    *plan = (LibraryCallPlan){function};
    for (size_t i = 0; i < COUNT_OF(irregular); i++) {
        if (strstr(libfunc_name(function), irregular[i].name)) {
            if (irregular[i].roles)
                memcpy(plan->roles, irregular[i].roles, strlen(irregular[i].roles));
            return irregular[i].roles;
        }
    }
    for (uint32_t i = 0; i < libfunc_parameter_count(function); i++)
        plan->roles[i] = (char)regular_role(function, i);
    return true;
}

/* A whole program is also run with the real library, which has no C++ or Rust in it. */
static bool may_call(const Generator *g, LibFunc function)
{
    const LibFuncInfo *info = &libfunc_table[function];
    if (!library_find(info->name) ||
        (libfunc_has(function, LIBFUNC_APPROXIMATE) && g->options->dialect))
        return false;
    return !g->options->with_main ||
           !(libfunc_has(function, LIBFUNC_APPROXIMATE | LIBFUNC_FAMILIES | LIBFUNC_NORETURN) ||
             (info->memory & MEMORY_WRITE_INACCESSIBLE && function != LIB_free &&
              !allocates(function)) ||
             strstr(info->name, "strl") || strstr(info->name, "time") ||
             strstr(info->name, "clock") || strstr(info->name, "ferror"));
}

/* Arguments */

static Value constant_string(Generator *g, const char *text, size_t size)
{
    SymbolId id = add_global(g, "text", type_array(g->m, TYPE_I8, size), 1);
    Symbol *symbol = module_symbol(g->m, id);
    symbol->linkage = LINKAGE_PRIVATE;
    symbol->flags = SYMBOL_CONSTANT;
    symbol->data->bytes = arena_alloc(&g->m->arena, size);
    memcpy(symbol->data->bytes, text, strlen(text));
    return const_symbol(g->f, id);
}

/* Few letters, so that searches succeed and comparisons tie. */
static char some_character(Generator *g)
{
    return ONE_OF(g, char, 'a', 'a', 'a', 'b', 'b', 'A', '1', '7', ' ', '-', '\xe9');
}

static Value some_text(Generator *g, size_t least_size)
{
    char text[LONGEST_STRING + 1] = {0};
    for (uint32_t i = 0, length = below(g, percent(g, 60) ? 4 : LONGEST_STRING); i < length; i++)
        text[i] = some_character(g);
    return constant_string(g, text, MAX(strlen(text) + 1, least_size));
}

static Value some_buffer(Generator *g)
{
    Value buffer = entry_alloca(g, type_array(g->m, TYPE_I8, BUFFER_BYTES), 8);
    Value operands[] = {buffer, some_text(g, BUFFER_BYTES),
                        const_int(g->f, TYPE_I64, BUFFER_BYTES)};
    build(&g->at, OP_MEMCPY, TYPE_VOID, operands, 3);
    if (percent(g, 60)) {
        Region whole = {buffer, BUFFER_BYTES, 8, true};
        Value place = advanced(g, whole, below(g, 4)).base;
        build_store(&g->at, place, defined_expression(g, TYPE_I8, 0), 1);
    }
    return buffer;
}

static Value standard_output(Generator *g)
{
    SymbolId id = module_find(g->m, "stdout");
    id = id ? id : module_add(g->m, "stdout", SYMBOL_VARIABLE, TYPE_PTR);
    return build_load(&g->at, TYPE_PTR, const_symbol(g->f, id), 8);
}

/* An unknown function cannot tell its variadic arguments. printf can. */
static void add_format(Generator *g, LibraryCallPlan *plan)
{
    uint32_t place = plan->count++;
    uint32_t most = strchr(plan->roles, ARGUMENT_BUFFER) ? 2 : percent(g, 30) ? MOST_FORMATTED : 3;
    const char *format = ONE_OF(g, const char *, "", "", "", "a", "%%");
    for (uint32_t n = below(g, most + 1); n > 0; n--) {
        const char *conversion = ONE_OF(g, const char *, "%s", "%c", "%d", "%x", "%lx", "%a");
        Type t = conversion[1] == 'a' ? TYPE_DOUBLE : conversion[1] == 'l' ? TYPE_I64 : TYPE_I32;
        plan->arguments[plan->count++] =
            conversion[1] == 's' ? some_text(g, 0) : without_nan(g, defined_expression(g, t, 0));
        format = arena_format(&g->arena, "%s%s", format, conversion);
    }
    format = arena_format(&g->arena, "%s%s", format, percent(g, 50) ? "\n" : "");
    plan->arguments[place] = constant_string(g, format, strlen(format) + 1);
}

static Value some_number_for(Generator *g, LibFunc function, Type t)
{
    Op op = libfunc_table[function].op;
    if (type_is_int(t))
        return expression_fitting(g, t, op == OP_ABS ? t - 1 : t, true, 1);
    /* Rounding to an integer must not overflow, and fmin may give either zero. */
    if (op_rounds_to_integer(op) || op == OP_MINNUM || op == OP_MAXNUM) {
        Value whole = build_cast(&g->at, OP_SITOFP, t, defined_expression(g, TYPE_I8, 1));
        return build_binary(&g->at, OP_FADD, 0, whole, const_float(g->f, t, 0.5));
    }
    return percent(g, 25) ? without_nan(g, some_constant(g, t))
                          : without_nan(g, defined_expression(g, t, 1));
}

static Value argument_in_role(Generator *g, const LibraryCallPlan *plan, ArgumentRole role, Type t)
{
    switch (role) {
    case ARGUMENT_BUFFER: return some_buffer(g);
    case ARGUMENT_STRING:
        return percent(g, 50)
                   ? some_buffer(g)
                   : some_text(g, strchr(plan->roles, ARGUMENT_LENGTH) ? LONGEST_STRING : 0);
    case ARGUMENT_CELL: return entry_alloca(g, TYPE_PTR, 8);
    case ARGUMENT_STREAM: return standard_output(g);
    case ARGUMENT_LENGTH:
        return percent(g, 65)
                   ? const_int(g->f, t, below(g, percent(g, 50) ? 4 : LONGEST_STRING + 1))
                   : expression_below(g, t, LONGEST_STRING + 1, 0);
    case ARGUMENT_ROOM: return const_int(g->f, t, percent(g, 50) ? BUFFER_BYTES : -1);
    case ARGUMENT_CHARACTER:
        return percent(g, 50) ? const_int(g->f, t, percent(g, 15) ? 0 : (uint8_t)some_character(g))
                              : expression_below(g, t, 256, 0);
    case ARGUMENT_RADIX: return const_int(g->f, t, ONE_OF(g, int, 0, 2, 10, 10, 16, 36));
    case ARGUMENT_ZERO: return const_zero(g->f, t);
    case ARGUMENT_ONE: return const_int(g->f, t, 1);
    case ARGUMENT_BLOCK: return plan->block;
    case ARGUMENT_BLOCK_SIZE: return const_int(g->f, t, plan->block_size);
    case ARGUMENT_BLOCK_ALIGN: return const_int(g->f, t, HEAP_ALIGN);
    case ARGUMENT_NUMBER:
    case ARGUMENT_FORMAT: break;
    }
    return some_number_for(g, plan->function, t);
}

static Value call_library(Generator *g, LibFunc function, const Value *arguments, uint32_t count)
{
    Type type = libfunc_type(g->m, function);
    SymbolId callee = module_declare(g->m, libfunc_name(function), type);
    return build_call(&g->at, type, const_symbol(g->f, callee), arguments, count);
}

/* So that a search succeeds, at a byte whose value an optimizer knows. */
static void plant_character(Generator *g, const LibraryCallPlan *plan)
{
    const char *role = strchr(plan->roles, ARGUMENT_CHARACTER);
    if (!role || value_op(g->f, plan->arguments[0]) != OP_ALLOCA || percent(g, 30))
        return;
    Region buffer = {plan->arguments[0], BUFFER_BYTES, 8, true};
    Value place = advanced(g, buffer, below(g, 2)).base;
    build_store(&g->at, place,
                build_resize(&g->at, TYPE_I8, plan->arguments[role - plan->roles], false), 1);
}

static Value make_planned_call(Generator *g, LibraryCallPlan *plan)
{
    for (uint32_t i = 0; i < libfunc_parameter_count(plan->function); i++) {
        if (plan->roles[i] == ARGUMENT_FORMAT) {
            add_format(g, plan);
            continue;
        }
        plan->arguments[plan->count++] = argument_in_role(
            g, plan, (ArgumentRole)plan->roles[i], libfunc_parameter_type(plan->function, i));
    }
    plant_character(g, plan);
    return call_library(g, plan->function, plan->arguments, plan->count);
}

void call_printf(Generator *g, const char *format, Value v)
{
    call_library(g, LIB_printf, (Value[]){constant_string(g, format, strlen(format) + 1), v}, 2);
}

/* Results */

/* It is null or points into the first argument, and a store through it must be seen there. */
static void use_pointer(Generator *g, Value result, Value base)
{
    Scope scope = scope_open(g);
    Label *end =
        open_guarded(g, build_compare(&g->at, PRED_NE, result, const_zero(g->f, TYPE_PTR)));
    if (percent(g, value_op(g->f, base) == OP_ALLOCA ? 25 : 100)) /* this lets a buffer escape */
        mix(g, build_binary(&g->at, OP_SUB, 0, build_cast(&g->at, OP_PTRTOINT, TYPE_I64, result),
                            build_cast(&g->at, OP_PTRTOINT, TYPE_I64, base)));
    if (value_op(g->f, base) == OP_ALLOCA)
        build_store(&g->at, result, defined_expression(g, TYPE_I8, 0), 1);
    jump_to(g, end);
    scope_close(g, scope);
    label_bind(g, end, 0);
}

static void use_results(Generator *g, const LibraryCallPlan *plan, Value call)
{
    Type t = type_of(g, call);
    if (t == TYPE_PTR) {
        use_pointer(g, call, plan->arguments[0]);
    } else if (libfunc_has(plan->function, LIBFUNC_SIGN_ONLY)) {
        bool is_order = strstr(libfunc_name(plan->function), "cmp") && plan->function != LIB_bcmp;
        Predicate test = is_order ? ONE_OF(g, Predicate, PRED_EQ, PRED_SLT, PRED_SGT) : PRED_NE;
        mix(g, build_compare(&g->at, test, call, const_zero(g->f, t)));
    } else if (t != TYPE_VOID &&
               !(libfunc_table[plan->function].memory & MEMORY_WRITE_INACCESSIBLE)) {
        mix(g, remember(g, call));
    }
    for (uint32_t i = 0; plan->roles[i]; i++) {
        if (plan->roles[i] == ARGUMENT_CELL || value_op(g->f, plan->arguments[i]) != OP_ALLOCA)
            continue;
        Region buffer = {plan->arguments[i], BUFFER_BYTES, 8, true};
        uint32_t step = percent(g, 40) ? 1 : 8;
        for (uint32_t at = 0, end = step * (step == 1 || percent(g, 50) ? 3 : 1); at < end;
             at += step)
            mix(g, build_load(&g->at, type_int(8 * step), advanced(g, buffer, at).base, step));
    }
}

/* The heap */

static bool can_free(LibFunc release, LibFunc allocation)
{
    bool is_aligned = strstr(libfunc_name(allocation), "align_val_t");
    return frees(release) && libfunc_family(release) == libfunc_family(allocation) &&
           is_aligned == (strstr(libfunc_name(release), "align_val_t") != NULL);
}

static LibFunc some_release(Generator *g, LibFunc allocation)
{
    LibFunc chosen = NO_LIBFUNC;
    for (uint32_t function = NO_LIBFUNC + 1, count = 0; function < LIBFUNC_COUNT; function++)
        if (frees(function) && can_free(function, allocation) && !below(g, ++count))
            chosen = function;
    return chosen;
}

static void write_heap_object(Generator *g, LibraryCallPlan *plan)
{
    uint32_t size = plan->block_size = HEAP_ALIGN * long_tail(g, 1, 3, 40);
    bool is_string = plan->roles[0] == ARGUMENT_STRING;
    Value block = make_planned_call(g, plan);
    if (!is_string && !strstr(libfunc_name(plan->function), "calloc") &&
        !strstr(libfunc_name(plan->function), "zeroed")) {
        Value arguments[] = {block, defined_expression(g, TYPE_I32, 0),
                             const_int(g->f, TYPE_I64, size)};
        call_library(g, LIB_memset, arguments, 3);
    }
    while (type_of(g, block) == TYPE_PTR) {
        Scope scope = scope_open(g);
        add_region(g, (Region){block, is_string ? 1 : size, 8, true});
        for (uint32_t n = between(g, 1, 2); n > 0; n--)
            write_store(g);
        mix(g, build_load(&g->at, is_string ? TYPE_I8 : TYPE_I64, block, 1));
        scope_close(g, scope);
        plan_call(plan, some_release(g, plan->function));
        plan->block = block;
        plan->block_size = size;
        block = make_planned_call(g, plan);
    }
}

/* Seldom taken, or the rest of the function would seldom run. */
static void write_exit(Generator *g, LibraryCallPlan *plan)
{
    Label *leave = label_new(g), *stay = label_new(g);
    Value small = expression_below(g, TYPE_I32, 8, 0);
    branch_to(g, build_compare(&g->at, PRED_EQ, small, const_int(g->f, TYPE_I32, 5)), leave, stay);
    Scope scope = scope_open(g);
    label_bind(g, leave, 0);
    Value call = make_planned_call(g, plan);
    inst_at(g->f, call)->attrs = attrs_intern(g->m, &(AttrList){.function.bits = ATTR_NORETURN});
    build_unreachable(&g->at);
    scope_close(g, scope);
    label_bind(g, stay, 0);
}

static LibFunc some_function_that_returns_a_pointer(Generator *g)
{
    LibFunc function;
    do
        function = between(g, NO_LIBFUNC + 1, LIBFUNC_COUNT - 1);
    while (libfunc_table[function].result != C_PTR);
    return function;
}

/* Most rows are mathematics, so those that touch memory are drawn more often, and most often those
 * whose result may alias an argument. */
static bool draw_call(Generator *g, LibraryCallPlan *plan)
{
    for (uint32_t i = 0; i < TRIES; i++) {
        LibFunc function = between(g, NO_LIBFUNC + 1, LIBFUNC_COUNT - 1);
        if (percent(g, 5))
            function = ONE_OF(g, LibFunc, LIB_malloc, LIB_calloc, LIB_printf, LIB_memcmp);
        else if (percent(g, 20))
            function = some_function_that_returns_a_pointer(g);
        if ((takes_pointers(function) || allocates(function) || percent(g, 70)) &&
            !frees(function) && may_call(g, function) && plan_call(plan, function))
            return true;
    }
    return false;
}

static void write_one_call(Generator *g)
{
    LibraryCallPlan plan;
    if (!draw_call(g, &plan))
        return;
    if (allocates(plan.function))
        write_heap_object(g, &plan);
    else if (libfunc_has(plan.function, LIBFUNC_NORETURN))
        write_exit(g, &plan);
    else
        use_results(g, &plan, make_planned_call(g, &plan));
}

void write_library_call(Generator *g)
{
    do
        write_one_call(g);
    while (has_room(g) && percent(g, 60));
}
