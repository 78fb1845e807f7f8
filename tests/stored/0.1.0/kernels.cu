#include <vector>

struct View {
    float *data;
    int pitch;
    View(float *d, int p) : data(d), pitch(p) {}
};

__global__ void rows(View view) { view.data[blockIdx.x * view.pitch + threadIdx.x] = blockIdx.x; }

__device__ int outside(int);

#define CASE(n) case n: step = (n) % 3 + 1; break;
#define FOUR(n) CASE(n) CASE(n + 1) CASE(n + 2) CASE(n + 3)
#define TWENTY(n) FOUR(n) FOUR(n + 4) FOUR(n + 8) FOUR(n + 12) FOUR(n + 16)

__global__ void chosen(int *out, int mode)
{
    int step = 1;
    switch (mode) { TWENTY(0) TWENTY(20) TWENTY(40) TWENTY(60) }
    out[outside(step) == 12345 ? 0 : threadIdx.x] = threadIdx.x;
}

__global__ void mirror(int *to, const int *from) { to[threadIdx.x] = from[63 - threadIdx.x] + 1; }

void launch(int *here, int *there, int rounds, int mode)
{
    for (int i = 0; i < rounds; i++) {
        mirror<<<1, 64>>>(here, there + 64);
        int *old = here;
        here = there;
        there = mode ? there : old;
    }
    mirror<<<1, 64>>>(there, there);
}
