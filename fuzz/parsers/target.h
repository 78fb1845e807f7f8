/* What the libFuzzer targets share. Each NAME_fuzzer.c defines LLVMFuzzerTestOneInput. */
#pragma once

#include "base/text.h"
#include "frontend/frontend.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A copy with a NUL after it. */
Text target_text(Arena *arena, const uint8_t *data, size_t size);
/* The path of a file that holds the input until the next call. */
const char *target_file(Arena *arena, const uint8_t *data, size_t size);
/* The input's lines. */
Strings target_lines(Arena *arena, const uint8_t *data, size_t size);
/* The kernel of sample.cl, compiled on the first call. */
const Kernel *target_kernel(void);
/* Aborts unless the kernel is well formed. */
void target_check_kernel(Arena *arena, const Kernel *kernel);
