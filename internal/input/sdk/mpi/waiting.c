/* Waiting for requests, and testing them. */
#include "runtime.h"

static bool is_active(const struct request *r) { return r && r->active; }

static bool is_complete(const struct request *r) { return is_active(r) && r->complete; }

static MPI_Status *status_at(MPI_Status *statuses, int i) { return statuses == MPI_STATUSES_IGNORE ? statuses : statuses + i; }

static void set_empty(MPI_Status *status) {
    if (status != MPI_STATUS_IGNORE)
        *status = empty_status();
}

/* Looks up the requests and waits for them. Returns how many are active and how many complete. */
static void progress(int count, const MPI_Request handles[], struct request **requests, enum waiting how, int *active, int *complete) {
    for (bool asked = false;; asked = true) {
        *active = *complete = 0;
        for (int i = 0; i < count; i++)
            requests[i] = request_of(handles[i]), *active += is_active(requests[i]), *complete += is_complete(requests[i]);
        if (*complete == *active || (how == FOR_ANY && *complete > 0) || (asked && how == NOT_AT_ALL))
            return;
        if (asked)
            end_run("it waits for a generalised request that only another thread could complete");
        await_requests(requests, count, how);
    }
}

/* Retires the complete requests. With indices, their statuses are packed at the front. */
static int retire_all(int count, MPI_Request handles[], struct request **requests, int indices[], MPI_Status statuses[]) {
    TEMPORARY(int, errors, count);
    int places = 0;
    bool any_error = false;
    for (int i = 0; i < count; i++) {
        if (is_complete(requests[i])) {
            any_error |= (errors[places] = retire(requests[i], &handles[i], status_at(statuses, places))) != MPI_SUCCESS;
            if (indices)
                indices[places] = i;
            places++;
        } else if (!indices)
            set_empty(status_at(statuses, places++));
    }
    for (int i = 0; i < places && any_error && statuses != MPI_STATUSES_IGNORE; i++)
        statuses[i].MPI_ERROR = errors[i];
    return check_outcome(any_error ? MPI_ERR_IN_STATUS : MPI_SUCCESS);
}

static int all_of(int count, MPI_Request handles[], enum waiting how, int *flag, MPI_Status statuses[]) {
    check_count(count);
    TEMPORARY(struct request *, requests, count);
    int active, complete;
    progress(count, handles, requests, how, &active, &complete);
    return (*flag = complete == active) ? retire_all(count, handles, requests, NULL, statuses) : MPI_SUCCESS;
}

static int some_of(int count, MPI_Request handles[], enum waiting how, int *outcount, int indices[], MPI_Status statuses[]) {
    check_count(count);
    TEMPORARY(struct request *, requests, count);
    int active, complete;
    progress(count, handles, requests, how, &active, &complete);
    if (how == FOR_ANY) /* the others that are complete by now */
        progress(count, handles, requests, NOT_AT_ALL, &active, &complete);
    *outcount = active == 0 ? MPI_UNDEFINED : complete;
    return complete > 0 ? retire_all(count, handles, requests, indices, statuses) : MPI_SUCCESS;
}

static int any_of(int count, MPI_Request handles[], enum waiting how, int *index, int *flag, MPI_Status *status) {
    check_count(count);
    TEMPORARY(struct request *, requests, count);
    int active, complete;
    progress(count, handles, requests, how, &active, &complete);
    *flag = active == 0 || complete > 0, *index = MPI_UNDEFINED;
    for (int i = 0; i < count; i++)
        if (is_complete(requests[i]))
            return check_outcome(retire(requests[*index = i], &handles[i], status));
    if (active == 0)
        set_empty(status);
    return MPI_SUCCESS;
}

API int MPI_Wait(MPI_Request *request, MPI_Status *status) {
    ENTER;
    return any_of(1, request, FOR_ALL, &(int){0}, &(int){0}, status);
}

API int MPI_Test(MPI_Request *request, int *flag, MPI_Status *status) {
    ENTER;
    return any_of(1, request, NOT_AT_ALL, &(int){0}, flag, status);
}

API int MPI_Waitany(int count, MPI_Request requests[], int *indx, MPI_Status *status) {
    ENTER;
    return any_of(count, requests, FOR_ANY, indx, &(int){0}, status);
}

API int MPI_Testany(int count, MPI_Request requests[], int *indx, int *flag, MPI_Status *status) {
    ENTER;
    return any_of(count, requests, NOT_AT_ALL, indx, flag, status);
}

API int MPI_Waitall(int count, MPI_Request requests[], MPI_Status *statuses) {
    ENTER;
    return all_of(count, requests, FOR_ALL, &(int){0}, statuses);
}

API int MPI_Testall(int count, MPI_Request requests[], int *flag, MPI_Status *statuses) {
    ENTER;
    return all_of(count, requests, NOT_AT_ALL, flag, statuses);
}

API int MPI_Waitsome(int incount, MPI_Request requests[], int *outcount, int indices[], MPI_Status *statuses) {
    ENTER;
    return some_of(incount, requests, FOR_ANY, outcount, indices, statuses);
}

API int MPI_Testsome(int incount, MPI_Request requests[], int *outcount, int indices[], MPI_Status *statuses) {
    ENTER;
    return some_of(incount, requests, NOT_AT_ALL, outcount, indices, statuses);
}

API int MPI_Request_get_status(MPI_Request request, int *flag, MPI_Status *status) {
    ENTER;
    struct request *r;
    int active, complete;
    progress(1, &request, &r, NOT_AT_ALL, &active, &complete);
    if (complete && r->query)
        CALL_USERS(r->query(r->extra, &r->status));
    if ((*flag = complete == active) && status != MPI_STATUS_IGNORE)
        *status = active ? r->status : empty_status();
    return MPI_SUCCESS;
}
