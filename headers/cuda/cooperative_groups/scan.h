#pragma once

#include <cooperative_groups/reduce.h>

namespace cooperative_groups {

template <unsigned _Step = 1, class _G, class _T, class _F = plus<_T>>
__GP_DEVICE_INLINE _T inclusive_scan(const _G &__group, _T __value, _F __join = {})
{
    if constexpr (_Step < 32) {
        if (_Step < __group.size()) {
            _T __before = __group.shfl_up(__value, _Step);
            return inclusive_scan<2 * _Step>(__group, __group.thread_rank() < _Step ? __value : (_T)__join(__before, __value), __join);
        }
    }
    return __value;
}

template <class _G, class _T, class _F = plus<_T>>
__GP_DEVICE_INLINE _T exclusive_scan(const _G &__group, _T __value, _F __join = {})
{
    _T __before = __group.shfl_up(inclusive_scan(__group, __value, __join), 1);
    return __group.thread_rank() ? __before : _T();
}

} // namespace cooperative_groups
