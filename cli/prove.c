/* assay prove: proves the compiled rules, or those of the files given. */
#include "smt/rule-proofs/prove.h"

#include "cli/input.h"
#include "cli/output.h"
#include "cli/solver.h"
#include "host/clock.h"
#include "optimizer/rules/sources.h"

#include <fnmatch.h>
#include <pthread.h>
#include <stdio.h>

enum { MAX_JOBS = 256 };
typedef enum Widths { WIDTHS_COMMON, WIDTHS_ALL, WIDTHS_BY_SOURCE } Widths;

typedef struct ProveSettings {
    int widths;
    const char *only;
    double seconds;
    uint64_t jobs;
    bool json;
    const char *junit;
    SolverSettings solver;
} ProveSettings;

typedef struct Task {
    const RuleForm *forms;
    uint32_t form_count;
    bool is_done;
    RuleProof proof;
    double seconds;
} Task;

typedef struct Session {
    const ProveSettings *settings;
    ProveOptions options;
    VEC(RuleBook) books;
    VEC(Task) tasks;

    pthread_mutex_t lock; /* over the rest */
    uint32_t started;
    uint32_t reported;
    uint32_t partly_proved;
    Verdicts verdicts;
} Session;

static void add_tasks(Session *session, const RuleBook *book)
{
    const RuleForm *forms = book->forms.items;
    const char *only = session->settings->only;
    for (uint32_t first = 0, end = 0; first < book->forms.count; first = end) {
        while (end < book->forms.count && forms[end].rule.id == forms[first].rule.id)
            end++;
        if (!only || fnmatch(only, forms[first].name, 0) == 0)
            VEC_PUSH(&session->tasks, (Task){forms + first, end - first});
    }
}

static bool add_rules(Session *session, const char *source, size_t length, Diagnostic *error)
{
    VEC_PUSH(&session->books, (RuleBook){0});
    RuleBook *book = &VEC_LAST(&session->books);
    if (!rules_parse(book, source, length, error))
        return false;
    add_tasks(session, book);
    return true;
}

static bool add_file(Session *session, const char *path)
{
    Input input;
    Diagnostic error;
    bool added = input_load_text(&input, path);
    if (added && !add_rules(session, text_string(&input.source), input.source.length, &error)) {
        input_report(&input, &error);
        added = false;
    }
    input_free(&input);
    return added;
}

static void add_compiled_rules(Session *session)
{
    Diagnostic error;
    for (size_t i = 0; i < rule_source_count; i++)
        CHECK(add_rules(session, rule_sources[i].text, rule_sources[i].length, &error));
}

static void report(Session *session, Task *task)
{
    RuleProof *proof = &task->proof;
    session->partly_proved += proof->verdict == PROOF_PROVED && proof->left_out_types;
    json_t *fields = json_pack("{s:I, s:I, s:b, s:f}", "line", (json_int_t)task->forms->line,
                               "cases", (json_int_t)proof->cases, "all_widths",
                               !proof->left_out_types, "seconds", task->seconds);
    verdicts_add(&session->verdicts, task->forms->name, proof_verdict_text(proof->verdict),
                 exit_code_of_proof(proof->verdict), proof->detail.bytes, fields);
    text_free(&proof->detail);
}

/* Verdicts appear in the order of the rules, however many workers there are. */
static void *work(void *user)
{
    Session *session = user;
    Task *tasks = session->tasks.items;
    pthread_mutex_lock(&session->lock);
    while (session->started < session->tasks.count) {
        Task *task = &tasks[session->started++];
        pthread_mutex_unlock(&session->lock);
        double start = clock_seconds(CLOCK_THREAD_CPUTIME_ID);
        task->proof = prove_rule(task->forms, task->form_count, &session->options);
        task->seconds = clock_seconds(CLOCK_THREAD_CPUTIME_ID) - start;
        pthread_mutex_lock(&session->lock);
        task->is_done = true;
        while (session->reported < session->started && tasks[session->reported].is_done)
            report(session, &tasks[session->reported++]);
    }
    pthread_mutex_unlock(&session->lock);
    return NULL;
}

