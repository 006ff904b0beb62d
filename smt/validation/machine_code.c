#include "smt/validation/machine_code.h"

#include "host/clock.h"
#include "machine-code/lift/lift.h"

#include <inttypes.h>

static void add_instruction(Text *out, const LiftedLine *line)
{
    text_format(out, "+0x%" PRIx64 " `%s`", line->offset, line->instruction);
}

/* The validator speaks of lines, and of what the lifted IR does there. */
static Text in_machine_terms(const Lifted *lifted, const char *detail)
{
    static const char lead[] = "line ", claim[] = ": the target ";
    Text text = {0};
    for (const char *at; (at = strstr(detail, lead));) {
        char *end;
        const LiftedLine *line =
            lifted_line(lifted, (uint32_t)strtoul(at + strlen(lead), &end, 10));
        text_append(&text, detail, (size_t)((line ? at : end) - detail));
        detail = end;
        if (line)
            add_instruction(&text, line);
        if (line && line->failure && strncmp(end, claim, strlen(claim)) == 0) {
            text_format(&text, "%s%s", claim, line->failure);
            detail += strcspn(detail, ";\n");
        }
    }
    text_add(&text, detail);
    return text;
}

static Validation validate_lifted(const Lifted *lifted, const ValidateOptions *given)
{
    ValidateOptions options = *given;
    options.no_undef = true;
    Validation result = validate_pair(lifted->source, lifted->target, &options);
    Text detail = in_machine_terms(lifted, text_string(&result.detail));
    const LiftedLine *wrong = lifted_line(lifted, result.wrong_line);
    if (result.verdict == PROOF_REFUTED && wrong) {
        text_add(&detail, "the first instruction to go wrong: ");
        add_instruction(&detail, wrong);
        text_format(&detail, "%s%s\n", wrong->failure ? ", which " : "",
                    wrong->failure ? wrong->failure : "");
    }
    if (result.verdict == PROOF_PROVED && lifted->had_volatile) {
        result.verdict = PROOF_UNSUPPORTED;
        text_add(&detail, "volatile accesses; it holds if they are taken for plain ones");
    }
    text_free(&result.detail);
    result.detail = detail;
    for (size_t i = 0; options.wants_reproducers && result.verdict != PROOF_PROVED &&
                       i < COUNT_OF(result.reproducers);
         i++)
        print_module(&result.reproducers[i], lifted->modules[i]);
    return result;
}

Validation validate_machine_code(const Func *source, const ValidateOptions *options)
{
    double start = thread_seconds();
    const MachineRunner *runner = options->machine;
    Lifted lifted = lift_function(source, ((const MachineCode *)runner)->object);
    Validation result = {lifted.is_unsupported ? PROOF_UNSUPPORTED : PROOF_UNKNOWN};
    if (lifted.target)
        result = validate_lifted(&lifted, options);
    else if (!options->skip_testing &&
             runner->differs(runner, func_symbol(source)->name, NULL, &result.detail))
        result.verdict = PROOF_REFUTED;
    else
        text_add(&result.detail, lifted.trouble);
    lifted_free(&lifted);
    result.seconds = thread_seconds() - start;
    return result;
}
