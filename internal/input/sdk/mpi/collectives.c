/* The collectives that only move data. */
#include "collective.h"

struct buffer block_of(const struct blocks *b, int peer) {
    if (!b->counts)
        return part_of(buffer_of(b->address, b->count, b->type), b->same ? 0 : (long)peer * b->count, b->count);
    if (b->counts[peer] == 0) /* its type need not be valid */
        return buffer_of(NULL, 0, MPI_BYTE);
    if (!b->types)
        return part_of(buffer_of(b->address, b->counts[peer], b->type), b->displacements[peer], b->counts[peer]);
    MPI_Aint at = (MPI_Aint)b->address + (b->wide_displacements ? b->wide_displacements[peer] : b->displacements[peer]);
    return buffer_of((void *)at, b->counts[peer], b->types[peer]);
}

static struct buffer all_blocks(const struct blocks *b, int peers) { return buffer_of(b->address, (long)peers * b->count, b->type); }

void check_root(const struct comm *c, int root) {
    if ((root < 0 || root >= peers_of(c)) && !(c->remote && (root == MPI_ROOT || root == MPI_PROC_NULL)))
        fail(MPI_ERR_ROOT, "a communicator of %d has no root %d", peers_of(c), root);
}

struct request *begin_collective(struct comm *c, enum collective kind, int root, bool even, const MPI_Request *request) {
    struct request *r = new_request(c);
    begin_call(CALL_collective);
    put_request(r);
    PUT(c->id, kind, root, even, !request);
    return r;
}

int end_collective(struct request *r, MPI_Request *request) {
    end_call();
    return hand_over(r, request);
}

static void put_blocks(const struct blocks *b, int peers) {
    if (!b->counts)
        put_buffer(all_blocks(b, peers));
    for (int i = 0; b->counts && i < peers; i++)
        put_buffer(block_of(b, i));
}

static void expect_blocks(struct request *r, const struct blocks *b, int peers) {
    if (!b->counts)
        add_target(r, 1, all_blocks(b, peers));
    for (int i = 0; b->counts && i < peers; i++)
        add_target(r, peers, block_of(b, i));
}

struct request *between_groups(struct comm *c, struct blocks send, int to, struct blocks receive, int from, const MPI_Request *request) {
    struct request *r = begin_collective(c, BETWEEN_GROUPS, 0, false, request);
    struct buffer nothing = buffer_of(NULL, 0, MPI_BYTE);
    for (int i = 0, all = c->size + c->remote->size; i < all; i++) {
        int peer = i - c->remote_start;
        bool is_remote = peer >= 0 && peer < c->remote->size;
        put_buffer(is_remote && (to == EVERYONE || to == peer) ? block_of(&send, peer) : nothing);
        add_target(r, all, is_remote && (from == EVERYONE || from == peer) ? block_of(&receive, peer) : nothing);
    }
    return r;
}

static int barrier(MPI_Comm comm, MPI_Request *request) { return end_collective(begin_collective(comm_of(comm), BARRIER, 0, true, request), request); }

static int bcast(struct blocks data, int root, MPI_Comm comm, MPI_Request *request) {
    struct comm *c = comm_of(comm);
    check_root(c, root);
    if (c->remote)
        return end_collective(between_groups(c, data, roots_peers(root), data, others_peer(root), request), request);
    struct request *r = begin_collective(c, BCAST, root, true, request);
    if (c->rank == root)
        put_buffer(block_of(&data, 0));
    else
        add_target(r, 1, block_of(&data, 0));
    return end_collective(r, request);
}

/* A root of EVERYONE makes it an allgather. */
static int gather(struct blocks send, struct blocks receive, bool even, int root, MPI_Comm comm, MPI_Request *request) {
    struct comm *c = comm_of(comm);
    if (root != EVERYONE)
        check_root(c, root);
    if (c->remote)
        return end_collective(between_groups(c, send, others_peer(root), receive, root == EVERYONE ? root : roots_peers(root), request), request);
    struct request *r = begin_collective(c, root == EVERYONE ? ALLGATHER : GATHER, root, even, request);
    bool receives = root == EVERYONE || root == c->rank;
    put_buffer(receives && send.address == MPI_IN_PLACE ? block_of(&receive, c->rank) : block_of(&send, 0));
    if (receives)
        expect_blocks(r, &receive, c->size);
    return end_collective(r, request);
}

