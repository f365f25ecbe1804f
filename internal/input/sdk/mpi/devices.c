/* The requests of a program that drives devices. Its threads wait for them side by side in virtual time.
 *
 * That time may pass only when no thread could still make an earlier request: when each waits here, or sleeps in
 * Linux, as on a mutex or at a barrier of OpenMP. The thread that came last watches for this, and lets it pass. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "devices.h"
#include "libc.h"

bool drives_devices;
PER_THREAD int link_holds;

struct waiter {
    long thread;
    pid_t task;
    long *answer;
    pthread_cond_t wake;
    struct waiter *next;
};

enum { MICROSECOND = 1000, MILLISECOND = 1000000, SECOND = 1000000000, UNTIL_AN_ANSWER = -1 };

static pthread_mutex_t link_lock = PTHREAD_MUTEX_INITIALIZER;
static struct waiter *waiters; /* the latest first */
/* Threads that are not asleep, whatever Linux says: those that wait for the lock, or that have an answer to take. */
static atomic_int stirring;
static long thread_count;
static PER_THREAD long thread_number;

/* When the link was last released. */
static long released_wall, released_cpu;

/* Virtual time that has passed beside a thread which was computing: in all, and when this thread last left. */
static long paced;
static PER_THREAD long paced_before;
static struct {
    pid_t task;
    long cpu, unpaced;
} runner;

void hold_link(void) {
    if (link_holds++ == 0) {
        stirring++;
        pthread_mutex_lock(&link_lock);
        stirring--;
    }
}

void release_link(void) {
    if (link_holds == 0 || --link_holds > 0)
        return;
    if (computing == COMPUTING_MEASURED)
        released_wall = real_clock(CLOCK_MONOTONIC), released_cpu = real_clock(CLOCK_PROCESS_CPUTIME_ID);
    paced_before = paced, runner.task = 0;
    pthread_mutex_unlock(&link_lock);
}

static bool is_waiting(pid_t task) {
    for (struct waiter *w = waiters; w; w = w->next)
        if (w->task == task)
            return true;
    return false;
}

