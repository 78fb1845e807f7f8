// args: --num_groups=4
// expect: verified
// output: pitch >= (64)
// Reading memory in an annotation is no access.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint cells[]; };
layout(push_constant) uniform Push { uint pitch; };

void main()
{
    __requires(pitch >= (64));
    __assert(cells[0] >= 0u);
    cells[gl_WorkGroupID.x * pitch + gl_LocalInvocationID.x] = gl_WorkGroupID.x;
}
