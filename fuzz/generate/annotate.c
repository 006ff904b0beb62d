/* Adds flags, attributes and metadata from their tables, by guessing and checking.
 *
 * An annotation that is false makes every run undefined, and so tests nothing. Each guess is kept
 * only if the module still does the same on a few sample inputs. It may well be false on others,
 * which the oracle then drops or takes for poison. */
#include "fuzz/generate/generate.h"

#include "optimizer/ir/inst.h"
#include "optimizer/support/bits.h"
#include "reference-interp/inputs/maker.h"
#include "reference-interp/machine/interp.h"

#include <string.h>

enum {
    SAMPLES = 2,
    SAMPLE_TRIES = 6,
    SAMPLE_FUEL = 4000,
    GUESSES = 8,
    TRIES = 10,
    SITE_TRIES = 400
};

typedef uint32_t Places;
enum {
    ON_FUNCTION = 1 << 0,
    ON_CALL = 1 << 1,
    ON_PARAMETER = 1 << 2, /* of a definition or a call */
    ON_RESULT = 1 << 3,    /* of either */
    ON_LOADED = 1 << 4,    /* as metadata that means what the attribute does */
    ON_LOAD = 1 << 5,
    ON_STORE = 1 << 6,
    ON_COPY = 1 << 7,
    ON_CHOICE = 1 << 8, /* a branch or select */
    ON_VALUE = ON_PARAMETER | ON_RESULT | ON_LOADED,
};

typedef enum Operand { OF_ANY, OF_POINTER, OF_INTEGER, OF_FLOAT } Operand;

/* Where each row may stand. A hint that is one word and is not listed goes on a function. */
static const struct {
    AttrKind kind;
    Places places;
    Operand operand;
} placements[] = {
    {ATTRIBUTE_NOUNDEF, ON_VALUE},
    {ATTRIBUTE_RANGE, ON_VALUE, OF_INTEGER},
    {ATTRIBUTE_NOFPCLASS, ON_PARAMETER | ON_RESULT, OF_FLOAT},
    {ATTRIBUTE_NONNULL, ON_VALUE, OF_POINTER},
    {ATTRIBUTE_ALIGN, ON_VALUE, OF_POINTER},
    {ATTRIBUTE_DEREFERENCEABLE, ON_VALUE, OF_POINTER},
    {ATTRIBUTE_DEREFERENCEABLE_OR_NULL, ON_VALUE, OF_POINTER},
    {ATTRIBUTE_NOALIAS, ON_PARAMETER, OF_POINTER},
    {ATTRIBUTE_NOCAPTURE, ON_PARAMETER, OF_POINTER},
    {ATTRIBUTE_CAPTURES, ON_PARAMETER, OF_POINTER},
    {ATTRIBUTE_INITIALIZES, ON_PARAMETER, OF_POINTER},
    {ATTRIBUTE_READNONE, ON_PARAMETER, OF_POINTER},
    {ATTRIBUTE_READONLY, ON_PARAMETER, OF_POINTER},
    {ATTRIBUTE_WRITEONLY, ON_PARAMETER, OF_POINTER},
    {ATTRIBUTE_WRITABLE, ON_PARAMETER, OF_POINTER},
    {ATTRIBUTE_DEAD_ON_UNWIND, ON_PARAMETER, OF_POINTER},
    {ATTRIBUTE_DEAD_ON_RETURN, ON_PARAMETER, OF_POINTER},
    {ATTRIBUTE_RETURNED, ON_PARAMETER},
    {ATTRIBUTE_MEMORY, ON_FUNCTION | ON_CALL},
    {ATTRIBUTE_NOFREE, ON_FUNCTION | ON_CALL},
    {ATTRIBUTE_NOSYNC, ON_FUNCTION | ON_CALL},
    {ATTRIBUTE_NOUNWIND, ON_FUNCTION | ON_CALL},
    {ATTRIBUTE_WILLRETURN, ON_FUNCTION | ON_CALL},
    {ATTRIBUTE_MUSTPROGRESS, ON_FUNCTION},
    {ATTRIBUTE_NORECURSE, ON_FUNCTION},
    {ATTRIBUTE_RETURNS_TWICE, ON_FUNCTION},
    {ATTRIBUTE_NULL_POINTER_IS_VALID, ON_FUNCTION},
    {ATTRIBUTE_ALIGNSTACK, ON_FUNCTION},
    {ATTRIBUTE_NOBUILTIN, ON_CALL},
    {ATTRIBUTE_NOINLINE, ON_FUNCTION | ON_CALL},
    {ATTRIBUTE_COLD, ON_FUNCTION | ON_CALL},
    {METADATA_TBAA, ON_LOAD | ON_STORE},
    {METADATA_TBAA_STRUCT, ON_COPY},
    {METADATA_ALIAS_SCOPE, ON_LOAD | ON_STORE},
    {METADATA_NOALIAS, ON_LOAD | ON_STORE},
    {METADATA_INVARIANT_LOAD, ON_LOAD},
    {METADATA_NONTEMPORAL, ON_LOAD | ON_STORE},
    {METADATA_PROF, ON_CHOICE},
    {METADATA_UNPREDICTABLE, ON_CHOICE},
    /* These belong to intrinsics, to the library, or to no function of ours. */
    {ATTRIBUTE_IMMARG},
    {ATTRIBUTE_BUILTIN},
    {ATTRIBUTE_NOEXT},
    {ATTRIBUTE_OPTDEBUG},
    {ATTRIBUTE_CONVERGENT},
};

