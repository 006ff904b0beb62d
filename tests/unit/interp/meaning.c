/* Each case is a function with no parameters, and what the description of its run must contain. */
#include "reference-interp/machine/interp.h"
#include "tests/unit/test.h"

typedef struct Case {
    const char *source;
    const char *expected;
} Case;

#define F(type, body) "define " type " @f() {\n" body "\n}\n"
#define UNDEFINED "undefined behaviour"
#define HEAP "declare ptr @malloc(i64)\ndeclare void @free(ptr)\n"

static void check_cases(const Case *cases, size_t count, InterpOptions options)
{
    options.fuel = 10000;
    for (size_t i = 0; i < count; i++) {
        Module *m = read_or_fail(cases[i].source);
        Interp *interp = interp_new(m, &options);
        Outcome outcome = {0};
        Text text = {0};
        /* A second run must not see what the first left behind. */
        for (int run = 0; run < 2; run++) {
            interp_run(interp, module_find(m, "f"), &(RunInput){0}, &outcome);
            text_truncate(&text, 0);
            outcome_describe(&text, &outcome);
            if (!strstr(text.bytes, cases[i].expected))
                fail_msg("%s\nexpected: %s\nactual: %s", cases[i].source, cases[i].expected,
                         text.bytes);
        }
        text_free(&text);
        outcome_free(&outcome);
        interp_free(interp);
        module_free(m);
    }
}

#define CHECK_CASES(cases) check_cases(cases, COUNT_OF(cases), (InterpOptions){0})

TEST(poison_arises_and_spreads_by_lane_and_byte)
{
    static const Case cases[] = {
        {F("i8", "%a = add nsw i8 127, 1  ret i8 %a"), "returns i8 poison"},
        {F("i8", "%a = add nuw i8 127, 1  ret i8 %a"), "returns i8 -128"},
        {F("i8", "%a = shl i8 1, 8  ret i8 %a"), "returns i8 poison"},
        {F("i8", "%a = and i8 poison, 0  ret i8 %a"), "returns i8 poison"},
        {F("i8", "%a = select i1 true, i8 1, i8 poison  ret i8 %a"), "returns i8 1"},
        {F("i130", "%a = mul nuw i130 -1, 2  ret i130 %a"), "returns i130 poison"},
        {F("<2 x i8>", "%a = lshr exact <2 x i8> <i8 2, i8 3>, <i8 1, i8 1>  ret <2 x i8> %a"),
         "<i8 1, i8 poison>"},
        {F("<2 x i8>", "%p = alloca i16  store i16 258, ptr %p  store i8 poison, ptr %p\n"
                       "%v = load <2 x i8>, ptr %p  ret <2 x i8> %v"),
         "<i8 poison, i8 1>"},
        {F("float", "%a = fdiv ninf float 1.0, 0.0  ret float %a"), "returns float poison"},
        {F("i8", "%a = fptosi float 128.0 to i8  ret i8 %a"), "returns i8 poison"},
        {F("i8", "%a = freeze i8 poison  ret i8 %a"), "returns i8 0"},
    };
    CHECK_CASES(cases);
}

TEST(undef_is_tracked_by_bit)
{
    static const Case cases[] = {
        {F("i8", "%p = alloca i8  %v = load i8, ptr %p  %a = and i8 %v, 15  %b = or i8 %a, 65  ret "
                 "i8 %b"),
         "i8 0b0100???1"},
        {F("i8", "%a = shl i8 undef, 4  %b = and i8 %a, 15  ret i8 %b"), "returns i8 0"},
        {F("void", "br i1 undef, label %a, label %a\na: ret void"), "branch on undef"},
        {F("noundef i8", "ret i8 undef"), "is noundef but is undef"},
    };
    CHECK_CASES(cases);
}

TEST(undefined_behaviour_stops_the_run_with_line_and_reason)
{
    static const Case cases[] = {
        {F("i8", "\n%a = udiv i8 1, 0  ret i8 %a"), UNDEFINED " at line 3 in @f"},
        {F("i8", "%a = srem i8 -128, -1  ret i8 %a"), UNDEFINED},
        {F("i8", "%a = udiv i8 1, poison  ret i8 %a"), "division by poison"},
        {F("void", "br i1 poison, label %a, label %a\na: ret void"), "branch on poison"},
        {F("void", "unreachable"), "reached unreachable"},
        {F("void", "store i8 0, ptr null  ret void"), "a null pointer"},
        {F("i32", "%p = alloca i16  %v = load i32, ptr %p, align 1  ret i32 %v"), "out of bounds"},
        {F("void", "%p = alloca i64, align 8  %q = getelementptr i8, ptr %p, i64 1\n"
                   "store i32 0, ptr %q, align 4  ret void"),
         "misaligned write"},
        {"@c = constant i8 1\n" F("void", "store i8 0, ptr @c  ret void"), "constant memory"},
        {"define ptr @g() { %p = alloca i8  ret ptr %p }\n" F(
             "void", "%p = call ptr @g()  store i8 0, ptr %p  ret void"),
         "is gone"},
        {HEAP F("i8", "%p = call ptr @malloc(i64 1)  call void @free(ptr %p)\n%v = load i8, ptr %p "
                      " ret i8 %v"),
         "freed memory"},
        {HEAP F("void", "%p = call ptr @malloc(i64 1)  call void @free(ptr %p)\ncall void "
                        "@free(ptr %p)  ret void"),
         "already free"},
        {"@s = constant [2 x i8] c\"ab\"\ndeclare i64 @strlen(ptr)\n" F(
             "i64", "%n = call i64 @strlen(ptr @s)  ret i64 %n"),
         "out of bounds"},
    };
    CHECK_CASES(cases);
}

