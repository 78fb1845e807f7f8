/* What the host code shows of a kernel's launches. */
#pragma once

#include "base/wide.h"
#include "ir/expr.h"
#include "ir/problem.h"

typedef struct Course Course; /* for the reader of host code alone */

/* The detail of an ANY. */
typedef struct {
    const char *name;     /* of the variable that first held it, or nullptr */
    bool is_input;        /* a caller or the user chooses it freely; else the host computes it in a way not followed */
    bool is_natural;      /* it is not negative */
    ExprList sources;     /* some of the ANYs that it was computed from */
    const Course *course; /* of a variable that a loop changes, or nullptr */
} Unknown;

/* All of a buffer is integers of `width` bytes, within `values` if they are read as signed. No width says nothing. */
typedef struct {
    unsigned width;
    Range values;
    uint32_t below; /* 1 + the index of a param that they are all less than, or 0 */
} Holding;

/* A pointer argument. */
typedef struct {
    const Expr *buffer;   /* only its identity counts; nullptr if nothing is known, a CONST if the pointer is null */
    const Expr *offset;   /* in bytes */
    const Expr *bytes;    /* the buffer's size if its allocation is in sight, else nullptr */
    const char *variable; /* the name of the device variable that the buffer is, or nullptr */
    Holding holding;      /* only if the kernel reads whole elements through this pointer, and nothing writes them */
} Slice;

/* One launch, for one way of getting to it. Its expressions are over constants and ANYs of integer types. */
typedef struct {
    const char *file;
    uint32_t line;
    uint32_t number;      /* among the kernel's sites, from 1 */
    const Expr *sizes[6]; /* I32s: the block's x, y and z, then the grid's */
    const Expr *shared_bytes;
    const Expr **values;  /* by param: a scalar's, or nullptr if it is not known */
    Slice *slices;        /* by param */
    ExprList checks;      /* what the host has tested on its way here */
    bool chooses_pointer; /* it stands for one side of a choice between buffers */
    bool is_partial;      /* the host knows more about these values than is said here */
} Site;

typedef VEC(Site) Sites;

/* The launches of a kernel from one function that names it. Either list covers them all. */
typedef struct {
    Sites alone;      /* for any arguments of that function */
    Sites in_context; /* for those that its callers in this file give it; empty if they are not known */
} Launcher;

struct Launches {
    VEC(Launcher) launchers;
    const char *gap; /* why there may be launches in this file beyond these, or nullptr */
};

enum {
    SITE_CONSTANTS = 1, /* constant arguments and grids; a constant block always counts */
    SITE_BUFFERS = 2,   /* the sizes of buffers, and where in them the pointers are */
    SITE_WHOLE = SITE_CONSTANTS | SITE_BUFFERS,
    SITE_NO_RELATIONS = 4, /* leave out the checks, and all that the host computes */
    SITE_MUST_COMPLY = 8,  /* the kernel's preconditions become assertions */
    SITE_CONTENTS = 16,    /* what the buffers hold */
};

/* Part of each assumption that SITE_CONTENTS brings. */
#define HELD_VALUES "holds only values from "

typedef struct {
    const Kernel *kernel;
    Problem problem;
    bool is_exact; /* every input that it allows is one that the host may really give */
} Instance;

/* The kernel and the problem as they are at a site, with the SITE_ parts of what it shows. */
Instance site_apply(Arena *arena, const Kernel *kernel, const Problem *problem, const Site *site, unsigned parts);
/* nullptr if there is none. */
const Site *site_numbered(const Kernel *kernel, uint32_t number);
bool inst_is_stated_precondition(const Inst *inst);
void sites_print(FILE *out, const Kernel *kernel);
/* Whether two pointer arguments are certainly equal. */
bool site_repeats_pointer(const Kernel *kernel, const Site *site);
bool site_has_null(const Kernel *kernel, const Site *site);
/* Whether SITE_BUFFERS, SITE_CONTENTS or SITE_CONSTANTS would add anything. */
bool site_shows_buffers(const Kernel *kernel, const Site *site);
bool site_shows_contents(const Kernel *kernel, const Site *site);
bool site_has_constants(const Kernel *kernel, const Site *site);
