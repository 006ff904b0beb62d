/* Terms are evaluated in three-valued logic. The input fixes the arguments and the memory at entry;
 * every other unknown is open, and so is whatever depends on one. */
#include "smt/validation/sampling.h"

#include "host/clock.h"
#include "optimizer/ir/inst.h"
#include "smt/semantics/simulation.h"
#include "smt/terms/floats.h"

enum {
    UNROLLED = 5,
    MAX_COMPARED_WRITES = 8,
    FIRST_INPUT_OBJECT = 1 << 18,
    LOCAL_SHIFT = 36,
    LOCAL_NUMBER_BITS = 6,
    SCATTERINGS = 200
};

typedef struct Ternary {
    Bits bits;
    bool is_open;
    uint32_t sample; /* for which it was computed */
} Ternary;

/* An object of the run, under its number in the formulas. */
typedef struct Placed {
    OutcomeObject at_entry;
    bool read_only;
    bool holds_pointers;
} Placed;

struct Formulas {
    Terms *t;
    World w;
    Program programs[SIDE_COUNT];
    Simulation simulation;
    bool encodes_all_undefined; /* no attribute is left to the checks of static_checks.h */

    /* Of the current sample. */
    uint32_t sample;
    uint32_t scattering; /* of the locals; under 0 they are aligned far more than they ask */
    VEC(Ternary) values; /* by Term */
    VEC(Placed) placed;
    IdMap by_number;
    const RunInput *input;
    const Outcome *outcome;
    const char *difference;   /* or NULL */
    const Obligation *hazard; /* the last of the target's that was tried */
    Side differing;
    Bits differing_bits;
};

static bool is_encoded(const Attribute *attribute)
{
    return !(attribute_classes(attribute) & ATTR_CLASSES_MEANING &
             ~(AttrClasses)ATTR_CLASS_POISON) ||
           attribute->kind == ATTRIBUTE_NOUNDEF || attribute->kind == ATTRIBUTE_DEREFERENCEABLE ||
           attribute->kind == ATTRIBUTE_ZEROEXT || attribute->kind == ATTRIBUTE_SIGNEXT;
}

static bool are_encoded(const Attrs *attrs)
{
    EACH_ATTRIBUTE (attribute, attrs)
        if (!is_encoded(&attribute))
            return false;
    return !attrs->unmodelled;
}

static bool list_is_encoded(const AttrList *list)
{
    bool all = are_encoded(&list->function) && are_encoded(&list->result) &&
               are_encoded(&list->metadata) && !list->convention;
    for (uint32_t i = 0; i < list->parameter_count; i++)
        all &= are_encoded(&list->parameters[i]);
    return all;
}

static bool encodes_all_undefined(const Program *program)
{
    bool all = true;
    for (uint32_t i = 0; i < program->frames.count; i++) {
        const Func *f = program->frames.items[i]->f;
        all &= list_is_encoded(func_attrs(f));
        EACH_BLOCK (b, f)
            EACH_INST (v, f, b)
                all &= list_is_encoded(attrs_get(f->module, inst_at(f, v)->attrs)) &&
                       list_is_encoded(callee_attrs(f, v)) && !(inst_at(f, v)->flags & FLAG_TAIL);
    }
    return all;
}

Formulas *formulas_new(const Func *f, double seconds)
{
    Formulas *s = heap_alloc(sizeof *s);
    s->t = terms_new();
    world_start(&s->w, s->t, f, f);
    programs_build(&s->w, true, s->programs);
    if (!s->w.trouble) {
        programs_pair_locals(&s->w, s->programs);
        s->encodes_all_undefined = encodes_all_undefined(&s->programs[SOURCE]);
        s->simulation = (Simulation){&s->w,
                                     s->programs,
                                     NEWEST_DIALECT,
                                     .bound = UNROLLED,
                                     .deadline = thread_seconds() + seconds,
                                     .skips_outcome = true};
        if (simulation_run(&s->simulation))
            return s;
    }
    formulas_free(s);
    return NULL;
}

