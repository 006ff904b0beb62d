#include "host/line_diff.h"

#include "optimizer/support/random.h"
#include "tests/unit/test.h"

enum { MOST_LINES = 12 };

static void random_lines(Random *random, Text *out)
{
    for (uint32_t count = random_below(random, MOST_LINES + 1); count--;)
        text_format(out, "%c\n", (char)('a' + random_below(random, 3)));
}

static uint32_t longest_common(const Text *a, const Text *b)
{
    uint32_t best[MOST_LINES + 1][MOST_LINES + 1] = {{0}};
    for (size_t i = 0; i < a->length / 2; i++)
        for (size_t j = 0; j < b->length / 2; j++)
            best[i + 1][j + 1] = a->bytes[2 * i] == b->bytes[2 * j]
                                     ? best[i][j] + 1
                                     : MAX(best[i][j + 1], best[i + 1][j]);
    return best[a->length / 2][b->length / 2];
}

/* Returns the number of common lines. */
static uint32_t check_holds_both(const char *before, const char *after)
{
    Arena arena = {0};
    LineDiff diff = line_diff(&arena, before, after);
    Text sides[2] = {{0}};
    uint32_t counts[2] = {0};
    for (uint32_t i = 0; i < diff.count; i++)
        for (int side = 0; side < 2; side++) {
            uint32_t number = side ? diff.items[i].after_number : diff.items[i].before_number;
            if (number) {
                assert_int_equal(number, ++counts[side]);
                text_format(&sides[side], "%s\n", diff.items[i].text);
            }
        }
    assert_string_equal(text_string(&sides[0]), before);
    assert_string_equal(text_string(&sides[1]), after);
    text_free(&sides[0]);
    text_free(&sides[1]);
    arena_free(&arena);
    return counts[0] + counts[1] - diff.count;
}

TEST(is_complete_and_shortest)
{
    Random random = {1};
    for (int i = 0; i < 2000; i++) {
        Text a = {0};
        Text b = {0};
        random_lines(&random, &a);
        random_lines(&random, &b);
        assert_int_equal(check_holds_both(text_string(&a), text_string(&b)),
                         longest_common(&a, &b));
        text_free(&a);
        text_free(&b);
    }
}

TEST(keeps_the_ends_of_listings_that_share_nothing_else)
{
    Text sides[2] = {{0}};
    for (int side = 0; side < 2; side++)
        for (int i = 0; i <= 3000; i++)
            text_format(&sides[side], "%d\n", i % 3000 ? 2 * i + side : 0);
    assert_int_equal(check_holds_both(sides[0].bytes, sides[1].bytes), 2);
    text_free(&sides[0]);
    text_free(&sides[1]);
}

TEST(marks_whole_words_and_escapes)
{
    Text html = {0};
    line_diff_html(&html, "<b>", "icmp slt <2 x i8>\n", "", "icmp sle <2 x i8>\n");
    assert_non_null(strstr(html.bytes, "icmp <del>slt</del> &#60;2"));
    assert_non_null(strstr(html.bytes, "icmp <ins>sle</ins> &#60;2"));
    assert_null(strstr(html.bytes, "<b>"));
    text_free(&html);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(is_complete_and_shortest),
        cmocka_unit_test(keeps_the_ends_of_listings_that_share_nothing_else),
        cmocka_unit_test(marks_whole_words_and_escapes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
