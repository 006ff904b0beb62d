/* Uses what symbols.c defines, and defines what it uses. */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

int common_counter;
int overridden = 10;
int theirs[] = {4, 5, 6};
_Thread_local int their_per_thread = 100;
extern _Thread_local int per_thread;
extern int hidden, __start_entries[];
extern char aligned[], large[];

int twice(int x);
const char *name_of(int n);
int count_per_thread(void);
void report(void);

int replaceable(void)
{
    return 20;
}

static void *in_thread(void *unused)
{
    printf("%d\n", count_per_thread());
    return unused;
}

int main(void)
{
    pthread_t thread;
    common_counter = 7;
    report();
    char *volatile address = aligned;
    printf("%d %d %s %d %d %d\n", hidden, twice(4), name_of(3), (int)((uintptr_t)address % 4096),
           large[(1 << 28) - 1], __start_entries[0]);
    count_per_thread();
    pthread_create(&thread, NULL, in_thread, NULL);
    pthread_join(thread, NULL);
    printf("%d\n", per_thread);
    return 0;
}
