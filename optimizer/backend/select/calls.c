/* Parameters, calls and returns, for any Convention. Registers become fixed operands, which the
 * allocator fills by one parallel move; stack arguments are stored before the call. */
#include "optimizer/backend/select/internal.h"

#include "optimizer/backend/frame.h"

#include <string.h>

enum {
    STACK_WORD = 8,
    MAX_UNROLLED_COPY = 128,
    /* Argument registers of both classes, results, and a few of special purpose. */
    MAX_CALL_OPERANDS = 48,
};

/* Where one part of an argument goes. */
typedef struct Place {
    Type type;
    Register reg; /* NO_REGISTER for the stack */
    uint64_t offset;
    uint8_t bytes; /* on the stack */
} Place;

/* Walks the arguments of one call or function. */
typedef struct Placer {
    Selector *s;
    ArgumentCursor cursor;
    uint64_t align; /* that the stack arguments need */
    IdList types;
    IdList sizes;      /* of each part on the stack */
    VEC(Place) places; /* of the latest argument */
    MirOperand operands[MAX_CALL_OPERANDS];
    uint32_t operand_count;
} Placer;

static void start_placer(Placer *p, Selector *s)
{
    memset(p, 0, offsetof(Placer, operands));
    p->s = s;
    p->operand_count = 0;
}

static void add_operand(Placer *p, Role role, Vreg v, Register r)
{
    CHECK(p->operand_count < MAX_CALL_OPERANDS);
    p->operands[p->operand_count++] = mir_fixed(role, v, r);
}

static bool is_integer_class(Type t)
{
    return type_vreg_kind(t) == VREG_INTEGER;
}

static bool is_short_vector(const Module *m, Type t)
{
    return type_kind(m, t) == KIND_VECTOR && scalar_bits(type_scalar(m, t)) >= 8 &&
           scalar_bits(type_scalar(m, t)) * type_lanes(m, t) == 64;
}

/* Legalizing widens a vector of 64 bits, and makes an i64 of a <1 x i64>. AAPCS64 passes each in a
 * vector register or one word of the stack. */
static void add_part_types(Placer *p, Type t)
{
    Module *m = p->s->f->module;
    bool is_aapcs = p->s->target->convention.whole_arrays;
    if (is_aapcs && type_is_aggregate(m, t)) {
        for (uint64_t i = 0; i < type_info(m, t)->count; i++)
            add_part_types(p, type_member(m, t, i));
        return;
    }
    bool is_short = is_aapcs && is_short_vector(m, t);
    if (is_short && type_scalar(m, t) == TYPE_I64)
        ARENA_PUSH(p->s->arena, &p->types, TYPE_DOUBLE);
    else
        legal_parts(m, t, p->s->arena, &p->types);
    while (p->sizes.count < p->types.count) {
        uint32_t bytes = is_short ? STACK_WORD : type_bytes(p->types.items[p->sizes.count]);
        ARENA_PUSH(p->s->arena, &p->sizes, bytes);
    }
}

static bool changes_class(const Selector *s, Value part, Place place)
{
    return place.reg != NO_REGISTER && place.type == TYPE_DOUBLE &&
           value_type(s->f, part) == TYPE_I64;
}

static void list_parts(Placer *p, Type t)
{
    p->types.count = p->sizes.count = p->places.count = 0;
    add_part_types(p, t);
}

static void add_place(Placer *p, Type t, Register r, uint64_t offset)
{
    ARENA_PUSH(p->s->arena, &p->places, (Place){t, r, offset, type_bytes(t)});
}

static void add_stack_place(Placer *p, uint32_t part, uint64_t offset)
{
    ARENA_PUSH(p->s->arena, &p->places,
               (Place){p->types.items[part], NO_REGISTER, offset, (uint8_t)p->sizes.items[part]});
}

