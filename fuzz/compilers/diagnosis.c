/* An error is the tool's fault unless its message is known to be a refusal. */
#include "fuzz/compilers/diagnosis.h"

#include <ctype.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>

enum { MAX_DETAIL = 200, SHELL_CANNOT_EXECUTE = 126, SHELL_NOT_FOUND = 127 };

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

/* LLVM's stack dump names the pass, and is otherwise the same for every crash. */
static void add_running_pass(Text *out, const char *errors)
{
    const char *pass = NULL;
    for (const char *next = errors; (next = strstr(next, "Running pass ")); next++)
        pass = next + strlen("Running pass ");
    if (pass && *pass)
        text_format(out, " in pass %.*s", (int)MIN(strcspn(pass + 1, "\"'<(\n"), MAX_DETAIL),
                    pass + 1);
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
