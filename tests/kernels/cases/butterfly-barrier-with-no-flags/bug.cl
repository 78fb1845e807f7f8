// expect: defect
// args: --local_size=256 --num_groups=4
// Applies a 256-point Walsh-Hadamard transform to each work-group's values.
#define POINTS 256

static void meet(void)
{
    barrier(0);
}

static void butterfly(__local float *work, uint lane, uint span)
{
    const float own = work[lane];
    const float other = work[lane ^ span]; // finding: race
    meet();
    work[lane] = (lane & span) ? other - own : own + other; // finding: race
    meet();
}

__kernel void walsh256(__global float *signal, float scale)
{
    __local float work[POINTS];
    const uint lane = get_local_id(0);

    work[lane] = signal[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint span = 1; span < POINTS; span <<= 1)
        butterfly(work, lane, span);

    signal[get_global_id(0)] = work[lane] * scale;
}
