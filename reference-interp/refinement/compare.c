/* The two runs may have placed their objects anywhere, so an address of the source is translated to
 * the same offset in the target's object of that name or number. Stack and heap objects and a
 * module's own globals have no identity that outlasts optimizing: any pointer may stand for them.
 */
#include "reference-interp/refinement/compare.h"

#include "optimizer/ir/text/read.h"
#include "reference-interp/machine/plan.h"
#include "reference-interp/refinement/tags.h"
#include "reference-interp/values/wide.h"

#include <ctype.h>
#include <string.h>

enum { DESCRIBED_BYTES = 8 };

/* By the source's SymbolId: a global as one run has it. */
typedef const OutcomeObject **GlobalTable;

typedef struct Comparer {
    OutcomePair pair;
    Arena arena;
    GlobalTable target_symbols; /* made on first use */
    Text unused_detail;
    Text *out;
} Comparer;

static void enter_globals(const Comparer *c, GlobalTable table, const OutcomeObject *objects,
                          uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (objects[i].global)
            table[module_find(c->pair.module, objects[i].global)] = &objects[i];
}

static const OutcomeObject *target_symbol(Comparer *c, SymbolId id)
{
    const Outcome *target = c->pair.target;
    if (!c->target_symbols) {
        c->target_symbols =
            ARENA_ARRAY(&c->arena, const OutcomeObject *, c->pair.module->symbols.count + 1);
        if (target->concrete)
            enter_globals(c, c->target_symbols, target->objects.items, target->objects.count);
        else
            enter_globals(c, c->target_symbols, target->symbols, target->symbol_count);
    }
    return c->target_symbols[id];
}

static bool spans(const OutcomeObject *object, uint64_t address)
{
    return address - object->address <= object->size;
}

/* `number` is the input's object that the source's pointer is based on, or 0 if that is unknown. */
static bool addresses_correspond(Comparer *c, uint64_t source, uint32_t number, uint64_t target)
{
    const Outcome *from = c->pair.source, *to = c->pair.target;
    uint32_t inputs =
        MIN(c->pair.input->objects.count, MIN(from->objects.count, to->objects.count));
    for (uint32_t i = 0; i < inputs; i++)
        if (number ? number == i + 1 : spans(&from->objects.items[i], source))
            return source - from->objects.items[i].address == target - to->objects.items[i].address;
    if (address_is_local(c->pair.module, source) || address_is_label(source))
        return target != 0;
    for (SymbolId id = 1; id < from->symbol_count; id++) {
        if (!from->symbols[id].address || !spans(&from->symbols[id], source))
            continue;
        const OutcomeObject *twin = target_symbol(c, id);
        const Symbol *symbol = module_symbol(c->pair.module, id);
        if (twin && source - from->symbols[id].address == target - twin->address)
            return true;
        bool replaceable =
            symbol->flags & SYMBOL_UNNAMED_ADDR ||
            (symbol_is_local(symbol) && (!twin || twin->size != from->symbols[id].size ||
                                         isdigit((unsigned char)*symbol->name)));
        return replaceable && target != 0;
    }
    return source == target;
}

static Difference compare_scalars(Comparer *c, const Scalar *source, const Scalar *target)
{
    if (source->poison)
        return DIFFERENCE_NONE;
    if (target->poison || !wideint_is_zero(wideint_without(target->undef, source->undef)))
        return DIFFERENCE_POISON;
    if (source->object && target->object && source->object != target->object)
        return DIFFERENCE_VALUE;
    bool same =
        type_is_pointer(source->type) && scalar_is_defined(source)
            ? addresses_correspond(c, source->bits.words[0], source->object, target->bits.words[0])
            : wideint_equal(source->bits, wideint_without(target->bits, source->undef));
    return same ? DIFFERENCE_NONE : DIFFERENCE_VALUE;
}

static Difference compare_data(Comparer *c, Datum source, Datum target)
{
    Difference worst = source.count == target.count ? DIFFERENCE_NONE : DIFFERENCE_VALUE;
    for (uint32_t i = 0; i < source.count && worst != DIFFERENCE_VALUE; i++) {
        Difference difference = compare_scalars(c, &source.scalars[i], &target.scalars[i]);
        worst = difference ? difference : worst;
    }
    return worst;
}

