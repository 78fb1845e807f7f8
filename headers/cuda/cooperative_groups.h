/* Cooperative groups: blocks, tiles, coalesced groups and the grid. */
#pragma once

#include <prelude/primitives.h>

namespace cooperative_groups {

/* A whole block, or the lanes of a mask. */
class thread_group {
  public:
    unsigned __mask; /* 0 for a block */
    __GP_DEVICE_INLINE explicit thread_group(unsigned __lanes) : __mask(__lanes) {}
    __GP_DEVICE_INLINE void sync() const { __mask ? __syncwarp(__mask) : __syncthreads(); }
    __GP_DEVICE_INLINE unsigned size() const { return __mask ? __popc(__mask) : __gp_block_threads(); }
    __GP_DEVICE_INLINE unsigned num_threads() const { return size(); }
    __GP_DEVICE_INLINE unsigned thread_rank() const { return __mask ? __popc(__mask & ((1u << __gp_lane()) - 1)) : __gp_thread_rank(); }
};

class thread_block : public thread_group {
  public:
    __GP_DEVICE_INLINE thread_block() : thread_group(0) {}
    __GP_DEVICE_INLINE static void sync() { __syncthreads(); }
    __GP_DEVICE_INLINE static unsigned size() { return __gp_block_threads(); }
    __GP_DEVICE_INLINE static unsigned num_threads() { return size(); }
    __GP_DEVICE_INLINE static unsigned thread_rank() { return __gp_thread_rank(); }
    __GP_DEVICE_INLINE static dim3 group_index() { return blockIdx; }
    __GP_DEVICE_INLINE static dim3 thread_index() { return threadIdx; }
    __GP_DEVICE_INLINE static dim3 group_dim() { return blockDim; }
    __GP_DEVICE_INLINE static dim3 dim_threads() { return blockDim; }
};

class grid_group {
  public:
    __GP_DEVICE_INLINE static bool is_valid() { return true; }
    __GP_DEVICE_INLINE static void sync() { __gp_grid_sync(); }
    __GP_DEVICE_INLINE static unsigned long long num_blocks() { return __gp_grid_blocks(); }
    __GP_DEVICE_INLINE static unsigned long long block_rank() { return __gp_block_rank(); }
    __GP_DEVICE_INLINE static unsigned long long size() { return num_blocks() * __gp_block_threads(); }
    __GP_DEVICE_INLINE static unsigned long long num_threads() { return size(); }
    __GP_DEVICE_INLINE static unsigned long long thread_rank() { return block_rank() * __gp_block_threads() + __gp_thread_rank(); }
    __GP_DEVICE_INLINE static dim3 block_index() { return blockIdx; }
    __GP_DEVICE_INLINE static dim3 group_dim() { return gridDim; }
    __GP_DEVICE_INLINE static dim3 dim_blocks() { return gridDim; }
};

/* Applies `__move`, which shuffles one word, to each word of a value. */
template <int _I = 0, class _T, class _F> __GP_DEVICE_INLINE _T __gp_by_words(_T __value, _F __move)
{
    if constexpr (_I >= sizeof(_T)) {
        return __value;
    } else {
        constexpr size_t __bytes = sizeof(_T) - _I < 4 ? sizeof(_T) - _I : 4;
        unsigned __word = 0;
        __builtin_memcpy(&__word, (char *)&__value + _I, __bytes);
        __word = __move(__word);
        __builtin_memcpy((char *)&__value + _I, &__word, __bytes);
        return __gp_by_words<_I + 4>(__value, __move);
    }
}

#define __GP_TILE_SHUFFLE(name, primitive)                                                                  \
    template <class _T> __GP_DEVICE_INLINE _T name(_T __value, unsigned __lane) const                       \
    {                                                                                                       \
        return __gp_by_words(__value, [=](unsigned __word) { return primitive(__lanes(), __word, __lane, _Size); }); \
    }

template <unsigned _Size, class _Parent = void> class thread_block_tile;

template <unsigned _Size> class __gp_warp_tile : public thread_group {
    unsigned __rank, __count;
    __GP_DEVICE_INLINE static unsigned __first() { return _Size == 32 ? 0 : __gp_lane() & ~(_Size - 1); }
    __GP_DEVICE_INLINE static unsigned __lanes() { return ~0u >> (32 - _Size) << __first(); }

  public:
    template <class _G>
    __GP_DEVICE_INLINE __gp_warp_tile(const _G &__parent, int)
        : thread_group(__lanes()), __rank(__parent.thread_rank() / _Size), __count((__parent.size() + _Size - 1) / _Size) {}
    __GP_DEVICE_INLINE static void sync() { __syncwarp(__lanes()); }
    __GP_DEVICE_INLINE static constexpr unsigned size() { return _Size; }
    __GP_DEVICE_INLINE static constexpr unsigned num_threads() { return _Size; }
    __GP_DEVICE_INLINE static unsigned thread_rank() { return __gp_thread_rank() & (_Size - 1); }
    __GP_DEVICE_INLINE unsigned meta_group_rank() const { return __rank; }
    __GP_DEVICE_INLINE unsigned meta_group_size() const { return __count; }
    __GP_TILE_SHUFFLE(shfl, __shfl_sync)
    __GP_TILE_SHUFFLE(shfl_up, __shfl_up_sync)
    __GP_TILE_SHUFFLE(shfl_down, __shfl_down_sync)
    __GP_TILE_SHUFFLE(shfl_xor, __shfl_xor_sync)
    __GP_DEVICE_INLINE unsigned ballot(int __holds) const { return __ballot_sync(__lanes(), __holds) >> __first(); }
    __GP_DEVICE_INLINE int any(int __holds) const { return __any_sync(__lanes(), __holds); }
    __GP_DEVICE_INLINE int all(int __holds) const { return __all_sync(__lanes(), __holds); }
    template <class _T> __GP_DEVICE_INLINE unsigned match_any(_T __value) const { return __match_any_sync(__lanes(), __value) >> __first(); }
    template <class _T> __GP_DEVICE_INLINE unsigned match_all(_T __value, int &__same) const
    {
        return __match_all_sync(__lanes(), __value, &__same) >> __first();
    }
};

/* A tile of several warps. What its threads exchange may be any value, and only sync() orders memory. */
template <unsigned _Size> class __gp_wide_tile {
    unsigned __rank, __count;

  public:
    template <class _G>
    __GP_DEVICE_INLINE __gp_wide_tile(const _G &__parent, int)
        : __rank(__parent.thread_rank() / _Size), __count((__parent.size() + _Size - 1) / _Size) {}
    __GP_DEVICE_INLINE static void sync() { asm volatile("bar.sync %0, %1;" ::"r"(__gp_thread_rank() / _Size), "n"(_Size)); }
    __GP_DEVICE_INLINE static constexpr unsigned size() { return _Size; }
    __GP_DEVICE_INLINE static constexpr unsigned num_threads() { return _Size; }
    __GP_DEVICE_INLINE static unsigned thread_rank() { return __gp_thread_rank() & (_Size - 1); }
    __GP_DEVICE_INLINE unsigned meta_group_rank() const { return __rank; }
    __GP_DEVICE_INLINE unsigned meta_group_size() const { return __count; }
    template <class _T> __GP_DEVICE_INLINE _T shfl(_T __value, unsigned) const
    {
        __ballot_sync(~0u, 1);
        return __gp_by_words(__value, [](unsigned) { return __gp_any<unsigned>(); });
    }
    __GP_DEVICE_INLINE int any(int __holds) const { return shfl(__holds, 0) != 0; }
    __GP_DEVICE_INLINE int all(int __holds) const { return shfl(__holds, 0) != 0; }
};

template <unsigned _Size, bool = (_Size > 32)> struct __gp_tile_of { typedef __gp_warp_tile<_Size> __type; };
template <unsigned _Size> struct __gp_tile_of<_Size, true> { typedef __gp_wide_tile<_Size> __type; };

template <unsigned _Size> class thread_block_tile<_Size, void> : public __gp_tile_of<_Size>::__type {
    static_assert(_Size && _Size <= 1024 && !(_Size & (_Size - 1)), "the size of a tile must be a power of two");

  public:
    template <class _G> __GP_DEVICE_INLINE thread_block_tile(const _G &__parent, int) : __gp_tile_of<_Size>::__type(__parent, 0) {}
};

template <unsigned = 1024> struct block_tile_memory {};

template <unsigned _Size, class _Parent> class thread_block_tile : public thread_block_tile<_Size, void> {
  public:
    using thread_block_tile<_Size, void>::thread_block_tile;
};

class coalesced_group : public thread_group {
    /* The lane whose rank is __rank. */
    __GP_DEVICE_INLINE unsigned __lane_of(unsigned __rank) const
    {
        unsigned __rest = __mask;
        for (unsigned __i = 0; __i < __rank; __i++)
            __rest &= __rest - 1;
        return __ffs(__rest) - 1;
    }

