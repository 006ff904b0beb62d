/* The allocation checker accepts one allocation that is written out by hand, and rejects each way
 * of spoiling it. */
#include "tests/unit/backend/machine.h"

#include "optimizer/backend/x86_64/x86.h"

typedef struct Example {
    Arena arena;
    MirFunc mir;
    Allocation allocation;
    Target target;
} Example;

/* The instructions of the example. */
enum { DEFINE, ENTER, ADD, CALL, BRANCH, FINISH };
/* Its moves inside blocks, and on edges. */
enum { SPILL_WIDE, SPILL_KEPT, BUILD_CONSTANT, RELOAD_WIDE };
enum { SWAP_ASIDE, SWAP_FIRST, SWAP_SECOND };

static MirOperand in(Register r, Role role, Vreg v)
{
    return (MirOperand){v, (uint8_t)role, NO_REGISTER, r};
}

static void add_move(Example *e, MoveList *list, Move move)
{
    ARENA_PUSH(&e->arena, list, move);
}

/* A loop that calls and swaps two phis, while an integer and a vector wait in slots. */
static void build_function(Example *e, Vreg *constant, Vreg *kept)
{
    MirFunc *mir = &e->mir;
    Vreg a = new_vreg(mir, VREG_INTEGER), b = new_vreg(mir, VREG_INTEGER);
    Vreg p = new_vreg(mir, VREG_INTEGER), q = new_vreg(mir, VREG_INTEGER);
    Vreg sum = new_vreg(mir, VREG_INTEGER), temp = new_vreg(mir, VREG_INTEGER);
    Vreg wide = new_vreg(mir, VREG_VECTOR);
    *kept = new_vreg(mir, VREG_INTEGER);
    *constant = new_constant(mir, VREG_INTEGER);
    start_block(mir);
    add_inst(mir, MIR_ENTRY,
             OPERANDS(in(RBX, ROLE_DEF, a), in(RBP, ROLE_DEF, b), in(XMM1, ROLE_DEF, wide),
                      in(RAX, ROLE_DEF, *kept)));
    add_inst(mir, MIR_JUMP, NULL, 0);
    add_edge(mir, 1, 1);
    add_argument(mir, a);
    add_argument(mir, b);
    start_block(mir);
    add_phi(mir, p);
    add_phi(mir, q);
    add_inst(mir, OPAQUE,
             OPERANDS(in(RBX, ROLE_DEF_TIED, sum), in(RBX, ROLE_USE, p), in(RBP, ROLE_USE, q),
                      in(RCX, ROLE_DEF_EARLY, temp)));
    add_inst(mir, MIR_CALL, OPERANDS((MirOperand){*constant, ROLE_USE, RDI, RDI}));
    add_inst(mir, OPAQUE, NULL, 0);
    add_edge(mir, 1, 0.5f);
    add_argument(mir, q);
    add_argument(mir, sum);
    add_edge(mir, 2, 0.5f);
    start_block(mir);
    add_inst(mir, MIR_RETURN,
             OPERANDS(in(XMM0, ROLE_USE, wide), in(IN_MEMORY, ROLE_USE_ANY, *kept)));
    mir_analyze_flow(mir);
}

static void build_example(Example *e)
{
    *e = (Example){.target = target_x86_64};
    e->mir = new_machine_function(&e->arena);
    Vreg constant, kept;
    build_function(e, &constant, &kept);
    Allocation *a = &e->allocation;
    add_move(e, &a->moves, (Move){FIRST_SLOT, XMM1, .inst = ENTER, .size = 16});
    add_move(e, &a->moves, (Move){FIRST_SLOT + 2, RAX, .inst = ENTER, .size = 8});
    add_move(e, &a->moves, (Move){RDI, CONSTANT_LOCATION, constant, CALL, .size = 8});
    add_move(e, &a->moves, (Move){XMM0, FIRST_SLOT, .inst = FINISH, .size = 16});
    add_move(e, &a->edge_moves, (Move){RAX, RBX, .size = 8});
    add_move(e, &a->edge_moves, (Move){RBX, RBP, .size = 8});
    add_move(e, &a->edge_moves, (Move){RBP, RAX, .size = 8});
    a->block_moves = arena_copy(&e->arena, (Span[]){{0, 2}, {2, 3}, {3, 4}}, 3 * sizeof(Span));
    a->edge_spans = arena_copy(&e->arena, (Span[]){{0, 0}, {0, 3}, {3, 3}}, 3 * sizeof(Span));
    a->slots = ARENA_ARRAY(&e->arena, Location, e->mir.vregs.count);
    a->slots[kept] = FIRST_SLOT + 2;
    a->slot_count = 3;
    a->written = target_x86_64.allocatable;
}

