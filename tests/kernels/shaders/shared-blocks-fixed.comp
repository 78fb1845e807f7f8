// expect: verified
// Shared blocks all start at one address.
#version 450
#extension GL_EXT_shared_memory_block : require
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Out { uint result[]; };
shared Narrow { uint words[64]; };
shared Wide { uvec2 pairs[32]; };

void main()
{
    uint t = gl_LocalInvocationID.x;
    words[t] = t + 1;
    barrier();
    result[gl_GlobalInvocationID.x] = pairs[t / 2].x;
}