static int scatter(struct blocks send, struct blocks receive, bool even, int root, MPI_Comm comm, MPI_Request *request) {
    struct comm *c = comm_of(comm);
    check_root(c, root);
    if (c->remote)
        return end_collective(between_groups(c, send, roots_peers(root), receive, others_peer(root), request), request);
    struct request *r = begin_collective(c, SCATTER, root, even, request);
    if (c->rank == root)
        put_blocks(&send, c->size);
    if (c->rank != root || receive.address != MPI_IN_PLACE)
        add_target(r, 1, block_of(&receive, 0));
    return end_collective(r, request);
}

static int alltoall(struct blocks send, struct blocks receive, MPI_Comm comm, MPI_Request *request) {
    struct comm *c = comm_of(comm);
    if (c->remote)
        return end_collective(between_groups(c, send, EVERYONE, receive, EVERYONE, request), request);
    struct request *r = begin_collective(c, ALLTOALL, 0, !receive.counts, request);
    put_blocks(send.address == MPI_IN_PLACE ? &receive : &send, c->size);
    expect_blocks(r, &receive, c->size);
    return end_collective(r, request);
}

static int among_neighbours(struct blocks send, struct blocks receive, MPI_Comm comm, MPI_Request *request) {
    struct topology *t = topology_of(comm_of(comm), 0);
    struct request *r = begin_collective(comm_of(comm), NEIGHBOURS, 0, false, request);
    for (int i = 0; i < t->out; i++)
        if (t->destinations[sending_order(t, i)] != MPI_PROC_NULL)
            put_buffer(block_of(&send, sending_order(t, i)));
    for (int i = 0; i < t->in; i++)
        if (t->sources[i] != MPI_PROC_NULL)
            add_target(r, t->in, block_of(&receive, i));
    return end_collective(r, request);
}

#define WIDE(at, ns, places, ts) ((struct blocks){.address = at, .counts = ns, .wide_displacements = places, .types = ts})

API int MPI_Barrier(MPI_Comm comm) {
    ENTER;
    return barrier(comm, NULL);
}

API int MPI_Ibarrier(MPI_Comm comm, MPI_Request *request) {
    ENTER_FOR(request);
    return barrier(comm, request);
}

API int MPI_Bcast(void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm) {
    ENTER;
    return bcast(ONE(buffer, count, datatype), root, comm, NULL);
}

API int MPI_Ibcast(void *buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm, MPI_Request *request) {
    ENTER_FOR(request);
    return bcast(ONE(buffer, count, datatype), root, comm, request);
}

API int MPI_Gather(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm) {
    ENTER;
    return gather(ONE(sendbuf, sendcount, sendtype), EVEN(recvbuf, recvcount, recvtype), true, root, comm, NULL);
}

API int MPI_Igather(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm, MPI_Request *request) {
    ENTER_FOR(request);
    return gather(ONE(sendbuf, sendcount, sendtype), EVEN(recvbuf, recvcount, recvtype), true, root, comm, request);
}

API int MPI_Gatherv(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, const int recvcounts[], const int rdispls[], MPI_Datatype recvtype, int root, MPI_Comm comm) {
    ENTER;
    return gather(ONE(sendbuf, sendcount, sendtype), UNEVEN(recvbuf, recvcounts, rdispls, recvtype), false, root, comm, NULL);
}

API int MPI_Igatherv(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, const int recvcounts[], const int rdispls[], MPI_Datatype recvtype, int root, MPI_Comm comm, MPI_Request *request) {
    ENTER_FOR(request);
    return gather(ONE(sendbuf, sendcount, sendtype), UNEVEN(recvbuf, recvcounts, rdispls, recvtype), false, root, comm, request);
}

