/* A stand-in for PyTorch's C++ API, for when it is not on the include path. It lets wrappers compile, so that they
 * instantiate their kernels and their launches can be read. Host functions have no bodies: they may give any value. */
#pragma once

#include <algorithm>
#include <iostream>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

#include "torch_scalars.h"

#define __GP_SCALAR_TYPES(X)                                                                                          \
    X(uint8_t, Byte) X(int8_t, Char) X(int16_t, Short) X(int, Int) X(int64_t, Long) X(c10::Half, Half) X(float, Float) \
    X(double, Double) X(bool, Bool) X(c10::BFloat16, BFloat16) X(c10::Float8_e5m2, Float8_e5m2)                       \
    X(c10::Float8_e4m3fn, Float8_e4m3fn) X(uint16_t, UInt16) X(uint32_t, UInt32) X(uint64_t, UInt64)

namespace c10 {

using std::nullopt;
using std::optional;

#define __GP_ENUMERATOR(T, name) name,
#define __GP_CONSTANT(T, name) constexpr ScalarType k##name = ScalarType::name;
#define __GP_TYPE_OF(T, name) template <> struct __gp_type_of<ScalarType::name> { typedef T __type; };
enum class ScalarType : int8_t { __GP_SCALAR_TYPES(__GP_ENUMERATOR) Undefined };
__GP_SCALAR_TYPES(__GP_CONSTANT)
template <ScalarType> struct __gp_type_of;
__GP_SCALAR_TYPES(__GP_TYPE_OF)
constexpr ScalarType kUInt8 = kByte, kInt8 = kChar, kInt16 = kShort, kInt32 = kInt, kInt64 = kLong, kFloat16 = kHalf,
                     kFloat32 = kFloat, kFloat64 = kDouble, kU8 = kByte, kI8 = kChar, kI16 = kShort, kI32 = kInt,
                     kI64 = kLong, kF16 = kHalf, kF32 = kFloat, kF64 = kDouble;
typedef ScalarType Dtype;
const char *toString(ScalarType);
size_t elementSize(ScalarType);

enum class DeviceType : int8_t { CPU, CUDA };
constexpr DeviceType kCPU = DeviceType::CPU, kCUDA = DeviceType::CUDA;
enum class MemoryFormat : int8_t { Contiguous, Preserve, ChannelsLast, ChannelsLast3d };
enum class Layout : int8_t { Strided, Sparse };
constexpr Layout kStrided = Layout::Strided;
typedef int8_t DeviceIndex;

struct Device {
    Device(DeviceType, DeviceIndex = -1), Device(const char *);
    DeviceType type() const;
    DeviceIndex index() const;
    bool is_cuda() const, is_cpu() const, operator==(const Device &) const, operator!=(const Device &) const;
};

template <class _T> struct ArrayRef {
    ArrayRef(), ArrayRef(const _T &), ArrayRef(std::initializer_list<_T>), ArrayRef(const std::vector<_T> &);
    ArrayRef(const _T *, size_t);
    const _T *begin() const, *end() const, *data() const;
    _T operator[](size_t) const, at(size_t) const, front() const, back() const;
    size_t size() const;
    bool empty() const, equals(ArrayRef) const, operator==(ArrayRef) const, operator!=(ArrayRef) const;
    ArrayRef slice(size_t, size_t = 0) const;
    std::vector<_T> vec() const;
};
typedef ArrayRef<int64_t> IntArrayRef;

struct Scalar {
    template <class _T, class = decltype((double)_T())> Scalar(_T);
    template <class _T> _T to() const;
    double toDouble() const;
    float toFloat() const;
    int64_t toLong() const;
    int toInt() const;
};

struct TensorOptions {
    TensorOptions(), TensorOptions(ScalarType), TensorOptions(DeviceType), TensorOptions(Device);
    TensorOptions dtype(ScalarType) const, device(Device) const, device(DeviceType, int) const, layout(Layout) const,
        requires_grad(bool) const, pinned_memory(bool) const, memory_format(MemoryFormat) const;
    ScalarType dtype() const;
    Device device() const;
};
TensorOptions dtype(ScalarType), device(Device);

std::ostream &operator<<(std::ostream &, ScalarType), &operator<<(std::ostream &, Device),
    &operator<<(std::ostream &, IntArrayRef), &operator<<(std::ostream &, const TensorOptions &);

struct DeviceGuard {
    template <class... _A> DeviceGuard(const _A &...) {}
};
typedef DeviceGuard OptionalDeviceGuard;

namespace cuda {
struct CUDAStream {
    operator cudaStream_t() const;
    cudaStream_t stream() const;
    void synchronize() const;
};
CUDAStream getCurrentCUDAStream(DeviceIndex = -1), getDefaultCUDAStream(DeviceIndex = -1);
DeviceIndex current_device();
typedef DeviceGuard CUDAGuard, OptionalCUDAGuard, CUDAStreamGuard;
} // namespace cuda

} // namespace c10

