/* What belongs to one processor: inline assembly, and those of its intrinsics that are no
 * operations but stand for assembly or for plain loads, stores and shuffles. */
#include "optimizer/ir/text/reader.h"

static void add_quoted(Reader *r, Text *name)
{
    if (r->token.kind != TOKEN_STRING)
        read_expected(r, "a string");
    text_add(name, " \"");
    for (uint32_t i = 0; i < r->token.length; i++) {
        unsigned char c = (unsigned char)r->token.text[i];
        text_format(name, c < ' ' || c > '~' || c == '"' || c == '\\' ? "\\%02X" : "%c", c);
    }
    text_add(name, "\"");
    lex(r);
}

static Value assembly_named(Reader *r, const char *name)
{
    SymbolId id = module_find(r->module, name);
    if (!id) {
        id = module_declare(r->module, name, type_function(r->module, TYPE_VOID, NULL, 0, false));
        module_symbol(r->module, id)->flags = SYMBOL_ASSEMBLY;
    } else if (!(module_symbol(r->module, id)->flags & SYMBOL_ASSEMBLY)) {
        read_refuse(r, "a symbol whose name is inline assembly");
    }
    return const_symbol(r->body.f, id);
}

Value read_assembly(Reader *r)
{
    static const char *const words[] = {"asm", "sideeffect", "alignstack", "inteldialect",
                                        "unwind"};
    Text *name = &r->verbatim;
    text_truncate(name, 0);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (token_is(&r->token, words[i]) && accept(r, TOKEN_WORD))
            text_format(name, "%s%s", i ? " " : "", words[i]);
    add_quoted(r, name);
    expect(r, ',');
    text_add(name, ",");
    add_quoted(r, name);
    return assembly_named(r, name->bytes);
}

/* Intrinsics */

static const struct {
    const char *name;
    int64_t argument; /* -1 if it has none */
    const char *text;
} as_assembly[] = {
    {"llvm.x86.sse2.pause", -1, "pause"},   {"llvm.x86.sse2.lfence", -1, "lfence"},
    {"llvm.x86.sse2.mfence", -1, "mfence"}, {"llvm.x86.sse.sfence", -1, "sfence"},
    {"llvm.aarch64.hint", 0, "nop"},        {"llvm.aarch64.hint", 1, "yield"},
    {"llvm.aarch64.isb", 15, "isb"},        {"llvm.aarch64.dmb", 11, "dmb ish"},
    {"llvm.aarch64.dmb", 15, "dmb sy"},
};

static Value call_assembly(Reader *r, Type result, const char *text, const char *constraints)
{
    const char *name =
        arena_format(&r->body_arena, "asm sideeffect \"%s\", \"%s\"", text, constraints);
    Type function = type_function(r->module, result, NULL, 0, false);
    Value v = build_call(&r->body.at, function, assembly_named(r, name), NULL, 0);
    inst_at(r->body.f, v)->attrs =
        attrs_intern(r->module, &(AttrList){.function.bits = ATTR_NOUNWIND});
    return v;
}

static Value read_time_stamp(Reader *r)
{
    Builder *at = &r->body.at;
    Type pair = type_struct(r->module, NULL, (Type[]){TYPE_I64, TYPE_I64}, 2, false);
    Value halves = call_assembly(r, pair, "rdtsc", "={ax},={dx}");
    Value high = build_binary(at, OP_SHL, 0, build_extract_field(at, halves, 1),
                              const_int(at->f, TYPE_I64, 32));
    return build_binary(at, OP_OR, 0, high, build_extract_field(at, halves, 0));
}

static Value clear_cache(Reader *r, const Value *range)
{
    Type function = type_function(r->module, TYPE_VOID, (Type[]){TYPE_PTR, TYPE_PTR}, 2, false);
    Value callee = const_symbol(r->body.f, module_declare(r->module, "__clear_cache", function));
    return build_call(&r->body.at, function, callee, range, 2);
}

/* NEON's ld2, st4, ld1x3 and their kin, which move several vectors. */
typedef struct VectorGroup {
    uint32_t count;
    bool interleaved;
    bool stores;
} VectorGroup;

enum { MAX_GROUP_LANES = 4 * 16 };

