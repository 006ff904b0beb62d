/* A signature is the kind of failure, what is to blame, and the shape of what went wrong. */
#include "fuzz/campaign/signature.h"

#include "fuzz/reduce/reduce.h"
#include "host/clock.h"
#include "host/json.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { LARGEST_IDIOM = 40 };

static uint64_t hash_detail(const Failure *failure)
{
    Text shape = {0};
    failure_detail_shape(&shape, failure);
    uint64_t hash = hash_bytes(text_string(&shape), shape.length);
    text_free(&shape);
    return hash;
}

static void count_operations(const Module *m, const char *function, int step, int *counts)
{
    SymbolId id = m ? module_find(m, function) : NO_SYMBOL;
    const Func *f = id ? module_symbol(m, id)->body : NULL;
    if (!f)
        return;
    EACH_BLOCK (b, f)
        EACH_INST (v, f, b)
            counts[value_op(f, v)] += step;
}

/* Which operations the optimizer leaves fewer of, and which more. */
static uint64_t hash_rewrite(Oracle *oracle, const Module *m, const Failure *failure)
{
    int counts[OP_COUNT] = {0};
    Module *optimized = compiler_optimize(oracle_compiler(oracle), m, failure->configuration, NULL);
    count_operations(m, text_string(&failure->function), -1, counts);
    count_operations(optimized, text_string(&failure->function), 1, counts);
    module_free(optimized);
    uint64_t hash = 0;
    for (Op op = 0; op < OP_COUNT; op++)
        if (counts[op])
            hash = hash_mix(hash, op * 2 + (counts[op] > 0));
    return hash;
}

static uint32_t function_size(const Module *m, const Failure *failure)
{
    return func_size(module_symbol(m, module_find(m, text_string(&failure->function)))->body);
}

uint64_t failure_likeness(const FindingStore *store, const Module *m, const Failure *failure)
{
    uint64_t hash = hash_mix(failure->kind, failure->engine);
    /* In a whole program the optimizer changes so much that only the complaint tells causes apart.
     */
    bool dear = oracle_compiler(store->oracle)->traits.starts_process;
    bool complains =
        dear && failure->kind == FAILURE_NEW_UNDEFINED && function_size(m, failure) > LARGEST_IDIOM;
    if (!failure_is_wrong_code(failure) || complains)
        return hash_mix(hash, hash_detail(failure));
    return dear ? hash_mix(hash, hash_rewrite(store->oracle, m, failure)) : hash;
}

void signature_of_fatal(Text *signature, const Failure *failure)
{
    text_format(signature, "fatal-%s-%08" PRIx32, failure_kind_name(failure->kind),
                (uint32_t)hash_detail(failure));
}

void signature_by_reducing(const FindingStore *store, const Module *m, const Failure *failure,
                           Text *signature, Text *reduced, json_t *record)
{
    double start = cpu_seconds();
    Reduction reduction;
    if (reduce(m, failure, &(ReduceOptions){store->oracle}, &reduction) == REDUCED) {
        reduction_signature(signature, &reduction);
        reduction_print(reduced, &reduction, NULL);
        json_object_set_new(record, "blame", json_c_string(text_string(&reduction.blame.text)));
        commands_to_json(record, "reduced_", compiler_commands(&reduction.compiler));
        json_object_set_new(record, "reduced",
                            failure_to_json(&reduction.failure, reduction.module));
        json_object_set_new(record, "reduction",
                            json_pack("{sI sI sf}", "instructions", (json_int_t)reduction.size,
                                      "tests", (json_int_t)reduction.tests, "seconds",
                                      cpu_seconds() - start));
    } else {
        text_format(signature, "%s-%s-%08" PRIx32, failure_kind_name(failure->kind),
                    engine_name(failure->engine), (uint32_t)failure_likeness(store, m, failure));
    }
    reduction_free(&reduction);
}
