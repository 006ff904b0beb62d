#include "host/directory.h"

#include "optimizer/support/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 16 };

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

Directory directory_list(const char *path, const char *suffix)
{
    Directory directory = {0};
    DIR *stream = opendir(path);
    if (!stream)
        return directory;
    for (const struct dirent *entry; (entry = readdir(stream)) != NULL;) {
        size_t length = strlen(entry->d_name);
        if (entry->d_name[0] != '.' && length >= strlen(suffix) &&
            strcmp(entry->d_name + length - strlen(suffix), suffix) == 0)
            ARENA_PUSH(&directory.arena, &directory.names,
                       arena_string(&directory.arena, entry->d_name, length));
    }
    closedir(stream);
    if (directory.names.count)
        qsort(directory.names.items, directory.names.count, sizeof(const char *), compare_names);
    return directory;
}

void directory_free(Directory *directory)
{
    arena_free(&directory->arena);
    *directory = (Directory){0};
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

bool directory_remove(const char *path)
{
    return nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0;
}

/* Its own session keeps a signal to our process group from it. It holds none of our files open. */
static _Noreturn void wait_and_remove(const char *path, int lifeline)
{
    setsid();
    dup2(lifeline, STDIN_FILENO);
    closefrom(STDOUT_FILENO);
    char byte;
    while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR) {
    }
    _exit(!directory_remove(path));
}

bool scratch_open(Scratch *scratch)
{
    const char *parent = getenv("TMPDIR");
    Text path = {0};
    text_format(&path, "%s/assay-XXXXXX", parent && *parent ? parent : "/tmp");
    int ends[2];
    if (!mkdtemp(path.bytes) || pipe2(ends, O_CLOEXEC) != 0) {
        text_free(&path);
        return false;
    }
    *scratch = (Scratch){path.bytes, ends[1], fork()};
    if (!scratch->janitor)
        wait_and_remove(path.bytes, ends[0]);
    close(ends[0]);
    return true;
}

void scratch_close(Scratch *scratch)
{
    directory_remove(scratch->path);
    close(scratch->lifeline);
    if (scratch->janitor > 0)
        waitpid(scratch->janitor, NULL, 0);
    free(scratch->path);
}
