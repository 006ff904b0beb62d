/* A mutation is made blindly and kept if the verifier accepts it, so none needs to know the typing
 * rule of an operation. */
#include "fuzz/checker/mutate.h"

#include "optimizer/ir/atomic.h"
#include "optimizer/ir/builder.h"
#include "optimizer/ir/cfg.h"
#include "optimizer/ir/dominators.h"
#include "optimizer/ir/masked.h"
#include "optimizer/ir/simd.h"
#include "optimizer/ir/text/print.h"
#include "optimizer/ir/text/read.h"
#include "optimizer/ir/verify.h"

enum { TRIES = 12, TYPING_TRIES = 24, MOST_OPERANDS = 4, MOST_ALIGN_LOG2 = 5 };

typedef struct Mutation {
    Random *random;
    Func *f;
    Value v;          /* the instruction to change, or to put another before */
    IdList available; /* the arguments, and the results that dominate `v` */
    IdList insts;
    Arena arena;
} Mutation;

static uint32_t below(Mutation *m, uint32_t limit)
{
    return random_below(m->random, limit);
}

static Value one_of(Mutation *m, IdList list)
{
    return list.count ? list.items[below(m, list.count)] : NO_VALUE;
}

static void list_available(Mutation *m)
{
    const Func *f = m->f;
    const Dominators *dom = dom_compute(f, &m->arena);
    for (uint32_t i = 0; i < f->parameter_count; i++)
        ARENA_PUSH(&m->arena, &m->available, func_arg(i));
    for (Block b = value_block(f, m->v); b; b = dom->parent[b])
        for (Value v = block_at(f, b)->first; v && v != m->v; v = inst_at(f, v)->next)
            if (value_type(f, v) != TYPE_VOID)
                ARENA_PUSH(&m->arena, &m->available, v);
}

/* Values */

static Value some_global(Mutation *m)
{
    const Module *module = m->f->module;
    for (uint32_t i = 0; i < TRIES; i++) {
        SymbolId id = 1 + below(m, module->symbols.count - 1);
        if (module_symbol(module, id)->kind == SYMBOL_VARIABLE)
            return const_symbol(m->f, id);
    }
    return const_zero(m->f, TYPE_PTR);
}

static Value some_constant(Mutation *m, Type type)
{
    static const int64_t numbers[] = {0, 1, -1, 2, 3, 4, 7, 8, 31, 40, 127, -128, INT32_MAX};
    Type scalar = type_scalar(m->f->module, type);
    int64_t number = numbers[below(m, COUNT_OF(numbers))];
    if (random_percent(m->random, 12))
        return below(m, 3) ? const_undef(m->f, type) : const_poison(m->f, type);
    if (type_is_int(scalar))
        return const_int(m->f, type, number);
    if (type_is_native_float(scalar))
        return const_float(m->f, type, number == INT32_MAX ? -0.0 : (double)number);
    return type == TYPE_PTR && below(m, 8) ? some_global(m) : const_zero(m->f, type);
}

static Value some_value(Mutation *m, Type type)
{
    for (uint32_t i = random_percent(m->random, 80) ? TRIES : 0; i > 0; i--) {
        Value v = one_of(m, m->available);
        if (v && value_type(m->f, v) == type)
            return v;
    }
    return some_constant(m, type);
}

static Type some_type(Mutation *m)
{
    Module *module = m->f->module;
    Value v = one_of(m, m->available);
    if (v && random_percent(m->random, 50))
        return value_type(m->f, v);
    const Type usual[] = {TYPE_I1,
                          TYPE_I8,
                          TYPE_I32,
                          TYPE_I64,
                          TYPE_PTR,
                          TYPE_PTR,
                          below(m, 8) ? TYPE_FIRST_FLOAT + below(m, FORMAT_COUNT)
                                      : 1 + below(m, MAX_INT_BITS)};
    Type type = usual[below(m, COUNT_OF(usual))];
    return random_percent(m->random, 12) ? type_vector(module, type, 2) : type;
}

/* Gives `fresh` a use, so that it matters. */
static void put_to_use(Mutation *m, Value fresh)
{
    Func *f = m->f;
    Type type = value_type(f, fresh);
    for (Value user = m->v; user && type != TYPE_VOID; user = inst_at(f, user)->next)
        for (uint32_t i = 0; i < operand_count(f, user); i++)
            if (value_type(f, operand(f, user, i)) == type && random_percent(m->random, 60)) {
                operand_set(f, user, i, fresh);
                return;
            }
    Builder b = builder_before(f, m->v);
    if (type != TYPE_VOID && random_percent(m->random, 70))
        build_store(&b, some_value(m, TYPE_PTR), fresh, 1);
}

