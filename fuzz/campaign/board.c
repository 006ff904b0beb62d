/* The board is a file in memory, so a full disk cannot fault it and other programs can map it. */
#include "fuzz/campaign/board.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static Board *map_board(int descriptor, size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

Board *board_create(uint32_t slot_count, int *descriptor)
{
    size_t size = sizeof(Board) + slot_count * sizeof(Slot);
    *descriptor = memfd_create("board", MFD_CLOEXEC);
    Board *board = *descriptor >= 0 && ftruncate(*descriptor, (off_t)size) == 0
                       ? map_board(*descriptor, size)
                       : NULL;
    if (!board)
        return NULL;
    board->size = size;
    board->slot_count = slot_count;
    for (uint32_t i = 0; i < slot_count; i++)
        board->slots[i].run = NO_RUN;
    return board;
}

Board *board_attach(Slot **slot)
{
    char *setting = getenv(BOARD_VARIABLE);
    uint64_t job = setting ? strtoull(setting, &setting, 10) : 0;
    int descriptor = setting && *setting == ':' ? open(setting + 1, O_RDWR | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return NULL;
    struct stat status;
    Board *board =
        fstat(descriptor, &status) == 0 ? map_board(descriptor, (size_t)status.st_size) : NULL;
    close(descriptor);
    if (board) {
        CHECK(board->size == sizeof(Board) + board->slot_count * sizeof(Slot));
        *slot = &board->slots[job % board->slot_count];
    }
    return board;
}

void board_close(Board *board)
{
    if (board)
        munmap(board, board->size);
}

void board_fail(Board *board, const Diagnostic *error)
{
    if (!atomic_exchange(&board->has_error, true))
        board->error = *error;
    board->stopping = true;
}

uint64_t board_first_unfinished(const Board *board)
{
    uint64_t first = board->next_run;
    for (uint32_t i = 0; i < board->slot_count; i++) {
        uint64_t run = board->slots[i].run;
        first = MIN(first, run);
    }
    return first;
}
