/* <string.h>, and the tests of <ctype.h> that need no locale. */
#include "smt/semantics/models.h"

#include "smt/semantics/access.h"
#include "smt/semantics/calls.h"
#include "smt/semantics/scan.h"
#include "smt/semantics/values.h"

enum { MAX_WIDENED_COMPARISON = 64 };

static Term character_argument(const ModelledCall *call, uint32_t index)
{
    return term_extract(call->run->t, modelled_number(call, index), 0, 8);
}

/* NO_TERM if the function has no such parameter. */
static Term limit_argument(const ModelledCall *call, uint32_t index)
{
    return libfunc_parameter_type(call->function, index) ? modelled_number(call, index) : NO_TERM;
}

static Term plus_one(Terms *t, Term x)
{
    return term_add(t, x, term_const(t, 64, 1));
}

/* Searching */

static Lane pointer_or_null(SymbolicRun *run, Term is_found, Lane pointer, Term offset)
{
    Lane null = pointer_to(run->w, term_const(run->t, OBJECT_BITS, NULL_OBJECT));
    return lane_ite(run->t, is_found, pointer_after(run->t, pointer, offset), null);
}

static Lane run_strlen(ModelledCall *call)
{
    return number_lane(call->run->t,
                       modelled_string_length(call, call->arguments[0], limit_argument(call, 1)));
}

static Lane run_strchr(ModelledCall *call)
{
    Scan scan = {call->arguments[0], .wanted = character_argument(call, 1), .ends_at_nul = true};
    ScanStop stop = run_scan(call->run, scan);
    return pointer_or_null(call->run, term_eq(call->run->t, stop.bytes[0], scan.wanted),
                           scan.pointer, stop.passed);
}

static Lane find_byte(const ModelledCall *call, Term limit, bool is_backward)
{
    Terms *t = call->run->t;
    Scan scan = {call->arguments[0], .wanted = character_argument(call, 1), limit,
                 .is_backward = is_backward};
    ScanStop stop = run_scan(call->run, scan);
    Term offset = is_backward ? term_add(t, limit, term_not(t, stop.passed)) : stop.passed;
    return pointer_or_null(call->run, term_not(t, stop.at_limit), scan.pointer, offset);
}

static Lane run_memchr(ModelledCall *call)
{
    return find_byte(call, modelled_number(call, 2), call->function == LIB_memrchr);
}

static Lane run_strrchr(ModelledCall *call)
{
    Term length = modelled_string_length(call, call->arguments[0], NO_TERM);
    return find_byte(call, plus_one(call->run->t, length), true);
}

/* Comparing */

/* Zero if `usual` is, and otherwise any other number: of its sign, if that counts. */
static Lane any_number_like(SymbolicRun *run, Term usual, bool sign_counts)
{
    Terms *t = run->t;
    Term is_zero = term_is(t, usual, 0);
    if (is_zero == TERM_TRUE)
        return number_lane(t, usual);
    Term chosen = chooser_choose(&run->chooser, usual, 32);
    Term fits = term_not(t, term_or(t, is_zero, term_is(t, chosen, 0)));
    if (sign_counts)
        fits = term_and(t, fits, term_eq(t, term_sign(t, chosen), term_sign(t, usual)));
    return number_lane(t, term_ite(t, fits, chosen, usual));
}

/* The usual result is the one that optimizers fold a call to, which saves the solver a search. */
static Lane order_at(const ModelledCall *call, const Scan *scan, ScanStop stop)
{
    World *w = call->run->w;
    Terms *t = w->t;
    Term zero = term_const(t, 32, 0), a = stop.bytes[0], b = stop.bytes[1];
    Term usual = term_sub(t, term_zext(t, a, 32), term_zext(t, b, 32));
    bool is_one_byte = scan->limit && term_is(t, scan->limit, 1) == TERM_TRUE;
    const Object *first = object_known(w, scan->pointer.object),
                 *second = object_known(w, scan->other.object);
    if (first && second && first->read_only && second->read_only && !is_one_byte)
        usual =
            term_sub(t, term_zext(t, term_ult(t, b, a), 32), term_zext(t, term_ult(t, a, b), 32));
    return any_number_like(call->run, term_ite(t, stop.at_limit, zero, usual),
                           call->function != LIB_bcmp);
}

