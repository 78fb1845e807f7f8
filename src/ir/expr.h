/* Expressions that stand outside any kernel's code: what the host computes for a launch, and what a project file
 * states. They are interned, so equal ones have one address. */
#pragma once

#include "ir/bits.h"

/* The leaves are CONST, PARAM and SPECIAL as in the IR; ANY, a value that is not known but is the same for every
 * thread; and OBJECT. A pointer is a leaf, a leaf plus an offset (PTRADD), or a SELECT of pointers. */
typedef struct Expr Expr;
struct Expr {
    uint8_t op;   /* Op */
    uint8_t type; /* Type */
    uint8_t sub, count;
    uint32_t id;     /* counts from 0 in its table */
    uint32_t weight; /* its nodes as a tree, up to a cap */
    uint64_t imm;
    const Expr *args[3];
    void *detail; /* its maker's, for an ANY or an OBJECT */
};

typedef VEC(const Expr *) ExprList;

/* Zeroed apart from its arena, it is empty. */
typedef struct {
    Arena *arena;
    const Expr **slots;
    uint32_t count, capacity;
} Exprs;

const Expr *expr_const(Exprs *exprs, Type type, uint64_t bits);
const Expr *expr_param(Exprs *exprs, Type type, uint32_t index);
/* A launch size, as an I32 or an I64. */
const Expr *expr_special(Exprs *exprs, Type type, Special special, unsigned dimension);
/* An ANY or an OBJECT that differs from every other. */
const Expr *expr_fresh(Exprs *exprs, Op op, Type type, void *detail);
/* Extends or truncates an integer. */
const Expr *expr_resize(Exprs *exprs, const Expr *value, Type type, bool is_signed);
const Expr *expr_binary(Exprs *exprs, Op op, const Expr *a, const Expr *b);
const Expr *expr_not(Exprs *exprs, const Expr *a);
const Expr *expr_select(Exprs *exprs, const Expr *condition, const Expr *if_true, const Expr *if_false);
/* The same operation on other operands. */
const Expr *expr_rebuild(Exprs *exprs, const Expr *like, const Expr *const *args);
/* Appends each ANY that `leaves` lacks. */
void expr_find_unknowns(Arena *arena, const Expr *expr, ExprList *leaves);
bool expr_list_has(const ExprList *list, const Expr *expr);

static inline bool expr_is(const Expr *expr, uint64_t bits)
{
    return expr->op == OP_CONST && expr->imm == bits;
}

/* fold.c */
/* False where ops.h leaves the result unspecified. The result is not yet cut to its width. */
bool compute_binary(Op op, unsigned width, uint64_t a, uint64_t b, uint64_t *result);
