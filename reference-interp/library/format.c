/* printf's formats. Each conversion is parsed here, its value fetched from the program, and the
 * digits left to the host's snprintf. */
#include "reference-interp/library/call.h"

#include "optimizer/support/bits.h"
#include "reference-interp/values/float_bits.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

enum { MAX_FIELD = 1 << 24, MAX_TEXT = 1 << 28, SLOT = 8, VECTOR_SLOT = 16 };

typedef struct Formatter {
    LibraryCall *call;
    uint64_t list;
    const char *next;
    Text *out;
} Formatter;

typedef struct Conversion {
    char flags[8];
    int width;
    int precision; /* negative for none */
    Type type;     /* that its length modifier asks for; TYPE_VOID for L */
    char letter;
} Conversion;

/* Into a va_list or through %n, which may lie right after a fortified function's buffer. */
static void store_aside(LibraryCall *call, uint64_t address, uint64_t bits, uint32_t size)
{
    bool is_fortified = call->is_fortified;
    call->is_fortified = false;
    call_store(call, address, bits, size);
    call->is_fortified = is_fortified;
}

static uint64_t take_from_stack(LibraryCall *call, uint64_t field)
{
    uint64_t address = call_load(call, field, SLOT);
    store_aside(call, field, address + SLOT, SLOT);
    return address;
}

/* { u32 gp_offset, u32 fp_offset, overflow_area, register_area } */
static uint64_t next_system_v(LibraryCall *call, uint64_t list, bool floating)
{
    const uint64_t integers_end = 48, floats_end = 176;
    uint64_t field = list + (floating ? 4 : 0), offset = call_load(call, field, 4);
    if (offset >= (floating ? floats_end : integers_end))
        return take_from_stack(call, list + 8);
    store_aside(call, field, offset + (floating ? VECTOR_SLOT : SLOT), 4);
    return call_load(call, list + 16, SLOT) + offset;
}

/* { stack, gr_top, vr_top, i32 gr_offset, i32 vr_offset } */
static uint64_t next_aapcs(LibraryCall *call, uint64_t list, bool floating)
{
    uint64_t field = list + (floating ? 28 : 24);
    int64_t offset = sign_extend(call_load(call, field, 4), 32);
    if (offset >= 0)
        return take_from_stack(call, list);
    store_aside(call, field, (uint64_t)offset + (floating ? VECTOR_SLOT : SLOT), 4);
    return call_load(call, list + (floating ? 16 : 8), SLOT) + (uint64_t)offset;
}

static bool follows_aapcs(const Formatter *f)
{
    return f->call->library->host.architecture == ARCH_AARCH64;
}

static uint64_t next_value(Formatter *f, Type type)
{
    if (!f->list)
        return call_next_argument(f->call, type);
    uint64_t address =
        (follows_aapcs(f) ? next_aapcs : next_system_v)(f->call, f->list, type == TYPE_DOUBLE);
    return call_load(f->call, address, scalar_bits(type) / 8);
}

/* In a vector register's slot if AAPCS64 has one left, and otherwise aligned on the stack. */
static uint64_t next_long_slot(Formatter *f)
{
    if (follows_aapcs(f) && sign_extend(call_load(f->call, f->list + 28, 4), 32) < 0)
        return next_aapcs(f->call, f->list, true);
    uint64_t field = f->list + (follows_aapcs(f) ? 0 : 8);
    uint64_t address = align_up(call_load(f->call, field, SLOT), VECTOR_SLOT);
    store_aside(f->call, field, address + VECTOR_SLOT, SLOT);
    return address;
}

static Real next_long_double(Formatter *f, Type type)
{
    const LibraryHost *host = &f->call->library->host;
    WideInt bits = {0};
    if (f->list) {
        uint64_t address = next_long_slot(f);
        bits.words[0] = call_load(f->call, address, SLOT);
        bits.words[1] = call_load(f->call, address + SLOT, scalar_bits(type) / 8 - SLOT);
    } else {
        f->call->stopped = f->call->stopped || !host->argument(host->context, type, bits.words);
    }
    return real_of_bits(type, wideint_truncate(bits, scalar_bits(type)));
}

static bool skip(Formatter *f, char c)
{
    bool found = *f->next == c;
    f->next += found;
    return found;
}

static int read_field(Formatter *f)
{
    int64_t value = 0;
    if (skip(f, '*'))
        value = sign_extend(next_value(f, TYPE_I32), 32);
    else
        while (isdigit((unsigned char)*f->next) && value <= MAX_FIELD)
            value = 10 * value + (*f->next++ - '0');
    if (value > MAX_FIELD || value < -MAX_FIELD)
        return (int)call_stop(f->call, END_LIMIT, "a field of a format is too wide");
    return (int)value;
}

static Type read_length(Formatter *f)
{
    if (skip(f, 'h'))
        return skip(f, 'h') ? TYPE_I8 : TYPE_I16;
    if (skip(f, 'l')) {
        skip(f, 'l');
        return TYPE_I64;
    }
    if (skip(f, 'j') || skip(f, 'z') || skip(f, 't'))
        return TYPE_I64;
    return skip(f, 'L') ? TYPE_VOID : TYPE_I32;
}

static Conversion read_conversion(Formatter *f)
{
    Conversion c = {.precision = -1};
    for (; *f->next && strchr("-+ #0'", *f->next); f->next++)
        if (!strchr(c.flags, *f->next))
            c.flags[strlen(c.flags)] = *f->next;
    c.width = read_field(f);
    if (skip(f, '.'))
        c.precision = read_field(f);
    c.type = read_length(f);
    c.letter = *f->next;
    f->next += c.letter != '\0';
    return c;
}

