/* Unicorn, loaded when it is first wanted. Relocating it takes 10 ms, which is longer than most
 * commands need for all their work. */
#ifndef ASSAY_ENGINES_UNICORN_H
#define ASSAY_ENGINES_UNICORN_H

#include "optimizer/support/diagnostic.h"

#include <unicorn/unicorn.h>

/* clang-format off */
#define EACH_UNICORN_FUNCTION(X) \
    X(open) X(close) X(ctl) X(strerror) X(mem_map_ptr) X(hook_add) X(emu_start) X(emu_stop) \
    X(context_alloc) X(context_free) X(context_save) X(context_restore) \
    X(reg_read) X(reg_write) X(reg_read_batch) X(reg_write_batch)
/* clang-format on */

typedef struct Unicorn {
#define X(name) __typeof__(uc_##name) *(name);
    EACH_UNICORN_FUNCTION(X)
#undef X
} Unicorn;

bool unicorn_load(Unicorn *unicorn, Diagnostic *error);

#endif
