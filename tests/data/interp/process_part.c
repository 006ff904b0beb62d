#include <stdarg.h>
#include <stdio.h>

typedef struct Triple {
    long a, b, c;
} Triple;

static int name = 8;

int part_name(void)
{
    return name++;
}

int overridden(void)
{
    return 2;
}

double sum(const char *kinds, ...)
{
    va_list list, copy;
    va_start(list, kinds);
    va_copy(copy, list);
    double total = va_arg(copy, int);
    for (; *kinds; kinds++)
        total += *kinds == 'i'   ? va_arg(list, int)
                 : *kinds == 'd' ? va_arg(list, double)
                                 : (double)va_arg(list, Triple).c;
    va_end(copy);
    va_end(list);
    return total;
}

void say(const char *format, ...)
{
    va_list list;
    va_start(list, format);
    vfprintf(stdout, format, list);
    va_end(list);
}
