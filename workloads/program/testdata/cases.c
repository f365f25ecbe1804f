/* Small cases with a known time or a known failure. The first argument names one. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static int rank, size;

static int descend(volatile char *above) {
    volatile char here[1000] = {*above};
    return rank < 0 ? 0 : descend(here) + here[1];
}

static void clocks(void) {
    struct timeval before, after;
    struct timespec start, end;
    gettimeofday(&before, NULL), clock_gettime(CLOCK_MONOTONIC, &start);
    sleep(3600), usleep(500000);
    double slept = MPI_Wtime();
    while (MPI_Wtime() < slept + 10)
        ;
    gettimeofday(&after, NULL), clock_gettime(CLOCK_MONOTONIC, &end);
    if (rank == 0)
        printf("%.1f %ld %ld\n", slept, (long)(after.tv_sec - before.tv_sec), (long)(end.tv_sec - start.tv_sec));
}

static void poll_for_a_late_message(void) {
    int done = 0;
    MPI_Request request;
    if (rank == 1)
        sleep(2), MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
    for (rank == 0 ? MPI_Irecv(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, &request) : (done = 1); !done;)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

/* Prints which of three equal sends were cancelled, and what arrived. */
static void cancel_the_second(int (*send)(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *), int count) {
    int *values = calloc(count + 3, sizeof *values), room = 3 * (count * sizeof *values + MPI_BSEND_OVERHEAD), cancelled;
    MPI_Request requests[3];
    MPI_Status statuses[3];
    void *buffer = malloc(room);
    MPI_Buffer_attach(buffer, room);
    for (int i = 0; i < 3; i++)
        values[i] = i, send(values + i, count, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD, &requests[i]);
    MPI_Cancel(&requests[1]), MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0, *got = calloc(count, sizeof *got); i < 2; i++)
        MPI_Recv(got, count, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE), printf(rank == 0 ? "%d " : "", *got);
    MPI_Waitall(3, requests, statuses), MPI_Buffer_detach(&buffer, &room), MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < 3 && rank == 0; i++)
        MPI_Test_cancelled(&statuses[i], &cancelled), printf("%c", cancelled ? 'x' : '-');
}

/* Prints how many of six receives one wait finds, of which three are complete, and how long a test of the others takes. */
static void wait_for_some(void) {
    MPI_Request requests[6];
    MPI_Status statuses[6];
    int count, indices[6];
    for (int tag = 0; tag < 6; tag++)
        MPI_Irecv(NULL, 0, MPI_INT, 0, tag, MPI_COMM_SELF, &requests[tag]);
    for (int tag = 1; tag < 6; tag += 2)
        MPI_Ssend(NULL, 0, MPI_INT, 0, tag, MPI_COMM_SELF);
    MPI_Waitsome(6, requests, &count, indices, statuses), sleep(1);
    double start = MPI_Wtime();
    MPI_Testall(6, requests, indices, statuses), MPI_Barrier(MPI_COMM_SELF);
    printf("%d in %.0f ns", count, 1e9 * (MPI_Wtime() - start));
}

static int refuse(void *extra, int complete) { return (void)extra, (void)complete, MPI_ERR_OTHER; }

static int describe(void *extra, MPI_Status *status) { return (void)extra, (void)status, MPI_SUCCESS; }

static void fail_to_cancel(void) {
    MPI_Request request;
    MPI_Grequest_start(describe, NULL, refuse, NULL, &request), MPI_Cancel(&request);
}

static void pack_long_double(long double value) {
    unsigned char packed[16];
    MPI_Pack_external("external32", &value, 1, MPI_LONG_DOUBLE, packed, 16, &(MPI_Aint){0}), value = 0;
    MPI_Unpack_external("external32", packed, 16, &(MPI_Aint){0}, &value, 1, MPI_LONG_DOUBLE);
    printf("%02x%02x%02x%02x %Lg", packed[0], packed[1], packed[2], packed[15], value);
}

/* The loops of the usual benchmarks. Each prints microseconds. */
static void time_ping_pong(int bytes) {
    char *data = calloc(bytes, 1);
    double start = MPI_Wtime();
    for (int turn = 0; turn < 8; turn++)
        turn % 2 == rank ? MPI_Send(data, bytes, MPI_CHAR, !rank, 0, MPI_COMM_WORLD) : MPI_Recv(data, bytes, MPI_CHAR, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 0)
        printf("%f", 1e6 * (MPI_Wtime() - start) / 8);
}

