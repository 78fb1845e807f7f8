// args: --num_groups=2 --kernel-args=main,push.extent.x=100,first=4 --kernel-arrays=main,result=416
// expect: defect
// output: result[104]
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Out { uint result[]; };
layout(push_constant) uniform Push { uvec2 extent; } push;
layout(binding = 1) uniform Frame { mat4 view; uint first; };

void main()
{
    if (gl_GlobalInvocationID.x <= push.extent.x)
        result[first + gl_GlobalInvocationID.x] = uint(view[0][1]); // finding: bounds
}
