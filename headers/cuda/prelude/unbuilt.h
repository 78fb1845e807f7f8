/* A shared variable whose constructor does not run, as a reference into a union. src/frontend/compile/respell.c has
 * turned its declaration into a typedef, and globals.c gives the union the variable's name. The reference is a
 * constant, so a lambda does not copy what it refers to. */
#pragma once

#define __GP_UNBUILT(name)                     \
    union __gp_raw_##name {                    \
        __gp_type_##name __gp_value;           \
        __device__ __gp_raw_##name() {}        \
        __device__ ~__gp_raw_##name() {}       \
    };                                         \
    __shared__ __gp_raw_##name __gp_unbuilt_##name; \
    static constexpr auto &name = __gp_unbuilt_##name.__gp_value;
