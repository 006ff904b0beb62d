// Command: assay diff diff-extern-inline.c
// Right: no mismatch. Calling the outside copy of an available_externally function is legal.
#include <stdlib.h>
inline int twice(int x)
{
    return 2 * x;
}
int main(void)
{
    exit(twice(4) - 8);
}
