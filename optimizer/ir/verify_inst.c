/* The typing rule of each shape. */
#include "optimizer/ir/atomic.h"
#include "optimizer/ir/bundle.h"
#include "optimizer/ir/exceptions.h"
#include "optimizer/ir/inst.h"
#include "optimizer/ir/masked.h"
#include "optimizer/ir/simd.h"
#include "optimizer/ir/verify.h"

enum { ANY_COUNT = -1 };

/* One instruction, with the types of its result and first operands. */
typedef struct Typing {
    const Func *f;
    const Module *m;
    Value v;
    const Inst *inst;
    Type result;
    Type in[3];
} Typing;

static bool is_ints(const Typing *t, Type type)
{
    return type_is_int(type) || type_is_int(type_scalar(t->m, type));
}

static bool is_floats(const Typing *t, Type type)
{
    return type_is_float(type_scalar(t->m, type));
}

static bool is_pointers(const Typing *t, Type type)
{
    return type_is_pointer(type_scalar(t->m, type));
}

static bool same_lanes(const Typing *t, Type a, Type b)
{
    return type_is_vector(t->m, a) == type_is_vector(t->m, b) &&
           type_lanes(t->m, a) == type_lanes(t->m, b);
}

static bool is_mask_of(const Typing *t, Type mask, Type type)
{
    return type_scalar(t->m, mask) == TYPE_I1 && same_lanes(t, mask, type);
}

static bool is_lane_of(const Typing *t, Type element, Type vector)
{
    return type_is_vector(t->m, vector) && type_scalar(t->m, vector) == element;
}

static bool all_have_result_type(const Typing *t)
{
    for (uint32_t i = 0; i < t->inst->operand_count; i++)
        if (value_type(t->f, operand(t->f, t->v, i)) != t->result)
            return false;
    return true;
}

/* The second field, if the result is a struct of the first operand's type and one more. */
static Type second_field(const Typing *t)
{
    if (type_kind(t->m, t->result) != KIND_STRUCT)
        return TYPE_VOID;
    const TypeInfo *pair = type_info(t->m, t->result);
    return pair->count == 2 && pair->members[0] == t->in[0] ? pair->members[1] : TYPE_VOID;
}

static bool float_widens(Type from, Type to)
{
    return type_is_float(from) && type_is_float(to) && scalar_bits(from) < scalar_bits(to);
}

static bool cast_is_valid(const Typing *t)
{
    Type from = type_scalar(t->m, t->in[0]);
    Type to = type_scalar(t->m, t->result);
    if (!type_is_scalar(from) || !type_is_scalar(to))
        return false;
    if (t->inst->op == OP_BITCAST)
        return (from == to || (!type_is_pointer(from) && !type_is_pointer(to))) &&
               type_bits(t->m, t->in[0]) == type_bits(t->m, t->result);
    if (!same_lanes(t, t->in[0], t->result))
        return false;
    switch (t->inst->op) {
    case OP_TRUNC: return type_is_int(from) && to < from;
    case OP_ZEXT:
    case OP_SEXT: return type_is_int(to) && from < to;
    case OP_FPTRUNC: return float_widens(to, from);
    case OP_FPEXT: return float_widens(from, to);
    case OP_UITOFP:
    case OP_SITOFP: return type_is_int(from) && type_is_float(to);
    case OP_PTRTOINT: return type_is_pointer(from) && type_is_int(to);
    case OP_ADDRSPACECAST: return type_is_pointer(from) && type_is_pointer(to) && from != to;
    case OP_INTTOPTR: return type_is_int(from) && type_is_pointer(to);
    default: return type_is_float(from) && type_is_int(to);
    }
}

static bool shuffle_is_valid(const Typing *t)
{
    Value mask = operand(t->f, t->v, 2);
    if (!is_lane_of(t, type_scalar(t->m, t->result), t->in[0]) || t->in[0] != t->in[1] ||
        !is_lane_of(t, TYPE_I32, t->in[2]) || !same_lanes(t, t->in[2], t->result) ||
        !value_is_constant(t->f, mask))
        return false;
    for (uint32_t i = 0; i < operand_count(t->f, mask); i++) {
        Value lane = operand(t->f, mask, i);
        if (value_op(t->f, lane) == OP_CONST &&
            const_unsigned(t->f, lane) >= 2 * type_lanes(t->m, t->in[0]))
            return false;
    }
    return true;
}

