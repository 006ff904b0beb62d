/* Inputs that are likely to tell two functions apart: the edges of each type, the constants that
 * the functions mention and their neighbours, equal arguments, and pointers that alias. Attributes
 * are respected, since an input that breaks one compares nothing. */
#include "reference-interp/inputs/maker.h"

#include "optimizer/ir/constant.h"
#include "optimizer/support/random.h"
#include "reference-interp/library/library.h"
#include "reference-interp/values/float_bits.h"
#include "reference-interp/values/wide.h"

#include <float.h>
#include <math.h>

enum {
    MAX_POOL = 64,
    MAX_GLOBALS = 32,
    MAX_GLOBAL_BYTES = 1 << 16,
    MAX_OBJECT_BYTES = 1 << 20,
    MAX_EXHAUSTIVE = 1 << 12,
    SMALL_OBJECT = 256,
    LARGE_OBJECT = 4096 + 256,
    WIDEST_ALIGN = 64,
    SLOT = 8,
    DERIVED_PERCENT = 30,
};

struct InputMaker {
    const Func *f;
    InputOptions options;
    bool is_main;
    bool calls_unknown;
    bool calls_throwing; /* an unknown function that is not nounwind */
    bool loads_pointers;
    uint64_t total;
    VEC(Scalar) pool;
    IdList globals;
    IdList loaded_types; /* the scalars that memory is read as */
};

typedef struct Draw {
    const InputMaker *maker;
    RunInput *input;
    Random random;
    bool small; /* this input prefers small numbers, which loops and indices need */
    bool zeros; /* or floats that are zero, whose signs matter only when two of them meet */
    const Scalar *previous;
} Draw;

/* Surveying */

static void add_constants(InputMaker *maker, const Func *f)
{
    for (Value v = 1; v < f->insts.count && maker->pool.count < MAX_POOL; v++)
        if (value_op(f, v) == OP_CONST && !type_is_pointer(value_type(f, v)))
            VEC_PUSH(&maker->pool, (Scalar){.type = value_type(f, v), .bits = const_words(f, v)});
}

static bool holds_pointers(const Module *m, Type t)
{
    if (t < TYPE_FIRST_DERIVED)
        return type_is_pointer(t);
    const TypeInfo *info = type_info(m, t);
    uint64_t distinct = info->kind == KIND_STRUCT ? info->count : MIN(info->count, 1);
    for (uint64_t i = 0; info->size && i < distinct; i++)
        if (holds_pointers(m, type_member(m, t, i)))
            return true;
    return false;
}

static bool takes_contents(const Module *m, const Symbol *symbol)
{
    return symbol->kind == SYMBOL_VARIABLE && !symbol->unsupported && !symbol_is_local(symbol) &&
           !(symbol->flags & SYMBOL_CONSTANT) && type_is_sized(m, symbol->type) &&
           type_size(m, symbol->type) - 1 < MAX_GLOBAL_BYTES &&
           !(symbol->data && symbol->data->relocation_count) &&
           !library_variable(symbol->name, &(uint64_t){0});
}

static void note_load(InputMaker *maker, const Func *f, Value v)
{
    Type t = type_scalar(f->module, value_type(f, v));
    if (value_op(f, operand(f, v, 0)) == OP_ALLOCA)
        return;
    maker->loads_pointers |= type_is_pointer(t);
    if (type_is_scalar(t) && !type_is_pointer(t) && scalar_bits(t) % 8 == 0 &&
        maker->loaded_types.count < MAX_POOL)
        VEC_PUSH(&maker->loaded_types, t);
}

