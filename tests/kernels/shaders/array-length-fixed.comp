// args: --num_groups=2 --kernel-arrays=main,List=1616
// expect: verified
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer List { uint count; vec4 items[]; };

void main()
{
    if (gl_GlobalInvocationID.x < items.length())
        items[gl_GlobalInvocationID.x].w = count;
}
