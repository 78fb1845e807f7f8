/* Compute shaders: GLSL and HLSL through glslang, and SPIR-V as it is. */
#pragma once

#include "base/text.h"
#include "frontend/frontend.h"

/* `text` is the contents of the source, without a byte-order mark. */
Unit spirv_compile(Arena *arena, Arena *scratch, const Source *source, Text text);
