/* A module on its way through our compiler, under one configuration. Each stage runs when it is
 * first asked for, with its checker on and its crashes and hangs contained. */
#ifndef ASSAY_ORACLE_BUILD_H
#define ASSAY_ORACLE_BUILD_H

#include "fuzz/oracle/oracle.h"

/* Set the first four fields and zero the rest. */
typedef struct Build {
    const OracleOptions *options;
    const Module *source;
    const IdList *entries; /* of `source` */
    Configuration configuration;

    Module *optimized;
    PipelineResult pipeline;
    Interp *interp; /* of `optimized` */

    Module *lowered;     /* `optimized`, made ready to compile */
    SymbolId *callables; /* by the SymbolId of an entry: see entry_prepare */
    Object *objects[ENGINE_COUNT];
    const char *obstacles[ENGINE_COUNT]; /* why there is no object, when that is no failure */

    Failure failure; /* of the compiler itself; after one, no stage runs */
} Build;

/* False if the configuration leaves the module as it is. */
static inline bool build_has_passes(const Build *build)
{
    return build->options->outside || build->configuration.level ||
           build->configuration.pass_stress;
}

/* These two return NULL after a failure, or for an obstacle. */
const Module *build_optimized(Build *build);
const Object *build_object(Build *build, Engine engine);
void build_free(Build *build);

#endif
