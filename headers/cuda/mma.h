/* Warp matrix operations, as the memory accesses that they are. CUDA does not say which lane touches which element;
 * here each takes an equal run of a row. A product is any value. */
#pragma once

#include <cuda_bf16.h>

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}

template <class _T> struct __gp_stored { typedef _T __type; };
template <> struct __gp_stored<precision::tf32> { typedef float __type; };

template <class _Use, int _M, int _N, int _K, class _T, class _Layout = void> struct fragment {
    typedef typename __gp_stored<_T>::__type element_type, storage_element_type;
    static constexpr int __rows = __is_same(_Use, matrix_b) ? _K : _M, __columns = __is_same(_Use, matrix_a) ? _K : _N;
    static constexpr int __share = __rows * __columns / 32;
    /* The half operands hold some elements twice. */
    static constexpr int num_elements = __is_same(_T, __half) && !__is_same(_Use, accumulator) ? 16 : __share;
    static constexpr int num_storage_elements = num_elements;
    element_type x[num_elements];
};

__GP_DEVICE_INLINE void __gp_meet() { __ballot_sync(~0u, 1); }

/* Where this lane's share of a matrix starts. */
template <class _F> __GP_DEVICE_INLINE size_t __gp_share_offset(unsigned __stride, bool __by_rows)
{
    unsigned __lanes_in_line = (__by_rows ? _F::__columns : _F::__rows) / _F::__share;
    return (size_t)(__gp_lane() / __lanes_in_line) * __stride + __gp_lane() % __lanes_in_line * _F::__share;
}

template <int _I = 0, class _F> __GP_DEVICE_INLINE void __gp_forget(_F &__f)
{
    if constexpr (_I < _F::num_elements) {
        __f.x[_I] = __gp_any<float>();
        __gp_forget<_I + 1>(__f);
    }
}

template <int _I = 0, class _F, class _T> __GP_DEVICE_INLINE void fill_fragment(_F &__f, const _T &__value)
{
    if constexpr (_I < _F::num_elements) {
        __f.x[_I] = __value;
        fill_fragment<_I + 1>(__f, __value);
    }
}

template <class _F>
__GP_DEVICE_INLINE void load_matrix_sync(_F &__f, const typename _F::element_type *__p, unsigned __stride, layout_t __layout)
{
    __gp_meet();
    __builtin_memcpy(__f.x, __p + __gp_share_offset<_F>(__stride, __layout == mem_row_major), _F::__share * sizeof *__p);
    __gp_forget(__f);
}

template <class _Use, int _M, int _N, int _K, class _T, class _Layout>
__GP_DEVICE_INLINE void load_matrix_sync(fragment<_Use, _M, _N, _K, _T, _Layout> &__f, const typename __gp_stored<_T>::__type *__p, unsigned __stride)
{
    load_matrix_sync(__f, __p, __stride, __is_same(_Layout, row_major) ? mem_row_major : mem_col_major);
}

template <class _F>
__GP_DEVICE_INLINE void store_matrix_sync(typename _F::element_type *__p, const _F &__f, unsigned __stride, layout_t __layout)
{
    __gp_meet();
    __builtin_memcpy(__p + __gp_share_offset<_F>(__stride, __layout == mem_row_major), __f.x, _F::__share * sizeof *__p);
}

template <class _D, class _A, class _B, class _C>
__GP_DEVICE_INLINE void mma_sync(_D &__d, const _A &, const _B &, const _C &, bool = false)
{
    __gp_meet();
    __gp_forget(__d);
}

__GP_DEVICE_INLINE float __float_to_tf32(float __x) { return __gp_opaque<float>(__x, 't'); }

} // namespace nvcuda::wmma
