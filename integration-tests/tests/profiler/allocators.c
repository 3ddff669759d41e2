#include <stdlib.h>

__thread int call_count;

/* The blocks are too large for malloc's thread cache, so each call takes the arena's lock. */
void Java_Allocators_allocateAndFree(void *env, void *class) {
    for (int round = 0; round < 300000; round++) {
        void *volatile first = malloc(3000), *volatile second = malloc(5000);
        free(first);
        free(second);
    }
}

int count_call(void) {
    return ++call_count;
}
