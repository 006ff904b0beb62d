/* `target datalayout`: the alignments that it sets, and the layouts that we refuse. */
#include "optimizer/ir/module.h"
#include "optimizer/support/bits.h"

#include <string.h>

enum { MOST_FIELDS = 5, UNSET = UINT8_MAX, LARGEST_ALIGN_BITS = 1 << 16 };

/* One dash-separated item: a letter, then numbers that colons separate. Missing ones are 0. */
typedef struct LayoutItem {
    char letter;
    uint64_t fields[MOST_FIELDS];
} LayoutItem;

static LayoutItem parse_item(const char *text)
{
    LayoutItem item = {.letter = *text++};
    for (uint32_t i = 0; i < MOST_FIELDS; i++) {
        size_t digits = strspn(text, "0123456789");
        item.fields[i] = digits ? strtoull(text, NULL, 10) : 0;
        if (text[digits] != ':')
            break;
        text += digits + 1;
    }
    return item;
}

static bool set_align(uint8_t *align_log2, uint64_t bits)
{
    if (bits < 8 || bits > LARGEST_ALIGN_BITS || !is_power_of_two(bits))
        return false;
    *align_log2 = (uint8_t)floor_log2(bits / 8);
    return true;
}

static bool set_float_align(DataLayout *layout, uint64_t size, uint64_t align)
{
    for (FloatFormatId id = 0; id < FORMAT_COUNT; id++)
        if (float_formats[id].bits == size && !set_align(&layout->float_align[id], align))
            return false;
    return true;
}

static bool is_usual_width(uint64_t bits)
{
    return bits == 16 || bits == 32 || bits == 64;
}

static bool set_pointers(Module *m, const LayoutItem *item)
{
    uint64_t bits = item->fields[1], index_bits = item->fields[4] ? item->fields[4] : bits;
    if (item->fields[0] >= ADDRESS_SPACES)
        return true;
    PointerLayout *pointers = &m->layout.pointers[item->fields[0]];
    if (is_usual_width(bits) && is_usual_width(index_bits) && index_bits <= bits)
        *pointers = (PointerLayout){(uint8_t)bits, (uint8_t)index_bits};
    else if (item->fields[0])
        *pointers = (PointerLayout){0};
    else
        m->unsupported = "pointers or indices that are not 16, 32 or 64 bits wide";
    return set_align(&pointers->align, item->fields[2]);
}

/* `ni:1:2` lists spaces whose pointers are no plain numbers. `pu1:...` and `pe1:...` define one. */
static bool exclude_non_integral(DataLayout *layout, const char *text)
{
    bool is_list = !strncmp(text, "ni:", strlen("ni:"));
    size_t flags = *text == 'p' ? strspn(text + 1, "ue") : 0;
    if (!is_list && !flags)
        return false;
    char *end;
    for (text += is_list ? strlen("ni:") : 1 + flags;; text = end + 1) {
        uint64_t space = strtoull(text, &end, 10);
        if (space && space < ADDRESS_SPACES)
            layout->pointers[space].bits = 0;
        if (!is_list || *end != ':')
            return space != 0;
    }
}

/* An unlisted address space is like space 0. */
static void fill_pointers(PointerLayout *pointers)
{
    for (uint32_t space = 1; space < ADDRESS_SPACES; space++)
        if (pointers[space].bits == UNSET)
            pointers[space] = pointers[0];
        else if (pointers[space].bits > pointers[0].bits ||
                 pointers[space].index_bits > pointers[0].index_bits)
            pointers[space].bits = 0;
}

bool pointers_are_alike(const Module *a, const Module *b)
{
    bool has_others = a->layout.has_other_spaces || b->layout.has_other_spaces;
    for (uint32_t space = 0; space < (has_others ? ADDRESS_SPACES : 1); space++)
        if (a->layout.pointers[space].bits != b->layout.pointers[space].bits ||
            a->layout.pointers[space].index_bits != b->layout.pointers[space].index_bits)
            return false;
    return true;
}

static bool apply_item(Module *m, const LayoutItem *item)
{
    DataLayout *layout = &m->layout;
    uint64_t size = item->fields[0];
    uint64_t align = item->fields[1];
    uint64_t preferred = MAX(item->fields[2], align);
    switch (item->letter) {
    case 'E': m->unsupported = "big-endian layout"; return true;
    case 'P':
        if (size)
            m->unsupported = "functions in another address space";
        return true;
    case 'p': return set_pointers(m, item);
    case 'i':
        return size > MAX_INT_BITS || (set_align(&layout->int_align[size], align) &&
                                       set_align(&layout->preferred_int_align[size], preferred));
    case 'f': return set_float_align(layout, size, align);
    case 'v':
        return (size != 64 && size != 128) ||
               set_align(size == 64 ? &layout->vector64_align : &layout->vector128_align, align);
    case 'a':
        return set_align(&layout->aggregate_align, MAX(align, 8)) &&
               set_align(&layout->preferred_aggregate_align, MAX(preferred, 8));
    default: return strchr("emnSFsAG", item->letter) != NULL;
    }
}

/* An unlisted width takes the alignment of the next listed one, or else of the widest. */
static void fill_int_alignments(uint8_t *int_align)
{
    uint32_t widest = MAX_INT_BITS;
    while (int_align[widest] == UNSET)
        widest--;
    uint8_t align = int_align[widest];
    for (uint32_t bits = MAX_INT_BITS + 1; bits-- > 0;) {
        if (int_align[bits] == UNSET)
            int_align[bits] = align;
        align = int_align[bits];
    }
}

static const char *next_item(const char *text)
{
    text += strcspn(text, "-");
    return text + (*text == '-');
}

static const char *apply_items(Module *m, const char *first)
{
    for (const char *text = first; *text; text = next_item(text)) {
        LayoutItem item = parse_item(text);
        if (!exclude_non_integral(&m->layout, text) && !apply_item(m, &item))
            return text;
    }
    /* No later item may undo this. */
    for (const char *text = first; *text; text = next_item(text))
        exclude_non_integral(&m->layout, text);
    return NULL;
}

bool module_set_layout(Module *m, const char *text, Diagnostic *error)
{
    m->layout =
        (DataLayout){.vector64_align = 3, .vector128_align = 4, .preferred_aggregate_align = 3};
    memset(m->layout.pointers, UNSET, sizeof m->layout.pointers);
    m->layout.pointers[0] = (PointerLayout){64, 64, 3};
    for (FloatFormatId id = 0; id < FORMAT_COUNT; id++)
        m->layout.float_align[id] = (uint8_t)ceil_log2(float_formats[id].bits / 8);
    uint8_t *int_align = m->layout.int_align;
    memset(int_align, UNSET, sizeof m->layout.int_align);
    int_align[1] = int_align[8] = 0;
    int_align[16] = 1;
    int_align[32] = int_align[64] = 2;
    memcpy(m->layout.preferred_int_align, int_align, sizeof m->layout.int_align);
    m->layout.preferred_int_align[64] = 3;

    const char *bad = apply_items(m, text);
    fill_pointers(m->layout.pointers);
    fill_int_alignments(int_align);
    fill_int_alignments(m->layout.preferred_int_align);
    m->layout_text = *text ? arena_string(&m->arena, text, strlen(text)) : NULL;
    return !bad || diagnose(error, 0, 0, "invalid item '%.*s' in the data layout",
                            (int)strcspn(bad, "-"), bad);
}
