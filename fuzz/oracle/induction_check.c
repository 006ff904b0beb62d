/* Follows a run, counting each loop's iterations. A description is evaluated here by its
 * definition, with none of the algebra that made it. */
#include "fuzz/oracle/induction_check.h"

#include "optimizer/ir/text/print.h"
#include "reference-interp/machine/interp.h"

#include <inttypes.h>

enum { CLOSED_FORM_ITERATIONS = 40, MAX_FOLLOWED_DEPTH = 64 };

typedef struct ValuePredictions {
    bool known;
    const Induction *plain;
    const Induction *extended[2]; /* unsigned, signed */
    Facts range;
    Truth truth; /* of a comparison */
} ValuePredictions;

typedef struct FuncAnalysis {
    const Loops *loops;
    Inductions *inductions;
    ValuePredictions *values;
} FuncAnalysis;

typedef struct Seen {
    uint64_t bits;
    bool defined;
} Seen;

typedef struct Frame {
    const Func *f;
    const FuncAnalysis *analysis;
    Block block;
    Seen *seen;          /* by Value */
    uint64_t *iteration; /* by LoopId */
} Frame;

typedef struct Checker {
    InductionCheck *check;
    Arena arena;
    FuncAnalysis *funcs; /* by SymbolId */
    uint32_t depth;
    Frame frames[MAX_FOLLOWED_DEPTH];
} Checker;

/* NULL if there is nothing to check in the running function. */
static Frame *current_frame(Checker *checker)
{
    if (!checker->depth || checker->depth > MAX_FOLLOWED_DEPTH || checker->check->violation.length)
        return NULL;
    Frame *frame = &checker->frames[checker->depth - 1];
    return frame->seen ? frame : NULL;
}

/* Evaluation */

static bool look_up(void *context, Value v, uint64_t *bits)
{
    const Frame *frame = context;
    *bits = frame->seen[v].bits;
    return frame->seen[v].defined;
}

static bool evaluate(Frame *frame, Scev x, uint64_t *bits)
{
    return scev_evaluate(inductions_scevs(frame->analysis->inductions), x, look_up, frame, bits);
}

static uint64_t power(uint64_t base, uint64_t exponent)
{
    uint64_t result = 1;
    for (; exponent; exponent >>= 1, base *= base)
        result *= exponent & 1 ? base : 1;
    return result;
}

/* After as many divisions as it has bits, only the sign of a number can still change. */
static bool divide(const Induction *x, uint64_t *bits, uint64_t divisor, uint64_t times)
{
    int64_t by = sign_extend(divisor, x->type);
    for (uint64_t i = MIN(times, 64 + times % 2); i > 0; i--) {
        if (!divisor)
            return false;
        if (x->op == OP_UDIV)
            *bits /= divisor;
        else
            *bits = by == -1 ? -*bits : (uint64_t)(sign_extend(*bits, x->type) / by);
    }
    return true;
}

static bool predict(Frame *frame, const Induction *x, uint64_t i, uint64_t *bits)
{
    uint64_t step = 0, growth = 0, offset = 0;
    if (x->kind == INDUCTION_WRAP && i > 0)
        return predict(frame, x->rest, i - 1, bits);
    if (x->kind == INDUCTION_PERIODIC && i % x->length)
        return predict(frame, x->rest, i % x->length - 1, bits);
    if (x->kind == INDUCTION_NARROW) {
        if (!predict(frame, x->rest, i, bits))
            return false;
        *bits = x->op == OP_SEXT ? (uint64_t)sign_extend(*bits, x->rest->type)
                                 : *bits & low_mask(x->rest->type);
        return true;
    }
    if (!evaluate(frame, x->start, bits) || (x->step && !evaluate(frame, x->step, &step)) ||
        (x->growth && !evaluate(frame, x->growth, &growth)) ||
        (x->offset && !evaluate(frame, x->offset, &offset)))
        return false;
    if (x->kind != INDUCTION_GEOMETRIC)
        *bits += step * i + growth * (i % 2 ? (i - 1) / 2 * i : i / 2 * (i - 1));
    else if (x->op == OP_MUL)
        *bits *= power(step, i);
    else if (!divide(x, bits, step, i))
        return false;
    *bits += offset;
    return true;
}

/* Values */

static void judge(Checker *checker, const Frame *frame, LoopId loop, Value v, const char *property,
                  bool holds)
{
    Text *out = &checker->check->violation;
    checker->check->confirmed += holds;
    if (holds || out->length)
        return;
    text_format(out, "the %s of ", property);
    if (v)
        print_value(out, frame->f, v);
    else
        print_block_label(out, frame->f, frame->analysis->loops->items[loop].header);
    text_format(out, " in @%s is wrong in iteration %" PRIu64, func_symbol(frame->f)->name,
                frame->iteration[loop]);
}

