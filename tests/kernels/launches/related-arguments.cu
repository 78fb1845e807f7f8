// expect: verified
struct View { float *data; int columns, pitch; };

__global__ void clear(View view)
{
    if ((int)threadIdx.x < view.columns)
        view.data[blockIdx.x * view.pitch + threadIdx.x] = threadIdx.x;
}

void run(float *data, int rows, int columns) { clear<<<rows, 256>>>(View{data, columns, columns}); }
