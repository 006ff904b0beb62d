/* The calling convention: on entry, at each call, and on the way out.
 *
 * Machine code does not say what a call's arguments are, so they are read as one of the source's
 * calls would pass them. The choice is a guess. The validator must still find a call of that type,
 * with those arguments, at that moment. */
#include "machine-code/lift/state.h"

#include "optimizer/ir/inst.h"
#include "optimizer/support/bits.h"

enum { WORD = 8 };

/* Entry and exit */

static Value add_alloca(Lifter *l, Type t, uint64_t align)
{
    Func *f = lifted_func(l);
    Builder top = {f, ENTRY_BLOCK, block_at(f, ENTRY_BLOCK)->first, l->at.line};
    return build_alloca(&top, t, align);
}

static void add_placed_allocas(Lifter *l)
{
    Func *f = lifted_func(l);
    for (Placed *placed = l->placed.items; placed < l->placed.items + l->placed.count; placed++) {
        placed->address = placed->original;
        if (value_op(l->source->f, placed->original) == OP_ARG)
            continue;
        uint64_t start = (uint64_t)placed->span.start | ABI_STACK_ALIGN;
        uint64_t align = MAX(start & -start, inst_align(l->source->f, placed->original));
        Type bytes = type_array(l->m, TYPE_I8, (uint64_t)(placed->span.end - placed->span.start));
        const char *name = value_name(l->source->f, placed->original);
        placed->address = add_alloca(l, bytes, align);
        inst_at(f, placed->address)->name = func_add_name(f, name, strlen(name));
    }
}

static bool is_copied(const AbiParts *parts, uint32_t argument, const AbiPart **part)
{
    for (*part = parts->items; *part < parts->items + parts->count; ++*part)
        if ((*part)->argument == argument && (*part)->copied_bytes)
            return true;
    return false;
}

void lift_entry(Lifter *l)
{
    const AbiParts *parts = &l->source->layout.arguments;
    add_placed_allocas(l);
    clobber_registers(l, true);
    l->state.has_released = lift_constant(l, TYPE_I1, 0);
    Value top = frame_address(l, -(int64_t)l->abi->return_address_size);
    l->state.integers[l->abi->stack_pointer] = top;
    l->return_address =
        l->abi->return_address_size ? lift_junk(l, TYPE_I64) : l->state.integers[A64_LINK];
    if (l->abi->return_address_size)
        lift_store(l, top, l->return_address);
    const AbiPart *copy;
    for (uint32_t i = 0; i < lifted_func(l)->parameter_count; i++)
        if (!is_copied(parts, i, &copy))
            give_value(l, parts, i, func_arg(i), 0);
    l->entry = l->state;
}

static void require_same(Lifter *l, Value x, Value wanted, const char *failure)
{
    lift_require(l, lift_compare(l, PRED_EQ, x, wanted), failure);
}

static void require_callers_state(Lifter *l, Value return_address, int64_t stack)
{
    const Abi *abi = l->abi;
    Arena *arena = &l->lifted->arena;
    require_same(l, return_address, l->return_address, "may lose its return address");
    lift_require(l, lift_constant(l, TYPE_I1, stack == 0), "may not restore the stack pointer");
    for (uint32_t i = 0; i < abi->register_count; i++) {
        if (abi->preserved_integers >> i & 1 && l->state.integers[i] != l->entry.integers[i])
            require_same(l, l->state.integers[i], l->entry.integers[i],
                         arena_format(arena, "may not restore %s", abi_integer_name(abi, i)));
        Value low = l->state.vectors[i].halves[0], before = l->entry.vectors[i].halves[0];
        if (abi->preserved_vectors >> i & 1 && low != before)
            require_same(l, low, before, arena_format(arena, "may not restore d%u", i));
    }
}

static void return_result(Lifter *l)
{
    const AbiLayout *layout = &l->source->layout;
    Type t = func_result_type(lifted_func(l));
    if (layout->returned_address)
        require_same(
            l, l->state.integers[X86_RAX],
            build_cast(&l->at, OP_PTRTOINT, TYPE_I64, func_arg(layout->returned_address - 1)),
            "may not return the address of its result");
    build_ret(&l->at, t ? take_value(l, &layout->result, 0, t, 0) : NO_VALUE);
    l->has_left = true;
}

void lift_return(Lifter *l, Value address)
{
    l->has_left = true;
    if (l->is_scouting)
        return;
    frame_follow_stack_pointer(l);
    require_callers_state(l, address, stack_offset(l));
    return_result(l);
}

void lift_trap(Lifter *l)
{
    l->has_left = true;
    if (l->is_scouting)
        return;
    build(&l->at, OP_TRAP, TYPE_VOID, NULL, 0);
    build_unreachable(&l->at);
}

/* Choosing a call of the source */

Place callee_of(Lifter *l, Value target)
{
    Place place = place_as_global(l, place_of(l, target));
    bool is_function =
        place.kind == PLACE_IMPORT ||
        (place.kind == PLACE_GLOBAL && module_symbol(l->m, place.base)->kind == SYMBOL_FUNCTION);
    return is_function && !place.offset ? place : (Place){PLACE_NONE};
}

