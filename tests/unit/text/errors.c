#include "tests/unit/test.h"

#include "optimizer/ir/text/print.h"

#define BODY(text) "define i32 @f(i32 %x, i1 %c, ptr %p) {\n" text "\n}\n"

static const struct {
    const char *source;
    uint32_t line;
    uint32_t column;
    const char *message;
} bad_inputs[] = {
    {"hello", 1, 1, "expected a definition or declaration, found 'hello'"},
    {"@s = constant [1 x i8] c\"a", 1, 25, "no closing quote"},
    {"define void @f() {\n  ret void\n", 1, 18, "never closed"},
    {"@g = global i8 0\n@g = global i8 1", 2, 1, "@g is defined twice"},
    {"%t = type { %t }", 1, 13, "contains itself"},
    {"@g = global %missing zeroinitializer", 1, 13, "type %missing is not defined"},
    {"@g = global [2 x i8] [i8 1]", 1, 27, "expected ','"},
    {"declare i3000 @g() #0\nattributes #0 = { !{} }", 2, 19, "expected an attribute"},
    {"declare i3000 @g() #0\nattributes #0 = { a( }", 2, 22, "expected an attribute"},
    {"declare i3000 @g() @h #0 = 1", 1, 26, "unexpected '='"},
    {"define i3000 @f() {\n  #x({) } }", 2, 7, "this ')' closes nothing"},
    {"@g = global float 0.1", 1, 19, "no float has exactly this value"},
    {"@g = global i8 0, align 3", 1, 25, "power of two"},
    {"target datalayout = \"e-i64:3\"", 1, 21, "invalid item 'i64:3'"},
    {BODY("  ret i32 %y"), 2, 11, "%y is not defined"},
    {BODY("  ret i64 %x"), 2, 11, "%x has type i32 but is used as i64"},
    {BODY("  %y = addd i32 %x, 1\n  ret i32 %y"), 2, 8, "expected an instruction, found 'addd'"},
    {BODY("  %y = and nsw i32 %x, 1\n  ret i32 %y"), 2, 12, "and does not take 'nsw'"},
    {BODY("  %x = add i32 1, 1\n  ret i32 %x"), 2, 3, "%x is defined twice"},
    {BODY("  %y = add i32 %x, 1"), 3, 1, "expected a branch or return"},
    {BODY("  %y = call i32 @g()\n  ret i32 %y"), 2, 17, "@g is not defined"},
    {BODY("  %y = add i32 %z, 1\n  %z = add i32 %x, 1\n  ret i32 %y"), 2, 0, "does not dominate"},
    {BODY("  %y = zext i32 %x to i8\n  ret i32 0"), 2, 0,
     "invalid operands or result type for zext"},
    {BODY("a:\n  br label %a"), 3, 0, "entry block"},
    {BODY("a:\n  br i1 %c, label %b, label %b\nb:\n  %y = phi i32 [0, %a], [1, %a]\n  ret i32 %y"),
     5, 25, "two values for one predecessor"},
    {BODY("  switch i32 %x, label %b [ i32 1, label %b  i32 1, label %b ]\nb:\n  ret i32 0"), 2, 0,
     "same case twice"},
    {"\xff\xfe"
     "d",
     0, 0, "UTF-16"},
};

TEST(a_string_cannot_hold_a_raw_nul)
{
    static const char source[] = "attributes #0 = { \"a\0b\" }";
    Diagnostic error;
    assert_null(read_module(source, sizeof source - 1, &error));
    assert_non_null(strstr(error.message, "NUL byte"));
}

TEST(bad_input_is_located_and_named)
{
    for (size_t i = 0; i < COUNT_OF(bad_inputs); i++) {
        Diagnostic error;
        const char *source = bad_inputs[i].source;
        assert_null(read_module(source, strlen(source), &error));
        if (error.line != bad_inputs[i].line || error.column != bad_inputs[i].column ||
            !strstr(error.message, bad_inputs[i].message))
            fail_msg("%s\ngave %u:%u: %s", source, error.line, error.column, error.message);
    }
}

static const struct {
    const char *source;
    const char *feature;
} refused_inputs[] = {
    {BODY("  fence syncscope(\"agent\") seq_cst\n  ret i32 0"), "synchronization scope"},
    {BODY("  callbr void asm \"\", \"\"() to label %on []\non:\n  ret i32 0"), "inline assembly"},
    {BODY("  %y = load ppc_fp128, ptr %p\n  ret i32 0"), "other float formats (ppc_fp128)"},
    {BODY("  %y = load <vscale x 4 x i32>, ptr %p\n  ret i32 0"), "scalable vectors"},
    {BODY("  %y = load ptr addrspace(1000), ptr %p\n  ret i32 0"), "address spaces"},
    {BODY("  %y = load i1025, ptr %p\n  ret i32 0"), "more than 1024 bits"},
    {BODY("  %y = load [99999999999 x {}], ptr %p\n  ret i32 0"), "aggregate values"},
    {BODY("  %y = call i32 @llvm.smul.fix.i32(i32 %x, i32 %x, i32 1)\n  ret i32 %y"),
     "llvm.smul.fix"},
    {"define void @f() personality ptr null {\n  cleanupret from none unwind to caller\n}\n",
     "funclets"},
    {"define void @f() {\n  call void @llvm.x86.sse2.clflush(ptr null)\n  ret void\n}\n",
     "llvm.x86.sse2.clflush"},
};

