/* The handle of cuBLASLt, for when there is no CUDA toolkit. */
#pragma once

#include <cublas_v2.h>

typedef struct cublasLtContext *cublasLtHandle_t;
extern "C" cublasStatus_t cublasLtCreate(...), cublasLtDestroy(...);
