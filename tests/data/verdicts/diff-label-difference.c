// Command: clang-22 -O2 -Xclang -disable-llvm-passes -S -emit-llvm diff-label-difference.c -o t.ll
// && assay diff t.ll Right: exit 0. It prints 3.
#include <stdio.h>
static int run(int op)
{
    static const int offset[] = {&&one - &&one, &&three - &&one};
    goto *(&&one + offset[op]);
one:
    return 1;
three:
    return 3;
}
int main(int argc, char **argv)
{
    (void)argv;
    printf("%d\n", run(argc));
}
