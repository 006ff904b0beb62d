/* The program's file descriptors and streams, which stand for this process's own.
 *
 * A run that is being checked must be repeatable and must change nothing. So its standard input is
 * empty, it may open only regular files, and a file that it writes or removes is first replaced by
 * a private copy in memory. Under LibraryHost.real_files none of this applies. */
#ifndef ASSAY_INTERP_LIBRARY_FILES_H
#define ASSAY_INTERP_LIBRARY_FILES_H

#include "reference-interp/library/library.h"

#include <stdio.h>
#include <sys/stat.h>

/* What a descriptor stands for, when that is no descriptor of this process. */
enum { CLOSED = -1, UNOPENED_INPUT = -2, STANDARD_OUTPUT = -3, STANDARD_ERROR = -4 };

typedef struct Stream {
    uint64_t address; /* of the program's FILE; 0 once it is closed */
    int descriptor;
    FILE *file;     /* NULL for standard output and error, and for input until it is used */
    uint32_t flags; /* as last stored in the program's FILE */
} Stream;

typedef struct PrivateFile {
    char *path; /* resolved */
    int host;   /* CLOSED if the program removed it */
} PrivateFile;

typedef struct Files {
    VEC(int) descriptors;
    VEC(Stream) streams; /* the three standard ones first */
    VEC(PrivateFile) private_files;
    uint64_t bytes_written;
    uint32_t temporaries;
} Files;

/* files.c. A function that gives -1 has set the program's errno, or ended the run. */
Files *files_of(LibraryCall *call);
/* Gives the program's new descriptor. A NULL path asks for a file with no name. */
int files_open(LibraryCall *call, const char *path, int flags, mode_t mode);
int files_close(LibraryCall *call, int descriptor);
/* This process's descriptor, STANDARD_OUTPUT or STANDARD_ERROR; or -1. */
int files_host(LibraryCall *call, int descriptor);
int files_stat(LibraryCall *call, const char *path, bool follows_links, struct stat *status);
int files_remove(LibraryCall *call, const char *path);
int files_rename(LibraryCall *call, const char *from, const char *to);
/* False, and the run ends, if the program has written too much to keep. */
bool files_charge(LibraryCall *call, uint64_t bytes);
/* Closes everything. With an `outcome`, says there what the private files hold. */
void files_finish(Files *files, Outcome *outcome);
void files_free(Files *files);

/* streams.c. NULL if it is not open, which in a whole program ends the run. */
Stream *stream_at(LibraryCall *call, uint64_t address);
/* NULL, with the program's errno set, for standard output and error. */
FILE *stream_file(LibraryCall *call, Stream *stream);
/* Call after using the stream's file, with errno as that left it. */
void stream_note_state(LibraryCall *call, Stream *stream);
/* The address of `stdin`, `stdout` or `stderr`. */
uint64_t stream_standard(LibraryCall *call, int descriptor);

/* output.c. `host` is STANDARD_OUTPUT or STANDARD_ERROR. */
void output_print(LibraryCall *call, int host, const Text *text);

#endif