static uint64_t take_stack(Placer *p, uint64_t size, uint64_t align)
{
    uint64_t offset = align_up(p->cursor.stack, MAX(align, STACK_WORD));
    p->cursor.stack = MIN(offset + align_up(size, STACK_WORD), UINT32_MAX);
    return offset;
}

static void place_part(Placer *p, uint32_t part)
{
    Type t = p->types.items[part];
    const Convention *convention = &p->s->target->convention;
    bool integer = is_integer_class(t);
    RegisterList registers = integer ? convention->integer_arguments : convention->vector_arguments;
    uint32_t *taken = integer ? &p->cursor.integers : &p->cursor.vectors;
    if (*taken < registers.count)
        add_place(p, t, registers.items[(*taken)++], 0);
    else
        add_stack_place(p, part, take_stack(p, p->sizes.items[part], p->sizes.items[part]));
}

static bool goes_whole(const Placer *p, Type t)
{
    if (type_is_int(t))
        return p->types.count == 2;
    if (!p->s->target->convention.whole_arrays || type_kind(p->s->f->module, t) != KIND_ARRAY)
        return false;
    for (uint32_t i = 1; i < p->types.count; i++)
        if (p->types.items[i] != p->types.items[0] || p->sizes.items[i] != p->sizes.items[0])
            return false;
    return p->types.count != 0;
}

/* For a value that must not be split: puts it on the stack if the registers cannot take it all. */
static bool place_whole_on_stack(Placer *p, Type t, const Attrs *attrs)
{
    const Convention *convention = &p->s->target->convention;
    Type part = p->types.items[0];
    bool integer = is_integer_class(part);
    uint32_t limit = (integer ? convention->integer_arguments : convention->vector_arguments).count;
    uint32_t *taken = integer ? &p->cursor.integers : &p->cursor.vectors;
    if (type_is_int(t) && convention->even_pairs)
        *taken += *taken % 2;
    if (*taken + p->types.count <= limit)
        return false;
    if (convention->stack_closes_registers)
        *taken = limit;
    uint64_t size = p->sizes.items[0];
    uint64_t align = type_is_int(t) ? STACK_ALIGN : MAX(size, attrs->stack_align);
    uint64_t offset = take_stack(p, p->types.count * size, MIN(align, STACK_ALIGN));
    for (uint32_t i = 0; i < p->types.count; i++)
        add_stack_place(p, i, offset + i * size);
    return true;
}

/* AAPCS64: each member of a struct goes as it would alone, so an i128 takes an even pair. */
static void place_members(Placer *p, Type t)
{
    const Module *m = p->s->f->module;
    if (type_is_aggregate(m, t)) {
        for (uint64_t i = 0; i < type_info(m, t)->count; i++)
            place_members(p, type_member(m, t, i));
        return;
    }
    p->types.count = p->sizes.count = 0;
    add_part_types(p, t);
    if (!goes_whole(p, t) || !place_whole_on_stack(p, t, &(Attrs){0}))
        for (uint32_t i = 0; i < p->types.count; i++)
            place_part(p, i);
}

static void place_argument(Placer *p, Type t, const Attrs *attrs)
{
    const Module *m = p->s->f->module;
    Register result_address = p->s->target->convention.result_address;
    list_parts(p, t);
    if (attrs->bits & ATTR_BYVAL) {
        uint64_t align = attrs->align ? attrs->align : type_align(m, attrs->pointee);
        p->align = MAX(p->align, align);
        add_place(p, t, NO_REGISTER, take_stack(p, type_size(m, attrs->pointee), align));
    } else if ((attrs->bits & ATTR_SRET) && result_address != NO_REGISTER) {
        add_place(p, t, result_address, 0);
    } else if (t == TYPE_X86_FP80) {
        uint64_t offset = take_stack(p, 2 * STACK_WORD, STACK_ALIGN);
        add_place(p, TYPE_I64, NO_REGISTER, offset);
        add_place(p, TYPE_I64, NO_REGISTER, offset + STACK_WORD);
    } else if (p->s->target->convention.whole_arrays && type_kind(m, t) == KIND_STRUCT) {
        place_members(p, t);
    } else if (!goes_whole(p, t) || !place_whole_on_stack(p, t, attrs)) {
        for (uint32_t i = 0; i < p->types.count; i++)
            place_part(p, i);
    }
}

