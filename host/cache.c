/* An entry is FOLDER/v1/KEY: the value's own key in hexadecimal, then the value. */
#include "host/cache.h"

#include "host/directory.h"
#include "host/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define ENTRIES "%s/v1"

enum { KEY_DIGITS = 32, MAX_ENTRY_BYTES = 1 << 30, DAY = 24 * 60 * 60, KEPT_DAYS = 30 };

CacheKey cache_key_add(CacheKey key, const void *bytes, size_t length)
{
    const XXH128_hash_t both[] = {{key.words[0], key.words[1]}, XXH3_128bits(bytes, length)};
    XXH128_hash_t hash = XXH3_128bits(both, sizeof both);
    return (CacheKey){{hash.low64, hash.high64}};
}

CacheKey cache_key_add_string(CacheKey key, const char *string)
{
    return cache_key_add(key, string, strlen(string));
}

static void print_key(Text *out, CacheKey key)
{
    text_format(out, "%016" PRIx64 "%016" PRIx64, key.words[0], key.words[1]);
}

static Text entry_path(const char *folder, CacheKey key)
{
    Text path = {0};
    text_format(&path, ENTRIES "/", folder);
    print_key(&path, key);
    return path;
}

static bool is_older(const char *path, time_t seconds)
{
    struct stat status;
    return stat(path, &status) != 0 || time(NULL) - status.st_mtime > seconds;
}

static void drop_unused(const char *entries)
{
    Directory list = directory_list(entries, "");
    for (uint32_t i = 0; i < list.names.count; i++) {
        const char *name = list.names.items[i];
        const char *path = arena_format(&list.arena, "%s/%s", entries, name);
        if (strspn(name, "0123456789abcdef") == KEY_DIGITS && is_older(path, KEPT_DAYS * DAY))
            unlink(path);
    }
    directory_free(&list);
}

bool cache_open(const char *folder)
{
    Arena arena = {0};
    const char *entries = arena_format(&arena, ENTRIES, folder);
    const char *stamp = arena_format(&arena, "%s/swept", entries);
    bool is_open = directory_create(folder) && (mkdir(entries, S_IRWXU) == 0 || errno == EEXIST);
    if (is_open && is_older(stamp, DAY) && file_write(stamp, "", 0))
        drop_unused(entries);
    arena_free(&arena);
    return is_open;
}

json_t *cache_get(const char *folder, CacheKey key)
{
    if (!folder)
        return NULL;
    Text path = entry_path(folder, key), entry = {0}, checksum = {0};
    json_t *value = NULL;
    if (file_read(path.bytes, MAX_ENTRY_BYTES, &entry) && entry.length >= KEY_DIGITS) {
        const char *json = entry.bytes + KEY_DIGITS;
        size_t length = entry.length - KEY_DIGITS;
        print_key(&checksum, cache_key_add(key, json, length));
        if (!memcmp(checksum.bytes, entry.bytes, KEY_DIGITS))
            value = json_loadb(json, length, JSON_ALLOW_NUL, NULL);
        utimensat(AT_FDCWD, path.bytes, NULL, 0);
    }
    text_free(&path);
    text_free(&entry);
    text_free(&checksum);
    return value;
}

void cache_put(const char *folder, CacheKey key, const json_t *value)
{
    char *json = folder ? json_dumps(value, JSON_COMPACT) : NULL;
    if (!json)
        return;
    Text path = entry_path(folder, key), entry = {0};
    print_key(&entry, cache_key_add(key, json, strlen(json)));
    text_add(&entry, json);
    file_write(path.bytes, entry.bytes, entry.length);
    free(json);
    text_free(&path);
    text_free(&entry);
}
