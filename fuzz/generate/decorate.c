/* What front ends add to a program: type tags, alias scopes, address spaces and handlers. Each
 * variable belongs to one of a few families, and only accesses that plainly go to a variable are
 * marked, so every mark is true. */
#include "fuzz/generate/generate.h"

#include "optimizer/analysis/address.h"
#include "optimizer/ir/builder.h"
#include "optimizer/ir/cfg.h"
#include "optimizer/ir/exceptions.h"
#include "optimizer/ir/inst.h"

enum {
    FAMILIES = 3,
    MOST_STEPS = 16,
    FIRST_DIALECT_WITH_SPACES = 15,
    FIRST_DIALECT_WITH_HANDLERS = 17
};
/* In percent. */
enum { TAGGED = 70, SCOPED = 40, WITH_HANDLERS = 40, INVOKED = 60, CAUGHT = 40 };
enum { WITH_SPACES = 10, CAST = 40 };

typedef struct Decorator {
    Module *m;
    Random *random;
    bool with_spaces;
    Arena arena;
    const Metadata *tags[FAMILIES];
    const Metadata *scopes[FAMILIES];
} Decorator;

/* Type tags and scopes */

static MetadataOperand named(const char *name)
{
    return (MetadataOperand){OPERAND_STRING, .number = strlen(name), .string = name};
}

static MetadataOperand node(const Metadata *inner)
{
    return (MetadataOperand){OPERAND_NODE, .node = inner};
}

static const Metadata *tuple(Decorator *d, uint32_t count, const MetadataOperand *operands)
{
    return metadata_intern(d->m, &(Metadata){count, operands});
}

static void make_families(Decorator *d)
{
    static const char *const names[FAMILIES] = {"first", "second", "third"};
    const MetadataOperand zero = {OPERAND_NUMBER, TYPE_I64};
    MetadataOperand root = node(tuple(d, 1, (MetadataOperand[]){named("types")}));
    MetadataOperand domain = node(tuple(d, 1, (MetadataOperand[]){named("domain")}));
    for (uint32_t i = 0; i < FAMILIES; i++) {
        MetadataOperand type = node(tuple(d, 3, (MetadataOperand[]){named(names[i]), root, zero}));
        d->tags[i] = tuple(d, 3, (MetadataOperand[]){type, type, zero});
        MetadataOperand scope = node(tuple(d, 2, (MetadataOperand[]){named(names[i]), domain}));
        d->scopes[i] = tuple(d, 1, &scope);
    }
}

static void attach(Decorator *d, Attrs *metadata, AttrKind kind, const Metadata *value)
{
    Attribute attribute = attribute_of_kind(kind);
    attribute.node = value;
    if (!attrs_find(metadata, kind))
        attrs_add_listed(metadata, attribute, &d->arena);
}

static void mark_access(Decorator *d, Func *f, Value access)
{
    Value object = operand(f, access, 0);
    for (uint32_t i = 0; i < MOST_STEPS && is_pointer_step(f, object); i++)
        object = operand(f, object, 0);
    bool is_global = value_op(f, object) == OP_SYMBOL &&
                     module_symbol(d->m, inst_at(f, object)->aux)->kind == SYMBOL_VARIABLE;
    if (!is_global && value_op(f, object) != OP_ALLOCA)
        return;
    uint32_t family = (is_global ? inst_at(f, object)->aux : object) % FAMILIES;
    AttrList attrs = *attrs_get(d->m, inst_at(f, access)->attrs);
    if (random_percent(d->random, TAGGED))
        attach(d, &attrs.metadata, METADATA_TBAA, d->tags[family]);
    if (random_percent(d->random, SCOPED)) {
        uint32_t other = (family + 1 + random_below(d->random, FAMILIES - 1)) % FAMILIES;
        attach(d, &attrs.metadata, METADATA_ALIAS_SCOPE, d->scopes[family]);
        attach(d, &attrs.metadata, METADATA_NOALIAS, d->scopes[other]);
    }
    inst_at(f, access)->attrs = attrs_intern(d->m, &attrs);
}

