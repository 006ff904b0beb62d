/* From "System V Application Binary Interface, AMD64 Architecture Processor Supplement", 3.2.3, and
 * "Procedure Call Standard for the Arm 64-bit Architecture", 6.8. A front end has already
 * classified C's structures, so a struct here stands for its fields, and on AArch64 an array stands
 * for a composite that goes wholly in registers or wholly on the stack. */
#include "machine-code/abi.h"

#include "optimizer/ir/inst.h"
#include "optimizer/support/bits.h"

enum { SLOT = 8, MAX_COMPOSITE_MEMBERS = 4, MAX_PARTS = 256, MAX_COPIED_BYTES = 1 << 16 };

static const Abi system_v = {
    .architecture = ARCH_X86_64,
    .register_count = 16,
    .stack_pointer = X86_RSP,
    .integer_argument_count = 6,
    .integer_arguments = {X86_RDI, X86_RSI, X86_RDX, X86_RCX, 8, 9},
    .integer_results = {X86_RAX, X86_RDX},
    .preserved_integers = 1 << X86_RBX | 1 << X86_RBP | 0xf << 12,
    .return_address_size = 8,
    .red_zone = 128,
};

static const Abi aapcs64 = {
    .architecture = ARCH_AARCH64,
    .register_count = 32,
    .stack_pointer = A64_SP,
    .integer_argument_count = 8,
    .integer_arguments = {0, 1, 2, 3, 4, 5, 6, 7},
    .integer_results = {0, 1},
    .preserved_integers = 0x7ff << 19,
    .preserved_vectors = 0xff << 8,
};

const Abi *abi_of(Architecture architecture)
{
    return architecture == ARCH_AARCH64 ? &aapcs64 : &system_v;
}

const char *abi_integer_name(const Abi *abi, uint32_t number)
{
    static const char x86[][4] = {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi",
                                  "r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15"};
    static const char a64[][4] = {"x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",  "x7",
                                  "x8",  "x9",  "x10", "x11", "x12", "x13", "x14", "x15",
                                  "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23",
                                  "x24", "x25", "x26", "x27", "x28", "x29", "x30", "sp"};
    return abi == &system_v ? x86[number] : a64[number];
}

AbiSignature abi_function_signature(const Module *m, SymbolId function)
{
    const Symbol *symbol = module_symbol(m, function);
    return (AbiSignature){m, symbol->type, attrs_get(m, symbol->attrs)};
}

AbiSignature abi_call_signature(Arena *arena, const Func *f, Value call)
{
    const Module *m = f->module;
    AbiSignature signature = {m, inst_at(f, call)->aux, &no_attrs,
                              attrs_get(m, inst_at(f, call)->attrs)};
    SymbolId callee = call_callee(f, call);
    if (callee && module_symbol(m, callee)->type == signature.function)
        signature.declared = attrs_get(m, module_symbol(m, callee)->attrs);
    uint32_t first = 1 + (uint32_t)type_info(m, signature.function)->count;
    signature.variadic_count = operand_count(f, call) - first;
    Type *types = ARENA_ARRAY(arena, Type, signature.variadic_count + 1);
    for (uint32_t i = 0; i < signature.variadic_count; i++)
        types[i] = value_type(f, operand(f, call, first + i));
    signature.variadic = types;
    return signature;
}

typedef struct Assignment {
    Arena *arena;
    const Abi *abi;
    const Module *m;
    AbiLayout *layout;
    const char *undefined;
    bool is_result;
    bool in_aggregate;
    uint32_t taken[HOME_STACK]; /* registers of each class */
    uint32_t argument;
    uint32_t scalar;
    AttrBits attributes;
} Assignment;

static bool is_x86(const Assignment *a)
{
    return a->abi == &system_v;
}

static void leave_undefined(Assignment *a, const char *what)
{
    a->undefined = a->undefined ? a->undefined : what;
}

static void add_part(Assignment *a, AbiPart part)
{
    AbiParts *parts = a->is_result ? &a->layout->result : &a->layout->arguments;
    part.argument = a->argument;
    part.scalar = a->scalar;
    part.extended_bits = MAX(part.extended_bits, part.bits);
    ARENA_PUSH(a->arena, parts, part);
    if (parts->count > MAX_PARTS)
        leave_undefined(a, "too large a signature");
}

static uint32_t registers_left(const Assignment *a, AbiHome home)
{
    uint32_t all = home == HOME_INTEGER ? a->abi->integer_argument_count : VECTOR_ARGUMENTS;
    if (a->is_result)
        all = home == HOME_VECTOR && !is_x86(a) ? MAX_COMPOSITE_MEMBERS : 2;
    return all - MIN(a->taken[home], all);
}

static uint32_t take_register(Assignment *a, AbiHome home)
{
    uint32_t index = a->taken[home]++;
    if (home == HOME_VECTOR)
        return index;
    return a->is_result ? a->abi->integer_results[index] : a->abi->integer_arguments[index];
}

