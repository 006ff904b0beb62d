/* The store of terms, and the ways to make and walk them. */
#include "optimizer/support/bits.h"
#include "smt/terms/evaluate.h"
#include "smt/terms/simplify.h"

#include <string.h>

/* Past this depth of rules calling rules, a term is kept as it is. */
enum { MAX_SIMPLIFY_DEPTH = 96 };

static Term append(Terms *t, TermNode node)
{
    VEC_PUSH(&t->nodes, node);
    return t->nodes.count - 1;
}

Terms *terms_new(void)
{
    Terms *t = heap_alloc(sizeof *t);
    append(t, (TermNode){.op = T_VARIABLE});
    term_const(t, 1, 0);
    term_const(t, 1, 1);
    return t;
}

void terms_free(Terms *t)
{
    VEC_FREE(&t->nodes);
    idmap_free(&t->index);
    idmap_free(&t->rewritten);
    free(t);
}

Term term_intern(Terms *t, TermOp op, uint32_t width, uint64_t aux, Term x, Term y, Term z)
{
    uint64_t hash = hash_mix(hash_mix((uint64_t)width << 8 | op, 1), aux);
    hash = hash_mix(hash_mix(hash, (uint64_t)x << 32 | y), z);
    IDMAP_EACH (id, &t->index, hash) {
        const TermNode *old = &t->nodes.items[id];
        if (old->op == op && old->width == width && old->aux == aux && old->operands[0] == x &&
            old->operands[1] == y && old->operands[2] == z)
            return id;
    }
    uint8_t count = z ? 3 : y ? 2 : x ? 1 : 0;
    Term made = append(t, (TermNode){(uint8_t)op, count, width, {x, y, z}, aux});
    idmap_add(&t->index, hash, made);
    return made;
}

static bool commutes(TermOp op)
{
    switch (op) {
    case T_AND:
    case T_OR:
    case T_XOR:
    case T_ADD:
    case T_MUL:
    case T_EQ:
    case T_SADD_OVERFLOWS:
    case T_UMUL_OVERFLOWS:
    case T_SMUL_OVERFLOWS:
    case T_FADD:
    case T_FMUL:
    case T_FMA: return true;
    default: return false;
    }
}

static Term fold(Terms *t, TermNode node)
{
    Bits operands[MAX_TERM_OPERANDS] = {0};
    if (node.op == T_APPLY || node.width > 64)
        return NO_TERM;
    for (uint32_t i = 0; i < node.count; i++) {
        if (!term_is_const(t, node.operands[i]))
            return NO_TERM;
        operands[i] = term_node(t, node.operands[i]).aux;
    }
    return term_const(t, node.width, (uint64_t)evaluate_node(t, &node, operands));
}

/* Symbolic execution has to see that a path is never taken, even with the simplifier off. */
static Term fold_connective(TermNode node)
{
    Term y = node.operands[1];
    return (node.op == T_AND && y == TERM_FALSE) || (node.op == T_OR && y == TERM_TRUE) ? y
                                                                                        : NO_TERM;
}

Term term_make(Terms *t, TermOp op, uint32_t width, uint64_t aux, Term x, Term y, Term z)
{
    /* A constant goes second, and otherwise the older term first. */
    if (commutes(op) && !term_is_const(t, y) && (term_is_const(t, x) || x > y))
        return term_make(t, op, width, aux, y, x, z);
    Term plain = term_intern(t, op, width, aux, x, y, z);
    Term result = idmap_get(&t->rewritten, plain);
    if (result)
        return result;
    result = fold(t, term_node(t, plain));
    if (!result && t->is_unsimplified) {
        result = fold_connective(term_node(t, plain));
    } else if (!result && t->depth < MAX_SIMPLIFY_DEPTH) {
        idmap_put(&t->rewritten, plain, plain); /* ends any cycle of rules */
        t->depth++;
        result = simplify_node(t, term_node(t, plain));
        t->depth--;
    }
    result = result ? result : plain;
    idmap_put(&t->rewritten, plain, result);
    return result;
}

Term term_const(Terms *t, uint32_t width, uint64_t bits)
{
    if (width > 64)
        return term_concat(t, term_const(t, width - 64, 0), term_const(t, 64, bits));
    return term_intern(t, T_CONST, width, bits & low_mask(width), NO_TERM, NO_TERM, NO_TERM);
}

