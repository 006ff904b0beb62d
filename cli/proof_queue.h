/* Runs validations, several at a time, and hands over their records in the order in which they were
 * asked for. A record is a JSON line of docs/validation.md. Under "attached" it may also have texts
 * that are saved or shown, and never printed. */
#ifndef ASSAY_CLI_PROOF_QUEUE_H
#define ASSAY_CLI_PROOF_QUEUE_H

#include "fuzz/compilers/slice.h"
#include "host/cache.h"
#include "smt/validation/validate.h"

#include <jansson.h>

enum { MAX_JOBS = 512 };

/* Takes over the record. */
typedef struct RecordSink {
    void (*take)(void *user, json_t *record);
    void *user;
} RecordSink;

json_t *record_new(const char *name, ProofVerdict verdict, const char *detail);
ProofVerdict record_verdict(const json_t *record);
/* "" if it has none. */
const char *record_attachment(const json_t *record, const char *key);
/* Takes over `value`. */
void record_attach(json_t *record, const char *key, json_t *value);
/* Whether the optimizer left the function alone. */
bool record_is_unchanged(const json_t *record);

/* What every proof of a run has in common. */
typedef struct ProofBudget {
    ValidateOptions options;
    uint32_t jobs;
    const char *cache; /* the folder, or NULL */
    CacheKey identity; /* of this program, its solvers and `options` */
} ProofBudget;

/* Set the first two fields and zero the rest. */
typedef struct ProofQueue {
    ProofBudget budget;
    RecordSink sink;
    VEC(struct Proof) proofs;
    uint32_t delivered;
    uint32_t running;
    bool was_interrupted; /* some verdict might be better next time */
} ProofQueue;

typedef struct FunctionPair {
    const Func *source;
    const Func *target;
    Dialect dialect;
    bool knows_callers;
    CacheKey modules; /* of all the text that the two were read from; zero to bypass the cache */
    Slicer *slicer;   /* of their modules, or NULL */
    const MachineRunner *machine; /* in place of `target`: see machine_code.h */
    bool is_own_step;             /* see ValidateOptions */
    bool wants_modules;           /* likewise */
} FunctionPair;

/* The verdict joins `record`, which is taken over. Unless it is a proof, `evidence` may join it
 * too, as attachments; it may be NULL. The functions may change as soon as this returns. */
void proof_queue_add_pair(ProofQueue *queue, FunctionPair pair, json_t *record, json_t *evidence);
/* A verdict that needs no proof. */
void proof_queue_add_record(ProofQueue *queue, json_t *record);
/* Delivers everything. The queue then holds no memory, and can be used again. */
void proof_queue_drain(ProofQueue *queue);

#endif
