#include "cli/proof_queue.h"

#include "host/json.h"
#include "smt/validation/contained.h"

#include <poll.h>
#include <string.h>

typedef struct Proof {
    json_t *record;
    json_t *evidence;
    bool keeps_undecided;
    const char *cache;
    CacheKey key;
    bool is_running;
    ValidationJob job;
} Proof;

json_t *record_new(const char *name, ProofVerdict verdict, const char *detail)
{
    json_t *record = json_pack("{s:o, s:s, s:f}", "name", json_c_string(name), "verdict",
                               proof_verdict_text(verdict), "seconds", 0.0);
    if (detail && *detail)
        json_object_set_new(record, "detail", json_c_string(detail));
    return record;
}

ProofVerdict record_verdict(const json_t *record)
{
    for (ProofVerdict verdict = 0; verdict < PROOF_VERDICT_COUNT; verdict++)
        if (!strcmp(json_string_at(record, "verdict"), proof_verdict_text(verdict)))
            return verdict;
    return PROOF_UNKNOWN;
}

const char *record_attachment(const json_t *record, const char *key)
{
    return json_string_at(json_object_get(record, "attached"), key);
}

void record_attach(json_t *record, const char *key, json_t *value)
{
    if (!json_object_get(record, "attached"))
        json_object_set_new(record, "attached", json_object());
    json_object_set_new(json_object_get(record, "attached"), key, value);
}

bool record_is_unchanged(const json_t *record)
{
    return json_is_false(json_object_get(record, "changed"));
}

static json_t *result_fields(const Validation *validation)
{
    static const char *const deciders[] = {
        [DECIDER_TERMS] = "none", [DECIDER_CADICAL] = "cadical", [DECIDER_Z3] = "z3"};
    static const char *const sides[] = {"source", "target"}, *const moments[] = {"before", "after"};
    json_t *fields = json_pack("{s:s, s:f}", "verdict", proof_verdict_text(validation->verdict),
                               "seconds", validation->seconds);
    size_t length = validation->detail.length;
    while (length && validation->detail.bytes[length - 1] == '\n')
        length--;
    if (length)
        json_object_set_new(fields, "detail", json_text(validation->detail.bytes, length));
    if (validation->verdict == PROOF_PROVED)
        json_object_set_new(fields, "solver", json_string(deciders[validation->decider]));
    if (validation->verdict == PROOF_BOUNDED)
        json_object_set_new(fields, "bound", json_integer(validation->bound));
    for (size_t i = 0; i < COUNT_OF(sides) && validation->reproducers[i].length; i++)
        record_attach(fields, sides[i], json_c_string(validation->reproducers[i].bytes));
    for (size_t i = 0; i < COUNT_OF(moments) && validation->modules[i].length; i++)
        record_attach(fields, moments[i], json_c_string(validation->modules[i].bytes));
    return fields;
}

static void settle(Proof *proof, json_t *fields)
{
    json_object_update_recursive(proof->record, fields);
    json_decref(fields);
    const char *key;
    json_t *value;
    ProofVerdict verdict = record_verdict(proof->record);
    if (verdict == PROOF_REFUTED || (verdict != PROOF_PROVED && proof->keeps_undecided))
        json_object_foreach (proof->evidence, key, value)
            record_attach(proof->record, key, json_incref(value));
    json_decref(proof->evidence);
}

static void finish(ProofQueue *queue, Proof *proof)
{
    Validation validation = validation_finish(proof->job);
    json_t *fields = result_fields(&validation);
    queue->was_interrupted |= validation.was_interrupted;
    if (!validation.was_interrupted)
        cache_put(proof->cache, proof->key, fields);
    validation_free(&validation);
    settle(proof, fields);
}

static void deliver_finished(ProofQueue *queue)
{
    while (queue->delivered < queue->proofs.count &&
           !queue->proofs.items[queue->delivered].is_running)
        queue->sink.take(queue->sink.user, queue->proofs.items[queue->delivered++].record);
}

