// expect: defect
// args: --local_size=64 --num_groups=4
// Relaxes a ring of 64 values per work-group towards their neighbours until each one settles.
#define RING 64

__kernel void relax_ring(__global float *field, int max_steps, float tolerance)
{
    __requires(max_steps >= 0 && max_steps <= 100);
    __local float ring[RING];
    const uint lid = get_local_id(0);

    float v = field[get_global_id(0)];
    for (int step = 0; step < max_steps; ++step) {
        ring[lid] = v;
        barrier(CLK_LOCAL_MEM_FENCE); // finding: divergence
        const float target = 0.5f * (ring[(lid + 1) % RING] + ring[(lid + RING - 1) % RING]);
        barrier(CLK_LOCAL_MEM_FENCE); // finding: divergence

        if (fabs(target - v) < tolerance)
            break;
        v = mix(v, target, 0.5f);
    }
    field[get_global_id(0)] = v;
}