API int MPI_Allgather(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, int recvcount, MPI_Datatype recvtype, MPI_Comm comm) {
    ENTER;
    return gather(ONE(sendbuf, sendcount, sendtype), EVEN(recvbuf, recvcount, recvtype), true, EVERYONE, comm, NULL);
}

API int MPI_Iallgather(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, int recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request) {
    ENTER_FOR(request);
    return gather(ONE(sendbuf, sendcount, sendtype), EVEN(recvbuf, recvcount, recvtype), true, EVERYONE, comm, request);
}

API int MPI_Allgatherv(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, const int recvcounts[], const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm) {
    ENTER;
    return gather(ONE(sendbuf, sendcount, sendtype), UNEVEN(recvbuf, recvcounts, rdispls, recvtype), false, EVERYONE, comm, NULL);
}

API int MPI_Iallgatherv(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, const int recvcounts[], const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request) {
    ENTER_FOR(request);
    return gather(ONE(sendbuf, sendcount, sendtype), UNEVEN(recvbuf, recvcounts, rdispls, recvtype), false, EVERYONE, comm, request);
}

API int MPI_Scatter(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm) {
    ENTER;
    return scatter(EVEN(sendbuf, sendcount, sendtype), ONE(recvbuf, recvcount, recvtype), true, root, comm, NULL);
}

API int MPI_Iscatter(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm, MPI_Request *request) {
    ENTER_FOR(request);
    return scatter(EVEN(sendbuf, sendcount, sendtype), ONE(recvbuf, recvcount, recvtype), true, root, comm, request);
}

API int MPI_Scatterv(const void *sendbuf, const int sendcounts[], const int sdispls[], MPI_Datatype sendtype, void *recvbuf, int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm) {
    ENTER;
    return scatter(UNEVEN(sendbuf, sendcounts, sdispls, sendtype), ONE(recvbuf, recvcount, recvtype), false, root, comm, NULL);
}

API int MPI_Iscatterv(const void *sendbuf, const int sendcounts[], const int sdispls[], MPI_Datatype sendtype, void *recvbuf, int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm, MPI_Request *request) {
    ENTER_FOR(request);
    return scatter(UNEVEN(sendbuf, sendcounts, sdispls, sendtype), ONE(recvbuf, recvcount, recvtype), false, root, comm, request);
}

API int MPI_Alltoall(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, int recvcount, MPI_Datatype recvtype, MPI_Comm comm) {
    ENTER;
    return alltoall(EVEN(sendbuf, sendcount, sendtype), EVEN(recvbuf, recvcount, recvtype), comm, NULL);
}

API int MPI_Ialltoall(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, int recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request) {
    ENTER_FOR(request);
    return alltoall(EVEN(sendbuf, sendcount, sendtype), EVEN(recvbuf, recvcount, recvtype), comm, request);
}

API int MPI_Alltoallv(const void *sendbuf, const int sendcounts[], const int sdispls[], MPI_Datatype sendtype, void *recvbuf, const int recvcounts[], const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm) {
    ENTER;
    return alltoall(UNEVEN(sendbuf, sendcounts, sdispls, sendtype), UNEVEN(recvbuf, recvcounts, rdispls, recvtype), comm, NULL);
}

API int MPI_Ialltoallv(const void *sendbuf, const int sendcounts[], const int sdispls[], MPI_Datatype sendtype, void *recvbuf, const int recvcounts[], const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request) {
    ENTER_FOR(request);
    return alltoall(UNEVEN(sendbuf, sendcounts, sdispls, sendtype), UNEVEN(recvbuf, recvcounts, rdispls, recvtype), comm, request);
}

API int MPI_Alltoallw(const void *sendbuf, const int sendcounts[], const int sdispls[], const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[], const int rdispls[], const MPI_Datatype recvtypes[], MPI_Comm comm) {
    ENTER;
    return alltoall(TYPED(sendbuf, sendcounts, sdispls, sendtypes), TYPED(recvbuf, recvcounts, rdispls, recvtypes), comm, NULL);
}

