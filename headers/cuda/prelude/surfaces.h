/* Surface reads and writes, whose x counts bytes. */
#pragma once

#include <prelude/textures.h>

#define __GP_MODE cudaSurfaceBoundaryMode = cudaBoundaryModeTrap
#define __GP_SURFACE(name, parameters, arguments)                                                               \
    template <class _T, class _S> __GP_DEVICE_INLINE void name##write(_T __v, _S __s, __GP_LIST parameters, __GP_MODE) \
    { *(_T *)__gp_texel(__gp_handle(__s), __GP_LIST arguments) = __v; }                                         \
    template <class _T, class _S> __GP_DEVICE_INLINE _T name##read(_S __s, __GP_LIST parameters, __GP_MODE)     \
    { return *(_T *)__gp_texel(__gp_handle(__s), __GP_LIST arguments); }                                        \
    template <class _T, class _S> __GP_DEVICE_INLINE void name##read(_T *__p, _S __s, __GP_LIST parameters, __GP_MODE) \
    { *__p = *(_T *)__gp_texel(__gp_handle(__s), __GP_LIST arguments); }

__GP_SURFACE(surf1D, (int __x), (__x, 0, 0))
__GP_SURFACE(surf2D, (int __x, int __y), (__x, __y, 0))
__GP_SURFACE(surf3D, (int __x, int __y, int __z), (__x, __y, __z))
__GP_SURFACE(surf1DLayered, (int __x, int __layer), (__x, __layer, 0))
__GP_SURFACE(surf2DLayered, (int __x, int __y, int __layer), (__x, __y, __layer))