/* Operations */

static bool toggle_flag(Mutation *m)
{
    Inst *inst = inst_at(m->f, m->v);
    Flags flags = op_table[inst->op].flags;
    for (uint32_t n = flags ? below(m, (uint32_t)__builtin_popcount(flags)) : 0; n > 0; n--)
        flags &= flags - 1;
    inst->flags ^= flags & (0 - flags);
    return flags;
}

static bool swap_operation(Mutation *m)
{
    Inst *inst = inst_at(m->f, m->v);
    IdList alike = {0};
    for (Op op = 0; op < OP_COUNT; op++)
        if (op != inst->op && op_shape(op) == op_shape(inst->op))
            ARENA_PUSH(&m->arena, &alike, op);
    if (!alike.count)
        return false;
    inst->op = (uint8_t)one_of(m, alike);
    inst->flags &= op_table[inst->op].flags;
    return true;
}

static Atomic some_atomic(Mutation *m, Op op)
{
    return (Atomic){below(m, ORDER_COUNT), op == OP_CMPXCHG ? below(m, ORDER_COUNT) : ORDER_NONE,
                    op == OP_ATOMICRMW ? below(m, UPDATE_COUNT) : UPDATE_XCHG,
                    op == OP_CMPXCHG && !below(m, 4), !below(m, 8)};
}

static void draw_details(Mutation *m, Value v)
{
    Inst *inst = inst_at(m->f, v);
    if (inst->op == OP_ICMP)
        inst->predicate = (uint8_t)(PRED_EQ + below(m, PRED_COUNT - PRED_EQ));
    else if (inst->op == OP_FCMP)
        inst->predicate = (uint8_t)below(m, PRED_EQ);
    else if (inst->op == OP_IS_FPCLASS)
        inst->aux = below(m, CLASS_ALL + 1);
    else if (op_is_atomic(inst->op))
        inst->aux = atomic_pack(some_atomic(m, inst->op));
    else if (inst->op == OP_SIMD)
        inst->aux = below(m, simd_intrinsic_count);
    else if (inst->op == OP_ALLOCA || op_has(inst->op, TRAIT_READS | TRAIT_WRITES))
        inst->align_log2 = (uint8_t)below(m, MOST_ALIGN_LOG2);
}

static bool change_details(Mutation *m)
{
    draw_details(m, m->v);
    return true;
}

/* Draws types and operands at random. NO_VALUE if they do not suit the operation. */
static Value try_building(Mutation *m, Op op)
{
    Func *f = m->f;
    bool on_memory = op == OP_GEP || op_has(op, TRAIT_READS | TRAIT_WRITES);
    Type common = some_type(m), other = some_type(m);
    Value operands[MOST_OPERANDS];
    uint32_t count = below(m, 8) ? 1 + below(m, 2) + !below(m, 3) : below(m, 2) * MOST_OPERANDS;
    for (uint32_t i = 0; i < count; i++)
        operands[i] = some_value(m, on_memory && !i ? TYPE_PTR
                                    : below(m, 4)   ? common
                                                    : some_type(m));
    Type mask = type_is_aggregate(f->module, common) ? TYPE_I1
                                                     : type_with_scalar(f->module, common, TYPE_I1);
    const Type results[] = {common,
                            other,
                            type_scalar(f->module, common),
                            TYPE_VOID,
                            mask,
                            TYPE_PTR,
                            type_struct(f->module, NULL, (Type[]){common, mask}, 2, false)};
    Builder b = builder_before(f, m->v);
    Value v = build(&b, op, TYPE_VOID, operands, count);
    inst_at(f, v)->aux = op == OP_GEP || op == OP_ALLOCA ? other : below(m, 2) * below(m, 8);
    draw_details(m, v);
    for (uint32_t i = 0, first = below(m, 2); i < COUNT_OF(results); i++) {
        inst_at(f, v)->type = results[i < 2 ? i ^ first : i];
        if (verify_inst(f, v, &(Diagnostic){0}))
            return v;
    }
    inst_delete(f, v);
    return NO_VALUE;
}

static bool insert(Mutation *m, Op op)
{
    Shape shape = op_shape(op);
    if (shape == SHAPE_LEAF || shape == SHAPE_LOWERED || shape == SHAPE_PHI ||
        shape == SHAPE_CALL || op_has(op, TRAIT_TERMINATES))
        return false;
    for (uint32_t i = 0; i < TYPING_TRIES; i++) {
        Value v = try_building(m, op);
        if (v) {
            put_to_use(m, v);
            return true;
        }
    }
    return false;
}

