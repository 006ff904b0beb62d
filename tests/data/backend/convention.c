/* Both sides of a test of the calling convention. It is compiled twice, by assay and by gcc, with
 * the names SELF and PEER exchanged. Each side calls the other's functions and its own with the
 * same arguments, and every function answers with a digest of all that it was given. */
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define PASTE(a, b) a##_##b
#define NAMED(side, name) PASTE(side, name)
#define BOTH(result, name, ...) \
    result NAMED(PEER, name)(__VA_ARGS__); \
    __attribute__((noinline)) result NAMED(SELF, name)(__VA_ARGS__)

typedef __int128 Wide;
typedef int Ints __attribute__((vector_size(16)));
typedef struct {
    char a, b, c;
} Three;
typedef struct {
    long a, b;
} Longs;
typedef struct {
    int a;
    double b;
} Mixed;
typedef struct {
    float x, y, z;
} Floats;
typedef struct {
    double x, y;
} Doubles;
typedef struct {
    double a, b, c, d;
} Quad;
typedef struct {
    long words[5];
} Large;
typedef struct {
    unsigned char bytes[1001];
} Huge;

static uint64_t mix(uint64_t digest, int64_t value)
{
    return (digest ^ (uint64_t)value) * 0x100000001b3 + 7;
}

static uint64_t mix_all(const double *values, size_t count)
{
    uint64_t digest = 1;
    for (size_t i = 0; i < count; i++)
        digest = mix(digest, (int64_t)(values[i] * 16));
    return digest;
}

#define DIGEST(...) \
    mix_all((double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double))

BOTH(uint64_t, narrow, signed char a, unsigned char b, short c, unsigned short d, bool e, int f,
     unsigned g, long h, signed char i, unsigned short j, bool k, short l)
{
    return DIGEST(a, b, c, d, e, f, g, h, i, j, k, l);
}

BOTH(uint64_t, mixed, int a, double b, float c, long d, float e, double f, short g, double h,
     float i, int j, double k, float l, long m, double n, int o, float p, long q, int r, char *s,
     double t)
{
    return DIGEST(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, *s, t);
}

BOTH(Wide, wide, int a, Wide b, Wide c, int d, Wide e, int f, Wide g)
{
    return ((a + b) * 3 - c) * d + e / f + g % b;
}

BOTH(uint64_t, structs, Three a, Longs b, Mixed c, Floats d, Doubles e, Quad f, Large g, Longs h,
     Floats i, int j, float k)
{
    return DIGEST(a.a, a.c, b.a, b.b, c.a, c.b, d.x, d.z, e.x, e.y, f.a, f.d, g.words[0],
                  g.words[4], h.a, h.b, i.x, i.y, i.z, j, k);
}

/* The pair finds one register left, which the last argument may or may not take. */
BOTH(uint64_t, straddling, long a, long b, long c, long d, long e, Longs f, Longs g, long h)
{
    return DIGEST(a, b, c, d, e, f.a, f.b, g.a, g.b, h);
}

BOTH(uint64_t, huge, int a, Huge b, int c)
{
    uint64_t digest = DIGEST(a, c);
    for (size_t i = 0; i < sizeof b.bytes; i++)
        digest = mix(digest, b.bytes[i]++);
    return digest;
}

BOTH(Ints, vectors, Ints a, double b, Ints c, Ints d, Ints e, Ints f, Ints g, Ints h, float i,
     Ints j)
{
    return a * (int)b + (c ^ d) - (e << 2) + (f & g) + h * (int)i - j;
}

BOTH(signed char, to_char, int x)
{
    return (signed char)x;
}
BOTH(unsigned short, to_short, int x)
{
    return (unsigned short)x;
}
BOTH(Three, to_three, char x)
{
    return (Three){x, x + 1, x + 2};
}
BOTH(Longs, to_longs, long x)
{
    return (Longs){x, -x};
}
BOTH(Mixed, to_mixed, int x)
{
    return (Mixed){x, x / 4.0};
}
BOTH(Floats, to_floats, float x)
{
    return (Floats){x, x * 2, x * 3};
}
BOTH(Quad, to_quad, double x)
{
    return (Quad){x, x + 1, x + 2, x + 3};
}
BOTH(Large, to_large, long x, long y)
{
    return (Large){{x, y, x + y, x - y, x * y}};
}

BOTH(uint64_t, listed, const char *kinds, va_list list)
{
    uint64_t digest = 1;
    for (; *kinds; kinds++)
        switch (*kinds) {
        case 'i': digest = mix(digest, va_arg(list, int)); break;
        case 'l': digest = mix(digest, va_arg(list, long)); break;
        case 'd': digest = mix(digest, (int64_t)(va_arg(list, double) * 16)); break;
        case 'p': digest = mix(digest, va_arg(list, Longs).b); break;
        case 'h': digest = mix(digest, (int64_t)va_arg(list, Doubles).y); break;
        default: digest = mix(digest, va_arg(list, Large).words[3]);
        }
    return digest;
}

