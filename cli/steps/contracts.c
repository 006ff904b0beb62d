#include "cli/steps/contracts.h"

#include <string.h>

bool pass_changes_meaning(const char *pass)
{
    static const char *const stems[] = {
        /* instrumenting */
        "Sanitizer", "BoundsChecking", "CFGuard", "CrossDSOCFI", "EntryExit", "GCOV",
        "InstrProfiling", "KCFI", "MemProfiler", "PGOInstrumentationGen", "SafeStack",
        /* lowering to a runtime, or under its rules */
        "Coro", "HipStdPar", "LowerAtomic", "LowerEmuTLS", "LowerGlobalDtors", "LowerIFunc",
        "LowerInvoke", "LowerTypeTests", "ObjCARC", "OpenMP", "PlaceSafepoints",
        "RewriteStatepoints",
        /* told what other modules do, or what to assume */
        "ExtractGV", "ForceFunctionAttrs", "FunctionImport", "Internalize", "MetaRenamer",
        "RewriteSymbol", "WholeProgramDevirt"};
    for (size_t i = 0; i < COUNT_OF(stems); i++)
        if (strstr(pass, stems[i]))
            return true;
    return false;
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
