/* Decides whether an instruction can stay, and if not, which way it is lowered.
 *
 * Every step ends: it leads to a simpler form of type, to narrower lanes of work, or to
 * operations that come earlier in the order intrinsics > plain operations > required ones. */
#include "optimizer/backend/legalize/lowering.h"
#include "optimizer/ir/assembly.h"

static bool is_full_width(Type t)
{
    return t == TYPE_I32 || t == TYPE_I64;
}

static bool operands_are_legal(const Legalizer *z, Value v)
{
    for (uint32_t i = 0; i < operand_count(z->f, v); i++)
        if (!type_is_legal(z->m, type_of(z, operand(z->f, v, i))))
            return false;
    return true;
}

static bool types_are_legal(const Legalizer *z, Value v)
{
    Type t = type_of(z, v);
    return (t == TYPE_VOID || type_is_legal(z->m, t)) && operands_are_legal(z, v);
}

static bool target_selects(Legalizer *z, Value v)
{
    return z->target->selects(z->f, v, z->target->features);
}

static bool gep_is_legal(const Legalizer *z, Value v)
{
    for (uint32_t i = 0; i < operand_count(z->f, v); i++) {
        Type t = type_of(z, operand(z->f, v, i));
        if (t == TYPE_I1 || !type_is_scalar(t) || !type_is_legal(z->m, t))
            return false;
    }
    return true;
}

static bool names_a_lane(const Legalizer *z, Value v, uint32_t position)
{
    Value lane = operand(z->f, v, position);
    return value_is_word_const(z->f, lane) &&
           const_unsigned(z->f, lane) < type_lanes(z->m, type_of(z, operand(z->f, v, 0)));
}

bool legal_as_it_is(Legalizer *z, Value v)
{
    const Func *f = z->f;
    const Inst *inst = inst_at(f, v);
    Type t = inst->type;
    Type from = inst->operand_count ? value_type(f, operand(f, v, 0)) : TYPE_VOID;
    bool required = false;
    switch ((Op)inst->op) {
    case OP_JUMP:
    case OP_BRANCH:
    case OP_UNREACHABLE:
    case OP_TRAP:
    case OP_STACKSAVE:
    case OP_STACKRESTORE:
    case OP_VA_START:
    case OP_PREFETCH:
    case OP_PART:
    case OP_RESULT_ADDRESS:
    case OP_COMPARE_SWAP:
    case OP_INSTRUCTION:
    case OP_X87:
    case OP_UMULH:
    case OP_SMULH: return true;
    case OP_PHI:
    case OP_AND:
    case OP_OR:
    case OP_XOR: return type_is_legal(z->m, t);
    case OP_SELECT: return from == TYPE_I1 && type_is_legal(z->m, t);
    case OP_FREEZE: return type_is_legal(z->m, t) && !value_is_constant(f, operand(f, v, 0));
    case OP_LOAD: return t != TYPE_I1 && type_is_legal(z->m, t);
    case OP_STORE: return value_type(f, operand(f, v, 1)) != TYPE_I1 && operands_are_legal(z, v);
    case OP_GEP: return gep_is_legal(z, v);
    case OP_CALL: return types_are_legal(z, v) && !call_is_assembly(f, v);
    case OP_RET: return types_are_legal(z, v);
    case OP_FRAME_ADDRESS: return const_is_zero(f, operand(f, v, 0));
    case OP_ALLOCA: return from == TYPE_I64 || (from == TYPE_I32 && alloca_is_static(f, v));
    case OP_PTRTOINT: return t == TYPE_I64;
    case OP_INTTOPTR: return from == TYPE_I64;
    case OP_BITCAST:
        return t != from && type_is_scalar(t) == type_is_scalar(from) && types_are_legal(z, v);
    case OP_EXTRACTELEMENT: return types_are_legal(z, v) && names_a_lane(z, v, 1);
    case OP_INSERTELEMENT: return types_are_legal(z, v) && names_a_lane(z, v, 2);

    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
        if (is_full_width(t))
            return true;
        break;
    case OP_UDIV:
    case OP_SDIV:
    case OP_UREM:
    case OP_SREM:
        if (!type_is_scalar(t) ||
            (value_op(f, operand(f, v, 1)) == OP_CONST && !const_is_zero(f, operand(f, v, 1))))
            return false;
        required = is_full_width(t);
        break;
    case OP_ICMP:
        if (is_full_width(from) || from == TYPE_PTR)
            return true;
        break;
    case OP_SWITCH:
        return is_full_width(from) ||
               ((from == TYPE_I8 || from == TYPE_I16) && target_selects(z, v));
    case OP_TRUNC:
    case OP_ZEXT:
    case OP_SEXT: return types_are_legal(z, v);
    case OP_FADD:
    case OP_FSUB:
    case OP_FMUL:
    case OP_FDIV:
    case OP_FNEG:
    case OP_FABS:
    case OP_SQRT:
    case OP_FPEXT:
    case OP_FPTRUNC: required = type_is_native_float(t) && type_is_native_float(from); break;
    case OP_FCMP:
        return type_is_native_float(from) && inst->predicate != PRED_FALSE &&
               inst->predicate != PRED_TRUE;
    case OP_SITOFP: required = is_full_width(from) && type_is_native_float(t); break;
    case OP_FPTOSI: required = is_full_width(t) && type_is_native_float(from); break;

    case OP_SIMD:
    case OP_RETURN_ADDRESS:
    case OP_SHUFFLE:
    case OP_EXTRACTVALUE:
    case OP_INSERTVALUE:
    case OP_PTRMASK:
    case OP_THREAD_LOCAL:
    case OP_LOAD_RELATIVE:
    case OP_MEMCPY:
    case OP_MEMMOVE:
    case OP_MEMSET:
    case OP_OBJECT_SIZE:
    case OP_IS_CONSTANT:
    case OP_VA_END:
    case OP_VA_COPY:
    case OP_ASSUME:
    case OP_ASSUME_BUNDLE:
    case OP_SCOPE_DECL:
    case OP_GUARD:
    case OP_DEOPTIMIZE: return false;
    default:
        if (op_is_atomic(inst->op))
            return legal_atomic_as_it_is(z, v);
        if (op_shape(inst->op) == SHAPE_MASKED || op_shape(inst->op) == SHAPE_PERMUTE ||
            op_shape(inst->op) == SHAPE_MARKER)
            return false;
    }
    bool on_booleans = from == TYPE_I1 && inst->op != OP_EXPECT;
    return required || (!on_booleans && types_are_legal(z, v) && target_selects(z, v));
}

