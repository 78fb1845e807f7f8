/* Loads and stores with a cache hint, which are plain accesses. */
#pragma once

#define __GP_LOAD(name) template <class _T> __GP_DEVICE_INLINE _T name(const _T *__p) { return *__p; }
#define __GP_STORE_AS(name) \
    template <class _T> __GP_DEVICE_INLINE void name(_T *__p, typename __gp_when<true, _T>::__type __v) { *__p = __v; }

__GP_LOAD(__ldg)
__GP_LOAD(__ldca)
__GP_LOAD(__ldcg)
__GP_LOAD(__ldcs)
__GP_LOAD(__ldcv)
__GP_LOAD(__ldlu)
__GP_STORE_AS(__stcg)
__GP_STORE_AS(__stcs)
__GP_STORE_AS(__stwb)
__GP_STORE_AS(__stwt)