static void place_result(Placer *p, Type t)
{
    const Convention *convention = &p->s->target->convention;
    list_parts(p, t);
    for (uint32_t i = 0, integers = 0, vectors = 0; i < p->types.count; i++) {
        Type part = p->types.items[i];
        add_place(p, part,
                  is_integer_class(part) ? convention->integer_results.items[integers++]
                                         : convention->vector_results.items[vectors++],
                  0);
    }
}

/* Receiving */

/* What remains to do for a received value once the registers have been defined. */
typedef struct Arrival {
    Place place;
    Vreg vreg;
    Vreg raw; /* differs for an i1, whose upper bits are not yet zero, and across classes */
    bool by_address;
} Arrival;

typedef VEC(Arrival) ArrivalList;

static void receive_part(Placer *p, ArrivalList *later, Value v, Place place, bool by_address)
{
    Selector *s = p->s;
    if (!select_is_needed(s, v))
        return;
    Vreg vreg = select_reg(s, v), raw = place.type == TYPE_I1 ? select_temp(s, VREG_INTEGER) : vreg;
    if (changes_class(s, v, place))
        raw = select_temp(s, type_vreg_kind(place.type));
    if (place.reg != NO_REGISTER)
        add_operand(p, ROLE_DEF, raw, place.reg);
    if (place.reg == NO_REGISTER || raw != vreg)
        ARENA_PUSH(s->arena, later, (Arrival){place, vreg, raw, by_address});
}

/* `v` is an argument or a call whose places have just been found. */
static void receive(Placer *p, ArrivalList *later, Value v, bool by_address)
{
    const Func *f = p->s->f;
    if (type_is_legal(f->module, value_type(f, v))) {
        receive_part(p, later, v, p->places.items[0], by_address);
        return;
    }
    EACH_USE (use, f, v)
        receive_part(p, later, use_user(f, use), p->places.items[inst_at(f, use_user(f, use))->aux],
                     false);
}

static void finish_arrivals(Selector *s, const ArrivalList *later)
{
    for (uint32_t i = 0; i < later->count; i++) {
        Arrival arrival = later->items[i];
        MirInst fetch = {arrival.by_address ? MIR_ADDRESS : MIR_LOAD, .size = arrival.place.bytes};
        if (arrival.place.reg == NO_REGISTER)
            select_emit_at(s, fetch, area_address(BASE_INCOMING, arrival.place.offset),
                           OPERANDS(mir_def(arrival.raw)));
        if (arrival.raw != arrival.vreg && arrival.place.type != TYPE_I1)
            select_emit(s, (MirInst){MIR_COPY, .size = STACK_WORD},
                        OPERANDS(mir_def(arrival.vreg), mir_use(arrival.raw)));
        else if (arrival.raw != arrival.vreg)
            select_emit(s, (MirInst){MIR_LOW_BIT},
                        OPERANDS(mir_operand(ROLE_DEF_NEAR, arrival.vreg), mir_use(arrival.raw)));
    }
}

static Value find_result_address(const Func *f)
{
    EACH_INST (v, f, ENTRY_BLOCK)
        if (value_op(f, v) != OP_PART)
            return value_op(f, v) == OP_RESULT_ADDRESS ? v : NO_VALUE;
    return NO_VALUE;
}

/* With `later`, also receives them. */
static void place_parameters(Placer *p, ArrivalList *later)
{
    const Func *f = p->s->f;
    Value result_address = find_result_address(f);
    if (result_address) {
        place_argument(p, TYPE_PTR, &(Attrs){.bits = ATTR_SRET});
        if (later)
            receive(p, later, result_address, false);
    }
    for (uint32_t i = 0; i < f->parameter_count; i++) {
        const Attrs *attrs = attrs_parameter(func_attrs(f), i);
        place_argument(p, value_type(f, func_arg(i)), attrs);
        if (later)
            receive(p, later, func_arg(i), attrs->bits & ATTR_BYVAL);
    }
}