/* A wide selector becomes the number of its case. */
static void lower_switch(Legalizer *z, Value v)
{
    Func *f = z->f;
    Value selector = operand(f, v, 0);
    uint32_t bits = scalar_bits(type_of(z, selector));
    if (bits <= WORD_BITS) {
        for (uint32_t i = 0; i < operand_count(f, v); i++)
            operand_set(f, v, i,
                        cast(z, OP_ZEXT, bits <= 32 ? TYPE_I32 : TYPE_I64, operand(f, v, i)));
        return;
    }
    Value taken = const_int(f, TYPE_I32, 0);
    for (uint32_t i = 1; i < operand_count(f, v); i++) {
        Value label = const_int(f, TYPE_I32, i);
        taken = choose(z, compare(z, PRED_EQ, selector, operand(f, v, i)), label, taken);
        operand_set(f, v, i, label);
    }
    operand_set(f, v, 0, taken);
}

static Value byte_offset(Legalizer *z, Value base, Value offset)
{
    return legal_finish(z, build_gep(&z->at, 0, TYPE_I8, base, offset));
}

/* On both targets a frame's record is its caller's frame address, and then the return address. */
static Value walk_frames(Legalizer *z, Op op, uint64_t depth)
{
    enum { ADDRESS_BITS = 48 };
    Value own = const_zero(z->f, TYPE_I32);
    Value frame = legal_emit_final(z, (FoldOperation){OP_FRAME_ADDRESS, TYPE_PTR}, &own, 1);
    while (depth--)
        frame = legal_load(z, TYPE_PTR, frame, 1, 0);
    if (op == OP_FRAME_ADDRESS)
        return frame;
    Value address =
        legal_load(z, TYPE_I64, byte_offset(z, frame, const_int(z->f, TYPE_I64, 8)), 1, 0);
    if (z->target->architecture == ARCH_AARCH64) /* it may be signed */
        address = binary(z, OP_AND, address, legal_bits_below(z, TYPE_I64, ADDRESS_BITS));
    return cast(z, OP_INTTOPTR, TYPE_PTR, address);
}

static Value lower_scalar_integer(Legalizer *z, Value v)
{
    Type t = type_of(z, operand(z->f, v, 0));
    Form form = legal_form(z->m, t);
    Value result = NO_VALUE;
    if (is_full_width(t) && op_shape(value_op(z->f, v)) == SHAPE_OVERFLOW && target_selects(z, v))
        return legal_keep_bundle(z, v);
    if (form == FORM_WORDS)
        result = legal_lower_words(z, v);
    else if (form == FORM_PADDED)
        result = legal_promote(z, v, legal_piece_type(z->m, t, 0));
    else if (!is_full_width(t))
        result = legal_promote(z, v, TYPE_I32);
    return result != NO_VALUE ? result : legal_expand_integer(z, v);
}

