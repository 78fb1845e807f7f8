// args: --num_groups=4 --kernel-args=main,stride=2
// expect: verified
// Loose uniforms and atomic counters, as OpenGL has them.
#version 430
layout(local_size_x = 64) in;
uniform uint stride;
layout(binding = 0) uniform atomic_uint taken;
buffer Out { uint result[]; };

void main()
{
    result[atomicCounterIncrement(taken) * stride] = gl_GlobalInvocationID.x;
}
