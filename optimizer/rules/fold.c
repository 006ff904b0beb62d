/* Folds an operation on constants. A vector is folded lane by lane, and an undef operand is taken
 * to be zero, which is one of the values that it allows. Integers wider than 128 bits are rare
 * and stay unfolded. */
#include "optimizer/rules/fold.h"

#include "optimizer/analysis/arithmetic.h"
#include "optimizer/rules/fold_float.h"

enum {
    MAX_FOLDED_OPERANDS = 8,
    MAX_FOLDED_MEMBERS = 64, /* a larger constant costs more to make than folding saves */
};

static bool is_narrow(Type type)
{
    return scalar_bits(type) <= MAX_FOLDED_BITS;
}

static Value computed_value(Func *f, Type type, Computed computed, Uint128 bits)
{
    if (computed == COMPUTED_UNDEFINED)
        return NO_VALUE;
    return computed == COMPUTED_POISON ? const_poison(f, type) : arith_constant(f, type, bits);
}

static bool symbol_is_never_null(const Symbol *symbol)
{
    return symbol->linkage != LINKAGE_EXTERN_WEAK && symbol->kind != SYMBOL_ALIAS;
}

/* The linker may merge or alias other symbols, and an empty one shares its neighbour's address. */
bool symbol_has_own_address(const Module *m, SymbolId id)
{
    const Symbol *symbol = module_symbol(m, id);
    if (symbol_is_interposable(symbol) || (symbol->flags & SYMBOL_UNNAMED_ADDR))
        return false;
    if (symbol->kind == SYMBOL_FUNCTION)
        return symbol->body != NULL;
    return symbol->kind == SYMBOL_VARIABLE && symbol->data && type_size(m, symbol->type) != 0;
}

/* At least one of the two is a symbol, and the other is one too or null. */
static Value compare_symbols(Func *f, Predicate predicate, Value x, Value y)
{
    if (x == y)
        return const_bits(f, TYPE_I1, arith_compare(predicate, 1, 0, 0));
    if (predicate != PRED_EQ && predicate != PRED_NE)
        return NO_VALUE;
    Value symbol = value_op(f, x) == OP_SYMBOL ? x : y;
    Value other = symbol == x ? y : x;
    SymbolId id = inst_at(f, symbol)->aux;
    bool differ = value_op(f, other) == OP_SYMBOL
                      ? symbol_has_own_address(f->module, id) &&
                            symbol_has_own_address(f->module, inst_at(f, other)->aux)
                      : symbol_is_never_null(module_symbol(f->module, id));
    return differ ? const_bits(f, TYPE_I1, predicate == PRED_NE) : NO_VALUE;
}

static Value fold_cast(Func *f, FoldOperation operation, Value x)
{
    Uint128 bits = arith_read(f, x);
    Type type = operation.type;
    switch (operation.op) {
    case OP_TRUNC:
    case OP_ZEXT:
    case OP_SEXT: {
        Computed computed =
            arith_resize(operation.op, operation.flags, scalar_bits(value_type(f, x)),
                         scalar_bits(type), bits, &bits);
        return computed_value(f, type, computed, bits);
    }
    case OP_PTRTOINT:
    case OP_INTTOPTR: return bits == 0 ? const_zero(f, type) : NO_VALUE;
    case OP_BITCAST: return arith_constant(f, type, bits);
    default: return fold_float(f, operation, &x, 1);
    }
}

/* On OP_CONST operands. */
static Value fold_numbers(Func *f, FoldOperation operation, const Value *operands, uint32_t count)
{
    Uint128 in[3] = {0}, bits = 0;
    for (uint32_t i = 0; i < count; i++)
        in[i] = arith_read(f, operands[i]);
    uint32_t width = scalar_bits(value_type(f, operands[0]));
    switch (op_shape(operation.op)) {
    case SHAPE_INT_UNARY:
    case SHAPE_INT_BINARY:
    case SHAPE_INT_TERNARY: {
        Computed computed = arith_compute(operation.op, operation.flags, width, in, &bits);
        return computed_value(f, operation.type, computed, bits);
    }
    case SHAPE_ICMP:
        return const_bits(f, TYPE_I1, arith_compare(operation.predicate, width, in[0], in[1]));
    case SHAPE_THREE_WAY: {
        bool less =
            arith_compare(operation.op == OP_SCMP ? PRED_SLT : PRED_ULT, width, in[0], in[1]);
        return const_int(f, operation.type, less ? -1 : in[0] != in[1]);
    }
    case SHAPE_CAST: return fold_cast(f, operation, operands[0]);
    default: return fold_float(f, operation, operands, count);
    }
}

static Value choose(Func *f, Type type, const Value *operands)
{
    if (value_op(f, operands[0]) == OP_POISON)
        return const_poison(f, type);
    return value_op(f, operands[0]) == OP_CONST && const_unsigned(f, operands[0]) ? operands[1]
                                                                                  : operands[2];
}

