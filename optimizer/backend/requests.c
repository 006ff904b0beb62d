#include "optimizer/backend/requests.h"

#include "optimizer/backend/frame.h"
#include "optimizer/ir/inst.h"

#include <string.h>

enum { DEFAULT_LEAST_BUFFER = 8, SMALL_CODE_MODEL = 1, VECTOR_REGISTER_BITS = 128 };

typedef struct Reading {
    Requests *requests;
    const BackendOptions *options;
    const char *culprit; /* the part of a value that was refused, or NULL for all of it */
    size_t culprit_length;
} Reading;

static bool is_x86(const Reading *r)
{
    return r->options->architecture == ARCH_X86_64;
}

static bool equals(const char *text, const char *expected)
{
    return text && !strcmp(text, expected);
}

static uint64_t number_in(const char *text)
{
    return text ? strtoull(text, NULL, 10) : 0;
}

/* The classes that cannot be ignored. */
static AttrClasses binding_classes(const BackendOptions *options)
{
    return ATTR_CLASS_ABI | (options->meaning_only ? 0 : ATTR_CLASS_CODE | ATTR_CLASS_UNKNOWN);
}

/* Target features */

/* Each takes away what the back ends use, or asks for code that they cannot write. A name that
 * ends in * stands for all that start so. */
/* clang-format off */
static const char *const refused_features[] = {
    "-cmov", "-sse", "-sse2", "-sse3", "-ssse3", "-sse4.1", "-sse4.2", "-x87", "+soft-float",
    "+retpoline*", "+lvi-*", "+seses", "+harden-sls-*", "+tagged-globals",
    "-neon", "-fp-armv8", "+strict-align", "+call-saved-*", "+reserve-*", "+tpidr-el1",
    "+tpidr-el2", "+tpidr-el3", "+tpidrro-el0", "+fix-cortex-a53-835769",
};
/* clang-format on */

static bool feature_is(const char *feature, size_t length, const char *pattern)
{
    size_t stem = strcspn(pattern, "*");
    return (pattern[stem] ? length >= stem : length == stem) && !memcmp(feature, pattern, stem);
}

/* Below x18 are the registers that calls and the encoder need. */
static bool take_reserved_register(Requests *requests, const char *feature, size_t length)
{
    enum { FIRST_SPARE = 18, LAST_SPARE = 28 };
    uint64_t r =
        feature_is(feature, length, "+reserve-x*") ? number_in(feature + strlen("+reserve-x")) : 0;
    if (r < FIRST_SPARE || r > LAST_SPARE)
        return false;
    requests->reserved |= UINT32_C(1) << r;
    return true;
}

static bool take_features(Reading *r, const char *list)
{
    Requests *requests = r->requests;
    for (size_t length; list && *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        if (!is_x86(r) && take_reserved_register(requests, list, length))
            continue;
        for (size_t i = 0; i < COUNT_OF(refused_features); i++) {
            if (refused_features[i][1] != list[1] || !feature_is(list, length, refused_features[i]))
                continue;
            r->culprit = list;
            r->culprit_length = length;
            return false;
        }
    }
    return true;
}

static void note_extensions(Requests *requests, const Attrs *attrs)
{
    const char *list = attrs_value(attrs, STRING_ATTRIBUTE_TARGET_FEATURES);
    if (!list)
        return;
    if (features_include(list, "+popcnt"))
        requests->features |= CPU_X86_POPCNT;
    if (features_include(list, "+bmi2,+bmi,+lzcnt"))
        requests->features |= CPU_X86_BMI;
    if (features_include(list, "+avx2"))
        requests->features |= CPU_X86_AVX2;
    if (features_include(list, "+avx2,+fma"))
        requests->features |= CPU_X86_FMA;
    if (features_include(list, "+avx"))
        requests->vector_argument_bits = features_include(list, "+avx512f") ? 512 : 256;
}

/* Attributes */

static bool take_coverage(Coverage *coverage, const char *value)
{
    *coverage = equals(value, "none")  ? COVER_NONE
                : equals(value, "all") ? COVER_ALL
                                       : COVER_NON_LEAF;
    return *coverage != COVER_NON_LEAF || equals(value, "non-leaf") || equals(value, "reserved") ||
           equals(value, "non-leaf-no-reserve");
}

static bool take_protector(Requests *requests, Protector protector)
{
    requests->protector = MAX(requests->protector, protector);
    return true;
}

