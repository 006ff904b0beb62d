/* Finds, for each side, the attributes that its code plainly lives up to. */
#include "smt/validation/static_checks.h"

#include "optimizer/analysis/references.h"
#include "optimizer/ir/atomic.h"
#include "optimizer/ir/attrs_compare.h"
#include "optimizer/ir/inst.h"
#include "smt/semantics/program.h"

enum {
    CALL_BITS = ATTR_NOFREE | ATTR_NOSYNC | ATTR_NORECURSE | ATTR_WILLRETURN | ATTR_MUSTPROGRESS,
    ACCESS_BITS = ATTR_READNONE | ATTR_READONLY | ATTR_WRITEONLY,
    USE_BITS = ACCESS_BITS | ATTR_NOCAPTURE | ATTR_NOFREE,
    /* Nothing here can show these. */
    ASSERTED_BITS = ATTR_NOALIAS | ATTR_DEAD_ON_UNWIND | ATTR_SPECULATABLE | ATTR_WRITABLE,
    ARGUMENT_MEMORY = MEMORY_READ_ARGUMENT | MEMORY_WRITE_ARGUMENT,
    OTHER_MEMORY = MEMORY_READ_OTHER | MEMORY_WRITE_OTHER,
    ERRNO_MEMORY = MEMORY_READ_ERRNO | MEMORY_WRITE_ERRNO,
    /* Of a recursive function, these cannot be taken on trust from its own calls. */
    ENDING_BITS = ATTR_WILLRETURN | ATTR_MUSTPROGRESS | ATTR_NORECURSE,
};

static bool passes_pointer_on(Op op)
{
    return op == OP_GEP || op == OP_PHI || op == OP_SELECT || op == OP_BITCAST || op == OP_PTRMASK;
}

static AttrBits argument_bits(const Func *f, Value call, uint32_t index)
{
    const AttrList *own = attrs_get(f->module, inst_at(f, call)->attrs);
    AttrBits bits =
        attrs_parameter(own, index)->bits | attrs_parameter(callee_attrs(f, call), index)->bits;
    uint8_t denied = call_memory_denied(f, call);
    bits |= call_attr_bits(f, call) & ATTR_NOFREE;
    bits |= denied & MEMORY_WRITE_ARGUMENT ? ATTR_READONLY : 0;
    bits |= denied & MEMORY_READ_ARGUMENT ? ATTR_WRITEONLY : 0;
    if (bits & ATTR_BYVAL)
        return ATTR_READONLY | ATTR_NOCAPTURE | ATTR_NOFREE;
    return bits & ATTR_READNONE ? bits | ACCESS_BITS : bits;
}

/* Which of USE_BITS this use of a pointer leaves true. */
static AttrBits kept_by_use(const Func *f, Value user, uint32_t index)
{
    if (value_op(f, user) == OP_CALL) {
        AttrBits bits = index ? argument_bits(f, user, index - 1) : USE_BITS;
        return index && argument_captures(f, user, index - 1) & CAPTURES_PROVENANCE ? 0 : bits;
    }
    if (passes_pointer_on(value_op(f, user)))
        return USE_BITS;
    OperandRole role = operand_role(f, user, index);
    /* An atomic access is an event, but does not capture its address. */
    if (op_is_atomic(value_op(f, user)) && index == 0 && !inst_is_volatile(f, user))
        role &= ~(OperandRole)ROLE_ESCAPES;
    if (role == ROLE_COMPARED || value_op(f, user) == OP_RET)
        return USE_BITS & ~(AttrBits)ATTR_NOCAPTURE;
    if (role & ~(OperandRole)ROLE_ACCESSED)
        return 0;
    return ATTR_NOCAPTURE | ATTR_NOFREE | (role & ROLE_WRITTEN ? 0 : ATTR_READONLY) |
           (role & ROLE_READ ? 0 : ATTR_WRITEONLY);
}

static bool derives_pointer(const Func *f, UseId use)
{
    Value user = use_user(f, use);
    uint32_t index = use_index(f, use);
    return value_op(f, user) == OP_CALL ? index && argument_captures(f, user, index - 1) &
                                                       CAPTURES_PROVENANCE << CAPTURES_RESULT_SHIFT
                                        : passes_pointer_on(value_op(f, user));
}

