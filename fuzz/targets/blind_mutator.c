/* Ignores libFuzzer's input and gives the builtin driver's next program, so that libFuzzer only
 * counts the edges of a blind campaign. */
#include "fuzz/campaign/programs.h"
#include "fuzz/targets/target.h"

#include <string.h>

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    static uint64_t run;
    Compiler compiler = compiler_own();
    Module *m = program_make(seed, run++, NULL, &compiler).module;
    Text text = {0};
    print_module(&text, m);
    if (text.length <= most) {
        size = text.length;
        memcpy(data, text.bytes, size);
    }
    text_free(&text);
    module_free(m);
    return size;
}
