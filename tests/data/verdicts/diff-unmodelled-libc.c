// Command: assay diff diff-unmodelled-libc.c
// Right: agree, or unsupported with the name of the call. The program has no undefined behaviour.
#include <locale.h>
#include <stdio.h>
int main(void)
{
    puts(localeconv()->decimal_point);
}
