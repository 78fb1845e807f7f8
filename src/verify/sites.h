/* The verdict on a kernel for the launches that its file shows. */
#pragma once

#include "ir/site.h"
#include "verify/verify.h"

/* The findings refer to `instance`, which is the kernel itself or its copy for one site. */
typedef struct {
    Outcome outcome;
    Instance instance;
} Judgement;

/* As verify_kernel where there are no sites, or the problem states the launch or arguments itself. */
Judgement verify_launches(Arena *arena, const Kernel *kernel, const Problem *problem);

/* site_words.c: what the proofs for several sites assume, taken together. */

typedef struct {
    const Site *site;
    bool needs_site, needs_constants;
    const Outcome *proof;
    const Outcome *bounds; /* a proof of the bounds of the buffers in sight, or nullptr */
} Cover;
typedef VEC(Cover) Covers;

Strings covers_assumptions(Arena *arena, const Kernel *kernel, Covers covers);
const char *site_place(Arena *arena, const Site *site);
