/* What nvcc provides beside the toolkit's headers, and Clang does not. */
#pragma once
#pragma clang system_header

#define __CUDACC_VER_MAJOR__ (CUDA_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDA_VERSION % 1000 / 10)
#define __CUDACC_VER_BUILD__ 0

template <class _A, class _B, class = decltype(+_A() + +_B())> __host__ auto min(_A __a, _B __b) -> decltype(+__a + +__b) { return __b < __a ? +__b : +__a; }
template <class _A, class _B, class = decltype(+_A() + +_B())> __host__ auto max(_A __a, _B __b) -> decltype(+__a + +__b) { return __a < __b ? +__b : +__a; }
