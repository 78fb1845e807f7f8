/* The man page and the shells' completions, drawn from the tables of options and commands. */
#pragma once

#include "cli/options.h"

/* `what` is a set of GENERATE_ bits. */
void generate_print(Arena *arena, FILE *out, unsigned what);
