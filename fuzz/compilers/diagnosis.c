/* An error is the tool's fault unless its message is known to be a refusal. */
#include "fuzz/compilers/diagnosis.h"

#include "fuzz/compilers/failure.h"

#include <ctype.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>

enum { MAX_DETAIL = 200, SHELL_CANNOT_EXECUTE = 126, SHELL_NOT_FOUND = 127 };

/* An abort has the frames that report it above the guilty ones. A dump with very many is of a
 * runaway recursion, which ends anywhere. */
enum { FAULT_FRAMES = 3, ABORT_FRAMES = 7, MOST_FRAMES = 200, PAGE_BITS = 12 };

typedef struct Message {
    const char *text;
    ToolEnd end;
} Message;

/* These hold however the process ended: a wrapper script may hide a crash's exit code, and LLVM
 * aborts on some refusals. The first that occurs decides. */
static const Message decisive[] = {
    {"ERROR: AddressSanitizer", TOOL_CRASHED},
    {"ERROR: LeakSanitizer", TOOL_CRASHED},
    {"WARNING: MemorySanitizer", TOOL_CRASHED},
    {"WARNING: ThreadSanitizer", TOOL_CRASHED},
    {": runtime error: ", TOOL_CRASHED},
    {"panicked at", TOOL_CRASHED},
    {": Assertion `", TOOL_CRASHED},
    {"UNREACHABLE executed", TOOL_CRASHED},
    {"did not reach a fixpoint", TOOL_REFUSED},
    /* GlobalISel */
    {"LLVM ERROR: unable to legalize", TOOL_REFUSED},
    {"LLVM ERROR: unable to translate", TOOL_REFUSED},
    {"LLVM ERROR: unable to lower", TOOL_REFUSED},
    {"LLVM ERROR: unable to map", TOOL_REFUSED},
    {"LLVM ERROR: cannot select", TOOL_REFUSED},
    {"Broken module found", TOOL_CRASHED},
    {"Broken function found", TOOL_CRASHED},
    {"LLVM ERROR", TOOL_FAILED},
    {"Stack dump:", TOOL_CRASHED},
    {"Segmentation fault", TOOL_CRASHED},
};

/* These explain an exit code, in any case of letters. */
static const Message excuses[] = {
    {"input module is broken", TOOL_CANNOT_READ},
    {"input module cannot be verified", TOOL_CANNOT_READ},
    {"unsupported", TOOL_REFUSED},
    {"not supported", TOOL_REFUSED},
    {"does not support", TOOL_REFUSED},
    {"not implemented", TOOL_REFUSED},
    {"not yet implemented", TOOL_REFUSED},
    {"unimplemented", TOOL_REFUSED},
};

/* Under `ulimit -v` these are the limit's doing. Without one, the tool asked for far too much. */
static const Message shortages[] = {
    {"out of memory", TOOL_REFUSED},          {"bad_alloc", TOOL_REFUSED},
    {"cannot allocate memory", TOOL_REFUSED}, {"memory allocation of", TOOL_REFUSED},
    {"memory exhausted", TOOL_REFUSED},
};

static bool has_memory_limit(void)
{
    struct rlimit space, data;
    return getrlimit(RLIMIT_AS, &space) == 0 && getrlimit(RLIMIT_DATA, &data) == 0 &&
           (space.rlim_cur != RLIM_INFINITY || data.rlim_cur != RLIM_INFINITY);
}

static const Message *find_message(const char *errors, const Message *list, size_t count,
                                   char *(*search)(const char *, const char *))
{
    for (size_t i = 0; i < count; i++)
        if (search(errors, list[i].text))
            return &list[i];
    return NULL;
}

/* As in "<stdin>:3:14: error: expected type". */
static bool has_parse_error(const char *errors)
{
    const char *error = strstr(errors, ": error: ");
    for (; error; error = strstr(error + 1, ": error: ")) {
        const char *column = error;
        while (column > errors && isdigit((unsigned char)column[-1]))
            column--;
        if (column < error && column - errors >= 2 && column[-1] == ':' &&
            isdigit((unsigned char)column[-2]))
            return true;
    }
    return false;
}

/* The line that says most about what went wrong. A Rust panic has its message on the next one. */
static void add_telling_line(Text *out, const char *errors)
{
    static const char *const markers[] = {"SUMMARY: ",   "Assertion ",  "LLVM ERROR",
                                          "UNREACHABLE", "panicked at", "error"};
    const char *line = NULL;
    for (size_t i = 0; !line && i < COUNT_OF(markers); i++)
        line = strstr(errors, markers[i]);
    line = line ? line : errors;
    size_t length = strcspn(line, "\n");
    text_format(out, ": %.*s", (int)MIN(length, MAX_DETAIL), line);
    if (strncmp(line, "panicked", strlen("panicked")) == 0 && line[length - 1] == ':' &&
        line[length])
        text_format(out, " %.*s", (int)MIN(strcspn(line + length + 1, "\n"), MAX_DETAIL),
                    line + length + 1);
}