/* False if it cannot be honoured. */
static bool take_attribute(Reading *r, const Attribute *attribute)
{
    Requests *requests = r->requests;
    const char *value = attribute->value;
    switch (attribute->kind) {
    case STRING_ATTRIBUTE_TARGET_FEATURES: return take_features(r, value);
    case STRING_ATTRIBUTE_FRAME_POINTER: return take_coverage(&requests->frame_records, value);
    case STRING_ATTRIBUTE_NO_FRAME_POINTER_ELIMANY:
        requests->frame_records = equals(value, "false") ? requests->frame_records : COVER_ALL;
        return true;
    case ATTRIBUTE_SSP: return take_protector(requests, PROTECT_BUFFERS);
    case ATTRIBUTE_SSPSTRONG: return take_protector(requests, PROTECT_STRONG);
    case ATTRIBUTE_SSPREQ: return take_protector(requests, PROTECT_ALL);
    case STRING_ATTRIBUTE_STACKREALIGN:
        requests->entry_align = MAX(requests->entry_align, is_x86(r) ? STACK_ALIGN : 0);
        return true;
    case ATTRIBUTE_NOCF_CHECK: requests->unchecked_entry = true; return true;
    case STRING_ATTRIBUTE_NO_JUMP_TABLES:
        requests->no_jump_tables = !equals(value, "false");
        return true;
    case STRING_ATTRIBUTE_BRANCH_TARGET_ENFORCEMENT:
        requests->landing_pads = !equals(value, "false");
        return !is_x86(r);
    case STRING_ATTRIBUTE_SIGN_RETURN_ADDRESSANY:
        if (equals(attribute->name, "sign-return-address"))
            return !is_x86(r) && take_coverage(&requests->return_signing, value);
        return equals(value, "a_key");
    case STRING_ATTRIBUTE_STACK_PROBE_SIZE: return number_in(value) >= STACK_PROBE_INTERVAL;
    case STRING_ATTRIBUTE_ZERO_CALL_USED_REGS: return equals(value, "skip");
    case STRING_ATTRIBUTE_PATCHABLE_FUNCTIONANY: return equals(value, "0");
    case STRING_ATTRIBUTE_BRANCH_PROTECTION_PAUTH_LR: return equals(value, "false");

    /* These hold of all our code. */
    case ATTRIBUTE_UWTABLE:
    case ATTRIBUTE_NOREDZONE:
    case STRING_ATTRIBUTE_TARGET_CPU:
    case STRING_ATTRIBUTE_PROBE_STACK:
    case STRING_ATTRIBUTE_NO_STACK_ARG_PROBE:
    case STRING_ATTRIBUTE_GUARDED_CONTROL_STACK:
    case STRING_ATTRIBUTE_TLS_LOAD_HOIST:
    /* These are seen to by the passes, at calls, and in placing symbols. */
    case STRING_ATTRIBUTE_NO_BUILTINS:
    case STRING_ATTRIBUTE_NO_BUILTIN_ANY:
    case STRING_ATTRIBUTE_DONTCALL_ERROR:
    case STRING_ATTRIBUTE_DONTCALL_WARN:
    case STRING_ATTRIBUTE_IMPLICIT_SECTION_NAME:
    case STRING_ATTRIBUTE_BSS_SECTION:
    case STRING_ATTRIBUTE_DATA_SECTION:
    case STRING_ATTRIBUTE_RODATA_SECTION:
    case STRING_ATTRIBUTE_RELRO_SECTION: return true;
    default: return false;
    }
}

static bool refuse(const Reading *r, const Symbol *symbol, uint32_t line,
                   const Attribute *attribute, Diagnostic *error)
{
    if (r->culprit)
        return diagnose(error, line, 0, "@%.100s is unsupported: the target feature %.*s",
                        symbol->name, (int)MIN(r->culprit_length, 60), r->culprit);
    bool has_value = attribute->value && *attribute->value;
    return diagnose(error, line, 0, "@%.100s is unsupported: the %s%.60s%s%.40s", symbol->name,
                    attribute->syntax == SYNTAX_METADATA ? "metadata !" : "attribute ",
                    attribute->name, has_value ? "=" : "", has_value ? attribute->value : "");
}

static bool take_listed(Reading *r, const Symbol *symbol, const Attrs *attrs, Diagnostic *error)
{
    for (uint32_t i = 0; i < attrs->listed_count; i++) {
        const Attribute *attribute = &attrs->listed[i];
        /* Metadata of a kind that LLVM does not know is its author's own note. */
        bool is_note = attribute->syntax == SYNTAX_METADATA && !attribute->kind;
        if (!is_note && (attribute_classes(attribute) & binding_classes(r->options)) &&
            !take_attribute(r, attribute))
            return refuse(r, symbol, symbol->line, attribute, error);
    }
    return true;
}

static bool take_symbol(Reading *r, const Module *m, const Symbol *symbol, Diagnostic *error)
{
    /* Only LLVM's own arrays have a meaning in an object file. */
    if (symbol->linkage == LINKAGE_APPENDING &&
        strncmp(symbol->name, "llvm.", strlen("llvm.")) != 0)
        return diagnose(error, symbol->line, 0, "@%.100s is unsupported: appending linkage",
                        symbol->name);
    const AttrList *list = attrs_get(m, symbol->attrs);
    return take_listed(r, symbol, &list->function, error) &&
           take_listed(r, symbol, &list->metadata, error);
}