void formulas_free(Formulas *s)
{
    if (!s)
        return;
    simulation_free(&s->simulation);
    world_free(&s->w);
    terms_free(s->t);
    VEC_FREE(&s->values);
    VEC_FREE(&s->placed);
    idmap_free(&s->by_number);
    free(s);
}

/* Evaluating */

static const Ternary open_value = {.is_open = true};

static Ternary *value_at(Formulas *s, Term x)
{
    while (s->values.count <= x)
        VEC_PUSH(&s->values, (Ternary){0});
    return &s->values.items[x];
}

static const Placed *placed_as(const Formulas *s, Bits number)
{
    uint32_t index = idmap_get(&s->by_number, (uint64_t)number);
    return index ? &s->placed.items[index - 1] : NULL;
}

static Ternary entry_byte(const Placed *object, uint64_t address)
{
    const OutcomeObject *contents = &object->at_entry;
    uint64_t offset = address - contents->address;
    if (offset >= contents->size || object->holds_pointers)
        return open_value;
    uint8_t byte = contents->bytes ? contents->bytes[offset] : 0;
    uint8_t undef = contents->undef ? contents->undef[offset] : 0;
    if (byte_is_poison(byte, undef))
        return (Ternary){1U << BYTE_POISON_BIT};
    return undef ? open_value : (Ternary){byte};
}

static uint32_t narrowest_index(const DataLayout *layout)
{
    uint32_t bits = layout->pointers[0].index_bits;
    for (uint32_t space = 1; layout->has_other_spaces && space < ADDRESS_SPACES; space++)
        bits = MIN(bits, layout->pointers[space].index_bits);
    return bits;
}

static Ternary about_local(Formulas *s, Unknown kind, uint64_t number)
{
    const Object *known = object_known(&s->w, term_const(s->t, OBJECT_BITS, number));
    uint32_t index_bits = narrowest_index(&s->w.modules[SOURCE]->layout);
    if (known && kind == UNKNOWN_BASE && (!s->scattering || !number))
        return (Ternary){(number & OBJECT_INDEX)
                         << MIN(LOCAL_SHIFT, index_bits - LOCAL_NUMBER_BITS)};
    if (known && kind == UNKNOWN_BASE)
        return (Ternary){(hash_mix(s->scattering, number) >> 8) * MAX(known->align, 1) %
                         (UINT64_C(15) << (index_bits - 4))};
    if (known && known->has_size && (kind == UNKNOWN_SIZE || kind == UNKNOWN_READ_ONLY))
        return (Ternary){kind == UNKNOWN_SIZE ? known->size : known->read_only};
    return open_value;
}

static Ternary application(Formulas *s, Term x, const Bits *operands)
{
    Unknown kind = unknown_kind(s->t, x);
    const Placed *object = placed_as(s, operands[0]);
    if (!object)
        return about_local(s, kind, (uint64_t)operands[0]);
    switch (kind) {
    case UNKNOWN_BASE: return (Ternary){object->at_entry.address};
    case UNKNOWN_SIZE: return (Ternary){object->at_entry.size};
    case UNKNOWN_READ_ONLY: return (Ternary){object->read_only};
    case UNKNOWN_ALIVE: return term_node(s->t, x).count == 1 ? (Ternary){1} : open_value;
    case UNKNOWN_ENTRY_BYTE:
    case UNKNOWN_CONSTANT_BYTE: return entry_byte(object, (uint64_t)operands[1]);
    default: return open_value;
    }
}

/* Some operand is open, but may not matter. */
static Ternary despite_open_operand(const Formulas *s, TermNode node, const Ternary *in)
{
    if (node.op == T_ITE && !in[0].is_open)
        return in[in[0].bits ? 1 : 2];
    for (uint32_t i = 0; node.op == T_AND && i < node.count; i++)
        if (!in[i].is_open && !in[i].bits)
            return in[i];
    if (node.op == T_WITH_NAN && !in[0].is_open &&
        evaluate_node(s->t, &node, (Bits[MAX_TERM_OPERANDS]){in[0].bits, ~in[0].bits}) ==
            in[0].bits)
        return in[0];
    return open_value;
}

