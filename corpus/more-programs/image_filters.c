/* An image pipeline on bytes: to grey, blur, Sobel edges, histogram equalization and blending. */
#include <stddef.h>
#include <stdint.h>

#ifndef SCALE
#define SCALE 3000
#endif

int printf(const char *, ...);
int abs(int);

enum { WIDTH = 128, HEIGHT = 80, PIXELS = WIDTH * HEIGHT };

typedef struct {
    uint8_t r, g, b;
} Color;

typedef struct {
    int width, height;
    uint8_t *pixels;
} Image;

static Color photo[PIXELS];
static uint8_t planes[3][PIXELS];

static uint8_t clamp(int x) { return (uint8_t)(x < 0 ? 0 : x > 255 ? 255 : x); }
static int at(const Image *image, int x, int y) { return image->pixels[y * image->width + x]; }

static void to_grey(uint8_t *out, const Color *in, int count, int brightness) {
    for (int i = 0; i < count; i++)
        out[i] = clamp(((77 * in[i].r + 150 * in[i].g + 29 * in[i].b) >> 8) + brightness);
}

static void convolve(Image *out, const Image *in, const int kernel[3][3], int divisor) {
    for (int y = 1; y < in->height - 1; y++) {
        for (int x = 1; x < in->width - 1; x++) {
            int sum = 0;
            for (int dy = -1; dy <= 1; dy++)
                for (int dx = -1; dx <= 1; dx++)
                    sum += kernel[dy + 1][dx + 1] * at(in, x + dx, y + dy);
            out->pixels[y * out->width + x] = clamp(sum / divisor);
        }
    }
}

static void sobel(uint8_t *out, const uint8_t *in, int width, int height) {
    for (int y = 1; y < height - 1; y++) {
        const uint8_t *above = in + (y - 1) * width, *row = above + width, *below = row + width;
        for (int x = 1; x < width - 1; x++) {
            int gx = above[x + 1] - above[x - 1] + 2 * (row[x + 1] - row[x - 1]) + below[x + 1] - below[x - 1];
            int gy = below[x - 1] - above[x - 1] + 2 * (below[x] - above[x]) + below[x + 1] - above[x + 1];
            out[y * width + x] = clamp(abs(gx) + abs(gy));
        }
    }
}

static void equalize(uint8_t *pixels, int count) {
    int histogram[256] = {0};
    uint8_t mapping[256];
    for (int i = 0; i < count; i++)
        histogram[pixels[i]]++;
    for (int level = 0, seen = 0; level < 256; level++) {
        seen += histogram[level];
        mapping[level] = (uint8_t)(seen * 255 / count);
    }
    for (int i = 0; i < count; i++)
        pixels[i] = mapping[pixels[i]];
}

static void blend(uint8_t *out, const uint8_t *in, int count, int alpha) {
    for (int i = 0; i < count; i++)
        out[i] = (uint8_t)((out[i] * (256 - alpha) + in[i] * alpha) >> 8);
}

int main(void) {
    static const int gaussian[3][3] = {{1, 2, 1}, {2, 4, 2}, {1, 2, 1}};
    for (int i = 0; i < PIXELS; i++) {
        int x = i % WIDTH, y = i / WIDTH;
        photo[i] = (Color){(uint8_t)(x * y), (uint8_t)(3 * x ^ 5 * y), (uint8_t)(x * x + y)};
    }
    Image grey = {WIDTH, HEIGHT, planes[0]}, smooth = {WIDTH, HEIGHT, planes[1]};
    uint64_t sum = 0;
    for (int it = 0; it < SCALE; it++) {
        to_grey(grey.pixels, photo, PIXELS, it % 64 - 32);
        convolve(&smooth, &grey, gaussian, 16);
        sobel(planes[2], smooth.pixels, WIDTH, HEIGHT);
        equalize(planes[2], PIXELS);
        blend(grey.pixels, planes[2], PIXELS, it % 256);
        uint32_t total = 0;
        for (int i = 0; i < PIXELS; i++)
            total += grey.pixels[i];
        sum = sum * 11 + total;
    }
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