/* Address spaces */

static void access_through_cast(Decorator *d, Func *f, Value access)
{
    const Type other = TYPE_PTR + 1;
    if (value_type(f, operand(f, access, 0)) != TYPE_PTR || address_space_is_small(d->m, other))
        return;
    Builder at = builder_before(f, access);
    operand_set(f, access, 0, build_cast(&at, OP_ADDRSPACECAST, other, operand(f, access, 0)));
    d->m->layout.has_other_spaces = true;
}

/* Handlers */

/* The handler either lets the exception go on, or carries on as if the call had given zero. */
static void add_handler(Decorator *d, Func *f, Value call)
{
    Block home = value_block(f, call), after = block_split(f, inst_at(f, call)->next);
    Block pad = block_new(f);
    Builder at = builder_at_end(f, home);
    build(&at, OP_INVOKE, TYPE_VOID, NULL, 0);
    edge_add(f, home, after);
    edge_add(f, home, pad);
    inst_at(f, call)->flags &= ~(Flags)FLAG_TAIL;
    at = builder_at_end(f, pad);
    Type pair = type_struct(d->m, NULL, (Type[]){TYPE_PTR, TYPE_I32}, 2, false);
    Value thrown = build(&at, OP_LANDINGPAD, pair, NULL, 0);
    Type type = value_type(f, call);
    if (!random_percent(d->random, CAUGHT)) {
        inst_at(f, thrown)->aux = true;
        build(&at, OP_RESUME, TYPE_VOID, &thrown, 1);
        return;
    }
    operand_append(f, thrown, const_zero(f, TYPE_PTR));
    build_jump(&at, after);
    if (value_is_used(f, call)) {
        Value result = build_phi(f, after, type);
        value_replace_uses(f, call, result);
        operand_set(f, result, 0, call);
        operand_set(f, result, 1, const_zero(f, type));
    }
}

static bool may_be_invoked(const Func *f, Value v)
{
    SymbolId callee = value_op(f, v) == OP_CALL ? call_callee(f, v) : NO_SYMBOL;
    return callee && !(inst_at(f, v)->flags & FLAG_MUST_TAIL) &&
           !(module_symbol(f->module, callee)->flags & SYMBOL_ASSEMBLY) &&
           strncmp(module_symbol(f->module, callee)->name, "llvm.", strlen("llvm.")) != 0;
}

static void decorate_function(Decorator *d, Func *f, bool with_handlers)
{
    with_handlers &= !func_symbol(f)->personality && !func_rigid_control(f);
    for (Value v = 1, count = f->insts.count; v < count; v++) {
        if (!value_is_inst(f, v))
            continue;
        if (value_op(f, v) == OP_LOAD || value_op(f, v) == OP_STORE) {
            mark_access(d, f, v);
            if (d->with_spaces && random_percent(d->random, CAST))
                access_through_cast(d, f, v);
        }
        if (!with_handlers || !may_be_invoked(f, v) || !random_percent(d->random, INVOKED))
            continue;
        add_handler(d, f, v);
        SymbolId personality = module_declare(d->m, "__gxx_personality_v0",
                                              type_function(d->m, TYPE_I32, NULL, 0, true));
        func_symbol(f)->personality = personality;
    }
}

void decorate_module(Module *m, const GenerateOptions *options)
{
    Random random = {hash_mix(1, options->seed)};
    Decorator d = {m, &random};
    bool with_handlers =
        random_percent(&random, WITH_HANDLERS) && options->dialect >= FIRST_DIALECT_WITH_HANDLERS;
    d.with_spaces =
        random_percent(&random, WITH_SPACES) && options->dialect >= FIRST_DIALECT_WITH_SPACES;
    make_families(&d);
    EACH_SYMBOL (id, m)
        if (module_symbol(m, id)->body)
            decorate_function(&d, module_symbol(m, id)->body, with_handlers);
    arena_free(&d.arena);
}
