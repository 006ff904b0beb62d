#include "cli/assembly.h"

#include "host/words.h"
#include "optimizer/backend/elf.h"

#include <ctype.h>
#include <elf.h>
#include <inttypes.h>
#include <string.h>

enum { BYTES_IN_A_LINE = 32, A64_WORD_SIZE = 4 };

/* A string of the IR escapes a byte as two hexadecimal digits. */
static void add_unescaped(Text *out, const char *c)
{
    for (; *c && *c != '"'; c++) {
        if (*c == '\\' && isxdigit((unsigned char)c[1]) && isxdigit((unsigned char)c[2])) {
            text_add_char(out, (char)strtoul((char[]){c[1], c[2], '\0'}, NULL, 16));
            c += 2;
        } else {
            c += *c == '\\' && c[1] == '\\';
            text_add_char(out, *c);
        }
    }
}

void assembly_take_from_module(Text *out, Module *m)
{
    EACH_SYMBOL (id, m) {
        const char *text = module_symbol(m, id)->verbatim;
        if (!text || !word_starts_with(text, "module") || !strchr(text, '"'))
            continue;
        add_unescaped(out, strchr(text, '"') + 1);
        text_add_char(out, '\n');
        module_delete(m, id);
    }
}

static void add_quoted(Text *out, const char *name)
{
    text_add_char(out, '"');
    for (const char *c = name; *c; c++)
        text_format(out, "%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
    text_add_char(out, '"');
}

static void add_symbol(Text *out, const Object *object, ObjectSymbolId id)
{
    const ObjectSymbol *symbol = &object->symbols.items[id];
    if (object_names_section(object, id))
        text_format(out, ".Lassay%u", symbol->section);
    else
        add_quoted(out, symbol->name);
}

static void open_section(Text *out, const Section *section)
{
    ElfSectionType elf = elf_section_type(section);
    const char *type = elf.type == SHT_NOBITS          ? "nobits"
                       : elf.type == SHT_NOTE          ? "note"
                       : elf.type == SHT_INIT_ARRAY    ? "init_array"
                       : elf.type == SHT_FINI_ARRAY    ? "fini_array"
                       : elf.type == SHT_PREINIT_ARRAY ? "preinit_array"
                                                       : "progbits";
    text_add(out, "\n\t.section ");
    add_quoted(out, section->name);
    text_format(out, ",\"%s%s%s%s%s\",%%%s\n\t.balign %" PRIu64 "\n",
                elf.flags & SHF_ALLOC ? "a" : "", elf.flags & SHF_WRITE ? "w" : "",
                elf.flags & SHF_EXECINSTR ? "x" : "", elf.flags & SHF_TLS ? "T" : "",
                elf.flags & SHF_GNU_RETAIN ? "R" : "", type, section->align);
}

/* Configure scripts search assembly for strings, so data is written as those. */
static void add_bytes(Text *out, const ByteList *bytes, uint32_t start)
{
    for (uint32_t i = start; i < bytes->count; i++) {
        uint8_t byte = bytes->items[i];
        bool plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
        text_add(out, i == start ? "\t.ascii \"" : "");
        text_format(out, plain ? "%c" : "\\%03o", byte);
        if (i + 1 == bytes->count || (!plain && i + 1 - start >= BYTES_IN_A_LINE)) {
            text_add(out, "\"\n");
            start = i + 1;
        }
    }
}

static void add_section(Text *out, const Object *object, SectionId id)
{
    const Section *section = object_section(object, id);
    open_section(out, section);
    text_format(out, ".Lassay%u:\n", id);
    uint32_t done = 0;
    if (section->kind == SECTION_TEXT && object->architecture == ARCH_AARCH64) {
        for (uint32_t word; done + A64_WORD_SIZE <= section->bytes.count; done += A64_WORD_SIZE) {
            memcpy(&word, section->bytes.items + done, sizeof word);
            text_format(out, "\t.inst 0x%08x\n", word);
        }
    }
    add_bytes(out, &section->bytes, done);
    if (section->zeros)
        text_format(out, "\t.zero %" PRIu64 "\n", section->zeros);
    for (uint32_t i = 0; i < section->relocations.count; i++) {
        Relocation relocation = section->relocations.items[i];
        text_format(out, "\t.reloc .Lassay%u+%u, %s, ", id, relocation.offset,
                    elf_relocation_name(object->architecture, relocation.kind));
        add_symbol(out, object, relocation.symbol);
        text_format(out, "%+" PRId64 "\n", relocation.addend);
    }
}

static void start_directive(Text *out, const char *directive, const ObjectSymbol *symbol)
{
    text_format(out, "\t%s ", directive);
    add_quoted(out, symbol->name);
}

static void add_directive(Text *out, const char *directive, const ObjectSymbol *symbol,
                          const char *rest)
{
    start_directive(out, directive, symbol);
    text_format(out, "%s\n", rest);
}

static void describe_symbol(Text *out, const ObjectSymbol *symbol)
{
    if (symbol->binding != BINDING_LOCAL)
        add_directive(out, symbol->binding == BINDING_WEAK ? ".weak" : ".globl", symbol, "");
    if (symbol->flags & (SYMBOL_HIDDEN | SYMBOL_PROTECTED))
        add_directive(out, symbol->flags & SYMBOL_HIDDEN ? ".hidden" : ".protected", symbol, "");
    if (symbol->flags & SYMBOL_THREAD_LOCAL)
        add_directive(out, ".type", symbol, ",%tls_object");
    else if (symbol->section)
        add_directive(out, ".type", symbol, symbol->is_function ? ",%function" : ",%object");
    if (symbol->binding == BINDING_COMMON && symbol->section == SECTION_ZEROS) {
        start_directive(out, ".comm", symbol);
        text_format(out, ",%" PRIu64 ",%" PRIu64 "\n", symbol->size, symbol->align);
    } else if (symbol->section) {
        start_directive(out, ".set", symbol);
        text_format(out, ",.Lassay%u+%" PRIu64 "\n", symbol->section, symbol->offset);
        start_directive(out, ".size", symbol);
        text_format(out, ",%" PRIu64 "\n", symbol->size);
    }
}

void assembly_write(Text *out, const Object *object)
{
    bool *is_used = elf_used_sections(object);
    for (ObjectSymbolId id = SECTION_KIND_COUNT; id < object->symbols.count; id++)
        if (!object_names_section(object, id) && !object->symbols.items[id].section)
            describe_symbol(out, &object->symbols.items[id]);
    for (SectionId id = 1; id < object->sections.count; id++)
        if (is_used[id])
            add_section(out, object, id);
    for (ObjectSymbolId id = SECTION_KIND_COUNT; id < object->symbols.count; id++)
        if (!object_names_section(object, id) && object->symbols.items[id].section)
            describe_symbol(out, &object->symbols.items[id]);
    text_add(out, "\t.section .note.GNU-stack,\"\",%progbits\n");
    free(is_used);
}
