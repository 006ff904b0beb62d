/* Uses most of the modelled C library. Its output must be that of the real one. */
#define _GNU_SOURCE
#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Entry {
    int key;
    const char *name;
} Entry;

__attribute__((constructor)) static void before(void)
{
    puts("before main");
}

__attribute__((destructor)) static void after(void)
{
    puts("after main");
}

static void say(const char *format, ...)
{
    char line[64];
    va_list list;
    va_start(list, format);
    int length = vsnprintf(line, sizeof line, format, list);
    va_end(list);
    fprintf(stdout, "%d %s\n", length, line);
}

static void formats(void)
{
    int count = 0;
    printf("%5d|%-5d|%+i|%05u|%#x|%#o|%hhd|%hu|%ld|%llX|%zu%n\n", 1, -2, 3, 4U, 255, 8, 200, 70000,
           -5L, ~0ULL, sizeof(long), &count);
    printf("%d %c%3c|%.2s|%-6s|%*d|%.*f|%%\n", count, 'a', 'b', "xyz", "left", -4, 7, 2, 3.14159);
    printf("%e %g %G %a %10.3f\n", 12345.678, 1e-5, 1e20, 0.5, -1.0 / 3);
    say("%d %s %.1f %d %d %d %d %d %ld", 1, "two", 3.0, 4, 5, 6, 7, 8, 9L);
    say("%70d", 1);
    putchar('x');
    fputs("y", stdout);
    fwrite("z\n", 1, 2, stdout);
}

static void strings(void)
{
    char text[32], padded[6];
    strcat(strcpy(text, "one, two"), ";three");
    strncat(text, "!?", 1);
    strncpy(padded, "ab", sizeof padded);
    printf("%s %zu %d %s %s %s\n", text, strlen(text), padded[5], strchr(text, 't'),
           strrchr(text, 't'), strstr(text, "wo"));
    printf("%zu %zu %s\n", strspn(text, "eno"), strcspn(text, ";"), strpbrk(text, "w;"));
    printf("%d %d %d %d\n", strcmp(text, "one") > 0, strncmp(text, "onf", 3) < 0,
           strcasecmp("AB", padded), memcmp(text, "one", 3));
    memmove(text + 1, text, 4);
    for (char *token = strtok(text, ", ;"); token; token = strtok(NULL, ", ;"))
        printf("[%s]", token);
    for (const char *c = "aZ9 ,"; *c; c++)
        printf(" %c%c%d%d%d", toupper(*c), tolower(*c), !isalpha(*c), !isdigit(*c), !isspace(*c));
    puts("");
}

static int by_key(const void *a, const void *b)
{
    return ((const Entry *)a)->key - ((const Entry *)b)->key;
}

static void heap_and_sorting(void)
{
    Entry *entries = calloc(2, sizeof *entries);
    char *name = strdup("name");
    entries[1].name = name;
    entries = realloc(entries, 9 * sizeof *entries);
    srand(7);
    for (int i = 0; i < 9; i++)
        entries[i] = (Entry){rand() % 100 * 10 + i, entries[1].name + (i > 1 ? i % 4 : 0)};
    qsort(entries, 9, sizeof *entries, by_key);
    for (int i = 0; i < 9; i++)
        printf("%d:%s ", entries[i].key, entries[i].name);
    printf("%td\n", (Entry *)bsearch(&entries[6], entries, 9, sizeof *entries, by_key) - entries);
    free(name);
    free(entries);
}

static void numbers(void)
{
    char *end;
    long hexadecimal = strtol(" -0x1f rest", &end, 0);
    volatile double x = strtod("2.5e0", NULL);
    int exponent;
    double fraction = frexp(x, &exponent);
    printf("%ld%s %d %ld %.3f %d\n", hexadecimal, end, abs(atoi("-12")), lround(x), fraction,
           exponent);
    printf("%.6f %.6f %.6f %.6f %.6f %.1f %.6f\n", sqrt(x), sin(x), pow(x, x), log(x), hypot(x, 1),
           fmod(7, x), (double)cosf((float)x));
}

int main(void)
{
    formats();
    strings();
    heap_and_sorting();
    numbers();
    exit(3);
}
