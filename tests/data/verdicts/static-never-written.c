// Command: assay validate static-never-written.c --optimizer 'opt-22 -S -O2'
// Right: exit 0. Nothing in the module writes the variable, so it is always zero.
static int verbose;
int level(void)
{
    return verbose ? 2 : 1;
}