/* Memory */

static uint8_t undef_at(const OutcomeObject *object, uint64_t offset)
{
    return object->undef ? object->undef[offset] : 0;
}

static bool read_address(const OutcomeObject *object, uint64_t offset, uint32_t size,
                         uint64_t *address)
{
    if (offset > object->size || object->size - offset < size)
        return false;
    memcpy(address, object->bytes + offset, size);
    for (uint32_t i = 0; i < size; i++)
        if (undef_at(object, offset + i))
            return false;
    return true;
}

/* The end of a pair of corresponding pointers that cover the byte, or 0. */
static uint64_t skip_pointer(Comparer *c, const OutcomeObject *source, const OutcomeObject *target,
                             uint64_t offset)
{
    uint32_t size = type_bits(c->pair.module, TYPE_PTR) / 8;
    for (uint64_t back = 0; back < size && back <= offset; back++) {
        uint64_t from = 0, to = 0;
        if (read_address(source, offset - back, size, &from) &&
            read_address(target, offset - back, size, &to) &&
            (address_is_placed(c->pair.module, from) || address_is_label(from)) &&
            addresses_correspond(c, from, 0, to))
            return offset - back + size;
    }
    return 0;
}

/* The same for a relocation that neither run has overwritten. Its value need not be in any object.
 */
static uint64_t skip_relocation(Comparer *c, const OutcomeObject *source,
                                const OutcomeObject *target, uint64_t offset)
{
    SymbolId id = source->global ? module_find(c->pair.module, source->global) : NO_SYMBOL;
    const Data *data = id ? module_symbol(c->pair.module, id)->data : NULL;
    for (uint32_t i = 0; data && i < data->relocation_count; i++) {
        const DataRelocation *r = &data->relocations[i];
        if (offset - r->offset >= r->size || r->offset + r->size > target->size)
            continue;
        const OutcomeObject *plus = target_symbol(c, r->symbol);
        const OutcomeObject *minus = r->minus ? target_symbol(c, r->minus) : &(OutcomeObject){0};
        const uint8_t *initial = c->pair.source->symbols[id].bytes;
        uint64_t expected =
            plus && minus ? plus->address + (uint64_t)r->addend - minus->address : 0;
        if (expected && initial &&
            !memcmp(source->bytes + r->offset, initial + r->offset, r->size) &&
            !memcmp(target->bytes + r->offset, &expected, MIN(r->size, sizeof expected)))
            return r->offset + r->size;
    }
    return 0;
}

static Difference compare_byte(const OutcomeObject *source, const OutcomeObject *target, uint64_t i)
{
    uint8_t free_bits = undef_at(source, i), undef = undef_at(target, i);
    if (byte_is_poison(source->bytes[i], free_bits))
        return DIFFERENCE_NONE;
    if (byte_is_poison(target->bytes[i], undef) || undef & ~free_bits)
        return DIFFERENCE_POISON;
    return (source->bytes[i] ^ target->bytes[i]) & ~free_bits ? DIFFERENCE_VALUE : DIFFERENCE_NONE;
}

static bool plainly_equal(const OutcomeObject *source, const OutcomeObject *target, uint64_t size)
{
    return memcmp(source->bytes, target->bytes, size) == 0 &&
           (!target->undef || (source->undef && memcmp(source->undef, target->undef, size) == 0));
}

static void describe_bytes(Text *out, const OutcomeObject *object, uint64_t offset)
{
    bytes_describe(out, object->bytes + offset, object->undef ? object->undef + offset : NULL,
                   MIN(object->size - offset, DESCRIBED_BYTES));
}

