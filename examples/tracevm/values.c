/* What each operation means. None can fail: where a number is needed, null counts as 0, a bool as
 * 0 or 1, and an array as its length. */
#include "tracevm.h"

#include <inttypes.h>
#include <math.h>

/* A sparse array is a hash table: `keys[i]` goes with `elements[i]`, whose type is 0 if free. */
typedef struct Array {
    AssayArray head;
    int64_t capacity; /* zero or a power of two */
    int64_t *keys;
} Array;

static const Dynamic null = {.type = ASSAY_NULL};

static Dynamic integer(int64_t value)
{
    return (Dynamic){ASSAY_INT, {.integer = value}};
}

static Dynamic number(double value)
{
    return (Dynamic){ASSAY_FLOAT, {.number = value}};
}

Dynamic boolean(bool truth)
{
    return (Dynamic){ASSAY_BOOL, {.integer = truth}};
}

static int64_t to_integer(Dynamic value)
{
    if (value.type == ASSAY_FLOAT)
        return fabs(value.as.number) < 0x1p63 ? (int64_t)value.as.number : 0;
    return value.type == ASSAY_ARRAY ? value.as.array->length : value.as.integer;
}

static double to_float(Dynamic value)
{
    return value.type == ASSAY_FLOAT ? value.as.number : (double)to_integer(value);
}

bool is_true(Dynamic value)
{
    return value.type == ASSAY_FLOAT ? value.as.number != 0 : to_integer(value) != 0;
}

static Dynamic arithmetic(uint32_t operation, Dynamic x, Dynamic y)
{
    bool integers = x.type != ASSAY_FLOAT && y.type != ASSAY_FLOAT;
    int64_t a = to_integer(x), b = to_integer(y), exact;
    switch (operation) {
    case ASSAY_TRACE_ADD:
        return integers && !__builtin_add_overflow(a, b, &exact)
                   ? integer(exact)
                   : number(to_float(x) + to_float(y));
    case ASSAY_TRACE_SUB:
        return integers && !__builtin_sub_overflow(a, b, &exact)
                   ? integer(exact)
                   : number(to_float(x) - to_float(y));
    case ASSAY_TRACE_MUL:
        return integers && !__builtin_mul_overflow(a, b, &exact)
                   ? integer(exact)
                   : number(to_float(x) * to_float(y));
    case ASSAY_TRACE_DIV: return number(to_float(x) / to_float(y));
    case ASSAY_TRACE_REM: return b == 0 ? null : integer(b == -1 ? 0 : a % b);
    case ASSAY_TRACE_AND: return integer(a & b);
    case ASSAY_TRACE_OR: return integer(a | b);
    default: return integer(a ^ b);
    }
}

static bool compare(uint32_t operation, Dynamic x, Dynamic y)
{
    bool floats = x.type == ASSAY_FLOAT || y.type == ASSAY_FLOAT;
    bool less = floats ? to_float(x) < to_float(y) : to_integer(x) < to_integer(y);
    bool greater = floats ? to_float(x) > to_float(y) : to_integer(x) > to_integer(y);
    bool equal = floats ? to_float(x) == to_float(y) : !less && !greater;
    switch (operation) {
    case ASSAY_TRACE_EQ: return equal;
    case ASSAY_TRACE_NE: return !equal;
    case ASSAY_TRACE_LT: return less;
    case ASSAY_TRACE_LE: return less || equal;
    case ASSAY_TRACE_GT: return greater;
    default: return greater || equal;
    }
}

/* The key's place in a sparse array, or the free one where it would go. */
static int64_t place_of(const Array *array, int64_t key)
{
    int64_t place = (int64_t)((uint64_t)key * 0x9e3779b97f4a7c15 >> 32) & (array->capacity - 1);
    while (array->head.elements[place].type && array->keys[place] != key)
        place = (place + 1) & (array->capacity - 1);
    return place;
}

static Dynamic array_get(const Array *array, int64_t key)
{
    if (!array->keys)
        return key >= 0 && key < array->head.length ? array->head.elements[key] : null;
    Dynamic value = array->head.elements[place_of(array, key)];
    return value.type ? value : null;
}

static void array_put(Array *array, int64_t key, Dynamic value)
{
    int64_t place = array->keys ? place_of(array, key) : key;
    if (array->keys)
        array->keys[place] = key;
    array->head.length += !array->head.elements[place].type;
    array->head.elements[place] = value;
    array->head.shape |= ASSAY_HOLDING(value.type);
}

static void array_grow(Vm *vm, Array *array, bool sparse)
{
    Array old = *array;
    *array = (Array){.head.shape = sparse ? ASSAY_SPARSE : ASSAY_PACKED,
                     .capacity = old.capacity ? 2 * old.capacity : 8};
    array->head.elements = platform_allocate(vm, (size_t)array->capacity * sizeof(Dynamic));
    array->keys = sparse ? platform_allocate(vm, (size_t)array->capacity * sizeof(int64_t)) : NULL;
    for (int64_t i = 0; i < old.capacity; i++)
        if (old.head.elements[i].type)
            array_put(array, old.keys ? old.keys[i] : i, old.head.elements[i]);
}

static void array_set(Vm *vm, Array *array, int64_t key, Dynamic value)
{
    bool sparse = array->keys || key < 0 || key > array->head.length;
    if (sparse ? !array->keys || 2 * array->head.length >= array->capacity : key == array->capacity)
        array_grow(vm, array, sparse);
    array_put(array, key, value);
}

static Dynamic new_array(Vm *vm)
{
    Array *array = platform_allocate(vm, sizeof *array);
    array->head.shape = ASSAY_PACKED;
    return (Dynamic){ASSAY_ARRAY, {.array = &array->head}};
}

static void print(FILE *output, Dynamic value)
{
    if (value.type == ASSAY_INT)
        fprintf(output, "%" PRId64 "\n", value.as.integer);
    else if (value.type == ASSAY_FLOAT) /* processors disagree on the sign of a NaN */
        fprintf(output, "%.16e\n", isnan(value.as.number) ? NAN : value.as.number);
    else if (value.type == ASSAY_ARRAY)
        fprintf(output, "array(%" PRId64 ")\n", value.as.array->length);
    else
        fputs(value.type == ASSAY_NULL ? "null\n" : is_true(value) ? "true\n" : "false\n", output);
}

void operate(void *host, uint32_t operation, Dynamic *operands)
{
    Vm *vm = host;
    Dynamic *x = &operands[0];
    if (operation < ASSAY_TRACE_HOST) {
        *x = operation < ASSAY_TRACE_EQ ? arithmetic(operation, *x, operands[1])
                                        : boolean(compare(operation, *x, operands[1]));
        return;
    }
    Array *array =
        operation != DO_NEW_ARRAY && x->type == ASSAY_ARRAY ? (Array *)x->as.array : NULL;
    switch (operation) {
    case DO_LENGTH: *x = integer(array ? array->head.length : 0); break;
    case DO_GET: *x = array ? array_get(array, to_integer(operands[1])) : null; break;
    case DO_NEW_ARRAY: *x = new_array(vm); break;
    case DO_PRINT: print(vm->output, *x); break;
    default:
        if (array && operation == DO_APPEND)
            array_set(vm, array, array->head.length, operands[1]);
        else if (array)
            array_set(vm, array, to_integer(operands[1]), operands[2]);
    }
}
