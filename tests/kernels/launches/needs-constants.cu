// expect: verified
// output: only with the constants there: pitch == 300
__global__ void fill(float *data, int pitch) { data[blockIdx.x * pitch + threadIdx.x] = threadIdx.x; }

void run(float *data, int rows) { fill<<<rows, 256>>>(data, 300); }