static void prove_all(Session *session)
{
    pthread_t threads[MAX_JOBS];
    uint32_t count = 0;
    while (count + 1 < MIN(session->settings->jobs, session->tasks.count) &&
           pthread_create(&threads[count], NULL, work, session) == 0)
        count++;
    work(session);
    while (count)
        pthread_join(threads[--count], NULL);
}

static void summarize(const Session *session)
{
    fprintf(stderr, "%u of %u rules proved", session->verdicts.counts[EXIT_OK],
            session->tasks.count);
    if (session->partly_proved)
        fprintf(stderr, "; %u of them at the common widths only (see --widths)",
                session->partly_proved);
    fputc('\n', stderr);
}

static int run_prove(const void *untyped, const Arguments *arguments)
{
    const ProveSettings *settings = untyped;
    if (settings->jobs < 1 || settings->jobs > MAX_JOBS)
        return report_error("--jobs is from 1 to %d", MAX_JOBS);
    if (!solver_settings_start(&settings->solver))
        return EXIT_BAD_INPUT;
    bool compiled = arguments->operand_count == 0;
    bool common =
        settings->widths == WIDTHS_BY_SOURCE ? compiled : settings->widths == WIDTHS_COMMON;
    Session session = {settings,
                       {common, settings->seconds, solver_options(&settings->solver)},
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .verdicts = {"prove", settings->json, settings->junit}};
    ExitCode code = EXIT_OK;
    if (compiled)
        add_compiled_rules(&session);
    for (int i = 0; i < arguments->operand_count; i++)
        code = add_file(&session, arguments->operands[i]) ? code : EXIT_BAD_INPUT;

    if (session.tasks.count) {
        prove_all(&session);
        summarize(&session);
        code = exit_code_worst(code, verdicts_finish(&session.verdicts));
    } else if (code == EXIT_OK && settings->only) {
        code = report_error("no rule's name matches '%s'", settings->only);
    } else if (code == EXIT_OK) {
        fputs("assay: there are no rules to prove\n", stderr);
        code = EXIT_NO_VERDICT;
    }
    while (session.books.count)
        rules_free(&VEC_POP(&session.books));
    VEC_FREE(&session.books);
    VEC_FREE(&session.tasks);
    return code;
}

#define FIELD(name) offsetof(ProveSettings, name)

const Command command_prove = {
    .name = "prove",
    .operands = "[FILE.rules...]",
    .most_operands = ANY_NUMBER,
    .summary = "prove rewrite rules",
    .description =
        "Proves that each rule's right side refines its left, or prints a counterexample that the "
        "interpreter has replayed. Without files it proves the rules that this assay was built "
        "from. A rule that can never match is unsupported.",
    .examples = "assay prove --jobs 2\n"
                "assay prove --only 'phi_*' --widths all\n"
                "assay prove mine.rules\n",
    .options =
        (const Option[]){
            {"widths", OPTION_CHOICE, FIELD(widths), "common|all",
             "i1, i8, i16, i32 and i64, or all that a rule states (default: all for files)"},
            {"only", OPTION_STRING, FIELD(only), "PATTERN", "the rules whose names match"},
            {"timeout", OPTION_SECONDS, FIELD(seconds), "SECONDS",
             "CPU time for each query (default 30)"},
            {"jobs", OPTION_COUNT, FIELD(jobs), "N", "rules to prove at once (default 1)"},
            {"json", OPTION_FLAG, FIELD(json), NULL, "print JSON Lines"},
            {"junit", OPTION_STRING, FIELD(junit), "FILE", "also write JUnit XML"},
            SOLVER_OPTIONS(FIELD(solver)),
            {0}},
    .defaults = &(const ProveSettings){.widths = WIDTHS_BY_SOURCE, .seconds = 30, .jobs = 1},
    .settings_size = sizeof(ProveSettings),
    .run = run_prove,
};