/* TYPE_VOID unless `index` is an i32 constant that names a member. */
static Type member_at(const Typing *t, Type aggregate, Value index)
{
    if (!type_is_aggregate(t->m, aggregate) || value_op(t->f, index) != OP_CONST ||
        value_type(t->f, index) != TYPE_I32 ||
        const_unsigned(t->f, index) >= type_info(t->m, aggregate)->count)
        return TYPE_VOID;
    return type_member(t->m, aggregate, const_unsigned(t->f, index));
}

static bool field_has_type(const Typing *t, uint32_t first_index, Type expected)
{
    Type field = t->in[0];
    for (uint32_t i = first_index; i < t->inst->operand_count; i++)
        field = member_at(t, field, operand(t->f, t->v, i));
    return t->inst->operand_count > first_index && field != TYPE_VOID && field == expected;
}

static bool gep_is_valid(const Typing *t)
{
    Type element = t->inst->aux;
    if (!is_pointers(t, t->in[0]) || !is_pointers(t, t->result) || !type_is_sized(t->m, element))
        return false;
    bool any_vector = false;
    for (uint32_t i = 0; i < t->inst->operand_count; i++) {
        Value index = operand(t->f, t->v, i);
        Type type = value_type(t->f, index);
        any_vector |= !type_is_scalar(type);
        if ((i > 0 && !is_ints(t, type)) ||
            (!type_is_scalar(type) && !same_lanes(t, type, t->result)))
            return false;
        if (i < 2)
            continue;
        TypeKind kind = type_kind(t->m, element);
        element = kind == KIND_ARRAY || kind == KIND_VECTOR
                      ? type_info(t->m, element)->element
                      : member_at(t, element, const_splat_element(t->f, index));
        if (element == TYPE_VOID)
            return false;
    }
    return any_vector != type_is_scalar(t->result) &&
           type_scalar(t->m, t->in[0]) == type_scalar(t->m, t->result);
}

static bool call_is_valid(const Typing *t)
{
    if (t->in[0] != TYPE_PTR || type_kind(t->m, t->inst->aux) != KIND_FUNCTION)
        return false;
    const TypeInfo *callee = type_info(t->m, t->inst->aux);
    uint32_t count = t->inst->operand_count - 1;
    if (callee->element != t->result || count < callee->count ||
        (count > callee->count && !callee->variadic))
        return false;
    for (uint32_t i = 0; i < callee->count; i++)
        if (value_type(t->f, operand(t->f, t->v, i + 1)) != callee->members[i])
            return false;
    return true;
}

static bool cases_are_constants(const Typing *t)
{
    for (uint32_t i = 1; i < t->inst->operand_count; i++) {
        Value constant = operand(t->f, t->v, i);
        if (value_op(t->f, constant) != OP_CONST || value_type(t->f, constant) != t->in[0])
            return false;
    }
    return true;
}

static bool landing_pad_is_valid(const Typing *t)
{
    for (uint32_t i = 0; i < t->inst->operand_count; i++)
        if (!clause_is_valid(t->f, operand(t->f, t->v, i)))
            return false;
    return t->result != TYPE_VOID && (t->inst->aux || t->inst->operand_count);
}

static bool pointer_operand_is_valid(const Typing *t)
{
    Op object = value_op(t->f, operand(t->f, t->v, 0));
    bool is_marker = t->inst->op == OP_LIFETIME_START || t->inst->op == OP_LIFETIME_END;
    return type_is_pointer(t->in[0]) && (!is_marker || object == OP_ALLOCA || object == OP_POISON);
}

/* A pointer, and three constants that say what is wanted. */
static bool has_pointer_and_settings(const Typing *t, Type setting)
{
    for (uint32_t i = 1; i < t->inst->operand_count; i++)
        if (value_op(t->f, operand(t->f, t->v, i)) != OP_CONST ||
            value_type(t->f, operand(t->f, t->v, i)) != setting)
            return false;
    return t->inst->operand_count == 4 && type_is_pointer(t->in[0]);
}

static bool masked_is_valid(const Typing *t)
{
    Type address = t->in[MASKED_ADDRESS], data = t->in[MASKED_DATA];
    return type_is_vector(t->m, data) && scalar_bits(type_scalar(t->m, data)) % 8 == 0 &&
           is_mask_of(t, t->in[MASKED_MASK], data) && is_pointers(t, address) &&
           (masked_is_scattered(t->inst->op) ? same_lanes(t, address, data)
                                             : type_is_scalar(address)) &&
           t->result == (masked_stores(t->inst->op) ? TYPE_VOID : data);
}

