/* The part of the C library that device code may call. */
#pragma once

/* Beside the real C library, these are overloads of its functions. */
#ifdef __GP_SYSTEM_LIBRARY
#define __GP_LIBC __GP_DEVICE
#else
#define __GP_LIBC __GP_BOTH
#endif

extern "C" {
__GP_LIBC int printf(const char *, ...);
__GP_LIBC void *memcpy(void *, const void *, __SIZE_TYPE__);
__GP_LIBC void *memset(void *, int, __SIZE_TYPE__);
__GP_LIBC void *malloc(__SIZE_TYPE__);
__GP_LIBC void free(void *);
}
