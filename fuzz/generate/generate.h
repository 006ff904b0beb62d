/* Makes and mutates test programs. The same options always give the same module. */
#ifndef ASSAY_GENERATE_GENERATE_H
#define ASSAY_GENERATE_GENERATE_H

#include "optimizer/ir/text/print.h"
#include "optimizer/support/random.h"

typedef enum ProgramStyle {
    /* One entry function, and perhaps helpers and globals. It terminates and is free of undefined
     * behaviour on every input, so each run ends in a comparison. */
    STYLE_PROGRAM,
    /* Several unrelated functions of a few narrow instructions, with flags that need not hold.
     * They terminate, but are poison or undefined on some inputs: run each on many. */
    STYLE_IDIOMS,
} ProgramStyle;

/* Zero gives each field its default. */
typedef struct GenerateOptions {
    uint64_t seed;
    ProgramStyle style;
    uint32_t size;     /* instructions in a program (about 100); functions of idioms (8) */
    uint32_t long_arm; /* for programs: this many more instructions in one arm of a few branches */
    Dialect dialect;   /* for an outside optimizer: only what it knows, no guards, and a triple */
    bool with_main;    /* for programs: a @main prints a checksum, and nothing is left undeclared */
    bool focused;      /* for programs: most statements are of one kind */
    bool rules_only;   /* for idioms: each is, or nearly is, the left side of one of our rules */
    bool for_backend;  /* no optimizer comes first, so idioms are those of instruction selectors */
} GenerateOptions;

Module *generate_module(const GenerateOptions *options);
/* One function that is, or nearly is, the left side of a form below compiled_form_count. */
Module *generate_rule_instance(uint32_t form, uint64_t seed);

/* Makes a few changes to `m`, which may be any verified module and stays one. Parts of `donor`, if
 * it is not NULL, may be spliced in. `options->size` is ignored, and `options->style` says whether
 * the changes may bring in poison. A mutant usually keeps its parent's guarantees, not always. */
void mutate_module(Module *m, const Module *donor, const GenerateOptions *options);

/* Keeps the shape of each function, and changes flags, predicates, signs, constants or a width. The
 * result need not verify. */
void vary_module(Module *m, const GenerateOptions *options);

/* Adds true type tags and alias scopes, and sometimes handlers, which our back ends refuse. */
void decorate_module(Module *m, const GenerateOptions *options);

/* Adds a few flags, attributes and pieces of metadata that hold on sample inputs. Whatever the
 * module guaranteed, it may now be poison or undefined on others. */
void annotate_module(Module *m, const GenerateOptions *options);

#define EXTRACTED_NAME "extracted"

/* A module that exports `f`, or one of its loops as a function of the values that enter it, under
 * EXTRACTED_NAME. NULL if it is too large, or has no such loop. */
Module *extract_function(const Func *f);
Module *extract_loop(const Func *original, Random *random);

/* False if it has an operation that this version of LLVM lacks. */
bool module_suits_dialect(const Module *m, const GenerateOptions *options);

#endif
