/* Puts the cause of a reduced failure into words that other triggers of the same bug share.
 *
 * Names, constants, widths and the code that only feeds the fault vary from one trigger to the
 * next. What the guilty pass does to the code varies much less, so for an optimizer's wrong code
 * the cause is the pass and its rewrite, as in "instcombine: fast-math on float arithmetic, -fneg".
 * Where a choice is open, two bugs are kept apart at the price of naming one twice. */
#include "fuzz/reduce/reducer.h"

#include "host/markup.h"
#include "optimizer/ir/inst.h"
#include "optimizer/ir/text/print.h"
#include "reference-interp/library/library.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_TELLING_ADDITIONS = 3, MOST_ANNOTATIONS = 200 };

/* Something that a module has. Two are equal if both fields are; only the words are shown. */
typedef struct Feature {
    const char *words;
    uint64_t detail;
} Feature;

typedef VEC(Feature) Features;

typedef enum Grain {
    GRAIN_FAMILY, /* of operations */
    GRAIN_TWIN,   /* an operation, but one name for those that mirror each other */
    GRAIN_OPERATION,
    GRAIN_PREDICATE,
    GRAIN_ANNOTATION, /* flags, attributes and alignment */
    GRAIN_OPERAND,    /* and types, successors and initializers */
} Grain;

typedef struct Rewrite {
    Arena *arena;
    const Module *before;
    const Module *after;
    const Failure *failure;
    Dialect dialect;
    bool has_pass;   /* which forgets nuw and nsw together, and so the fast-math flags */
    bool is_general; /* it does so on whatever operation */
} Rewrite;

/* Features */

/* These are what every test is made of, and say nothing about a fault. */
static bool is_scaffolding(Op op)
{
    return op == OP_RET || op == OP_JUMP || op == OP_ALLOCA;
}

static const char *operation_name(const Func *f, Value v)
{
    SymbolId callee = value_op(f, v) == OP_CALL ? call_callee(f, v) : NO_SYMBOL;
    const Symbol *symbol = callee ? module_symbol(f->module, callee) : NULL;
    return symbol && !symbol->body && library_find(symbol->name) ? symbol->name
                                                                 : op_table[value_op(f, v)].text;
}

/* Operations that a pass is likely to treat alike have one name. */
static const char *family_name(const Func *f, Value v)
{
    switch (op_shape(value_op(f, v))) {
    case SHAPE_INT_BINARY: return op_is_division(value_op(f, v)) ? "division" : "arithmetic";
    case SHAPE_INT_UNARY:
    case SHAPE_INT_TERNARY:
    case SHAPE_THREE_WAY: return "arithmetic";
    case SHAPE_FLOAT_UNARY:
    case SHAPE_FLOAT_BINARY:
    case SHAPE_FLOAT_TERNARY: return "float arithmetic";
    case SHAPE_OVERFLOW: return "checked arithmetic";
    case SHAPE_CAST: return "cast";
    case SHAPE_MEMORY_COPY: return "copy";
    default: return operation_name(f, v);
    }
}

static const char *twin_name(const Func *f, Value v)
{
    switch (value_op(f, v)) {
    case OP_SMIN:
    case OP_SMAX:
    case OP_UMIN:
    case OP_UMAX: return "min or max";
    case OP_MINNUM:
    case OP_MAXNUM:
    case OP_MINIMUM:
    case OP_MAXIMUM: return "float min or max";
    case OP_MEMCPY:
    case OP_MEMMOVE: return "copy";
    default: return operation_name(f, v);
    }
}

static void add_feature(Arena *arena, Features *features, const char *name, const char *aspect,
                        uint64_t detail)
{
    const char *words = aspect ? arena_format(arena, "%s on %s", aspect, name) : name;
    ARENA_PUSH(arena, features, (Feature){words, detail});
}

