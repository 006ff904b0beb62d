/* The file that a reduction leaves, and the name under which its duplicates are grouped. */
#include "fuzz/reduce/reduce.h"

#include <inttypes.h>
#include <string.h>

/* Every line of `text` becomes a comment, so no text of the user's can end one. */
static void add_comment(Text *out, const char *label, const char *text)
{
    for (const char *line = text; *line; label = "") {
        size_t length = strcspn(line, "\r\n");
        text_format(out, "; %-10s%.*s\n", label, (int)length, line);
        line += length + (line[length] != '\0');
    }
}

static void add_command(Text *out, const Reduction *reduction)
{
    Text command = {0};
    text_add(&command, "assay diff FILE");
    commands_print_options(&command, compiler_commands(&reduction->compiler));
    add_comment(out, "command:", command.bytes);
    text_free(&command);
}

static void add_failure(Text *out, const Reduction *reduction)
{
    const Failure *failure = &reduction->failure;
    Text text = {0};
    failure_describe(&text, failure, NULL);
    text_truncate(&text, strcspn(text.bytes, "\n"));
    add_comment(out, "failure:", text.bytes);
    add_comment(out, "blame:", text_string(&reduction->blame.text));
    add_command(out, reduction);
    if (failure_has_witness(failure)) {
        const Module *m = reduction->module;
        text_truncate(&text, 0);
        text_format(&text, "@%s\n", failure->function.bytes);
        input_describe(&text, &failure->witness,
                       module_symbol(m, module_find(m, failure->function.bytes))->body);
        add_comment(out, "input:", text.bytes);
    }
    add_comment(out, "expected:", text_string(&failure->expected));
    add_comment(out, "actual:", text_string(&failure->actual));
    add_comment(out, "code:", text_string(&reduction->blame.code));
    failure_print_header(out, failure);
    text_free(&text);
}

void reduction_print(Text *out, const Reduction *reduction, const char *script)
{
    /* A script may look for any text, so it gets none that it has not seen. */
    if (script) {
        print_module_for(out, reduction->module, reduction->dialect);
        return;
    }
    add_failure(out, reduction);
    text_add_char(out, '\n');
    compiler_print(&reduction->compiler, out, reduction->module);
}

/* These are what every test is made of, and say nothing about a fault. */
static bool is_scaffolding(Op op)
{
    return op_shape(op) == SHAPE_LEAF || op == OP_RET || op == OP_JUMP || op == OP_ALLOCA ||
           op == OP_CALL;
}

/* The set of operations, or only of their shapes. Widths, constants and order do not change it. */
static uint64_t hash_shape(const Module *m, bool coarse)
{
    bool present[OP_COUNT] = {0};
    EACH_SYMBOL (id, m) {
        const Func *f = module_symbol(m, id)->body;
        for (Value v = 1; f && v < f->insts.count; v++) {
            Op op = value_op(f, v);
            present[coarse ? (uint32_t)op_shape(op) : op] |= !is_scaffolding(op);
        }
    }
    return hash_bytes(present, sizeof present);
}

void reduction_signature(Text *out, const Reduction *reduction)
{
    const Failure *failure = &reduction->failure;
    bool wrong_code = failure_is_wrong_code(failure);
    text_format(out, "%s-%s", wrong_code ? "wrong-code" : failure_kind_name(failure->kind),
                text_string(&reduction->blame.cause));
    Text detail = {0};
    failure_detail_shape(&detail, failure);
    /* A general pass seldom has two ways to cause the same undefined behaviour. */
    bool coarse = reduction->blame.is_general;
    if (failure->kind == FAILURE_CRASH || (coarse && failure->kind == FAILURE_NEW_UNDEFINED))
        text_format(out, "-%08" PRIx32, (uint32_t)hash_bytes(text_string(&detail), detail.length));
    else if (!reduction->blame.is_precise)
        text_format(out, "-%08" PRIx32, (uint32_t)hash_shape(reduction->module, coarse));
    text_free(&detail);
}
