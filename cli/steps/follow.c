/* A first run prints only the module that it starts with, the names of the passes and the result.
 * That is cheap, shows whether the compiler works, and is the key to all the records of an earlier
 * time. Then the module is printed after each pass that changes it. */
#include "cli/steps/follow.h"

#include "cli/pairing.h"
#include "cli/steps/contracts.h"
#include "fuzz/compilers/diagnosis.h"
#include "host/directory.h"
#include "host/file.h"
#include "optimizer/ir/text/read.h"

#include <inttypes.h>
#include <string.h>

enum {
    FIRST_WITH_UNFILTERED_START = 16, /* before it, -filter-passes hides the first module too */
    FIRST_WITH_PASS_LISTS = 22,
    CHEAP_PRINTING_BYTES = 32 << 20,
    BATCH_BYTES = 128 << 20,
    BATCH_DUMPS = 4000,
};

#define LAYOUT_START "\ntarget datalayout = \""

/* A run of a pass that changed something. */
typedef struct NumberedPass {
    uint64_t number;
    bool is_selected;
} NumberedPass;

typedef struct Follower {
    Invocation invocation;
    StepOptions options; /* whose sink is this file's */
    const StepOptions *caller;
    Arena arena;
    Steps steps;
    json_t *records;

    /* Of the first run. */
    ProcessResult result;
    CacheKey key;
    uint64_t pass_count;
    uint32_t start_count;
    size_t module_bytes;

    DumpReader reader;
    NumberedPass running;
    VEC(NumberedPass) changes;
    bool skipped_passes; /* before the dump that is being read */
} Follower;

static void keep_record(void *user, json_t *record)
{
    Follower *f = user;
    if (f->options.budget.cache)
        json_array_append_new(f->records, json_deep_copy(record));
    f->caller->sink.take(f->caller->sink.user, record);
}

static void tell_progress(const Follower *f, uint64_t done, uint64_t total)
{
    if (f->caller->progress && total)
        f->caller->progress(f->caller->sink.user, (double)MIN(done, total) / (double)total);
}

/* Running */

static bool feed(void *user, const char *bytes, size_t length)
{
    dumps_feed(user, bytes, length);
    return true;
}

/* `reader` gets standard error, and the result only what was no dump. `llvm_options` ends in NULL.
 */
static ProcessResult run(Follower *f, const char *const *llvm_options, DumpReader reader,
                         double seconds)
{
    const Invocation *invocation = &f->invocation;
    Words words = {0};
    while (*llvm_options)
        ARENA_PUSH(&f->arena, &words, *llvm_options++);
    Text command =
        tracer_command(invocation->tracer, invocation->options, words, f->options.scratch);
    dumps_free(&f->reader);
    f->reader = reader;
    ProcessResult result;
    process_stream_shell(command.bytes, invocation->input, seconds, (ErrorStream){feed, &f->reader},
                         &result);
    dumps_end(&f->reader);
    text_add(&result.errors, text_string(&f->reader.messages));
    text_free(&command);
    return result;
}

static bool succeeded(const ProcessResult *result)
{
    return result->end == PROCESS_EXITED && !result->code;
}

static void take_first_dump(void *user, const Dump *dump)
{
    Follower *f = user;
    f->key = cache_key_add(f->key, dump->text.bytes, dump->text.length);
    f->module_bytes = MAX(f->module_bytes, dump->text.length);
    f->start_count += !dump->pass.length;
}

static void announce_first(void *user, const char *line)
{
    Follower *f = user;
    f->key = cache_key_add_string(f->key, line);
}

static void run_first(Follower *f)
{
    process_result_free(&f->result);
    bool filters = f->invocation.tracer->dialect >= FIRST_WITH_UNFILTERED_START;
    f->result =
        run(f, (const char *[]){"-print-changed", filters ? "-filter-passes=none" : NULL, NULL},
            (DumpReader){take_first_dump, announce_first, f}, f->invocation.seconds);
    f->pass_count = f->reader.passes;
}

static ToolEnd diagnose_first(const Follower *f, Text *detail)
{
    return diagnose_tool("the compiler", &f->result, detail);
}