/* `number` names an object that is no global; 0 stands for what a call was handed. */
static Difference compare_object(Comparer *c, const OutcomeObject *source,
                                 const OutcomeObject *target, uint32_t number)
{
    uint64_t size =
        source && target && source->bytes && target->bytes ? MIN(source->size, target->size) : 0;
    if (!size || plainly_equal(source, target, size))
        return DIFFERENCE_NONE;
    for (uint64_t i = 0; i < size;) {
        Difference difference = compare_byte(source, target, i);
        uint64_t next = difference ? skip_pointer(c, source, target, i) : i + 1;
        next = next ? next : skip_relocation(c, source, target, i);
        if (!next) {
            const InputObject *given = number ? &c->pair.input->objects.items[number - 1] : NULL;
            text_add(c->out,
                     source->global || number ? "memory at " : "memory that was handed over");
            if (given && given->within)
                place_describe(c->out, NULL, given->within, given->address + i);
            else if (source->global || number)
                place_describe(c->out, source->global, number, i);
            text_add(c->out, " holds ");
            describe_bytes(c->out, target, i);
            text_add(c->out, " instead of ");
            describe_bytes(c->out, source, i);
            return difference;
        }
        i = next;
    }
    return DIFFERENCE_NONE;
}

static bool is_visible_variable(const Symbol *symbol)
{
    return symbol->kind == SYMBOL_VARIABLE && !symbol_is_local(symbol) &&
           !(symbol->flags & SYMBOL_CONSTANT) && symbol->linkage != LINKAGE_APPENDING;
}

/* A global that a list leaves out still has its initial contents. */
static Difference compare_globals(Comparer *c, ObjectList source, ObjectList target)
{
    const Module *m = c->pair.module;
    uint32_t inputs = c->pair.input->objects.count;
    if (source.count <= inputs && target.count <= inputs)
        return DIFFERENCE_NONE;
    GlobalTable from = ARENA_ARRAY(&c->arena, const OutcomeObject *, m->symbols.count);
    GlobalTable to = ARENA_ARRAY(&c->arena, const OutcomeObject *, m->symbols.count);
    enter_globals(c, from, source.items, source.count);
    enter_globals(c, to, target.items, target.count);
    Difference difference = DIFFERENCE_NONE;
    for (SymbolId id = 1; id < m->symbols.count && !difference; id++)
        if ((from[id] || to[id]) && is_visible_variable(module_symbol(m, id)))
            difference = compare_object(c, from[id] ? from[id] : &c->pair.source->symbols[id],
                                        to[id] ? to[id] : target_symbol(c, id), 0);
    return difference;
}

static Difference compare_memory(Comparer *c, ObjectList source, ObjectList target)
{
    uint32_t inputs = MIN(c->pair.input->objects.count, MIN(source.count, target.count));
    Difference difference = DIFFERENCE_NONE;
    for (uint32_t i = 0; i < inputs && !difference; i++) {
        SymbolId id = source.items[i].global ? module_find(c->pair.module, source.items[i].global)
                                             : NO_SYMBOL;
        if (!id || is_visible_variable(module_symbol(c->pair.module, id)))
            difference = compare_object(c, &source.items[i], &target.items[i], i + 1);
    }
    return difference ? difference : compare_globals(c, source, target);
}

/* Effects */

/* A machine hands a snapshot over as words. */
static Datum regroup_words(Comparer *c, Datum like, Datum words)
{
    Datum datum = {like.count, ARENA_ARRAY(&c->arena, Scalar, like.count)};
    uint32_t next = 0;
    for (uint32_t i = 0; i < like.count; i++) {
        Scalar *scalar = &datum.scalars[i];
        scalar->type = like.scalars[i].type;
        for (uint32_t k = 0; 64 * k < scalar_bits(scalar->type); k++, next++)
            scalar->bits.words[k] = next < words.count ? words.scalars[next].bits.words[0] : 0;
    }
    return next == words.count ? datum : (Datum){0};
}

static bool same_occasion(const Event *source, const Event *target)
{
    return source && target && source->kind == target->kind && source->exit == target->exit &&
           (!source->function || strcmp(source->function, target->function) == 0);
}

