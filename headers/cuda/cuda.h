/* The prelude declares whatever a program uses of this header. */
#pragma once

#ifdef __GP_TOOLKIT
#include_next <cuda.h>
#else
#define CUDA_VERSION 12080
#endif
