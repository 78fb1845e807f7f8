/* For the constructors alone: interning, with no simplification. */
#pragma once

#include "term/term.h"

/* `shape` gives the kind, value, symbol, args, coefs, count and range. The arrays are copied. */
Term term_intern(Terms *terms, struct Node shape);