typedef struct Annotator {
    Random random;
    Arena arena;
    Module *m;
    Dialect dialect;
    IdList functions; /* the entry, and the definitions that it names */
    RunInput inputs[SAMPLES];
    uint64_t outcomes[SAMPLES];
    uint32_t sample_count;
    const Metadata *scopes; /* one list for the module, so that its annotations meet */
} Annotator;

static uint32_t below(Annotator *a, uint32_t limit)
{
    return random_below(&a->random, limit);
}

/* Checking */

/* 0 unless the run returns. */
static uint64_t hash_run(Interp *interp, SymbolId entry, const RunInput *input)
{
    Outcome outcome = {0};
    interp_run(interp, entry, input, &outcome);
    uint64_t hash = outcome.end == END_RETURNED;
    for (uint32_t i = 0; hash && i < outcome.result.count; i++) {
        const Scalar *scalar = &outcome.result.scalars[i];
        hash = hash_mix(hash_mix(hash, scalar->poison), scalar->bits.words[0]) | 1;
    }
    outcome_free(&outcome);
    return hash;
}

static Interp *new_interp(const Annotator *a)
{
    return interp_new(
        a->m,
        &(InterpOptions){.fuel = SAMPLE_FUEL, .checks_aliasing = true, .llvm_version = a->dialect});
}

static void take_samples(Annotator *a)
{
    SymbolId entry = a->functions.items[0];
    InputMaker *maker = input_maker_new(module_symbol(a->m, entry)->body, NULL,
                                        (InputOptions){random_next(&a->random), .concrete = true});
    Interp *interp = new_interp(a);
    for (uint32_t i = 0; i < SAMPLE_TRIES && a->sample_count < SAMPLES; i++) {
        RunInput *input = &a->inputs[a->sample_count];
        input_make(maker, below(a, (uint32_t)MIN(input_maker_total(maker), UINT16_MAX)), input);
        a->outcomes[a->sample_count] = hash_run(interp, entry, input);
        a->sample_count += a->outcomes[a->sample_count] != 0;
    }
    interp_free(interp);
    input_maker_free(maker);
}

static bool holds(const Annotator *a)
{
    Interp *interp = new_interp(a);
    bool is_same = true;
    for (uint32_t i = 0; i < a->sample_count && is_same; i++)
        is_same = hash_run(interp, a->functions.items[0], &a->inputs[i]) == a->outcomes[i];
    interp_free(interp);
    return is_same;
}

/* Payloads */

static const Metadata *tuple(Annotator *a, uint32_t distinct, const MetadataOperand *operands,
                             uint32_t count)
{
    return metadata_intern(a->m, &(Metadata){count, operands, distinct});
}

