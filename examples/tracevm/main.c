#include "tracevm.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { HOT_ITERATIONS = 50 };

static const char usage[] = "usage: tracevm [--no-jit] [--dump] FILE\n"
                            "  --no-jit  only interpret\n"
                            "  --dump    print each trace's optimized IR on standard error\n";

/* NULL after a message. */
static char *read_script(const char *path)
{
    FILE *file = fopen(path, "r");
    char *source = NULL;
    size_t capacity = 0;
    ssize_t length = file ? getdelim(&source, &capacity, '\0', file) : -1;
    const char *problem = !file || ferror(file)               ? strerror(errno)
                          : length > 0 && !source[length - 1] ? "it holds a NUL byte"
                                                              : NULL;
    if (file)
        fclose(file);
    if (!problem && length > 0)
        return source;
    free(source);
    if (problem)
        fprintf(stderr, "tracevm: cannot read %s: %s\n", path, problem);
    return problem ? NULL : strdup("");
}

int main(int argc, char **argv)
{
    static const struct option options[] = {
        {"no-jit", no_argument, NULL, 'n'},
        {"dump", no_argument, NULL, 'd'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    Vm vm = {.output = stdout, .hot = HOT_ITERATIONS};
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'n': vm.hot = 0; break;
        case 'd': vm.dump = stderr; break;
        case 'h': fputs(usage, stdout); return 0;
        default: fputs(usage, stderr); return 2;
        }
    }
    if (optind != argc - 1) {
        fputs(usage, stderr);
        return 2;
    }
    char *source = read_script(argv[optind]);
    bool parsed = source && parse(&vm, argv[optind], source);
    if (parsed)
        run(&vm);
    platform_release(&vm);
    free(source);
    return parsed ? 0 : 2;
}