static AttrBits kept_by_parameter(const Func *f, uint32_t index, Arena *arena)
{
    AttrBits kept = USE_BITS;
    IdMap seen = {arena};
    IdList waiting = {0};
    ARENA_PUSH(arena, &waiting, func_arg(index));
    while (waiting.count) {
        Value pointer = VEC_POP(&waiting);
        EACH_USE (use, f, pointer) {
            Value user = use_user(f, use);
            kept &= kept_by_use(f, user, use_index(f, use));
            if (derives_pointer(f, use) && !idmap_get(&seen, user)) {
                idmap_put(&seen, user, user);
                ARENA_PUSH(arena, &waiting, user);
            }
        }
    }
    kept &= ~(AttrBits)ATTR_READNONE;
    return kept & ATTR_READONLY && kept & ATTR_WRITEONLY ? kept | ATTR_READNONE : kept;
}

static unsigned memory_of_origin(const Func *f, Value origin)
{
    switch (value_op(f, origin)) {
    case OP_ALLOCA:
    case OP_CONST:
    case OP_UNDEF:
    case OP_POISON: return 0;
    case OP_ARG: return ARGUMENT_MEMORY;
    case OP_SYMBOL: {
        const Symbol *symbol = module_symbol(f->module, inst_at(f, origin)->aux);
        if (symbol->flags & SYMBOL_CONSTANT)
            return 0;
        return OTHER_MEMORY | (strcmp(symbol->name, "errno") == 0 ? ERRNO_MEMORY : 0);
    }
    default: return ARGUMENT_MEMORY | OTHER_MEMORY | ERRNO_MEMORY;
    }
}

/* The kinds of memory that a pointer may reach. */
static unsigned memory_behind(const Func *f, Value pointer, Arena *arena)
{
    unsigned kinds = 0;
    IdMap seen = {arena};
    IdList waiting = {0};
    ARENA_PUSH(arena, &waiting, pointer);
    while (waiting.count) {
        Value v = VEC_POP(&waiting);
        if (idmap_get(&seen, v) || !type_is_pointer(type_scalar(f->module, value_type(f, v))))
            continue;
        idmap_put(&seen, v, v);
        if (!passes_pointer_on(value_op(f, v)))
            kinds |= memory_of_origin(f, v);
        for (uint32_t i = 0; passes_pointer_on(value_op(f, v)) && i < operand_count(f, v); i++)
            ARENA_PUSH(arena, &waiting, operand(f, v, i));
    }
    return kinds;
}

static unsigned memory_used(const Func *f, Value v, Arena *arena)
{
    Op op = value_op(f, v);
    if (!op_has(op, TRAIT_READS | TRAIT_WRITES) || op == OP_LIFETIME_START || op == OP_LIFETIME_END)
        return 0;
    unsigned used = op == OP_CALL ? ~(call_memory_denied(f, v) | (unsigned)ARGUMENT_MEMORY) : 0;
    if (op == OP_FENCE)
        return MEMORY_ALL;
    if (inst_is_volatile(f, v) || (op != OP_CALL && op_has(op, TRAIT_MAY_LEAVE)))
        used |= MEMORY_READ_INACCESSIBLE | MEMORY_WRITE_INACCESSIBLE;
    for (uint32_t i = op == OP_CALL;
         i < (op == OP_STORE || op_is_atomic(op) ? 1 : operand_count(f, v)); i++) {
        AttrBits kept = op == OP_CALL ? argument_bits(f, v, i - 1) : kept_by_use(f, v, i);
        unsigned ways =
            (kept & ATTR_READONLY ? 0 : MEMORY_WRITES) | (kept & ATTR_WRITEONLY ? 0 : MEMORY_READS);
        used |= ways & memory_behind(f, operand(f, v, i), arena);
    }
    return used;
}

