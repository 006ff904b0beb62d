/* What one function, call or symbol states that another does not, by class, across modules. */
#ifndef ASSAY_IR_ATTRS_COMPARE_H
#define ASSAY_IR_ATTRS_COMPARE_H

#include "optimizer/ir/module.h"

typedef struct AttrsComparison {
    const Module *source;
    const Module *target;
    MetadataPairs *pairs; /* or NULL: see metadata_equal */
} AttrsComparison;

/* Whether `source` says all that `attribute`, which is one of `target`'s, does: `align 8` implies
 * `align 4`, and `readnone` implies `readonly`. */
bool attrs_imply(AttrsComparison c, const Attrs *source, const Attrs *target,
                 const Attribute *attribute);

/* Each returns the name of the first such attribute of one of `classes`, or NULL. */

/* Stated by the target, and not implied by the source. */
const char *attrs_added(AttrsComparison c, const Attrs *source, const Attrs *target,
                        AttrClasses classes);
/* Stated by either, and not implied by the other. */
const char *attrs_changed(AttrsComparison c, const Attrs *source, const Attrs *target,
                          AttrClasses classes);
/* The same over every position, the attachments and the calling convention, which is ABI. */
const char *attr_lists_added(AttrsComparison c, AttrsId source, AttrsId target,
                             AttrClasses classes);
const char *attr_lists_changed(AttrsComparison c, AttrsId source, AttrsId target,
                               AttrClasses classes);
/* At one position, an unmodelled attribute that the target may not add or drop, and does. */
const char *attrs_unmodelled_change(AttrsComparison c, const Attrs *source, const Attrs *target);

#endif
