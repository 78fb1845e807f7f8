// expect: verified
// A memory barrier makes nobody wait.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Out { uint result[]; };
shared uint cells[64];

void main()
{
    uint t = gl_LocalInvocationID.x;
    cells[t] = t + 1;
    memoryBarrierShared();
    barrier();
    result[gl_GlobalInvocationID.x] = cells[63 - t];
}
