/* The order of the cuts, and delta debugging over the places of each.
 *
 * A cut is first made everywhere, then in ever smaller runs of places, from the last: users go
 * before what they use. While the module is large only long runs are tried, since any cut that
 * succeeds makes all later tests cheaper.
 *
 * More jobs only look ahead. Each tests one of the candidates that would come next if this one
 * passed the compiler, and a refusal is remembered; so they change the time and never the result.
 */
#include "fuzz/reduce/reducer.h"

#include <sys/wait.h>
#include <unistd.h>

typedef enum Manner {
    COARSE = 1 << 0, /* worth trying on a large module */
    SINGLY = 1 << 1, /* its places exclude each other */
    ONCE = 1 << 2,   /* and after a success the rest are stale */
} Manner;

typedef struct Cut {
    const char *name;
    void (*apply)(Edit *e);
    uint32_t variant;
    uint8_t manner;
    uint8_t licences;
} Cut;

static const Cut cuts[] = {
    {"options", cut_configuration, 0, COARSE},
    {"symbols", cut_symbols, 0, COARSE},
    {"code that never ran", cut_untaken_edges, 0, COARSE},
    {"entry", cut_to_callee, OBSERVED_LAST, COARSE | SINGLY | ONCE, MAY_CHANGE_SYMPTOM},
    {"jumps", cut_jumps, 0, COARSE},
    {"effects", cut_effects, 0, COARSE},
    {"branches", cut_branches, 1, COARSE},
    {"branches", cut_branches, 0, COARSE},
    {"first wrong value", cut_at_value, true, SINGLY | ONCE, MAY_CHANGE_SYMPTOM},
    {"repeated values", cut_values_to_twins, 0, COARSE},
    {"constant values", cut_values_to_constants, OBSERVED_ALWAYS, COARSE},
    {"arguments", cut_values_to_arguments, OBSERVED_LAST, COARSE},
    {"varying values", cut_values_to_constants, OBSERVED_LAST, COARSE},
    {"parameters", cut_parameters, false, COARSE},
    {"definitions", cut_definitions, 0, COARSE},
    {"calls", cut_calls_by_inlining, 0, COARSE | SINGLY},
    {"operands", cut_values_to_operands, 0, COARSE},
    {"operands", cut_values_to_operands, 1},
    {"operands", cut_values_to_operands, 2},
    {"cases", cut_switch_cases, 0, COARSE},
    {"blocks", cut_unreachable_blocks, 0, COARSE},
    {"input", cut_witness_objects, false, COARSE},
    {"arguments", cut_values_to_arguments, OBSERVED_FIRST},
    {"varying values", cut_values_to_constants, OBSERVED_FIRST},
    {"entry", cut_to_callee, OBSERVED_FIRST, SINGLY | ONCE, MAY_CHANGE_SYMPTOM | MAY_SEARCH},
    {"result", cut_at_value, false, SINGLY | ONCE, MAY_CHANGE_SYMPTOM},
    {"shared values", cut_operands_to_constants},
    {"values", cut_values_to_constants, OBSERVED_NEVER},
    {"results", cut_results},
    {"detours", cut_detours, 0},
    {"detours", cut_detours, 1},
};

/* These seldom let an instruction go, so they wait until the others are done. */
static const Cut polishes[] = {
    {"attributes", cut_attributes},         {"flags", cut_flags},
    {"exceptions", cut_exception_handling}, {"properties", cut_properties},
    {"lanes", cut_lanes, 0, SINGLY | ONCE}, {"widths", cut_widths, 0, SINGLY | ONCE, MAY_SEARCH},
    {"parameters", cut_parameters, true},   {"constants", cut_constants, 0},
    {"constants", cut_constants, 1},        {"constants", cut_constants, 2},
    {"constants", cut_constants, 3},        {"input", cut_witness_arguments, 0},
    {"input", cut_witness_arguments, 1},    {"input", cut_witness_arguments, 2},
    {"input", cut_witness_arguments, 3},    {"input", cut_witness_objects, true, SINGLY},
};

enum {
    LARGE_MODULE = 60, /* instructions */
    COARSEST_RUNS = 8, /* in a first coarse round; each round that fails to help doubles it */
    MAX_JOBS = 64,
    MAX_IDLE_ROUNDS = 8, /* that change the module without making it smaller */
};

typedef struct Round {
    Reducer *r;
    bool sweeps;   /* whatever a cut leaves unused goes with it */
    uint32_t runs; /* at most this many runs of places for a cut; 0 for no limit */
} Round;

/* Returns the number of places. With a `candidate`, `*fresh` tells whether it needs testing. */
static uint32_t make_candidate(const Round *round, const Cut *cut, uint32_t first, uint32_t count,
                               Candidate *candidate, bool *fresh)
{
    const Reduction *best = round->r->best;
    Failure failure = {0};
    failure_copy(&failure, &best->failure);
    Edit e = {module_clone(best->module), &failure,       &round->r->trace,
              .variant = cut->variant,    .first = first, .count = count};
    if (failure_is_wrong_code(&failure))
        e.entry = module_find(e.module, text_string(&failure.function));
    cut->apply(&e);
    if (candidate) {
        edit_sweep(&e, round->sweeps);
        *fresh = candidate_prepare(round->r, e.module, &failure, cut->licences, candidate);
    }
    module_free(e.module);
    arena_free(&e.arena);
    failure_free(&failure);
    return e.places;
}

typedef struct Scout {
    Candidate candidate;
    pid_t process;
} Scout;

