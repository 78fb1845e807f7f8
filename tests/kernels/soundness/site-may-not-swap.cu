// expect: defect
__global__ void k(int *to, const int *from)
{
    to[threadIdx.x] = from[63 - threadIdx.x] + 1; // finding: race
}

void launch(int *here, int *there, int rounds, int mode)
{
    for (int i = 0; i < rounds; i++) {
        k<<<1, 64>>>(here, there);
        int *old = here;
        here = there;
        there = mode == 3 ? there : old;
    }
}