/* Visits every symbol that the function reaches by name. */
static void survey(InputMaker *maker)
{
    const Module *m = maker->f->module;
    bool *seen = heap_alloc(m->symbols.count);
    IdList pending = {0};
    VEC_PUSH(&pending, maker->f->symbol);
    seen[maker->f->symbol] = true;
    for (uint32_t i = 0; i < pending.count; i++) {
        const Symbol *symbol = module_symbol(m, pending.items[i]);
        const Func *f = i ? symbol->body : maker->f;
        if (takes_contents(m, symbol) && maker->globals.count < MAX_GLOBALS)
            VEC_PUSH(&maker->globals, pending.items[i]);
        bool is_unknown = symbol->kind == SYMBOL_FUNCTION && !f && !library_find(symbol->name);
        maker->calls_unknown |= is_unknown;
        maker->calls_throwing |=
            is_unknown && !(attrs_get(m, symbol->attrs)->function.bits & ATTR_NOUNWIND);
        for (Value v = 1; f && v < f->insts.count; v++) {
            if (op_is_load(value_op(f, v)))
                note_load(maker, f, v);
            if (value_op(f, v) == OP_SYMBOL && !seen[inst_at(f, v)->aux]) {
                seen[inst_at(f, v)->aux] = true;
                VEC_PUSH(&pending, inst_at(f, v)->aux);
            }
        }
    }
    VEC_FREE(&pending);
    free(seen);
}

static bool may_be_poison(const InputMaker *maker, const Attrs *attrs)
{
    return !maker->options.concrete && !attrs_rule_out_undef(attrs);
}

/* The last case is poison, where that is allowed. */
static uint64_t case_count(const InputMaker *maker, uint32_t parameter)
{
    Type t = value_type(maker->f, func_arg(parameter));
    if (!type_is_int(t) || t > floor_log2(MAX_EXHAUSTIVE))
        return MAX_EXHAUSTIVE + 1;
    return (UINT64_C(1) << t) +
           may_be_poison(maker, attrs_parameter(func_attrs(maker->f), parameter));
}

static uint64_t count_all_cases(const InputMaker *maker)
{
    uint64_t total = 1;
    for (uint32_t i = 0; i < maker->f->parameter_count && total <= MAX_EXHAUSTIVE; i++)
        total *= case_count(maker, i);
    return total > MAX_EXHAUSTIVE || (total > 1 && maker->options.undef) || maker->globals.count ||
                   maker->calls_unknown
               ? UINT64_MAX
               : total;
}

static bool is_program(const Func *f)
{
    return strcmp(func_symbol(f)->name, "main") == 0 &&
           (!f->parameter_count ||
            (f->parameter_count >= 2 && type_is_pointer(value_type(f, func_arg(1)))));
}

InputMaker *input_maker_new(const Func *f, const Func *twin, InputOptions options)
{
    InputMaker *maker = heap_alloc(sizeof *maker);
    *maker = (InputMaker){f, options, .is_main = is_program(f), .total = 1};
    if (maker->is_main)
        return maker;
    add_constants(maker, f);
    if (twin)
        add_constants(maker, twin);
    survey(maker);
    maker->total = count_all_cases(maker);
    return maker;
}

uint64_t input_maker_total(const InputMaker *maker)
{
    return maker->total;
}

void input_maker_free(InputMaker *maker)
{
    if (!maker)
        return;
    VEC_FREE(&maker->pool);
    VEC_FREE(&maker->globals);
    VEC_FREE(&maker->loaded_types);
    free(maker);
}

/* Numbers */

static uint32_t below(Draw *d, uint32_t limit)
{
    return random_below(&d->random, limit);
}

static bool chance(Draw *d, uint32_t percent)
{
    return random_percent(&d->random, percent);
}

static WideInt any_bits(Draw *d)
{
    WideInt bits;
    for (int i = 0; i < WIDEINT_WORDS; i++)
        bits.words[i] = random_next(&d->random);
    return bits;
}

static const Scalar *pool_constant(Draw *d, bool floating)
{
    const Scalar *constant =
        d->maker->pool.count ? &d->maker->pool.items[below(d, d->maker->pool.count)] : NULL;
    return constant && type_is_float(constant->type) == floating ? constant : NULL;
}

/* Usually itself, or else one more or one less. */
static WideInt near(Draw *d, WideInt bits)
{
    uint32_t step = below(d, 4);
    return step > 2 ? bits : wideint_subtract(wideint_add(bits, wideint(step)), wideint(1));
}

