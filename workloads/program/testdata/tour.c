/* Uses a little of every part of MPI, and prints what each rank got. Any MPI library must print the same. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 16, LINE = 8192 };

static int rank, size, next, previous;
static char line[LINE];

static void say(const char *label, const int *values, int count) {
    char *end = line + strlen(line);
    end += sprintf(end, "%d %s:", rank, label);
    for (int i = 0; i < count; i++)
        end += sprintf(end, " %d", values[i]);
    strcpy(end, "\n");
}

#define SAY(label, ...) say(label, (int[]){__VA_ARGS__}, sizeof((int[]){__VA_ARGS__}) / sizeof(int))

static void messages(void) {
    int got[4] = {0}, count, flag = 0, index;
    MPI_Status status;
    MPI_Request requests[2];
    MPI_Message message;
    MPI_Sendrecv((int[]){rank, 7}, 2, MPI_INT, next, 1, got, 4, MPI_INT, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &status);
    MPI_Get_count(&status, MPI_INT, &count);
    SAY("sendrecv", got[0], got[1], count, status.MPI_SOURCE, status.MPI_TAG);

    MPI_Issend(&rank, 1, MPI_INT, next, 2, MPI_COMM_WORLD, &requests[0]);
    while (!flag)
        MPI_Improbe(previous, 2, MPI_COMM_WORLD, &flag, &message, &status);
    MPI_Mrecv(got, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    MPI_Waitany(1, requests, &index, MPI_STATUS_IGNORE);
    SAY("claimed", got[0], index, requests[0] == MPI_REQUEST_NULL);

    int value;
    MPI_Send_init(&value, 1, MPI_INT, previous, 3, MPI_COMM_WORLD, &requests[0]);
    MPI_Recv_init(got, 1, MPI_INT, next, 3, MPI_COMM_WORLD, &requests[1]);
    for (value = rank; value < 300; value += 100) {
        MPI_Status both[2];
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, both);
        SAY("persistent", got[0]);
    }
    MPI_Request_free(&requests[0]), MPI_Request_free(&requests[1]);

    MPI_Irecv(got, 1, MPI_INT, next, 99, MPI_COMM_WORLD, requests);
    MPI_Cancel(requests), MPI_Wait(requests, &status), MPI_Test_cancelled(&status, &flag);
    MPI_Recv(got, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &status);
    SAY("cancelled", flag, status.MPI_SOURCE, status.MPI_TAG);
}

static void describe(const char *label, MPI_Datatype type) {
    int all[240], packed[240], bytes, position = 0;
    MPI_Aint lower, extent, true_lower, true_extent;
    for (int i = 0; i < 240; i++)
        all[i] = i;
    MPI_Type_commit(&type), MPI_Type_size(type, &bytes);
    MPI_Type_get_extent(type, &lower, &extent), MPI_Type_get_true_extent(type, &true_lower, &true_extent);
    SAY(label, bytes, lower, extent, true_lower, true_extent);
    MPI_Pack(all + 40, 2, type, packed, sizeof packed, &position, MPI_COMM_WORLD);
    say(label, packed, position / sizeof(int));
    MPI_Type_free(&type);
}

static void datatypes(void) {
    MPI_Datatype t, inner;
    MPI_Type_vector(3, 2, -4, MPI_INT, &t), describe("vector", t);
    MPI_Type_indexed(3, (int[]){2, 0, 1}, (int[]){5, 1, rank % 3}, MPI_INT, &t), describe("indexed", t);
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 8}, (MPI_Datatype[]){MPI_DOUBLE, MPI_INT}, &inner);
    MPI_Type_contiguous(2, inner, &t), MPI_Type_free(&inner), describe("struct", t);
    MPI_Type_create_resized(MPI_INT, -4, 12, &inner);
    MPI_Type_create_hvector(2, 2, 40, inner, &t), MPI_Type_free(&inner), describe("resized", t);
    MPI_Type_create_subarray(2, (int[]){4, 5}, (int[]){2, 3}, (int[]){1, rank % 3}, MPI_ORDER_FORTRAN, MPI_INT, &t), describe("subarray", t);
    MPI_Type_create_darray(4, rank % 4, 2, (int[]){5, 7}, (int[]){MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC}, (int[]){MPI_DISTRIBUTE_DFLT_DARG, 2}, (int[]){2, 2}, MPI_ORDER_C, MPI_INT, &t);
    describe("darray", t);

    unsigned char portable[6];
    short back[3] = {0};
    MPI_Aint bytes, position = 0;
    MPI_Pack_external_size("external32", 3, MPI_SHORT, &bytes);
    MPI_Pack_external("external32", (short[]){258, -2, rank}, 3, MPI_SHORT, portable, bytes, &position);
    MPI_Unpack_external("external32", portable, position, &(MPI_Aint){0}, back, 3, MPI_SHORT);
    SAY("external", bytes, portable[0], portable[1], back[0], back[1], back[2]);
}

/* Appends decimal digits, which is associative and not commutative. */
static void append(void *in, void *inout, int *count, MPI_Datatype *type) {
    (void)type;
    for (int i = 0, *a = in, *b = inout; i < *count; i++) {
        int scale = 1;
        while (scale <= b[i])
            scale *= 10;
        b[i] += a[i] * scale;
    }
}

