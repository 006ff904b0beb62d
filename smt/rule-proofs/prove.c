/* Goes through the cases of a rule: each form, at each choice of types, over each kind of edge.
 * Narrow types come first, so a wrong rule gets its smallest counterexample, and gets it soon. */
#include "smt/rule-proofs/prove.h"

#include "smt/rule-proofs/counterexample.h"
#include "smt/rule-proofs/repeated_uses.h"

#include <string.h>

enum { MAX_TYPE_CHOICES = 1 << 16, WIDE_BITS = 16 };

typedef struct RuleProver {
    const ProveOptions *options;
    Terms *t;
    Solver *solver;
    RuleProof proof;

    RuleCase at;
    TypeSet types[MAX_RULE_TYPES];
    uint32_t matched_edges; /* a bit for each `at.edge` that some case has shown to match */
    bool form_is_settled;
} RuleProver;

static const Rule *rule_of(const RuleProver *p)
{
    return &p->at.form->rule;
}

/* Types */

/* Only names, phis and selects can have the other types, and they treat all types alike. */
static TypeSet provable_types(TypeSet set)
{
    if (set.rest & TYPES_OTHER)
        set.widths |= type_set_of(TYPE_I64).widths;
    return (TypeSet){set.widths, set.rest & (uint8_t)~TYPES_OTHER};
}

static TypeSet common_types(TypeSet set)
{
    static const TypeSet common = {UINT64_C(0x8000000080008081),
                                   TYPES_FLOAT | TYPES_DOUBLE | TYPES_PTR};
    TypeSet both = {set.widths & common.widths, set.rest & common.rest};
    return both.widths || both.rest ? both : set;
}

/* Returns whether any stated type is left out. */
static bool choose_types(RuleProver *p, bool only_common)
{
    bool left_out = false;
    for (uint32_t i = 0; i < rule_of(p)->type_count; i++) {
        TypeSet all = provable_types(rule_of(p)->types[i]);
        p->types[i] = only_common ? common_types(all) : all;
        p->at.types[i] = type_set_next(p->types[i], TYPE_VOID);
        left_out |= p->types[i].widths != all.widths || p->types[i].rest != all.rest;
    }
    return left_out;
}

static bool next_types(RuleProver *p)
{
    for (uint32_t i = 0; i < rule_of(p)->type_count; i++) {
        p->at.types[i] = type_set_next(p->types[i], p->at.types[i]);
        if (p->at.types[i])
            return true;
        p->at.types[i] = type_set_next(p->types[i], TYPE_VOID);
    }
    return false;
}

/* Verdicts */

static void describe_case(const RuleProver *p, Text *out)
{
    const RuleCase *at = &p->at;
    for (uint32_t i = 0; i < rule_of(p)->type_count; i++) {
        Type type = at->types[i];
        text_add(out, i ? ", " : "at ");
        if (type_is_int(type))
            text_format(out, "i%u", scalar_bits(type));
        else
            text_add(out, type == TYPE_PTR ? "ptr" : float_format(type)->text);
    }
    if (at->form->choices[0])
        text_format(out, ", with %s", at->form->choices);
    if (at->edge)
        text_format(out, ", over an edge of kind %u", at->edge);
    text_add(out, ":\n");
}

/* Ends the work on this form. A refutation outranks what an earlier form gave. */
static void settle(RuleProver *p, ProofVerdict verdict, const char *reason)
{
    p->form_is_settled = true;
    if (p->proof.verdict != PROOF_PROVED && verdict != PROOF_REFUTED)
        return;
    p->proof.verdict = verdict;
    text_truncate(&p->proof.detail, 0);
    if (verdict != PROOF_UNSUPPORTED)
        describe_case(p, &p->proof.detail);
    else if (p->at.form->choices[0])
        text_format(&p->proof.detail, "with %s:\n", p->at.form->choices);
    text_add(&p->proof.detail, reason);
}

/* One case */

