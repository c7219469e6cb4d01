/* An ordinary MPI program that prints its block, and where each of its ranks runs:
 *
 *   runjob --block b64 --np 64 --ranks-per-node 1 --mapping ABCDET --exe where_am_i
 *
 * Tessera tells a rank its place in the environment, as Blue Gene's kernel did in the "personality".
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { kRowLength = 1024 };

static const char* variable(const char* name) {
  const char* value = getenv(name);
  return value != NULL && *value != '\0' ? value : "-";
}

static void print_table(const char* rows, int ranks) {
  printf("shape %s\n", variable("TESSERA_SHAPE"));
  printf("torus %s\n", variable("TESSERA_TORUS"));
  printf("%d ranks, as rank,coordinates,location and host:\n", ranks);
  for (int rank = 0; rank < ranks; ++rank) puts(rows + (size_t)rank * kRowLength);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  char host[MPI_MAX_PROCESSOR_NAME];
  int length = 0;
  MPI_Get_processor_name(host, &length);
  char row[kRowLength] = "";
  snprintf(row, sizeof row, "%d,%s,%s %s", rank, variable("TESSERA_COORDS"), variable("TESSERA_LOCATION"),
           host);

  char* rows = rank == 0 ? calloc(ranks, kRowLength) : NULL;
  MPI_Gather(row, kRowLength, MPI_CHAR, rows, kRowLength, MPI_CHAR, 0, MPI_COMM_WORLD);
  if (rank == 0) print_table(rows, ranks);
  free(rows);
  MPI_Finalize();
  return 0;
}