static Value fold_scalar(Func *f, FoldOperation operation, const Value *operands, uint32_t count)
{
    if (operation.op == OP_SELECT)
        return choose(f, operation.type, operands);
    Value in[3] = {0};
    bool has_symbol = false;
    for (uint32_t i = 0; i < count; i++) {
        Op op = value_op(f, operands[i]);
        Type type = value_type(f, operands[i]);
        if (op == OP_POISON)
            return i == 1 && op_has(operation.op, TRAIT_MAY_TRAP) ? NO_VALUE
                                                                  : const_poison(f, operation.type);
        if (!is_narrow(type) || !is_narrow(operation.type))
            return NO_VALUE;
        has_symbol |= op == OP_SYMBOL;
        in[i] = op == OP_UNDEF ? const_zero(f, type) : operands[i];
    }
    if (!has_symbol)
        return fold_numbers(f, operation, in, count);
    return operation.op == OP_ICMP ? compare_symbols(f, operation.predicate, in[0], in[1])
                                   : NO_VALUE;
}

/* Fills `members` from a vector, array or struct, and returns how many; 0 if there are too many. */
static uint32_t unpack(Func *f, Value v, Value *members)
{
    uint64_t count = type_info(f->module, value_type(f, v))->count;
    if (count > MAX_FOLDED_MEMBERS)
        return 0;
    for (uint32_t i = 0; i < count; i++)
        members[i] = const_member(f, v, i);
    return (uint32_t)count;
}

static Value fold_lanes(Func *f, FoldOperation operation, const Value *operands, uint32_t count)
{
    Type type = operation.type;
    if (type_is_scalar(type))
        return fold_scalar(f, operation, operands, count);
    uint32_t lanes = type_lanes(f->module, type);
    if (lanes > MAX_FOLDED_MEMBERS)
        return NO_VALUE;
    Value results[MAX_FOLDED_MEMBERS];
    operation.type = type_scalar(f->module, type);
    for (uint32_t lane = 0; lane < lanes; lane++) {
        Value in[3] = {0};
        for (uint32_t i = 0; i < count; i++)
            in[i] = type_is_scalar(value_type(f, operands[i])) ? operands[i]
                                                               : const_member(f, operands[i], lane);
        results[lane] = fold_scalar(f, operation, in, count);
        if (!results[lane])
            return NO_VALUE;
    }
    return const_aggregate(f, type, results);
}

static Value fold_overflow(Func *f, FoldOperation operation, const Value *operands)
{
    Type type = value_type(f, operands[0]);
    if (!type_is_scalar(type))
        return NO_VALUE;
    FoldOperation plain = {overflow_arithmetic(operation.op), type};
    Value wrapped = fold_scalar(f, plain, operands, 2);
    if (!wrapped)
        return NO_VALUE;
    if (value_op(f, wrapped) == OP_POISON)
        return const_poison(f, operation.type);
    plain.flags = overflow_flag(operation.op);
    bool overflows = fold_scalar(f, plain, operands, 2) != wrapped;
    Value fields[] = {wrapped, const_bits(f, TYPE_I1, overflows)};
    return const_aggregate(f, operation.type, fields);
}

static Value fold_freeze(Func *f, Value v)
{
    Op op = value_op(f, v);
    if (op == OP_UNDEF || op == OP_POISON)
        return const_zero(f, value_type(f, v));
    if (op != OP_AGGREGATE)
        return v;
    Value members[MAX_FOLDED_MEMBERS];
    uint32_t count = unpack(f, v, members);
    for (uint32_t i = 0; i < count; i++)
        if (!(members[i] = fold_freeze(f, members[i])))
            return NO_VALUE;
    return count ? const_aggregate(f, value_type(f, v), members) : NO_VALUE;
}

static Value fold_bitcast(Func *f, FoldOperation operation, Value v)
{
    Type from = value_type(f, v);
    if (from == operation.type)
        return v;
    if (value_op(f, v) == OP_POISON)
        return const_poison(f, operation.type);
    if (value_op(f, v) == OP_UNDEF)
        return const_undef(f, operation.type);
    if (const_is_zero(f, v))
        return const_zero(f, operation.type);
    bool same_lanes = type_is_scalar(from) == type_is_scalar(operation.type) &&
                      type_lanes(f->module, from) == type_lanes(f->module, operation.type);
    return same_lanes ? fold_lanes(f, operation, &v, 1) : NO_VALUE;
}

static Value fold_lane_access(Func *f, Type type, const Value *operands, uint32_t count)
{
    Value index = operands[count - 1];
    if (!value_is_word_const(f, index))
        return NO_VALUE;
    uint64_t lane = const_unsigned(f, index);
    if (lane >= type_lanes(f->module, value_type(f, operands[0])))
        return const_poison(f, type);
    if (count == 2)
        return const_member(f, operands[0], (uint32_t)lane);
    Value members[MAX_FOLDED_MEMBERS];
    if (!unpack(f, operands[0], members))
        return NO_VALUE;
    members[lane] = operands[1];
    return const_aggregate(f, type, members);
}

