/* A switch as two-way branches, for LLVM and SPIR-V alike. */
#pragma once

#include "ir/build.h"

typedef struct {
    uint64_t bits;
    uint32_t target;
} Case;

typedef struct {
    Builder *builder;
    ValueId selector;
    uint32_t otherwise;
    /* Prepares the edge from the current block to a target, and gives the block to go to. */
    BlockId (*edge_to)(void *context, uint32_t target);
    void *context;
} Switch;

/* Ends the current block. May reorder the cases, which are distinct and no wider than the selector. */
void switch_lower(const Switch *choice, Case *cases, uint32_t count);
