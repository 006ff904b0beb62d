/* One compilation unit, with an entry, a range and a sequence of line rows for each function, so
 * that the linker may move or drop any of them. */
#include "optimizer/backend/debug_info.h"

#include "optimizer/backend/dwarf.h"

enum { DWARF_VERSION = 4, ADDRESS_SIZE = 8, OFFSET_SIZE = 4, LANGUAGE_C99 = 0x0c };
enum { TAG_UNIT = 0x11, TAG_SUBPROGRAM = 0x2e };
enum {
    AT_NAME = 0x03,
    AT_LINES = 0x10,
    AT_LOW_PC = 0x11,
    AT_HIGH_PC = 0x12,
    AT_LANGUAGE = 0x13,
    AT_DIRECTORY = 0x1b,
    AT_PRODUCER = 0x25,
    AT_DECLARED_FILE = 0x3a,
    AT_DECLARED_LINE = 0x3b,
    AT_EXTERNAL = 0x3f,
    AT_RANGES = 0x55,
};
enum {
    FORM_ADDRESS = 0x01,
    FORM_STRING = 0x08,
    FORM_FLAG = 0x0c,
    FORM_ULEB = 0x0f,
    FORM_OFFSET = 0x17,
};

enum { ENTRY_UNIT = 1, ENTRY_FUNCTION };

/* For each kind of entry: its number, its tag, whether it has children, and its attributes. */
/* clang-format off */
static const uint8_t abbreviations[] = {
    ENTRY_UNIT, TAG_UNIT, true,
        AT_PRODUCER, FORM_STRING, AT_LANGUAGE, FORM_ULEB, AT_NAME, FORM_STRING,
        AT_DIRECTORY, FORM_STRING, AT_LINES, FORM_OFFSET, AT_LOW_PC, FORM_ADDRESS,
        AT_RANGES, FORM_OFFSET, 0, 0,
    ENTRY_FUNCTION, TAG_SUBPROGRAM, false,
        AT_NAME, FORM_STRING, AT_DECLARED_FILE, FORM_ULEB, AT_DECLARED_LINE, FORM_ULEB,
        AT_EXTERNAL, FORM_FLAG, AT_LOW_PC, FORM_ADDRESS, AT_HIGH_PC, FORM_ULEB, 0, 0,
    0,
};
/* clang-format on */

/* The line program. An opcode from FIRST_SPECIAL up adds a row after a short step in both the
 * address and the line. */
enum {
    LINE_EXTENDED = 0,
    LINE_ADVANCE_ADDRESS = 2,
    LINE_ADVANCE_LINE = 3,
    LINE_SET_FILE = 4,
    LINE_SET_COLUMN = 5,
    LINE_PROLOGUE_END = 10,
    FIRST_SPECIAL = 13,
    EXTENDED_END_SEQUENCE = 1,
    EXTENDED_SET_ADDRESS = 2,
    LEAST_LINE_STEP = -5,
    LINE_STEPS = 14,
    MOST_ADDRESS_STEP = (UINT8_MAX - FIRST_SPECIAL + 1) / LINE_STEPS - 1,
};

static ByteList *bytes_of(const DebugInfo *debug, SectionId section)
{
    return &object_section(debug->object, section)->bytes;
}

static SectionId new_section(Object *object, const char *name)
{
    SectionId id = object_named_section(object, name, SECTION_CONSTANTS);
    object_section(object, id)->flags |= SECTION_UNLOADED;
    return id;
}

static void add_string(ByteList *out, const char *string)
{
    dwarf_bytes(out, string, strlen(string) + 1);
}

static void add_section_start(const DebugInfo *debug, SectionId in, SectionId of)
{
    object_relocate(debug->object, in,
                    (Relocation){bytes_of(debug, in)->count, RELOCATE_ABSOLUTE_32,
                                 object_section_symbol(debug->object, of)});
    dwarf_fixed(bytes_of(debug, in), 0, OFFSET_SIZE);
}

static void add_address(const DebugInfo *debug, SectionId in, ObjectSymbolId function,
                        uint64_t offset)
{
    Relocation relocation = object_local_reference(debug->object, function, RELOCATE_ABSOLUTE_64,
                                                   bytes_of(debug, in)->count);
    relocation.addend += (int64_t)offset;
    object_relocate(debug->object, in, relocation);
    dwarf_fixed(bytes_of(debug, in), 0, ADDRESS_SIZE);
}

static void start_unit(const DebugInfo *debug, SectionId abbreviation_section)
{
    ByteList *out = bytes_of(debug, debug->entries);
    dwarf_fixed(out, 0, OFFSET_SIZE);
    dwarf_fixed(out, DWARF_VERSION, 2);
    add_section_start(debug, debug->entries, abbreviation_section);
    dwarf_byte(out, ADDRESS_SIZE);
    dwarf_uleb(out, ENTRY_UNIT);
    add_string(out, "assay " ASSAY_VERSION);
    dwarf_uleb(out, LANGUAGE_C99);
    add_string(out, debug->map->unit);
    add_string(out, debug->map->directory);
    add_section_start(debug, debug->entries, debug->lines);
    dwarf_fixed(out, 0, ADDRESS_SIZE);
    add_section_start(debug, debug->entries, debug->ranges);
}

