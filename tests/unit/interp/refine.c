/* Pairs of functions that must be convicted, and near misses that must not. */
#include "reference-interp/refinement/refine.h"
#include "tests/unit/test.h"

typedef struct Pair {
    RunVerdict verdict;
    const char *signature; /* with @ for the name */
    const char *source;
    const char *target;
} Pair;

static const char prelude[] =
    "@g = global i8 0\n@h = global i8 0\n"
    "@a = constant [2 x i8] c\"a\\00\"\n@c = constant [2 x i8] c\"c\\00\"\n"
    "@line = constant [3 x i8] c\"a\\0A\\00\"\n"
    "declare void @use(i8)\ndeclare void @touch(ptr)\ndeclare i8 @next()\n"
    "declare i8 @pure(i8) memory(none) willreturn nounwind\n"
    "declare void @fill(ptr) memory(argmem: write) willreturn nounwind\n"
    "declare i32 @printf(ptr, ...)\ndeclare i32 @puts(ptr)\ndeclare i32 @strcmp(ptr, ptr)\n"
    "declare double @sqrt(double)\ndeclare ptr @__errno_location()\n"
    "declare double @sin(double)\ndeclare void @llvm.experimental.guard(i1, ...)\n";

static Module *module_with(const char *signature, const char *body)
{
    Text text = {0};
    const char *name = strchr(signature, '@') + 1;
    text_format(&text, "%sdefine %.*sf%s {\n%s\n}\n", prelude, (int)(name - signature), signature,
                name, body);
    Module *m = read_or_fail(text.bytes);
    text_free(&text);
    return m;
}

static Subject subject_of(const Module *m)
{
    return (Subject){interp_new(m, &(InterpOptions){.fuel = 2000}), module_find(m, "f")};
}

static void check_pairs(const Pair *pairs, size_t count)
{
    Search search = {0};
    for (const Pair *pair = pairs; pair < pairs + count; pair++) {
        Module *from = module_with(pair->signature, pair->source);
        Module *to = module_with(pair->signature, pair->target);
        Subject source = subject_of(from), target = subject_of(to);
        RunVerdict verdict =
            refine_search(source, target, (SearchOptions){.refine.early_exits = true}, &search);
        if (verdict != pair->verdict)
            fail_msg("%s\n=>\n%s\nverdict %d, not %d: %s", pair->source, pair->target, verdict,
                     pair->verdict, text_string(&search.comparison.detail));
        interp_free(source.interp);
        interp_free(target.interp);
        module_free(from);
        module_free(to);
    }
    search_free(&search);
}

#define CHECK_PAIRS(pairs) check_pairs(pairs, COUNT_OF(pairs))

TEST(values_and_poison)
{
    static const Pair pairs[] = {
        {RUN_AGREE, "i8 @(i8 %x)", "%r = add nsw i8 %x, 1  ret i8 %r",
         "%r = add i8 %x, 1  ret i8 %r"},
        {RUN_MISMATCH, "i8 @(i8 %x)", "%r = add i8 %x, 1  ret i8 %r",
         "%r = add nsw i8 %x, 1  ret i8 %r"},
        {RUN_MISMATCH, "i1 @(i1 %a, i1 %b)", "%r = select i1 %a, i1 %b, i1 false  ret i1 %r",
         "%r = and i1 %a, %b  ret i1 %r"},
        {RUN_MISMATCH, "i1 @(i64 %x)", "%r = icmp ult i64 %x, 123456789  ret i1 %r",
         "%r = icmp ule i64 %x, 123456789  ret i1 %r"},
        {RUN_MISMATCH, "i8 @(i8 %x)", "ret i8 0", "%r = udiv i8 0, %x  ret i8 0"},
        {RUN_SOURCE_UNDEFINED, "i8 @()", "unreachable", "ret i8 1"},
        {RUN_MISMATCH, "double @(double %x)", "%r = fadd double %x, 0.0  ret double %r",
         "ret double %x"},
    };
    CHECK_PAIRS(pairs);
}

#define ROOT(callee, attributes) \
    "%r = call double @" callee "(double %x) " attributes " ret double %r"
#define SET_ERRNO "%p = call ptr @__errno_location()  store i32 22, ptr %p  "

