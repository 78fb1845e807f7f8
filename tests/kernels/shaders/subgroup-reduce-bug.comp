// expect: defect
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 128) in;
layout(binding = 0) writeonly buffer Out { uint result[]; };
shared uint sums[16];

void main()
{
    uint sum = subgroupAdd(gl_GlobalInvocationID.x);
    if (subgroupElect())
        sums[gl_SubgroupID] = sum; // finding: race
    subgroupBarrier();
    if (gl_SubgroupID == 0) {
        sum = subgroupAdd(gl_SubgroupInvocationID < gl_NumSubgroups ? sums[gl_SubgroupInvocationID] : 0); // finding: race
        if (subgroupElect())
            result[gl_WorkGroupID.x] = sum;
    }
}
