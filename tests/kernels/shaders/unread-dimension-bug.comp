// expect: defect
// The shader fixes a second dimension, whether it reads it or not.
#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) writeonly buffer Out { uint result[]; };

void main()
{
    result[gl_GlobalInvocationID.x] = gl_LocalInvocationIndex; // finding: race
}
