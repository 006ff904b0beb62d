/* What the reader's files share.
 *
 * The text is read twice. The outline finds where each top-level entity starts, skipping what is
 * in brackets at the speed of strcspn. Then each is parsed, and jumps to the types, attribute
 * groups and metadata that it names, so metadata that nothing needs is never parsed.
 *
 * Two things end a parse early, both by longjmp: an error ends the module, and a feature outside
 * the subset ends one symbol. All memory therefore belongs to the Reader. */
#ifndef ASSAY_IR_TEXT_READER_H
#define ASSAY_IR_TEXT_READER_H

#include "optimizer/ir/builder.h"
#include "optimizer/ir/text/read.h"
#include "optimizer/ir/text/words.h"

#include <setjmp.h>
#include <string.h>

/* A punctuation token's kind is its character. */
typedef int TokenKind;
enum {
    TOKEN_END = 256,
    TOKEN_WORD,
    TOKEN_INT_TYPE,  /* i32 */
    TOKEN_LOCAL,     /* %name */
    TOKEN_GLOBAL,    /* @name */
    TOKEN_LABEL,     /* name: */
    TOKEN_INTEGER,   /* -12 */
    TOKEN_HEX,       /* 0x3FF0000000000000, u0xFF */
    TOKEN_FLOAT,     /* 1.5e+00 */
    TOKEN_STRING,    /* "text" */
    TOKEN_BYTES,     /* c"text" */
    TOKEN_METADATA,  /* !name or !12 */
    TOKEN_GROUP,     /* #1, or the #dbg_value of a debug record */
    TOKEN_AUXILIARY, /* $comdat or ^0 */
    TOKEN_ELLIPSIS,
};

enum {
    SOURCE_PADDING = 2 * SPELLING_BYTES,
    WORD_DIGITS = 18, /* this many decimal digits always fit a token's `number` */
    MAX_ALIGN_LOG2 = 32,
};

typedef struct Position {
    const char *at;
    uint32_t line;
} Position;

typedef struct Token {
    TokenKind kind;
    Position start;
    const char *text; /* without sigil, quotes or escapes */
    uint32_t length;
    bool numbered;    /* the text is all digits */
    uint64_t number;  /* their value; saturates */
    const Word *word; /* never NULL */
} Token;

typedef enum EntityKind {
    ENTITY_FUNCTION,
    ENTITY_VARIABLE,
    ENTITY_ASSEMBLY,
    ENTITY_TYPE,
    ENTITY_GROUP,
    ENTITY_METADATA,
    ENTITY_NAMED_METADATA,
    ENTITY_IGNORED,
} EntityKind;

typedef struct Entity {
    EntityKind kind;
    Position start;
    const char *end; /* where the next one starts */
    const char *name;
    uint32_t name_length;
    bool parsing;
    bool parsed;
    union {
        SymbolId symbol;
        Type type;
        const Attrs *group;
        const Metadata *node; /* NULL for debug information */
    };
} Entity;

/* A name inside a function. One that is used before it is defined holds a placeholder. */
typedef struct Local {
    const char *text;
    uint32_t length;
    uint32_t id; /* a Value or a Block */
    bool is_block;
    bool defined;
    bool numbered;
    uint32_t first_use_offset;
    uint32_t first_use_line;
} Local;

typedef struct LocalSlot {
    uint32_t hash;  /* of a numbered name, its number */
    uint32_t index; /* into `locals`, or 0 */
} LocalSlot;

typedef struct Incoming {
    Value phi;
    Value value; /* or NO_VALUE, with `local` set */
    uint32_t local;
    Block from;
    Position position;
} Incoming;

/* The function being read. All but `f` lives in the Reader's `body_arena`. */
typedef struct Body {
    Func *f;
    Builder at;
    VEC(Local) locals;
    LocalSlot *slots; /* a hash table, at most half full */
    uint32_t slot_count;
    uint32_t *numbered; /* a faster index for small numbers */
    uint64_t numbered_limit;
    uint64_t next_number;
    IdList block_order;
    VEC(Incoming) incomings;
    IdList lifetime_markers;
    IdList tail_operations; /* memory intrinsics that are marked `tail` */
} Body;

typedef struct SpelledType {
    const char *text;
    size_t length;
    Type type;
} SpelledType;

/* What the name of an intrinsic stands for. */
typedef struct Intrinsic {
    const char *name;
    uint32_t length;
    uint32_t stem_length;
    Op op; /* OP_DELETED for none */
    bool known;
    bool dropped;
} Intrinsic;

