/* C has no type for most of what IR can pass, and no way to choose the bits that a convention
 * leaves open. So every function is declared to take whole registers and stack words, which a C
 * compiler puts just where the layout says. */
#include "fuzz/compilers/c_driver.h"

#include "fuzz/compilers/c_driver_frames.h"
#include "fuzz/engines/callee.h"
#include "reference-interp/values/wide.h"

enum { MOST_BYTE_CHECKS = 16, BYTES_PER_LINE = 16, SECONDS = 10, ANSWER_BYTES = 4096 };

/* Text */

/* Whatever the text holds, it stays a comment. */
static void add_comment(Driver *d, const char *lead, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, "\r\n");
        text_format(d->out, "//%s%.*s\n", lead, (int)length, text);
        text += length + (text[length] != '\0');
    }
}

static const char *quoted(Driver *d, const char *bytes, size_t length)
{
    Text text = {0};
    for (size_t i = 0; i < length; i++) {
        unsigned char c = (unsigned char)bytes[i];
        bool is_plain = c >= ' ' && c <= '~' && !strchr("\"\\?", c);
        text_format(&text, is_plain ? "%c" : "\\%03o", c);
    }
    const char *literal = arena_format(&d->arena, "\"%s\"", text_string(&text));
    text_free(&text);
    return literal;
}

static const char *label_of(Driver *d, const char *name)
{
    return arena_format(&d->arena, "__asm__(%s)", quoted(d, name, strlen(name)));
}

/* Parameters and results */

static uint32_t registers_needed(const Driver *d, const AbiLayout *layout, AbiHome home)
{
    if (home == HOME_VECTOR)
        return MIN(layout->vectors_used, VECTOR_ARGUMENTS);
    uint32_t count = layout->stack_bytes ? d->abi->integer_argument_count : 1;
    for (uint32_t i = 0; i < layout->arguments.count; i++)
        for (uint32_t k = count; k < d->abi->integer_argument_count; k++)
            if (layout->arguments.items[i].home == HOME_INTEGER &&
                layout->arguments.items[i].at == d->abi->integer_arguments[k])
                count = k + 1;
    return count;
}

static void add_item(Driver *d, Frame *frame, Location at, const char *separator)
{
    text_add(d->out, separator);
    if (!frame && at.home == HOME_VECTOR)
        text_format(d->out, "Vector v%u", at.number);
    else if (!frame)
        text_format(d->out, "uint64_t %s", driver_location_name(d, at));
    else if (at.home == HOME_VECTOR)
        text_format(d->out, "(Vector){" HEX ", " HEX "}", driver_frame_word(frame, at),
                    driver_frame_word(frame, (Location){HOME_VECTOR, at.number, 1}));
    else
        text_add(d->out, driver_frame_value(d, frame, at));
}

/* The arguments in `frame`, or without one the parameters. */
static void add_list(Driver *d, const AbiLayout *layout, Frame *frame)
{
    const char *separator = frame ? ",\n        " : ", ";
    for (uint32_t i = 0; i < registers_needed(d, layout, HOME_INTEGER); i++)
        add_item(d, frame, (Location){HOME_INTEGER, d->abi->integer_arguments[i]},
                 i ? separator : "");
    for (uint32_t i = 0; i < registers_needed(d, layout, HOME_VECTOR); i++)
        add_item(d, frame, (Location){HOME_VECTOR, i}, separator);
    for (uint32_t i = 0; i < layout->stack_bytes / WORD; i++)
        add_item(d, frame, (Location){HOME_STACK, i}, separator);
}

/* C can name the result registers of only one class at a time. */
static const char *result_type(const AbiPart *part)
{
    return part && part->home == HOME_VECTOR ? "Vectors" : "Integers";
}

static void add_preamble(Driver *d)
{
    bool is_x86 = d->abi->architecture == ARCH_X86_64;
    text_format(d->out,
                "\n#define _GNU_SOURCE\n#include <stdint.h>\n#include <stdio.h>\n"
                "#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\n\n"
                "typedef uint64_t Vector __attribute__((vector_size(16)));\n"
                "typedef struct { uint64_t %s; } Integers;\n"
                "typedef struct { Vector %s; } Vectors;\n\n"
                "static int calls;\n\n"
                "static void expect(const char *what, uint64_t got, uint64_t wanted, uint64_t mask)"
                "\n{\n    if ((got ^ wanted) & mask) {\n"
                "        fprintf(stderr, \"wrong: %%s is %%#lx, and must be %%#lx\\n\", what, "
                "got & mask, wanted & mask);\n"
                "        _exit(1);\n    }\n}\n\n",
                is_x86 ? "rax, rdx" : "x0, x1", is_x86 ? "v0" : "v0, v1, v2, v3");
}

