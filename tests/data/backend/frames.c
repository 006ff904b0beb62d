/* Frames of every shape. Each function ends up in `probe`, which unwinds through it. */
#include <stdarg.h>

long probe(void *unused);
long frames(long n);

#define FRAME __attribute__((noinline)) static long

volatile long sink[12];

FRAME many_saved(long n)
{
    long a = sink[0], b = sink[1], c = sink[2], d = sink[3], e = sink[4], f = sink[5];
    double x = (double)sink[6], y = (double)sink[7];
    return probe(0) * a + b * n + (c ^ d) * n + e / (f | 1) + (long)(x * (double)probe(0) + y);
}

FRAME late_prologue(long n)
{
    if (n < 2)
        return n;
    return many_saved(n) + sink[n];
}

FRAME probed(long n)
{
    char pages[20000];
    return probe(pages) + n;
}

FRAME dynamic(long n)
{
    char bytes[n + 1];
    return probe(bytes) + probed(n);
}

FRAME variadic(long n, ...)
{
    va_list list;
    va_start(list, n);
    n += va_arg(list, long);
    va_end(list);
    return dynamic(n) + 1;
}

FRAME tail(long n)
{
    switch (probe(0) + n) {
    case 0: return late_prologue(n);
    case 1: return dynamic(n) + 3;
    case 2: return variadic(n, 2L);
    case 3: return late_prologue(n + 1) - n;
    default: return n;
    }
}

long frames(long n)
{
    long sum = 0;
    for (long i = 0; i < n; i++)
        sum += tail(i);
    return sum;
}
