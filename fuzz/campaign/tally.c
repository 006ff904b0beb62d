/* Adds up, stores and prints a campaign's counts. One table names every group of them. */
#include "fuzz/campaign/tally.h"

#include "optimizer/rules/simplify.h"

#include <inttypes.h>
#include <string.h>

enum { LINE_WIDTH = 100, MAX_NAMES_SHOWN = 60 };

/* An array of counts in a Tally. `name_of` gives NULL for an index that counts nothing. */
typedef struct Group {
    const char *name;
    size_t offset;
    uint32_t count;
    const char *(*name_of)(uint32_t index);
} Group;

static const char *pass_name_of(uint32_t index)
{
    return pass_name((PassId)index);
}

static const char *rule_name_of(uint32_t index)
{
    return index < rule_count() ? rule_name(index) : NULL;
}

static const char *operation_name_of(uint32_t index)
{
    if (op_shape((Op)index) == SHAPE_LEAF || op_shape((Op)index) == SHAPE_LOWERED)
        return NULL;
    return index == OP_BRANCH ? "br.i1" : op_table[index].text;
}

static const char *waste_name_of(uint32_t index)
{
    static const char *const names[WASTE_COUNT] = {NULL, "undefined", "limit", "choice",
                                                   "unsupported"};
    return names[index];
}

static const char *engine_name_of(uint32_t index)
{
    return engine_name((Engine)index);
}

static const char *total_name_of(uint32_t index)
{
    static const char *const names[] = {"programs",     "compared",     "failures",
                                        "instructions", "proofs_tried", "proofs"};
    return names[index];
}

enum { GROUP_WASTED = REACH_COUNT, GROUP_RUNS, GROUP_TOTALS, GROUP_COUNT };

static const Group groups[GROUP_COUNT] = {
    [REACH_PASSES] = {"passes", offsetof(Tally, pipeline.passes), PASS_COUNT, pass_name_of},
    [REACH_RULES] = {"rules", offsetof(Tally, pipeline.rules), MAX_RULES, rule_name_of},
    [REACH_OPERATIONS] = {"operations", offsetof(Tally, operations), OP_COUNT, operation_name_of},
    [GROUP_WASTED] = {"wasted", offsetof(Tally, wasted), WASTE_COUNT, waste_name_of},
    [GROUP_RUNS] = {"runs", offsetof(Tally, runs), ENGINE_COUNT, engine_name_of},
    [GROUP_TOTALS] = {"totals", 0, offsetof(Tally, wasted) / sizeof(uint64_t), total_name_of},
};

static uint64_t *counts_of(const Tally *tally, const Group *group)
{
    return (uint64_t *)((char *)tally + group->offset);
}

static void count_instructions(Tally *tally, const Func *f, bool compared)
{
    EACH_BLOCK (b, f) {
        EACH_INST (v, f, b) {
            tally->instructions++;
            tally->operations[value_op(f, v)] += compared;
        }
    }
}

void tally_program(Tally *tally, const Module *m, const CheckReport *report)
{
    const EntryReport *entries = report->entries.items;
    uint32_t count = report->entries.count;
    bool compared = false, failed = false;
    for (uint32_t i = 0; i < count; i++) {
        compared |= entries[i].verdict <= RUN_MISMATCH;
        failed |= entries[i].verdict == RUN_MISMATCH;
        tally->proofs_tried += entries[i].proof_tried;
        tally->proofs += entries[i].proved;
        for (Engine engine = 0; engine < ENGINE_COUNT; engine++)
            tally->runs[engine] += entries[i].compared[engine];
    }
    tally->programs++;
    tally->compared += compared;
    tally->failures += failed;
    if (!compared)
        tally->wasted[count && entries->waste ? entries->waste : WASTE_UNSUPPORTED]++;
    EACH_SYMBOL (id, m)
        if (module_symbol(m, id)->body)
            count_instructions(tally, module_symbol(m, id)->body, compared);
}

void tally_add(Tally *sum, const Tally *other)
{
    for (const Group *group = groups; group < groups + GROUP_COUNT; group++)
        for (uint32_t i = 0; i < group->count; i++)
            counts_of(sum, group)[i] += counts_of(other, group)[i];
}

const char *reach_name(Reach reach)
{
    return groups[reach].name;
}

