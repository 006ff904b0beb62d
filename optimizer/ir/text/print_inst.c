/* Instructions other than calls to intrinsics. */
#include "optimizer/ir/atomic.h"
#include "optimizer/ir/constant.h"
#include "optimizer/ir/exceptions.h"
#include "optimizer/ir/text/printer.h"

static Flags flags_of_dialect(Dialect dialect, Op op)
{
    Flags missing = 0;
    if (dialect < 18)
        missing |= FLAG_DISJOINT | FLAG_NNEG;
    if (dialect < 19 && (op == OP_TRUNC || op == OP_GEP || op == OP_UITOFP))
        missing |= FLAG_NSW | FLAG_NUW | FLAG_NUSW | FLAG_NNEG;
    if (dialect < 20)
        missing |= FLAG_SAMESIGN | (op == OP_FPTRUNC || op == OP_FPEXT ? FLAG_FAST : 0);
    return ~missing;
}

void put_flags(Printer *p, Value v)
{
    static const Flags order[] = {FLAG_INBOUNDS, FLAG_NUSW,     FLAG_NUW,  FLAG_NSW,
                                  FLAG_EXACT,    FLAG_DISJOINT, FLAG_NNEG, FLAG_SAMESIGN,
                                  FLAG_REASSOC,  FLAG_NNAN,     FLAG_NINF, FLAG_NSZ,
                                  FLAG_ARCP,     FLAG_CONTRACT, FLAG_AFN};
    const Inst *inst = inst_at(p->f, v);
    Flags flags = inst->flags & flags_of_dialect(p->dialect, inst->op);
    if (flags & FLAG_INBOUNDS)
        flags &= ~(Flags)FLAG_NUSW;
    if ((flags & FLAG_FAST) == FLAG_FAST) {
        put(p, " fast");
        return;
    }
    for (size_t i = 0; flags && i < COUNT_OF(order); i++) {
        if (flags & order[i]) {
            put(p, " ");
            put(p, flag_text(order[i]));
        }
    }
}

static void put_operands(Printer *p, Value v, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        put(p, i ? ", " : "");
        put_operand_type(p, v, i);
        put(p, " ");
        put_operand(p, v, i);
    }
}

void put_block(Printer *p, Block b)
{
    put(p, "%");
    put_local_name(p, p->block_names[b]);
}

static void put_target(Printer *p, const char *before, Value v, uint32_t index)
{
    Block home = value_block(p->f, v);
    put(p, before);
    put(p, "label ");
    put_block(p, index < succ_count(p->f, home) ? block_succ(p->f, home, index) : NO_BLOCK);
}

static void put_align(Printer *p, Value v)
{
    put(p, ", align ");
    put_number(p, inst_align(p->f, v));
}

static int compare_edges(const void *a, const void *b)
{
    const Edge *x = a;
    const Edge *y = b;
    return (x->block > y->block) - (x->block < y->block);
}

/* In the order of the blocks, which reading the text back keeps; the order of edges it does not. */
static void put_phi(Printer *p, Value v)
{
    const Func *f = p->f;
    uint32_t count = MIN(operand_count(f, v), pred_count(f, value_block(f, v)));
    Edge *entries = ARENA_ARRAY(&p->func_arena, Edge, count);
    for (uint32_t i = 0; i < count; i++)
        entries[i] = (Edge){block_pred(f, value_block(f, v), i), i};
    qsort(entries, count, sizeof *entries, compare_edges);
    put_type(p, value_type(f, v));
    for (uint32_t i = 0; i < count; i++) {
        put(p, i ? ", [ " : " [ ");
        put_value(p, operand(f, v, entries[i].index));
        put(p, ", ");
        put_block(p, entries[i].block);
        put(p, " ]");
    }
}

static void put_switch(Printer *p, Value v)
{
    put_operands(p, v, 1);
    put_target(p, ", ", v, 0);
    put(p, " [");
    for (uint32_t i = 1; i < operand_count(p->f, v); i++) {
        put(p, "\n    ");
        put_typed_value(p, operand(p->f, v, i));
        put_target(p, ", ", v, i);
    }
    put(p, "\n  ]");
}

static void put_field_operation(Printer *p, Value v, uint32_t value_count)
{
    put_operands(p, v, value_count);
    for (uint32_t i = value_count; i < operand_count(p->f, v); i++) {
        put(p, ", ");
        put_value(p, operand(p->f, v, i));
    }
}

static void put_alloca(Printer *p, Value v)
{
    Value count = operand(p->f, v, 0);
    put_type(p, inst_at(p->f, v)->aux);
    if (value_type(p->f, count) != TYPE_I32 || !value_is_word_const(p->f, count) ||
        const_unsigned(p->f, count) != 1) {
        put(p, ", ");
        put_typed_value(p, count);
    }
    put_align(p, v);
    if (value_type(p->f, v) != TYPE_PTR)
        text_format(p->out, ", addrspace(%u)", type_address_space(value_type(p->f, v)));
}

void put_argument(Printer *p, Value call, uint32_t parameter, uint32_t index)
{
    const AttrList *attrs = attrs_get(p->module, inst_at(p->f, call)->attrs);
    put_operand_type(p, call, index);
    put_value_attrs(p, attrs_parameter(attrs, parameter),
                    value_type(p->f, operand(p->f, call, index)));
    put(p, " ");
    put_operand(p, call, index);
}

