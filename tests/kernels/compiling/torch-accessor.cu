// expect: verified
#include <torch/extension.h>

template <class T> __global__ void total(torch::PackedTensorAccessor32<T, 2, torch::RestrictPtrTraits> in, T *sum)
{
    gpuAtomicAdd(sum, in[blockIdx.x][threadIdx.x]);
}

void forward(at::Tensor in, at::Tensor sum)
{
    AT_DISPATCH_FLOATING_TYPES_AND2(at::ScalarType::Half, at::kBFloat16, in.type(), "forward", [&] {
        total<scalar_t><<<4, 64>>>(in.packed_accessor32<scalar_t, 2, torch::RestrictPtrTraits>(), sum.data_ptr<scalar_t>());
    });
}
