/* The interpreter's memory: separate objects at concrete addresses, with gaps between them.
 *
 * No address is handed out twice in a run. So an object's id can be reused safely: a stale pointer
 * that still names it lies outside the new object. Globals share their initial bytes until first
 * written, which is what makes starting a run cheap. */
#ifndef ASSAY_INTERP_MEMORY_H
#define ASSAY_INTERP_MEMORY_H

#include "reference-interp/machine/cell.h"
#include "reference-interp/machine/interp.h"

typedef enum ObjectKind {
    OBJECT_NONE,
    OBJECT_FUNCTION,
    OBJECT_GLOBAL,
    OBJECT_INPUT,
    OBJECT_STACK,
    OBJECT_HEAP,
} ObjectKind;

typedef struct Contents {
    uint8_t *bytes;
    uint8_t *undef;  /* see datum.h */
    uint64_t *hints; /* one for every 8 bytes: see access.c */
} Contents;

typedef struct Object {
    uint64_t base;
    uint64_t quick_reads; /* `size` if a read needs no check but its bounds, else 0 */
    uint64_t quick_writes;
    Contents contents;
    uint64_t size;
    uint64_t birth;
    uint8_t *storage; /* kept from one use of the id to the next */
    uint64_t capacity;
    ObjectKind kind;
    bool freed;
    bool dormant; /* a stack object outside its lifetime markers */
    bool hidden;  /* its frame is in a tail call */
    bool read_only;
    bool shared; /* a global that still has its initial contents */
    bool has_strays;
    bool reused;
    bool listed;    /* a global that the input names */
    bool is_window; /* part of a sparse object: see InputObject */
} Object;

typedef struct Resident {
    uint64_t base;
    ObjectId object;
} Resident;

/* A range of addresses, handed out in one direction. */
typedef struct Region {
    uint32_t layout;
    uint64_t widest_align; /* of its first objects, under LAYOUT_PAGES */
    uint32_t size_log2;
    uint64_t start;
    uint64_t next;
    VEC(Resident) residents; /* oldest first */
} Region;

/* The globals under one layout. */
typedef struct Placement {
    Region region;
    OutcomeObject *symbols;
    Object *objects;
} Placement;

/* Object ids are symbol ids, then the input's objects, then stack and heap objects. */
typedef struct Memory {
    VEC(Object) objects;
    uint32_t initialized; /* ids that have, or once had, storage */
    IdList unused;
    IdList touched_globals;
    IdList input_objects; /* by index in the input */
    ObjectId first_local;
    ObjectId at_null; /* the input's object at address 0, or NO_OBJECT */
    Placement *placements[LAYOUT_COUNT];
    const Placement *placement;
    uint8_t *zeros; /* as long as the largest global, and never written */
    Region stack;
    Region heap;
    uint64_t next_sparse; /* the address of the next sparse object */
    uint32_t freed_residents;
    uint64_t births;
    uint64_t used; /* bytes, against the limit */
} Memory;

/* objects.c */
typedef enum RegionKind { REGION_GLOBALS, REGION_INPUTS, REGION_STACK, REGION_HEAP } RegionKind;
void region_start(Region *region, const Module *m, RegionKind kind, uint32_t layout);
/* The address of the next object, or 0 if the region is full. */
uint64_t region_place(Region *region, uint64_t size, uint64_t align);

bool memory_reserve(Interp *interp, uint64_t bytes);
/* Its contents are undef. NO_OBJECT ends the run. */
ObjectId object_place(Interp *interp, ObjectKind kind, uint64_t base, uint64_t size);
ObjectId object_place_local(Interp *interp, ObjectKind kind, uint64_t size, uint64_t align);
void object_free_heap(Interp *interp, ObjectId id);
/* Frees the stack objects from position `count` on. */
void stack_truncate(Interp *interp, uint32_t count);
/* Call after changing any of the object's flags. */
void object_refresh(Object *object);
void object_forget(Object *object); /* makes it all undef */
bool object_make_private(Interp *interp, ObjectId id);
/* The object that has this address inside it or at its end. */
ObjectId object_holding(const Interp *interp, uint64_t address);

static inline bool object_spans(const Object *object, uint64_t address)
{
    return address - object->base <= object->size;
}

/* startup.c */
bool memory_start(Interp *interp);
void memory_free(Memory *memory);
Cell symbol_pointer(const Interp *interp, SymbolId symbol);
/* The input's objects, and the visible globals that may have changed, copied to the outcome. */
ObjectList memory_snapshot(Interp *interp, bool with_contents);

/* access.c */
typedef struct Access {
    Object *object; /* until the next object is made */
    uint64_t offset;
} Access;

bool access_check(Interp *interp, Cell pointer, uint64_t size, uint64_t align, bool writes,
                  Access *access);
bool memory_load(Interp *interp, Cell pointer, const Form *form, uint64_t align, Cell *cells);
bool memory_store(Interp *interp, Cell pointer, const Form *form, uint64_t align,
                  const Cell *cells);
bool memory_move(Interp *interp, Cell to, Cell from, uint64_t size);
bool memory_fill(Interp *interp, Cell to, Cell byte, uint64_t size);
/* Unchecked. `undef` may be NULL. */
void object_write(Object *object, uint64_t offset, const uint8_t *bytes, const uint8_t *undef,
                  uint64_t size);
void object_fill(Object *object, uint64_t offset, Cell byte, uint64_t size);
void object_write_pointer(const Object *objects, Object *object, uint64_t offset, Cell pointer,
                          uint64_t size);
bool memory_set_lifetime(Interp *interp, Cell pointer, bool starts);
/* What a pointer that is loaded there would be, given its address. */
Cell object_read_pointer(const Interp *interp, Object *object, uint64_t offset, uint64_t address);
/* `size` bytes from the pointer lie in one object that has not been freed. */
bool pointer_is_dereferenceable(const Interp *interp, Cell pointer, uint64_t size);
/* The pointer's object, looked up afresh if it was made from an integer. */
ObjectId pointer_resolve(const Interp *interp, Cell pointer);

#endif