static void add_attributes(Arena *arena, Features *features, const Module *m, AttrsId id,
                           const char *name)
{
    const AttrList *list = attrs_get(m, id);
    const Attrs *fixed[] = {&list->function, &list->result, &list->metadata};
    for (uint32_t i = 0; i < COUNT_OF(fixed) + list->parameter_count; i++)
        EACH_ATTRIBUTE (attribute,
                        i < COUNT_OF(fixed) ? fixed[i] : &list->parameters[i - COUNT_OF(fixed)])
            add_feature(arena, features, name, attribute.name, 0);
}

static uint64_t hash_operands(const Func *f, Value v)
{
    Text text = {0};
    print_type(&text, f->module, value_type(f, v));
    for (uint32_t i = 0; i < operand_count(f, v); i++) {
        if (value_is_constant(f, operand(f, v, i)))
            print_value(&text, f, operand(f, v, i));
        else
            text_format(&text, " %s", value_name(f, operand(f, v, i)));
    }
    Block b = value_block(f, v);
    for (uint32_t i = 0; v == block_terminator(f, b) && i < succ_count(f, b); i++)
        text_format(&text, " %s", block_name(f, block_succ(f, b, i)));
    uint64_t hash = hash_bytes(text.bytes, text.length);
    text_free(&text);
    return hash;
}

static void add_instruction(Arena *arena, Features *features, const Func *f, Value v, Grain grain)
{
    const Inst *inst = inst_at(f, v);
    const char *name = grain == GRAIN_FAMILY ? family_name(f, v)
                       : grain == GRAIN_TWIN ? twin_name(f, v)
                                             : operation_name(f, v);
    switch (grain) {
    case GRAIN_FAMILY:
    case GRAIN_TWIN:
    case GRAIN_OPERATION:
        if (!is_scaffolding(inst->op))
            add_feature(arena, features, name, NULL, 0);
        break;
    case GRAIN_PREDICATE:
        if (inst->op == OP_ICMP || inst->op == OP_FCMP)
            add_feature(arena, features, name, predicate_text(inst->predicate), 0);
        break;
    case GRAIN_ANNOTATION:
        for (Flags flags = inst->flags; flags; flags &= flags - 1)
            add_feature(arena, features, name, flag_text(flags & -flags), 0);
        if (inst->op == OP_LOAD || inst->op == OP_STORE || inst->op == OP_ALLOCA)
            add_feature(arena, features, name, "align", inst->align_log2);
        add_attributes(arena, features, f->module, inst->attrs, name);
        break;
    case GRAIN_OPERAND: add_feature(arena, features, name, "operands", hash_operands(f, v)); break;
    }
}

static int compare_features(const void *first, const void *second)
{
    const Feature *a = first, *b = second;
    int order = strcmp(a->words, b->words);
    return order ? order : (a->detail > b->detail) - (a->detail < b->detail);
}

static Features sorted(Features features)
{
    if (features.count)
        qsort(features.items, features.count, sizeof(Feature), compare_features);
    return features;
}

static Features features_of(Arena *arena, const Module *m, Grain grain)
{
    Features features = {0};
    EACH_SYMBOL (id, m) {
        const Symbol *symbol = module_symbol(m, id);
        const Data *data = symbol->data;
        if (grain == GRAIN_OPERAND && data && data->bytes)
            add_feature(arena, &features, "initializer", NULL,
                        hash_bytes(data->bytes, type_size(m, symbol->type)));
        if (!symbol->body)
            continue;
        if (grain == GRAIN_ANNOTATION)
            add_attributes(arena, &features, m, symbol->attrs, "function");
        EACH_BLOCK (b, symbol->body)
            EACH_INST (v, symbol->body, b)
                add_instruction(arena, &features, symbol->body, v, grain);
    }
    return sorted(features);
}

