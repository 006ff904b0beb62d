/* Pages that small images share, so that a process can hold very many. Any thread may use it. */
#ifndef ASSAY_BACKEND_CODE_POOL_H
#define ASSAY_BACKEND_CODE_POOL_H

#include "optimizer/backend/link.h"

enum { POOL_UNIT = 16, MAX_POOLED_ALIGN = 256, MAX_POOLED_SEGMENT = 16 << 10 };

/* Room for each segment of one image. */
typedef struct PoolBlock {
    struct PoolChunk *chunk; /* NULL for none */
    uint8_t *base;
    uint32_t offsets[SEGMENT_COUNT]; /* from `base` */
    uint32_t sizes[SEGMENT_COUNT];
} PoolBlock;

/* The caller sets `block->sizes`. They and `align` are multiples of POOL_UNIT, within the limits
 * above. This and the next set errno if they fail. */
bool code_pool_reserve(PoolBlock *block, uint32_t align);
/* Fills the block, while other threads may be running its neighbours. */
bool code_pool_write(const PoolBlock *block, uint8_t *const segments[SEGMENT_COUNT]);
void code_pool_release(PoolBlock *block);

/* For other lists of the process's code. The lock is safe across fork. */
void code_pool_lock(void);
void code_pool_unlock(void);

#endif