/* Calls */

static bool has_wide_vector(const Module *m, Type t)
{
    if (type_is_scalar(t) || t == TYPE_VOID)
        return false;
    if (type_is_vector(m, t))
        return type_bits(m, t) > VECTOR_REGISTER_BITS;
    uint64_t members = type_kind(m, t) == KIND_ARRAY ? 1 : type_info(m, t)->count;
    for (uint64_t i = 0; type_is_aggregate(m, t) && i < members; i++)
        if (has_wide_vector(m, type_member(m, t, i)))
            return true;
    return false;
}

/* With AVX such a vector travels in one register, and we would use several. */
static bool check_signature(const Reading *r, const Func *f, Type signature, uint32_t line,
                            Diagnostic *error)
{
    const TypeInfo *info = type_info(f->module, signature);
    for (uint64_t i = 0; r->requests->vector_argument_bits && i <= info->count; i++)
        if (has_wide_vector(f->module, i ? info->members[i - 1] : info->element))
            return diagnose(error, line, 0,
                            "@%.100s is unsupported: a vector of more than 128 bits as an argument "
                            "or result, with the target feature +avx",
                            func_symbol(f)->name);
    return true;
}

/* `attrs` are the call's own or the callee's. A callee that saves more than it must is harmless. */
static bool check_callee(const Reading *r, const Func *f, Value call, const Attrs *attrs,
                         Diagnostic *error)
{
    const char *callee = module_symbol(f->module, call_callee(f, call))->name;
    uint32_t line = inst_at(f, call)->line;
    for (uint32_t i = 0; i < attrs->listed_count; i++) {
        const Attribute *attribute = &attrs->listed[i];
        if (attribute->kind == STRING_ATTRIBUTE_DONTCALL_ERROR && !r->options->meaning_only)
            return diagnose(error, line, 0, "the call to @%.80s is forbidden: %.140s", callee,
                            attribute->value ? attribute->value : "");
        if ((attr_table[attribute->kind].class & ATTR_CLASS_ABI) &&
            (attribute_classes(attribute) & ATTR_CLASS_ABI) &&
            attribute->kind != STRING_ATTRIBUTE_NO_CALLER_SAVED_REGISTERS)
            return refuse(r, func_symbol(f), line, attribute, error);
    }
    return true;
}

static bool check_call(const Reading *r, const Func *f, Value v, Diagnostic *error)
{
    const Module *m = f->module;
    const Symbol *callee = module_symbol(m, call_callee(f, v));
    const Attrs *declared = &attrs_get(m, callee->attrs)->function;
    const char *warning = attrs_value(declared, STRING_ATTRIBUTE_DONTCALL_WARN);
    if (warning && r->options->warnings)
        text_format(r->options->warnings, "@%s calls @%s: %s\n", func_symbol(f)->name, callee->name,
                    warning);
    return check_callee(r, f, v, &attrs_get(m, inst_at(f, v)->attrs)->function, error) &&
           check_callee(r, f, v, declared, error) &&
           check_signature(r, f, inst_at(f, v)->aux, inst_at(f, v)->line, error);
}

/* Clang has written the module's own layout of a va_list into the code that reads one. */
static bool check_va_list(const Reading *r, const Func *f, Value v, Diagnostic *error)
{
    Architecture stated = module_architecture(f->module);
    return stated == ARCH_UNSTATED || stated == r->options->architecture ||
           diagnose(error, inst_at(f, v)->line, 0,
                    "@%.100s is unsupported on this target: its va_list is that of %.60s",
                    func_symbol(f)->name, f->module->triple);
}

static bool check_body(const Reading *r, const Func *f, Diagnostic *error)
{
    for (Value v = 1; v < f->insts.count; v++) {
        Op op = value_op(f, v);
        if (op == OP_CALL
                ? !check_call(r, f, v, error)
                : (op == OP_VA_START || op == OP_VA_COPY) && !check_va_list(r, f, v, error))
            return false;
    }
    return true;
}

bool requests_of_function(Requests *requests, const Func *f, const BackendOptions *options,
                          Diagnostic *error)
{
    Reading r = {requests, options};
    const Symbol *symbol = func_symbol(f);
    const Attrs *attrs = &func_attrs(f)->function;
    const char *buffer = attrs_value(attrs, STRING_ATTRIBUTE_STACK_PROTECTOR_BUFFER_SIZE);
    requests->least_buffer = buffer ? (uint32_t)number_in(buffer) : DEFAULT_LEAST_BUFFER;
    requests->no_tail_calls =
        equals(attrs_value(attrs, STRING_ATTRIBUTE_DISABLE_TAIL_CALLS), "true");
    if (is_x86(&r) || attrs->stack_align > STACK_ALIGN)
        requests->entry_align = (uint32_t)MIN(attrs->stack_align, MAX_FRAME_SIZE);
    if (is_x86(&r) && !options->meaning_only)
        note_extensions(requests, attrs);
    return take_symbol(&r, f->module, symbol, error) &&
           check_signature(&r, f, symbol->type, symbol->line, error) && check_body(&r, f, error);
}

