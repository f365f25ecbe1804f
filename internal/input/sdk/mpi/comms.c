/* Communicators. */
#include "runtime.h"

/* The simulator knows these two from the start. */
enum { WORLD_ID = 0, SELF_ID = 1, NO_ID = -1 };

static struct comm *predefined_comm(MPI_Comm handle, long id, int rank, int size, const char *name) {
    struct comm *c = allocate(1, sizeof *c);
    *c = (struct comm){.object.handle = handle, .id = id, .rank = rank, .size = size};
    copy_name(c->name, name);
    return c;
}

void create_predefined_comms(void) {
    me->world = predefined_comm(MPI_COMM_WORLD, WORLD_ID, me->number, world_size, "MPI_COMM_WORLD");
    me->self = predefined_comm(MPI_COMM_SELF, SELF_ID, 0, 1, "MPI_COMM_SELF");
}

struct comm *comm_of(MPI_Comm handle) {
    struct comm *c = handle == MPI_COMM_WORLD ? me->world : handle == MPI_COMM_SELF ? me->self : object_of(handle, COMM, MPI_ERR_COMM, "communicator");
    blame(&c->object);
    return c;
}

struct comm *intracomm_of(MPI_Comm handle) {
    struct comm *c = comm_of(handle);
    if (c->remote)
        fail(MPI_ERR_COMM, "it does not apply to an intercommunicator");
    return c;
}

MPI_Comm handle_of(struct comm *c) { return c ? c->object.handle : MPI_COMM_NULL; }

static void destroy_comm(struct object *object) {
    struct comm *c = (struct comm *)object;
    release(c->group), release(c->remote), release_topology(c->topology);
}

struct comm *new_comm(struct comm *parent, long id, int rank, int size) {
    struct comm *c = new_object(COMM, sizeof *c, destroy_comm);
    c->id = id, c->rank = rank, c->size = size, c->object.errhandler = retain(parent->object.errhandler);
    return c;
}

/* Ends a call that makes a communicator. Returns NULL if the caller is not in it. */
static struct comm *await_comm(struct comm *parent) {
    await_reply();
    long id = take(), rank = take(), size = take();
    return id == NO_ID ? NULL : new_comm(parent, id, rank, size);
}

struct group *group_in(struct comm *c) {
    if (!c->group) {
        begin_call(CALL_members);
        put(c->id);
        await_reply();
        long size;
        const int *members = take_bytes(&size);
        c->group = new_group(c->size, size > 0 ? copy_of(members, c->size, sizeof *members) : NULL);
    }
    return c->group;
}

struct comm *comm_of_group(struct comm *parent, struct group *g) {
    if (g->rank == MPI_UNDEFINED)
        return NULL;
    begin_call(CALL_from_group);
    put(g->size);
    for (int i = 0; i < g->size; i++)
        put(member(g, i));
    struct comm *c = await_comm(parent);
    c->group = retain(g);
    return c;
}

/* On an intercommunicator it splits both groups as one. */
struct comm *split(struct comm *parent, int colour, long key) {
    if (colour < 0 && colour != MPI_UNDEFINED)
        fail(MPI_ERR_ARG, "a colour is %d", colour);
    begin_call(CALL_split);
    PUT(parent->id, colour, key);
    return await_comm(parent);
}

static struct comm *copy_comm(struct comm *parent, struct request *request) {
    begin_call(CALL_dup);
    PUT(parent->id, request ? request->object.handle : 0);
    struct comm *c = await_comm(parent);
    c->rank = parent->rank, c->size = parent->size, c->local_start = parent->local_start, c->remote_start = parent->remote_start;
    c->group = retain(parent->group), c->remote = retain(parent->remote);
    if ((c->topology = parent->topology))
        c->topology->references++;
    return c;
}

struct comm *duplicate(struct comm *parent) { return copy_comm(parent, NULL); }

static int copy_for_user(struct comm *parent, struct request *request, MPI_Comm *newcomm) {
    *newcomm = MPI_COMM_NULL;
    struct comm *c = copy_comm(parent, request);
    copy_attributes(&parent->object, &c->object);
    *newcomm = handle_of(c);
    return MPI_SUCCESS;
}

API int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *newcomm) {
    ENTER;
    return copy_for_user(comm_of(comm), NULL, newcomm);
}

