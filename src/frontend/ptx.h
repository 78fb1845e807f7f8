/* Inline PTX: ptx_parse.c reads it, ptx_table.c says what each instruction means, and ptx.c lowers it. */
#pragma once

#include "frontend/formula.h"

typedef struct {
    /* A register, a number or a name; `$3` is the statement's operand 3. Several make a vector, a sum or `d|p`. */
    Strings parts;
    bool is_vector, is_address, is_negated;
} PtxOperand;

typedef enum { PTX_INSTRUCTION, PTX_LABEL, PTX_OPEN_SCOPE, PTX_CLOSE_SCOPE } PtxKind;

/* A directive such as `.reg .b32 t, u;` is an instruction too. */
typedef struct {
    PtxKind kind;
    const char *text; /* the opcode as written, or the label */
    Strings words;    /* the opcode's parts */
    PtxOperand guard; /* no parts if there is none */
    VEC(PtxOperand) operands;
} PtxStatement;

typedef VEC(PtxStatement) PtxStatements;

/* False if the text is not PTX as far as we know it: the last statement is then the one at fault. */
bool ptx_parse(Arena *arena, const char *text, PtxStatements *statements);

typedef struct {
    const char *opcode; /* its name, and the modifiers that select this row */
    /* A letter for each operand. d is the destination. The sources, which the formula calls a, b and so on: t has the
     * instruction's last type, w is a u32, p a predicate, m an address, and o as wide as its register. */
    const char *operands;
    /* It also knows r, the memory order; s, the scope; and k, the address of the carry flag. It may set p, which the
     * second register of `d|p` gets. */
    const char *formula;
} PtxRow;

typedef struct {
    const char *name;
    Type type;
    bool is_unsigned;
    bool is_inexact; /* packed or narrow floats, which we carry as bits */
} PtxType;

/* The row for an instruction, or nullptr. No modifier that changes the meaning is ever overlooked. */
const PtxRow *ptx_find_row(const PtxStatement *statement);
const PtxType *ptx_find_type(const char *word);
/* The formula of a special register such as `%laneid`, or nullptr. */
const char *ptx_special_register(const char *name);
bool ptx_has_word(const PtxStatement *statement, const char *patterns);
