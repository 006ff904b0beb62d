/* Every row of the tables is generated or annotated, unless a reason is given here. A new row fails
 * this test until the generator has been taught it. */
#include "tests/unit/test.h"

#include "fuzz/generate/generate.h"
#include "optimizer/ir/bundle.h"
#include "reference-interp/library/library.h"

#include <stdio.h>

enum {
    MOST_RUNS = 60000,
    ATTEMPTS_PER_MODULE = 30,
    ATTEMPTS_PER_OPERATION = 400,
    RUNS_BETWEEN_LOOKS = 500
};

typedef struct Seen {
    bool operations[OP_COUNT];
    Flags flags[OP_COUNT];
    uint32_t attempts[OP_COUNT];
    bool attributes[ATTRIBUTE_KIND_COUNT];
    bool functions[LIBFUNC_COUNT];
    bool bundles[BUNDLE_COUNT];
} Seen;

static void note_position(Seen *seen, const Attrs *attrs, bool is_loaded)
{
    EACH_ATTRIBUTE (attribute, attrs)
        seen->attributes[is_loaded ? attr_kind_named(SYNTAX_METADATA, attribute.name,
                                                     strlen(attribute.name))
                                   : attribute.kind] = true;
}

static void note_attributes(Seen *seen, const AttrList *list, bool is_load)
{
    note_position(seen, &list->function, false);
    note_position(seen, &list->result, is_load);
    note_position(seen, &list->metadata, false);
    for (uint32_t i = 0; i < list->parameter_count; i++)
        note_position(seen, &list->parameters[i], false);
}

static void note_function(Seen *seen, const Func *f)
{
    note_attributes(seen, func_attrs(f), false);
    EACH_BLOCK (b, f) {
        EACH_INST (v, f, b) {
            const Inst *inst = inst_at(f, v);
            seen->operations[inst->op] = true;
            seen->flags[inst->op] |= inst->flags;
            seen->attributes[LOOP_PROPERTY_MUSTPROGRESS] |= (inst->flags & FLAG_MUST_PROGRESS) != 0;
            note_attributes(seen, attrs_get(f->module, inst->attrs), inst->op == OP_LOAD);
            if (inst->op == OP_CALL)
                seen->functions[libfunc_called(f, v)] = true;
            if (inst->op == OP_ASSUME_BUNDLE)
                seen->bundles[inst->aux] = true;
        }
    }
}

static bool operation_is_wanted(Op op)
{
    /* The last two shapes exist only in a module that was read to be compiled. Casts between
     * address spaces come from decorate_module, which generate.c tests. */
    Shape shape = op_shape(op);
    return shape != SHAPE_LEAF && shape != SHAPE_LOWERED && shape != SHAPE_PREFETCH &&
           shape != SHAPE_QUERY && op != OP_ADDRSPACECAST;
}

/* The checker gives no verdict on a meaning that it does not model. Hints in words are generated
 * too, and those few in metadata that steer passes. */
static bool attribute_is_wanted(AttrKind kind)
{
    const AttrInfo *row = &attr_table[kind];
    switch (kind) {
    case METADATA_PROF:
    case METADATA_UNPREDICTABLE:
    case METADATA_NONTEMPORAL: return true;
    /* They state the mode that the machine is in, and the engines have one mode. */
    case STRING_ATTRIBUTE_DENORMAL_FP_MATH:
    case STRING_ATTRIBUTE_DENORMAL_FP_MATH_F32:
    /* Of intrinsics, assembly, C++'s operators, other targets, or illegal beside most others. */
    case ATTRIBUTE_IMMARG:
    case ATTRIBUTE_ELEMENTTYPE:
    case ATTRIBUTE_BUILTIN:
    case ATTRIBUTE_NOEXT:
    case ATTRIBUTE_CONVERGENT:
    case ATTRIBUTE_OPTDEBUG: return false;
    default: break;
    }
    if (row->payload == PAYLOAD_OLD_MEMORY) /* read as memory(...) */
        return false;
    return row->support == SUPPORT_MODELLED ||
           (row->syntax == SYNTAX_WORD && row->class == ATTR_CLASS_HINT &&
            row->payload == PAYLOAD_NONE && row->support == SUPPORT_KEPT);
}

