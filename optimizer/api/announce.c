/* libgcc's unwinder takes the .eh_frame section where it lies. gdb watches a list of ELF files in
 * memory (its manual, "JIT Compilation Interface"), and perf reads a text file named by the pid. */
#include "optimizer/api/announce.h"

#include "assay/assay.h"
#include "optimizer/backend/elf.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): others chose these names
 */

/* The unwinder */

/* libgcc's own note of one table, for which its start files too reserve eight words. */
typedef union UnwinderRecord {
    void *words[8];
    union UnwinderRecord *next_unused;
} UnwinderRecord;

enum { RECORDS_PER_SLAB = 1024 };

void __register_frame_info(const void *table, UnwinderRecord *record) __attribute__((weak));
void *__deregister_frame_info(const void *table) __attribute__((weak));

static void (*register_frame)(const void *, UnwinderRecord *);
static void *(*deregister_frame)(const void *);
static UnwinderRecord *unused_records;

/* A C program links no unwinder. glibc loads this one for backtrace and pthread_exit. */
static void find_unwinder(void)
{
    register_frame = __register_frame_info;
    deregister_frame = __deregister_frame_info;
    void *library = register_frame && deregister_frame ? NULL : dlopen("libgcc_s.so.1", RTLD_NOW);
    if (library) {
        register_frame = (__typeof__(register_frame))dlsym(library, "__register_frame_info");
        deregister_frame = (__typeof__(deregister_frame))dlsym(library, "__deregister_frame_info");
    }
}

static void add_unused_record(UnwinderRecord *record)
{
    record->next_unused = unused_records;
    unused_records = record;
}

/* Before GCC 13, libgcc walks a list of all records. Keeping them together spares it cache misses.
 */
static UnwinderRecord *take_record(void)
{
    code_pool_lock();
    UnwinderRecord *slab = unused_records ? NULL : heap_alloc(RECORDS_PER_SLAB * sizeof *slab);
    for (uint32_t i = 0; slab && i < RECORDS_PER_SLAB; i++)
        add_unused_record(&slab[i]);
    UnwinderRecord *record = unused_records;
    unused_records = record->next_unused;
    code_pool_unlock();
    return record;
}

static void tell_unwinder(const CodeMemory *memory, Announcement *announcement)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_unwinder);
    SectionId section = memory->plan.object->unwind_section;
    if (!section || !register_frame || !deregister_frame)
        return;
    announcement->unwind_table = memory->base + memory->plan.section_offsets[section];
    announcement->unwinder_record = take_record();
    register_frame(announcement->unwind_table, announcement->unwinder_record);
}

/* gdb */

typedef struct DebuggerEntry {
    struct DebuggerEntry *next;
    struct DebuggerEntry *previous;
    char *file;
    uint64_t file_size;
} DebuggerEntry;

typedef enum DebuggerAction { NO_ACTION, ENTRY_ADDED, ENTRY_REMOVED } DebuggerAction;

typedef struct DebuggerList {
    uint32_t version;
    uint32_t action;
    DebuggerEntry *changed;
    DebuggerEntry *first;
} DebuggerList;

/* Weak, so that another JIT in the same program can define them too. */
__attribute__((weak)) DebuggerList __jit_debug_descriptor = {.version = 1};
void __jit_debug_register_code(void);

/* gdb keeps a breakpoint here. */
__attribute__((weak, noinline)) void __jit_debug_register_code(void)
{
    __asm__ volatile("" ::: "memory");
}

/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void change_list(DebuggerEntry *entry, DebuggerAction action)
{
    DebuggerList *list = &__jit_debug_descriptor;
    code_pool_lock();
    bool adds = action == ENTRY_ADDED;
    if (adds)
        entry->next = list->first;
    if (entry->next)
        entry->next->previous = adds ? entry : entry->previous;
    *(entry->previous ? &entry->previous->next : &list->first) = adds ? entry : entry->next;
    list->changed = entry;
    list->action = action;
    __jit_debug_register_code();
    code_pool_unlock();
}

static DebuggerEntry *tell_debugger(const CodeMemory *memory)
{
    Text file = {0};
    elf_describe_image(&file, &memory->plan, memory->base);
    DebuggerEntry *entry = heap_alloc(sizeof *entry + file.length);
    entry->file = memcpy(entry + 1, file.bytes, file.length);
    entry->file_size = file.length;
    text_free(&file);
    change_list(entry, ENTRY_ADDED);
    return entry;
}

/* perf */

/* Anyone can put a file in that folder, so it must be this user's own. */
static FILE *open_perf_map(void)
{
    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%ld.map", (long)getpid());
    int descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC,
                          S_IRUSR | S_IWUSR);
    if (descriptor < 0)
        return NULL;
    struct stat status;
    bool is_own = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
                  status.st_uid == geteuid() && status.st_nlink == 1;
    FILE *map = is_own ? fdopen(descriptor, "a") : NULL;
    if (!map)
        close(descriptor);
    return map;
}

static void tell_perf(const CodeMemory *memory)
{
    FILE *map = open_perf_map();
    if (!map)
        return;
    setvbuf(map, NULL, _IOLBF, BUFSIZ); /* the lines of two threads must not mix */
    const Object *object = memory->plan.object;
    for (ObjectSymbolId id = 1; id < object->symbols.count; id++) {
        const ObjectSymbol *symbol = &object->symbols.items[id];
        if (symbol->is_function && symbol->section != SECTION_UNDEFINED)
            fprintf(map, "%" PRIxPTR " %" PRIx64 " %.*s\n",
                    (uintptr_t)code_memory_address(memory, id), symbol->size,
                    (int)strcspn(symbol->name, "\n"), symbol->name);
    }
    fclose(map);
}

Announcement announce(const CodeMemory *memory, unsigned tools)
{
    const char *wants_map = secure_getenv("ASSAY_PERF_MAP");
    if (tools & ASSAY_PERF || (wants_map && strcmp(wants_map, "1") == 0))
        tell_perf(memory);
    Announcement announcement = {.debugger_entry =
                                     tools & ASSAY_GDB ? tell_debugger(memory) : NULL};
    if (tools & ASSAY_UNWINDER)
        tell_unwinder(memory, &announcement);
    return announcement;
}

void announcement_withdraw(Announcement announcement)
{
    if (announcement.unwind_table) {
        deregister_frame(announcement.unwind_table);
        code_pool_lock();
        add_unused_record(announcement.unwinder_record);
        code_pool_unlock();
    }
    if (announcement.debugger_entry)
        change_list(announcement.debugger_entry, ENTRY_REMOVED);
    free(announcement.debugger_entry);
}
