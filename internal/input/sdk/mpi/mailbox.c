/* Memory that a run's only process shares with the simulator. Waking a process takes longer than most replies do, so
 * each side watches its box for a while before it reads the socket. The simulator's mailbox_linux.go is the twin of this. */
#include <sched.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "libc.h"

enum { ON_SOCKET, WATCHED, DELIVERED };

struct box {
    _Atomic long state;
    char message[(1 << 16) - sizeof(long)];
};

static struct {
    struct box in, out;
} *boxes;

/* Watching pauses for longer and longer if it is in vain, as it is when the computer has no core to spare. */
enum { PATIENCE_NS = 200000, LOOKS_BEFORE_YIELDING = 2000, LONGEST_PAUSE = 4096 };
static int pause_length, paused;
static bool watching;

void open_mailbox(void) {
    const char *number = getenv("HPCSIM_MAILBOX");
    if (!number)
        return;
    if ((boxes = mmap(NULL, sizeof *boxes, PROT_READ | PROT_WRITE, MAP_SHARED, atoi(number), 0)) == MAP_FAILED)
        boxes = NULL;
    else
        close(atoi(number));
}

static bool stop_watch(struct box *b, long state) { return atomic_compare_exchange_strong(&b->state, &(long){WATCHED}, state); }

bool post(const void *message, long size) {
    if (!boxes)
        return false;
    watching = paused++ >= pause_length;
    boxes->in.state = watching ? WATCHED : ON_SOCKET;
    bool fits = size <= (long)sizeof boxes->out.message;
    if (fits)
        memcpy(boxes->out.message, message, size);
    return stop_watch(&boxes->out, fits ? DELIVERED : ON_SOCKET) && fits;
}

static long nanoseconds(void) {
    struct timespec t;
    ORIGINAL(clock_gettime)(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1000000000 + t.tv_nsec;
}

const void *collect(void) {
    if (!watching)
        return NULL;
    bool in_vain = false;
    for (long looks = 1, start = nanoseconds(); boxes->in.state == WATCHED && !in_vain; looks++) {
        if (looks % LOOKS_BEFORE_YIELDING == 0) {
            sched_yield();
            in_vain = nanoseconds() - start > PATIENCE_NS;
        }
    }
    watching = false, paused = 0, pause_length = in_vain ? MIN(2 * pause_length + 1, LONGEST_PAUSE) : pause_length / 2;
    return !stop_watch(&boxes->in, ON_SOCKET) && boxes->in.state == DELIVERED ? boxes->in.message : NULL;
}