void measure_parameters(Selector *s)
{
    Placer p;
    start_placer(&p, s);
    place_parameters(&p, NULL);
    s->parameters = p.cursor;
}

void select_parameters(Selector *s)
{
    Placer p;
    ArrivalList later = {0};
    start_placer(&p, s);
    place_parameters(&p, &later);
    select_emit(s, (MirInst){MIR_ENTRY}, p.operands, p.operand_count);
    finish_arrivals(s, &later);
}

/* Sending */

static Vreg passed_register(Selector *s, Value v, AttrBits bits)
{
    Type t = value_type(s->f, v);
    bool is_signed = bits & ATTR_SIGNEXT;
    int64_t constant;
    if (t > TYPE_I16 || !(bits & (ATTR_SIGNEXT | ATTR_ZEROEXT)) ||
        (!is_signed && select_is_zero_extended(s, v)))
        return select_reg(s, v);
    if (select_immediate(s, v, &constant))
        return select_integer(s, (uint32_t)const_signed(s->f, v));
    return s->target->select_extended(s, v, is_signed);
}

/* `v` is an argument or a result whose places have just been found. */
static void send(Placer *p, Value v, AttrBits bits)
{
    Selector *s = p->s;
    bool joined = value_op(s->f, v) == OP_JOIN;
    for (uint32_t i = 0; i < p->places.count; i++) {
        Place place = p->places.items[i];
        Vreg part = passed_register(s, joined ? operand(s->f, v, i) : v, bits);
        if (changes_class(s, joined ? operand(s->f, v, i) : v, place)) {
            Vreg moved = select_temp(s, type_vreg_kind(place.type));
            select_emit(s, (MirInst){MIR_COPY, .size = STACK_WORD},
                        OPERANDS(mir_def(moved), mir_use(part)));
            part = moved;
        }
        bool fills_word = p->places.count == 1 && place.type < TYPE_I32;
        if (place.reg != NO_REGISTER)
            add_operand(p, ROLE_USE, part, place.reg);
        else
            select_emit_at(s, (MirInst){MIR_STORE, .size = fills_word ? 4 : place.bytes},
                           area_address(BASE_OUTGOING, place.offset), OPERANDS(mir_use(part)));
    }
}

static void copy_argument(Selector *s, Value source, uint64_t offset, uint64_t size)
{
    if (size > MAX_UNROLLED_COPY) {
        s->target->select_argument_copy(s, select_reg(s, source), (uint32_t)offset, (uint32_t)size);
        return;
    }
    for (uint32_t done = 0; done < size;) {
        uint8_t step = (uint8_t)MIN(1U << floor_log2(size - done), 16);
        Vreg piece = select_temp(s, step == 16 ? VREG_VECTOR : VREG_INTEGER);
        Address from = {.base = BASE_REGISTER, .pointer = source, .offset = (int32_t)done};
        select_emit_at(s, (MirInst){MIR_LOAD, .size = step}, from, OPERANDS(mir_def(piece)));
        select_emit_at(s, (MirInst){MIR_STORE, .size = step},
                       area_address(BASE_OUTGOING, offset + done), OPERANDS(mir_use(piece)));
        done += step;
    }
}

/* Those of the call if they say how to pass it, or else those of the callee. */
static const Attrs *argument_attrs(const Func *f, Value call, uint32_t index)
{
    const Module *m = f->module;
    const Attrs *attrs = attrs_parameter(attrs_get(m, inst_at(f, call)->attrs), index);
    SymbolId callee = call_callee(f, call);
    if ((attrs->bits & (ATTR_BYVAL | ATTR_SRET | ATTR_SIGNEXT | ATTR_ZEROEXT)) ||
        attrs->stack_align || !callee || module_symbol(m, callee)->type != inst_at(f, call)->aux)
        return attrs;
    return attrs_parameter(attrs_get(m, module_symbol(m, callee)->attrs), index);
}