/* Memory */

static void declare_objects(Driver *d)
{
    const RunInput *input = d->shown->input;
    EACH_SYMBOL (id, d->m) {
        const Symbol *symbol = module_symbol(d->m, id);
        if (symbol->kind != SYMBOL_VARIABLE || symbol_is_local(symbol) ||
            (!symbol->data && library_variable(symbol->name, &(uint64_t){0})))
            continue;
        uint64_t size = type_is_sized(d->m, symbol->type) ? type_size(d->m, symbol->type) : 0;
        text_format(d->out, "%sunsigned char global%u[%" PRIu64 "] %s%s;\n",
                    symbol->data ? "extern " : "_Alignas(4096) ", id, MAX(size, 1),
                    label_of(d, symbol->name), symbol->data ? "" : " = {0}");
    }
    for (uint32_t i = 0; i < input->objects.count; i++) {
        const InputObject *object = &input->objects.items[i];
        uint64_t align = MAX(object->align, 1);
        if (object->global && driver_is_visible(d, object->global))
            text_format(d->out, "#define OBJECT%u global%u\n", i + 1,
                        module_find(d->m, object->global));
        else /* with no more alignment than it was promised */
            text_format(d->out,
                        "static _Alignas(%" PRIu64 ") unsigned char memory%u[%" PRIu64 "];\n"
                        "#define OBJECT%u (memory%u + %" PRIu64 ")\n",
                        2 * align, i + 1, align + object->size + 1, i + 1, i + 1, align);
    }
}

static void fill_objects(Driver *d)
{
    const RunInput *input = d->shown->input;
    for (uint32_t i = 0; i < input->objects.count; i++) {
        const InputObject *object = &input->objects.items[i];
        if (object->bytes && object->size) {
            text_format(d->out, "    memcpy(OBJECT%u,", i + 1);
            for (uint64_t k = 0; k < object->size; k++)
                text_format(d->out, "%s\\x%02x%s", k % BYTES_PER_LINE ? "" : "\n           \"",
                            object->bytes[k],
                            (k + 1) % BYTES_PER_LINE && k + 1 < object->size ? "" : "\"");
            text_format(d->out, ", %" PRIu64 ");\n", object->size);
        }
        for (uint32_t k = 0; k < object->pointer_count; k++) {
            InputPointer pointer = object->pointers[k];
            text_format(d->out, "    memcpy(OBJECT%u + %" PRIu64 ", &(uint64_t){%s}, 8);\n", i + 1,
                        pointer.offset,
                        pointer.object
                            ? driver_object_address(d, pointer.object, pointer.displacement)
                            : arena_format(&d->arena, HEX, pointer.displacement));
        }
    }
}

static const OutcomeObject *actual_object(const Driver *d, uint32_t index)
{
    const ObjectList *actual = &d->shown->actual->objects;
    const char *global = d->shown->expected->objects.items[index].global;
    for (uint32_t i = 0; global && i < actual->count; i++)
        if (actual->items[i].global && strcmp(actual->items[i].global, global) == 0)
            return &actual->items[i];
    return global ? NULL : &actual->items[index];
}

static bool holds_pointer(const Driver *d, uint32_t index, uint64_t offset)
{
    const RunInput *input = d->shown->input;
    for (uint32_t k = 0;
         index < input->objects.count && k < input->objects.items[index].pointer_count; k++)
        if (offset - input->objects.items[index].pointers[k].offset < WORD)
            return true;
    return false;
}

static void check_object(Driver *d, uint32_t index)
{
    const OutcomeObject *expected = &d->shown->expected->objects.items[index];
    const OutcomeObject *actual = actual_object(d, index);
    if (!expected->bytes || !actual || !actual->bytes || !driver_is_visible(d, expected->global))
        return;
    const char *name =
        expected->global ? arena_format(&d->arena, "global%u", module_find(d->m, expected->global))
                         : arena_format(&d->arena, "OBJECT%u", index + 1);
    for (uint64_t k = 0, checks = 0; k < expected->size && checks < MOST_BYTE_CHECKS; k++) {
        uint8_t mask = expected->undef ? ~expected->undef[k] : UINT8_MAX;
        if (!((expected->bytes[k] ^ actual->bytes[k]) & mask) || holds_pointer(d, index, k))
            continue;
        text_format(d->out, "    expect(\"%s[%" PRIu64 "]\", %s[%" PRIu64 "], 0x%x, 0x%x);\n", name,
                    k, name, k, expected->bytes[k], mask);
        checks++;
    }
}

