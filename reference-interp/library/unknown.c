#include "reference-interp/library/unknown.h"

#include "optimizer/support/random.h"
#include "reference-interp/library/call.h"
#include "reference-interp/values/float_bits.h"
#include "reference-interp/values/wide.h"

enum { BLOCK_BYTES = 64, MAX_EVENTS = 1 << 20 };

Event *library_add_event(Library *library, Event event)
{
    Outcome *outcome = library->outcome;
    event.output_length = outcome->output.length;
    ARENA_PUSH(&outcome->arena, &outcome->events, event);
    return &VEC_LAST(&outcome->events);
}

void unknown_stream_write(LibraryCall *call, uint64_t stream, const Text *text)
{
    Outcome *outcome = call->library->outcome;
    if (outcome->events.count + text->length > MAX_EVENTS)
        call_stop(call, END_LIMIT, "too much output");
    for (size_t i = 0; i < text->length && !call->stopped; i++) {
        Scalar both[] = {scalar_of(TYPE_I32, (uint8_t)text->bytes[i]), scalar_of(TYPE_PTR, stream)};
        Datum arguments = datum_copy(&outcome->arena, (Datum){COUNT_OF(both), both});
        library_add_event(call->library,
                          (Event){EVENT_STREAM_WRITE, "fputc", .arguments = arguments});
    }
}

uint64_t unknown_side_exit_answer(const Library *library, uint32_t exit)
{
    return random_next(&(Random){hash_mix(library->seed, exit)});
}

/* It ignores what differs between engines: addresses, a NaN's bits and variadic arguments. */
static uint64_t hash_arguments(const Module *m, const Symbol *function, Datum arguments)
{
    const TypeInfo *signature = type_info(m, function->type);
    uint64_t hash = 0, count = 0;
    for (uint32_t i = 0; i < signature->count; i++)
        count += type_scalar_count(m, signature->members[i]);
    for (uint32_t i = 0; i < MIN(count, arguments.count); i++) {
        const Scalar *x = &arguments.scalars[i];
        if (!type_is_pointer(x->type) &&
            !(type_is_float(x->type) && bits_are_nan(x->type, wideint_low_128(x->bits))))
            hash = hash_mix(hash, hash_bytes(&x->bits, sizeof x->bits));
    }
    return hash;
}

static WideInt draw_integer(Random *random, Type t, const Attrs *attrs)
{
    WideInt bits;
    for (int i = 0; i < WIDEINT_WORDS; i++)
        bits.words[i] = random_next(random);
    if (random_percent(random, 50))
        bits = wideint_subtract(wideint(random_below(random, 6)), wideint(1));
    if (attrs->range_count) {
        const AttrRange *range = attrs->ranges;
        WideInt length = wideint_truncate(wideint_subtract(range->high, range->low), t);
        if (!wideint_is_zero(length))
            wideint_divide(bits, length, &bits);
        bits = wideint_add(bits, range->low);
    }
    return wideint_truncate(bits, t);
}

static uint64_t draw_pointer(LibraryCall *call, Random *random, const Attrs *attrs, bool is_event)
{
    if (random_percent(random, 10) && !(attrs->bits & ATTR_NONNULL) && !attrs->dereferenceable)
        return 0;
    uint64_t *shared = &call->library->state->run.shared_block;
    if (!is_event && *shared)
        return *shared;
    uint64_t size = MAX(BLOCK_BYTES, MAX(attrs->dereferenceable, attrs->dereferenceable_or_null));
    uint64_t address = call_allocate(call, size, MAX(attrs->align, 1));
    call_fill(call, address, 0, size);
    if (!is_event)
        *shared = address;
    return address;
}

static bool copy_returned_argument(const Module *m, const Symbol *function, Datum arguments,
                                   Datum result)
{
    const TypeInfo *signature = type_info(m, function->type);
    const AttrList *attrs = attrs_get(m, function->attrs);
    for (uint32_t i = 0, first = 0; i < signature->count; i++) {
        if (attrs_parameter(attrs, i)->bits & ATTR_RETURNED &&
            signature->members[i] == signature->element && result.count) {
            memcpy(result.scalars, arguments.scalars + first, result.count * sizeof(Scalar));
            return true;
        }
        first += type_scalar_count(m, signature->members[i]);
    }
    return false;
}

uint64_t unknown_contract(const Module *m, const Symbol *function)
{
    const AttrList *attrs = attrs_get(m, function->attrs);
    const Attrs *result = &attrs->result;
    uint64_t hash = hash_pair(result->bits & ATTR_NONNULL, result->dereferenceable);
    hash = hash_mix(hash, !unknown_is_event(m, function) && attrs->function.bits & ATTR_NORETURN);
    if (result->range_count)
        hash = hash_mix(hash, hash_bytes(result->ranges, sizeof *result->ranges));
    for (uint32_t i = 0; i < attrs->parameter_count; i++)
        if (attrs->parameters[i].bits & ATTR_RETURNED)
            hash = hash_mix(hash, i);
    return hash;
}

bool unknown_result(Library *library, const Module *m, const Symbol *function, Datum arguments,
                    Datum result)
{
    LibraryCall call = call_begin(library, NULL);
    bool is_event = unknown_is_event(m, function);
    uint64_t key = is_event ? library->call_events++ : hash_arguments(m, function, arguments);
    if (library->call_events > MAX_EVENTS)
        return call_stop(&call, END_LIMIT, "too many calls of unknown functions");
    if (copy_returned_argument(m, function, arguments, result))
        return true;
    const Attrs *attrs = &attrs_get(m, function->attrs)->result;
    Random random = {
        hash_mix(hash_mix(library->seed, hash_bytes(function->name, strlen(function->name))), key)};
    for (uint32_t i = 0; i < result.count; i++) {
        Scalar *x = &result.scalars[i];
        if (type_is_pointer(x->type))
            x->bits = wideint(draw_pointer(&call, &random, attrs, is_event));
        else if (type_is_float(x->type))
            x->bits = bits_of_real(x->type, ((Real)random_below(&random, 4096) - 2048) / 16);
        else
            x->bits = draw_integer(&random, x->type, attrs);
    }
    return !call.stopped;
}

bool library_call_unknown(Library *library, const Module *m, SymbolId function, Event event,
                          Datum result)
{
    LibraryCall call = call_begin(library, NULL);
    const Symbol *symbol = module_symbol(m, function);
    event.function = symbol->name;
    event.result = result;
    if (unknown_is_event(m, symbol))
        library_add_event(library, event);
    if (attrs_get(m, symbol->attrs)->function.bits & ATTR_NORETURN)
        call_stop(&call, END_EXITED, "@%s never returns", symbol->name);
    return !call.stopped && unknown_result(library, m, symbol, event.arguments, result);
}
