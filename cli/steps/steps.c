/* Refinement is transitive, so a function is proved as a whole when all its steps are. Every dump
 * is compared with the one before it, so no change falls between two steps. */
#include "cli/steps/steps.h"

#include "cli/pairing.h"
#include "cli/proofs.h"
#include "cli/steps/contracts.h"
#include "cli/steps/difference.h"
#include "host/json.h"
#include "optimizer/ir/attrs_compare.h"

#include <string.h>

#define INPUT_STEP "(input)"

/* Records */

static uint32_t severity(ProofVerdict verdict)
{
    return verdict == PROOF_REFUTED ? PROOF_VERDICT_COUNT : verdict;
}

static json_t *total_of(Steps *steps, const char *name)
{
    json_t *total = json_object_get(steps->totals, name);
    if (!total) {
        total = record_new(name, PROOF_PROVED, NULL);
        json_object_update_new(total, json_pack("{s:s, s:b}", "solver", "none", "changed", false));
        json_object_set_new_nocheck(steps->totals, name, total);
    }
    return total;
}

static void worsen(json_t *total, ProofVerdict verdict, const char *detail)
{
    json_object_del(total, "solver");
    json_object_del(total, "bound");
    json_object_del(total, "changed");
    json_object_set_new(total, "verdict", json_string(proof_verdict_text(verdict)));
    json_object_set_new(total, "detail", json_c_string(detail));
}

static json_int_t number_in(const json_t *record, const char *key)
{
    return json_integer_value(json_object_get(record, key));
}

static void add_costs(json_t *total, const json_t *step)
{
    double seconds = json_number_value(json_object_get(total, "seconds")) +
                     json_number_value(json_object_get(step, "seconds"));
    json_object_set_new(total, "seconds", json_real(seconds));
    json_object_set_new(total, "steps", json_integer(number_in(total, "steps") + 1));
    json_object_del(total, "changed");
    const char *solver = json_string_at(step, "solver");
    if (*solver && (!strcmp(json_string_at(total, "solver"), "none") ||
                    (json_object_get(total, "solver") && !strcmp(solver, "z3"))))
        json_object_set_new(total, "solver", json_string(solver));
}

/* A function's verdict is that of its first worst step. */
static void add_to_total(Steps *steps, const json_t *step)
{
    json_t *total = total_of(steps, json_string_at(step, "name"));
    add_costs(total, step);
    ProofVerdict verdict = record_verdict(step), so_far = record_verdict(total);
    bool is_shallower = verdict == so_far && number_in(step, "bound") < number_in(total, "bound");
    if (severity(verdict) <= severity(so_far) && !is_shallower)
        return;
    const char *why = json_string_at(step, "detail");
    Text detail = {0};
    text_format(&detail, "step %lld, %s", number_in(step, "step"), json_string_at(step, "pass"));
    if (!steps->options->shows_steps)
        text_format(&detail, ": %s", why);
    worsen(total, verdict, detail.bytes);
    text_free(&detail);
    json_object_set(total, "bound", json_object_get(step, "bound"));
    if (!steps->options->shows_steps)
        json_object_set(total, "attached", json_object_get(step, "attached"));
}

/* Cuts the two modules of a refuted step down to the function and what it needs. */
static void cut_down(json_t *record, const char *side)
{
    const char *whole = record_attachment(record, side);
    if (!*whole)
        return;
    Outline outline = outline_new((Span){whole, strlen(whole)});
    const Entry *root = outline_definition(&outline, json_string_at(record, "name"));
    Text text = {0};
    text_format(&text, "; %s %s\n", side, json_string_at(record, "pass"));
    if (root)
        outline_slice(&outline, root, &text);
    else
        text_add(&text, whole);
    outline_free(&outline);
    record_attach(record, side, json_text(text.bytes, text.length));
    text_free(&text);
}

