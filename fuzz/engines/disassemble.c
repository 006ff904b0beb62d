/* The code is listed as it lies in the Object, unlinked. A branch's target becomes a label, and a
 * field that the linker will fill shows its symbol, spelled as an assembler would have it. */
#include "fuzz/engines/disassemble.h"

#include <capstone.h>
#include <inttypes.h>
#include <string.h>

typedef struct Listing {
    Text *out;
    const Object *object;
    csh capstone;
    cs_insn *instruction;
    IdMap relocation_at; /* by offset in the code: an index, plus 1 */
    IdMap label_at;      /* by offset: a label's number, or UNNUMBERED */
    uint32_t labels;
} Listing;

enum { UNNUMBERED = INT32_MAX, A64_WORD_SIZE = 4 };

static const struct {
    const char *before;
    const char *after;
} spellings[RELOCATION_KIND_COUNT] = {
    [RELOCATE_X86_SLOT] = {"", "@GOTPCREL"},
    [RELOCATE_X86_TLS_SLOT] = {"", "@GOTTPOFF"},
    [RELOCATE_A64_ADD_LOW] = {":lo12:", ""},
    [RELOCATE_A64_ACCESS_LOW1] = {":lo12:", ""},
    [RELOCATE_A64_ACCESS_LOW2] = {":lo12:", ""},
    [RELOCATE_A64_ACCESS_LOW4] = {":lo12:", ""},
    [RELOCATE_A64_ACCESS_LOW8] = {":lo12:", ""},
    [RELOCATE_A64_ACCESS_LOW16] = {":lo12:", ""},
    [RELOCATE_A64_SLOT_PAGE] = {":got:", ""},
    [RELOCATE_A64_SLOT_LOW] = {":got_lo12:", ""},
    [RELOCATE_A64_TLS_SLOT_PAGE] = {":gottprel:", ""},
    [RELOCATE_A64_TLS_SLOT_LOW] = {":gottprel_lo12:", ""},
};

static bool is_x86(const Listing *listing)
{
    return listing->object->architecture == ARCH_X86_64;
}

static const Section *code_of(const Listing *listing)
{
    return object_section(listing->object, SECTION_TEXT);
}

/* A name may hold any bytes, and a listing goes to a terminal. */
static void add_name(Text *out, const char *name)
{
    for (const unsigned char *c = (const unsigned char *)name; *c; c++)
        if (*c <= ' ' || *c > '~' || *c == '\\')
            text_format(out, "\\%02X", *c);
        else
            text_add_char(out, (char)*c);
}

/* Decodes the instruction at `*offset` and steps past it. False if it is none. */
static bool decode(Listing *listing, uint64_t *offset, uint64_t end)
{
    const uint8_t *bytes = code_of(listing)->bytes.items + *offset;
    size_t left = end - *offset;
    if (cs_disasm_iter(listing->capstone, &bytes, &left, offset, listing->instruction))
        return true;
    *offset += is_x86(listing) ? 1 : A64_WORD_SIZE;
    return false;
}

static const Relocation *relocation_in(const Listing *listing)
{
    for (uint32_t i = 0; i < listing->instruction->size; i++) {
        uint32_t found = idmap_get(&listing->relocation_at, listing->instruction->address + i);
        if (found)
            return &code_of(listing)->relocations.items[found - 1];
    }
    return NULL;
}

/* The text of the last operand, which is where a branch has its target. */
static const char *last_operand(const cs_insn *instruction)
{
    const char *space = strrchr(instruction->op_str, ' ');
    return space ? space + 1 : instruction->op_str;
}

static bool branch_target(const Listing *listing, uint64_t *target)
{
    const char *name = listing->instruction->mnemonic, *text = last_operand(listing->instruction);
    bool branches = is_x86(listing) ? name[0] == 'j'
                                    : strcmp(name, "b") == 0 || strncmp(name, "b.", 2) == 0 ||
                                          strncmp(name, "cb", 2) == 0 || strcmp(name, "tbz") == 0 ||
                                          strcmp(name, "tbnz") == 0;
    char *end;
    *target = strtoull(text + (text[0] == '#'), &end, 0);
    return branches && *end == '\0' && !relocation_in(listing);
}

static void add_reference(Listing *listing, const Relocation *relocation)
{
    const cs_insn *instruction = listing->instruction;
    const char *before = spellings[relocation->kind].before,
               *after = spellings[relocation->kind].after;
    /* An x86 addend makes up for the distance from the field to the instruction's end. */
    int64_t addend = relocation->addend;
    if (is_x86(listing) && relocation->kind != RELOCATE_ABSOLUTE_32 &&
        relocation->kind != RELOCATE_ABSOLUTE_64)
        addend += (int64_t)(instruction->address + instruction->size - relocation->offset);
    text_add(listing->out, before ? before : "");
    add_name(listing->out, listing->object->symbols.items[relocation->symbol].name);
    text_add(listing->out, after ? after : "");
    if (addend)
        text_format(listing->out, "%+" PRId64, addend);
}

/* An assembler resolves a call within the section, and leaves no relocation. */
static const char *called_function(const Listing *listing)
{
    const char *name = listing->instruction->mnemonic, *text = listing->instruction->op_str;
    char *end;
    uint64_t target = strtoull(text + (text[0] == '#'), &end, 0);
    if (strcmp(name, is_x86(listing) ? "call" : "bl") != 0 || *end)
        return NULL;
    for (ObjectSymbolId id = SECTION_KIND_COUNT; id < listing->object->symbols.count; id++) {
        const ObjectSymbol *symbol = &listing->object->symbols.items[id];
        if (symbol->section == SECTION_TEXT && symbol->is_function && symbol->offset == target)
            return symbol->name;
    }
    return NULL;
}

