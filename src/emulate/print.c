/* Device printf. */
#include "emulate/machine.h"

void print_values(Group *group, ValueId value, const Lanes *lanes)
{
    const Inst *inst = machine_inst(group->machine, value);
    if (inst->arg_count)
        EACH_LANE (lane, lanes)
            group_use(group, lane, group_operand(group, inst, 0, lane).tag);
}
