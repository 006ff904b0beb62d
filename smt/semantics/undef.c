#include "smt/semantics/undef.h"

#include "smt/semantics/choices.h"
#include "smt/semantics/values.h"

/* Reads from MAX_READS on are those of a second use, with which a value is compared. */
enum { MAX_READS = 32, READ_LIMIT = 2 * MAX_READS, MAX_WORK = 4000000 };
enum { WITHOUT_READS = 1, WITH_READS };

typedef struct UndefValue {
    Term first;
    Term flag;
    UndefKind kind;
    bool is_chosen;        /* by the source, under CHOOSE_ANY */
    uint32_t target_reads; /* the most in one of its operations */
} UndefValue;

typedef struct UndefState {
    VEC(UndefValue) values;
    IdMap reads;     /* by variable: (index in `values` + 1) * READ_LIMIT + its number */
    IdMap marks;     /* by term: WITH_READS or WITHOUT_READS */
    IdMap separated; /* the lists of operands that the target did that to */
    IdMap stored;    /* the terms with reads that the target stored */
    uint32_t store_count;
    uint32_t least_store_size;
    uint64_t work;
} UndefState;

/* How often a lane reads one value. */
typedef struct ReadCount {
    uint32_t index;
    uint32_t count;
} ReadCount;

typedef VEC(ReadCount) ReadCounts;

static UndefState *state_of(const SymbolicRun *run)
{
    return run->simulation->undef;
}

static void add_read(SymbolicRun *run, Term variable, uint32_t index, uint32_t number)
{
    idmap_put(&state_of(run)->reads, variable, (index + 1) * READ_LIMIT + number);
}

void undef_declare(SymbolicRun *run, Term variable, Term flag, UndefKind kind)
{
    Arena *arena = run->arena;
    if (!state_of(run)) {
        UndefState empty = {{0},     {arena}, {arena},
                            {arena}, {arena}, .least_store_size = UINT32_MAX};
        run->simulation->undef = arena_copy(arena, &empty, sizeof empty);
    }
    UndefState *state = state_of(run);
    if (idmap_get(&state->reads, variable))
        return;
    bool is_chosen = run->side == SOURCE && kind == UNDEF_BITS;
    add_read(run, variable, state->values.count, 0);
    ARENA_PUSH(arena, &state->values, (UndefValue){variable, flag, kind, is_chosen});
}

static Term read_of(SymbolicRun *run, uint32_t index, uint32_t number)
{
    UndefValue value = state_of(run)->values.items[index];
    if (!number)
        return value.first;
    uint64_t name = unknown_name(UNKNOWN_READ, (uint64_t)value.first * READ_LIMIT + number);
    Term variable = world_scoped_variable(run->w, idmap_get(&run->w->scopes, value.first), name,
                                          term_width(run->t, value.first));
    if (value.is_chosen && !idmap_get(&state_of(run)->reads, variable))
        ARENA_PUSH(run->arena, &run->chooser.variables, variable);
    add_read(run, variable, index, number);
    return value.kind == UNDEF_BITS ? variable
                                    : term_ite(run->t, value.flag, variable, value.first);
}

/* Finding reads */

/* An address that has been accessed does not vary, so neither do the bytes behind it. */
static bool is_opaque(const Terms *t, Term x)
{
    Unknown kind = unknown_kind(t, x);
    return kind == UNKNOWN_ENTRY_BYTE || kind == UNKNOWN_CONSTANT_BYTE ||
           kind == UNKNOWN_CALL_BYTE || kind == UNKNOWN_LOOP_BYTE;
}

static bool is_marked(void *user, Term x)
{
    const SymbolicRun *run = user;
    return is_opaque(run->t, x) || idmap_get(&state_of(run)->marks, x);
}

static void mark(void *user, Term x)
{
    const SymbolicRun *run = user;
    UndefState *state = state_of(run);
    TermNode node = term_node(run->t, x);
    bool has = idmap_get(&state->reads, x);
    for (uint32_t i = 0; i < node.count; i++)
        has |= idmap_get(&state->marks, node.operands[i]) == WITH_READS;
    idmap_put(&state->marks, x, has ? WITH_READS : WITHOUT_READS);
}

static bool has_reads(SymbolicRun *run, Term x)
{
    if (!state_of(run) || !x)
        return false;
    terms_visit(run->t, x, is_marked, mark, run);
    return idmap_get(&state_of(run)->marks, x) == WITH_READS;
}

