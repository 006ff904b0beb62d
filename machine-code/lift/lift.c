#include "machine-code/lift/state.h"

#include "optimizer/ir/verify.h"

static const ObjectSymbol *code_of(const Object *object, SymbolId function)
{
    ObjectSymbolId id = function < object->symbol_of.count ? object->symbol_of.items[function] : 0;
    const ObjectSymbol *symbol = &object->symbols.items[id];
    const Section *section = object_section(object, symbol->section);
    return id && section->kind == SECTION_TEXT && symbol->size &&
                   symbol->offset + symbol->size <= section->bytes.count
               ? symbol
               : NULL;
}

static bool open_decoder(Lifter *l)
{
    bool is_x86 = l->abi->architecture == ARCH_X86_64;
    if (cs_open(is_x86 ? CS_ARCH_X86 : CS_ARCH_ARM64, is_x86 ? CS_MODE_64 : CS_MODE_ARM,
                &l->capstone) != CS_ERR_OK)
        return false;
    cs_option(l->capstone, CS_OPT_DETAIL, CS_OPT_ON);
    l->instruction = cs_malloc(l->capstone);
    return true;
}

static void place_copied_parameters(Lifter *l)
{
    const AbiParts *parts = &l->source->layout.arguments;
    for (const AbiPart *part = parts->items; part < parts->items + parts->count; part++)
        if (part->copied_bytes)
            VEC_PUSH(&l->placed, (Placed){func_arg(part->argument),
                                          {part->at, part->at + (int64_t)part->copied_bytes}});
}

static bool lift_and_simplify(Lifter *l)
{
    lift_body(l);
    if (!l->trouble)
        simplify_lifted(l);
    return !l->trouble;
}

static void lift(Lifter *l)
{
    l->m = l->lifted->modules[1] = module_clone(l->source->m);
    module_symbol(l->m, l->source->f->symbol)->attrs = l->source->passing;
    data_check(l, l->source->f->symbol);
    if (l->trouble)
        return;
    place_copied_parameters(l);
    uint32_t parameters = l->placed.count;
    if (!lift_and_simplify(l))
        return;
    place_allocas(l);
    if (l->placed.count > parameters && !lift_and_simplify(l))
        return;
    lower_lifted(l);
    Diagnostic error;
    if (!l->trouble && !verify_func(lifted_func(l), &error))
        internal_error("the lifted @%s is invalid: %s", func_symbol(l->source->f)->name,
                       error.message);
}

Lifted lift_function(const Func *f, const Object *object)
{
    Source source = source_prepare(f, abi_of(object->architecture));
    Lifted lifted = {source.f, .is_unsupported = true, .had_volatile = source.had_volatile,
                     .modules = {source.m}};
    Lifter l = {&lifted, object, code_of(object, f->symbol), abi_of(object->architecture), &source};
    if (source.unsupported)
        lift_give_up(&l, "%s", source.unsupported);
    else if (!l.symbol)
        lift_give_up(&l, "a function that the object does not name");
    else if (!open_decoder(&l))
        lift_give_up(&l, "code that this build of Capstone cannot decode");
    else
        lift(&l);
    lifted.trouble = l.trouble;
    lifted.target = l.trouble ? NULL : lifted_func(&l);
    if (l.instruction) {
        cs_free(l.instruction, 1);
        cs_close(&l.capstone);
    }
    VEC_FREE(&l.placed);
    idmap_free(&l.located);
    idmap_free(&l.checked);
    arena_free(&l.arena);
    return lifted;
}

void lifted_free(Lifted *lifted)
{
    for (size_t i = 0; i < COUNT_OF(lifted->modules); i++)
        module_free(lifted->modules[i]);
    VEC_FREE(&lifted->lines);
    arena_free(&lifted->arena);
}

const LiftedLine *lifted_line(const Lifted *lifted, uint32_t line)
{
    uint32_t index = line - FIRST_LIFTED_LINE;
    return index < lifted->lines.count ? &lifted->lines.items[index] : NULL;
}
