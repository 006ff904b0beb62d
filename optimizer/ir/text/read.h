/* Reads LLVM's text IR, as versions 14 to 22 write it. */
#ifndef ASSAY_IR_TEXT_READ_H
#define ASSAY_IR_TEXT_READ_H

#include "optimizer/ir/func.h"

enum { MAX_SOURCE_BYTES = 1 << 30, MAX_NESTING = 256 };

/* For the checker, the addresses of labels lie here, where no constant is likely to. */
enum { FIRST_LABEL_ADDRESS = 0x6c610000, LABEL_ADDRESS_COUNT = 1 << 20 };

static inline bool address_is_label(uint64_t address)
{
    return address - FIRST_LABEL_ADDRESS < LABEL_ADDRESS_COUNT;
}

typedef enum ReadPurpose {
    READ_TO_CHECK,   /* keeps all that could change a meaning or an optimizer's behaviour */
    READ_TO_COMPILE, /* faster: skips what module_strip would remove */
} ReadPurpose;

/* Returns a verified module, or NULL with `error` set. A function or variable outside the subset
 * is no error: see Symbol.unsupported. `source` need not end in NUL and is not kept. */
Module *read_module(const char *source, size_t length, Diagnostic *error);
Module *read_module_to_compile(const char *source, size_t length, Diagnostic *error);
/* As read_module, for a text that states no data layout and is to have this one. LLVM takes that of
 * the target, and sizes and alignments follow from it. */
Module *read_module_under(const Text *source, const char *layout, Diagnostic *error);
/* As read_module, without copying the text. It only gains capacity, so its bytes may move. */
Module *read_module_in_place(Text *source, ReadPurpose purpose, Diagnostic *error);
/* As read_module, and tells whether the error is in text that was understood and breaks the IR's
 * rules.
 */
Module *read_module_to_judge(const char *source, size_t length, Diagnostic *error,
                             bool *ill_formed);

#endif
