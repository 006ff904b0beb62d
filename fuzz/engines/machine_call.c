/* Calls into a machine and out of it. The harness is the caller and every imported callee, and does
 * all that the convention lets either do: it leaves junk in each register and stack slot that it
 * need not keep, and checks each that the code must. */
#include "fuzz/engines/disassemble.h"
#include "fuzz/engines/machine_state.h"
#include "optimizer/support/bits.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    HOST_CALL_FUEL = 4,
    CALLER_FRAME_BYTES = 256, /* above the stack arguments, and checked after the call */
    CALLEE_FRAME_BYTES = 128,
};

void machine_set_fuel(Machine *machine, uint64_t fuel)
{
    machine->cpu->fuel = fuel;
}

void machine_set_junk(Machine *machine, uint64_t junk)
{
    machine->junk = junk;
}

uint64_t machine_junk(const Machine *machine)
{
    return machine->junk;
}

static uint64_t read_stack(const Machine *machine, uint64_t address)
{
    uint64_t word = JUNK;
    if (machine_accessible(machine, address, false) >= sizeof word)
        memcpy(&word, machine_pointer(address), sizeof word);
    return word;
}

static bool is_announced(const HostCall *call, uint32_t float_register)
{
    uint8_t count = (uint8_t)call->registers->integers[X86_RAX];
    return !call->floats_are_variadic || call->machine->abi->architecture != ARCH_X86_64 ||
           (float_register < count && count <= VECTOR_ARGUMENTS);
}

uint64_t host_call_argument(HostCall *call, bool is_float)
{
    if (is_float && call->floats_taken < VECTOR_ARGUMENTS) {
        uint32_t taken = call->floats_taken++;
        return is_announced(call, taken) ? call->registers->vectors[taken][0] : JUNK;
    }
    const Abi *abi = call->machine->abi;
    if (!is_float && call->integers_taken < abi->integer_argument_count)
        return call->registers->integers[abi->integer_arguments[call->integers_taken++]];
    call->stack += sizeof(uint64_t);
    return read_stack(call->machine, call->stack - sizeof(uint64_t));
}

void host_call_long_double(HostCall *call, Type type, uint64_t words[2])
{
    if (type == TYPE_FP128 && call->floats_taken < VECTOR_ARGUMENTS) {
        words[1] = call->registers->vectors[call->floats_taken][1];
        words[0] = host_call_argument(call, true);
        return;
    }
    call->stack = align_up(call->stack, 2 * sizeof *words);
    for (uint32_t i = 0; i < 2; i++, call->stack += sizeof *words)
        words[i] = read_stack(call->machine, call->stack);
}

static void clobber_registers(const Machine *machine, Registers *registers)
{
    const Abi *abi = machine->abi;
    for (uint32_t i = 0; i < abi->register_count; i++) {
        if (!(abi->preserved_integers >> i & 1) && i != abi->stack_pointer)
            registers->integers[i] = machine->junk;
        if (!(abi->preserved_vectors >> i & 1))
            registers->vectors[i][0] = machine->junk;
        registers->vectors[i][1] = machine->junk;
    }
}

static void clobber_stack(const Machine *machine, uint64_t start, uint64_t size)
{
    for (uint64_t done = 0; done < size; done += sizeof machine->junk)
        memcpy(machine_pointer(start + done), &machine->junk, sizeof machine->junk);
}

void machine_begin_call(Machine *machine, uint64_t address, uint64_t stack_bytes, MachineCall *call)
{
    const Abi *abi = machine->abi;
    Registers *registers = &call->registers;
    for (uint32_t i = 0; i < abi->register_count; i++) {
        registers->integers[i] = machine->junk + hash_mix(0, i + 1) % (1 << 20) * 2;
        registers->vectors[i][0] = ~registers->integers[i];
    }
    clobber_registers(machine, registers);
    call->stack_bytes = align_up(stack_bytes, sizeof(uint64_t));
    call->stack_arguments =
        (machine->stack_top - CALLER_FRAME_BYTES - call->stack_bytes) & -(uint64_t)ABI_STACK_ALIGN;
    clobber_stack(machine, call->stack_arguments, call->stack_bytes + CALLER_FRAME_BYTES);
    uint64_t sp = call->stack_arguments - abi->return_address_size;
    registers->pc = address;
    registers->integers[abi->stack_pointer] = sp;
    uint64_t *link =
        abi->return_address_size ? machine_pointer(sp) : &registers->integers[A64_LINK];
    *link = machine->map.stubs.start;
}

