#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) writeonly buffer Target { float blurred[]; };
shared float row[64];

void main()
{
    uint t = gl_LocalInvocationID.x;
    row[t] = source[gl_GlobalInvocationID.x];
    memoryBarrierShared();

    barrier();
    blurred[gl_GlobalInvocationID.x] = (row[t] + row[min(t + 1, 63)]) / 2;
}