/* Unknown functions */

static const Event *nth_call(const Outcome *outcome, uint32_t number)
{
    for (uint32_t i = 0; i < outcome->events.count; i++)
        if (outcome->events.items[i].kind == EVENT_CALL && number-- == 0)
            return &outcome->events.items[i];
    return NULL;
}

static uint32_t first_scalar(const AbiSignature *signature, uint32_t argument)
{
    const TypeInfo *type = type_info(signature->module, signature->function);
    uint32_t first = 0;
    for (uint32_t i = 0; i < argument; i++)
        first += type_scalar_count(signature->module, i < type->count
                                                          ? type->members[i]
                                                          : signature->variadic[i - type->count]);
    return first;
}

static void add_answer(Driver *d, const UnknownCallee *callee, Datum result)
{
    const AbiParts *parts = &callee->layout.result;
    Frame frame = driver_frame_new(d, 0, execute_junk(d->shown->input));
    for (uint32_t i = 0; result.count && i < parts->count; i++) {
        const AbiPart *part = &parts->items[i];
        passing_give(part, result.scalars, &frame.registers, 0);
        if (part->type == TYPE_PTR && frame.registers.integers[part->at])
            frame.register_pointers[part->at] =
                arena_format(&d->arena, "(uint64_t)calloc(1, %d)", ANSWER_BYTES);
    }
    if (callee->layout.returned_address)
        frame.register_pointers[X86_RAX] = abi_integer_name(d->abi, X86_RDI);
    bool in_vectors = parts->count && parts->items->home == HOME_VECTOR;
    text_format(d->out, "    return (%s){", result_type(parts->items));
    for (uint32_t i = 0; i < (in_vectors ? parts->count : 2); i++)
        add_item(d, &frame,
                 in_vectors ? (Location){HOME_VECTOR, i}
                            : (Location){HOME_INTEGER, d->abi->integer_results[i]},
                 i ? ", " : "");
    text_add(d->out, "};\n");
}

static void add_expected_call(Driver *d, const UnknownCallee *callee, uint32_t number)
{
    const Event *event = nth_call(d->shown->expected, number);
    const Event *actual = nth_call(d->shown->actual, number);
    const Scalar *masks =
        driver_masks_of(d, event->arguments, actual ? actual->arguments : (Datum){0});
    text_format(d->out, "    case %u:\n", number);
    for (uint32_t i = 0; i < callee->layout.arguments.count; i++) {
        const AbiPart *part = &callee->layout.arguments.items[i];
        uint32_t first = first_scalar(&callee->signature, part->argument);
        if (first + part->scalar + part->lanes <= event->arguments.count)
            driver_add_checks(
                d, arena_format(&d->arena, "call %u, argument %u", number + 1, part->argument + 1),
                "", *part, event->arguments.scalars + first, masks + first);
    }
    add_answer(d, callee, actual ? actual->result : (Datum){0});
}

static void define_callee(Driver *d, SymbolId id)
{
    const char *name = module_symbol(d->m, id)->name;
    UnknownCallee callee = callee_describe(&d->arena, d->abi, d->m, id);
    for (int defining = 0; defining < 2; defining++) {
        text_format(d->out, "%s%s callee%u(", defining ? "" : "\n",
                    result_type(callee.layout.result.items), id);
        add_list(d, &callee.layout, NULL);
        text_format(d->out, defining ? ")\n%s" : ") %s;\n", defining ? "{\n" : label_of(d, name));
    }
    if (callee.layout.announces_vectors)
        text_format(d->out,
                    "    unsigned char al;\n    __asm__ volatile(\"\" : \"=a\"(al));\n"
                    "    expect(\"whether al counts the vectors\", al >= %u && al <= %d, 1, 1);\n",
                    callee.layout.vectors_used, VECTOR_ARGUMENTS);
    text_add(d->out, "    switch (calls++) {\n");
    const Event *event;
    for (uint32_t i = 0; !callee.undefined && (event = nth_call(d->shown->expected, i)); i++)
        if (strcmp(event->function, name) == 0)
            add_expected_call(d, &callee, i);
    text_add(d->out, "    }\n    fprintf(stderr, \"wrong: call %d is not expected\\n\", calls);\n"
                     "    _exit(1);\n}\n");
}

