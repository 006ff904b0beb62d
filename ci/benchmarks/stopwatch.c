/* stopwatch ROUNDS COMMAND START_UP...
 *
 * The shell commands come in pairs: one to time, and one that only starts up. Prints, for each
 * pair, the median of the first's CPU seconds less the second's. The two run back to back, since a
 * machine's speed drifts by more than a short command takes. The pairs take turns, so a busy
 * machine slows them alike, and a short one runs several times in its turn. */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_PAIRS = 32, MAX_ROUNDS = 100, MAX_REPEATS = 20 };
static const double TURN_SECONDS = 0.15;

typedef struct Samples {
    double seconds[MAX_ROUNDS * MAX_REPEATS];
    size_t count;
} Samples;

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

static void take_turn(char *command, char *start_up, Samples *samples)
{
    double spent = 0;
    for (int repeat = 0; repeat < MAX_REPEATS && spent < TURN_SECONDS; repeat++) {
        double seconds = measure(command);
        spent += seconds;
        samples->seconds[samples->count++] = seconds - measure(start_up);
    }
}

static int compare_seconds(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double median(Samples *samples)
{
    qsort(samples->seconds, samples->count, sizeof(double), compare_seconds);
    return samples->seconds[(samples->count - 1) / 2];
}

int main(int argc, char **argv)
{
    int pairs = (argc - 2) / 2;
    long rounds = pairs > 0 ? strtol(argv[1], NULL, 10) : 0;
    if (rounds < 1 || rounds > MAX_ROUNDS || pairs > MAX_PAIRS || argc % 2) {
        fputs("usage: stopwatch ROUNDS COMMAND START_UP...\n", stderr);
        return 2;
    }
    static Samples samples[MAX_PAIRS];
    for (long round = 0; round < rounds; round++)
        for (int i = 0; i < pairs; i++)
            take_turn(argv[2 * i + 2], argv[2 * i + 3], &samples[i]);
    for (int i = 0; i < pairs; i++)
        printf("%.6f%c", median(&samples[i]), i + 1 < pairs ? ' ' : '\n');
    return 0;
}