static void time_window(int bytes) {
    enum { WINDOW = 64 };
    char *data = calloc(WINDOW, bytes);
    MPI_Request requests[WINDOW];
    MPI_Status statuses[WINDOW];
    double start = MPI_Wtime();
    for (int i = 0; i < WINDOW; i++)
        rank == 0 ? MPI_Isend(data, bytes, MPI_CHAR, 1, 0, MPI_COMM_WORLD, requests + i) : MPI_Irecv(data + i * bytes, bytes, MPI_CHAR, 0, 0, MPI_COMM_WORLD, requests + i);
    MPI_Waitall(WINDOW, requests, statuses);
    rank == 1 ? MPI_Send(data, 4, MPI_CHAR, 0, 0, MPI_COMM_WORLD) : MPI_Recv(data, 4, MPI_CHAR, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 0)
        printf("%f", 1e6 * (MPI_Wtime() - start));
}

static void time_collective(const char *name, int bytes) {
    char *out = calloc(size, bytes), *in = calloc(size, bytes);
    double start = MPI_Wtime(), total;
    strcmp(name, "bcast") == 0 ? MPI_Bcast(out, bytes, MPI_CHAR, 0, MPI_COMM_WORLD) : MPI_Alltoall(out, bytes, MPI_CHAR, in, bytes, MPI_CHAR, MPI_COMM_WORLD);
    double mine = MPI_Wtime() - start;
    sleep(1); /* so as not to disturb those that are still at it */
    MPI_Reduce(&mine, &total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%f", 1e6 * total / size);
}

static void reduce_doubles(int count) {
    double *values = calloc(count, sizeof *values);
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    free(values);
}

static void fill(long bytes) {
    volatile char *memory = malloc(bytes);
    for (long i = 0; i < bytes; i += 4096)
        memory[i] = rank;
    MPI_Barrier(MPI_COMM_WORLD);
    printf("%d", memory[0] == rank);
}

static void copy_file(const char *name) {
    char text[100] = "";
    FILE *in = fopen(name, "r"), *out = fopen("copy.txt", "w");
    if (in && out && fgets(text, sizeof text, in))
        fputs(text, out), fclose(out);
}

int main(int argc, char **argv) {
    int two[2] = {0}, flag = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank), MPI_Comm_size(MPI_COMM_WORLD, &size);
#define CASE(name) if (strcmp(argv[1], name) == 0)
    CASE("clocks") clocks();
    CASE("poll") poll_for_a_late_message();
    CASE("cancel") cancel_the_second(MPI_Isend, atoi(argv[2])), cancel_the_second(MPI_Issend, atoi(argv[2])), cancel_the_second(MPI_Ibsend, atoi(argv[2]));
    CASE("some") wait_for_some();
    CASE("uncancellable") fail_to_cancel();
    CASE("external") pack_long_double(-2.5);
    CASE("pingpong") time_ping_pong(atoi(argv[2]));
    CASE("stream") time_window(atoi(argv[2]));
    CASE("timed") time_collective(argv[2], atoi(argv[3]));
    CASE("allreduce") reduce_doubles(atoi(argv[2]));
    CASE("work") for (volatile int i = 0; i < atoi(argv[2]); i++) {}
    CASE("fill") fill(atol(argv[2]));
    CASE("hoard") for (fill(20000000);;) {}
    CASE("copy") if (rank == 0) copy_file(argv[2]);
    CASE("print") if (rank == 0) puts(argv[2]);
    CASE("unreceived") if (rank == 0) MPI_Send(two, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    CASE("deadlock") MPI_Recv(two, 1, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CASE("disagree") if (rank != 3) MPI_Bcast(two, 1, MPI_INT, 0, MPI_COMM_WORLD);
    CASE("disagree") MPI_Barrier(MPI_COMM_WORLD);
    CASE("straggle") if (rank == size - 2) sleep(1), MPI_Recv(two, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CASE("leave") if (rank == 3) exit(0);
    if (strcmp(argv[1], "straggle") == 0 || strcmp(argv[1], "leave") == 0) MPI_Barrier(MPI_COMM_WORLD);
    CASE("truncate") MPI_Sendrecv(two, 2, MPI_INT, rank, 0, two, rank == 3 ? 1 : 2, MPI_INT, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CASE("allcrash") for (volatile int i = 0; i < 10000 * (9 - rank) || (*(volatile int *)(long)flag = 1);) i++;
    if (rank == 3) {
        CASE("crash") sleep(1), *(volatile int *)(long)(8 + flag) = 1;
        CASE("overflow") descend("");
        CASE("abort") fputs("giving up\n", stderr), MPI_Abort(MPI_COMM_WORLD, 42);
        CASE("exit") exit(7);
        CASE("spawn") MPI_Open_port(MPI_INFO_NULL, argv[0]);
        CASE("nullsend") MPI_Isend(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, NULL);
        CASE("nullbarrier") MPI_Ibarrier(MPI_COMM_WORLD, NULL);
        CASE("livelock") while (!flag) MPI_Iprobe(0, 0, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
        CASE("loop") for (printf("%d\n", getpid()), fflush(stdout);;) {}
    }
    MPI_Finalize();
    CASE("late") return rank == 3;
    return 0;
}
