/* Include this in an annotated kernel so that other compilers accept it: every annotation becomes nothing. gridproof
 * itself defines the annotations whether or not this header is included. */
#ifndef GRIDPROOF_H
#define GRIDPROOF_H
#ifndef __GRIDPROOF__

#ifdef __CUDACC__
#include <assert.h> /* glibc declares a function __assert there */
#endif

/* Fixed argument counts, since OpenCL C before 3.0 has no variadic macros. */
#define __requires(condition) ((void)0)
#define __ensures(condition) ((void)0)
#define __assume(condition) ((void)0)
#define __assert(condition) ((void)0)
#define __invariant(condition) ((void)0)
#define __global_requires(condition) ((void)0)
#define __global_ensures(condition) ((void)0)
#define __global_assert(condition) ((void)0)
#define __global_invariant(condition) ((void)0)
#define __candidate_invariant(condition) ((void)0)
#define __candidate_global_invariant(condition) ((void)0)
#define __function_wide_invariant(condition) ((void)0)
#define __function_wide_candidate_invariant(condition) ((void)0)
#define __barrier_invariant_1(condition, a) ((void)0)
#define __barrier_invariant_2(condition, a, b) ((void)0)
#define __barrier_invariant_3(condition, a, b, c) ((void)0)
#define __barrier_invariant_binary_1(condition, a, b) ((void)0)
#define __requires_fresh_array(pointer) ((void)0)
#define __add_noovfl_int(a, b) ((int)(a) + (int)(b))
#define __add_noovfl_unsigned_int(a, b) ((unsigned)(a) + (unsigned)(b))

#endif
#endif
