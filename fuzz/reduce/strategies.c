/* What the reducer can do about a failure depends on the stage that is at fault. */
#include "fuzz/reduce/reducer.h"

/* All but `blame` may be NULL. */
typedef struct Strategy {
    bool (*shrink_command)(Reducer *r);
    bool (*advance)(Reducer *r);
    void (*tidy_command)(Reducer *r);
    void (*blame)(const Reducer *r, Blame *blame);
} Strategy;

static const Strategy strategies[IMPLEMENTATION_COUNT] = {
    [OWN_OPTIMIZER] = {.advance = own_optimizer_advance, .blame = own_optimizer_blame},
    [OWN_BACKEND] = {.advance = own_backend_advance, .blame = own_backend_blame},
    [OUTSIDE_OPTIMIZER] = {.shrink_command = opt_shrink_pipeline,
                           .tidy_command = opt_tidy_pipeline,
                           .blame = opt_blame},
    [OUTSIDE_BACKEND] = {.shrink_command = llc_shrink_options, .blame = llc_blame},
};

static const Strategy *strategy_of(const Reducer *r)
{
    static const Strategy under_script = {0};
    const Compiler *compiler = &r->best->compiler;
    if (!r->oracle)
        return &under_script;
    bool in_optimizer = compiler->optimizer && r->best->failure.engine == ENGINE_INTERP;
    return &strategies[in_optimizer ? compiler->optimizer->implementation
                                    : compiler->backend->implementation];
}

bool reducer_shrink_command(Reducer *r)
{
    return strategy_of(r)->shrink_command && strategy_of(r)->shrink_command(r);
}

bool reducer_advance(Reducer *r)
{
    return strategy_of(r)->advance && strategy_of(r)->advance(r);
}

void reducer_tidy_command(Reducer *r)
{
    if (strategy_of(r)->tidy_command)
        strategy_of(r)->tidy_command(r);
}

void reducer_blame(Reducer *r)
{
    if (!r->oracle)
        return;
    blame_free(&r->best->blame);
    strategy_of(r)->blame(r, &r->best->blame);
    reduction_name_cause(r->best);
}

bool reducer_try_command(Reducer *r, Stage stage, const char *command)
{
    Tool *tool = &r->best->compiler.tools[stage], former = tool_copy(tool);
    tool_set_command(tool, command);
    r->best->tests++;
    bool fails = reducer_confirm(r, r->best->module, &r->best->failure);
    if (!fails)
        tool_set_command(tool, former.command.bytes);
    tool_close(&former);
    return fails;
}
