/* The inline assembly and frame builtins of portable C. Exits with the line of a failed check. */
#define CHECK(condition) \
    if (!(condition)) \
    return __LINE__

typedef struct Pair {
    long low, high;
} Pair;

static int shared;

static int empty_templates(int x, double d, char *p)
{
    int copy;
    long as_number;
    __int128 wide = (__int128)x << 70;
    Pair pair = {x, 2};
    __asm__ volatile("" : "+r"(x), "+r"(p) : : "memory", "cc");
    __asm__("" : "=g"(copy) : "0"(x + 1));
    __asm__("" : "=r"(as_number) : "0"(p));
    __asm__ volatile("" : "+m"(pair), "+rm"(d), "+r"(wide) : "i"(3), "m"(shared));
    __asm__ volatile(".p2align 4\n\tnop /* a hint */\n\tnop; nop");
    CHECK(x == 6 && copy == 7 && as_number == (long)p && d == 1.5);
    CHECK(pair.low == 6 && pair.high == 2 && wide >> 70 == 6);
    return 0;
}

#ifdef __x86_64__
#include <cpuid.h>

static int processor(void)
{
    unsigned a, b, c, d, again, low, high;
    __asm__ volatile("rep; nop" ::: "memory");
    __asm__ volatile("pause");
    CHECK(__get_cpuid(1, &a, &b, &c, &d) && (d & bit_SSE2));
    __cpuid_count(0, 0, a, b, c, d);
    __asm__("cpuid" : "=a"(a), "=b"(again) : "a"(0) : "ecx", "edx");
    CHECK(again == b && b != d);
    unsigned long long before = __builtin_ia32_rdtsc();
    __asm__ volatile("lfence\n\trdtsc" : "=a"(low), "=d"(high));
    CHECK(before && ((unsigned long long)high << 32 | low) - before < 1ULL << 40);
    return 0;
}
#else
static int processor(void)
{
    unsigned long frequency;
    __asm__ volatile("yield\n dmb ish // all\n isb" ::: "memory");
    __asm__ volatile("mrs %0, cntfrq_el0" : "=r"(frequency));
    CHECK(frequency > 1000 && frequency < 1UL << 32);
    return 0;
}
#endif

static void *inner_frame, *outer_frame, *outer_return;

static __attribute__((noinline)) void *inner(void)
{
    inner_frame = __builtin_frame_address(0);
    outer_frame = __builtin_frame_address(1);
    outer_return = __builtin_return_address(1);
    return __builtin_return_address(0);
}

static __attribute__((noinline)) int frames(void)
{
    char *returns_to = inner();
    CHECK(returns_to > (char *)frames && returns_to < (char *)frames + 200);
    CHECK(outer_frame == __builtin_frame_address(0) && inner_frame < outer_frame);
    CHECK(outer_return == __builtin_return_address(0));
    return 0;
}

int main(int argc, char **argv)
{
    int line = empty_templates(argc + 5, 1.5, argv[0]);
    line = line ? line : processor();
    return line ? line : frames();
}
