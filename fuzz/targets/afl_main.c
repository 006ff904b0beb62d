/* Runs a libFuzzer target in AFL++'s persistent mode. The library is instrumented once, with
 * libFuzzer's counters, and after each input those are folded into AFL++'s map. That halves the
 * time to build, and both fuzzers see the same edges. */
#include "fuzz/targets/target.h"
#include "host/file.h"

#include <string.h>
#include <unistd.h>

enum { INPUTS_PER_PROCESS = 5000, MAX_INPUT_BYTES = 1 << 20 };

/* From afl-compiler-rt.o. afl-fuzz looks for the signature in the program's file. */
extern uint8_t *__afl_area_ptr;
extern uint32_t __afl_map_size;
int __afl_persistent_loop(unsigned most);
__attribute__((used)) static const char signature[] = "##SIG_AFL_PERSISTENT##";

void __sanitizer_cov_8bit_counters_init(uint8_t *start, uint8_t *end);
void __sanitizer_cov_pcs_init(const uintptr_t *start, const uintptr_t *end);

static uint8_t *counters;
static size_t counter_count;

void __sanitizer_cov_8bit_counters_init(uint8_t *start, uint8_t *end)
{
    counters = start;
    counter_count = (size_t)(end - start);
}

/* Only libFuzzer wants this table. */
void __sanitizer_cov_pcs_init(const uintptr_t *start, const uintptr_t *end)
{
    (void)start;
    (void)end;
}

/* How often an edge ran is left out: it tells large programs apart, and little else. */
static void fold_counters(void)
{
    for (size_t i = 0; i < counter_count; i++)
        if (counters[i])
            __afl_area_ptr[i % __afl_map_size] = 1;
}

int main(void)
{
    while (__afl_persistent_loop(INPUTS_PER_PROCESS)) {
        Text text = {0};
        file_read_descriptor(STDIN_FILENO, MAX_INPUT_BYTES, &text);
        /* A block of the exact size, so that the sanitizer sees a read past the end. */
        uint8_t *input = heap_copy(text_string(&text), text.length);
        memset(counters, 0, counter_count);
        LLVMFuzzerTestOneInput(input, text.length);
        fold_counters();
        free(input);
        text_free(&text);
    }
    return 0;
}