static Ternary computed(Formulas *s, Term x)
{
    TermNode node = term_node(s->t, x);
    Ternary in[MAX_TERM_OPERANDS] = {{0}};
    Bits operands[MAX_TERM_OPERANDS] = {0};
    bool has_open = false;
    if (node.op == T_VARIABLE || node.width > EVALUATED_WIDTH)
        return open_value;
    for (uint32_t i = 0; i < node.count; i++) {
        in[i] = *value_at(s, node.operands[i]);
        operands[i] = in[i].bits;
        has_open |= in[i].is_open;
    }
    if (has_open)
        return despite_open_operand(s, node, in);
    return node.op == T_APPLY ? application(s, x, operands)
                              : (Ternary){evaluate_node(s->t, &node, operands)};
}

static bool is_evaluated(void *user, Term x)
{
    Formulas *s = user;
    return value_at(s, x)->sample == s->sample;
}

static void set_value(Formulas *s, Term x, Ternary value)
{
    value.sample = s->sample;
    *value_at(s, x) = value;
}

static void evaluate_one(void *user, Term x)
{
    set_value(user, x, computed(user, x));
}

static Ternary evaluate(Formulas *s, Term x)
{
    terms_visit(s->t, x, is_evaluated, evaluate_one, s);
    return *value_at(s, x);
}

static bool is_surely(Formulas *s, Term x, Bits bits)
{
    Ternary value = evaluate(s, x);
    return !value.is_open && value.bits == bits;
}

/* The input */

/* Gives the variables of `x` the values that make it `bits`. False if that cannot be done. */
static bool pin(Formulas *s, Term x, Bits bits)
{
    TermNode node = term_node(s->t, x);
    if (node.width > EVALUATED_WIDTH)
        return false;
    if (node.op == T_CONCAT) {
        uint32_t low = term_width(s->t, node.operands[1]);
        return pin(s, node.operands[0], bits >> low) &&
               pin(s, node.operands[1], bits & (((Bits)1 << low) - 1));
    }
    if (node.op == T_VARIABLE && !is_evaluated(s, x))
        set_value(s, x, (Ternary){bits});
    return is_surely(s, x, bits);
}

static void place(Formulas *s, uint64_t number, Placed object)
{
    VEC_PUSH(&s->placed, object);
    idmap_put(&s->by_number, number, s->placed.count);
}

static const InputObject *input_global(const RunInput *input, const char *name)
{
    for (uint32_t i = 0; i < input->objects.count; i++)
        if (input->objects.items[i].global && !strcmp(input->objects.items[i].global, name))
            return &input->objects.items[i];
    return NULL;
}

static void place_globals(Formulas *s)
{
    for (uint32_t i = 0; i < s->w.objects.count; i++) {
        const Object *object = &s->w.objects.items[i];
        const Symbol *symbol = object->symbol;
        if (!symbol)
            continue;
        Placed global = {s->outcome->symbols[module_find(s->w.modules[SOURCE], symbol->name)],
                         object->read_only, symbol->data && symbol->data->relocation_count};
        const InputObject *given = input_global(s->input, symbol->name);
        if (given && given->bytes) {
            global.at_entry.bytes = given->bytes;
            global.at_entry.undef = given->undef;
        }
        global.holds_pointers |= given && given->pointer_count;
        place(s, object->kind | i, global);
    }
}

/* The number of the input's object `index`; a noalias parameter's has one already. 0 for none. */
static uint64_t place_input_object(Formulas *s, uint32_t index, Term object)
{
    const InputObject *given = &s->input->objects.items[index];
    uint64_t address = s->outcome->objects.items[index].address;
    for (uint32_t i = 0; i < s->by_number.capacity; i++) {
        IdMapSlot slot = s->by_number.slots[i];
        if (slot.id && s->placed.items[slot.id - 1].at_entry.address == address)
            return slot.key;
    }
    if (given->global)
        return 0;
    uint64_t number =
        term_is_const(s->t, object) ? term_node(s->t, object).aux : FIRST_INPUT_OBJECT + index;
    place(s, number,
          (Placed){{NULL, address, given->size, given->bytes, given->undef},
                   given->read_only,
                   given->pointer_count > 0});
    return number;
}

static Bits bits_of(const WideInt *wide)
{
    return (Bits)wide->words[1] << 64 | wide->words[0];
}

