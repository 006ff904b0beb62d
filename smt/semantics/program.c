#include "smt/semantics/program.h"

#include "optimizer/ir/exceptions.h"
#include "optimizer/ir/inst.h"
#include "optimizer/ir/libfunc.h"
#include "smt/semantics/models.h"

#include <string.h>

enum { MAX_FRAME_DEPTH = 8, MAX_INLINED_SIZE = 8000, MAX_SIZE = 100000, MAX_LOOP_DEPTH = 32 };
enum { MAX_INLINE_ROUNDS = 4 };

typedef VEC(const char *) Names;

typedef struct Building {
    World *w;
    Side side;
    Program *program;
    const Names *inlined; /* NULL for all */
} Building;

Builtin call_builtin(const Func *f, Value call, Op *op)
{
    LibFunc function = libfunc_called(f, call);
    *op = libfunc_table[function].op;
    switch (function) {
    case LIB_malloc: return BUILTIN_MALLOC;
    case LIB_calloc: return BUILTIN_CALLOC;
    case LIB_free: return BUILTIN_FREE;
    case LIB_memcpy: return BUILTIN_MEMCPY;
    case LIB_memmove: return BUILTIN_MEMMOVE;
    case LIB_memset: return BUILTIN_MEMSET;
    case LIB_ffs:
    case LIB_ffsl:
    case LIB_ffsll: return BUILTIN_FFS;
    default: break;
    }
    switch (*op) {
    case OP_ABS:
    case OP_FABS:
    case OP_FLOOR:
    case OP_CEIL:
    case OP_FTRUNC:
    case OP_COPYSIGN: return BUILTIN_OPERATION;
    case OP_SQRT:
        return call_memory_denied(f, call) & MEMORY_WRITE_ERRNO ? BUILTIN_OPERATION : BUILTIN_NONE;
    default: return BUILTIN_NONE;
    }
}

bool call_allocates(const Frame *frame, Value call)
{
    const Func *f = frame->f;
    Op op;
    Builtin builtin = call_builtin(f, call, &op);
    if (builtin || frame->callees[call] || !type_is_pointer(value_type(f, call)))
        return builtin == BUILTIN_MALLOC || builtin == BUILTIN_CALLOC;
    const AttrList *own = attrs_get(f->module, inst_at(f, call)->attrs),
                   *callee = frame->contracts[call];
    return (own->result.bits | callee->result.bits) & ATTR_NOALIAS &&
           ~(own->function.memory_denied | callee->function.memory_denied) & MEMORY_WRITES;
}

bool call_must_not_throw(const Frame *frame, Value call)
{
    for (; frame; call = frame->call, frame = frame->parent) {
        if ((call_attr_bits(frame->f, call) | frame->contracts[call]->function.bits) &
            ATTR_NOUNWIND)
            return true;
        if (call_is_invoked(frame->f, call))
            return false;
        if (func_attrs(frame->f)->function.bits & ATTR_NOUNWIND)
            return true;
    }
    return false;
}

/* Frames */

static bool has_name(const Names *names, const char *name)
{
    for (uint32_t i = 0; i < names->count; i++)
        if (strcmp(names->items[i], name) == 0)
            return true;
    return false;
}

static const Func *defined_callee(const Func *f, Value v)
{
    const Symbol *callee = direct_callee(f, v);
    return callee ? callee->body : NULL;
}

static bool may_freeze(const Func *f, uint32_t depth)
{
    for (Value v = 1; v < f->insts.count; v++)
        if (value_op(f, v) == OP_FREEZE ||
            (depth && defined_callee(f, v) && may_freeze(defined_callee(f, v), depth - 1)))
            return true;
    return false;
}