static bool permutation_is_valid(const Typing *t)
{
    uint32_t count = t->inst->operand_count;
    bool inserts = t->inst->op == OP_VECTOR_INSERT;
    if (t->inst->op == OP_VECTOR_REVERSE)
        return count == 1 && type_is_vector(t->m, t->result) && t->in[0] == t->result;
    Type part = inserts ? t->in[1] : t->result;
    if (count != 2U + inserts || t->in[count - 1] != TYPE_I64 ||
        (inserts && t->in[0] != t->result) || !type_is_vector(t->m, part) ||
        !is_lane_of(t, type_scalar(t->m, part), t->in[0]) ||
        value_op(t->f, operand(t->f, t->v, count - 1)) != OP_CONST)
        return false;
    uint64_t start = const_unsigned(t->f, operand(t->f, t->v, count - 1));
    uint32_t lanes = type_lanes(t->m, part);
    return start % lanes == 0 && start / lanes < type_lanes(t->m, t->in[0]) / lanes;
}

static bool marker_is_valid(const Typing *t)
{
    uint32_t count = t->inst->operand_count, size = t->inst->op == OP_INVARIANT_END;
    if (t->inst->op == OP_SIDE_EFFECT)
        return !count && t->result == TYPE_VOID;
    return count == size + 2 &&
           (size ? type_is_pointer(t->in[0]) && t->result == TYPE_VOID
                 : type_is_pointer(t->result)) &&
           t->in[size] == TYPE_I64 && value_op(t->f, operand(t->f, t->v, size)) == OP_CONST &&
           type_is_pointer(t->in[size + 1]);
}