static bool is_running(DIR *tasks, pid_t task) {
    char text[128];
    snprintf(text, sizeof text, "%d/stat", task);
    int file = openat(dirfd(tasks), text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    long size = syscall(SYS_read, file, text, sizeof text - 1);
    close(file);
    text[MAX(size, 0)] = 0;
    const char *name_end = strrchr(text, ')');
    return name_end && name_end[1] && (name_end[2] == 'R' || name_end[2] == 'D');
}

/* Returns another thread that is at work in the program, or 0. */
static pid_t find_runner(void) {
    enum { LINKS_WITH_ONE_THREAD = 3, LOOKS = 2 }; /* one look can miss a thread that another wakes meanwhile */
    struct stat folder;
    DIR *tasks;
    if (stat("/proc/self/task", &folder) != 0 || folder.st_nlink == LINKS_WITH_ONE_THREAD || !(tasks = opendir("/proc/self/task")))
        return 0;
    pid_t self = syscall(SYS_gettid), found = 0;
    for (int look = 0; look < LOOKS && !found; look++) {
        rewinddir(tasks);
        for (struct dirent *entry; !found && (entry = readdir(tasks));) {
            pid_t task = atoi(entry->d_name);
            if (task > 0 && task != self && !is_waiting(task) && is_running(tasks, task))
                found = task;
        }
    }
    closedir(tasks);
    return found;
}

static long *take_answer(void) {
    long size;
    const void *bytes = take_bytes(&size);
    return copy_of(bytes, size, 1);
}

static void advance(long most) {
    long before = me->now;
    begin_call(CALL_advance);
    put(most);
    await_reply();
    if (most != UNTIL_AN_ANSWER)
        paced += (me->now - before) / 1000;
    for (long count = take(); count > 0; count--) {
        long thread = take();
        struct waiter *w = waiters;
        while (w->thread != thread)
            w = w->next;
        w->answer = take_answer();
        stirring++;
        pthread_cond_signal(&w->wake);
    }
}

/* Lets time pass as fast as a thread computes, which may be spinning until it does. Where computing is not measured,
 * that begins only after a while, since such a run should repeat exactly. */
static void keep_pace_with(pid_t task) {
    const clockid_t cpu_clock_of_task = (clockid_t)(~(unsigned)task << 3 | 6);
    long cpu = real_clock(cpu_clock_of_task);
    if (runner.task != task)
        runner.task = task, runner.cpu = cpu, runner.unpaced = computing == COMPUTING_MEASURED ? 0 : SECOND;
    long step = cpu - runner.cpu - runner.unpaced;
    if (step >= MILLISECOND) {
        runner.cpu = cpu, runner.unpaced = 0;
        advance(step);
    }
}

static void await_answer(struct waiter *w) {
    for (long nap = 20 * MICROSECOND; !w->answer; nap = MIN(2 * nap, 2 * MILLISECOND)) {
        if (w != waiters) {
            pthread_cond_wait(&w->wake, &link_lock);
            nap = 10 * MICROSECOND;
            continue;
        }
        pid_t task = stirring ? 0 : find_runner();
        if (!task && !stirring)
            advance(UNTIL_AN_ANSWER);
        else if (!stirring)
            keep_pace_with(task);
        long until = real_clock(CLOCK_REALTIME) + nap;
        if (!w->answer)
            pthread_cond_timedwait(&w->wake, &link_lock, &(struct timespec){until / SECOND, until % SECOND});
    }
}

static void put_device_request(const char *name, const long *words, long count) {
    put_text(name);
    for (long i = 0; i < count; i++)
        put(words[i]);
}

static long *request_alone(const char *name, const long *words, long count) {
    if (computing == COMPUTING_MEASURED && !me->finalised) {
        /* Other threads may have computed while this one slept. */
        long wall = real_clock(CLOCK_MONOTONIC) - released_wall;
        if (wall > MILLISECOND)
            me->pending = MAX(me->pending, MIN(wall, real_clock(CLOCK_PROCESS_CPUTIME_ID) - released_cpu));
    }
    begin_call(CALL_request);
    put_device_request(name, words, count);
    await_reply();
    return take_answer();
}

static long *request_beside_others(const char *name, const long *words, long count) {
    long work = computing == COMPUTING_MEASURED ? MAX(me->pending - (paced - paced_before), 0) : me->pending;
    me->pending = 0;
    thread_number = thread_number ? thread_number : ++thread_count;
    begin_call(CALL_thread_request);
    PUT(thread_number, work);
    put_device_request(name, words, count);
    end_call();

    struct waiter w = {thread_number, syscall(SYS_gettid), NULL, PTHREAD_COND_INITIALIZER, waiters}, **link = &waiters;
    waiters = &w;
    await_answer(&w);
    while (*link != &w)
        link = &(*link)->next;
    *link = w.next;
    stirring--;
    if (waiters)
        pthread_cond_signal(&waiters->wake);
    pthread_cond_destroy(&w.wake);
    return w.answer;
}

long *hpcsim_request(const char *name, const long *words, long count) {
    int saved = errno, cancellable;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellable);
    hold_link();
    stop_clock();
    if (!thread_number)
        paced_before = paced; /* it may be a new thread */
    bool alone = !waiters && thread_number >= 0 && !find_runner() && !stirring;
    long *answer = alone ? request_alone(name, words, count) : request_beside_others(name, words, count);
    sample_cpu_clock();
    release_link();
    start_clock();
    pthread_setcancelstate(cancellable, NULL);
    errno = saved;
    return answer;
}

void hpcsim_become_thread(long number) {
    hold_link();
    thread_number = number;
    sample_cpu_clock();
    release_link();
    start_clock();
}

long device_time(bool sleeps, long nanoseconds) {
    if (link_holds == 0)
        free(hpcsim_request(sleeps ? "sleep" : "clock", &nanoseconds, 1));
    return me->now;
}

static void leave_to_parent(void) { drives_devices = false, is_virtual = false; }

bool hpcsim_attach(void) {
    if (!open_link())
        return false;
    if (getenv("HPCSIM_RANKS"))
        end_run("ranks that use DPUs cannot share a process; remove workload.processes");
    unsetenv("HPCSIM_LINK"); /* its children load libdpu too, and are no hosts */
    take_over_process();
    begin_call(CALL_attach);
    put(getpid());
    await_reply();
    computing = take();
    use_virtual_time();
    pthread_atfork(NULL, NULL, leave_to_parent);
    drives_devices = true;
    hpcsim_become_thread(0);
    return true;
}

_Noreturn void hpcsim_end_run(const char *reason) {
    hold_link();
    end_run("%s", reason);
}

/* These two stand in where Linux does not let the simulator reach this process's memory. */
void answer_peek(void) {
    const void *address = (const void *)take();
    long size = take();
    begin_call(CALL_answer);
    memcpy(put_bytes(size), address, size);
}

void answer_poke(void) {
    void *address = (void *)take();
    long size;
    const void *bytes = take_bytes(&size);
    memcpy(address, bytes, size);
    begin_call(CALL_answer);
}
