/* Cuts that leave the module alone, and simplify its input or the way that it is compiled. */
#include "fuzz/reduce/edit.h"

#include <string.h>

void cut_configuration(Edit *e)
{
    Configuration *configuration = &e->failure->configuration;
    RunInput *witness = &e->failure->witness;
    if (configuration->backend_level && edit_picks(e))
        configuration->backend_level = 0;
    if (configuration->level > 1 && edit_picks(e))
        configuration->level = 1;
    if (configuration->level && edit_picks(e))
        configuration->level = 0;
    if (configuration->pass_stress && edit_picks(e))
        configuration->pass_stress = 0;
    if (configuration->backend_stress && edit_picks(e))
        configuration->backend_stress = 0;
    if (witness->seed && edit_picks(e))
        witness->seed = 0;
    if (witness->layout && edit_picks(e))
        witness->layout = 0;
    if (witness->leaving_event && edit_picks(e))
        witness->leaving_event = 0;
    if (witness->unwinding_calls && edit_picks(e))
        witness->unwinding_calls &= witness->unwinding_calls - 1;
    if (witness->calls_use_memory && edit_picks(e))
        witness->calls_use_memory = false;
}

static bool has_contents(const InputObject *object)
{
    for (uint64_t i = 0; object->bytes && i < object->size; i++)
        if (object->bytes[i])
            return true;
    return object->pointer_count || object->undef;
}

static void shrink_object(Edit *e, InputObject *object)
{
    for (uint64_t size = object->size / 2; size && !object->global && !object->pointer_count;
         size /= 2)
        if (edit_picks(e))
            object->size = size;
    if (has_contents(object) && edit_picks(e)) {
        if (object->bytes)
            memset(object->bytes, 0, object->size);
        object->pointer_count = 0;
        object->undef = NULL;
    }
}

void cut_witness_objects(Edit *e)
{
    RunInput *witness = &e->failure->witness;
    for (uint32_t i = witness->objects.count; i-- > 0;) {
        if (!e->variant && edit_picks(e))
            witness_remove_object(witness, i);
        else if (e->variant)
            shrink_object(e, &witness->objects.items[i]);
    }
}

void cut_witness_arguments(Edit *e)
{
    const RunInput *witness = &e->failure->witness;
    for (uint32_t i = 0; i < witness->arguments.count; i++) {
        Datum argument = witness->arguments.items[i];
        for (Scalar *x = argument.scalars; argument.count--; x++) {
            WideInt bits = x->bits;
            bool simpler = x->poison ? !e->variant
                                     : (!type_is_pointer(x->type) || !e->variant) &&
                                           simpler_bits(x->type, e->variant, &bits);
            if (simpler && edit_picks(e))
                *x = (Scalar){x->type, .object = x->object, .bits = bits};
        }
    }
}
