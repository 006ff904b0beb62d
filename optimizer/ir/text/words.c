#include "optimizer/ir/text/words.h"

#include <string.h>

static const char *const keyword_texts[] = {
    NULL,
#define KEYWORD(name, text) text,
#include "optimizer/ir/text/keywords.def"
#undef KEYWORD
};

static const struct {
    const char *word;
    const char *feature;
} refused_words[] = {
    {"catchswitch", "funclets (catchswitch)"},
    {"catchpad", "funclets (catchpad)"},
    {"catchret", "funclets (catchret)"},
    {"cleanuppad", "funclets (cleanuppad)"},
    {"cleanupret", "funclets (cleanupret)"},
    {"callbr", "inline assembly (callbr)"},
    {"ptrtoaddr", "ptrtoaddr"},
    {"ptrauth", "pointer authentication"},
    {"va_arg", "the va_arg instruction"},
    {"ifunc", "indirect functions (ifunc)"},
    {"gc", "garbage collection strategies"},
    {"prefix", "prefix data"},
    {"prologue", "prologue data"},
    {"partition", "partitions"},
};

static Spelling spelling_of(const char *text, size_t length)
{
    Spelling spelling = {0};
    memcpy(&spelling, text, MIN(length, SPELLING_BYTES));
    return spelling;
}

static uint32_t slot_of(const Words *words, const char *text, size_t length)
{
    for (uint32_t slot = words_home(spelling_of(text, length));; slot++) {
        uint32_t index = words->slots[slot % WORD_SLOTS];
        const Word *word = &words->entries[index];
        if (!index || (word->length == length && !memcmp(word->text, text, length)))
            return slot % WORD_SLOTS;
    }
}

const Word *words_find(const Words *words, const char *text, size_t length)
{
    return &words->entries[words->slots[slot_of(words, text, length)]];
}

static Word *entry(Words *words, const char *text)
{
    size_t length = strlen(text);
    uint16_t *index = &words->slots[slot_of(words, text, length)];
    if (!*index) {
        CHECK(words->count + 1 < MOST_WORDS);
        *index = (uint16_t)++words->count;
        words->entries[*index] = (Word){spelling_of(text, length), text, .length = (uint8_t)length};
    }
    return &words->entries[*index];
}

void words_fill(Words *words)
{
    for (Op op = 0; op < OP_COUNT; op++)
        if (op_shape(op) != SHAPE_LEAF && op_shape(op) != SHAPE_LOWERED && op != OP_SIMD &&
            op != OP_ASSUME_BUNDLE)
            entry(words, op_table[op].text)->op = (uint8_t)op;
    entry(words, op_table[OP_UNDEF].text)->op = OP_UNDEF;
    entry(words, op_table[OP_POISON].text)->op = OP_POISON;
    entry(words, op_table[OP_ZERO].text)->op = OP_ZERO;
    for (size_t i = 1; i < COUNT_OF(keyword_texts); i++)
        entry(words, keyword_texts[i])->keyword = (uint8_t)i;
    for (Flags flag = 1; flag <= FLAG_TAIL; flag <<= 1)
        if (flag != FLAG_EDGE_POISON)
            entry(words, flag_text(flag))->flags = flag;
    entry(words, "fast")->flags = FLAG_FAST;
    for (Predicate p = 0; p < PRED_COUNT; p++) {
        Word *word = entry(words, predicate_text(p));
        if (predicate_is_integer(p))
            word->int_predicate = (uint8_t)p;
        else
            word->float_predicate_plus_one = (uint8_t)(p + 1);
    }
    for (Linkage linkage = 0; linkage < LINKAGE_COUNT; linkage++)
        entry(words, linkage_words[linkage])->linkage_plus_one = (uint8_t)(linkage + 1);
    for (const NamedBits *flag = symbol_flag_words; flag->text; flag++)
        entry(words, flag->text)->symbol_flag = (uint8_t)flag->bits;
    for (AttrKind kind = 0; kind < ATTRIBUTE_KIND_COUNT; kind++)
        if (attr_table[kind].syntax == SYNTAX_WORD)
            entry(words, attr_table[kind].text)->attribute = (uint16_t)kind;
    for (size_t i = 0; i < COUNT_OF(refused_words); i++)
        entry(words, refused_words[i].word)->refused = refused_words[i].feature;
}