static bool insert_operation(Mutation *m)
{
    return insert(m, (Op)below(m, OP_COUNT));
}

/* The operations on which the memory model and undef turn. */
static bool insert_delicate_operation(Mutation *m)
{
    Op op = (Op)below(m, OP_COUNT);
    while (op != OP_FREEZE && op != OP_GEP && op != OP_ALLOCA && op != OP_PTRTOINT &&
           op != OP_INTTOPTR && !op_has(op, TRAIT_READS | TRAIT_WRITES | TRAIT_MAY_TRAP))
        op = (Op)below(m, OP_COUNT);
    return insert(m, below(m, 2) ? op : below(m, 2) ? OP_LOAD : OP_STORE);
}

/* Chance would seldom give these their types. */
static bool insert_vector_intrinsic(Mutation *m)
{
    static const Type lanes[] = {TYPE_I8, TYPE_I16, TYPE_I32, TYPE_I64, TYPE_FLOAT, TYPE_DOUBLE};
    Module *module = m->f->module;
    uint32_t row = below(m, simd_intrinsic_count), count = 0;
    const SimdIntrinsic *simd = &simd_intrinsics[row];
    Type lane = lanes[below(m, COUNT_OF(lanes))];
    Type first = type_vector(module, lane, (64U << below(m, 2)) / scalar_bits(lane));
    Type result = simd_type(module, simd, simd->signature[0], first);
    if (result == TYPE_VOID)
        return false;
    Builder b = builder_before(m->f, m->v);
    Value operands[MOST_OPERANDS];
    for (const char *letter = simd->signature + strlen("T:"); *letter; letter++) {
        Type type = simd_type(module, simd, *letter, first);
        operands[count++] = type == first && below(m, 2)
                                ? build_load(&b, type, some_value(m, TYPE_PTR), 1)
                                : some_value(m, type);
    }
    Value v = build(&b, OP_SIMD, result, operands, count);
    inst_at(m->f, v)->aux = row;
    put_to_use(m, v);
    return true;
}

static bool insert_masked_access(Mutation *m)
{
    static const Op ops[] = {OP_MASKED_LOAD, OP_MASKED_STORE, OP_GATHER,
                             OP_SCATTER,     OP_EXPAND_LOAD,  OP_COMPRESS_STORE};
    Module *module = m->f->module;
    Op op = ops[below(m, COUNT_OF(ops))];
    Type lane = type_scalar(module, some_type(m));
    if (!type_is_scalar(lane))
        return false;
    Builder b = builder_before(m->f, m->v);
    Type types[] = {masked_is_scattered(op) ? type_vector(module, TYPE_PTR, 2) : TYPE_PTR,
                    type_vector(module, TYPE_I1, 2), type_vector(module, lane, 2)};
    Value operands[COUNT_OF(types)];
    for (uint32_t i = 0; i < COUNT_OF(types); i++) {
        operands[i] = some_value(m, types[i]);
        for (uint32_t k = 0; types[i] != TYPE_PTR && k < 2 && below(m, 4); k++)
            operands[i] =
                build_insert_lane(&b, operands[i], some_value(m, type_scalar(module, types[i])), k);
    }
    Value v = build(&b, op, masked_stores(op) ? TYPE_VOID : types[MASKED_DATA], operands,
                    COUNT_OF(operands));
    draw_details(m, v);
    put_to_use(m, v);
    return true;
}

static bool insert_call(Mutation *m)
{
    static const struct {
        const char *name;
        Type result, parameter;
    } callees[] = {{"consume", TYPE_VOID, TYPE_I32}, {"inspect", TYPE_I32, TYPE_PTR},
                   {"compute", TYPE_I32, TYPE_I32},  {"forward", TYPE_PTR, TYPE_PTR},
                   {"malloc", TYPE_PTR, TYPE_I64},   {"free", TYPE_VOID, TYPE_PTR},
                   {"strlen", TYPE_I64, TYPE_PTR}};
    uint32_t i = below(m, COUNT_OF(callees));
    Type type = type_function(m->f->module, callees[i].result, &callees[i].parameter, 1, false);
    Value callee = const_symbol(m->f, module_declare(m->f->module, callees[i].name, type));
    Value argument = some_value(m, callees[i].parameter);
    Builder b = builder_before(m->f, m->v);
    put_to_use(m, build_call(&b, type, callee, &argument, 1));
    return true;
}

