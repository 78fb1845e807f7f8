/* The common case of a load, store or atomic, a pack of lanes at a time: one object, inside its bounds, and nothing
 * in doubt. Each function does nothing and gives false where access.c must go lane by lane. */
#pragma once

#include "emulate/machine.h"

typedef struct {
    Group *group;
    Store *store; /* nullptr if no pack can go this way */
    ValueId value;
    Type type;
    unsigned count; /* of bytes */
    const Register *pointers;
    Register *result;
} Packing;

Packing packing_of(Group *group, ValueId value, Type type);
bool packed_load(const Packing *packing, uint32_t pack, Mask mask);
bool packed_store(const Packing *packing, uint32_t pack, Mask mask);
bool packed_atomic(const Packing *packing, uint32_t pack, Mask mask);