API int MPI_Comm_dup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm *newcomm) {
    ENTER;
    info_of(info);
    return copy_for_user(comm_of(comm), NULL, newcomm);
}

API int MPI_Comm_idup(MPI_Comm comm, MPI_Comm *newcomm, MPI_Request *request) {
    ENTER_FOR(request);
    struct request *r = new_request(comm_of(comm));
    copy_for_user(r->comm, r, newcomm);
    r->active = true;
    return hand_over(r, request);
}

API int MPI_Comm_split(MPI_Comm comm, int color, int key, MPI_Comm *newcomm) {
    ENTER;
    struct comm *c = comm_of(comm);
    *newcomm = handle_of(c->remote ? split_intercomm(c, color, key) : split(c, color, key));
    return MPI_SUCCESS;
}

API int MPI_Comm_split_type(MPI_Comm comm, int split_type, int key, MPI_Info info, MPI_Comm *newcomm) {
    (void)info;
    return MPI_Comm_split(comm, split_type == MPI_COMM_TYPE_SHARED ? me->node : MPI_UNDEFINED, key, newcomm);
}

API int MPI_Comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm *newcomm) {
    ENTER;
    struct comm *c = comm_of(comm);
    struct group *g = group_of(group);
    *newcomm = handle_of(c->remote ? split_intercomm(c, g->rank == MPI_UNDEFINED ? MPI_UNDEFINED : 0, g->rank) : comm_of_group(c, g));
    return MPI_SUCCESS;
}

API int MPI_Comm_create_group(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *newcomm) {
    (void)tag;
    ENTER;
    *newcomm = handle_of(comm_of_group(intracomm_of(comm), group_of(group)));
    return MPI_SUCCESS;
}

API int MPI_Comm_free(MPI_Comm *comm) {
    ENTER;
    struct comm *c = comm_of(*comm);
    if (c == me->world || c == me->self)
        fail(MPI_ERR_COMM, "%s cannot be freed", c == me->world ? "MPI_COMM_WORLD" : "MPI_COMM_SELF");
    delete_attributes(&c->object);
    release(c);
    *comm = MPI_COMM_NULL;
    return MPI_SUCCESS;
}

API int MPI_Comm_disconnect(MPI_Comm *comm) { return MPI_Comm_free(comm); }

API int MPI_Comm_rank(MPI_Comm comm, int *rank) {
    ENTER;
    *rank = comm_of(comm)->rank;
    return MPI_SUCCESS;
}

API int MPI_Comm_size(MPI_Comm comm, int *size) {
    ENTER;
    *size = comm_of(comm)->size;
    return MPI_SUCCESS;
}

API int MPI_Comm_group(MPI_Comm comm, MPI_Group *group) {
    ENTER;
    *group = ((struct object *)retain(group_in(comm_of(comm))))->handle;
    return MPI_SUCCESS;
}

API int MPI_Comm_compare(MPI_Comm comm1, MPI_Comm comm2, int *result) {
    ENTER;
    struct comm *a = comm_of(comm1), *b = comm_of(comm2);
    if (a == b || !a->remote != !b->remote) {
        *result = a == b ? MPI_IDENT : MPI_UNEQUAL;
        return MPI_SUCCESS;
    }
    int local = compare_groups(group_in(a), group_in(b)), remote = a->remote ? compare_groups(a->remote, b->remote) : MPI_IDENT;
    *result = MAX(MAX(local, remote), MPI_CONGRUENT);
    return MPI_SUCCESS;
}

API int MPI_Comm_set_name(MPI_Comm comm, const char *comm_name) {
    ENTER;
    copy_name(comm_of(comm)->name, comm_name);
    return MPI_SUCCESS;
}

API int MPI_Comm_get_name(MPI_Comm comm, char *comm_name, int *resultlen) {
    ENTER;
    return get_name(comm_of(comm)->name, comm_name, resultlen);
}

/* No hint changes a communicator, so none is kept. */
API int MPI_Comm_set_info(MPI_Comm comm, MPI_Info info) {
    ENTER;
    comm_of(comm), info_of(info);
    return MPI_SUCCESS;
}

API int MPI_Comm_get_info(MPI_Comm comm, MPI_Info *info_used) {
    ENTER;
    comm_of(comm);
    *info_used = ((struct object *)copy_info(NULL))->handle;
    return MPI_SUCCESS;
}
