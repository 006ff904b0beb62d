/* A shell command from IR on standard input to a relocatable ELF object on standard output.
 *
 * The object of a batch is not taken apart. Its modules share it, and it is bound to the one that
 * is about to run. */
#include "fuzz/compilers/outside_backend.h"

#include "fuzz/compilers/llc_command.h"
#include "fuzz/engines/screen.h"
#include "machine-code/elf_reader.h"
#include "optimizer/backend/code_memory.h"

#include <string.h>

#define AARCH64_MODULE "target triple = \"aarch64-unknown-linux-gnu\"\n" PLAIN_MODULE
#define X86_64_MODULE "target triple = \"x86_64-unknown-linux-gnu\"\n" PLAIN_MODULE

typedef struct SharedObject {
    uint32_t users;
    Object *object;
    uint64_t hash;
    SuspectList suspects;
    Text messages;
    const struct OutsideCode *bound_to;
} SharedObject;

typedef struct OutsideCode {
    SharedObject *shared; /* NULL if the build stopped */
    Module *wrapped;      /* the module with the wrappers that its functions need, if any do */
    SymbolId *callables;  /* by the SymbolId in `wrapped`: see entry_prepare */
    uint32_t callable_count;
    IdList refused; /* the functions that the selector under test gave up on */
    bool screened;
    Arena arena;
} OutsideCode;

/* Opening */

static bool is_elf(const Text *output)
{
    return strncmp(text_string(output), "\177ELF", 4) == 0;
}

/* ARCH_UNSTATED, with the reason in `detail`, if the run gave no object that can be read. */
static Architecture architecture_of(ToolRun *run)
{
    if (run->end != TOOL_SUCCEEDED)
        return ARCH_UNSTATED;
    Diagnostic error;
    ElfError kind;
    Object *object = elf_read(run->output.bytes, run->output.length, &error, &kind);
    Architecture architecture = object ? object->architecture : ARCH_UNSTATED;
    if (!object)
        text_format(&run->detail, "its output cannot be loaded: %s", error.message);
    object_free(object);
    return architecture;
}

static Architecture probe_architecture(const Tool *tool, const char *source)
{
    Text text = {0};
    text_add(&text, source);
    ToolRun run = tool_run(tool, &text, false);
    Architecture architecture = architecture_of(&run);
    tool_run_free(&run);
    text_free(&text);
    return architecture;
}

static ToolRun open_tool(Tool *tool)
{
    ToolRun run = tool_open(tool, "the back end");
    Text edited = llc_writing_objects(tool->command.bytes);
    if (run.end == TOOL_SUCCEEDED && !is_elf(&run.output) && edited.length) {
        Text plain = {0};
        text_add(&plain, PLAIN_MODULE);
        tool_set_command(tool, edited.bytes);
        tool_run_free(&run);
        run = tool_run(tool, &plain, false);
        text_free(&plain);
    }
    text_free(&edited);
    return run;
}

static void add_engines(Compiler *compiler, Architecture architecture)
{
    compiler->engines[compiler->engine_count++] =
        architecture == ARCH_X86_64 ? ENGINE_X86_64 : ENGINE_AARCH64;
    if (architecture == HOST_ARCHITECTURE)
        compiler->engines[compiler->engine_count++] = ENGINE_NATIVE;
}

static bool open_backend(Compiler *compiler, Diagnostic *error)
{
    Tool *tool = &compiler->tools[STAGE_BACKEND];
    ToolRun run = open_tool(tool);
    Architecture usual = architecture_of(&run);
    if (!usual)
        diagnose(error, 0, 0,
                 "--backend must turn IR on standard input into an ELF object for x86-64 or "
                 "AArch64, but %s",
                 text_string(&run.detail));
    tool_run_free(&run);
    if (!usual)
        return false;
    Architecture other = usual == ARCH_X86_64 ? ARCH_AARCH64 : ARCH_X86_64;
    compiler->architecture = usual;
    compiler->follows_triple =
        probe_architecture(tool, other == ARCH_X86_64 ? X86_64_MODULE : AARCH64_MODULE) == other;
    add_engines(compiler, usual);
    if (compiler->follows_triple)
        add_engines(compiler, other);
    return true;
}

/* Compiling */

static bool is_callable(const Module *m, SymbolId id)
{
    const Symbol *symbol = module_symbol(m, id);
    return symbol->body && !symbol_is_local(symbol) && symbol_is_emitted(m, id);
}

static void add_wrappers(OutsideCode *code, const Module *m)
{
    EACH_SYMBOL (id, m) {
        if (!is_callable(m, id) || !entry_needs_wrapper(m, id))
            continue;
        if (!code->wrapped) {
            code->wrapped = module_clone(m);
            code->callables = ARENA_ARRAY(&code->arena, SymbolId, m->symbols.count);
            code->callable_count = m->symbols.count;
        }
        code->callables[id] = entry_prepare(code->wrapped, id);
    }
}

