/* Division by a multiplier and a shift that the host has worked out: (mulhi(n, multiplier) + n) >> shift. */
#pragma once

#include "ir/ir.h"

typedef struct {
    ValueId dividend;           /* 0 if the instruction is no such division */
    uint32_t multiplier, shift; /* params */
    bool has_divisor;           /* the field after those two, in one argument */
    uint32_t divisor;
} FastDivision;

FastDivision find_fast_division(const Kernel *kernel, const Inst *inst);
