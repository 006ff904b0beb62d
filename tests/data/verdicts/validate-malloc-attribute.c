// Command: assay validate validate-malloc-attribute.c
// Right: never refuted. LangRef, noalias on a result: the storage is disjoint from any other
// object.
__attribute__((malloc)) int *make(void);
int fresh(int *p)
{
    int *r = make();
    *p = 1;
    *r = 2;
    return *p;
}
