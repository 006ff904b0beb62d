#include "fuzz/campaign/signature.h"

#include <inttypes.h>
#include <string.h>

enum { LARGEST_IDIOM = 40 };

static uint64_t hash_detail(const Failure *failure)
{
    Text shape = {0};
    failure_detail_shape(&shape, failure);
    text_add(&shape, failure_stack_digest(failure));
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

static uint64_t hash_signs(const int *counts)
{
    uint64_t hash = 0;
    for (Op op = 0; op < OP_COUNT; op++)
        if (counts[op])
            hash = hash_mix(hash, op * 2 + (counts[op] > 0));
    return hash;
}

/* Which operations the optimizer leaves fewer of, and which more. */
static uint64_t hash_rewrite(const Compiler *compiler, const Module *m, const Failure *failure)
{
    int counts[OP_COUNT] = {0};
    Compiler uncounted = *compiler;
    uncounted.counters = NULL;
    Module *optimized = compiler_optimize(&uncounted, m, failure->configuration, NULL);
    count_operations(m, text_string(&failure->function), -1, counts);
    count_operations(optimized, text_string(&failure->function), 1, counts);
    module_free(optimized);
    return hash_signs(counts);
}

static uint32_t function_size(const Module *m, const Failure *failure)
{
    SymbolId id = module_find(m, text_string(&failure->function));
    return id && module_symbol(m, id)->body ? func_size(module_symbol(m, id)->body) : 0;
}

/* For a back end, which operations it was given. */
static uint64_t hash_operations(const Module *m, const Failure *failure)
{
    int counts[OP_COUNT] = {0};
    count_operations(m, text_string(&failure->function), 1, counts);
    return hash_signs(counts);
}

uint64_t failure_likeness(const Compiler *compiler, const Module *m, const Failure *failure)
{
    uint64_t hash = hash_mix(failure->kind, failure->engine);
    if (!failure_is_wrong_code(failure))
        return hash_mix(hash, hash_detail(failure));
    /* The operations of a large function say nothing about the fault. */
    if (function_size(m, failure) > LARGEST_IDIOM)
        return failure->kind == FAILURE_NEW_UNDEFINED ? hash_mix(hash, hash_detail(failure)) : hash;
    hash = hash_mix(hash, hash_operations(m, failure));
    return failure->engine == ENGINE_INTERP ? hash_mix(hash, hash_rewrite(compiler, m, failure))
                                            : hash;
}

const char *signature_of_fatal(Arena *arena, const Failure *failure)
{
    return arena_format(arena, "fatal-%s-%08" PRIx32, failure_kind_name(failure->kind),
                        (uint32_t)hash_detail(failure));
}

const char *signature_of_flaky(Arena *arena, const Failure *failure, uint64_t likeness)
{
    return arena_format(arena, "%s-%s-%08" PRIx32, failure_kind_name(failure->kind),
                        engine_name(failure->engine), (uint32_t)likeness);
}
