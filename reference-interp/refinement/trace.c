/* Values of the two sides are paired by name, type and iteration. Numbered values have no identity
 * across an optimizer, so they pair only if the instructions read the same. Only the function
 * itself is traced, not its callees. */
#include "reference-interp/refinement/trace.h"

#include "optimizer/ir/text/print.h"
#include "reference-interp/refinement/compare.h"

#include <string.h>

enum { MAX_ENTRIES = 1 << 16, MAX_SHOWN = 24, SHOWN_AFTER_MARK = 6, MAX_READ_BYTES = 1 << 12 };
enum { VALUE_COLUMN = 52, NO_MARK = UINT32_MAX >> 1 };

typedef struct Entry {
    Value value;
    uint32_t iteration;
    Datum datum;
} Entry;

typedef struct Trace {
    const Func *f;
    Arena *arena;
    IdMap *read_bytes;
    uint32_t depth;
    uint32_t *iterations; /* by value */
    VEC(Entry) entries;
    bool is_cut;
    uint32_t mark;
    Outcome outcome;
} Trace;

static void on_enter(void *context, const Func *f, const Datum *arguments)
{
    (void)f, (void)arguments;
    ((Trace *)context)->depth++;
}

static void on_leave(void *context, const Func *f)
{
    (void)f;
    ((Trace *)context)->depth--;
}

static void on_value(void *context, const Func *f, Value v, Datum datum)
{
    Trace *trace = context;
    if (f != trace->f || trace->depth != 1 || !datum.count)
        return;
    trace->is_cut = trace->entries.count == MAX_ENTRIES;
    if (!trace->is_cut)
        ARENA_PUSH(trace->arena, &trace->entries,
                   (Entry){v, trace->iterations[v]++, datum_copy(trace->arena, datum)});
}

static void on_read(void *context, uint32_t object, uint64_t offset, uint64_t size)
{
    IdMap *bytes = ((Trace *)context)->read_bytes;
    for (uint64_t i = 0; i < size && bytes->count < MAX_READ_BYTES; i++)
        idmap_put(bytes, input_byte_key(object, offset + i), true);
}

static const char *identity_of(Arena *arena, const Func *f, Value v)
{
    if (*value_name(f, v))
        return value_name(f, v);
    Text text = {0};
    print_inst(&text, f, v);
    const char *copy = arena_string(arena, text.bytes, text.length);
    text_free(&text);
    return copy;
}

/* From each value of the target to the source's that it pairs with. */
static Value *pair_values(const Trace *source, const Trace *target)
{
    Arena *arena = source->arena;
    IdMap by_identity = {arena};
    Value *twins = ARENA_ARRAY(arena, Value, target->f->insts.count);
    for (const Trace *side = source; side; side = side == source ? target : NULL)
        for (Value v = 1; v < side->f->insts.count; v++) {
            if (!side->iterations[v])
                continue;
            const char *identity = identity_of(arena, side->f, v);
            uint64_t key = hash_bytes(identity, strlen(identity));
            if (side == source)
                idmap_put(&by_identity, key, v);
            else
                twins[v] = idmap_get(&by_identity, key);
        }
    return twins;
}

static void mark_first_difference(Trace *source, Trace *target, const RunInput *input)
{
    const Value *twins = pair_values(source, target);
    IdMap positions = {source->arena};
    for (uint32_t i = 0; i < source->entries.count; i++) {
        Entry entry = source->entries.items[i];
        idmap_put(&positions, (uint64_t)entry.value << 32 | entry.iteration, i + 1);
    }
    OutcomePair pair = {source->f->module, input, &source->outcome, &target->outcome};
    for (uint32_t i = 0; i < target->entries.count; i++) {
        Entry entry = target->entries.items[i];
        uint32_t at = idmap_get(&positions, (uint64_t)twins[entry.value] << 32 | entry.iteration);
        Datum expected = at ? source->entries.items[at - 1].datum : (Datum){0};
        if (expected.count == entry.datum.count &&
            expected.scalars->type == entry.datum.scalars->type &&
            data_compare(pair, expected, entry.datum)) {
            source->mark = at - 1;
            target->mark = i;
            return;
        }
    }
}

