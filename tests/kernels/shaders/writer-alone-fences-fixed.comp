// expect: verified
// Only the invocation that writes needs the memory barrier, after its write.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Scratch { uint scratch[]; };
layout(binding = 1) writeonly buffer Out { uint result[]; };

void main()
{
    if (gl_LocalInvocationIndex == 0) {
        scratch[gl_WorkGroupID.x] = 7;
        memoryBarrierBuffer();
    }
    barrier();
    result[gl_GlobalInvocationID.x] = scratch[gl_WorkGroupID.x];
}
