/* On x86-64, Unicorn runs some instructions wrongly without a word: all of AVX as if it were SSE,
 * and parts of BMI. So only the extensions that were compared with a processor pass. On AArch64 it
 * is QEMU's well-tried translator, which refuses what it lacks when it gets there. */
#include "fuzz/engines/screen.h"

#include <capstone.h>
#include <stdio.h>

static const uint8_t exact_groups[] = {
    X86_GRP_JUMP,         X86_GRP_CALL,  X86_GRP_RET,   X86_GRP_BRANCH_RELATIVE,
    X86_GRP_CMOV,         X86_GRP_BMI,   X86_GRP_BMI2,  X86_GRP_MODE64,
    X86_GRP_NOT64BITMODE, X86_GRP_SSE1,  X86_GRP_SSE2,  X86_GRP_SSE3,
    X86_GRP_SSSE3,        X86_GRP_SSE41, X86_GRP_SSE42, X86_GRP_INT,
};

/* Wrong, missing, or only approximate, although their group is exact or they have none. */
static const uint16_t inexact[] = {
    X86_INS_BZHI,    X86_INS_BEXTR,  X86_INS_PDEP,    X86_INS_PEXT,   X86_INS_BLSI,
    X86_INS_PHADDW,  X86_INS_PHADDD, X86_INS_PHADDSW, X86_INS_PHSUBW, X86_INS_PHSUBD,
    X86_INS_PHSUBSW, X86_INS_POPCNT, X86_INS_RCPSS,   X86_INS_RCPPS,  X86_INS_RSQRTSS,
    X86_INS_RSQRTPS, X86_INS_BSF,    X86_INS_BSR,     X86_INS_MOVBE,  X86_INS_CPUID,
    X86_INS_RDTSC,   X86_INS_RDTSCP, X86_INS_RDRAND,  X86_INS_RDSEED, X86_INS_XGETBV,
};

static const uint16_t forbidden_on_x86[] = {
    X86_INS_SYSCALL,  X86_INS_SYSENTER, X86_INS_INT,      X86_INS_LDMXCSR,
    X86_INS_VLDMXCSR, X86_INS_WRFSBASE, X86_INS_WRGSBASE,
};

static bool is_listed(const uint16_t *list, size_t count, unsigned id)
{
    for (size_t i = 0; i < count; i++)
        if (list[i] == id)
            return true;
    return false;
}

static bool is_emulated_exactly(const cs_insn *instruction)
{
    const cs_detail *detail = instruction->detail;
    for (uint32_t i = 0; i < detail->groups_count; i++)
        if (!memchr(exact_groups, detail->groups[i], sizeof exact_groups))
            return false;
    /* Capstone gives some AVX and x87 forms no group. Unicorn has no thread pointer. */
    return instruction->mnemonic[0] != 'v' && instruction->mnemonic[0] != 'f' &&
           !strstr(instruction->op_str, "fs:") && !strstr(instruction->op_str, "gs:") &&
           !is_listed(inexact, COUNT_OF(inexact), instruction->id);
}

static bool is_forbidden(Architecture architecture, const cs_insn *instruction)
{
    if (architecture == ARCH_X86_64)
        return is_listed(forbidden_on_x86, COUNT_OF(forbidden_on_x86), instruction->id);
    return instruction->id == ARM64_INS_SVC || instruction->id == ARM64_INS_HVC ||
           ((instruction->id == ARM64_INS_MRS || instruction->id == ARM64_INS_MSR) &&
            !strstr(instruction->op_str, "nzcv"));
}

static void add_suspect(SuspectList *suspects, Hazard hazard, uint64_t offset, const char *name)
{
    Suspect suspect = {hazard, offset};
    snprintf(suspect.name, sizeof suspect.name, "%s", name);
    VEC_PUSH(suspects, suspect);
}

/* Where decoding is sure to be in step again. */
static uint64_t next_function(const Object *object, uint64_t offset)
{
    uint64_t next = object_section(object, SECTION_TEXT)->bytes.count;
    for (ObjectSymbolId id = SECTION_KIND_COUNT; id < object->symbols.count; id++) {
        const ObjectSymbol *symbol = &object->symbols.items[id];
        if (symbol->section == SECTION_TEXT && symbol->offset > offset)
            next = MIN(next, symbol->offset);
    }
    return next;
}

static void screen_code(csh capstone, const Object *object, SuspectList *suspects)
{
    const ByteList *code = &object_section(object, SECTION_TEXT)->bytes;
    bool is_x86 = object->architecture == ARCH_X86_64;
    cs_insn *instruction = cs_malloc(capstone);
    for (uint64_t next = 0; next < code->count;) {
        uint64_t offset = next;
        const uint8_t *bytes = code->items + offset;
        size_t left = code->count - offset;
        if (!cs_disasm_iter(capstone, &bytes, &left, &next, instruction)) {
            if (is_x86)
                add_suspect(suspects, HAZARD_HARDWARE_ONLY, offset, "that Capstone cannot decode");
            next = is_x86 ? next_function(object, offset) : offset + sizeof(uint32_t);
        } else if (is_forbidden(object->architecture, instruction)) {
            add_suspect(suspects, HAZARD_FORBIDDEN, offset, instruction->mnemonic);
        } else if (is_x86 && !is_emulated_exactly(instruction)) {
            add_suspect(suspects, HAZARD_HARDWARE_ONLY, offset, instruction->mnemonic);
        }
    }
    cs_free(instruction, 1);
}

SuspectList screen_object(const Object *object)
{
    SuspectList suspects = {0};
    bool is_x86 = object->architecture == ARCH_X86_64;
    csh capstone;
    if (cs_open(is_x86 ? CS_ARCH_X86 : CS_ARCH_ARM64, is_x86 ? CS_MODE_64 : CS_MODE_ARM,
                &capstone) != CS_ERR_OK) {
        add_suspect(&suspects, HAZARD_FORBIDDEN, UINT64_MAX, "that Capstone cannot decode");
        return suspects;
    }
    cs_option(capstone, CS_OPT_DETAIL, is_x86 ? CS_OPT_ON : CS_OPT_OFF);
    screen_code(capstone, object, &suspects);
    cs_close(&capstone);
    return suspects;
}

static bool covers(const Object *object, ObjectSymbolId id, uint64_t offset)
{
    const ObjectSymbol *symbol = &object->symbols.items[id];
    return symbol->section == SECTION_TEXT && offset - symbol->offset < symbol->size;
}

/* A private function has no symbol, and so could be any module's. */
static bool may_be_bound(const Object *object, uint64_t offset)
{
    for (uint32_t i = 0; i < object->symbol_of.count; i++)
        if (covers(object, object->symbol_of.items[i], offset))
            return true;
    for (ObjectSymbolId id = SECTION_KIND_COUNT; id < object->symbols.count; id++)
        if (covers(object, id, offset))
            return false;
    return true;
}

Suspect screen_worst(const SuspectList *suspects, const Object *object)
{
    Suspect worst = {HAZARD_NONE};
    for (uint32_t i = 0; i < suspects->count; i++)
        if (suspects->items[i].hazard > worst.hazard &&
            may_be_bound(object, suspects->items[i].offset))
            worst = suspects->items[i];
    return worst;
}
