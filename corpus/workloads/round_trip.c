/* round_trip KILOBYTES: compresses generated data at several levels, checks that it comes back, and
 * prints each size and checksum. One of ZLIB, BZIP2, LZ4 and ZSTD names the library. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Both give the size of the output, or 0. */
static size_t pack(char *to, size_t room, char *from, size_t size, int level);
static size_t unpack(char *to, size_t room, char *from, size_t size);

/* A level, and how often to run it so that each takes a similar time. */
typedef struct Level {
    int number, packings, unpackings;
} Level;

#if defined(ZLIB)
#include <zlib.h>
static const Level levels[] = {{1, 2, 5}, {6, 1, 5}};

static size_t pack(char *to, size_t room, char *from, size_t size, int level)
{
    return compress2((Bytef *)to, &room, (Bytef *)from, size, level) == Z_OK ? room : 0;
}

static size_t unpack(char *to, size_t room, char *from, size_t size)
{
    return uncompress((Bytef *)to, &room, (Bytef *)from, size) == Z_OK ? room : 0;
}
#elif defined(BZIP2)
#include <bzlib.h>
static const Level levels[] = {{1, 1, 2}, {9, 1, 2}};

static size_t pack(char *to, size_t room, char *from, size_t size, int level)
{
    unsigned length = room;
    return BZ2_bzBuffToBuffCompress(to, &length, from, size, level, 0, 0) == BZ_OK ? length : 0;
}

static size_t unpack(char *to, size_t room, char *from, size_t size)
{
    unsigned length = room;
    return BZ2_bzBuffToBuffDecompress(to, &length, from, size, 0, 0) == BZ_OK ? length : 0;
}
#elif defined(LZ4)
#include <lz4hc.h>
static const Level levels[] = {{1, 10, 30}, {9, 1, 30}};

static size_t pack(char *to, size_t room, char *from, size_t size, int level)
{
    return level == 1 ? LZ4_compress_default(from, to, size, room)
                      : LZ4_compress_HC(from, to, size, room, level);
}

static size_t unpack(char *to, size_t room, char *from, size_t size)
{
    return LZ4_decompress_safe(from, to, size, room);
}
#elif defined(ZSTD)
#include <zstd.h>
static const Level levels[] = {{1, 8, 10}, {3, 6, 10}, {9, 2, 10}, {16, 1, 10}};

static size_t pack(char *to, size_t room, char *from, size_t size, int level)
{
    size = ZSTD_compress(to, room, from, size, level);
    return ZSTD_isError(size) ? 0 : size;
}

static size_t unpack(char *to, size_t room, char *from, size_t size)
{
    return ZSTD_decompress(to, room, from, size);
}
#endif

static uint32_t below(uint32_t limit)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (state >> 33) % limit;
}

/* Words of skewed frequency, with numbers and repeated phrases, as in a log. */
static void generate(char *data, size_t size)
{
    enum { WORDS = 4000, LONGEST = 64 };
    static char words[WORDS][12];
    for (int w = 0; w < WORDS; w++)
        for (uint32_t i = 0, length = 2 + below(8); i < length; i++)
            words[w][i] = "etaoinshrdlucmfwypvbgkqjxz"[below(1 + below(26))];
    memset(data, '\n', size);
    for (size_t at = 0; at + LONGEST < size;) {
        uint32_t kind = below(20);
        if (kind == 0 && at > 5000) {
            uint32_t length = 8 + below(LONGEST - 8);
            memcpy(data + at, data + at - LONGEST - below(4000), length);
            at += length;
        } else if (kind == 1) {
            at += sprintf(data + at, "%u\n", below(100000));
        } else {
            at += sprintf(data + at, "%s ", words[below(1 + below(1 + below(WORDS)))]);
        }
    }
}

int main(int argc, char **argv)
{
    size_t size = 1024 * (argc > 1 ? strtoul(argv[1], NULL, 10) : 1), room = 2 * size + 1024;
    char *data = malloc(room), *packed = malloc(room), *back = malloc(room);
    generate(data, size);
    for (const Level *level = levels; size && level < levels + sizeof levels / sizeof *levels; level++) {
        size_t length = 0;
        for (int i = 0; i < level->packings; i++)
            length = pack(packed, room, data, size, level->number);
        memset(back, 0, size);
        for (int i = 0; i < level->unpackings; i++)
            if (!length || unpack(back, room, packed, length) != size || memcmp(data, back, size))
                return 1;
        uint32_t sum = 0;
        for (size_t i = 0; i < length; i++)
            sum = sum * 31 + (unsigned char)packed[i];
        printf("level %d: %zu bytes, checksum %08x\n", level->number, length, sum);
    }
}
