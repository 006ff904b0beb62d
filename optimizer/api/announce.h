/* Tells the unwinder, gdb and perf about code in this process. */
#ifndef ASSAY_API_ANNOUNCE_H
#define ASSAY_API_ANNOUNCE_H

#include "optimizer/backend/code_memory.h"

/* What must be taken back before the code is freed. */
typedef struct Announcement {
    void *unwind_table;
    union UnwinderRecord *unwinder_record;
    struct DebuggerEntry *debugger_entry;
} Announcement;

/* `tools` is a set of AssayTool. */
Announcement announce(const CodeMemory *memory, unsigned tools);
void announcement_withdraw(Announcement announcement);

#endif
