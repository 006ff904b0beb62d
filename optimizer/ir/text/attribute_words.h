/* The words inside attributes, and those for linkages, shared by the reader and the printer. */
#ifndef ASSAY_IR_TEXT_ATTRIBUTE_WORDS_H
#define ASSAY_IR_TEXT_ATTRIBUTE_WORDS_H

#include "optimizer/ir/module.h"

typedef struct NamedBits {
    const char *text; /* NULL ends the table */
    uint32_t bits;
} NamedBits;

extern const NamedBits float_class_words[];     /* groups before their members */
extern const NamedBits memory_location_words[]; /* the locations other than the default */
extern const NamedBits symbol_flag_words[];
extern const NamedBits thread_model_words[];     /* in the order that they are written */
extern const char *const memory_access_words[4]; /* by read (1) and write (2) */
extern const char *const linkage_words[LINKAGE_COUNT];

#endif