  public:
    using thread_group::thread_group;
    __GP_DEVICE_INLINE void sync() const { __syncwarp(__mask); }
    __GP_DEVICE_INLINE unsigned size() const { return __popc(__mask); }
    __GP_DEVICE_INLINE unsigned num_threads() const { return size(); }
    __GP_DEVICE_INLINE unsigned thread_rank() const { return __popc(__mask & ((1u << __gp_lane()) - 1)); }
    __GP_DEVICE_INLINE int any(int __holds) const { return __any_sync(__mask, __holds); }
    __GP_DEVICE_INLINE int all(int __holds) const { return __all_sync(__mask, __holds); }
    __GP_DEVICE_INLINE unsigned ballot(int __holds) const
    {
        return __reduce_or_sync(__mask, (unsigned)(__holds != 0) << thread_rank());
    }
    template <class _T> __GP_DEVICE_INLINE _T shfl(_T __value, unsigned __rank) const
    {
        unsigned __lanes = __mask, __lane = __lane_of(__rank % size());
        return __gp_by_words(__value, [=](unsigned __word) { return __shfl_sync(__lanes, __word, __lane); });
    }
    template <class _T> __GP_DEVICE_INLINE _T shfl_up(_T __value, unsigned __by) const
    {
        return shfl(__value, thread_rank() >= __by ? thread_rank() - __by : thread_rank());
    }
    template <class _T> __GP_DEVICE_INLINE _T shfl_down(_T __value, unsigned __by) const
    {
        return shfl(__value, __by < size() - thread_rank() ? thread_rank() + __by : thread_rank());
    }
};

__GP_DEVICE_INLINE thread_block this_thread_block() { return {}; }
template <unsigned _Size> __GP_DEVICE_INLINE thread_block this_thread_block(block_tile_memory<_Size> &) { return {}; }
__GP_DEVICE_INLINE grid_group this_grid() { return {}; }
__GP_DEVICE_INLINE thread_block_tile<1> this_thread() { return {thread_block(), 0}; }
__GP_DEVICE_INLINE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

template <unsigned _Size, class _G> __GP_DEVICE_INLINE thread_block_tile<_Size, _G> tiled_partition(const _G &__parent)
{
    return {__parent, 0};
}

template <class _G, class = typename __gp_when<!__is_same(_G, coalesced_group), void>::__type>
__GP_DEVICE_INLINE thread_group tiled_partition(const _G &, unsigned __size)
{
    return thread_group(~0u >> (32 - __size) << (__gp_lane() & -__size));
}

template <class _G> __GP_DEVICE_INLINE void sync(const _G &__group) { __group.sync(); }
template <class _G> __GP_DEVICE_INLINE void synchronize(const _G &__group) { __group.sync(); }
template <class _G> __GP_DEVICE_INLINE auto thread_rank(const _G &__group) -> decltype(__group.thread_rank()) { return __group.thread_rank(); }
template <class _G> __GP_DEVICE_INLINE auto group_size(const _G &__group) -> decltype(__group.size()) { return __group.size(); }

} // namespace cooperative_groups
