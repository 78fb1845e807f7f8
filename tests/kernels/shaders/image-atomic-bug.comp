// expect: defect
#version 450
layout(local_size_x = 64) in;
layout(binding = 0, r32ui) uniform uimage2D counts;

void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.x / 2, 0);
    imageStore(counts, at, imageLoad(counts, at) + 1); // finding: race
}
