/* No false proof. Takes loops that one of our passes changed and that are proved, damages the
 * target, and asks for a proof with the interpreter's own search switched off. Whatever is still
 * proved must be beyond the interpreter to tell apart. MUTANT_PAIRS says how many pairs to take. */
#include "tests/unit/test.h"

#include "fuzz/generate/generate.h"
#include "host/clock.h"
#include "optimizer/analysis/loops.h"
#include "optimizer/ir/builder.h"
#include "optimizer/ir/verify.h"
#include "optimizer/passes/pipeline.h"
#include "smt/validation/tester.h"

#include <stdio.h>

enum { QUICK_PAIRS = 24, LATE_ITERATION = 1 << 20, GENERATED_SIZE = 40, PAIRS_PER_MODULE = 5 };

#define PAIR_SECONDS 0.4
#define MUTANT_SECONDS 0.15
#define SEARCH_SECONDS 0.3

typedef enum Damage {
    BOUND,
    STEP,
    START,
    FLAG,
    STORE,
    EXIT,
    LATE,
    WRAP,
    ENDLESS,
    DAMAGE_COUNT
} Damage;

typedef struct Campaign {
    Random random;
    uint32_t pairs;
    uint32_t module_pairs;
    uint32_t mutants[DAMAGE_COUNT];
    uint32_t proved;
    uint32_t refuted;
} Campaign;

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
    Module *m = read_or_fail(text.bytes);
    text_free(&text);
    return m;
}

/* Damage */

static void add_to_operand(Func *f, Value v, uint32_t index, Value before, Value amount)
{
    Builder b = builder_before(f, before);
    operand_set(f, v, index, build_binary(&b, OP_ADD, 0, operand(f, v, index), amount));
}

static bool damage_phi(Func *f, const Loops *loops, Value phi, Damage damage)
{
    Block header = value_block(f, phi);
    Type type = value_type(f, phi);
    for (uint32_t i = 0; type_is_int(type_scalar(f->module, type)) && i < operand_count(f, phi);
         i++) {
        Block from = block_pred(f, header, i);
        if (loop_contains(loops, loops->innermost[header], from) == (damage == START))
            continue;
        Value last = block_terminator(f, from), amount = const_int(f, type, 1);
        if (damage == LATE || damage == WRAP) {
            if (type != TYPE_I32 && type != TYPE_I64)
                return false;
            Builder b = builder_before(f, last);
            Value when = const_int(f, type, damage == LATE ? LATE_ITERATION : INT32_MAX);
            amount = build_cast(&b, OP_ZEXT, type, build_compare(&b, PRED_EQ, phi, when));
        }
        add_to_operand(f, phi, i, last, amount);
        return true;
    }
    return false;
}

static uint8_t other_predicate(uint32_t predicate, Random *random)
{
    return (uint8_t)(PRED_EQ + (predicate - PRED_EQ + 1 + random_below(random, 9)) % 10);
}

static bool damage_exit(Func *f, const Loops *loops, Value branch, Damage damage, Random *random)
{
    Block b = value_block(f, branch);
    bool stays = loop_contains(loops, loops->innermost[b], block_succ(f, b, 0));
    Value test = operand(f, branch, 0);
    if (stays == loop_contains(loops, loops->innermost[b], block_succ(f, b, 1)))
        return false;
    if (damage == ENDLESS) {
        operand_set(f, branch, 0, const_int(f, TYPE_I1, stays));
        return true;
    }
    Type type = value_op(f, test) == OP_ICMP ? value_type(f, operand(f, test, 1)) : TYPE_VOID;
    if (type_is_int(type) && damage == BOUND)
        add_to_operand(f, test, 1, test, const_int(f, type, random_percent(random, 50) ? 1 : -1));
    else if (type_is_int(type))
        inst_at(f, test)->predicate = other_predicate(inst_at(f, test)->predicate, random);
    return type_is_int(type);
}

static bool damage_inst(Func *f, const Loops *loops, Value v, Damage damage, Random *random)
{
    Op op = value_op(f, v);
    Flags missing = op_table[op].flags & FLAG_POISONING & ~inst_at(f, v)->flags;
    switch (damage) {
    case FLAG:
        inst_at(f, v)->flags |= missing & (0 - missing);
        return missing && op != OP_PHI && op != OP_SELECT;
    case STORE:
        if (op == OP_STORE)
            inst_delete(f, v);
        return op == OP_STORE;
    case BOUND:
    case EXIT:
    case ENDLESS: return op == OP_BRANCH && damage_exit(f, loops, v, damage, random);
    default:
        return op == OP_PHI &&
               loops->items[loops->innermost[value_block(f, v)]].header == value_block(f, v) &&
               damage_phi(f, loops, v, damage);
    }
}

