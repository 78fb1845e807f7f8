// expect: defect
// output: halve<c10::Half>
// output: halve<double>
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/extension.h>

template <class scalar_t> __global__ void halve(const scalar_t *in, scalar_t *out)
{
    out[threadIdx.x / 2] = in[threadIdx.x] * 0.5f + scalar_t(1); // finding: race
}

torch::Tensor forward(torch::Tensor in)
{
    TORCH_CHECK(in.is_cuda(), "not on a GPU: ", in.device());
    const at::cuda::OptionalCUDAGuard guard(device_of(in));
    auto out = torch::empty({in.size(0), 2}, in.options());
    AT_DISPATCH_FLOATING_TYPES_AND_HALF(in.scalar_type(), "forward", ([&] {
        halve<<<1, 64, 0, at::cuda::getCurrentCUDAStream()>>>(in.data_ptr<scalar_t>(), out.data_ptr<scalar_t>());
    }));
    return out;
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("forward", &forward, py::arg("in")); }