static bool types_are_valid(const Typing *t)
{
    const Type *in = t->in;
    Type result = t->result;
    switch (op_shape(t->inst->op)) {
    case SHAPE_INT_UNARY:
        if (t->inst->op == OP_BSWAP && type_scalar(t->m, result) % 16)
            return false;
        /* fall through */
    case SHAPE_EXPECT:
    case SHAPE_INT_BINARY:
    case SHAPE_INT_TERNARY: return is_ints(t, result) && all_have_result_type(t);
    case SHAPE_FLOAT_UNARY:
    case SHAPE_FLOAT_BINARY:
    case SHAPE_FLOAT_TERNARY: return is_floats(t, result) && all_have_result_type(t);
    case SHAPE_THREE_WAY:
        return is_ints(t, in[0]) && in[0] == in[1] && is_ints(t, result) &&
               same_lanes(t, result, in[0]) && type_scalar(t->m, result) != TYPE_I1;
    case SHAPE_OVERFLOW:
        return is_ints(t, in[0]) && in[0] == in[1] && is_mask_of(t, second_field(t), in[0]);
    case SHAPE_FLOAT_SCALE:
        return is_floats(t, result) && in[0] == result &&
               (t->inst->op == OP_POWI ? type_is_int(in[1])
                                       : is_ints(t, in[1]) && same_lanes(t, in[1], result));
    case SHAPE_FLOAT_SPLIT:
        return is_floats(t, in[0]) && same_lanes(t, second_field(t), in[0]) &&
               (t->inst->op == OP_FREXP ? is_ints(t, second_field(t)) : second_field(t) == in[0]);
    case SHAPE_FLOAT_CLASS: return is_floats(t, in[0]) && is_mask_of(t, result, in[0]);
    case SHAPE_ICMP:
        return (is_ints(t, in[0]) || is_pointers(t, in[0])) && in[0] == in[1] &&
               is_mask_of(t, result, in[0]) && predicate_is_integer(t->inst->predicate);
    case SHAPE_FCMP:
        return is_floats(t, in[0]) && in[0] == in[1] && is_mask_of(t, result, in[0]) &&
               t->inst->predicate < PRED_COUNT && !predicate_is_integer(t->inst->predicate);
    case SHAPE_SELECT:
        return in[1] == result && in[2] == result &&
               (in[0] == TYPE_I1 || is_mask_of(t, in[0], result));
    case SHAPE_IDENTITY:
        return in[0] == result && (t->inst->op == OP_FREEZE || type_is_pointer(result));
    case SHAPE_PHI: return result != TYPE_VOID && all_have_result_type(t);
    case SHAPE_CAST: return cast_is_valid(t);
    case SHAPE_EXTRACT_LANE: return is_lane_of(t, result, in[0]) && type_is_int(in[1]);
    case SHAPE_INSERT_LANE:
        return in[0] == result && is_lane_of(t, in[1], result) && type_is_int(in[2]);
    case SHAPE_SHUFFLE: return shuffle_is_valid(t);
    case SHAPE_INT_REDUCE: return type_is_int(result) && is_lane_of(t, result, in[0]);
    case SHAPE_FLOAT_REDUCE: return type_is_float(result) && is_lane_of(t, result, in[0]);
    case SHAPE_FLOAT_FOLD:
        return type_is_float(result) && in[0] == result && is_lane_of(t, result, in[1]);
    case SHAPE_EXTRACT_FIELD: return field_has_type(t, 1, result);
    case SHAPE_INSERT_FIELD: return in[0] == result && field_has_type(t, 2, in[1]);
    case SHAPE_ALLOCA:
        return type_is_pointer(result) && type_is_int(in[0]) && type_is_sized(t->m, t->inst->aux);
    case SHAPE_GEP: return gep_is_valid(t);
    case SHAPE_PTRMASK:
        return is_pointers(t, result) && in[0] == result &&
               type_scalar(t->m, in[1]) == type_int(pointer_layout(t->m, result).index_bits) &&
               same_lanes(t, in[1], result);
    case SHAPE_LOAD: return type_is_pointer(in[0]) && type_is_sized(t->m, result);
    case SHAPE_STORE: return type_is_pointer(in[0]);
    case SHAPE_MASKED: return masked_is_valid(t);
    case SHAPE_PERMUTE: return permutation_is_valid(t);
    case SHAPE_MARKER: return marker_is_valid(t);
    case SHAPE_SIMD: return simd_is_valid(t->f, t->v);
    case SHAPE_FRAME:
        return type_is_pointer(result) && in[0] == TYPE_I32 &&
               value_op(t->f, operand(t->f, t->v, 0)) == OP_CONST;
    case SHAPE_ATOMIC: return atomic_is_valid(t->f, t->v);
    case SHAPE_LOAD_RELATIVE:
        return type_is_pointer(in[0]) && type_is_int(in[1]) && type_is_pointer(result);
    case SHAPE_MEMORY_COPY:
        return type_is_pointer(in[0]) && type_is_pointer(in[1]) && type_is_int(in[2]);
    case SHAPE_MEMORY_SET: return type_is_pointer(in[0]) && in[1] == TYPE_I8 && type_is_int(in[2]);
    case SHAPE_ON_POINTER: return pointer_operand_is_valid(t);
    case SHAPE_ON_TWO_POINTERS: return type_is_pointer(in[0]) && type_is_pointer(in[1]);
    case SHAPE_PREFETCH: return result == TYPE_VOID && has_pointer_and_settings(t, TYPE_I32);
    case SHAPE_QUERY:
        return t->inst->op == OP_IS_CONSTANT
                   ? result == TYPE_I1 && t->inst->operand_count == 1
                   : type_is_int(result) && has_pointer_and_settings(t, TYPE_I1);
    case SHAPE_STACKSAVE: return type_is_pointer(result);
    case SHAPE_CALL: return call_is_valid(t);
    case SHAPE_ASSUME_BUNDLE: return result == TYPE_VOID && bundle_is_valid(t->f, t->v);
    case SHAPE_SCOPE_DECL:
        return result == TYPE_VOID &&
               attrs_node(attrs_get(t->m, t->inst->attrs), METADATA_ALIAS_SCOPE);
    case SHAPE_LANDINGPAD: return landing_pad_is_valid(t);
    case SHAPE_TYPEID: return type_is_pointer(in[0]) && result == TYPE_I32;
    case SHAPE_INVOKE:
    case SHAPE_RESUME: return true;
    case SHAPE_ASSUME:
    case SHAPE_GUARD:
    case SHAPE_BRANCH: return in[0] == TYPE_I1;
    case SHAPE_SWITCH: return type_is_int(in[0]) && cases_are_constants(t);
    case SHAPE_RET: return t->inst->operand_count <= 1 && in[0] == func_result_type(t->f);
    case SHAPE_TRAP:
    case SHAPE_JUMP:
    case SHAPE_DEOPTIMIZE:
    case SHAPE_UNREACHABLE:
    case SHAPE_LOWERED: return true;
    case SHAPE_LEAF: break;
    }
    return false;
}