static Value lower_scalar(Legalizer *z, Value v)
{
    Func *f = z->f;
    Op op = value_op(f, v);
    Type t = value_type(f, v);
    Value x = operand(f, v, 0);
    switch (op) {
    case OP_TRUNC:
    case OP_ZEXT:
    case OP_SEXT: return legal_lower_resize(z, op, t, x);
    case OP_PTRTOINT: return resize(z, t, cast(z, OP_PTRTOINT, TYPE_I64, x), false);
    case OP_INTTOPTR: return cast(z, OP_INTTOPTR, t, resize(z, TYPE_I64, x, false));
    case OP_PTRMASK: {
        Value address = cast(z, OP_PTRTOINT, TYPE_I64, x);
        Value mask = resize(z, TYPE_I64, operand(f, v, 1), true);
        return cast(z, OP_INTTOPTR, t, binary(z, OP_AND, address, mask));
    }
    case OP_LOAD_RELATIVE: {
        Value entry = byte_offset(z, x, operand(f, v, 1));
        return byte_offset(z, x, legal_load(z, TYPE_I32, entry, 1, 0));
    }
    default:
        if (type_is_float(t) || type_is_float(value_type(f, x)))
            return legal_lower_float(z, v);
        return lower_scalar_integer(z, v);
    }
}

static bool involves_vectors(const Legalizer *z, Value v)
{
    return type_is_vector(z->m, type_of(z, v)) ||
           type_is_vector(z->m, type_of(z, operand(z->f, v, 0)));
}

/* An expansion reads an operand several times, and each reading of undef could differ. */
static void settle_undef(Legalizer *z, Value v)
{
    for (uint32_t i = 0; i < operand_count(z->f, v); i++) {
        Value x = operand(z->f, v, i);
        if (value_op(z->f, x) == OP_UNDEF)
            operand_set(z->f, v, i, const_zero(z->f, type_of(z, x)));
    }
}

Value legal_lower(Legalizer *z, Value v)
{
    Func *f = z->f;
    Op op = value_op(f, v);
    Value x = operand_count(f, v) ? operand(f, v, 0) : NO_VALUE;
    switch (op_shape(op)) {
    case SHAPE_CALL:
        return call_is_assembly(f, v) ? legal_lower_assembly(z, v) : legal_lower_call(z, v);
    case SHAPE_FRAME: return walk_frames(z, op, const_unsigned(f, x));
    case SHAPE_RET: return legal_lower_ret(z, v);
    case SHAPE_DEOPTIMIZE: legal_lower_deoptimize(z, v); return NO_VALUE;
    case SHAPE_SWITCH: lower_switch(z, v); return v;
    case SHAPE_ALLOCA: operand_set(f, v, 0, resize(z, TYPE_I64, x, false)); return v;
    case SHAPE_LOAD: return legal_load(z, type_of(z, v), x, inst_align(f, v), inst_at(f, v)->flags);
    case SHAPE_STORE:
        legal_store(z, x, operand(f, v, 1), inst_align(f, v), inst_at(f, v)->flags);
        return NO_VALUE;
    case SHAPE_MASKED: return legal_lower_masked(z, v);
    case SHAPE_PERMUTE: return legal_lower_permutation(z, v);
    case SHAPE_MARKER: return op == OP_INVARIANT_START ? const_zero(f, TYPE_PTR) : NO_VALUE;
    case SHAPE_ATOMIC: return legal_lower_atomic(z, v);
    case SHAPE_MEMORY_COPY:
    case SHAPE_MEMORY_SET:
    case SHAPE_ON_TWO_POINTERS: legal_lower_bulk_memory(z, v); return NO_VALUE;
    case SHAPE_ON_POINTER:
    case SHAPE_ASSUME_BUNDLE:
    case SHAPE_SCOPE_DECL:
    case SHAPE_ASSUME: return NO_VALUE;
    case SHAPE_QUERY: return query_unknown_answer(f, v);
    case SHAPE_EXPECT: return x;
    case SHAPE_IDENTITY: return op == OP_FREEZE ? legal_lower_piecewise(z, v) : x;
    case SHAPE_EXTRACT_FIELD:
    case SHAPE_INSERT_FIELD: return legal_lower_field(z, v);
    case SHAPE_EXTRACT_LANE:
    case SHAPE_INSERT_LANE:
    case SHAPE_SHUFFLE:
    case SHAPE_INT_REDUCE:
    case SHAPE_FLOAT_REDUCE:
    case SHAPE_FLOAT_FOLD: return legal_lower_across_lanes(z, v);
    case SHAPE_GEP:
        return type_of(z, v) == TYPE_PTR ? legal_lower_gep(z, v) : legal_scalarize(z, v);
    default: break;
    }
    if (op == OP_SELECT && value_type(f, x) == TYPE_I1)
        return legal_lower_piecewise(z, v);
    if (op == OP_BITCAST)
        return legal_lower_bitcast(z, type_of(z, v), x);
    settle_undef(z, v);
    if (op == OP_SIMD)
        return legal_lower_simd(z, v);
    return involves_vectors(z, v) ? legal_lower_vector(z, v) : lower_scalar(z, v);
}
