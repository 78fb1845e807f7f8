// args: --num_groups=4
// expect: verified
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Out { uint result[]; };
layout(push_constant) uniform Push { uint pitch; };

void main()
{
    __requires(pitch >= 64 && (pitch < 4096));
    result[gl_WorkGroupID.x * pitch + gl_LocalInvocationID.x] = gl_WorkGroupID.x;
}