BOTH(uint64_t, variadic, double first, const char *kinds, ...)
{
    va_list list, copy;
    va_start(list, kinds);
    va_copy(copy, list);
    uint64_t digest = mix(NAMED(SELF, listed)(kinds, list), (int64_t)first);
    digest = mix(digest, (int64_t)NAMED(PEER, listed)(kinds, copy));
    va_end(copy);
    va_end(list);
    return digest;
}

/* A frame of several pages and of changing size, with values that must outlive a call. */
BOTH(uint64_t, deep, int depth, double x, long a, long b, long c, long d, long e, long f, long g,
     long h)
{
    volatile char fixed[70000];
    _Alignas(64) volatile long sized[depth * 700 + 1];
    fixed[depth * 9999] = (char)a;
    sized[depth * 700] = h;
    uint64_t below = depth ? NAMED(PEER, deep)(depth - 1, x * 1.5, h, a, b, c, d, e, f, g + 1) : 0;
    return mix(below, (int64_t)DIGEST(x, x * x, a, b, c, d, e, f, g, fixed[depth * 9999],
                                      sized[depth * 700], (uintptr_t)sized % 64));
}

static int failures;

static void expect_equal(const char *name, uint64_t own, uint64_t peers)
{
    if (own != peers)
        failures += printf("%s: %llx here, %llx there\n", name, (unsigned long long)own,
                           (unsigned long long)peers);
}

#define COMPARE(name, view, ...) \
    { \
        __auto_type r = NAMED(SELF, name)(__VA_ARGS__); \
        uint64_t own = (uint64_t)(view); \
        r = NAMED(PEER, name)(__VA_ARGS__); \
        expect_equal(#name, own, (uint64_t)(view)); \
    }

BOTH(int, check, int n)
{
    Longs longs = {n, -7 * n};
    Floats floats = {1.5f, (float)n, -3};
    Doubles doubles = {n / 8.0, 99};
    Large large = {{1, 2, 3, n, 5}};
    Ints v = {n, -2, 3, 4 * n};
    Wide big = (Wide)n << 70 | 12345;
    Huge huge;
    for (size_t i = 0; i < sizeof huge.bytes; i++)
        huge.bytes[i] = (unsigned char)(i * n);
    COMPARE(narrow, r, (signed char)n, (unsigned char)n, (short)(n << 8), (unsigned short)-n, n, -n,
            -n, -n, (signed char)n, (unsigned short)-n, !n, (short)(n << 8));
    COMPARE(mixed, r, n, 2.5, 3.5f, -4, 5.5f, 6.5, -7, 8.5, 9.5f, 10, 11.5, 12.5f, 13, 14.5, -15,
            16.5f, 17, -n, "s", 20.5);
    COMPARE(wide, r ^ r >> 64, n, big, -big * 5, -3, big * big, n, big * 77 + 5);
    COMPARE(structs, r, (Three){1, 2, 3}, longs, (Mixed){-n, 0.25}, floats, doubles,
            (Quad){1, 2, 3, n}, large, longs, floats, -n, 0.5f);
    COMPARE(straddling, r, 1, 2, 3, 4, 5, longs, (Longs){8, 9}, 10);
    COMPARE(huge, r, n, huge, -n);
    COMPARE(vectors, DIGEST(r[0], r[1], r[2], r[3]), v, 3, v + 1, v + 2, v + 3, v + 4, v + 5, v + 6,
            7, v + 8);
    COMPARE(to_char, r, n);
    COMPARE(to_short, r, -n);
    COMPARE(to_three, DIGEST(r.a, r.b, r.c), 40);
    COMPARE(to_longs, DIGEST(r.a, r.b), n);
    COMPARE(to_mixed, DIGEST(r.a, r.b), n);
    COMPARE(to_floats, DIGEST(r.x, r.y, r.z), (float)n);
    COMPARE(to_quad, DIGEST(r.a, r.b, r.c, r.d), n);
    COMPARE(to_large, DIGEST(r.words[0], r.words[1], r.words[4]), n, -3);
    COMPARE(variadic, r, 1, "");
    COMPARE(variadic, r, 2, "idldphLiiddddddlpih", n, 1.5, -2L, 2.5f, longs, doubles, large,
            (char)3, (short)-4, 1., 2., 3., 4., 5., 6., 7L, longs, 8, doubles);
    COMPARE(deep, r, 4, 1.25, 1, 2, 3, 4, 5, 6, 7, n);
    return failures;
}

#ifdef WITH_MAIN
int main(int argc, char **argv)
{
    (void)argv;
    return NAMED(SELF, check)(argc + 200) || NAMED(PEER, check)(argc + 200);
}
#endif
