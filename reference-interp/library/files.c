/* Descriptors and paths, with the private copies that keep a checked run from changing the disk. */
#include "reference-interp/library/call.h"

#include "host/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_DESCRIPTORS = 256, MAX_PRIVATE_FILES = 256, MAX_KEPT_BYTES = 1 << 28 };
enum { PERMISSIONS = 0777, UMASK = 022 };

Files *files_of(LibraryCall *call)
{
    Files *files = &call->library->state->files;
    if (!files->descriptors.count) {
        VEC_PUSH(&files->descriptors, UNOPENED_INPUT);
        VEC_PUSH(&files->descriptors, STANDARD_OUTPUT);
        VEC_PUSH(&files->descriptors, STANDARD_ERROR);
    }
    return files;
}

static int fail(LibraryCall *call, int number)
{
    call_set_errno(call, number);
    return -1;
}

bool files_charge(LibraryCall *call, uint64_t bytes)
{
    if (!call_has_real_files(call) && (files_of(call)->bytes_written += bytes) > MAX_KEPT_BYTES)
        call_stop(call, END_LIMIT, "too much output");
    return !call->stopped;
}

/* Private copies */

/* One spelling for all the names of a file, which need not exist. NULL, with errno set, if its
 * folder does not. */
static char *resolve_path(const char *path)
{
    char *whole = realpath(path, NULL);
    if (whole || errno != ENOENT || !*path)
        return whole;
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    Text text = {0};
    text_append(&text, path, (size_t)(name - path));
    text_add(&text, ".");
    char folder[PATH_MAX];
    bool found = realpath(text.bytes, folder) != NULL;
    text_truncate(&text, 0);
    if (found)
        text_format(&text, "%s/%s", folder[1] ? folder : "", name);
    else
        text_free(&text);
    return text.bytes;
}

static PrivateFile *find_private(LibraryCall *call, const char *path)
{
    Files *files = files_of(call);
    char *resolved = files->private_files.count ? resolve_path(path) : NULL;
    PrivateFile *found = NULL;
    for (uint32_t i = 0; resolved && i < files->private_files.count; i++)
        if (strcmp(files->private_files.items[i].path, resolved) == 0)
            found = &files->private_files.items[i];
    free(resolved);
    return found;
}

/* Devices, pipes and the kernel's own files differ from run to run. */
static bool check_repeatable(LibraryCall *call, const char *path, const struct stat *status)
{
    bool regular = S_ISREG(status->st_mode) && strncmp(path, "/proc/", 6) != 0 &&
                   strncmp(path, "/sys/", 5) != 0;
    if (!regular)
        call_stop(call, END_UNSUPPORTED, "%s of %s, which is no regular file", call_name(call),
                  path);
    return regular;
}

static int new_memory_file(LibraryCall *call, mode_t mode)
{
    int host = memfd_create("assay", MFD_CLOEXEC);
    if (host < 0)
        call_stop(call, END_LIMIT, "no room for a file: %s", strerror(errno));
    else
        fchmod(host, (mode & PERMISSIONS) | S_IRUSR);
    return host;
}

/* CLOSED if there is no such file. */
static int copy_to_memory(LibraryCall *call, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !check_repeatable(call, path, &status))
        return CLOSED;
    Text contents = {0};
    int host = new_memory_file(call, status.st_mode);
    if (host >= 0 && !(file_read(path, MAX_KEPT_BYTES, &contents) &&
                       file_write_descriptor(host, contents.bytes, contents.length)))
        call_stop(call, END_UNSUPPORTED, "cannot copy %s: %s", path, strerror(errno));
    files_charge(call, contents.length);
    text_free(&contents);
    return host;
}

/* Valid until the next is made. NULL if the call has failed. */
static PrivateFile *make_private(LibraryCall *call, const char *path)
{
    Files *files = files_of(call);
    PrivateFile *known = find_private(call, path);
    if (known)
        return known;
    char *resolved = resolve_path(path);
    if (!resolved) {
        fail(call, errno);
        return NULL;
    }
    VEC_PUSH(&files->private_files, (PrivateFile){resolved, copy_to_memory(call, resolved)});
    if (files->private_files.count > MAX_PRIVATE_FILES)
        call_stop(call, END_LIMIT, "too many files written");
    return call->stopped ? NULL : &VEC_LAST(&files->private_files);
}

/* Opening it again by name gives a position and an access mode of its own. */
static int open_private(LibraryCall *call, PrivateFile *file, int flags, mode_t mode)
{
    if (file->host == CLOSED && !(flags & O_CREAT))
        return fail(call, ENOENT);
    if (file->host != CLOSED && flags & O_CREAT && flags & O_EXCL)
        return fail(call, EEXIST);
    if (file->host == CLOSED)
        file->host = new_memory_file(call, (mode & ~(mode_t)UMASK) | S_IWUSR);
    char name[32];
    snprintf(name, sizeof name, "/proc/self/fd/%d", file->host);
    int host = open(name, (flags & (O_ACCMODE | O_APPEND | O_TRUNC)) | O_CLOEXEC);
    if (host < 0 && errno != EACCES)
        call_stop(call, END_UNSUPPORTED, "writing files without /proc");
    return host < 0 ? fail(call, EACCES) : host;
}

static int open_on_disk(LibraryCall *call, const char *path, int flags, mode_t mode)
{
    int host = open(path, flags | O_CLOEXEC, mode);
    return host < 0 ? fail(call, errno) : host;
}

