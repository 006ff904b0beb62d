/* A scan with a small bound is unrolled. Any other stops at a new variable, of which we assume that
 * the scan stops there and at no earlier position. The solver gets the second half only for the
 * positions that matter in practice: the first, and those at which other scans stopped. Some such
 * variable always exists, since every object ends, so these assumptions exclude no input. */
#include "smt/semantics/scan.h"

#include "smt/semantics/access.h"
#include "smt/semantics/aliasing.h"
#include "smt/semantics/undef.h"
#include "smt/semantics/values.h"

enum { MAX_OPEN_STEPS = 64, MAX_STEPS = 4096, MAX_RELATED_SCANS = 8, MAX_CHOICE_DEPTH = 3 };

typedef struct PastScan {
    Scan scan;
    const Memory *memory;
    Term passed;
    bool is_exact;
    uint32_t line;
} PastScan;

void run_require_no_quantified_choice(SymbolicRun *run)
{
    if (run->chooser.variables.count)
        world_give_up(run->w, "line %u gives the C library text that may depend on a choice",
                      run->line);
}

static Term read_into(SymbolicRun *run, const Memory *memory, Lane pointer, Term offset,
                      ScanStop *stop)
{
    Terms *t = run->t;
    pointer.bits = term_add(t, pointer.bits, offset);
    Lane byte = memory_read(&run->simulation->memories, memory, pointer, 1, 1).items[0];
    Term is_inside = pointer_spans(run->w, pointer, term_const(t, 64, 1));
    stop->is_outside = term_or(t, stop->is_outside, term_not(t, is_inside));
    stop->is_unspecified = term_or(t, stop->is_unspecified, lane_is_unspecified(t, byte));
    return byte.bits;
}

/* Whether the scan stops after `passed` bytes, if it gets so far. */
static Term stops_at(SymbolicRun *run, const PastScan *past, Term passed, ScanStop *stop)
{
    Terms *t = run->t;
    const Scan *scan = &past->scan;
    Term offset = scan->is_backward ? term_add(t, scan->limit, term_not(t, passed)) : passed;
    *stop = (ScanStop){passed, scan->limit ? term_ule(t, scan->limit, passed) : TERM_FALSE,
                       TERM_FALSE, TERM_FALSE};
    Term byte = stop->bytes[0] = stop->bytes[1] =
        read_into(run, past->memory, scan->pointer, offset, stop);
    if (scan->other.object)
        stop->bytes[1] = read_into(run, past->memory, scan->other, offset, stop);
    Term found = term_ne(t, byte, stop->bytes[1]);
    if (scan->wanted)
        found = term_or(t, found, term_eq(t, byte, scan->wanted));
    for (uint32_t i = 0; scan->ends_at_nul && i < 2; i++)
        found = term_or(t, found, term_is(t, stop->bytes[i], 0));
    return term_or(t, term_or(t, stop->at_limit, found),
                   term_or(t, stop->is_outside, stop->is_unspecified));
}

/* Unrolling */

/* The size of the largest constant that `object` may be; UINT64_MAX if it may be anything else. */
static uint64_t constant_size(const World *w, Term object, uint32_t depth)
{
    TermNode node = term_node(w->t, object);
    if (node.op == T_ITE && depth < MAX_CHOICE_DEPTH) {
        uint64_t first = constant_size(w, node.operands[1], depth + 1);
        uint64_t second = constant_size(w, node.operands[2], depth + 1);
        return MAX(first, second);
    }
    const Object *known = object_known(w, object);
    return known && known->has_size && known->read_only ? known->size : UINT64_MAX;
}

/* A scan that has passed so many bytes is at its limit, or outside an object. */
static uint64_t scan_bound(const World *w, const Scan *scan)
{
    uint64_t bound = constant_size(w, scan->pointer.object, 0);
    uint64_t other = scan->other.object ? constant_size(w, scan->other.object, 0) : UINT64_MAX;
    bool is_limited = scan->limit && term_is_const(w->t, scan->limit);
    return MIN(MIN(bound, other), is_limited ? term_node(w->t, scan->limit).aux : UINT64_MAX);
}

static ScanStop stop_ite(Terms *t, Term condition, ScanStop a, ScanStop b)
{
    return (ScanStop){term_ite(t, condition, a.passed, b.passed),
                      term_ite(t, condition, a.at_limit, b.at_limit),
                      term_ite(t, condition, a.is_outside, b.is_outside),
                      term_ite(t, condition, a.is_unspecified, b.is_unspecified),
                      {term_ite(t, condition, a.bytes[0], b.bytes[0]),
                       term_ite(t, condition, a.bytes[1], b.bytes[1])}};
}