static uint32_t take_stack(Assignment *a, uint64_t size, uint64_t align)
{
    if (a->is_result)
        leave_undefined(a, "a result that is too large for registers");
    uint64_t offset = align_up(a->layout->stack_bytes, MAX(align, SLOT));
    a->layout->stack_bytes = offset + align_up(size, SLOT);
    a->layout->stack_align = MAX(a->layout->stack_align, align);
    return (uint32_t)offset;
}

static bool is_c_width(uint32_t bits)
{
    return bits == 1 || (bits >= 8 && is_power_of_two(bits));
}

/* The documents leave the bits above a narrow integer open, except in a bool. `signext` and
 * `zeroext` are how a front end asks for more. */
static void extend(Assignment *a, AbiPart *part)
{
    uint32_t container = MAX(1U << ceil_log2(part->bits), 8);
    if (!type_is_int(part->type))
        return;
    part->is_signed = a->attributes & ATTR_SIGNEXT;
    if (!(a->attributes & (ATTR_SIGNEXT | ATTR_ZEROEXT))) {
        part->extended_bits = part->bits == 1 && !is_x86(a) && !a->in_aggregate ? 8 : 0;
        return;
    }
    if (part->home == HOME_STACK && !is_c_width(part->bits))
        leave_undefined(a, "an extended integer of an odd width on the stack");
    bool stays_narrow = part->home == HOME_STACK || (is_x86(a) && a->is_result);
    part->extended_bits = stays_narrow ? container : MAX(container, 32);
}

/* The part that a scalar or vector makes, in the class of register that it would like. */
static AbiPart classify(Assignment *a, Type t)
{
    Type lane = type_scalar(a->m, t);
    AbiPart part = {.lanes = type_lanes(a->m, t), .type = lane};
    part.bits = part.lanes * scalar_bits(lane);
    part.home = lane != t || type_is_float(t) ? HOME_VECTOR : HOME_INTEGER;
    if (lane != TYPE_PTR && lane != TYPE_FLOAT && lane != TYPE_DOUBLE && !type_is_word(lane))
        leave_undefined(a, type_is_int(lane) ? "an integer wider than a register, other than i128"
                                             : "a float that is neither float nor double");
    else if (lane != t && (scalar_bits(lane) < 8 || lane == TYPE_PTR ||
                           (part.bits != 64 && part.bits != 128) || (part.lanes == 1 && is_x86(a))))
        leave_undefined(a, "a vector that fills no register");
    return part;
}

static void assign_simple(Assignment *a, Type t)
{
    AbiPart part = classify(a, t);
    if (registers_left(a, part.home)) {
        part.at = take_register(a, part.home);
    } else {
        /* A front end passes such a vector as a double. */
        if (is_x86(a) && part.lanes > 1 && part.bits == 64)
            leave_undefined(a, "a 64-bit vector on the stack");
        uint64_t size = part.bits > 64 ? 2 * SLOT : SLOT;
        part.home = HOME_STACK;
        part.at = take_stack(a, size, size);
    }
    if (part.lanes == 1)
        extend(a, &part);
    add_part(a, part);
    a->scalar += part.lanes;
}

/* False if `count` registers of the class are not free. AAPCS64 then gives up the rest of them. */
static bool fits_whole(Assignment *a, AbiHome home, uint32_t count)
{
    if (registers_left(a, home) >= count)
        return true;
    if (!is_x86(a))
        a->taken[home] += registers_left(a, home);
    return false;
}

static void assign_i128(Assignment *a)
{
    if (!is_x86(a))
        a->taken[HOME_INTEGER] += a->taken[HOME_INTEGER] % 2;
    bool in_registers = fits_whole(a, HOME_INTEGER, 2);
    uint32_t offset = in_registers ? 0 : take_stack(a, 2 * SLOT, 2 * SLOT);
    for (uint32_t half = 0; half < 2; half++)
        add_part(a, (AbiPart){in_registers ? HOME_INTEGER : HOME_STACK,
                              in_registers ? take_register(a, HOME_INTEGER) : offset + half * SLOT,
                              .lanes = 1, .type = TYPE_I128, .shift = 64 * half, .bits = 64});
    a->scalar++;
}

static void assign_composite(Assignment *a, const TypeInfo *array, uint64_t align)
{
    if (type_is_aggregate(a->m, array->element) || array->count - 1 >= MAX_COMPOSITE_MEMBERS) {
        leave_undefined(a, "an array that is no composite of AAPCS64");
        return;
    }
    AbiPart part = classify(a, array->element);
    if (part.home == HOME_INTEGER && part.bits != 64)
        leave_undefined(a, "an array that is no composite of AAPCS64");
    uint32_t count = (uint32_t)array->count, size = part.bits / 8;
    bool in_registers = fits_whole(a, part.home, count);
    uint32_t offset =
        in_registers ? 0 : take_stack(a, count * size, MIN(MAX(size, align), ABI_STACK_ALIGN));
    part.home = in_registers ? part.home : HOME_STACK;
    for (uint32_t i = 0; i < count; i++, a->scalar += part.lanes) {
        part.at = in_registers ? take_register(a, part.home) : offset + i * size;
        add_part(a, part);
    }
}

