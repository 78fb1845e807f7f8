/* The templates among the built-ins that our headers are written in. src/frontend/builtins_cuda.c gives their meaning. */
#pragma once

/* As Scope and AtomicOp in src/ir. MIN and MAX follow the operand's signedness. An order is one of __ATOMIC_. */
enum { __GP_THREAD = 0, __GP_BLOCK = 2, __GP_GRID = 3 };
enum { __GP_STORE = 1, __GP_EXCHANGE, __GP_ADD = 4, __GP_SUB, __GP_AND = 7, __GP_OR, __GP_XOR, __GP_MIN = 100, __GP_MAX };

template <class _T> __GP_DEVICE _T __gp_atomic_load(const volatile _T *, int __order, int __scope);
template <class _T> __GP_DEVICE _T __gp_atomic(volatile _T *, _T, int __order, int __scope, int __operation);
template <class _T> __GP_DEVICE _T __gp_atomic_cas(volatile _T *, _T __expected, _T __desired, int __order, int __scope);
template <class _T> __GP_DEVICE bool __gp_same_bits(_T, _T);
/* Some function of its arguments. */
template <class _T, class... _A> __GP_BOTH _T __gp_opaque(_A...);
template <class _T> __GP_DEVICE _T __gp_any();