namespace at {

using namespace c10;

namespace cuda {
using namespace c10::cuda;
cudaDeviceProp *getCurrentDeviceProperties(), *getDeviceProperties(int);
} // namespace cuda

template <class _T> struct DefaultPtrTraits { typedef _T *PtrType; };
template <class _T> struct RestrictPtrTraits { typedef _T *__restrict__ PtrType; };

template <class _T, size_t _N, template <class> class _P = DefaultPtrTraits, class _I = int64_t> struct TensorAccessor {
    _T *data_;
    const _I *sizes_, *strides_;
    __GP_INLINE _I size(_I __i) const { return sizes_[__i]; }
    __GP_INLINE _I stride(_I __i) const { return strides_[__i]; }
    __GP_INLINE _T *data() const { return data_; }
    __GP_INLINE decltype(auto) operator[](_I __i) const
    {
        if constexpr (_N == 1)
            return data_[strides_[0] * __i];
        else
            return TensorAccessor<_T, _N - 1, _P, _I>{data_ + strides_[0] * __i, sizes_ + 1, strides_ + 1};
    }
};

template <class _T, size_t _N, template <class> class _P = DefaultPtrTraits, class _I = int64_t> struct GenericPackedTensorAccessor {
    _T *data_;
    _I sizes_[_N], strides_[_N];
    __GP_INLINE _I size(_I __i) const { return sizes_[__i]; }
    __GP_INLINE _I stride(_I __i) const { return strides_[__i]; }
    __GP_INLINE _T *data() const { return data_; }
    __GP_INLINE decltype(auto) operator[](_I __i) const { return TensorAccessor<_T, _N, _P, _I>{data_, sizes_, strides_}[__i]; }
};
template <class _T, size_t _N, template <class> class _P = DefaultPtrTraits> using PackedTensorAccessor32 = GenericPackedTensorAccessor<_T, _N, _P, int32_t>;
template <class _T, size_t _N, template <class> class _P = DefaultPtrTraits> using PackedTensorAccessor64 = GenericPackedTensorAccessor<_T, _N, _P, int64_t>;

struct DeprecatedTypeProperties {
    bool is_cuda() const;
    ScalarType scalarType() const;
    operator ScalarType() const;
};

struct Tensor {
    void *__implementation;
    int64_t size(int64_t) const, stride(int64_t) const, dim() const, ndimension() const, numel() const, element_size() const,
        itemsize() const, nbytes() const, get_device() const, storage_offset() const;
    IntArrayRef sizes() const, strides() const;
    ScalarType scalar_type() const, dtype() const;
    DeprecatedTypeProperties type() const;
    TensorOptions options() const;
    Device device() const;
    bool defined() const, is_cuda() const, is_cpu() const, is_floating_point() const, requires_grad() const,
        is_contiguous(MemoryFormat = MemoryFormat::Contiguous) const;
    void *data_ptr() const, *mutable_data_ptr() const;
    const void *const_data_ptr() const;
    template <class _T> _T *data_ptr() const;
    template <class _T> _T *data() const;
    template <class _T> _T *mutable_data_ptr() const;
    template <class _T> const _T *const_data_ptr() const;
    template <class _T = Scalar> _T item() const;
    template <class _T, size_t _N> TensorAccessor<_T, _N> accessor() const;
    template <class _T, size_t _N, template <class> class _P = DefaultPtrTraits> PackedTensorAccessor32<_T, _N, _P> packed_accessor32() const;
    template <class _T, size_t _N, template <class> class _P = DefaultPtrTraits> PackedTensorAccessor64<_T, _N, _P> packed_accessor64() const;
    Tensor contiguous(MemoryFormat = MemoryFormat::Contiguous) const, clone() const, detach() const, cuda() const, cpu() const,
        t() const, zero_() const, fill_(Scalar) const, copy_(const Tensor &, bool = false) const, to(TensorOptions, bool = false) const,
        view(IntArrayRef) const, reshape(IntArrayRef) const, expand(IntArrayRef) const, permute(IntArrayRef) const,
        resize_(IntArrayRef) const, view_as(const Tensor &) const, transpose(int64_t, int64_t) const, squeeze(int64_t = 0) const,
        unsqueeze(int64_t) const, flatten(int64_t = 0, int64_t = -1) const, select(int64_t, int64_t) const,
        narrow(int64_t, int64_t, int64_t) const, slice(int64_t = 0, int64_t = 0, int64_t = 0, int64_t = 1) const,
        sum(IntArrayRef = {}, bool = false) const, mean(IntArrayRef = {}, bool = false) const, max() const, min() const,
        new_empty(IntArrayRef, TensorOptions = {}) const, new_zeros(IntArrayRef, TensorOptions = {}) const, operator[](int64_t) const,
        index_select(int64_t, const Tensor &) const, masked_select(const Tensor &) const, cumsum(int64_t) const,
        argsort(int64_t = -1, bool = false) const, nonzero() const, type_as(const Tensor &) const, abs() const;
    std::tuple<Tensor, Tensor> sort(int64_t = -1, bool = false) const, sort(optional<bool>, int64_t, bool) const, max(int64_t, bool = false) const,
        min(int64_t, bool = false) const, topk(int64_t, int64_t = -1) const;
};
Tensor operator+(const Tensor &, const Tensor &), operator-(const Tensor &, const Tensor &), operator*(const Tensor &, const Tensor &),
    operator/(const Tensor &, const Tensor &), operator+(const Tensor &, Scalar), operator-(const Tensor &, Scalar),
    operator*(const Tensor &, Scalar), operator/(const Tensor &, Scalar);
typedef ArrayRef<Tensor> TensorList;

Tensor empty(IntArrayRef, TensorOptions = {}), zeros(IntArrayRef, TensorOptions = {}), ones(IntArrayRef, TensorOptions = {}),
    rand(IntArrayRef, TensorOptions = {}), randn(IntArrayRef, TensorOptions = {}), full(IntArrayRef, Scalar, TensorOptions = {}),
    empty_like(const Tensor &, TensorOptions = {}), zeros_like(const Tensor &, TensorOptions = {}),
    ones_like(const Tensor &, TensorOptions = {}), full_like(const Tensor &, Scalar, TensorOptions = {}),
    from_blob(void *, IntArrayRef, TensorOptions = {}), cat(TensorList, int64_t = 0), matmul(const Tensor &, const Tensor &);
Tensor arange(Scalar, TensorOptions = {}), stack(TensorList, int64_t = 0), mm(const Tensor &, const Tensor &), max(const Tensor &),
    min(const Tensor &), sum(const Tensor &);
std::tuple<Tensor, Tensor> sort(const Tensor &, int64_t = -1, bool = false), max(const Tensor &, int64_t, bool = false),
    min(const Tensor &, int64_t, bool = false);
template <class _T> Tensor tensor(const _T &, TensorOptions = {});
Device device_of(const Tensor &);

/* The type in which sums are kept. */
template <class _T> using opmath_type = std::conditional_t<__is_class(_T), float, _T>;
template <class _T, bool _Cuda>
using acc_type = std::conditional_t<std::is_integral<_T>::value, std::conditional_t<__is_same(_T, bool), bool, int64_t>,
                                    std::conditional_t<__is_same(_T, float) && !_Cuda, double, opmath_type<_T>>>;

template <class _T> __GP_INLINE _T ceil_div(_T __a, _T __b) { return (__a + __b - 1) / __b; }

} // namespace at

