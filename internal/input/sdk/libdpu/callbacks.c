/* Callbacks. Each runs on a thread of its own, which a dispatcher starts when the simulator says that its turn has come. */
#include <stdatomic.h>

#include "library.h"

_Thread_local bool in_callback;

struct callback {
    dpu_error_t (*function)(struct dpu_set_t, uint32_t, void *);
    void *argument;
    struct dpu_set_t set;
    dpu_callback_flags_t flags;
    atomic_uint calls_left;
};

struct turn {
    struct callback *callback;
    uint32_t index;
    long thread;
};

static void start_thread(void *(*function)(void *), void *argument) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, function, argument) != 0)
        hpcsim_end_run("no thread could be started for a callback");
    pthread_detach(thread);
}

static void drop_call(struct callback *c) {
    if (--c->calls_left == 0)
        free(c);
}

static void *call_back(void *argument) {
    MESSAGE(m);
    struct turn turn = *(struct turn *)argument;
    struct callback *c = turn.callback;
    struct dpu_set_t set = c->set;
    free(argument);
    if (c->flags & DPU_CALLBACK_SINGLE_CALL)
        turn.index = UINT32_MAX;
    else if (set.kind == DPU_SET_RANKS)
        set = dpu_set_from_rank(&set.list.ranks[turn.index]);
    in_callback = !(c->flags & DPU_CALLBACK_NONBLOCKING);
    hpcsim_become_thread(turn.thread);
    dpu_error_t status = c->function(set, turn.index, c->argument);
    drop_call(c);
    add_text(&m, status == DPU_OK ? "" : name_of(status));
    add_text(&m, *cause_of(status) ? cause_of(status) : "a callback returned it");
    ask(&m, "end_callback");
    return NULL;
}

/* It ends when no callback is left to wait for. */
static void *dispatch(void *unused) {
    for (;;) {
        MESSAGE(m);
        if (ask(&m, "next_callback") != DPU_OK)
            return unused;
        struct turn turn = {.callback = (struct callback *)next_word(&m)};
        if (!turn.callback)
            return unused;
        turn.index = next_word(&m);
        if ((turn.thread = next_word(&m)))
            start_thread(call_back, memcpy(zeroed(sizeof turn), &turn, sizeof turn));
        else
            drop_call(turn.callback); /* since earlier work has failed */
    }
}

dpu_error_t dpu_callback(struct dpu_set_t set, dpu_error_t (*function)(struct dpu_set_t, uint32_t, void *), void *argument, dpu_callback_flags_t flags) {
    MESSAGE(m);
    uint32_t ranks;
    if (flags & DPU_CALLBACK_NONBLOCKING && !(flags & DPU_CALLBACK_ASYNC))
        return refuse(DPU_ERR_NONBLOCKING_SYNC_CALLBACK, "DPU_CALLBACK_NONBLOCKING needs DPU_CALLBACK_ASYNC");
    TRY(dpu_get_nr_ranks(set, &ranks));
    TRY(add_set(&m, set));
    struct callback *c = zeroed(sizeof *c);
    *c = (struct callback){function, argument, set, flags, flags & DPU_CALLBACK_SINGLE_CALL ? 1 : ranks};
    add(&m, (long)c);
    add(&m, flags & DPU_CALLBACK_SINGLE_CALL);
    add(&m, !(flags & DPU_CALLBACK_NONBLOCKING));
    TRY(ask(&m, "callback"));
    bool needs_dispatcher = next_word(&m);
    if (needs_dispatcher)
        start_thread(dispatch, NULL);
    return flags & DPU_CALLBACK_ASYNC ? DPU_OK : dpu_sync(set);
}
