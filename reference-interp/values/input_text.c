/* An input as one line of words. Numbers are hexadecimal, and a word that describes part of an
 * object, answer or write belongs to the latest one:
 *
 *     v1 seed=2a arg=i8:ff,i8:poison arg=ptr:4#1 object=10,8,0 bytes=0102... pointer=8,1,0 */
#include "reference-interp/values/input.h"

#include "reference-interp/values/wide.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#define VERSION "v1"

enum { MAX_OBJECT_BYTES = 1 << 28 };

static void print_wide(Text *out, WideInt bits)
{
    uint32_t top = (MAX(wideint_length(bits), 1) - 1) / 64;
    text_format(out, "%" PRIx64, bits.words[top]);
    while (top-- > 0)
        text_format(out, "%016" PRIx64, bits.words[top]);
}

static void print_scalar_word(Text *out, const Scalar *scalar)
{
    Type t = scalar->type;
    if (type_is_int(t))
        text_format(out, "i%u:", t);
    else if (type_address_space(t))
        text_format(out, "ptr%x:", type_address_space(t));
    else
        text_format(out, "%s:", type_is_pointer(t) ? "ptr" : float_format(t)->text);
    if (scalar->poison) {
        text_add(out, "poison");
        return;
    }
    print_wide(out, scalar->bits);
    if (!wideint_is_zero(scalar->undef)) {
        text_add_char(out, '?');
        print_wide(out, scalar->undef);
    }
    if (scalar->object)
        text_format(out, "#%x", scalar->object);
}

static void print_datum(Text *out, const char *key, Datum datum)
{
    text_format(out, " %s=", key);
    for (uint32_t i = 0; i < datum.count; i++) {
        text_add(out, i ? "," : "");
        print_scalar_word(out, &datum.scalars[i]);
    }
}

/* Zeros at the end are left out. */
static void print_bytes(Text *out, const char *key, const uint8_t *bytes, uint64_t size)
{
    if (!bytes)
        return;
    while (size && !bytes[size - 1])
        size--;
    text_format(out, " %s=", key);
    for (uint64_t i = 0; i < size; i++)
        text_format(out, "%02x", bytes[i]);
}

static void print_name(Text *out, const char *name)
{
    text_add(out, name ? "@" : "");
    for (; name && *name; name++)
        if (isalnum((unsigned char)*name) || strchr("._$-", *name))
            text_add_char(out, *name);
        else
            text_format(out, "%%%02x", (unsigned char)*name);
}

static void print_object(Text *out, const InputObject *object)
{
    text_format(out, " object=%" PRIx64 ",%" PRIx64 ",%" PRIx64, object->size, object->align,
                object->address);
    print_name(out, object->global);
    text_add(out, object->read_only ? " constant" : "");
    if (object->extent || object->within)
        text_format(out, " sparse=%" PRIx64 ",%x", object->extent, object->within);
    print_bytes(out, "bytes", object->bytes, object->size);
    print_bytes(out, "undef", object->undef, object->size);
    for (uint32_t i = 0; i < object->pointer_count; i++) {
        const InputPointer *pointer = &object->pointers[i];
        text_format(out, " pointer=%" PRIx64 ",%x,%" PRIx64, pointer->offset, pointer->object,
                    pointer->displacement);
    }
}

static void print_answer(Text *out, const CallAnswer *answer)
{
    text_format(out, " answer=%x,%x", answer->event, answer->never_returns);
    print_name(out, answer->function);
    print_datum(out, "given", answer->arguments);
    print_datum(out, "gives", answer->result);
    for (uint32_t i = 0; i < answer->write_count; i++) {
        const CallWrite *write = &answer->writes[i];
        text_format(out, " write=%x,%" PRIx64 ",%" PRIx64, write->object, write->offset,
                    write->size);
        print_bytes(out, "bytes", write->bytes, write->size);
        print_bytes(out, "undef", write->undef, write->size);
    }
}

void input_print(Text *out, const RunInput *input)
{
    text_add(out, VERSION);
    if (input->seed)
        text_format(out, " seed=%" PRIx64, input->seed);
    if (input->layout)
        text_format(out, " layout=%x", input->layout);
    if (input->leaving_event)
        text_format(out, " leave=%x", input->leaving_event);
    if (input->unwinding_calls)
        text_format(out, " unwind=%" PRIx64 ",%" PRIx64, input->unwinding_calls,
                    input->caught_types);
    text_add(out, input->calls_use_memory ? " memory" : "");
    for (uint32_t i = 0; i < input->hints.count; i++)
        text_format(out, " hint=%" PRIx64, input->hints.items[i]);
    for (uint32_t i = 0; i < input->arguments.count; i++)
        print_datum(out, "arg", input->arguments.items[i]);
    for (uint32_t i = 0; i < input->objects.count; i++)
        print_object(out, &input->objects.items[i]);
    for (uint32_t i = 0; i < input->answers.count; i++)
        print_answer(out, &input->answers.items[i]);
}

