// args: --blockDim=32 --gridDim=1
// expect: unknown
// output: mbarrier.init.shared.b64
__global__ void arm()
{
    __shared__ unsigned long long barrier;
    asm volatile("mbarrier.init.shared.b64 [%0], 32;" ::"r"((unsigned)__cvta_generic_to_shared(&barrier)));
}
