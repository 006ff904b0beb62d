/* The reader of ELF objects, on any bytes. What it refuses must come with a message, and what it
 * accepts must link and be listed without a crash. */
#include "fuzz/engines/disassemble.h"
#include "fuzz/targets/target.h"
#include "machine-code/elf_reader.h"
#include "optimizer/backend/link.h"

enum { PAGE = 4096, BASE = 1 << 24, MAX_LINKED = 1 << 22 };

static bool resolve(void *context, const ObjectSymbol *symbol, uint64_t *address)
{
    (void)context;
    (void)symbol;
    *address = BASE - PAGE;
    return true;
}

static void link_object(const Object *object)
{
    LinkPlan plan;
    Diagnostic error;
    if (!link_plan(&plan, object, PAGE, &error))
        return;
    if (plan.size <= MAX_LINKED) {
        uint8_t *memory[SEGMENT_COUNT];
        for (SegmentKind kind = 0; kind < SEGMENT_COUNT; kind++)
            memory[kind] = heap_alloc(plan.segments[kind].filled);
        link_write(&plan, BASE, (Resolver){resolve}, memory, &error);
        for (SegmentKind kind = 0; kind < SEGMENT_COUNT; kind++)
            free(memory[kind]);
    }
    link_plan_free(&plan);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    target_count(target_begin(), true);
    Diagnostic error = {0};
    ElfError kind;
    Object *object = elf_read(data, size, &error, &kind);
    if (!object) {
        CHECK(error.message[0]);
        return 0;
    }
    link_object(object);
    Text listing = {0};
    disassemble(&listing, object, NULL, &error);
    text_free(&listing);
    object_free(object);
    return 0;
}
