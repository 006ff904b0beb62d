/* setjmp and longjmp. A jump drops the frames above that of its setjmp, and completes that call
 * again. As in C, a local that is not volatile is indeterminate afterwards if it has changed in
 * between; only one whose address stays in its function can really be lost, so only such a one
 * becomes undef. */
#include "reference-interp/machine/machine.h"

#include <string.h>

static bool may_live_in_registers(const Func *f, Value pointer)
{
    EACH_USE (use, f, pointer) {
        Value user = use_user(f, use);
        Op op = value_op(f, user);
        bool accesses = op == OP_LOAD || (op == OP_STORE && operand(f, user, 1) != pointer);
        if (accesses       ? !inst_is_simple(f, user)
            : op == OP_GEP ? value_op(f, pointer) != OP_ALLOCA || !may_live_in_registers(f, user)
                           : op != OP_LIFETIME_START && op != OP_LIFETIME_END)
            return false;
    }
    return true;
}

/* The next such local after `*v` that the top frame had made by the time of its call, or NULL. */
static Object *next_register_local(const Interp *interp, Value *v)
{
    const Frame *frame = top_frame(interp);
    const Func *f = frame->code->f;
    *v = *v ? inst_at(f, *v)->next : block_at(f, ENTRY_BLOCK)->first;
    for (; *v && *v != frame->step->value; *v = inst_at(f, *v)->next) {
        if (value_op(f, *v) != OP_ALLOCA || !may_live_in_registers(f, *v))
            continue;
        Cell pointer = *value_cells(interp, *v);
        Object *object = object_at(interp, pointer_object(pointer));
        if (!object->freed && object->base == pointer.bits)
            return object;
    }
    return NULL;
}

static void save_locals(const Interp *interp, Text *saved)
{
    text_truncate(saved, 0);
    Value v = NO_VALUE;
    for (const Object *object; (object = next_register_local(interp, &v));)
        text_append(saved, object->contents.bytes, object->size);
}

static void forget_changed_locals(Interp *interp, const Text *saved)
{
    size_t at = 0;
    Value v = NO_VALUE;
    for (Object *object; (object = next_register_local(interp, &v)); at += object->size)
        for (uint64_t i = 0; i < object->size && at + i < saved->length; i++)
            if (object->contents.bytes[i] != (uint8_t)saved->bytes[at + i])
                object_write(object, i, &(uint8_t){0}, &(uint8_t){0xff}, 1);
}

static bool is_live(const Interp *interp, const JumpPoint *point)
{
    return point->depth <= interp->frames.count &&
           interp->frames.items[point->depth - 1].first_jump == point->frame;
}

static void drop_dead_points(Interp *interp)
{
    while (interp->jump_points.count && !is_live(interp, &VEC_LAST(&interp->jump_points)))
        text_free(&VEC_POP(&interp->jump_points).locals);
}

/* A loop that calls setjmp replaces its earlier point. */
static JumpPoint *point_for(Interp *interp, uint64_t buffer)
{
    const Frame *frame = top_frame(interp);
    JumpPoint *points = interp->jump_points.items;
    for (uint32_t i = interp->jump_points.count; i-- && points[i].frame == frame->first_jump;)
        if (points[i].step == frame->step && points[i].buffer.address == buffer)
            return &points[i];
    VEC_PUSH(&interp->jump_points,
             (JumpPoint){.frame = frame->first_jump, .depth = interp->frames.count, frame->step});
    return &VEC_LAST(&interp->jump_points);
}

void jump_save(Interp *interp, JumpBuffer buffer)
{
    drop_dead_points(interp);
    Frame *frame = top_frame(interp);
    if (!frame->first_jump)
        frame->first_jump = buffer.number;
    JumpPoint *point = point_for(interp, buffer.address);
    point->buffer = buffer;
    point->local_count = interp->memory.stack.residents.count;
    save_locals(interp, &point->locals);
}

bool jump_resume(Interp *interp, uint64_t number)
{
    drop_dead_points(interp);
    uint32_t i = interp->jump_points.count;
    while (i && interp->jump_points.items[i - 1].buffer.number != number)
        i--;
    if (!i)
        return false;
    const JumpPoint *point = &interp->jump_points.items[i - 1];
    while (interp->frames.count > point->depth)
        call_abandon(interp);
    stack_truncate(interp, point->local_count);
    top_frame(interp)->step = point->step;
    if (interp->plan->stance != STANCE_TARGET)
        forget_changed_locals(interp, &point->locals);
    return true;
}

void jumps_reset(Interp *interp)
{
    while (interp->jump_points.count)
        text_free(&VEC_POP(&interp->jump_points).locals);
}
