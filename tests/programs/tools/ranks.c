/* An MPI job: rank r calls solve r + 1 times. All call meet after one barrier, and print when. */
#include "runtime/common.h"

#include <mpi.h>

NOINLINE static void solve(void)
{
    burn(10);
}

NOINLINE static void meet(int rank)
{
    printf("{\"rank\": %d, \"pid\": %d, \"met\": %lld}\n", rank, getpid(), now(CLOCK_MONOTONIC));
}

int main(int argc, char **argv)
{
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    REPEAT (rank + 1)
        solve();
    MPI_Barrier(MPI_COMM_WORLD);
    meet(rank);
    return MPI_Finalize();
}
