/* The modelled C library, and the model of every function that it does not know.
 *
 * It reaches the program only through a LibraryHost, so the interpreter and the machine engines
 * share it and print the same bytes. Output and events go to an Outcome. */
#ifndef ASSAY_INTERP_LIBRARY_H
#define ASSAY_INTERP_LIBRARY_H

#include "optimizer/ir/libfunc.h"
#include "reference-interp/values/outcome.h"

typedef struct JumpBuffer {
    uint64_t address;
    uint64_t number; /* counts the run's calls of setjmp, from 1 */
} JumpBuffer;

/* A function that returns false has met a bad access: the host notes why, and the call stops. */
typedef struct LibraryHost {
    void *context;
    /* The call's next argument, of an integer type of at most 64 bits, TYPE_PTR, TYPE_FLOAT or
     * TYPE_DOUBLE; a float is given as its bits. Bits above the type's width are ignored. For a
     * long double, `bits` has room for two words. */
    bool (*argument)(void *context, Type type, uint64_t *bits);
    bool (*read)(void *context, uint64_t address, void *bytes, uint64_t size);
    /* As `read`, for bytes that may be uninitialized, as padding is. May be NULL. */
    bool (*peek)(void *context, uint64_t address, void *bytes, uint64_t size);
    bool (*write)(void *context, uint64_t address, const void *bytes, uint64_t size);
    /* As memmove. */
    bool (*move)(void *context, uint64_t to, uint64_t from, uint64_t size);
    /* Uninitialized memory, aligned to 16 and to `align`; 0 if there is none left, which ends the
     * run at a limit. Each block has its own address, even an empty one. */
    uint64_t (*allocate)(void *context, uint64_t size, uint64_t align);
    /* The library has checked that the block is allocated. May be NULL. */
    bool (*release)(void *context, uint64_t address);
    /* Calls a function of the program, which may ignore the last arguments. They are pointers or
     * of TYPE_I32, and `result` is that type or TYPE_VOID. */
    bool (*call)(void *context, uint64_t function, Datum arguments, Type result, uint64_t *bits);
    /* Notes where the call under way returns to. */
    void (*set_jump)(void *context, JumpBuffer buffer);
    /* Makes the call under way return from there instead. False if that place is gone. */
    bool (*long_jump)(void *context, uint64_t number, uint32_t value);
    /* If set, receives standard output (1) and error (2) in place of the Outcome. */
    void (*print)(void *context, int stream, const char *bytes, size_t length);
    Architecture architecture; /* decides what a va_list and a struct stat are */
    bool is_program; /* the run is of @main, so nothing outside it sees the state of the process */
    bool real_files; /* see files.h */
} LibraryHost;

/* The library's state during one run. Zero it once; library_start begins each run. */
typedef struct Library {
    LibraryHost host;
    Outcome *outcome;
    uint64_t seed;
    uint32_t call_events;
    uint64_t work; /* bytes handled so far, which a host may charge as fuel */
    /* errno is `error_number` until the program asks for its address, and then lies there. */
    int32_t error_number;
    uint64_t errno_address;
    uint64_t errno_writes; /* by the library, counting those that `keeps_errno` stopped */
    bool has_printed_errno;
    bool keeps_errno; /* set by the host for a call that is declared not to write it */
    struct LibraryState *state;
} Library;

/* `seed` is RunInput.seed. */
void library_start(Library *library, const LibraryHost *host, uint64_t seed, Outcome *outcome);
/* In a program, gives `stdin`, `stdout` or `stderr` at `address` a FILE that it can read. Other
 * names are ignored. This and the next are false if the run is over. */
bool library_start_variable(Library *library, const char *name, uint64_t address);
/* Call when @main has returned. */
bool library_run_exit_handlers(Library *library);
/* Closes the program's files, and notes in the outcome what they hold. */
void library_finish(Library *library);
void library_free(Library *library);

typedef struct LibraryCall LibraryCall;

/* The model of one row of libfunc.def. */
typedef struct LibraryFunction {
    LibFunc id;
    uint64_t (*run)(LibraryCall *call);
    void (*helper)(void); /* the host's function that `run` applies, if any */
} LibraryFunction;

/* NULL unless `name` is modelled. */
const LibraryFunction *library_find(const char *name);
/* The same, with the functions that need to know the state of the whole process. */
const LibraryFunction *library_find_in_program(const char *name);
/* For sinl, sinf128 and the like: the same function on floats. Otherwise NULL. */
const LibraryFunction *library_find_single(const char *name);
/* A name of the C library that is not modelled. Optimizers know what it does, so it cannot pass
 * for an unknown function: a run that calls it is unsupported. */
bool library_reserves(const char *name);
/* Of those, the parts of the C++ library about which optimizers know nothing but their attributes.
 * Outside a whole program they may be taken for unknown functions. */
bool library_is_opaque(const char *name);
/* The 8-byte contents of a variable that the library defines, such as stdout. */
bool library_variable(const char *name, uint64_t *contents);

/* False when the run is over. The library then has set the outcome's `end` and `reason` (exit,
 * abort, a double free), unless it was the host that returned false. */
bool library_call(Library *library, const LibraryFunction *function, uint64_t *result);

/* For machine engines: a call of the declaration `function`, which is neither modelled nor
 * reserved. Records `event`, which has its arguments, and overwrites the scalars of `result` as the
 * interpreter would. False when the run is over, as it is if the function is noreturn. */
bool library_call_unknown(Library *library, const Module *m, SymbolId function, Event event,
                          Datum result);

#endif
