#include "smt/semantics/scopes.h"

#include "optimizer/ir/alias_metadata.h"
#include "optimizer/ir/inst.h"
#include "optimizer/ir/pointer_attrs.h"
#include "smt/semantics/callees.h"

enum { MAX_PARAMETERS = 64, MAX_ORIGIN_DEPTH = 12 };

static void add(SymbolicRun *run, Membership *m, bool is_inside, ScopeInstance instance)
{
    if (is_inside)
        ARENA_PUSH(run->arena, &m->inside, instance);
    else
        ARENA_PUSH(run->arena, &m->outside, instance);
    m->digest = hash_mix(hash_mix(m->digest + is_inside, instance.scope),
                         (uint64_t)instance.iteration << 1 | instance.is_vague) |
                1;
}

static ScopeInstance instance_in(const Frame *frame, uint64_t scope, uint64_t domain)
{
    uint64_t call = hash_mix(1, frame->visit.number);
    return (ScopeInstance){hash_mix(call, scope), hash_mix(call, domain),
                           .span = frame->visit.scope};
}

/* Scopes of metadata */

static LoopId common_loop(const Loops *loops, LoopId id, Block b)
{
    while (!loop_contains(loops, id, b))
        id = loops->items[id].parent;
    return id;
}

/* Sets `is_vague` if it is declared in several loops. */
static LoopId declaring_loop(const Frame *frame, const Metadata *scope, bool *is_vague)
{
    LoopId found = NO_LOOP;
    bool is_first = true;
    for (uint32_t i = 0; i < frame->declarations.count; i++) {
        const Inst *inst = inst_at(frame->f, frame->declarations.items[i]);
        const AttrList *attrs = attrs_get(frame->f->module, inst->attrs);
        if (metadata_node(attrs_node(attrs, METADATA_ALIAS_SCOPE), 0) != scope)
            continue;
        LoopId own = frame->loops->innermost[inst->block];
        *is_vague |= !is_first && own != found;
        found = is_first ? own : common_loop(frame->loops, found, inst->block);
        is_first = false;
    }
    return found;
}

static void add_listed(SymbolicRun *run, Membership *m, const Frame *frame, Value v, AttrKind kind)
{
    const Metadata *list =
        attrs_node(attrs_get(frame->f->module, inst_at(frame->f, v)->attrs), kind);
    for (uint32_t i = 0; list && i < list->count; i++) {
        const Metadata *scope = metadata_node(list, i);
        if (!scope_domain(scope))
            continue;
        ScopeInstance instance = instance_in(frame, scope->id, scope_domain(scope)->id);
        LoopId loop = declaring_loop(frame, scope, &instance.is_vague);
        if (loop && loop_contains(frame->loops, loop, value_block(frame->f, v))) {
            instance.iteration = frame->sites[loop]->visit.number;
            instance.span = frame->sites[loop]->visit.scope;
        } else if (loop) {
            instance.is_vague = true;
        }
        add(run, m, kind == METADATA_ALIAS_SCOPE, instance);
    }
}

/* Scopes of parameters */

typedef struct Origins {
    uint64_t parameters;
    bool has_others;   /* allocas and symbols */
    bool has_unknowns; /* pointers that were loaded or received */
} Origins;

static void find_origins(const Func *f, Value v, uint32_t depth, IdMap *seen, Origins *origins)
{
    Op op = value_op(f, v);
    if (!type_is_pointer(type_scalar(f->module, value_type(f, v))) || idmap_get(seen, v))
        return;
    idmap_put(seen, v, v);
    if (op == OP_ARG && inst_at(f, v)->aux < MAX_PARAMETERS) {
        origins->parameters |= UINT64_C(1) << inst_at(f, v)->aux;
    } else if (op == OP_ARG || op == OP_ALLOCA || value_is_constant(f, v)) {
        origins->has_others = true;
    } else if (op == OP_LOAD || op == OP_CALL || op == OP_INTTOPTR) {
        origins->has_unknowns = true;
    } else if (depth < MAX_ORIGIN_DEPTH && operand_role(f, v, 0) == ROLE_DERIVED) {
        for (uint32_t i = 0; i < operand_count(f, v); i++)
            find_origins(f, operand(f, v, i), depth + 1, seen, origins);
    } else {
        *origins = (Origins){UINT64_MAX, true, true};
    }
}

static Origins origins_of_access(SymbolicRun *run, const Func *f, Value v)
{
    Origins origins = {0};
    IdMap seen = {run->arena};
    bool is_call = value_op(f, v) == OP_CALL;
    for (uint32_t i = is_call; i < operand_count(f, v); i++)
        if (operand_role(f, v, i) & ROLE_ACCESSED)
            find_origins(f, operand(f, v, i), 0, &seen, &origins);
    origins.has_unknowns |=
        is_call && ~call_memory_denied(f, v) & (MEMORY_READ_OTHER | MEMORY_WRITE_OTHER);
    return origins;
}

