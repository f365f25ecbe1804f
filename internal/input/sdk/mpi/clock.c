/* How much a rank has computed, and the clocks that it reads. */
#include <errno.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "libc.h"

enum computing computing = COMPUTING_NONE;

/* Programs that our wrappers built add their basic blocks to this. */
EXPORTED unsigned long hpcsim_blocks;
EXPORTED bool hpcsim_counting = true;
/* It is true between two calls of MPI. */
EXPORTED bool hpcsim_program_runs;

static const long SECOND = 1000000000;

/* The clock of CPU time needs a system call, so a shorter stretch than this is taken from the wall clock. */
static const long SHORT_STRETCH = 20000;

static PER_THREAD long wall_start, cpu_sample;
PER_THREAD bool is_virtual;
static long reading_cost, realtime_origin, monotonic_origin;

long real_clock(clockid_t id) {
    struct timespec t = {0};
    ORIGINAL(clock_gettime)(id, &t);
    return t.tv_sec * SECOND + t.tv_nsec;
}

void sample_cpu_clock(void) {
    if (computing == COMPUTING_MEASURED)
        cpu_sample = real_clock(CLOCK_THREAD_CPUTIME_ID);
}

void start_clock(void) {
    hpcsim_blocks = 0, hpcsim_program_runs = me->initialised;
    if (computing == COMPUTING_MEASURED)
        wall_start = real_clock(CLOCK_MONOTONIC);
}

void stop_clock(void) {
    hpcsim_program_runs = false;
    if (!(me->initialised || drives_devices) || me->finalised || computing == COMPUTING_NONE)
        return;
    if (computing == COMPUTING_COUNTED) {
        me->pending += hpcsim_blocks;
        return;
    }
    long stretch = real_clock(CLOCK_MONOTONIC) - wall_start - reading_cost;
    if (stretch > SHORT_STRETCH) {
        long before = cpu_sample;
        sample_cpu_clock();
        stretch = MIN(stretch, cpu_sample - before);
    }
    me->pending += MAX(stretch, 0);
}

/* The simulator gives all ranks the same origins, from which their clocks go on. */
void use_virtual_time(void) {
    realtime_origin = take(), monotonic_origin = take();
    hpcsim_counting = computing == COMPUTING_COUNTED;
    if (!is_virtual) {
        reading_cost = SECOND;
        for (int i = 0; i < 100; i++) {
            long first = real_clock(CLOCK_MONOTONIC), cost = real_clock(CLOCK_MONOTONIC) - first;
            reading_cost = MIN(reading_cost, cost);
        }
    }
    is_virtual = true;
    sample_cpu_clock();
}

static bool follows_virtual_time(void) { return drives_devices ? link_holds == 0 : is_virtual && !me->frame; }

/* Returns picoseconds since the job began, after sleeping for some nanoseconds. */
static long virtual_time(enum call call, long sleep) {
    if (drives_devices)
        return device_time(call == CALL_sleep, sleep);
    if (me->initialised && !me->frame) {
        stop_clock();
        begin_call(call);
        put(sleep);
        await_reply();
        start_clock();
    }
    return me->now;
}

API double MPI_Wtime(void) { return 1e-12 * virtual_time(CALL_read_clock, 0); }

API double MPI_Wtick(void) { return 1e-9; }

static bool origin_of(clockid_t id, long *origin) {
    bool is_realtime = id == CLOCK_REALTIME || id == CLOCK_REALTIME_COARSE;
    bool is_monotonic = id == CLOCK_MONOTONIC || id == CLOCK_MONOTONIC_RAW || id == CLOCK_MONOTONIC_COARSE || id == CLOCK_BOOTTIME;
    *origin = is_realtime ? realtime_origin : is_monotonic ? monotonic_origin : 0;
    /* A real rank spins while it waits, so its CPU time is its elapsed time. */
    return follows_virtual_time() && (is_realtime || is_monotonic || id == CLOCK_PROCESS_CPUTIME_ID || id == CLOCK_THREAD_CPUTIME_ID);
}

EXPORTED int clock_gettime(clockid_t id, struct timespec *t) {
    long origin;
    if (!origin_of(id, &origin))
        return ORIGINAL(clock_gettime)(id, t);
    long now = origin + virtual_time(CALL_read_clock, 0) / 1000;
    *t = (struct timespec){now / SECOND, now % SECOND};
    return 0;
}

EXPORTED int gettimeofday(struct timeval *t, void *zone) {
    if (!follows_virtual_time())
        return ORIGINAL(gettimeofday)(t, zone);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    *t = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
    return 0;
}

EXPORTED time_t time(time_t *t) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return t ? *t = now.tv_sec : now.tv_sec;
}

EXPORTED clock_t clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return now.tv_sec * CLOCKS_PER_SEC + now.tv_nsec / (SECOND / CLOCKS_PER_SEC);
}

/* Fortran's cpu_time reads this. */
EXPORTED int getrusage(__rusage_who_t who, struct rusage *usage) {
    int result = ORIGINAL(getrusage)(who, usage);
    if (result == 0 && who != RUSAGE_CHILDREN && follows_virtual_time()) {
        struct timespec now;
        clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
        usage->ru_utime = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
        usage->ru_stime = (struct timeval){0};
    }
    return result;
}

EXPORTED int clock_nanosleep(clockid_t id, int flags, const struct timespec *t, struct timespec *left) {
    long origin;
    if (!origin_of(id, &origin) || !(me->initialised || drives_devices))
        return ORIGINAL(clock_nanosleep)(id, flags, t, left);
    if (t->tv_sec < 0 || t->tv_nsec < 0 || t->tv_nsec >= SECOND)
        return EINVAL;
    long sleep = MIN(t->tv_sec, INT32_MAX * 2L) * SECOND + t->tv_nsec;
    if (flags & TIMER_ABSTIME)
        sleep -= origin + virtual_time(CALL_now, 0) / 1000;
    virtual_time(CALL_sleep, MAX(sleep, 0));
    return 0;
}

EXPORTED int nanosleep(const struct timespec *t, struct timespec *left) {
    int error = clock_nanosleep(CLOCK_MONOTONIC, 0, t, left);
    return error ? (errno = error, -1) : 0;
}

EXPORTED int usleep(useconds_t microseconds) { return nanosleep(&(struct timespec){microseconds / 1000000, microseconds % 1000000 * 1000L}, NULL); }

EXPORTED unsigned sleep(unsigned seconds) {
    struct timespec left = {0};
    return nanosleep(&(struct timespec){seconds, 0}, &left) == 0 ? 0 : left.tv_sec;
}
