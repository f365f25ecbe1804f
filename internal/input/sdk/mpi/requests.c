/* Operations under way. */
#include <stdio.h>

#include "runtime.h"

MPI_Fint *MPI_F_STATUS_IGNORE, *MPI_F_STATUSES_IGNORE;

MPI_Status empty_status(void) { return (MPI_Status){.MPI_SOURCE = MPI_ANY_SOURCE, .MPI_TAG = MPI_ANY_TAG}; }

void set_status_bytes(MPI_Status *status, long bytes) {
    status->hpcsim_bytes_low = (int)bytes;
    status->hpcsim_bytes_high = (unsigned)(bytes >> 32) << 1 | (status->hpcsim_bytes_high & 1);
}

long status_bytes(const MPI_Status *status) { return (long)((unsigned)status->hpcsim_bytes_high >> 1) << 32 | (unsigned)status->hpcsim_bytes_low; }

static void destroy_request(struct object *object) {
    struct request *r = (struct request *)object;
    for (long i = 0; i < r->target_count; i++)
        release(r->targets[i].type);
    if (r->targets != &r->only_target)
        free(r->targets);
    release(r->source.type), release(r->op), release(r->comm), free(r->problem);
}

void deliver_to(struct request *r, struct buffer target) {
    long size;
    const void *data = take_bytes(&size);
    if (size > size_of(target) && r->status.MPI_ERROR == MPI_SUCCESS) {
        char text[128];
        snprintf(text, sizeof text, "a message of %ld bytes was truncated, as its buffer holds only %ld", size, size_of(target));
        r->status.MPI_ERROR = MPI_ERR_TRUNCATE, r->problem = strdup(text);
    }
    unpack(data, size, target);
    set_status_bytes(&r->status, MIN(size, size_of(target)));
}

static void deliver_to_targets(struct request *r) {
    long blocks = take(), size;
    for (long i = 0; i < blocks; i++) {
        if (i < r->target_count)
            deliver_to(r, r->targets[i]);
        else
            take_bytes(&size);
    }
}

struct request *new_request(struct comm *comm) {
    struct request *r = new_object(REQUEST, sizeof *r, destroy_request);
    r->comm = retain(comm), r->deliver = deliver_to_targets, r->status = empty_status();
    return r;
}

struct request *request_of(MPI_Request handle) { return handle == MPI_REQUEST_NULL ? NULL : object_of(handle, REQUEST, MPI_ERR_REQUEST, "request"); }

/* Room is how many targets the request will have. */
void add_target(struct request *r, long room, struct buffer target) {
    if (!r->targets)
        r->targets = room == 1 ? &r->only_target : allocate(room, sizeof *r->targets);
    r->targets[r->target_count++] = target;
    retain(target.type);
}

void put_request(struct request *r) {
    r->active = true, r->complete = false, r->status = empty_status();
    put(r->object.handle);
}

static bool is_with_simulator(const struct request *r) { return r && r->active && !r->complete && !r->query; }

static void take_result(struct request *r) {
    long source = take(), tag = take();
    r->status.MPI_SOURCE = source >= 0 ? source - r->comm->remote_start : source, r->status.MPI_TAG = tag;
    r->status.hpcsim_bytes_high = take();
    r->deliver(r);
    r->complete = true;
}

static void ask_about(struct request *const *requests, long count, enum waiting how) {
    begin_call(CALL_wait);
    put(how);
    for (long i = 0; i < count; i++)
        if (is_with_simulator(requests[i]))
            put(requests[i]->object.handle);
    await_reply();
    for (long done = take(); done > 0; done--)
        take_result(request_of(take()));
}

/* Whatever the rank has just waited for may be what tells it that a freed receive is complete. */
static void adopt_orphans(void) {
    for (struct request **at = &me->orphans, *r; (r = *at);) {
        ask_about(&r, 1, NOT_AT_ALL);
        if (r->complete)
            *at = r->next_orphan, release(r);
        else
            at = &r->next_orphan;
    }
}

void await_requests(struct request *const *requests, long count, enum waiting how) {
    bool any_open = false;
    for (long i = 0; i < count; i++)
        any_open |= is_with_simulator(requests[i]);
    if (any_open)
        ask_about(requests, count, how), adopt_orphans();
}

