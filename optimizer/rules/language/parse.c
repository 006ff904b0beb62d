/* Reads a rules file statement by statement; each starts in the first column. A rule's `for`
 * clauses are expanded on its words, so that every form is then read as a rule by itself. */
#include "optimizer/rules/language/parser.h"

#include <string.h>

enum { MAX_RULE_WORDS = 1024, MAX_LOOP_NAMES = 8, MAX_LISTS = 256 };

typedef struct Words {
    const RuleToken *first;
    const RuleToken *end;
} Words;

typedef struct NamedList {
    const char *name;
    Words rows;
} NamedList;

typedef struct Substitution {
    const RuleToken *name;
    const RuleToken *word;
} Substitution;

typedef struct FileParser {
    RuleBook *book;
    Arena scratch;
    Diagnostic *error;
    RuleParser statement; /* reads directives and `for` clauses */
    RuleParser form;
    TypeSet types;
    uint8_t stages;
    VEC(NamedList) lists;

    Words body; /* of the rule being read, up to its `for` */
    uint32_t form_count;
    Substitution substitutions[MAX_LOOP_NAMES];
    uint32_t substitution_count;
} FileParser;

static const RuleToken *find_word(Words words, const char *text)
{
    while (words.first < words.end && strcmp(words.first->text, text) != 0)
        words.first++;
    return words.first;
}

static bool at_end(const RuleParser *p)
{
    return parser_peek(p, 0)->kind == WORD_END;
}

static Type parse_type(RuleParser *p)
{
    Type type = types_named(parser_peek(p, 0)->text);
    if (!type)
        parser_expected(p, "i1 to i64, i128, float, double, ptr or other");
    parser_take(p);
    return type;
}

static TypeSet parse_types(RuleParser *p)
{
    TypeSet set = {0};
    do {
        if (parser_accept(p, "other")) {
            set.rest |= TYPES_OTHER;
            continue;
        }
        const RuleToken *origin = parser_peek(p, 0);
        Type first = parse_type(p);
        Type last = parser_accept(p, "..") ? parse_type(p) : first;
        if (last != first && (last < first || !type_is_word(last)))
            parser_fail(p, origin, "a range of widths runs upward, to i64 at most");
        for (Type t = first; t <= last && !p->failed; t++) {
            set.widths |= type_set_of(t).widths;
            set.rest |= type_set_of(t).rest;
        }
    } while (!at_end(p));
    return set;
}

static uint8_t parse_stages(RuleParser *p)
{
    static const char *const names[STAGE_COUNT] = {"canonical", "ranges", "lowering"};
    uint8_t stages = 0;
    do {
        uint32_t stage = 0;
        while (stage < STAGE_COUNT && !parser_accept(p, names[stage]))
            stage++;
        if (stage == STAGE_COUNT)
            parser_expected(p, "canonical, ranges or lowering");
        stages |= (uint8_t)(1 << stage);
    } while (!at_end(p));
    return stages;
}

/* One form of a rule */

static void want_once(RuleParser *p, const RuleNode *question)
{
    for (NodeId id = 1; id < p->rule.pattern_end; id++) {
        RuleNode *node = &p->nodes[id];
        bool is_replaced = (node->kind == NODE_OPERATION || node->kind == NODE_PHI) &&
                           id != p->rule.left && !(node->traits & NODE_IS_KEPT);
        if (question->count ? id == question->operands[0] : is_replaced)
            node->traits |= NODE_WANTS_ONCE;
    }
}

static void add_condition(RuleParser *p, NodeId id)
{
    Rule *rule = &p->rule;
    const RuleNode *node = &p->nodes[id];
    if (node->kind == NODE_ONCE &&
        (!node->count || p->nodes[node->operands[0]].kind != NODE_VALUE)) {
        want_once(p, node);
        return;
    }
    if (rule->condition_count == MAX_RULE_CONDITIONS)
        parser_fail(p, p->origins[id], "a rule has at most %d conditions", MAX_RULE_CONDITIONS);
    types_restrict(p, id, type_set_of(TYPE_I1));
    if (p->failed)
        return;
    uint32_t place = rule->condition_count++;
    for (; place > 0 && !(node->traits & NODE_NEEDS_FACTS) &&
           (p->nodes[rule->conditions[place - 1].node].traits & NODE_NEEDS_FACTS);
         place--)
        rule->conditions[place] = rule->conditions[place - 1];
    rule->conditions[place] = (RuleCondition){id, p->side == SIDE_WISH};
}

static void parse_conditions(RuleParser *p, const char *keyword, Side side)
{
    if (!parser_accept(p, keyword))
        return;
    p->side = side;
    do {
        add_condition(p, parse_condition(p));
    } while (parser_accept(p, ","));
}

