/* Convolution by a radix-2 complex FFT, checked against a direct filter on floats. */
#include <stddef.h>
#include <stdint.h>

#ifndef SCALE
#define SCALE 4000
#endif

int printf(const char *, ...);
double sqrt(double);

enum { LOG_SIZE = 10, SIZE = 1 << LOG_SIZE, TAPS = 24 };

typedef struct {
    double re, im;
} Complex;

static Complex roots[SIZE / 2], signal[SIZE], kernel[SIZE];
static float samples[SIZE], taps[TAPS], filtered[SIZE];

static Complex add(Complex a, Complex b) { return (Complex){a.re + b.re, a.im + b.im}; }
static Complex subtract(Complex a, Complex b) { return (Complex){a.re - b.re, a.im - b.im}; }
static Complex conjugate(Complex a) { return (Complex){a.re, -a.im}; }

static Complex multiply(Complex a, Complex b) {
    return (Complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/* Halving the angle needs only sqrt, which every C library rounds alike. */
static void make_roots(void) {
    Complex step = {0, -1};
    for (int n = 4; n < SIZE; n *= 2) {
        double re = sqrt((1 + step.re) / 2);
        step = (Complex){re, step.im / (2 * re)};
    }
    roots[0] = (Complex){1, 0};
    for (int i = 1; i < SIZE / 2; i++)
        roots[i] = multiply(roots[i - 1], step);
}

static void transform(Complex *x, int n) {
    for (int i = 1, j = 0; i < n; i++) {
        int bit = n >> 1;
        for (; j & bit; bit >>= 1)
            j ^= bit;
        j |= bit;
        if (i < j) {
            Complex t = x[i];
            x[i] = x[j];
            x[j] = t;
        }
    }
    for (int half = 1; half < n; half *= 2) {
        int stride = SIZE / (2 * half);
        for (int start = 0; start < n; start += 2 * half) {
            for (int k = 0; k < half; k++) {
                Complex even = x[start + k], odd = multiply(x[start + k + half], roots[k * stride]);
                x[start + k] = add(even, odd);
                x[start + k + half] = subtract(even, odd);
            }
        }
    }
}

static void filter(float *out, const float *in, int n, const float *weights, int count) {
    for (int i = count - 1; i < n; i++) {
        float sum = 0;
        for (int k = 0; k < count; k++)
            sum += in[i - k] * weights[k];
        out[i] = sum;
    }
}

int main(void) {
    make_roots();
    for (int k = 0; k < TAPS; k++)
        kernel[k].re = taps[k] = (float)(k % 5 + 1) / 8;
    transform(kernel, SIZE);
    uint32_t state = 3;
    double total = 0;
    int wrong = 0;
    for (int it = 0; it < SCALE; it++) {
        for (int i = 0; i < SIZE; i++) {
            state = state * 22695477u + 1;
            samples[i] = (float)(state >> 24);
            signal[i] = (Complex){samples[i], 0};
        }
        transform(signal, SIZE);
        for (int i = 0; i < SIZE; i++)
            signal[i] = conjugate(multiply(signal[i], kernel[i]));
        transform(signal, SIZE);
        filter(filtered, samples, SIZE, taps, TAPS);
        for (int i = TAPS; i < SIZE; i++) {
            double error = signal[i].re / SIZE - filtered[i];
            wrong += error > 1e-3 || error < -1e-3;
            total += signal[i].re / SIZE;
        }
    }
    printf("%.3f %d\n", total, wrong);
    return 0;
}
