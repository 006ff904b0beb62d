/* The names inside a function, and what can be settled only at its end: forward references,
 * the operands of phis, and the order of blocks. */
#include "optimizer/ir/inst.h"
#include "optimizer/ir/text/reader.h"

/* For sizing arrays from the length of the text. */
enum { LEAST_BYTES_PER_NAME = 16, USUAL_BYTES_PER_INST = 28, MOST_INDEXED_NUMBERS = 1 << 20 };

enum { NEIGHBOURS = 16 };

void body_start(Reader *r, SymbolId symbol, size_t source_bytes)
{
    func_free(r->body.f);
    Func *f = func_new(r->module, symbol);
    VEC_RESERVE(&f->insts, source_bytes / USUAL_BYTES_PER_INST);
    VEC_RESERVE(&f->uses, source_bytes / USUAL_BYTES_PER_INST * 2);
    r->body =
        (Body){.f = f,
               .at = builder_at_end(f, ENTRY_BLOCK),
               .numbered_limit = MIN(source_bytes / LEAST_BYTES_PER_NAME, MOST_INDEXED_NUMBERS)};
    r->body.numbered = ARENA_ARRAY(&r->body_arena, uint32_t, r->body.numbered_limit);
    ARENA_RESERVE(&r->body_arena, &r->body.locals, source_bytes / USUAL_BYTES_PER_INST);
    ARENA_PUSH(&r->body_arena, &r->body.locals, (Local){0});
}

static uint32_t add_local(Reader *r, const Token *name)
{
    Local local = {name->text, name->length, .first_use_line = name->start.line,
                   .first_use_offset = (uint32_t)(name->start.at - r->source)};
    ARENA_PUSH(&r->body_arena, &r->body.locals, local);
    return r->body.locals.count - 1;
}

/* Names tend to count up, as in %add17 and %add18. Those that differ only in their last byte get
 * neighbouring slots, which saves most of the cache misses in a long function. */
static uint32_t name_hash(const Token *name)
{
    if (name->numbered)
        return (uint32_t)MIN(name->number, UINT32_MAX);
    if (!name->length)
        return 0;
    return (uint32_t)hash_bytes(name->text, name->length - 1) * NEIGHBOURS +
           (uint8_t)name->text[name->length - 1];
}

static LocalSlot *first_slot(const Body *body, uint32_t hash)
{
    uint32_t scattered = hash / NEIGHBOURS * 0x9e3779b1U;
    return &body->slots[((uint64_t)scattered * (body->slot_count - NEIGHBOURS) >> 32) +
                        hash % NEIGHBOURS];
}

static LocalSlot *next_slot(const Body *body, LocalSlot *slot)
{
    return slot + 1 == body->slots + body->slot_count ? body->slots : slot + 1;
}

static void grow_slots(Reader *r)
{
    Body *body = &r->body;
    const LocalSlot *old = body->slots;
    uint32_t old_count = body->slot_count;
    body->slot_count = 2 * MAX(body->locals.capacity, 2 * body->locals.count) + NEIGHBOURS;
    body->slots = ARENA_ARRAY(&r->body_arena, LocalSlot, body->slot_count);
    for (uint32_t i = 0; i < old_count; i++) {
        if (!old[i].index)
            continue;
        LocalSlot *slot = first_slot(body, old[i].hash);
        while (slot->index)
            slot = next_slot(body, slot);
        *slot = old[i];
    }
}

static uint32_t intern_hashed(Reader *r, const Token *name)
{
    Body *body = &r->body;
    if (body->locals.count >= body->slot_count / 2)
        grow_slots(r);
    uint32_t hash = name_hash(name);
    LocalSlot *slot = first_slot(body, hash);
    for (; slot->index; slot = next_slot(body, slot)) {
        const Local *local = &body->locals.items[slot->index];
        if (slot->hash == hash && local->numbered == name->numbered &&
            (name->numbered ||
             (local->length == name->length && !memcmp(local->text, name->text, name->length))))
            return slot->index;
    }
    *slot = (LocalSlot){hash, add_local(r, name)};
    VEC_LAST(&body->locals).numbered = name->numbered;
    return slot->index;
}

/* A local that is new has no id yet. */
static inline uint32_t intern_local(Reader *r, const Token *name)
{
    if (!name->numbered || name->number >= r->body.numbered_limit)
        return intern_hashed(r, name);
    uint32_t *index = &r->body.numbered[name->number];
    return *index ? *index : (*index = add_local(r, name));
}

static _Noreturn void fail_on(Reader *r, const Token *name, const char *problem)
{
    if (name->numbered)
        read_fail(r, name->start, "%%%ju %s", (uintmax_t)name->number, problem);
    read_fail(r, name->start, "%%%.*s %s", (int)name->length, name->text, problem);
}

static inline void require_local_type(Reader *r, const Token *name, Type defined, Type used)
{
    if (defined != used)
        fail_on(r, name,
                arena_format(&r->arena, "has type %s but is used as %s",
                             type_for_message(r, defined), type_for_message(r, used)));
}

