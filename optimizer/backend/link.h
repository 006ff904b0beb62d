/* Lays an Object out as an image that runs at a chosen address, in this process or an emulator.
 *
 * link_plan fixes every offset from the image's base. link_write then fills memory for one base.
 * Symbols from outside may lie anywhere: calls reach them through stubs, and other references
 * through slots. A thread-local variable is laid out as an ordinary one, so its code must have
 * been compiled without BackendOptions.for_file. */
#ifndef ASSAY_BACKEND_LINK_H
#define ASSAY_BACKEND_LINK_H

#include "optimizer/backend/object.h"

typedef enum SegmentKind {
    SEGMENT_CODE,      /* read and execute */
    SEGMENT_CONSTANTS, /* read */
    SEGMENT_DATA,      /* read and write */
    SEGMENT_COUNT
} SegmentKind;

typedef struct Segment {
    uint64_t offset; /* from the base, in whole pages */
    uint64_t size;   /* in whole pages; may be 0 */
    uint64_t filled; /* link_write writes this many bytes; the rest must read as zero */
} Segment;

typedef struct LinkPlan {
    const Object *object;
    uint64_t size;  /* of the whole image, in whole pages */
    uint64_t align; /* that the base needs: a page, or more */
    Segment segments[SEGMENT_COUNT];
    uint64_t *section_offsets;
    uint32_t *slot_of; /* by symbol: the number of its slot and stub, from 1; or 0 */
    uint32_t slot_count;
    uint64_t stubs_offset;
    uint64_t slots_offset;
} LinkPlan;

/* Gives the address of a symbol that the object uses and does not define, or returns false.
 * That is an error unless the symbol is weak, which makes it null. */
typedef struct Resolver {
    bool (*resolve)(void *context, const ObjectSymbol *symbol, uint64_t *address);
    void *context;
} Resolver;

/* `page_size` is a power of two, which is the unit of segments. `object` must outlive the plan. On
 * failure there is nothing to free. */
bool link_plan(LinkPlan *plan, const Object *object, uint64_t page_size, Diagnostic *error);
/* Gives a segment another offset, which is aligned to `plan->align`. */
void link_move_segment(LinkPlan *plan, SegmentKind kind, uint64_t offset);
void link_plan_free(LinkPlan *plan);

/* Writes the `filled` bytes of each segment k, as they must be at `base`, to `memory[k]`. */
bool link_write(const LinkPlan *plan, uint64_t base, Resolver resolver,
                uint8_t *const memory[SEGMENT_COUNT], Diagnostic *error);

/* From the base, for a symbol that the object defines. */
uint64_t link_offset(const LinkPlan *plan, ObjectSymbolId id);
/* The defined symbol that covers `offset`, or 0. For reports: takes linear time. */
ObjectSymbolId link_symbol_at(const LinkPlan *plan, uint64_t offset);

/* For SECTION_CONSTRUCTORS or SECTION_DESTRUCTORS: appends the functions to `out`, which grows on
 * the heap, in the order in which they must run. The object defines them all. */
void link_initializers(const Object *object, SectionKind kind, IdList *out);

#endif