static WideInt draw_integer(Draw *d, uint32_t width)
{
    if (d->small && chance(d, 85))
        return wideint(below(d, chance(d, 70) ? 9 : 40));
    const Scalar *constant = pool_constant(d, false);
    WideInt bits;
    switch (below(d, 10)) {
    case 0:
    case 1: return near(d, wideint(0));
    case 2: return near(d, wideint_single_bit(width - 1));
    case 3: bits = near(d, wideint_single_bit(below(d, width))); break;
    case 4: bits = chance(d, 30) ? near(d, wideint(width)) : wideint(below(d, width + 1)); break;
    case 5:
    case 6:
    case 7:
        if (!constant)
            return any_bits(d);
        bits = near(d, wideint_sign_extend(constant->bits, constant->type));
        break;
    case 8: bits = any_bits(d); return wideint_truncate(bits, 1 + below(d, width));
    default: return any_bits(d);
    }
    return chance(d, 20) ? wideint_negate(bits) : bits;
}

static WideInt draw_float_magnitude(Draw *d, Type t)
{
    FloatFields fields = float_fields(t);
    Uint128 greatest = (fields.exponent - ((Uint128)1 << format_exponent_shift(float_format(t)))) |
                       fields.fraction;
    const Scalar *constant = pool_constant(d, true);
    if (d->zeros && chance(d, 70))
        return wideint(0);
    switch (d->small && chance(d, 85) ? 0 : below(d, 12)) {
    case 0:
    case 1:
    case 2: return bits_of_real(t, (Real)below(d, 65) / 4);
    case 3: return wideint(0);
    case 4: /* infinity, or the greatest below it */
        return wideint_of_128(chance(d, 50) ? fields.exponent : greatest);
    case 5:
        if (chance(d, 50))
            return wideint_of_128(fields.exponent | (chance(d, 70) ? fields.quiet : 1));
        return wideint_of_128(chance(d, 50) ? 1 : fields.fraction + 1 - below(d, 2));
    case 6: return near(d, bits_of_real(t, real_scaled(1, (int)below(d, 66))));
    case 7:
    case 8:
        return constant ? near(d, bits_of_real(t, real_of_bits(constant->type, constant->bits)))
                        : bits_of_real(t, 1);
    case 9: return bits_of_real(t, (Real)below(d, UINT32_MAX) / 1000000);
    default: return any_bits(d);
    }
}

/* Just at, above or below the point where a conversion to `precision` bits rounds the other way. */
static WideInt rounding_tie(Draw *d, uint32_t width, uint32_t precision)
{
    if (width <= precision + 1)
        return any_bits(d);
    uint32_t top =
        chance(d, 60) ? width - 1 - below(d, 2) : precision + below(d, width - precision);
    WideInt bits = wideint_or(wideint_single_bit(top), wideint_single_bit(top - precision));
    return near(d,
                chance(d, 50) ? bits : wideint_or(bits, wideint_single_bit(top - precision + 1)));
}

static WideInt repeated_bits(Draw *d, uint32_t width)
{
    uint32_t period = chance(d, 60) ? 2U << below(d, 4) : 2 + below(d, 15);
    WideInt unit = wideint_truncate(any_bits(d), period), bits = unit;
    for (uint32_t done = period; done < width; done += period)
        bits = wideint_or(bits, wideint_shift_left(unit, done));
    return bits;
}

/* Made from a constant or the previous argument as the code may combine them. */
static WideInt derived_integer(Draw *d, uint32_t width)
{
    const Scalar *first = pool_constant(d, false), *second = pool_constant(d, false);
    if (d->previous && type_is_int(d->previous->type) && chance(d, 40))
        first = d->previous;
    WideInt x = first ? wideint_sign_extend(first->bits, first->type) : draw_integer(d, width);
    WideInt y = second ? wideint_sign_extend(second->bits, second->type) : draw_integer(d, width);
    uint32_t count = (uint32_t)(y.words[0] % width);
    switch (below(d, 11)) {
    case 0: return wideint_multiply(x, draw_integer(d, width), &(bool){0});
    case 1: return wideint_shift_left(x, count);
    case 2: return wideint_shift_right(wideint_truncate(x, width), count);
    case 3: return near(d, chance(d, 50) ? wideint_add(x, y) : wideint_subtract(x, y));
    case 4: return wideint_xor(x, chance(d, 50) ? y : wideint_single_bit(below(d, width)));
    case 5: return near(d, wideint_subtract(wideint_single_bit(width - 1), x));
    case 6: return near(d, wideint_single_bit(chance(d, 50) ? count : width - 1 - count));
    case 7:
        return wideint_or(wideint_shift_left(any_bits(d), 8U << below(d, 4)), draw_integer(d, 8));
    case 8: return rounding_tie(d, width, chance(d, 50) ? FLT_MANT_DIG : DBL_MANT_DIG);
    default: return repeated_bits(d, width);
    }
}

