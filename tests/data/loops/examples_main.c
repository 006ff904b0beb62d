/* Calls each function of gcc-examples.ll on varied data, and prints a checksum of what it changed.
 * Given an example's name and a count, it only calls that one so often, for ci/bench. */
#include <stdint.h>

int printf(const char *, ...);
int strcmp(const char *, const char *);
long strtol(const char *, char **, int);

enum { N = 1024, ROWS = 32 };

extern int a[2 * N], b[2 * N], c[2 * N], d[2 * N], G[ROWS * N], ub[N], uc[N], ic[N], dj[N];
extern float fa[N], fb[N], da[N], db[N], dc[N], dd[N];

void example1(void), example2(int, int), example3(int, int *, int *), example4(int, int *, int *);
void example8(int), example11(void), example12(void), example25(void), example24(short, short);
void example10a(short *, short *, short *, int *, int *, int *);
void example10b(short *, short *, short *, int *, int *, int *);
void example13(int **, int **, int *), example14(int **, int **, int *), example23(short *, int *);
int example9(void), example21(int *, int);

static short shorts[3 * N];
static int *rows[N + 4], result;

/* Examples 3 and 4 claim an alignment that only their first iteration has. */
#define EXAMPLES(X) \
    X(1, example1()) \
    X(2, example2(N - 3, 77)) \
    X(3, example3(first_only ? 1 : N, a, b)) \
    X(4, example4(first_only ? 1 : N, a, b)) \
    X(8, example8(5)) \
    X(9, result = example9()) \
    X(10a, example10a(shorts, shorts + N, shorts + 2 * N, a, b, c)) \
    X(10b, example10b(shorts, shorts + N, shorts + 2 * N, a, b, c)) \
    X(11, example11()) \
    X(12, example12()) \
    X(13, example13(rows, rows + ROWS, d)) \
    X(14, example14(rows, rows + 1, d)) \
    X(21, result = example21(b + 1, N + 3)) \
    X(23, example23(shorts + 1, a + 1)) \
    X(23_overlapping, example23((short *)(d + 1), d)) \
    X(24, example24(-3, 4)) \
    X(25, example25())

static void fill(void)
{
    uint32_t x = 1;
    for (int i = 0; i < 2 * N; i++) {
        x = x * 1664525 + 1013904223;
        int k = i / 2;
        b[i] = ub[k] = (int)(x >> 24) - 99;
        c[i] = uc[k] = (int)(x >> 16 & 255) - 120;
        shorts[N + i] = shorts[k] = (short)(x >> 9);
        fa[k] = da[k] = dd[k] = (float)b[i];
        fb[k] = db[k] = (float)c[i];
        dc[k] = (float)(x >> 8 & 127);
    }
    for (int i = 0; i < N + 4; i++)
        rows[i] = c + i % 37;
}

static uint32_t checksum(void)
{
    uint32_t hash = (uint32_t)result;
    for (int i = 0; i < 2 * N; i++)
        hash = hash * 31 + (uint32_t)(a[i] ^ b[i] ^ d[i] ^ G[i * 15 + i % 16]) +
               (uint32_t)(ic[i / 2] + 9 * dj[i / 2] + shorts[i]);
    return hash;
}

int main(int argc, char **argv)
{
    int first_only = argc < 3;
    long count = first_only ? 1 : strtol(argv[2], 0, 10);
    fill();
#define RUN(name, call) \
    if (first_only || strcmp(argv[1], #name) == 0) { \
        for (long i = 0; i < count; i++) \
            (call); \
        printf("%s %x\n", #name, checksum()); \
    }
    EXAMPLES(RUN)
    return 0;
}