static void judge_bits(Checker *checker, const Frame *frame, LoopId loop, Value v,
                       const char *property, uint64_t predicted)
{
    uint64_t mask = low_mask(scalar_bits(value_type(frame->f, v)));
    judge(checker, frame, loop, v, property, (predicted & mask) == frame->seen[v].bits);
}

static Truth settled_truth(const Frame *frame, LoopId loop, Value v)
{
    const Func *f = frame->f;
    Predicate predicate = (Predicate)inst_at(f, v)->predicate;
    for (Truth truth = TRUTH_TRUE; truth != TRUTH_UNKNOWN; truth--) {
        if (induction_proves(frame->analysis->inductions, loop, value_block(f, v), predicate,
                             operand(f, v, 0), operand(f, v, 1)))
            return truth;
        predicate = predicate_inverted(predicate);
    }
    return TRUTH_UNKNOWN;
}

static const ValuePredictions *predictions_about(const Frame *frame, LoopId loop, Value v)
{
    const Func *f = frame->f;
    Inductions *inductions = frame->analysis->inductions;
    ValuePredictions *predictions = &frame->analysis->values[v];
    if (predictions->known)
        return predictions;
    predictions->known = true;
    predictions->plain = induction_of(inductions, loop, v);
    if (value_type(f, v) == TYPE_PTR)
        return predictions;
    predictions->range = induction_range(inductions, loop, v, value_block(f, v));
    for (int is_signed = 0; is_signed <= 1; is_signed++)
        predictions->extended[is_signed] = induction_extended(inductions, loop, v, is_signed);
    if (value_op(f, v) == OP_ICMP)
        predictions->truth = settled_truth(frame, loop, v);
    return predictions;
}

static void check_integer(Checker *checker, Frame *frame, LoopId loop, Value v)
{
    const ValuePredictions *predictions = &frame->analysis->values[v];
    uint64_t bits = frame->seen[v].bits, predicted = 0;
    int64_t number = sign_extend(bits, value_type(frame->f, v));
    Facts range = predictions->range;
    judge(checker, frame, loop, v, "range",
          range.unsigned_min <= bits && bits <= range.unsigned_max && range.signed_min <= number &&
              number <= range.signed_max);
    for (int is_signed = 0; is_signed <= 1; is_signed++)
        if (predictions->extended[is_signed] &&
            predict(frame, predictions->extended[is_signed], frame->iteration[loop], &predicted))
            judge(checker, frame, loop, v, "extension",
                  predicted == (is_signed ? (uint64_t)number : bits));
    if (predictions->truth)
        judge_bits(checker, frame, loop, v, "settled result", predictions->truth == TRUTH_TRUE);
}

static void check_value(Checker *checker, Frame *frame, LoopId loop, Value v)
{
    const ValuePredictions *predictions = predictions_about(frame, loop, v);
    Inductions *inductions = frame->analysis->inductions;
    uint64_t i = frame->iteration[loop], predicted = 0;
    if (predictions->plain && predict(frame, predictions->plain, i, &predicted))
        judge_bits(checker, frame, loop, v, "description", predicted);
    if (predictions->plain && !induction_is_affine(predictions->plain) &&
        i < CLOSED_FORM_ITERATIONS) {
        Scev number = scev_constant(inductions_scevs(inductions), TYPE_I64, i);
        if (evaluate(frame, induction_at(inductions, predictions->plain, number), &predicted))
            judge_bits(checker, frame, loop, v, "closed form", predicted);
    }
    if (value_type(frame->f, v) != TYPE_PTR)
        check_integer(checker, frame, loop, v);
}

/* Trip counts */

static bool test_result(Frame *frame, Scev test, uint64_t *result)
{
    *result = 1;
    return !test || evaluate(frame, test, result);
}

/* How many back edges the loop may take this time, if the analysis says. */
static bool predicted_count(Frame *frame, const TripCount *trip, uint64_t *count)
{
    uint64_t finite = 0, entered = 0;
    *count = 0;
    return trip->count && test_result(frame, trip->finite_test, &finite) && finite &&
           test_result(frame, trip->entry_test, &entered) &&
           (!entered || evaluate(frame, trip->count, count));
}

static void check_back_edge(Checker *checker, Frame *frame, LoopId loop)
{
    const TripCount *trip = induction_trip_count(frame->analysis->inductions, loop);
    uint64_t count = 0, taken = ++frame->iteration[loop];
    if (trip->count)
        judge(checker, frame, loop, NO_VALUE, "trip count",
              taken <= trip->most && (!predicted_count(frame, trip, &count) || taken <= count));
}

