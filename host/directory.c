#include "host/directory.h"

#include <dirent.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>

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
