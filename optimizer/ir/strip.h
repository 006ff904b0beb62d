/* Passes merge, move and retype accesses without regard to their metadata, so it goes first. Only a
 * type tag is remembered, out of their sight. `initializes` goes too: removing a store breaks it.
 */
#ifndef ASSAY_IR_STRIP_H
#define ASSAY_IR_STRIP_H

#include "optimizer/ir/func.h"

/* Without an attachment of these classes a program is only more defined. */
enum { ATTR_CLASSES_STRIPPED = ATTR_CLASSES_ASSERTED | ATTR_CLASS_HINT };

/* Leaves the module as READ_TO_COMPILE would have read it. Costs nothing the second time. */
void module_strip(Module *m);

/* What the `aux` of a load or store holds to remember this !tbaa. */
AttrsId remembered_tag(Module *m, const Metadata *tag);
/* Makes those attachments again, for a checker. No pass may run on the module afterwards. */
void func_restore_tags(Func *f);

#endif