uint32_t tally_reached(const Tally *tally, Reach reach)
{
    const Group *group = &groups[reach];
    uint32_t reached = 0;
    for (uint32_t i = 0; i < group->count; i++)
        reached += group->name_of(i) && counts_of(tally, group)[i];
    return reached;
}

json_t *tally_to_json(const Tally *tally)
{
    json_t *object = json_object();
    for (const Group *group = groups; group < groups + GROUP_COUNT; group++) {
        json_t *counts = json_object();
        for (uint32_t i = 0; i < group->count; i++)
            if (group->name_of(i))
                json_object_set_new(counts, group->name_of(i),
                                    json_integer((json_int_t)counts_of(tally, group)[i]));
        json_object_set_new(object, group->name, counts);
    }
    return object;
}

void tally_from_json(Tally *tally, const json_t *object)
{
    *tally = (Tally){0};
    for (const Group *group = groups; group < groups + GROUP_COUNT; group++) {
        const json_t *counts = json_object_get(object, group->name);
        for (uint32_t i = 0; i < group->count; i++)
            if (group->name_of(i))
                counts_of(tally, group)[i] =
                    (uint64_t)json_integer_value(json_object_get(counts, group->name_of(i)));
    }
}

json_t *tally_unreached_json(const Tally *tally, bool own_compiler)
{
    json_t *object = json_object();
    for (Reach reach = own_compiler ? 0 : REACH_OPERATIONS; reach < REACH_COUNT; reach++) {
        const Group *group = &groups[reach];
        json_t *names = json_array();
        for (uint32_t i = 0; i < group->count; i++)
            if (group->name_of(i) && !counts_of(tally, group)[i])
                json_array_append_new(names, json_string(group->name_of(i)));
        json_object_set_new(object, group->name, names);
    }
    return object;
}

static void describe_counts(Text *out, const Tally *tally, const Group *group, const char *label)
{
    bool any = false;
    for (uint32_t i = 0; i < group->count; i++) {
        if (!counts_of(tally, group)[i])
            continue;
        text_format(out, "%s%" PRIu64 " %s", any ? ", " : label, counts_of(tally, group)[i],
                    group->name_of(i));
        any = true;
    }
    text_add(out, any ? "\n" : "");
}

static void describe_unreached(Text *out, const char *what, uint32_t reached, const json_t *names)
{
    size_t count = json_array_size(names), line_start = out->length;
    text_format(out, "%-11s %u of %zu reached%s", what, reached, reached + count,
                count ? "; never:" : "");
    for (size_t i = 0; i < MIN(count, MAX_NAMES_SHOWN); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (out->length - line_start + strlen(name) >= LINE_WIDTH) {
            line_start = out->length + 1;
            text_format(out, "\n%-11s", "");
        }
        text_format(out, " %s", name);
    }
    if (count > MAX_NAMES_SHOWN)
        text_format(out, " and %zu more (see --json)", count - MAX_NAMES_SHOWN);
    text_add_char(out, '\n');
}

void tally_describe(Text *out, const Tally *tally)
{
    double programs = (double)MAX(tally->programs, 1);
    text_format(out, "compared    %" PRIu64 " of %" PRIu64 " programs (%.1f%%)", tally->compared,
                tally->programs, 100 * (double)tally->compared / programs);
    if (tally->instructions)
        text_format(out, ", of %.0f instructions on average",
                    (double)tally->instructions / programs);
    text_add_char(out, '\n');
    describe_counts(out, tally, &groups[GROUP_RUNS], "runs        ");
    describe_counts(out, tally, &groups[GROUP_WASTED], "wasted      ");
    if (tally->proofs_tried)
        text_format(out, "proved      %" PRIu64 " of %" PRIu64 " functions given to the prover\n",
                    tally->proofs, tally->proofs_tried);
}

void tally_describe_unreached(Text *out, const Tally *tally, bool own_compiler)
{
    json_t *unreached = tally_unreached_json(tally, own_compiler);
    for (Reach reach = 0; reach < REACH_COUNT; reach++) {
        const json_t *names = json_object_get(unreached, reach_name(reach));
        if (names)
            describe_unreached(out, reach_name(reach), tally_reached(tally, reach), names);
    }
    json_decref(unreached);
}
