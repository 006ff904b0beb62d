/* Conflict-driven clause learning as MiniSat does it (Een and Sorensson, 2003): two watched
 * literals, first unique implication points, saved phases and Luby restarts. Learned clauses are
 * kept by the number of decision levels that they span, as in Glucose. */
#include "smt/solving/sat.h"

#include "host/clock.h"
#include "smt/solving/order.h"

enum {
    RESTART_UNIT = 64,
    FIRST_TURN = 4, /* restarts */
    FIRST_CLEANING = 3000,
    CLEANING_GROWTH = 500,
    KEPT_SPAN = 4,
    CLOCK_INTERVAL = 32
};
enum { MAX_EXPLANATION_DEPTH = 24 };

/* A clause is an index into Sat.words: its size, its span, then its literals. The first two are
 * watched, and while it is the reason for a literal, that is the first. */
typedef uint32_t Clause;
enum { NO_CLAUSE = 0, SIZE = 0, SPAN = 1, LITERALS = 2 };

typedef struct Watch {
    Clause clause;
    Literal blocker; /* another of its literals; if that is true the clause need not be read */
} Watch;

typedef struct Watches {
    Watch *items;
    uint32_t count;
    uint32_t capacity;
} Watches;

typedef enum Mark { UNMARKED, IMPLIED, NEEDED } Mark;

typedef struct Variable {
    Clause reason;
    uint32_t level;
    uint8_t mark;
    bool was_true;
} Variable;

struct Sat {
    Arena arena; /* of the watches */
    IdList words;
    IdList learned;
    VEC(Watches) watches; /* by literal */
    VEC(int8_t) values;   /* by literal: 1, -1 or 0 */
    VEC(Variable) variables;
    Order order;
    IdList trail;
    IdList decisions; /* where each level starts in the trail */
    uint32_t propagated;
    IdList lesson;
    IdList marked;
    uint32_t next_cleaning;
    bool is_unsatisfiable;
};

static Variable *variable_of(const Sat *sat, Literal literal)
{
    return &sat->variables.items[literal >> 1];
}

static void assign(Sat *sat, Literal literal, Clause reason)
{
    sat->values.items[literal] = 1;
    sat->values.items[literal ^ 1] = -1;
    *variable_of(sat, literal) =
        (Variable){reason, sat->decisions.count, .was_true = !(literal & 1)};
    VEC_PUSH(&sat->trail, literal);
}

static void backtrack(Sat *sat, uint32_t level)
{
    if (sat->decisions.count <= level)
        return;
    sat->propagated = sat->decisions.items[level];
    sat->decisions.count = level;
    while (sat->trail.count > sat->propagated) {
        Literal literal = VEC_POP(&sat->trail);
        sat->values.items[literal] = sat->values.items[literal ^ 1] = 0;
        order_restore(&sat->order, literal >> 1);
    }
}

Literal sat_variable(Sat *sat)
{
    for (uint32_t i = 0; i < 2; i++) {
        VEC_PUSH(&sat->watches, (Watches){0});
        VEC_PUSH(&sat->values, 0);
    }
    VEC_PUSH(&sat->variables, (Variable){0});
    order_add_variable(&sat->order);
    return 2 * (sat->variables.count - 1);
}

uint32_t sat_variable_count(const Sat *sat)
{
    return sat->variables.count;
}

Sat *sat_new(void)
{
    Sat *sat = heap_alloc(sizeof *sat);
    sat->next_cleaning = FIRST_CLEANING;
    VEC_PUSH(&sat->words, 0);
    assign(sat, sat_variable(sat), NO_CLAUSE);
    return sat;
}

void sat_free(Sat *sat)
{
    arena_free(&sat->arena);
    order_free(&sat->order);
    void *blocks[] = {sat->words.items,     sat->learned.items,
                      sat->watches.items,   sat->values.items,
                      sat->variables.items, sat->trail.items,
                      sat->decisions.items, sat->lesson.items,
                      sat->marked.items,    sat};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        free(blocks[i]);
}

static Clause attach(Sat *sat, const Literal *literals, uint32_t count, uint32_t span)
{
    Clause clause = sat->words.count;
    VEC_RESERVE(&sat->words, count + LITERALS);
    uint32_t *words = sat->words.items + clause;
    sat->words.count += count + LITERALS;
    words[SIZE] = count;
    words[SPAN] = span;
    for (uint32_t i = 0; i < count; i++)
        words[LITERALS + i] = literals[i];
    for (uint32_t i = 0; i < 2; i++)
        ARENA_PUSH(&sat->arena, &sat->watches.items[literals[i]], (Watch){clause, literals[!i]});
    return clause;
}