static bool may_call_itself(const Func *f, Arena *arena)
{
    IdMap seen = {arena};
    VEC(const Func *) waiting = {0};
    ARENA_PUSH(arena, &waiting, f);
    while (waiting.count) {
        const Func *caller = VEC_POP(&waiting);
        for (Value v = 1; v < caller->insts.count; v++) {
            SymbolId id = value_op(caller, v) == OP_CALL ? call_callee(caller, v) : NO_SYMBOL;
            if (id == f->symbol)
                return true;
            if (!id || idmap_get(&seen, id) || !module_symbol(f->module, id)->body)
                continue;
            idmap_put(&seen, id, id);
            ARENA_PUSH(arena, &waiting, module_symbol(f->module, id)->body);
        }
    }
    return false;
}

static AttrBits kept_by_call(const Func *f, Value call)
{
    AttrBits bits = function_bits_implied(call_attr_bits(f, call), call_memory_denied(f, call));
    const Symbol *callee = direct_callee(f, call);
    if (callee && !callee->body &&
        attrs_find(&callee_attrs(f, call)->function, ATTRIBUTE_NOCALLBACK))
        bits |= ATTR_NORECURSE;
    return bits | ATTR_MUSTPROGRESS;
}

/* Whether loops end is left to the proof. */
static Attrs kept_by_function(const Func *f, Arena *arena)
{
    Attrs kept = {CALL_BITS, MEMORY_ALL};
    EACH_BLOCK (b, f)
        EACH_INST (v, f, b) {
            kept.memory_denied &= (uint8_t)~memory_used(f, v, arena);
            if (value_op(f, v) == OP_CALL)
                kept.bits &= kept_by_call(f, v);
            else if (inst_is_volatile(f, v) || op_has(value_op(f, v), TRAIT_MAY_LEAVE))
                kept.bits &= ~(AttrBits)(ATTR_WILLRETURN | ATTR_NOSYNC);
            else if (op_is_atomic(value_op(f, v)) && !inst_atomic(f, v).single_thread &&
                     atomic_synchronizes(inst_atomic(f, v)))
                kept.bits &= ~(AttrBits)ATTR_NOSYNC;
        }
    return kept;
}

static bool always_returns(const Func *f, Value v)
{
    EACH_BLOCK (b, f) {
        Value last = block_terminator(f, b);
        if (value_op(f, last) == OP_RET && (!operand_count(f, last) || operand(f, last, 0) != v))
            return false;
    }
    return true;
}

/* What the target asserts and may break, unless the source asserts and may break it too. */
static AttrBits at_risk(const AttrBits *asserted, const AttrBits *kept)
{
    return asserted[TARGET] & ~kept[TARGET] & ~(asserted[SOURCE] & ~kept[SOURCE]);
}

static void check_unshown(World *w, const Attrs *source, const Attrs *target, const char *place)
{
    AttrsComparison c = {w->functions[SOURCE]->module, w->functions[TARGET]->module};
    const char *abi = attrs_changed(c, source, target, ATTR_CLASS_ABI);
    if (abi)
        world_give_up(w, "the two differ in `%s` on %s", abi, place);
    if (target->bits & ~source->bits & ASSERTED_BITS)
        world_give_up(w, "the attributes of %s differ in a way that is not modelled", place);
    const char *unmodelled = attrs_unmodelled_change(c, source, target);
    if (unmodelled)
        world_give_up(w, "`%s` on %s is not modelled", unmodelled, place);
}

static void check_parameter(World *w, uint32_t index, Arena *arena)
{
    const Attrs *attrs[SIDE_COUNT];
    AttrBits asserted[SIDE_COUNT], kept[SIDE_COUNT] = {0};
    for (Side side = SOURCE; side < SIDE_COUNT; side++) {
        const Func *f = w->functions[side];
        attrs[side] = attrs_parameter(func_attrs(f), index);
        asserted[side] = attrs[side]->bits & (USE_BITS | ATTR_RETURNED);
        if (asserted[side])
            kept[side] = kept_by_parameter(f, index, arena) |
                         (always_returns(f, func_arg(index)) ? ATTR_RETURNED : 0);
    }
    /* The proof shows that the target returns what the source does. */
    kept[TARGET] |= asserted[SOURCE] & ATTR_RETURNED;
    check_unshown(w, attrs[SOURCE], attrs[TARGET], "a parameter");
    check_pointer_attributes(w, index, arena);
    w->forbids_new_writes |=
        (asserted[TARGET] & ~kept[TARGET] & (ATTR_READONLY | ATTR_READNONE)) != 0;
    AttrBits broken = at_risk(asserted, kept);
    if (broken)
        world_give_up(w, "the target may break `%s` on parameter %u", attr_bits_name(broken),
                      index + 1);
}