static void wait_for_some(ProofQueue *queue)
{
    struct pollfd pipes[MAX_JOBS];
    Proof *owners[MAX_JOBS];
    nfds_t count = 0;
    for (uint32_t i = queue->delivered; i < queue->proofs.count; i++)
        if (queue->proofs.items[i].is_running) {
            owners[count] = &queue->proofs.items[i];
            pipes[count++] = (struct pollfd){queue->proofs.items[i].job.pipe, POLLIN};
        }
    poll(pipes, count, -1);
    for (nfds_t i = 0; i < count; i++)
        if (pipes[i].revents) {
            finish(queue, owners[i]);
            owners[i]->is_running = false;
            queue->running--;
        }
    deliver_finished(queue);
}

static void enqueue(ProofQueue *queue, Proof proof)
{
    queue->running += proof.is_running;
    VEC_PUSH(&queue->proofs, proof);
    deliver_finished(queue);
}

static CacheKey key_of_pair(const ProofBudget *budget, FunctionPair pair)
{
    uint64_t words[] = {pair.modules.words[0], pair.modules.words[1], pair.dialect,
                        pair.knows_callers};
    CacheKey key = cache_key_add(budget->identity, words, sizeof words);
    key = cache_key_add_string(key, func_symbol(pair.source)->name);
    return cache_key_add_string(key, pair.target ? func_symbol(pair.target)->name : "");
}

static const Func *twin_in(const Module *slice, const Func *f)
{
    return module_symbol(slice, module_find(slice, func_symbol(f)->name))->body;
}

/* The job is a process, with its own copy of the slices. */
static ValidationJob start_on_slices(FunctionPair pair, const ValidateOptions *options)
{
    if (!pair.slicer)
        return validation_start(pair.source, pair.target, options);
    const char *roots[] = {func_symbol(pair.source)->name, func_symbol(pair.target)->name};
    if (!slicer_choose(pair.slicer, roots, COUNT_OF(roots)))
        return validation_start(pair.source, pair.target, options);
    bool is_one_module = pair.source->module == pair.target->module;
    Module *source = slicer_cut(pair.slicer, pair.source->module);
    Module *target = is_one_module ? NULL : slicer_cut(pair.slicer, pair.target->module);
    ValidationJob job = validation_start(twin_in(source, pair.source),
                                         twin_in(target ? target : source, pair.target), options);
    module_free(source);
    module_free(target);
    return job;
}

static void launch(ProofQueue *queue, FunctionPair pair, Proof *proof)
{
    while (queue->running >= queue->budget.jobs)
        wait_for_some(queue);
    ValidateOptions options = queue->budget.options;
    options.dialect = pair.dialect;
    options.machine = pair.machine;
    options.knows_callers = pair.knows_callers;
    options.is_own_step = pair.is_own_step;
    options.wants_modules = pair.wants_modules;
    proof->job = start_on_slices(pair, &options);
    proof->is_running = proof->job.pipe >= 0;
    if (!proof->is_running)
        finish(queue, proof);
}

void proof_queue_add_pair(ProofQueue *queue, FunctionPair pair, json_t *record, json_t *evidence)
{
    Proof proof = {record, evidence, queue->budget.options.wants_reproducers,
                   pair.modules.words[0] ? queue->budget.cache : NULL,
                   key_of_pair(&queue->budget, pair)};
    json_t *cached = cache_get(proof.cache, proof.key);
    if (cached)
        settle(&proof, cached);
    else
        launch(queue, pair, &proof);
    enqueue(queue, proof);
}

void proof_queue_add_record(ProofQueue *queue, json_t *record)
{
    enqueue(queue, (Proof){record});
}

void proof_queue_drain(ProofQueue *queue)
{
    while (queue->running)
        wait_for_some(queue);
    VEC_FREE(&queue->proofs);
    queue->delivered = 0;
}
