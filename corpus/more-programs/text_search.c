/* Searches text by a backtracking regular expression matcher, Knuth-Morris-Pratt and Horspool. */
#include <stddef.h>
#include <stdint.h>

#ifndef SCALE
#define SCALE 700
#endif

int printf(const char *, ...);
size_t strlen(const char *);

enum { TEXT_SIZE = 8192, MAX_PATTERN = 32 };
static char text[TEXT_SIZE + 1];

static int matches_one(char pattern, char c) {
    switch (pattern) {
    case '.': return c != 0;
    case '@': return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    case '#': return c >= '0' && c <= '9';
    default: return c == pattern;
    }
}

static int match_here(const char *pattern, const char *s);

static int match_repeated(char item, const char *rest, const char *s) {
    const char *end = s;
    while (matches_one(item, *end))
        end++;
    for (; end > s; end--)
        if (match_here(rest, end))
            return 1;
    return match_here(rest, s);
}

static int match_here(const char *pattern, const char *s) {
    if (!pattern[0])
        return 1;
    if (pattern[1] == '*')
        return match_repeated(pattern[0], pattern + 2, s);
    if (pattern[1] == '?')
        return (matches_one(pattern[0], *s) && match_here(pattern + 2, s + 1)) || match_here(pattern + 2, s);
    return matches_one(pattern[0], *s) && match_here(pattern + 1, s + 1);
}

static int count_matches(const char *pattern, const char *s) {
    int count = 0;
    for (; *s; s++)
        count += match_here(pattern, s);
    return count;
}

static int count_by_borders(const char *needle, const char *s) {
    int border[MAX_PATTERN + 1], length = (int)strlen(needle), count = 0;
    border[0] = -1;
    for (int i = 0, k = -1; i < length; border[++i] = ++k)
        while (k >= 0 && needle[i] != needle[k])
            k = border[k];
    for (int k = 0; *s; s++) {
        while (k >= 0 && *s != needle[k])
            k = border[k];
        if (++k == length) {
            count++;
            k = border[k];
        }
    }
    return count;
}

static int count_by_skips(const char *needle, const char *s, size_t size) {
    size_t skip[256], length = strlen(needle);
    int count = 0;
    for (int c = 0; c < 256; c++)
        skip[c] = length;
    for (size_t i = 0; i + 1 < length; i++)
        skip[(unsigned char)needle[i]] = length - 1 - i;
    for (size_t at = 0; at + length <= size; at += skip[(unsigned char)s[at + length - 1]]) {
        size_t i = length;
        while (i > 0 && s[at + i - 1] == needle[i - 1])
            i--;
        count += i == 0;
    }
    return count;
}

int main(void) {
    static const char *const words[] = {"the ", "other ", "then ", "banana ", "Anna ", "route66 ", "bandana, ", "7 "};
    static const char *const patterns[] = {"@*ana", "th?e@* ", "@@*##* ", "b.n.?.?n", "o@*e", " @*, "};
    static const char *const needles[] = {"ana", "the other", "banana banana", "n the"};
    uint32_t state = 5;
    uint64_t sum = 0;
    for (int it = 0; it < SCALE; it++) {
        for (int n = 0; n < TEXT_SIZE;) {
            state = state * 69069u + 1;
            for (const char *p = words[state >> 29]; *p && n < TEXT_SIZE; p++)
                text[n++] = *p;
        }
        for (int i = 0; i < 2; i++)
            sum = sum * 3 + (uint64_t)count_matches(patterns[(it + 3 * i) % 6], text);
        for (int i = 0; i < 4; i++)
            sum += (uint64_t)(count_by_borders(needles[i], text) * count_by_skips(needles[i], text, TEXT_SIZE));
    }
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
