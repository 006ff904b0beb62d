/* Extracts a function, or a loop in it, into a module of its own. */
#include "fuzz/generate/generate.h"

#include "optimizer/analysis/loops.h"
#include "optimizer/analysis/references.h"
#include "optimizer/ir/exceptions.h"
#include "optimizer/ir/import.h"

enum {
    LARGEST_FUNCTION = 400,
    LARGEST_MODULE = 600,
    LARGEST_VARIABLE = 1 << 16,
    MOST_LIVE_IN = 16
};

typedef struct Extraction {
    Module *to;
    const Module *from;
    IdList pending; /* by the ids of `from` */
} Extraction;

static void declare(void *context, SymbolId id)
{
    Extraction *extraction = context;
    if (module_find(extraction->to, module_symbol(extraction->from, id)->name))
        return;
    module_import_declaration(extraction->to, extraction->from, id);
    VEC_PUSH(&extraction->pending, id);
}

/* Callees come along while there is room, and the rest become unknown functions. */
Module *extract_function(const Func *f)
{
    const Module *m = f->module;
    if (func_size(f) > LARGEST_FUNCTION ||
        (module_find(m, EXTRACTED_NAME) && module_find(m, EXTRACTED_NAME) != f->symbol))
        return NULL;
    Extraction extraction = {module_new_like(m), m};
    declare(&extraction, f->symbol);
    uint32_t size = 0;
    for (uint32_t i = 0; i < extraction.pending.count; i++) {
        const Symbol *old = module_symbol(m, extraction.pending.items[i]);
        bool fits = old->body ? size + func_size(old->body) <= LARGEST_MODULE
                              : !old->data || type_size(m, old->type) <= LARGEST_VARIABLE;
        if (fits) {
            size += old->body ? func_size(old->body) : 0;
            symbol_visit_references(m, old, declare, &extraction);
            module_import_definition(extraction.to, m, old);
        }
        if (!fits || !i)
            module_symbol(extraction.to, module_find(extraction.to, old->name))->linkage =
                LINKAGE_EXTERNAL;
    }
    if (!module_find(extraction.to, EXTRACTED_NAME))
        module_rename(extraction.to, module_find(extraction.to, func_symbol(f)->name),
                      EXTRACTED_NAME);
    VEC_FREE(&extraction.pending);
    return extraction.to;
}

/* Loops */

typedef struct ExtractedLoop {
    Arena *arena;
    const Func *f;
    const Loops *loops;
    LoopId id;
    IdList live_in; /* they become parameters, after one for each phi of the header */
    IdList types;   /* of all the parameters */
    Value live_out; /* an integer of the header, or NO_VALUE */
} ExtractedLoop;

static bool is_inside(const ExtractedLoop *extracted, Block b)
{
    return b && loop_contains(extracted->loops, extracted->id, b);
}

static void note_use(ExtractedLoop *extracted, UseId use, IdMap *seen)
{
    const Func *f = extracted->f;
    Value v = f->uses.items[use].value;
    if (value_is_constant(f, v) || is_inside(extracted, value_block(f, v)) ||
        !is_inside(extracted, use_block(f, use)) || idmap_get(seen, v))
        return;
    idmap_put(seen, v, 1);
    ARENA_PUSH(extracted->arena, &extracted->live_in, v);
    ARENA_PUSH(extracted->arena, &extracted->types, value_type(f, v));
}

static void survey_loop(ExtractedLoop *extracted, Random *random)
{
    const Func *f = extracted->f;
    const Loop *loop = &extracted->loops->items[extracted->id];
    IdMap seen = {extracted->arena};
    uint32_t integers = 0;
    EACH_PHI (v, f, loop->header) {
        ARENA_PUSH(extracted->arena, &extracted->types, value_type(f, v));
        if (type_is_word(value_type(f, v)) && !random_below(random, ++integers))
            extracted->live_out = v;
    }
    for (uint32_t i = 0; i < loop->block_count; i++)
        EACH_INST (v, f, loop->blocks[i])
            for (uint32_t k = 0; k < operand_count(f, v); k++)
                note_use(extracted, inst_at(f, v)->operands + k, &seen);
}

/* Each block that the loop leaves for returns its own number, mixed with the value that is live. */
static void copy_loop(const ExtractedLoop *extracted, Func *to)
{
    const Func *f = extracted->f;
    const Loop *loop = &extracted->loops->items[extracted->id];
    CloneMap map = clone_map_new(f, to, extracted->arena);
    uint32_t phis = extracted->types.count - extracted->live_in.count;
    for (uint32_t i = 0; i < extracted->live_in.count; i++)
        idmap_put(&map.values, extracted->live_in.items[i], func_arg(phis + i));
    IdList exits = {0};
    for (uint32_t i = 0; i < loop->block_count; i++) {
        for (uint32_t k = 0; k < succ_count(f, loop->blocks[i]); k++) {
            Block succ = block_succ(f, loop->blocks[i], k);
            if (is_inside(extracted, succ) || idmap_get(&map.blocks, succ))
                continue;
            ARENA_PUSH(extracted->arena, &exits, block_new(to));
            idmap_put(&map.blocks, succ, VEC_LAST(&exits));
        }
    }
    clone_blocks(&map, loop->blocks, loop->block_count, NO_BLOCK);
    Block header = cloned_block(&map, loop->header);
    Builder at = builder_at_end(to, ENTRY_BLOCK);
    build_jump(&at, header);
    uint32_t parameter = 0;
    EACH_PHI (v, f, loop->header)
        operand_set(to, cloned_value(&map, v), pred_count(to, header) - 1, func_arg(parameter++));
    for (uint32_t i = 0; i < exits.count; i++) {
        at = builder_at_end(to, exits.items[i]);
        Value result = const_int(to, TYPE_I64, i);
        if (extracted->live_out)
            result = build_binary(
                &at, OP_XOR, 0, result,
                build_resize(&at, TYPE_I64, cloned_value(&map, extracted->live_out), false));
        build_ret(&at, result);
    }
}

Module *extract_loop(const Func *original, Random *random)
{
    if (func_rigid_control(original) || module_find(original->module, EXTRACTED_NAME))
        return NULL;
    Arena arena = {0};
    const Loops *loops = loops_compute(original, dom_compute(original, &arena), &arena);
    ExtractedLoop extracted = {&arena, original, loops, 1 + random_below(random, loops->count - 1)};
    Module *result = NULL;
    if (loops->count > 1 && !loops->items[extracted.id].irreducible)
        survey_loop(&extracted, random);
    if (extracted.types.count && extracted.types.count <= MOST_LIVE_IN) {
        Module *m = module_clone(original->module);
        extracted.f = module_symbol(m, original->symbol)->body;
        Type type = type_function(m, TYPE_I64, extracted.types.items, extracted.types.count, false);
        Func *f = func_define(m, module_add(m, EXTRACTED_NAME, SYMBOL_FUNCTION, type));
        copy_loop(&extracted, f);
        result = extract_function(f);
        module_free(m);
    }
    arena_free(&arena);
    return result;
}
