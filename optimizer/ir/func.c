#include "optimizer/ir/func.h"

#include "optimizer/support/bits.h"

#include <string.h>

enum { USUAL_INST_COUNT = 64, USUAL_USE_COUNT = 128 };

Func *func_new(Module *m, SymbolId symbol)
{
    const TypeInfo *type = symbol ? type_info(m, module_symbol(m, symbol)->type) : NULL;
    Func *f = heap_alloc(sizeof *f);
    f->module = m;
    f->symbol = symbol;
    f->parameter_count = type ? (uint32_t)type->count : 0;
    VEC_PUSH(&f->insts, (Inst){0});
    VEC_PUSH(&f->uses, (Use){0});
    VEC_PUSH(&f->blocks, (BlockInfo){.deleted = true});
    for (uint32_t i = 0; i < f->parameter_count; i++)
        VEC_PUSH(&f->insts, (Inst){.op = OP_ARG, .type = type->members[i], .bits = i});
    block_new(f);
    return f;
}

Func *func_define(Module *m, SymbolId symbol)
{
    func_free(module_symbol(m, symbol)->body);
    Func *f = module_symbol(m, symbol)->body = func_new(m, symbol);
    VEC_RESERVE(&f->insts, USUAL_INST_COUNT);
    VEC_RESERVE(&f->uses, USUAL_USE_COUNT);
    return f;
}

/* With some room to spare: a clone is made to be changed. */
#define CLONE_VEC(to, from) \
    do { \
        (to)->items = NULL; \
        (to)->count = (to)->capacity = 0; \
        if ((from)->count) { \
            VEC_RESERVE(to, (size_t)(from)->count + (from)->count / 4); \
            memcpy((to)->items, (from)->items, (from)->count * sizeof *(from)->items); \
            (to)->count = (from)->count; \
        } \
    } while (0)

Func *func_clone(const Func *f)
{
    Func *copy = heap_copy(f, sizeof *f);
    CLONE_VEC(&copy->insts, &f->insts);
    CLONE_VEC(&copy->blocks, &f->blocks);
    CLONE_VEC(&copy->uses, &f->uses);
    CLONE_VEC(&copy->edges, &f->edges);
    CLONE_VEC(&copy->wide_constants, &f->wide_constants);
    copy->constants = idmap_clone(&f->constants);
    copy->names = (Text){0};
    if (f->names.length)
        text_append(&copy->names, f->names.bytes, f->names.length);
    return copy;
}

void func_freeze(Func *f)
{
    idmap_free(&f->constants);
}

void func_free(Func *f)
{
    if (!f)
        return;
    VEC_FREE(&f->insts);
    VEC_FREE(&f->blocks);
    VEC_FREE(&f->uses);
    VEC_FREE(&f->edges);
    VEC_FREE(&f->wide_constants);
    idmap_free(&f->constants);
    text_free(&f->names);
    free(f);
}

uint32_t func_size(const Func *f)
{
    uint32_t size = 0;
    for (Value v = 1; v < f->insts.count; v++)
        size += value_block(f, v) != NO_BLOCK;
    return size;
}

Type func_result_type(const Func *f)
{
    return type_info(f->module, func_symbol(f)->type)->element;
}

const AttrList *func_attrs(const Func *f)
{
    return attrs_get(f->module, func_symbol(f)->attrs);
}

static const char *name_text(const Func *f, uint32_t name)
{
    return name ? f->names.bytes + name - 1 : "";
}

const char *value_name(const Func *f, Value v)
{
    return name_text(f, inst_at(f, v)->name);
}

const char *block_name(const Func *f, Block b)
{
    return name_text(f, block_at(f, b)->name);
}

uint32_t func_add_name(Func *f, const char *name, size_t length)
{
    if (!length)
        return 0;
    uint32_t start = (uint32_t)f->names.length;
    text_append(&f->names, name, length);
    f->names.length++; /* keeps the terminator */
    return start + 1;
}

Block use_block(const Func *f, UseId use)
{
    Value user = use_user(f, use);
    Block home = value_block(f, user);
    return value_op(f, user) == OP_PHI ? block_pred(f, home, use_index(f, use)) : home;
}

