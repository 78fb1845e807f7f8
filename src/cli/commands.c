#include "cli/commands.h"

const Command command_table[] = {
    {"verify", "FILE...",
     "Prove each GPU kernel free of data races, barrier divergence and bad accesses, or show a run that fails.",
     FOR_VERIFY, command_verify},
    {"serve", "", "Serve the playground: paste a kernel, press a button, see the race.", FOR_SERVE, command_serve},
};
const size_t command_count = COUNT_OF(command_table);
