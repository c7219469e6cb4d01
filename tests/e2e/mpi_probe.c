/* An MPI program for the tests of runjob. Each rank prints its number and location, after:
 *   abort      rank 1 has called MPI_Abort(7)
 *   leave      rank 0 has exited with 3, without MPI_Finalize, and the others have outlived it
 *   pairs      each rank has exchanged 100,000 bytes with the rank half the job away
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char** argv) {
  static char bytes[100000];
  int rank = 0;
  int ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (strcmp(argv[1], "abort") == 0 && rank == 1) {
    fputs("last words", stderr);
    MPI_Abort(MPI_COMM_WORLD, 7);
  }
  if (strcmp(argv[1], "pairs") == 0) {
    const int peer = (rank + ranks / 2) % ranks;
    MPI_Sendrecv_replace(bytes, sizeof bytes, MPI_CHAR, peer, 0, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  const int leaving = strcmp(argv[1], "leave") == 0;
  if (leaving && rank == 0) return 3;
  if (leaving) usleep(300000);
  printf("%d %s\n", rank, getenv("TESSERA_LOCATION"));
  return leaving ? 0 : MPI_Finalize();
}
