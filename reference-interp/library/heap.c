/* The heap. The host supplies the memory; the library knows which blocks are live. */
#include "reference-interp/library/call.h"

#include "optimizer/support/bits.h"

#include <errno.h>
#include <string.h>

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
        VEC_PUSH(&state->blocks, (HeapBlock){0});
        number = state->blocks.count;
        idmap_put(&state->block_at, address, number);
    }
    state->blocks.items[number - 1] =
        call->function ? (HeapBlock){size, .family = libfunc_family(call->function->id)}
                       : (HeapBlock){size, .is_foreign = true};
    return address;
}

static const char *obstacle_to_freeing(const LibraryCall *call, const HeapBlock *block)
{
    LibFunc function = call->function->id;
    if (!block)
        return "a pointer that malloc did not give";
    if (block->is_freed)
        return "a block that is already free";
    if (block->is_foreign)
        return NULL;
    if (block->family != libfunc_family(function))
        return "a block from another family of allocators";
    bool is_missized = libfunc_has(function, LIBFUNC_SIZED) && block->size != call->arguments[1];
    return is_missized ? "a block of another size" : NULL;
}

/* NULL ends the run. */
static HeapBlock *block_to_free(LibraryCall *call, uint64_t address)
{
    LibraryState *state = call->library->state;
    uint32_t number = idmap_get(&state->block_at, address);
    HeapBlock *block = number ? &state->blocks.items[number - 1] : NULL;
    const char *obstacle = obstacle_to_freeing(call, block);
    if (obstacle)
        call_stop(call, END_UNDEFINED, "%s of %s", call_name(call), obstacle);
    return obstacle ? NULL : block;
}

void call_release(LibraryCall *call, uint64_t address)
{
    const LibraryHost *host = &call->library->host;
    HeapBlock *block = address && !call->stopped ? block_to_free(call, address) : NULL;
    if (block) {
        block->is_freed = true;
        call->stopped = host->release && !host->release(host->context, address);
    }
}

static uint64_t run_free(LibraryCall *call)
{
    call_release(call, call->arguments[0]);
    return 0;
}

static uint64_t allocate_aligned(LibraryCall *call, uint64_t size, uint64_t align)
{
    return is_power_of_two(align) ? call_allocate(call, size, align)
                                  : call_stop(call, END_UNSUPPORTED, "an invalid alignment");
}

static uint64_t run_malloc(LibraryCall *call)
{
    bool is_aligned = call_parameter_type(call, 1) == TYPE_I64;
    uint64_t address =
        allocate_aligned(call, call->arguments[0], is_aligned ? call->arguments[1] : 1);
    if (call->function->id == LIB___rust_alloc_zeroed)
        call_fill(call, address, 0, call->arguments[0]);
    return address;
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

static uint64_t reallocate(LibraryCall *call, uint64_t size, uint64_t align)
{
    uint64_t old = call->arguments[0];
    if (!old)
        return allocate_aligned(call, size, align);
    const HeapBlock *block = block_to_free(call, old);
    uint64_t kept = block ? MIN(block->size, size) : 0;
    uint64_t address = size ? allocate_aligned(call, size, align) : 0;
    call_move(call, address, old, kept);
    call_release(call, old);
    return address;
}

static uint64_t run_realloc(LibraryCall *call)
{
    return reallocate(call, call->arguments[1], 1);
}

static uint64_t run_rust_realloc(LibraryCall *call)
{
    return reallocate(call, call->arguments[3], call->arguments[2]);
}

/* Rust calls it so that linking fails without an allocator. */
static uint64_t run_allocator_check(LibraryCall *call)
{
    (void)call;
    return 0;
}

static uint64_t run_aligned_alloc(LibraryCall *call)
{
    return allocate_aligned(call, call->arguments[1], call->arguments[0]);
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
    {LIB__Znwm, run_malloc},
    {LIB__ZnwmSt11align_val_t, run_malloc},
    {LIB__ZnwmRKSt9nothrow_t, run_malloc},
    {LIB__ZnwmSt11align_val_tRKSt9nothrow_t, run_malloc},
    {LIB__Znam, run_malloc},
    {LIB__ZnamSt11align_val_t, run_malloc},
    {LIB__ZnamRKSt9nothrow_t, run_malloc},
    {LIB__ZnamSt11align_val_tRKSt9nothrow_t, run_malloc},
    {LIB__ZdlPv, run_free},
    {LIB__ZdlPvm, run_free},
    {LIB__ZdlPvSt11align_val_t, run_free},
    {LIB__ZdlPvmSt11align_val_t, run_free},
    {LIB__ZdlPvRKSt9nothrow_t, run_free},
    {LIB__ZdlPvSt11align_val_tRKSt9nothrow_t, run_free},
    {LIB__ZdaPv, run_free},
    {LIB__ZdaPvm, run_free},
    {LIB__ZdaPvSt11align_val_t, run_free},
    {LIB__ZdaPvmSt11align_val_t, run_free},
    {LIB__ZdaPvRKSt9nothrow_t, run_free},
    {LIB__ZdaPvSt11align_val_tRKSt9nothrow_t, run_free},
    {LIB___rust_alloc, run_malloc},
    {LIB___rust_alloc_zeroed, run_malloc},
    {LIB___rust_realloc, run_rust_realloc},
    {LIB___rust_dealloc, run_free},
    {LIB___rust_no_alloc_shim_is_unstable_v2, run_allocator_check},
    {NO_LIBFUNC},
};