static void collectives(MPI_Comm comm) {
    int peers, me, mine[4 * MOST], got[4 * MOST] = {0}, counts[MOST], places[MOST], inter;
    MPI_Comm_test_inter(comm, &inter), MPI_Comm_rank(comm, &me);
    (inter ? MPI_Comm_remote_size : MPI_Comm_size)(comm, &peers);
    for (int i = 0; i < 4 * MOST; i++)
        mine[i] = 100 * rank + i;
    for (int i = 0; i < peers; i++)
        counts[i] = i % 3, places[i] = 2 * (peers - 1 - i);
    MPI_Allreduce(mine, got, 3, MPI_INT, MPI_SUM, comm), say("allreduce", got, 3);
    MPI_Allgatherv(mine, me % 3, MPI_INT, got, counts, places, MPI_INT, comm), say("allgatherv", got, 2 * peers);
    MPI_Request request;
    MPI_Ialltoall(mine, 2, MPI_INT, got, 2, MPI_INT, comm, &request), MPI_Wait(&request, MPI_STATUS_IGNORE), say("alltoall", got, 2 * peers);
    if (inter)
        return;
    MPI_Scatterv(mine, counts, places, MPI_INT, got, me % 3, MPI_INT, peers - 1, comm), say("scatterv", got, me % 3);
    MPI_Gather(mine, 1, MPI_INT, got, 1, MPI_INT, 0, comm), MPI_Bcast(got, peers, MPI_INT, 0, comm), say("gathered", got, peers);
    MPI_Reduce_scatter(mine, got, counts, MPI_INT, MPI_MAX, comm), say("reduce_scatter", got, me % 3);
    struct { double value; int index; } least = {(rank - 2) * (rank - 2), rank};
    MPI_Allreduce(MPI_IN_PLACE, &least, 1, MPI_DOUBLE_INT, MPI_MINLOC, comm), SAY("minloc", least.value, least.index);
    MPI_Op op;
    MPI_Op_create(append, 0, &op);
    MPI_Scan(&(int){rank + 1}, got, 1, MPI_INT, op, comm), MPI_Allreduce(&(int){rank + 1}, got + 1, 1, MPI_INT, op, comm), say("ordered", got, 2);
    MPI_Op_free(&op);
}