static int operands_of(Shape shape)
{
    switch (shape) {
    case SHAPE_STACKSAVE:
    case SHAPE_TRAP:
    case SHAPE_JUMP:
    case SHAPE_SCOPE_DECL:
    case SHAPE_INVOKE:
    case SHAPE_UNREACHABLE: return 0;
    case SHAPE_INT_UNARY:
    case SHAPE_FLOAT_UNARY:
    case SHAPE_FLOAT_SPLIT:
    case SHAPE_FLOAT_CLASS:
    case SHAPE_IDENTITY:
    case SHAPE_CAST:
    case SHAPE_INT_REDUCE:
    case SHAPE_FLOAT_REDUCE:
    case SHAPE_ALLOCA:
    case SHAPE_FRAME:
    case SHAPE_LOAD:
    case SHAPE_ON_POINTER:
    case SHAPE_ASSUME:
    case SHAPE_TYPEID:
    case SHAPE_RESUME:
    case SHAPE_BRANCH: return 1;
    case SHAPE_INT_BINARY:
    case SHAPE_THREE_WAY:
    case SHAPE_OVERFLOW:
    case SHAPE_FLOAT_BINARY:
    case SHAPE_FLOAT_SCALE:
    case SHAPE_ICMP:
    case SHAPE_FCMP:
    case SHAPE_EXTRACT_LANE:
    case SHAPE_FLOAT_FOLD:
    case SHAPE_PTRMASK:
    case SHAPE_STORE:
    case SHAPE_LOAD_RELATIVE:
    case SHAPE_ON_TWO_POINTERS:
    case SHAPE_EXPECT: return 2;
    case SHAPE_INT_TERNARY:
    case SHAPE_FLOAT_TERNARY:
    case SHAPE_SELECT:
    case SHAPE_INSERT_LANE:
    case SHAPE_SHUFFLE:
    case SHAPE_MASKED:
    case SHAPE_MEMORY_COPY:
    case SHAPE_MEMORY_SET: return 3;
    default: return ANY_COUNT;
    }
}

static bool has_no_result(Op op)
{
    return op != OP_CALL && op != OP_INVARIANT_START && !op_is_atomic(op) &&
           op_shape(op) != SHAPE_LOWERED &&
           (op == OP_ASSUME || op_has(op, TRAIT_WRITES | TRAIT_MAY_LEAVE | TRAIT_TERMINATES));
}

/* LLVM allows fast-math flags on these three only when they give floats. */
static bool fast_math_applies(const Typing *t)
{
    if (t->inst->op != OP_SELECT && t->inst->op != OP_PHI && t->inst->op != OP_CALL)
        return true;
    Type type = t->result;
    while (type_is_aggregate(t->m, type) && type_info(t->m, type)->count)
        type = type_member(t->m, type, 0);
    return is_floats(t, type);
}

bool verify_inst(const Func *f, Value v, Diagnostic *error)
{
    const Inst *inst = inst_at(f, v);
    const OpInfo *info = &op_table[inst->op];
    Typing t = {f, f->module, v, inst, inst->type, {TYPE_VOID}};
    int wanted = operands_of(info->shape);
    if (wanted != ANY_COUNT && inst->operand_count != (uint32_t)wanted)
        return diagnose(error, inst->line, 0, "%s takes %d operands, not %u", info->text, wanted,
                        inst->operand_count);
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        Type type = value_type(f, operand(f, v, i));
        if (type == TYPE_VOID)
            return diagnose(error, inst->line, 0, "operand %u of %s is missing", i + 1, info->text);
        if (i < COUNT_OF(t.in))
            t.in[i] = type;
    }
    if (!types_are_valid(&t) || (has_no_result(inst->op) && inst->type != TYPE_VOID))
        return diagnose(error, inst->line, 0, "invalid operands or result type for %s", info->text);
    if (info->shape != SHAPE_LOWERED &&
        ((inst->flags & ~info->flags) || ((inst->flags & FLAG_FAST) && !fast_math_applies(&t))))
        return diagnose(error, inst->line, 0, "invalid flags for %s", info->text);
    return true;
}
