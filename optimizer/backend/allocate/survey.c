/* What the allocator learns about the whole function before it starts: which values cross calls,
 * which register each would like, and how many registers each loop needs for itself. */
#include "optimizer/backend/allocate/allocator.h"

/* A block that runs less often than this, against its loop's header, does not shape the loop. */
#define FREQUENT_SHARE 0.2f

static void find_fixed_sites(Allocator *a)
{
    const MirFunc *mir = a->mir;
    for (uint32_t i = 0; i < mir->insts.count; i++) {
        const MirInst *inst = &mir->insts.items[i];
        const MirOperand *operands = mir_operands(mir, inst);
        RegisterSet registers = 0;
        for (uint32_t k = 0; k < inst->operand_count; k++)
            if (operands[k].fixed != NO_REGISTER)
                registers |= REGISTER_BIT(operands[k].fixed);
        if (registers || inst->opcode == MIR_CALL)
            ARENA_PUSH(a->arena, &a->fixed_sites, (FixedSite){i, registers});
    }
    ARENA_PUSH(a->arena, &a->fixed_sites, (FixedSite){UINT32_MAX, 0});
}

static void count_calls_crossed(Allocator *a)
{
    const MirFunc *mir = a->mir;
    double *calls_before = ARENA_ARRAY(a->arena, double, mir->insts.count + 1);
    for (uint32_t i = 0; i < mir->insts.count; i++) {
        bool calls = mir->insts.items[i].opcode == MIR_CALL;
        calls_before[i + 1] =
            calls_before[i] + (calls ? mir->blocks.items[a->live.block_of[i]].frequency : 0);
    }
    for (Vreg v = 1; v < mir->vregs.count; v++) {
        double crossed = 0;
        EACH_INDEX (r, a->live.of[v].ranges) {
            Span range = a->live.ranges.items[r];
            crossed += calls_before[range.end / 2] - calls_before[(range.start + 1) / 2];
        }
        a->vregs[v].calls_crossed = (float)crossed;
        if (crossed > 0 && worthwhile_shelter(a, v))
            a->vregs[a->vregs[v].web].web_crosses_calls = true;
    }
}

/* Backward, so that a wish travels up a chain of instructions that reuse their operand. */
static void spread_hints(Allocator *a)
{
    const MirFunc *mir = a->mir;
    VregState *vregs = a->vregs;
    for (Vreg v = 1; v < mir->vregs.count; v++) {
        bool alone = vregs[v].web == v && vregs[v].leader;
        vregs[v].leader = vregs[alone ? vregs[v].leader : v].web;
    }
    for (uint32_t i = mir->insts.count; i-- > 0;) {
        const MirInst *inst = &mir->insts.items[i];
        const MirOperand *operands = mir_operands(mir, inst);
        for (uint32_t k = 0; k < inst->operand_count; k++) {
            Vreg v = operands[k].vreg;
            if (operand_is_use(&operands[k])) {
                if (operands[k].fixed != NO_REGISTER && !vreg_is_constant(mir, v))
                    vregs[vregs[v].leader].web_fixed = operands[k].fixed;
            } else if (operands[k].role == ROLE_DEF_TIED || operands[k].role == ROLE_DEF_NEAR) {
                Vreg source = operands[k + 1].vreg;
                if (!vreg_is_constant(mir, source) && !vregs[vregs[source].web].web_range &&
                    liveness_end(&a->live, source) == def_point(i))
                    vregs[source].leader = vregs[v].leader;
            }
        }
    }
}

typedef struct Pressure {
    int32_t live[CLASS_COUNT];
} Pressure;

static Pressure *pressure_at_each_point(const Allocator *a)
{
    uint32_t points = use_point(a->mir->insts.count);
    Pressure *pressure = ARENA_ARRAY(a->arena, Pressure, points + 1);
    for (Vreg v = 1; v < a->mir->vregs.count; v++) {
        EACH_INDEX (r, a->live.of[v].ranges) {
            pressure[a->live.ranges.items[r].start].live[vreg_class(a, v)]++;
            pressure[a->live.ranges.items[r].end].live[vreg_class(a, v)]--;
        }
    }
    for (uint32_t point = 1; point < points; point++)
        for (uint32_t c = 0; c < CLASS_COUNT; c++)
            pressure[point].live[c] += pressure[point - 1].live[c];
    return pressure;
}

