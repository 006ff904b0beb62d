/* Works out what inline assembly does, by running its template on the numbers of values. Nothing
 * of its choice of registers is left, so clobbers and the saving of rbx around cpuid need no code.
 */
#include "optimizer/ir/assembly.h"

#include <ctype.h>

enum { NONE = 0, AX = 1 << 0, CX = 1 << 1, DX = 1 << 2, BX = 1 << 3, X0 = 1 << 0 };

const AsmInstruction asm_instructions[] = {
#define INSTRUCTION(target, text, bytes, reads, writes, traps) \
    {ARCH_##target, text, bytes, sizeof(bytes) - 1, reads, writes, traps},
#include "optimizer/ir/assembly.def"
#undef INSTRUCTION
};

/* A location is one of the registers that instructions name, or that of an operand. */
enum { MAX_OPERANDS = 64, LOCATION_COUNT = ASM_REGISTERS + MAX_OPERANDS, NO_LOCATION = -1 };

typedef struct Constraint {
    bool is_output;
    bool names_register;
    int location;
    AsmValue address; /* of an output in memory */
} Constraint;

typedef struct Planner {
    const Func *f;
    Value call;
    Architecture architecture;
    Arena *arena;
    AsmPlan plan;
    Constraint operands[MAX_OPERANDS];
    uint32_t operand_count;
    AsmValue held[LOCATION_COUNT];
} Planner;

static bool refuse(Planner *p, const char *what, const char *text)
{
    p->plan.unsupported = arena_format(p->arena, "inline assembly with %s \"%.60s\"", what, text);
    return false;
}

/* The next quoted string after `*at`. */
static char *unquote(Arena *arena, const char **at)
{
    const char *from = strchr(*at, '"') + 1;
    *at = strchr(from, '"') + 1;
    char *text = arena_alloc(arena, (size_t)(*at - from)), *to = text;
    for (; *from != '"'; from++) {
        *to++ = *from != '\\' ? *from : (char)strtol((char[]){from[1], from[2], 0}, NULL, 16);
        from += *from == '\\' ? 2 : 0;
    }
    return text;
}

/* Cuts the text at the next separator, and moves past it. */
static char *next_part(char **rest, const char *separators)
{
    char *part = *rest;
    *rest += strcspn(part, separators);
    if (**rest)
        *(*rest)++ = 0;
    return part;
}

static int register_named(const char *name, size_t length)
{
    static const char names[ASM_REGISTERS][3] = {"ax", "cx", "dx", "bx"};
    if (length == 3 && (name[0] == 'e' || name[0] == 'r')) {
        name++;
        length--;
    }
    for (int r = 0; r < ASM_REGISTERS; r++)
        if (length == 2 && !memcmp(name, names[r], length))
            return r;
    return NO_LOCATION;
}

/* Constraints */

static bool add_constraint(Planner *p, const char *text, AsmValue *next_argument)
{
    if (p->operand_count == MAX_OPERANDS)
        return refuse(p, "too many operands, at", text);
    const char *code = text + strspn(text, "=&*%");
    bool is_indirect = strchr(text, '*') != NULL;
    Constraint *c = &p->operands[p->operand_count];
    *c = (Constraint){text[0] == '=', code[0] == '{', ASM_REGISTERS + (int)p->operand_count};
    int named = c->names_register ? register_named(code + 1, strcspn(code + 1, "}")) : NO_LOCATION;
    c->location = named != NO_LOCATION ? named : c->location;
    if (isdigit((unsigned char)code[0])) {
        unsigned long tied = strtoul(code, NULL, 10);
        if (tied >= p->operand_count || !p->operands[tied].is_output)
            return refuse(p, "the constraint", text);
        c->location = p->operands[tied].location;
    }
    if (code[0] == '@' || !strncmp(code, "{@", 2) || (is_indirect && c->names_register))
        return refuse(p, "the constraint", text);
    p->operand_count++;
    if (c->is_output && is_indirect)
        c->address = (*next_argument)++;
    else if (!c->is_output)
        p->held[c->location] = (*next_argument)++;
    return true;
}

static bool constraints_fit_call(const Planner *p, AsmValue next_argument)
{
    Type t = value_type(p->f, p->call);
    uint64_t results = t == TYPE_VOID ? 0 : 1;
    if (type_kind(p->f->module, t) == KIND_STRUCT)
        results = type_info(p->f->module, t)->count;
    if (next_argument != operand_count(p->f, p->call))
        return false;
    for (const Constraint *c = p->operands; c < p->operands + p->operand_count; c++) {
        if (c->address && value_type(p->f, operand(p->f, p->call, c->address)) != TYPE_PTR)
            return false;
        results -= c->is_output && !c->address;
    }
    return results == 0;
}

static bool read_constraints(Planner *p, char *rest)
{
    const char *whole = arena_string(p->arena, rest, strlen(rest));
    p->plan.value_count = 1;
    while (*rest) {
        const char *text = next_part(&rest, ",");
        if (text[0] != '~' && !add_constraint(p, text, &p->plan.value_count))
            return false;
    }
    return constraints_fit_call(p, p->plan.value_count) ||
           refuse(p, "operands that do not fit", whole);
}

/* The template */

/* Keeps the AT&T side of each $(att$|intel$), and makes $1 of ${1:q}. */
static void expand_template(char *text)
{
    char *to = text;
    for (const char *from = text; *from;) {
        char after = from[0] == '$' ? from[1] : 0;
        if (after == '|' && strstr(from, "$)")) {
            from = strstr(from, "$)");
        } else if (after == '(' || after == ')') {
            from += 2;
        } else if (after == '{' && strchr(from, '}')) {
            const char *end = strchr(from, '}');
            *to++ = '$';
            for (from += 2; isdigit((unsigned char)*from); from++)
                *to++ = *from;
            from = end + 1;
        } else if (from[0] == '/' && from[1] == '*' && strstr(from + 2, "*/")) {
            from = strstr(from + 2, "*/") + 2;
        } else {
            from += after == '$';
            *to++ = *from++;
        }
    }
    *to = 0;
}

/* In lower case, with a space only between two words. */
static const char *normalized(char *text)
{
    char *to = text;
    for (const char *from = text; *from; from++) {
        if (!isspace((unsigned char)*from))
            *to++ = (char)tolower((unsigned char)*from);
        else if (to != text && to[-1] != ',' && from[1] && from[1] != ',' &&
                 !isspace((unsigned char)from[1]))
            *to++ = ' ';
    }
    *to = 0;
    return text;
}

/* Reads %rbx or $1, and moves past it. */
static int read_location(const Planner *p, const char **at)
{
    const char *text = *at;
    size_t length = strcspn(text, ",");
    *at += length;
    if (text[0] == '%')
        return register_named(text + 1, length - 1);
    if (text[0] != '$' || length < 2 || strspn(text + 1, "0123456789") != length - 1)
        return NO_LOCATION;
    unsigned long number = strtoul(text + 1, NULL, 10);
    return number < p->operand_count && !p->operands[number].address ? p->operands[number].location
                                                                     : NO_LOCATION;
}

/* A 64-bit xchg, which is how <cpuid.h> keeps rbx. */
static bool run_exchange(Planner *p, const char *text)
{
    bool is_sized = !strncmp(text, "xchgq ", strlen("xchgq "));
    if (p->architecture == ARCH_AARCH64 ||
        (!is_sized && strncmp(text, "xchg %r", strlen("xchg %r")) != 0))
        return false;
    text = strchr(text, ' ') + 1;
    int a = read_location(p, &text), b = *text++ == ',' ? read_location(p, &text) : NO_LOCATION;
    if (a == NO_LOCATION || b == NO_LOCATION || *text)
        return false;
    AsmValue displaced = p->held[a];
    p->held[a] = p->held[b];
    p->held[b] = displaced;
    return true;
}

static bool run_instruction(Planner *p, uint32_t row, const char *text)
{
    const AsmInstruction *instruction = &asm_instructions[row];
    const char *pattern = instruction->text, *hole = strstr(pattern, "$,");
    int destination = NO_LOCATION;
    if (hole) {
        if (strncmp(text, pattern, (size_t)(hole - pattern)) != 0)
            return false;
        text += hole - pattern;
        pattern = hole + 1;
        destination = read_location(p, &text);
    }
    if (strcmp(text, pattern) != 0 || (hole && destination == NO_LOCATION))
        return false;
    AsmStep step = {row};
    for (int r = 0, count = 0; r < ASM_REGISTERS; r++)
        if (instruction->reads >> r & 1)
            step.inputs[count++] = p->held[r];
    for (int r = 0; r < ASM_REGISTERS; r++)
        if (instruction->writes >> r & 1)
            p->held[hole ? destination : r] = p->plan.value_count++;
    ARENA_PUSH(p->arena, &p->plan.steps, step);
    return true;
}

/* With no labels to tell, aligning code is a hint. */
static bool is_alignment(const char *text)
{
    static const char *const directives[] = {".p2align ", ".balign ", ".align "};
    for (size_t i = 0; i < COUNT_OF(directives); i++)
        if (!strncmp(text, directives[i], strlen(directives[i])))
            return true;
    return false;
}

static bool run_statement(Planner *p, const char *text)
{
    if (!*text || is_alignment(text) || run_exchange(p, text))
        return true;
    for (uint32_t row = ASM_EMPTY + 1; row < COUNT_OF(asm_instructions); row++)
        if ((!p->architecture || p->architecture == asm_instructions[row].architecture) &&
            run_instruction(p, row, text))
            return true;
    return refuse(p, "the instruction", text);
}

static void cut_comment(const Planner *p, char *line)
{
    char *comment = strstr(line, "//");
    if (comment)
        *comment = 0;
    if (p->architecture != ARCH_AARCH64 || line[strspn(line, " \t")] == '#')
        line[strcspn(line, "#")] = 0;
}

static bool run_template(Planner *p, char *lines)
{
    expand_template(lines);
    bool has_prefix = false;
    while (*lines) {
        char *line = next_part(&lines, "\n");
        for (cut_comment(p, line); *line;) {
            const char *text = normalized(next_part(&line, ";"));
            text = has_prefix ? arena_format(p->arena, "rep %s", text) : text;
            has_prefix = !strcmp(text, "rep") || !strcmp(text, "rep ");
            if (!has_prefix && !run_statement(p, text))
                return false;
        }
    }
    return !has_prefix || refuse(p, "the instruction", "rep");
}

/* Outputs */

static bool is_scalar_value(const Planner *p, AsmValue value)
{
    return value >= operand_count(p->f, p->call) ||
           type_is_scalar(value_type(p->f, operand(p->f, p->call, value)));
}

/* Whether storing the argument `value` writes just the variable behind the argument `address`. */
static bool fills_variable(const Planner *p, AsmValue address, AsmValue value)
{
    const AttrList *attrs = attrs_get(p->f->module, inst_at(p->f, p->call)->attrs);
    const char *variable = attrs_value(attrs_parameter(attrs, address - 1), ATTRIBUTE_ELEMENTTYPE);
    Type t = value_type(p->f, operand(p->f, p->call, value));
    if (!variable || !type_is_scalar(t))
        return variable != NULL;
    bool is_integer = variable[0] == 'i' && !strchr(variable, '*');
    return is_integer ? strtoul(variable + 1, NULL, 10) == scalar_bits(t)
                      : (strcmp(variable, "float") == 0) == (scalar_bits(t) < 64);
}

static bool collect_outputs(Planner *p, const char *constraints)
{
    bool writes_registers = p->plan.value_count > operand_count(p->f, p->call);
    for (uint32_t i = 0, result = 0; i < p->operand_count; i++) {
        const Constraint *c = &p->operands[i];
        AsmValue value = p->held[c->location];
        if (!c->is_output || (c->address && !value))
            continue;
        /* It may be meant to get what some register holds. */
        if (!value && (c->names_register || writes_registers))
            return refuse(p, "an output that it does not set, in", constraints);
        Type t = c->address ? TYPE_VOID : assembly_result_type(p->f, p->call, result++);
        bool is_copied = value < operand_count(p->f, p->call) &&
                         (c->address ? fills_variable(p, c->address, value)
                                     : value_type(p->f, operand(p->f, p->call, value)) == t);
        if (value && !is_copied && (!type_is_scalar(t) || !is_scalar_value(p, value)))
            return refuse(p, "operands that do not fit", constraints);
        ARENA_PUSH(p->arena, &p->plan.outputs, (AsmOutput){value, c->address});
    }
    for (uint32_t i = 0; i < p->plan.steps.count; i++)
        for (uint32_t k = 0; k < ASM_REGISTERS; k++)
            if (!is_scalar_value(p, p->plan.steps.items[i].inputs[k]))
                return refuse(p, "operands that do not fit", constraints);
    return true;
}

AsmPlan assembly_plan(const Func *f, Value call, Architecture architecture, Arena *arena)
{
    Planner p = {f, call, architecture, arena};
    const char *name = module_symbol(f->module, call_callee(f, call))->name;
    char *template = unquote(arena, &name), *constraints = unquote(arena, &name);
    if (read_constraints(&p, arena_string(arena, constraints, strlen(constraints))) &&
        run_template(&p, template))
        collect_outputs(&p, constraints);
    return p.plan;
}
