/* Messages between two ranks. */
#include "runtime.h"

enum mode { STANDARD, SYNCHRONOUS, BUFFERED };

/* Returns a peer's rank in the simulator's communicator. */
static int peer_in(const struct comm *c, int rank, int tag, bool receiving) {
    if (tag < 0 && !(receiving && tag == MPI_ANY_TAG))
        fail(MPI_ERR_TAG, "a tag is %d", tag);
    if (rank == MPI_PROC_NULL || (receiving && rank == MPI_ANY_SOURCE))
        return rank;
    if (rank < 0 || rank >= peers_of(c))
        fail(MPI_ERR_RANK, "a communicator of %d has no rank %d", peers_of(c), rank);
    return c->remote_start + rank;
}

static void start_send(struct request *r) {
    if (r->mode == BUFFERED && r->peer != MPI_PROC_NULL && size_of(r->source) > me->send_buffer_size)
        fail(MPI_ERR_BUFFER, "a message of %ld bytes does not fit the attached buffer of %d", size_of(r->source), me->send_buffer_size);
    begin_call(CALL_isend);
    put_request(r);
    PUT(r->comm->id, r->peer, r->tag, r->mode);
    put_buffer(r->source);
    end_call();
}

static void start_receive(struct request *r) {
    begin_call(CALL_irecv);
    put_request(r);
    PUT(r->comm->id, r->peer, r->tag);
    end_call();
}

static struct request *sending(enum mode mode, const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm) {
    struct comm *c = comm_of(comm);
    struct buffer source = buffer_of(buf, count, datatype);
    int peer = peer_in(c, dest, tag, false);
    struct request *r = new_request(c);
    r->source = source, r->peer = peer, r->tag = tag, r->mode = mode, r->start = start_send;
    retain(source.type);
    return r;
}

static struct request *receiving(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm) {
    struct comm *c = comm_of(comm);
    struct buffer target = buffer_of(buf, count, datatype);
    int peer = peer_in(c, source, tag, true);
    struct request *r = new_request(c);
    r->peer = peer, r->tag = tag, r->start = start_receive;
    add_target(r, 1, target);
    return r;
}

static struct request *once(struct request *r) {
    r->start(r);
    r->start = NULL;
    return r;
}

/* A ready send is a standard one. */
#define SENDING(mode) sending(mode, buf, count, datatype, dest, tag, comm)
#define SEND(mode) { ENTER; return finish(once(SENDING(mode)), MPI_STATUS_IGNORE); }
#define START_SEND(mode, start) { ENTER_FOR(request); return hand_over(start(SENDING(mode)), request); }
#define LATER

API int MPI_Send(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm) SEND(STANDARD)
API int MPI_Rsend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm) SEND(STANDARD)
API int MPI_Ssend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm) SEND(SYNCHRONOUS)
API int MPI_Bsend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm) SEND(BUFFERED)
API int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm, MPI_Request *request) START_SEND(STANDARD, once)
API int MPI_Irsend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm, MPI_Request *request) START_SEND(STANDARD, once)
API int MPI_Issend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm, MPI_Request *request) START_SEND(SYNCHRONOUS, once)
API int MPI_Ibsend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm, MPI_Request *request) START_SEND(BUFFERED, once)
API int MPI_Send_init(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm, MPI_Request *request) START_SEND(STANDARD, LATER)
API int MPI_Rsend_init(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm, MPI_Request *request) START_SEND(STANDARD, LATER)
API int MPI_Ssend_init(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm, MPI_Request *request) START_SEND(SYNCHRONOUS, LATER)
API int MPI_Bsend_init(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm, MPI_Request *request) START_SEND(BUFFERED, LATER)

API int MPI_Recv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm, MPI_Status *status) {
    ENTER;
    return finish(once(receiving(buf, count, datatype, source, tag, comm)), status);
}

API int MPI_Irecv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm, MPI_Request *request) {
    ENTER_FOR(request);
    return hand_over(once(receiving(buf, count, datatype, source, tag, comm)), request);
}

API int MPI_Recv_init(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm, MPI_Request *request) {
    ENTER_FOR(request);
    return hand_over(receiving(buf, count, datatype, source, tag, comm), request);
}

API int MPI_Startall(int count, MPI_Request requests[]) {
    ENTER;
    for (int i = 0; i < count; i++) {
        struct request *r = request_of(requests[i]);
        if (!r || !r->start || r->active)
            fail(MPI_ERR_REQUEST, "only a persistent request that is not active can be started");
        r->start(r);
    }
    return MPI_SUCCESS;
}