#define TUPLE(a, distinct, ...) \
    tuple(a, distinct, (MetadataOperand[]){__VA_ARGS__}, \
          COUNT_OF(((MetadataOperand[]){__VA_ARGS__})))

static MetadataOperand word(const char *text)
{
    return (MetadataOperand){OPERAND_STRING, .number = strlen(text), .string = text};
}

static MetadataOperand number(Type t, uint64_t bits)
{
    return (MetadataOperand){OPERAND_NUMBER, t, bits};
}

static MetadataOperand child(const Metadata *node)
{
    return (MetadataOperand){OPERAND_NODE, .node = node};
}

/* As in C, where `char` aliases the two others. */
static const Metadata *some_type_tag(Annotator *a)
{
    const MetadataOperand zero = number(TYPE_I64, 0);
    const Metadata *type = TUPLE(a, 0, word("char"), child(TUPLE(a, 0, word("types"))), zero);
    uint32_t kind = below(a, 5);
    if (kind)
        type = TUPLE(a, 0, word(kind % 2 ? "int" : "float"), child(type), zero);
    return TUPLE(a, 0, child(type), child(type), zero);
}

static const Metadata *scope_list(Annotator *a)
{
    if (!a->scopes) {
        const char *name = arena_format(&a->arena, "domain%u", below(a, UINT32_MAX));
        const Metadata *domain = TUPLE(a, 0, word(name));
        const char *scope = arena_format(&a->arena, "%s.scope", name);
        a->scopes = TUPLE(a, 0, child(TUPLE(a, 0, word(scope), child(domain))));
    }
    return a->scopes;
}

static const Metadata *some_node(Annotator *a, AttrKind kind)
{
    static const uint32_t weights[] = {0, 1, 1, 2000, 2000, UINT32_MAX};
    switch (kind) {
    case METADATA_TBAA: return some_type_tag(a);
    case METADATA_TBAA_STRUCT:
        return TUPLE(a, 0, number(TYPE_I64, 0), number(TYPE_I64, 1), child(some_type_tag(a)));
    case METADATA_ALIAS_SCOPE:
    case METADATA_NOALIAS: return scope_list(a);
    case METADATA_NONTEMPORAL: return TUPLE(a, 0, number(TYPE_I32, 1));
    case METADATA_PROF: {
        uint32_t taken = weights[below(a, COUNT_OF(weights))];
        uint32_t other = weights[below(a, COUNT_OF(weights))];
        return TUPLE(a, 0, word("branch_weights"), number(TYPE_I32, taken),
                     number(TYPE_I32, other));
    }
    default: return tuple(a, 0, NULL, 0);
    }
}

static const char *some_text(Annotator *a, AttrKind kind)
{
    static const char *const captures[] = {"address", "address_is_null", "ret: address, provenance",
                                           "address, read_provenance"};
    if (kind == ATTRIBUTE_CAPTURES)
        return captures[below(a, COUNT_OF(captures))];
    return kind == ATTRIBUTE_INITIALIZES ? arena_format(&a->arena, "(0, %u)", 1U << below(a, 4))
                                         : NULL;
}

/* From zero or around it, or all but a few values, for those are what hold. */
static void set_range(Annotator *a, Attrs *attrs, Type t)
{
    uint64_t size = UINT64_C(1) << below(a, t);
    size += below(a, 3) - 1;
    uint32_t form = below(a, 4);
    AttrRange *range = ARENA_NEW(&a->arena, AttrRange);
    range->low.words[0] = (form == 0 ? 0 - size : form == 1 ? size + 1 : 0) & low_mask(t);
    range->high.words[0] = size & low_mask(t);
    attrs->range_count = range->low.words[0] != range->high.words[0];
    attrs->ranges = attrs->range_count ? range : NULL;
}