typedef struct Reader {
    const char *source;
    const char *source_end;
    Position next; /* just past `token` */
    const char *previous_end;
    Token token;
    Words words;

    ReadPurpose purpose;
    Module *module;
    Arena arena;
    VEC(Entity) entities;
    IdMap entity_index;
    IdMap block_addresses;
    uint64_t next_global_number;
    /* What was made of text that tends to repeat, found by its hash. All in `arena`. */
    VEC(SpelledType) arrays;
    IdMap array_index;
    VEC(Intrinsic) intrinsics;
    IdMap intrinsic_index;
    IdMap type_tags; /* from the number of a node */
    Body body;
    Arena body_arena;
    IdList stack; /* lists under construction; nested ones stack up */
    VEC(Attrs) parameter_attrs;
    Text verbatim;
    uint32_t nesting;
    bool outside_symbol; /* in the outline or a type definition, where nothing can be refused alone
                          */
    bool skipping_type;
    bool in_header; /* of a function */
    uint32_t distinct_count;

    Diagnostic *error;
    bool met_unknown_syntax; /* the error may then be a newer LLVM's valid text */
    jmp_buf on_error;
    const char *unsupported;
    jmp_buf on_unsupported;
} Reader;

/* lexer.c */
static inline bool is_digit(char c)
{
    return (unsigned)(c - '0') < 10;
}

typedef enum ByteClass { BYTE_OF_NAME = 1, BYTE_PUNCTUATION } ByteClass;

extern const uint8_t lex_byte_classes[256];

static inline bool is_name_byte(char c)
{
    return lex_byte_classes[(uint8_t)c] == BYTE_OF_NAME;
}

void lex(Reader *r);
void lex_from(Reader *r, Position position);
/* If a number starts `distance` bytes after the token, moves past it. */
bool lex_past_number(Reader *r, size_t distance, uint64_t *number);
/* The token is an opening bracket: moves past its partner. */
void lex_skip_brackets(Reader *r);
_Noreturn void read_fail(Reader *r, Position position, const char *format, ...) PRINTF_LIKE(3, 4);
/* Refuses the symbol instead if the token belongs to a feature outside the subset. */
_Noreturn void read_expected(Reader *r, const char *what);
_Noreturn void read_refuse(Reader *r, const char *format, ...) PRINTF_LIKE(2, 3);
_Noreturn void read_expected_punctuation(Reader *r, TokenKind punctuation);
void expect_keyword(Reader *r, Keyword keyword, const char *quoted);
uint64_t read_count(Reader *r);
uint64_t read_alignment(Reader *r);
/* The string, in the module's arena. */
const char *read_string(Reader *r);
void nest(Reader *r);

static inline bool at_keyword(const Reader *r, Keyword keyword)
{
    return r->token.word->keyword == keyword;
}

static inline bool token_is(const Token *token, const char *text)
{
    return token->length == strlen(text) && !memcmp(token->text, text, token->length);
}

static inline bool accept(Reader *r, TokenKind kind)
{
    if (r->token.kind != kind)
        return false;
    lex(r);
    return true;
}

static inline void expect(Reader *r, TokenKind punctuation)
{
    if (!accept(r, punctuation))
        read_expected_punctuation(r, punctuation);
}

/* A short cut through the end of most lines: a comma, exactly `text`, and a number. */
static inline bool accept_suffix(Reader *r, const char *text, uint64_t *number)
{
    return r->token.kind == ',' && !memcmp(r->next.at, text, strlen(text)) &&
           lex_past_number(r, strlen(text), number);
}

static inline bool accept_keyword(Reader *r, Keyword keyword)
{
    return at_keyword(r, keyword) && accept(r, TOKEN_WORD);
}

/* read_outline.c */
void read_outline(Reader *r);
/* The entity that the current token names. */
Entity *find_entity(Reader *r, EntityKind kind);

/* read_type.c */
Type read_type(Reader *r);
/* A type that a value can have. */
Type read_value_type(Reader *r);
/* A type that memory can hold. */
Type read_sized_type(Reader *r);
Type resolve_named_type(Reader *r, Entity *entity);
void require_value_type(Reader *r, Type t, Position position);
void require_sized_type(Reader *r, Type t, Position position);
/* Both take an optional `addrspace(N)`. The second gives its pointer, or refuses the space. */
uint64_t read_address_space(Reader *r);
Type read_pointer_space(Reader *r);
const char *type_for_message(Reader *r, Type t);