/* The arguments are the width, the precision and the value. */
static void add_by_host(Text *out, const Conversion *c, const char *length, ...)
{
    char format[32];
    snprintf(format, sizeof format, "%%%s*.*%s%c", c->flags, length, c->letter);
    va_list arguments;
    va_start(arguments, length);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    text_vformat(out, format, arguments);
#pragma GCC diagnostic pop
    va_end(arguments);
}

static void add_padded(Text *out, const Conversion *c, const char *bytes, size_t length)
{
    bool left = c->width < 0 || strchr(c->flags, '-');
    size_t width = (size_t)abs(c->width);
    int padding = (int)(width - MIN(width, length));
    text_format(out, "%*s", left ? 0 : padding, "");
    text_append(out, bytes, length);
    text_format(out, "%*s", left ? padding : 0, "");
}

static void add_integer(Formatter *f, const Conversion *c)
{
    uint64_t bits = next_value(f, MAX(c->type, TYPE_I32)) & low_mask(c->type);
    if (c->letter == 'd' || c->letter == 'i')
        add_by_host(f->out, c, "j", c->width, c->precision, (intmax_t)sign_extend(bits, c->type));
    else
        add_by_host(f->out, c, "j", c->width, c->precision, (uintmax_t)bits);
}

/* The host's printf does not know another machine's long double, so flags are applied here. */
static void add_foreign_real(Formatter *f, const Conversion *c, Real x)
{
    Text *digits = call_scratch(f->call, 2);
    const char *sign = real_is_negative(x)     ? "-"
                       : strchr(c->flags, '+') ? "+"
                       : strchr(c->flags, ' ') ? " "
                                               : "";
    text_add(digits, sign);
    real_print(digits, c->letter, c->precision, real_is_negative(x) ? -x : x);
    if (!strchr(c->flags, '0') || strchr(c->flags, '-') || c->width < 0 || real_is_nan(x - x)) {
        add_padded(f->out, c, digits->bytes, digits->length);
        return;
    }
    size_t prefix = strlen(sign) + (tolower(c->letter) == 'a' ? strlen("0x") : 0);
    text_append(f->out, digits->bytes, prefix);
    for (size_t length = digits->length; length < (size_t)c->width; length++)
        text_add_char(f->out, '0');
    text_add(f->out, digits->bytes + prefix);
}

static void add_long_double(Formatter *f, const Conversion *c)
{
    Type type = follows_aapcs(f) ? TYPE_FP128 : TYPE_X86_FP80;
    Real x = next_long_double(f, type);
    if (float_format(type)->fraction_bits + 1 == LDBL_MANT_DIG)
        add_by_host(f->out, c, "L", c->width, c->precision, (long double)x);
    else if (strchr(c->flags, '#') || (type == TYPE_X86_FP80 && tolower(c->letter) == 'a'))
        call_stop(f->call, END_UNSUPPORTED, "this conversion of another machine's long double");
    else
        add_foreign_real(f, c, x);
}

static void add_pointer(Formatter *f, const Conversion *c)
{
    char digits[24] = "(nil)";
    uint64_t address = next_value(f, TYPE_PTR);
    if (address)
        snprintf(digits, sizeof digits, "0x%" PRIx64, address);
    add_padded(f->out, c, digits, strlen(digits));
}

static void add_conversion(Formatter *f)
{
    Conversion c = read_conversion(f);
    bool known = c.letter && c.type != TYPE_VOID;
    if (known && strchr("diouxX", c.letter)) {
        add_integer(f, &c);
    } else if (known && strchr("aAeEfFgG", c.letter)) {
        add_by_host(f->out, &c, "", c.width, c.precision, as_double(next_value(f, TYPE_DOUBLE)));
    } else if (c.letter && strchr("aAeEfFgG", c.letter)) {
        add_long_double(f, &c);
    } else if (c.letter == 's' && c.type == TYPE_I32) {
        uint64_t limit = c.precision < 0 ? UINT64_MAX : (uint64_t)c.precision;
        uint64_t address = next_value(f, TYPE_PTR);
        const Text *text = call_string(f->call, 2, address, limit);
        VEC_PUSH(&f->call->library->state->strings_formatted,
                 (ByteRange){address, MIN(text->length + 1, limit)});
        add_padded(f->out, &c, text->bytes, text->length);
    } else if (c.letter == 'c' && c.type == TYPE_I32) {
        add_padded(f->out, &c, &(char){(char)next_value(f, TYPE_I32)}, 1);
    } else if (c.letter == 'p') {
        add_pointer(f, &c);
    } else if (known && c.letter == 'n') {
        store_aside(f->call, next_value(f, TYPE_PTR), f->out->length, c.type / 8);
    } else if (c.letter == '%') {
        text_add_char(f->out, '%');
    } else {
        call_stop(f->call, END_UNSUPPORTED, "a conversion of %s that is not modelled",
                  call_name(f->call));
    }
}

Text *call_format(LibraryCall *call, uint64_t format, uint64_t list)
{
    Formatter f = {call, list, call_string(call, 1, format, UINT64_MAX)->bytes,
                   call_scratch(call, 0)};
    call->library->state->strings_formatted.count = 0;
    while (*f.next && !call->stopped) {
        size_t plain = strcspn(f.next, "%");
        text_append(f.out, f.next, plain);
        f.next += plain;
        if (skip(&f, '%'))
            add_conversion(&f);
        if (f.out->length > MAX_TEXT)
            call_stop(call, END_LIMIT, "too much output");
    }
    call->library->work += f.out->length;
    return f.out;
}
