// Each rank has its own exceptions, thread-local variables and streams.
#include <mpi.h>

#include <exception>
#include <iomanip>
#include <iostream>

static thread_local int mine = 7;
static int wrong;

struct Unwinder {
    ~Unwinder() {
        MPI_Barrier(MPI_COMM_WORLD);
        wrong += std::uncaught_exceptions() != 1;
    }
};

int main(int argc, char **argv) {
    int rank;
    std::ios::sync_with_stdio(false);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    mine += rank;
    if (rank == 1)
        std::cout.rdbuf(nullptr);
    else if (rank > 1)
        std::cout << std::hex, std::cout.setstate(std::ios::failbit);
    try {
        try {
            Unwinder unwinder;
            throw rank;
        } catch (...) {
            MPI_Barrier(MPI_COMM_WORLD);
            throw;
        }
    } catch (int thrown) {
        wrong += thrown != rank;
    }
    wrong += mine != 7 + rank;
    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    std::cout << wrong << " wrong, and " << 255 << " in decimal" << std::endl;
    return MPI_Finalize();
}
