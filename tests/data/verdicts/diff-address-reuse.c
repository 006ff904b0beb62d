// Command: assay diff diff-address-reuse.c
// Right: no mismatch: two calls may use one stack address, and on every real machine they do.
#include <stdint.h>
__attribute__((noinline)) uintptr_t where(void)
{
    volatile int a = 0;
    return (uintptr_t)&a;
}
int same(void)
{
    uintptr_t first = where();
    return first == where();
}