/* An older LLVM may read our own spelling of the module. */
static void retry_reprinted(Follower *f, Text *reprinted)
{
    const Text *input = f->invocation.input;
    Text detail = {0};
    Diagnostic error;
    Module *m = input && diagnose_first(f, &detail) == TOOL_CANNOT_READ
                    ? read_module(text_string(input), input->length, &error)
                    : NULL;
    if (m) {
        print_module_for(reprinted, m, f->invocation.tracer->dialect);
        f->invocation.input = reprinted;
        if (f->invocation.tracer->dialect == OLDEST_DIALECT)
            ARENA_PUSH(&f->arena, &f->invocation.options, "-opaque-pointers");
        run_first(f);
    }
    module_free(m);
    text_free(&detail);
}

static CacheKey key_of_records(const Follower *f)
{
    const StepOptions *options = &f->options;
    Text all =
        tracer_command(f->invocation.tracer, f->invocation.options, options->selection.names, "");
    text_format(&all, "\n%s %u/%u %d %d\n%s\n%s", f->invocation.tracer->identity,
                options->selection.shard.index, options->selection.shard.count,
                options->shows_steps, options->wants_differences,
                f->invocation.input ? text_string(f->invocation.input) : "",
                f->result.output.bytes);
    CacheKey key = cache_key_add(options->budget.identity, &f->key, sizeof f->key);
    key = cache_key_add(key, all.bytes, all.length);
    text_free(&all);
    return key;
}

/* Dumps as they come. LLVM prints the module before and after every pass, to see whether it
 * changed. */

static void take_streamed(void *user, const Dump *dump)
{
    Follower *f = user;
    steps_take_dump(&f->steps, dump);
    tell_progress(f, f->reader.passes, f->pass_count);
}

/* False if it did not end as the first run did. */
static bool stream_dumps(Follower *f)
{
    ProcessResult result = run(f, (const char *[]){"-print-changed", "-print-module-scope", NULL},
                               (DumpReader){take_streamed, NULL, f}, 0);
    bool is_same = succeeded(&result);
    process_result_free(&result);
    return is_same;
}

/* Dumps by number. One run finds the passes that change something, printing functions alone, and
 * later runs print the module after just those. They write files, because LLVM's standard error has
 * no buffer, and each writes a batch, to bound the space. */

/* `unit` is "[module]", "(f, g)", "loop %b in function f" or "f", and ends the line. */
static bool is_selected(Follower *f, const char *unit)
{
    const char *function = strstr(unit, " in function ");
    char *names =
        arena_format(&f->arena, "%s", function ? function + strlen(" in function ") : unit);
    if (*names == '[' || strstr(names, "..."))
        return true;
    char *state;
    for (const char *name = strtok_r(names, "(, )\n", &state); name;
         name = strtok_r(NULL, "(, )\n", &state))
        if (selection_has_name(&f->options.selection, name))
            return true;
    return false;
}

static void announce_numbered(void *user, const char *line)
{
    Follower *f = user;
    const char *unit = strstr(line, " on ");
    if (word_starts_with(line, " Running pass ")) {
        f->running.number = strtoull(line + strlen(" Running pass "), NULL, 10);
        f->running.is_selected = !selection_is_partial(&f->options.selection) || !unit ||
                                 is_selected(f, unit + strlen(" on "));
    } else if (strstr(line, " invalidated ***")
                   ? !dumps_is_pass_manager(line)
                   : strstr(line, "Dump After ") && !strstr(line, " no change ***")) {
        if (!f->changes.count || VEC_LAST(&f->changes).number < f->running.number)
            ARENA_PUSH(&f->arena, &f->changes, f->running);
    }
}

static void take_numbered(void *user, const Dump *dump)
{
    Follower *f = user;
    Dump renamed = *dump;
    renamed.pass = (Text){0};
    if (!word_starts_with(text_string(&dump->pass), "before "))
        text_format(&renamed.pass, "%s%s", f->skipped_passes ? "...+" : "",
                    text_string(&dump->pass));
    renamed.is_interprocedural |= f->skipped_passes;
    steps_take_dump(&f->steps, &renamed);
    text_free(&renamed.pass);
}