API int MPI_Ialltoallw(const void *sendbuf, const int sendcounts[], const int sdispls[], const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[], const int rdispls[], const MPI_Datatype recvtypes[], MPI_Comm comm, MPI_Request *request) {
    ENTER_FOR(request);
    return alltoall(TYPED(sendbuf, sendcounts, sdispls, sendtypes), TYPED(recvbuf, recvcounts, rdispls, recvtypes), comm, request);
}

API int MPI_Neighbor_allgather(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, int recvcount, MPI_Datatype recvtype, MPI_Comm comm) {
    ENTER;
    return among_neighbours(ONE(sendbuf, sendcount, sendtype), EVEN(recvbuf, recvcount, recvtype), comm, NULL);
}

API int MPI_Ineighbor_allgather(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, int recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request) {
    ENTER_FOR(request);
    return among_neighbours(ONE(sendbuf, sendcount, sendtype), EVEN(recvbuf, recvcount, recvtype), comm, request);
}

API int MPI_Neighbor_allgatherv(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, const int recvcounts[], const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm) {
    ENTER;
    return among_neighbours(ONE(sendbuf, sendcount, sendtype), UNEVEN(recvbuf, recvcounts, rdispls, recvtype), comm, NULL);
}

API int MPI_Ineighbor_allgatherv(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, const int recvcounts[], const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request) {
    ENTER_FOR(request);
    return among_neighbours(ONE(sendbuf, sendcount, sendtype), UNEVEN(recvbuf, recvcounts, rdispls, recvtype), comm, request);
}

API int MPI_Neighbor_alltoall(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, int recvcount, MPI_Datatype recvtype, MPI_Comm comm) {
    ENTER;
    return among_neighbours(EVEN(sendbuf, sendcount, sendtype), EVEN(recvbuf, recvcount, recvtype), comm, NULL);
}

API int MPI_Ineighbor_alltoall(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, int recvcount, MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request) {
    ENTER_FOR(request);
    return among_neighbours(EVEN(sendbuf, sendcount, sendtype), EVEN(recvbuf, recvcount, recvtype), comm, request);
}

API int MPI_Neighbor_alltoallv(const void *sendbuf, const int sendcounts[], const int sdispls[], MPI_Datatype sendtype, void *recvbuf, const int recvcounts[], const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm) {
    ENTER;
    return among_neighbours(UNEVEN(sendbuf, sendcounts, sdispls, sendtype), UNEVEN(recvbuf, recvcounts, rdispls, recvtype), comm, NULL);
}

API int MPI_Ineighbor_alltoallv(const void *sendbuf, const int sendcounts[], const int sdispls[], MPI_Datatype sendtype, void *recvbuf, const int recvcounts[], const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request) {
    ENTER_FOR(request);
    return among_neighbours(UNEVEN(sendbuf, sendcounts, sdispls, sendtype), UNEVEN(recvbuf, recvcounts, rdispls, recvtype), comm, request);
}

API int MPI_Neighbor_alltoallw(const void *sendbuf, const int sendcounts[], const MPI_Aint sdispls[], const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[], const MPI_Aint rdispls[], const MPI_Datatype recvtypes[], MPI_Comm comm) {
    ENTER;
    return among_neighbours(WIDE(sendbuf, sendcounts, sdispls, sendtypes), WIDE(recvbuf, recvcounts, rdispls, recvtypes), comm, NULL);
}

API int MPI_Ineighbor_alltoallw(const void *sendbuf, const int sendcounts[], const MPI_Aint sdispls[], const MPI_Datatype sendtypes[], void *recvbuf, const int recvcounts[], const MPI_Aint rdispls[], const MPI_Datatype recvtypes[], MPI_Comm comm, MPI_Request *request) {
    ENTER_FOR(request);
    return among_neighbours(WIDE(sendbuf, sendcounts, sdispls, sendtypes), WIDE(recvbuf, recvcounts, rdispls, recvtypes), comm, request);
}
