// args: --blockDim=64 --gridDim=1
// expect: exit 2
// output: undeclared identifier 'tally'
struct Step {
    __device__ virtual void run(int *out) { tally(out); }
};

__global__ void count(int *out)
{
    Step step, *some = &step;
    some->run(out);
}
