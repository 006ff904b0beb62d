/* One hash table from every word of the language to all that it can mean, so that the lexer
 * looks a word up once and the parser compares no strings. */
#ifndef ASSAY_IR_TEXT_WORDS_H
#define ASSAY_IR_TEXT_WORDS_H

#include "optimizer/ir/op.h"
#include "optimizer/ir/text/attribute_words.h"

#include <string.h>

typedef enum Keyword {
    NO_KEYWORD,
#define KEYWORD(name, text) KEYWORD_##name,
#include "optimizer/ir/text/keywords.def"
#undef KEYWORD
} Keyword;

/* The first SPELLING_BYTES of a word, padded with zeros. */
typedef struct Spelling {
    uint64_t head;
    uint64_t tail;
} Spelling;

enum { SPELLING_BYTES = sizeof(Spelling) };

/* Zero means "not one of these", so the enums that start at zero are stored plus one. */
typedef struct Word {
    Spelling spelling;
    const char *text;
    const char *refused; /* the unsupported feature that the word brings in */
    Flags flags;
    uint16_t attribute; /* an AttrKind */
    uint8_t length;
    uint8_t keyword;
    uint8_t op;
    uint8_t int_predicate;
    uint8_t float_predicate_plus_one;
    uint8_t linkage_plus_one;
    uint8_t symbol_flag;
} Word;

enum { WORD_SLOTS_LOG2 = 11, WORD_SLOTS = 1 << WORD_SLOTS_LOG2, MOST_WORDS = 640 };

typedef struct Words {
    uint16_t slots[WORD_SLOTS];
    uint32_t count;
    Word entries[MOST_WORDS]; /* entry 0 means nothing, and stands for unknown words */
} Words;

/* `words` is zeroed. */
void words_fill(Words *words);
const Word *words_find(const Words *words, const char *text, size_t length);

static inline uint32_t words_home(Spelling spelling)
{
    return (uint32_t)((spelling.head + spelling.tail) * UINT64_C(0x9e3779b97f4a7c15) >>
                      (64 - WORD_SLOTS_LOG2));
}

/* For the lexer: `length` is below SPELLING_BYTES, and that many bytes can be read. */
static inline const Word *words_find_short(const Words *words, const char *text, size_t length)
{
    Spelling wanted;
    memcpy(&wanted, text, sizeof wanted);
    uint64_t partial = (UINT64_C(1) << length % 8 * 8) - 1;
    wanted = length < 8 ? (Spelling){wanted.head & partial, 0}
                        : (Spelling){wanted.head, wanted.tail & partial};
    for (uint32_t slot = words_home(wanted);; slot++) {
        const Word *word = &words->entries[words->slots[slot % WORD_SLOTS]];
        if ((word->spelling.head == wanted.head && word->spelling.tail == wanted.tail) ||
            word == words->entries)
            return word;
    }
}

#endif
