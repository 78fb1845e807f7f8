/* Images. One that the user gave has real texels, sampled as OpenCL specifies; any other holds the fill. */
#pragma once

#include "emulate/emulate.h"
#include "emulate/order.h"

/* If this OPAQUE stands for something that an image knows, such as its width, gives that. */
bool image_answers(const Machine *machine, const Inst *inst, const uint64_t *operands, uint64_t *result);
/* The result of an IMAGE_READ whose operands, joined, have this tag. */
Value image_read(const Machine *machine, const Inst *inst, const uint64_t *operands, Tag tag);
/* A kernel addresses the rows of an image that it writes far apart. These copy the user's texels there and back. */
void image_write_out(Machine *machine, Store *store);
void image_read_back(Machine *machine);
