#include "fuzz/compilers/build_flags.h"

#include "optimizer/ir/func.h"
#include "optimizer/support/random.h"

#include <string.h>

enum { MOST_VALUES = 4, MOST_FLAGS = 16, FLAG_MUST_MATCH = 1, GUARD_BYTES = 8 };

/* A function attribute or a module flag, with the values that it may take. */
typedef struct BuildFlag {
    AttrSyntax syntax;
    Architecture only_for;
    uint32_t percent;
    const char *name;
    const char *values[MOST_VALUES];
} BuildFlag;

/* clang-format off */
static const BuildFlag build_flags[] = {
    {SYNTAX_WORD, ARCH_UNSTATED, 20, "ssp"},
    {SYNTAX_WORD, ARCH_UNSTATED, 25, "sspstrong"},
    {SYNTAX_WORD, ARCH_UNSTATED, 10, "sspreq"},
    {SYNTAX_WORD, ARCH_UNSTATED, 10, "noredzone"},
    {SYNTAX_WORD, ARCH_X86_64, 10, "nocf_check"},
    {SYNTAX_STRING, ARCH_UNSTATED, 30, "stack-protector-buffer-size", {"1", "8", "64"}},
    {SYNTAX_STRING, ARCH_UNSTATED, 50, "frame-pointer", {"all", "non-leaf", "none", "reserved"}},
    {SYNTAX_STRING, ARCH_UNSTATED, 10, "no-frame-pointer-elim", {"true", "false"}},
    {SYNTAX_STRING, ARCH_UNSTATED, 15, "stackrealign"},
    {SYNTAX_STRING, ARCH_UNSTATED, 20, "no-jump-tables", {"true", "false"}},
    {SYNTAX_STRING, ARCH_UNSTATED, 20, "disable-tail-calls", {"true", "false"}},
    {SYNTAX_STRING, ARCH_UNSTATED, 10, "probe-stack", {"inline-asm"}},
    {SYNTAX_STRING, ARCH_UNSTATED, 10, "stack-probe-size", {"4096", "65536"}},
    {SYNTAX_STRING, ARCH_X86_64, 30, "target-cpu", {"x86-64"}},
    {SYNTAX_STRING, ARCH_X86_64, 30, "target-features", {"+cx8,+sse2,+x87", "+sse4.2,-avx"}},
    {SYNTAX_STRING, ARCH_AARCH64, 40, "target-features",
     {"+neon,+v8a", "+reserve-x18", "+reserve-x19,+reserve-x20,+reserve-x28"}},
    {SYNTAX_STRING, ARCH_AARCH64, 25, "branch-target-enforcement", {"true", "false"}},
    {SYNTAX_STRING, ARCH_AARCH64, 25, "sign-return-address", {"all", "non-leaf", "none"}},
    {SYNTAX_STRING, ARCH_AARCH64, 10, "sign-return-address-key", {"a_key"}},
    {SYNTAX_MODULE_FLAG, ARCH_UNSTATED, 50, "PIC Level", {"2"}},
    {SYNTAX_MODULE_FLAG, ARCH_UNSTATED, 30, "PIE Level", {"2"}},
    {SYNTAX_MODULE_FLAG, ARCH_UNSTATED, 25, "RtLibUseGOT", {"1"}},
    {SYNTAX_MODULE_FLAG, ARCH_UNSTATED, 10, "Code Model", {"1"}},
    {SYNTAX_MODULE_FLAG, ARCH_UNSTATED, 30, "uwtable", {"2"}},
    {SYNTAX_MODULE_FLAG, ARCH_X86_64, 25, "cf-protection-branch", {"1", "0"}},
    {SYNTAX_MODULE_FLAG, ARCH_X86_64, 25, "cf-protection-return", {"1", "0"}},
    {SYNTAX_MODULE_FLAG, ARCH_AARCH64, 25, "branch-target-enforcement", {"1", "0"}},
    {SYNTAX_MODULE_FLAG, ARCH_AARCH64, 25, "sign-return-address", {"1", "0"}},
    {SYNTAX_MODULE_FLAG, ARCH_AARCH64, 10, "sign-return-address-all", {"1"}},
    {SYNTAX_MODULE_FLAG, ARCH_AARCH64, 10, "guarded-control-stack", {"1", "0"}},
    /* The engines have no thread block to hold the guard. */
    {SYNTAX_MODULE_FLAG, ARCH_X86_64, 100, "stack-protector-guard", {"global"}},
};
/* clang-format on */

