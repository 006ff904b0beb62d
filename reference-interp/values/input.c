/* Building, copying, checking and describing inputs. */
#include "reference-interp/values/input.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_RANGES_DESCRIBED = 8 };

void input_reset(RunInput *input)
{
    arena_reset(&input->arena);
    *input = (RunInput){.arena = input->arena};
}

void run_input_free(RunInput *input)
{
    arena_free(&input->arena);
    *input = (RunInput){0};
}

static void *copy_if_any(Arena *arena, const void *block, size_t size)
{
    return block ? arena_copy(arena, block, size) : NULL;
}

static const char *copy_name(Arena *arena, const char *name)
{
    return name ? arena_string(arena, name, strlen(name)) : NULL;
}

static CallAnswer copy_answer(Arena *arena, CallAnswer answer)
{
    answer.function = copy_name(arena, answer.function);
    answer.arguments = datum_copy(arena, answer.arguments);
    answer.result = datum_copy(arena, answer.result);
    answer.writes = copy_if_any(arena, answer.writes, answer.write_count * sizeof(CallWrite));
    for (uint32_t i = 0; answer.writes && i < answer.write_count; i++) {
        CallWrite *write = &answer.writes[i];
        write->bytes = copy_if_any(arena, write->bytes, write->size);
        write->undef = copy_if_any(arena, write->undef, write->size);
    }
    return answer;
}

void run_input_copy(RunInput *to, const RunInput *from)
{
    input_reset(to);
    Arena *arena = &to->arena;
    to->seed = from->seed;
    to->layout = from->layout;
    to->calls_use_memory = from->calls_use_memory;
    to->leaving_event = from->leaving_event;
    to->unwinding_calls = from->unwinding_calls;
    to->caught_types = from->caught_types;
    for (uint32_t i = 0; i < from->arguments.count; i++)
        ARENA_PUSH(arena, &to->arguments, datum_copy(arena, from->arguments.items[i]));
    for (uint32_t i = 0; i < from->objects.count; i++) {
        InputObject object = from->objects.items[i];
        object.global = copy_name(arena, object.global);
        object.bytes = copy_if_any(arena, object.bytes, object.size);
        object.undef = copy_if_any(arena, object.undef, object.size);
        object.pointers =
            copy_if_any(arena, object.pointers, object.pointer_count * sizeof(InputPointer));
        ARENA_PUSH(arena, &to->objects, object);
    }
    for (uint32_t i = 0; i < from->hints.count; i++)
        ARENA_PUSH(arena, &to->hints, from->hints.items[i]);
    for (uint32_t i = 0; i < from->answers.count; i++)
        ARENA_PUSH(arena, &to->answers, copy_answer(arena, from->answers.items[i]));
}

uint32_t input_add_object(RunInput *input, const char *global, uint64_t size, uint64_t align)
{
    Arena *arena = &input->arena;
    ARENA_PUSH(
        arena, &input->objects,
        (InputObject){copy_name(arena, global), size, align, .bytes = arena_alloc(arena, size)});
    return input->objects.count;
}

/* An array of pointers to copies of the strings, ending in null. */
static uint32_t add_string_array(RunInput *input, uint32_t count, const char *const *strings)
{
    const uint64_t slot = sizeof(uint64_t);
    InputPointer *pointers = ARENA_ARRAY(&input->arena, InputPointer, count);
    for (uint32_t i = 0; i < count; i++) {
        size_t size = strlen(strings[i]) + 1;
        pointers[i] = (InputPointer){i * slot, input_add_object(input, NULL, size, 1)};
        memcpy(VEC_LAST(&input->objects).bytes, strings[i], size);
    }
    uint32_t array = input_add_object(input, NULL, (count + 1) * slot, slot);
    VEC_LAST(&input->objects).pointers = pointers;
    VEC_LAST(&input->objects).pointer_count = count;
    return array;
}

void input_for_main(RunInput *input, const Func *f, int argc, const char *const *argv)
{
    input_reset(input);
    for (uint32_t i = 0; i < f->parameter_count; i++) {
        Type t = value_type(f, func_arg(i));
        Datum argument = datum_new(&input->arena, f->module, t);
        if (i == 0 && type_is_int(t))
            *argument.scalars = scalar_of(t, (uint64_t)argc);
        else if (t == TYPE_PTR)
            argument.scalars->object = add_string_array(input, i == 1 ? (uint32_t)argc : 0, argv);
        ARENA_PUSH(&input->arena, &input->arguments, argument);
    }
}

