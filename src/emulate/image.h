/* Reads of read-only images. */
#pragma once

#include "emulate/order.h"

/* The result of an IMAGE_READ whose operands, joined, have this tag. */
Value image_read(const Machine *machine, const Inst *inst, const uint64_t *operands, Tag tag);
