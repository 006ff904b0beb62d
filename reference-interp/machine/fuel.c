/* What happens when the fuel runs out. The run goes on for a few more blocks, and if it comes back
 * to the very same state it is known never to end (Brent's cycle finding). */
#include "reference-interp/machine/machine.h"

#include <string.h>

enum { PROBED_BLOCKS = 512, MOST_PROBED_CELLS = 4096 };

static bool report_divergence(Interp *interp)
{
    /* Unlike willreturn, mustprogress says nothing about callees. */
    AttrBits bits = top_frame(interp)->bits & ATTR_MUSTPROGRESS;
    for (uint32_t i = 0; i < interp->frames.count; i++)
        bits |= interp->frames.items[i].bits & ATTR_WILLRETURN;
    /* Which loop the flag is on is not known here, so only a source gets the benefit of it. */
    bool flagged = top_frame(interp)->code->must_progress && interp->plan->stance != STANCE_TARGET;
    if (bits || flagged)
        return machine_undefined(interp, "an endless loop under mustprogress or willreturn");
    return machine_stop(interp, END_DIVERGED, "an endless loop");
}

bool fuel_probe(Interp *interp, const Step *step)
{
    Probe *probe = &interp->probe;
    Frame *frame = top_frame(interp);
    uint32_t count = frame->code->cell_count;
    frame->step = step;
    if (!probe->blocks)
        interp->watchers++; /* so that every store counts as a change */
    if (++probe->blocks > PROBED_BLOCKS || count > MOST_PROBED_CELLS)
        return machine_stop(interp, END_LIMIT, "out of fuel");
    uint64_t changes = interp->changes + interp->choices.count;
    bool frame_is_live = probe->blocks > 1 && probe->depth <= interp->frames.count &&
                         interp->frames.items[probe->depth - 1].serial == probe->serial;
    if (frame_is_live && step == probe->step && interp->frames.count == probe->depth &&
        changes == probe->changes &&
        !memcmp(interp->cells, probe->cells.items, count * sizeof(Cell)))
        return report_divergence(interp);
    if (!frame_is_live || is_power_of_two(probe->blocks)) {
        probe->serial = frame->serial;
        probe->step = step;
        probe->depth = interp->frames.count;
        probe->changes = changes;
        VEC_RESERVE(&probe->cells, count);
        memcpy(probe->cells.items, interp->cells, count * sizeof(Cell));
    }
    return true;
}
