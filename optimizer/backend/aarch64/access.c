/* Encodes loads and stores. An offset that does not fit goes through x16.
 *
 * Two merges look back at the word just written, and so catch spills and saved registers too:
 * neighbouring accesses become a pair, and an addition to the base becomes a post-index. */
#include "optimizer/backend/aarch64/aarch64.h"

#include <string.h>

#define ACCESS_FORM_MASK UINT32_C(0x3b000000)
#define ACCESS_KIND_MASK UINT32_C(0xc4c00000)
#define UNSCALED_FORM_MASK UINT32_C(0x3b200c00)
#define ADD_IMMEDIATE_MASK UINT32_C(0xbfc00000)

/* A load or store at a base and an offset. */
typedef struct Access {
    Encoding kind; /* its direction, class of register and size */
    uint32_t r;
    A64Address at;
} Access;

static Encoding access_kind(Encoding direction, Register r, uint32_t size)
{
    return direction | (register_is_vector(r) ? A64_VECTOR_ACCESS : 0) | a64_access_size(size);
}

static int64_t size_of(Encoding kind)
{
    Encoding whole_vector = A64_VECTOR_ACCESS | a64_access_size(16);
    return (kind & whole_vector) == whole_vector ? 16 : 1 << (kind >> 30);
}

static bool loads(Encoding kind)
{
    return kind & (kind & A64_VECTOR_ACCESS ? A64_LOAD : A64_LOAD_SIGNED_32);
}

static bool overwrites_base(Access access)
{
    return loads(access.kind) && !(access.kind & A64_VECTOR_ACCESS) && access.r == access.at.base;
}

/* The block's last word, if it is a plain access. One through x16 may carry a relocation. */
static bool previous_access(const Emitter *e, Access *access)
{
    Encoding word;
    if (e->code.count == e->block_start)
        return false;
    memcpy(&word, e->code.items + e->code.count - sizeof word, sizeof word);
    *access = (Access){word & ACCESS_KIND_MASK, word % 32, {word >> 5 & 31}};
    if ((word & ACCESS_FORM_MASK) == A64_STORE_SCALED)
        access->at.offset = (word >> 10 & 0xfff) * size_of(access->kind);
    else if ((word & UNSCALED_FORM_MASK) == A64_STORE_UNSCALED)
        access->at.offset = sign_extend(word >> 12, 9);
    else
        return false;
    return access->at.base != A64_SCRATCH && access->kind != (A64_PREFETCH & ACCESS_KIND_MASK);
}

static void replace_previous(Emitter *e, Encoding word)
{
    memcpy(e->code.items + e->code.count - sizeof word, &word, sizeof word);
}

Encoding a64_pair(Encoding form, Register first, Register second, uint32_t size, A64Address at)
{
    bool vector = register_is_vector(first);
    Encoding size_field = (vector ? floor_log2(size / 4) : size / 8 * 2) << 30;
    return form | (vector ? A64_VECTOR_ACCESS : 0) | size_field |
           (Encoding)(at.offset / size & 0x7f) << 15 | a64_a(second) | a64_n(at.base) |
           a64_d(first);
}

static bool merge_into_pair(Emitter *e, Access second)
{
    Access first;
    int64_t size = size_of(second.kind);
    bool vector = second.kind & A64_VECTOR_ACCESS;
    if (size < 4 || (!vector && (second.kind & A64_LOAD_SIGNED_64)) ||
        !previous_access(e, &first) || first.kind != second.kind ||
        first.at.base != second.at.base || overwrites_base(first) ||
        (loads(first.kind) && first.r == second.r) ||
        llabs(first.at.offset - second.at.offset) != size)
        return false;
    Access low = first.at.offset < second.at.offset ? first : second;
    Access high = first.at.offset < second.at.offset ? second : first;
    if (low.at.offset % size != 0 || low.at.offset < -64 * size || low.at.offset >= 64 * size)
        return false;
    Register r = (Register)(low.r + (vector ? FIRST_VECTOR_REGISTER : 0));
    replace_previous(
        e, a64_pair(A64_PAIR | (low.kind & A64_LOAD), r, (Register)high.r, (uint32_t)size, low.at));
    return true;
}