static int open_host(LibraryCall *call, const char *path, int flags, mode_t mode)
{
    if (!path)
        return new_memory_file(call, S_IWUSR);
    if (call_has_real_files(call) || strcmp(path, "/dev/null") == 0)
        return open_on_disk(call, path, flags, mode);
    if ((flags & O_ACCMODE) != O_RDONLY || flags & (O_CREAT | O_TRUNC) ||
        find_private(call, path)) {
        PrivateFile *file = make_private(call, path);
        return file ? open_private(call, file, flags, mode) : -1;
    }
    char resolved[PATH_MAX];
    struct stat status;
    if (!realpath(path, resolved) || stat(resolved, &status) != 0)
        return fail(call, errno);
    return check_repeatable(call, resolved, &status) ? open_on_disk(call, path, flags, mode) : -1;
}

/* Descriptors */

int files_open(LibraryCall *call, const char *path, int flags, mode_t mode)
{
    Files *files = files_of(call);
    uint32_t number = 0;
    while (number < files->descriptors.count && files->descriptors.items[number] != CLOSED)
        number++;
    if (number == MAX_DESCRIPTORS)
        call_stop(call, END_LIMIT, "too many open files");
    int host = call->stopped ? -1 : open_host(call, path, flags, mode);
    if (host < 0)
        return -1;
    if (number == files->descriptors.count)
        VEC_PUSH(&files->descriptors, host);
    files->descriptors.items[number] = host;
    return (int)number;
}

int files_host(LibraryCall *call, int descriptor)
{
    Files *files = files_of(call);
    if ((uint32_t)descriptor >= files->descriptors.count)
        return fail(call, EBADF);
    int *host = &files->descriptors.items[descriptor];
    if (*host == UNOPENED_INPUT)
        *host = call_has_real_files(call) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                          : open("/dev/null", O_RDONLY | O_CLOEXEC);
    return *host == CLOSED ? fail(call, EBADF) : *host;
}

int files_close(LibraryCall *call, int descriptor)
{
    int host = files_host(call, descriptor);
    if (host == CLOSED)
        return -1;
    files_of(call)->descriptors.items[descriptor] = CLOSED;
    return host >= 0 && close(host) != 0 ? fail(call, errno) : 0;
}

/* Paths */

int files_stat(LibraryCall *call, const char *path, bool follows_links, struct stat *status)
{
    const PrivateFile *file = find_private(call, path);
    if (file && file->host == CLOSED)
        return fail(call, ENOENT);
    int result = file ? fstat(file->host, status) : (follows_links ? stat : lstat)(path, status);
    return result ? fail(call, errno) : 0;
}

/* Gives what the name stood for, and leaves it standing for nothing. */
static int detach(LibraryCall *call, const char *path)
{
    PrivateFile *file = make_private(call, path);
    if (!file)
        return -1;
    int host = file->host;
    file->host = CLOSED;
    return host == CLOSED ? fail(call, ENOENT) : host;
}

int files_remove(LibraryCall *call, const char *path)
{
    if (call_has_real_files(call))
        return (call->function->id == LIB_unlink ? unlink : remove)(path) ? fail(call, errno) : 0;
    int host = detach(call, path);
    return host < 0 ? -1 : close(host);
}

int files_rename(LibraryCall *call, const char *from, const char *to)
{
    if (call_has_real_files(call))
        return rename(from, to) ? fail(call, errno) : 0;
    int host = make_private(call, to) ? detach(call, from) : -1;
    if (host < 0)
        return -1;
    PrivateFile *file = find_private(call, to);
    if (file->host != CLOSED)
        close(file->host);
    file->host = host;
    return 0;
}

/* The end of a run */

static void describe_private(const PrivateFile *file, Outcome *outcome)
{
    Text contents = {0};
    if (file->host == CLOSED) {
        text_format(&outcome->files, "%s: absent\n", basename(file->path));
    } else if (lseek(file->host, 0, SEEK_SET) == 0 &&
               file_read_descriptor(file->host, MAX_KEPT_BYTES, &contents)) {
        text_format(&outcome->files, "%s: %zu bytes, hash %016" PRIx64 "\n", basename(file->path),
                    contents.length, hash_bytes(contents.bytes, contents.length));
    } else if (outcome_finished(outcome)) {
        outcome->end = END_LIMIT;
        snprintf(outcome->reason, sizeof outcome->reason, "too large a file was written");
    }
    text_free(&contents);
}

void files_finish(Files *files, Outcome *outcome)
{
    for (uint32_t i = 0; i < files->streams.count; i++)
        if (files->streams.items[i].file)
            fclose(files->streams.items[i].file);
    for (uint32_t i = 0; i < files->descriptors.count; i++)
        if (files->descriptors.items[i] >= 0)
            close(files->descriptors.items[i]);
    for (uint32_t i = 0; i < files->private_files.count; i++) {
        PrivateFile *file = &files->private_files.items[i];
        if (outcome)
            describe_private(file, outcome);
        if (file->host != CLOSED)
            close(file->host);
        free(file->path);
    }
    files->streams.count = files->descriptors.count = files->private_files.count = 0;
    files->bytes_written = files->temporaries = 0;
}

void files_free(Files *files)
{
    files_finish(files, NULL);
    VEC_FREE(&files->streams);
    VEC_FREE(&files->descriptors);
    VEC_FREE(&files->private_files);
}
