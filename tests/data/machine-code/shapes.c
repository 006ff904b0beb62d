/* One function for each part of the lifter that the targets share. */
extern void take(int *p);
extern int many(long a, long b, long c, long d, long e, long f, long g, long h, int i, char j);
extern int first(void), second(void), third(void), fourth(void), fifth(void);
int table[16];

int loop(const int *p, int n)
{
    int sum = 0;
#pragma clang loop unroll(disable) vectorize(disable)
    while (n-- > 0 && *p)
        sum = sum * 3 + *p++;
    return sum;
}

int jump_table(unsigned which)
{
    switch (which) {
    case 0: return first() + 1;
    case 1: return second() + 2;
    case 2: return third() + 3;
    case 3: return fourth() + 4;
    case 4: return fifth() + 5;
    default: return 0;
    }
}

int local(int x)
{
    take(&x);
    return x;
}

int stack_arguments(long x, char c)
{
    return many(x, 1, 2, 3, 4, 5, 6, x, 8, c) + 1;
}

int global(unsigned i)
{
    return table[i % 16]++;
}

double constant_pool(double x)
{
    return x * 1.2345;
}

int quotient_and_remainder(int x, int y)
{
    return x / y ^ x % y;
}