/* A machine does not see every variadic argument, and sees a byval one at its copy's address. */
static Datum arguments_on_machine(Comparer *c, Datum arguments, const Event *seen)
{
    arguments.count = MIN(arguments.count, seen->arguments.count);
    if (seen->pointed_to.count)
        arguments = datum_copy(&c->arena, arguments);
    for (uint32_t i = 0; i < MIN(arguments.count, seen->pointed_to.count); i++)
        arguments.scalars[i].poison |= seen->pointed_to.items[i].bytes != NULL;
    return arguments;
}

static Difference compare_arguments(Comparer *c, const Event *source, const Event *target)
{
    Datum from = source->arguments, to = target->arguments;
    if (c->pair.target->concrete && source->kind == EVENT_SIDE_EXIT)
        to = regroup_words(c, from, to);
    else if (c->pair.target->concrete)
        from = arguments_on_machine(c, from, target);
    else if (source->kind == EVENT_VOLATILE && from.count != to.count)
        from.count = to.count = 1;
    return compare_data(c, from, to);
}

static void describe_event(Text *out, const Outcome *outcome, const Event *event)
{
    if (!event) {
        text_add(out, "nothing more");
        return;
    }
    if (event->kind == EVENT_SIDE_EXIT)
        text_format(out, "side exit %u with ", event->exit);
    else
        text_format(out,
                    event->kind == EVENT_VOLATILE ? "a volatile %s with " : "a call of @%s with ",
                    event->function);
    outcome_describe_datum(out, outcome, event->arguments);
}

static Difference compare_event(Comparer *c, const Event *source, const Event *target)
{
    Difference difference =
        same_occasion(source, target) ? compare_arguments(c, source, target) : DIFFERENCE_EFFECTS;
    if (difference || source->output_length != target->output_length) {
        describe_event(c->out, c->pair.target, target);
        text_add(c->out, " instead of ");
        describe_event(c->out, c->pair.source, source);
        text_add(c->out, difference ? "" : ", after other output");
        return difference == DIFFERENCE_POISON ? difference : DIFFERENCE_EFFECTS;
    }
    if (source->memory.items && target->memory.items)
        difference = compare_memory(c, source->memory, target->memory);
    for (uint32_t i = 0; !difference && i < MIN(source->pointed_to.count, target->pointed_to.count);
         i++)
        difference =
            compare_object(c, &source->pointed_to.items[i], &target->pointed_to.items[i], 0);
    if (difference)
        text_format(c->out, " at a call of @%s", source->function);
    return difference;
}

static const Event *next_event(const Outcome *outcome, uint32_t *next, bool volatiles)
{
    while (*next < outcome->events.count) {
        const Event *event = &outcome->events.items[(*next)++];
        if ((event->kind == EVENT_VOLATILE) == volatiles)
            return event;
    }
    return NULL;
}

static Difference compare_events(Comparer *c, bool volatiles)
{
    for (uint32_t i = 0, j = 0;;) {
        const Event *source = next_event(c->pair.source, &i, volatiles);
        const Event *target = next_event(c->pair.target, &j, volatiles);
        if (!source && !target)
            return DIFFERENCE_NONE;
        Difference difference = compare_event(c, source, target);
        if (difference)
            return difference;
    }
}

static Difference compare_text(Comparer *c, const Text *source, const Text *target,
                               const char *stream)
{
    size_t common = 0, line_start = 0;
    if (source->length == target->length &&
        memcmp(text_string(source), text_string(target), source->length) == 0)
        return DIFFERENCE_NONE;
    for (; common < MIN(source->length, target->length) &&
           source->bytes[common] == target->bytes[common];
         common++)
        if (source->bytes[common] == '\n' || common - line_start > 40)
            line_start = common + 1;
    text_format(c->out, "%s has ", stream);
    output_describe(c->out, text_string(target) + line_start, target->length - line_start);
    text_add(c->out, " instead of ");
    output_describe(c->out, text_string(source) + line_start, source->length - line_start);
    return DIFFERENCE_EFFECTS;
}

