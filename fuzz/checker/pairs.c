/* A pair starts as one step of our optimizer on a small module, so that it is right and not
 * trivial. Mutations before the step bring features to both sides, and those after it spoil one. */
#include "fuzz/checker/pairs.h"

#include "fuzz/checker/mutate.h"
#include "fuzz/generate/generate.h"
#include "optimizer/analysis/references.h"
#include "optimizer/ir/text/read.h"
#include "optimizer/passes/pipeline.h"

enum { LEAST_PROGRAM_SIZE = 4, MOST_PROGRAM_SIZE = 24, MOST_SHARED_MUTATIONS = 5, TRIES = 8 };

/* In percent. */
enum {
    IDIOMS = 25,
    LOOPS = 20,
    LOCALS = 25,
    OPTIMIZED = 65,
    ATTRIBUTES = 30,
    OF_TARGET = 70,
    OTHER_POINTERS = 18,
    WITHOUT_MARKERS = 25
};

/* Small pairs that take longer are seldom proved at all. Z3 needs more than that to start, so only
 * a few get it, and of those some get nothing else. */
#define PROOF_SECONDS 0.012
#define Z3_SECONDS 0.08
enum { WITH_Z3 = 3, Z3_ALONE = 30 };
/* Small functions would seldom be cut into segments otherwise. */
enum { LOCKSTEP_ONLY = 40 };

static Module *read_or_abort(const Text *text)
{
    Diagnostic error;
    Module *m = read_module(text->bytes, text->length, &error);
    if (!m)
        internal_error("a generated module does not read back: %s", error.message);
    return m;
}

/* Parents */

static const char *pick(Random *random, const char *const *words, size_t count)
{
    return words[random_below(random, (uint32_t)count)];
}

#define PICK(random, ...) \
    pick(random, (const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *const[]){__VA_ARGS__})))

/* A loop as a compiler's front end writes it, whose trip count depends on the arguments. */
static Module *counted_loop(Random *random)
{
    bool falls = random_percent(random, 25);
    const char *start = falls ? "%n" : PICK(random, "0", "0", "1", "%k");
    const char *test = falls ? PICK(random, "sgt i32 %i, 0", "ne i32 %i, 0", "sge i32 %i, %k")
                             : PICK(random, "slt i32 %i, %n", "ult i32 %i, %n", "ne i32 %i, %n",
                                    "sle i32 %i, %n", "slt i32 %i, 40");
    const char *step =
        falls ? "add nsw i32 %i, -1"
              : PICK(random, "add nsw i32 %i, 1", "add i32 %i, 1", "add nsw i32 %i, 2");
    const char *element = PICK(random, "load i32, ptr %from", "mul i32 %i, 3", "load i32, ptr %p",
                               "xor i32 %k, %n", "add i32 %i, %k");
    const char *sum = PICK(random, "add i32 %sum, %x", "xor i32 %sum, %x", "add nsw i32 %sum, 5",
                           "sub i32 %x, %sum");
    const char *effect = PICK(random, "", "", "store i32 %x, ptr %to", "store i32 %next, ptr %to",
                              "store i32 %next, ptr @cell");
    const char *leaves =
        PICK(random, "and i1 false, false", "and i1 false, false", "icmp eq i32 %x, 7");
    Text text = {0};
    text_format(&text,
                "@cell = global i32 0\n"
                "define i32 @f(i32 %%n, i32 %%k, ptr %%p, ptr %%q) {\n"
                "entry: br label %%head\n"
                "head: %%i = phi i32 [%s, %%entry], [%%j, %%latch]\n"
                "  %%sum = phi i32 [0, %%entry], [%%next, %%latch]\n"
                "  %%more = icmp %s\n  br i1 %%more, label %%body, label %%done\n"
                "body: %%at = sext i32 %%i to i64\n"
                "  %%from = getelementptr inbounds i32, ptr %%p, i64 %%at\n"
                "  %%to = getelementptr inbounds i32, ptr %%q, i64 %%at\n"
                "  %%x = %s\n  %%next = %s\n  %s\n"
                "  %%stop = %s\n  br i1 %%stop, label %%done, label %%latch\n"
                "latch: %%j = %s\n  br label %%head\n"
                "done: ret i32 %%sum\n}\n",
                start, test, element, sum, effect, leaves, step);
    Module *m = read_or_abort(&text);
    text_free(&text);
    return m;
}