static WideInt derived_float(Draw *d, Type t)
{
    FloatFields fields = float_fields(t);
    switch (below(d, 5)) {
    case 0:
        return wideint_of_128(fields.exponent | (1 + random_next(&d->random) % (fields.quiet - 1)));
    case 1: return wideint(0);
    case 2: return near(d, bits_of_real(t, (Real)(2 * below(d, 3) + 1) / 2));
    case 3:
        return bits_of_real(t, (Real)(double)rounding_tie(d, DBL_MANT_DIG, FLT_MANT_DIG).words[0]);
    default:
        return d->previous && d->previous->type == t ? d->previous->bits
                                                     : wideint_of_128(fields.exponent);
    }
}

static Scalar draw_number(Draw *d, Type t)
{
    bool derived = d->maker->options.concrete && !d->small && chance(d, DERIVED_PERCENT);
    if (type_is_int(t)) {
        WideInt bits = derived ? derived_integer(d, t) : draw_integer(d, t);
        return (Scalar){.type = t, .bits = wideint_truncate(bits, t)};
    }
    FloatFields fields = float_fields(t);
    Uint128 bits = wideint_low_128(derived ? derived_float(d, t) : draw_float_magnitude(d, t)) &
                   (fields.sign - 1);
    bits |= chance(d, 40) ? fields.sign : 0;
    return (Scalar){.type = t, .bits = wideint_of_128(bits_made_canonical(t, bits))};
}

static WideInt into_range(Draw *d, const AttrRange *range, Scalar value)
{
    WideInt length = wideint_truncate(wideint_subtract(range->high, range->low), value.type);
    WideInt distance = wideint_truncate(wideint_subtract(value.bits, range->low), value.type);
    if (wideint_is_zero(length) || wideint_below(distance, length))
        return value.bits;
    if (chance(d, 30))
        distance = wideint_subtract(length, wideint(1));
    wideint_divide(distance, length, &distance);
    return wideint_truncate(wideint_add(range->low, distance), value.type);
}

/* Memory */

static void fill_bytes(Draw *d, uint8_t *bytes, uint64_t size, Type t)
{
    const IdList *types = &d->maker->loaded_types;
    if (!type_is_scalar(t) || scalar_bits(t) % 8)
        t = types->count ? types->items[below(d, types->count)] : TYPE_I32;
    /* Drawing is slow, so a large object repeats itself, with a period that no vector has. */
    uint64_t step = scalar_bits(t) / 8, period = MIN(size, 67 * step);
    for (uint64_t offset = 0; offset < period; offset += step)
        memcpy(bytes + offset, draw_number(d, t).bits.words, MIN(step, size - offset));
    for (uint64_t done = period; done < size; done *= 2)
        memcpy(bytes + done, bytes, MIN(done, size - done));
}

static uint32_t add_plain_object(Draw *d, uint64_t size, uint64_t align)
{
    uint32_t number = input_add_object(d->input, NULL, size, align);
    fill_bytes(d, VEC_LAST(&d->input->objects).bytes, size, TYPE_VOID);
    return number;
}