/* The constant, or a local that nothing writes, may reach its result. */
static bool may_return_undef(const Func *f, uint32_t depth)
{
    if (attrs_rule_out_undef(&func_attrs(f)->result))
        return false;
    IdMap seen = {0};
    IdList waiting = {0};
    EACH_BLOCK (b, f)
        if (value_op(f, block_terminator(f, b)) == OP_RET)
            VEC_PUSH(&waiting, block_terminator(f, b));
    bool found = false;
    while (waiting.count && !found) {
        Value v = VEC_POP(&waiting);
        Op op = value_op(f, v);
        if (idmap_get(&seen, v) || op == OP_FREEZE)
            continue;
        idmap_put(&seen, v, v);
        found =
            op == OP_UNDEF || (op == OP_ALLOCA && value_has_one_use(f, v)) ||
            (depth && defined_callee(f, v) && may_return_undef(defined_callee(f, v), depth - 1));
        for (uint32_t i = 0; op != OP_CALL && i < operand_count(f, v); i++)
            VEC_PUSH(&waiting, operand(f, v, i));
    }
    idmap_free(&seen);
    VEC_FREE(&waiting);
    return found;
}

/* A call that is taken on trust gives no undef, and a pure one always gives the same. */
static bool may_vary(const Func *f)
{
    enum { CALL_DEPTH = 3 };
    bool is_pure = !(~func_attrs(f)->function.memory_denied & MEMORY_WRITES);
    return (is_pure && may_freeze(f, CALL_DEPTH)) || may_return_undef(f, CALL_DEPTH);
}

static bool sees_through(const Building *b, const Frame *caller, const Symbol *callee)
{
    if ((b->inlined && !has_name(b->inlined, callee->name) && !may_vary(callee->body)) ||
        symbol_is_interposable(callee) || type_info(caller->f->module, callee->type)->variadic ||
        caller->depth == MAX_FRAME_DEPTH ||
        b->program->size + callee->body->insts.count > MAX_INLINED_SIZE)
        return false;
    for (; caller; caller = caller->parent)
        if (caller->f->symbol == callee->body->symbol)
            return false;
    return true;
}

static void add_local(Building *b, Frame *frame, Value v, Local local)
{
    local.frame = frame;
    local.value = v;
    frame->locals[v] = arena_copy(&b->w->arena, &local, sizeof local);
    ARENA_PUSH(&b->w->arena, &b->program->locals, frame->locals[v]);
}

static void add_alloca(Building *b, Frame *frame, Value v)
{
    const Func *f = frame->f;
    Local local = {.type = inst_at(f, v)->aux, .align = inst_align(f, v)};
    local.has_size = alloca_size(f, v, &local.size);
    if (frame->loops->innermost[value_block(f, v)] || (frame->site && !local.has_size))
        world_give_up(b->w, "line %u allocates on the stack in a loop", inst_at(f, v)->line);
    add_local(b, frame, v, local);
}

static void add_copied_parameters(Building *b, Frame *frame)
{
    const Func *f = frame->f;
    for (uint32_t i = 0; i < f->parameter_count; i++) {
        const Attrs *attrs = attrs_parameter(func_attrs(f), i);
        if (attrs->bits & ATTR_BYVAL)
            add_local(b, frame, func_arg(i),
                      (Local){.type = attrs->pointee,
                              .has_size = true,
                              .size = type_size(f->module, attrs->pointee),
                              .align = attrs->align ? attrs->align
                                                    : type_align(f->module, attrs->pointee)});
    }
}