static void add_attribute(Annotator *a, Attrs *attrs, AttrKind kind, Type t)
{
    static const uint8_t denials[] = {MEMORY_ALL,
                                      MEMORY_WRITES,
                                      MEMORY_READS,
                                      MEMORY_ALL & ~(MEMORY_READ_ARGUMENT | MEMORY_WRITE_ARGUMENT),
                                      MEMORY_ALL & ~MEMORY_READ_ARGUMENT,
                                      MEMORY_READ_ARGUMENT | MEMORY_WRITE_ARGUMENT};
    Attribute attribute = attribute_of_kind(kind);
    switch (kind) {
    case ATTRIBUTE_RANGE: set_range(a, attrs, t); return;
    case ATTRIBUTE_NOFPCLASS: attrs->nofpclass = (uint16_t)(3U << below(a, 9)); return;
    case ATTRIBUTE_ALIGN: attrs->align = 1U << below(a, 5); return;
    case ATTRIBUTE_ALIGNSTACK: attrs->stack_align = 16U << below(a, 3); return;
    case ATTRIBUTE_DEREFERENCEABLE: attrs->dereferenceable += 1U << below(a, 5); return;
    case ATTRIBUTE_DEREFERENCEABLE_OR_NULL:
        attrs->dereferenceable_or_null = 1U << below(a, 5);
        return;
    case ATTRIBUTE_MEMORY: attrs->memory_denied = denials[below(a, COUNT_OF(denials))]; return;
    default: break;
    }
    attrs->bits |= attr_table[kind].bit;
    if (attribute.syntax == SYNTAX_METADATA)
        attribute.node = some_node(a, kind);
    attribute.value = some_text(a, kind);
    if (!attr_table[kind].bit)
        attrs_add_listed(attrs, attribute, &a->arena);
}

/* Placing */

typedef struct Site {
    Func *f;
    Value v; /* NO_VALUE for the function itself */
    Places place;
    uint32_t parameter;
    Type type; /* of the parameter or the result */
} Site;

static Site some_site(Annotator *a, Places place)
{
    Func *f = module_symbol(a->m, a->functions.items[below(a, a->functions.count)])->body;
    bool on_definition =
        place == ON_FUNCTION || (place & (ON_PARAMETER | ON_RESULT) && below(a, 2));
    Site site = {f, on_definition ? NO_VALUE : below(a, f->insts.count), place};
    uint32_t count = on_definition                    ? f->parameter_count
                     : value_op(f, site.v) == OP_CALL ? operand_count(f, site.v) - 1
                                                      : 0;
    site.parameter = below(a, count);
    if (place != ON_PARAMETER)
        site.type = on_definition ? func_result_type(f) : value_type(f, site.v);
    else if (count)
        site.type = value_type(f, on_definition ? func_arg(site.parameter)
                                                : operand(f, site.v, site.parameter + 1));
    if (!on_definition && !value_block(f, site.v))
        site.place = 0;
    return site;
}

static bool has_place(const Site *site)
{
    Op op = value_op(site->f, site->v);
    bool is_call =
        op == OP_CALL && call_callee(site->f, site->v) &&
        !(module_symbol(site->f->module, call_callee(site->f, site->v))->flags & SYMBOL_ASSEMBLY) &&
        !(inst_at(site->f, site->v)->flags & FLAG_MUST_TAIL);
    switch (site->place) {
    case ON_FUNCTION: return true;
    case ON_CALL: return is_call;
    case ON_PARAMETER:
    case ON_RESULT: return (!site->v || is_call) && site->type != TYPE_VOID;
    case ON_LOADED:
    case ON_LOAD: return op == OP_LOAD;
    case ON_STORE: return op == OP_STORE;
    case ON_COPY: return op == OP_MEMCPY;
    case ON_CHOICE: return op == OP_BRANCH || op == OP_SELECT;
    default: return false;
    }
}

static bool has_operand(const Site *site, Operand operand, AttrKind kind)
{
    if (kind == ATTRIBUTE_RETURNED)
        return site->type == (site->v ? value_type(site->f, site->v) : func_result_type(site->f));
    return operand == OF_ANY || (operand == OF_POINTER && site->type == TYPE_PTR) ||
           (operand == OF_INTEGER && type_is_word(site->type)) ||
           (operand == OF_FLOAT && type_is_float(site->type));
}

static bool has_several(AttrBits bits)
{
    return bits & (bits - 1);
}

