#pragma once

#include <cooperative_groups.h>

namespace cooperative_groups {

#define __GP_FUNCTOR(name, expression) \
    template <class _T> struct name { __GP_DEVICE_INLINE _T operator()(_T __a, _T __b) const { return expression; } };

__GP_FUNCTOR(plus, __a + __b)
__GP_FUNCTOR(less, __b < __a ? __b : __a)
__GP_FUNCTOR(greater, __a < __b ? __b : __a)
__GP_FUNCTOR(bit_and, __a & __b)
__GP_FUNCTOR(bit_or, __a | __b)
__GP_FUNCTOR(bit_xor, __a ^ __b)

template <unsigned _Step = 1, unsigned _Size, class _P, class _T, class _F>
__GP_DEVICE_INLINE _T reduce(const thread_block_tile<_Size, _P> &__tile, _T __value, _F __join)
{
    if constexpr (_Size > 32)
        return __tile.shfl(__value, 0);
    else if constexpr (_Step < _Size)
        return reduce<2 * _Step>(__tile, (_T)__join(__value, __tile.shfl_xor(__value, _Size / 2 / _Step)), __join);
    else
        return __value;
}

template <class _T, class _F> __GP_DEVICE_INLINE _T reduce(const coalesced_group &__group, _T __value, _F __join)
{
    _T __total = __group.shfl(__value, 0);
    for (unsigned __rank = 1; __rank < __group.size(); __rank++)
        __total = __join(__total, __group.shfl(__value, __rank));
    return __total;
}

} // namespace cooperative_groups
