// expect: defect
// The invocations of a subgroup do not run in lock-step.
#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Out { uint result[]; };
shared uint cells[64];

void main()
{
    uint t = gl_LocalInvocationIndex;
    cells[t] = t + 1; // finding: race
    subgroupMemoryBarrier();
    result[gl_GlobalInvocationID.x] = cells[t ^ 1]; // finding: race
}
