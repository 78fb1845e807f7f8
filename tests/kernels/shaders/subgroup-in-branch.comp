// expect: verified
// A subgroup operation takes the invocations that are active, so this is no divergence.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Out { uint result[]; };

void main()
{
    if (gl_LocalInvocationID.x % 3 == 0) {
        result[gl_GlobalInvocationID.x] = subgroupAdd(1);
        subgroupBarrier();
    }
}
