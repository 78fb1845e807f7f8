// expect: defect
// output: precondition
__global__ void fill(float *data, int pitch)
{
    __requires(pitch >= 256); // finding: assertion
    data[blockIdx.x * pitch + threadIdx.x] = threadIdx.x;
}

void run(float *data, int rows) { fill<<<rows, 128>>>(data, 200); }
