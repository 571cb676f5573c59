/* Thread-local data in the models of a program, a constructor and a weak reference. */

#include <pthread.h>
#include <stdio.h>

extern __thread int shared_count;
__thread int local_count = 5;
int bump(void), choose(int, int), alias(void);
void catch_all(void);
extern void absent(void) __attribute__((weak));

static int constructed;
__attribute__((constructor)) static void construct(void) { constructed = puts != 0; }

static void *in_thread(void *unused) {
    int own = bump();
    local_count = 50;
    printf("thread %d %d\n", shared_count, own);
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, 0, in_thread, 0);
    pthread_join(thread, 0);
    bump();
    int own = bump();
    printf("main %d %d %d\nswitch", shared_count, own, ++local_count);
    for (int which = 0; which < 6; which++) printf(" %d", choose(which, 1));
    printf("\nconstructed %d weak %d alias %d\n", constructed, absent != 0, alias());
    catch_all();
    return 0;
}
