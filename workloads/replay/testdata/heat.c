/* Heat on a ring of strips: an ordinary MPI program, to be recorded. */
#include <mpi.h>
#include <stdlib.h>

enum { ROWS = 64, COLUMNS = 16384, STEPS = 5 };

int main(int argc, char **argv) {
	int rank, ranks;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	int up = (rank + ranks - 1) % ranks, down = (rank + 1) % ranks;
	double(*u)[COLUMNS] = calloc(ROWS + 2, sizeof *u);
	u[1][0] = rank;
	for (int step = 0; step < STEPS; step++) {
		MPI_Request requests[4];
		MPI_Irecv(u[0], COLUMNS, MPI_DOUBLE, up, 0, MPI_COMM_WORLD, &requests[0]);
		MPI_Irecv(u[ROWS + 1], COLUMNS, MPI_DOUBLE, down, 1, MPI_COMM_WORLD, &requests[1]);
		MPI_Isend(u[ROWS], COLUMNS, MPI_DOUBLE, down, 0, MPI_COMM_WORLD, &requests[2]);
		MPI_Isend(u[1], COLUMNS, MPI_DOUBLE, up, 1, MPI_COMM_WORLD, &requests[3]);
		MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
		double heat = 0;
		for (int i = 1; i <= ROWS; i++)
			for (int j = 0; j < COLUMNS; j++)
				heat += u[i][j] = (u[i - 1][j] + u[i][j] + u[i + 1][j]) / 3;
		MPI_Allreduce(MPI_IN_PLACE, &heat, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
	}
	free(u);
	return MPI_Finalize();
}
