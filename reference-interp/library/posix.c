/* The POSIX calls on descriptors and paths. */
#include "reference-interp/library/call.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <utime.h>

enum { MAX_READ_BYTES = 1 << 24 };

static uint64_t host_result(LibraryCall *call, int64_t result)
{
    return result < 0 ? call_fail(call, errno) : (uint64_t)result;
}

/* The first argument as a descriptor of this process, or -1 with errno set to `for_output` if it is
 * standard output or error. */
static int host_argument(LibraryCall *call, int for_output)
{
    int host = files_host(call, (int)call->arguments[0]);
    if (host == STANDARD_OUTPUT || host == STANDARD_ERROR)
        call_set_errno(call, for_output);
    return MAX(host, -1);
}

/* These flags have the same values on both targets. */
static uint64_t run_open(LibraryCall *call)
{
    const int common = O_ACCMODE | O_CREAT | O_EXCL | O_TRUNC | O_APPEND | O_NOCTTY | O_CLOEXEC;
    int flags = (int)call->arguments[1];
    if (flags & ~common)
        return call_stop(call, END_UNSUPPORTED, "open with the flags %#o", flags & ~common);
    mode_t mode = flags & O_CREAT ? (mode_t)call_next_argument(call, TYPE_I32) : 0;
    return (uint64_t)files_open(call, call_string_argument(call, 0)->bytes, flags, mode);
}

static uint64_t run_close(LibraryCall *call)
{
    return (uint64_t)files_close(call, (int)call->arguments[0]);
}

static uint64_t run_read(LibraryCall *call)
{
    int host = host_argument(call, EBADF);
    if (host < 0)
        return UINT64_MAX;
    size_t size = MIN(call->arguments[2], MAX_READ_BYTES);
    void *buffer = heap_resize(NULL, size + 1);
    uint64_t count = host_result(call, read(host, buffer, size));
    if (count <= size)
        call_write(call, call->arguments[1], buffer, count);
    free(buffer);
    return count;
}

static uint64_t run_lseek(LibraryCall *call)
{
    int host = host_argument(call, ESPIPE);
    return host < 0
               ? UINT64_MAX
               : host_result(call, lseek(host, (off_t)call->arguments[1], (int)call->arguments[2]));
}

static uint64_t run_isatty(LibraryCall *call)
{
    int host = files_host(call, (int)call->arguments[0]);
    if (host == CLOSED)
        return 0;
    if (call_has_real_files(call) && isatty(host >= 0 ? host : (int)call->arguments[0]))
        return 1;
    call_set_errno(call, ENOTTY);
    return 0;
}

/* Where the targets' `struct stat` differ. */
typedef struct StatLayout {
    uint8_t size;
    uint8_t mode;
    uint8_t links;
    uint8_t owner;
} StatLayout;

static uint64_t store_status(LibraryCall *call, struct stat status)
{
    enum { INODE = 8, FILE_SIZE = 48, BLOCK_SIZE = 56, BLOCKS = 64, ACCESSED = 72, MODIFIED = 88 };
    StatLayout at = call->library->host.architecture == ARCH_AARCH64
                        ? (StatLayout){128, 16, 20, 24}
                        : (StatLayout){144, 24, 16, 28};
    /* A private copy's identity and times differ from run to run. */
    if (!call_has_real_files(call))
        status = (struct stat){.st_mode = status.st_mode,
                               .st_nlink = 1,
                               .st_size = status.st_size,
                               .st_blksize = BUFSIZ,
                               .st_blocks = (status.st_size + 511) / 512};
    uint64_t to = call->arguments[1];
    call_fill(call, to, 0, at.size);
    call_store(call, to, status.st_dev, 8);
    call_store(call, to + INODE, status.st_ino, 8);
    call_store(call, to + at.mode, status.st_mode, 4);
    call_store(call, to + at.links, status.st_nlink, 4);
    call_store(call, to + at.owner, status.st_uid | (uint64_t)status.st_gid << 32, 8);
    call_store(call, to + FILE_SIZE, (uint64_t)status.st_size, 8);
    call_store(call, to + BLOCK_SIZE, (uint64_t)status.st_blksize, 4);
    call_store(call, to + BLOCKS, (uint64_t)status.st_blocks, 8);
    call_write(call, to + ACCESSED, &status.st_atim, sizeof status.st_atim);
    call_write(call, to + MODIFIED, &status.st_mtim, sizeof status.st_mtim);
    return 0;
}