/* read_attrs.c */
void read_result_attrs(Reader *r, Attrs *attrs);
void read_parameter_attrs(Reader *r, Attrs *attrs);
/* `align` receives a function's own alignment, which may stand among its attributes. */
void read_function_attrs(Reader *r, Attrs *attrs, uint64_t *align);
const char *read_convention(Reader *r);

/* read_metadata.c */
void skip_metadata(Reader *r);
/* The tuple that the token is or names, or NULL if that is debug information. */
const Metadata *read_node(Reader *r);
/* Moves to the first element of such a tuple, wherever it is. False if it is no tuple. */
bool enter_tuple(Reader *r);
void read_named_metadata(Reader *r, const Entity *entity);

/* read_attachment.c */
/* One `!kind !node`, attached to `v`, or dropped if that is NO_VALUE. */
void read_attachment(Reader *r, Value v);
/* See remembered_tag. */
AttrsId read_type_tag(Reader *r);
/* The same for a node that is an argument, and is kept as an attachment of that kind. */
void read_node_argument(Reader *r, AttrKind kind, Value v);
void read_symbol_attachment(Reader *r, AttrList *attrs);
void note_unmodelled(Reader *r, const char *what);

/* read_literal.c */
static inline bool at_literal(const Reader *r)
{
    TokenKind kind = r->token.kind;
    return kind == TOKEN_INTEGER || kind == TOKEN_FLOAT || kind == TOKEN_HEX ||
           at_keyword(r, KEYWORD_TRUE) || at_keyword(r, KEYWORD_FALSE) ||
           at_keyword(r, KEYWORD_NULL);
}

WideInt read_literal(Reader *r, Type t);

/* read_value.c */
Value read_value(Reader *r, Type t);
Value read_typed_value(Reader *r);
/* The brackets around the members of a constant of type `t`. */
void read_members_open(Reader *r, Type t);
void read_members_close(Reader *r, Type t);
void require_member_type(Reader *r, Type member);
void require_bytes_type(Reader *r, Type t);
uint32_t block_address_number(Reader *r, SymbolId function, const Token *label);

/* read_data.c */
Data *read_data(Reader *r, Type t);

/* read_locals.c */
void body_start(Reader *r, SymbolId symbol, size_t source_bytes);
/* The index in `locals` of the value that the current token names. */
uint32_t read_local(Reader *r, Type t);
Block use_block_name(Reader *r, const Token *name);
Block read_block(Reader *r);
/* `name` is NULL for one that takes the next number. */
void define_value(Reader *r, const Token *name, Value v);
Block define_block(Reader *r, const Token *name);
void body_finish(Reader *r);

/* read_inst.c */
void read_blocks(Reader *r);
Flags read_flags(Reader *r, Op op);
/* An instruction, or with `in_constant` the same operation as a constant expression. */
Value read_operation(Reader *r, bool in_constant);
/* What a `, align N` says if one follows, or else `otherwise`. */
uint64_t read_optional_align(Reader *r, uint64_t otherwise);

/* read_atomic.c: what follows the words that name `op`. */
Value read_atomic(Reader *r, Op op);

Block read_label(Reader *r);

/* read_exceptions.c */
/* Returns the call. */
Value read_invoke(Reader *r);
Value read_landing_pad(Reader *r);
SymbolId read_personality(Reader *r);

/* read_usual.c */
/* Reads as many instructions as take the short cut, perhaps none. True if one ends the block. */
bool read_usual_lines(Reader *r);

/* read_call.c */
/* NO_VALUE for a call that is dropped. */
Value read_call(Reader *r, Flags tail);
/* True for a name whose calls become operations or are dropped. */
bool is_known_intrinsic(const Reader *r, const char *name, size_t length);
bool is_dropped_intrinsic(const char *name, size_t length);

/* read_target.c */
/* The callee that stands for it: see assembly.h. */
Value read_assembly(Reader *r);
bool is_expanded_intrinsic(const Token *name);
/* Builds what it stands for. NO_VALUE if it does not suit these types or constants. */
Value expand_intrinsic(Reader *r, const Token *name, Type result, const Value *arguments,
                       uint32_t count);

/* read_symbol.c */
void read_function(Reader *r, const Entity *entity);
void read_variable(Reader *r, const Entity *entity);

/* read_refused.c */
void require_nested_brackets(Reader *r, const Entity *entity);
/* Of the token after something that was left out. */
void require_free_standing_token(Reader *r);
/* Of a token in an attribute group, inside `depth` parentheses. */
void require_attribute_token(Reader *r, TokenKind previous, int depth);

/* read_verbatim.c */
const char *copy_verbatim(Reader *r, const Entity *entity);

#endif