static void parse_left(RuleParser *p)
{
    Rule *rule = &p->rule;
    const RuleToken *origin = parser_peek(p, 0);
    rule->left = parse_operand(p);
    NodeKind kind = p->nodes[rule->left].kind;
    if (kind != NODE_OPERATION && kind != NODE_PHI)
        parser_fail(p, origin, "the left side must be an operation or a phi");
    origin = parser_peek(p, 0);
    if (parser_accept(p, "beside")) {
        rule->beside = parse_operand(p);
        if (kind != NODE_PHI || p->nodes[rule->beside].kind != NODE_PHI)
            parser_fail(p, origin, "'beside' stands between two phis");
        types_unify(p, rule->beside, rule->left);
    }
    rule->pattern_end = rule->node_count;
    parser_expect(p, "=>");
}

/* `where` follows the right side but names parts of it, so it is read first. */
static void parse_right(RuleParser *p)
{
    const RuleToken *start = p->token, *where = find_word((Words){start, p->end}, "where");
    p->side = SIDE_RIGHT;
    p->token = where;
    for (bool more = parser_accept(p, "where"); more; more = parser_accept(p, ",")) {
        const RuleToken *name = parser_expect_name(p);
        parser_expect(p, "=");
        name_bind(p, name, NAME_NODE, parse_operand(p));
    }
    const RuleToken *after_where = p->token;
    p->token = start;
    const RuleToken *origin = parser_peek(p, 0);
    p->rule.right = parse_operand(p);
    types_unify(p, p->rule.right, p->rule.left);
    if (p->nodes[p->rule.right].edge)
        parser_fail(p, origin, "a starred name has no value outside a phi");
    if (p->nodes[p->rule.left].traits & NODE_IS_KEPT)
        parser_fail(p, origin, "the right side cannot use what it replaces");
    if (where != p->end && p->token != where)
        parser_expected(p, "'where'");
    if (where != p->end)
        p->token = after_where;
}

static const char *const *save_names(Arena *arena, const RuleParser *p, NameKind kind)
{
    const char **names = ARENA_ARRAY(arena, const char *, p->rule.node_count);
    for (const BoundName *name = p->names; name < p->names + p->name_count; name++)
        if (name->kind == kind && !names[name->node])
            names[name->node] = arena_format(arena, "%s", name->text);
    return names;
}

static void save_form(FileParser *file)
{
    Arena *arena = &file->book->arena;
    const RuleParser *p = &file->form;
    RuleForm form = {p->rule,
                     arena_format(arena, "%s", file->body.first->text),
                     "",
                     save_names(arena, p, NAME_NODE),
                     save_names(arena, p, NAME_FLAGS),
                     file->body.first->line};
    for (uint32_t i = 0; i < file->substitution_count; i++)
        form.choices =
            arena_format(arena, "%s%s%s = %s", form.choices, i ? ", " : "",
                         file->substitutions[i].name->text, file->substitutions[i].word->text);
    form.rule.id = (uint16_t)file->book->rule_count;
    form.rule.stages = file->stages;
    form.rule.nodes = arena_copy(arena, p->nodes, p->rule.node_count * sizeof(RuleNode));
    form.rule.types = arena_copy(arena, p->types, p->rule.type_count * sizeof(TypeSet));
    ARENA_PUSH(arena, &file->book->forms, form);
}

static uint32_t substitute(const FileParser *file, RuleToken *words)
{
    uint32_t count = 0;
    for (const RuleToken *token = file->body.first; token < file->body.end; token++, count++) {
        words[count] = *token;
        for (uint32_t i = 0; i < file->substitution_count; i++)
            if (strcmp(token->text, file->substitutions[i].name->text) == 0)
                words[count] = *file->substitutions[i].word;
        words[count].line = token->line;
        words[count].column = token->column;
    }
    return count;
}

static bool parse_form(FileParser *file)
{
    RuleToken words[MAX_RULE_WORDS];
    RuleParser *p = &file->form;
    parser_start(p, words, words + substitute(file, words), file->error);
    if (++file->form_count > MAX_RULE_FORMS || file->book->forms.count == MAX_BOOK_FORMS)
        parser_fail(p, words, "a rule has at most %d forms, and all rules together %d",
                    MAX_RULE_FORMS, MAX_BOOK_FORMS);
    parser_take(p);
    parser_expect(p, ":");
    parse_left(p);
    parse_right(p);
    parse_conditions(p, "if", SIDE_CONDITION);
    parse_conditions(p, "want", SIDE_WISH);
    TypeSet stated = parser_accept(p, "at") ? parse_types(p) : file->types;
    if (!at_end(p))
        parser_expected(p, "'where', 'if', 'want', 'at' or 'for', in that order");
    if (!stated.widths && !stated.rest)
        parser_fail(p, words, "state the rule's types, with 'at' or a 'types' line before it");
    types_finish(p, stated);
    if (!p->failed)
        save_form(file);
    return !p->failed;
}

/* Statements */

static Words parse_rows(FileParser *file)
{
    RuleParser *p = &file->statement;
    Words rows = {p->token, find_word((Words){p->token, p->end}, "for")};
    if (rows.first == rows.end)
        parser_expected(p, "a list");
    p->token = rows.end;
    for (uint32_t i = 0; i < file->lists.count && rows.end - rows.first == 1; i++)
        if (strcmp(file->lists.items[i].name, rows.first->text) == 0)
            return file->lists.items[i].rows;
    return rows;
}

