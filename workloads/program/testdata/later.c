/* Functions of MPI 4, which only a binary for MPICH has. An argument makes rank 2 call or look for one that hpcsim lacks. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

#pragma weak MPI_Isendrecv
#pragma weak MPI_Send_c

static void add(void *earlier, void *later, MPI_Count *count, MPI_Datatype *type) {
    (void)type;
    for (MPI_Count i = 0; i < *count; i++)
        ((int *)later)[i] += ((int *)earlier)[i];
}

int main(int argc, char **argv) {
    int rank, all[5], mine[2], sums[2], packed[2];
    const MPI_Count ones[] = {1, 1, 1, 1, 1};
    const MPI_Aint backwards[] = {4, 3, 2, 1, 0};
    MPI_Count size, count, at = 0;
    MPI_Datatype type;
    MPI_Session session;
    MPI_Status status;
    MPI_Op op;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (argc > 1 && rank == 2 && strcmp(argv[1], "session") == 0)
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
    else if (argc > 1 && rank == 2 && strcmp(argv[1], "look") == 0)
        printf("MPI_Isendrecv %d, MPI_Send_c %d\n", MPI_Isendrecv != NULL, MPI_Send_c != NULL);
    else if (argc > 1 && rank == 2)
        MPI_Type_contiguous_c((1L << 32) + 1, MPI_CHAR, &type);

    /* Only the root's arrays may be read. */
    MPI_Gatherv_c(&rank, 1, MPI_INT, all, rank ? NULL : ones, rank ? NULL : backwards, MPI_INT, 0, MPI_COMM_WORLD);
    mine[0] = rank, mine[1] = 1;
    MPI_Op_create_c(add, 1, &op);
    MPI_Allreduce_c(mine, sums, 2, MPI_INT, op, MPI_COMM_WORLD);
    MPI_Op_free(&op);
    MPI_Sendrecv_replace_c(mine, 2, MPI_INT, (rank + 1) % 5, 0, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
    MPI_Get_count_c(&status, MPI_INT, &count);
    MPI_Type_indexed_c(2, ones, (MPI_Count[]){3, 1}, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Type_size_c(type, &size);
    if (rank == 0) {
        MPI_Pack_c(all, 1, type, packed, sizeof packed, &at, MPI_COMM_WORLD);
        printf("%d %d; %d %d; %d %d; %d %d %d\n", all[0], all[4], sums[0], sums[1], mine[0], (int)count, (int)size, (int)at, packed[1]);
    }
    MPI_Type_free(&type);
    return MPI_Finalize();
}