API int MPI_Start(MPI_Request *request) { return MPI_Startall(1, request); }

API int MPI_Sendrecv(const void *sendbuf, int sendcount, MPI_Datatype sendtype, int dest, int sendtag, void *recvbuf, int recvcount, MPI_Datatype recvtype, int source, int recvtag, MPI_Comm comm, MPI_Status *status) {
    ENTER;
    struct request *both[] = {receiving(recvbuf, recvcount, recvtype, source, recvtag, comm), sending(STANDARD, sendbuf, sendcount, sendtype, dest, sendtag, comm)};
    once(both[0]), once(both[1]);
    await_requests(both, 2, FOR_ALL);
    finish(both[1], MPI_STATUS_IGNORE);
    return finish(both[0], status);
}

/* A send takes its data as it starts, so the receive may overwrite it. */
API int MPI_Sendrecv_replace(void *buf, int count, MPI_Datatype datatype, int dest, int sendtag, int source, int recvtag, MPI_Comm comm, MPI_Status *status) {
    return MPI_Sendrecv(buf, count, datatype, dest, sendtag, buf, count, datatype, source, recvtag, comm, status);
}

API int MPI_Buffer_attach(void *buffer, int size) {
    ENTER;
    if (me->send_buffer)
        fail(MPI_ERR_BUFFER, "a buffer is attached already");
    me->send_buffer = buffer, me->send_buffer_size = size;
    return MPI_SUCCESS;
}

API int MPI_Buffer_detach(void *buffer_addr, int *size) {
    ENTER;
    *(void **)buffer_addr = me->send_buffer, *size = me->send_buffer_size;
    me->send_buffer = NULL, me->send_buffer_size = 0;
    return MPI_SUCCESS;
}

/* With a place for a message, it claims what it finds. The message is a request that has yet to start. */
static int probe(int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message, MPI_Status *status) {
    struct comm *c = comm_of(comm);
    int peer = peer_in(c, source, tag, true);
    struct request *claim = message && peer != MPI_PROC_NULL ? new_request(c) : NULL;
    begin_call(CALL_probe);
    PUT(c->id, peer, tag, !flag, claim ? claim->object.handle : 0);
    await_reply();
    bool found = take();
    long from = take(), found_tag = take(), size = take();
    if (flag)
        *flag = found;
    if (message)
        *message = !found ? MPI_MESSAGE_NULL : claim ? claim->object.handle : MPI_MESSAGE_NO_PROC;
    if (!found)
        release(claim);
    else if (status != MPI_STATUS_IGNORE) {
        status->MPI_SOURCE = from >= 0 ? from - c->remote_start : from, status->MPI_TAG = found_tag, status->hpcsim_bytes_high = 0;
        set_status_bytes(status, size);
    }
    return MPI_SUCCESS;
}

API int MPI_Probe(int source, int tag, MPI_Comm comm, MPI_Status *status) {
    ENTER;
    return probe(source, tag, comm, NULL, NULL, status);
}

API int MPI_Iprobe(int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status) {
    ENTER;
    return probe(source, tag, comm, flag, NULL, status);
}

API int MPI_Mprobe(int source, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status) {
    ENTER;
    return probe(source, tag, comm, NULL, message, status);
}

API int MPI_Improbe(int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message, MPI_Status *status) {
    ENTER;
    return probe(source, tag, comm, flag, message, status);
}

static struct request *receive_claimed(void *buf, int count, MPI_Datatype datatype, MPI_Message *message) {
    MPI_Message claim = *message;
    *message = MPI_MESSAGE_NULL;
    if (claim == MPI_MESSAGE_NO_PROC)
        return once(receiving(buf, count, datatype, MPI_PROC_NULL, MPI_ANY_TAG, MPI_COMM_WORLD));
    struct request *r = object_of(claim, REQUEST, MPI_ERR_REQUEST, "message");
    add_target(r, 1, buffer_of(buf, count, datatype));
    begin_call(CALL_imrecv);
    put_request(r);
    put(r->comm->id);
    end_call();
    return r;
}

API int MPI_Mrecv(void *buf, int count, MPI_Datatype datatype, MPI_Message *message, MPI_Status *status) {
    ENTER;
    return finish(receive_claimed(buf, count, datatype, message), status);
}

API int MPI_Imrecv(void *buf, int count, MPI_Datatype datatype, MPI_Message *message, MPI_Request *request) {
    ENTER_FOR(request);
    return hand_over(receive_claimed(buf, count, datatype, message), request);
}
