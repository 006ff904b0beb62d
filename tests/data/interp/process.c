/* Uses what the library models only in a whole program. It is linked with process_part.c. */
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

typedef struct Triple {
    long a, b, c;
} Triple;

double sum(const char *kinds, ...);
void say(const char *format, ...);
int part_name(void);
__attribute__((weak)) int overridden(void)
{
    return 1;
}

static int name = 7;
static jmp_buf landing;

static void descend(int depth)
{
    char scratch[64];
    snprintf(scratch, sizeof scratch, "%d", depth);
    if (depth == 0)
        longjmp(landing, atoi(scratch));
    descend(depth - 1);
    puts("not reached");
}

static void jumps(void)
{
    for (volatile int round = 0; round < 3; round++) {
        int value = setjmp(landing);
        if (!value)
            descend(round * 5);
        printf("landed with %d in round %d\n", value, round);
    }
}

static void files(const char *input)
{
    char line[32], word[8];
    int number = 0;
    FILE *in = fopen(input, "r"), *out = fopen("written", "w+");
    while (fgets(line, sizeof line, in))
        fprintf(out, "%zu %s", strlen(line), line);
    printf("end %d\n", feof(in) != 0);
    fclose(in);
    rewind(out);
    while (fscanf(out, "%d %7s", &number, word) == 2)
        printf("%s has %d, now at %ld\n", word, number, ftell(out));
    fseek(out, -2, SEEK_END);
    printf("%c\n", getc_unlocked(out));
    fclose(out);
    struct stat status;
    rename("written", "kept");
    stat("kept", &status);
    int descriptor = open("kept", O_RDONLY);
    printf("%ld bytes, read %zd\n", (long)status.st_size, read(descriptor, line, 4));
    close(descriptor);
    if (!fopen("written", "r"))
        printf("%s\n", strerror(errno));
}

static void handle(int number)
{
    printf("signal %d\n", number); /* NOLINT(bugprone-signal-handler): only raise calls it */
}

static void first_handler(void)
{
    puts("registered first");
}

static void second_handler(void)
{
    puts("registered second");
}

static void process(void)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    printf("busy %d\n", pthread_mutex_trylock(&mutex) == EBUSY);
    pthread_mutex_unlock(&mutex);
    signal(SIGUSR1, handle);
    raise(SIGUSR1);
    char date[32];
    strftime(date, sizeof date, "%F %T", gmtime(&(time_t){1000000000}));
    printf("%s %s %s\n", setlocale(LC_ALL, "C"), localeconv()->decimal_point, date);
    atexit(first_handler);
    atexit(second_handler);
}

int main(int argc, char **argv)
{
    jumps();
    files(argv[1]);
    process();
    say("%d %d %d %.1f\n", name, part_name(), overridden(),
        sum("iddiiiiiitd", 1, 2.5, 3.0, 4, 5, 6, 7, 8, 9, (Triple){10, 11, 12}, 13.0));
    if (argc > 2)
        exit(4);
    return 3;
}