typedef struct Parser {
    RunInput *input;
    const char *next;
    bool failed;
    /* The latest object or write. */
    uint8_t **bytes;
    uint8_t **undef;
    uint64_t size;
    uint64_t total_size;
    VEC(InputPointer) pointers;
    VEC(CallWrite) writes;
} Parser;

static bool accept(Parser *p, const char *word)
{
    size_t length = strlen(word);
    bool found = strncmp(p->next, word, length) == 0;
    p->next += found ? length : 0;
    return found;
}

static uint32_t read_digit(Parser *p)
{
    int c = tolower((unsigned char)*p->next);
    p->failed |= !isxdigit(c);
    p->next += !p->failed;
    return p->failed ? 0 : (uint32_t)(isdigit(c) ? c - '0' : c - 'a' + 10);
}

static uint8_t read_byte(Parser *p)
{
    uint32_t high = read_digit(p);
    return (uint8_t)(high << 4 | read_digit(p));
}

static WideInt read_wide(Parser *p, uint32_t width)
{
    WideInt bits = {{0}};
    do {
        p->failed |= wideint_length(bits) > MAX_INT_BITS - 4;
        bits = wideint_or(wideint_shift_left(bits, 4), wideint(read_digit(p)));
    } while (!p->failed && isxdigit((unsigned char)*p->next));
    p->failed |= wideint_length(bits) > width;
    return bits;
}

/* With the comma after it, if there is one. */
static uint64_t read_number(Parser *p, uint32_t width)
{
    uint64_t number = read_wide(p, width).words[0];
    accept(p, ",");
    return number;
}

static Type read_type(Parser *p)
{
    if (accept(p, "ptr:"))
        return TYPE_PTR;
    if (accept(p, "ptr")) {
        Type t = TYPE_PTR + (Type)read_number(p, floor_log2(ADDRESS_SPACES));
        p->failed |= !accept(p, ":");
        return t;
    }
    for (Type t = TYPE_FIRST_FLOAT; type_is_float(t); t++) {
        if (accept(p, float_format(t)->text)) {
            p->failed |= !accept(p, ":");
            return t;
        }
    }
    uint32_t width = 0;
    p->failed |= !accept(p, "i");
    while (isdigit((unsigned char)*p->next) && width <= MAX_INT_BITS)
        width = 10 * width + (uint32_t)(*p->next++ - '0');
    p->failed |= !type_is_int(width) || !accept(p, ":");
    return p->failed ? TYPE_I1 : width;
}

static Scalar read_scalar(Parser *p)
{
    Scalar scalar = {.type = read_type(p)};
    scalar.poison = accept(p, "poison");
    if (scalar.poison)
        return scalar;
    scalar.bits = read_wide(p, scalar_bits(scalar.type));
    if (accept(p, "?"))
        scalar.undef = read_wide(p, scalar_bits(scalar.type));
    scalar.bits = wideint_without(scalar.bits, scalar.undef);
    if (type_is_pointer(scalar.type) && accept(p, "#"))
        scalar.object = (uint32_t)read_wide(p, 32).words[0];
    return scalar;
}

static bool at_word_end(const Parser *p)
{
    return p->failed || !*p->next || isspace((unsigned char)*p->next);
}

static Datum read_datum(Parser *p)
{
    VEC(Scalar) scalars = {0};
    while (!at_word_end(p)) {
        ARENA_PUSH(&p->input->arena, &scalars, read_scalar(p));
        p->failed |= scalars.count > MAX_SCALARS || (!accept(p, ",") && !at_word_end(p));
    }
    return (Datum){scalars.count, scalars.items};
}

static const char *read_name(Parser *p)
{
    if (!accept(p, "@"))
        return NULL;
    char *name = arena_alloc(&p->input->arena, strcspn(p->next, " ") + 1);
    for (char *end = name; !at_word_end(p); end++)
        if (accept(p, "%"))
            *end = (char)read_byte(p);
        else
            *end = *p->next++;
    return name;
}

static void read_bytes(Parser *p, uint8_t **field)
{
    p->failed |= !field || *field;
    if (p->failed)
        return;
    *field = arena_alloc(&p->input->arena, p->size);
    for (uint64_t i = 0; i < p->size && !at_word_end(p); i++)
        (*field)[i] = read_byte(p);
}

