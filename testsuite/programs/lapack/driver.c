/* Kalman filters (kalman.f90) on the reference BLAS and LAPACK: 4 states and 2 measurements, then 6
 * and 3. */
#include "../../workload.h"

void track_ship(int count, const double *fixes, double *path);
void track_aircraft(int count, const double *fixes, double *path);

int main(int argc, char **argv)
{
    enum { FIXES = 500, TRACKS = 350 };
    static double fixes[3 * FIXES], path[6 * FIXES];
    seed_from(argc, argv);
    uint64_t sum = 0;
    for (int track = 0; track < TRACKS; track++) {
        for (int i = 0; i < 3 * FIXES; i++)
            fixes[i] = .02 * i + next_random() / 2147483648.;
        track_ship(FIXES, fixes, path);
        sum = checksum(sum, path + 4 * (FIXES - 20), 4 * 20 * sizeof *path);
        track_aircraft(FIXES, fixes, path);
        sum = checksum(sum, path + 6 * (FIXES - 20), 6 * 20 * sizeof *path);
    }
    printf("%llx\n", (unsigned long long)sum);
    return 0;
}
