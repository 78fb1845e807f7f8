/* The less common texture fetches. */
#pragma once

#include <prelude/primitives.h>
#include <prelude/textures.h>

__GP_FETCHES(tex3D, (float __x, float __y, float __z), (0, __x, __y, __z))
__GP_FETCHES(texCubemap, (float __x, float __y, float __z), (0, __x, __y, __z))
__GP_FETCHES(tex1DLayered, (float __x, int __layer), (0, __x, (float)__layer))
__GP_FETCHES(tex2DLayered, (float __x, float __y, int __layer), (0, __x, __y, (float)__layer))
__GP_FETCHES(tex1DLod, (float __x, float __level), (__level, __x))
__GP_FETCHES(tex2DLod, (float __x, float __y, float __level), (__level, __x, __y))
__GP_FETCHES(tex3DLod, (float __x, float __y, float __z, float __level), (__level, __x, __y, __z))
__GP_FETCHES(tex2DGrad, (float __x, float __y, float2 __dx, float2 __dy), (__gp_opaque<float>(__dx.x, __dx.y, __dy.x, __dy.y), __x, __y))

template <class _T> struct __gp_four {
    _T x, y, z, w;
    template <class _V, class = typename _V::__gp_element> __GP_INLINE operator _V() const { return {x, y, z, w}; }
};

template <class _T> __GP_DEVICE_INLINE _T tex2Dgather(cudaTextureObject_t __t, float __x, float __y, int __channel = 0)
{
    return __gp_sample<_T>(__t, -1 - __channel, __x, __y);
}

template <class _T, int _D, cudaTextureReadMode _M, class _E = decltype(__gp_lane_of<0>(typename __gp_texel_of<_T, _M>::__type()))>
__GP_DEVICE_INLINE __gp_four<_E> tex2Dgather(texture<_T, _D, _M> __t, float __x, float __y, int __channel = 0)
{
    return tex2Dgather<__gp_four<_E>>(__gp_handle(__t), __x, __y, __channel);
}
