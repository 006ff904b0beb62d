/* The words that a C driver passes and checks. Only c_driver.c uses them. */
#ifndef ASSAY_COMPILERS_C_DRIVER_FRAMES_H
#define ASSAY_COMPILERS_C_DRIVER_FRAMES_H

#include "fuzz/compilers/c_driver.h"
#include "fuzz/engines/passing.h"

#include <inttypes.h>

enum { WORD = 8 };

#define HEX "0x%" PRIx64 "u"

typedef struct Driver {
    Text *out;
    const DriverCase *shown;
    const Module *m;
    const Abi *abi;
    Arena arena;
} Driver;

/* The registers and stack words of a call. */
typedef struct Frame {
    Registers registers;
    uint64_t *stack;
    /* In C, for each word that is a pointer to one of the input's objects. */
    const char *register_pointers[MAX_REGISTERS];
    const char **stack_pointers;
} Frame;

/* One word of a Frame. A vector register has two. */
typedef struct Location {
    AbiHome home;
    uint32_t number;
    uint32_t half;
} Location;

Frame driver_frame_new(Driver *d, uint64_t stack_bytes, uint64_t fill);
uint64_t driver_frame_word(const Frame *frame, Location at);
const char *driver_frame_value(Driver *d, Frame *frame, Location at);
const char *driver_location_name(Driver *d, Location at);
bool driver_is_visible(const Driver *d, const char *global);
const char *driver_object_address(Driver *d, uint32_t object, uint64_t offset);
void driver_frame_give(Driver *d, Frame *frame, const AbiPart *part, const Scalar *scalars,
                       const ObjectList *objects);
Scalar *driver_masks_of(Driver *d, Datum expected, Datum actual);
void driver_add_checks(Driver *d, const char *what, const char *prefix, AbiPart part,
                       const Scalar *values, const Scalar *masks);

#endif