static MirOperand *operand_at(Example *e, uint32_t inst, uint32_t index)
{
    return &mir_operands(&e->mir, &e->mir.insts.items[inst])[index];
}

/* Returns what the checker must then say, or NULL after the last fault. */
static const char *spoil(Example *e, int fault)
{
    const char *lost = "is not in the register that is read";
    Allocation *a = &e->allocation;
    Move *moves = a->moves.items, *swap = a->edge_moves.items;
    switch (fault) {
    case 0: operand_at(e, ADD, 2)->reg = RBX; return lost;
    case 1: operand_at(e, ADD, 0)->reg = R12; return "tied use";
    case 2: operand_at(e, ADD, 3)->reg = RBP; return "shares its register";
    case 3: operand_at(e, DEFINE, 1)->reg = RBX; return "shares its register";
    case 4: operand_at(e, CALL, 0)->reg = RSI; return "fixed register";
    case 5: operand_at(e, ADD, 3)->reg = RSP; return "may not have";
    case 6: operand_at(e, ADD, 3)->reg = XMM2; return "may not have";
    case 7: operand_at(e, FINISH, 0)->reg = IN_MEMORY; return "must be in a register";
    case 8: operand_at(e, FINISH, 0)->reg = XMM1; return lost; /* to the call */
    case 9: operand_at(e, FINISH, 1)->reg = RAX; return lost;
    case 10: a->edge_spans[1].end = 0; return lost; /* the phis keep their old values */
    case 11: swap[SWAP_SECOND].from = RBX; return lost;
    case 12: swap[SWAP_ASIDE].to = swap[SWAP_SECOND].from = FIRST_SLOT + 2; return "its slot";
    case 13: swap[SWAP_ASIDE].to = swap[SWAP_SECOND].from = FIRST_SLOT + 1; return lost;
    case 14: swap[SWAP_ASIDE].to = swap[SWAP_SECOND].from = XMM2; return "cannot be encoded";
    case 15: moves[SPILL_WIDE].size = 8; return lost;
    case 16: moves[RELOAD_WIDE].size = 8; return lost;
    case 17: a->block_moves[0].end = SPILL_KEPT; return "its slot";
    case 18: moves[BUILD_CONSTANT].to = RSI; return lost;
    case 19: moves[SPILL_KEPT].inst = DEFINE; return "out of order";
    case 20: a->slot_count = 2; return "cannot be encoded";
    case 21: a->written &= ~REGISTER_BIT(RBX); return "may not have";
    case 22: e->mir.moves_stack_pointer = true; return "may not have";
    case 23:
        e->target.convention.callee_saved |= e->target.convention.half_saved = REGISTER_BIT(XMM1);
        operand_at(e, FINISH, 0)->reg = XMM1;
        return lost;
    default: return NULL;
    }
}

TEST(the_correct_allocation_is_accepted)
{
    Example e;
    Diagnostic error;
    build_example(&e);
    assert_true(check_allocation(&e.mir, &e.target, &e.allocation, &error));
    arena_free(&e.arena);
}

TEST(every_fault_is_rejected)
{
    for (int fault = 0, more = true; more; fault++) {
        Example e;
        Diagnostic error = {0};
        build_example(&e);
        const char *expected = spoil(&e, fault);
        more = expected != NULL;
        if (more && (check_allocation(&e.mir, &e.target, &e.allocation, &error) ||
                     !strstr(error.message, expected)))
            fail_msg("fault %d: wanted \"%s\", got \"%s\"", fault, expected, error.message);
        arena_free(&e.arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_correct_allocation_is_accepted),
        cmocka_unit_test(every_fault_is_rejected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