static Lane run_strcmp(ModelledCall *call)
{
    Scan scan = {call->arguments[0], call->arguments[1], .limit = limit_argument(call, 2),
                 .ends_at_nul = true};
    return order_at(call, &scan, run_scan(call->run, scan));
}

static Term holds_poison(SymbolicRun *run, Lane pointer, uint32_t size)
{
    Lanes bytes = memory_read(&run->simulation->memories, run->state.memory, pointer, size, 1);
    Term any = TERM_FALSE;
    for (uint32_t i = 0; i < size; i++)
        any = term_or(run->t, any, bytes.items[i].poison);
    return any;
}

/* LLVM turns memcmp into wide loads, and also strcmp into a memcmp that reads past the NUL. So
 * poison after the first difference spoils the result of a source, but not that of a target. */
static Lane run_memcmp(ModelledCall *call)
{
    SymbolicRun *run = call->run;
    Terms *t = run->t;
    Scan scan = {call->arguments[0], call->arguments[1], .limit = modelled_number(call, 2)};
    run_check_access(run, scan.pointer, scan.limit, 1, false);
    run_check_access(run, scan.other, scan.limit, 1, false);
    ScanStop stop = run_scan_leniently(run, scan);
    Lane order = order_at(call, &scan, stop);
    order.poison = term_and(t, term_not(t, stop.at_limit), stop.is_unspecified);
    TermNode size = term_node(t, scan.limit);
    bool may_widen =
        run->side == SOURCE && size.op == T_CONST && size.aux <= MAX_WIDENED_COMPARISON;
    for (uint32_t i = 0; may_widen && i < 2; i++)
        order.poison =
            term_or(t, order.poison, holds_poison(run, call->arguments[i], (uint32_t)size.aux));
    return order;
}

/* Copying */

/* A fortified call ends the program rather than write too much. */
static void check_room(const ModelledCall *call, Term needed)
{
    if (!call->room)
        return;
    SymbolicRun *run = call->run;
    State before = run->state;
    Term overflows = term_ult(run->t, call->room, needed);
    run->state.path = path_if(&run->simulation->paths, before.path, overflows);
    run_record(run, (SymbolicEvent){.signature = LIB___memcpy_chk, .returns = TERM_FALSE});
    run->state = before;
    run->state.path =
        run->peeking ? NULL
                     : path_if(&run->simulation->paths, before.path, term_not(run->t, overflows));
}

static void copy_bytes(const ModelledCall *call, Op op, Lane to, Lane from, Term count)
{
    run_bulk(call->run, op, to, from, number_lane(call->run->t, count));
}

static Lane run_memcpy(ModelledCall *call)
{
    Term count = modelled_number(call, 2);
    const Lane *a = call->arguments;
    check_room(call, count);
    if (call->function == LIB_mempcpy)
        modelled_forbid_overlap(call, a[0], count, a[1], count);
    copy_bytes(call, call->function == LIB_memmove ? OP_MEMMOVE : OP_MEMCPY, a[0], a[1], count);
    return pointer_after(call->run->t, a[0], count);
}

static Lane run_bcopy(ModelledCall *call)
{
    copy_bytes(call, OP_MEMMOVE, call->arguments[1], call->arguments[0], modelled_number(call, 2));
    return (Lane){0};
}

static Lane run_memset(ModelledCall *call)
{
    bool zeroes = call->function == LIB_bzero;
    Term count = modelled_number(call, zeroes ? 1 : 2);
    check_room(call, count);
    modelled_fill(call, call->arguments[0],
                  zeroes ? term_const(call->run->t, 8, 0) : character_argument(call, 1), count);
    return (Lane){0};
}

static Lane run_memccpy(ModelledCall *call)
{
    Terms *t = call->run->t;
    Scan scan = {call->arguments[1], .wanted = character_argument(call, 2),
                 modelled_number(call, 3)};
    ScanStop stop = run_scan(call->run, scan);
    Term count = term_ite(t, stop.at_limit, scan.limit, plus_one(t, stop.passed));
    modelled_forbid_overlap(call, call->arguments[0], count, scan.pointer, count);
    copy_bytes(call, OP_MEMCPY, call->arguments[0], scan.pointer, count);
    return pointer_or_null(call->run, term_not(t, stop.at_limit), call->arguments[0], count);
}