void sat_add(Sat *sat, const Literal *literals, uint32_t count)
{
    backtrack(sat, 0);
    Literal open[MAX_CLAUSE];
    uint32_t open_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (sat->values.items[literals[i]] > 0)
            return;
        if (!sat->values.items[literals[i]])
            open[open_count++] = literals[i];
    }
    if (open_count > 1)
        attach(sat, open, open_count, 0);
    else if (open_count)
        assign(sat, open[0], NO_CLAUSE);
    else
        sat->is_unsatisfiable = true;
}

/* Propagation */

/* The second literal is false. Watches another in its place, if there is one. */
static bool move_watch(Sat *sat, Clause clause)
{
    Literal *literals = sat->words.items + clause + LITERALS;
    for (uint32_t i = 2; i < sat->words.items[clause + SIZE]; i++) {
        Literal other = literals[i];
        if (sat->values.items[other] < 0)
            continue;
        literals[i] = literals[1];
        literals[1] = other;
        ARENA_PUSH(&sat->arena, &sat->watches.items[other], (Watch){clause, literals[0]});
        return true;
    }
    return false;
}

static Clause visit_watches(Sat *sat, Literal falsified)
{
    Watches *watches = &sat->watches.items[falsified];
    const int8_t *values = sat->values.items;
    Clause conflict = NO_CLAUSE;
    uint32_t kept = 0;
    for (uint32_t i = 0, count = watches->count; i < count; i++) {
        Watch watch = watches->items[i];
        if (!conflict && values[watch.blocker] <= 0) {
            Literal *literals = sat->words.items + watch.clause + LITERALS;
            watch.blocker = literals[0] ^ literals[1] ^ falsified;
            literals[0] = watch.blocker;
            literals[1] = falsified;
            if (values[watch.blocker] <= 0 && move_watch(sat, watch.clause))
                continue;
            if (values[watch.blocker] < 0)
                conflict = watch.clause;
            else if (!values[watch.blocker])
                assign(sat, watch.blocker, watch.clause);
        }
        watches->items[kept++] = watch;
    }
    watches->count = kept;
    return conflict;
}

static Clause propagate(Sat *sat)
{
    Clause conflict = NO_CLAUSE;
    while (!conflict && sat->propagated < sat->trail.count)
        conflict = visit_watches(sat, sat->trail.items[sat->propagated++] ^ 1);
    return conflict;
}

/* Learning */

static void mark(Sat *sat, Literal literal, Mark as)
{
    variable_of(sat, literal)->mark = (uint8_t)as;
    VEC_PUSH(&sat->marked, literal);
}

/* Resolves the conflict until one literal of the current level is left, which goes first. */
static void find_lesson(Sat *sat, Clause clause)
{
    uint32_t pending = 0, at = sat->trail.count, skipped = 0;
    sat->lesson.count = 0;
    VEC_PUSH(&sat->lesson, 0);
    do {
        const uint32_t *words = sat->words.items + clause;
        for (uint32_t i = skipped; i < words[SIZE]; i++) {
            Literal literal = words[LITERALS + i];
            const Variable *variable = variable_of(sat, literal);
            if (variable->mark || !variable->level)
                continue;
            mark(sat, literal, IMPLIED);
            order_bump(&sat->order, literal >> 1);
            if (variable->level == sat->decisions.count)
                pending++;
            else
                VEC_PUSH(&sat->lesson, literal);
        }
        while (!variable_of(sat, sat->trail.items[--at])->mark) {
        }
        clause = variable_of(sat, sat->trail.items[at])->reason;
        skipped = 1;
    } while (--pending);
    sat->lesson.items[0] = sat->trail.items[at] ^ 1;
}

/* Whether the falsity of `literal` follows from that of the lesson's other literals. */
static bool is_redundant(Sat *sat, Literal literal, uint32_t depth)
{
    Clause reason = variable_of(sat, literal)->reason;
    if (!reason || depth > MAX_EXPLANATION_DEPTH)
        return false;
    const uint32_t *words = sat->words.items + reason;
    for (uint32_t i = 1; i < words[SIZE]; i++) {
        Literal cause = words[LITERALS + i];
        const Variable *variable = variable_of(sat, cause);
        if (variable->level && !variable->mark)
            mark(sat, cause, is_redundant(sat, cause, depth + 1) ? IMPLIED : NEEDED);
        if (variable->mark == NEEDED)
            return false;
    }
    return true;
}

