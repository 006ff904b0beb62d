#include "cli/steps/contracts.h"

#include <string.h>

bool pass_changes_meaning(const char *pass)
{
    static const char *const stems[] = {
        /* instrumenting */
        "Sanitizer", "BoundsChecking", "CFGuard", "CrossDSOCFI", "EntryExit", "GCOV",
        "InstrProfiling", "KCFI", "MemProfiler", "PGOInstrumentationGen", "SafeStack",
        /* lowering to a runtime, or under its rules */
        "Coro", "ExpandVariadics", "HipStdPar", "LowerAtomic", "LowerEmuTLS", "LowerGlobalDtors",
        "LowerIFunc", "LowerInvoke", "LowerTypeTests", "ObjCARC", "OpenMP", "PlaceSafepoints",
        "ReplaceWithVeclib", "RewriteStatepoints",
        /* told what other modules do, or what to assume */
        "ExtractGV", "ForceFunctionAttrs", "FunctionImport", "Internalize", "MetaRenamer",
        "RewriteSymbol", "WholeProgramDevirt"};
    Text letters = {0};
    for (const char *c = pass; *c; c++)
        text_append(&letters, c, *c != '-');
    bool changes = false;
    for (size_t i = 0; i < COUNT_OF(stems) && !changes; i++)
        changes = strcasestr(text_string(&letters), stems[i]);
    text_free(&letters);
    return changes;
}

static bool has(const char *text, const char *part)
{
    return strstr(text, part) != NULL;
}

bool pass_reorders_floats(const char *pass, const char *after)
{
    return has(pass, "LoopVectorize") &&
           (has(after, "@llvm.vector.reduce.fadd") || has(after, "@llvm.vector.reduce.fmul"));
}

bool module_is_being_lowered(const char *text)
{
    return has(text, "@llvm.coro.");
}

bool pass_is_deleting(const char *pass, const Symbol *after)
{
    const Func *f = after->body;
    bool is_discardable = symbol_is_local(after) || after->linkage == LINKAGE_LINKONCE ||
                          after->linkage == LINKAGE_LINKONCE_ODR ||
                          after->linkage == LINKAGE_AVAILABLE_EXTERNALLY;
    return is_discardable && strstr(pass, "Inliner") &&
           value_op(f, block_at(f, ENTRY_BLOCK)->first) == OP_UNREACHABLE;
}
