// expect: defect
// args: --local_size=64 --num_groups=8 --kernel-arrays=scaled_product,24000,24000,24000
// Forms the scaled element-wise product of two vectors, four float4 values to a work-item.
#define LANES 4
#define PER_ITEM 4

__kernel void scaled_product(__global const float4 *restrict a, __global const float4 *restrict b,
                             __global float4 *restrict out, int length, float factor)
{
    __requires(length >= 0 && length <= 6000);
    __requires(length % (LANES * PER_ITEM) == 0);
    const int item = get_global_id(0);

    if (item < length / LANES) {
#pragma unroll
        for (int k = 0; k < PER_ITEM; ++k) {
            const int v = item * PER_ITEM + k;
            const float4 product = a[v] * b[v]; // finding: bounds
            out[v] = factor * product; // finding: bounds
        }
    }
}
