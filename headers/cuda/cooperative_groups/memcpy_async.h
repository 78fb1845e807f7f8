/* The group's threads take the elements in turn. */
#pragma once

#include <cooperative_groups.h>

namespace cooperative_groups {

template <class _G, class _T> __GP_DEVICE_INLINE void memcpy_async(const _G &__group, _T *__to, const _T *__from, size_t __bytes)
{
    size_t __step = __bytes % sizeof(_T) ? 1 : sizeof(_T);
    for (size_t __i = __group.thread_rank(); __i < __bytes / __step; __i += __group.size())
        __gp_async_copy((char *)__to + __i * __step, (const char *)__from + __i * __step, __step, __step);
    __gp_async_commit();
}

template <class _G, class _T>
__GP_DEVICE_INLINE void memcpy_async(const _G &__group, _T *__to, size_t __room, const _T *__from, size_t __count)
{
    memcpy_async(__group, __to, __from, (__room < __count ? __room : __count) * sizeof(_T));
}

template <unsigned _Newest, class _G> __GP_DEVICE_INLINE void wait_prior(const _G &__group)
{
    __gp_async_wait(_Newest);
    __group.sync();
}

template <class _G> __GP_DEVICE_INLINE void wait(const _G &__group) { wait_prior<0>(__group); }

} // namespace cooperative_groups
