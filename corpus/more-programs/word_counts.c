/* Counts the words of a text in a chained hash table, ranks them, and sizes a Huffman code. */
#include <stddef.h>
#include <stdint.h>

#ifndef SCALE
#define SCALE 700
#endif

int printf(const char *, ...);
void *malloc(size_t);
void *calloc(size_t, size_t);
void free(void *);
void *memcpy(void *, const void *, size_t);
int memcmp(const void *, const void *, size_t);

enum { TEXT_SIZE = 1 << 14, MAX_WORD = 15 };

typedef struct Word {
    struct Word *next;
    uint32_t hash;
    unsigned short length, count;
    char letters[MAX_WORD + 1];
} Word;

typedef struct {
    Word **buckets;
    unsigned capacity, size;
} Table;

static char text[TEXT_SIZE + 1];
static unsigned weights[2 * TEXT_SIZE];

static void grow(Table *table) {
    unsigned capacity = 2 * table->capacity + 1;
    Word **buckets = calloc(capacity, sizeof *buckets);
    for (unsigned i = 0; i < table->capacity; i++) {
        for (Word *word = table->buckets[i], *next; word; word = next) {
            next = word->next;
            word->next = buckets[word->hash % capacity];
            buckets[word->hash % capacity] = word;
        }
    }
    free(table->buckets);
    table->buckets = buckets;
    table->capacity = capacity;
}

static void count_word(Table *table, const char *letters, unsigned short length) {
    uint32_t hash = 5381;
    for (unsigned i = 0; i < length; i++)
        hash = hash * 33 + (unsigned char)letters[i];
    if (table->size >= table->capacity)
        grow(table);
    Word **bucket = &table->buckets[hash % table->capacity], *word = *bucket;
    while (word && (word->hash != hash || word->length != length || memcmp(word->letters, letters, length)))
        word = word->next;
    if (!word) {
        word = malloc(sizeof *word);
        *word = (Word){*bucket, hash, length, 0, ""};
        memcpy(word->letters, letters, length);
        *bucket = word;
        table->size++;
    }
    word->count++;
}

static void count_words(Table *table, const char *s) {
    char letters[MAX_WORD];
    unsigned short length = 0;
    do {
        char c = *s >= 'A' && *s <= 'Z' ? (char)(*s - 'A' + 'a') : *s;
        if (c >= 'a' && c <= 'z') {
            if (length < MAX_WORD)
                letters[length++] = c;
        } else if (length) {
            count_word(table, letters, length);
            length = 0;
        }
    } while (*s++);
}

static Word *merge(Word *a, Word *b) {
    Word *head = NULL, **tail = &head;
    while (a && b) {
        Word **smaller = a->count <= b->count ? &a : &b;
        *tail = *smaller;
        tail = &(*smaller)->next;
        *smaller = *tail;
    }
    *tail = a ? a : b;
    return head;
}

static Word *sort(Word *list, unsigned count) {
    if (count < 2)
        return list;
    Word *middle = list;
    for (unsigned i = 1; i < count / 2; i++)
        middle = middle->next;
    Word *second = middle->next;
    middle->next = NULL;
    return merge(sort(list, count / 2), sort(second, count - count / 2));
}

/* The leaves ascend, and so do the sums that are appended after them. */
static unsigned long code_size(unsigned leaves) {
    unsigned long bits = 0;
    for (unsigned leaf = 0, inner = leaves, end = leaves; end < 2 * leaves - 1; end++) {
        unsigned sum = 0;
        for (int side = 0; side < 2; side++)
            sum += leaf < leaves && (inner == end || weights[leaf] <= weights[inner]) ? weights[leaf++] : weights[inner++];
        bits += weights[end] = sum;
    }
    return bits;
}

int main(void) {
    uint32_t state = 11;
    uint64_t sum = 0;
    for (int it = 0; it < SCALE; it++) {
        for (int i = 0; i < TEXT_SIZE; i++) {
            state = state * 214013u + 2531011u;
            text[i] = "eeettaoinsThA  ."[state >> 28];
        }
        Table table = {NULL, 0, 0};
        count_words(&table, text);
        Word *list = NULL;
        for (unsigned i = 0; i < table.capacity; i++) {
            for (Word *word = table.buckets[i], *next; word; word = next) {
                next = word->next;
                word->next = list;
                list = word;
            }
        }
        unsigned leaves = 0;
        for (Word *word = sort(list, table.size), *next; word; word = next) {
            next = word->next;
            weights[leaves++] = word->count;
            free(word);
        }
        free(table.buckets);
        sum = sum * 13 + code_size(leaves);
    }
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
