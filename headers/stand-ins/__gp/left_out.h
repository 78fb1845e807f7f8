/* What takes the place of code that does not compile. It is an error if a kernel reaches any of it. */
#pragma once

__attribute__((host, device)) int __gp_left_out();

struct __gp_unknown {
    char __byte;
    template <class... _A> __attribute__((host, device)) __gp_unknown(const _A &...) { __gp_left_out(); }
    template <class _T> __attribute__((host, device)) operator _T() const { __gp_left_out(); __builtin_trap(); }
};
