// args: -Iinclude -D SPREAD=1
// expect: verified
/* A comment, and
#version in it. */
#version 450 // and one after
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Out { uint result[]; };
#include "store.h"

void main()
{
    store(gl_GlobalInvocationID.x, gl_LocalInvocationID.x);
}