static bool is_deliberate(const Steps *steps, const json_t *record)
{
    const char *pass = json_string_at(record, "pass");
    if (!strcmp(pass, OUTPUT_STEP))
        return steps->output_may_differ;
    const char *before = record_attachment(record, "before");
    bool is_of_symbol = *json_string_at(record, "failure");
    return pass_changes_meaning(pass) || (is_of_symbol && module_is_being_lowered(before)) ||
           (steps->forces_vectors &&
            pass_reorders_floats(pass, record_attachment(record, "after")));
}

static void excuse_deliberate_change(const Steps *steps, json_t *record)
{
    const char *failure = json_string_at(record, "failure");
    if (record_verdict(record) != PROOF_REFUTED ||
        (*failure && strcmp(failure, failure_kind_name(FAILURE_WRONG_SYMBOL)) != 0) ||
        !is_deliberate(steps, record))
        return;
    Text detail = {0};
    text_format(&detail, "the two differ, but this pass changes the meaning on purpose:\n%s",
                json_string_at(record, "detail"));
    worsen(record, PROOF_UNKNOWN, detail.bytes);
    json_object_del(record, "failure");
    text_free(&detail);
}

static void deliver(void *user, json_t *record)
{
    Steps *steps = user;
    cut_down(record, "before");
    cut_down(record, "after");
    excuse_deliberate_change(steps, record);
    ProofVerdict verdict = record_verdict(record);
    const char *only_if = record_attachment(record, "only if");
    bool counts = !*only_if || verdict == PROOF_REFUTED ||
                  (verdict != PROOF_PROVED && !strcmp(only_if, "not proved"));
    if (counts) {
        json_object_set_new(record, "step", json_integer(++steps->count));
        add_to_total(steps, record);
    }
    if (verdict != PROOF_PROVED && verdict != PROOF_REFUTED)
        json_object_set_new(steps->doubted, json_string_at(record, "name"), json_true());
    if (counts && steps->options->shows_steps)
        steps->options->sink.take(steps->options->sink.user, record);
    else
        json_decref(record);
}

static void add_verdict(Steps *steps, json_t *record, ProofVerdict verdict, const char *detail)
{
    worsen(record, verdict, detail);
    proof_queue_add_record(&steps->queue, record);
}

/* Dumps */

/* What one pass did. */
typedef struct Change {
    Steps *steps;
    const Revision *before;
    const Revision *after;
    const Dump *dump;
    Arena arena;
} Change;

static Text expansion(const Revision *revision, Span name)
{
    Text text = {0};
    outline_expand(&revision->outline, outline_find(&revision->outline, name), &text);
    return text;
}

static json_t *both_modules(const Change *change)
{
    return json_pack("{s:O, s:O}", "before", change->before->text, "after", change->after->text);
}

static bool is_in_debug_record(Span text, Span reference)
{
    const char *line = reference.start;
    while (line > text.start && line[-1] != '\n')
        line--;
    size_t length = (size_t)(reference.start - line);
    return memmem(line, length, "#dbg_", strlen("#dbg_")) ||
           memmem(line, length, "@llvm.dbg.", strlen("@llvm.dbg."));
}

static bool refers_to_marked(const Outline *outline, const Entry *entry, const bool *marked)
{
    Span rest = entry->text;
    for (Span reference; span_next_reference(&rest, &reference);) {
        const Entry *used = reference.start[0] == '@' ? outline_find(outline, reference) : NULL;
        if (used && marked[used - outline->entries.items] &&
            !is_in_debug_record(entry->text, reference))
            return true;
    }
    return false;
}

static bool has_users(Change *change, const Entry *entry)
{
    const Outline *outline = &change->after->outline;
    bool *marked = ARENA_ARRAY(&change->arena, bool, outline->entries.count);
    marked[entry - outline->entries.items] = true;
    for (uint32_t i = 0; i < outline->entries.count; i++)
        if (!marked[i] && outline->entries.items[i].kind != ENTRY_METADATA &&
            refers_to_marked(outline, &outline->entries.items[i], marked))
            return true;
    return false;
}

