/* Writes random JSON documents, parses each into a tree by recursive descent and walks it. */
#include <stddef.h>
#include <stdint.h>

#ifndef SCALE
#define SCALE 1500
#endif

int printf(const char *, ...);
size_t strlen(const char *);
int strncmp(const char *, const char *, size_t);
void *memcpy(void *, const void *, size_t);
void abort(void);

typedef enum { J_NULL, J_BOOL, J_NUMBER, J_STRING, J_ARRAY, J_OBJECT } Kind;

typedef struct Node {
    Kind kind;
    double number;
    const char *text;
    size_t length;
    struct Node *child, *next;
} Node;

typedef struct {
    const char *at;
    Node *pool;
    size_t used;
} Parser;

enum { TEXT_SIZE = 1 << 14, SLACK = 1024 };
static char text[TEXT_SIZE];
static size_t text_length;
static Node nodes[TEXT_SIZE];
static uint32_t seed = 7;

static uint32_t next_random(void) {
    seed = seed * 1664525u + 1013904223u;
    return seed >> 10;
}

static void put(const char *s) {
    size_t n = strlen(s);
    memcpy(text + text_length, s, n + 1);
    text_length += n;
}

static void put_number(uint32_t n) {
    char digits[12], *p = digits + sizeof digits;
    *--p = 0;
    do
        *--p = (char)('0' + n % 10);
    while (n /= 10);
    put(p);
}

static void write_value(int depth) {
    static const char *const words[] = {"\"id\"", "\"name\"", "\"line\\nbreak\"", "\"a longer key\""};
    uint32_t choice = depth < 2 ? 6 + next_random() % 2 : next_random() % (depth < 6 ? 8 : 6);
    switch (choice) {
    case 0: put(next_random() % 3 ? "true" : "null"); break;
    case 1: put("-"); /* fall through */
    case 2: put_number(next_random() % 100000); break;
    case 3: put_number(next_random() % 1000); put("."); put_number(next_random() % 1000); break;
    case 4:
    case 5: put(words[next_random() % 4]); break;
    default:
        put(choice == 6 ? "[" : "{");
        for (uint32_t i = 0, n = 4 + next_random() % 6; i < n && text_length < TEXT_SIZE - SLACK; i++) {
            put(i ? ", " : "\n  ");
            if (choice == 7) {
                put(words[next_random() % 4]);
                put(": ");
            }
            write_value(depth + 1);
        }
        put(choice == 6 ? "]" : "}");
    }
}

static void skip_space(Parser *p) {
    while (*p->at == ' ' || *p->at == '\n' || *p->at == '\t' || *p->at == '\r')
        p->at++;
}

static int accept(Parser *p, char c) {
    skip_space(p);
    if (*p->at != c)
        return 0;
    p->at++;
    return 1;
}

static int is_digit(char c) { return c >= '0' && c <= '9'; }

static double parse_number(Parser *p) {
    int negative = accept(p, '-');
    double value = 0, scale = 1;
    while (is_digit(*p->at))
        value = value * 10 + (*p->at++ - '0');
    if (*p->at == '.')
        for (p->at++; is_digit(*p->at); scale *= 10)
            value = value * 10 + (*p->at++ - '0');
    return (negative ? -value : value) / scale;
}

static Node *parse_value(Parser *p) {
    Node *node = &p->pool[p->used++];
    *node = (Node){J_NULL, 0, NULL, 0, NULL, NULL};
    skip_space(p);
    switch (*p->at) {
    case '"':
        node->kind = J_STRING;
        for (node->text = ++p->at; *p->at != '"'; p->at++)
            if (*p->at == '\\')
                p->at++;
        node->length = (size_t)(p->at++ - node->text);
        break;
    case '[':
    case '{':
        node->kind = *p->at++ == '[' ? J_ARRAY : J_OBJECT;
        for (Node **link = &node->child; !accept(p, node->kind == J_ARRAY ? ']' : '}');) {
            *link = parse_value(p);
            link = &(*link)->next;
            if (!accept(p, ','))
                accept(p, ':');
        }
        break;
    case 't':
    case 'n':
        if (!strncmp(p->at, "true", 4))
            node->kind = J_BOOL;
        else if (strncmp(p->at, "null", 4))
            abort();
        p->at += 4;
        break;
    default:
        node->kind = J_NUMBER;
        node->number = parse_number(p);
    }
    return node;
}

static uint64_t digest(const Node *node) {
    uint64_t h = 0;
    for (; node; node = node->next) {
        h = h * 31 + node->kind;
        if (node->kind == J_NUMBER)
            h += (uint64_t)(int64_t)(node->number * 16);
        else if (node->kind == J_STRING)
            h += node->length + (unsigned char)node->text[0];
        else if (node->child)
            h ^= digest(node->child);
    }
    return h;
}

int main(void) {
    uint64_t sum = 0;
    for (int it = 0; it < SCALE; it++) {
        text_length = 0;
        write_value(0);
        for (int pass = 0; pass < 4; pass++) {
            Parser parser = {text, nodes, 0};
            sum = sum * 3 + digest(parse_value(&parser)) + parser.used;
        }
    }
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
