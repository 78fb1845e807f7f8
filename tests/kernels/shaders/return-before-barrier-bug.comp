// expect: defect
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Out { uint result[]; };

void main()
{
    if (gl_LocalInvocationID.x >= 48)
        return;
    barrier(); // finding: divergence
    result[gl_GlobalInvocationID.x] = 1;
}