static void send_arguments(Placer *p, Value v)
{
    Selector *s = p->s;
    const Func *f = s->f;
    for (uint32_t i = 1; i < operand_count(f, v); i++) {
        const Attrs *attrs = argument_attrs(f, v, i - 1);
        place_argument(p, value_type(f, operand(f, v, i)), attrs);
        if (attrs->bits & ATTR_BYVAL)
            copy_argument(s, operand(f, v, i), p->places.items[0].offset,
                          type_size(f->module, attrs->pointee));
        else
            send(p, operand(f, v, i), attrs->bits);
    }
    s->mir->outgoing_size = MAX(s->mir->outgoing_size, (uint32_t)p->cursor.stack);
    if (p->align > MAX(s->mir->stack_align, STACK_ALIGN))
        s->mir->stack_align = (uint32_t)MIN(p->align, MAX_FRAME_SIZE);
}

/* Where sret is an ordinary argument, the function hands it back. */
static Value returned_value(const Selector *s, Value v)
{
    const Func *f = s->f;
    if (operand_count(f, v))
        return operand(f, v, 0);
    for (uint32_t i = 0; i < MIN(f->parameter_count, 2); i++)
        if ((attrs_parameter(func_attrs(f), i)->bits & ATTR_SRET) &&
            s->target->convention.result_address == NO_REGISTER)
            return func_arg(i);
    return NO_VALUE;
}

static bool passes_only_registers(const Selector *s, Value call)
{
    const Func *f = s->f;
    const Convention *convention = &s->target->convention;
    if (operand_count(f, call) - 1 >
        MIN(convention->integer_arguments.count, convention->vector_arguments.count))
        return false;
    for (uint32_t i = 1; i < operand_count(f, call); i++)
        if (value_op(f, operand(f, call, i)) == OP_JOIN ||
            (argument_attrs(f, call, i - 1)->bits & ATTR_BYVAL))
            return false;
    return true;
}

/* A call whose callee can return in our place. */
static bool is_tail_call(const Selector *s, Value v)
{
    const Func *f = s->f;
    Value next = inst_at(f, v)->next;
    if (value_op(f, v) != OP_CALL || value_op(f, next) != OP_RET)
        return false;
    if (!s->options->level || s->mir->requests.no_tail_calls ||
        (inst_at(f, v)->flags & FLAG_NO_TAIL) ||
        (s->frame_may_escape && !(inst_at(f, v)->flags & FLAG_TAIL)))
        return false;
    const AttrBits extension = ATTR_SIGNEXT | ATTR_ZEROEXT;
    AttrBits given = attrs_get(f->module, inst_at(f, v)->attrs)->result.bits;
    Value result = returned_value(s, next);
    return (!result || result == v) && !(func_attrs(f)->result.bits & extension & ~given) &&
           passes_only_registers(s, v);
}

static CallKind call_kind(const Func *f, Value v)
{
    bool unchecked =
        !call_callee(f, v) &&
        attrs_find(&attrs_get(f->module, inst_at(f, v)->attrs)->function, ATTRIBUTE_NOCF_CHECK);
    return (call_attr_bits(f, v) & ATTR_RETURNS_TWICE ? CALL_RETURNS_TWICE : 0) |
           (unchecked ? CALL_UNCHECKED : 0);
}

bool call_has_attribute(const Func *f, Value v, AttrKind kind)
{
    const Module *m = f->module;
    SymbolId callee = value_op(f, v) == OP_CALL ? call_callee(f, v) : NO_SYMBOL;
    return attrs_find(&attrs_get(m, inst_at(f, v)->attrs)->function, kind) ||
           (callee && attrs_find(&attrs_get(m, module_symbol(m, callee)->attrs)->function, kind));
}

