/* Exceptions of the Itanium kind.
 *
 * An `invoke` is held as two instructions: an ordinary OP_CALL, and right after it the terminator
 * OP_INVOKE, whose successor 0 is taken when the call returns and successor 1 when it unwinds.
 * So whatever knows calls knows invokes. Nothing may come between the two. */
#ifndef ASSAY_IR_EXCEPTIONS_H
#define ASSAY_IR_EXCEPTIONS_H

#include "optimizer/ir/func.h"

enum { INVOKE_NORMAL, INVOKE_UNWIND };

static inline bool call_is_invoked(const Func *f, Value call)
{
    return value_op(f, inst_at(f, call)->next) == OP_INVOKE;
}

/* The landingpad that `b` starts with, or NO_VALUE. */
static inline Value block_landing_pad(const Func *f, Block b)
{
    Value first = block_first_non_phi(f, b);
    return value_op(f, first) == OP_LANDINGPAD ? first : NO_VALUE;
}

/* The landingpad that `call` unwinds to, or NO_VALUE if it unwinds out of the function. */
static inline Value call_landing_pad(const Func *f, Value call)
{
    return call_is_invoked(f, call)
               ? block_landing_pad(f, block_succ(f, value_block(f, call), INVOKE_UNWIND))
               : NO_VALUE;
}

/* What an instruction that is put at the end of `b` must go ahead of. */
static inline Value block_end(const Func *f, Block b)
{
    Value last = block_terminator(f, b);
    return value_op(f, last) == OP_INVOKE ? inst_at(f, last)->prev : last;
}

/* A clause of a landingpad lists the types that it catches, or as a filter those that it lets by.
 * The null type stands for all. */
static inline bool clause_is_filter(const Func *f, Value clause)
{
    return value_type(f, clause) != TYPE_PTR;
}

uint32_t clause_type_count(const Func *f, Value clause);
/* NO_SYMBOL for null. */
SymbolId clause_type(const Func *f, Value clause, uint32_t index);
bool clause_is_valid(const Func *f, Value clause);

/* NO_VALUE if there is none. A bitcast may come between the two. */
static inline Value must_tail_call_before(const Func *f, Value ret)
{
    Value v = inst_at(f, ret)->prev;
    v = value_op(f, v) == OP_BITCAST ? inst_at(f, v)->prev : v;
    return value_op(f, ret) == OP_RET && inst_at(f, v)->flags & FLAG_MUST_TAIL ? v : NO_VALUE;
}

bool func_handles_exceptions(const Func *f);
/* Empty if it has none. */
const char *func_personality_name(const Func *f);
/* What `f` has that the passes and back ends cannot handle, or NULL: exceptions and musttail calls,
 * which tie instructions to each other, or narrow pointers. */
const char *func_rigid_control(const Func *f);
/* Some value of it points into an address space other than 0. */
bool func_has_other_spaces(const Func *f);

#endif