/* Files, signals and threads are modelled for a whole program alone. */
static bool function_is_wanted(LibFunc function)
{
    return library_find(libfunc_name(function)) && function != LIB_assay_side_exit;
}

/* Each fast-math flag must occur, and each operation that takes them must get one. */
static void list_missing_flags(Text *out, const Seen *seen)
{
    Flags anywhere = 0;
    for (Op op = 0; op < OP_COUNT; op++)
        anywhere |= seen->flags[op];
    for (Op op = 0; op < OP_COUNT; op++) {
        Flags flags = seen->flags[op] | (seen->flags[op] & FLAG_FAST ? anywhere & FLAG_FAST : 0);
        Flags missing = operation_is_wanted(op) ? op_table[op].flags & ~flags : 0;
        if (missing)
            text_format(out, " %s(flags %#x)", op_table[op].text, missing);
    }
}

static void list_missing(Text *out, const Seen *seen)
{
    text_truncate(out, 0);
    for (Op op = 0; op < OP_COUNT; op++)
        if (operation_is_wanted(op) && !seen->operations[op])
            text_format(out, " %s", op_table[op].text);
    list_missing_flags(out, seen);
    for (AttrKind kind = 1; kind < ATTRIBUTE_KIND_COUNT; kind++)
        if (attribute_is_wanted(kind) && !seen->attributes[kind])
            text_format(out, " %s%s", attr_table[kind].syntax == SYNTAX_METADATA ? "!" : "",
                        attr_table[kind].text);
    for (LibFunc function = 1; function < LIBFUNC_COUNT; function++)
        if (function_is_wanted(function) && !seen->functions[function])
            text_format(out, " @%s", libfunc_name(function));
    for (Bundle bundle = 0; bundle < BUNDLE_COUNT; bundle++)
        if (!seen->bundles[bundle])
            text_format(out, " \"%s\"", bundle_text(bundle));
}

/* Whether to annotate again, for an operation that has yet to get a flag. */
static bool spend_attempt(Seen *seen, const Module *m)
{
    EACH_SYMBOL (id, m) {
        const Func *f = module_symbol(m, id)->body;
        for (Value v = 1; f && v < f->insts.count; v++) {
            Op op = value_op(f, v);
            Flags had = seen->flags[op] | (seen->flags[op] & FLAG_FAST ? FLAG_FAST : 0);
            if (op_table[op].flags & ~had && value_is_inst(f, v) &&
                seen->attempts[op] < ATTEMPTS_PER_OPERATION) {
                seen->attempts[op]++;
                return true;
            }
        }
    }
    return false;
}

static void note_module(Seen *seen, const Module *m)
{
    EACH_SYMBOL (id, m)
        if (module_symbol(m, id)->body)
            note_function(seen, module_symbol(m, id)->body);
}

/* A rare operation may not come again soon, so its module is annotated until it has its flags. */
static void note_seed(Seen *seen, uint64_t seed)
{
    GenerateOptions options = {
        .seed = seed, .style = seed % 2, .dialect = seed % 7 ? 0 : NEWEST_DIALECT};
    Module *m = generate_module(&options);
    if (seed % 5 == 0)
        annotate_module(m, &options);
    note_module(seen, m);
    for (uint32_t round = 0; round < ATTEMPTS_PER_MODULE && spend_attempt(seen, m); round++) {
        options.seed += UINT32_MAX;
        annotate_module(m, &options);
        note_module(seen, m);
    }
    module_free(m);
}

TEST(every_row_is_generated)
{
    Seen seen = {0};
    Text missing = {0};
    uint64_t run = 0;
    do {
        for (uint64_t end = run + RUNS_BETWEEN_LOOKS; run < end; run++)
            note_seed(&seen, run);
        list_missing(&missing, &seen);
    } while (missing.length && run < MOST_RUNS);
    printf("%ju programs\n", (uintmax_t)run);
    if (missing.length)
        fprintf(stderr, "never generated:%s\n", missing.bytes);
    assert_int_equal(missing.length, 0);
    text_free(&missing);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_row_is_generated)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
