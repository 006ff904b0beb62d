/* Stack protectors. A secret word, the guard, is stored above the function's arrays on entry and
 * compared before each return, so that an overrun is noticed before the return address is used. */
#include "optimizer/backend/requests.h"

#include "optimizer/ir/builder.h"
#include "optimizer/ir/cfg.h"
#include "optimizer/ir/inst.h"

static uint64_t longest_array(const Module *m, Type t, bool bytes_only)
{
    if (!type_is_aggregate(m, t))
        return 0;
    const TypeInfo *info = type_info(m, t);
    if (type_kind(m, t) == KIND_ARRAY)
        return !bytes_only || info->element == TYPE_I8 ? MAX(type_size(m, t), 1)
                                                       : longest_array(m, info->element, true);
    uint64_t longest = 0;
    for (uint64_t i = 0; i < info->count; i++) {
        uint64_t size = longest_array(m, info->members[i], bytes_only);
        longest = MAX(longest, size);
    }
    return longest;
}

uint64_t alloca_array_size(const Func *f, Value v, bool bytes_only)
{
    uint64_t size;
    if (!alloca_is_static(f, v) || !alloca_size(f, v, &size))
        return UINT64_MAX;
    return const_unsigned(f, operand(f, v, 0)) != 1
               ? size
               : longest_array(f->module, inst_at(f, v)->aux, bytes_only);
}

/* By anything but loads and stores at fixed places. */
static bool address_is_taken(const Func *f, Value pointer, uint32_t depth)
{
    enum { MOST_STEPS = 8 };
    EACH_USE (use, f, pointer) {
        Value user = use_user(f, use);
        Op op = value_op(f, user);
        int64_t offset;
        bool is_access = op == OP_LOAD || (op == OP_STORE && use_index(f, use) == 0) ||
                         op == OP_LIFETIME_START || op == OP_LIFETIME_END;
        if (!is_access && (op != OP_GEP || !gep_constant_offset(f, user, &offset) ||
                           depth == MOST_STEPS || address_is_taken(f, user, depth + 1)))
            return true;
    }
    return false;
}

static bool needs_protector(const Func *f, const Requests *requests)
{
    bool strong = requests->protector == PROTECT_STRONG;
    for (Value v = 1; v < f->insts.count; v++)
        if (value_op(f, v) == OP_ALLOCA &&
            (strong ? alloca_array_size(f, v, false) || address_is_taken(f, v, 0)
                    : alloca_array_size(f, v, true) >= MAX(requests->least_buffer, 1)))
            return true;
    return requests->protector == PROTECT_ALL;
}

static Value load_afresh(Builder *b, Value address)
{
    Value load = build_load(b, TYPE_I64, address, sizeof(uint64_t));
    inst_at(b->f, load)->flags = FLAG_VOLATILE;
    return load;
}

/* It is fetched for each use, since a spilled copy could be overrun too. */
static Value build_guard(Builder *b, const Requests *requests)
{
    static const char name[] = "__stack_chk_guard";
    Module *m = b->f->module;
    if (!requests->global_guard)
        return build(b, OP_STACK_GUARD, TYPE_I64, NULL, 0);
    SymbolId id = module_find(m, name);
    return load_afresh(
        b, const_symbol(b->f, id ? id : module_add(m, name, SYMBOL_VARIABLE, TYPE_I64)));
}

static Block build_failure(Func *f)
{
    Type signature = type_function(f->module, TYPE_VOID, NULL, 0, false);
    Builder b = builder_at_end(f, block_new(f));
    build_call(&b, signature,
               const_symbol(f, module_declare(f->module, "__stack_chk_fail", signature)), NULL, 0);
    build_unreachable(&b);
    return b.block;
}

static void check_before(Func *f, Value ret, Value slot, Block failure, const Requests *requests)
{
    Value first = value_op(f, inst_at(f, ret)->prev) == OP_JOIN ? inst_at(f, ret)->prev : ret;
    Builder b = builder_before(f, first);
    Block rest = block_split(f, first);
    b.before = NO_VALUE;
    Value guard = build_guard(&b, requests);
    build_branch(&b, build_compare(&b, PRED_NE, guard, load_afresh(&b, slot)), failure, rest);
}

Value protect_stack(Func *f, const Requests *requests)
{
    if (!requests->protector || !needs_protector(f, requests))
        return NO_VALUE;
    Value first = block_at(f, ENTRY_BLOCK)->first;
    while (value_op(f, first) == OP_PART || value_op(f, first) == OP_RESULT_ADDRESS)
        first = inst_at(f, first)->next;
    Builder entry = {f, ENTRY_BLOCK, first};
    Value slot = build_alloca(&entry, TYPE_I64, sizeof(uint64_t));
    Value store = build_store(&entry, slot, build_guard(&entry, requests), sizeof(uint64_t));
    inst_at(f, store)->flags = FLAG_VOLATILE;
    Block failure = NO_BLOCK;
    for (Value v = 1, limit = f->insts.count; v < limit; v++) {
        if (value_op(f, v) != OP_RET)
            continue;
        failure = failure ? failure : build_failure(f);
        check_before(f, v, slot, failure, requests);
    }
    return slot;
}