static IdList instructions_in_loops(const Func *f, const Loops *loops, Arena *arena)
{
    IdList list = {0};
    EACH_BLOCK (b, f)
        EACH_INST (v, f, b)
            if (loops->innermost[b])
                ARENA_PUSH(arena, &list, v);
    return list;
}

static bool mutate(Func *f, Damage damage, Random *random)
{
    Arena arena = {0};
    const Loops *loops = loops_compute(f, dom_compute(f, &arena), &arena);
    IdList places = instructions_in_loops(f, loops, &arena);
    bool is_done = false;
    for (uint32_t i = 0, first = random_below(random, places.count); i < places.count && !is_done;
         i++) {
        Value v = places.items[(first + i) % places.count];
        Flags flags = inst_at(f, v)->flags;
        is_done = damage_inst(f, loops, v, damage, random);
        if (!is_done)
            inst_at(f, v)->flags = flags;
    }
    arena_free(&arena);
    Diagnostic error;
    return is_done && verify_func(f, &error);
}

/* The campaign */

static bool has_loop(const Func *f)
{
    Arena arena = {0};
    bool found = loops_compute(f, dom_compute(f, &arena), &arena)->count > 1;
    arena_free(&arena);
    return found;
}

static ProofVerdict prove(const Func *source, const Func *target, double seconds)
{
    Validation validation =
        validate_pair(source, target, &(ValidateOptions){seconds, .skip_testing = true});
    validation_free(&validation);
    return validation.verdict;
}

static void expect_no_difference(const Func *source, const Func *target)
{
    Validation found = {PROOF_UNKNOWN};
    ValidateOptions options = {0};
    Tester tester = tester_new(source, target, &options, &found);
    if (tester_quick_search(&tester) || tester_search(&tester, thread_seconds() + SEARCH_SECONDS)) {
        print_func(&found.detail, source);
        print_func(&found.detail, target);
        fputs(found.detail.bytes, stderr);
        fail_msg("a false proof");
    }
    tester_free(&tester);
}

static bool try_mutant(Campaign *c, const PassChange *change, Damage damage)
{
    Module *copy = module_clone(change->after->module);
    Func *mutant = module_symbol(copy, change->after->symbol)->body;
    bool is_made = mutate(mutant, damage, &c->random);
    if (is_made) {
        ProofVerdict verdict = prove(change->before, mutant, MUTANT_SECONDS);
        c->mutants[damage]++;
        c->proved += verdict == PROOF_PROVED;
        c->refuted += verdict == PROOF_REFUTED;
        if (verdict == PROOF_PROVED)
            expect_no_difference(change->before, mutant);
    }
    module_free(copy);
    return is_made;
}

static bool take_pair(void *user, const PassChange *change)
{
    Campaign *c = user;
    bool is_taken = change->pass >= PASS_ROTATE || random_percent(&c->random, 30);
    if (!is_taken || change->whole_module || !has_loop(change->after))
        return true;
    ProofVerdict verdict = prove(change->before, change->after, PAIR_SECONDS);
    assert_int_not_equal(verdict, PROOF_REFUTED);
    for (uint32_t i = 0; verdict == PROOF_PROVED && i < DAMAGE_COUNT; i++)
        if (try_mutant(c, change, (c->pairs + i) % DAMAGE_COUNT)) {
            c->pairs++;
            break;
        }
    return ++c->module_pairs < PAIRS_PER_MODULE;
}

TEST(no_mutant_that_differs_is_proved)
{
    static const char *const names[DAMAGE_COUNT] = {
        "bound", "step", "start", "flag", "store", "exit", "late", "wrap-around", "endless"};
    const char *asked = getenv("MUTANT_PAIRS");
    uint64_t wanted = asked ? strtoull(asked, NULL, 10) : QUICK_PAIRS;
    Campaign c = {{1}};
    for (uint64_t seed = 1; c.pairs < wanted; seed++) {
        assert_true(seed < 20 * wanted);
        Module *m = seed % 4 ? counted_loop(&c.random)
                             : generate_module(&(GenerateOptions){seed, .size = GENERATED_SIZE});
        c.module_pairs = 0;
        pipeline_run(m, &(PipelineOptions){MAX_LEVEL, .on_change = take_pair, .user = &c}, NULL);
        module_free(m);
    }
    printf("%u mutants of proved pairs, %u refuted, %u proved and alike in the interpreter;",
           c.pairs, c.refuted, c.proved);
    for (Damage damage = 0; damage < DAMAGE_COUNT; damage++)
        printf(" %s %u", names[damage], c.mutants[damage]);
    putchar('\n');
    assert_true(c.refuted > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_mutant_that_differs_is_proved)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
