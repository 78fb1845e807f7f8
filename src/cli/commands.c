#include "cli/commands.h"

const Command command_table[] = {
    {"verify", "FILE...",
     "Prove each GPU kernel free of data races, barrier divergence and bad accesses, or show a run that fails.",
     FOR_VERIFY, command_verify},
};
const size_t command_count = COUNT_OF(command_table);