/* Operands */

static bool replace_operand(Mutation *m)
{
    uint32_t count = operand_count(m->f, m->v), index = below(m, count);
    if (count)
        operand_set(m->f, m->v, index, some_value(m, value_type(m->f, operand(m->f, m->v, index))));
    return count;
}

static bool swap_operands(Mutation *m)
{
    uint32_t count = operand_count(m->f, m->v);
    if (count < 2)
        return false;
    Value last = operand(m->f, m->v, count - 1);
    operand_set(m->f, m->v, count - 1, operand(m->f, m->v, count - 2));
    operand_set(m->f, m->v, count - 2, last);
    return true;
}

/* Adds one, always or only at some value, which a loop may reach late. */
static bool offset_operand(Mutation *m)
{
    Func *f = m->f;
    uint32_t index = below(m, operand_count(f, m->v));
    Value old = operand_if_any(f, m->v, index);
    Type type = value_type(f, old);
    if (!type_is_int(type) || type == TYPE_I1)
        return false;
    bool is_phi = value_op(f, m->v) == OP_PHI;
    Builder b = builder_before(
        f, is_phi ? block_terminator(f, block_pred(f, value_block(f, m->v), index)) : m->v);
    Value amount = const_int(f, type, below(m, 2) ? 1 : -1);
    if (below(m, 2))
        amount =
            build_cast(&b, OP_ZEXT, type, build_compare(&b, PRED_EQ, old, some_constant(m, type)));
    operand_set(f, m->v, index, build_binary(&b, OP_ADD, 0, old, amount));
    return true;
}

/* Order and control */

static bool is_movable(const Mutation *m)
{
    Op op = value_op(m->f, m->v);
    return op != OP_PHI && !op_has(op, TRAIT_TERMINATES);
}

static bool delete_instruction(Mutation *m)
{
    Type type = value_type(m->f, m->v);
    Value with = operand_if_any(m->f, m->v, below(m, 2));
    if (op_has(value_op(m->f, m->v), TRAIT_TERMINATES) || (with == m->v && type != TYPE_VOID))
        return false;
    if (type == TYPE_VOID)
        inst_delete(m->f, m->v);
    else
        inst_replace(m->f, m->v, value_type(m->f, with) == type ? with : some_value(m, type));
    return true;
}

static bool move_instruction(Mutation *m)
{
    Value before = below(m, 2) ? one_of(m, m->insts) : inst_at(m->f, m->v)->prev;
    if (!is_movable(m) || !before || before == m->v)
        return false;
    inst_move(m->f, m->v, value_block(m->f, before), before);
    return true;
}

/* Computes an operand again just before its use. */
static bool recompute_operand(Mutation *m)
{
    Func *f = m->f;
    uint32_t index = below(m, operand_count(f, m->v));
    Value old = operand_if_any(f, m->v, index), operands[MOST_OPERANDS];
    if (!value_is_inst(f, old) || value_op(f, old) == OP_PHI ||
        operand_count(f, old) > MOST_OPERANDS || op_has(value_op(f, old), TRAIT_TERMINATES))
        return false;
    for (uint32_t i = 0; i < operand_count(f, old); i++)
        operands[i] = operand(f, old, i);
    Builder b = builder_before(f, m->v);
    operand_set(f, m->v, index, build_copy(&b, f, old, operands));
    return true;
}

static void fill_phis(Mutation *m, Block b, uint32_t index)
{
    EACH_PHI (phi, m->f, b)
        operand_set(m->f, phi, index, some_value(m, value_type(m->f, phi)));
}

static bool change_branch(Mutation *m)
{
    Func *f = m->f;
    Block b = value_block(f, m->v), to = value_block(f, one_of(m, m->insts));
    Op op = value_op(f, block_terminator(f, b));
    if (op != OP_JUMP && op != OP_BRANCH && op != OP_SWITCH)
        return false;
    uint32_t index = below(m, succ_count(f, b));
    switch (below(m, 4)) {
    case 0: block_swap_succs(f, b, 0, index); break;
    case 1: block_keep_succ(f, b, index); break;
    case 2: edge_split(f, b, index); break;
    default: fill_phis(m, to, edge_redirect(f, b, index, to));
    }
    return true;
}