static bool has_types_of(const Module *m, Type t, const Scalar **next)
{
    if (type_is_scalar(t))
        return (*next)++->type == t;
    const TypeInfo *info = type_info(m, t);
    for (uint64_t i = 0; info->size && i < info->count; i++)
        if (!has_types_of(m, type_member(m, t, i), next))
            return false;
    return true;
}

bool input_arguments_fit(const RunInput *input, const Func *f)
{
    if (input->arguments.count != f->parameter_count)
        return false;
    for (uint32_t i = 0; i < f->parameter_count; i++) {
        Datum argument = input->arguments.items[i];
        Type t = value_type(f, func_arg(i));
        const Scalar *next = argument.scalars;
        if (argument.count != type_scalar_count(f->module, t) || !has_types_of(f->module, t, &next))
            return false;
    }
    return true;
}

static bool datum_names_objects(const RunInput *input, Datum datum)
{
    for (uint32_t i = 0; i < datum.count; i++)
        if (datum.scalars[i].object > input->objects.count)
            return false;
    return true;
}

bool input_is_sparse(const RunInput *input)
{
    for (uint32_t i = 0; i < input->objects.count; i++)
        if (input->objects.items[i].extent)
            return true;
    return false;
}

bool input_can_be_defined(const RunInput *input)
{
    for (uint32_t i = 0; i < input->objects.count; i++)
        if (input->objects.items[i].address == AT_NULL)
            return false;
    return !input_is_sparse(input);
}

bool input_is_consistent(const RunInput *input)
{
    bool consistent = true;
    for (uint32_t i = 0; i < input->arguments.count; i++)
        consistent &= datum_names_objects(input, input->arguments.items[i]);
    for (uint32_t i = 0; i < input->objects.count; i++) {
        const InputObject *object = &input->objects.items[i];
        consistent &= object->within <= i && !(object->extent && object->size);
        for (uint32_t j = 0; j < object->pointer_count; j++) {
            const InputPointer *pointer = &object->pointers[j];
            consistent &= pointer->object - 1 < input->objects.count &&
                          pointer->offset < object->size &&
                          object->size - pointer->offset >= sizeof(uint64_t);
        }
    }
    for (uint32_t i = 0; i < input->answers.count; i++) {
        const CallAnswer *answer = &input->answers.items[i];
        consistent &= datum_names_objects(input, answer->arguments) &&
                      datum_names_objects(input, answer->result);
        for (uint32_t j = 0; j < answer->write_count; j++)
            consistent &=
                answer->writes[j].object - 1 < input->objects.count && answer->writes[j].bytes;
    }
    return consistent;
}

bool input_fits(const RunInput *input, const Func *f)
{
    const Module *m = f->module;
    for (uint32_t i = 0; i < input->objects.count; i++) {
        const InputObject *object = &input->objects.items[i];
        if (!object->global)
            continue;
        SymbolId id = module_find(m, object->global);
        const Symbol *symbol = id ? module_symbol(m, id) : NULL;
        if (!symbol || symbol->kind != SYMBOL_VARIABLE || !type_is_sized(m, symbol->type) ||
            object->size - type_size(m, symbol->type) >
                (symbol_is_local(symbol) ? 0 : MAX_GLOBAL_GROWTH))
            return false;
    }
    return input_arguments_fit(input, f) && input_is_consistent(input);
}

static bool name_pointer(Text *out, const Scalar *pointer, const void *context)
{
    const RunInput *input = context;
    if (!pointer->object)
        return false;
    text_add(out, "ptr ");
    place_describe(out, input->objects.items[pointer->object - 1].global, pointer->object,
                   pointer->bits.words[0]);
    return true;
}

static void describe_place(Text *out, const RunInput *input, uint32_t number, uint64_t offset)
{
    const InputObject *object = &input->objects.items[number - 1];
    if (object->within)
        place_describe(out, NULL, object->within, object->address + offset);
    else
        place_describe(out, object->global, number, offset);
}

static void describe_object(Text *out, const RunInput *input, uint32_t index)
{
    const InputObject *object = &input->objects.items[index];
    describe_place(out, input, index + 1, 0);
    text_format(out, " = %" PRIu64 " bytes: ", object->size + object->extent);
    if (object->extent)
        text_add(out, "sparse");
    else if (object->global && !object->bytes)
        text_add(out, "its initializer");
    else
        bytes_describe(out, object->bytes, object->undef, object->size);
    if (object->pointer_count)
        text_format(out, ", with %u pointers", object->pointer_count);
    text_add_char(out, '\n');
}

static bool datum_points_into(Datum datum, uint32_t number)
{
    for (uint32_t i = 0; i < datum.count; i++)
        if (datum.scalars[i].object == number)
            return true;
    return false;
}