static void define_callees(Driver *d)
{
    EACH_SYMBOL (id, d->m) {
        const Symbol *symbol = module_symbol(d->m, id);
        if (symbol->kind == SYMBOL_FUNCTION && !symbol->body && !symbol->unsupported &&
            !library_find(symbol->name) && !library_reserves(symbol->name) &&
            strncmp(symbol->name, "llvm.", strlen("llvm.")) != 0)
            define_callee(d, id);
    }
}

/* The call */

static void add_slots(Driver *d, AbiLayout *layout, AbiParts *parts, uint32_t argument, Datum value)
{
    for (uint32_t i = 0; i < value.count; i++, layout->stack_bytes += WRAPPER_SLOT_SIZE) {
        uint32_t bits = scalar_bits(value.scalars[i].type);
        ARENA_PUSH(&d->arena, parts,
                   (AbiPart){HOME_STACK, (uint32_t)layout->stack_bytes, argument, i, 1,
                             value.scalars[i].type, .bits = bits, .extended_bits = bits});
    }
}

/* A wrapper's buffer is described as if it were the stack. */
static AbiLayout wrapper_layout(Driver *d)
{
    const RunInput *input = d->shown->input;
    const Symbol *entry = module_symbol(d->m, d->shown->execution->entry);
    AbiLayout layout = {0};
    for (uint32_t i = 0; i < input->arguments.count; i++)
        add_slots(d, &layout, &layout.arguments, i, input->arguments.items[i]);
    add_slots(d, &layout, &layout.result, 0,
              datum_new(&d->arena, d->m, type_info(d->m, entry->type)->element));
    return layout;
}

static void call_wrapper(Driver *d, const AbiLayout *layout, Frame *frame)
{
    const char *name = module_symbol(d->m, d->shown->execution->callable)->name;
    text_format(d->out, "    extern void entry(void *) %s;\n    struct { uint64_t s0",
                label_of(d, name));
    for (uint32_t i = 1; i < layout->stack_bytes / WORD; i++)
        text_format(d->out, ", s%u", i);
    text_add(d->out, "; } result = {0};\n");
    for (uint32_t i = 0; i < layout->stack_bytes / WORD; i++)
        if (frame->stack[i] || frame->stack_pointers[i])
            text_format(d->out, "    result.s%u = %s;\n", i,
                        driver_frame_value(d, frame, (Location){HOME_STACK, i}));
    text_add(d->out, "    entry(&result);\n");
}

/* Fills the callee-saved registers, or checks them. C reserves the frame pointer. */
static void for_preserved(Driver *d, bool checks)
{
    uint32_t frame_pointer = d->abi->architecture == ARCH_X86_64 ? X86_RBP : A64_LINK - 1;
    for (uint32_t i = 0; d->shown->end == MACHINE_BROKE_CONVENTION && i < MAX_REGISTERS; i++) {
        const char *name = d->abi->preserved_integers >> i & 1 && i != frame_pointer
                               ? abi_integer_name(d->abi, i)
                               : NULL;
        if (name && !checks)
            text_format(d->out, "    register uint64_t %s __asm__(\"%s\") = %u;\n", name, name, i);
        if (name)
            text_format(d->out, "    __asm__ volatile(\"\" : \"+r\"(%s));\n", name);
        if (name && checks)
            text_format(d->out, "    expect(\"%s\", %s, %u, -1);\n", name, name, i);
    }
}

static void call_directly(Driver *d, const AbiLayout *layout, Frame *frame, const AbiPart *shown)
{
    const char *name = module_symbol(d->m, d->shown->execution->entry)->name;
    text_format(d->out, "    extern %s entry(", result_type(shown));
    add_list(d, layout, NULL);
    text_format(d->out, "%s) %s;\n", layout->announces_vectors ? ", ..." : "", label_of(d, name));
    for_preserved(d, false);
    if (d->abi->architecture == ARCH_AARCH64 && frame->register_pointers[A64_RESULT_ADDRESS])
        text_format(d->out,
                    "    register uint64_t x8 __asm__(\"x8\") = %s;\n"
                    "    __asm__ volatile(\"\" : : \"r\"(x8));\n",
                    frame->register_pointers[A64_RESULT_ADDRESS]);
    text_format(d->out, "    %s result = entry(\n        ", result_type(shown));
    add_list(d, layout, frame);
    text_add(d->out, ");\n");
    for_preserved(d, true);
}