uint32_t read_local(Reader *r, Type t)
{
    Func *f = r->body.f;
    uint32_t index = intern_local(r, &r->token);
    Local *local = &r->body.locals.items[index];
    if (local->is_block)
        fail_on(r, &r->token, "is a label, not a value");
    if (!local->id)
        local->id = inst_new(f, OP_DELETED, t, NULL, 0);
    require_local_type(r, &r->token, value_type(f, local->id), t);
    lex(r);
    return index;
}

static Local *block_local(Reader *r, const Token *name, bool is_entry)
{
    uint32_t index = intern_local(r, name);
    Local *local = &r->body.locals.items[index];
    if (local->id && !local->is_block)
        fail_on(r, name, "is a value, not a label");
    if (!local->id)
        local->id = is_entry ? ENTRY_BLOCK : block_new(r->body.f);
    local->is_block = true;
    return local;
}

Block use_block_name(Reader *r, const Token *name)
{
    return block_local(r, name, false)->id;
}

Block read_block(Reader *r)
{
    if (r->token.kind != TOKEN_LOCAL)
        read_expected(r, "a label");
    Block b = use_block_name(r, &r->token);
    lex(r);
    return b;
}

/* Returns the name to define: `name`, or `implicit` filled with the next number. */
static const Token *take_number(Reader *r, const Token *name, Token *implicit)
{
    Body *body = &r->body;
    if (!name) {
        *implicit = (Token){.start = r->token.start, .numbered = true, .number = body->next_number};
        name = implicit;
    }
    if (!name->numbered)
        return name;
    if (name->number < body->next_number || name->number >= UINT32_MAX)
        fail_on(r, name,
                arena_format(&r->arena, "is out of order: the next free number is %ju",
                             (uintmax_t)body->next_number));
    body->next_number = name->number + 1;
    return name;
}

static uint32_t mark_defined(Reader *r, Local *local, const Token *name)
{
    if (local->defined)
        fail_on(r, name, "is defined twice");
    local->defined = true;
    return name->numbered ? 0 : func_add_name(r->body.f, name->text, name->length);
}

void define_value(Reader *r, const Token *name, Value v)
{
    Func *f = r->body.f;
    Token implicit;
    name = take_number(r, name, &implicit);
    uint32_t index = intern_local(r, name);
    Local *local = &r->body.locals.items[index];
    uint32_t text = mark_defined(r, local, name);
    if (local->is_block)
        fail_on(r, name, "is used as a label");
    if (local->id) {
        require_local_type(r, name, value_type(f, v), value_type(f, local->id));
        value_replace_uses(f, local->id, v);
    }
    local->id = v;
    if (text && !value_is_constant(f, v) && !inst_at(f, v)->name)
        inst_at(f, v)->name = text;
}

Block define_block(Reader *r, const Token *name)
{
    Token implicit;
    name = take_number(r, name, &implicit);
    Local *local = block_local(r, name, r->body.block_order.count == 0);
    block_at(r->body.f, local->id)->name = mark_defined(r, local, name);
    ARENA_PUSH(&r->body_arena, &r->body.block_order, local->id);
    return local->id;
}

static void require_definitions(Reader *r)
{
    for (uint32_t i = 1; i < r->body.locals.count; i++) {
        const Local *local = &r->body.locals.items[i];
        if (!local->defined)
            read_fail(r, (Position){r->source + local->first_use_offset, local->first_use_line},
                      "%%%.*s is not defined", (int)local->length, local->text);
    }
}

/* `entry_of` is by Block, and all zero between calls. */
static void fill_phi(Reader *r, const Incoming *incomings, uint32_t count,
                     const Incoming **entry_of)
{
    Func *f = r->body.f;
    Value phi = incomings->phi;
    Block home = value_block(f, phi);
    if (count != pred_count(f, home))
        read_fail(r, incomings->position,
                  "this phi has %u entries, but its block has %u incoming edges", count,
                  pred_count(f, home));
    for (const Incoming *in = incomings; in < incomings + count; in++) {
        const Incoming *twin = entry_of[in->from];
        bool both_expressions =
            twin && value_is_inst(f, twin->value) && value_is_inst(f, in->value);
        if (twin && !both_expressions && (twin->local != in->local || twin->value != in->value))
            read_fail(r, in->position, "this phi has two values for one predecessor");
        entry_of[in->from] = in;
    }
    for (uint32_t i = 0; i < count; i++) {
        const Incoming *in = entry_of[block_pred(f, home, i)];
        if (!in)
            read_fail(r, incomings->position, "this phi has no entry for the branch on line %u",
                      inst_at(f, block_terminator(f, block_pred(f, home, i)))->line);
        operand_set(f, phi, i, in->local ? r->body.locals.items[in->local].id : in->value);
    }
    for (uint32_t i = 0; i < count; i++)
        entry_of[incomings[i].from] = NULL;
}