enum { SAME = 4, DIFFERENT = -8, UNSET = -6, JUST_SET = 1, LEFT_OVER = -1 };

/* The constant that was last added to the address of a load, in the source or in lifted code. */
static bool is_field_load(const Func *f, Value load, int64_t *offset)
{
    *offset = 0;
    if (value_op(f, load) != OP_LOAD)
        return false;
    Value address = operand(f, load, 0);
    address = value_op(f, address) == OP_INTTOPTR ? operand(f, address, 0) : address;
    if (value_op(f, address) == OP_ADD && value_is_word_const(f, operand(f, address, 1)))
        *offset = const_signed(f, operand(f, address, 1));
    return value_op(f, address) != OP_GEP || gep_constant_offset(f, address, offset);
}

static int field_likeness(const Lifter *l, Value wanted, Value x)
{
    int64_t offsets[2];
    if (!is_field_load(l->source->f, wanted, &offsets[0]) ||
        !is_field_load(lifted_func(l), x, &offsets[1]))
        return 0;
    return offsets[0] == offsets[1] ? SAME : -SAME;
}

static int argument_likeness(Lifter *l, const CallSite *site, const AbiPart *part, int64_t base)
{
    const Func *f = l->source->f;
    Value wanted = operand(f, site->call, part->argument + 1);
    Value x = part->home == HOME_INTEGER ? l->state.integers[part->at]
              : part->home == HOME_VECTOR
                  ? l->state.vectors[part->at].halves[0]
                  : slots_read(l, &l->state.slots, (Span){base + part->at, base + part->at + 1});
    Place place = part->type == TYPE_PTR ? place_as_global(l, place_of(l, x)) : place_of(l, x);
    uint64_t bits;
    if (value_op(f, wanted) == OP_SYMBOL && !part->copied_bytes)
        return place.kind == PLACE_GLOBAL && place.base == inst_at(f, wanted)->aux ? SAME
                                                                                   : DIFFERENT;
    if (value_is_word_const(f, wanted) && lift_is_constant(l, x, &bits))
        return (bits ^ const_unsigned(f, wanted)) & low_mask(MIN(part->bits, lift_width(l, x)))
                   ? DIFFERENT
                   : SAME;
    if (value_is_junk(l, x))
        return UNSET;
    if (place.kind && part->type != TYPE_PTR)
        return DIFFERENT;
    bool is_left_over = part->home == HOME_INTEGER && x == l->block_start->integers[part->at];
    return value_is_word_const(f, wanted) ? -SAME
           : is_left_over                 ? LEFT_OVER
                                          : JUST_SET + field_likeness(l, wanted, x);
}

static const CallSite *choose_site(Lifter *l, Value target, Place callee, int64_t base)
{
    const CallSite *best = NULL;
    int best_score = INT32_MIN;
    for (uint32_t i = 0; callee.kind != PLACE_IMPORT && i < l->source->sites.count; i++) {
        const CallSite *site = &l->source->sites.items[i];
        if (site->callee != callee.base)
            continue;
        int score = 2 * field_likeness(l, operand(l->source->f, site->call, 0), target) -
                    (int)idmap_get(&l->site_uses, site->call);
        for (uint32_t k = 0;
             !l->is_scouting && !site->undefined && k < site->layout.arguments.count; k++)
            score += argument_likeness(l, site, &site->layout.arguments.items[k], base);
        if (score > best_score) {
            best = site;
            best_score = score;
        }
    }
    if (best)
        idmap_put(&l->site_uses, best->call, 1);
    return best;
}

static bool no_site_returns(const Lifter *l, Place callee)
{
    uint32_t count = 0, ending = 0;
    for (uint32_t i = 0; callee.kind == PLACE_GLOBAL && i < l->source->sites.count; i++) {
        const CallSite *site = &l->source->sites.items[i];
        count += site->callee == callee.base;
        ending += site->callee == callee.base && site->never_returns;
    }
    return count && ending == count;
}

/* Calls */

static Value take_copy(Lifter *l, const AbiPart *part, int64_t base)
{
    Value copy = add_alloca(l, type_array(l->m, TYPE_I8, part->copied_bytes), ABI_STACK_ALIGN);
    for (int64_t done = 0; done < (int64_t)part->copied_bytes; done += WORD) {
        int64_t start = base + part->at;
        Span span = {start + done, start + MIN(done + WORD, (int64_t)part->copied_bytes)};
        Value x = slots_read(l, &l->state.slots, span);
        build_store(&l->at,
                    build_gep(&l->at, 0, TYPE_I8, copy, lift_constant(l, TYPE_I64, (uint64_t)done)),
                    x, 1);
    }
    return copy;
}