TEST(only_the_function_outside_the_subset_is_refused)
{
    for (size_t i = 0; i < COUNT_OF(refused_inputs); i++) {
        Text source = {0};
        text_format(&source, "%sdefine void @g() {\n  ret void\n}\n", refused_inputs[i].source);
        Module *m = read_or_fail(source.bytes);
        const Symbol *refused = module_symbol(m, module_find(m, "f"));
        assert_null(refused->body);
        assert_non_null(strstr(refused->unsupported, refused_inputs[i].feature));
        assert_non_null(func_named(m, "g"));
        module_free(m);
        text_free(&source);
    }
}

TEST(an_undeclared_intrinsic_in_refused_code_prints_the_same_twice)
{
    Module *m = read_or_fail("define i8 @f(ptr %p) {\n %x = va_arg ptr %p, i8\n"
                             " %y = call i8 @llvm.ctpop.i8(i8 %x)\n ret i8 %y\n}\n"
                             "define i8 @g(i8 %x) {\n %y = call i8 @llvm.umin.i8(i8 %x, i8 3)\n"
                             " %z = call i8 @llvm.ctpop.i8(i8 %y)\n ret i8 %z\n}\n");
    Text first = {0}, second = {0};
    print_module(&first, m);
    Module *again = read_or_fail(first.bytes);
    print_module(&second, again);
    assert_string_equal(first.bytes, second.bytes);
    text_free(&first);
    text_free(&second);
    module_free(again);
    module_free(m);
}

TEST(deep_nesting_is_refused_without_exhausting_the_stack)
{
    static const char *const openers[] = {"[1 x ", "{ ", "i64 add (i64 1, "};
    for (size_t i = 0; i < COUNT_OF(openers); i++) {
        Text source = {0};
        text_add(&source, "@g = global ");
        for (int depth = 0; depth < 100000; depth++)
            text_add(&source, openers[i]);
        for (int depth = 0; depth < 100000; depth++)
            text_add_char(&source, "]})"[i]);
        Diagnostic error;
        assert_null(read_module(source.bytes, source.length, &error));
        assert_non_null(strstr(error.message, "nested more than"));
        text_free(&source);
    }
}

static void assert_prints_alike(const char *clean, const char *saved)
{
    Text texts[2] = {0};
    for (int i = 0; i < 2; i++) {
        Module *m = read_or_fail(i ? saved : clean);
        print_module(&texts[i], m);
        module_free(m);
    }
    assert_string_equal(texts[0].bytes, texts[1].bytes);
    text_free(&texts[0]);
    text_free(&texts[1]);
}

TEST(files_as_people_save_them_read_alike)
{
    const char *clean = "define i8 @\"caf\\C3\\A9\"(i8 %x) {\n  ret i8 %x\n}\n";
    assert_prints_alike(
        clean,
        "\xef\xbb\xbf; na\xc3\xafve\r\ndefine\ti8 @\"caf\xc3\xa9\"(i8 %x) {\r\n\tret i8 %x\r\n}");
    assert_prints_alike(clean, "; old\rdefine i8 @caf\xc3\xa9(i8 %x) { /* } */ ret i8 %x } ; \"");
}

TEST(the_caret_stands_under_the_column)
{
    const char *source = "\xef\xbb\xbf; one\r\n\t%\xc3\xa9 = oops\r\n";
    Diagnostic error = {2, 8, "what"};
    Text text = {0};
    diagnostic_render(&text, &error, "a.ll", source, strlen(source));
    assert_string_equal(text.bytes, "a.ll:2:8: error: what\n\t%\xc3\xa9 = oops\n\t     ^\n");
    text_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_input_is_located_and_named),
        cmocka_unit_test(a_string_cannot_hold_a_raw_nul),
        cmocka_unit_test(only_the_function_outside_the_subset_is_refused),
        cmocka_unit_test(an_undeclared_intrinsic_in_refused_code_prints_the_same_twice),
        cmocka_unit_test(deep_nesting_is_refused_without_exhausting_the_stack),
        cmocka_unit_test(files_as_people_save_them_read_alike),
        cmocka_unit_test(the_caret_stands_under_the_column),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
