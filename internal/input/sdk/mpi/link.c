/* The socket to the simulator. Both directions carry 64-bit words, and only one side speaks at a time. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "runtime.h"

enum { WORD = sizeof(long), NO_CALL = -1, RESUME = -1 };

/* So many bytes of calls are sent without waiting for one that needs a reply. */
enum { BATCH_BYTES = 1 << 20 };

struct bytes {
    char *data;
    long used, room;
};

static int link_fd = -1;
static struct bytes outgoing, incoming;
static long call_start = NO_CALL, taken;

static void make_room(struct bytes *b, long size) {
    if (size > b->room) {
        b->room = MAX(MAX(size, 2 * b->room), 1 << 16);
        if (!(b->data = realloc(b->data, b->room))) {
            fprintf(stderr, "hpcsim: there is no memory for a message of %ld bytes\n", size);
            _exit(1);
        }
    }
}

static long padded(long size) { return (size + WORD - 1) / WORD * WORD; }

bool open_link(void) {
    const char *number = getenv("HPCSIM_LINK");
    if (link_fd < 0 && number && fcntl(atoi(number), F_SETFD, FD_CLOEXEC) == 0)
        link_fd = atoi(number), open_mailbox();
    return link_fd >= 0;
}

/* The simulator has closed the link, so the run is over. */
static _Noreturn void lose_link(void) {
    if (sharing_process)
        end_shared_process();
    fflush(NULL);
    _exit(1);
}

static void *append(long size) {
    make_room(&outgoing, outgoing.used + size);
    outgoing.used += size;
    return outgoing.data + outgoing.used - size;
}

void put(long number) { *(long *)append(WORD) = number; }

void *put_bytes(long size) {
    put(size);
    return append(padded(size));
}

void put_text(const char *text) { memcpy(put_bytes(strlen(text)), text, strlen(text)); }

/* A batch is its length and its calls. A call is its length, its number, the computing before it, and its arguments. */
void begin_call(enum call call) {
    if (outgoing.used == 0)
        put(0);
    call_start = outgoing.used;
    PUT(0, call, call == CALL_answer ? 0 : me->pending);
    if (call != CALL_answer)
        me->pending = 0;
}

static void close_call(void) {
    *(long *)(outgoing.data + call_start) = outgoing.used - call_start;
    call_start = NO_CALL;
}

void end_call(void) {
    close_call();
    if (outgoing.used > BATCH_BYTES) {
        begin_call(CALL_now);
        await_reply();
    }
}

void abandon_call(void) {
    if (call_start != NO_CALL) {
        me->pending += ((long *)(outgoing.data + call_start))[2];
        outgoing.used = call_start == WORD ? 0 : call_start;
        call_start = NO_CALL;
    }
}

void send_calls(void) {
    close_call();
    *(long *)outgoing.data = outgoing.used;
    for (long sent = post(outgoing.data, outgoing.used) ? outgoing.used : 0; sent < outgoing.used;) {
        long more = send(link_fd, outgoing.data + sent, outgoing.used - sent, 0);
        if (more < 0 && errno != EINTR)
            lose_link();
        sent += MAX(more, 0);
    }
    outgoing.used = 0;
}

static void receive(void) {
    incoming.used = taken = 0;
    const long *posted = collect();
    if (posted) {
        make_room(&incoming, incoming.used = *posted);
        memcpy(incoming.data, posted, incoming.used);
    }
    for (long due = WORD; incoming.used < due;) {
        make_room(&incoming, due);
        long more = recv(link_fd, incoming.data + incoming.used, incoming.room - incoming.used, 0);
        if (more == 0 || (more < 0 && errno != EINTR))
            lose_link();
        if ((incoming.used += MAX(more, 0)) >= WORD)
            due = *(long *)incoming.data;
    }
    take();
}

long take(void) {
    taken += WORD;
    return *(long *)(incoming.data + taken - WORD);
}

const void *take_bytes(long *size) {
    *size = take();
    taken += padded(*size);
    return incoming.data + taken - padded(*size);
}

static void (*const answers[])(void) = {
#define QUESTION(name) answer_##name,
#include "questions.def"
#undef QUESTION
};

/* A message is its length, the rank that it is for, a question or RESUME, and its content. */
void await_turn(void) {
    for (;;) {
        receive();
        switch_to_rank(take());
        long question = take();
        if (question == RESUME) {
            me->now = take();
            sample_cpu_clock();
            return;
        }
        /* An answer takes no virtual time, even if the rank only sleeps. */
        static struct frame asleep = {.function = "a step for another rank"};
        struct frame *outer = me->frame;
        me->frame = outer ? outer : &asleep;
        answers[question]();
        me->frame = outer;
        send_calls();
    }
}

void await_reply(void) {
    int saved = errno;
    send_calls();
    await_turn();
    errno = saved;
}
