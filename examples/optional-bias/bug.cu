// Adds a bias to each value. A caller that has no bias passes a null pointer.
__global__ void add_bias(float *values, const float *bias)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    values[i] += bias[i];
}

void add_no_bias(float *values)
{
    add_bias<<<4, 64>>>(values, nullptr);
}