static void put_call(Printer *p, Value v)
{
    const Inst *inst = inst_at(p->f, v);
    const AttrList *attrs = attrs_get(p->module, inst->attrs);
    put(p, call_is_invoked(p->f, v)       ? "invoke"
           : inst->flags & FLAG_MUST_TAIL ? "musttail call"
           : inst->flags & FLAG_NO_TAIL   ? "notail call"
           : inst->flags & FLAG_TAIL      ? "tail call"
                                          : "call");
    put_flags(p, v);
    if (attrs->convention)
        text_format(p->out, " %s", attrs->convention);
    put_value_attrs(p, &attrs->result, inst->type);
    put(p, " ");
    if (type_info(p->module, inst->aux)->variadic)
        put_signature(p, inst->aux, inst->attrs);
    else
        put_type(p, inst->type);
    put(p, " ");
    put_operand(p, v, 0);
    put(p, "(");
    for (uint32_t i = 1; i < inst->operand_count; i++) {
        put(p, i > 1 ? ", " : "");
        put_argument(p, v, i - 1, i);
    }
    put(p, ")");
    put_function_attrs(p, &attrs->function);
    if (call_is_invoked(p->f, v)) {
        put_target(p, " to ", v, INVOKE_NORMAL);
        put_target(p, " unwind ", v, INVOKE_UNWIND);
    }
}

static void put_landing_pad(Printer *p, Value v)
{
    put_type(p, value_type(p->f, v));
    put(p, inst_at(p->f, v)->aux ? " cleanup" : "");
    for (uint32_t i = 0; i < operand_count(p->f, v); i++) {
        put(p, clause_is_filter(p->f, operand(p->f, v, i)) ? " filter " : " catch ");
        put_typed_value(p, operand(p->f, v, i));
    }
}

static void put_access_operands(Printer *p, Value v)
{
    if (op_is_load(value_op(p->f, v)))
        put_type(p, value_type(p->f, v));
    else
        put_typed_value(p, operand(p->f, v, 1));
    put(p, ", ");
    put_operands(p, v, 1);
}

static void put_atomic(Printer *p, Value v)
{
    Op op = value_op(p->f, v);
    Atomic atomic = inst_atomic(p->f, v);
    text_format(p->out, "%s%s%s", op_table[op].text, atomic.weak ? " weak" : "",
                inst_at(p->f, v)->flags & FLAG_VOLATILE ? " volatile" : "");
    if (op == OP_ATOMICRMW)
        text_format(p->out, " %s", update_table[atomic.update].text);
    put(p, op == OP_FENCE ? "" : " ");
    if (op == OP_ATOMIC_LOAD || op == OP_ATOMIC_STORE)
        put_access_operands(p, v);
    else
        put_operands(p, v, operand_count(p->f, v));
    text_format(p->out, "%s %s", atomic.single_thread ? " syncscope(\"singlethread\")" : "",
                ordering_texts[atomic.ordering]);
    if (op == OP_CMPXCHG)
        text_format(p->out, " %s", ordering_texts[atomic.failure]);
    if (op != OP_FENCE)
        put_align(p, v);
}

static void put_after_opcode(Printer *p, Value v)
{
    const Func *f = p->f;
    const Inst *inst = inst_at(f, v);
    switch (op_shape(inst->op)) {
    case SHAPE_ICMP:
    case SHAPE_FCMP:
        put(p, predicate_text(inst->predicate));
        put(p, " ");
        /* fall through */
    case SHAPE_INT_BINARY:
    case SHAPE_FLOAT_BINARY:
        put_operands(p, v, 1);
        put(p, ", ");
        put_value(p, operand(f, v, 1));
        break;
    case SHAPE_CAST:
        put_operands(p, v, 1);
        put(p, " to ");
        put_type(p, inst->type);
        break;
    case SHAPE_GEP:
        put_type(p, inst->aux);
        put(p, ", ");
        put_operands(p, v, inst->operand_count);
        break;
    case SHAPE_LOAD:
    case SHAPE_STORE:
        put_access_operands(p, v);
        put_align(p, v);
        break;
    case SHAPE_BRANCH:
        put_operands(p, v, 1);
        put_target(p, ", ", v, 0);
        put_target(p, ", ", v, 1);
        break;
    case SHAPE_JUMP: put_target(p, "", v, 0); break;
    case SHAPE_SWITCH: put_switch(p, v); break;
    case SHAPE_LANDINGPAD: put_landing_pad(p, v); break;
    case SHAPE_PHI: put_phi(p, v); break;
    case SHAPE_ALLOCA: put_alloca(p, v); break;
    case SHAPE_EXTRACT_FIELD: put_field_operation(p, v, 1); break;
    case SHAPE_INSERT_FIELD: put_field_operation(p, v, 2); break;
    case SHAPE_RET:
        put(p, inst->operand_count ? "" : "void");
        /* fall through */
    default: put_operands(p, v, inst->operand_count);
    }
}

void put_inst(Printer *p, Value v)
{
    const Inst *inst = inst_at(p->f, v);
    if (inst->type != TYPE_VOID) {
        put_result(p, v);
        put(p, " = ");
    }
    if (inst->op == OP_CALL) {
        put_call(p, v);
    } else if (op_is_atomic(inst->op)) {
        put_atomic(p, v);
    } else if (op_is_intrinsic(inst->op)) {
        put_intrinsic_call(p, v);
    } else {
        put(p, op_table[inst->op].text);
        put_flags(p, v);
        put(p, inst->op == OP_UNREACHABLE ? "" : inst->flags & FLAG_VOLATILE ? " volatile " : " ");
        put_after_opcode(p, v);
    }
    put_metadata(p, v);
}
