// expect: defect
// barrier() orders shared memory only.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Scratch { uint scratch[]; };
layout(binding = 1) writeonly buffer Out { uint result[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    scratch[i] = i + 7; // finding: race
    barrier();
    result[i] = scratch[gl_WorkGroupID.x * 64 + 63 - gl_LocalInvocationID.x]; // finding: race
}
