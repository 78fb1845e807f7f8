// args: --local_size=32,16 --num_groups=2,2 --disable=exhaustive,z3
// expect: verified
// One diagonal of a skewed, tiled nest. Its loop bounds hide the row and the column among floors and maxima.
#define FLOOR(a, b) ((a) < 0 ? -((-(a) + (b) - 1) / (b)) : (a) / (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MIN(a, b) ((a) < (b) ? (a) : (b))

kernel void relax(global float *grid, long wave)
{
    __requires(wave >= 0 && wave < 190);
    long gx = 32 * get_group_id(0), gy = 32 * get_group_id(1), x = get_local_id(0), y = get_local_id(1);
    for (long i0 = MAX(gx, gx + 4096 * FLOOR(wave - gx - 160, 4096) + 4096); i0 < 64; i0 += 4096)
        for (long j0 = MAX(gy, gy + 4096 * FLOOR(wave - i0 - gy - 126, 4096) + 4096); j0 <= MIN(i0, wave / 3); j0 += 4096)
            for (long j = MAX(y, y + 16 * FLOOR(wave - i0 - j0 - x - y - 64, 16) + 16);
                 j <= MIN(MIN(31, wave - 2 * (i0 + x) - j0 - 1), i0 + x - j0 - 1); j += 16) {
                long row = wave - i0 - x - j0 - j;
                grid[row * 64 + (i0 + x)] += grid[row * 64 + (j0 + j)];
            }
}