/* Copies the second argument, up to any limit, to `offset` in the first. Zeros follow: up to the
 * limit if it `pads`, and otherwise one. Gives the address of the first of those. */
static Lane copy_string(const ModelledCall *call, Term offset, bool pads)
{
    Terms *t = call->run->t;
    Lane to = pointer_after(t, call->arguments[0], offset), from = call->arguments[1];
    Term limit = limit_argument(call, 2), length = modelled_string_length(call, from, limit);
    Term written = pads ? limit : plus_one(t, length);
    Term read =
        limit ? term_ite(t, term_eq(t, length, limit), limit, plus_one(t, length)) : written;
    check_room(call, term_add(t, offset, written));
    run_check_access(call->run, to, written, 1, true);
    modelled_forbid_overlap(call, to, written, from, read);
    copy_bytes(call, OP_MEMMOVE, to, from, length);
    Lane end = pointer_after(t, to, length);
    modelled_fill(call, end, term_const(t, 8, 0), term_sub(t, written, length));
    return end;
}

static Lane run_strcpy(ModelledCall *call)
{
    return copy_string(call, term_const(call->run->t, 64, 0),
                       libfunc_parameter_count(call->function) == 3);
}

static Lane run_strcat(ModelledCall *call)
{
    return copy_string(call, modelled_string_length(call, call->arguments[0], NO_TERM), false);
}

/* Characters */

static Lane run_character_test(ModelledCall *call)
{
    Terms *t = call->run->t;
    bool digits = call->function == LIB_isdigit;
    Term position = term_sub(t, modelled_number(call, 0), term_const(t, 32, digits ? '0' : 0));
    Term holds = term_ult(t, position, term_const(t, 32, digits ? 10 : 128));
    return any_number_like(call->run, term_zext(t, holds, 32), false);
}

static Lane run_toascii(ModelledCall *call)
{
    Terms *t = call->run->t;
    return number_lane(t, term_and(t, modelled_number(call, 0), term_const(t, 32, 127)));
}

/* memcpy, memmove and memset are here for their fortified forms. */
const LibraryModel string_models[] = {
    {LIB_strlen, run_strlen},
    {LIB_strnlen, run_strlen},
    {LIB_strchr, run_strchr},
    {LIB_strrchr, run_strrchr},
    {LIB_memchr, run_memchr},
    {LIB_memrchr, run_memchr},
    {LIB_strcmp, run_strcmp},
    {LIB_strncmp, run_strcmp},
    {LIB_memcmp, run_memcmp},
    {LIB_bcmp, run_memcmp},
    {LIB_memcpy, run_memcpy, USE_FILLS_FIRST, .returns_first = true},
    {LIB_memmove, run_memcpy, USE_FILLS_FIRST, .returns_first = true},
    {LIB_memset, run_memset, USE_FILLS_FIRST, .returns_first = true},
    {LIB_mempcpy, run_memcpy, USE_FILLS_FIRST},
    {LIB_memccpy, run_memccpy, USE_FILLS_FIRST},
    {LIB_bcopy, run_bcopy, USE_FILLS_SECOND},
    {LIB_bzero, run_memset, USE_FILLS_FIRST},
    {LIB_strcpy, run_strcpy, USE_FILLS_FIRST, .returns_first = true},
    {LIB_strncpy, run_strcpy, USE_FILLS_FIRST, .returns_first = true},
    {LIB_stpcpy, run_strcpy, USE_FILLS_FIRST},
    {LIB_stpncpy, run_strcpy, USE_FILLS_FIRST},
    {LIB_strcat, run_strcat, USE_UPDATES_FIRST, .returns_first = true},
    {LIB_strncat, run_strcat, USE_UPDATES_FIRST, .returns_first = true},
    {LIB_isdigit, run_character_test},
    {LIB_isascii, run_character_test},
    {LIB_toascii, run_toascii},
    {NO_LIBFUNC},
};