static Value fold_shuffle(Func *f, Type type, const Value *operands)
{
    Value members[MAX_FOLDED_MEMBERS];
    uint32_t count = unpack(f, operands[2], members);
    uint32_t lanes = type_lanes(f->module, value_type(f, operands[0]));
    for (uint32_t i = 0; i < count; i++) {
        if (value_op(f, members[i]) != OP_CONST) {
            members[i] = const_poison(f, type_scalar(f->module, type));
            continue;
        }
        uint32_t lane = (uint32_t)const_unsigned(f, members[i]);
        members[i] = const_member(f, operands[lane >= lanes], lane % lanes);
    }
    return count ? const_aggregate(f, type, members) : NO_VALUE;
}

static Value fold_reduction(Func *f, FoldOperation operation, Value vector)
{
    Value members[MAX_FOLDED_MEMBERS];
    uint32_t count = unpack(f, vector, members);
    Value total = count ? members[0] : NO_VALUE;
    operation.op = reduction_step(operation.op);
    for (uint32_t i = 1; i < count && total; i++)
        total = fold_scalar(f, operation, (Value[]){total, members[i]}, 2);
    return total;
}

static Value extract_field(Func *f, Value v, const Value *path, uint32_t length)
{
    for (uint32_t i = 0; i < length; i++)
        v = const_member(f, v, (uint32_t)const_unsigned(f, path[i]));
    return v;
}

static Value insert_field(Func *f, Value v, Value field, const Value *path, uint32_t length)
{
    if (length == 0)
        return field;
    Value members[MAX_FOLDED_MEMBERS];
    if (!unpack(f, v, members))
        return NO_VALUE;
    Value *member = &members[const_unsigned(f, path[0])];
    *member = insert_field(f, *member, field, path + 1, length - 1);
    return *member ? const_aggregate(f, value_type(f, v), members) : NO_VALUE;
}

static Value fold_address(Func *f, Type type, const Value *operands, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (value_op(f, operands[i]) == OP_POISON)
            return const_poison(f, type);
    for (uint32_t i = 1; i < count; i++)
        if (!const_is_zero(f, operands[i]))
            return NO_VALUE;
    return value_type(f, operands[0]) == type ? operands[0] : NO_VALUE;
}

Value fold_operation(Func *f, FoldOperation operation, const Value *operands, uint32_t count)
{
    Type type = operation.type;
    switch (op_shape(operation.op)) {
    case SHAPE_SELECT:
        if (value_type(f, operands[0]) == TYPE_I1)
            return choose(f, type, operands);
        return fold_lanes(f, operation, operands, count);
    case SHAPE_CAST:
        if (operation.op == OP_BITCAST)
            return fold_bitcast(f, operation, operands[0]);
        return fold_lanes(f, operation, operands, count);
    case SHAPE_INT_UNARY:
    case SHAPE_INT_BINARY:
    case SHAPE_INT_TERNARY:
    case SHAPE_THREE_WAY:
    case SHAPE_FLOAT_UNARY:
    case SHAPE_FLOAT_BINARY:
    case SHAPE_FLOAT_TERNARY:
    case SHAPE_FLOAT_CLASS:
    case SHAPE_ICMP:
    case SHAPE_FCMP: return fold_lanes(f, operation, operands, count);
    case SHAPE_OVERFLOW: return fold_overflow(f, operation, operands);
    case SHAPE_IDENTITY: return operation.op == OP_FREEZE ? fold_freeze(f, operands[0]) : NO_VALUE;
    case SHAPE_EXPECT: return operands[0];
    case SHAPE_EXTRACT_LANE:
    case SHAPE_INSERT_LANE: return fold_lane_access(f, type, operands, count);
    case SHAPE_SHUFFLE: return fold_shuffle(f, type, operands);
    case SHAPE_INT_REDUCE: return fold_reduction(f, operation, operands[0]);
    case SHAPE_EXTRACT_FIELD: return extract_field(f, operands[0], operands + 1, count - 1);
    case SHAPE_INSERT_FIELD:
        return insert_field(f, operands[0], operands[1], operands + 2, count - 2);
    case SHAPE_GEP: return fold_address(f, type, operands, count);
    default: return NO_VALUE;
    }
}

Value fold_inst(Func *f, Value v, const Value *operands)
{
    uint32_t count = operand_count(f, v);
    if (count == 0 || count > MAX_FOLDED_OPERANDS)
        return NO_VALUE;
    Value constants[MAX_FOLDED_OPERANDS];
    for (uint32_t i = 0; i < count; i++) {
        constants[i] = operands ? operands[i] : operand(f, v, i);
        if (!value_is_constant(f, constants[i]))
            return NO_VALUE;
    }
    return fold_operation(f, inst_operation(f, v), constants, count);
}
