/* stopwatch ROUNDS COMMAND...
 *
 * Prints the least CPU time, in seconds, that each shell command took. The commands take turns, so
 * a busy machine slows them alike, and a short one runs several times in its turn. */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_COMMANDS = 64, MAX_REPEATS = 10 };
static const double TURN_SECONDS = 0.05;

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

static double measure(char *command)
{
    char shell[] = "/bin/sh", option[] = "-c";
    char *arguments[] = {shell, option, command, NULL};
    pid_t child = 0;
    int status = 0;
    struct rusage usage;
    if (posix_spawn(&child, shell, NULL, NULL, arguments, environ) != 0 ||
        wait4(child, &status, 0, &usage) < 0 || status != 0) {
        fprintf(stderr, "stopwatch: failed: %s\n", command);
        exit(EXIT_FAILURE);
    }
    return seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
}

static void take_turn(char *command, double *least)
{
    double spent = 0;
    for (int repeat = 0; repeat < MAX_REPEATS && spent < TURN_SECONDS; repeat++) {
        double seconds = measure(command);
        spent += seconds;
        if (*least == 0 || seconds < *least)
            *least = seconds;
    }
}

int main(int argc, char **argv)
{
    int count = argc - 2;
    long rounds = count > 0 ? strtol(argv[1], NULL, 10) : 0;
    if (rounds < 1 || count > MAX_COMMANDS) {
        fputs("usage: stopwatch ROUNDS COMMAND...\n", stderr);
        return 2;
    }
    double least[MAX_COMMANDS] = {0};
    for (long round = 0; round < rounds; round++)
        for (int i = 0; i < count; i++)
            take_turn(argv[i + 2], &least[i]);
    for (int i = 0; i < count; i++)
        printf("%.6f%c", least[i], i + 1 < count ? ' ' : '\n');
    return 0;
}
