/* An optimizer may remove an allocation whose block never leaves its function. To follow it, the
 * source takes such a block from its stack, where that cannot fail and is no event. The source is
 * free to do so for any such block; a wrong guess only fails to prove. */
#include "smt/semantics/allocation.h"

#include "optimizer/ir/inst.h"
#include "optimizer/ir/libfunc.h"
#include "smt/semantics/access.h"
#include "smt/semantics/scan.h"
#include "smt/semantics/values.h"

enum { MALLOC_ALIGN = 16 };

static bool gives_new_block(LibFunc function)
{
    return libfunc_table[function].result == C_NEW &&
           libfunc_parameter_type(function, 0) == TYPE_I64;
}

static bool frees(LibFunc function)
{
    return function == LIB_free ||
           (libfunc_family(function) && libfunc_table[function].result == C_VOID);
}

/* The bytes that it asks for, with room for their product; or NO_TERM. */
static Term requested_size(Terms *t, LibFunc function, const Lanes *arguments)
{
    switch (function) {
    case LIB_calloc:
        return term_mul(t, term_zext(t, arguments[0].items->bits, 128),
                        term_zext(t, arguments[1].items->bits, 128));
    case LIB_realloc:
    case LIB_aligned_alloc:
    case LIB_memalign: return arguments[1].items->bits;
    case LIB___rust_realloc: return arguments[3].items->bits;
    default: return gives_new_block(function) ? arguments[0].items->bits : NO_TERM;
    }
}

/* 1 if it asks for none. */
static Term requested_align(Terms *t, LibFunc function, const Lanes *arguments)
{
    if (function == LIB_aligned_alloc || function == LIB_memalign)
        return arguments[0].items->bits;
    if (function == LIB___rust_realloc)
        return arguments[2].items->bits;
    bool is_aligned = libfunc_family(function) && libfunc_parameter_type(function, 1) == TYPE_I64;
    return is_aligned ? arguments[1].items->bits : term_const(t, 64, 1);
}

/* It holds for any address unless `align` is a power of two. */
static Term is_aligned_to(Terms *t, Term address, Term align)
{
    Term mask = term_sub(t, align, term_const(t, 64, 1));
    Term is_power =
        term_and(t, term_is(t, term_and(t, align, mask), 0), term_not(t, term_is(t, align, 0)));
    return term_implies(t, is_power, term_is(t, term_and(t, address, mask), 0));
}

void run_describe_block(SymbolicRun *run, const Func *f, Value v, const Lanes *arguments,
                        Lanes result)
{
    Terms *t = run->t;
    LibFunc function = run->side == SOURCE && run->state.path ? libfunc_called(f, v) : NO_LIBFUNC;
    Term size = function ? requested_size(t, function, arguments) : NO_TERM;
    if (!size)
        return;
    Lane block = result.items[0];
    Term is_null = term_is(t, block.bits, 0);
    Term is_usable =
        term_and(t, pointer_spans(run->w, block, term_zext(t, size, 64)),
                 memory_is_alive(&run->simulation->memories, run->state.memory, block.object));
    is_usable = term_and(t, is_usable,
                         is_aligned_to(t, block.bits, requested_align(t, function, arguments)));
    Term holds =
        term_ite(t, is_null, term_truth(!libfunc_has(function, LIBFUNC_THROWS)), is_usable);
    simulation_assume(run->simulation, run->state.path,
                      term_and(t, holds, term_not(t, lane_is_unspecified(t, block))));
}

/* Elision */

/* Adds the calls that free the block. False if it may escape, or be read against `may_read`. */
static bool collect_releases(World *w, const Func *f, Value block, bool may_read, IdList *releases)
{
    IdList pointers = {0};
    ARENA_PUSH(&w->arena, &pointers, block);
    while (pointers.count) {
        Value pointer = VEC_POP(&pointers);
        EACH_USE (use, f, pointer) {
            Value user = use_user(f, use);
            OperandRole role = operand_role(f, user, use_index(f, use));
            if (value_op(f, user) == OP_GEP)
                ARENA_PUSH(&w->arena, &pointers, user);
            else if (use_index(f, use) == 1 && frees(libfunc_called(f, user)))
                ARENA_PUSH(&w->arena, releases, user);
            else if (role &
                     (ROLE_ESCAPES | ROLE_DERIVED | ROLE_LIFETIME | (may_read ? 0 : ROLE_READ)))
                return false;
        }
    }
    return true;
}