/* Points most of the first slots of an object at a new one. */
static void add_pointers(Draw *d, uint32_t holder)
{
    uint32_t slots = (uint32_t)(MIN(d->input->objects.items[holder - 1].size, WIDEST_ALIGN) / SLOT);
    uint32_t target = add_plain_object(d, SMALL_OBJECT, WIDEST_ALIGN);
    InputObject *object = &d->input->objects.items[holder - 1];
    object->pointers = ARENA_ARRAY(&d->input->arena, InputPointer, slots);
    for (uint64_t slot = 0; slot < slots; slot++) {
        memset(object->bytes + slot * SLOT, 0, SLOT);
        if (chance(d, 85))
            object->pointers[object->pointer_count++] =
                (InputPointer){slot * SLOT, target, 16 * (uint64_t)below(d, 4)};
    }
}

enum { LOW_OBJECT_SPACING = 1 << 12 };

static Type innermost_element(const Module *m, Type t)
{
    while (type_kind(m, t) == KIND_ARRAY)
        t = type_info(m, t)->element;
    return type_scalar(m, t);
}

static void add_global(Draw *d, const Symbol *symbol)
{
    const Module *m = d->maker->f->module;
    uint64_t size = type_size(m, symbol->type);
    uint32_t number = input_add_object(d->input, symbol->name, size, 1);
    uint8_t *bytes = VEC_LAST(&d->input->objects).bytes;
    Type element = innermost_element(m, symbol->type);
    if (type_is_pointer(element))
        add_pointers(d, number);
    else if (element == TYPE_I1)
        *bytes = (uint8_t)below(d, 2);
    else if (!holds_pointers(m, symbol->type))
        fill_bytes(d, bytes, size, element);
}

/* A place in an object that an earlier argument or a global has; false if that one does not suit.
 */
static bool draw_alias(Draw *d, uint64_t size, uint64_t align, Scalar *pointer)
{
    uint32_t index = below(d, d->input->objects.count);
    const InputObject *object = &d->input->objects.items[index];
    const Module *m = d->maker->f->module;
    uint64_t object_align = object->global
                                ? symbol_align(m, module_symbol(m, module_find(m, object->global)))
                                : object->align;
    if (object->size < size || object_align < align)
        return false;
    uint64_t step = MAX(align, UINT64_C(1) << (chance(d, 50) ? 4 : 2));
    uint64_t offset = chance(d, 40) ? 0 : step * below(d, 5);
    *pointer = scalar_of(pointer->type, offset + MAX(size, 1) <= object->size ? offset : 0);
    pointer->object = index + 1;
    return true;
}

static bool any_parameter_has(const Func *f, AttrBits bits)
{
    for (uint32_t i = 0; i < f->parameter_count; i++)
        if (attrs_parameter(func_attrs(f), i)->bits & bits)
            return true;
    return false;
}

static Scalar draw_pointer(Draw *d, Type t, const Attrs *attrs)
{
    const Module *m = d->maker->f->module;
    Scalar pointer = scalar_of(t, 0);
    bool has_pointee = attrs->pointee && type_is_sized(m, attrs->pointee);
    uint64_t size = MAX(attrs->dereferenceable, has_pointee ? type_size(m, attrs->pointee) : 0);
    if (!size && !(attrs->bits & ATTR_NONNULL) && chance(d, 4))
        return pointer;
    size = MIN(MAX(size, attrs->dereferenceable_or_null), MAX_OBJECT_BYTES);
    uint64_t align = MAX(attrs->align, has_pointee ? type_align(m, attrs->pointee) : 1);
    bool shares =
        d->input->objects.count && !any_parameter_has(d->maker->f, ATTR_NOALIAS | ATTR_SRET);
    if (shares && chance(d, 30) && draw_alias(d, size, align, &pointer))
        return pointer;
    if (!attrs->align || chance(d, 25))
        align = MAX(align, WIDEST_ALIGN);
    uint64_t offset = !size && chance(d, 25) ? MAX(align, WIDEST_ALIGN) : 0;
    if (!size || chance(d, 20))
        size = MAX(size,
                   MIN(offset, MAX_OBJECT_BYTES) + (chance(d, 15) ? LARGE_OBJECT : SMALL_OBJECT));
    pointer = scalar_of(t, offset);
    pointer.object = add_plain_object(d, size, align);
    if (address_space_is_small(m, t))
        VEC_LAST(&d->input->objects).address = pointer.object * MAX(align, LOW_OBJECT_SPACING);
    if (d->maker->loads_pointers && !offset && chance(d, 50))
        add_pointers(d, pointer.object);
    return pointer;
}