static const char *draw_value(const BuildFlag *flag, Random *random)
{
    uint32_t count = 0;
    while (count < MOST_VALUES && flag->values[count])
        count++;
    return count ? flag->values[random_below(random, count)] : NULL;
}

static void add_to_functions(Module *m, const BuildFlag *flag, const char *value)
{
    Attribute attribute = {attr_kind_named(flag->syntax, flag->name, strlen(flag->name)),
                           flag->syntax, flag->name, value};
    EACH_SYMBOL (id, m) {
        Symbol *symbol = module_symbol(m, id);
        AttrList list = *attrs_get(m, symbol->attrs);
        if (!symbol->body || attrs_find(&list.function, attribute.kind))
            continue;
        attrs_add_listed(&list.function, attribute, &m->arena);
        symbol->attrs = attrs_intern(m, &list);
    }
}

static MetadataOperand module_flag(Module *m, const char *name, const char *value)
{
    char *end;
    uint64_t number = strtoull(value, &end, 10);
    MetadataOperand operands[] = {
        {OPERAND_NUMBER, TYPE_I32, FLAG_MUST_MATCH},
        {OPERAND_STRING, .number = strlen(name), .string = name},
        *end ? (MetadataOperand){OPERAND_STRING, .number = strlen(value), .string = value}
             : (MetadataOperand){OPERAND_NUMBER, TYPE_I32, number}};
    return (MetadataOperand){OPERAND_NODE,
                             .node = metadata_intern(m, &(Metadata){COUNT_OF(operands), operands})};
}

static void define_guard(Module *m)
{
    static const char name[] = "__stack_chk_guard";
    if (module_find(m, name))
        return;
    Symbol *guard = module_symbol(m, module_add(m, name, SYMBOL_VARIABLE, TYPE_I64));
    guard->linkage = LINKAGE_INTERNAL;
    guard->flags = SYMBOL_CONSTANT;
    guard->data = ARENA_NEW(&m->arena, Data);
    guard->data->bytes = arena_copy(&m->arena, "canaries", GUARD_BYTES);
}

static void place_symbols(Module *m, Random *random)
{
    SymbolFlags visibility = random_percent(random, 25)   ? SYMBOL_HIDDEN | SYMBOL_DSO_LOCAL
                             : random_percent(random, 25) ? SYMBOL_DSO_LOCAL
                                                          : 0;
    bool names_code = random_percent(random, 15), names_data = random_percent(random, 15);
    EACH_SYMBOL (id, m) {
        Symbol *symbol = module_symbol(m, id);
        if (symbol->linkage == LINKAGE_EXTERNAL && (symbol->body || symbol->data))
            symbol->flags |= visibility;
        if (symbol->section || symbol->linkage > LINKAGE_PRIVATE || symbol->kind == SYMBOL_ALIAS)
            continue;
        if (symbol->body && names_code)
            symbol->section = ".text.named";
        if (symbol->data && names_data)
            symbol->section =
                symbol->flags & SYMBOL_CONSTANT ? ".data.rel.ro.named" : ".data.named";
    }
}

void build_flags_draw(Module *m, BackendOptions *options, uint64_t seed)
{
    Random random = {hash_pair(seed, options->architecture)};
    MetadataOperand flags[MOST_FLAGS];
    uint32_t count = 0;
    for (const BuildFlag *flag = build_flags; flag < build_flags + COUNT_OF(build_flags); flag++) {
        if ((flag->only_for && flag->only_for != options->architecture) ||
            !random_percent(&random, flag->percent))
            continue;
        if (flag->syntax == SYNTAX_MODULE_FLAG)
            flags[count++] = module_flag(m, flag->name, draw_value(flag, &random));
        else
            add_to_functions(m, flag, draw_value(flag, &random));
    }
    m->named_metadata.count = 0;
    VEC_PUSH(&m->named_metadata,
             (NamedMetadata){"llvm.module.flags", metadata_intern(m, &(Metadata){count, flags})});
    place_symbols(m, &random);
    define_guard(m);
    options->function_sections = random_percent(&random, 30);
    options->data_sections = random_percent(&random, 30);
}