static void raise_to(int32_t most[CLASS_COUNT], const int32_t counts[CLASS_COUNT])
{
    for (uint32_t c = 0; c < CLASS_COUNT; c++)
        most[c] = MAX(most[c], counts[c]);
}

static bool is_frequent_in(const MirFunc *mir, uint32_t block, uint32_t loop)
{
    float header = mir->blocks.items[mir->loops.items[loop].blocks.start].frequency;
    return mir->blocks.items[block].frequency >= FREQUENT_SHARE * header;
}

static void add_site_demand(Allocator *a, const Pressure *pressure, FixedSite site)
{
    const MirInst *inst = &a->mir->insts.items[site.inst];
    uint32_t b = a->live.block_of[site.inst], loop = a->mir->blocks.items[b].loop;
    LoopDemand *demand = &a->demands[loop];
    if (inst->opcode != MIR_CALL) {
        demand->fixed |= is_frequent_in(a->mir, b, loop) ? site.registers : 0;
        return;
    }
    demand->calls += a->mir->blocks.items[b].frequency;
    Pressure across = pressure[def_point(site.inst)];
    const MirOperand *operands = mir_operands(a->mir, inst);
    for (uint32_t k = 0; k < inst->operand_count; k++)
        across.live[vreg_class(a, operands[k].vreg)] -= !operand_is_use(&operands[k]);
    if (is_frequent_in(a->mir, b, loop))
        raise_to(demand->across_calls, across.live);
}

/* Passes a loop's demand to its parent, then leaves out the values that come from outside. */
static void finish_demand(Allocator *a, const Pressure *pressure, uint32_t loop)
{
    const MirFunc *mir = a->mir;
    const MirLoop *info = &mir->loops.items[loop];
    const MirBlock *header = &mir->blocks.items[info->blocks.start];
    LoopDemand *demand = &a->demands[loop], *outer = &a->demands[info->parent];
    outer->calls += demand->calls;
    if (is_frequent_in(mir, info->blocks.start, info->parent)) {
        raise_to(outer->registers, demand->registers);
        raise_to(outer->across_calls, demand->across_calls);
        outer->fixed |= demand->fixed;
    }
    Pressure through = pressure[use_point(header->insts.start)];
    EACH_INDEX (p, header->phis)
        through.live[vreg_class(a, mir->phis.items[p])]--;
    for (uint32_t c = 0; c < CLASS_COUNT; c++) {
        demand->registers[c] = MAX(demand->registers[c] - through.live[c], 0);
        demand->across_calls[c] = MAX(demand->across_calls[c] - through.live[c], 0);
    }
}

static void measure_loops(Allocator *a)
{
    const MirFunc *mir = a->mir;
    const Pressure *pressure = pressure_at_each_point(a);
    a->demands = ARENA_ARRAY(a->arena, LoopDemand, mir->loops.count);
    a->loop_weights = ARENA_ARRAY(a->arena, float, mir->vregs.count);
    for (uint32_t b = 0; b < mir->blocks.count; b++) {
        const MirBlock *block = &mir->blocks.items[b];
        if (!block->loop || !is_frequent_in(mir, b, block->loop))
            continue;
        for (uint32_t p = use_point(block->insts.start); p < use_point(block->insts.end); p++)
            raise_to(a->demands[block->loop].registers, pressure[p].live);
    }
    for (uint32_t i = 0; i + 1 < a->fixed_sites.count; i++)
        add_site_demand(a, pressure, a->fixed_sites.items[i]);
    for (uint32_t loop = mir->loops.count; loop-- > 1;)
        finish_demand(a, pressure, loop);
}

void survey_function(Allocator *a)
{
    find_fixed_sites(a);
    if (a->mir->has_calls)
        count_calls_crossed(a);
    spread_hints(a);
    if (a->mir->loops.count > 1)
        measure_loops(a);
}
