/* A recursive-descent parser. README.md has the grammar. */
#include "tracevm.h"

#include <ctype.h>
#include <errno.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_VARIABLES = 256, MAX_NESTING = 200 };

typedef struct Name {
    const char *start;
    size_t length;
} Name;

typedef struct Parser {
    Vm *vm;
    const char *path;
    const char *source;
    const char *next;
    uint32_t nesting;
    Name variables[MAX_VARIABLES];
    jmp_buf failed;
} Parser;

/* Where one spelling starts another, the longer comes first. */
static const struct {
    const char *spelling;
    uint32_t operation;
    int precedence;
} infixes[] = {
    {"||", DO_OR_ELSE, 1},     {"&&", DO_AND_THEN, 2},    {"==", ASSAY_TRACE_EQ, 3},
    {"!=", ASSAY_TRACE_NE, 3}, {"<=", ASSAY_TRACE_LE, 3}, {">=", ASSAY_TRACE_GE, 3},
    {"<", ASSAY_TRACE_LT, 3},  {">", ASSAY_TRACE_GT, 3},  {"+", ASSAY_TRACE_ADD, 4},
    {"-", ASSAY_TRACE_SUB, 4}, {"|", ASSAY_TRACE_OR, 4},  {"^", ASSAY_TRACE_XOR, 4},
    {"*", ASSAY_TRACE_MUL, 5}, {"/", ASSAY_TRACE_DIV, 5}, {"%", ASSAY_TRACE_REM, 5},
    {"&", ASSAY_TRACE_AND, 5},
};

static _Noreturn void fail(Parser *p, const char *problem, const char *detail)
{
    int line = 1;
    for (const char *c = p->source; c < p->next; c++)
        line += *c == '\n';
    fprintf(stderr, "%s:%d: error: %s%s\n", p->path, line, problem, detail);
    longjmp(p->failed, 1);
}

static const char *peek(Parser *p)
{
    while (isspace((unsigned char)*p->next) || *p->next == '#')
        p->next += *p->next == '#' ? strcspn(p->next, "\n") : 1;
    return p->next;
}

static bool in_name(char c)
{
    return isalnum((unsigned char)c) || c == '_' || (unsigned char)c > 127;
}

static bool sees(Parser *p, const char *token)
{
    size_t length = strlen(token);
    return strncmp(peek(p), token, length) == 0 && !(in_name(*token) && in_name(p->next[length]));
}

static bool accept(Parser *p, const char *token)
{
    bool found = sees(p, token);
    p->next += found ? strlen(token) : 0;
    return found;
}

static void expect(Parser *p, const char *token)
{
    if (!accept(p, token))
        fail(p, "expected ", token);
}

static Expression *node(Parser *p, uint32_t operation, Expression *x, Expression *y)
{
    Expression *made = platform_allocate(p->vm, sizeof *made);
    *made = (Expression){operation, (uint32_t)(!!x + !!y), .operands = {x, y}};
    for (uint32_t i = 0; i < made->count; i++)
        if (made->height <= made->operands[i]->height)
            made->height = made->operands[i]->height + 1;
    if (made->height > MAX_NESTING)
        fail(p, "the expression is too long", "");
    return made;
}

static Expression *constant(Parser *p, Dynamic value)
{
    Expression *made = node(p, DO_CONSTANT, NULL, NULL);
    made->constant = value;
    return made;
}

static Expression *parse_number(Parser *p)
{
    char *integer_end, *float_end;
    double number = strtod(p->next, &float_end);
    errno = 0;
    int64_t integer = strtoll(p->next, &integer_end, 10);
    p->next = float_end;
    return constant(p, integer_end == float_end && !errno
                           ? (Dynamic){ASSAY_INT, {.integer = integer}}
                           : (Dynamic){ASSAY_FLOAT, {.number = number}});
}

static Expression *parse_variable(Parser *p)
{
    Name name = {peek(p), 0};
    for (; in_name(*p->next); p->next++)
        name.length++;
    if (!name.length)
        fail(p, "expected an expression", "");
    Expression *made = node(p, DO_VARIABLE, NULL, NULL);
    for (; made->slot < p->vm->slot_count; made->slot++) {
        Name known = p->variables[made->slot];
        if (known.length == name.length && memcmp(known.start, name.start, name.length) == 0)
            return made;
    }
    if (made->slot == MAX_VARIABLES)
        fail(p, "too many variables", "");
    p->variables[p->vm->slot_count++] = name;
    return made;
}

static Expression *parse_expression(Parser *p, int precedence);

static Expression *parse_until(Parser *p, const char *closing)
{
    Expression *inner = parse_expression(p, 0);
    expect(p, closing);
    return inner;
}

