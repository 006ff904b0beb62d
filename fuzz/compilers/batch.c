/* Starting a tool costs far more than compiling a small module, so modules are joined into one,
 * built together, and taken apart again by name. */
#include "fuzz/compilers/build.h"

#include "optimizer/ir/import.h"

#include <string.h>

#define SECONDS_PER_JOINED_MODULE 0.05
/* For the parts of a batch that hung. One that is only slow is split again. */
#define HASTY_SECONDS 0.5
#define HASTY_SECONDS_PER_MODULE 0.02

typedef struct Splitting {
    const Compiler *compiler;
    BatchWatcher watcher;
    bool has_hung;
} Splitting;

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

Module *batch_join(Module *const *modules, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++)
        if (!same_text(modules[i]->layout_text, modules[0]->layout_text) ||
            !same_text(modules[i]->triple, modules[0]->triple))
            return NULL;
    Module *joined = module_new_like(modules[0]);
    for (uint32_t i = 0; i < count; i++)
        module_import(joined, modules[i], modules[i]);
    return joined;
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

static bool build_joined(Splitting *s, Module *const *modules, uint32_t count, Build *builds,
                         uint32_t *suspect)
{
    Module *joined = batch_join(modules, count);
    if (!joined)
        return false;
    Compiler compiler = *s->compiler;
    for (Tool *tool = compiler.tools; tool < compiler.tools + COMPILER_STAGES; tool++) {
        tool->is_hasty = s->has_hung;
        tool->seconds = s->has_hung ? HASTY_SECONDS + count * HASTY_SECONDS_PER_MODULE
                                    : tool->seconds + count * SECONDS_PER_JOINED_MODULE;
    }
    Build batch = {&compiler, {joined}};
    bool built = build_finish(&batch);
    for (uint32_t i = 0; built && i < count; i++)
        take_part(&batch, &builds[i]);
    if (!built)
        *suspect = find_suspect(&batch.messages, modules, count);
    bool hangs = batch.failure.kind == FAILURE_HANG;
    if (batch.failure.kind && s->watcher.failed && !(hangs && s->has_hung))
        s->watcher.failed(s->watcher.context, joined, &batch.failure);
    s->has_hung |= hangs;
    build_free(&batch);
    module_free(joined);
    return built;
}

static void build_or_split(Splitting *s, Module *const *modules, uint32_t count, Build *builds)
{
    for (uint32_t i = 0; i < count; i++)
        builds[i] = (Build){s->compiler, {modules[i]}};
    uint32_t suspect = count;
    if (count < 2 || !s->compiler->traits.starts_process ||
        build_joined(s, modules, count, builds, &suspect))
        return;
    uint32_t end = suspect < count ? suspect : count / 2, next = end + (suspect < count);
    build_or_split(s, modules, end, builds);
    build_or_split(s, modules + next, count - next, builds + next);
}

void build_batch(const Compiler *compiler, Module *const *modules, uint32_t count,
                 BatchWatcher watcher, Build *builds)
{
    build_or_split(&(Splitting){compiler, watcher}, modules, count, builds);
}
