/* Which memory an instruction may touch, and whether two accesses may overlap.
 *
 * An address is taken apart into a base, a few scaled indices and a constant. Accesses are told
 * apart by the objects that their bases point into (globals, allocas, fresh heap blocks, noalias
 * arguments), by whether such an object's address escapes, and by their offsets.
 *
 * Type tags answer one question only: whether a load can read what an earlier store wrote. That
 * much holds in C even of memory that is reused for another type. */
#ifndef ASSAY_ANALYSIS_ALIAS_H
#define ASSAY_ANALYSIS_ALIAS_H

#include "optimizer/analysis/pointer_usage.h"

enum { MAX_ADDRESS_TERMS = 3 };
/* Any bytes of the object, before the address as well as after it. */
#define UNKNOWN_SIZE UINT64_MAX

/* `index`, sign-extended or truncated to 64 bits, times `stride`. */
typedef struct AddressTerm {
    Value index;
    uint64_t stride;
} AddressTerm;

/* `size` bytes at base + terms + offset. The sum wraps. */
typedef struct Location {
    Value address;
    Value base;
    Value object; /* what `base` derives from, through any getelementptr, phi or select */
    bool exact;   /* the sum stays within the object, so it does not wrap after all */
    AttrsId tag;  /* see alias_location_read */
    uint32_t term_count;
    AddressTerm terms[MAX_ADDRESS_TERMS]; /* by ascending index */
    int64_t offset;
    uint64_t size;
} Location;

typedef enum AliasResult {
    ALIAS_NO,
    ALIAS_MAY,
    ALIAS_MUST, /* the same first byte and the same known size */
} AliasResult;

typedef enum Access { ACCESS_NONE, ACCESS_READ, ACCESS_WRITE, ACCESS_BOTH } Access;

typedef struct Alias Alias;

/* Cheap: facts are found on demand and kept in `arena`. They stay true while a pass adds, moves
 * and deletes instructions, unless it lets a pointer escape that did not. `usage` may be NULL. */
Alias *alias_new(const Func *f, GlobalUsage *usage, Arena *arena);
const Func *alias_func(const Alias *alias);

Location alias_location(Alias *alias, Value address, uint64_t size);
/* The `object` of that location, found more cheaply. */
Value alias_object(Alias *alias, Value address);
/* What a load reads, or what a store, memset, memcpy or memmove writes. */
Location alias_location_of(Alias *alias, Value v);
/* The same for a load, with its type tag: only to ask about writes that run before it. */
Location alias_location_read(Alias *alias, Value load);
/* What a memcpy or memmove reads. */
Location alias_source_of(Alias *alias, Value v);

/* Each name is taken to have one value in both locations. That holds within one iteration of a
 * loop, and across iterations if either address is invariant. */
AliasResult alias_query(Alias *alias, const Location *a, const Location *b);
/* Whether the store, copy or fill `writer` of `written` may change `location`. */
bool alias_may_overwrite(Alias *alias, Value writer, const Location *written,
                         const Location *location);
/* True if they differ by a constant, on the same terms: `b` starts `*distance` bytes after `a`. */
bool alias_distance(const Location *a, const Location *b, int64_t *distance);
/* They never overlap, whatever their offsets and whichever iterations they come from. */
bool alias_distinct_objects(Alias *alias, const Location *a, const Location *b);

/* What any instruction may do to `location`, on the terms of alias_query. A guard or side exit
 * reads whatever the host can reach, and a lifetime marker writes its object. */
Access alias_access(Alias *alias, Value v, const Location *location);

/* `object` is an alloca or a fresh heap block that no other function and no loaded pointer can
 * reach, so nothing can look at it once this function has returned. */
bool alias_is_private(Alias *alias, Value object);
/* Only pointers that visibly derive from `object` can point into it. */
bool alias_is_unshared(Alias *alias, Value object);
/* Nothing may write to it: it lies in a constant global. */
bool alias_is_constant(const Alias *alias, const Location *location);

/* Markers say when it is alive; otherwise it is until the function returns. */
bool alloca_has_lifetime(const Func *f, Value alloca);
/* A load of these bytes with this alignment is defined anywhere that its address is available. */
bool alias_is_dereferenceable(Alias *alias, const Location *location, uint64_t align);
/* Likewise a store, which may then be added on paths that had none. */
bool alias_is_writable(Alias *alias, const Location *location, uint64_t align);

/* `v` has no effect and no undefined behaviour for any values of its operands, so it may run
 * where it did not before (a load still depends on the stores around it). After moving it to
 * such a place, call inst_make_speculative. */
bool alias_can_speculate(Alias *alias, Value v);
/* Drops the attributes, such as !noundef, that only held where `v` used to run. */
void inst_make_speculative(Func *f, Value v);
/* It may not move across a write. That holds even of a call that reads nothing, if it is given a
 * pointer: `dereferenceable`, here or deeper down, needs the object to be alive. */
bool inst_depends_on_memory(const Func *f, Value v);

#endif
