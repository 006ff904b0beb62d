/* Connects a target to the campaign that started it, if one did. */
#include "fuzz/targets/target.h"

#include <stdio.h>

static Board *board;
static Slot *slot;

Tally *target_begin(void)
{
    static Slot unattached;
    if (!slot && !(board = board_attach(&slot)))
        slot = &unattached;
    if (board)
        board->next_run++;
    return &slot->tally;
}

void target_count(Tally *tally, bool compared)
{
    tally->programs++;
    tally->compared += compared;
    tally->wasted[WASTE_UNSUPPORTED] += !compared;
}

void target_fail(const Module *m, const Failure *failure)
{
    Text text = {0};
    if (!board) {
        failure_describe(&text, failure, m);
        fprintf(stderr, "assay: %s", text.bytes);
        abort();
    }
    FindingStore store = board_store(board, NULL, NULL);
    Diagnostic error;
    if (!findings_add(&store, m, failure, board->next_run, &text, &error))
        board_fail(board, &error);
    text_free(&text);
}