PRINTF_LIKE(4, 5)
static MachineResult ended(const Machine *machine, MachineEnd end, uint64_t pc, const char *format,
                           ...)
{
    MachineResult result = {.end = end};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.reason, sizeof result.reason, format, arguments);
    va_end(arguments);
    uint64_t offset = pc - machine->image.start;
    ObjectSymbolId id =
        range_holds(machine->image, pc) ? link_symbol_at(&machine->plan, offset) : 0;
    size_t length = strlen(result.reason);
    if (id)
        snprintf(result.reason + length, sizeof result.reason - length, " in @%s+0x%" PRIx64,
                 machine->plan.object->symbols.items[id].name,
                 offset - link_offset(&machine->plan, id));
    return result;
}

/* ud2 and udf are undefined on purpose. */
static bool is_trap(const Machine *machine, uint64_t pc)
{
    static const uint8_t ud2[] = {0x0f, 0x0b}, udf_high_half[] = {0, 0};
    if (machine_accessible(machine, pc, false) < sizeof(uint32_t))
        return true;
    return machine->abi->architecture == ARCH_X86_64
               ? memcmp(machine_pointer(pc), ud2, sizeof ud2) == 0
               : memcmp(machine_pointer(pc + 2), udf_high_half, sizeof udf_high_half) == 0;
}

static MachineResult unknown_instruction(const Machine *machine, uint64_t pc)
{
    Text name = {0};
    disassemble_one(&name, machine->abi->architecture, machine_pointer(pc),
                    machine_accessible(machine, pc, false));
    MachineResult result = ended(machine, MACHINE_UNKNOWN_INSTRUCTION, pc,
                                 "the engine lacks the instruction `%s`", text_string(&name));
    text_free(&name);
    return result;
}

static MachineResult stopped(const Machine *machine, Stop stop, uint64_t pc)
{
    Range guard = {machine->map.stack.start - STACK_GUARD_SIZE, STACK_GUARD_SIZE};
    switch (stop.kind) {
    case STOP_TRAP: return ended(machine, MACHINE_TRAPPED, pc, "trap");
    case STOP_UNKNOWN_INSTRUCTION:
        return is_trap(machine, pc) ? ended(machine, MACHINE_TRAPPED, pc, "trap")
                                    : unknown_instruction(machine, pc);
    case STOP_ARITHMETIC: return ended(machine, MACHINE_DIVISION_ERROR, pc, "division error");
    case STOP_OUT_OF_FUEL: return ended(machine, MACHINE_OUT_OF_FUEL, 0, "does not finish");
    case STOP_MISALIGNED_STACK:
        return ended(machine, MACHINE_BROKE_CONVENTION, pc, "misaligned stack at a call");
    case STOP_AT_STUB: return ended(machine, MACHINE_FAULTED, 0, "jump to a wild address");
    case STOP_BAD_ACCESS: break;
    }
    if (!range_holds(guard, stop.address))
        return ended(machine, MACHINE_FAULTED, pc, "bad access at 0x%" PRIx64, stop.address);
    machine_zero(machine, machine->map.stack.start, machine->map.stack.size);
    return ended(machine, MACHINE_STACK_OVERFLOW, pc, "stack overflow");
}

static MachineResult returned(const Machine *machine, const Registers *entry,
                              const MachineCall *call)
{
    const Abi *abi = machine->abi;
    const Registers *exit = &call->registers;
    if (exit->integers[abi->stack_pointer] != call->stack_arguments)
        return ended(machine, MACHINE_BROKE_CONVENTION, entry->pc, "stack pointer not restored");
    for (uint32_t i = 0; i < abi->register_count; i++) {
        if (abi->preserved_integers >> i & 1 && exit->integers[i] != entry->integers[i])
            return ended(machine, MACHINE_BROKE_CONVENTION, entry->pc, "%s not preserved",
                         abi_integer_name(abi, i));
        if (abi->preserved_vectors >> i & 1 && exit->vectors[i][0] != entry->vectors[i][0])
            return ended(machine, MACHINE_BROKE_CONVENTION, entry->pc, "d%u not preserved", i);
    }
    const uint64_t *frame = machine_pointer(call->stack_arguments + call->stack_bytes);
    for (uint32_t i = 0; i < CALLER_FRAME_BYTES / sizeof *frame; i++)
        if (frame[i] != machine->junk)
            return ended(machine, MACHINE_BROKE_CONVENTION, entry->pc,
                         "caller's frame overwritten");
    return (MachineResult){MACHINE_RETURNED, exit->integers[abi->integer_results[0]],
                           exit->vectors[0][0]};
}

