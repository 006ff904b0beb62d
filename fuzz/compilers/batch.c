/* Starting a tool costs far more than compiling a small module, so modules are joined into one,
 * built together, and taken apart again by name. */
#include "fuzz/compilers/build.h"

#include "optimizer/ir/import.h"

#include <string.h>

#define SECONDS_PER_JOINED_MODULE 0.05

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool can_join(Module *const *modules, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++)
        if (!same_text(modules[i]->layout_text, modules[0]->layout_text) ||
            !same_text(modules[i]->triple, modules[0]->triple))
            return false;
    return true;
}

static Module *part_of(const Module *joined, const Module *part)
{
    if (!joined)
        return NULL;
    Module *m = module_new_like(joined);
    module_import(m, joined, part);
    return m;
}

Build build_part(Build *whole, const Module *source, Module *optimized)
{
    Build part = {whole->compiler,
                  {source},
                  whole->configuration,
                  .ran_optimizer = true,
                  .optimized = optimized};
    const Backend *backend = whole->compiler->backend;
    if (backend && backend->share)
        backend->share(whole, &part);
    return part;
}

static void take_part(Build *batch, Build *part)
{
    const Module *m = part->unit.module;
    Module *reprinted = part_of(batch->reprinted, m);
    const Compiler *compiler = part->compiler;
    *part = build_part(batch, reprinted ? reprinted : m, part_of(batch->optimized, m));
    part->compiler = compiler;
    part->unit.module = m;
    part->reprinted = reprinted;
}

/* The module of the function that LLVM was working on when it crashed, or `count`. */
static uint32_t find_suspect(const Text *messages, Module *const *modules, uint32_t count)
{
    static const char lead[] = "' on function '@";
    const char *name = strstr(text_string(messages), lead);
    name = name ? name + strlen(lead) : "";
    uint32_t i = 0;
    while (i < count && !module_find_bytes(modules[i], name, strcspn(name, "'")))
        i++;
    return i;
}

static bool build_joined(const Compiler *compiler, Module *const *modules, uint32_t count,
                         BatchWatcher watcher, Build *builds, uint32_t *suspect)
{
    Module *joined = module_new_like(modules[0]);
    for (uint32_t i = 0; i < count; i++)
        module_import(joined, modules[i], modules[i]);
    Compiler patient = *compiler;
    for (Stage stage = 0; stage < COMPILER_STAGES; stage++)
        patient.tools[stage].seconds += count * SECONDS_PER_JOINED_MODULE;
    Build batch = {&patient, {joined}};
    bool built = build_finish(&batch);
    for (uint32_t i = 0; built && i < count; i++)
        take_part(&batch, &builds[i]);
    if (!built)
        *suspect = find_suspect(&batch.messages, modules, count);
    if (batch.failure.kind && watcher.failed)
        watcher.failed(watcher.context, joined, &batch.failure);
    build_free(&batch);
    module_free(joined);
    return built;
}

void build_batch(const Compiler *compiler, Module *const *modules, uint32_t count,
                 BatchWatcher watcher, Build *builds)
{
    for (uint32_t i = 0; i < count; i++)
        builds[i] = (Build){compiler, {modules[i]}};
    uint32_t suspect = count;
    if (count < 2 || !compiler->traits.starts_process ||
        (can_join(modules, count) &&
         build_joined(compiler, modules, count, watcher, builds, &suspect)))
        return;
    uint32_t end = suspect < count ? suspect : count / 2, next = end + (suspect < count);
    build_batch(compiler, modules, end, watcher, builds);
    build_batch(compiler, modules + next, count - next, watcher, builds + next);
}
