#include "optimizer/ir/bundle.h"

static const struct {
    const char *text;
    const char *signature;
} bundles[] = {
#define BUNDLE(name, text, signature) {text, signature},
#include "optimizer/ir/bundles.def"
#undef BUNDLE
};

const char *bundle_text(Bundle bundle)
{
    return bundles[bundle].text;
}

Bundle bundle_named(const char *name, size_t length)
{
    Bundle bundle = 0;
    while (bundle < BUNDLE_COUNT && (strlen(bundle_text(bundle)) != length ||
                                     memcmp(bundle_text(bundle), name, length) != 0))
        bundle++;
    return bundle;
}

static bool suits(char letter, Type t)
{
    return letter == 'p' ? type_is_pointer(t) : letter == 'a' || (letter && type_is_word(t));
}

bool bundle_is_valid(const Func *f, Value v)
{
    if (inst_at(f, v)->aux >= BUNDLE_COUNT)
        return false;
    const char *letter = bundles[inst_at(f, v)->aux].signature;
    for (uint32_t i = 0; i < operand_count(f, v); i++)
        if (!suits(*letter++, value_type(f, operand(f, v, i))))
            return false;
    return !*letter || *letter == 'I';
}