/* The events of two sides are matched by these numbers. */
static void renumber_without(Program *program, uint32_t *number)
{
    for (uint32_t i = 0; *number && i < program->frames.count; i++) {
        const Frame *frame = program->frames.items[i];
        for (Value v = 1; v < frame->f->insts.count; v++)
            frame->allocation[v] -= frame->allocation[v] > *number;
    }
    *number = 0;
}

static bool elide(World *w, Program *program, Frame *frame, Value v, bool may_read)
{
    const Func *f = frame->f;
    IdList calls = {0};
    if (!gives_new_block(libfunc_called(f, v)) || frame->elided[v] ||
        frame->sites[frame->loops->innermost[value_block(f, v)]] ||
        !collect_releases(w, f, v, may_read, &calls))
        return false;
    frame->elided[v] = object_add(
        w, (Object){OBJECT_STACK | OBJECT_UNSHARED | OBJECT_CONTAINED, .align = MALLOC_ALIGN});
    for (uint32_t i = 0; i < calls.count; i++)
        frame->elided[calls.items[i]] = frame->elided[v];
    renumber_without(program, &frame->allocation[v]);
    return true;
}

static int64_t count_allocations(const Program *program)
{
    int64_t count = 0;
    for (uint32_t i = 0; i < program->frames.count; i++)
        for (Value v = 1; v < program->frames.items[i]->f->insts.count; v++)
            count += gives_new_block(libfunc_called(program->frames.items[i]->f, v));
    return count;
}

/* Blocks that nothing reads are the likeliest to have gone, so they are tried first. */
void programs_elide_allocations(World *w, Program *programs)
{
    Program *source = &programs[SOURCE];
    int64_t excess = count_allocations(source) - count_allocations(&programs[TARGET]);
    for (int may_read = 0; may_read < 2; may_read++)
        for (uint32_t i = 0; i < source->frames.count; i++)
            for (Value v = 1; excess > 0 && v < source->frames.items[i]->f->insts.count; v++)
                excess -= elide(w, source, source->frames.items[i], v, may_read);
}

Lanes run_elided_call(SymbolicRun *run, const Frame *frame, Value v, const Lanes *arguments)
{
    Terms *t = run->t;
    LibFunc function = libfunc_called(frame->f, v);
    if (frees(function))
        return (Lanes){0};
    for (uint32_t i = 0; i + 1 < operand_count(frame->f, v); i++)
        run_require_defined(run, arguments[i].items[0], TERM_TRUE, "may allocate poison or undef");
    Lanes result = lanes_new(run->arena, 1);
    Lane block = result.items[0] = pointer_to(run->w, frame->elided[v]);
    Term size = requested_size(t, function, arguments),
         align = requested_align(t, function, arguments);
    Term is_possible =
        term_and(t, term_ult(t, size, term_const(t, term_width(t, size), MAX_TYPE_SIZE)),
                 term_ult(t, align, term_const(t, 64, MAX_TYPE_SIZE)));
    Term fits = term_and(t, term_eq(t, object_size(run->w, block.object), term_zext(t, size, 64)),
                         is_aligned_to(t, block.bits, align));
    run_require_no_quantified_choice(run);
    simulation_assume(run->simulation, run->state.path, term_implies(t, is_possible, fits));
    Lane byte = lane_defined(t, term_const(t, 8, 0), NO_TERM);
    byte.undef =
        term_int(t, 8, function == LIB_calloc || function == LIB___rust_alloc_zeroed ? 0 : -1);
    run_write(run, (Memory){MEMORY_FILL, .pointer = block,
                            .bytes = bytes_from_lanes(&run->simulation->memories, TYPE_I8,
                                                      (Lanes){&byte, 1})});
    return result;
}