static void check_exit(Checker *checker, Frame *frame, LoopId loop)
{
    Inductions *inductions = frame->analysis->inductions;
    const TripCount *trip = induction_trip_count(inductions, loop);
    uint64_t count = 0, predicted = 0;
    if (!predicted_count(frame, trip, &count) ||
        !(trip->exact || (trip->whole_test && frame->block == trip->exiting)))
        return;
    judge(checker, frame, loop, NO_VALUE, "trip count", frame->iteration[loop] == count);
    Scev last = induction_back_edges(inductions, loop);
    EACH_PHI (phi, frame->f, frame->analysis->loops->items[loop].header)
        if (frame->seen[phi].defined &&
            evaluate(frame, induction_at(inductions, induction_of(inductions, loop, phi), last),
                     &predicted))
            judge_bits(checker, frame, loop, phi, "exit value", predicted);
}

/* The observer */

static void remember(Frame *frame, Value v, Datum datum)
{
    if (type_has_scevs(value_type(frame->f, v)))
        frame->seen[v] = (Seen){datum.scalars->bits.words[0], scalar_is_defined(datum.scalars)};
}

static const FuncAnalysis *analyse(Checker *checker, const Func *f)
{
    FuncAnalysis *analysis = &checker->funcs[f->symbol];
    if (analysis->loops)
        return analysis;
    const Dominators *dom = dom_compute(f, &checker->arena);
    analysis->loops = loops_compute(f, dom, &checker->arena);
    if (analysis->loops->count == 1)
        return analysis;
    analysis->inductions = inductions_new(f, dom, analysis->loops, &checker->arena);
    analysis->values = ARENA_ARRAY(&checker->arena, ValuePredictions, f->insts.count);
    if (checker->check->tamper)
        checker->check->tamper(f, analysis->loops, analysis->inductions);
    return analysis;
}

static void on_enter(void *context, const Func *f, const Datum *arguments)
{
    Checker *checker = context;
    if (++checker->depth > MAX_FOLLOWED_DEPTH)
        return;
    Frame *frame = &checker->frames[checker->depth - 1];
    *frame = (Frame){f, analyse(checker, f), ENTRY_BLOCK};
    if (!frame->analysis->inductions)
        return;
    frame->seen = heap_alloc(f->insts.count * sizeof(Seen));
    frame->iteration = heap_alloc(frame->analysis->loops->count * sizeof(uint64_t));
    for (uint32_t i = 0; i < f->parameter_count; i++)
        remember(frame, func_arg(i), arguments[i]);
}

static void on_leave(void *context, const Func *f)
{
    (void)f;
    Checker *checker = context;
    if (--checker->depth < MAX_FOLLOWED_DEPTH) {
        free(checker->frames[checker->depth].seen);
        free(checker->frames[checker->depth].iteration);
    }
}

static void on_block(void *context, const Func *f, Block b)
{
    (void)f;
    Frame *frame = current_frame(context);
    if (!frame)
        return;
    const Loops *loops = frame->analysis->loops;
    LoopId kept = loops->innermost[frame->block], entered = loops->innermost[b];
    for (; !loop_contains(loops, kept, b); kept = loops->items[kept].parent)
        check_exit(context, frame, kept);
    if (entered != kept)
        frame->iteration[entered] = 0;
    else if (entered && loops->items[entered].header == b)
        check_back_edge(context, frame, entered);
    frame->block = b;
}

static void on_value(void *context, const Func *f, Value v, Datum datum)
{
    Frame *frame = current_frame(context);
    if (!frame)
        return;
    remember(frame, v, datum);
    LoopId loop = frame->analysis->loops->innermost[value_block(f, v)];
    if (loop && frame->seen[v].defined)
        check_value(context, frame, loop, v);
}

static bool has_loops(Checker *checker, const Module *m)
{
    EACH_SYMBOL (id, m) {
        const Func *f = module_symbol(m, id)->body;
        if (f && f->blocks.count > ENTRY_BLOCK + 1 && analyse(checker, f)->inductions)
            return true;
    }
    return false;
}

static void observe_run(Checker *checker, const Module *m, SymbolId entry, const RunInput *input)
{
    Observer observer = {checker, on_enter, on_leave, on_block, on_value};
    Interp *interp =
        interp_new(m, &(InterpOptions){.fuel = checker->check->fuel, .observer = &observer});
    Outcome outcome = {0};
    interp_run(interp, entry, input, &outcome);
    /* The analysis may rest on the absence of undefined behaviour that was still to come. */
    if (!outcome_finished(&outcome))
        text_truncate(&checker->check->violation, 0);
    while (checker->depth)
        on_leave(checker, NULL);
    outcome_free(&outcome);
    interp_free(interp);
}

bool induction_check(InductionCheck *check, const Module *m, SymbolId entry, const RunInput *input)
{
    Checker checker = {check};
    checker.funcs = ARENA_ARRAY(&checker.arena, FuncAnalysis, m->symbols.count);
    text_truncate(&check->violation, 0);
    if (has_loops(&checker, m))
        observe_run(&checker, m, entry, input);
    arena_free(&checker.arena);
    return !check->violation.length;
}