/* `only_if` is NULL for a function whose own text changed. True if its callers were relied on. */
static bool add_step(Change *change, const Entry *entry, const char *only_if)
{
    Steps *steps = change->steps;
    const Revision *before = change->before, *after = change->after;
    const Entry *old = outline_find(&before->outline, entry->name);
    const char *name = entry_symbol_name(entry, &change->arena);
    if (entry->kind != ENTRY_DEFINITION || !old || old->kind != ENTRY_DEFINITION ||
        !selection_has_name(&steps->options->selection, name) ||
        json_object_get(steps->incomplete, name))
        return false;
    json_t *record = record_of_step(name, change->dump->pass.bytes, 0);
    if (only_if)
        record_attach(record, "only if", json_string(only_if));
    if (steps->options->wants_differences)
        attach_difference(record, expansion(before, entry->name), expansion(after, entry->name));
    if (!before->module || !after->module) {
        add_verdict(steps, record, PROOF_UNSUPPORTED,
                    (before->module ? after : before)->error.message);
        return false;
    }
    const Symbol *source = find_function(before->module, name);
    const Symbol *target = find_function(after->module, name);
    if (!source || !target || !source->body || !target->body) {
        add_verdict(steps, record, PROOF_UNSUPPORTED, why_unsupported(source, target));
        return false;
    }
    if (pass_is_deleting(change->dump->pass.bytes, target) && !has_users(change, entry)) {
        json_decref(record);
        return false;
    }
    FunctionPair pair = {source->body, target->body, steps->dialect,
                         change->dump->is_interprocedural && symbol_is_local(source),
                         cache_key_add(before->key, &after->key, sizeof after->key)};
    proof_queue_add_pair(&steps->queue, pair, record, both_modules(change));
    return pair.knows_callers;
}

/* Adds a step for each unchanged function that refers to a marked symbol, also through variables.
 * With `through_calls`, one that is not refuted does not count, and its users are asked too. */
static void add_users(Change *change, bool *marked, bool through_calls)
{
    const Outline *outline = &change->after->outline;
    bool *is_user = ARENA_ARRAY(&change->arena, bool, outline->entries.count + 1);
    for (bool grew = memchr(marked, true, outline->entries.count); grew;) {
        grew = false;
        for (uint32_t i = 0; i < outline->entries.count; i++) {
            const Entry *entry = &outline->entries.items[i];
            if (marked[i] || is_user[i] || !entry_is_symbol(entry) ||
                !refers_to_marked(outline, entry, marked))
                continue;
            is_user[i] = true;
            marked[i] = through_calls || entry->kind == ENTRY_VARIABLE;
            grew |= marked[i];
            if (!revision_differs_in(change->after, entry, change->before))
                add_step(change, entry, through_calls ? "refuted" : "not proved");
        }
    }
}

/* Whether the change of a symbol bears on its users in a way that its own verdict does not cover.
 */
static bool changes_interface(Change *change, const Entry *entry)
{
    const Module *before = change->before->module, *after = change->after->module;
    if (entry->kind != ENTRY_DEFINITION || !before || !after)
        return true;
    const char *name = entry_symbol_name(entry, &change->arena);
    const Symbol *source = find_function(before, name), *target = find_function(after, name);
    return !source || !target || !types_equal(before, source->type, after, target->type) ||
           attr_lists_changed((AttrsComparison){before, after}, source->attrs, target->attrs,
                              ATTR_CLASS_ABI);
}

/* A counterexample to an internal function counts only if its callers can bring it about. */
static void ask_callers(Change *change)
{
    const Outline *outline = &change->after->outline;
    proof_queue_drain(&change->steps->queue);
    bool *marked = ARENA_ARRAY(&change->arena, bool, outline->entries.count + 1);
    for (uint32_t i = 0; i < outline->entries.count; i++) {
        const Entry *entry = &outline->entries.items[i];
        marked[i] =
            entry->kind == ENTRY_DEFINITION &&
            json_object_get(change->steps->doubted, entry_symbol_name(entry, &change->arena));
    }
    add_users(change, marked, true);
}