static inline void use_unlink(Func *f, UseId id)
{
    Use *use = &f->uses.items[id];
    UseId *links[] = {&inst_at(f, use->value)->first_use, &f->uses.items[use->prev].next};
    *links[use->prev != NO_USE] = use->next;
    f->uses.items[use->next].prev = use->prev;
    *use = (Use){.user = use->user};
}

Value inst_new(Func *f, Op op, Type type, const Value *operands, uint32_t count)
{
    VEC_RESERVE(&f->insts, 1);
    VEC_RESERVE(&f->uses, count);
    Value v = f->insts.count++;
    UseId first = f->uses.count;
    f->uses.count += count;
    *inst_at(f, v) =
        (Inst){.op = (uint8_t)op, .type = type, .operands = first, .operand_count = count};
    for (uint32_t i = 0; i < count; i++)
        use_link(f, first + i, v, operands ? operands[i] : NO_VALUE);
    return v;
}

static inline void leave_block(Func *f, Value v)
{
    Inst *inst = inst_at(f, v);
    if (inst->block == NO_BLOCK)
        return;
    BlockInfo *block = block_at(f, inst->block);
    *(inst->prev ? &inst_at(f, inst->prev)->next : &block->first) = inst->next;
    *(inst->next ? &inst_at(f, inst->next)->prev : &block->last) = inst->prev;
    inst->block = NO_BLOCK;
    inst->prev = inst->next = NO_VALUE;
}

void inst_move(Func *f, Value v, Block b, Value before)
{
    if (v == before)
        return;
    leave_block(f, v);
    inst_insert(f, v, b, before);
}

void inst_delete(Func *f, Value v)
{
    leave_block(f, v);
    Inst *inst = inst_at(f, v);
    for (uint32_t i = 0; i < inst->operand_count; i++)
        use_unlink(f, inst->operands + i);
    f->deleted_count += inst->op != OP_DELETED;
    inst->op = OP_DELETED;
    inst->operand_count = 0;
}

void use_set(Func *f, UseId use, Value to)
{
    if (f->uses.items[use].value == to)
        return;
    use_unlink(f, use);
    use_link(f, use, use_user(f, use), to);
}

void operand_set(Func *f, Value v, uint32_t index, Value to)
{
    use_set(f, inst_at(f, v)->operands + index, to);
}

static void grow_operands(Func *f, Value v)
{
    Inst *inst = inst_at(f, v);
    inst->capacity_log2 = (uint8_t)MAX(ceil_log2(inst->operand_count + 1), 1);
    uint32_t capacity = 1U << inst->capacity_log2;
    VEC_RESERVE(&f->uses, capacity);
    UseId moved = f->uses.count;
    f->uses.count += capacity;
    memset(&f->uses.items[moved], 0, capacity * sizeof(Use));
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        Value value = operand(f, v, i);
        use_unlink(f, inst->operands + i);
        use_link(f, moved + i, v, value);
    }
    inst->operands = moved;
}

void operand_append(Func *f, Value v, Value added)
{
    Inst *inst = inst_at(f, v);
    if (!inst->capacity_log2 || inst->operand_count == 1U << inst->capacity_log2)
        grow_operands(f, v);
    use_link(f, inst->operands + inst->operand_count++, v, added);
}

void operand_remove(Func *f, Value v, uint32_t index)
{
    Inst *inst = inst_at(f, v);
    uint32_t last = inst->operand_count - 1;
    operand_set(f, v, index, operand(f, v, last));
    use_unlink(f, inst->operands + last);
    inst->operand_count = last;
}

void value_replace_uses(Func *f, Value v, Value with)
{
    if (v == with)
        return;
    EACH_USE (use, f, v)
        use_link(f, use, use_user(f, use), with);
    inst_at(f, v)->first_use = NO_USE;
}

void inst_replace(Func *f, Value v, Value with)
{
    value_replace_uses(f, v, with);
    inst_delete(f, v);
}

Block block_new(Func *f)
{
    f->cfg_version++;
    VEC_PUSH(&f->blocks, (BlockInfo){0});
    return f->blocks.count - 1;
}