static void shorten_lesson(Sat *sat)
{
    uint32_t kept = 1;
    for (uint32_t i = 1; i < sat->lesson.count; i++)
        if (!is_redundant(sat, sat->lesson.items[i], 0))
            sat->lesson.items[kept++] = sat->lesson.items[i];
    sat->lesson.count = kept;
    while (sat->marked.count)
        variable_of(sat, VEC_POP(&sat->marked))->mark = UNMARKED;
}

static void learn(Sat *sat, Clause conflict)
{
    find_lesson(sat, conflict);
    shorten_lesson(sat);
    Literal *literals = sat->lesson.items;
    uint64_t levels = 0;
    for (uint32_t i = 1; i < sat->lesson.count; i++) {
        Literal literal = literals[i];
        levels |= UINT64_C(1) << variable_of(sat, literal)->level % 64;
        if (variable_of(sat, literal)->level > variable_of(sat, literals[1])->level) {
            literals[i] = literals[1];
            literals[1] = literal;
        }
    }
    Clause clause = NO_CLAUSE;
    backtrack(sat, sat->lesson.count > 1 ? variable_of(sat, literals[1])->level : 0);
    if (sat->lesson.count > 1) {
        clause = attach(sat, literals, sat->lesson.count, (uint32_t)__builtin_popcountll(levels));
        VEC_PUSH(&sat->learned, clause);
    }
    assign(sat, literals[0], clause);
    order_decay(&sat->order);
}

/* Stops watching the older learned clauses of a wide span. No decision may be in force. */
static void clean(Sat *sat)
{
    uint32_t *words = sat->words.items;
    for (uint32_t i = 0; i < sat->learned.count * 2 / 3; i++)
        if (words[sat->learned.items[i] + SPAN] > KEPT_SPAN)
            words[sat->learned.items[i] + SIZE] = 0;
    for (Watches *watches = sat->watches.items; watches < sat->watches.items + sat->watches.count;
         watches++) {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < watches->count; i++)
            if (words[watches->items[i].clause + SIZE])
                watches->items[kept++] = watches->items[i];
        watches->count = kept;
    }
    sat->next_cleaning += FIRST_CLEANING + CLEANING_GROWTH;
}

/* Searching */

static bool decide(Sat *sat)
{
    while (sat->order.heap.count && sat->trail.count < sat->variables.count) {
        Literal literal = 2 * order_take(&sat->order);
        if (sat->values.items[literal])
            continue;
        VEC_PUSH(&sat->decisions, sat->trail.count);
        assign(sat, literal + !variable_of(sat, literal)->was_true, NO_CLAUSE);
        return true;
    }
    return false;
}

static Answer search(Sat *sat, uint64_t conflicts, double deadline)
{
    while (!sat->is_unsatisfiable) {
        Clause conflict = propagate(sat);
        if (!conflict && !decide(sat))
            return ANSWER_SATISFIABLE;
        if (!conflict)
            continue;
        sat->is_unsatisfiable = !sat->decisions.count;
        if (sat->is_unsatisfiable)
            break;
        learn(sat, conflict);
        if (!--conflicts || (conflicts % CLOCK_INTERVAL == 0 && thread_seconds() > deadline))
            return ANSWER_UNKNOWN;
    }
    return ANSWER_UNSATISFIABLE;
}

Answer sat_solve(Sat *sat, double deadline)
{
    /* Knuth's reluctant doubling, which gives the Luby sequence in `length`. */
    for (uint64_t round = 1, length = 1, restarts = 0, turn = FIRST_TURN;; restarts++) {
        backtrack(sat, 0);
        if (restarts == turn) {
            order_turn(&sat->order);
            turn *= 3;
        }
        if (sat->learned.count > sat->next_cleaning)
            clean(sat);
        Answer answer = search(sat, length * RESTART_UNIT, deadline);
        if (answer != ANSWER_UNKNOWN || thread_seconds() > deadline)
            return answer;
        bool is_done = (round & (0 - round)) == length;
        round += is_done;
        length = is_done ? 1 : 2 * length;
    }
}

bool sat_holds(const Sat *sat, Literal literal)
{
    return sat->values.items[literal] > 0;
}
