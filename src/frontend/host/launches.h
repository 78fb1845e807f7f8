/* Reads the launches of a CUDA file's kernels from its host code. */
#pragma once

#include "frontend/lower.h"

/* `module` holds the host side of the file. Sets Kernel.launches for each kernel that it names. */
void host_read_launches(Module *module, Unit *unit);
