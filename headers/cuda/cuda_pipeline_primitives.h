#pragma once

__GP_DEVICE_INLINE void __pipeline_memcpy_async(void *__to, const void *__from, size_t __bytes, size_t __zeroes = 0)
{
    __gp_async_copy(__to, __from, __bytes, __bytes - __zeroes);
}

__GP_DEVICE_INLINE void __pipeline_commit() { __gp_async_commit(); }
__GP_DEVICE_INLINE void __pipeline_wait_prior(size_t __newest) { __gp_async_wait(__newest); }
