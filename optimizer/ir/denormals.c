#include "optimizer/ir/denormals.h"

/* A word that is not known promises nothing. */
static DenormalMode mode_named(const char *text)
{
    static const char *const names[] = {"ieee", "preserve-sign", "positive-zero"};
    size_t length = strcspn(text, ",");
    for (DenormalMode mode = 0; mode < COUNT_OF(names); mode++)
        if (!length || (strlen(names[mode]) == length && !memcmp(text, names[mode], length)))
            return mode;
    return DENORMAL_DYNAMIC;
}

Denormals func_denormals(const Func *f, Type t)
{
    const Attrs *attrs = &func_attrs(f)->function;
    if (!attrs->listed_count || !type_is_float(t))
        return (Denormals){0};
    const Attribute *found =
        t == TYPE_FLOAT ? attrs_find(attrs, STRING_ATTRIBUTE_DENORMAL_FP_MATH_F32) : NULL;
    found = found ? found : attrs_find(attrs, STRING_ATTRIBUTE_DENORMAL_FP_MATH);
    if (!found || !found->value)
        return (Denormals){0};
    const char *comma = strchr(found->value, ',');
    return (Denormals){mode_named(found->value), mode_named(comma ? comma + 1 : found->value)};
}
