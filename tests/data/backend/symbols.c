/* Every kind of symbol that an object can define or use. symbols_main.c is the other side. */
#include <stdio.h>

int common_counter;
__attribute__((weak)) int overridden = 1;
__attribute__((weak)) int kept = 2;
__attribute__((visibility("hidden"))) int hidden = 3;
extern int absent __attribute__((weak));
extern int theirs[];
int *const into_theirs = &theirs[2];
int (*const print)(const char *) = puts;
_Alignas(4096) char aligned[3] = "ab";
char large[1 << 28];
_Thread_local int per_thread = 40;
static _Thread_local long zero_per_thread[4];
extern _Thread_local int their_per_thread;

__attribute__((section("entries"), used)) static int entry = 17;

int doubled(int x)
{
    return 2 * x;
}

int twice(int x) __attribute__((alias("doubled")));

__attribute__((weak)) int replaceable(void)
{
    return 1;
}

/* At -O2 clang makes this a table of relative addresses. */
const char *name_of(int n)
{
    switch (n) {
    case 0: return "zero";
    case 1: return "one";
    case 2: return "two";
    case 3: return "three";
    default: return "many";
    }
}

int count_per_thread(void)
{
    return ++per_thread + (int)++zero_per_thread[2] + ++their_per_thread;
}

void report(void)
{
    large[sizeof large - 1] = 5;
    printf("%d %d %d %d %d %d\n", ++common_counter, overridden, kept, &absent == NULL, *into_theirs,
           replaceable());
}

__attribute__((constructor)) static void second(void)
{
    print("second");
}

__attribute__((constructor(200))) static void first(void)
{
    print("first");
}

__attribute__((destructor)) static void last(void)
{
    print("last");
}