#define DISTANCE \
    "%a = alloca i8  %b = alloca i8  store i8 7, ptr %b\n" \
    "%x = ptrtoint ptr %a to i64  %y = ptrtoint ptr %b to i64  %d = sub i64 %y, %x\n"

TEST(pointers_keep_their_objects)
{
    static const Case cases[] = {
        {F("i8", DISTANCE "%p = getelementptr i8, ptr %a, i64 %d  %v = load i8, ptr %p  ret i8 %v"),
         "out of bounds"},
        {F("i8",
           DISTANCE "%p = getelementptr i8, ptr %a, i64 %d  %s = alloca ptr  store ptr %p, ptr %s\n"
                    "%q = load ptr, ptr %s  %v = load i8, ptr %q  ret i8 %v"),
         "out of bounds"},
        {F("i8", DISTANCE "%p = inttoptr i64 %y to ptr  %v = load i8, ptr %p  ret i8 %v"),
         "returns i8 7"},
        {F("ptr", "%a = alloca i8  %p = getelementptr inbounds i8, ptr %a, i64 2  ret ptr %p"),
         "returns ptr poison"},
    };
    CHECK_CASES(cases);
}

#define CALLER F("void", "%p = alloca i8  call void @g(ptr %p, ptr %p)  ret void")

TEST(attributes_are_promises)
{
    static const Case cases[] = {
        {"define void @g(ptr noalias %p, ptr %q) { store i8 0, ptr %p  %v = load i8, ptr %q  ret "
         "void }\n" CALLER,
         "noalias"},
        {"define void @g(ptr noalias %p, ptr %q) { %u = load i8, ptr %p  %v = load i8, ptr %q  ret "
         "void }\n" CALLER,
         "returns void"},
        {"define void @g(ptr readonly %p, ptr %q) { store i8 0, ptr %p  ret void }\n" CALLER,
         "readonly"},
        {"define void @g(ptr %p, ptr %q) memory(read) { store i8 0, ptr %p  ret void }\n" CALLER,
         "memory attribute"},
        {"define void @g(ptr dereferenceable(2) %p, ptr %q) { ret void }\n" CALLER,
         "not dereferenceable"},
        {F("range(i8 0, 4) i8", "ret i8 4"), "returns i8 poison"},
    };
    CHECK_CASES(cases);
}

#define SPIN "br label %a\na: br label %a"

TEST(runs_end_in_every_way)
{
    static const Case cases[] = {
        {F("void", SPIN), "never ends"},
        {"define void @f() mustprogress {" SPIN "}", UNDEFINED},
        {F("void",
           "e: br label %a\na: %i = phi i64 [0, %e], [%n, %a]  %n = add i64 %i, 1  br label %a"),
         "out of fuel"},
        {"declare void @exit(i32)\n" F("void", "call void @exit(i32 3)  unreachable"),
         "exits with 3"},
        {"declare void @abort()\n" F("void", "call void @abort()  unreachable"), "aborts"},
        {"declare i32 @getchar()\n" F("i32", "%c = call i32 @getchar()  ret i32 %c"),
         "unsupported"},
        {"@g = global i8 1\n" F("i8", "%v = load i8, ptr @g  store i8 2, ptr @g  ret i8 %v"),
         "returns i8 1"},
        {"declare void @llvm.experimental.guard(i1, ...)\n" F(
             "void",
             "call void (i1, ...) @llvm.experimental.guard(i1 false) [\"deopt\"(i8 5)]  ret void"),
         "with i8 5"},
    };
    CHECK_CASES(cases);
}

#define RANGED_LOAD \
    "@g = global i8 9\n" F("i8", "%v = load i8, ptr @g, !range !0  ret i8 %v") "!0 = !{i8 0, i8 " \
                                                                               "2}"
#define UNDEF_LANE \
    F("<1 x i8>", \
      "%v = shufflevector <1 x i8> <i8 1>, <1 x i8> <i8 2>, <1 x i32> undef\nret <1 x i8> %v")

TEST(llvm_14_has_its_own_meaning)
{
    static const Case today[] = {{RANGED_LOAD, "returns i8 poison"},
                                 {UNDEF_LANE, "returns i8 poison"}};
    static const Case then[] = {{RANGED_LOAD, UNDEFINED}, {UNDEF_LANE, "returns i8 undef"}};
    CHECK_CASES(today);
    check_cases(then, COUNT_OF(then), (InterpOptions){.llvm_version = 14});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(poison_arises_and_spreads_by_lane_and_byte),
        cmocka_unit_test(undef_is_tracked_by_bit),
        cmocka_unit_test(undefined_behaviour_stops_the_run_with_line_and_reason),
        cmocka_unit_test(pointers_keep_their_objects),
        cmocka_unit_test(attributes_are_promises),
        cmocka_unit_test(runs_end_in_every_way),
        cmocka_unit_test(llvm_14_has_its_own_meaning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