static bool unroll(SymbolicRun *run, const PastScan *past, ScanStop *stop)
{
    uint64_t bound = scan_bound(run->w, &past->scan);
    uint32_t count = 0, most = bound == UINT64_MAX ? 0 : MAX_OPEN_STEPS;
    Term conditions[MAX_OPEN_STEPS];
    ScanStop open[MAX_OPEN_STEPS];
    for (uint64_t i = 0;; i++) {
        Term stops = stops_at(run, past, term_const(run->t, 64, i), stop);
        if (stops == TERM_TRUE || i == bound)
            break;
        if (i == MAX_STEPS || (stops != TERM_FALSE && count == most))
            return false;
        if (stops != TERM_FALSE) {
            conditions[count] = stops;
            open[count++] = *stop;
        }
    }
    while (count--)
        *stop = stop_ite(run->t, conditions[count], open[count], *stop);
    return true;
}

/* Scans of any length */

static void assume_passes(SymbolicRun *run, const PastScan *past, Term position)
{
    Terms *t = run->t;
    if (past->is_exact || position == past->passed)
        return;
    Term stops = stops_at(run, past, position, &(ScanStop){0});
    simulation_assume(run->simulation, &path_always,
                      term_implies(t, term_ult(t, position, past->passed), term_not(t, stops)));
}

static bool varies_in_loops(SymbolicRun *run, Term x)
{
    IdList below = terms_below(run->t, &x, 1, run->arena);
    for (uint32_t i = 0; i < below.count; i++)
        if (idmap_get(&run->w->scopes, below.items[i]) || loop_byte_scope(run->t, below.items[i]))
            return true;
    return false;
}

/* Scans that look alike at every position share their variable. */
static ScanStop stop_at_variable(SymbolicRun *run, PastScan *past)
{
    ScanStop stop;
    run_require_no_quantified_choice(run);
    Term anywhere = world_variable(run->w, unknown_name(UNKNOWN_SCAN, 0), 64);
    Term look = stops_at(run, past, anywhere, &stop);
    Scope scope = run->scope && varies_in_loops(run, look) ? run->scope : 0;
    past->passed = world_scoped_variable(run->w, scope, unknown_name(UNKNOWN_SCAN, look), 64);
    simulation_assume(run->simulation, &path_always, stops_at(run, past, past->passed, &stop));
    assume_passes(run, past, term_const(run->t, 64, 0));
    return stop;
}

/* Takes the latest scans, and then the latest that start at the same place or on the same line. */
static void relate_to_earlier(SymbolicRun *run, const PastScan *scan)
{
    Simulation *simulation = run->simulation;
    for (uint32_t i = simulation->scans.count, related = 0;
         i-- && related < 2 * MAX_RELATED_SCANS;) {
        const PastScan *earlier = &simulation->scans.items[i];
        if (related >= MAX_RELATED_SCANS && earlier->line != scan->line &&
            earlier->scan.pointer.bits != scan->scan.pointer.bits)
            continue;
        assume_passes(run, scan, earlier->passed);
        assume_passes(run, earlier, scan->passed);
        related++;
    }
    ARENA_PUSH(run->arena, &simulation->scans, *scan);
}

/* For type tags and alias scopes. */
static void note_bytes_read(SymbolicRun *run, Scan scan, ScanStop stop)
{
    Terms *t = run->t;
    Term count = term_add(t, stop.passed, term_zext(t, term_not(t, stop.at_limit), 64));
    if (scan.is_backward)
        scan.pointer.bits = term_add(t, scan.pointer.bits, term_sub(t, scan.limit, count));
    run_note_access(run, scan.pointer, count, 1, false);
    if (scan.other.object)
        run_note_access(run, scan.other, count, 1, false);
}

ScanStop run_scan_leniently(SymbolicRun *run, Scan scan)
{
    Terms *t = run->t;
    Term reads = scan.limit ? term_not(t, term_is(t, scan.limit, 0)) : TERM_TRUE;
    run_check_access(run, scan.pointer, term_zext(t, reads, 64), 1, false);
    if (scan.other.object)
        run_check_access(run, scan.other, term_zext(t, reads, 64), 1, false);
    PastScan past = {scan, run->state.memory, .line = run->line};
    ScanStop stop;
    past.is_exact = unroll(run, &past, &stop);
    if (!past.is_exact)
        stop = stop_at_variable(run, &past);
    past.passed = stop.passed;
    relate_to_earlier(run, &past);
    note_bytes_read(run, scan, stop);
    run_undefined_if(run, term_and(t, term_not(t, stop.at_limit), stop.is_outside),
                     "may have the C library read out of bounds");
    return stop;
}

ScanStop run_scan(SymbolicRun *run, Scan scan)
{
    ScanStop stop = run_scan_leniently(run, scan);
    run_undefined_if(run, term_and(run->t, term_not(run->t, stop.at_limit), stop.is_unspecified),
                     "may have the C library read poison or undef");
    for (uint32_t i = 0; run->side == TARGET && i < 2; i++)
        undef_forbid(run, lane_defined(run->t, stop.bytes[i], NO_TERM),
                     term_not(run->t, stop.at_limit), "may have the C library read undef");
    return stop;
}
