/* What a rank has on its stack, and its rounding, survive while other ranks run: in shallow frames and in deep ones. */
#include <fenv.h>
#include <mpi.h>
#include <stdio.h>

static int rank, size;

/* Returns how many values are wrong, in this frame and those below it. */
static int descend(int levels, int length) {
    int mine[length], theirs[length], wrong = 0, left = (rank + size - 1) % size;
    MPI_Request request;
    for (int i = 0; i < length; i++)
        mine[i] = 1000 * i + 10 * levels + rank;
    MPI_Irecv(theirs, length, MPI_INT, left, levels, MPI_COMM_WORLD, &request);
    MPI_Barrier(MPI_COMM_WORLD);
    if (levels > 0)
        wrong = descend(levels - 1, 8 * length);
    MPI_Send(mine, length, MPI_INT, (rank + 1) % size, levels, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int i = 0; i < length; i++)
        wrong += (mine[i] != 1000 * i + 10 * levels + rank) + (theirs[i] != 1000 * i + 10 * levels + left);
    return wrong;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int rounding = rank % 2 ? FE_UPWARD : FE_DOWNWARD;
    fesetround(rounding);
    int wrong[2] = {descend(5, 4) + descend(1, 4) + descend(5, 4)}, total[2];
    wrong[1] = fegetround() != rounding;
    MPI_Reduce(wrong, total, 2, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%d wrong values, %d wrong roundings\n", total[0], total[1]);
    return MPI_Finalize();
}
