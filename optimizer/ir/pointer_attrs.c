#include "optimizer/ir/pointer_attrs.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *word;
    Captures components;
} capture_words[] = {
    {"none", 0},
    {"address", CAPTURES_ADDRESS},
    {"address_is_null", CAPTURES_NULLNESS},
    {"provenance", CAPTURES_PROVENANCE},
    {"read_provenance", CAPTURES_READ_PROVENANCE},
};

static bool add_component(const char *word, size_t length, Captures *captures)
{
    for (size_t i = 0; i < COUNT_OF(capture_words); i++) {
        if (strlen(capture_words[i].word) == length &&
            !memcmp(capture_words[i].word, word, length)) {
            *captures |= capture_words[i].components;
            return true;
        }
    }
    return false;
}

/* The result is one of the places where a pointer may be captured, so it allows no less. */
static bool parse_captures(const char *text, Captures *captures)
{
    Captures anywhere = 0, by_result = 0, *place = &anywhere;
    for (size_t length; *(text += strspn(text, " ,")); text += length) {
        length = strcspn(text, " ,:");
        if (!strncmp(text, "ret:", strlen("ret:"))) {
            place = &by_result;
            length++;
        } else if (!add_component(text, length, place)) {
            return false;
        }
    }
    *captures = anywhere | (anywhere | by_result) << CAPTURES_RESULT_SHIFT;
    return true;
}

Captures attrs_captures(const Attrs *attrs)
{
    if (attrs->bits & ATTR_NOCAPTURE)
        return 0;
    const char *text = attrs_value(attrs, ATTRIBUTE_CAPTURES);
    Captures captures;
    return text && parse_captures(text, &captures) ? captures : CAPTURES_ALL;
}

static bool parse_bound(const char *text, uint32_t *cursor, int64_t *bound)
{
    const char *start = text + *cursor + strspn(text + *cursor, " ,()");
    char *end;
    *bound = strtoll(start, &end, 10);
    *cursor = (uint32_t)(end - text);
    return end != start && *bound<(int64_t)MAX_TYPE_SIZE && * bound> - (int64_t)MAX_TYPE_SIZE;
}

static bool parse_range(const char *text, uint32_t *cursor, ByteRange *range)
{
    return text && parse_bound(text, cursor, &range->low) &&
           parse_bound(text, cursor, &range->high) && range->low < range->high;
}

bool attrs_next_initialized(const Attrs *attrs, uint32_t *cursor, ByteRange *range)
{
    return parse_range(attrs_value(attrs, ATTRIBUTE_INITIALIZES), cursor, range);
}

static bool initializes(const Attrs *attrs, ByteRange wanted)
{
    ByteRange range;
    for (uint32_t cursor = 0; attrs_next_initialized(attrs, &cursor, &range);)
        if (range.low <= wanted.low && wanted.high <= range.high)
            return true;
    return false;
}

bool attrs_initialize_more(const Attrs *attrs, const Attrs *other)
{
    ByteRange range;
    for (uint32_t cursor = 0; attrs_next_initialized(attrs, &cursor, &range);)
        if (!initializes(other, range))
            return true;
    return false;
}

bool pointer_attribute_is_understood(const Attribute *attribute)
{
    const char *text = attribute->value;
    uint32_t cursor = 0;
    switch (attribute->kind) {
    case ATTRIBUTE_CAPTURES: return text && parse_captures(text, &(Captures){0});
    case ATTRIBUTE_DEAD_ON_RETURN: return !text;
    case ATTRIBUTE_INITIALIZES:
        while (parse_range(text, &cursor, &(ByteRange){0}))
            if (!text[cursor + strspn(text + cursor, " )")])
                return true;
        return false;
    default: return true;
    }
}
