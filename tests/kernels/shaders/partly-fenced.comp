// args: --num_groups=2
// expect: unknown
// The write that matters is released, though a later one is not. That is no defect, but there is no proof of it.
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Scratch { uint scratch[]; };
layout(binding = 1) coherent buffer Out { uint result[]; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    scratch[i] = i + 7;
    memoryBarrierBuffer();
    result[i] = 1;
    barrier();
    result[i] = scratch[i ^ 1];
}
