// args: --num_groups=4
// expect: verified
// Writes outside an image are dropped, so they meet nothing.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0, r32f) uniform image2D heights;

void main()
{
    int x = int(gl_GlobalInvocationID.x);
    imageStore(heights, x < imageSize(heights).x ? ivec2(x, 0) : ivec2(-1), vec4(x));
}
