// Command: assay cc -O2 -D_FORTIFY_SOURCE=3 -fno-stack-protector fortified-choice.c -o t && ./t 1 && ./t 2 && { ./t 3; test $? = 134; } && { ./t 4; test $? = 134; }
// Right: a pointer into one of two blocks, or one that steps through an array, is still checked.
#include <stdlib.h>
#include <string.h>

static char text[64];
static char *volatile seen;

__attribute__((noinline)) void either(int first, size_t one, size_t other, size_t length)
{
    char *p = first ? malloc(one) : calloc(other, 1);
    seen = __builtin___memcpy_chk(p, text, length, __builtin_dynamic_object_size(p, 0));
}

__attribute__((noinline)) void step(size_t length, int times)
{
    char buffer[32];
    for (char *p = buffer; times--; p += length)
        seen = __builtin___memcpy_chk(p, text, length, __builtin_dynamic_object_size(p, 0));
}

int main(int argc, char **argv)
{
    int which = atoi(argv[argc - 1]);
    if (which % 2)
        either(which == 1, 9, 8, 9);
    else
        step(8, 3 + which / 2);
}
