/* What the harness knows about the options of LLVM's llc. A command that does not run llc by that
 * name is left as it is: each function that edits one then gives an empty Text. */
#ifndef ASSAY_COMPILERS_LLC_COMMAND_H
#define ASSAY_COMPILERS_LLC_COMMAND_H

#include "optimizer/ir/module.h"

typedef enum LlcSelector {
    SELECTOR_DAG,
    SELECTOR_FAST,
    SELECTOR_GLOBAL,
    SELECTOR_COUNT
} LlcSelector;

/* The words after llc, up to the end of its simple command. */
typedef struct LlcOption {
    size_t start;
    size_t end;
} LlcOption;

typedef VEC(LlcOption) LlcOptions;

/* False if the command does not run llc. `options` grows on the heap. */
bool llc_options(const char *command, LlcOptions *options);
/* Whether it is -NAME or -NAME=VALUE, with one dash or two. */
bool llc_option_is(const char *command, LlcOption option, const char *name);

/* With `added` after llc's own options. */
Text llc_with(const char *command, const char *added);
Text llc_without(const char *command, LlcOption option);

/* "SelectionDAG", "FastISel" or "GlobalISel" */
const char *llc_selector_name(LlcSelector selector);
LlcSelector llc_selector(const char *command, Architecture architecture);
Text llc_with_selector(const char *command, LlcSelector selector);

/* With -filetype=obj; empty if it has a -filetype. */
Text llc_writing_objects(const char *command);
/* So that GlobalISel warns of a function that it cannot compile, and goes on. Empty unless the
 * command would end there. */
Text llc_falling_back(const char *command);
/* Appends the functions of `m` that such warnings name. */
void llc_list_fallbacks(const Text *messages, const Module *m, IdList *functions);

/* What llc puts in place of a module's own triple and data layout. */
const char *llc_triple(Architecture architecture);
const char *llc_data_layout(Architecture architecture, uint32_t version);

#endif