/* The reprint becomes the source, and numbers its symbols in the order of its text. */
static void adopt_reprint(OutsideCode *code, const Module *reprinted)
{
    SymbolId *callables = ARENA_ARRAY(&code->arena, SymbolId, reprinted->symbols.count);
    EACH_SYMBOL (id, code->wrapped)
        if (id < code->callable_count && code->callables[id])
            callables[module_find(reprinted, module_symbol(code->wrapped, id)->name)] =
                module_find(reprinted, module_symbol(code->wrapped, code->callables[id])->name);
    module_free(code->wrapped);
    code->wrapped = module_clone(reprinted);
    code->callables = callables;
    code->callable_count = reprinted->symbols.count;
}

/* Runs the command, on the wrappers too. With `fallback`, GlobalISel leaves each function that it
 * refuses to the other selector and says so, in place of ending the process. */
static bool run_command(Build *build, OutsideCode *code, const Text *fallback, Text *output)
{
    Compiler last_stage = *build->compiler;
    if (fallback)
        last_stage.tools[STAGE_BACKEND].command = *fallback;
    Build run = {&last_stage, build->unit};
    if (code->wrapped) {
        last_stage.optimizer = NULL;
        run.unit = (Unit){code->wrapped};
    } else {
        run.optimized = build->optimized;
        run.optimized_text = build->optimized_text;
    }
    bool ran = build_run_tool(&run, STAGE_BACKEND, last_stage.engines[0], output);
    run.optimized = NULL;
    run.optimized_text = (Text){0};
    if (ran || !fallback) {
        SWAP(build->failure, run.failure);
        SWAP(build->refusal, run.refusal);
        SWAP(build->messages, run.messages);
        if (!build->optimized)
            SWAP(build->reprinted, run.reprinted);
        if (!build->optimized && build->reprinted && code->wrapped)
            adopt_reprint(code, build->reprinted);
    }
    build_free(&run);
    return ran;
}

static SharedObject *read_output(Build *build, const Text *output)
{
    Diagnostic error;
    ElfError kind;
    Object *object = elf_read(output->bytes, output->length, &error, &kind);
    if (!object) {
        Text detail = {0};
        text_format(&detail, "the back end's object %s: %s",
                    kind == ELF_MALFORMED ? "is malformed" : "cannot be loaded", error.message);
        if (kind == ELF_MALFORMED)
            build_fail(build, FAILURE_CRASH, build->compiler->engines[0], detail.bytes);
        else
            text_add(&build->refusal, detail.bytes);
        text_free(&detail);
        return NULL;
    }
    SharedObject *shared = heap_alloc(sizeof *shared);
    *shared =
        (SharedObject){1, object, hash_bytes(output->bytes, output->length), screen_object(object)};
    text_add(&shared->messages, text_string(&build->messages));
    return shared;
}

static void run_backend(Build *build, OutsideCode *code)
{
    add_wrappers(code, build_optimized(build));
    Text fallback = llc_falling_back(build->compiler->tools[STAGE_BACKEND].command.bytes);
    Text output = {0};
    /* A failure must be that of the user's own command. */
    if ((fallback.length && run_command(build, code, &fallback, &output)) ||
        run_command(build, code, NULL, &output))
        code->shared = read_output(build, &output);
    text_free(&output);
    text_free(&fallback);
}

static const Module *compiled_module(Build *build)
{
    const OutsideCode *code = build->backend_state;
    return code->wrapped ? code->wrapped : build_optimized(build);
}

const Object *outside_backend_object(Build *build)
{
    if (!build_optimized(build))
        return NULL;
    if (!build->backend_state)
        run_backend(build, build->backend_state = heap_alloc(sizeof(OutsideCode)));
    OutsideCode *code = build->backend_state;
    if (!code->shared)
        return NULL;
    if (code->shared->bound_to != code)
        object_bind(code->shared->object, compiled_module(build));
    code->shared->bound_to = code;
    return code->shared->object;
}

void outside_backend_input(Build *build, Text *out)
{
    const OutsideCode *code = build->backend_state;
    Compiler last_stage = *build->compiler;
    last_stage.optimizer = NULL;
    if (build->optimized && !code->wrapped)
        text_append(out, build->optimized_text.bytes, build->optimized_text.length);
    else
        compiler_print(&last_stage, out, compiled_module(build));
}