typedef struct Rewriting Rewriting;
struct Rewriting {
    SymbolicRun *run;
    /* What takes the place of a read; NO_TERM leaves it. */
    Term (*replace)(Rewriting *r, uint32_t index, uint32_t number);
    ReadCounts counts;
    uint32_t index; /* these two are for `replace` */
    Term with;
    IdMap results;
};

static bool is_rewritten(void *user, Term x)
{
    const Rewriting *r = user;
    return idmap_get(&r->results, x) || idmap_get(&state_of(r->run)->marks, x) != WITH_READS;
}

static Term rewritten(const Rewriting *r, Term x)
{
    Term result = x ? idmap_get(&r->results, x) : NO_TERM;
    return result ? result : x;
}

static void rewrite_one(void *user, Term x)
{
    Rewriting *r = user;
    SymbolicRun *run = r->run;
    TermNode node = term_node(run->t, x);
    uint32_t read = idmap_get(&state_of(run)->reads, x);
    Term result = read ? r->replace(r, read / READ_LIMIT - 1, read % READ_LIMIT) : NO_TERM;
    Term parts[MAX_TERM_OPERANDS] = {0};
    bool changed = false;
    for (uint32_t i = 0; i < node.count; i++)
        changed |= (parts[i] = rewritten(r, node.operands[i])) != node.operands[i];
    if (changed)
        result =
            unknown_kind(run->t, x) == UNKNOWN_BASE
                ? object_base(run->w, parts[0])
                : term_make(run->t, node.op, node.width, node.aux, parts[0], parts[1], parts[2]);
    idmap_put(&r->results, x, result ? result : x);
    run->simulation->is_exhausted |= ++state_of(run)->work > MAX_WORK;
}

static Lane rewrite(Rewriting *r, Lane lane)
{
    Term *parts[] = {&lane.bits, &lane.poison, &lane.undef, &lane.object};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (has_reads(r->run, *parts[i])) {
            terms_visit(r->run->t, *parts[i], is_rewritten, rewrite_one, r);
            *parts[i] = rewritten(r, *parts[i]);
        }
    idmap_free(&r->results);
    r->results = (IdMap){0};
    return lane;
}

static uint32_t count_in(const ReadCounts *counts, uint32_t index)
{
    for (uint32_t i = 0; i < counts->count; i++)
        if (counts->items[i].index == index)
            return counts->items[i].count;
    return 0;
}

static void raise_count(Arena *arena, ReadCounts *counts, uint32_t index, uint32_t count)
{
    uint32_t i = 0;
    while (i < counts->count && counts->items[i].index != index)
        i++;
    if (i == counts->count)
        ARENA_PUSH(arena, counts, (ReadCount){index});
    counts->items[i].count = MAX(counts->items[i].count, count);
}

static Term flag_of(const SymbolicRun *run, uint32_t index)
{
    return state_of(run)->values.items[index].flag;
}

static Term count_read(Rewriting *r, uint32_t index, uint32_t number)
{
    if (!run_has_avoided(r->run, flag_of(r->run, index)))
        raise_count(r->run->arena, &r->counts, index, number % MAX_READS + 1);
    return NO_TERM;
}

/* Leaves out the values that this path has shown not to be undef. */
static ReadCounts reads_in(SymbolicRun *run, Lane lane)
{
    Rewriting r = {run, count_read};
    rewrite(&r, lane);
    return r.counts;
}

/* Renaming */

static Term shift_read(Rewriting *r, uint32_t index, uint32_t number)
{
    uint32_t distance = count_in(&r->counts, index);
    return distance ? read_of(r->run, index, number % MAX_READS + distance) : NO_TERM;
}

static uint64_t operands_key(const Lane *lanes, uint32_t count)
{
    uint64_t key = count;
    for (uint32_t i = 0; i < count; i++)
        key = hash_pair(key, lanes[i].bits);
    return key;
}

/* `taken` gains the reads of the result. With `follows_target`, it keeps to reads that that has. */
static Lane read_after(SymbolicRun *run, Lane lane, ReadCounts *taken, bool follows_target)
{
    ReadCounts own = reads_in(run, lane);
    Rewriting r = {run, shift_read};
    for (uint32_t i = 0; i < own.count; i++) {
        uint32_t index = own.items[i].index, before = count_in(taken, index);
        uint32_t *target_reads = &state_of(run)->values.items[index].target_reads;
        bool fits = before + own.items[i].count <= (follows_target ? *target_reads : MAX_READS);
        if (fits && run->side == TARGET)
            *target_reads = MAX(*target_reads, before + own.items[i].count);
        if (!fits && run->side == TARGET) {
            run->simulation->is_cautious = true;
            run_undefined_if(run, flag_of(run, index), "reads too often what may be undef");
        }
        if (fits && before)
            raise_count(run->arena, &r.counts, index, before);
        if (fits)
            raise_count(run->arena, taken, index, before + own.items[i].count);
    }
    return r.counts.count ? rewrite(&r, lane) : lane;
}