/* Starts testing the runs of places that end at `end` and before. Returns how many. */
static uint32_t send_scouts(const Round *round, const Cut *cut, uint32_t end, uint32_t length,
                            Scout *scouts)
{
    Reducer *r = round->r;
    uint32_t count = 0, wanted = r->slow_tests ? MIN(MAX(r->options.jobs, 1), MAX_JOBS) - 1 : 0;
    for (; end && count < wanted; end -= MIN(end, length)) {
        Scout *scout = &scouts[count];
        bool fresh;
        make_candidate(round, cut, end - MIN(end, length), MIN(end, length), &scout->candidate,
                       &fresh);
        scout->process = fresh ? fork() : -1;
        if (!scout->process)
            _exit(candidate_fails(r, &scout->candidate) ? EXIT_FAILURE : EXIT_SUCCESS);
        if (scout->process > 0)
            count++;
        else
            candidate_free(&scout->candidate);
    }
    return count;
}

static void recall_scouts(Reducer *r, Scout *scouts, uint32_t count, bool still_relevant)
{
    for (uint32_t i = 0; i < count; i++) {
        int status;
        if (waitpid(scouts[i].process, &status, 0) > 0 && status == 0 && still_relevant)
            idmap_put(&r->refused, scouts[i].candidate.hash, 1);
        candidate_free(&scouts[i].candidate);
    }
}

static bool try_run(const Round *round, const Cut *cut, uint32_t first, uint32_t count,
                    uint32_t length)
{
    Reducer *r = round->r;
    Candidate candidate;
    bool fresh, fails = false;
    make_candidate(round, cut, first, count, &candidate, &fresh);
    if (fresh)
        candidate_note_tried(r, &candidate);
    if (fresh && !idmap_get(&r->refused, candidate.hash)) {
        Scout scouts[MAX_JOBS];
        uint32_t sent = send_scouts(round, cut, first, length, scouts);
        fails = candidate_fails(r, &candidate);
        recall_scouts(r, scouts, sent, !fails);
    }
    if (fails) {
        idmap_clear(&r->refused);
        candidate_accept(r, &candidate, cut->name);
        reducer_offer(r);
    }
    candidate_free(&candidate);
    return fails;
}

static uint32_t count_places(const Round *round, const Cut *cut)
{
    return make_candidate(round, cut, 0, 0, NULL, NULL);
}

static bool try_runs(const Round *round, const Cut *cut, uint32_t places, uint32_t length)
{
    bool changed = false;
    for (uint32_t end = places; end && !reducer_is_stopped(round->r);) {
        uint32_t count = MIN(end, length);
        end -= count;
        if (!try_run(round, cut, end, count, length))
            continue;
        changed = true;
        end = cut->manner & ONCE ? 0 : MIN(end, count_places(round, cut));
    }
    return changed;
}

static bool apply_cut(const Round *round, const Cut *cut)
{
    bool changed = false;
    uint32_t places = count_places(round, cut);
    for (uint32_t length = cut->manner & SINGLY ? 1 : places; places;
         length = (MIN(length, places) + 1) / 2) {
        if (round->runs && places / length > round->runs * (cut->manner & SINGLY ? 2 : 1))
            break;
        if (try_runs(round, cut, places, length)) {
            changed = true;
            places = count_places(round, cut);
        }
        if (length == 1)
            break;
    }
    return changed;
}

static void cut_nothing(Edit *e)
{
    edit_picks(e);
}

/* A failure may need code that nothing uses, and then no candidate could be swept. */
static bool survives_sweeping(Reducer *r)
{
    static const Cut nothing = {"unused code", cut_nothing};
    const Round sweeping = {r, true};
    try_run(&sweeping, &nothing, 0, 1, 1);
    Edit e = {module_clone(r->best->module), &(Failure){0}};
    e.entry = module_find(e.module, text_string(&r->best->failure.function));
    edit_sweep(&e, true);
    bool survives = module_size(e.module) == r->best->size;
    module_free(e.module);
    arena_free(&e.arena);
    return survives;
}

static bool apply_cuts(Reducer *r, const Cut *list, size_t count, uint32_t runs, bool may_sweep)
{
    Round round = {r, may_sweep && survives_sweeping(r), runs};
    bool changed = false;
    for (size_t i = 0; i < count && !reducer_is_stopped(r); i++)
        if (!runs || list[i].manner & COARSE)
            changed |= apply_cut(&round, &list[i]);
    return changed;
}

static void shrink_coarsely(Reducer *r)
{
    for (uint32_t runs = COARSEST_RUNS;
         r->best->size > LARGE_MODULE && runs < r->best->size && !reducer_is_stopped(r);) {
        uint32_t before = r->best->size;
        apply_cuts(r, cuts, COUNT_OF(cuts), runs, true);
        if (r->best->size > before - before / 8)
            runs *= 2;
    }
}

void reducer_shrink(Reducer *r)
{
    shrink_coarsely(r);
    uint32_t least = r->best->size;
    for (uint32_t idle = 0; idle < MAX_IDLE_ROUNDS && !reducer_is_stopped(r); idle++) {
        /* Without a witness, the instruction that matters may well be one whose value is unused. */
        bool changed = apply_cuts(r, cuts, COUNT_OF(cuts), 0, true);
        if (r->best->size < least) {
            least = r->best->size;
            idle = 0;
            continue;
        }
        if (!failure_has_witness(&r->best->failure))
            changed |= apply_cuts(r, cuts, COUNT_OF(cuts), 0, false);
        if (!apply_cuts(r, polishes, COUNT_OF(polishes), 0, true) && !changed)
            break;
    }
    static const Cut names = {"names", cut_names};
    apply_cut(&(Round){r}, &names);
}