static Expression *parse_array(Parser *p)
{
    Expression *array = node(p, DO_NEW_ARRAY, NULL, NULL);
    while (!accept(p, "]")) {
        array = node(p, DO_APPEND, array, parse_expression(p, 0));
        if (!sees(p, "]"))
            expect(p, ",");
    }
    return array;
}

static Expression *parse_primary(Parser *p)
{
    const int tightest = 5;
    Dynamic zero = {.type = ASSAY_INT};
    if (sees(p, "-") || sees(p, "!")) {
        uint32_t operation = *p->next++ == '-' ? ASSAY_TRACE_SUB : ASSAY_TRACE_EQ;
        return node(p, operation, constant(p, zero), parse_expression(p, tightest));
    }
    if (accept(p, "len")) {
        expect(p, "(");
        return node(p, DO_LENGTH, parse_until(p, ")"), NULL);
    }
    return accept(p, "(")                     ? parse_until(p, ")")
           : accept(p, "[")                   ? parse_array(p)
           : accept(p, "null")                ? constant(p, (Dynamic){.type = ASSAY_NULL})
           : accept(p, "true")                ? constant(p, boolean(true))
           : accept(p, "false")               ? constant(p, boolean(false))
           : isdigit((unsigned char)*peek(p)) ? parse_number(p)
                                              : parse_variable(p);
}

static void descend(Parser *p)
{
    if (++p->nesting > MAX_NESTING)
        fail(p, "nested too deeply", "");
}

/* Takes the operators that bind more tightly than `precedence`. */
static Expression *parse_expression(Parser *p, int precedence)
{
    const size_t count = sizeof infixes / sizeof *infixes;
    descend(p);
    Expression *left = parse_primary(p);
    while (accept(p, "["))
        left = node(p, DO_GET, left, parse_until(p, "]"));
    for (;;) {
        size_t i = 0;
        while (i < count && !sees(p, infixes[i].spelling))
            i++;
        if (i == count || infixes[i].precedence <= precedence)
            break;
        expect(p, infixes[i].spelling);
        left = node(p, infixes[i].operation, left, parse_expression(p, infixes[i].precedence));
    }
    p->nesting--;
    return left;
}

static Statement *add(Parser *p, Action action, Expression *expression, uint32_t target)
{
    Statement *statement = &p->vm->statements[p->vm->statement_count++];
    *statement = (Statement){.action = action, .expression = expression, .target = target};
    return statement;
}

static void parse_statement(Parser *p);

static void parse_block(Parser *p)
{
    expect(p, "{");
    while (!accept(p, "}"))
        parse_statement(p);
}

static void parse_control(Parser *p, bool loops)
{
    uint32_t start = p->vm->statement_count;
    expect(p, "(");
    Statement *skip = add(p, JUMP_UNLESS, parse_until(p, ")"), 0);
    parse_block(p);
    if (loops) {
        add(p, LOOP_BACK, NULL, start);
    } else if (accept(p, "else")) {
        skip->target = p->vm->statement_count + 1;
        skip = add(p, JUMP, NULL, 0);
        (sees(p, "if") ? parse_statement : parse_block)(p);
    }
    skip->target = p->vm->statement_count;
}

static void parse_assignment(Parser *p)
{
    Expression *place = parse_expression(p, 0);
    if (place->operation != DO_VARIABLE && place->operation != DO_GET)
        fail(p, "expected a variable or an element", "");
    expect(p, "=");
    Expression *value = parse_until(p, ";");
    if (place->operation == DO_VARIABLE) {
        add(p, ASSIGN, value, place->slot);
        return;
    }
    place->operation = DO_SET;
    place->operands[place->count++] = value;
    add(p, EVALUATE, place, 0);
}

static void parse_statement(Parser *p)
{
    descend(p);
    if (accept(p, "while"))
        parse_control(p, true);
    else if (accept(p, "if"))
        parse_control(p, false);
    else if (accept(p, "print"))
        add(p, EVALUATE, node(p, DO_PRINT, parse_until(p, ";"), NULL), 0);
    else
        parse_assignment(p);
    p->nesting--;
}

bool parse(Vm *vm, const char *path, const char *source)
{
    Parser p = {.vm = vm, .path = path, .source = source, .next = source};
    if (strncmp(source, "\xef\xbb\xbf", 3) == 0)
        p.next += 3;
    /* Each statement goes with one of these characters, and one more may be under way. */
    size_t most = 1;
    for (const char *c = source; (c = strpbrk(c, ";{}")) != NULL; c++)
        most++;
    vm->statements = platform_allocate(vm, most * sizeof(Statement));
    if (setjmp(p.failed))
        return false;
    while (*peek(&p))
        parse_statement(&p);
    vm->slots = platform_allocate(vm, vm->slot_count * sizeof(Dynamic));
    for (uint32_t i = 0; i < vm->slot_count; i++)
        vm->slots[i].type = ASSAY_NULL;
    return true;
}
