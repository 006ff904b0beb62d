/* Prints flat initializer bytes as a constant of the variable's type. */
#include "optimizer/ir/text/printer.h"

#include <inttypes.h>

typedef struct DataPrinter {
    Printer *p;
    const Data *data;
    uint32_t next_relocation;
} DataPrinter;

static const DataRelocation *relocation_before(const DataPrinter *d, uint64_t end)
{
    if (d->next_relocation == d->data->relocation_count)
        return NULL;
    const DataRelocation *next = &d->data->relocations[d->next_relocation];
    return next->offset < end ? next : NULL;
}

static bool all_equal(const uint8_t *bytes, uint64_t offset, uint64_t size, uint8_t value)
{
    for (uint64_t i = 0; bytes && i < size; i++)
        if (bytes[offset + i] != value)
            return false;
    return true;
}

static bool all_in_state(const Data *data, uint64_t offset, uint64_t size, ByteState state)
{
    return data->states ? all_equal(data->states, offset, size, (uint8_t)state)
                        : data->fill == state;
}

/* The one word that describes a whole range, or NULL. */
static const char *uniform_word(const DataPrinter *d, uint64_t offset, uint64_t size)
{
    const Data *data = d->data;
    if (!size)
        return op_table[OP_ZERO].text;
    if (relocation_before(d, offset + size))
        return NULL;
    if (all_in_state(data, offset, size, BYTE_DEFINED))
        return all_equal(data->bytes, offset, size, 0) ? op_table[OP_ZERO].text : NULL;
    if (all_in_state(data, offset, size, BYTE_UNDEF))
        return op_table[OP_UNDEF].text;
    return all_in_state(data, offset, size, BYTE_POISON) ? op_table[OP_POISON].text : NULL;
}

static void put_address(Printer *p, SymbolId symbol, int64_t addend)
{
    if (addend) {
        put(p, "getelementptr (i8, ");
        put_type(p, TYPE_PTR + module_symbol(p->module, symbol)->address_space);
        put(p, " ");
    }
    put_address_of(p, symbol);
    if (addend)
        text_format(p->out, ", i64 %" PRId64 ")", addend);
}

static void put_address_as_integer(Printer *p, SymbolId symbol, int64_t addend, uint32_t bits)
{
    put(p, p->typed ? "ptrtoint (i8* " : "ptrtoint (ptr ");
    put_address(p, symbol, addend);
    text_format(p->out, " to i%u)", bits);
}

static void put_relocation(Printer *p, const DataRelocation *relocation, Type t)
{
    if (!relocation->minus) {
        if (type_is_pointer(t))
            put_address(p, relocation->symbol, relocation->addend);
        else
            put_address_as_integer(p, relocation->symbol, relocation->addend, scalar_bits(t));
        return;
    }
    put(p, t == TYPE_I64 ? "" : type_is_pointer(t) ? "inttoptr (i64 " : "trunc (i64 ");
    put(p, "sub (i64 ");
    put_address_as_integer(p, relocation->symbol, relocation->addend, 64);
    put(p, ", i64 ");
    put_address_as_integer(p, relocation->minus, 0, 64);
    if (t != TYPE_I64) {
        put(p, ") to ");
        put_type(p, type_is_pointer(t) ? t : TYPE_I32);
    }
    put(p, ")");
}

static void put_scalar(DataPrinter *d, uint64_t first_bit, Type t)
{
    const Data *data = d->data;
    uint64_t offset = first_bit / 8;
    const DataRelocation *relocation = relocation_before(d, offset + 1);
    ByteState state = data->states ? data->states[offset] : data->fill;
    if (relocation) {
        put_relocation(d->p, relocation, t);
        d->next_relocation++;
    } else if (state != BYTE_DEFINED) {
        put(d->p, op_table[state == BYTE_UNDEF ? OP_UNDEF : OP_POISON].text);
    } else {
        WideInt bits = {0};
        for (uint64_t i = 0, at = first_bit; data->bytes && i < type_bits(d->p->module, t);
             i++, at++)
            bits.words[i / 64] |= (uint64_t)(data->bytes[at / 8] >> at % 8 & 1) << i % 64;
        put_literal(d->p, t, bits);
    }
}

static void put_part(DataPrinter *d, uint64_t offset, Type t)
{
    Printer *p = d->p;
    if (type_is_scalar(t)) {
        put_scalar(d, offset * 8, t);
        return;
    }
    const TypeInfo *info = type_info(p->module, t);
    const char *word = uniform_word(d, offset, type_store_size(p->module, t));
    if (word) {
        put(p, word);
        return;
    }
    if (info->kind == KIND_ARRAY && info->element == TYPE_I8 && info->size == info->count &&
        !relocation_before(d, offset + info->size) &&
        all_in_state(d->data, offset, info->size, BYTE_DEFINED)) {
        put(p, "c");
        put_quoted(p, (const char *)d->data->bytes + offset, info->size);
        return;
    }
    put_members_open(p, t);
    for (uint64_t i = 0; i < info->count; i++) {
        Type member = type_member(p->module, t, i);
        put(p, i ? ", " : "");
        put_type(p, member);
        put(p, " ");
        if (info->kind == KIND_VECTOR)
            put_scalar(d, offset * 8 + i * type_bits(p->module, member), member);
        else
            put_part(d, offset + type_member_offset(p->module, t, i), member);
    }
    put_members_close(p, t);
}

void put_data(Printer *p, const Symbol *symbol)
{
    put_part(&(DataPrinter){p, symbol->data, 0}, 0, symbol->type);
}
