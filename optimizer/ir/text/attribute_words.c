#include "optimizer/ir/text/attribute_words.h"

#include "optimizer/ir/op.h"

const NamedBits float_class_words[] = {
    {"all", CLASS_ALL},
    {"nan", CLASS_SNAN | CLASS_QNAN},
    {"snan", CLASS_SNAN},
    {"qnan", CLASS_QNAN},
    {"inf", CLASS_NEGATIVE_INFINITY | CLASS_POSITIVE_INFINITY},
    {"ninf", CLASS_NEGATIVE_INFINITY},
    {"pinf", CLASS_POSITIVE_INFINITY},
    {"zero", CLASS_NEGATIVE_ZERO | CLASS_POSITIVE_ZERO},
    {"nzero", CLASS_NEGATIVE_ZERO},
    {"pzero", CLASS_POSITIVE_ZERO},
    {"sub", CLASS_NEGATIVE_SUBNORMAL | CLASS_POSITIVE_SUBNORMAL},
    {"nsub", CLASS_NEGATIVE_SUBNORMAL},
    {"psub", CLASS_POSITIVE_SUBNORMAL},
    {"norm", CLASS_NEGATIVE_NORMAL | CLASS_POSITIVE_NORMAL},
    {"nnorm", CLASS_NEGATIVE_NORMAL},
    {"pnorm", CLASS_POSITIVE_NORMAL},
    {0},
};

const NamedBits memory_location_words[] = {
    {"argmem", MEMORY_READ_ARGUMENT | MEMORY_WRITE_ARGUMENT},
    {"inaccessiblemem", MEMORY_READ_INACCESSIBLE | MEMORY_WRITE_INACCESSIBLE},
    {"errnomem", MEMORY_READ_ERRNO | MEMORY_WRITE_ERRNO},
    {0},
};

const NamedBits symbol_flag_words[] = {
    {"dso_local", SYMBOL_DSO_LOCAL},
    {"hidden", SYMBOL_HIDDEN},
    {"protected", SYMBOL_PROTECTED},
    {"thread_local", SYMBOL_THREAD_LOCAL},
    {"unnamed_addr", SYMBOL_UNNAMED_ADDR},
    {"local_unnamed_addr", SYMBOL_LOCAL_UNNAMED_ADDR},
    {"externally_initialized", SYMBOL_EXTERNALLY_INITIALIZED},
    {0},
};

const NamedBits thread_model_words[] = {
    {"localdynamic", SYMBOL_LOCAL_DYNAMIC},
    {"initialexec", SYMBOL_INITIAL_EXEC},
    {"localexec", SYMBOL_LOCAL_EXEC},
    {0},
};

const char *const memory_access_words[4] = {"none", "read", "write", "readwrite"};

const char *const linkage_words[LINKAGE_COUNT] = {
    "external", "internal", "private",   "available_externally", "linkonce", "linkonce_odr", "weak",
    "weak_odr", "common",   "appending", "extern_weak",
};