Term term_int(Terms *t, uint32_t width, int64_t value)
{
    if (width <= 64 || value >= 0)
        return term_const(t, width, (uint64_t)value);
    return term_concat(t, term_int(t, width - 64, -1), term_int(t, 64, value));
}

Term term_wide(Terms *t, uint32_t width, WideInt bits)
{
    Term result = term_const(t, MIN(width, 64), bits.words[0]);
    for (uint32_t at = 64; at < width; at += 64) {
        uint64_t word = at < MAX_INT_BITS ? bits.words[at / 64] : 0;
        result = term_concat(t, term_const(t, MIN(width - at, 64), word), result);
    }
    return result;
}

Term term_signed_min(Terms *t, uint32_t width)
{
    return width == 1 ? TERM_TRUE : term_concat(t, TERM_TRUE, term_const(t, width - 1, 0));
}

Term term_variable(Terms *t, uint32_t width)
{
    return append(t, (TermNode){.op = T_VARIABLE, .width = width});
}

Term term_apply(Terms *t, uint64_t name, uint32_t width, const Term *arguments, uint32_t count)
{
    /* Arguments beyond a node's room are first summed up by inner functions, as by a hash. */
    Term held[MAX_TERM_OPERANDS] = {0};
    uint32_t held_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (held_count == MAX_TERM_OPERANDS) {
            uint64_t inner =
                hash_pair(name, i) >> 8; /* a name's top byte is the caller's to give */
            held[0] = term_intern(t, T_APPLY, 64, inner, held[0], held[1], held[2]);
            held[2] = NO_TERM;
            held_count = 1;
        }
        held[held_count++] = arguments[i];
    }
    return term_intern(t, T_APPLY, width, name, held[0], held[1], held[2]);
}

Term term_binary(Terms *t, TermOp op, Term x, Term y)
{
    uint32_t width = term_width(t, x);
    CHECK(op == T_CONCAT || width == term_width(t, y));
    if (op == T_CONCAT)
        width += term_width(t, y);
    else if (op >= T_EQ && op <= T_SMUL_OVERFLOWS)
        width = 1;
    return term_make(t, op, width, 0, x, y, NO_TERM);
}

Term term_not(Terms *t, Term x)
{
    return term_make(t, T_NOT, term_width(t, x), 0, x, NO_TERM, NO_TERM);
}

Term term_and(Terms *t, Term x, Term y)
{
    return x == TERM_TRUE ? y : y == TERM_TRUE ? x : term_binary(t, T_AND, x, y);
}

Term term_or(Terms *t, Term x, Term y)
{
    return x == TERM_FALSE ? y : y == TERM_FALSE ? x : term_binary(t, T_OR, x, y);
}

Term term_xor(Terms *t, Term x, Term y)
{
    return term_binary(t, T_XOR, x, y);
}

Term term_implies(Terms *t, Term x, Term y)
{
    return term_or(t, term_not(t, x), y);
}

Term term_ite(Terms *t, Term condition, Term if_true, Term if_false)
{
    CHECK(term_width(t, condition) == 1 && term_width(t, if_true) == term_width(t, if_false));
    if (condition == TERM_TRUE || if_true == if_false)
        return if_true;
    if (condition == TERM_FALSE)
        return if_false;
    return term_make(t, T_ITE, term_width(t, if_true), 0, condition, if_true, if_false);
}

Term term_add(Terms *t, Term x, Term y)
{
    return term_binary(t, T_ADD, x, y);
}

Term term_sub(Terms *t, Term x, Term y)
{
    if (x == y)
        return term_const(t, term_width(t, x), 0);
    return term_add(t, x, term_neg(t, y));
}

Term term_neg(Terms *t, Term x)
{
    return term_mul(t, x, term_int(t, term_width(t, x), -1));
}

Term term_mul(Terms *t, Term x, Term y)
{
    return term_binary(t, T_MUL, x, y);
}

Term term_eq(Terms *t, Term x, Term y)
{
    return x == y ? TERM_TRUE : term_binary(t, T_EQ, x, y);
}

