// expect: unknown
// output: one sample
#version 450
layout(local_size_x = 64) in;
layout(binding = 0, r32f) uniform image2DMS samples;

void main()
{
    imageStore(samples, ivec2(0), int(gl_LocalInvocationID.x), vec4(1));
}