static void add_module_record(void *user, json_t *record)
{
    Change *change = user;
    json_object_set_new(record, "pass", json_c_string(change->dump->pass.bytes));
    if (record_verdict(record) == PROOF_REFUTED)
        json_object_set_new(record, "attached", both_modules(change));
    proof_queue_add_record(&change->steps->queue, record);
}

static void add_change(Change *change)
{
    Steps *steps = change->steps;
    const Outline *outline = &change->after->outline;
    steps->comparisons++;
    if (change->dump->is_interprocedural)
        proof_queue_drain(&steps->queue);
    json_object_clear(steps->doubted);
    bool relies_on_callers = false;
    bool has_same_types = outlines_share_types(&change->before->outline, outline);
    bool *has_new_interface = ARENA_ARRAY(&change->arena, bool, outline->entries.count + 1);
    for (uint32_t i = 0; i < outline->entries.count; i++) {
        const Entry *entry = &outline->entries.items[i];
        if (!entry_is_symbol(entry) ||
            (has_same_types && !revision_differs_in(change->after, entry, change->before)))
            continue;
        has_new_interface[i] = changes_interface(change, entry);
        relies_on_callers |= add_step(change, entry, NULL);
    }
    if (relies_on_callers)
        ask_callers(change);
    add_users(change, has_new_interface, false);
    if (change->before->module && change->after->module &&
        selection_has_module(&steps->options->selection))
        compare_modules_to(change->before->module, change->after->module,
                           (RecordSink){add_module_record, change});
}

static void advance(Steps *steps, Revision next, const Dump *dump)
{
    Change change = {steps, &steps->current, &next, dump};
    if (steps->current.text)
        add_change(&change);
    arena_free(&change.arena);
    revision_free(&steps->current);
    steps->current = next;
}

static void note_function(Steps *steps, const char *name)
{
    if (selection_has_name(&steps->options->selection, name))
        total_of(steps, name);
}

static void report_totals(Steps *steps)
{
    proof_queue_drain(&steps->queue);
    const char *name;
    json_t *total;
    json_object_foreach (steps->totals, name, total) {
        bool was_removed =
            steps->current.text && !outline_definition(&steps->current.outline, name);
        if (!was_removed || !record_is_unchanged(total))
            steps->options->sink.take(steps->options->sink.user, json_incref(total));
    }
    json_object_clear(steps->totals);
}

static void start_module(Steps *steps, Revision first)
{
    report_totals(steps);
    revision_free(&steps->current);
    steps->current = first;
    Arena arena = {0};
    for (uint32_t i = 0; i < first.outline.entries.count; i++)
        if (first.outline.entries.items[i].kind == ENTRY_DEFINITION)
            note_function(steps, entry_symbol_name(&first.outline.entries.items[i], &arena));
    arena_free(&arena);
}

/* The module keeps the last text that could be understood, for the sake of its callers. */
static void take_function(Steps *steps, const Entry *function, const Dump *dump)
{
    Arena arena = {0};
    const char *name = entry_symbol_name(function, &arena);
    json_t *last = json_object_get(steps->incomplete, name);
    json_int_t hash = (json_int_t)(hash_bytes(function->text.start, function->text.length) >> 1);
    note_function(steps, name);
    if (!last && !dump->is_interprocedural && revision_can_take(&steps->current, function)) {
        advance(steps, revision_with(&steps->current, function), dump);
    } else if (json_integer_value(last) != hash &&
               selection_has_name(&steps->options->selection, name)) {
        json_object_set_new_nocheck(steps->incomplete, name, json_integer(hash));
        add_verdict(steps, record_of_step(name, dump->pass.bytes, 0), PROOF_UNKNOWN,
                    "the log lacks the rest of the module; make it with -print-module-scope");
    }
    arena_free(&arena);
}