static void add_statements(Text *text, Random *random, char block)
{
    for (uint32_t i = 0, count = random_below(random, 3); i < count; i++) {
        const char *from = PICK(random, "%a", "%a", "%b", "%p", "%p", "%next", "%q", "@cell");
        const char *to = PICK(random, "%a", "%b", "%b", "%p", "%next", "%q", "@cell");
        const char *operation = PICK(random, "add nsw", "xor", "mul", "or");
        const char *other = PICK(random, "%x", "2", "0");
        text_format(text, "  %%%c%u = load i32, ptr %s\n  %%%c%u.1 = %s i32 %%%c%u, %s\n", block, i,
                    from, block, i, operation, block, i, other);
        if (random_percent(random, 12))
            text_format(
                text,
                "  %s  call void @llvm.lifetime.start.p0(ptr %%b)\n  store i32 %%%c%u.1, ptr %%b\n",
                PICK(random, "", "call void @llvm.lifetime.end.p0(ptr %b)\n"), block, i);
        else if (random_percent(random, 72))
            text_format(text, "  store i32 %%%c%u.1, ptr %s\n", block, i, to);
        else if (random_percent(random, 85))
            text_format(text, "  call i32 @%s(ptr %s)\n", PICK(random, "inspect", "helper"), to);
        else
            text_format(
                text,
                "  invoke i32 @inspect(ptr %s) to label %%%c%u.2 unwind label %%pad\n%c%u.2:\n", to,
                block, i, block, i);
    }
}

/* Something to inline, with a local of its own and perhaps a loop. */
static void add_helper(Text *text, Random *random)
{
    const char *use = PICK(random, "store i32 %v, ptr %p", "call i32 @inspect(ptr %own)",
                           "tail call i32 @inspect(ptr %p)", "store i32 %v, ptr @cell");
    text_format(
        text,
        "define i32 @helper(ptr %%p) {\n  %%own = alloca i32\n  %%first = load i32, ptr %%p\n"
        "  store i32 %%first, ptr %%own\n  br label %%again\n"
        "again:\n  %%v = load i32, ptr %%own\n  %s\n  %%w = add i32 %%v, 1\n"
        "  store i32 %%w, ptr %%own\n  %%more = icmp ult i32 %%v, 2\n"
        "  br i1 %s, label %%again, label %%done\ndone:\n  ret i32 %%v\n}\n",
        use, PICK(random, "%more", "false"));
}

/* Loads, stores and calls around a branch, which may lie in a loop. */
static Module *memory_program(Random *random)
{
    Text text = {0};
    const char *start = PICK(random, "", "store i32 %x, ptr %b", "store i32 1, ptr %b");
    text_format(
        &text,
        "@cell = global i32 0\ndeclare i32 @inspect(ptr)\ndeclare i32 @unwinder(...)\n"
        "define i32 @f(i32 noundef %%x, ptr noundef %%p, ptr %%q) personality ptr @unwinder {\n"
        "  %%a = alloca i32\n  %%b = alloca i32\n  call void @llvm.lifetime.start.p0(ptr %%b)\n"
        "  store i32 %%x, ptr %%a\n  %s\n"
        "  %%next = getelementptr inbounds i32, ptr %%p, i64 1\n",
        start);
    add_statements(&text, random, 'e');
    text_add(&text, "  br label %head\nhead:\n  %n = load i32, ptr %a\n");
    add_statements(&text, random, 'h');
    text_add(&text, "  %c = icmp slt i32 %n, 3\n  br i1 %c, label %side, label %join\nside:\n");
    add_statements(&text, random, 's');
    text_format(&text, "  %%m = add i32 %%n, 1\n  store i32 %%m, ptr %%a\n  br label %%%s\njoin:\n",
                PICK(random, "join", "join", "head"));
    add_statements(&text, random, 'j');
    text_format(&text, "  %%r = load i32, ptr %s\n  ret i32 %%r\n", PICK(random, "%a", "%b", "%p"));
    if (strstr(text.bytes, "invoke")) {
        text_add(&text, "pad:\n  %thrown = landingpad {ptr, i32} cleanup\n"
                        "  %last = load i32, ptr %a\n  store i32 %last, ptr @cell\n"
                        "  resume {ptr, i32} %thrown\n");
    }
    text_add(&text, "}\ndeclare void @llvm.lifetime.start.p0(ptr)\n"
                    "declare void @llvm.lifetime.end.p0(ptr)\n");
    if (strstr(text.bytes, "@helper"))
        add_helper(&text, random);
    Module *m = read_or_abort(&text);
    text_free(&text);
    return m;
}

static Module *generated_parent(Random *random)
{
    uint32_t kind = random_below(random, 100);
    GenerateOptions options = {random_next(random), STYLE_IDIOMS, 1};
    if (kind < LOOPS + LOCALS)
        return kind < LOOPS ? counted_loop(random) : memory_program(random);
    if (kind >= LOOPS + LOCALS + IDIOMS) {
        options.style = STYLE_PROGRAM;
        options.size =
            LEAST_PROGRAM_SIZE + random_below(random, MOST_PROGRAM_SIZE - LEAST_PROGRAM_SIZE);
    }
    return generate_module(&options);
}

/* Making a pair */

static void mutate(Text *module, Random *random, uint32_t count)
{
    for (uint32_t i = 0; count && i < TRIES; i++)
        count -= random_percent(random, ATTRIBUTES) ? mutate_attributes(module, random)
                                                    : mutate_code(module, random);
}