void undef_separate(SymbolicRun *run, Lane *lanes, uint32_t count)
{
    uint32_t reading = 0;
    for (uint32_t i = 0; i < count; i++)
        reading += has_reads(run, lanes[i].bits);
    if (reading < 2)
        return;
    uint64_t key = operands_key(lanes, count);
    if (run->side == TARGET)
        idmap_put(&state_of(run)->separated, key, true);
    bool follows_target =
        run->simulation->choosing != CHOOSE_ANY && !idmap_get(&state_of(run)->separated, key);
    Rereading order = follows_target ? run->simulation->rereading : REREAD_FORWARD;
    ReadCounts taken = {0};
    for (uint32_t i = 0; order != REREAD_SAME && i < count; i++) {
        Lane *lane = &lanes[order == REREAD_FORWARD ? i : count - 1 - i];
        *lane = read_after(run, *lane, &taken, follows_target);
    }
}

bool undef_is_read_twice(const Simulation *simulation)
{
    for (uint32_t i = 0; simulation->undef && i < simulation->undef->values.count; i++)
        if (simulation->undef->values.items[i].target_reads > 1)
            return true;
    return false;
}

static Term choose_read(Rewriting *r, uint32_t index, uint32_t number)
{
    SymbolicRun *run = r->run;
    Term read = read_of(run, index, number), flag = flag_of(run, index);
    Term chosen = run_choose_read(run, read, term_width(run->t, read));
    undef_declare(run, chosen, flag, UNDEF_BITS);
    return term_ite(run->t, flag, chosen, read);
}

Lane undef_reread(SymbolicRun *run, Lane lane)
{
    return rewrite(&(Rewriting){run, choose_read}, lane);
}

static Term freeze_read(Rewriting *r, uint32_t index, uint32_t number)
{
    SymbolicRun *run = r->run;
    Terms *t = run->t;
    UndefValue value = state_of(run)->values.items[index];
    if (!count_in(&r->counts, index))
        return NO_TERM;
    Term which = term_const(t, 64, (uint64_t)value.first * READ_LIMIT + number);
    Term subject = term_apply(t, unknown_name(UNKNOWN_READ, 0), 1, &which, 1);
    uint32_t width = term_width(t, value.first);
    /* The source knows no member of a carried set but those that the target has seen. */
    if (run->side == SOURCE && value.kind == UNDEF_CARRIED) {
        Term seen = run_choice_of_target(run, subject, width);
        seen = seen ? seen : run_variable(run, unknown_name(UNKNOWN_READ, which), width);
        return term_ite(t, value.flag, seen, value.first);
    }
    Term chosen = chooser_choose(&run->chooser, subject, width);
    return value.kind == UNDEF_BITS ? chosen : term_ite(t, value.flag, chosen, value.first);
}

Lane undef_freeze(SymbolicRun *run, Lane lane)
{
    return rewrite(&(Rewriting){run, freeze_read, reads_in(run, lane)}, lane);
}

/* Varying */

static Term second_use(Rewriting *r, uint32_t index, uint32_t number)
{
    return count_in(&r->counts, index) ? read_of(r->run, index, number % MAX_READS + MAX_READS)
                                       : NO_TERM;
}

Term undef_varies(SymbolicRun *run, Lane lane)
{
    Lane bits = {lane.bits};
    Rewriting r = {run, second_use, reads_in(run, bits)};
    return r.counts.count ? term_ne(run->t, lane.bits, rewrite(&r, bits).bits) : TERM_FALSE;
}

static Term fix_read(Rewriting *r, uint32_t index, uint32_t number)
{
    (void)number;
    return index == r->index ? r->with : NO_TERM;
}

/* `x` where every read of one value gives `with`. */
static Term instance(SymbolicRun *run, Term x, uint32_t index, Term with)
{
    return rewrite(&(Rewriting){run, fix_read, .index = index, .with = with}, (Lane){x}).bits;
}

/* It is that value plus or minus something, or says that such a sum is zero. */
static bool follows_every_change(SymbolicRun *run, Term x, uint32_t index)
{
    Terms *t = run->t;
    Term first = state_of(run)->values.items[index].first;
    TermNode node = term_node(t, term_op(t, x) == T_NOT ? term_node(t, x).operands[0] : x);
    if (node.op == T_EQ)
        x = term_sub(t, node.operands[0], node.operands[1]);
    if (term_width(t, x) != term_width(t, first))
        return false;
    Term change = term_sub(t, x, instance(run, x, index, term_const(t, term_width(t, x), 0)));
    return change == first || change == term_neg(t, first);
}

