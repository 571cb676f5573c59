/* Thread-local data in the dynamic models, a jump table, and symbols of several kinds. */

__thread int shared_count = 7;
static __thread int own_count = 100;
static __thread int own_zeros[4];
int tentative;

int bump(void) {
    shared_count++;
    own_zeros[own_count & 3]++;
    return ++own_count;
}

__attribute__((noinline)) static int scale(int value, int by) { return value * by + tentative; }

int choose(int which, int value) {
    switch (which) {
    case 0: return scale(value, 1);
    case 1: return scale(value + 1, 10);
    case 2: return scale(value + 2, 100);
    case 3: return -value - 3;
    case 4: return value + 54;
    case 5: return value >> 3;
    default: return 0;
    }
}

static int three(void) { return 3; }
int alias(void) __attribute__((alias("three")));
