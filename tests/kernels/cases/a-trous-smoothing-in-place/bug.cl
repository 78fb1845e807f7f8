// expect: defect
// args: --local_size=[16,16] --num_groups=[2,2]
// Smooths an image plane with a five-point stencil whose taps are a given distance apart.
static float tap(__global const float *plane, int x, int y, int width, int height)
{
    return plane[clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)]; // finding: race
}

__kernel void smooth_level(__global float *plane, int width, int height, int gap)
{
    __requires(width > 0 && width <= 32);
    __requires(height > 0 && height <= 32);
    __requires(gap > 0 && gap <= 16);
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;

    float sum = 4.0f * tap(plane, x, y, width, height);
    sum += tap(plane, x - gap, y, width, height) + tap(plane, x + gap, y, width, height);
    sum += tap(plane, x, y - gap, width, height) + tap(plane, x, y + gap, width, height);
    plane[y * width + x] = 0.125f * sum; // finding: race
}
