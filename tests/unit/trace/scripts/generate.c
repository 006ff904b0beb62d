/* Random scripts. Their loops mostly keep their types long enough to be traced, and then change
 * them: by overflow, by assignment at a chosen iteration, or through an array's elements. */
#include "tests/unit/trace/scripts/generate.h"

#include "optimizer/support/random.h"

enum { SCALARS = 4, ARRAYS = 2, ELEMENTS = 4 };

typedef struct Script {
    Text *out;
    Random random;
    uint32_t surprise; /* how often, in percent, a choice ignores what a name usually holds */
} Script;

#define PICK(script, words) text_add((script)->out, (words)[below(script, COUNT_OF(words))])

static uint32_t below(Script *s, uint32_t limit)
{
    return random_below(&s->random, limit);
}

static bool surprises(Script *s)
{
    return random_percent(&s->random, s->surprise);
}

static void odd_value(Script *s)
{
    static const char *const values[] = {"null",
                                         "true",
                                         "false",
                                         "0.5",
                                         "-3.0",
                                         "1e308",
                                         "(0 / 0)",
                                         "[]",
                                         "[1, 2]",
                                         "[2.5, 1, null]",
                                         "0",
                                         "-1",
                                         "9223372036854775807",
                                         "9223372036854775790",
                                         "(-9223372036854775807 - 1)",
                                         "3037000500",
                                         "9007199254740993",
                                         "9007199254740992.0"};
    PICK(s, values);
}

static void constant(Script *s)
{
    if (surprises(s))
        odd_value(s);
    else
        text_format(s->out, "%u", below(s, 10));
}

static void variable(Script *s, bool array)
{
    array ^= surprises(s) && !below(s, 3);
    text_format(s->out, array ? "a%u" : "v%u", below(s, array ? ARRAYS : SCALARS));
}

static void expression(Script *s, uint32_t depth);

static void element(Script *s)
{
    static const char *const indices[] = {"i & 3", "i % 3", "0", "i", "i & 3", "3 - i / 8"};
    variable(s, true);
    text_add(s->out, "[");
    if (surprises(s))
        expression(s, 1);
    else
        PICK(s, indices);
    text_add(s->out, "]");
}

static void expression(Script *s, uint32_t depth)
{
    static const char *const usual[] = {" + ", " + ", " - ", " * ", " & ", " ^ ", " | ", " % "};
    static const char *const rare[] = {
        " / ", " < ", " <= ", " > ", " >= ", " == ", " != ", " && ", " || "};
    uint32_t choice = below(s, depth ? 16 : 8);
    if (choice < 3) {
        variable(s, false);
    } else if (choice < 5) {
        constant(s);
    } else if (choice == 5) {
        text_add(s->out, "i");
    } else if (choice < 8) {
        element(s);
    } else if (choice == 8) {
        text_add(s->out, "len(");
        variable(s, true);
        text_add(s->out, ")");
    } else {
        text_add(s->out, "(");
        expression(s, depth - 1);
        if (below(s, 5))
            PICK(s, usual);
        else
            PICK(s, rare);
        expression(s, depth - 1);
        text_add(s->out, ")");
    }
}

static void place(Script *s)
{
    if (below(s, 4))
        variable(s, false);
    else
        element(s);
    text_add(s->out, " = ");
}

static void statements(Script *s, uint32_t depth);

static void branch(Script *s, uint32_t depth)
{
    static const char *const tests[] = {" < 5", " > i", " != 0", " >= v0", ""};
    text_add(s->out, "if (");
    expression(s, 1);
    PICK(s, tests);
    text_add(s->out, ") {\n");
    statements(s, depth - 1);
    if (below(s, 2)) {
        text_add(s->out, "} else {\n");
        statements(s, depth - 1);
    }
    text_add(s->out, "}\n");
}

/* Growing is a slow call, which stays in the trace even when it changes the array's shape: by an
 * element of another type, or by a gap. */
static void append(Script *s)
{
    uint32_t array = below(s, ARRAYS), turn = 4 + below(s, 8);
    text_format(s->out, "v%u = v0 + a%u[len(a%u) - 1];\n", below(s, SCALARS), array, array);
    text_format(s->out, "a%u[len(a%u)", array, array);
    if (!below(s, 3))
        text_format(s->out, " + (i == %u)", turn);
    text_add(s->out, "] = ");
    if (below(s, 2))
        text_format(s->out, "9223372036854775807 - %u + i", turn);
    else
        expression(s, 1);
    if (below(s, 2))
        text_format(s->out, ";\nprint a%u[len(a%u) - 1]", array, array);
}

static void statement(Script *s, uint32_t depth)
{
    switch (below(s, depth ? 15 : 10)) {
    case 0:
        text_add(s->out, "print ");
        expression(s, 1);
        break;
    case 1:
        text_add(s->out, below(s, 2) ? "t = a0; a0 = a1; a1 = t" : "t = v0; v0 = v1; v1 = t");
        break;
    case 10:
    case 11:
        text_format(s->out, "if (i == %u) { ", 4 + below(s, 8));
        if (below(s, 5))
            place(s);
        else
            text_format(s->out, "a%u = ", below(s, ARRAYS));
        odd_value(s);
        text_add(s->out, "; }\n");
        return;
    case 12:
    case 13: branch(s, depth); return;
    case 14: append(s); break;
    default: place(s); expression(s, 2);
    }
    text_add(s->out, ";\n");
}

static void statements(Script *s, uint32_t depth)
{
    for (uint32_t count = 1 + below(s, depth ? 5 : 2); count > 0; count--)
        statement(s, depth);
}

static void first_values(Script *s)
{
    for (uint32_t i = 0; i < SCALARS; i++) {
        text_format(s->out, "v%u = ", i);
        constant(s);
        text_add(s->out, ";\n");
    }
    for (uint32_t i = 0; i < ARRAYS; i++) {
        const char *kind = below(s, 4) ? ", " : " + 0.5, ";
        text_format(s->out, "a%u = [", i);
        for (uint32_t j = 0; j < ELEMENTS; j++) {
            constant(s);
            text_add(s->out, kind);
        }
        text_add(s->out, "];\n");
    }
    if (!below(s, 4))
        text_add(s->out, "a1 = a0;\n");
}

void generate_script(Text *out, uint64_t seed)
{
    Script script = {out, {seed}}, *s = &script;
    s->surprise = 2 + 6 * below(s, 4);
    first_values(s);
    text_format(out, "round = 0;\nwhile (round < %u) {\n", 1 + below(s, 2));
    text_format(out, "i = 0;\nwhile (i < %u) {\n", 8 + below(s, 12));
    statements(s, 1);
    text_add(out, "i = i + 1;\n}\n");
    statement(s, 0);
    text_add(out, "round = round + 1;\n}\n"
                  "print t; print v0; print v1; print v2; print v3; print a0; print a1;\n");
    for (uint32_t i = 0; i < 2 * ELEMENTS; i++)
        text_format(out, "print a0[%u]; print a1[%u];\n", i, i);
}