static uint64_t read_size(Parser *p)
{
    p->size = read_number(p, 32);
    p->failed |= (p->total_size += p->size) > MAX_OBJECT_BYTES;
    return p->size;
}

static void read_object(Parser *p)
{
    ARENA_PUSH(&p->input->arena, &p->input->objects, (InputObject){.size = read_size(p)});
    InputObject *object = &VEC_LAST(&p->input->objects);
    object->align = read_number(p, 33);
    object->address = read_number(p, 64);
    object->global = read_name(p);
    p->failed |= object->align && !is_power_of_two(object->align);
    p->bytes = &object->bytes;
    p->undef = &object->undef;
    p->pointers.count = p->pointers.capacity = 0;
}

static void read_pointer(Parser *p, InputObject *object)
{
    InputPointer pointer = {.offset = read_number(p, 64)};
    pointer.object = (uint32_t)read_number(p, 32);
    pointer.displacement = read_number(p, 64);
    ARENA_PUSH(&p->input->arena, &p->pointers, pointer);
    object->pointers = p->pointers.items;
    object->pointer_count = p->pointers.count;
}

static void read_answer(Parser *p)
{
    CallAnswer answer = {.event = (uint32_t)read_number(p, 32)};
    answer.never_returns = read_number(p, 1);
    answer.function = read_name(p);
    ARENA_PUSH(&p->input->arena, &p->input->answers, answer);
    p->writes.count = p->writes.capacity = 0;
}

static void read_write(Parser *p, CallAnswer *answer)
{
    CallWrite write = {.object = (uint32_t)read_number(p, 32)};
    write.offset = read_number(p, 64);
    write.size = read_size(p);
    ARENA_PUSH(&p->input->arena, &p->writes, write);
    answer->writes = p->writes.items;
    answer->write_count = p->writes.count;
    p->bytes = &VEC_LAST(&p->writes).bytes;
    p->undef = &VEC_LAST(&p->writes).undef;
}

static void read_unwinding(Parser *p)
{
    p->input->unwinding_calls = read_number(p, 64);
    p->input->caught_types = read_number(p, 64);
}

static void read_sparseness(Parser *p, InputObject *object)
{
    object->extent = read_number(p, 63);
    object->within = (uint32_t)read_number(p, 32);
}

static void read_word(Parser *p)
{
    RunInput *input = p->input;
    InputObject *object = input->objects.count ? &VEC_LAST(&input->objects) : NULL;
    CallAnswer *answer = input->answers.count ? &VEC_LAST(&input->answers) : NULL;
    if (accept(p, "seed="))
        input->seed = read_number(p, 64);
    else if (accept(p, "layout="))
        input->layout = (uint32_t)read_number(p, floor_log2(LAYOUT_COUNT));
    else if (accept(p, "leave="))
        input->leaving_event = (uint32_t)read_number(p, 32);
    else if (accept(p, "unwind="))
        read_unwinding(p);
    else if (accept(p, "memory"))
        input->calls_use_memory = true;
    else if (accept(p, "hint="))
        ARENA_PUSH(&input->arena, &input->hints, read_number(p, 64));
    else if (accept(p, "arg="))
        ARENA_PUSH(&input->arena, &input->arguments, read_datum(p));
    else if (accept(p, "object="))
        read_object(p);
    else if (accept(p, "bytes="))
        read_bytes(p, p->bytes);
    else if (accept(p, "undef="))
        read_bytes(p, p->undef);
    else if (object && accept(p, "constant"))
        object->read_only = true;
    else if (object && accept(p, "sparse="))
        read_sparseness(p, object);
    else if (object && accept(p, "pointer="))
        read_pointer(p, object);
    else if (accept(p, "answer="))
        read_answer(p);
    else if (answer && accept(p, "given="))
        answer->arguments = read_datum(p);
    else if (answer && accept(p, "gives="))
        answer->result = read_datum(p);
    else if (answer && accept(p, "write="))
        read_write(p, answer);
    else
        p->failed = true;
}

bool input_parse(RunInput *input, const char *text, size_t length, Diagnostic *error)
{
    input_reset(input);
    const char *start = arena_string(&input->arena, text, length);
    Parser p = {input, start};
    if (!accept(&p, VERSION) || !at_word_end(&p))
        return diagnose(error, 0, 0, "the input is not of version " VERSION);
    while (!p.failed && *(p.next += strspn(p.next, " \t\r\n"))) {
        read_word(&p);
        p.failed |= !at_word_end(&p);
    }
    if (p.failed)
        return diagnose(error, 0, 0, "the input is malformed at character %td", p.next - start + 1);
    return input_is_consistent(input) ||
           diagnose(error, 0, 0, "the input names an object that it lacks");
}
