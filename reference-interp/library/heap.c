/* The heap. The host supplies the memory; the library knows which blocks are live. */
#include "reference-interp/library/call.h"

#include "optimizer/support/bits.h"

#include <errno.h>
#include <string.h>

#define FREED UINT64_MAX
#define MAX_BLOCK_ALIGN (UINT64_C(1) << 30)

/* 0 ends the run. */
static uint64_t obtain(LibraryCall *call, uint64_t size, uint64_t align)
{
    const LibraryHost *host = &call->library->host;
    bool sensible = !call->stopped && size < MAX_TYPE_SIZE && align <= MAX_BLOCK_ALIGN;
    uint64_t address = sensible ? host->allocate(host->context, size, align) : 0;
    return address ? address : call_stop(call, END_LIMIT, "out of memory");
}

uint64_t call_static(LibraryCall *call, const void *bytes, uint64_t size)
{
    uint64_t address = obtain(call, size, 1);
    call_write(call, address, bytes, size);
    return address;
}

uint64_t call_static_string(LibraryCall *call, const char *string)
{
    LibraryState *state = call->library->state;
    uint64_t size = strlen(string) + 1, hash = hash_bytes(string, size);
    if (!idmap_get(&state->string_at, hash)) {
        VEC_PUSH(&state->strings, call_static(call, string, size));
        idmap_put(&state->string_at, hash, state->strings.count);
    }
    return state->strings.items[idmap_get(&state->string_at, hash) - 1];
}

uint64_t call_allocate(LibraryCall *call, uint64_t size, uint64_t align)
{
    LibraryState *state = call->library->state;
    uint64_t address = obtain(call, size, align);
    if (!address)
        return 0;
    uint32_t number = idmap_get(&state->block_at, address);
    if (!number) {
        VEC_PUSH(&state->block_sizes, size);
        number = state->block_sizes.count;
        idmap_put(&state->block_at, address, number);
    }
    state->block_sizes.items[number - 1] = size;
    return address;
}

/* NULL ends the run. */
static uint64_t *live_size(LibraryCall *call, uint64_t address)
{
    LibraryState *state = call->library->state;
    uint32_t number = idmap_get(&state->block_at, address);
    if (number && state->block_sizes.items[number - 1] != FREED)
        return &state->block_sizes.items[number - 1];
    call_stop(call, END_UNDEFINED, "%s of %s", call_name(call),
              number ? "a block that is already free" : "a pointer that malloc did not give");
    return NULL;
}

void call_release(LibraryCall *call, uint64_t address)
{
    const LibraryHost *host = &call->library->host;
    uint64_t *size = address && !call->stopped ? live_size(call, address) : NULL;
    if (size) {
        *size = FREED;
        call->stopped = host->release && !host->release(host->context, address);
    }
}

static uint64_t run_free(LibraryCall *call)
{
    call_release(call, call->arguments[0]);
    return 0;
}

static uint64_t run_malloc(LibraryCall *call)
{
    return call_allocate(call, call->arguments[0], 1);
}

static uint64_t run_calloc(LibraryCall *call)
{
    uint64_t size;
    if (__builtin_mul_overflow(call->arguments[0], call->arguments[1], &size))
        size = UINT64_MAX;
    uint64_t address = call_allocate(call, size, 1);
    call_fill(call, address, 0, size);
    return address;
}

static uint64_t run_realloc(LibraryCall *call)
{
    uint64_t old = call->arguments[0], size = call->arguments[1];
    if (!old)
        return call_allocate(call, size, 1);
    const uint64_t *old_size = live_size(call, old);
    uint64_t kept = old_size ? MIN(*old_size, size) : 0;
    uint64_t address = size ? call_allocate(call, size, 1) : 0;
    call_move(call, address, old, kept);
    call_release(call, old);
    return address;
}

static uint64_t run_aligned_alloc(LibraryCall *call)
{
    uint64_t align = call->arguments[0];
    return is_power_of_two(align) ? call_allocate(call, call->arguments[1], align)
                                  : call_stop(call, END_UNSUPPORTED, "an invalid alignment");
}

static uint64_t run_posix_memalign(LibraryCall *call)
{
    uint64_t align = call->arguments[1];
    if (!is_power_of_two(align) || align < sizeof(uint64_t))
        return EINVAL;
    call_store(call, call->arguments[0], call_allocate(call, call->arguments[2], align),
               sizeof(uint64_t));
    return 0;
}

static uint64_t duplicate(LibraryCall *call, uint64_t limit)
{
    const Text *text = call_string(call, 0, call->arguments[0], limit);
    uint64_t address = call_allocate(call, text->length + 1, 1);
    call_write(call, address, text->bytes, text->length + 1);
    return address;
}

static uint64_t run_strdup(LibraryCall *call)
{
    return duplicate(call, UINT64_MAX);
}

static uint64_t run_strndup(LibraryCall *call)
{
    return duplicate(call, call->arguments[1]);
}

const LibraryFunction heap_functions[] = {
    {LIB_malloc, run_malloc},
    {LIB_free, run_free},
    {LIB_calloc, run_calloc},
    {LIB_realloc, run_realloc},
    {LIB_aligned_alloc, run_aligned_alloc},
    {LIB_memalign, run_aligned_alloc},
    {LIB_posix_memalign, run_posix_memalign},
    {LIB_strdup, run_strdup},
    {LIB_strndup, run_strndup},
    {NO_LIBFUNC},
};