static bool pin_lane(Formulas *s, Lane lane, const Scalar *scalar)
{
    if (!pin(s, lane.poison, scalar->poison) || !pin(s, lane.undef, bits_of(&scalar->undef)))
        return false;
    if (!lane.object)
        return pin(s, lane.bits, bits_of(&scalar->bits));
    uint64_t number = scalar->object ? place_input_object(s, scalar->object - 1, lane.object) : 0;
    return (number || (!scalar->object && !scalar->bits.words[0])) && pin(s, lane.object, number) &&
           pin(s, offset_in_object(&s->w, lane), scalar->bits.words[0]);
}

static bool pin_input(Formulas *s)
{
    s->sample++;
    s->placed.count = 0;
    idmap_clear(&s->by_number);
    if (s->outcome->objects.count < s->input->objects.count || !s->outcome->symbols)
        return false;
    place_globals(s);
    for (uint32_t i = 0; i < s->input->arguments.count; i++) {
        Datum argument = s->input->arguments.items[i];
        for (uint32_t j = 0; j < argument.count; j++)
            if (!pin_lane(s, s->simulation.arguments[i].items[j], &argument.scalars[j]))
                return false;
    }
    return true;
}

/* Comparing */

static void note_hazard(Formulas *s, Term guard, Term holds, Ternary *undefined)
{
    Ternary avoided = evaluate(s, term_implies(s->t, guard, holds));
    undefined->bits |= !avoided.is_open && !avoided.bits;
    undefined->is_open = !undefined->bits && (undefined->is_open || avoided.is_open);
}

static Ternary is_undefined(Formulas *s, Side side)
{
    const Simulation *simulation = &s->simulation;
    Ternary undefined = {0};
    for (uint32_t i = 0; side == SOURCE && i < simulation->assumptions.count; i++)
        note_hazard(s, simulation->assumptions.items[i].guard,
                    simulation->assumptions.items[i].holds, &undefined);
    for (uint32_t i = 0; side == TARGET && i < simulation->obligations.count && !undefined.bits;
         i++) {
        s->hazard = &simulation->obligations.items[i];
        note_hazard(s, s->hazard->path->taken, s->hazard->holds, &undefined);
    }
    return undefined;
}

/* It stays within the bound, and makes no call whose meaning the formulas lack. */
static bool is_self_contained(Formulas *s, const SymbolicRun *run)
{
    bool holds = is_surely(s, run->beyond_bound, 0);
    for (uint32_t i = 0; holds && i < run->events.count; i++)
        holds = is_surely(s, path_taken(run->events.items[i].state.path), 0);
    for (uint32_t i = 0; holds && i < run->queries.count; i++)
        holds = is_surely(s, path_taken(run->queries.items[i].state.path), 0);
    return holds;
}

static bool lane_differs(Formulas *s, Lane lane, const Scalar *scalar)
{
    if (!is_surely(s, lane.undef, 0) || bits_of(&scalar->undef) ||
        (scalar->poison && !s->encodes_all_undefined))
        return false;
    if (is_surely(s, lane.poison, !scalar->poison))
        return true;
    Ternary bits = evaluate(s, lane.bits);
    s->differing_bits = bits.bits;
    bool is_local = lane.object && !placed_as(s, evaluate(s, lane.object).bits);
    return !scalar->poison && !is_local && !bits.is_open && bits.bits != bits_of(&scalar->bits);
}

static bool final_byte(const Outcome *outcome, uint64_t address, Scalar *byte)
{
    for (uint32_t i = 0; i < outcome->objects.count; i++) {
        const OutcomeObject *object = &outcome->objects.items[i];
        uint64_t offset = address - object->address;
        if (offset >= object->size || !object->bytes)
            continue;
        uint8_t undef = object->undef ? object->undef[offset] : 0;
        *byte = scalar_of(TYPE_I8, object->bytes[offset]);
        byte->poison = byte_is_poison(object->bytes[offset], undef);
        byte->undef.words[0] = byte->poison ? 0 : undef;
        return true;
    }
    return false;
}