static void start_line_program(ByteList *out, const SourceMap *map)
{
    /* The unit of addresses, operations in an instruction, and that each row is a statement. */
    static const int8_t parameters[] = {1, 1, true, LEAST_LINE_STEP, LINE_STEPS, FIRST_SPECIAL};
    static const uint8_t operand_counts[FIRST_SPECIAL - 1] = {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1};
    dwarf_fixed(out, 0, OFFSET_SIZE);
    dwarf_fixed(out, DWARF_VERSION, 2);
    uint32_t header = out->count;
    dwarf_fixed(out, 0, OFFSET_SIZE);
    dwarf_bytes(out, parameters, sizeof parameters);
    dwarf_bytes(out, operand_counts, sizeof operand_counts);
    dwarf_byte(out, 0); /* no directories but the unit's */
    for (uint32_t i = 0; i < map->files.count; i++) {
        add_string(out, map->files.items[i]);
        dwarf_fixed(out, 0, 3); /* its directory, time and size */
    }
    dwarf_byte(out, 0);
    dwarf_close_length(out, header);
}

DebugInfo debug_info_start(Object *object, const SourceMap *map)
{
    SectionId abbreviation_section = new_section(object, ".debug_abbrev");
    DebugInfo debug = {object, map};
    debug.entries = new_section(object, ".debug_info");
    debug.lines = new_section(object, ".debug_line");
    debug.ranges = new_section(object, ".debug_ranges");
    object_append(object, abbreviation_section, abbreviations, sizeof abbreviations);
    start_unit(&debug, abbreviation_section);
    start_line_program(bytes_of(&debug, debug.lines), map);
    return debug;
}

static void add_row(ByteList *out, SourcePlace from, SourcePlace to, uint32_t distance)
{
    int64_t step = (int64_t)to.line - from.line;
    if (to.file != from.file) {
        dwarf_byte(out, LINE_SET_FILE);
        dwarf_uleb(out, to.file);
    }
    if (to.column != from.column) {
        dwarf_byte(out, LINE_SET_COLUMN);
        dwarf_uleb(out, to.column);
    }
    if (step < LEAST_LINE_STEP || step >= LEAST_LINE_STEP + LINE_STEPS) {
        dwarf_byte(out, LINE_ADVANCE_LINE);
        dwarf_sleb(out, step);
        step = 0;
    }
    if (distance > MOST_ADDRESS_STEP) {
        dwarf_byte(out, LINE_ADVANCE_ADDRESS);
        dwarf_uleb(out, distance);
        distance = 0;
    }
    dwarf_byte(out, FIRST_SPECIAL + (uint32_t)(step - LEAST_LINE_STEP) + LINE_STEPS * distance);
}

/* Code without a place belongs to the row before it, and the first row is the function's own. A
 * debugger puts a function's breakpoint on the second, once the arguments have been stored. */
static void add_sequence(const DebugInfo *debug, ObjectSymbolId function, SourcePlace start,
                         const MirFunc *mir)
{
    static const uint8_t set_address[] = {LINE_EXTENDED, 1 + ADDRESS_SIZE, EXTENDED_SET_ADDRESS};
    static const uint8_t end_sequence[] = {LINE_EXTENDED, 1, EXTENDED_END_SEQUENCE};
    ByteList *out = bytes_of(debug, debug->lines);
    uint32_t size = (uint32_t)debug->object->symbols.items[function].size, address = 0;
    dwarf_bytes(out, set_address, sizeof set_address);
    add_address(debug, debug->lines, function, 0);
    add_row(out, (SourcePlace){.file = 1, .line = 1}, start, 0);
    SourcePlace place = start;
    bool in_prologue = true;
    for (uint32_t i = 0; i < mir->line_rows.count; i++) {
        const LineRow *row = &mir->line_rows.items[i];
        SourcePlace next = source_place(debug->map, row->line);
        uint32_t end = i + 1 < mir->line_rows.count ? row[1].address : size;
        if (!next.line || end == row->address ||
            (!in_prologue && next.line == place.line && next.file == place.file))
            continue;
        if (in_prologue)
            dwarf_byte(out, LINE_PROLOGUE_END);
        add_row(out, place, next, row->address - address);
        place = next;
        address = row->address;
        in_prologue = false;
    }
    dwarf_byte(out, LINE_ADVANCE_ADDRESS);
    dwarf_uleb(out, size - address);
    dwarf_bytes(out, end_sequence, sizeof end_sequence);
}

void debug_info_add_function(const DebugInfo *debug, ObjectSymbolId function, uint32_t line,
                             const MirFunc *mir)
{
    SourcePlace start = source_place(debug->map, line);
    ObjectSymbol symbol = debug->object->symbols.items[function];
    if (!start.line || !symbol.size)
        return;
    ByteList *out = bytes_of(debug, debug->entries);
    dwarf_uleb(out, ENTRY_FUNCTION);
    add_string(out, symbol.name);
    dwarf_uleb(out, start.file);
    dwarf_uleb(out, start.line);
    dwarf_byte(out, symbol.binding != BINDING_LOCAL);
    add_address(debug, debug->entries, function, 0);
    dwarf_uleb(out, symbol.size);
    add_address(debug, debug->ranges, function, 0);
    add_address(debug, debug->ranges, function, symbol.size);
    add_sequence(debug, function, start, mir);
}

void debug_info_finish(const DebugInfo *debug)
{
    dwarf_byte(bytes_of(debug, debug->entries), 0);
    dwarf_close_length(bytes_of(debug, debug->entries), 0);
    dwarf_close_length(bytes_of(debug, debug->lines), 0);
    object_append(debug->object, debug->ranges, NULL, 2 * (size_t)ADDRESS_SIZE);
}
