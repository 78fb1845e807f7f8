/* For when there is no CUDA toolkit. */
#pragma once

extern "C" cudaError_t cudaProfilerStart(), cudaProfilerStop();