/* Long carry chains stall a bit-blaster, while integers settle sums and products at once. */
static bool suits_integers(const Terms *t, Term formula)
{
    Arena arena = {0};
    IdList below = terms_below(t, &formula, 1, &arena);
    bool has_wide_arithmetic = false, has_bit_work = false;
    for (uint32_t i = 0; i < below.count; i++) {
        TermNode node = term_node(t, below.items[i]);
        has_wide_arithmetic |= node.op >= T_ADD && node.op <= T_SREM && node.width >= WIDE_BITS;
        has_bit_work |= node.op >= T_WITH_NAN || (node.op >= T_SHL && node.op <= T_ASHR) ||
                        (node.op >= T_AND && node.op <= T_XOR && node.width > 1);
    }
    arena_free(&arena);
    return has_wide_arithmetic && !has_bit_work;
}

static Answer ask(RuleProver *p, Term formula, IdList universal)
{
    Query query = {formula, universal.items, universal.count, .seconds = p->options->seconds};
    if (!universal.count && suits_integers(p->t, formula)) {
        Query quick = {formula, .encoding = ENCODING_INTEGERS, .seconds = query.seconds / 20};
        Answer answer = solver_check(p->solver, &quick);
        if (answer != ANSWER_UNKNOWN)
            return answer;
    }
    return solver_check(p->solver, &query);
}

/* The solver has just found a model of `formula`. Settles the form as refuted if the interpreter
 * confirms that one, or one with objects that it can lay out. */
static bool refute(RuleProver *p, const RuleEncoding *e, Term formula, Observation observation)
{
    if (observation == OBSERVE_LOAD && case_type(&p->at, rule_of(p)->left) != TYPE_PTR)
        return false;
    Text example = {0};
    Term replayable = counterexample_is_replayable(e, observation);
    bool has_model = replayable == TERM_TRUE ||
                     ask(p, term_and(p->t, formula, replayable), e->source_choices.variables) ==
                         ANSWER_SATISFIABLE;
    bool refuted = has_model && counterexample_replay(e, p->solver, observation, &example);
    if (refuted)
        settle(p, PROOF_REFUTED, example.bytes);
    text_free(&example);
    return refuted;
}

static void check_refinement(RuleProver *p, const RuleEncoding *e)
{
    Term formula = term_and(p->t, e->assumed, e->wrong);
    Answer answer = ask(p, formula, e->source_choices.variables);
    if (answer == ANSWER_UNKNOWN)
        settle(p, PROOF_UNKNOWN, solver_reason(p->solver));
    else if (answer == ANSWER_SATISFIABLE && !refute(p, e, formula, OBSERVE_RESULT) &&
             !refute(p, e, formula, OBSERVE_LOAD))
        settle(p, PROOF_UNKNOWN,
               "the solver finds a difference that the interpreter cannot confirm");
}

static void check_matching(RuleProver *p, const RuleEncoding *e)
{
    uint32_t edge = 1U << p->at.edge;
    if (p->matched_edges & edge)
        return;
    Answer answer = ask(p, term_and(p->t, e->assumed, e->matches), (IdList){0});
    if (answer == ANSWER_SATISFIABLE)
        p->matched_edges |= edge;
    else if (answer == ANSWER_UNKNOWN)
        settle(p, PROOF_UNKNOWN, solver_reason(p->solver));
}

typedef void Check(RuleProver *p, const RuleEncoding *e);

static void check_encoded(RuleProver *p, Check *check)
{
    RuleEncoding *e = heap_alloc(sizeof *e);
    rule_encode(e, p->t, &p->at);
    check(p, e);
    rule_encoding_free(e);
    free(e);
}

/* The name of the amount that the node shifts by, or NO_NODE. */
static NodeId shift_amount(const Rule *rule, const RuleNode *node)
{
    bool is_shift = op_is_shift(node->op);
    NodeId name = node->operands[is_shift];
    NodeKind kind = rule->nodes[name].kind;
    bool is_name = kind == NODE_VALUE || kind == NODE_CONSTANT;
    return (is_shift || node->kind == NODE_POWER) && is_name ? name : NO_NODE;
}

