/* Built-ins that the IR leaves opaque, since no proof needs them, but whose values a run should have. */
#pragma once

#include "ir/ir.h"

/* False if the OPAQUE is none of them. */
bool library_compute(const Kernel *kernel, const Inst *inst, const uint64_t *operands, uint64_t *result);
