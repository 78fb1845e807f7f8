/* Makes a copy of a kernel whose entry block first computes some expressions, or that has some more instructions. */
#pragma once

#include "ir/expr.h"

typedef struct {
    const Expr *expr;
    ValueId value;
} Grafted;

/* Until graft_finish, the new instructions come after the old ones. */
typedef struct {
    Arena *arena;
    Kernel kernel; /* its params and objects are the copy's own, and may be changed */
    uint32_t old_count;
    VEC(Grafted) values;
    ValueId *replacements; /* by param */
} Graft;

Graft graft_start(Arena *arena, const Kernel *kernel);
/* A free input that is none of the source's parameters. Gives its number. */
uint32_t graft_param(Graft *graft, const char *name, Type type, bool is_unsigned);
/* From now on, `expr` is computed as `as`. Every ANY must be bound before it is used. */
void graft_bind(Graft *graft, const Expr *expr, const Expr *as);
bool graft_knows(const Graft *graft, const Expr *expr);
ValueId graft_value(Graft *graft, const Expr *expr);
/* A precondition. `text` is listed with a proof, unless it is nullptr. */
void graft_assume(Graft *graft, ValueId condition, unsigned flags, const char *text);
/* Says that a param or a launch size is `value`. */
void graft_define(Graft *graft, const Expr *input, ValueId value);
/* The kernel's own code gets `value` wherever it reads the param. */
void graft_replace_param(Graft *graft, uint32_t param, ValueId value);
Kernel *graft_finish(Graft *graft);

/* An instruction without operands, for its `block`: `before` is one of that block's, or the end of it. */
typedef struct {
    ValueId before;
    Inst inst;
} Insertion;
typedef VEC(Insertion) Insertions;

/* `places` gets the new number of each old instruction. */
Kernel *graft_insert(Arena *arena, const Kernel *kernel, Insertions insertions, ValueId *places);