/* "-words" for each that the rewrite removes, and "+words" for each that it adds. */
static Features changes(const Rewrite *rewrite, Grain grain)
{
    Arena *arena = rewrite->arena;
    Features old = features_of(arena, rewrite->before, grain);
    Features new = features_of(arena, rewrite->after, grain), changed = {0};
    for (uint32_t i = 0, j = 0; i < old.count || j < new.count;) {
        int order = i == old.count   ? 1
                    : j == new.count ? -1
                                     : compare_features(&old.items[i], &new.items[j]);
        if (order)
            add_feature(arena, &changed,
                        arena_format(arena, "%c%s", order < 0 ? '-' : '+',
                                     order < 0 ? old.items[i].words : new.items[j].words),
                        NULL, 0);
        i += order <= 0;
        j += order >= 0;
    }
    return changed;
}

/* Appends the distinct words in order, and returns how many. */
static uint32_t add_words(Text *out, Features features)
{
    uint32_t count = 0;
    features = sorted(features);
    for (uint32_t i = 0; i < features.count; i++) {
        if (i && strcmp(features.items[i].words, features.items[i - 1].words) == 0)
            continue;
        text_format(out, "%s%s", out->length ? ", " : "", features.items[i].words);
        count++;
    }
    return count;
}

/* The annotations that are to blame */

/* Walks over the flags and attributes of a module that a target may drop. */
typedef struct Stripping {
    Arena *arena;
    const bool *kept; /* by their order; NULL keeps none */
    Grain grain;
    const Rewrite *rewrite;
    uint32_t count;
    Features left;
} Stripping;

static bool keeps(Stripping *s, const char *name, const char *annotation)
{
    bool kept = s->kept && s->kept[s->count];
    s->count++;
    if (kept)
        add_feature(s->arena, &s->left, name, annotation, 0);
    return kept;
}

static void strip_position(Stripping *s, Attrs *attrs, const char *name)
{
    Attrs stated = *attrs;
    EACH_ATTRIBUTE (attribute, &stated)
        if (attribute_classes(&attribute) & ATTR_CLASSES_ASSERTED &&
            !keeps(s, name, attribute.name))
            attrs_remove(attrs, &attribute, s->arena);
}

static AttrsId strip_attributes(Stripping *s, Module *m, AttrsId id, const char *name)
{
    AttrList list = *attrs_get(m, id);
    Attrs *parameters = ARENA_ARRAY(s->arena, Attrs, list.parameter_count);
    for (uint32_t i = 0; i < list.parameter_count; i++) {
        parameters[i] = list.parameters[i];
        strip_position(s, &parameters[i], name);
    }
    list.parameters = parameters;
    strip_position(s, &list.function, name);
    strip_position(s, &list.result, name);
    strip_position(s, &list.metadata, name);
    return attrs_intern(m, &list);
}

static void strip_function(Stripping *s, Func *f)
{
    func_symbol(f)->attrs = strip_attributes(s, f->module, func_symbol(f)->attrs, "function");
    EACH_BLOCK (b, f) {
        EACH_INST (v, f, b) {
            Inst *inst = inst_at(f, v);
            const char *name = s->grain == GRAIN_FAMILY ? family_name(f, v) : operation_name(f, v);
            for (Flags flags = inst->flags & (FLAG_POISONING | FLAG_FAST | FLAG_TAIL); flags;
                 flags &= flags - 1) {
                Flags flag = flags & -flags;
                const char *group = !s->rewrite->has_pass          ? NULL
                                    : flag & (FLAG_NUW | FLAG_NSW) ? "no-wrap"
                                    : flag & FLAG_FAST             ? "fast-math"
                                                                   : NULL;
                if (!keeps(s, group && s->rewrite->is_general ? family_name(f, v) : name,
                           group ? group : flag_text(flag)))
                    inst->flags &= ~flag;
            }
            inst->attrs = strip_attributes(s, f->module, inst->attrs, name);
        }
    }
}