static void print_over(Text *text, const Module *m)
{
    text_truncate(text, 0);
    print_module(text, m);
}

typedef struct StepChoice {
    CheckerPair *pair;
    Random *random;
    uint32_t seen;
} StepChoice;

/* Each step is as likely to be the one that stays. */
static bool consider_step(void *user, const PassChange *change)
{
    StepChoice *choice = user;
    if (change->whole_module || random_below(choice->random, ++choice->seen))
        return true;
    print_over(&choice->pair->target, change->after->module);
    Symbol *symbol = func_symbol(change->after);
    Func *after = symbol->body, *before = func_clone(change->before);
    symbol->body = before;
    print_over(&choice->pair->source, after->module);
    symbol->body = after;
    func_free(before);
    return true;
}

static void take_step(CheckerPair *pair, Random *random)
{
    Module *m = read_or_abort(&pair->source);
    StepChoice choice = {pair, random};
    pipeline_run(m, &(PipelineOptions){MAX_LEVEL, .on_change = consider_step, .user = &choice},
                 NULL);
    module_free(m);
}

static void drop_lifetime_markers(Text *text)
{
    if (!strstr(text->bytes, "@llvm.lifetime."))
        return;
    Module *m = read_or_abort(text);
    EACH_SYMBOL (id, m) {
        Func *f = module_symbol(m, id)->body;
        for (Value v = 1; f && v < f->insts.count; v++)
            if (value_op(f, v) == OP_LIFETIME_START || value_op(f, v) == OP_LIFETIME_END)
                inst_delete(f, v);
    }
    print_over(text, m);
    module_free(m);
}

/* Prints the module with `kept` called @src, and without `dropped`. */
static void print_side(Text *out, const Module *parent, SymbolId kept, SymbolId dropped)
{
    Module *m = module_clone(parent);
    module_delete(m, dropped);
    if (!module_find(m, "src"))
        module_rename(m, kept, "src");
    print_module(out, m);
    module_free(m);
}

static ValidateOptions some_options(Random *random)
{
    if (random_percent(random, WITH_Z3))
        return (ValidateOptions){Z3_SECONDS, .solver.z3_alone = random_percent(random, Z3_ALONE)};
    return (ValidateOptions){PROOF_SECONDS, .lockstep_only = random_percent(random, LOCKSTEP_ONLY),
                             .solver.without_z3 = true};
}

CheckerPair pair_make(Random *random, const Module *parent)
{
    CheckerPair pair = {.options = some_options(random)};
    SymbolId source = parent ? module_find(parent, "src") : NO_SYMBOL;
    SymbolId target = parent ? module_find(parent, "tgt") : NO_SYMBOL;
    if (source && target) {
        print_side(&pair.source, parent, source, target);
        print_side(&pair.target, parent, target, source);
    } else {
        Module *m = parent ? module_clone(parent) : generated_parent(random);
        print_module(&pair.source, m);
        if (!module_find(m, "spare"))
            text_add(&pair.source, "@spare = global [2 x i64] zeroinitializer\n");
        module_free(m);
        mutate(&pair.source, random, random_below(random, MOST_SHARED_MUTATIONS));
        text_add(&pair.target, pair.source.bytes);
        if (random_percent(random, OPTIMIZED))
            take_step(&pair, random);
        if (random_percent(random, WITHOUT_MARKERS))
            drop_lifetime_markers(&pair.target);
        /* After the step, which our optimizer would not take in such a module. */
        if (random_percent(random, OTHER_POINTERS))
            mutate_pointers(&pair.source, &pair.target, random);
    }
    Text *spoiled = random_percent(random, OF_TARGET) ? &pair.target : &pair.source;
    mutate(spoiled, random, 1 + random_percent(random, 25));
    return pair;
}

void pair_free(CheckerPair *pair)
{
    text_free(&pair->source);
    text_free(&pair->target);
}

CrossCheck pair_check(const CheckerPair *pair)
{
    Module *source = read_or_abort(&pair->source), *target = read_or_abort(&pair->target);
    Arena arena = {0};
    IdList order = symbols_bottom_up(source, true, &arena);
    CrossCheck check = {.validation = {PROOF_PROVED}};
    for (uint32_t i = 0; i < order.count && check.validation.verdict == PROOF_PROVED; i++) {
        const Symbol *before = module_symbol(source, order.items[i]);
        SymbolId after = module_find(target, before->name);
        if (!before->body || !after || !module_symbol(target, after)->body)
            continue;
        uint32_t agreed = check.agreed;
        validation_free(&check.validation);
        check = cross_check(before->body, module_symbol(target, after)->body, &pair->options);
        check.agreed += agreed;
    }
    arena_free(&arena);
    module_free(source);
    module_free(target);
    return check;
}