/* NO_SYMBOL if the call goes through a register. */
static SymbolId direct_callee(const Selector *s, Value v)
{
    SymbolId callee = call_callee(s->f, v);
    bool avoids_plt =
        callee && s->options->for_file &&
        !symbol_is_dso_local(module_symbol(s->f->module, callee)) &&
        (s->mir->requests.no_plt || call_has_attribute(s->f, v, ATTRIBUTE_NONLAZYBIND));
    return avoids_plt ? NO_SYMBOL : callee;
}

void select_call(Selector *s, Value v)
{
    const Func *f = s->f;
    s->mir->requests.no_shared_tails |= call_has_attribute(f, v, ATTRIBUTE_NOMERGE);
    Placer p;
    start_placer(&p, s);
    send_arguments(&p, v);
    Register vector_count = s->target->convention.vector_count;
    SymbolId callee = direct_callee(s, v);
    /* A host names its functions without their prototypes, so any of them may be variadic. */
    bool may_be_variadic = !s->options->for_file && p.cursor.vectors &&
                           (!callee || !module_symbol(f->module, callee)->body);
    if ((may_be_variadic || type_info(f->module, inst_at(f, v)->aux)->variadic) &&
        vector_count != NO_REGISTER)
        add_operand(&p, ROLE_USE, select_integer(s, p.cursor.vectors), vector_count);

    ObjectSymbolId symbol = callee ? object_symbol(s->object, f->module, callee) : 0;
    CallKind kind = call_kind(f, v);
    if (is_tail_call(s, v)) {
        if (!callee)
            add_operand(&p, ROLE_USE, select_reg(s, operand(f, v, 0)),
                        s->target->convention.tail_callee);
        select_emit(s, (MirInst){MIR_TAIL_CALL, .id = symbol, .variant = kind}, p.operands,
                    p.operand_count);
        return;
    }
    ArrivalList later = {0};
    if (value_is_used(f, v)) {
        place_result(&p, value_type(f, v));
        receive(&p, &later, v, false);
    }
    if (!callee)
        add_operand(&p, ROLE_USE, select_reg(s, operand(f, v, 0)), NO_REGISTER);
    select_emit(s, (MirInst){MIR_CALL, .id = symbol, .variant = kind}, p.operands, p.operand_count);
    finish_arrivals(s, &later);
    s->mir->has_calls = true;
    s->mir->calls_returns_twice |= (kind & CALL_RETURNS_TWICE) != 0;
}

/* The general dynamic model serves for the local one too. */
bool select_dynamic_thread_local(Selector *s, Value v)
{
    Module *m = s->f->module;
    Value variable = operand(s->f, v, 0);
    SymbolId id = inst_at(s->f, variable)->aux;
    if (s->mir->requests.is_executable || select_is_local_exec(s, variable) ||
        (module_symbol(m, id)->flags & SYMBOL_INITIAL_EXEC))
        return false;
    MirInst call = {MIR_CALL, .id = object_symbol(s->object, m, id), .variant = CALL_THREAD_LOCAL};
    if (s->target->thread_resolver) {
        Type signature = type_function(m, TYPE_PTR, (Type[]){TYPE_PTR}, 1, false);
        call.immediate =
            object_symbol(s->object, m, module_declare(m, s->target->thread_resolver, signature));
    }
    Register result = s->target->convention.integer_results.items[0];
    select_emit(s, call, OPERANDS(mir_fixed(ROLE_DEF, select_reg(s, v), result)));
    s->mir->has_calls = true;
    return true;
}

void select_return(Selector *s, Value v)
{
    if (is_tail_call(s, inst_at(s->f, v)->prev))
        return;
    Placer p;
    start_placer(&p, s);
    Value result = returned_value(s, v);
    if (result) {
        place_result(&p, value_type(s->f, result));
        send(&p, result, func_attrs(s->f)->result.bits);
    }
    select_emit(s, (MirInst){MIR_RETURN}, p.operands, p.operand_count);
}