Term term_ne(Terms *t, Term x, Term y)
{
    return term_not(t, term_eq(t, x, y));
}

Term term_ult(Terms *t, Term x, Term y)
{
    return term_binary(t, T_ULT, x, y);
}

Term term_ule(Terms *t, Term x, Term y)
{
    return term_not(t, term_ult(t, y, x));
}

Term term_slt(Terms *t, Term x, Term y)
{
    return term_binary(t, T_SLT, x, y);
}

Term term_sle(Terms *t, Term x, Term y)
{
    return term_not(t, term_slt(t, y, x));
}

Term term_is(Terms *t, Term x, int64_t value)
{
    return term_eq(t, x, term_int(t, term_width(t, x), value));
}

Term term_concat(Terms *t, Term high, Term low)
{
    return term_binary(t, T_CONCAT, high, low);
}

Term term_extract(Terms *t, Term x, uint32_t lowest, uint32_t width)
{
    CHECK(width && lowest + width <= term_width(t, x));
    if (width == term_width(t, x))
        return x;
    return term_make(t, T_EXTRACT, width, lowest, x, NO_TERM, NO_TERM);
}

Term term_sign(Terms *t, Term x)
{
    return term_extract(t, x, term_width(t, x) - 1, 1);
}

Term term_zext(Terms *t, Term x, uint32_t width)
{
    if (width <= term_width(t, x))
        return term_extract(t, x, 0, width);
    return term_concat(t, term_const(t, width - term_width(t, x), 0), x);
}

Term term_sext(Terms *t, Term x, uint32_t width)
{
    if (width <= term_width(t, x))
        return term_extract(t, x, 0, width);
    return term_make(t, T_SEXT, width, 0, x, NO_TERM, NO_TERM);
}

void terms_visit(const Terms *t, Term root, bool (*is_done)(void *user, Term x),
                 void (*visit)(void *user, Term x), void *user)
{
    if (is_done(user, root))
        return;
    IdList stack = {0};
    VEC_PUSH(&stack, root);
    while (stack.count) {
        Term x = VEC_LAST(&stack);
        uint32_t height = stack.count;
        if (!is_done(user, x)) {
            TermNode node = term_node(t, x);
            for (uint32_t i = 0; i < node.count; i++)
                if (!is_done(user, node.operands[i]))
                    VEC_PUSH(&stack, node.operands[i]);
            if (stack.count > height)
                continue;
            visit(user, x);
        }
        stack.count--;
    }
    VEC_FREE(&stack);
}

typedef struct Listing {
    Arena *arena;
    IdMap seen;
    IdList list;
} Listing;

static bool is_listed(void *user, Term x)
{
    return idmap_get(&((Listing *)user)->seen, x);
}

static void list_term(void *user, Term x)
{
    Listing *listing = user;
    idmap_put(&listing->seen, x, x);
    ARENA_PUSH(listing->arena, &listing->list, x);
}

IdList terms_below(const Terms *t, const Term *roots, uint32_t count, Arena *arena)
{
    Listing listing = {.arena = arena};
    for (uint32_t i = 0; i < count; i++)
        terms_visit(t, roots[i], is_listed, list_term, &listing);
    idmap_free(&listing.seen);
    return listing.list;
}

typedef struct Substitution {
    Terms *terms;
    IdMap *replacements;
} Substitution;

static bool is_replaced(void *user, Term x)
{
    return idmap_get(((Substitution *)user)->replacements, x);
}

static void replace(void *user, Term x)
{
    const Substitution *s = user;
    TermNode node = term_node(s->terms, x);
    Term operands[MAX_TERM_OPERANDS] = {0};
    for (uint32_t i = 0; i < node.count; i++)
        operands[i] = idmap_get(s->replacements, node.operands[i]);
    Term result = x;
    if (memcmp(operands, node.operands, sizeof operands) != 0)
        result = term_make(s->terms, node.op, node.width, node.aux, operands[0], operands[1],
                           operands[2]);
    idmap_put(s->replacements, x, result);
}

Term term_substitute(Terms *t, Term x, IdMap *replacements)
{
    terms_visit(t, x, is_replaced, replace, &(Substitution){t, replacements});
    return idmap_get(replacements, x);
}
