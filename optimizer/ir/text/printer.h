/* What the printer's files share. Named types, intrinsics, attribute groups and metadata are
 * collected as the symbols are printed, and only those that were met are defined. */
#ifndef ASSAY_IR_TEXT_PRINTER_H
#define ASSAY_IR_TEXT_PRINTER_H

#include "optimizer/ir/text/print.h"

/* Distinct strings, numbered in the order first met. */
typedef struct StringTable {
    VEC(const char *) strings;
    IdMap index;
} StringTable;

/* How a value or block is written: by `text`, or by `number` when that is NULL. */
typedef struct LocalName {
    const char *text;
    uint32_t number;
} LocalName;

typedef struct Printer {
    Text *out;
    const Module *module;
    Dialect dialect;
    bool typed; /* pointers: see print_typed.c */
    Arena arena;
    bool *type_is_used; /* by derived type; NULL when nothing is collected */
    StringTable intrinsics;
    StringTable groups;
    StringTable metadata;
    IdMap node_numbers; /* from a node's id to its number plus one */

    const Func *f;
    Arena func_arena;
    LocalName *value_names;
    LocalName *block_names;
} Printer;

static inline void put(Printer *p, const char *string)
{
    text_add(p->out, string);
}

/* print_names.c */
Printer printer_start(Text *out, const Module *m);
void printer_finish(Printer *p);
/* Moves what was printed since `start` into `table`, and returns its number there. */
uint32_t printer_collect(Printer *p, StringTable *table, size_t start);
/* The same, under a new number even if the table has that text. */
uint32_t printer_collect_anew(Printer *p, StringTable *table, size_t start);
void printer_enter(Printer *p, const Func *f);
void put_number(Printer *p, uint64_t number);
void put_quoted(Printer *p, const char *bytes, size_t length);
void put_name(Printer *p, const char *name);
void put_local_name(Printer *p, LocalName name);
void put_symbol(Printer *p, SymbolId id);

/* print_value.c */
void put_type(Printer *p, Type t);
void put_struct_body(Printer *p, Type t);
void put_members_open(Printer *p, Type t);
void put_members_close(Printer *p, Type t);
void put_literal(Printer *p, Type t, WideInt bits);
void put_value(Printer *p, Value v);
void put_typed_value(Printer *p, Value v);

/* print_data.c */
void put_data(Printer *p, const Symbol *symbol);

/* print_attrs.c. Each attribute is printed with a space before it. */
void put_value_attrs(Printer *p, const Attrs *attrs, Type t);
void put_function_attrs(Printer *p, const Attrs *attrs);

/* print_metadata.c */
void put_metadata_node(Printer *p, const Metadata *node);
void put_attachments(Printer *p, AttrsId attrs, const char *separator);
void put_named_metadata(Printer *p);
/* The attachments of `v`, each with its comma, and what else it has that only metadata can say. */
void put_metadata(Printer *p, Value v);

/* print_inst.c */
void put_inst(Printer *p, Value v);
void put_block(Printer *p, Block b);
void put_flags(Printer *p, Value v);
/* That operand of a call, with the attributes of that parameter. */
void put_argument(Printer *p, Value call, uint32_t parameter, uint32_t index);

/* print_typed.c. Unless pointers are typed, the casts are nothing and the rest are plain. */
void put_parameter_type(Printer *p, Type t, AttrsId attrs, uint32_t index);
void put_signature(Printer *p, Type function, AttrsId attrs);
void put_address_of(Printer *p, SymbolId id);
void put_operand_type(Printer *p, Value v, uint32_t index);
void put_operand(Printer *p, Value v, uint32_t index);
void put_result(Printer *p, Value v);
void put_operand_casts(Printer *p, Value v);
void put_result_cast(Printer *p, Value v);

/* print_intrinsic.c */
void put_intrinsic_call(Printer *p, Value v);
/* In verbatim text. It is printed with the other intrinsics, wherever the input had it. */
bool declares_intrinsic(const Symbol *symbol);

#endif
