// args: --blockDim=64 --gridDim=1
// expect: unknown
// output: --instantiate='hidden<T>'
#define DEFINE() template <class T> __global__ void hidden(T *out) { *out = 0; }
DEFINE()
