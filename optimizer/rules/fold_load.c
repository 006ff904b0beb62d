/* Reads a constant global's initializer. Bytes that are undef or poison allow any value, so
 * whatever is stored for them serves. */
#include "optimizer/analysis/arithmetic.h"
#include "optimizer/rules/fold.h"

enum { MAX_LOADED_LANES = 16 };

/* The first relocation that ends after `offset`, or NULL. */
static const DataRelocation *relocation_from(const Data *data, uint64_t offset)
{
    uint32_t low = 0, high = data->relocation_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (data->relocations[middle].offset + data->relocations[middle].size <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low < data->relocation_count ? &data->relocations[low] : NULL;
}

static Value load_scalar(Func *f, Type type, const Data *data, uint64_t offset)
{
    uint32_t width = scalar_bits(type), size = width / 8;
    if (width % 8 != 0 || width > MAX_FOLDED_BITS)
        return NO_VALUE;
    const DataRelocation *relocation = relocation_from(data, offset);
    if (relocation && relocation->offset < offset + size) {
        bool is_symbol = type == TYPE_PTR && relocation->offset == offset &&
                         relocation->size == size && !relocation->minus && !relocation->addend;
        return is_symbol ? const_symbol(f, relocation->symbol) : NO_VALUE;
    }
    Uint128 bits = 0;
    for (uint32_t i = size; data->bytes && i-- > 0;)
        bits = bits << 8 | data->bytes[offset + i];
    return type == TYPE_PTR && bits != 0 ? NO_VALUE : arith_constant(f, type, bits);
}

bool symbol_has_fixed_data(const Symbol *symbol)
{
    return symbol->kind == SYMBOL_VARIABLE && symbol->data && (symbol->flags & SYMBOL_CONSTANT) &&
           !(symbol->flags & SYMBOL_EXTERNALLY_INITIALIZED) && !symbol_is_interposable(symbol);
}

const DataRelocation *fold_relocation(const Module *m, SymbolId symbol, int64_t offset)
{
    if (!symbol_has_fixed_data(module_symbol(m, symbol)))
        return NULL;
    const DataRelocation *found = relocation_from(module_symbol(m, symbol)->data, (uint64_t)offset);
    bool plain = found && found->offset == (uint64_t)offset && found->size == 8 && !found->minus;
    return plain ? found : NULL;
}

Value fold_load(Func *f, Type type, SymbolId symbol, int64_t offset)
{
    const Module *m = f->module;
    const Symbol *global = module_symbol(m, symbol);
    if (!symbol_has_fixed_data(global) || offset < 0 || type_is_aggregate(m, type) ||
        (uint64_t)offset + type_store_size(m, type) > type_size(m, global->type))
        return NO_VALUE;
    if (type_is_scalar(type))
        return load_scalar(f, type, global->data, (uint64_t)offset);
    Value lanes[MAX_LOADED_LANES];
    Type element = type_scalar(m, type);
    if (type_lanes(m, type) > MAX_LOADED_LANES)
        return NO_VALUE;
    for (uint32_t i = 0; i < type_lanes(m, type); i++) {
        lanes[i] = load_scalar(f, element, global->data,
                               (uint64_t)offset + i * (scalar_bits(element) / 8));
        if (!lanes[i])
            return NO_VALUE;
    }
    return const_aggregate(f, type, lanes);
}
