/* The memory that a campaign's supervisor shares with its workers. A worker may die at any moment,
 * so there are no locks: each writes only its own slot, and runs are claimed by one counter. */
#ifndef ASSAY_CAMPAIGN_BOARD_H
#define ASSAY_CAMPAIGN_BOARD_H

#include "fuzz/campaign/findings.h"
#include "fuzz/campaign/tally.h"

#include <limits.h>
#include <stdatomic.h>

#define NO_RUN UINT64_MAX
/* In the environment of a libFuzzer or AFL++ target: "JOB:PATH". */
#define BOARD_VARIABLE "ASSAY_FUZZ_BOARD"

typedef struct Slot {
    _Atomic uint64_t run;     /* the first that the worker has claimed and not finished */
    _Atomic bool is_reducing; /* which may take any time */
    Tally tally;
} Slot;

typedef struct Board {
    size_t size;
    char out[PATH_MAX];
    char assay[PATH_MAX];
    uint64_t seed;
    uint32_t slot_count;

    _Atomic uint64_t next_run;
    _Atomic uint32_t retired; /* libFuzzer or AFL++ jobs that are over */
    _Atomic bool stopping;
    _Atomic bool has_error;
    Diagnostic error;
    Slot slots[];
} Board;

/* `*descriptor` stays open, for other programs to attach by. NULL with errno set on failure. */
Board *board_create(uint32_t slot_count, int *descriptor);
/* The board and slot that BOARD_VARIABLE names, or NULL. */
Board *board_attach(Slot **slot);
void board_close(Board *board);

/* Ends the campaign with this error, unless it has one already. */
void board_fail(Board *board, const Diagnostic *error);
/* Every run before this one is finished. */
uint64_t board_first_unfinished(const Board *board);

static inline FindingStore board_store(const Board *board, const char *optimizer, Oracle *oracle)
{
    return (FindingStore){board->out, board->assay, optimizer, board->seed, oracle};
}

#endif