TEST(errno_is_part_of_the_outcome)
{
    static const Pair pairs[] = {
        {RUN_MISMATCH, "double @(double %x)", ROOT("sqrt", ""), ROOT("llvm.sqrt.f64", "")},
        {RUN_MISMATCH, "double @(double %x)", ROOT("llvm.sqrt.f64", ""), ROOT("sqrt", "")},
        {RUN_AGREE, "double @(double %x)", ROOT("sqrt", "memory(none)"), ROOT("llvm.sqrt.f64", "")},
        {RUN_AGREE, "double @(double %x)", ROOT("sqrt", "memory(none)"), ROOT("sqrt", "")},
        {RUN_MISMATCH, "void @()", SET_ERRNO "ret void", "ret void"},
        {RUN_AGREE, "void @() memory(errnomem: write)", SET_ERRNO "ret void", SET_ERRNO "ret void"},
        {RUN_SOURCE_UNDEFINED, "void @() memory(write, errnomem: none)", SET_ERRNO "ret void",
         "ret void"},
    };
    CHECK_PAIRS(pairs);
}

#define FREEZE(t) "%r = freeze " t " poison  "

TEST(choices)
{
    static const Pair pairs[] = {
        {RUN_AGREE, "i8 @()", "ret i8 undef", "ret i8 3"},
        {RUN_MISMATCH, "i8 @()", "ret i8 undef", "ret i8 poison"},
        {RUN_AGREE, "i64 @()", FREEZE("i64") "ret i64 %r", "ret i64 77777"},
        {RUN_MISMATCH, "i64 @(i64 %x)", "%r = freeze i64 %x  ret i64 %r", "ret i64 %x"},
        {RUN_MISMATCH, "i64 @()", FREEZE("i64") "%e = shl i64 %r, 1  ret i64 %e", "ret i64 1"},
        {RUN_MISMATCH, "i8 @()", FREEZE("i8") "%e = mul i8 %r, %r  ret i8 %e", "ret i8 2"},
        {RUN_AGREE, "i8 @()", FREEZE("i8") "%e = mul i8 %r, %r  ret i8 %e", "ret i8 49"},
        {RUN_INCONCLUSIVE, "i64 @()", FREEZE("i64") "%e = mul i64 %r, %r  ret i64 %e",
         "ret i64 49"},
        {RUN_MISMATCH, "i8 @()", "ret i8 0", FREEZE("i8") "ret i8 %r"},
        {RUN_AGREE, "double @()", "%r = fdiv double 0.0, 0.0  ret double %r",
         "ret double 0x7FF8000000000000"},
        {RUN_MISMATCH, "double @()", "%r = fdiv double 0.0, 0.0  ret double %r", "ret double 1.0"},
        {RUN_AGREE, "double @()", "%r = fadd nsz double -0.0, 0.0  ret double %r",
         "ret double -0.0"},
        {RUN_INCONCLUSIVE, "double @()", "%r = fdiv arcp double 1.0, 3.0  ret double %r",
         "ret double 0x3FD5555555555556"},
        {RUN_INCONCLUSIVE, "double @()", "%r = call double @sin(double 1.0)  ret double %r",
         "ret double 0x3FEAED548F090CEF"},
    };
    CHECK_PAIRS(pairs);
}

TEST(memory_and_addresses)
{
    static const Pair pairs[] = {
        {RUN_MISMATCH, "void @()", "store i8 1, ptr @g  ret void", "ret void"},
        {RUN_MISMATCH, "void @()", "ret void", "store i8 1, ptr @g  ret void"},
        {RUN_MISMATCH, "i8 @(ptr %p, ptr %q)",
         "store i8 1, ptr %p  store i8 2, ptr %q  %v = load i8, ptr %p  ret i8 %v",
         "store i8 1, ptr %p  store i8 2, ptr %q  ret i8 1"},
        {RUN_AGREE, "i8 @(ptr noalias %p, ptr %q)",
         "store i8 1, ptr %p  store i8 2, ptr %q  %v = load i8, ptr %p  ret i8 %v",
         "store i8 1, ptr %p  store i8 2, ptr %q  ret i8 1"},
        {RUN_MISMATCH, "ptr @()", "ret ptr @g", "ret ptr @h"},
        {RUN_AGREE, "void @()",
         "%x = alloca i8  %y = alloca i8  call void @touch(ptr %y)  ret void",
         "%y = alloca i8  call void @touch(ptr %y)  ret void"},
        {RUN_INCONCLUSIVE, "i1 @()",
         "%x = alloca i8  %y = alloca i8  %r = icmp ult ptr %x, %y  ret i1 %r", "ret i1 false"},
        {RUN_INCONCLUSIVE, "i64 @()", "%x = alloca i8  %r = ptrtoint ptr %x to i64  ret i64 %r",
         "ret i64 4096"},
        {RUN_MISMATCH, "void @()", "%v = load volatile i8, ptr @g  ret void", "ret void"},
    };
    CHECK_PAIRS(pairs);
}