/* What LLVM's verifier refuses to see together. */
static bool is_consistent(const AttrList *list)
{
    uint32_t returned = 0;
    for (uint32_t i = 0; i < list->parameter_count; i++) {
        const Attrs *attrs = &list->parameters[i];
        returned += (attrs->bits & ATTR_RETURNED) != 0;
        if (has_several(attrs->bits & (ATTR_READNONE | ATTR_READONLY | ATTR_WRITEONLY)) ||
            has_several(attrs->bits & (ATTR_READNONE | ATTR_READONLY | ATTR_WRITABLE)) ||
            has_several(attrs->bits & (ATTR_SRET | ATTR_BYVAL | ATTR_RETURNED)) ||
            (attrs->bits & ATTR_NOCAPTURE && attrs_find(attrs, ATTRIBUTE_CAPTURES)) ||
            (attrs->bits & ATTR_WRITABLE && list->function.memory_denied & MEMORY_WRITE_ARGUMENT))
            return false;
    }
    return returned < 2 && !has_several(list->function.bits & (ATTR_NOINLINE | ATTR_ALWAYSINLINE));
}

static void try_attribute_at(Annotator *a, const Site *site, AttrKind kind)
{
    AttrsId *id = site->v ? &inst_at(site->f, site->v)->attrs : &func_symbol(site->f)->attrs;
    AttrsId old = *id;
    AttrList list = *attrs_get(a->m, old);
    uint32_t count =
        MAX(list.parameter_count, site->place == ON_PARAMETER ? site->parameter + 1 : 0);
    Attrs *parameters = ARENA_ARRAY(&a->arena, Attrs, count);
    for (uint32_t i = 0; i < count; i++)
        parameters[i] = *attrs_parameter(&list, i);
    list.parameters = parameters;
    list.parameter_count = count;
    Attrs *attrs = site->place == ON_PARAMETER             ? &parameters[site->parameter]
                   : site->place & (ON_RESULT | ON_LOADED) ? &list.result
                   : site->place & (ON_FUNCTION | ON_CALL) ? &list.function
                                                           : &list.metadata;
    /* The alignment of a copy is part of the calling convention. */
    if (attrs->pointee && kind == ATTRIBUTE_ALIGN)
        return;
    add_attribute(a, attrs, kind, site->type);
    *id = attrs_intern(a->m, &list);
    if (!is_consistent(&list) || (attr_table[kind].class != ATTR_CLASS_HINT && !holds(a)))
        *id = old;
}

static bool is_word_hint(AttrKind kind)
{
    const AttrInfo *row = &attr_table[kind];
    for (size_t i = 0; i < COUNT_OF(placements); i++)
        if (placements[i].kind == kind)
            return false;
    return row->syntax == SYNTAX_WORD && row->class == ATTR_CLASS_HINT &&
           row->payload == PAYLOAD_NONE && row->support != SUPPORT_DROPPED;
}

static void guess_hint(Annotator *a)
{
    AttrKind kind;
    do
        kind = 1 + below(a, ATTRIBUTE_KIND_COUNT - 1);
    while (!is_word_hint(kind));
    Site site = some_site(a, ON_FUNCTION);
    try_attribute_at(a, &site, kind);
}

/* A guess that the interpreter cannot check is not made. LLVM 14 to 16 differ on broken metadata.
 */
static bool may_guess(const Annotator *a, AttrKind kind, Places place)
{
    const AttrInfo *row = &attr_table[kind];
    uint32_t since = place == ON_LOADED ? 17 : row->since;
    return (row->support == SUPPORT_MODELLED || row->class == ATTR_CLASS_HINT) &&
           (!a->dialect || a->dialect >= since);
}

static void guess_attribute(Annotator *a)
{
    for (uint32_t i = 0; i < TRIES; i++) {
        uint32_t row = below(a, COUNT_OF(placements));
        AttrKind kind = placements[row].kind;
        for (uint32_t k = 0; k < SITE_TRIES; k++) {
            Places place = placements[row].places & 1U << below(a, floor_log2(ON_CHOICE) + 1);
            if (!place || !may_guess(a, kind, place))
                continue;
            Site site = some_site(a, place);
            if (has_place(&site) && has_operand(&site, placements[row].operand, kind)) {
                try_attribute_at(a, &site, kind);
                return;
            }
        }
    }
}