static void add_running_pass(Text *out, const char *errors)
{
    const char *pass = NULL;
    for (const char *next = errors; (next = strstr(next, "Running pass ")); next++)
        pass = next + strlen("Running pass ");
    if (pass && *pass)
        text_format(out, " in pass %.*s", (int)MIN(strcspn(pass + 1, "\"'<(\n"), MAX_DETAIL),
                    pass + 1);
}

/* The address in a line such as "4  libLLVM.so 0x7f69a4a8da4d" or " #4 0x7f69a4a8da4d", or NULL. */
static const char *frame_address(const char *line, size_t length)
{
    const char *number = line + strspn(line, " #");
    const char *address = memmem(line, length, " 0x", strlen(" 0x"));
    return isdigit((unsigned char)*number) && number[strspn(number, "0123456789")] == ' ' ? address
                                                                                          : NULL;
}

/* Tells crashes apart by where in their pages the frames below the C library's signal frames are.
 * That much of an address is the same in every run of one build. */
static void add_stack_digest(Text *out, const char *errors, uint32_t depth)
{
    uint64_t digest = 1;
    uint32_t frames = 0, digested = 0;
    bool is_below_signal = false;
    for (const char *line = strstr(errors, "Stack dump"); line && *line;) {
        size_t length = strcspn(line, "\n");
        const char *address = frame_address(line, length);
        frames += address != NULL;
        if (address && memmem(line, length, "libc.so", strlen("libc.so"))) {
            is_below_signal = true;
        } else if (address && is_below_signal && digested < depth) {
            digest = hash_mix(digest, strtoull(address, NULL, 16) & low_mask(PAGE_BITS));
            digested++;
        }
        line += length + (line[length] != '\0');
    }
    if (digested && frames < MOST_FRAMES)
        text_format(out, STACK_DIGEST "%08" PRIx32 ")", (uint32_t)digest);
}

static void describe(Text *out, const char *role, const ProcessResult *result)
{
    const char *errors = text_string(&result->errors);
    if (result->end == PROCESS_SIGNALLED)
        text_add(out, strsignal(result->code));
    else if (result->code)
        text_format(out, "%s exits with %d", role, result->code);
    else if (!result->output.length)
        text_format(out, "%s writes nothing to standard output", role);
    else
        text_format(out, "%s reports a crash", role);
    if (*errors && strncmp(errors, "PLEASE submit", strlen("PLEASE submit")) != 0)
        add_telling_line(out, errors);
    add_running_pass(out, errors);
    add_stack_digest(out, errors, strstr(errors, "LLVM ERROR") ? ABORT_FRAMES : FAULT_FRAMES);
}

static ToolEnd classify(const ProcessResult *result)
{
    const char *errors = text_string(&result->errors);
    bool signalled = result->end == PROCESS_SIGNALLED;
    bool looks_fine = !signalled && !result->code && result->output.length;
    /* A parse error quotes the input, which may hold any words. */
    if (!signalled && !looks_fine && has_parse_error(errors) && !strstr(errors, "Stack dump:"))
        return TOOL_CANNOT_READ;
    if (!looks_fine && has_memory_limit() &&
        find_message(errors, shortages, COUNT_OF(shortages), strcasestr))
        return TOOL_REFUSED;
    const Message *message = find_message(errors, decisive, COUNT_OF(decisive), strstr);
    if (message)
        return message->end == TOOL_FAILED && signalled ? TOOL_CRASHED : message->end;
    if (looks_fine)
        return TOOL_SUCCEEDED;
    if (signalled)
        return result->code == SIGINT ? TOOL_REFUSED : TOOL_CRASHED;
    if (result->code == SHELL_CANNOT_EXECUTE || result->code == SHELL_NOT_FOUND)
        return TOOL_REFUSED;
    message = find_message(errors, excuses, COUNT_OF(excuses), strcasestr);
    return message ? message->end : TOOL_FAILED;
}

ToolEnd diagnose_tool(const char *role, const ProcessResult *result, Text *detail)
{
    if (result->end == PROCESS_TIMED_OUT) {
        text_format(detail, "%s does not finish", role);
        return TOOL_HUNG;
    }
    ToolEnd end = classify(result);
    if (end != TOOL_SUCCEEDED)
        describe(detail, role, result);
    return end;
}