static Difference compare_ends(Comparer *c)
{
    const Outcome *source = c->pair.source, *target = c->pair.target;
    if (source->end == target->end && source->exit_code == target->exit_code)
        return DIFFERENCE_NONE;
    outcome_describe(c->out, target);
    if (target->end == END_UNDEFINED)
        return DIFFERENCE_UNDEFINED;
    text_add(c->out, ", but the source ");
    outcome_describe(c->out, source);
    return source->end == target->end ? DIFFERENCE_VALUE : DIFFERENCE_END;
}

static Difference compare_results(Comparer *c)
{
    const Outcome *source = c->pair.source, *target = c->pair.target;
    Difference difference = compare_data(c, source->result, target->result);
    if (!difference)
        return compare_memory(c, source->objects, target->objects);
    text_add(c->out, source->end == END_UNWOUND ? "the exception is " : "the result is ");
    outcome_describe_datum(c->out, target, target->result);
    text_add(c->out, " instead of ");
    outcome_describe_datum(c->out, source, source->result);
    return difference;
}

/* Machine code may call the library for an operation, which sets errno unasked. */
static Difference compare_errno(Comparer *c)
{
    const Outcome *source = c->pair.source, *target = c->pair.target;
    if (target->concrete || source->errno_is_open || source->error_number == target->error_number)
        return DIFFERENCE_NONE;
    text_format(c->out, "errno is %d instead of %d", target->error_number, source->error_number);
    return DIFFERENCE_VALUE;
}

static Difference compare_guarantees(Comparer *c)
{
    static const char *const names[] = {"atomic read", "atomic write", "acquire", "release",
                                        "seq_cst ordering"};
    Guarantees lost = c->pair.source->guarantees_owed & ~c->pair.target->guarantees_given;
    if (!lost || c->pair.target->concrete)
        return DIFFERENCE_NONE;
    text_format(c->out, "other threads lose the source's %s", names[floor_log2(lost)]);
    return DIFFERENCE_EFFECTS;
}

static Difference compare_all(Comparer *c)
{
    const Outcome *source = c->pair.source, *target = c->pair.target;
    if (source->flushed && target->concrete)
        return DIFFERENCE_NONE;
    Difference difference = compare_ends(c);
    if (!difference)
        difference = compare_text(c, &source->output, &target->output, "standard output");
    if (!difference)
        difference = compare_text(c, &source->errors, &target->errors, "standard error");
    if (!difference)
        difference = compare_text(c, &source->files, &target->files, "the list of written files");
    if (!difference)
        difference = compare_events(c, false);
    if (!difference && (source->end == END_RETURNED || source->end == END_UNWOUND))
        difference = compare_results(c);
    if (!difference && target_adds_tag(source, target, c->out))
        difference = DIFFERENCE_UNDEFINED;
    if (!difference && source->end == END_RETURNED)
        difference = compare_errno(c);
    if (!difference && source->end == END_RETURNED)
        difference = compare_guarantees(c);
    if (!difference && !target->concrete && !source->partial_volatiles &&
        !target->partial_volatiles)
        difference = compare_events(c, true);
    return difference;
}

Difference outcomes_compare(OutcomePair pair)
{
    Comparer c = {pair};
    c.out = pair.detail ? pair.detail : &c.unused_detail;
    Difference difference = compare_all(&c);
    arena_free(&c.arena);
    text_free(&c.unused_detail);
    return difference;
}

Difference data_compare(OutcomePair pair, Datum source, Datum target)
{
    Comparer c = {pair};
    Difference difference = compare_data(&c, source, target);
    arena_free(&c.arena);
    return difference;
}

bool outcomes_share_calls(OutcomePair pair)
{
    Comparer c = {pair};
    bool removable = false, same = true;
    for (uint32_t i = 0, j = 0;;) {
        const Event *source = next_event(pair.source, &i, false);
        const Event *target = next_event(pair.target, &j, false);
        if (!source && !target)
            break;
        removable |= source && source->removable;
        if (target || pair.target->end != END_UNDEFINED)
            same &= same_occasion(source, target) &&
                    source->output_length == target->output_length &&
                    !compare_arguments(&c, source, target);
    }
    arena_free(&c.arena);
    return same || !removable;
}
