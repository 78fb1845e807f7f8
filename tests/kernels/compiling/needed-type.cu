// args: --blockDim=64 --gridDim=1
// expect: exit 2
// output: unknown type name 'index_t'
#include <library/types.h>
struct View {
    index_t stride;
    int *data;
};

__global__ void count(View *view) { view->data[threadIdx.x] = 0; }