static void take_functions(Steps *steps, const Dump *dump)
{
    Outline outline = outline_new(span_of(&dump->text));
    for (uint32_t i = 0; i < outline.entries.count; i++)
        if (outline.entries.items[i].kind == ENTRY_DEFINITION)
            take_function(steps, &outline.entries.items[i], dump);
    outline_free(&outline);
}

void steps_take_dump(void *user, const Dump *dump)
{
    Steps *steps = user;
    if (!dump->is_module) {
        take_functions(steps, dump);
        return;
    }
    Revision next = revision_new(span_of(&dump->text));
    Dump named = *dump;
    named.pass = (Text){0};
    text_add(&named.pass, dump->pass.length ? dump->pass.bytes : INPUT_STEP);
    if (steps->awaits_start || dump->is_output ||
        (dump->pass.length && revision_has_module_of(&steps->current, &dump->text)))
        advance(steps, next, &named);
    else
        start_module(steps, next);
    steps->awaits_start = false;
    text_free(&named.pass);
    json_object_clear(steps->incomplete);
}

/* Our own optimizer */

static Text listing(const Func *f)
{
    Text text = {0};
    print_func(&text, f);
    return text;
}

static bool take_own_change(void *user, const PassChange *change)
{
    Steps *steps = user;
    const char *name = func_symbol(change->after)->name;
    /* The optimizer is deterministic, so the input and the count of changes stand for the pair. */
    steps->input = cache_key_add_string(steps->input, name);
    if (!json_object_get(steps->totals, name))
        return true;
    json_t *record = record_of_step(name, pass_name(change->pass), 0);
    if (steps->options->wants_differences)
        attach_difference(record, listing(change->before), listing(change->after));
    FunctionPair pair = pair_of_change(change);
    pair.modules = steps->input;
    pair.wants_modules = true;
    proof_queue_add_pair(&steps->queue, pair, record, NULL);
    return true;
}

void steps_run_own(Steps *steps, Module *m, const Text *text)
{
    uint32_t position = 0;
    EACH_SYMBOL (id, m) {
        const Symbol *symbol = module_symbol(m, id);
        if (!defines_function(symbol) ||
            !selection_has(&steps->options->selection, symbol->name, position++))
            continue;
        json_t *total = total_of(steps, symbol->name);
        if (!symbol->body)
            worsen(total, PROOF_UNSUPPORTED, symbol->unsupported);
    }
    steps->input = cache_key_add((CacheKey){0}, text_string(text), text->length);
    PipelineOptions options = {MAX_LEVEL, .verify = true, .on_change = take_own_change,
                               .user = steps};
    PipelineResult result;
    if (pipeline_run(m, &options, &result))
        return;
    Text detail = {0};
    text_format(&detail, "%s made invalid IR: %s", pass_name(result.last.pass),
                result.error.message);
    steps_abandon(steps, record_of_failure(result.last.function ? result.last.function : "module",
                                           FAILURE_INVALID_IR, detail.bytes));
    text_free(&detail);
}

/* The whole */

void steps_start(Steps *steps, const StepOptions *options, Dialect dialect)
{
    *steps = (Steps){options,
                     dialect,
                     {options->budget, {deliver, steps}},
                     .totals = json_object(),
                     .doubted = json_object(),
                     .incomplete = json_object()};
}

void steps_abandon(Steps *steps, json_t *record)
{
    proof_queue_drain(&steps->queue);
    steps->options->sink.take(steps->options->sink.user, record);
    const char *name;
    json_t *total;
    json_object_foreach (steps->totals, name, total)
        if (record_verdict(total) == PROOF_PROVED)
            worsen(total, PROOF_UNKNOWN, "the optimizer did not finish");
}

void steps_finish(Steps *steps)
{
    report_totals(steps);
    revision_free(&steps->current);
    json_decref(steps->totals);
    json_decref(steps->doubted);
    json_decref(steps->incomplete);
}