namespace torch {
using namespace at;
}

namespace pybind11 {
struct arg {
    arg(const char *);
    template <class _T> arg &operator=(const _T &) { return *this; }
};
struct module_ {
    template <class... _A> module_ &def(_A &&...) { return *this; }
    template <class... _A> module_ &impl(_A &&...) { return *this; }
    const char *&doc();
};
typedef module_ module;
} // namespace pybind11
namespace py = pybind11;
namespace torch {
typedef pybind11::module_ Library;
}

#define __GP_JOIN_NOW(a, b) a##b
#define __GP_JOIN(a, b) __GP_JOIN_NOW(a, b)
#define PYBIND11_MODULE(name, variable) void __GP_JOIN(__gp_bind, __COUNTER__)(pybind11::module_ & variable)
#define TORCH_LIBRARY(name, variable) PYBIND11_MODULE(name, variable)
#define TORCH_LIBRARY_FRAGMENT(name, variable) PYBIND11_MODULE(name, variable)
#define TORCH_LIBRARY_IMPL(name, key, variable) PYBIND11_MODULE(name, variable)
#define TORCH_FN(function) function

#define TORCH_CHECK(holds, ...) if (!(holds)) { __builtin_abort(); }
#define TORCH_INTERNAL_ASSERT TORCH_CHECK
#define AT_ASSERT TORCH_CHECK
#define AT_ASSERTM TORCH_CHECK
#define TORCH_CHECK_EQ(a, b) TORCH_CHECK((a) == (b))
#define TORCH_CHECK_NE(a, b) TORCH_CHECK((a) != (b))
#define TORCH_CHECK_LE(a, b) TORCH_CHECK((a) <= (b))
#define TORCH_CHECK_LT(a, b) TORCH_CHECK((a) < (b))
#define TORCH_CHECK_GE(a, b) TORCH_CHECK((a) >= (b))
#define TORCH_CHECK_GT(a, b) TORCH_CHECK((a) > (b))
#define TORCH_WARN(...) ((void)0)
#define AT_ERROR(...) __builtin_abort()
#define C10_CUDA_CHECK(call) ((void)(call))
#define AT_CUDA_CHECK C10_CUDA_CHECK
#define C10_CUDA_KERNEL_LAUNCH_CHECK() ((void)0)