TEST(calls)
{
    static const Pair pairs[] = {
        {RUN_MISMATCH, "void @()", "call void @use(i8 1)  call void @use(i8 2)  ret void",
         "call void @use(i8 2)  call void @use(i8 1)  ret void"},
        {RUN_MISMATCH, "i8 @()", "%x = call i8 @next()  %y = call i8 @next()  ret i8 %y",
         "%x = call i8 @next()  %y = call i8 @next()  ret i8 %x"},
        {RUN_AGREE, "i8 @(i8 %x)",
         "%y = call i8 @pure(i8 %x)  %z = call i8 @pure(i8 %x)  ret i8 %z",
         "%y = call i8 @pure(i8 %x)  ret i8 %y"},
        {RUN_MISMATCH, "void @()",
         "store i8 1, ptr @g  call void @use(i8 0)  store i8 2, ptr @g  ret void",
         "call void @use(i8 0)  store i8 2, ptr @g  ret void"},
        {RUN_MISMATCH, "i8 @()",
         "%p = alloca i8  store i8 1, ptr %p  call void @touch(ptr %p)  %v = load i8, ptr %p  ret "
         "i8 %v",
         "%p = alloca i8  store i8 1, ptr %p  call void @touch(ptr %p)  ret i8 1"},
        {RUN_MISMATCH, "i8 @(i8 %x)", "call void @use(i8 0)  %r = udiv i8 1, %x  ret i8 %r",
         "%r = udiv i8 1, %x  call void @use(i8 0)  ret i8 %r"},
        {RUN_AGREE, "void @()",
         FREEZE(
             "i1") "br i1 %r, label %a, label %b\na: call void @use(i8 0)  ret void\nb: ret void",
         "call void @use(i8 0)  ret void"},
        {RUN_INCONCLUSIVE, "void @()", "%p = alloca i8  call void @fill(ptr %p)  ret void",
         "ret void"},
        {RUN_AGREE, "void @()", "%n = call i32 (ptr, ...) @printf(ptr @line)  ret void",
         "%n = call i32 @puts(ptr @a)  ret void"},
        {RUN_MISMATCH, "void @()", "%n = call i32 (ptr, ...) @printf(ptr @line)  ret void",
         "%n = call i32 @puts(ptr @c)  ret void"},
        {RUN_INCONCLUSIVE, "i32 @()", "%n = call i32 @strcmp(ptr @a, ptr @c)  ret i32 %n",
         "ret i32 -1"},
    };
    CHECK_PAIRS(pairs);
}

#define GUARD(condition, value) \
    "call void (i1, ...) @llvm.experimental.guard(i1 " condition ") [\"deopt\"(i8 " value \
    ")]  ret void"
#define SPIN "br label %a\na: br label %a"

TEST(termination_and_guards)
{
    static const Pair pairs[] = {
        {RUN_MISMATCH, "void @()", SPIN, "ret void"},
        {RUN_MISMATCH, "void @()", "ret void", SPIN},
        {RUN_SOURCE_UNDEFINED, "void @() mustprogress", SPIN, "ret void"},
        {RUN_AGREE, "void @(i1 %c)", GUARD("%c", "1"), GUARD("false", "1")},
        {RUN_MISMATCH, "void @(i1 %c)", GUARD("%c", "1"), GUARD("%c", "2")},
        {RUN_MISMATCH, "void @(i1 %c)", GUARD("%c", "1"), "ret void"},
    };
    CHECK_PAIRS(pairs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_and_poison),
        cmocka_unit_test(errno_is_part_of_the_outcome),
        cmocka_unit_test(choices),
        cmocka_unit_test(memory_and_addresses),
        cmocka_unit_test(calls),
        cmocka_unit_test(termination_and_guards),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