/* It accesses a global or an argument that its own `memory` rules out, so that a source which does
 * too is no excuse: the two may do so on different paths. */
static bool plainly_breaks_memory(const Func *f, Arena *arena)
{
    enum { ANY_MEMORY = ARGUMENT_MEMORY | OTHER_MEMORY | ERRNO_MEMORY };
    uint8_t denied = func_attrs(f)->function.memory_denied;
    for (Value v = 1; denied && v < f->insts.count; v++)
        if ((value_op(f, v) == OP_LOAD || value_op(f, v) == OP_STORE) &&
            memory_behind(f, operand(f, v, 0), arena) != ANY_MEMORY &&
            memory_used(f, v, arena) & denied & ANY_MEMORY)
            return true;
    return false;
}

static void check_function(World *w, Arena *arena)
{
    AttrBits asserted[SIDE_COUNT], kept[SIDE_COUNT], denied[SIDE_COUNT], unused[SIDE_COUNT];
    for (Side side = SOURCE; side < SIDE_COUNT; side++) {
        const Attrs *attrs = &func_attrs(w->functions[side])->function;
        Attrs shown = kept_by_function(w->functions[side], arena);
        asserted[side] = function_bits_implied(attrs->bits, 0) & CALL_BITS;
        denied[side] = attrs->memory_denied;
        kept[side] = shown.bits;
        unused[side] = shown.memory_denied;
    }
    /* The proof shows that the target makes the calls that the source does. */
    AttrBits added =
        asserted[TARGET] & ~function_bits_implied(asserted[SOURCE], (uint8_t)denied[SOURCE]);
    if (added & kept[TARGET] & ENDING_BITS && may_call_itself(w->functions[TARGET], arena))
        kept[TARGET] &= ~(AttrBits)ENDING_BITS;
    w->forbids_new_writes |= (denied[TARGET] & ~unused[TARGET] & MEMORY_WRITES) != 0;
    if (added & ~kept[TARGET] || at_risk(denied, unused) ||
        plainly_breaks_memory(w->functions[TARGET], arena))
        world_give_up(w, "the target may break its attribute `%s`",
                      added & ~kept[TARGET] ? attr_bits_name(added & ~kept[TARGET]) : "memory");
}

/* Our passes keep no metadata. */
bool target_has_unmodelled(const World *w)
{
    return w->functions[TARGET]->unmodelled && !world_is_step(w);
}

bool function_is_unreachable(World *w)
{
    const Func *f = w->functions[SOURCE];
    if (!symbol_is_private(symbol_comparer_usage(&w->symbols, SOURCE), f->symbol) ||
        symbol_comparer_usage(&w->symbols, SOURCE)->refused.count)
        return false;
    IdList reached = symbols_bottom_up(f->module, false, &w->arena);
    for (uint32_t i = 0; i < reached.count; i++)
        if (reached.items[i] == f->symbol)
            return false;
    return true;
}

void check_function_attributes(World *w)
{
    const Func *source = w->functions[SOURCE], *target = w->functions[TARGET];
    Arena arena = {0};
    check_function(w, &arena);
    check_unshown(w, &func_attrs(source)->function, &func_attrs(target)->function, "the function");
    Attrs result = func_attrs(source)->result;
    if (func_attrs(target)->result.bits & ~result.bits & ATTR_NOALIAS &&
        returns_only_new_memory(target, &arena))
        result.bits |= ATTR_NOALIAS;
    check_unshown(w, &result, &func_attrs(target)->result, "the result");
    check_unshown(w, &func_attrs(source)->metadata, &func_attrs(target)->metadata, "the function");
    for (uint32_t i = 0; i < source->parameter_count; i++)
        check_parameter(w, i, &arena);
    if (target_has_unmodelled(w))
        world_give_up(w, "%s is not modelled", target->unmodelled);
    arena_free(&arena);
}