/* Whether the output is still wrong on the witness with only the annotations that are kept. */
static bool fails_when_stripped(const Rewrite *rewrite, Stripping *s)
{
    Module *after = module_clone(rewrite->after);
    s->count = s->left.count = 0;
    EACH_SYMBOL (id, after)
        if (module_symbol(after, id)->body)
            strip_function(s, module_symbol(after, id)->body);
    Comparison comparison = {0};
    bool fails = failure_compare(rewrite->failure, rewrite->before, after, rewrite->dialect,
                                 &comparison, NULL);
    comparison_free(&comparison);
    module_free(after);
    return fails;
}

/* A least set that makes the output wrong. Empty if it is wrong without any. */
static Features guilty_annotations(const Rewrite *rewrite, Grain grain)
{
    Stripping s = {rewrite->arena, NULL, grain, rewrite};
    if (fails_when_stripped(rewrite, &s) || s.count > MOST_ANNOTATIONS)
        return (Features){0};
    uint32_t count = s.count;
    bool *kept = ARENA_ARRAY(rewrite->arena, bool, count);
    memset(kept, true, count);
    s.kept = kept;
    for (uint32_t i = 0; i < count; i++) {
        kept[i] = false;
        kept[i] = !fails_when_stripped(rewrite, &s);
    }
    return fails_when_stripped(rewrite, &s) ? s.left : (Features){0};
}

/* Causes */

static void add_complaint(Text *out, const Failure *failure)
{
    text_add(out, out->length ? ", " : "");
    failure_detail_shape(out, failure);
}

static uint32_t count_words(Features features)
{
    Text ignored = {0};
    uint32_t count = add_words(&ignored, features);
    text_free(&ignored);
    return count;
}

static bool is_substitution(const Features *changed)
{
    return count_words(*changed) == 2 && changed->items[0].words[0] != VEC_LAST(changed).words[0];
}

/* An edit in place is its own cause, whatever comes of it. A pass may remove one operation and add
 * another by chance, so there the two must be akin, and no annotation to blame. */
static bool describe_edit(Text *out, const Rewrite *rewrite, Features operations)
{
    if (module_size(rewrite->before) != module_size(rewrite->after))
        return false;
    if (operations.count)
        return is_substitution(&operations) &&
               !(rewrite->has_pass && (changes(rewrite, GRAIN_FAMILY).count ||
                                       guilty_annotations(rewrite, GRAIN_FAMILY).count)) &&
               add_words(out, operations);
    return add_words(out, changes(rewrite, GRAIN_PREDICATE)) ||
           add_words(out, guilty_annotations(rewrite, GRAIN_OPERATION));
}

/* What a general pass adds only rebuilds the value that it removed, in a way that varies with the
 * types. Where it adds much and removes nothing, it has rebuilt a loop, which tells nothing. */
static Features telling_changes(const Rewrite *rewrite)
{
    if (!rewrite->is_general)
        return changes(rewrite, rewrite->has_pass ? GRAIN_TWIN : GRAIN_OPERATION);
    Features all = changes(rewrite, GRAIN_FAMILY), removed = {0};
    for (uint32_t i = 0; i < all.count; i++)
        if (all.items[i].words[0] == '-')
            ARENA_PUSH(rewrite->arena, &removed, all.items[i]);
    return removed.count || count_words(all) > MOST_TELLING_ADDITIONS ? removed : all;
}

/* Poison is the same fault whether it is returned or used. */
static FailureKind symptom_of(const Failure *failure)
{
    bool uses_poison =
        failure->kind == FAILURE_NEW_UNDEFINED && strstr(text_string(&failure->detail), "poison");
    return uses_poison ? FAILURE_NEW_POISON : failure->kind;
}

