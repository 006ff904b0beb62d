#include "machine-code/lift/lifter.h"

bool lift_aarch64(Lifter *l, const cs_insn *instruction)
{
    (void)l;
    (void)instruction;
    return false;
}