/* The last request to fail is gone by the time that its error is raised. */
static char last_problem[MPI_MAX_ERROR_STRING];

static void note_failure(struct request *r) {
    snprintf(last_problem, sizeof last_problem, "%s", r->problem ? r->problem : "a request failed");
    free(r->problem), r->problem = NULL;
    if (r->comm->object.references != 1)
        blame(&r->comm->object);
}

int check_outcome(int error) {
    if (error != MPI_SUCCESS)
        fail(error, "%s", last_problem);
    return MPI_SUCCESS;
}

int retire(struct request *r, MPI_Request *handle, MPI_Status *status) {
    if (r->query)
        CALL_BACK(r->status.MPI_ERROR = r->query(r->extra, &r->status));
    int error = r->status.MPI_ERROR;
    if (status != MPI_STATUS_IGNORE) {
        int kept = status->MPI_ERROR; /* only a call for several requests sets that */
        *status = r->status, status->MPI_ERROR = kept;
    }
    r->active = false;
    if (error != MPI_SUCCESS)
        note_failure(r);
    if (r->free) {
        int freeing;
        CALL_BACK(freeing = r->free(r->extra));
        error = error != MPI_SUCCESS ? error : freeing;
    }
    if (!r->start)
        release(r), *handle = MPI_REQUEST_NULL;
    return error;
}

int finish(struct request *r, MPI_Status *status) {
    await_requests(&r, 1, FOR_ALL);
    return check_outcome(retire(r, &(MPI_Request){0}, status));
}

int hand_over(struct request *r, MPI_Request *handle) {
    if (!handle)
        return finish(r, MPI_STATUS_IGNORE);
    *handle = r->object.handle;
    return MPI_SUCCESS;
}

/* Lets an operation go on with nobody to wait for it. */
void disown(struct request *r) {
    if (is_with_simulator(r) && r->target_count > 0) {
        r->next_orphan = me->orphans, me->orphans = r;
        return;
    }
    if (is_with_simulator(r)) {
        begin_call(CALL_forget);
        put(r->object.handle);
        end_call();
    }
    if (r->free)
        CALL_USERS(r->free(r->extra));
    release(r);
}

API int MPI_Request_free(MPI_Request *request) {
    ENTER;
    disown(object_of(*request, REQUEST, MPI_ERR_REQUEST, "request"));
    *request = MPI_REQUEST_NULL;
    return MPI_SUCCESS;
}

API int MPI_Cancel(MPI_Request *request) {
    ENTER;
    struct request *r = object_of(*request, REQUEST, MPI_ERR_REQUEST, "request");
    if (r->cancel)
        CALL_USERS(r->cancel(r->extra, r->complete));
    if (is_with_simulator(r)) {
        begin_call(CALL_cancel);
        put(r->object.handle);
        end_call();
    }
    return MPI_SUCCESS;
}

API int MPI_Test_cancelled(const MPI_Status *status, int *flag) {
    *flag = status->hpcsim_bytes_high & 1;
    return MPI_SUCCESS;
}

API int MPI_Status_set_cancelled(MPI_Status *status, int flag) {
    status->hpcsim_bytes_high = (status->hpcsim_bytes_high & ~1) | (flag != 0);
    return MPI_SUCCESS;
}

API int MPI_Status_c2f(const MPI_Status *c_status, MPI_Fint *f_status) {
    memcpy(f_status, c_status, sizeof *c_status);
    return MPI_SUCCESS;
}

API int MPI_Status_f2c(const MPI_Fint *f_status, MPI_Status *c_status) {
    memcpy(c_status, f_status, sizeof *c_status);
    return MPI_SUCCESS;
}

API int MPI_Grequest_start(MPI_Grequest_query_function *query_fn, MPI_Grequest_free_function *free_fn, MPI_Grequest_cancel_function *cancel_fn, void *extra_state, MPI_Request *request) {
    ENTER_FOR(request);
    struct request *r = new_request(me->self);
    r->query = query_fn, r->free = free_fn, r->cancel = cancel_fn, r->extra = extra_state, r->active = true;
    return hand_over(r, request);
}

API int MPI_Grequest_complete(MPI_Request request) {
    ENTER;
    ((struct request *)object_of(request, REQUEST, MPI_ERR_REQUEST, "request"))->complete = true;
    return MPI_SUCCESS;
}