static void assign_leaf(Assignment *a, Type t)
{
    if (type_is_aggregate(a->m, t))
        leave_undefined(a, "nested aggregates");
    else if (t == TYPE_I128)
        assign_i128(a);
    else
        assign_simple(a, t);
}

static void assign_value(Assignment *a, Type t, uint64_t stack_align)
{
    a->scalar = 0;
    a->in_aggregate = type_is_aggregate(a->m, t);
    if (!a->in_aggregate) {
        assign_leaf(a, t);
        return;
    }
    const TypeInfo *info = type_info(a->m, t);
    if (info->kind == KIND_ARRAY && !is_x86(a)) {
        assign_composite(a, info, stack_align);
        return;
    }
    for (uint64_t i = 0; i < info->count && !a->undefined; i++) {
        Type member = type_member(a->m, t, i);
        if (member == TYPE_I1 && !a->is_result && !is_x86(a))
            leave_undefined(a, "a struct with a field of type i1");
        if (member == TYPE_I128 && !a->is_result && is_x86(a))
            leave_undefined(a, "an aggregate that holds an i128");
        assign_leaf(a, member);
    }
}

static void assign_copy(Assignment *a, const Attrs *attrs)
{
    uint64_t size = type_size(a->m, attrs->pointee);
    uint64_t align = attrs->align ? attrs->align : type_align(a->m, attrs->pointee);
    if (size - 1 >= MAX_COPIED_BYTES || align > ABI_STACK_ALIGN) {
        leave_undefined(a, "a byval argument that is empty, huge or over-aligned");
        return;
    }
    a->scalar = 0;
    add_part(a, (AbiPart){HOME_STACK, take_stack(a, size, align), .lanes = 1, .type = TYPE_PTR,
                          .copied_bytes = size});
}

static void check_attributes(Assignment *a, const Attrs *attrs)
{
    for (uint32_t i = 0; i < attrs->listed_count; i++)
        if (attribute_classes(&attrs->listed[i]) & ATTR_CLASS_ABI)
            leave_undefined(a, "an attribute that changes the convention");
}

static void assign_argument(Assignment *a, Type t, const Attrs *declared, const Attrs *site)
{
    check_attributes(a, declared);
    check_attributes(a, site);
    a->attributes = declared->bits | site->bits;
    if (a->attributes & ATTR_BYVAL) {
        assign_copy(a, site->bits & ATTR_BYVAL ? site : declared);
    } else if (a->attributes & ATTR_SRET && !is_x86(a)) {
        a->scalar = 0;
        add_part(a, (AbiPart){HOME_INTEGER, A64_RESULT_ADDRESS, .lanes = 1, .type = t, .bits = 64});
    } else {
        assign_value(a, t, MAX(declared->stack_align, site->stack_align));
    }
    if (a->attributes & ATTR_SRET && is_x86(a))
        a->layout->returned_address = a->argument + 1;
}

static bool is_c_convention(const AttrList *attrs)
{
    return !attrs->convention || strcmp(attrs->convention, "ccc") == 0;
}

const char *abi_layout(Arena *arena, const Abi *abi, const AbiSignature *signature,
                       AbiLayout *layout)
{
    const TypeInfo *type = type_info(signature->module, signature->function);
    const AttrList *declared = signature->declared;
    const AttrList *site = signature->site ? signature->site : &no_attrs;
    *layout = (AbiLayout){.stack_align = ABI_STACK_ALIGN};
    Assignment a = {arena, abi, signature->module, layout};
    if (!is_c_convention(declared) || !is_c_convention(site))
        return "a calling convention other than C's";
    for (; a.argument < type->count + signature->variadic_count && !a.undefined; a.argument++)
        assign_argument(&a,
                        a.argument < type->count ? type->members[a.argument]
                                                 : signature->variadic[a.argument - type->count],
                        attrs_parameter(declared, a.argument), attrs_parameter(site, a.argument));
    layout->vectors_used = a.taken[HOME_VECTOR];
    layout->announces_vectors = type->variadic && is_x86(&a);

    a = (Assignment){arena,
                     abi,
                     a.m,
                     layout,
                     a.undefined,
                     .is_result = true,
                     .attributes = declared->result.bits | site->result.bits};
    check_attributes(&a, &declared->result);
    check_attributes(&a, &declared->function);
    if (type->element != TYPE_VOID)
        assign_value(&a, type->element, 0);
    return a.undefined;
}
