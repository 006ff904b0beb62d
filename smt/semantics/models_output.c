/* printf, puts and their kin. Whichever of them writes to a stream, the event is the same: the
 * stream, the length of the text, and its byte at one position that the solver may choose. */
#include "smt/semantics/models.h"

#include "optimizer/ir/inst.h"
#include "smt/semantics/access.h"
#include "smt/semantics/scan.h"
#include "smt/semantics/values.h"

#include <string.h>

/* Bytes in memory, or else one character. */
typedef struct TextPart {
    Lane pointer;
    Term length;
    Term character;
    bool is_string; /* its NUL was read too */
} TextPart;

typedef VEC(TextPart) TextParts;

static const char *constant_string(const Func *f, Value v)
{
    const Symbol *symbol =
        value_op(f, v) == OP_SYMBOL ? module_symbol(f->module, inst_at(f, v)->aux) : NULL;
    const Data *data = symbol && symbol->kind == SYMBOL_VARIABLE ? symbol->data : NULL;
    if (!data || !(symbol->flags & SYMBOL_CONSTANT) ||
        symbol->flags & SYMBOL_EXTERNALLY_INITIALIZED || symbol_is_interposable(symbol) ||
        data->states || data->fill != BYTE_DEFINED || data->relocation_count)
        return NULL;
    uint64_t size = type_size(f->module, symbol->type);
    if (!data->bytes)
        return size ? "" : NULL;
    return memchr(data->bytes, 0, size) ? (const char *)data->bytes : NULL;
}

const char *modelled_format(const Func *f, Value call, uint32_t index)
{
    const char *format = constant_string(f, operand(f, call, index + 1));
    uint32_t next = index + 2;
    for (const char *at = format; at && (at = strchr(at, '%')) != NULL; at += 2) {
        if (at[1] == '%')
            continue;
        Type wanted = at[1] == 's' ? TYPE_PTR : at[1] == 'c' ? TYPE_I32 : TYPE_VOID;
        if (next == operand_count(f, call) || value_type(f, operand(f, call, next++)) != wanted)
            return NULL;
    }
    return next == operand_count(f, call) ? format : NULL;
}

/* Text */

static TextPart string_part(const ModelledCall *call, uint32_t index)
{
    Lane string = call->arguments[index];
    return (TextPart){string, modelled_string_length(call, string, NO_TERM), .is_string = true};
}

static TextPart character_part(Terms *t, Term number)
{
    return (TextPart){.length = term_const(t, 64, 1), .character = term_extract(t, number, 0, 8)};
}

static TextParts formatted(const ModelledCall *call)
{
    Terms *t = call->run->t;
    uint32_t index = libfunc_parameter_count(call->function) - 1, next = index + 1;
    const char *format = modelled_format(call->f, call->value, index);
    TextParts parts = {0};
    for (size_t at = 0; format[at];) {
        size_t plain = strcspn(format + at, "%");
        TextPart part = {pointer_plus(t, call->arguments[index], at), term_const(t, 64, plain)};
        if (!plain && format[at + 1] == 's')
            part = string_part(call, next++);
        else if (!plain)
            part = character_part(t, format[at + 1] == 'c' ? modelled_number(call, next++)
                                                           : term_const(t, 8, '%'));
        ARENA_PUSH(call->run->arena, &parts, part);
        at += plain ? plain : 2;
    }
    return parts;
}

static Term total_length(Terms *t, const TextPart *parts, uint32_t count)
{
    Term length = term_const(t, 64, 0);
    for (uint32_t i = 0; i < count; i++)
        length = term_add(t, length, parts[i].length);
    return length;
}

/* Zero past the end. */
static Lane text_byte(SymbolicRun *run, const TextPart *parts, uint32_t count, Term position)
{
    Terms *t = run->t;
    Lane byte = number_lane(t, term_const(t, 8, 0));
    for (uint32_t i = 0; i < count; position = term_sub(t, position, parts[i++].length)) {
        Lane own = parts[i].character
                       ? number_lane(t, parts[i].character)
                       : memory_read(&run->simulation->memories, run->state.memory,
                                     pointer_after(t, parts[i].pointer, position), 1, 1)
                             .items[0];
        own.object = NO_TERM;
        if (parts[i].is_string) /* or the scan would have stopped */
            own = number_lane(t, own.bits);
        byte = lane_ite(t, term_ult(t, position, parts[i].length), own, byte);
    }
    return byte;
}

/* Streams */

