/* How each kind of option reads its value. */
#pragma once

#include "base/text.h"
#include "cli/options.h"

/* These fill Option.field, of the type named. */
Setter set_true;      /* bool */
Setter set_constant;  /* unsigned */
Setter set_number;    /* uint32_t */
Setter set_seconds;   /* double */
Setter set_text;      /* const char * */
Setter set_append;    /* Strings */
Setter set_choice;    /* unsigned */
Setter set_bits;      /* unsigned */
Setter set_sizes;     /* Extent */
Setter set_offsets;   /* Extent */
Setter set_statement; /* Statements */

Setter set_compiler_flag, set_clang_options, set_language, set_checks, set_pointer_bits, set_shard;