/* Flags */

static Flags flags_for(const Func *f, Value v)
{
    Op op = value_op(f, v);
    if (op_table[op].flags & FLAG_MUST_PROGRESS)
        return FLAG_MUST_PROGRESS;
    Flags flags = op_table[op].flags & ~(inst_at(f, v)->flags | FLAG_TAIL | FLAG_MUST_TAIL);
    if (inst_at(f, v)->flags & FLAG_TAIL)
        flags &= ~(Flags)FLAG_NO_TAIL;
    bool is_untyped = op == OP_SELECT || op == OP_PHI || op == OP_CALL;
    if (is_untyped && !type_is_float(type_scalar(f->module, value_type(f, v))))
        flags &= ~(Flags)FLAG_FAST;
    if (flags & FLAG_INLINE && !value_is_constant(f, operand(f, v, 2)))
        flags &= ~(Flags)FLAG_INLINE;
    return flags;
}

static bool goes_back(const Func *f, Block b)
{
    for (uint32_t i = 0; i < succ_count(f, b); i++)
        if (block_succ(f, b, i) <= b)
            return true;
    return false;
}

static bool takes_a_flag(const Func *f, Value v)
{
    Flags flags = flags_for(f, v);
    return flags && (flags != FLAG_MUST_PROGRESS || goes_back(f, value_block(f, v)));
}

/* Each operation that occurs is as likely as any other, however often it does. */
static Value some_flag_taker(Annotator *a, const Func *f)
{
    uint32_t counts[OP_COUNT] = {0}, kinds = 0;
    Value chosen = NO_VALUE;
    EACH_BLOCK (b, f) {
        EACH_INST (v, f, b) {
            Op op = value_op(f, v);
            if (takes_a_flag(f, v) &&
                (counts[op]++ ? op == value_op(f, chosen) && !below(a, counts[op])
                              : !below(a, ++kinds)))
                chosen = v;
        }
    }
    return chosen;
}

static void guess_flag(Annotator *a)
{
    Func *f = some_site(a, ON_FUNCTION).f;
    Value v = some_flag_taker(a, f);
    if (!v)
        return;
    Flags flags = flags_for(f, v), old = inst_at(f, v)->flags;
    for (uint32_t skipped = below(a, (uint32_t)__builtin_popcount(flags)); skipped; skipped--)
        flags &= flags - 1;
    inst_at(f, v)->flags |= flags & -flags;
    if (!holds(a))
        inst_at(f, v)->flags = old;
}

static void list_functions(Annotator *a)
{
    IdList exported = {0};
    EACH_SYMBOL (id, a->m)
        if (module_symbol(a->m, id)->body && !symbol_is_local(module_symbol(a->m, id)))
            ARENA_PUSH(&a->arena, &exported, id);
    if (!exported.count)
        return;
    ARENA_PUSH(&a->arena, &a->functions, exported.items[below(a, exported.count)]);
    EACH_SYMBOL (id, a->m)
        if (module_symbol(a->m, id)->body && symbol_is_local(module_symbol(a->m, id)))
            ARENA_PUSH(&a->arena, &a->functions, id);
}

void annotate_module(Module *m, const GenerateOptions *options)
{
    Random seeder = {~options->seed};
    Annotator a = {{random_next(&seeder)}, .m = m, .dialect = options->dialect};
    list_functions(&a);
    if (a.functions.count)
        take_samples(&a);
    for (uint32_t n = a.sample_count ? 1 + below(&a, GUESSES) : 0; n > 0; n--) {
        uint32_t kind = below(&a, 10);
        (kind < 3 ? guess_flag : kind < 9 ? guess_attribute : guess_hint)(&a);
    }
    for (uint32_t i = 0; i < SAMPLES; i++)
        run_input_free(&a.inputs[i]);
    arena_free(&a.arena);
}
