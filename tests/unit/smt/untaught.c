/* What the checker has not been taught gets no proof. The interpreter's search is off, so each
 * verdict is the prover's. */
#include "optimizer/ir/builder.h"
#include "smt/validation/validate.h"
#include "tests/unit/test.h"

/* The target differs in its code too, so that it is never simply the same function. */
static Module *pair_with(const char *attribute, const char *attachment)
{
    Text text = {0};
    text_format(&text,
                "define i8 @src(ptr %%p) {\n %%x = load i8, ptr %%p\n %%y = add i8 %%x, 0\n"
                " ret i8 %%y\n}\n"
                "define i8 @tgt(ptr %%p) %s {\n %%x = load i8, ptr %%p%s\n ret i8 %%x\n}\n",
                attribute, attachment);
    Module *m = read_or_fail(text.bytes);
    text_free(&text);
    return m;
}

/* With a `name`, there must be no proof, and that must be the reason. Frees `m`. */
static void expect_verdict(Module *m, const char *name)
{
    Validation result = validate_pair(func_named(m, "src"), func_named(m, "tgt"),
                                      &(ValidateOptions){.skip_testing = true});
    const char *detail = text_string(&result.detail);
    bool is_proved = result.verdict == PROOF_PROVED;
    if (name ? is_proved || !strstr(detail, name) : !is_proved)
        fail_msg("%s: %s: %s", name ? name : "a hint", proof_verdict_text(result.verdict), detail);
    validation_free(&result);
    module_free(m);
}

/* Operations that exist only inside the back ends stand for new rows of ops.def. */
TEST(new_operation)
{
    expect_verdict(pair_with("", ""), NULL);
    Module *m = pair_with("", "");
    Func *f = func_named(m, "src");
    Value sum = operand(f, block_terminator(f, ENTRY_BLOCK), 0);
    inst_at(f, sum)->op = OP_UMULH;
    expect_verdict(m, op_table[OP_UMULH].text);
}

/* Taken for `unreachable`, it would prove any target. */
TEST(new_terminator)
{
    Module *m = pair_with("", "");
    Func *f = func_named(m, "src");
    inst_at(f, block_terminator(f, ENTRY_BLOCK))->op = OP_SPLAT;
    expect_verdict(m, op_table[OP_SPLAT].text);
}

TEST(new_attribute)
{
    expect_verdict(pair_with("\"brand-new\"=\"1\"", ""), "brand-new");
    Module *m = pair_with("brand_new", "");
    assert_string_equal(module_symbol(m, module_find(m, "tgt"))->unsupported,
                        "the attribute brand_new");
    module_free(m);
}

TEST(new_metadata)
{
    expect_verdict(pair_with("", ", !brand.new !{}"), "brand.new");
}

/* The row alone decides whether a target may add it. */
TEST(every_kept_row)
{
    for (const AttrInfo *row = attr_table + 1; row < attr_table + ATTRIBUTE_KIND_COUNT; row++) {
        Text text = {0};
        if (row->support != SUPPORT_KEPT || row->syntax == SYNTAX_LOOP_PROPERTY ||
            row->syntax == SYNTAX_MODULE_FLAG)
            continue;
        bool is_attached = row->syntax == SYNTAX_METADATA;
        if (row->syntax == SYNTAX_WORD)
            text_format(&text, "%s%s", row->text, row->payload == PAYLOAD_TEXT ? "(1)" : "");
        else
            text_format(&text, is_attached ? ", !%s !{}" : "\"%s\"=\"true\"", row->text);
        expect_verdict(is_attached ? pair_with("", text.bytes) : pair_with(text.bytes, ""),
                       row->class & ATTR_CLASSES_MEANING ? row->text : NULL);
        text_free(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(new_operation),  cmocka_unit_test(new_terminator),
        cmocka_unit_test(new_attribute),  cmocka_unit_test(new_metadata),
        cmocka_unit_test(every_kept_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
