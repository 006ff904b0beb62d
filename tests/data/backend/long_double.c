/* Prints what long double and __float128 compute, and passes them in every way. Half of the program
 * is built with -DCALLEE, so that each side of a call can come from another compiler. */
#include <complex.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#undef CMPLXL
#define CMPLXL(x, y) __builtin_complex((Long)(x), (Long)(y))

typedef long double Long;
#ifdef __x86_64__
typedef __float128 Quad;
#else
typedef long double Quad;
#endif
typedef struct Box {
    Long value;
} Box;
typedef struct Pair {
    Long first, second;
} Pair;

Long mixed(int a, Long b, double c, Long d, long e, long f, long g, long h, long i, long j, Long k);
Long summed(int count, ...);
Box boxed(Box box, Pair pair);
long double complex turned(long double complex z);
Quad quadratic(Quad x, Long y);

#ifdef CALLEE
Long mixed(int a, Long b, double c, Long d, long e, long f, long g, long h, long i, long j, Long k)
{
    return a + b * c - d / k + (e + f + g + h + i + j);
}

Long summed(int count, ...)
{
    va_list list;
    va_start(list, count);
    Long sum = 0;
    while (count--) {
        sum = sum * 3 + va_arg(list, Long);
        sum += va_arg(list, int);
    }
    va_end(list);
    return sum;
}

Box boxed(Box box, Pair pair)
{
    return (Box){box.value * pair.first - pair.second};
}

long double complex turned(long double complex z)
{
    return CMPLXL(creall(z) * cimagl(z), creall(z) - 1);
}

Quad quadratic(Quad x, Long y)
{
    return x * x - x / 3 + y;
}
#else
static volatile Long values[] = {
    0.0L,   -0.0L,   1.0L / 3,    -2.5L,    0x1p63L, 0x1.fffffffffffffffep63L,
    -1e30L, 1e4000L, 0x1p-16400L, INFINITY, NAN};

static void show(Long x)
{
    printf(isnan(x) ? " nan" : " %La", x);
}

static void show_operations(Long x, Long y)
{
    show(x + y), show(x - y), show(x * y), show(x / y), show(fmodl(x, y)), show(copysignl(x, y));
    printf(" %d%d%d%d%d%d%d\n", x<y, x <= y, x == y, x != y, x >= y, x> y, isunordered(x, y));
}

static void show_conversions(Long x)
{
    show(-x), show(fabsl(x)), show(sqrtl(x)), show(floorl(x)), show(roundl(x)), show((float)x);
    show((double)x), show((Quad)x / 7);
    printf(" %d %d %d", fpclassify(x), !!signbit(x), isfinite(x));
    if (fabsl(x) < 100)
        printf(" %d %d", (int)x, (signed char)x);
    if (x >= 0 && x < 0x1p64L)
        show((unsigned long)x), show((long)(unsigned long)x), show((unsigned)(unsigned long)x);
    if (fabsl(x) < 0x1p120L)
        show((__int128)x), show((unsigned __int128)(__int128)x);
    printf("\n");
}

int main(void)
{
    enum { COUNT = sizeof values / sizeof *values };
    for (int i = 0; i < COUNT; i++) {
        show_conversions(values[i]);
        for (int j = 0; j < COUNT; j++)
            show_operations(values[i], values[j]);
    }
    Long third = values[2];
    for (int i = 0; i < 9; i++) /* an unused result must still leave the x87's stack */
        turned(mixed(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11));
    show(mixed(1, third, 2.5, 4, 5, 6, 7, 8, 9, 10, -third));
    show(summed(10, third, 1, 2.0L, 2, 3.0L, 3, 4.0L, 4, 5.0L, 5, 6.0L, 6, 7.0L, 7, 8.0L, 8, 9.0L,
                9, third, 10));
    show(boxed((Box){third}, (Pair){5, 7}).value);
    long double complex z = turned(CMPLXL(third, 2));
    show(creall(z)), show(cimagl(z)), show(quadratic(third, 2));
    printf("\n%+012.4Lf|%-14Le|% Lg|%020La\n", third, -third, values[7], values[3]);
}
#endif
