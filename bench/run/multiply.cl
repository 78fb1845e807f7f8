// args: global=256,256 local=16,16 a=float:65536 b=float:65536 c=float:65536 n=256
__kernel void multiply(__global const float *a, __global const float *b, __global float *c, int n)
{
    __local float a_tile[16][16], b_tile[16][16];
    int tx = get_local_id(0), ty = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
    float total = 0;
    for (int start = 0; start < n; start += 16) {
        a_tile[ty][tx] = a[row * n + start + tx];
        b_tile[ty][tx] = b[(start + ty) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++)
            total += a_tile[ty][k] * b_tile[k][tx];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = total;
}