static uint64_t stat_path(LibraryCall *call, bool follows_links)
{
    struct stat status;
    return files_stat(call, call_string_argument(call, 0)->bytes, follows_links, &status)
               ? UINT64_MAX
               : store_status(call, status);
}

static uint64_t run_stat(LibraryCall *call)
{
    return stat_path(call, true);
}

static uint64_t run_lstat(LibraryCall *call)
{
    return stat_path(call, false);
}

static uint64_t run_fstat(LibraryCall *call)
{
    struct stat status = {.st_mode = S_IFIFO | S_IRUSR | S_IWUSR};
    int host = files_host(call, (int)call->arguments[0]);
    if (host >= 0 && fstat(host, &status) != 0)
        return call_fail(call, errno);
    return host == CLOSED ? UINT64_MAX : store_status(call, status);
}

static uint64_t run_access(LibraryCall *call)
{
    const char *path = call_string_argument(call, 0)->bytes;
    if (call_has_real_files(call))
        return host_result(call, access(path, (int)call->arguments[1]));
    struct stat status;
    if (files_stat(call, path, true, &status))
        return UINT64_MAX;
    return call->arguments[1] & ~(status.st_mode >> 6) ? call_fail(call, EACCES) : 0;
}

static uint64_t run_remove(LibraryCall *call)
{
    const char *path = call_string_argument(call, 0)->bytes;
    return call->stopped ? 0 : (uint64_t)files_remove(call, path);
}

static uint64_t run_rename(LibraryCall *call)
{
    const char *from = call_string_argument(call, 0)->bytes,
               *to = call_string_argument(call, 1)->bytes;
    return call->stopped ? 0 : (uint64_t)files_rename(call, from, to);
}

/* The names are numbered, so that runs agree. */
static uint64_t run_mkstemp(LibraryCall *call)
{
    static const char pattern[] = "XXXXXX";
    const size_t digits = sizeof pattern - 1;
    Text *path = call_string(call, 0, call->arguments[0], UINT64_MAX);
    size_t stem = path->length - digits;
    if (path->length < digits || strcmp(path->bytes + stem, pattern) != 0)
        return call_fail(call, EINVAL);
    struct stat status;
    do {
        text_truncate(path, stem);
        text_format(path, "%06x", ++files_of(call)->temporaries & 0xffffff);
    } while (lstat(path->bytes, &status) == 0);
    call_write(call, call->arguments[0] + stem, path->bytes + stem, digits);
    return (uint64_t)files_open(call, path->bytes, O_RDWR | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
}

/* A checked run keeps no file's permissions, owner or times, so there these three only succeed. */

static uint64_t run_fchmod(LibraryCall *call)
{
    int host = host_argument(call, EINVAL);
    if (host < 0)
        return UINT64_MAX;
    return call_has_real_files(call) ? host_result(call, fchmod(host, (mode_t)call->arguments[1]))
                                     : 0;
}

static uint64_t run_fchown(LibraryCall *call)
{
    int host = host_argument(call, EINVAL);
    if (host < 0)
        return UINT64_MAX;
    const uint64_t *a = call->arguments;
    return call_has_real_files(call) ? host_result(call, fchown(host, (uid_t)a[1], (gid_t)a[2]))
                                     : 0;
}

static uint64_t run_utime(LibraryCall *call)
{
    const char *path = call_string_argument(call, 0)->bytes;
    uint64_t given = call->arguments[1];
    struct utimbuf times = {0};
    if (given)
        times = (struct utimbuf){(time_t)call_load(call, given, 8),
                                 (time_t)call_load(call, given + 8, 8)};
    if (!call_has_real_files(call) || call->stopped)
        return (uint64_t)files_stat(call, path, true, &(struct stat){0});
    return host_result(call, utime(path, given ? &times : NULL));
}

const LibraryFunction posix_functions[] = {
    WITH_64(open, run_open),
    WITH_64(lseek, run_lseek),
    WITH_64(stat, run_stat),
    WITH_64(lstat, run_lstat),
    WITH_64(fstat, run_fstat),
    WITH_64(mkstemp, run_mkstemp),
    {LIB_close, run_close},
    {LIB_read, run_read},
    {LIB_isatty, run_isatty},
    {LIB_access, run_access},
    {LIB_remove, run_remove},
    {LIB_unlink, run_remove},
    {LIB_rename, run_rename},
    {LIB_fchmod, run_fchmod},
    {LIB_fchown, run_fchown},
    {LIB_utime, run_utime},
    {NO_LIBFUNC},
};