/* At the last byte of each of the first few stores. */
static bool memory_differs(Formulas *s, const SymbolicRun *run)
{
    const Func *f = s->w.functions[SOURCE];
    for (uint32_t i = 0; i < f->parameter_count; i++)
        if (attrs_find(attrs_parameter(func_attrs(f), i), ATTRIBUTE_DEAD_ON_RETURN))
            return false;
    for (uint32_t i = 0, count = 0; i < run->accesses.count && count < MAX_COMPARED_WRITES; i++) {
        const Access *access = &run->accesses.items[i];
        if (!access->writes || !is_surely(s, path_taken(access->path), 1))
            continue;
        count++;
        Lane last = pointer_plus(s->t, access->cell.pointer, access->cell.size - 1);
        Ternary address = evaluate(s, last.bits);
        Scalar expected;
        if (address.is_open || !placed_as(s, evaluate(s, last.object).bits) ||
            !final_byte(s->outcome, (uint64_t)address.bits, &expected))
            continue;
        Lane byte = memory_read(&s->simulation.memories, run->state.memory, last, 1, 1).items[0];
        if (!is_surely(s, byte.object, NO_PROVENANCE) || s->simulation.memories.is_exhausted)
            continue;
        byte.object = NO_TERM;
        if (lane_differs(s, byte, &expected))
            return true;
    }
    return false;
}

static RunVerdict disagree(Formulas *s, Side side, const char *what)
{
    s->differing = side;
    s->difference = what;
    return RUN_MISMATCH;
}

static RunVerdict compare_side(Formulas *s, Side side)
{
    const SymbolicRun *run = &s->simulation.runs[side];
    if (!is_self_contained(s, run))
        return RUN_INCONCLUSIVE;
    Ternary undefined = is_undefined(s, side);
    if (undefined.is_open)
        return RUN_INCONCLUSIVE;
    if (s->outcome->end == END_UNDEFINED && undefined.bits)
        return RUN_AGREE;
    if (s->outcome->end == END_UNDEFINED)
        return s->encodes_all_undefined ? disagree(s, side, "is defined") : RUN_INCONCLUSIVE;
    if (undefined.bits && side == TARGET && s->simulation.is_cautious)
        return RUN_INCONCLUSIVE;
    if (undefined.bits)
        return disagree(s, side, side == TARGET ? s->hazard->failure : "has undefined behaviour");
    if (is_surely(s, path_taken(run->state.path), 0))
        return disagree(s, side, "does not return");
    for (uint32_t i = 0; i < run->result.count; i++)
        if (lane_differs(s, run->result.items[i], &s->outcome->result.scalars[i]))
            return disagree(s, side, "returns something else");
    return memory_differs(s, run) ? disagree(s, side, "leaves something else in memory")
                                  : RUN_AGREE;
}

static RunVerdict compare_sides(Formulas *s, uint32_t scattering)
{
    s->scattering = scattering;
    s->differing_bits = 0;
    if (!pin_input(s))
        return RUN_INCONCLUSIVE;
    RunVerdict verdict = compare_side(s, SOURCE);
    return verdict == RUN_AGREE ? compare_side(s, TARGET) : verdict;
}

RunVerdict formulas_compare(Formulas *s, const RunInput *input, const Outcome *outcome, Text *why)
{
    s->input = input;
    s->outcome = outcome;
    bool has_ended = outcome->end == END_RETURNED || outcome->end == END_UNDEFINED;
    RunVerdict verdict = has_ended ? compare_sides(s, 0) : RUN_INCONCLUSIVE;
    if (verdict != RUN_MISMATCH)
        return verdict;
    /* The interpreter has its own addresses for locals, so a difference must not depend on ours. */
    const char *difference = s->difference;
    Bits bits = s->differing_bits;
    for (uint32_t scattering = 1; scattering <= SCATTERINGS; scattering++)
        if (compare_sides(s, scattering) != RUN_MISMATCH || s->difference != difference ||
            s->differing_bits != bits)
            return RUN_INCONCLUSIVE;
    text_format(why, "as a %s, by the formulas, it %s",
                s->differing == SOURCE ? "source" : "target", difference);
    return RUN_MISMATCH;
}
