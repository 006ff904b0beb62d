/* tracevm: a small dynamically typed language that embeds assay as its tracing JIT.
 *
 * A script is a flat list of statements, each with an expression tree. Expressions have no effect
 * that can be seen, so a trace may give up anywhere in a statement and have it run again. */
#ifndef TRACEVM_H
#define TRACEVM_H

#include <assay/trace.h>
#include <stdio.h>

typedef AssayDynamic Dynamic;

/* These follow assay's own operations. The first group is what `operate` does. */
enum {
    DO_LENGTH = ASSAY_TRACE_HOST,
    DO_GET,
    DO_SET,
    DO_NEW_ARRAY,
    DO_APPEND,
    DO_PRINT,

    DO_CONSTANT,
    DO_VARIABLE,
    DO_AND_THEN,
    DO_OR_ELSE,
};

typedef struct Expression {
    uint32_t operation;
    uint32_t count;
    struct Expression *operands[ASSAY_MAX_OPERANDS];
    Dynamic constant;
    uint32_t slot;
    uint32_t height;
    AssayTypes seen; /* in all recordings so far */
} Expression;

typedef enum Action { EVALUATE, ASSIGN, JUMP, JUMP_UNLESS, LOOP_BACK } Action;

typedef struct Statement {
    Action action;
    Expression *expression;
    uint32_t target; /* a slot or a statement */
    /* Of LOOP_BACK. */
    uint64_t iterations; /* that were interpreted */
    uint64_t next_recording;
    AssayCode *code;
    AssayTraceFunction trace;
} Statement;

typedef struct Vm {
    Statement *statements;
    uint32_t statement_count;
    Dynamic *slots;
    uint32_t slot_count;
    FILE *output;
    uint64_t hot; /* iterations before a loop is first recorded; 0 turns the JIT off */
    FILE *dump;   /* gets each trace's optimized IR, or is NULL */
    void *platform;
} Vm;

/* parse.c. Prints the error and returns false. `source` ends in NUL. */
bool parse(Vm *vm, const char *path, const char *source);

/* values.c */
bool is_true(Dynamic value);
Dynamic boolean(bool truth);
/* Also the traces' slow call: `host` is the Vm. */
void operate(void *host, uint32_t operation, Dynamic *operands);

/* interpret.c */
Dynamic evaluate(Vm *vm, const Expression *expression);
/* Returns the statement that comes next. */
uint32_t execute(Vm *vm, uint32_t position);
void run(Vm *vm);

/* record.c. Runs an iteration of the loop that ends at `end`, and compiles what it did if it gets
 * there. Returns the statement that comes next. */
uint32_t record_loop(Vm *vm, uint32_t end);

/* platform.c: memory and machine code. */
void *platform_allocate(Vm *vm, size_t size); /* zeroed, and kept until platform_release */
void platform_compile(Vm *vm, Statement *loop, AssayModule *module);
uint32_t platform_enter(Vm *vm, const Statement *loop);
void platform_release(Vm *vm);

#endif
