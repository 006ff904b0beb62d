// Command: assay validate fresh-object-private.c --optimizer 'opt-22 -S -O2'
// Right: exit 0. The new object has not escaped, so the later call cannot reach it.
__attribute__((malloc)) void *xalloc(unsigned long);
void note(void);
int f(void)
{
    int *p = xalloc(4);
    *p = 7;
    note();
    return *p;
}
