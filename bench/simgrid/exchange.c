/* One exchange under SimGrid's SMPI. It prints the time of the slowest rank.
 *
 *   exchange allreduce|alltoall BYTES
 *   exchange halo BYTES X Y Z      (periodic, with Z varying fastest)
 *
 * It runs without privatisation, so the ranks share the static variables.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The messages of recursive doubling without its private buffer, which would cost SimGrid more than the simulation does. */
static void swap_in_hypercube(char* out, char* in, int bytes, int rank, int size)
{
  for (int bit = 1; bit < size; bit *= 2)
    MPI_Sendrecv(out, bytes, MPI_BYTE, rank ^ bit, 0, in, bytes, MPI_BYTE, rank ^ bit, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void swap_faces(char* out, char* in, int bytes, int rank, int size, char** sides)
{
  MPI_Request requests[12];
  for (int face = 0, stride = size; face < 6; face++) {
    const int side = atoi(sides[face / 2]);
    if (face % 2 == 0)
      stride /= side;
    const int here = rank / stride % side, there = (here + (face % 2 ? 1 : side - 1)) % side;
    const int peer = rank + (there - here) * stride;
    MPI_Irecv(in + (size_t)face * bytes, bytes, MPI_BYTE, peer, face ^ 1, MPI_COMM_WORLD, &requests[face]);
    MPI_Isend(out + (size_t)face * bytes, bytes, MPI_BYTE, peer, face, MPI_COMM_WORLD, &requests[6 + face]);
  }
  MPI_Waitall(12, requests, MPI_STATUSES_IGNORE);
}

int main(int argc, char** argv)
{
  static char* folded;
  static int ended;
  static double slowest;
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int bytes = atoi(argv[2]), is_alltoall = !strcmp(argv[1], "alltoall"), is_halo = !strcmp(argv[1], "halo");
  const size_t room = (size_t)bytes * (is_alltoall ? size : is_halo ? 6 : 1);
  const int is_small = room < 4096;
  if (!is_small && !folded)
    folded = SMPI_SHARED_MALLOC(2 * room);
  char* out = is_small ? calloc(2, room) : folded;

  const double start = MPI_Wtime();
  if (is_alltoall)
    MPI_Alltoall(out, bytes, MPI_BYTE, out + room, bytes, MPI_BYTE, MPI_COMM_WORLD);
  else if (is_halo)
    swap_faces(out, out + room, bytes, rank, size, argv + 3);
  else if (is_small)
    MPI_Allreduce(out, out + room, bytes / 8, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  else
    swap_in_hypercube(out, out + room, bytes, rank, size);
  const double elapsed = MPI_Wtime() - start;

  if (elapsed > slowest)
    slowest = elapsed;
  if (++ended == size) {
    printf("%.12g\n", slowest);
    fflush(stdout);
    _Exit(0); /* taking the platform apart is not counted against SimGrid */
  }
  MPI_Finalize();
  return 0;
}
