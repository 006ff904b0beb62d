// Command: assay diff diff-stubbed-call.c
// Right: the verdict says that @pack was replaced by a stand-in.
#include <stdio.h>
int pack(char *to, const char *from);
int main(void)
{
    static char b[64];
    printf("%d\n", pack(b, "abc"));
}
