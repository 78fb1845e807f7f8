/* The system headers that nvcc includes unasked. They come after our declarations, which thereby become overloads of
 * theirs for device code. */
#pragma once

#define __GP_SYSTEM_LIBRARY

#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