/* With no pair to blame: the last value of each side, unless the target got poison earlier. */
static void mark_ends(Trace *source, Trace *target)
{
    source->mark = source->entries.count - 1;
    target->mark = target->entries.count - 1;
    while (target->mark && target->entries.count &&
           target->entries.items[target->mark - 1].datum.scalars->poison &&
           target->entries.items[target->mark].datum.scalars->poison)
        target->mark--;
}

static void describe_entry(Text *out, const Trace *trace, uint32_t index)
{
    Entry entry = trace->entries.items[index];
    Text inst = {0};
    print_inst(&inst, trace->f, entry.value);
    const char *text = text_string(&inst) + strspn(text_string(&inst), " ");
    text_format(out, "%s %-*.*s ; ", index == trace->mark ? ">" : " ", VALUE_COLUMN,
                (int)strcspn(text, "\n"), text);
    outcome_describe_datum(out, &trace->outcome, entry.datum);
    text_add_char(out, '\n');
    text_free(&inst);
}

static void describe_side(Text *out, const char *side, const Trace *trace, const Outcome *outcome)
{
    uint32_t count = trace->entries.count;
    uint32_t end = trace->mark < count ? trace->mark + 1 + SHOWN_AFTER_MARK : count;
    end = MIN(count, MAX(end, MAX_SHOWN));
    uint32_t start = end - MIN(end, MAX_SHOWN);
    text_format(out, "%s: ", side);
    outcome_describe(out, outcome);
    text_add_char(out, '\n');
    if (start)
        text_format(out, "  ... after %u values\n", start);
    for (uint32_t i = start; i < end; i++)
        describe_entry(out, trace, i);
    if (end < count || trace->is_cut)
        text_add(out, "  ...\n");
}

static void record(Trace *trace, InterpOptions options, const RunInput *input,
                   const Comparison *as_target)
{
    Observer observer = {trace, on_enter, on_leave, .value = on_value, .read = on_read};
    options.observer = &observer;
    trace->iterations = ARENA_ARRAY(trace->arena, uint32_t, trace->f->insts.count);
    Subject subject = {interp_new(trace->f->module, &options), trace->f->symbol};
    if (as_target)
        refine_rerun_target(subject, input, as_target, &trace->outcome);
    else
        interp_run(subject.interp, subject.entry, input, &trace->outcome);
    /* The Interp owns these, and the compared run has the same. */
    trace->outcome.symbols = NULL;
    interp_free(subject.interp);
}

void trace_describe(Text *out, const Func *const functions[2], InterpOptions options,
                    const RunInput *input, const Comparison *comparison)
{
    Arena arena = {0};
    IdMap read_bytes = {&arena};
    Trace source = {functions[0], &arena, &read_bytes, .mark = NO_MARK};
    Trace target = {functions[1], &arena, &read_bytes, .mark = NO_MARK};
    record(&source, options, input, NULL);
    record(&target, options, input, comparison);
    source.outcome.symbols = comparison->source.symbols;
    target.outcome.symbols = comparison->target.symbols;
    mark_first_difference(&source, &target, input);
    if (target.mark == NO_MARK && comparison->target.end == END_RETURNED && !source.is_cut &&
        !target.is_cut &&
        data_compare((OutcomePair){source.f->module, input, &source.outcome, &target.outcome},
                     source.outcome.result, target.outcome.result))
        mark_ends(&source, &target);
    input_describe_part(out, input, source.f, &read_bytes);
    describe_side(out, "source", &source, &comparison->source);
    describe_side(out, "target", &target, &comparison->target);
    if (comparison->source.stand_ins.count) {
        text_add(out, "run with ");
        outcome_describe_stand_ins(out, &comparison->source);
        text_add_char(out, '\n');
    }
    text_format(out, "%s\n", text_string(&comparison->detail));
    outcome_free(&source.outcome);
    outcome_free(&target.outcome);
    arena_free(&arena);
}
