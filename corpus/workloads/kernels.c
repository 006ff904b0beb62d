/* Vector kernels of twelve kinds. With -DDRIVER this is instead the program that runs one:
 *     kernels NAME CALLS */
#include <stdint.h>

#ifndef DRIVER
void saxpy(float *restrict out, const float *restrict x, const float *restrict y, int n)
{
    for (int k = 0; k < n; k++)
        out[k] = 3 * x[k] + y[k];
}

void stencil(double *restrict out, const double *restrict x, int n)
{
    for (int k = 1; k < n - 1; k++)
        out[k] = 0.25 * (x[k - 1] + x[k + 1]) + 0.5 * x[k];
}

int32_t sum(const int32_t *x, int n)
{
    int32_t total = 0;
    for (int k = 0; k < n; k++)
        total += x[k];
    return total;
}

int32_t maximum(const int32_t *x, int n)
{
    int32_t most = INT32_MIN;
    for (int k = 0; k < n; k++)
        most = x[k] > most ? x[k] : most;
    return most;
}

int32_t dot(const int16_t *x, const int16_t *y, int n)
{
    int32_t total = 0;
    for (int k = 0; k < n; k++)
        total += x[k] * y[k];
    return total;
}

int32_t distance(const uint8_t *x, const uint8_t *y, int n)
{
    int32_t total = 0;
    for (int k = 0; k < n; k++)
        total += __builtin_abs(x[k] - y[k]);
    return total;
}

int32_t count(const uint8_t *x, int n)
{
    int32_t total = 0;
    for (int k = 0; k < n; k++)
        total += x[k] == ' ';
    return total;
}

void blend(uint8_t *restrict out, const uint8_t *restrict x, const uint8_t *restrict y, int n)
{
    for (int k = 0; k < n; k++)
        out[k] = (uint8_t)((x[k] * 77 + y[k] * 179) >> 8);
}

void threshold(float *restrict out, const float *restrict x, const float *restrict y, int n)
{
    for (int k = 0; k < n; k++)
        out[k] = x[k] > y[k] ? x[k] - y[k] : 0;
}

void convert(float *restrict out, const int16_t *restrict x, int n)
{
    for (int k = 0; k < n; k++)
        out[k] = (float)x[k] * 0.5F;
}

void hash(uint32_t *restrict out, const uint32_t *restrict x, int n)
{
    for (int k = 0; k < n; k++) {
        uint32_t h = (x[k] ^ x[k] >> 15) * 0x2c1b3c6dU;
        out[k] = h ^ h >> (x[k] & 15);
    }
}

void matrix(float *restrict out, const float *restrict x, const float *restrict y)
{
    for (int row = 0; row < 16; row += 4)
        for (int column = 0; column < 4; column++)
            out[row + column] = x[row] * y[column] + x[row + 1] * y[4 + column] +
                                x[row + 2] * y[8 + column] + x[row + 3] * y[12 + column];
}
#else
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void saxpy(float *, const float *, const float *, int);
void stencil(double *, const double *, int);
int32_t sum(const int32_t *, int);
int32_t maximum(const int32_t *, int);
int32_t dot(const int16_t *, const int16_t *, int);
int32_t distance(const uint8_t *, const uint8_t *, int);
int32_t count(const uint8_t *, int);
void blend(uint8_t *, const uint8_t *, const uint8_t *, int);
void threshold(float *, const float *, const float *, int);
void convert(float *, const int16_t *, int);
void hash(int32_t *, const int32_t *, int);
void matrix(float *, const float *, const float *);

enum { N = 2048 + 3, ROOM = 2048 + 64 };

static _Alignas(64) struct {
    float f[ROOM], g[ROOM], h[ROOM];
    double d[ROOM], e[ROOM];
    int32_t i[ROOM], j[ROOM];
    int16_t s[ROOM], t[ROOM];
    uint8_t a[ROOM], b[ROOM], c[ROOM];
    int64_t total;
} m;

#define KERNEL(name, statement) \
    if (!strcmp(argv[1], #name)) \
        for (long call = strtol(argv[2], NULL, 10); call > 0; call--) \
    statement

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    for (uint32_t k = 0, x = 1; k < ROOM; k++, x = x * 1664525 + 1013904223) {
        m.a[k] = (uint8_t)(x >> 24), m.b[k] = (uint8_t)(x >> 16);
        m.g[k] = m.a[k], m.h[k] = m.b[k], m.e[k] = m.a[k];
        m.j[k] = (int32_t)(x >> 13) - (1 << 18);
        m.s[k] = (int16_t)(m.j[k] / 512), m.t[k] = (int16_t)(m.b[k] - 128);
    }
    KERNEL(saxpy, saxpy(m.f, m.g, m.h, N));
    KERNEL(stencil, stencil(m.d, m.e, N));
    KERNEL(sum, m.total += sum(m.j, N));
    KERNEL(maximum, m.total += maximum(m.j, N));
    KERNEL(dot, m.total += dot(m.s, m.t, N));
    KERNEL(distance, m.total += distance(m.a, m.b, N));
    KERNEL(count, m.total += count(m.a, N));
    KERNEL(blend, blend(m.c, m.a, m.b, N));
    KERNEL(threshold, threshold(m.f, m.g, m.h, N));
    KERNEL(convert, convert(m.f, m.s, N));
    KERNEL(hash, hash(m.i, m.j, N));
    KERNEL(matrix, for (int k = 0; k < 512; k += 16) matrix(m.f + k, m.g + k, m.h + k));
    uint64_t digest = 0;
    for (size_t k = 0; k < sizeof m; k++)
        digest = digest * 31 + ((const uint8_t *)&m)[k];
    printf("%016llx\n", (unsigned long long)digest);
}
#endif