static const char *find_obstacle(Build *build, Engine engine, Suspect suspect)
{
    OutsideCode *code = build->backend_state;
    const Module *m = build->unit.module;
    if (suspect.hazard == HAZARD_FORBIDDEN)
        return arena_format(&code->arena, "the instruction %s is not run", suspect.name);
    if (suspect.hazard && engine != ENGINE_NATIVE)
        return arena_format(&code->arena, "the instruction %s runs only on hardware", suspect.name);
    if (engine_target(engine).architecture == ARCH_X86_64 && module_mixes_vector_conventions(m))
        return "a long vector passes between functions for different processors";
    EACH_SYMBOL (id, m)
        if (module_symbol(m, id)->data &&
            module_symbol(m, id)->linkage == LINKAGE_AVAILABLE_EXTERNALLY)
            return "an available_externally variable is in no object";
    return execute_obstacle(m, engine);
}

static void screen(Build *build, OutsideCode *code)
{
    const Object *object = code->shared->object;
    Suspect suspect = screen_worst(&code->shared->suspects, object);
    for (uint32_t i = 0; i < build->compiler->engine_count; i++) {
        Engine engine = build->compiler->engines[i];
        if (engine_target(engine).architecture == object->architecture)
            build->obstacles[engine] = find_obstacle(build, engine, suspect);
    }
    llc_list_fallbacks(&code->shared->messages, compiled_module(build), &code->refused);
    code->screened = true;
}

static const Object *compile(Build *build, Engine engine)
{
    const Object *object = outside_backend_object(build);
    OutsideCode *code = build->backend_state;
    if (!object)
        return NULL;
    if (!code->screened)
        screen(build, code);
    bool suits = engine_target(engine).architecture == object->architecture;
    return suits && !build->obstacles[engine] ? object : NULL;
}

/* Running */

static bool list_holds(const IdList *list, SymbolId id)
{
    for (uint32_t i = 0; i < list->count; i++)
        if (list->items[i] == id)
            return true;
    return false;
}

bool outside_backend_refused(const Build *build, SymbolId function)
{
    return list_holds(&((const OutsideCode *)build->backend_state)->refused, function);
}

/* A refused function that a run from `start` may reach, or NO_SYMBOL. */
static SymbolId reached_refusal(const OutsideCode *code, const Module *m, SymbolId start)
{
    IdList reached = {0};
    VEC_PUSH(&reached, start);
    SymbolId found = NO_SYMBOL;
    for (uint32_t i = 0; i < reached.count && !found; i++) {
        const Symbol *symbol = module_symbol(m, reached.items[i]);
        if (list_holds(&code->refused, reached.items[i]))
            found = reached.items[i];
        else if (symbol->data && symbol->data->relocation_count)
            found = code->refused.items[0];
        for (Value v = 1; symbol->body && v < symbol->body->insts.count; v++)
            if (value_op(symbol->body, v) == OP_SYMBOL &&
                !list_holds(&reached, inst_at(symbol->body, v)->aux))
                VEC_PUSH(&reached, inst_at(symbol->body, v)->aux);
    }
    VEC_FREE(&reached);
    return found;
}

static const char *find_entry(Build *build, const char *name, Execution *execution)
{
    OutsideCode *code = build->backend_state;
    const Module *m = execution->module = compiled_module(build);
    SymbolId entry = execution->entry = module_find(m, name);
    execution->calls_helpers = true;
    execution->callable = entry;
    if (!entry || !code->shared->object->symbol_of.items[entry])
        return "it is not in the object";
    if (!is_callable(m, entry) && entry_needs_wrapper(m, entry))
        return "no ABI says how to call it";
    if (code->wrapped && entry_needs_wrapper(m, entry))
        execution->callable = code->callables[entry];
    if (!execution->callable)
        return "its signature is too large";
    SymbolId refused =
        code->refused.count ? reached_refusal(code, m, execution->callable) : NO_SYMBOL;
    return refused ? arena_format(&code->arena, "GlobalISel is unable to compile @%s",
                                  module_symbol(m, refused)->name)
                   : NULL;
}

static void share(Build *batch, Build *part)
{
    OutsideCode *code = part->backend_state = heap_alloc(sizeof *code);
    code->shared = ((OutsideCode *)batch->backend_state)->shared;
    code->shared->users++;
    part->batch = code->shared->hash;
    add_wrappers(code, build_optimized(part));
}

static void release(Build *build)
{
    OutsideCode *code = build->backend_state;
    SharedObject *shared = code->shared;
    if (shared)
        shared->bound_to = NULL;
    if (shared && --shared->users == 0) {
        object_free(shared->object);
        VEC_FREE(&shared->suspects);
        text_free(&shared->messages);
        free(shared);
    }
    module_free(code->wrapped);
    VEC_FREE(&code->refused);
    arena_free(&code->arena);
    free(code);
}

const Backend outside_backend = {OUTSIDE_BACKEND, open_backend, compile,
                                 find_entry,      share,        release};
