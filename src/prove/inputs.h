/* The inputs of a kernel as terms, narrowed by what is stated of them. */
#pragma once

#include "prove/summary.h"

/* What the flags and the kernel's attributes leave free. Assumptions that this makes go to `assumptions`. */
Inputs inputs_declare(Subject subject, uint32_t warp_size, Strings *assumptions);
/* Narrows them by the kernel's own assumptions, and by `conditions` on them. */
Inputs inputs_narrow(Subject subject, const Inputs *declared, TermList conditions);
/* `bound` is as in StatedContents, or for STATED_APART the strides. */
void contents_rule_add(ContentsRule *rule, ContentsKind kind, Wide bound);
void inputs_substitute(Subject subject, Inputs *inputs, Substitution *substitution);
/* Rewrites a term over `from` as one over `to`. */
Term inputs_translate(Subject subject, const Inputs *from, const Inputs *to, Term term);

typedef VEC(Wide) Values;
/* All that `input` may be, if one of the facts lists them, as that it is a power of two does. Else none. */
Values listed_values(Terms *terms, TermList facts, Term input);

/* Inputs by number: the three local sizes, the three group counts, and the params. */
enum { INPUT_LOCAL_SIZE = 0, INPUT_NUM_GROUPS = 3, INPUT_FIRST_PARAM = 6 };

/* CUDA's limits. Other languages leave them to the device, and sizes are taken to fit 32 bits. */
Wide inputs_largest_size(const Kernel *kernel, bool of_grid, uint32_t d);
uint32_t inputs_count(const Kernel *kernel);
Term inputs_get(const Inputs *inputs, uint32_t i);
bool term_is_free_input(Term term);
bool kernel_reads(const Kernel *kernel, Special special, uint32_t dimension);
bool kernel_reads_any(const Kernel *kernel, Special special);
bool kernel_reads_ids(const Kernel *kernel);
bool kernel_uses_warps(const Kernel *kernel);