static LoopSite *add_site(Building *b, Frame *frame, LoopId id)
{
    const Func *f = frame->f;
    const Loop *loop = &frame->loops->items[id];
    LoopSite *site = ARENA_NEW(&b->w->arena, LoopSite);
    *site = (LoopSite){frame, id, b->program->loops.count, frame->sites[loop->parent]};
    for (uint32_t i = 0; i < pred_count(f, loop->header); i++) {
        Block latch = block_pred(f, loop->header, i);
        site->must_progress |= dom_dominates(frame->dom, loop->header, latch) &&
                               inst_at(f, block_terminator(f, latch))->flags & FLAG_MUST_PROGRESS;
    }
    /* A callee that lacks `mustprogress` may run for ever, whoever calls it. As in LLVM's inliner,
     * so may a loop of the target that only lies within one that must progress. */
    site->must_progress |= b->side == SOURCE && loop->parent && site->parent->must_progress;
    for (const Frame *caller = frame; caller; caller = caller->parent)
        site->must_end |= (caller->bits & ATTR_WILLRETURN) != 0;
    site->must_progress |= site->must_end || frame->bits & ATTR_MUSTPROGRESS;
    ARENA_PUSH(&b->w->arena, &b->program->loops, site);
    return site;
}

static void note_escapes(Building *b, Frame *frame, Value v)
{
    const Loops *loops = frame->loops;
    EACH_USE (use, frame->f, v) {
        LoopId id = loops->innermost[value_block(frame->f, v)];
        for (; !loop_contains(loops, id, use_block(frame->f, use)); id = loops->items[id].parent) {
            IdList *escaping = &frame->sites[id]->escaping;
            if (!escaping->count || VEC_LAST(escaping) != v)
                ARENA_PUSH(&b->w->arena, escaping, v);
        }
    }
}

static Frame *add_frame(Building *b, const Func *f, Frame *parent, Value call, LoopSite *site);

static void add_call(Building *b, Frame *frame, Value call, LoopSite *site)
{
    const Symbol *callee = direct_callee(frame->f, call);
    Op op;
    Builtin builtin = call_builtin(frame->f, call, &op);
    frame->contracts[call] = callee_contract(b->w, b->side, frame->f, call);
    if (builtin && b->side == TARGET)
        check_library_call(b->w, frame->f, call);
    if (builtin == BUILTIN_MALLOC || builtin == BUILTIN_CALLOC)
        frame->allocation[call] = ++b->program->allocation_count;
    if (!builtin && b->w->models_library)
        frame->models[call] = library_model_for(frame->f, call);
    if (callee && callee->body && sees_through(b, frame, callee))
        frame->callees[call] = add_frame(b, callee->body, frame, call, site);
    else if (callee && callee->body)
        ARENA_PUSH(&b->w->arena, &b->program->opaque, callee);
    if (callee && call_allocates(frame, call))
        ARENA_PUSH(&b->w->arena, &b->program->blocks,
                   arena_copy(&b->w->arena, &(Local){frame, call}, sizeof(Local)));
}

static void add_block(Building *b, Frame *frame, Block block)
{
    const Func *f = frame->f;
    LoopId id = frame->loops->innermost[block];
    if (id && !frame->sites[id])
        frame->sites[id] = add_site(b, frame, id);
    if (frame->loops->items[id].depth > MAX_LOOP_DEPTH)
        world_give_up(b->w, "loops are nested too deeply");
    EACH_INST (v, f, block) {
        Op op = value_op(f, v);
        if (op == OP_ALLOCA)
            add_alloca(b, frame, v);
        else if (op == OP_CALL)
            add_call(b, frame, v, frame->sites[id]);
        else if (op == OP_SCOPE_DECL)
            ARENA_PUSH(&b->w->arena, &frame->declarations, v);
        b->program->orders_pointers |=
            op == OP_ICMP && !predicate_is_equality((Predicate)inst_at(f, v)->predicate) &&
            type_is_pointer(type_scalar(f->module, value_type(f, operand(f, v, 0))));
        b->program->has_landing_pads |= op == OP_LANDINGPAD;
        b->program->may_throw |=
            op == OP_CALL && !frame->callees[v] && !call_must_not_throw(frame, v);
        if (id)
            note_escapes(b, frame, v);
        bool only_reads = frame->models[v] && frame->models[v]->use == USE_READS_ALL;
        if ((op == OP_CALL && !frame->callees[v] && !only_reads) || op == OP_DEOPTIMIZE ||
            op_shape(op) == SHAPE_MARKER || op == OP_GUARD || op == OP_VA_START ||
            op == OP_VA_COPY || op == OP_VA_END || !inst_is_simple(f, v))
            for (LoopSite *site = frame->sites[id]; site; site = site->parent)
                site->has_calls = true;
    }
}

