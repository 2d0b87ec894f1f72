/* Preloaded, it moves a process's date by the seconds in the file that WALL_CLOCK_DOUBLE names. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static int (*true_clock)(clockid_t, struct timespec *);
static volatile long long *shift;

int clock_gettime(clockid_t clock, struct timespec *now) {
    if (!shift) {
        int file = open(getenv("WALL_CLOCK_DOUBLE"), O_RDONLY);
        true_clock = dlsym(RTLD_NEXT, "clock_gettime");
        shift = mmap(0, sizeof *shift, PROT_READ, MAP_SHARED, file, 0);
        close(file);
    }
    int result = true_clock(clock, now);
    if (clock == CLOCK_REALTIME) now->tv_sec += *shift;
    return result;
}

time_t time(time_t *seconds) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return seconds ? *seconds = now.tv_sec : now.tv_sec;
}