static void draw_scalar(Draw *d, const Attrs *attrs, Scalar *scalar)
{
    Type t = scalar->type;
    if (may_be_poison(d->maker, attrs) && chance(d, 5)) {
        scalar->poison = true;
    } else if (d->maker->options.undef && may_be_poison(d->maker, attrs) && chance(d, 30)) {
        scalar->undef = wideint_ones(scalar_bits(t));
    } else if (type_is_pointer(t)) {
        *scalar = draw_pointer(d, t, attrs);
    } else {
        *scalar = d->previous && d->previous->type == t && chance(d, 15) ? *d->previous
                                                                         : draw_number(d, t);
        if (attrs->range_count && type_is_int(t))
            scalar->bits = into_range(d, &attrs->ranges[below(d, attrs->range_count)], *scalar);
        d->previous = scalar;
    }
}

/* Successive indices are scattered over all the cases, so that the first few already vary. */
static void enumerate_arguments(const InputMaker *maker, uint64_t index, RunInput *input)
{
    const uint64_t large_prime = 2654435761;
    uint64_t rest = index % maker->total * large_prime % maker->total;
    for (uint32_t i = 0; i < maker->f->parameter_count; i++) {
        Type t = value_type(maker->f, func_arg(i));
        Datum argument = datum_new(&input->arena, maker->f->module, t);
        uint64_t value = rest % case_count(maker, i);
        rest /= case_count(maker, i);
        *argument.scalars = scalar_of(t, value);
        argument.scalars->poison = value >> t;
        ARENA_PUSH(&input->arena, &input->arguments, argument);
    }
}

/* Sometimes a cleanup throws in its turn. */
static void draw_exception(Draw *d)
{
    uint32_t first = chance(d, 15) ? UNWINDING_QUERIES : chance(d, 50) ? 0 : below(d, 6);
    d->input->unwinding_calls = (uint64_t)(chance(d, 20) ? 3 : 1) << first;
    d->input->caught_types = random_next(&d->random);
}

static void draw_input(Draw *d)
{
    const InputMaker *maker = d->maker;
    const Func *f = maker->f;
    RunInput *input = d->input;
    uint32_t mood = below(d, 100);
    d->small = mood < 30;
    d->zeros = mood >= 92;
    input->layout = chance(d, 50) ? 0 : below(d, LAYOUT_COUNT);
    if (maker->calls_unknown && !maker->options.concrete && chance(d, 20))
        input->leaving_event = chance(d, 60) ? 1 : 2 + below(d, 3);
    /* A back end may get an initializer wrong. */
    bool keeps_initializers = maker->options.concrete && chance(d, 20);
    for (uint32_t i = 0; i < maker->globals.count; i++) {
        const Symbol *global = module_symbol(f->module, maker->globals.items[i]);
        if (!keeps_initializers || !global->data)
            add_global(d, global);
    }
    for (uint32_t i = 0; i < f->parameter_count; i++) {
        Datum argument = datum_new(&input->arena, f->module, value_type(f, func_arg(i)));
        for (uint32_t j = 0; j < argument.count; j++)
            draw_scalar(d, attrs_parameter(func_attrs(f), i), &argument.scalars[j]);
        ARENA_PUSH(&input->arena, &input->arguments, argument);
    }
}

void input_make(InputMaker *maker, uint64_t index, RunInput *input)
{
    static const char *const program_name[] = {"program"};
    input_reset(input);
    Draw d = {maker, input, {hash_mix(hash_mix(maker->options.seed, 1), index + 1)}};
    if (maker->is_main)
        input_for_main(input, maker->f, 1, program_name);
    else if (maker->total != UINT64_MAX)
        enumerate_arguments(maker, index, input);
    else
        draw_input(&d);
    if (maker->calls_unknown) {
        input->seed = random_next(&d.random);
        input->calls_use_memory = !maker->options.concrete;
        if (maker->calls_throwing && !maker->options.concrete && chance(&d, 25))
            draw_exception(&d);
    }
}
