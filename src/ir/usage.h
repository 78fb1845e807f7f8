/* What a kernel does with a pointer argument. */
#pragma once

#include "ir/ir.h"

typedef enum {
    USAGE_ANY,            /* it may write through the pointer, or keep it */
    USAGE_READS,          /* it only reads */
    USAGE_READS_ELEMENTS, /* and each read is of one whole element */
} Usage;

/* For elements of `width` bytes, which is a power of two. May say less than is true, never more. */
Usage usage_of_pointer(const Kernel *kernel, uint32_t param, unsigned width);
