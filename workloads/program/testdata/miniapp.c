/* A pattern that a skeleton can describe, on 3 x 4 x 3 ranks. It sleeps in place of computing, and prints its time. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

enum { EDGE = 40, BLOCKS = 4 };

static int sides[3] = {3, 4, 3}, at[3];
static double out[EDGE * EDGE], in[27][EDGE * EDGE];
static MPI_Comm grid, row;

static int neighbour(int x, int y, int z) {
    int place[3] = {at[0] + x, at[1] + y, at[2] + z}, rank;
    for (int d = 0; d < 3; d++)
        if (place[d] < 0 || place[d] >= sides[d])
            return MPI_PROC_NULL;
    MPI_Cart_rank(grid, place, &rank);
    return rank;
}

/* The faces go first, and the corners last. */
static void swap_ghosts_while_computing(void) {
    MPI_Request requests[52], *next = requests;
    for (int sending = 0; sending < 2; sending++)
        for (int cells = EDGE * EDGE; cells >= 1; cells /= EDGE)
            for (int i = 0; i < 27; i++) {
                int x = i % 3 - 1, y = i / 3 % 3 - 1, z = i / 9 - 1;
                if (cells != (x ? 1 : EDGE) * (y ? 1 : EDGE) * (z ? 1 : EDGE))
                    continue;
                if (sending)
                    MPI_Isend(out, cells, MPI_DOUBLE, neighbour(x, y, z), i, grid, next++);
                else
                    MPI_Irecv(in[i], cells, MPI_DOUBLE, neighbour(x, y, z), 26 - i, grid, next++);
            }
    usleep(20);
    MPI_Status statuses[52];
    MPI_Waitall(52, requests, statuses);
}

static void sweep(void) {
    for (int block = 0; block < BLOCKS; block++) {
        MPI_Recv(in[0], 1000 / BLOCKS, MPI_DOUBLE, neighbour(-1, 0, 0), 99, grid, MPI_STATUS_IGNORE);
        MPI_Recv(in[1], 1000 / BLOCKS, MPI_DOUBLE, neighbour(0, -1, 0), 99, grid, MPI_STATUS_IGNORE);
        usleep(40 / BLOCKS);
        MPI_Send(out, 1000 / BLOCKS, MPI_DOUBLE, neighbour(1, 0, 0), 99, grid);
        MPI_Send(out, 1000 / BLOCKS, MPI_DOUBLE, neighbour(0, 1, 0), 99, grid);
    }
}

int main(int argc, char **argv) {
    static double rows[2][4 * 500];
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Cart_create(MPI_COMM_WORLD, 3, sides, (int[]){0, 0, 0}, 0, &grid);
    MPI_Cart_sub(grid, (int[]){0, 1, 0}, &row);
    MPI_Comm_rank(grid, &rank);
    MPI_Cart_coords(grid, rank, 3, at);
    usleep(1000 - (int)(1e6 * MPI_Wtime())); /* so that all begin together */
    double start = MPI_Wtime(), sum, longest;
    for (int step = 0; step < 3; step++) {
        swap_ghosts_while_computing();
        MPI_Alltoall(rows[0], 500, MPI_DOUBLE, rows[1], 500, MPI_DOUBLE, row);
        sweep();
        MPI_Allreduce(out, &sum, 1, MPI_DOUBLE, MPI_SUM, grid);
    }
    MPI_Reduce(&(double){MPI_Wtime() - start}, &longest, 1, MPI_DOUBLE, MPI_MAX, 0, grid);
    if (rank == 0)
        printf("%.9f\n", longest);
    return MPI_Finalize();
}