static Frame *add_frame(Building *b, const Func *f, Frame *parent, Value call, LoopSite *site)
{
    Arena *arena = &b->w->arena;
    Frame *frame = ARENA_NEW(arena, Frame);
    *frame = (Frame){f,
                     parent,
                     b->program->frames.count,
                     parent ? parent->depth + 1 : 0,
                     parent ? call_attr_bits(parent->f, call) : func_attrs(f)->function.bits,
                     dom_compute(f, arena),
                     .site = site,
                     .call = call};
    ARENA_PUSH(arena, &b->program->frames, frame);
    frame->loops = loops_compute(f, frame->dom, arena);
    frame->sites = ARENA_ARRAY(arena, LoopSite *, frame->loops->count);
    frame->sites[NO_LOOP] = site;
    frame->callees = ARENA_ARRAY(arena, Frame *, f->insts.count);
    frame->locals = ARENA_ARRAY(arena, Local *, f->insts.count);
    frame->contracts = ARENA_ARRAY(arena, const AttrList *, f->insts.count);
    frame->stays_private = ARENA_ARRAY(arena, bool, f->insts.count);
    frame->allocation = ARENA_ARRAY(arena, uint32_t, f->insts.count);
    frame->models = ARENA_ARRAY(arena, const LibraryModel *, f->insts.count);
    frame->elided = ARENA_ARRAY(arena, Term, f->insts.count);
    b->program->size += f->insts.count;
    b->w->is_null_valid |= (func_attrs(f)->function.bits & ATTR_NULL_POINTER_IS_VALID) != 0;
    b->w->may_use_address_zero |= b->w->is_null_valid || func_has_other_spaces(f);

    const Loop *whole = &frame->loops->items[NO_LOOP];
    if (whole->irreducible)
        world_give_up(b->w, "@%s has a loop with several entries", func_symbol(f)->name);
    if (b->program->size > MAX_SIZE)
        world_give_up(b->w, "the function is too large for the solver");
    add_copied_parameters(b, frame);
    for (uint32_t i = 0; i < whole->block_count && !b->w->trouble; i++)
        add_block(b, frame, whole->blocks[i]);
    return frame;
}

static uint32_t count_opaque(const Program *program, const char *name)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < program->opaque.count; i++)
        count += strcmp(program->opaque.items[i]->name, name) == 0;
    return count;
}

static void add_unmatched_callees(World *w, const Program *programs, Names *inlined)
{
    for (Side side = SOURCE; side < SIDE_COUNT; side++)
        for (uint32_t i = 0; i < programs[side].opaque.count; i++) {
            const char *name = programs[side].opaque.items[i]->name;
            if (!has_name(inlined, name) &&
                count_opaque(&programs[SOURCE], name) != count_opaque(&programs[TARGET], name))
                ARENA_PUSH(&w->arena, inlined, name);
        }
}

void programs_build(World *w, bool inline_all, Program *programs)
{
    Names inlined = {0};
    for (uint32_t round = 0; round < MAX_INLINE_ROUNDS && !w->trouble; round++) {
        for (Side side = SOURCE; side < SIDE_COUNT; side++) {
            programs[side] = (Program){0};
            Building b = {w, side, &programs[side], inline_all ? NULL : &inlined};
            programs[side].root = add_frame(&b, w->functions[side], NULL, NO_VALUE, NULL);
        }
        uint32_t known = inlined.count;
        add_unmatched_callees(w, programs, &inlined);
        if (inline_all || inlined.count == known)
            return;
    }
}