static void fill_phis(Reader *r)
{
    const Incoming **entry_of =
        ARENA_ARRAY(&r->body_arena, const Incoming *, r->body.f->blocks.count);
    const Incoming *all = r->body.incomings.items;
    for (uint32_t first = 0, end = 0; first < r->body.incomings.count; first = end) {
        while (end < r->body.incomings.count && all[end].phi == all[first].phi)
            end++;
        fill_phi(r, all + first, end - first, entry_of);
    }
}

/* Blocks got their ids when first named. They are printed by id, so put those in text order. */
static void renumber_blocks(Reader *r)
{
    Func *f = r->body.f;
    Block *renumbered = ARENA_ARRAY(&r->body_arena, Block, f->blocks.count);
    BlockInfo *old = arena_copy(&r->body_arena, f->blocks.items, f->blocks.count * sizeof *old);
    for (uint32_t i = 0; i < r->body.block_order.count; i++) {
        renumbered[r->body.block_order.items[i]] = ENTRY_BLOCK + i;
        *block_at(f, ENTRY_BLOCK + i) = old[r->body.block_order.items[i]];
    }
    for (Value v = 1; v < f->insts.count; v++)
        inst_at(f, v)->block = renumbered[value_block(f, v)];
    for (uint32_t i = 0; i < f->edges.count; i++)
        f->edges.items[i].block = renumbered[f->edges.items[i].block];
}

static Value without_pointer_casts(const Func *f, Value v)
{
    int64_t offset = 0;
    /* Bounded, because unreachable code may use itself. */
    for (uint32_t step = 0; step < MAX_NESTING; step++) {
        if (value_op(f, v) != OP_BITCAST &&
            (value_op(f, v) != OP_GEP || !gep_constant_offset(f, v, &offset) || offset))
            break;
        v = operand(f, v, 0);
    }
    return v;
}

/* LLVM 22 allows these on an alloca alone. Older text may have one on any pointer, and then all
 * must go: an end without its start would make a live object dead. */
static void settle_lifetime_markers(Reader *r)
{
    Func *f = r->body.f;
    const IdList *markers = &r->body.lifetime_markers;
    bool all_on_allocas = true;
    for (uint32_t i = 0; i < markers->count; i++) {
        Value object = without_pointer_casts(f, operand(f, markers->items[i], 0));
        if (value_op(f, object) == OP_UNDEF)
            object = const_poison(f, value_type(f, object));
        operand_set(f, markers->items[i], 0, object);
        all_on_allocas &= value_op(f, object) == OP_ALLOCA || value_op(f, object) == OP_POISON;
    }
    if (all_on_allocas)
        return;
    note_unmodelled(r, "a lifetime marker on something other than an alloca");
    for (uint32_t i = 0; i < markers->count; i++)
        inst_delete(f, markers->items[i]);
}

typedef enum Origins { FROM_STACK = 1, FROM_ELSEWHERE = 2 } Origins;

static Origins origins_of(Reader *r, Value pointer)
{
    const Func *f = r->body.f;
    IdMap seen = {&r->body_arena};
    IdList waiting = {0};
    Origins origins = 0;
    ARENA_PUSH(&r->body_arena, &waiting, pointer);
    while (waiting.count) {
        Value v = VEC_POP(&waiting);
        Op op = value_op(f, v);
        if (idmap_get(&seen, v))
            continue;
        idmap_put(&seen, v, v);
        if (op == OP_GEP || op == OP_BITCAST || op == OP_FREEZE || op == OP_PTRMASK)
            ARENA_PUSH(&r->body_arena, &waiting, operand(f, v, 0));
        else if (op == OP_PHI || op == OP_SELECT)
            for (uint32_t i = op == OP_SELECT; i < operand_count(f, v); i++)
                ARENA_PUSH(&r->body_arena, &waiting, operand(f, v, i));
        else if (op == OP_ARG &&
                 attrs_parameter(func_attrs(f), inst_at(f, v)->aux)->bits & ATTR_BYVAL)
            origins |= FROM_STACK;
        else
            origins |= op == OP_ALLOCA ? FROM_STACK : FROM_ELSEWHERE;
    }
    return origins;
}

/* A `tail` call cannot reach the caller's stack. An operation has no such flag, but a poison
 * pointer means the same. */
static void hide_stack_from(Reader *r, Value v)
{
    Func *f = r->body.f;
    for (uint32_t i = 0; i < operand_count(f, v); i++) {
        Type type = value_type(f, operand(f, v, i));
        Origins origins = type_is_pointer(type) ? origins_of(r, operand(f, v, i)) : FROM_ELSEWHERE;
        if (origins == FROM_STACK)
            operand_set(f, v, i, const_poison(f, type));
        else if (origins & FROM_STACK)
            note_unmodelled(r, "`tail` on an intrinsic that may reach a local");
    }
}

void body_finish(Reader *r)
{
    require_definitions(r);
    fill_phis(r);
    renumber_blocks(r);
    settle_lifetime_markers(r);
    for (uint32_t i = 0; i < r->body.tail_operations.count; i++)
        hide_stack_from(r, r->body.tail_operations.items[i]);
}
