/* The small expression language in which built-ins and PTX instructions are defined. docs/languages.md describes it. */
#pragma once

#include "frontend/lower.h"

typedef struct {
    ValueId id; /* 0 for an argument that was not given */
    bool is_unsigned;
    bool is_literal; /* a number that takes the type of whatever it meets */
} Operand;

enum { FORMULA_VARIABLES = 26, MAX_FORMULA_ARGUMENTS = 16 };

typedef struct {
    Lowering *lowering;
    const char *name;                     /* of the built-in; alive as long as the kernel */
    Type result;                          /* what `load`, `opaque` and `any` give */
    uint32_t component;                   /* which scalar of the result this is */
    Operand variables[FORMULA_VARIABLES]; /* a to z; the arguments come first */
    uint32_t argument_count;
    /* What its loads and stores are marked as. */
    bool is_volatile;
    uint8_t vector_bytes;
} Formula;

Operand formula_evaluate(Formula *formula, const char *text);
/* The same number as a `type`, converted as C would. */
Operand formula_convert(Formula *formula, Operand operand, Type type, bool is_unsigned);
/* Gives two operands one type, as C would, but without promoting to int. */
void formula_unify(Formula *formula, Operand *a, Operand *b);
Operand formula_literal(Builder *builder, uint64_t number);
Operand formula_truth(Formula *formula, Operand operand);

/* primitives.c: the functions and names that formulas use. */
Operand formula_apply(Formula *formula, const char *name, Operand *arguments, uint32_t count);
