/* Textures and surfaces, as references and as objects. A texture is read-only, so a fetch is a function of its
 * arguments; a surface is memory. */
#pragma once

#ifndef __GP_TOOLKIT
typedef unsigned long long cudaTextureObject_t;
typedef unsigned long long cudaSurfaceObject_t;
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };
enum {
    cudaTextureType1D = 1, cudaTextureType2D, cudaTextureType3D, cudaTextureTypeCubemap = 0x0c,
    cudaTextureType1DLayered = 0xf1, cudaTextureType2DLayered, cudaTextureTypeCubemapLayered = 0xfc,
    cudaSurfaceType1D = 1, cudaSurfaceType2D, cudaSurfaceType3D, cudaSurfaceTypeCubemap = 0x0c,
    cudaSurfaceType1DLayered = 0xf1, cudaSurfaceType2DLayered, cudaSurfaceTypeCubemapLayered = 0xfc,
};
#endif

template <class _T, int = 1, cudaTextureReadMode = cudaReadModeElementType>
struct __attribute__((device_builtin_texture_type)) texture {
    unsigned long long __handle;
};

template <class _T, int = 1> struct __attribute__((device_builtin_surface_type)) surface {
    unsigned long long __handle;
};

template <class _R> __GP_DEVICE unsigned long long __gp_handle(_R);
template <class _T, class _C> __GP_DEVICE _T __gp_fetch(unsigned long long, float __detail, _C, _C, _C, int __channel);
__GP_DEVICE void *__gp_texel(unsigned long long, int __x, int __y, int __z);

template <class _T, class _C>
__GP_DEVICE_INLINE _T __gp_sample(unsigned long long __t, float __detail, _C __x, _C __y = 0, _C __z = 0)
{
    if constexpr (__is_class(_T)) {
        __GP_EACH_LANE(_T, __gp_fetch<decltype(__r.x)>(__t, __detail, __x, __y, __z, _I))
    } else {
        return __gp_fetch<_T>(__t, __detail, __x, __y, __z, 0);
    }
}

/* What a fetch from a texture of _T gives. */
template <class _T, int _M, int _N = sizeof(_T) / sizeof(__gp_lane_of<0>(_T()))> struct __gp_texel_of { typedef _T __type; };
template <class _T> struct __gp_texel_of<_T, cudaReadModeNormalizedFloat, 1> { typedef float __type; };
template <class _T> struct __gp_texel_of<_T, cudaReadModeNormalizedFloat, 2> { typedef float2 __type; };
template <class _T> struct __gp_texel_of<_T, cudaReadModeNormalizedFloat, 4> { typedef float4 __type; };

#define __GP_LIST(...) __VA_ARGS__
#define __GP_FETCHES(name, parameters, arguments)                                                                 \
    template <class _T> __GP_DEVICE_INLINE _T name(cudaTextureObject_t __t, __GP_LIST parameters)                 \
    { return __gp_sample<_T>(__t, __GP_LIST arguments); }                                                         \
    template <class _T, int _D, cudaTextureReadMode _M, class _R = typename __gp_texel_of<_T, _M>::__type>        \
    __GP_DEVICE_INLINE _R name(texture<_T, _D, _M> __t, __GP_LIST parameters)                                     \
    { return __gp_sample<_R>(__gp_handle(__t), __GP_LIST arguments); }

__GP_FETCHES(tex1Dfetch, (int __x), (0, __x))
__GP_FETCHES(tex1D, (float __x), (0, __x))
__GP_FETCHES(tex2D, (float __x, float __y), (0, __x, __y))
