// args: --num_groups=2
// expect: defect
// The last workgroup to finish reads what the others wrote, which must be coherent.
// A proof would need to know that the counter starts at 0.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Partial { uint partial[]; };
layout(binding = 1) buffer Control { uint finished; };
layout(binding = 2) buffer Out { uint result; };

void main()
{
    if (gl_LocalInvocationIndex != 0)
        return;
    partial[gl_WorkGroupID.x] = gl_WorkGroupID.x + 5; // finding: race
    memoryBarrierBuffer();
    if (atomicAdd(finished, 1) == gl_NumWorkGroups.x - 1) {
        memoryBarrierBuffer();
        result = partial[0]; // finding: race
    }
}
