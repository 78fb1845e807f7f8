/* The prelude declares whatever a program uses of this header. */
#pragma once

#define CUDA_VERSION 12080