/* A file's name starts with the number of its pass. */
static bool read_dump_file(Follower *f, const Directory *files, uint64_t number, bool is_before)
{
    for (uint32_t i = 0; i < files->names.count; i++) {
        const char *name = files->names.items[i];
        if (strtoull(name, NULL, 10) != number || (strstr(name, "-before.ll") != NULL) != is_before)
            continue;
        Text path = {0}, text = {0};
        text_format(&path, "%s/dumps/%s", f->options.scratch, name);
        bool is_read = file_read(path.bytes, MAX_SOURCE_BYTES, &text);
        DumpReader reader = {take_numbered, NULL, f};
        dumps_feed(&reader, text_string(&text), text.length);
        dumps_end(&reader);
        dumps_free(&reader);
        text_free(&path);
        text_free(&text);
        return is_read;
    }
    return false;
}

/* The dump before a selected pass is needed too. */
static bool is_wanted(const Follower *f, uint32_t i)
{
    return f->changes.items[i].is_selected ||
           (i + 1 < f->changes.count && f->changes.items[i + 1].is_selected);
}

/* Takes the next batch, from change `*next` on. */
static bool take_batch(Follower *f, uint32_t *next)
{
    uint32_t first = *next;
    size_t room = MIN(BATCH_BYTES / f->module_bytes + 1, BATCH_DUMPS);
    Text numbers = {0};
    text_add(&numbers, "-print-after-pass-number=0");
    for (; *next < f->changes.count && room; ++*next)
        if (is_wanted(f, *next) && room--)
            text_format(&numbers, ",%" PRIu64, f->changes.items[*next].number);
    const char *folder = arena_format(&f->arena, "%s/dumps", f->options.scratch);
    ProcessResult result =
        run(f,
            (const char *[]){"-print-module-scope", numbers.bytes,
                             arena_format(&f->arena, "-ir-dump-directory=%s", folder),
                             first ? NULL : "-print-before-pass-number=1", NULL},
            (DumpReader){0}, 0);
    Directory files = directory_list(folder, ".ll");
    f->skipped_passes = false;
    bool is_whole = succeeded(&result) && (first || read_dump_file(f, &files, 1, true));
    for (uint32_t i = first; i < *next && is_whole; i++) {
        f->skipped_passes = i && !is_wanted(f, i - 1);
        is_whole = !is_wanted(f, i) || read_dump_file(f, &files, f->changes.items[i].number, false);
        tell_progress(f, i, f->changes.count);
    }
    directory_free(&files);
    directory_remove(folder);
    process_result_free(&result);
    text_free(&numbers);
    return is_whole;
}

static bool take_dumps_by_number(Follower *f)
{
    ProcessResult result = run(
        f,
        (const char *[]){"-print-changed", "-print-pass-numbers", "-print-loop-func-scope", NULL},
        (DumpReader){NULL, announce_numbered, f}, 0);
    bool is_whole = succeeded(&result);
    process_result_free(&result);
    uint32_t next = 0;
    do
        is_whole = is_whole && take_batch(f, &next);
    while (is_whole && next < f->changes.count);
    return is_whole;
}

/* The whole */

/* For a command that shows no dump of what it was given: the input as LLVM prints it, under
 * the layout that the command chose if the input states none. */
static bool take_input(Follower *f)
{
    const Tracer *tracer = f->invocation.tracer;
    Words argv = {0};
    ARENA_PUSH(&f->arena, &argv, tracer->program);
    ARENA_PUSH(&f->arena, &argv, "-S");
    if (words_contain(f->invocation.options, "-opaque-pointers"))
        ARENA_PUSH(&f->arena, &argv, "-opaque-pointers");
    const char *layout = strstr(text_string(&f->result.output), LAYOUT_START);
    if (layout && f->invocation.input && !strstr(text_string(f->invocation.input), "datalayout")) {
        layout += strlen(LAYOUT_START);
        ARENA_PUSH(
            &f->arena, &argv,
            arena_format(&f->arena, "-data-layout=%.*s", (int)strcspn(layout, "\""), layout));
    }
    ARENA_PUSH(&f->arena, &argv, NULL);
    ProcessResult result = {0};
    bool is_printed = tracer->kind == TRACER_OPT &&
                      process_run(argv.items, f->invocation.input, f->invocation.seconds, &result);
    if (is_printed)
        steps_take_dump(&f->steps, &(Dump){result.output, .is_module = true});
    f->steps.awaits_start = is_printed && f->start_count;
    process_result_free(&result);
    return is_printed;
}

static void take_output(Follower *f)
{
    const Text *output = &f->result.output;
    Dump dump = {*output, .is_module = true, .is_interprocedural = true, .is_output = true};
    text_add(&dump.pass, OUTPUT_STEP);
    steps_take_dump(&f->steps, &dump);
    text_free(&dump.pass);
}