/* That `x` differs between some extremes of one value that may be anything. */
static Term differs_at_extremes(SymbolicRun *run, Term x, uint32_t index)
{
    Terms *t = run->t;
    if (follows_every_change(run, x, index))
        return TERM_TRUE;
    uint32_t width = term_width(t, state_of(run)->values.items[index].first);
    Term least = term_signed_min(t, width), differs = TERM_FALSE;
    Term at_zero = instance(run, x, index, term_const(t, width, 0));
    const Term others[] = {term_int(t, width, -1), least, term_not(t, least),
                           term_const(t, width, 1)};
    for (size_t i = 0; i < COUNT_OF(others) && differs != TERM_TRUE; i++)
        differs = term_or(t, differs, term_ne(t, at_zero, instance(run, x, index, others[i])));
    return differs;
}

void undef_forbid(SymbolicRun *run, Lane lane, Term when, const char *failure)
{
    Terms *t = run->t;
    if (when == TERM_FALSE || !run->state.path || !has_reads(run, lane.bits))
        return;
    ReadCounts counts = reads_in(run, (Lane){lane.bits});
    for (uint32_t i = 0; i < counts.count; i++) {
        UndefValue value = state_of(run)->values.items[counts.items[i].index];
        Term differs =
            value.kind == UNDEF_CARRIED || (value.kind == UNDEF_BITS && value.flag != TERM_TRUE)
                ? TERM_FALSE
                : differs_at_extremes(run, lane.bits, counts.items[i].index);
        /* For the target, the test below covers the rest. */
        if (differs == TERM_TRUE || run->side == SOURCE)
            run_undefined_if(run, term_and(t, when, term_and(t, value.flag, differs)), failure);
    }
    run_undefined_if(run, term_and(t, when, undef_varies(run, lane)), failure);
}

Term undef_is_read(SymbolicRun *run, Lane lane)
{
    ReadCounts counts = reads_in(run, (Lane){lane.bits});
    Term any = TERM_FALSE;
    for (uint32_t i = 0; i < counts.count; i++)
        any = term_or(run->t, any, flag_of(run, counts.items[i].index));
    return any;
}

bool undef_is_carried(SymbolicRun *run, Term x)
{
    ReadCounts counts = reads_in(run, (Lane){x});
    for (uint32_t i = 0; i < counts.count; i++)
        if (state_of(run)->values.items[counts.items[i].index].kind == UNDEF_CARRIED)
            return true;
    return false;
}

static bool shows_reads(SymbolicRun *run, Lanes lanes, IdMap *flags)
{
    for (uint32_t i = 0; i < lanes.count; i++)
        if (reads_in(run, (Lane){term_substitute(run->t, lanes.items[i].bits, flags)}).count)
            return true;
    return false;
}

bool undef_is_observable(SymbolicRun *run)
{
    const UndefState *state = state_of(run);
    if (!state)
        return false;
    /* A frozen value has a read only where that is not undef. */
    IdMap flags = {run->arena};
    for (uint32_t i = 0; i < state->values.count; i++)
        if (state->values.items[i].kind != UNDEF_BITS)
            idmap_put(&flags, state->values.items[i].flag, TERM_TRUE);
    bool shows = state->store_count || shows_reads(run, run->result, &flags);
    for (uint32_t i = 0; i < run->events.count && !shows; i++)
        shows = shows_reads(run, run->events.items[i].arguments, &flags);
    return shows;
}

/* Memory */

void undef_note_store(SymbolicRun *run, Term bits, uint32_t size)
{
    UndefState *state = state_of(run);
    if (!state || run->side == SOURCE || !(bits ? has_reads(run, bits) : state->store_count))
        return;
    if (bits)
        idmap_put(&state->stored, bits, true);
    state->store_count++;
    state->least_store_size = MIN(state->least_store_size, size);
}

void undef_check_load(SymbolicRun *run, Lane loaded, uint32_t size, bool is_aligned)
{
    const UndefState *state = state_of(run);
    if (!state || run->side == SOURCE || state->store_count < 2 ||
        idmap_get(&state->stored, loaded.bits) || (is_aligned && size <= state->least_store_size))
        return;
    run->simulation->is_cautious = true;
    undef_forbid(run, loaded, TERM_TRUE, "may load undef from several stores");
}
