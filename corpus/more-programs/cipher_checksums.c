/* A message is enciphered with ChaCha20, encoded in Base64 and summed by CRC-32 and Adler-32. */
#include <stddef.h>
#include <stdint.h>

#ifndef SCALE
#define SCALE 9000
#endif

int printf(const char *, ...);
void *memcpy(void *, const void *, size_t);

enum { MESSAGE_SIZE = 3 * 1024, BLOCK_SIZE = 64 };
static uint8_t message[MESSAGE_SIZE], encoded[MESSAGE_SIZE / 3 * 4];
static uint32_t crc_table[256];

static uint32_t rotate(uint32_t x, int n) { return x << n | x >> (32 - n); }

static void quarter_round(uint32_t *x, int a, int b, int c, int d) {
    x[a] += x[b]; x[d] = rotate(x[d] ^ x[a], 16);
    x[c] += x[d]; x[b] = rotate(x[b] ^ x[c], 12);
    x[a] += x[b]; x[d] = rotate(x[d] ^ x[a], 8);
    x[c] += x[d]; x[b] = rotate(x[b] ^ x[c], 7);
}

static void key_block(uint8_t *out, const uint32_t *state) {
    uint32_t x[16];
    memcpy(x, state, sizeof x);
    for (int round = 0; round < 10; round++) {
        quarter_round(x, 0, 4, 8, 12);
        quarter_round(x, 1, 5, 9, 13);
        quarter_round(x, 2, 6, 10, 14);
        quarter_round(x, 3, 7, 11, 15);
        quarter_round(x, 0, 5, 10, 15);
        quarter_round(x, 1, 6, 11, 12);
        quarter_round(x, 2, 7, 8, 13);
        quarter_round(x, 3, 4, 9, 14);
    }
    for (int i = 0; i < 16; i++) {
        uint32_t word = x[i] + state[i];
        for (int byte = 0; byte < 4; byte++)
            out[4 * i + byte] = (uint8_t)(word >> 8 * byte);
    }
}

static void encipher(uint8_t *data, size_t size, uint32_t *state) {
    for (size_t done = 0; done < size; done += BLOCK_SIZE, state[12]++) {
        uint8_t stream[BLOCK_SIZE];
        key_block(stream, state);
        for (size_t i = 0; i < BLOCK_SIZE && done + i < size; i++)
            data[done + i] ^= stream[i];
    }
}

static size_t base64(uint8_t *out, const uint8_t *in, size_t size) {
    static const uint8_t alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint8_t *start = out;
    for (; size >= 3; size -= 3, in += 3) {
        uint32_t group = (uint32_t)(in[0] << 16 | in[1] << 8 | in[2]);
        *out++ = alphabet[group >> 18];
        *out++ = alphabet[group >> 12 & 63];
        *out++ = alphabet[group >> 6 & 63];
        *out++ = alphabet[group & 63];
    }
    return (size_t)(out - start);
}

static uint32_t crc32(const uint8_t *data, size_t size) {
    uint32_t crc = ~0u;
    while (size--)
        crc = crc_table[(crc ^ *data++) & 0xff] ^ crc >> 8;
    return ~crc;
}

/* Up to 5552 bytes, the sums cannot overflow. */
static uint32_t adler32(const uint8_t *data, size_t size) {
    uint32_t low = 1, high = 0;
    for (size_t i = 0; i < size; i++) {
        low += data[i];
        high += low;
    }
    return high % 65521 << 16 | low % 65521;
}

int main(void) {
    uint32_t state[16] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574, 1, 2, 3, 4, 5, 6, 7, 8};
    for (uint32_t n = 0; n < 256; n++) {
        uint32_t c = n;
        for (int bit = 0; bit < 8; bit++)
            c = c & 1 ? 0xedb88320u ^ c >> 1 : c >> 1;
        crc_table[n] = c;
    }
    uint64_t sum = 0;
    for (int it = 0; it < SCALE; it++) {
        size_t size = MESSAGE_SIZE - (size_t)(it % 40);
        encipher(message, size, state);
        state[13] ^= crc32(message, size);
        sum = sum * 9 + adler32(encoded, base64(encoded, message, size));
    }
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