/* Lets the host answer, and sets `registers` to return to the caller. */
static bool call_host(Machine *machine, Host host, ObjectSymbolId symbol, Registers *registers)
{
    const Abi *abi = machine->abi;
    const Registers at_call = *registers;
    uint64_t sp = registers->integers[abi->stack_pointer], above = sp + abi->return_address_size;
    registers->pc = abi->return_address_size ? read_stack(machine, sp) : at_call.integers[A64_LINK];
    registers->integers[abi->stack_pointer] = above;
    clobber_registers(machine, registers);
    HostCall call = {.symbol = symbol,
                     .name = machine->plan.object->symbols.items[symbol].name,
                     .result = machine->junk,
                     .registers = &at_call,
                     .returned = registers,
                     .stack_arguments = above,
                     .machine = machine,
                     .stack = above};
    uint64_t outer_top = machine->stack_top;
    machine->stack_top = sp - STACK_HEADROOM;
    bool go_on = host.call && host.call(host.context, &call);
    machine->stack_top = outer_top;
    if (range_holds(machine->map.stack, sp - CALLEE_FRAME_BYTES))
        clobber_stack(machine, sp - CALLEE_FRAME_BYTES, CALLEE_FRAME_BYTES);
    if (!call.wrote_registers)
        registers->integers[abi->integer_results[0]] = registers->vectors[0][0] = call.result;
    return go_on;
}

static bool precedes_prologue(const Machine *machine, ObjectSymbolId callee)
{
    return strcmp(machine->plan.object->symbols.items[callee].name, "__fentry__") == 0;
}

MachineResult machine_run_call(Machine *machine, MachineCall *call, Host host)
{
    Cpu *cpu = machine->cpu;
    Registers *registers = &call->registers;
    if (machine->stack_top < machine->map.stack.start + LARGE_BLOCK)
        return ended(machine, MACHINE_STACK_OVERFLOW, registers->pc, "stack overflow");
    const Registers entry = *registers;
    for (;;) {
        Stop stop = cpu->resume(cpu, registers);
        uint64_t stub = (registers->pc - machine->map.stubs.start) / STUB_SIZE;
        if (stop.kind != STOP_AT_STUB || stub >= machine->imports.count)
            return stopped(machine, stop, registers->pc);
        if (stub == 0)
            return returned(machine, &entry, call);
        uint64_t sp = registers->integers[machine->abi->stack_pointer];
        if ((sp % ABI_STACK_ALIGN != machine->abi->return_address_size &&
             !precedes_prologue(machine, machine->imports.items[stub])) ||
            !range_holds(machine->map.stack, sp))
            return stopped(machine, (Stop){STOP_MISALIGNED_STACK}, 0);
        if (cpu->fuel < HOST_CALL_FUEL)
            return stopped(machine, (Stop){STOP_OUT_OF_FUEL}, 0);
        if (cpu->fuel != UNLIMITED_FUEL)
            cpu->fuel -= HOST_CALL_FUEL;
        if (!call_host(machine, host, machine->imports.items[stub], registers))
            return (MachineResult){MACHINE_STOPPED};
    }
}

MachineResult machine_call(Machine *machine, uint64_t address, const Word *arguments,
                           uint32_t count, Host host)
{
    const Abi *abi = machine->abi;
    MachineCall call;
    machine_begin_call(machine, address, count * sizeof(uint64_t), &call);
    uint64_t *stack = machine_pointer(call.stack_arguments);
    uint32_t integers = 0, floats = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (arguments[i].is_float && floats < VECTOR_ARGUMENTS)
            call.registers.vectors[floats++][0] = arguments[i].bits;
        else if (!arguments[i].is_float && integers < abi->integer_argument_count)
            call.registers.integers[abi->integer_arguments[integers++]] = arguments[i].bits;
        else
            *stack++ = arguments[i].bits;
    }
    if (abi->architecture == ARCH_X86_64)
        call.registers.integers[X86_RAX] = floats;
    return machine_run_call(machine, &call, host);
}