static bool use_captures(const Func *f, Value user, uint32_t index)
{
    if (value_op(f, user) != OP_CALL)
        return value_op(f, user) != OP_RET && operand_role(f, user, index) & ROLE_ESCAPES;
    Captures provenance = CAPTURES_PROVENANCE | CAPTURES_PROVENANCE << CAPTURES_RESULT_SHIFT;
    return index && attrs_captures(
                        attrs_parameter(attrs_get(f->module, inst_at(f, user)->attrs), index - 1)) &
                        attrs_captures(attrs_parameter(callee_attrs(f, user), index - 1)) &
                        provenance;
}

/* Blocks are listed so that only back edges go backward. */
static bool may_precede(const Frame *frame, Value first, Value second)
{
    const Func *f = frame->f;
    Block from = value_block(f, first), to = value_block(f, second);
    if (common_loop(frame->loops, frame->loops->innermost[from], to))
        return true;
    if (from == to) {
        while (first && first != second)
            first = inst_at(f, first)->next;
        return first != NO_VALUE;
    }
    const Block *block = frame->loops->items[NO_LOOP].blocks;
    while (*block != from && *block != to)
        block++;
    return *block == from;
}

static bool is_captured_before(const Frame *frame, Value pointer, Value v, IdMap *seen)
{
    const Func *f = frame->f;
    if (idmap_get(seen, pointer))
        return false;
    idmap_put(seen, pointer, pointer);
    EACH_USE (use, f, pointer) {
        Value user = use_user(f, use);
        if (operand_role(f, user, use_index(f, use)) == ROLE_DERIVED
                ? is_captured_before(frame, user, v, seen)
                : use_captures(f, user, use_index(f, use)) && may_precede(frame, user, v))
            return true;
    }
    return false;
}

static void add_parameters(SymbolicRun *run, Membership *m, const Frame *frame, Value v)
{
    const Func *f = frame->f;
    const AttrList *site = attrs_get(f->module, inst_at(frame->parent->f, frame->call)->attrs);
    uint64_t noalias = 0;
    for (uint32_t i = 0; i < MIN(f->parameter_count, MAX_PARAMETERS); i++)
        if ((attrs_parameter(func_attrs(f), i)->bits | attrs_parameter(site, i)->bits) &
            ATTR_NOALIAS)
            noalias |= UINT64_C(1) << i;
    if (!noalias)
        return;
    Origins origins = origins_of_access(run, f, v);
    bool is_within =
        !origins.has_others && !origins.has_unknowns && !(origins.parameters & ~noalias);
    for (uint32_t i = 0; i < MAX_PARAMETERS; i++) {
        bool is_based = origins.parameters >> i & 1;
        if (noalias >> i & 1 &&
            (is_based ? is_within
                      : !origins.has_unknowns ||
                            !is_captured_before(frame, func_arg(i), v, &(IdMap){run->arena})))
            add(run, m, is_based, instance_in(frame, UINT64_MAX - i, 0));
    }
}

Membership membership_of(SymbolicRun *run, const Frame *frame, Value v)
{
    Membership m = {0};
    for (; frame; v = frame->call, frame = frame->parent) {
        add_listed(run, &m, frame, v, METADATA_ALIAS_SCOPE);
        add_listed(run, &m, frame, v, METADATA_NOALIAS);
        if (run->side == SOURCE && frame->parent)
            add_parameters(run, &m, frame, v);
    }
    return m;
}

/* Exclusion */

static const ScopeInstance *find_outside(const Membership *m, const ScopeInstance *wanted)
{
    for (const ScopeInstance *s = m->outside.items; s < m->outside.items + m->outside.count; s++)
        if (s->scope == wanted->scope &&
            (s->iteration == wanted->iteration || s->is_vague || wanted->is_vague))
            return s;
    return NULL;
}

static Exclusion domain_excludes(const Membership *a, const Membership *b, uint64_t domain)
{
    Exclusion exclusion = {true, true};
    for (uint32_t i = 0; i < a->inside.count; i++) {
        const ScopeInstance *own = &a->inside.items[i];
        const ScopeInstance *other = own->domain == domain ? find_outside(b, own) : NULL;
        if (own->domain == domain && !other)
            return (Exclusion){0};
        if (other) {
            exclusion.is_certain &= !own->is_vague && !other->is_vague;
            exclusion.span = MAX(exclusion.span, MIN(own->span, other->span));
        }
    }
    return exclusion;
}

/* Loops are numbered outer before inner, so the least span is the widest. */
Exclusion memberships_exclude(const Membership *a, const Membership *b)
{
    Exclusion widest = {.span = UINT32_MAX};
    const Membership *both[] = {a, b};
    for (size_t side = 0; side < COUNT_OF(both); side++) {
        for (uint32_t i = 0; both[!side]->outside.count && i < both[side]->inside.count; i++) {
            Exclusion own =
                domain_excludes(both[side], both[!side], both[side]->inside.items[i].domain);
            if (own.holds)
                widest = (Exclusion){true, widest.is_certain || own.is_certain,
                                     MIN(widest.span, own.span)};
        }
    }
    return widest;
}
