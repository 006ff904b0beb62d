/* Names of the C and C++ libraries that optimizers know or programs depend on, but that are
 * not modelled, or only in a whole program. */
#include "reference-interp/library/library.h"

#include <stdio.h>
#include <string.h>

static const char reserved_names[] =
    " _longjmp _setjmp access atexit cabs cabsf chmod chown clearerr close closedir ctermid "
    "div execl execle execlp execv execve execvp execvpe fclose fdopen feof fgetc fgetc_unlocked "
    "fgetpos fgets fgets_unlocked fileno fiprintf flockfile fls flsl flsll fmaximum_num "
    "fmaximum_numf fminimum_num fminimum_numf fopen fopen64 fork "
    "fread fread_unlocked freopen fscanf fseek fseeko fseeko64 fsetpos fstat fstat64 fstatvfs "
    "ftell ftello ftello64 ftrylockfile funlockfile getc getc_unlocked getchar "
    "getchar_unlocked getdelim getitimer getline getlogin_r getpwnam gets gettimeofday htonl htons "
    "ilogb ilogbf iprintf isatty lchown ldiv lldiv longjmp lseek lstat lstat64 "
    "memset_pattern16 memset_pattern4 memset_pattern8 mkdir mktime mmap munmap nan nanf nexttoward "
    "nexttowardf ntohl ntohs open open64 opendir pclose popen pread pthread_create "
    "pvalloc pwrite raise read readlink reallocarray reallocf "
    "realpath remove remquo remquof rename rewind rmdir scalbln scalblnf scanf setitimer setjmp "
    "siglongjmp signal sincos sincosf siprintf sscanf stat stat64 statvfs "
    "strsep strtold strxfrm system times tmpfile tmpfile64 uname ungetc unlink unsetenv utime "
    "utimes valloc vec_calloc vec_free vec_malloc vec_realloc vfork vfscanf vscanf vsscanf wcslen ";

bool library_is_opaque(const char *name)
{
    static const char *const prefixes[] = {"__cxa_", "_ZSt", "__dynamic_cast"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return !strstr(name, "atexit") && !strstr(name, "guard") && !strstr(name, "terminate");
    return false;
}

const LibraryFunction *library_find_single(const char *name)
{
    char plain[32];
    size_t length = strlen(name), suffix = length > 4 && !strcmp(name + length - 4, "f128") ? 4 : 1;
    if (length < 2 || length >= sizeof plain || (suffix == 1 && name[length - 1] != 'l'))
        return NULL;
    snprintf(plain, sizeof plain, "%.*sf", (int)(length - suffix), name);
    const LibraryFunction *single = library_find(plain);
    return single && libfunc_has(single->id, LIBFUNC_SINGLE) ? single : NULL;
}

bool library_reserves(const char *name)
{
    if (library_find_single(name))
        return true;
    static const char *const prefixes[] = {"__", "_IO_", "_Zn", "_Zd", "_ZSt", "llvm.", "objc_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    size_t length = strlen(name);
    for (const char *found = reserved_names; length && (found = strstr(found + 1, name)) != NULL;)
        if (found[-1] == ' ' && found[length] == ' ')
            return true;
    return false;
}
