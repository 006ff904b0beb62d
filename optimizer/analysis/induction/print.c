/* Prints what the analysis finds, with the names that the function has in its text. */
#include "optimizer/analysis/induction.h"
#include "optimizer/ir/text/printer.h"

#include <inttypes.h>

typedef struct Listing {
    Printer printer;
    Inductions *inductions;
    const Scevs *pool;
} Listing;

static void say(Listing *listing, const char *string)
{
    put(&listing->printer, string);
}

static void put_scev(Listing *listing, Scev x);

static void put_signed(Listing *listing, int64_t number, bool is_first)
{
    say(listing, number < 0 ? (is_first ? "-" : " - ") : (is_first ? "" : " + "));
}

static uint64_t magnitude(int64_t number)
{
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

static void put_sum(Listing *listing, Scev x)
{
    const ScevNode *node = scev_node(listing->pool, x);
    for (uint32_t i = 0; i < node->addend_count; i++) {
        int64_t factor = sign_extend(node->addends[i].factor, scalar_bits(node->type));
        put_signed(listing, factor, i == 0);
        if (magnitude(factor) != 1)
            text_format(listing->printer.out, "%" PRIu64 "*", magnitude(factor));
        put_scev(listing, node->addends[i].atom);
    }
    int64_t constant =
        node->type == TYPE_I1 ? (int64_t)node->constant : scev_offset(listing->pool, x);
    if (constant || !node->addend_count) {
        put_signed(listing, constant, !node->addend_count);
        put_number(&listing->printer, magnitude(constant));
    }
}

static void put_scev(Listing *listing, Scev x)
{
    const ScevNode *node = scev_node(listing->pool, x);
    if (node->kind == SCEV_SUM) {
        put_sum(listing, x);
    } else if (node->kind == SCEV_VALUE) {
        put_value(&listing->printer, node->value);
    } else {
        const char *name = op_table[node->op].text;
        say(listing, node->op == OP_ICMP         ? predicate_text(node->predicate)
                     : op_is_intrinsic(node->op) ? name + sizeof "llvm"
                                                 : name);
        for (uint32_t i = 0; i < COUNT_OF(node->operands) && node->operands[i]; i++) {
            say(listing, i ? ", " : "(");
            put_scev(listing, node->operands[i]);
        }
        say(listing, ")");
    }
}

/* A factor, in parentheses if it is a sum. */
static void put_factor(Listing *listing, Scev x, const char *after)
{
    const ScevNode *node = scev_node(listing->pool, x);
    bool is_sum = node->addend_count != 0;
    say(listing, is_sum ? "(" : "");
    put_scev(listing, x);
    say(listing, is_sum ? ")" : "");
    say(listing, after);
}

static void put_progression(Listing *listing, const Induction *x)
{
    say(listing, x->kind == INDUCTION_LINEAR ? "linear " : "polynomial ");
    if (x->growth)
        put_factor(listing, x->growth, "*i*(i-1)/2 + ");
    put_factor(listing, x->step, "*i + ");
    put_factor(listing, x->start, "");
}

static void put_geometric(Listing *listing, const Induction *x)
{
    say(listing, "geometric ");
    put_factor(listing, x->start, " ");
    text_format(listing->printer.out, "%s ", op_table[x->op].text);
    put_factor(listing, x->step, "^i");
    if (!scev_is_zero(listing->pool, x->offset)) {
        say(listing, " + ");
        put_factor(listing, x->offset, "");
    }
}

static void put_description(Listing *listing, const Induction *x)
{
    switch (x->kind) {
    case INDUCTION_INVARIANT:
        say(listing, "invariant ");
        put_scev(listing, x->start);
        return;
    case INDUCTION_LINEAR:
    case INDUCTION_POLYNOMIAL: put_progression(listing, x); return;
    case INDUCTION_GEOMETRIC: put_geometric(listing, x); return;
    case INDUCTION_NARROW:
        text_format(listing->printer.out, "%s(i%u ", op_table[x->op].text, x->rest->type);
        put_description(listing, x->rest);
        break;
    case INDUCTION_WRAP:
        say(listing, "wrap(");
        put_scev(listing, x->start);
        say(listing, ", ");
        put_description(listing, x->rest);
        break;
    case INDUCTION_PERIODIC:
        say(listing, "periodic(");
        for (; x; x = x->rest) {
            put_scev(listing, x->start);
            say(listing, x->rest ? ", " : "");
        }
        break;
    }
    say(listing, ")");
}

static void put_test(Listing *listing, const char *label, Scev test)
{
    if (!test)
        return;
    say(listing, label);
    put_scev(listing, test);
}

static void put_trip_count(Listing *listing, const TripCount *trip)
{
    uint64_t count;
    say(listing, trip->count && !trip->exact ? "  trip count: at most " : "  trip count: ");
    if (!trip->count)
        say(listing, "unknown");
    else if (scev_evaluate(listing->pool, trip->count, NULL, NULL, &count))
        put_number(&listing->printer, count);
    else
        put_scev(listing, trip->count);
    put_test(listing, "; entry test ", trip->entry_test);
    put_test(listing, "; finiteness test ", trip->finite_test);
    say(listing, "\n");
}

static void put_range(Listing *listing, LoopId loop, Value v)
{
    const Func *f = listing->printer.f;
    Type t = value_type(f, v);
    if (!type_is_word(t) || t == TYPE_I1)
        return;
    Facts facts = induction_range(listing->inductions, loop, v, value_block(f, v));
    uint64_t signed_span = (uint64_t)facts.signed_max - (uint64_t)facts.signed_min;
    if (facts.unsigned_max - facts.unsigned_min < signed_span)
        text_format(listing->printer.out, "; in [%" PRIu64 ", %" PRIu64 "]", facts.unsigned_min,
                    facts.unsigned_max);
    else if (signed_span < low_mask(t))
        text_format(listing->printer.out, "; in [%" PRId64 ", %" PRId64 "]", facts.signed_min,
                    facts.signed_max);
}

static void put_loop(Listing *listing, const Loops *loops, LoopId loop)
{
    Printer *p = &listing->printer;
    say(listing, "loop %");
    put_local_name(p, p->block_names[loops->items[loop].header]);
    say(listing, " in ");
    put_symbol(p, p->f->symbol);
    text_format(p->out, ", depth %u\n", loops->items[loop].depth);
    if (loops->items[loop].irreducible) {
        say(listing, "  irreducible\n");
        return;
    }
    put_trip_count(listing, induction_trip_count(listing->inductions, loop));
    EACH_OWN_BLOCK (b, loops, loop)
        EACH_INST (v, p->f, b) {
            if (!type_has_scevs(value_type(p->f, v)))
                continue;
            const Induction *x = induction_of(listing->inductions, loop, v);
            say(listing, "  ");
            put_value(p, v);
            say(listing, x ? ": " : ": none");
            if (x) {
                put_description(listing, x);
                put_range(listing, loop, v);
            }
            say(listing, "\n");
        }
}

void induction_print(Text *out, const Func *f)
{
    Listing listing = {printer_start(out, f->module)};
    Arena *arena = &listing.printer.arena;
    printer_enter(&listing.printer, f);
    const Dominators *dom = dom_compute(f, arena);
    const Loops *loops = loops_compute(f, dom, arena);
    listing.inductions = inductions_new(f, dom, loops, arena);
    listing.pool = inductions_scevs(listing.inductions);
    for (LoopId loop = 1; loop < loops->count; loop++)
        put_loop(&listing, loops, loop);
    printer_finish(&listing.printer);
}