static Value build_site(Lifter *l, const CallSite *site, Value target, int64_t base,
                        IdList *arguments)
{
    const Func *source = l->source->f;
    Func *f = lifted_func(l);
    const AbiParts *parts = &site->layout.arguments;
    const AbiPart *copy;
    for (uint32_t i = 0; i + 1 < operand_count(source, site->call); i++)
        ARENA_PUSH(&l->arena, arguments,
                   is_copied(parts, i, &copy)
                       ? take_copy(l, copy, base)
                       : take_value(l, parts, i,
                                    value_type(source, operand(source, site->call, i + 1)), base));
    if (site->layout.announces_vectors) {
        uint32_t used = site->layout.vectors_used;
        Value spare = lift_binary(l, OP_SUB, lift_part(l, l->state.integers[X86_RAX], 0, TYPE_I8),
                                  lift_constant(l, TYPE_I8, used));
        lift_require(
            l, lift_compare(l, PRED_ULE, spare, lift_constant(l, TYPE_I8, VECTOR_ARGUMENTS - used)),
            "may pass a wrong count of vectors in al");
    }
    Value callee = site->callee ? const_symbol(f, site->callee)
                                : build_cast(&l->at, OP_INTTOPTR, TYPE_PTR, target);
    Value call = build_call(&l->at, inst_at(source, site->call)->aux, callee, arguments->items,
                            arguments->count);
    inst_at(f, call)->attrs = site->passing;
    return call;
}

static void call_as(Lifter *l, const CallSite *site, Value target, int64_t base, bool is_tail)
{
    const AbiLayout *layout = &site->layout;
    Span overwritten = {INT64_MIN, base + (int64_t)layout->stack_bytes};
    bool has_locals = false;
    for (uint32_t i = 0; i < l->placed.count; i++)
        has_locals |= spans_overlap(l->placed.items[i].span, overwritten);
    lift_require(l, lift_constant(l, TYPE_I1, is_tail || !has_locals),
                 "may let a callee overwrite a local");
    lift_require(
        l, lift_constant(l, TYPE_I1, overwritten.end <= (int64_t)l->source->layout.stack_bytes),
        "may let a callee overwrite its caller's frame");
    IdList arguments = {0};
    Value call = build_site(l, site, target, base, &arguments);
    /* The validator accepts that only where the source promises it too. */
    inst_at(lifted_func(l), call)->flags = has_locals ? FLAG_TAIL : 0;
    clobber_registers(l, false);
    slots_forget(l, overwritten);
    if (value_type(lifted_func(l), call))
        give_value(l, &layout->result, 0, call, 0);
    if (layout->returned_address)
        l->state.integers[X86_RAX] = build_cast(&l->at, OP_PTRTOINT, TYPE_I64,
                                                arguments.items[layout->returned_address - 1]);
}

static bool call_library(Lifter *l, Place callee, const CallSite *site, int64_t base, bool is_tail)
{
    const char *name = callee.kind == PLACE_IMPORT ? l->object->symbols.items[callee.base].name
                       : callee.kind               ? module_symbol(l->m, callee.base)->name
                                                   : NULL;
    bool is_users = (callee.kind == PLACE_GLOBAL && l->source->is_defined[callee.base]) ||
                    (site && (attrs_get(l->m, site->passing)->function.bits & ATTR_NOBUILTIN ||
                              strncmp(name ? name : "", "mem", strlen("mem")) != 0));
    if (!name || is_users)
        return false;
    for (uint32_t i = 0; i < l->placed.count; i++)
        lift_require(l, lift_constant(l, TYPE_I1, l->placed.items[i].span.start >= base),
                     is_tail ? "may give up its frame while a local is in use"
                             : "may let a callee overwrite a local");
    return lift_library_call(l, name, base);
}

static void call_function(Lifter *l, Value target, const CallSite *site, int64_t base, bool is_tail)
{
    Place callee = callee_of(l, target);
    if (site && !site->undefined)
        call_as(l, site, target, base, is_tail);
    else if (site)
        lift_give_up(l, "a call with %s", site->undefined);
    else if (callee.kind)
        lift_give_up(l, "a call of @%s, which the source does not make",
                     callee.kind == PLACE_IMPORT ? l->object->symbols.items[callee.base].name
                                                 : module_symbol(l->m, callee.base)->name);
    else
        lift_give_up(l, "a jump or call to an address that is not known");
}

/* `base` is the stack pointer, above the return address. */
static void make_call(Lifter *l, Value target, int64_t base, bool is_tail)
{
    Place callee = callee_of(l, target);
    l->has_left = no_site_returns(l, callee);
    if (l->is_scouting)
        return;
    lift_require(l, lift_constant(l, TYPE_I1, base % ABI_STACK_ALIGN == 0),
                 "may call with a misaligned stack");
    const CallSite *site = choose_site(l, target, callee, base);
    if (!call_library(l, callee, site, base, is_tail))
        call_function(l, target, site, base, is_tail);
    if (l->has_left)
        build_unreachable(&l->at);
}

void lift_call(Lifter *l, Value target)
{
    make_call(l, target, stack_offset(l), false);
}

void lift_tail_call(Lifter *l, Value target)
{
    int64_t base = stack_offset(l) + l->abi->return_address_size;
    require_callers_state(l,
                          l->abi->return_address_size
                              ? slots_read(l, &l->state.slots, (Span){base - WORD, base})
                              : l->state.integers[A64_LINK],
                          base);
    make_call(l, target, base, true);
    if (!l->has_left)
        return_result(l);
}