static void add_operands(Listing *listing)
{
    const char *text = listing->instruction->op_str;
    const Relocation *relocation = relocation_in(listing);
    const char *bracket = strchr(text, ']');
    uint64_t target;
    if (relocation && bracket) {
        text_append(listing->out, text, (size_t)(bracket - text));
        text_add(listing->out, is_x86(listing) ? " + " : ", ");
        add_reference(listing, relocation);
        text_add(listing->out, bracket);
    } else if (relocation || branch_target(listing, &target)) {
        text_append(listing->out, text, (size_t)(last_operand(listing->instruction) - text));
        if (relocation)
            add_reference(listing, relocation);
        else
            text_format(listing->out, ".L%u", idmap_get(&listing->label_at, target));
    } else if (called_function(listing)) {
        add_name(listing->out, called_function(listing));
    } else {
        text_add(listing->out, text);
    }
}

static void number_labels(Listing *listing, uint64_t start, uint64_t end)
{
    uint64_t target;
    for (uint64_t offset = start; offset < end;)
        if (decode(listing, &offset, end) && branch_target(listing, &target))
            idmap_put(&listing->label_at, target, UNNUMBERED);
    for (uint64_t offset = start; offset <= end; offset++)
        if (idmap_get(&listing->label_at, offset) == UNNUMBERED)
            idmap_put(&listing->label_at, offset, ++listing->labels);
}

static void list_function(Listing *listing, const ObjectSymbol *function)
{
    uint64_t end = function->offset + function->size;
    number_labels(listing, function->offset, end);
    add_name(listing->out, function->name);
    text_add(listing->out, ":\n");
    for (uint64_t offset = function->offset; offset < end;) {
        uint64_t start = offset;
        if (idmap_get(&listing->label_at, start))
            text_format(listing->out, ".L%u:\n", idmap_get(&listing->label_at, start));
        if (!decode(listing, &offset, end)) {
            for (; start < MIN(offset, end); start++)
                text_format(listing->out, "    .byte 0x%02x\n",
                            code_of(listing)->bytes.items[start]);
            continue;
        }
        text_format(listing->out, "    %s%s", listing->instruction->mnemonic,
                    listing->instruction->op_str[0] ? " " : "");
        add_operands(listing);
        text_add_char(listing->out, '\n');
    }
}

static void index_relocations(Listing *listing)
{
    const Section *code = code_of(listing);
    for (uint32_t i = 0; i < code->relocations.count; i++)
        idmap_put(&listing->relocation_at, code->relocations.items[i].offset, i + 1);
}

static int by_offset(const void *first, const void *second)
{
    const ObjectSymbol *a = first, *b = second;
    return a->offset != b->offset ? (a->offset < b->offset ? -1 : 1) : strcmp(a->name, b->name);
}

static void list_functions(Listing *listing, const char *name)
{
    VEC(ObjectSymbol) functions = {0};
    for (ObjectSymbolId id = SECTION_KIND_COUNT; id < listing->object->symbols.count; id++) {
        const ObjectSymbol *symbol = &listing->object->symbols.items[id];
        if (symbol->section == SECTION_TEXT && symbol->size &&
            (!name || strcmp(name, symbol->name) == 0))
            VEC_PUSH(&functions, *symbol);
    }
    if (functions.count)
        qsort(functions.items, functions.count, sizeof(ObjectSymbol), by_offset);
    for (uint32_t i = 0; i < functions.count; i++) {
        text_add(listing->out, i ? "\n" : "");
        list_function(listing, &functions.items[i]);
    }
    VEC_FREE(&functions);
}

static cs_err open_capstone(Architecture architecture, csh *capstone)
{
    return architecture == ARCH_X86_64 ? cs_open(CS_ARCH_X86, CS_MODE_64, capstone)
                                       : cs_open(CS_ARCH_ARM64, CS_MODE_ARM, capstone);
}

void disassemble_one(Text *out, Architecture architecture, const uint8_t *bytes, size_t size)
{
    csh capstone = 0;
    cs_insn *found = NULL;
    if (open_capstone(architecture, &capstone) == CS_ERR_OK &&
        cs_disasm(capstone, bytes, size, 0, 1, &found)) {
        text_format(out, "%s%s%s", found->mnemonic, found->op_str[0] ? " " : "", found->op_str);
        cs_free(found, 1);
    } else {
        for (size_t i = 0; i < MIN(size, A64_WORD_SIZE); i++)
            text_format(out, "%s0x%02x", i ? ", " : ".byte ", bytes[i]);
    }
    cs_close(&capstone);
}

bool disassemble(Text *out, const Object *object, const char *name, Diagnostic *error)
{
    Listing listing = {out, object};
    cs_err status = open_capstone(object->architecture, &listing.capstone);
    if (status != CS_ERR_OK)
        return diagnose(error, 0, 0, "Capstone cannot start: %s", cs_strerror(status));
    listing.instruction = cs_malloc(listing.capstone);
    index_relocations(&listing);
    list_functions(&listing, name);
    idmap_free(&listing.relocation_at);
    idmap_free(&listing.label_at);
    cs_free(listing.instruction, 1);
    cs_close(&listing.capstone);
    return true;
}
