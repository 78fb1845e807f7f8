#include "emulate/image.h"

#include <math.h>

#include "emulate/machine.h"
#include "emulate/scalar.h"

static int64_t texel_index(Type type, uint64_t bits)
{
    if (!type_is_float(type))
        return type ? sign_extended(bits, type_bits(type)) : 0;
    double coordinate = floor(float_value(type, bits));
    return fabs(coordinate) < INT32_MAX ? (int64_t)coordinate : 0;
}

Value image_read(const Machine *machine, const Inst *inst, const uint64_t *operands, Tag tag)
{
    if (machine->proving)
        return (Value){.tag = TAG_MADE_UP};
    uint64_t index = 0;
    for (unsigned axis = 3; axis--;)
        index =
            index * 1024 + (uint64_t)texel_index(machine_inst(machine, inst->args[2 + axis])->type, operands[2 + axis]);
    return (Value){fill_value(machine->input, mix_pair(operands[0], inst->imm), inst->type, index), tag};
}