/* `stream` is NULL for standard output. The result tells of errors, in each function's own way. */
static Lane print(ModelledCall *call, const Lane *stream, const TextPart *parts, uint32_t count,
                  Term detail)
{
    SymbolicRun *run = call->run;
    Terms *t = run->t;
    Term length = total_length(t, parts, count);
    uint32_t width = scalar_bits(libfunc_result_type(call->function));
    bool is_empty = term_is(t, length, 0) == TERM_TRUE;
    if (is_empty && call->function != LIB_fputs)
        return number_lane(t, term_const(t, width, 0));
    if (!is_empty) {
        run_require_no_quantified_choice(run);
        Term position = world_variable(run->w, unknown_name(UNKNOWN_SPOT, 2), 64);
        call->written = lanes_new(run->arena, stream ? 3 : 2);
        call->written.items[0] = number_lane(t, length);
        call->written.items[1] = text_byte(run, parts, count, position);
        if (stream)
            call->written.items[2] = *stream;
    }
    Term inputs[] = {run->state.epoch, detail ? detail : length};
    return number_lane(t, term_apply(t, unknown_name(UNKNOWN_PRINTED, call->function), width,
                                     inputs, COUNT_OF(inputs)));
}

static Lane run_printf(ModelledCall *call)
{
    TextParts parts = formatted(call);
    return print(call, call->function == LIB_fprintf ? call->arguments : NULL, parts.items,
                 parts.count, NO_TERM);
}

static Lane run_puts(ModelledCall *call)
{
    Terms *t = call->run->t;
    TextPart parts[] = {string_part(call, 0), character_part(t, term_const(t, 8, '\n'))};
    return call->function == LIB_puts ? print(call, NULL, parts, 2, NO_TERM)
                                      : print(call, &call->arguments[1], parts, 1, NO_TERM);
}

static Lane run_putc(ModelledCall *call)
{
    TextPart part = character_part(call->run->t, modelled_number(call, 0));
    return print(call, call->function == LIB_putchar ? NULL : &call->arguments[1], &part, 1,
                 NO_TERM);
}

static Lane run_fwrite(ModelledCall *call)
{
    Terms *t = call->run->t;
    Term size = modelled_number(call, 1), count = modelled_number(call, 2);
    run_undefined_if(call->run, term_binary(t, T_UMUL_OVERFLOWS, size, count),
                     "may write more than any object holds");
    TextPart part = {call->arguments[0], term_mul(t, size, count)};
    run_check_access(call->run, part.pointer, part.length, 1, false);
    return print(call, &call->arguments[3], &part, 1, count);
}

/* Strings */

static Term smaller(Terms *t, Term x, Term y)
{
    return term_ite(t, term_ult(t, x, y), x, y);
}

static Lane run_sprintf(ModelledCall *call)
{
    Terms *t = call->run->t;
    TextParts parts = formatted(call);
    Term length = total_length(t, parts.items, parts.count), one = term_const(t, 64, 1);
    Term written = term_add(t, length, one);
    Term nul_count = one;
    if (call->function == LIB_snprintf) {
        written = smaller(t, modelled_number(call, 1), written);
        nul_count = term_zext(t, term_not(t, term_is(t, written, 0)), 64);
    }
    Term left = term_sub(t, written, nul_count);
    Lane to = call->arguments[0];
    run_check_access(call->run, to, written, 1, true);
    for (uint32_t i = 0; i < parts.count; i++) {
        TextPart part = parts.items[i];
        Term count = call->function == LIB_snprintf ? smaller(t, part.length, left) : part.length;
        if (part.is_string)
            modelled_forbid_overlap(call, call->arguments[0], written, part.pointer,
                                    term_add(t, part.length, one));
        if (part.character)
            modelled_fill(call, to, part.character, count);
        else
            run_bulk(call->run, OP_MEMMOVE, to, part.pointer, number_lane(t, count));
        to = pointer_after(t, to, count);
        left = term_sub(t, left, count);
    }
    modelled_fill(call, to, term_const(t, 8, 0), nul_count);
    return number_lane(t, term_extract(t, length, 0, 32));
}

const LibraryModel output_models[] = {
    {LIB_printf, run_printf, USE_PRINTS, .format = 1},
    {LIB_fprintf, run_printf, USE_PRINTS, .format = 2, .stream = 1},
    {LIB_puts, run_puts, USE_PRINTS},
    {LIB_fputs, run_puts, USE_PRINTS, .stream = 2},
    {LIB_putchar, run_putc, USE_PRINTS},
    {LIB_putc, run_putc, USE_PRINTS, .stream = 2},
    {LIB_fputc, run_putc, USE_PRINTS, .stream = 2},
    {LIB_fwrite, run_fwrite, USE_PRINTS, .stream = 4},
    {LIB_sprintf, run_sprintf, USE_FILLS_FIRST, .format = 2},
    {LIB_snprintf, run_sprintf, USE_FILLS_FIRST, .format = 3},
    {NO_LIBFUNC},
};
