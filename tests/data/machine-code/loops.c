/* Functions whose machine code is proved segment by segment. */
extern int step(int x);
extern void show(double x);

int nested(const int *rows, int height, int width)
{
    int total = 0;
#pragma clang loop unroll(disable)
    for (int y = 0; y < height; y++) {
#pragma clang loop unroll(disable) vectorize(disable)
        for (int x = 0; x < width; x++)
            total += step(rows[x]) ^ 0x55;
        total = step(total + 1234);
    }
    return total;
}

void spilled(double x, unsigned char n)
{
    while (n--) {
        show(x);
        x += x;
    }
}

unsigned digit_sum(unsigned x)
{
    unsigned sum = 0;
    for (; x; x /= 10)
        sum += x % 10;
    return sum;
}
