/* The collectives that combine data. The simulator runs their steps, and asks a rank for the arithmetic. */
#include "collective.h"

/* In a reduction between two groups, a rank gets the vectors of the whole other group and combines them itself. */
static void deliver_combined(struct request *r) {
    struct buffer whole = r->source, part = r->targets[r->comm->remote_start];
    TEMPORARY(char, total, size_of(whole));
    TEMPORARY(char, next, size_of(whole));
    bool any = false;
    for (long blocks = take(), size; blocks > 0; blocks--) {
        const void *data = take_bytes(&size);
        if (size > 0 && size == size_of(whole)) {
            memcpy(next, data, size);
            if (any)
                combine_packed(r->op, whole.type, whole.count, total, next);
            memcpy(total, next, size), any = true;
        }
    }
    if (any)
        unpack(total + (long)r->peer * whole.type->size, size_of(part), part);
}

/* A vector to reduce, of whose result the caller gets some elements from a first one. */
struct reduction {
    const void *send;
    void *receive;
    long count, first, share;
    MPI_Datatype type;
    MPI_Op op;
    const int *shares; /* of all ranks, if they differ */
};

static int reduce_between_groups(struct comm *c, struct reduction v, int root, MPI_Request *request) {
    int from = root == EVERYONE ? root : roots_peers(root);
    struct request *r = between_groups(c, ONE(v.send, v.count, v.type), others_peer(root), ONE(v.receive, v.share, v.type), from, request);
    if (from == EVERYONE) {
        r->source = (struct buffer){NULL, v.count, retain(committed_type(v.type))}, r->peer = v.first;
        r->op = retain(operator_for(v.op, r->source.type)), r->deliver = deliver_combined;
    }
    return end_collective(r, request);
}

static int reduce(enum collective kind, struct reduction v, int root, struct comm *c, MPI_Request *request) {
    if (root != EVERYONE)
        check_root(c, root);
    if (v.op == MPI_REPLACE || v.op == MPI_NO_OP)
        fail(MPI_ERR_OP, "this operator is only for windows");
    if (c->remote)
        return reduce_between_groups(c, v, root, request);
    bool receives = root == EVERYONE ? kind != EXSCAN || c->rank > 0 : root == c->rank;
    struct buffer data = buffer_of(v.send == MPI_IN_PLACE ? v.receive : v.send, v.count, v.type);
    /* These are kept for good, since the simulator may ask for arithmetic after the caller's own part is over. */
    struct operator *op = retain(operator_for(v.op, retain(data.type)));
    struct request *r = begin_collective(c, kind, root, !v.shares, request);
    PUT(v.op, op->function == NULL, op->commutative, v.type, v.count);
    for (int i = 0; v.shares && i < c->size; i++)
        put(v.shares[i]);
    put_buffer(data);
    if (receives)
        add_target(r, 1, buffer_of(v.receive, v.share, v.type));
    return end_collective(r, request);
}

static int reduce_scatter(struct reduction v, MPI_Comm comm, MPI_Request *request) {
    struct comm *c = comm_of(comm);
    if (v.shares)
        v.share = v.shares[c->rank];
    else
        v.count = v.share * c->size, v.first = v.share * c->rank;
    for (int i = 0; v.shares && i < c->size; i++)
        check_count(v.shares[i]), v.count += v.shares[i], v.first += i < c->rank ? v.shares[i] : 0;
    return reduce(REDUCE_SCATTER, v, EVERYONE, c, request);
}

#define WHOLE ((struct reduction){sendbuf, recvbuf, count, 0, count, datatype, op, NULL})
#define SHARES(share, shares) ((struct reduction){sendbuf, recvbuf, 0, 0, share, datatype, op, shares})

API int MPI_Reduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op, int root, MPI_Comm comm) {
    ENTER;
    return reduce(REDUCE, WHOLE, root, comm_of(comm), NULL);
}

API int MPI_Ireduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op, int root, MPI_Comm comm, MPI_Request *request) {
    ENTER_FOR(request);
    return reduce(REDUCE, WHOLE, root, comm_of(comm), request);
}

API int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op, MPI_Comm comm) {
    ENTER;
    return reduce(ALLREDUCE, WHOLE, EVERYONE, comm_of(comm), NULL);
}

API int MPI_Iallreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Request *request) {
    ENTER_FOR(request);
    return reduce(ALLREDUCE, WHOLE, EVERYONE, comm_of(comm), request);
}

API int MPI_Scan(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op, MPI_Comm comm) {
    ENTER;
    return reduce(SCAN, WHOLE, EVERYONE, intracomm_of(comm), NULL);
}

API int MPI_Iscan(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Request *request) {
    ENTER_FOR(request);
    return reduce(SCAN, WHOLE, EVERYONE, intracomm_of(comm), request);
}

API int MPI_Exscan(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op, MPI_Comm comm) {
    ENTER;
    return reduce(EXSCAN, WHOLE, EVERYONE, intracomm_of(comm), NULL);
}

API int MPI_Iexscan(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Request *request) {
    ENTER_FOR(request);
    return reduce(EXSCAN, WHOLE, EVERYONE, intracomm_of(comm), request);
}

API int MPI_Reduce_scatter(const void *sendbuf, void *recvbuf, const int recvcounts[], MPI_Datatype datatype, MPI_Op op, MPI_Comm comm) {
    ENTER;
    return reduce_scatter(SHARES(0, recvcounts), comm, NULL);
}

API int MPI_Ireduce_scatter(const void *sendbuf, void *recvbuf, const int recvcounts[], MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Request *request) {
    ENTER_FOR(request);
    return reduce_scatter(SHARES(0, recvcounts), comm, request);
}

API int MPI_Reduce_scatter_block(const void *sendbuf, void *recvbuf, int recvcount, MPI_Datatype datatype, MPI_Op op, MPI_Comm comm) {
    ENTER;
    return reduce_scatter(SHARES(recvcount, NULL), comm, NULL);
}

API int MPI_Ireduce_scatter_block(const void *sendbuf, void *recvbuf, int recvcount, MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Request *request) {
    ENTER_FOR(request);
    return reduce_scatter(SHARES(recvcount, NULL), comm, request);
}