#define AT_DISPATCH_SWITCH(type, name, ...)                                           \
    [&] {                                                                             \
        switch (static_cast<at::ScalarType>(type)) { __VA_ARGS__ default: __builtin_abort(); } \
    }()
#define __GP_CASE(value, alias, ...)                                                  \
    case value: {                                                                     \
        using alias = typename c10::__gp_type_of<value>::__type;                      \
        return __VA_ARGS__();                                                         \
    }
#define AT_DISPATCH_CASE(value, ...) __GP_CASE(value, scalar_t, __VA_ARGS__)
#define AT_DISPATCH_CASE_FLOATING_TYPES(...) AT_DISPATCH_CASE(at::kDouble, __VA_ARGS__) AT_DISPATCH_CASE(at::kFloat, __VA_ARGS__)
#define AT_DISPATCH_CASE_REDUCED_FLOATING_TYPES(...) AT_DISPATCH_CASE(at::kHalf, __VA_ARGS__) AT_DISPATCH_CASE(at::kBFloat16, __VA_ARGS__)
#define AT_DISPATCH_CASE_INTEGRAL_TYPES(...)                                                                            \
    AT_DISPATCH_CASE(at::kByte, __VA_ARGS__) AT_DISPATCH_CASE(at::kChar, __VA_ARGS__) AT_DISPATCH_CASE(at::kInt, __VA_ARGS__) \
    AT_DISPATCH_CASE(at::kLong, __VA_ARGS__) AT_DISPATCH_CASE(at::kShort, __VA_ARGS__)
#define AT_DISPATCH_CASE_ALL_TYPES(...) AT_DISPATCH_CASE_INTEGRAL_TYPES(__VA_ARGS__) AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__)
#define __GP_DISPATCH0(cases, type, name, ...) AT_DISPATCH_SWITCH(type, name, cases(__VA_ARGS__))
#define __GP_DISPATCH1(cases, a, type, name, ...) AT_DISPATCH_SWITCH(type, name, cases(__VA_ARGS__) AT_DISPATCH_CASE(a, __VA_ARGS__))
#define __GP_DISPATCH2(cases, a, b, type, name, ...) \
    AT_DISPATCH_SWITCH(type, name, cases(__VA_ARGS__) AT_DISPATCH_CASE(a, __VA_ARGS__) AT_DISPATCH_CASE(b, __VA_ARGS__))
#define __GP_DISPATCH3(cases, a, b, c, type, name, ...)                                                  \
    AT_DISPATCH_SWITCH(type, name, cases(__VA_ARGS__) AT_DISPATCH_CASE(a, __VA_ARGS__) AT_DISPATCH_CASE(b, __VA_ARGS__) \
                       AT_DISPATCH_CASE(c, __VA_ARGS__))
#define AT_DISPATCH_FLOATING_TYPES(...) __GP_DISPATCH0(AT_DISPATCH_CASE_FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND(...) __GP_DISPATCH1(AT_DISPATCH_CASE_FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND2(...) __GP_DISPATCH2(AT_DISPATCH_CASE_FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND3(...) __GP_DISPATCH3(AT_DISPATCH_CASE_FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND_HALF(...) AT_DISPATCH_FLOATING_TYPES_AND(at::kHalf, __VA_ARGS__)
#define AT_DISPATCH_REDUCED_FLOATING_TYPES(...) __GP_DISPATCH0(AT_DISPATCH_CASE_REDUCED_FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES(...) __GP_DISPATCH0(AT_DISPATCH_CASE_INTEGRAL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES_AND(...) __GP_DISPATCH1(AT_DISPATCH_CASE_INTEGRAL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES(...) __GP_DISPATCH0(AT_DISPATCH_CASE_ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND(...) __GP_DISPATCH1(AT_DISPATCH_CASE_ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND2(...) __GP_DISPATCH2(AT_DISPATCH_CASE_ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND3(...) __GP_DISPATCH3(AT_DISPATCH_CASE_ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_INDEX_TYPES(type, name, ...) \
    AT_DISPATCH_SWITCH(type, name, __GP_CASE(at::kInt, index_t, __VA_ARGS__) __GP_CASE(at::kLong, index_t, __VA_ARGS__))
