/* What a location is known to hold in a state of memory, from earlier loads and writes. */
#ifndef ASSAY_PASSES_MEMORY_CONTENTS_H
#define ASSAY_PASSES_MEMORY_CONTENTS_H

#include "optimizer/ir/builder.h"
#include "optimizer/passes/memory/memory_ssa.h"

typedef struct Contents {
    Func *f;
    const Dominators *dom;
    Alias *alias;
    MemorySsa *states;
    Arena *arena;
    IdMap newest;      /* from a location and a state to an index into `readings`, plus one */
    uint64_t *read_in; /* by MemoryVersion: a Bloom filter of the locations with a reading */
    VEC(struct Reading) readings;
} Contents;

/* A load that might be made. */
typedef struct Question {
    Location location;
    Type type;
    MemoryVersion state;
    Block block;
} Question;

typedef enum AnswerKind {
    ANSWER_NONE,
    ANSWER_READ,   /* `source` is what an earlier load gave */
    ANSWER_STORED, /* the bytes from `offset` on of the stored value `source` */
    ANSWER_FILLED, /* each byte is the i8 `source` */
    ANSWER_UNSET,  /* nothing has been written */
    ANSWER_COPIED, /* by the memcpy `source`, at `offset` within its range */
} AnswerKind;

typedef struct Answer {
    AnswerKind kind;
    Value source;
    uint64_t offset;
    MemoryVersion state; /* where the search ended */
} Answer;

void contents_init(Contents *contents, PassContext *context);
Question contents_question(Contents *contents, Value load, MemoryVersion state);
Answer contents_ask(Contents *contents, const Question *question);
/* From here on, `v` answers the question. Unless it is a load, it must be poison only where the
 * memory is. */
void contents_record(Contents *contents, const Question *question, Value v);

static inline bool answer_is_value(Answer answer)
{
    return answer.kind != ANSWER_NONE && answer.kind != ANSWER_COPIED;
}

/* Without noundef, a broken !range or !nonnull makes poison that another load would not. */
void load_drop_poisoning_attributes(Func *f, Value load);
/* Needs answer_is_value. `load` is the one that the value will stand for. */
Value answer_build(Builder *b, Answer answer, Value load);

#endif
