/* What the IR asks of code generation, in attributes and module flags. Each request is honoured or
 * refused by name: a row of attrs.def whose class is CODE or ABI is refused until it is taught
 * here, and so is a name that the table lacks. */
#ifndef ASSAY_BACKEND_REQUESTS_H
#define ASSAY_BACKEND_REQUESTS_H

#include "optimizer/backend/backend.h"
#include "optimizer/ir/func.h"

/* Which functions get a frame record, or sign their return address. */
typedef enum Coverage { COVER_NONE, COVER_NON_LEAF, COVER_ALL } Coverage;

typedef enum Protector { PROTECT_NONE, PROTECT_BUFFERS, PROTECT_STRONG, PROTECT_ALL } Protector;

typedef struct Requests {
    CpuFeatures features;
    uint32_t vector_argument_bits; /* of the widest register for arguments, if above 128 */
    uint32_t reserved;             /* a bit for each integer register that must be left alone */
    uint32_t entry_align;          /* if not 0, the caller may not have aligned the stack */
    Coverage frame_records;
    Coverage return_signing;
    Protector protector;
    uint32_t least_buffer; /* in bytes, for PROTECT_BUFFERS */
    bool global_guard;     /* the protector's value is in __stack_chk_guard, not in the thread */
    bool landing_pads;     /* each target of an indirect branch is marked as one */
    bool unchecked_entry;  /* but not the function's start */
    bool no_jump_tables;
    bool no_tail_calls;
    bool no_plt;          /* another module's function is called through its slot */
    bool no_shared_tails; /* a call or trap is nomerge */
    bool is_executable;   /* the object will not be part of a shared library */
    bool is_library;      /* it may be */
} Requests;

/* Fills in what holds for every function, and the object's properties. */
bool requests_of_module(Requests *requests, const Module *m, const BackendOptions *options,
                        Object *object, Diagnostic *error);
/* Adds those of one function to a copy of the module's, and checks its calls. */
bool requests_of_function(Requests *requests, const Func *f, const BackendOptions *options,
                          Diagnostic *error);

/* protector.c: gives a legal function the stack protector that is asked for. Returns the alloca
 * that holds the guard, or NO_VALUE if the function needs none. */
Value protect_stack(Func *f, const Requests *requests);
/* The size of the longest array in an alloca, or 0; UINT64_MAX if it has no fixed size. */
uint64_t alloca_array_size(const Func *f, Value v, bool bytes_only);

#endif