static void describe_rewrite(Text *out, const Rewrite *rewrite)
{
    Features operations = changes(rewrite, GRAIN_OPERATION);
    if (describe_edit(out, rewrite, operations))
        return;
    if (add_words(out, guilty_annotations(rewrite,
                                          rewrite->is_general ? GRAIN_OPERATION : GRAIN_FAMILY))) {
        if (!rewrite->is_general)
            add_words(out, telling_changes(rewrite));
        return;
    }
    /* A general pass seldom has two ways to cause the same undefined behaviour. */
    FailureKind symptom = symptom_of(rewrite->failure);
    if (rewrite->is_general && symptom == FAILURE_NEW_UNDEFINED) {
        add_complaint(out, rewrite->failure);
        return;
    }
    if (!operations.count && (add_words(out, changes(rewrite, GRAIN_ANNOTATION)) ||
                              add_words(out, changes(rewrite, GRAIN_OPERAND))))
        return;
    text_add(out, failure_kind_name(symptom));
    if (!add_words(out, telling_changes(rewrite)))
        add_words(out, features_of(rewrite->arena, rewrite->before, GRAIN_FAMILY));
}

static void describe_wrong_code(Text *out, const Reduction *reduction, Arena *arena)
{
    Configuration configuration = reduction->failure.configuration;
    Module *sides[2];
    for (uint32_t i = 0; i < 2; i++) {
        configuration.has_step_limit = reduction->blame.step;
        configuration.step_limit = reduction->blame.step + i - 1;
        sides[i] =
            i || reduction->blame.step
                ? compiler_optimize(&reduction->compiler, reduction->module, configuration, NULL)
                : module_clone(reduction->module);
    }
    Rewrite rewrite = {arena,
                       sides[0],
                       sides[1],
                       &reduction->failure,
                       reduction->compiler.dialect,
                       !reduction->blame.is_whole_tool,
                       reduction->blame.is_general && !reduction->blame.is_whole_tool};
    if (sides[0] && sides[1])
        describe_rewrite(out, &rewrite);
    /* The words point into the modules until now. */
    module_free(sides[0]);
    module_free(sides[1]);
}

/* An assertion or a sanitizer's report names a place in the source, which a signal does not. */
static bool names_a_place(const Failure *failure)
{
    static const char *const markers[] = {
        "Assertion ", "panicked at", "SUMMARY: ", "UNREACHABLE", "failed check", "runtime error"};
    for (size_t i = 0; i < COUNT_OF(markers); i++)
        if (strstr(text_string(&failure->detail), markers[i]))
            return true;
    return false;
}

static void describe(Text *out, const Reduction *reduction, Arena *arena)
{
    const Failure *failure = &reduction->failure;
    if (failure->kind == FAILURE_CRASH)
        add_complaint(out, failure);
    if (reduction->blame.is_precise || (failure->kind == FAILURE_CRASH && names_a_place(failure)))
        return;
    if (failure->kind == FAILURE_CRASH && *failure_stack_digest(failure))
        text_add(out, failure_stack_digest(failure));
    else if (failure_has_witness(failure) && failure->engine == ENGINE_INTERP)
        describe_wrong_code(out, reduction, arena);
    else
        add_words(out, features_of(arena, reduction->module,
                                   reduction->blame.is_general ? GRAIN_FAMILY : GRAIN_OPERATION));
}

void reduction_name_cause(Reduction *reduction)
{
    const Failure *failure = &reduction->failure;
    Arena arena = {0};
    Text words = {0};
    describe(&words, reduction, &arena);
    const char *class =
        failure_is_wrong_code(failure) ? "wrong-code" : failure_kind_name(failure->kind);
    const char *culprit = text_string(&reduction->blame.cause);
    text_truncate(&reduction->cause, 0);
    text_truncate(&reduction->signature, 0);
    text_format(&reduction->cause, "%s in %s", class, culprit);
    text_format(&reduction->signature, "%s-%s", class, culprit);
    while (words.length && words.bytes[words.length - 1] == ' ')
        text_truncate(&words, words.length - 1);
    if (words.length) {
        text_add(&reduction->cause, ": ");
        terminal_escape(&reduction->cause, words.bytes);
        text_format(&reduction->signature, "-%08" PRIx32,
                    (uint32_t)hash_bytes(words.bytes, words.length));
    }
    text_free(&words);
    arena_free(&arena);
}