static const AbiPart *first_wrong_part(const AbiParts *parts, const Scalar *masks, uint32_t count)
{
    for (uint32_t i = 0; count && i < parts->count; i++)
        for (uint32_t k = 0; k < parts->items[i].lanes; k++)
            if (!wideint_is_zero(masks[parts->items[i].scalar + k].bits))
                return &parts->items[i];
    return NULL;
}

static void add_call(Driver *d)
{
    const DriverCase *shown = d->shown;
    AbiSignature signature = abi_function_signature(d->m, shown->execution->entry);
    AbiLayout layout;
    bool is_wrapped = abi_layout(&d->arena, d->abi, &signature, &layout);
    if (is_wrapped)
        layout = wrapper_layout(d);
    Frame frame =
        driver_frame_new(d, layout.stack_bytes, is_wrapped ? 0 : execute_junk(shown->input));
    for (uint32_t i = 0; i < layout.arguments.count; i++)
        driver_frame_give(d, &frame, &layout.arguments.items[i],
                          shown->input->arguments.items[layout.arguments.items[i].argument].scalars,
                          NULL);
    Datum result = shown->expected->result;
    const Scalar *masks = driver_masks_of(d, result, shown->actual->result);
    const AbiPart *wrong = first_wrong_part(&layout.result, masks, result.count);
    if (is_wrapped)
        call_wrapper(d, &layout, &frame);
    else
        call_directly(d, &layout, &frame, wrong);
    for (uint32_t i = 0; wrong && i < layout.result.count; i++) {
        const AbiPart *part = &layout.result.items[i];
        bool has_name =
            part->home != HOME_VECTOR || !part->at || d->abi->architecture != ARCH_X86_64;
        if (part->home == wrong->home && has_name)
            driver_add_checks(d, "the result", "result.", *part, result.scalars, masks);
    }
}

static void define_main(Driver *d)
{
    const Outcome *expected = d->shown->expected;
    const Text *output = &expected->output;
    bool prints = output->length || d->shown->actual->output.length;
    text_format(d->out, "\nint main(void)\n{\n    alarm(%d);\n", SECONDS);
    if (prints)
        text_add(d->out, "    char *output;\n    size_t length;\n"
                         "    stdout = open_memstream(&output, &length);\n");
    fill_objects(d);
    add_call(d);
    for (uint32_t i = 0; expected->end == END_RETURNED && i < expected->objects.count; i++)
        check_object(d, i);
    uint32_t calls = 0;
    while (nth_call(expected, calls))
        calls++;
    if (calls)
        text_format(d->out, "    expect(\"the number of calls\", calls, %u, -1);\n", calls);
    if (prints)
        text_format(d->out,
                    "    fflush(stdout);\n    expect(\"the output's length\", length, %zu, -1);\n"
                    "    for (size_t i = 0; i < length; i++)\n"
                    "        expect(\"a byte of output\", output[i], %s[i], 0xff);\n",
                    output->length, quoted(d, text_string(output), output->length));
    if (expected->end != END_RETURNED)
        text_add(d->out, "    expect(\"the number of returns\", 1, 0, -1);\n");
    text_add(d->out, "    fputs(\"right\\n\", stderr);\n    return 0;\n}\n");
}

static void add_instructions(Driver *d)
{
    bool is_x86 = d->abi->architecture == ARCH_X86_64;
    Text text = {0};
    text_add(&text, "Expected: ");
    outcome_describe(&text, d->shown->expected);
    text_add(&text, "\nActual:   ");
    outcome_describe(&text, d->shown->actual);
    text_format(&text,
                "\nWith this file saved as driver.c:\n"
                "  sed -n 's|^//> ||p' driver.c | (%s) >code.o\n"
                "  %s -O1 -w %s driver.c code.o -lm -o driver\n  %s./driver\n",
                d->shown->command, is_x86 ? "cc" : "aarch64-linux-gnu-gcc",
                is_x86 ? "-no-pie" : "-static", is_x86 ? "" : "qemu-aarch64 ");
    add_comment(d, " ", text.bytes);
    add_comment(d, "> ", text_string(d->shown->source));
    text_free(&text);
}

void c_driver_print(Text *out, const DriverCase *shown)
{
    const Execution *execution = shown->execution;
    Driver d = {out, shown, execution->module, abi_of(execution->object->architecture)};
    add_instructions(&d);
    add_preamble(&d);
    declare_objects(&d);
    define_callees(&d);
    if (strcmp(module_symbol(d.m, execution->entry)->name, "main") != 0)
        define_main(&d);
    arena_free(&d.arena);
}
