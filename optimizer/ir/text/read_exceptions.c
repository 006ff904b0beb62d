/* invoke, landingpad and personality. */
#include "optimizer/ir/cfg.h"
#include "optimizer/ir/exceptions.h"
#include "optimizer/ir/text/reader.h"

Value read_invoke(Reader *r)
{
    Func *f = r->body.f;
    Value call = read_call(r, 0);
    if (value_op(f, call) != OP_CALL)
        read_refuse(r, "an invoke of an intrinsic");
    build(&r->body.at, OP_INVOKE, TYPE_VOID, NULL, 0);
    expect_keyword(r, KEYWORD_TO, "'to'");
    edge_add(f, r->body.at.block, read_label(r));
    expect_keyword(r, KEYWORD_UNWIND, "'unwind'");
    edge_add(f, r->body.at.block, read_label(r));
    return call;
}

Value read_landing_pad(Reader *r)
{
    Func *f = r->body.f;
    Value pad = build(&r->body.at, OP_LANDINGPAD, read_value_type(r), NULL, 0);
    inst_at(f, pad)->aux = accept_keyword(r, KEYWORD_CLEANUP);
    while (at_keyword(r, KEYWORD_CATCH) || at_keyword(r, KEYWORD_FILTER)) {
        bool is_filter = at_keyword(r, KEYWORD_FILTER);
        lex(r);
        Value clause = read_typed_value(r);
        if (!clause_is_valid(f, clause) || clause_is_filter(f, clause) != is_filter)
            read_refuse(r, "a landingpad clause that lists anything but symbols and null");
        operand_append(f, pad, clause);
    }
    return pad;
}

/* Under these a fault unwinds too, or handlers are funclets. */
static bool is_of_other_kind(const char *personality)
{
    static const char *const names[] = {"__C_specific_handler", "_except_handler3",
                                        "_except_handler4", "ProcessCLRException"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!strcmp(personality, names[i]))
            return true;
    return false;
}

/* A constant that names no function is as good as null: either is unknown to an optimizer. */
SymbolId read_personality(Reader *r)
{
    const Data *data = read_data(r, read_value_type(r));
    SymbolId id = data->relocation_count ? data->relocations->symbol : NO_SYMBOL;
    if (id && is_of_other_kind(module_symbol(r->module, id)->name))
        read_refuse(r, "the personality %s", module_symbol(r->module, id)->name);
    return id;
}
