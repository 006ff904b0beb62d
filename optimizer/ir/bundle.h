/* What an OP_ASSUME_BUNDLE states: its `aux` is a row of bundles.def. */
#ifndef ASSAY_IR_BUNDLE_H
#define ASSAY_IR_BUNDLE_H

#include "optimizer/ir/func.h"

typedef enum Bundle {
#define BUNDLE(name, ...) BUNDLE_##name,
#include "optimizer/ir/bundles.def"
#undef BUNDLE
    BUNDLE_COUNT
} Bundle;

const char *bundle_text(Bundle bundle);
/* BUNDLE_COUNT if there is none. */
Bundle bundle_named(const char *name, size_t length);
/* Its operands suit its row. */
bool bundle_is_valid(const Func *f, Value v);

#endif