/* Module flags */

/* False if it cannot be honoured. */
static bool take_flag(Reading *r, Object *object, ModuleFlag flag)
{
    Requests *requests = r->requests;
    bool is_text = flag.value && flag.value->kind == OPERAND_STRING;
    const char *text = is_text ? flag.value->string : NULL;
    uint64_t number = flag.value ? flag.value->number : 0;
    switch (flag.kind) {
    case MODULE_FLAG_CF_PROTECTION_ANY:
        if (number && equals(flag.name, "cf-protection-branch")) {
            requests->landing_pads = true;
            object->protections |= PROTECTION_BRANCHES;
        } else if (number) {
            object->protections |= PROTECTION_RETURNS;
        }
        return is_x86(r) || !number;
    case MODULE_FLAG_BRANCH_TARGET_ENFORCEMENT:
        requests->landing_pads |= number != 0;
        object->protections |= number ? PROTECTION_BRANCHES : 0;
        return !is_x86(r) || !number;
    case MODULE_FLAG_SIGN_RETURN_ADDRESSANY:
        if (number) {
            Coverage coverage =
                equals(flag.name, "sign-return-address") ? COVER_NON_LEAF : COVER_ALL;
            requests->return_signing = MAX(requests->return_signing, coverage);
            object->protections |= PROTECTION_RETURNS;
        }
        return !number || (!is_x86(r) && !equals(flag.name, "sign-return-address-with-bkey"));
    case MODULE_FLAG_GUARDED_CONTROL_STACK:
        object->protections |= number ? PROTECTION_GUARDED_STACK : 0;
        return !is_x86(r) || !number;
    case MODULE_FLAG_STACK_PROTECTOR_GUARDANY:
        requests->global_guard |= equals(text, "global");
        return equals(flag.name, "stack-protector-guard") &&
               (equals(text, "global") || (is_x86(r) && equals(text, "tls")));
    case MODULE_FLAG_CODE_MODEL: return number <= SMALL_CODE_MODEL;
    case MODULE_FLAG_OVERRIDE_STACK_ALIGNMENT: return number == STACK_ALIGN;
    case MODULE_FLAG_STACK_PROBE_SIZE: return number >= STACK_PROBE_INTERVAL;
    case MODULE_FLAG_TARGET_ABI: return equals(text, "aapcs");

    /* The front end has seen to these, or they hold of all our code, or each function repeats
     * them. */
    case MODULE_FLAG_PIC_LEVEL:
    case MODULE_FLAG_PIE_LEVEL:
    case MODULE_FLAG_UWTABLE:
    case MODULE_FLAG_FRAME_POINTER:
    case MODULE_FLAG_DIRECT_ACCESS_EXTERNAL_DATA:
    case MODULE_FLAG_PROBE_STACK:
    case MODULE_FLAG_SKIPRAXSETUP:
    case MODULE_FLAG_NOSANITIZE_ANY:
    case MODULE_FLAG_WCHAR_SIZE:
    case MODULE_FLAG_MIN_ENUM_SIZE: return true;
    default: return !is_text && !number;
    }
}

bool requests_of_module(Requests *requests, const Module *m, const BackendOptions *options,
                        Object *object, Diagnostic *error)
{
    Reading r = {requests, options};
    *requests = (Requests){.features = options->features, .global_guard = !is_x86(&r)};
    requests->is_executable = module_flag_number(m, MODULE_FLAG_PIE_LEVEL);
    requests->is_library = !requests->is_executable && module_flag_number(m, MODULE_FLAG_PIC_LEVEL);
    requests->no_plt = module_flag_number(m, MODULE_FLAG_RTLIBUSEGOT);
    if (options->stress_seed % 3 == 1)
        requests->frame_records = COVER_ALL;
    ModuleFlag flag;
    for (uint32_t i = 0; module_flag_at(m, i, &flag); i++)
        if ((attr_table[flag.kind].class & binding_classes(options)) &&
            !take_flag(&r, object, flag))
            return diagnose(error, 0, 0, "the module flag \"%.100s\" is unsupported", flag.name);
    EACH_SYMBOL (id, m)
        if (module_symbol(m, id)->data && !take_symbol(&r, m, module_symbol(m, id), error))
            return false;
    return true;
}