/* A new test, which leads to `unreachable` or to any block, and so may make a loop. */
static bool add_branch(Mutation *m)
{
    Func *f = m->f;
    if (value_op(f, m->v) == OP_PHI)
        return false;
    Value condition = some_value(m, TYPE_I1);
    Block head = value_block(f, m->v), tail = block_split(f, m->v);
    Block to = below(m, 3) ? value_block(f, one_of(m, m->insts)) : block_new(f);
    Builder at_end = builder_at_end(f, to), at_test = builder_at_end(f, head);
    if (!block_at(f, to)->first && to != head)
        build_unreachable(&at_end);
    build_branch(&at_test, condition, tail, to);
    fill_phis(m, to, pred_count(f, to) - 1);
    return true;
}

/* Symbols */

static bool change_symbol(Mutation *m)
{
    Module *module = m->f->module;
    Symbol *symbol = module_symbol(module, 1 + below(m, module->symbols.count - 1));
    uint64_t size = symbol->data ? type_size(module, symbol->type) : 0;
    if (symbol == func_symbol(m->f) || symbol->kind == SYMBOL_DELETED)
        return false;
    switch (below(m, 5)) {
    case 0: symbol->linkage = (Linkage)below(m, LINKAGE_COUNT); return true;
    case 1: symbol->flags ^= below(m, 2) ? SYMBOL_CONSTANT : 1U << below(m, 8); return true;
    case 2: symbol->align = UINT64_C(1) << below(m, MOST_ALIGN_LOG2); return true;
    case 3: symbol->data = NULL; return symbol->kind == SYMBOL_VARIABLE;
    default:
        if (!size || symbol->data->relocation_count || size > UINT16_MAX)
            return false;
        if (!symbol->data->bytes)
            symbol->data->bytes = arena_alloc(&module->arena, size);
        symbol->data->bytes[below(m, (uint32_t)size)] ^= 1;
        return true;
    }
}

/* Choosing one */

static bool (*const mutations[])(Mutation *) = {toggle_flag,
                                                toggle_flag,
                                                toggle_flag,
                                                swap_operation,
                                                change_details,
                                                change_details,
                                                insert_operation,
                                                insert_operation,
                                                insert_call,
                                                insert_vector_intrinsic,
                                                insert_masked_access,
                                                insert_delicate_operation,
                                                insert_delicate_operation,
                                                replace_operand,
                                                replace_operand,
                                                swap_operands,
                                                offset_operand,
                                                delete_instruction,
                                                delete_instruction,
                                                move_instruction,
                                                move_instruction,
                                                move_instruction,
                                                recompute_operand,
                                                change_branch,
                                                add_branch,
                                                change_symbol};

static Func *some_function(const Module *module, Random *random)
{
    Func *f = NULL;
    EACH_SYMBOL (id, module)
        if (module_symbol(module, id)->body && (!f || random_percent(random, 70)))
            f = module_symbol(module, id)->body;
    return f;
}

static bool try_mutation(Module *module, Random *random, bool (*mutation)(Mutation *))
{
    Mutation m = {random, some_function(module, random)};
    if (!m.f)
        return false;
    EACH_BLOCK (b, m.f)
        EACH_INST (v, m.f, b)
            ARENA_PUSH(&m.arena, &m.insts, v);
    m.v = one_of(&m, m.insts);
    list_available(&m);
    bool is_made = mutation(&m) && verify_module(module, &(Diagnostic){0});
    arena_free(&m.arena);
    return is_made;
}

bool replace_if_valid(Text *module, const Text *mutant)
{
    Module *read = read_module(mutant->bytes, mutant->length, &(Diagnostic){0});
    if (!read)
        return false;
    Text printed = {0};
    print_module(&printed, read);
    bool is_new = strcmp(printed.bytes, module->bytes) != 0;
    EACH_SYMBOL (id, read)
        is_new &= !module_symbol(read, id)->unsupported;
    module_free(read);
    text_free(is_new ? module : &printed);
    if (is_new)
        *module = printed;
    return is_new;
}

bool mutate_code(Text *text, Random *random)
{
    Module *original = read_module(text->bytes, text->length, &(Diagnostic){0});
    bool (*mutation)(Mutation *) = mutations[random_below(random, COUNT_OF(mutations))];
    bool is_made = false;
    for (uint32_t i = 0; original && i < TRIES && !is_made; i++) {
        Module *module = module_clone(original);
        Text mutant = {0};
        if (try_mutation(module, random, mutation)) {
            print_module(&mutant, module);
            is_made = replace_if_valid(text, &mutant);
        }
        text_free(&mutant);
        module_free(module);
    }
    module_free(original);
    return is_made;
}
