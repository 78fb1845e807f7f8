#include "cli/commands.h"

const Command command_table[] = {
    {"verify", "FILE...",
     "Prove each GPU kernel free of data races, barrier divergence and bad accesses, or show a run that fails.",
     FOR_VERIFY, command_verify},
    {"run", "FILE", "Run a kernel on the CPU, with every check on.", FOR_RUN, command_run},
    {"replay", "REPORT [SOURCE]", "Run a saved finding again, and show its threads' steps.", FOR_REPLAY,
     command_replay},
    {"advise", "FILE...", "Count a launch's memory traffic, bank conflicts and divergence, and say what would help.",
     FOR_ADVISE, command_advise},
    {"capture", "-- PROGRAM [ARGUMENT...]", "Record an OpenCL program's kernels and launches, for --json.", FOR_CAPTURE,
     command_capture},
    {"explain", "[RULE]", "Say what a rule means, with a faulty kernel and its fix; or list the rules.", FOR_EXPLAIN,
     command_explain},
    {"serve", "", "Serve the playground: paste a kernel, press a button, see the race.", FOR_SERVE, command_serve},
};
const size_t command_count = COUNT_OF(command_table);
