/* What the library's functions are written with. A bad access stops the call: from then on reads
 * give zeros and writes do nothing, so a function need only make sure that its loops end. */
#ifndef ASSAY_INTERP_LIBRARY_CALL_H
#define ASSAY_INTERP_LIBRARY_CALL_H

#include "reference-interp/library/files.h"

enum { RANDOM_STATE_BYTES = 128, SIGNAL_COUNT = 64 };

typedef enum CharacterTable { TABLE_CLASSES, TABLE_LOWER, TABLE_UPPER, TABLE_COUNT } CharacterTable;

/* What a run changes. */
typedef struct LibraryRun {
    bool seeded;
    uint64_t printed;
    uint64_t token_rest;   /* of strtok */
    uint64_t shared_block; /* what unknown functions that write nothing point to */
    uint64_t tables[TABLE_COUNT];
    uint64_t date;        /* what gmtime returns */
    uint64_t conventions; /* what localeconv returns */
    uint64_t jumps;
    uint32_t callbacks; /* under way */
    uint64_t blocked_signals;
    bool handles_signals; /* LibraryState.signals has been written */
} LibraryRun;

typedef struct ExitHandler {
    uint64_t function;
    uint64_t argument;
} ExitHandler;

typedef struct SignalAction {
    uint64_t handler;
    uint32_t flags;
} SignalAction;

typedef struct ByteRange {
    uint64_t address;
    uint64_t size;
} ByteRange;

typedef struct HeapBlock {
    uint64_t size;
    bool is_freed;
    bool is_foreign; /* from an unknown function, so its size and family are made up */
    LibFuncTraits family;
} HeapBlock;

typedef struct LibraryState {
    LibraryRun run;
    IdMap block_at; /* an index in `blocks`, plus one */
    VEC(HeapBlock) blocks;
    IdMap string_at; /* by the hash of a static string: an index in `strings`, plus one */
    VEC(uint64_t) strings;
    VEC(ByteRange) strings_formatted; /* by the latest call_format */
    Files files;
    VEC(ExitHandler) exit_handlers;
    SignalAction signals[SIGNAL_COUNT];
    struct random_data random;
    int32_t random_state[RANDOM_STATE_BYTES / sizeof(int32_t)];
    Text texts[3]; /* scratch for one call; no function holds one across a callback */
} LibraryState;

struct LibraryCall {
    Library *library;
    const LibraryFunction *function;
    uint64_t arguments[MAX_LIBFUNC_PARAMETERS];
    bool stopped;
    bool is_fortified; /* it may write only `room` bytes from its first argument on */
    uint64_t room;
};

static inline const char *call_name(const LibraryCall *call)
{
    return libfunc_name(call->function->id);
}

static inline Type call_result_type(const LibraryCall *call)
{
    return libfunc_result_type(call->function->id);
}

/* TYPE_VOID past the last fixed parameter. */
static inline Type call_parameter_type(const LibraryCall *call, uint32_t index)
{
    return libfunc_parameter_type(call->function->id, index);
}

LibraryCall call_begin(Library *library, const LibraryFunction *function);
/* Ends the run, unless it is already over. Returns 0. */
uint64_t call_stop(LibraryCall *call, RunEnd end, const char *format, ...) PRINTF_LIKE(3, 4);
uint64_t call_next_argument(LibraryCall *call, Type type);
/* An unsigned number of at most 8 bytes. */
uint64_t call_load(LibraryCall *call, uint64_t address, uint32_t size);
void call_store(LibraryCall *call, uint64_t address, uint64_t bits, uint32_t size);
void call_write(LibraryCall *call, uint64_t address, const void *bytes, uint64_t size);
void call_fill(LibraryCall *call, uint64_t address, uint8_t byte, uint64_t size);
void call_move(LibraryCall *call, uint64_t to, uint64_t from, uint64_t size);
/* These two read into scratch text number `slot`. The bytes may be uninitialized; the string ends
 * at its NUL or after `limit` bytes. */
Text *call_bytes(LibraryCall *call, uint32_t slot, uint64_t address, uint64_t size);
Text *call_string(LibraryCall *call, uint32_t slot, uint64_t address, uint64_t limit);
Text *call_scratch(LibraryCall *call, uint32_t slot);
/* See LibraryHost.call. */
uint64_t call_back(LibraryCall *call, uint64_t function, Datum arguments, Type result);

/* The string that an argument points to, in the scratch text of the same number. */
static inline Text *call_string_argument(LibraryCall *call, uint32_t index)
{
    return call_string(call, index, call->arguments[index], UINT64_MAX);
}

static inline bool call_has_real_files(const LibraryCall *call)
{
    return call->library->host.real_files;
}

/* heap.c: a block that the program may free. */
uint64_t call_allocate(LibraryCall *call, uint64_t size, uint64_t align);
void call_release(LibraryCall *call, uint64_t address);
/* Memory of the library's own, which the program may not free. Equal strings share it. */
uint64_t call_static(LibraryCall *call, const void *bytes, uint64_t size);
uint64_t call_static_string(LibraryCall *call, const char *string);

/* fortified.c: call before writing there. */
void call_check_room(LibraryCall *call, uint64_t address, uint64_t size);

/* errors.c. A `number` of 0 leaves errno alone. */
void call_set_errno(LibraryCall *call, int number);
/* Sets errno, and gives the result that stands for failure: a null pointer, or -1. */
uint64_t call_fail(LibraryCall *call, int number);

/* strings.c */
void call_forbid_overlap(LibraryCall *call, uint64_t to, uint64_t written, uint64_t from,
                         uint64_t read);

/* process.c */
void call_exit_handlers(LibraryCall *call);
void call_raise(LibraryCall *call, int number);

/* format.c: the text for the format string at `format`, in scratch text 0. The values come from the
 * va_list at `list`, or from the call's further arguments if that is 0. */
Text *call_format(LibraryCall *call, uint64_t format, uint64_t list);

/* clang-format off */
#define WITH_64(name, run) {LIB_##name, run}, {LIB_##name##64, run}
#define WITH_UNLOCKED(name, run) {LIB_##name, run}, {LIB_##name##_unlocked, run}
/* clang-format on */

/* Each table ends with NO_LIBFUNC. The second group is for whole programs only. */
extern const LibraryFunction character_functions[], clock_functions[], control_functions[],
    error_functions[], fortified_functions[], heap_functions[], math_functions[],
    number_functions[], output_functions[], stream_state_functions[], string_functions[];
extern const LibraryFunction date_functions[], posix_functions[], process_functions[],
    scan_functions[], stream_functions[], thread_functions[];

#endif