/* A shift by an unknown amount stalls the solver beside a product, a quotient or another such
 * shift. There are few amounts, so each becomes a query of its own. */
static void choose_pins(RuleProver *p)
{
    const Rule *rule = rule_of(p);
    Pin pins[MAX_PINS] = {0};
    uint32_t count = 0;
    bool has_product = false;
    for (const RuleNode *node = rule->nodes; node < rule->nodes + rule->node_count; node++) {
        has_product |= node->op == OP_MUL || op_is_division(node->op) || node->op == OP_GEP;
        NodeId name = shift_amount(rule, node);
        if (name && count < MAX_PINS && name != pins[0].name)
            pins[count++].name = name;
    }
    for (uint32_t i = 0; i < count && (has_product || count > 1); i++)
        p->at.pins[i] = pins[i];
}

static bool next_pins(RuleProver *p)
{
    for (Pin *pin = p->at.pins; pin < p->at.pins + MAX_PINS && pin->name; pin++) {
        if (pin->value++ < scalar_bits(case_type(&p->at, pin->name)))
            return true;
        pin->value = 0;
    }
    return false;
}

static void check_case(RuleProver *p, Check *check)
{
    memset(p->at.pins, 0, sizeof p->at.pins);
    if (check == check_refinement) {
        choose_pins(p);
        p->proof.cases++;
    }
    while (!p->form_is_settled) {
        check_encoded(p, check);
        if (!next_pins(p))
            break;
    }
}

/* All cases */

static uint32_t all_edges(const Rule *rule)
{
    return rule->edge_kinds ? (uint32_t)low_mask(rule->edge_kinds) << 1 : 1;
}

/* Returns whether any stated type was left out. */
static bool check_cases(RuleProver *p, Check *check, bool only_common)
{
    const Rule *rule = rule_of(p);
    bool left_out = choose_types(p, only_common);
    uint32_t choices = 0;
    do {
        if (++choices > MAX_TYPE_CHOICES)
            settle(p, PROOF_UNKNOWN, "too many combinations of types; state fewer with 'at'");
        if (check == check_matching && p->matched_edges == all_edges(rule))
            break;
        if (!rule_casts_fit(rule, p->at.types))
            continue;
        for (p->at.edge = rule->edge_kinds > 0; p->at.edge <= rule->edge_kinds; p->at.edge++)
            check_case(p, check);
        p->at.edge = 0;
    } while (!p->form_is_settled && next_types(p));
    return left_out;
}

static void reject_repeated_name(RuleProver *p, NodeId name)
{
    const char *text = p->at.form->names[name] ? p->at.form->names[name] : "undef";
    Text advice = {0};
    text_format(&advice, "the right side uses '%s' twice, and it may be undef; use settled(%s)",
                text, text);
    settle(p, PROOF_UNKNOWN, advice.bytes);
    text_free(&advice);
}

static void prove_form(RuleProver *p, const RuleForm *form)
{
    p->at = (RuleCase){form};
    p->matched_edges = 0;
    p->form_is_settled = false;
    check_cases(p, check_matching, false);
    if (!p->form_is_settled && p->matched_edges != all_edges(&form->rule))
        settle(p, PROOF_UNSUPPORTED,
               "it can never match: at no stated type do its casts and conditions all hold");
    if (!p->form_is_settled)
        p->proof.left_out_types |= check_cases(p, check_refinement, p->options->common_types);
    NodeId repeated = rule_repeated_name(&form->rule);
    if (!p->form_is_settled && repeated)
        reject_repeated_name(p, repeated);
}

RuleProof prove_rule(const RuleForm *forms, uint32_t count, const ProveOptions *options)
{
    SolverSession session = {options->solver, forms->name};
    RuleProver p = {options, solver_terms_new(&session), .proof.verdict = PROOF_PROVED};
    p.solver = solver_new(p.t, &session);
    for (uint32_t i = 0; i < count && p.proof.verdict != PROOF_REFUTED; i++)
        prove_form(&p, &forms[i]);
    solver_free(p.solver);
    terms_free(p.t);
    return p.proof;
}