/* Reads the forms that the remaining `for` clauses give. */
static void expand(FileParser *file)
{
    RuleParser *p = &file->statement;
    if (!parser_accept(p, "for")) {
        p->failed = p->failed || !parse_form(file);
        return;
    }
    uint32_t base = file->substitution_count;
    do {
        if (parser_peek(p, 0)->text[0] != '$' || file->substitution_count == MAX_LOOP_NAMES) {
            parser_expected(p, "'in' after at most 8 names that start with '$'");
            return;
        }
        file->substitutions[file->substitution_count++].name = parser_take(p);
    } while (!parser_accept(p, "in"));
    Words rows = parse_rows(file);
    uint32_t width = file->substitution_count - base;
    for (const RuleToken *rest = p->token; rows.first < rows.end && !p->failed;) {
        const RuleToken *row_end = find_word(rows, ",");
        if (row_end - rows.first < width)
            parser_fail(p, rows.first, "each row needs a word for each of the %u names", width);
        for (uint32_t i = 0; i < width && !p->failed; i++)
            file->substitutions[base + i].word = rows.first + i;
        p->token = rest;
        expand(file);
        rows.first = row_end + (row_end < rows.end);
    }
    file->substitution_count = base;
}

static void parse_rule(FileParser *file)
{
    RuleParser *p = &file->statement;
    RuleBook *book = file->book;
    Words words = {p->token, p->end};
    const RuleToken *name = parser_expect_name(p);
    uint64_t hash = hash_bytes(name->text, strlen(name->text));
    IDMAP_EACH (known, &book->by_name, hash)
        if (strcmp(book->forms.items[known - 1].name, name->text) == 0)
            parser_fail(p, name, "there is already a rule named '%s'", name->text);
    if (words.end - words.first > MAX_RULE_WORDS)
        parser_fail(p, name, "a rule has at most %d words", MAX_RULE_WORDS);
    if (strpbrk(name->text, "$*") || strcmp(name->text, "for") == 0)
        parser_fail(p, name, "'%s' cannot name a rule", name->text);
    file->body = (Words){words.first, find_word(words, "for")};
    file->form_count = 0;
    p->token = file->body.end;
    expand(file);
    if (!p->failed) {
        idmap_add(&book->by_name, hash, book->forms.count);
        book->rule_count++;
    }
}

static void parse_list(FileParser *file)
{
    RuleParser *p = &file->statement;
    const RuleToken *name = parser_expect_name(p);
    parser_expect(p, "=");
    if (file->lists.count == MAX_LISTS)
        parser_fail(p, name, "a file has at most %d lists", MAX_LISTS);
    ARENA_PUSH(&file->scratch, &file->lists, (NamedList){name->text, parse_rows(file)});
}

static void parse_version(RuleParser *p)
{
    if (!parser_accept(p, "version"))
        parser_fail(p, parser_peek(p, 0), "a rules file starts with 'version %d'", RULES_VERSION);
    const RuleToken *number = parser_take(p);
    if (number->kind != WORD_INTEGER || number->number != RULES_VERSION)
        parser_fail(p, number, "this assay reads only version %d of the rule language",
                    RULES_VERSION);
}

static bool parse_statement(FileParser *file, Words words, bool is_first)
{
    RuleParser *p = &file->statement;
    parser_start(p, words.first, words.end, file->error);
    if (is_first)
        parse_version(p);
    else if (parser_accept(p, "types"))
        file->types = parse_types(p);
    else if (parser_accept(p, "stages"))
        file->stages = parse_stages(p);
    else if (parser_accept(p, "list"))
        parse_list(file);
    else
        parse_rule(file);
    if (!at_end(p))
        parser_expected(p, "the end of the statement");
    return !p->failed;
}

bool rules_parse(RuleBook *book, const char *source, size_t length, Diagnostic *error)
{
    FileParser *file = heap_alloc(sizeof *file);
    file->book = book;
    file->error = error;
    file->stages = (1 << STAGE_COUNT) - 1;
    RuleTokens tokens = {0};
    bool parsed = rules_tokenize(&tokens, &file->scratch, source, length, error);
    if (parsed && tokens.count == 1)
        parsed = diagnose(error, 1, 1, "a rules file starts with 'version %d'", RULES_VERSION);
    for (const RuleToken *first = tokens.items; parsed && first->kind != WORD_END;) {
        const RuleToken *end = first + 1;
        while (end->column != 1)
            end++;
        parsed = parse_statement(file, (Words){first, end}, first == tokens.items);
        first = end;
    }
    arena_free(&file->scratch);
    free(file);
    return parsed;
}

void rules_free(RuleBook *book)
{
    idmap_free(&book->by_name);
    arena_free(&book->arena);
    *book = (RuleBook){0};
}
