/* Arbitrary-precision naturals: factorials, Fibonacci numbers, products and decimal digits. */
#include <stddef.h>
#include <stdint.h>

#ifndef SCALE
#define SCALE 700
#endif

int printf(const char *, ...);
void *memset(void *, int, size_t);

enum { MAX_LIMBS = 512 };

typedef struct {
    int length;
    uint32_t limbs[MAX_LIMBS];
} Big;

static void big_set(Big *x, uint32_t value) {
    x->limbs[0] = value;
    x->length = value != 0;
}

static void big_trim(Big *x) {
    while (x->length > 0 && x->limbs[x->length - 1] == 0)
        x->length--;
}

static void big_scale(Big *x, uint32_t factor) {
    uint64_t carry = 0;
    for (int i = 0; i < x->length; i++) {
        carry += (uint64_t)x->limbs[i] * factor;
        x->limbs[i] = (uint32_t)carry;
        carry >>= 32;
    }
    if (carry)
        x->limbs[x->length++] = (uint32_t)carry;
}

static void big_add(Big *x, const Big *y) {
    uint64_t carry = 0;
    int i = 0;
    for (; i < y->length || i < x->length || carry; i++) {
        if (i < x->length)
            carry += x->limbs[i];
        if (i < y->length)
            carry += y->limbs[i];
        x->limbs[i] = (uint32_t)carry;
        carry >>= 32;
    }
    x->length = i;
}

static void big_multiply(Big *out, const Big *x, const Big *y) {
    out->length = x->length + y->length;
    memset(out->limbs, 0, (size_t)out->length * sizeof out->limbs[0]);
    for (int i = 0; i < x->length; i++) {
        uint64_t carry = 0;
        for (int j = 0; j < y->length; j++) {
            carry += out->limbs[i + j] + (uint64_t)x->limbs[i] * y->limbs[j];
            out->limbs[i + j] = (uint32_t)carry;
            carry >>= 32;
        }
        out->limbs[i + y->length] = (uint32_t)carry;
    }
    big_trim(out);
}

static uint32_t big_divide(Big *x, uint32_t divisor) {
    uint64_t rest = 0;
    for (int i = x->length - 1; i >= 0; i--) {
        rest = rest << 32 | x->limbs[i];
        x->limbs[i] = (uint32_t)(rest / divisor);
        rest %= divisor;
    }
    big_trim(x);
    return (uint32_t)rest;
}

static unsigned digit_sum(Big x) {
    unsigned sum = 0;
    while (x.length)
        for (uint32_t group = big_divide(&x, 1000000000); group; group /= 10)
            sum += group % 10;
    return sum;
}

int main(void) {
    static Big factorial, fibonacci[2], product;
    uint64_t sum = 0;
    for (int it = 0; it < SCALE; it++) {
        big_set(&factorial, 1);
        for (uint32_t n = 2; n < 600u + (uint32_t)it % 50; n++)
            big_scale(&factorial, n);
        big_set(&fibonacci[0], 0);
        big_set(&fibonacci[1], 1);
        for (int n = 0; n < 2500 + it % 100; n++)
            big_add(&fibonacci[n % 2], &fibonacci[(n + 1) % 2]);
        big_multiply(&product, &factorial, &fibonacci[0]);
        sum = sum * 5 + digit_sum(product);
        big_multiply(&product, &factorial, &factorial);
        sum += big_divide(&product, 1000003u + (uint32_t)it);
    }
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