static const InputPointer *pointer_at(const InputObject *object, uint64_t offset)
{
    for (uint32_t i = 0; i < object->pointer_count; i++)
        if (object->pointers[i].offset == offset)
            return &object->pointers[i];
    return NULL;
}

/* One line, for a pointer or for a run of shown bytes. Returns its end. */
static uint64_t describe_range(Text *out, const RunInput *input, uint32_t number, uint64_t start,
                               const IdMap *shown)
{
    const InputObject *object = &input->objects.items[number - 1];
    const InputPointer *pointer = pointer_at(object, start);
    uint64_t end = start + (pointer ? sizeof(uint64_t) : 1);
    while (!pointer && idmap_get(shown, input_byte_key(number, end)) && !pointer_at(object, end))
        end++;
    describe_place(out, input, number, start);
    text_add(out, pointer ? " holds ptr " : " holds ");
    if (pointer)
        describe_place(out, input, pointer->object, pointer->displacement);
    else
        bytes_describe(out, object->bytes + start, object->undef ? object->undef + start : NULL,
                       end - start);
    text_add_char(out, '\n');
    return end;
}

static void describe_object_part(Text *out, const RunInput *input, uint32_t number,
                                 const IdMap *shown)
{
    const InputObject *object = &input->objects.items[number - 1];
    if (!object->global && !object->within) {
        text_format(out, "object%u has %" PRIu64 " bytes", number, object->size + object->extent);
        if (object->address && !object->extent)
            text_format(out, " at 0x%" PRIx64, object->address == AT_NULL ? 0 : object->address);
        text_add(out, object->read_only ? ", all constant\n" : "\n");
    }
    uint32_t lines = 0;
    for (uint64_t at = 0; object->bytes && at < object->size;) {
        if (!idmap_get(shown, input_byte_key(number, at))) {
            at++;
        } else if (lines++ < MOST_RANGES_DESCRIBED) {
            at = describe_range(out, input, number, at, shown);
        } else {
            text_add(out, "...\n");
            break;
        }
    }
}

/* A byte of it is shown, or an argument, an answer or a shown pointer refers to it. */
static bool is_mentioned(const RunInput *input, uint32_t number, const IdMap *shown)
{
    bool found = false;
    for (uint32_t i = 0; i < input->arguments.count; i++)
        found |= datum_points_into(input->arguments.items[i], number);
    for (uint32_t i = 0; i < input->answers.count; i++)
        found |= datum_points_into(input->answers.items[i].result, number);
    for (uint32_t i = 0; i < input->objects.count; i++) {
        const InputObject *holder = &input->objects.items[i];
        for (uint32_t j = 0; j < holder->pointer_count; j++)
            found |= holder->pointers[j].object == number &&
                     idmap_get(shown, input_byte_key(i + 1, holder->pointers[j].offset));
    }
    const InputObject *object = &input->objects.items[number - 1];
    for (uint64_t at = 0; !found && at < object->size; at++)
        found = idmap_get(shown, input_byte_key(number, at));
    return found;
}

void input_describe(Text *out, const RunInput *input, const Func *f)
{
    input_describe_part(out, input, f, NULL);
}

void input_describe_part(Text *out, const RunInput *input, const Func *f, const IdMap *shown)
{
    for (uint32_t i = 0; i < input->arguments.count; i++) {
        const char *name = f && i < f->parameter_count ? value_name(f, func_arg(i)) : "";
        if (*name)
            text_format(out, "%%%s = ", name);
        else
            text_format(out, "%%%u = ", i);
        datum_describe_in(out, input->arguments.items[i], name_pointer, input);
        text_add_char(out, '\n');
    }
    for (uint32_t i = 0; i < input->objects.count; i++)
        if (!shown)
            describe_object(out, input, i);
        else if (is_mentioned(input, i + 1, shown))
            describe_object_part(out, input, i + 1, shown);
    for (uint32_t i = 0; i < UNWINDING_QUERIES; i++)
        if (input->unwinding_calls >> i & 1)
            text_format(out, "unknown call %u throws\n", i + 1);
    if (input->unwinding_calls >> UNWINDING_QUERIES)
        text_add(out, "unknown calls that write no memory throw\n");
    for (uint32_t i = 0; i < input->answers.count; i++) {
        const CallAnswer *answer = &input->answers.items[i];
        if (shown && !answer->result.count && !answer->never_returns)
            continue;
        if (answer->function)
            text_format(out, "@%s gives ", answer->function);
        else
            text_format(out, "unknown call %u gives ", answer->event + 1);
        if (answer->never_returns)
            text_add(out, "no return");
        else
            datum_describe_in(out, answer->result, name_pointer, input);
        text_add_char(out, '\n');
    }
}
