/* The common part of cuBLAS, for when there is no CUDA toolkit. Arguments are not checked. */
#pragma once

#include <cuda_bf16.h>

typedef struct cublasContext *cublasHandle_t;
enum cublasStatus_t {
    CUBLAS_STATUS_SUCCESS, CUBLAS_STATUS_NOT_INITIALIZED, CUBLAS_STATUS_ALLOC_FAILED = 3, CUBLAS_STATUS_INVALID_VALUE = 7,
    CUBLAS_STATUS_ARCH_MISMATCH, CUBLAS_STATUS_MAPPING_ERROR = 11, CUBLAS_STATUS_EXECUTION_FAILED = 13,
    CUBLAS_STATUS_INTERNAL_ERROR, CUBLAS_STATUS_NOT_SUPPORTED, CUBLAS_STATUS_LICENSE_ERROR,
};
enum cublasOperation_t { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C };
enum cublasMath_t { CUBLAS_DEFAULT_MATH, CUBLAS_TENSOR_OP_MATH, CUBLAS_PEDANTIC_MATH, CUBLAS_TF32_TENSOR_OP_MATH };
enum cublasGemmAlgo_t { CUBLAS_GEMM_DEFAULT = -1, CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99 };
enum cublasComputeType_t {
    CUBLAS_COMPUTE_16F = 64, CUBLAS_COMPUTE_32F = 68, CUBLAS_COMPUTE_64F = 70, CUBLAS_COMPUTE_32I = 72,
    CUBLAS_COMPUTE_32F_FAST_16F = 74, CUBLAS_COMPUTE_32F_FAST_16BF, CUBLAS_COMPUTE_32F_FAST_TF32 = 77,
};
typedef enum { CUDA_R_32F, CUDA_R_64F, CUDA_R_16F, CUDA_R_8I, CUDA_R_32I = 10, CUDA_R_16BF = 14 } cudaDataType_t, cudaDataType;

extern "C" {
const char *cublasGetStatusString(cublasStatus_t);
cublasStatus_t cublasCreate(...), cublasDestroy(...), cublasSetStream(...), cublasSetMathMode(...), cublasSetWorkspace(...),
    cublasSetVector(...), cublasGetVector(...), cublasSetMatrix(...), cublasGetMatrix(...), cublasSaxpy(...), cublasSdot(...),
    cublasSscal(...), cublasSgemv(...), cublasHgemm(...), cublasSgemm(...), cublasDgemm(...), cublasSgemmBatched(...),
    cublasSgemmStridedBatched(...), cublasGemmEx(...), cublasGemmBatchedEx(...), cublasGemmStridedBatchedEx(...);
}
