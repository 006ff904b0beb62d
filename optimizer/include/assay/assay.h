/* libassay: parse or build a module, optimize it, compile it, and call it.
 *
 * Threads may work at once on different modules, and may all call the same code.
 *
 * A module keeps its first error. Every later call on it does nothing and returns zero, so one
 * test of assay_compile's result covers all that came before. */
#ifndef ASSAY_ASSAY_H
#define ASSAY_ASSAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct AssayModule AssayModule;
typedef struct AssayCode AssayCode;
/* Cast to and from the function's real type. */
typedef void (*AssayFunction)(void);

typedef enum AssayTarget { ASSAY_HOST, ASSAY_X86_64, ASSAY_AARCH64 } AssayTarget;

/* Neither returns NULL. `text` is LLVM's text IR, and need not end in NUL. */
AssayModule *assay_module_new(void);
AssayModule *assay_module_parse(const char *text, size_t length);
void assay_module_free(AssayModule *module);

/* The first error, or NULL. It lasts as long as the module. */
const char *assay_error(const AssayModule *module);

/* Defines a variable. NULL `bytes` are zeros, and `align` is a power of two. */
bool assay_define_data(AssayModule *module, const char *name, const void *bytes, size_t size,
                       size_t align, bool writable);
/* Makes a finished function fit for assay_replace. Call it before assay_optimize. */
bool assay_allow_replacing(AssayModule *module, const char *name);

/* Runs the passes of level 0, 1 or 2. */
bool assay_optimize(AssayModule *module, unsigned level);
/* The module as text IR, which the `assay` command can check. Release it with free(). */
char *assay_print(AssayModule *module);

/* Say where a name that the module uses lies in this process. A name that is not bound is looked
 * up among the process's dynamic symbols, such as the C library's. Nothing is assumed about a bound
 * name, even if that library has it too. */
void assay_bind(AssayModule *module, const char *name, AssayFunction function);
void assay_bind_data(AssayModule *module, const char *name, const void *data);

/* Called when a guard fails. Each word of `snapshot` holds one value's bits, zero-extended.
 * The function that failed returns the low bits of the answer. */
typedef uint64_t (*AssaySideExit)(uint32_t exit, const uint64_t *snapshot, uint32_t count);
void assay_on_side_exit(AssayModule *module, AssaySideExit handler);

/* Who is told about the module's code. The default is ASSAY_UNWINDER | ASSAY_GDB. */
typedef enum AssayTool {
    ASSAY_UNWINDER = 1, /* so that exceptions and backtrace pass through it */
    ASSAY_GDB = 2,
    ASSAY_PERF = 4, /* in /tmp/perf-PID.map; ASSAY_PERF_MAP=1 in the environment also asks for it */
} AssayTool;
void assay_announce_to(AssayModule *module, unsigned tools);

/* Compiles for this processor and runs the module's constructors. The code outlives the module. */
AssayCode *assay_compile(AssayModule *module);
/* NULL if the code defines no such function or variable. */
AssayFunction assay_function(const AssayCode *code, const char *name);
void *assay_data(const AssayCode *code, const char *name);
/* Sends every later call of `name` to `function`, which has the same type, even while other threads
 * run the code. Returns where they went before; or NULL, without assay_allow_replacing. */
AssayFunction assay_replace(AssayCode *code, const char *name, AssayFunction function);
/* Runs the module's destructors. NULL is allowed. */
void assay_code_free(AssayCode *code);

/* Compiles for any target to a relocatable ELF object. Release it with free(). */
void *assay_compile_object(AssayModule *module, AssayTarget target, size_t *size);

#ifdef __cplusplus
}
#endif

#endif
