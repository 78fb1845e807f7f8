// expect: verified
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Out { uint result[]; };

void main()
{
    barrier();
    if (gl_LocalInvocationID.x >= 48)
        return;
    result[gl_GlobalInvocationID.x] = 1;
}