bool a64_fold_advance(Emitter *e, Encoding word)
{
    Access access;
    uint32_t base = word % 32;
    int64_t amount = (word & A64_SUBTRACT ? -1 : 1) * (int64_t)(word >> 10 & 0xfff);
    if ((word & ADD_IMMEDIATE_MASK) != (A64_ADD_IMMEDIATE | A64_WIDE) || (word >> 5 & 31) != base ||
        !a64_fits_unscaled(amount) || !previous_access(e, &access) || access.at.base != base ||
        (access.at.offset != 0 && access.at.offset != amount) ||
        (access.r == base && !(access.kind & A64_VECTOR_ACCESS)))
        return false;
    Encoding form = access.at.offset == 0 ? A64_STORE_AFTER : A64_STORE_BEFORE;
    replace_previous(e, form | access.kind | a64_unscaled(amount) | a64_n(base) | a64_d(access.r));
    return true;
}

void a64_put_access(Emitter *e, Encoding direction, Register r, uint32_t size, A64Address at)
{
    Encoding kind = access_kind(direction, r, size);
    if (!a64_fits_scaled(at.offset, size) && !a64_fits_unscaled(at.offset)) {
        int64_t rest = at.offset % size == 0 && at.offset > 0 ? at.offset % 0x1000 : 0;
        a64_put_add(e, A64_SCRATCH, at.base, at.offset - rest);
        at = (A64Address){A64_SCRATCH, rest};
    }
    if (merge_into_pair(e, (Access){kind, r % 32u, at}))
        return;
    Encoding form = a64_fits_scaled(at.offset, size)
                        ? A64_STORE_SCALED | (Encoding)(at.offset / size) << 10
                        : A64_STORE_UNSCALED | a64_unscaled(at.offset);
    a64_put(e, form | kind | a64_n(at.base) | a64_d(r));
}

void a64_put_symbol_access(Emitter *e, Encoding direction, Register r, uint32_t size,
                           ObjectSymbolId id, int64_t addend)
{
    a64_put_page(e, A64_SCRATCH, RELOCATE_A64_PAGE, id, addend);
    emit_relocation(e, RELOCATE_A64_ACCESS_LOW1 + floor_log2(size), id, addend);
    a64_put_access(e, direction, r, size, (A64Address){A64_SCRATCH});
}

void a64_put_indexed(Emitter *e, Encoding direction, Register r, uint32_t size, uint32_t base,
                     Encoding index)
{
    a64_put(e,
            A64_STORE_INDEXED | access_kind(direction, r, size) | index | a64_n(base) | a64_d(r));
}

static void put_access_of(Emitter *e, const MirInst *inst)
{
    static const A64Extension extensions[] = {
        [INDEX_64] = A64_UXTX, [INDEX_UNSIGNED_32] = A64_UXTW, [INDEX_SIGNED_32] = A64_SXTW};
    const MirOperand *next = mir_operands(e->mir, inst);
    Register r = inst->opcode == A64_MIR_STORE_ZERO ? A64_ZR : next++->reg;
    Encoding direction = inst->opcode != MIR_LOAD ? 0 : inst->variant ? inst->variant : A64_LOAD;
    if (inst->flags & MIR_INDEXED) {
        Encoding index = a64_m(next[1].reg) | a64_extended(extensions[inst->condition], 0);
        a64_put_indexed(e, direction, r, inst->size, next->reg,
                        index | (inst->shift ? A64_SCALE_INDEX : 0));
    } else if (inst->base == BASE_REGISTER) {
        a64_put_access(e, direction, r, inst->size, (A64Address){next->reg, inst->offset});
    } else if (inst->base != BASE_SYMBOL) {
        a64_put_access(e, direction, r, inst->size, a64_stack_location(e, inst));
    } else if (e->object->symbols.items[inst->id].align >= inst->size &&
               inst->offset % inst->size == 0) {
        a64_put_symbol_access(e, direction, r, inst->size, inst->id, inst->offset);
    } else {
        MirConstant address = {CONSTANT_SYMBOL, 8, inst->id, {(uint64_t)(int64_t)inst->offset}};
        a64_emit_constant(e, A64_SCRATCH, &address, true);
        a64_put_access(e, direction, r, inst->size, (A64Address){A64_SCRATCH});
    }
}

/* Nothing merges across `block_start`. */
void a64_emit_access(Emitter *e, const MirInst *inst)
{
    if (inst->flags & MIR_VOLATILE)
        e->block_start = e->code.count;
    put_access_of(e, inst);
    if (inst->flags & MIR_VOLATILE)
        e->block_start = e->code.count;
}

void a64_emit_spill(Emitter *e, uint32_t offset, Register from, uint32_t size)
{
    a64_put_access(e, 0, from, size, a64_frame_location(e, offset));
}

void a64_emit_reload(Emitter *e, Register to, uint32_t offset, uint32_t size)
{
    a64_put_access(e, A64_LOAD, to, size, a64_frame_location(e, offset));
}
