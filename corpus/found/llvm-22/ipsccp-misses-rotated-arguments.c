/* clang-22 -O2 makes f return 0. The right value of f(3) is 2. */
static long rotate(unsigned a, unsigned b, unsigned c) { return a ? rotate(a - 1, c, a) : b; }
long f(unsigned n) { return rotate(n, 0, 0); }