static VectorGroup group_named(const Token *name)
{
    static const char prefix[] = "llvm.aarch64.neon.";
    if (name->length < strlen(prefix) + strlen("ld2.v8i8") ||
        memcmp(name->text, prefix, strlen(prefix)) != 0)
        return (VectorGroup){0};
    const char *word = name->text + strlen(prefix);
    bool stores = !memcmp(word, "st", 2), interleaved = memcmp(word + 2, "1x", 2) != 0;
    const char *digit = word + (interleaved ? 2 : 4);
    if ((!stores && memcmp(word, "ld", 2) != 0) || *digit < '2' || *digit > '4' || digit[1] != '.')
        return (VectorGroup){0};
    return (VectorGroup){(uint32_t)(*digit - '0'), interleaved, stores};
}

static bool is_group_vector(const Module *m, Type t)
{
    return type_is_vector(m, t) && (type_bits(m, t) == 64 || type_bits(m, t) == 128) &&
           scalar_bits(type_scalar(m, t)) >= 8;
}

static Value load_group(Reader *r, VectorGroup group, Type result, Value address)
{
    Module *m = r->module;
    if (type_kind(m, result) != KIND_STRUCT || type_info(m, result)->count != group.count ||
        !is_group_vector(m, type_member(m, result, 0)))
        return NO_VALUE;
    Type t = type_member(m, result, 0);
    uint32_t lanes = type_lanes(m, t);
    Value whole =
        build_load(&r->body.at, type_vector(m, type_scalar(m, t), group.count * lanes), address, 1);
    Value vectors = const_poison(r->body.f, result);
    for (uint32_t i = 0; i < group.count; i++) {
        int32_t taken[MAX_GROUP_LANES];
        for (uint32_t lane = 0; lane < lanes; lane++)
            taken[lane] = (int32_t)(group.interleaved ? lane * group.count + i : i * lanes + lane);
        vectors = build_insert_field(&r->body.at, vectors,
                                     build_shuffle(&r->body.at, whole, whole, taken, lanes), i);
    }
    return vectors;
}

static Value store_group(Reader *r, VectorGroup group, const Value *vectors)
{
    Builder *at = &r->body.at;
    Type t = value_type(at->f, vectors[0]);
    if (!is_group_vector(r->module, t))
        return NO_VALUE;
    uint32_t lanes = type_lanes(r->module, t);
    int32_t taken[MAX_GROUP_LANES];
    for (uint32_t i = 0; i < 2 * lanes; i++)
        taken[i] = (int32_t)i;
    Value low = build_shuffle(at, vectors[0], vectors[1], taken, 2 * lanes);
    Value high = group.count == 2
                     ? low
                     : build_shuffle(at, vectors[2], vectors[group.count - 1], taken, 2 * lanes);
    for (uint32_t i = 0; i < group.count * lanes; i++)
        taken[i] = (int32_t)(group.interleaved ? i % group.count * lanes + i / group.count : i);
    return build_store(at, vectors[group.count],
                       build_shuffle(at, low, high, taken, group.count * lanes), 1);
}

bool is_expanded_intrinsic(const Token *name)
{
    for (size_t i = 0; i < COUNT_OF(as_assembly); i++)
        if (token_is(name, as_assembly[i].name))
            return true;
    return token_is(name, "llvm.x86.rdtsc") || token_is(name, "llvm.clear_cache") ||
           group_named(name).count;
}

Value expand_intrinsic(Reader *r, const Token *name, Type result, const Value *arguments,
                       uint32_t count)
{
    VectorGroup group = group_named(name);
    if (group.count && count != 1 + (group.stores ? group.count : 0))
        return NO_VALUE;
    if (group.count)
        return group.stores ? store_group(r, group, arguments)
                            : load_group(r, group, result, arguments[0]);
    if (token_is(name, "llvm.clear_cache"))
        return count == 2 ? clear_cache(r, arguments) : NO_VALUE;
    if (token_is(name, "llvm.x86.rdtsc"))
        return result == TYPE_I64 ? read_time_stamp(r) : NO_VALUE;
    int64_t argument = count && value_is_word_const(r->body.f, arguments[0])
                           ? const_signed(r->body.f, arguments[0])
                           : -1;
    for (size_t i = 0; i < COUNT_OF(as_assembly); i++)
        if (token_is(name, as_assembly[i].name) && argument == as_assembly[i].argument)
            return call_assembly(r, TYPE_VOID, as_assembly[i].text, "~{memory}");
    return NO_VALUE;
}