static void give_up(Follower *f, ProofVerdict verdict, const char *why)
{
    steps_abandon(&f->steps, record_new(f->invocation.name, verdict, why));
}

/* An error that the smallest module causes too lies in the options. */
static bool rejects_options(Follower *f)
{
    Text plain = {0};
    text_add(&plain, PLAIN_MODULE);
    const Text *input = f->invocation.input;
    f->invocation.input = &plain;
    ProcessResult result = run(f, (const char *[]){NULL}, (DumpReader){0}, f->invocation.seconds);
    f->invocation.input = input;
    bool rejects = !succeeded(&result);
    process_result_free(&result);
    text_free(&plain);
    return rejects;
}

static void report_failure(Follower *f)
{
    Text detail = {0};
    ToolEnd end = diagnose_first(f, &detail);
    bool is_finding = (end == TOOL_CRASHED || (end == TOOL_FAILED && f->invocation.input)) &&
                      !(f->invocation.input && rejects_options(f));
    if (is_finding && f->start_count)
        stream_dumps(f);
    if (is_finding)
        steps_abandon(&f->steps,
                      record_of_failure(f->invocation.name, FAILURE_CRASH, detail.bytes));
    else
        give_up(f, end == TOOL_HUNG ? PROOF_UNKNOWN : PROOF_UNSUPPORTED, text_string(&detail));
    text_free(&detail);
}

/* False if the records are not worth keeping. */
static bool take_steps(Follower *f)
{
    const Tracer *tracer = f->invocation.tracer;
    if ((!f->start_count || (tracer->follows_pipe && tracer->takes_ir)) && !take_input(f)) {
        give_up(f, PROOF_UNSUPPORTED, "the compiler does not print the IR that it starts with");
        return false;
    }
    if (!f->result.output.length) {
        give_up(f, PROOF_UNSUPPORTED, "the compiler writes no IR to standard output");
        return false;
    }
    if (f->start_count > 1) {
        give_up(f, PROOF_UNSUPPORTED, "the compiler optimizes several modules in one run");
        return false;
    }
    bool by_number = tracer->dialect >= FIRST_WITH_PASS_LISTS &&
                     f->pass_count * f->module_bytes > CHEAP_PRINTING_BYTES;
    if (f->start_count && !(by_number ? take_dumps_by_number(f) : stream_dumps(f))) {
        give_up(f, PROOF_UNKNOWN, "the compiler failed while it printed the IR between its passes");
        return false;
    }
    take_output(f);
    return true;
}

static void replay_or_take_steps(Follower *f)
{
    Text reprinted = {0};
    run_first(f);
    if (!succeeded(&f->result))
        retry_reprinted(f, &reprinted);
    CacheKey key = key_of_records(f);
    json_t *known = succeeded(&f->result) ? cache_get(f->options.budget.cache, key) : NULL;
    for (size_t i = 0; i < json_array_size(known); i++)
        f->caller->sink.take(f->caller->sink.user, json_incref(json_array_get(known, i)));
    steps_start(&f->steps, &f->options, f->invocation.tracer->dialect);
    for (uint32_t i = 0; i < f->invocation.options.count; i++) {
        const char *word = f->invocation.options.items[i];
        f->steps.output_may_differ |= *word == '-' && pass_changes_meaning(word);
        f->steps.forces_vectors |= strstr(word, "-force-vector-") != NULL;
    }
    bool is_new = !known && succeeded(&f->result) && take_steps(f);
    if (!succeeded(&f->result))
        report_failure(f);
    steps_finish(&f->steps);
    if (is_new && !f->steps.queue.was_interrupted)
        cache_put(f->options.budget.cache, key, f->records);
    json_decref(known);
    text_free(&reprinted);
}

void follow(const Invocation *invocation, const StepOptions *options)
{
    Follower f = {*invocation, *options, options, .records = json_array()};
    f.options.sink = (RecordSink){keep_record, &f};
    f.invocation.options = (Words){0};
    for (uint32_t i = 0; i < invocation->options.count; i++)
        ARENA_PUSH(&f.arena, &f.invocation.options, invocation->options.items[i]);
    replay_or_take_steps(&f);
    json_decref(f.records);
    process_result_free(&f.result);
    dumps_free(&f.reader);
    arena_free(&f.arena);
}
