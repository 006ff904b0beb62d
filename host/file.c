#include "host/file.h"

#include "optimizer/support/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_BYTES = 1 << 16, MOST_LINKS = 40 };

bool file_read_descriptor(int descriptor, size_t limit, Text *out)
{
    struct stat status;
    size_t size =
        !fstat(descriptor, &status) && S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    for (size_t total = 0; MAX(total, size) <= limit;) {
        text_reserve(out, total <= size ? size - total + 1 : READ_BYTES);
        ssize_t count = read(descriptor, out->bytes + out->length, out->capacity - out->length - 1);
        size_t added = count > 0 ? (size_t)count : 0;
        total += added;
        out->length += added;
        out->bytes[out->length] = '\0';
        if (count == 0 || (count < 0 && errno != EINTR))
            return count == 0;
    }
    errno = EFBIG;
    return false;
}

/* Keeps the first failure's errno. */
static bool close_after(int descriptor, bool succeeded)
{
    int cause = errno;
    bool closed = close(descriptor) == 0;
    if (!succeeded)
        errno = cause;
    return succeeded && closed;
}

bool file_read(const char *path, size_t limit, Text *out)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    return descriptor >= 0 && close_after(descriptor, file_read_descriptor(descriptor, limit, out));
}

bool file_write_descriptor(int descriptor, const void *bytes, size_t length)
{
    for (const char *next = bytes; length;) {
        ssize_t count = write(descriptor, next, length);
        if (count < 0 && errno == EINTR)
            continue;
        if (count < 0)
            return false;
        next += count;
        length -= (size_t)count;
    }
    return true;
}

/* `old` is NULL if there is no such file yet. */
static bool replace(const char *path, const struct stat *old, const void *bytes, size_t length)
{
    const char *slash = strrchr(path, '/');
    Text temporary = {0};
    text_format(&temporary, "%.*s.assay-%d.tmp", slash ? (int)(slash - path) + 1 : 0, path,
                (int)gettid());
    unlink(temporary.bytes);
    int descriptor = open(temporary.bytes, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    bool written =
        descriptor >= 0 &&
        close_after(descriptor, (!old || !fchmod(descriptor, old->st_mode & ACCESSPERMS)) &&
                                    file_write_descriptor(descriptor, bytes, length)) &&
        !rename(temporary.bytes, path);
    int cause = errno;
    if (!written)
        unlink(temporary.bytes);
    text_free(&temporary);
    errno = cause;
    return written;
}

/* The descriptor that `path` names, by way of links into /proc/self/fd; or -1. Opening it again
 * would lose its position, and with it the `>>` of a shell. */
static int named_descriptor(const char *path)
{
    struct stat ours, folder;
    if (stat("/proc/self/fd", &ours) != 0)
        return -1;
    Arena arena = {0};
    int descriptor = -1;
    char target[PATH_MAX];
    for (int links = 0; descriptor < 0 && links < MOST_LINKS; links++) {
        ssize_t length = readlink(path, target, sizeof target);
        if (length <= 0)
            break;
        const char *name = basename(path);
        const char *parent = arena_format(&arena, "%.*s./", (int)(name - path), path);
        if (stat(parent, &folder) == 0 && folder.st_dev == ours.st_dev &&
            folder.st_ino == ours.st_ino)
            descriptor = (int)strtol(name, NULL, 10);
        path = arena_format(&arena, "%s%.*s", *target == '/' ? "" : parent, (int)length, target);
    }
    arena_free(&arena);
    return descriptor;
}

bool file_is_stream(const char *path)
{
    struct stat status;
    return named_descriptor(path) >= 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

bool file_write(const char *path, const void *bytes, size_t length)
{
    struct stat old;
    if (stat(path, &old))
        return replace(path, NULL, bytes, length);
    int own = named_descriptor(path);
    if (own >= 0)
        return file_write_descriptor(own, bytes, length);
    if (!S_ISREG(old.st_mode)) {
        int descriptor = open(path, O_WRONLY | O_CLOEXEC);
        return descriptor >= 0 &&
               close_after(descriptor, file_write_descriptor(descriptor, bytes, length));
    }
    char *target = realpath(path, NULL);
    bool written = target && !access(target, W_OK) && replace(target, &old, bytes, length);
    free(target);
    return written;
}

bool directory_create(const char *path)
{
    char *partial = heap_copy(path, strlen(path) + 1);
    for (char *slash = partial; *slash && (slash = strchr(slash + 1, '/')) != NULL; *slash = '/') {
        *slash = '\0';
        mkdir(partial, ACCESSPERMS);
    }
    free(partial);
    if (!mkdir(path, ACCESSPERMS))
        return true;
    struct stat status;
    if (errno != EEXIST || stat(path, &status))
        return false;
    errno = ENOTDIR;
    return S_ISDIR(status.st_mode);
}