static void communicators(void) {
    MPI_Comm half, both, merged, grid;
    int got[4] = {-1, -1, -1, -1}, dims[2] = {0, 0}, place, result;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half), collectives(half);
    int last_even = (size - 1) / 2 * 2, last_odd = size / 2 * 2 - 1;
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, rank % 2 ? last_even : last_odd, 5, &both), collectives(both);
    MPI_Intercomm_merge(both, rank % 2 == 0, &merged), MPI_Comm_rank(merged, &place), MPI_Comm_compare(merged, MPI_COMM_WORLD, &result);
    SAY("merged", place, result);
    MPI_Dims_create(size, 2, dims), MPI_Cart_create(MPI_COMM_WORLD, 2, dims, (int[]){1, 0}, 0, &grid);
    MPI_Neighbor_allgather(&rank, 1, MPI_INT, got, 1, MPI_INT, grid), say("neighbours", got, 4);
    MPI_Comm_free(&half), MPI_Comm_free(&both), MPI_Comm_free(&merged), MPI_Comm_free(&grid);
}

static int deleted;

static int count_deletion(MPI_Comm comm, int key, void *value, void *extra) {
    (void)comm, (void)key, (void)extra;
    deleted += *(int *)value;
    return MPI_SUCCESS;
}

static int refuse_copy(MPI_Datatype type, int key, void *extra, void *value, void *copy, int *wanted) {
    (void)type, (void)key, (void)extra, (void)value, (void)copy, (void)wanted;
    return MPI_ERR_OTHER;
}

static void failed_copy(void) {
    MPI_Datatype type, copy = MPI_INT;
    int key;
    MPI_Type_create_keyval(refuse_copy, MPI_TYPE_NULL_DELETE_FN, &key, NULL);
    MPI_Type_dup(MPI_INT, &type), MPI_Type_set_attr(type, key, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN), MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    int error = MPI_Type_dup(type, &copy);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL), MPI_Type_free(&type), MPI_Type_free_keyval(&key);
    SAY("failed copy", error != MPI_SUCCESS, copy == MPI_DATATYPE_NULL);
}

static void attributes_and_errors(void) {
    MPI_Comm copy, second;
    int key, *value, found, class, got;
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, count_deletion, &key, NULL);
    MPI_Comm_dup(MPI_COMM_WORLD, &copy), MPI_Comm_set_attr(copy, key, &rank), MPI_Comm_dup(copy, &second);
    MPI_Comm_get_attr(second, key, &value, &found), MPI_Comm_free(&second);
    MPI_Comm_free_keyval(&(int){key}), MPI_Comm_free_keyval(&key); /* the attribute must keep it all the same */
    MPI_Comm_set_errhandler(copy, MPI_ERRORS_RETURN);
    MPI_Error_class(MPI_Send(&rank, 1, MPI_INT, size, 0, copy), &class), SAY("bad rank", class == MPI_ERR_RANK);
    MPI_Error_class(MPI_Sendrecv((int[]){1, 2}, 2, MPI_INT, next, 0, &got, 1, MPI_INT, previous, 0, copy, MPI_STATUS_IGNORE), &class);
    MPI_Comm_free(&copy);
    SAY("attributes", found, *value, deleted, class == MPI_ERR_TRUNCATE);
    failed_copy();
}

/* The C library's state must be the rank's own across a call that lets other ranks run. */
static void library_state(void) {
    char words[] = "1 22 333";
    srand(rank + 1), strtok(words + rank % 2 * 2, " ");
    MPI_Barrier(MPI_COMM_WORLD);
    SAY("libc", rand() % 1000, atoi(strtok(NULL, " ")));
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank), MPI_Comm_size(MPI_COMM_WORLD, &size);
    next = (rank + 1) % size, previous = (rank + size - 1) % size;
    messages(), datatypes(), collectives(MPI_COMM_WORLD), communicators(), attributes_and_errors(), library_state();
    char *all = calloc(size, LINE);
    MPI_Gather(line, LINE, MPI_CHAR, all, LINE, MPI_CHAR, 0, MPI_COMM_WORLD);
    for (int i = 0; i < size && rank == 0; i++)
        fputs(all + i * LINE, stdout);
    free(all);
    return MPI_Finalize();
}
